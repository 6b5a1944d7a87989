// The ray tracer's work for each crossing. planecut/raytrace/tracer.py names the arrays.
#include "common.hpp"
#include "tracing/optics.hpp"
#include "tracing/surface.hpp"

namespace planecut::bindings {
namespace {

using namespace tracing;
using Vectors = Array<double, -1, 3>;
using Numbers = Array<int64_t, -1>;
using Columns = Output<double, 4, -1, 3>;

constexpr size_t kAhead = 8;

struct Rgba {
    Vec3 rgb;
    double alpha;
};

void put(const Columns& columns, size_t row, const std::array<Vec3, 4>& vectors) {
    for (size_t column = 0; column < 4; ++column)
        slots_of<Vec3>(columns)[column * columns.shape(1) + row] = vectors[column];
}

// Points, normals, smooth normals and bulges.
void describe(const Array<double, -1, 3, 3>& triangles, const Array<int64_t, -1, 3>& corners,
              const Vectors& corner_normals, bool is_smooth, const Numbers& hit, const Vectors& weights,
              const Columns& found) {
    const nb::gil_scoped_release unlocked;
    const auto normals = items_of<Vec3>(corner_normals);
    for (size_t row = 0; row < hit.size(); ++row) {
        const int64_t later = hit(std::min(row + kAhead, hit.size() - 1));
        __builtin_prefetch(&triangles(later, 1, 0));
        __builtin_prefetch(&normals[corners(later, 1)]);
        const auto [a, b, c] = items_of<std::array<int64_t, 3>>(corners)[hit(row)];
        const SurfacePoint at =
            on_triangle(items_of<Corners>(triangles)[hit(row)], {normals[a], normals[b], normals[c]},
                        items_of<Vec3>(weights)[row], is_smooth);
        put(found, row, {at.point, at.normal, at.smooth, at.bulge});
    }
}

// The rays' unit directions, both normals turned to face them, and where shadow rays start.
void face_rays(nb::handle found, const Vectors& directions, const Array<double, -1>& heights,
               const Columns& view) {
    Attributes held;
    const auto rays = held.read<int64_t, int64_t>(found, "rays");
    const auto points = held.read<Vec3, double>(found, "points");
    const auto normals = held.read<Vec3, double>(found, "normals");
    const auto smooth = held.read<Vec3, double>(found, "smooth");
    const auto bulges = held.read<Vec3, double>(found, "bulges");
    const nb::gil_scoped_release unlocked;
    for (size_t row = 0; row < rays.size(); ++row) {
        const Vec3 incoming = normalized(items_of<Vec3>(directions)[rays[row]]);
        const SurfacePoint at = facing({points[row], normals[row], smooth[row], bulges[row]}, incoming);
        put(view, row, {incoming, at.normal, at.smooth, at.point + at.normal * heights(row) + at.bulge});
    }
}

// The rays that leave a generation's crossings, as the columns of a `Wave`.
struct Wave {
    void add(Vec3 origin, Vec3 direction, double weight, Vec3 tint, int64_t sample, bool is_mirrored) {
        if (weight < least_weight) {
            ++dropped;
            return;
        }
        origins.push_back(origin), directions.push_back(direction), weights.push_back(weight);
        tints.push_back(tint), samples.push_back(sample), mirrored.push_back(is_mirrored ? 1 : 0);
    }

    nb::tuple release() {
        return nb::make_tuple(to_numpy<double>(std::move(origins)), to_numpy<double>(std::move(directions)),
                              to_numpy<double>(std::move(weights)), to_numpy<double>(std::move(tints)),
                              to_numpy<int64_t>(std::move(samples)), to_numpy<bool>(std::move(mirrored)));
    }

    double least_weight;
    int64_t dropped = 0;
    std::vector<Vec3> origins{}, directions{}, tints{};
    std::vector<double> weights{};
    std::vector<int64_t> samples{};
    std::vector<uint8_t> mirrored{};
};

// Adds each face's own light, cut off at `ceiling`, to the film. Returns the mirrored and refracted rays, and
// how many weighed too little.
nb::tuple scatter(nb::handle wave, nb::handle found, nb::handle view, nb::handle shading, double ceiling,
                  double least_weight, const Output<double, 3, -1>& film) {
    Attributes held;
    const auto vectors = [&](nb::handle owner, const char* name) {
        return held.read<Vec3, double>(owner, name);
    };
    const auto reals = [&](nb::handle owner, const char* name) {
        return held.read<double, double>(owner, name);
    };
    const auto rays = held.read<int64_t, int64_t>(found, "rays");
    const auto samples = held.read<int64_t, int64_t>(wave, "samples");
    const auto were_mirrored = held.read<bool, bool>(wave, "mirrored");
    const auto colors = held.read<Rgba, double>(shading, "colors");
    const auto tints = vectors(wave, "tints"), points = vectors(found, "points");
    const auto fronts = vectors(found, "normals"), normals = vectors(view, "normals");
    const auto incoming = vectors(view, "incoming"), smooth = vectors(view, "smooth");
    const auto light = vectors(shading, "light"), glints = vectors(shading, "glints");
    const auto heights = reals(view, "heights"), weights = reals(shading, "weights");
    const auto mirrors = reals(shading, "reflectivities"), tinting = reals(shading, "tinting");
    const auto indices = reals(shading, "refractive_indices");
    Wave born{least_weight};
    run_job(1, [&](Job& /*job*/) {
        for (size_t row = 0; row < rays.size(); ++row) {
            const auto [rgb, alpha] = colors[row];
            const Vec3 tint = tints[rays[row]];
            const int64_t sample = samples[rays[row]];
            // Clear glass has highlights too.
            const double clear = indices[row] != 1 ? 1 - alpha : 0;
            const Vec3 own =
                min(filtered(rgb, light[row]) * (1 - mirrors[row]) + glints[row], kWhite * ceiling);
            const Vec3 added = filtered(own * alpha + glints[row] * clear, tint) * weights[row];
            for (int channel = 0; channel < 3; ++channel) film(channel, sample) += added[channel];

            const double metallic = weights[row] * alpha * mirrors[row], through = weights[row] * clear;
            if (metallic == 0 && through == 0) continue;
            const Vec3 hue = hue_of(rgb, tinting[row]), lift = normals[row] * heights[row];
            double reflected = metallic;
            if (through > 0) {
                const bool enters = dot(fronts[row], normals[row]) > 0;
                const Refraction bent =
                    refracted(incoming[row], smooth[row], enters ? 1 / indices[row] : indices[row]);
                reflected += through * bent.reflected;
                if (bent.reflected < 1)
                    born.add(points[row] - lift, kept_above(bent.way, normals[row] * -1),
                             through * (1 - bent.reflected), filtered(tint, half_of(hue)), sample,
                             were_mirrored[rays[row]]);
            }
            // What the surface of glass reflects has not been through it.
            if (reflected > 0)
                born.add(points[row] + lift, kept_above(mirrored(incoming[row], smooth[row]), normals[row]),
                         reflected, filtered(tint, toward_white(hue, metallic / reflected)), sample, true);
        }
    });
    return nb::make_tuple(born.release(), born.dropped);
}

// What faces of these colours let through, when they tint it so much.
nb::object filters(const Array<double, -1, 4>& colors, const Array<double, -1>& tinting) {
    std::vector<Vec3> passing;
    passing.reserve(tinting.size());
    for (const auto& [rgb, alpha] : items_of<Rgba>(colors))
        passing.push_back(alpha < 1 ? half_of(hue_of(rgb, tinting(passing.size()))) * (1 - alpha) : Vec3{});
    return to_numpy<double>(std::move(passing));
}

}  // namespace

NB_MODULE(tracing, module) {
    module.def("describe", describe);
    module.def("face_rays", face_rays);
    module.def("scatter", scatter);
    module.def("filters", filters);
}

}  // namespace planecut::bindings
