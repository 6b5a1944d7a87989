#include <nanobind/stl/array.h>

#include "common.hpp"
#include "raster/passes.hpp"
#include "raster/queries.hpp"

namespace planecut::bindings {
namespace {

using namespace raster;

// Arrays that Python keeps as attributes of one object, which must outlive what is read from it.
template <class Item, class Scalar>
std::span<const Item> field(nb::handle owner, const char* name) {
    return items_of<Item>(
        nb::cast<nb::ndarray<const Scalar, nb::c_contig, nb::device::cpu>>(owner.attr(name), false));
}

Surfaces surfaces_of(nb::handle pieces, nb::handle looks, bool cull) {
    return {field<Vec3, double>(pieces, "vertices"),
            field<std::array<int32_t, 3>, int32_t>(pieces, "triangles"),
            field<Precision, double>(pieces, "precision"),
            field<int32_t, int32_t>(pieces, "sources"),
            field<double, double>(looks, "opacities"),
            cull};
}

Looks looks_of(nb::handle looks) {
    return {field<int32_t, int32_t>(looks, "triangle_faces"),
            field<Rgba, double>(looks, "face_colors"),
            field<Vec3, double>(looks, "face_centres"),
            field<Vec3, double>(looks, "face_normals"),
            field<int32_t, int32_t>(looks, "face_finishes"),
            field<Finish, int32_t>(looks, "finishes"),
            field<std::array<int64_t, 3>, int64_t>(looks, "triangle_corners"),
            field<Rgba, double>(looks, "corner_colors"),
            field<Vec3, double>(looks, "corner_normals"),
            field<Vec2, double>(looks, "corner_uv"),
            {field<TextureLevel, int64_t>(looks, "levels"), field<int32_t, uint8_t>(looks, "texels"),
             nb::cast<bool>(looks.attr("nearest_texel"))}};
}

class BoundFrame {
  public:
    BoundFrame(const nb::object& whole, const nb::object& pieces, const nb::object& looks, int rule,
               int32_t ordered, bool cull, const Array<double, 4, 3>& pose, double focal_length,
               std::array<double, 2> size, bool orthographic, float ambient,
               const Array<double, -1, 8>& lights, int threads)
        : inputs_(nb::make_tuple(whole, looks)),
          looks_(looks_of(looks)),
          lights_(items_of<Light>(lights).begin(), items_of<Light>(lights).end()),
          ambient_(ambient),
          threads_(threads) {
        const auto rows = items_of<Vec3>(pose);
        const Camera camera{
            rows[0], {rows[1], rows[2], rows[3]}, focal_length, {size[0], size[1]}, orthographic};
        const Surfaces all = surfaces_of(whole, looks, cull), cut = surfaces_of(pieces, looks, cull);
        run_job(threads, [&](Job& job) {
            frame_ = std::make_unique<Frame>(job, all, cut, camera, static_cast<Rule>(rule), ordered);
        });
    }

    [[nodiscard]] std::array<int64_t, 2> paint(const Array<double, -1, 2>& offsets, const Rgba& background,
                                               const Output<uint8_t, -1, -1, 4>& pixels) const {
        // A facet is shaded once for four samples.
        const size_t passes = offsets.shape(0) / 4 + offsets.shape(0) % 4;
        const Shader shading = shader(1 / static_cast<float>(passes));
        const Tally tally = run_job(threads_, [&](Job& job) {
            return raster::paint(job, *frame_, shading, items_of<Vec2>(offsets),
                                 premultiplied(lanes_of(background)),
                                 {reinterpret_cast<uint32_t*>(pixels.data()), pixels.size() / 4});
        });
        return {tally.written, tally.covered};
    }

    void trace(const Output<int32_t, -1, -1>& triangles, const Output<double, -1, -1>& depths) const {
        run_job(threads_, [&](Job& job) {
            raster::trace(job, *frame_, shader(), {triangles.data(), triangles.size()},
                          {depths.data(), depths.size()});
        });
    }

    [[nodiscard]] nb::object probe(const Array<double, -1, 8>& probes, const Array<int64_t, -1>& rows,
                                   const Output<uint8_t, -1>& hidden) const {
        return to_numpy<double>(run_job(threads_, [&](Job& job) {
            return test_probes(job, *frame_, shader(), items_of<Probe>(probes), items_of<int64_t>(rows),
                               {hidden.data(), hidden.size()});
        }));
    }

    // Each facet's source, and whether it is opaque.
    [[nodiscard]] nb::object facets() const {
        std::vector<std::array<int32_t, 2>> rows;
        rows.reserve(frame_->facets.size());
        for (const Facet& facet : frame_->facets) rows.push_back({facet.source, facet.opaque ? 1 : 0});
        return to_numpy<int32_t>(std::move(rows));
    }

    [[nodiscard]] nb::object sift(const Array<int32_t, -1, 4>& squares, const Array<int64_t, -1>& offsets,
                                  const Array<int32_t, -1>& facets) const {
        return to_numpy<uint8_t>(run_job(threads_, [&](Job& job) {
            return raster::sift(job, *frame_, items_of<Rect>(squares), items_of<int64_t>(offsets),
                                items_of<int32_t>(facets));
        }));
    }

    // Until `release`, draws only these facets, each only in its rectangle.
    void confine(const Array<int32_t, -1>& facets, const Array<int32_t, -1, 4>& rectangles) {
        Buffer<Facet> confined(facets.size());
        for (size_t item = 0; item < confined.size(); ++item) {
            confined[item] = frame_->facets[facets(item)];
            confined[item].box = confined[item].box.within(items_of<Rect>(rectangles)[item]);
        }
        unconfined_ = std::exchange(frame_->facets, std::move(confined));
    }
    void release() { frame_->facets = std::move(unconfined_); }

  private:
    [[nodiscard]] Shader shader(float sample_area = 0) const {
        return {*frame_, looks_, {ambient_, lights_, sample_area}};
    }

    nb::object inputs_;
    Looks looks_;
    std::vector<Light> lights_;
    float ambient_;
    int threads_;
    std::unique_ptr<Frame> frame_;
    Buffer<Facet> unconfined_;
};

}  // namespace

NB_MODULE(raster, module) {
    nb::class_<BoundFrame>(module, "Frame")
        .def(nb::init<const nb::object&, const nb::object&, const nb::object&, int, int32_t, bool,
                      const Array<double, 4, 3>&, double, std::array<double, 2>, bool, float,
                      const Array<double, -1, 8>&, int>())
        .def("paint", &BoundFrame::paint)
        .def("trace", &BoundFrame::trace)
        .def("probe", &BoundFrame::probe)
        .def("facets", &BoundFrame::facets)
        .def("sift", &BoundFrame::sift)
        .def("confine", &BoundFrame::confine)
        .def("release", &BoundFrame::release);
}

}  // namespace planecut::bindings
