#include "camera.hpp"
#include "visibility/depth_sort.hpp"
#include "visibility/faces.hpp"
#include "visibility/peeler.hpp"
#include "visibility/segments.hpp"
#include "visibility/span_layers.hpp"

namespace planecut::bindings {
namespace {

nb::tuple tuple_of(Spans spans) {
    return nb::make_tuple(
        to_numpy<int32_t>(std::move(spans.segments)), to_numpy<int32_t>(std::move(spans.layers)),
        to_numpy<double>(std::move(spans.intervals)), to_numpy<double>(std::move(spans.points)));
}

// Triangles that are projected once, and then asked about any number of times.
class Visibility {
  public:
    Visibility(nb::handle faces, nb::handle viewer, const Array<double, -1>& opacities, bool cull,
               int threads)
        : opacities_(opacities), threads_(threads) {
        const Camera camera = camera_of(viewer);
        const Surfaces surfaces{arrays_.read<Vec3, double>(faces, "vertices"),
                                arrays_.read<std::array<int32_t, 3>, int32_t>(faces, "triangle_vertices"),
                                arrays_.read<Precision, double>(faces, "triangle_precision"),
                                arrays_.read<int32_t, int32_t>(faces, "triangle_faces"),
                                items_of<double>(opacities),
                                cull};
        run_job(threads, [&](Job& job) {
            mesh_ = std::make_unique<ScreenMesh>(job, surfaces, camera);
            occluders_ = std::make_unique<Occluders>(job, *mesh_);
        });
    }

    // Whether the translucent faces are too deep to peel. If so, they now have an order.
    bool sort_if_deep(int64_t most_pieces, bool always) {
        auto ordered = run_job(threads_, [&](Job& job) -> std::unique_ptr<SortedFacets> {
            if (!always && is_worth_peeling(job, *mesh_, *occluders_, most_pieces)) return nullptr;
            return std::make_unique<SortedFacets>(depth_sorted(job, *mesh_, *occluders_, most_pieces));
        });
        if (!ordered_) ordered_ = std::move(ordered);  // Another thread may be reading the first.
        return ordered_ != nullptr;
    }

    [[nodiscard]] int32_t front_layers() const { return ordered_ ? ordered_->front.count : 0; }
    [[nodiscard]] bool leaves_seams() const { return ordered_ && ordered_->front.leaves_seams; }

    [[nodiscard]] nb::tuple rings(bool ordered, bool with_opaque, int64_t most_pieces) const {
        const SortedFacets* sorted = ordered ? ordered_.get() : nullptr;
        auto found = run_job(threads_, [&](Job& job) {
            return visible_faces(job, *mesh_, *occluders_, sorted, with_opaque, most_pieces);
        });
        return nb::make_tuple(to_numpy<double>(std::move(found.rings.points)),
                              to_numpy<int64_t>(std::move(found.rings.offsets)),
                              to_numpy<int32_t>(std::move(found.rings.labels)),
                              to_numpy<int32_t>(std::move(found.layers)));
    }

    [[nodiscard]] auto opaque_triangles(bool with_hidden) const {
        Buffer<int32_t> triangles;
        for (int32_t facet = 0; facet < std::ssize(mesh_->facets); ++facet) {
            if (mesh_->is_opaque(facet) && (with_hidden || !occluders_->hide(facet)))
                triangles.push_back(mesh_->facets[facet].source);
        }
        return to_numpy<int32_t>(std::move(triangles));
    }

    [[nodiscard]] auto piece_counts(const Array<bool, -1>& chosen, int32_t most) const {
        return to_numpy<int32_t>(run_job(threads_, [&](Job& job) {
            return count_pieces(job, *mesh_, *occluders_, items_of<bool>(chosen), most);
        }));
    }

    [[nodiscard]] nb::tuple spans(const Array<double, -1, 2, 3>& ends, const Array<double, -1, 3>& precision,
                                  const Array<int32_t, -1>& ranks, int64_t most_pieces) const {
        const Segments segments{items_of<std::array<Vec3, 2>>(ends), items_of<Precision>(precision),
                                items_of<int32_t>(ranks)};
        return tuple_of(run_job(threads_, [&](Job& job) {
            return visible_spans(job, *mesh_, *occluders_, segments, most_pieces);
        }));
    }

    [[nodiscard]] nb::tuple layered(const Array<double, -1, 2, 3>& ends, const Array<int32_t, -1>& segments,
                                    const Array<int32_t, -1>& counts,
                                    const Array<double, -1, 2>& intervals) const {
        if (!ordered_) throw std::logic_error("the faces have no order");
        const CountedSpans spans{items_of<std::array<Vec3, 2>>(ends), items_of<int32_t>(segments),
                                 items_of<int32_t>(counts), items_of<Vec2>(intervals)};
        return tuple_of(run_job(
            threads_, [&](Job& job) { return layered_spans(job, *mesh_, *occluders_, *ordered_, spans); }));
    }

  private:
    Attributes arrays_;  // The mesh reads them in place.
    Array<double, -1> opacities_;
    int threads_;
    std::unique_ptr<ScreenMesh> mesh_;
    std::unique_ptr<Occluders> occluders_;
    std::unique_ptr<SortedFacets> ordered_;
};

}  // namespace

NB_MODULE(visibility, module) {
    nb::class_<Visibility>(module, "Visibility")
        .def(nb::init<nb::handle, nb::handle, const Array<double, -1>&, bool, int>(), "faces"_a, "camera"_a,
             nb::kw_only(), "opacities"_a, "cull"_a, "threads"_a)
        .def("sort_if_deep", &Visibility::sort_if_deep)
        .def("front_layers", &Visibility::front_layers)
        .def("leaves_seams", &Visibility::leaves_seams)
        .def("layered", &Visibility::layered)
        .def("piece_counts", &Visibility::piece_counts)
        .def("opaque_triangles", &Visibility::opaque_triangles)
        .def("rings", &Visibility::rings)
        .def("spans", &Visibility::spans);
}

}  // namespace planecut::bindings
