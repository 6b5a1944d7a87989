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

void paint(const Pixels<uint8_t>& image, nb::handle chart, nb::handle lookup, int bleed, int threads) {
    Attributes arrays;
    const Chart regions{arrays.read<Vec2, double>(chart, "points"),
                        arrays.read<int64_t, int64_t>(chart, "offsets"),
                        arrays.read<int64_t, int64_t>(chart, "faces"),
                        arrays.read<int64_t, int64_t>(chart, "starts"),
                        arrays.read<TexturedTriangle, double>(chart, "triangles"),
                        arrays.read<Vec2, double>(chart, "uv_bounds")};
    const TextureLookup texture = lookup_of(arrays, lookup);
    run_job(threads, [&](Job& job) { resample(job, regions, texture, bleed, canvas_of<Byte4>(image)); });
}

void spread(const Pixels<uint8_t>& image) {
    run_job(1, [&](Job& job) { spread_colors(job, canvas_of<Byte4>(image)); });
}

}  // namespace

NB_MODULE(resampling, module) {
    module.def("multiply", &multiply);
    module.def("paint", &paint);
    module.def("spread_colors", &spread);
}

}  // namespace planecut::bindings
