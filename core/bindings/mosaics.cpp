#include "common.hpp"
#include "contours/mosaic.hpp"

namespace planecut::bindings {
namespace {

nb::tuple lay(const Array<double, -1, 2>& origins, const Array<double, -1, 12>& corners, double lap) {
    contours::Mosaic mosaic = run_job(1, [&](Job& job) {
        return contours::lay_mosaic(job, items_of<Vec2>(origins), items_of<std::array<Vec3, 4>>(corners),
                                    lap);
    });
    return nb::make_tuple(to_numpy<double>(std::move(mosaic.tiles.points)),
                          to_numpy<int64_t>(std::move(mosaic.tiles.offsets)),
                          to_numpy<double>(std::move(mosaic.colors)));
}

}  // namespace

NB_MODULE(mosaics, module) { module.def("lay", &lay); }

}  // namespace planecut::bindings
