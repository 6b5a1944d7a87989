#include "camera.hpp"
#include "raster/passes.hpp"
#include "raster/queries.hpp"

namespace planecut::bindings {
namespace {

using namespace raster;

Surfaces surfaces_of(Attributes& arrays, nb::handle pieces, nb::handle inputs, bool cull) {
    return {arrays.read<Vec3, double>(pieces, "vertices"),
            arrays.read<std::array<int32_t, 3>, int32_t>(pieces, "triangles"),
            arrays.read<Precision, double>(pieces, "precision"),
            arrays.read<int32_t, int32_t>(pieces, "sources"),
            arrays.read<double, double>(inputs, "opacities"),
            cull};
}

ShadingInputs shading_inputs_of(Attributes& arrays, nb::handle inputs) {
    return {arrays.read<int32_t, int32_t>(inputs, "triangle_faces"),
            arrays.read<Rgba, double>(inputs, "face_colors"),
            arrays.read<Vec3, double>(inputs, "face_centres"),
            arrays.read<Vec3, double>(inputs, "face_normals"),
            arrays.read<int32_t, int32_t>(inputs, "face_finishes"),
            arrays.read<Finish, int32_t>(inputs, "finishes"),
            arrays.read<std::array<int64_t, 3>, int64_t>(inputs, "triangle_corners"),
            arrays.read<Rgba, double>(inputs, "corner_colors"),
            arrays.read<std::array<std::array<float, 3>, 3>, float>(inputs, "triangle_normals"),
            arrays.read<Vec2, double>(inputs, "corner_uv"),
            {arrays.read<TextureLevel, int64_t>(inputs, "levels"),
             arrays.read<int32_t, uint8_t>(inputs, "texels"), nb::cast<bool>(inputs.attr("nearest_texel"))},
            arrays.read<ColorStep, double>(inputs, "color_steps")};
}

class Rasterizer {
  public:
    Rasterizer(nb::handle whole, nb::handle order, nb::handle inputs, nb::handle viewer, bool cull,
               float ambient, float shoulder, const Array<double, -1, 16>& lights, int threads)
        : inputs_(shading_inputs_of(arrays_, inputs)),
          lights_(items_of<Light>(lights).begin(), items_of<Light>(lights).end()),
          ambient_(ambient),
          shoulder_(shoulder),
          camera_(camera_of(viewer)),
          threads_(threads) {
        const Surfaces all = surfaces_of(arrays_, whole, inputs, cull);
        const Surfaces cut = surfaces_of(arrays_, order.attr("pieces"), inputs, cull);
        const auto rule = static_cast<Rule>(nb::cast<int>(order.attr("rule")));
        const auto ordered = nb::cast<int32_t>(order.attr("ordered"));
        run_job(threads, [&](Job& job) {
            mesh_ = std::make_unique<RasterMesh>(job, all, cut, camera_, rule, ordered);
        });
    }

    [[nodiscard]] std::array<int64_t, 2> paint(const Array<double, -1, 2>& offsets, const Rgba& background,
                                               const Output<uint8_t, -1, -1, 4>& pixels) const {
        // A facet is shaded once for four samples.
        const size_t passes = offsets.shape(0) / 4 + offsets.shape(0) % 4;
        const Shader lit = shader(1 / static_cast<float>(passes));
        const Tally tally = run_job(threads_, [&](Job& job) {
            return raster::paint(job, *mesh_, lit, items_of<Vec2>(offsets),
                                 premultiplied(lanes_of(background)), slots_of<uint32_t>(pixels));
        });
        return {tally.written, tally.covered};
    }

    void trace(const Output<int32_t, -1, -1>& triangles, const Output<double, -1, -1>& depths) const {
        run_job(threads_, [&](Job& job) {
            raster::trace(job, *mesh_, shader(), slots_of<int32_t>(triangles), slots_of<double>(depths));
        });
    }

    [[nodiscard]] nb::object probe(const Array<double, -1, 8>& probes, const Array<int64_t, -1>& rows,
                                   const Output<uint8_t, -1>& hidden) const {
        return to_numpy<double>(run_job(threads_, [&](Job& job) {
            return test_probes(job, *mesh_, shader(), items_of<Probe>(probes), items_of<int64_t>(rows),
                               slots_of<uint8_t>(hidden));
        }));
    }

    // Each facet's source, and whether it is opaque.
    [[nodiscard]] nb::object facets() const {
        std::vector<std::array<int32_t, 2>> rows;
        rows.reserve(mesh_->facets.size());
        for (const RasterFacet& facet : mesh_->facets) rows.push_back({facet.source, facet.opaque ? 1 : 0});
        return to_numpy<int32_t>(std::move(rows));
    }

    [[nodiscard]] nb::object sift(const Array<int32_t, -1, 4>& squares, const Array<int64_t, -1>& offsets,
                                  const Array<int32_t, -1>& facets,
                                  const Array<int32_t, -1>& surrounding) const {
        return to_numpy<uint8_t>(run_job(threads_, [&](Job& job) {
            return raster::sift(job, *mesh_, items_of<Rect>(squares), items_of<int64_t>(offsets),
                                items_of<int32_t>(facets), items_of<int32_t>(surrounding));
        }));
    }

    // Until `release`, draws only these facets, each only in its rectangle.
    void confine(const Array<int32_t, -1>& facets, const Array<int32_t, -1, 4>& rectangles) {
        Buffer<RasterFacet> confined(facets.size());
        for (size_t item = 0; item < confined.size(); ++item) {
            confined[item] = mesh_->facets[facets(item)];
            confined[item].box = confined[item].box.within(items_of<Rect>(rectangles)[item]);
        }
        unconfined_ = std::exchange(mesh_->facets, std::move(confined));
    }
    void release() { mesh_->facets = std::move(unconfined_); }

  private:
    [[nodiscard]] Shader shader(float sample_area = 0) const {
        return {*mesh_, inputs_, {ambient_, shoulder_, lights_, camera_.eye, camera_.axes[2], sample_area}};
    }

    Attributes arrays_;
    ShadingInputs inputs_;
    std::vector<Light> lights_;
    float ambient_, shoulder_;
    Camera camera_;
    int threads_;
    std::unique_ptr<RasterMesh> mesh_;
    Buffer<RasterFacet> unconfined_;
};

}  // namespace

NB_MODULE(raster, module) {
    nb::class_<Rasterizer>(module, "Rasterizer")
        .def(nb::init<nb::handle, nb::handle, nb::handle, nb::handle, bool, float, float,
                      const Array<double, -1, 16>&, int>(),
             "whole"_a, "order"_a, "shading"_a, "camera"_a, nb::kw_only(), "cull"_a, "ambient"_a,
             "shoulder"_a, "lights"_a, "threads"_a)
        .def("paint", &Rasterizer::paint)
        .def("trace", &Rasterizer::trace)
        .def("probe", &Rasterizer::probe)
        .def("facets", &Rasterizer::facets)
        .def("sift", &Rasterizer::sift)
        .def("confine", &Rasterizer::confine)
        .def("release", &Rasterizer::release);
}

}  // namespace planecut::bindings
