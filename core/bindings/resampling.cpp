#include "raster/resampling.hpp"

#include "pixels.hpp"

namespace planecut::bindings {
namespace {

using namespace raster;

TextureLookup lookup_of(Attributes& arrays, nb::handle lookup) {
    return {{arrays.read<TextureLevel, int64_t>(lookup, "levels"),
             arrays.read<int32_t, uint8_t>(lookup, "texels"), nb::cast<bool>(lookup.attr("nearest"))},
            arrays.read<Texture, int32_t>(lookup, "entry")[0],
            nb::cast<float>(lookup.attr("cutoff"))};
}

std::vector<TextureLookup> lookups_of(Attributes& arrays, nb::handle table) {
    std::vector<TextureLookup> distinct, of_faces;
    for (const nb::handle lookup : nb::cast<nb::list>(table.attr("distinct")))
        distinct.push_back(lookup_of(arrays, lookup));
    for (const int64_t number : arrays.read<int64_t, int64_t>(table, "numbers"))
        of_faces.push_back(distinct.at(number));
    return of_faces;
}

void multiply(const Output<double, -1, 4>& colors, const Array<double, -1, 3, 2>& footprints,
              nb::handle lookup) {
    if (colors.shape(0) != footprints.shape(0)) throw nb::value_error("each colour needs one footprint");
    Attributes arrays;
    const TextureLookup texture = lookup_of(arrays, lookup);
    run_job(1, [&](Job& job) {
        look_up(job, texture, items_of<UvFootprint>(footprints),
                {reinterpret_cast<Rgba*>(colors.data()), colors.shape(0)});
    });
}

Chart rings_of(Attributes& arrays, nb::handle chart) {
    Chart rings{};
    rings.points = arrays.read<Vec2, double>(chart, "points");
    rings.offsets = arrays.read<int64_t, int64_t>(chart, "offsets");
    rings.faces = arrays.read<int64_t, int64_t>(chart, "faces");
    return rings;
}

Chart chart_of(Attributes& arrays, nb::handle chart) {
    Chart regions = rings_of(arrays, chart);
    regions.starts = arrays.read<int64_t, int64_t>(chart, "starts");
    regions.triangles = arrays.read<TexturedTriangle, double>(chart, "triangles");
    regions.uv_bounds = arrays.read<Vec2, double>(chart, "uv_bounds");
    return regions;
}

void paint(const Pixels<uint8_t>& image, nb::handle chart, nb::handle lookup, int bleed, int threads) {
    Attributes arrays;
    const Chart regions = chart_of(arrays, chart);
    const TextureLookup texture = lookup_of(arrays, lookup);
    run_job(threads, [&](Job& job) { resample(job, regions, texture, bleed, canvas_of<Byte4>(image)); });
}

void paint_crowd(const Pixels<uint8_t>& image, nb::handle chart, nb::handle crowd, nb::handle clip, int bleed,
                 int threads) {
    Attributes arrays;
    const Chart regions = chart_of(arrays, chart), shown = rings_of(arrays, clip);
    const std::vector<TextureLookup> lookups = lookups_of(arrays, crowd.attr("lookups"));
    const OverlappingFaces faces{lookups, arrays.read<int64_t, int64_t>(crowd, "turns"),
                                 arrays.read<LightSample, float>(crowd, "lights"),
                                 nb::cast<int>(crowd.attr("lattice_side"))};
    run_job(threads,
            [&](Job& job) { composite(job, regions, faces, shown, bleed, canvas_of<Byte4>(image)); });
}

void mark(const Output<uint8_t, -1>& shown, const Output<double, -1, -1>& depths, nb::handle chart,
          nb::handle table, const Array<double, -1, 3>& corner_depths, int threads) {
    Attributes arrays;
    const Chart triangles = chart_of(arrays, chart);
    const std::vector<TextureLookup> lookups = lookups_of(arrays, table);
    if (shown.size() != lookups.size() || corner_depths.shape(0) != lookups.size())
        throw nb::value_error("each triangle needs a lookup, depths and a mark");
    const Canvas<double> canvas{
        {depths.data(), depths.size()}, static_cast<int>(depths.shape(1)), static_cast<int>(depths.shape(0))};
    run_job(threads, [&](Job& job) {
        mark_shown(job, triangles, lookups, items_of<std::array<double, 3>>(corner_depths), canvas,
                   {shown.data(), shown.size()});
    });
}

void spread(const Pixels<uint8_t>& image) {
    run_job(1, [&](Job& job) { spread_colors(job, canvas_of<Byte4>(image)); });
}

}  // namespace

NB_MODULE(resampling, module) {
    module.def("mark_shown", &mark);
    module.def("multiply", &multiply);
    module.def("paint", &paint);
    module.def("paint_crowd", &paint_crowd);
    module.def("spread_colors", &spread);
}

}  // namespace planecut::bindings
