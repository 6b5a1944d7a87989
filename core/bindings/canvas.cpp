#include "pixels.hpp"

namespace planecut::bindings {
namespace {

using namespace raster;

void fill(const Pixels<uint16_t>& pixels, const Array<double, -1, 2>& points,
          const Array<int64_t, -1>& offsets, const Array<double, -1, 4>& colors, int threads, bool smooth,
          float edge_gain) {
    run_job(threads, [&](Job& job) {
        canvas_of<Short4>(pixels).fill(job, items_of<Vec2>(points), items_of<int64_t>(offsets),
                                       items_of<Rgba>(colors), smooth, edge_gain);
    });
}

void sum(const Pixels<float>& sums, const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
         const Array<double, -1, 4>& values, int threads) {
    const Canvas<Rgba32> out = canvas_of<Rgba32>(sums);
    run_job(threads, [&](Job& job) {
        sum_rings(job, items_of<Vec2>(points), items_of<int64_t>(offsets), items_of<Rgba>(values), out.width,
                  out.pixels);
    });
}

void stack(const Pixels<float>& pixels, const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
           const Array<int64_t, -1>& starts, const Array<double, -1, 4>& colors, int threads) {
    const Canvas<Rgba32> out = canvas_of<Rgba32>(pixels);
    run_job(threads, [&](Job& job) {
        stack_regions(job, items_of<Vec2>(points), items_of<int64_t>(offsets), items_of<int64_t>(starts),
                      items_of<Rgba>(colors), out.width, out.pixels);
    });
}

void composite(const Pixels<uint16_t>& pixels, const Array<float, -1, -1, 4>& layer, int left, int top) {
    run_job(1, [&](Job&) {
        canvas_of<Short4>(pixels).composite(items_of<Rgba32>(layer), static_cast<int>(layer.shape(1)), left,
                                            top);
    });
}

template <class Pixel, class Channel>
void stroke(const Pixels<Channel>& pixels, const Array<double, -1, 2, 2>& segments,
            const Array<int64_t, -1>& offsets, const Array<double, -1, 4>& colors,
            const Array<double, -1>& widths, const Pixels<uint8_t>& coverage) {
    run_job(1, [&](Job& job) {
        canvas_of<Pixel>(pixels).stroke(job, items_of<std::array<Vec2, 2>>(segments),
                                        items_of<int64_t>(offsets), items_of<Rgba>(colors),
                                        items_of<double>(widths), canvas_of<Byte4>(coverage).pixels);
    });
}

}  // namespace

NB_MODULE(canvas, module) {
    module.def("fill", &fill, "pixels"_a, "points"_a, "offsets"_a, "colors"_a, "threads"_a, "smooth"_a = true,
               "edge_gain"_a = 0.0F);
    module.def("sum", &sum);
    module.def("stack", &stack);
    module.def("composite", &composite);
    module.def("stroke_bytes", &stroke<Byte4, uint8_t>);
    module.def("stroke_shorts", &stroke<Short4, uint16_t>);
}

}  // namespace planecut::bindings
