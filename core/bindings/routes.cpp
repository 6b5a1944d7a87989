#include <nanobind/stl/optional.h>

#include "common.hpp"
#include "motion/gate_graph.hpp"
#include "motion/shortening.hpp"

namespace planecut::bindings {
namespace {

using motion::Route;
using Points = Array<double, -1, 3>;
using Numbers = Array<int64_t, -1>;

nb::object through_gates(const Points& gates, const Numbers& offsets, const Numbers& targets,
                         const Points& ends, const Numbers& firsts, const Numbers& lasts) {
    const motion::GateGraph graph{items_of<Vec3>(gates), items_of<int64_t>(offsets),
                                  items_of<int64_t>(targets)};
    return to_numpy<double>(run_job(1, [&](Job& /*job*/) {
        return graph.route(items_of<Vec3>(ends)[0], items_of<int64_t>(firsts), items_of<Vec3>(ends)[1],
                           items_of<int64_t>(lasts));
    }));
}

nb::object tightened(const bsp::Tree& tree, double radius, const Points& box, const Points& points,
                     const std::optional<Array<double, -1, 3, 2>>& corners) {
    return to_numpy<double>(run_job(1, [&](Job& job) {
        motion::RouteChecker checker(job, tree, radius, Aabb::around(items_of<Vec3>(box)));
        const auto given = items_of<Vec3>(points);
        const Route route = motion::short_cut(checker, {given.begin(), given.end()});
        return corners ? motion::pulled_taut(checker, items_of<motion::WallCorner>(*corners), route)
                       : motion::pulled_tight(checker, route);
    }));
}

}  // namespace

NB_MODULE(routes, module) {
    module.def("through_gates", through_gates);
    module.def("tightened", tightened, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace planecut::bindings
