#include "common.hpp"
#include "smoothing/normals.hpp"

namespace planecut::bindings {
namespace {

void corner_normals(const Array<double, -1, 3>& vertices, const Array<int32_t, -1>& corners,
                    const Array<int64_t, -1>& offsets, const Array<int32_t, -1>& parts, bool is_eager,
                    const Output<double, -1, 3>& normals, int threads) {
    const smoothing::Polygons polygons{items_of<Vec3>(vertices), items_of<int32_t>(corners),
                                       items_of<int64_t>(offsets), items_of<int32_t>(parts)};
    run_job(threads,
            [&](Job& job) { smoothing::corner_normals(job, polygons, is_eager, slots_of<Vec3>(normals)); });
}

}  // namespace

NB_MODULE(smoothing, module) { module.def("corner_normals", corner_normals); }

}  // namespace planecut::bindings
