#include <nanobind/stl/array.h>

#include "bsp/shadow_wedges.hpp"
#include "bsp/visible_sets.hpp"
#include "common.hpp"

namespace planecut::bindings {
namespace {

using bsp::Boundaries;
using bsp::ShadowWedges;
using Pair = std::array<double, 2>;
using Segments = Array<double, -1, 2, 2>;
using Corners = Array<double, 2, 3>;

Vec2 vector_of(Pair pair) { return {pair[0], pair[1]}; }

void add(ShadowWedges& wedges, const Segments& segments) {
    for (const bsp::Segment& segment : items_of<bsp::Segment>(segments)) wedges.add(segment);
}

nb::object reaches(const ShadowWedges& wedges, const Array<double, -1, 3>& points, double tolerance) {
    std::vector<uint8_t> lit;
    lit.reserve(points.shape(0));
    for (const Vec3 point : items_of<Vec3>(points))
        lit.push_back(wedges.reaches({point.x, point.y}, tolerance) ? 1 : 0);
    return to_numpy<bool>(std::move(lit));
}

nb::tuple lit_parts(const ShadowWedges& wedges, const Segments& segments) {
    std::vector<Vec2> parts;
    std::vector<int64_t> offsets{0};
    for (const bsp::Segment& segment : items_of<bsp::Segment>(segments)) {
        std::ranges::copy(wedges.lit_parts(segment), std::back_inserter(parts));
        offsets.push_back(std::ssize(parts));
    }
    return nb::make_tuple(to_numpy<double>(std::move(parts)), to_numpy<int64_t>(std::move(offsets)));
}

nb::object outline(const ShadowWedges& wedges, const Segments& fence, Pair first, Pair last) {
    ShadowWedges fenced = wedges;
    add(fenced, fence);
    return to_numpy<double>(fenced.outline(vector_of(first), vector_of(last)));
}

Boundaries boundaries(const bsp::Tree& tree, const Corners& box, const Array<bool, -1>& blocks,
                      bool with_triangles, int threads) {
    return run_job(threads, [&](Job& job) {
        return bsp::boundaries_of(job, tree, items_of<Aabb>(box)[0], items_of<uint8_t>(blocks),
                                  with_triangles);
    });
}

int64_t visible_sets(const bsp::Tree& tree, const Corners& box, const Boundaries& found,
                     const Array<uint8_t, -1>& passages, const Array<int32_t, -1>& clusters,
                     const Output<uint8_t, -1, -1>& rows, int threads) {
    return run_job(threads, [&](Job& job) {
        return bsp::find_visible_sets(job, tree, items_of<Aabb>(box)[0], found, items_of<uint8_t>(passages),
                                      items_of<int32_t>(clusters), slots_of<uint8_t>(rows), rows.shape(1));
    });
}

}  // namespace

NB_MODULE(sight, module) {
    nb::class_<ShadowWedges>(module, "ShadowWedges")
        .def("__init__",
             [](ShadowWedges* wedges, Pair light) { new (wedges) ShadowWedges(vector_of(light)); })
        .def("add", &add)
        .def("add_tree", [](ShadowWedges& wedges, const bsp::Tree& tree) { wedges.add(tree); })
        .def("reaches", &reaches)
        .def("lit_parts", &lit_parts)
        .def("outline", &outline);
    nb::class_<Boundaries>(module, "Boundaries")
        .def("rows", [](const Boundaries& found) { return to_numpy<int32_t>(found.items); })
        .def("points", [](const Boundaries& found) { return to_numpy<double>(found.points); });
    module.def("boundaries", &boundaries);
    module.def("visible_sets", &visible_sets);
}

}  // namespace planecut::bindings
