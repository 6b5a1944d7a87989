#include "common.hpp"
#include "lines/burial.hpp"
#include "lines/clusters.hpp"
#include "lines/crossings.hpp"
#include "lines/graph.hpp"
#include "lines/stacking.hpp"
#include "lines/tour.hpp"

namespace planecut::bindings {
namespace {

using Nodes = Array<double, -1, 2>;
using Links = Array<int32_t, -1, 2>;

Graph graph_of(const Nodes& nodes, const Links& links) {
    return {items_of<Vec2>(nodes), items_of<Link>(links)};
}

nb::tuple clusters(const Array<double, -1, -1>& points, double radius) {
    Clusters found = run_job(1, [&](Job& job) {
        return points.shape(1) == 2 ? cluster(job, items_of<Vec2>(points), radius)
                                    : cluster(job, items_of<Vec3>(points), radius);
    });
    return nb::make_tuple(to_numpy<int32_t>(std::move(found.labels)),
                          to_numpy<int32_t>(std::move(found.leaders)));
}

nb::object stops(const Nodes& nodes, const Links& links, double radius, int64_t most) {
    return to_numpy<int32_t>(
        run_job(1, [&](Job& job) { return stops_on(job, graph_of(nodes, links), radius, most); }));
}

nb::object remainders(const Nodes& nodes, const Links& links, double radius) {
    return to_numpy<int32_t>(
        run_job(1, [&](Job& job) { return without_overlaps(job, graph_of(nodes, links), radius); }));
}

nb::tuple chains(const Nodes& nodes, const Links& links, const Array<int32_t, -1>& groups) {
    Chains found =
        run_job(1, [&](Job& job) { return chain(job, graph_of(nodes, links), items_of<int32_t>(groups)); });
    return nb::make_tuple(to_numpy<int32_t>(std::move(found.steps)),
                          to_numpy<int64_t>(std::move(found.offsets)));
}

nb::object visits(const Nodes& points, const Array<int64_t, -1>& offsets, double home_x, double home_y) {
    return to_numpy<int64_t>(run_job(1, [&](Job& job) {
        return tour(job, items_of<Vec2>(points), items_of<int64_t>(offsets), {home_x, home_y});
    }));
}

nb::tuple crossings(const Array<double, -1, 3>& vertices, const Array<int32_t, -1, 3>& triangles,
                    const Array<double, -1, 3>& precision, int64_t most, int threads) {
    Crossings found = run_job(threads, [&](Job& job) {
        return find_crossings(job, items_of<Vec3>(vertices), items_of<std::array<int32_t, 3>>(triangles),
                              items_of<Precision>(precision), most);
    });
    return nb::make_tuple(to_numpy<double>(std::move(found.ends)),
                          to_numpy<int32_t>(std::move(found.triangles)));
}

using Marks = Array<double, -1, sizeof(Mark) / sizeof(double)>;

nb::object touches(const Array<double, -1, 3>& vertices, const Array<int32_t, -1, 3>& triangles,
                   const Array<double, -1, 3>& precision, const Array<double, -1, 2, 3>& segments,
                   const Array<double, -1>& margins, int64_t most, int threads) {
    return to_numpy<int32_t>(run_job(threads, [&](Job& job) {
        return find_touches(job, items_of<Vec3>(vertices), items_of<std::array<int32_t, 3>>(triangles),
                            items_of<Precision>(precision), items_of<std::array<Vec3, 2>>(segments),
                            items_of<double>(margins), most);
    }));
}

nb::object buried(const Marks& marks, const Array<int64_t, -1>& order) {
    return to_numpy<int32_t>(run_job(
        1, [&](Job& job) { return buried_marks(job, items_of<Mark>(marks), items_of<int64_t>(order)); }));
}

nb::object stacked(const Marks& marks, const Array<int64_t, -1, 3>& keys) {
    return to_numpy<int64_t>(run_job(
        1, [&](Job& job) { return stacked_levels(job, items_of<Mark>(marks), items_of<MarkKeys>(keys)); }));
}

}  // namespace

NB_MODULE(lines, module) {
    module.def("buried", &buried);
    module.def("stacked", &stacked);
    module.def("clusters", &clusters);
    module.def("stops", &stops);
    module.def("remainders", &remainders);
    module.def("chains", &chains);
    module.def("visits", &visits);
    module.def("crossings", &crossings);
    module.def("touches", &touches);
}

}  // namespace planecut::bindings
