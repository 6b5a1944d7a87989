#include "base/prefetch.hpp"
#include "common.hpp"
#include "contours/charts.hpp"
#include "contours/level_sets.hpp"

namespace planecut::bindings {
namespace {

using namespace contours;

Lattice lattice_of(nb::handle lattice) {
    const auto number = [&](const char* name) { return nb::cast<double>(lattice.attr(name)); };
    return {{number("width"), number("height")}, number("spacing")};
}

nb::tuple charts(nb::handle spacing, nb::handle mesh, nb::handle paths, const Array<int32_t, -1>& faces,
                 const Array<int32_t, -1>& labels, int threads) {
    Attributes held;
    const Lattice lattice = lattice_of(spacing);
    const ProjectedMesh surface{held.read<Vec3, double>(mesh, "vertices"),
                                held.read<double, double>(mesh, "depths"),
                                held.read<int32_t, int32_t>(mesh, "corners"),
                                held.read<int64_t, int64_t>(mesh, "offsets"),
                                held.read<std::array<int32_t, 3>, int32_t>(mesh, "triangles"),
                                held.read<int64_t, int64_t>(mesh, "triangle_offsets"),
                                held.read<double, double>(mesh, "attributes"),
                                nb::cast<double>(mesh.attr("tiny")),
                                nb::cast<double>(mesh.attr("blur"))};
    const RingsView rings{held.read<Vec2, double>(paths, "points"),
                          held.read<int64_t, int64_t>(paths, "offsets"), items_of<int32_t>(labels)};
    Samples samples;
    Charts found = run_job(threads, [&](Job& job) {
        const Patches patches = find_patches(job, surface, rings, items_of<int32_t>(faces));
        samples = find_samples(job, lattice, surface, patches);
        Charts all = find_charts(job, lattice, surface, patches, samples);
        for (int32_t& patch : samples.patches) patch = patches[patch].ring;  // Python knows only rings.
        return all;
    });
    return nb::make_tuple(
        to_numpy<int32_t>(std::move(found.of_rings)), to_numpy<int32_t>(std::move(samples.patches)),
        to_numpy<int32_t>(std::move(samples.triangles)), to_numpy<double>(std::move(samples.weights)),
        to_numpy<int32_t>(std::move(found.nodes)), to_numpy<int64_t>(std::move(found.node_offsets)));
}

nb::tuple levels(nb::handle spacing, const Array<int32_t, -1, 3>& nodes, const Array<int64_t, -1>& offsets,
                 const Array<double, -1>& samples, bool half_steps, int threads) {
    const Lattice lattice = lattice_of(spacing);
    std::vector<double> values;
    std::vector<int64_t> starts{0};
    Rings rings = run_job(threads, [&](Job& job) {
        std::vector<LevelSets> sets(offsets.size() - 1);
        job.for_each("contouring", sets.size(), 1, [&](size_t chart) {
            const auto own = run_of<ChartNode>(nodes, offsets, chart);
            sets[chart] = trace_levels(job, lattice, own, items_of<double>(samples), half_steps);
        });
        std::vector<Rings> parts;
        for (LevelSets& set : sets) {
            for (int32_t& level : set.rings.labels) level += static_cast<int32_t>(values.size());
            values.insert(values.end(), set.values.begin(), set.values.end());
            starts.push_back(std::ssize(values));
            parts.push_back(std::move(set.rings));
        }
        return concatenated(job, parts);
    });
    return nb::make_tuple(to_numpy<double>(std::move(rings.points)),
                          to_numpy<int64_t>(std::move(rings.offsets)),
                          to_numpy<int32_t>(std::move(rings.labels)), to_numpy<double>(std::move(values)),
                          to_numpy<int64_t>(std::move(starts)));
}

// (n, k): the rows of `values` at the corners of each sample's triangle, blended by its weights.
template <class Row>
nb::object blend(const Array<double, -1, -1>& values, const Array<Row, -1, 3>& rows,
                 const Array<int32_t, -1>& triangles, const Array<double, -1, 3>& weights) {
    const size_t width = values.shape(1);
    Buffer<double> blended(triangles.size() * width);
    run_job(1, [&](Job& job) {
        job.for_each("sampling", triangles.size(), 1U << 16U, [&](size_t sample) {
            const auto rows_of = [&](size_t own) {
                const auto at = [&](int corner) {
                    return values.data() + width * rows(triangles(own), corner);
                };
                return std::array{at(0), at(1), at(2)};
            };
            prefetch_ahead(
                sample, triangles.size(), [&](size_t later) { return addresses(rows(triangles(later), 1)); },
                rows_of);
            const auto [a, b, c] = rows_of(sample);
            for (size_t column = 0; column < width; ++column)
                blended[sample * width + column] = a[column] + (b[column] - a[column]) * weights(sample, 1) +
                                                   (c[column] - a[column]) * weights(sample, 2);
        });
    });
    return to_numpy<double>(std::move(blended));
}

// Each face's unit normal from those at its corners, and how far these differ from its first.
nb::tuple mean_normals(const Array<double, -1, 3>& corner_normals, const Array<int64_t, -1>& offsets,
                       const Array<int32_t, -1>& faces, int threads) {
    const auto normals = items_of<Vec3>(corner_normals);
    Buffer<Vec3> means(faces.size());
    Buffer<double> spreads(faces.size());
    run_job(threads, [&](Job& job) {
        job.for_each("shading", faces.size(), 1U << 16U, [&](size_t place) {
            prefetch_ahead(
                place, faces.size(), [&](size_t later) { return addresses(offsets(faces(later))); },
                [&](size_t later) {
                    return addresses(normals[offsets(faces(later))], normals[offsets(faces(later)) + 2].z);
                });
            const int64_t first = offsets(faces(place));
            Vec3 sum{}, spread{};
            for (const Vec3 normal : normals.subspan(first, offsets(faces(place) + 1) - first)) {
                sum = sum + normal;
                spread = max(spread, abs(normal - normals[first]));
            }
            means[place] = sum * (1 / greater(length(sum), 1e-30));
            spreads[place] = largest(spread);
        });
    });
    return nb::make_tuple(to_numpy<double>(std::move(means)), to_numpy<double>(std::move(spreads)));
}

}  // namespace

NB_MODULE(contours, module) {
    module.def("charts", &charts);
    module.def("levels", &levels);
    module.def("blend", &blend<int32_t>);
    module.def("blend", &blend<int64_t>);
    module.def("mean_normals", &mean_normals);
}

}  // namespace planecut::bindings
