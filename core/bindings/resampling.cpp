#include "raster/resampling.hpp"

#include "common.hpp"

namespace planecut::bindings {
namespace {

using namespace raster;

using Image = Output<uint8_t, -1, -1, 4>;

Canvas<Byte4> pixels_of(const Image& image) {
    return {{reinterpret_cast<Byte4*>(image.data()), image.size() / 4},
            static_cast<int>(image.shape(1)),
            static_cast<int>(image.shape(0))};
}

void paint(const Image& image, nb::handle chart, nb::handle lookup, int bleed, int threads) {
    Attributes arrays;
    const Chart regions{arrays.read<Vec2, double>(chart, "points"),
                        arrays.read<int64_t, int64_t>(chart, "offsets"),
                        arrays.read<int64_t, int64_t>(chart, "faces"),
                        arrays.read<int64_t, int64_t>(chart, "starts"),
                        arrays.read<TexturedTriangle, double>(chart, "triangles"),
                        arrays.read<Vec2, double>(chart, "uv_bounds")};
    const TextureLookup texture{
        {arrays.read<TextureLevel, int64_t>(lookup, "levels"),
         arrays.read<int32_t, uint8_t>(lookup, "texels"), nb::cast<bool>(lookup.attr("nearest"))},
        arrays.read<Texture, int32_t>(lookup, "entry")[0],
        nb::cast<float>(lookup.attr("cutoff"))};
    run_job(threads, [&](Job& job) { resample(job, regions, texture, bleed, pixels_of(image)); });
}

void spread(const Image& image) {
    run_job(1, [&](Job& job) { spread_colors(job, pixels_of(image)); });
}

}  // namespace

NB_MODULE(resampling, module) {
    module.def("paint", &paint);
    module.def("spread_colors", &spread);
}

}  // namespace planecut::bindings
