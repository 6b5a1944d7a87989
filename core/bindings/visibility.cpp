#include <nanobind/stl/array.h>

#include "common.hpp"
#include "visibility/faces.hpp"
#include "visibility/segments.hpp"

namespace planecut::bindings {
namespace {

// A view whose triangles are staged once, and then asked about any number of times.
class View {
  public:
    View(const Array<double, -1, 3>& vertices, const Array<int32_t, -1, 3>& triangles,
         const Array<double, -1, 3>& precision, const Array<int32_t, -1>& faces,
         const Array<double, -1>& opacities, bool cull, const Array<double, 4, 3>& pose, double focal_length,
         std::array<double, 2> size, bool orthographic, int threads)
        : inputs_{nb::ndarray<nb::ro>(vertices), nb::ndarray<nb::ro>(triangles),
                  nb::ndarray<nb::ro>(precision), nb::ndarray<nb::ro>(faces), nb::ndarray<nb::ro>(opacities)},
          threads_(threads) {
        const auto rows = items_of<Vec3>(pose);
        const Camera camera{
            rows[0], {rows[1], rows[2], rows[3]}, focal_length, {size[0], size[1]}, orthographic};
        const Surfaces surfaces{items_of<Vec3>(vertices),       items_of<std::array<int32_t, 3>>(triangles),
                                items_of<Precision>(precision), items_of<int32_t>(faces),
                                items_of<double>(opacities),    cull};
        run_job(threads, [&](Job& job) {
            stage_ = std::make_unique<Stage>(job, surfaces, camera);
            occluders_ = std::make_unique<Occluders>(job, *stage_);
        });
    }

    [[nodiscard]] nb::tuple rings(int64_t most_pieces) const {
        auto found = run_job(threads_,
                             [&](Job& job) { return visible_faces(job, *stage_, *occluders_, most_pieces); });
        return nb::make_tuple(to_numpy<double>(std::move(found.rings.points)),
                              to_numpy<int64_t>(std::move(found.rings.offsets)),
                              to_numpy<int32_t>(std::move(found.rings.labels)),
                              to_numpy<int32_t>(std::move(found.layers)));
    }

    [[nodiscard]] nb::tuple spans(const Array<double, -1, 2, 3>& ends, const Array<double, -1, 3>& precision,
                                  const Array<int32_t, -1>& ranks, int64_t most_pieces) const {
        const Segments segments{items_of<std::array<Vec3, 2>>(ends), items_of<Precision>(precision),
                                items_of<int32_t>(ranks)};
        auto found = run_job(threads_, [&](Job& job) {
            return visible_spans(job, *stage_, *occluders_, segments, most_pieces);
        });
        return nb::make_tuple(
            to_numpy<int32_t>(std::move(found.segments)), to_numpy<int32_t>(std::move(found.layers)),
            to_numpy<double>(std::move(found.intervals)), to_numpy<double>(std::move(found.points)));
    }

  private:
    std::array<nb::ndarray<nb::ro>, 5> inputs_;  // The stage reads them in place.
    int threads_;
    std::unique_ptr<Stage> stage_;
    std::unique_ptr<Occluders> occluders_;
};

}  // namespace

NB_MODULE(visibility, module) {
    nb::class_<View>(module, "View")
        .def(nb::init<const Array<double, -1, 3>&, const Array<int32_t, -1, 3>&, const Array<double, -1, 3>&,
                      const Array<int32_t, -1>&, const Array<double, -1>&, bool, const Array<double, 4, 3>&,
                      double, std::array<double, 2>, bool, int>())
        .def("rings", &View::rings)
        .def("spans", &View::spans);
}

}  // namespace planecut::bindings
