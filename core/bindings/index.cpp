#include "index.hpp"

#include "index/winding.hpp"

namespace planecut::bindings {
namespace {

using namespace spatial;
using Points = Array<double, -1, 3>;
using Triangles = Array<int32_t, -1, 3>;
using Held = nb::ndarray<nb::ro>;

Soup soup_of(const Points& vertices, const Triangles& triangles, const Points& precision) {
    return {items_of<Vec3>(vertices), items_of<std::array<int32_t, 3>>(triangles),
            items_of<Precision>(precision)};
}

TriangleTree bvh(const Points& vertices, const Triangles& triangles, const Points& precision,
                 const TriangleTree* shape, int threads) {
    auto [soup, tree] = run_job(threads, [&](Job& job) {
        const Soup own = soup_of(vertices, triangles, precision);
        return std::pair(own, shape != nullptr ? Bvh(job, own, std::get<Bvh>(shape->tree)) : Bvh(job, own));
    });
    return {{Held(vertices), Held(triangles), Held(precision)}, soup, std::move(tree)};
}

TriangleTree partition(const Points& vertices, const Triangles& triangles, const Points& precision,
                       const Array<double, -1, 5>& cuts, const Array<int32_t, -1, 4>& links,
                       const Array<double, -1, 7>& volumes, const Array<int32_t, -1>& members, bool spheres) {
    return {{Held(vertices), Held(triangles), Held(precision), Held(cuts), Held(links), Held(volumes),
             Held(members)},
            soup_of(vertices, triangles, precision),
            PartitionTree{items_of<PartitionTree::Cut>(cuts), items_of<PartitionTree::Links>(links),
                          items_of<Volume>(volumes), items_of<int32_t>(members), spheres}};
}

// From a planecut.trees.rays.Rays, which keeps its arrays alive.
Rays rays_of(nb::handle rays) {
    const auto points = [&](const char* name) {
        return items_of<Vec3>(nb::cast<Points>(rays.attr(name), false));
    };
    const auto numbers = [&](const char* name) {
        return items_of<double>(nb::cast<Array<double, -1>>(rays.attr(name), false));
    };
    return {nb::cast<size_t>(rays.attr("count")),
            {points("origins")},
            {points("directions")},
            {numbers("near")},
            {numbers("far")},
            nb::cast<bool>(rays.attr("cull")),
            nb::cast<double>(rays.attr("largest_coordinate"))};
}

nb::tuple first_hits(const TriangleTree& index, nb::handle given, const Output<double, -1>& t,
                     const Output<int32_t, -1>& triangles, const Output<double, -1, 2>& weights,
                     const Output<bool, -1>& tied, int threads) {
    const Rays rays = rays_of(given);
    const Effort effort = run_job(threads, [&](Job& job) {
        return index.queries().first_hits(job, rays, slots_of<double>(t), slots_of<int32_t>(triangles),
                                          slots_of<Vec2>(weights), slots_of<bool>(tied));
    });
    return nb::make_tuple(effort.nodes, effort.triangles);
}

void any_hits(const TriangleTree& index, nb::handle given, const Output<bool, -1>& blocked, int threads) {
    const Rays rays = rays_of(given);
    run_job(threads, [&](Job& job) { index.queries().any_hits(job, rays, slots_of<bool>(blocked)); });
}

void transmit(const TriangleTree& index, nb::handle given, const Points& filters,
              const Output<double, -1, 3>& passed) {
    const Rays rays = rays_of(given);
    run_job(1, [&](Job& job) {
        index.queries().transmit(job, rays, items_of<Vec3>(filters), slots_of<Vec3>(passed));
    });
}

nb::tuple all_hits(const TriangleTree& index, nb::handle given, int64_t most, int threads) {
    const Rays rays = rays_of(given);
    return to_numpy<double>(
        run_job(threads, [&](Job& job) { return index.queries().all_hits(job, rays, most); }));
}

nb::tuple boxes_met(const TriangleTree& index, nb::handle given, int64_t most, int threads) {
    const Rays rays = rays_of(given);
    return to_numpy<int32_t>(
        run_job(threads, [&](Job& job) { return index.queries().boxes_met(job, rays, most); }));
}

void closest(const TriangleTree& index, const Points& points, double within,
             const Output<double, -1, 3>& found, const Output<int32_t, -1>& triangles, int threads) {
    run_job(threads, [&](Job& job) {
        index.queries().closest(job, items_of<Vec3>(points), within, slots_of<Vec3>(found),
                                slots_of<int32_t>(triangles));
    });
}

nb::tuple inside(const TriangleTree& index, const Array<double, -1, 4>& halves,
                 const Array<int64_t, -1>& offsets, int64_t most, int threads) {
    return to_numpy<int32_t>(run_job(threads, [&](Job& job) {
        return index.queries().inside(job, items_of<HalfSpace>(halves), items_of<int64_t>(offsets), most);
    }));
}

void make_winding(Winding* winding, const TriangleTree& index, int threads) {
    run_job(threads, [&](Job& job) { new (winding) Winding(job, index.soup); });
}

void winding_numbers(const Winding& winding, const Points& points, const Output<double, -1>& found,
                     int threads) {
    run_job(threads,
            [&](Job& job) { winding.numbers(job, items_of<Vec3>(points), slots_of<double>(found)); });
}

// A Bvh's boxes below the root: low and high corners, and depth.
nb::object boxes(const TriangleTree& index) {
    const auto& tree = std::get<Bvh>(index.tree);
    std::vector<double> depths(tree.nodes().size());
    std::vector<std::array<double, 7>> rows;
    for (size_t number = 0; const Bvh::Node& node : tree.nodes()) {
        const double depth = depths[number++] + 1;
        for (int lane = 0; lane < 4; ++lane) {
            if (node.children[lane] == Bvh::kEmpty) continue;
            if (node.children[lane] > 0) depths[node.children[lane]] = depth;
            const auto [low, high, radius] = tree.volume(node, lane);
            rows.push_back({low.x, low.y, low.z, high.x, high.y, high.z, depth});
        }
    }
    return to_numpy<double>(std::move(rows));
}

nb::tuple size(const TriangleTree& index) {
    if (const auto* wide = std::get_if<Bvh>(&index.tree)) {
        return nb::make_tuple(wide->nodes().size(), wide->nodes().size_bytes());
    }
    const auto& tree = std::get<PartitionTree>(index.tree);
    return nb::make_tuple(tree.links.size(), tree.cuts.size_bytes() + tree.links.size_bytes() +
                                                 tree.volumes.size_bytes() + tree.triangles.size_bytes());
}

}  // namespace

NB_MODULE(index, module) {
    nb::class_<TriangleTree>(module, "TriangleTree")
        .def("first_hits", first_hits)
        .def("any_hits", any_hits)
        .def("transmit", transmit)
        .def("all_hits", all_hits)
        .def("boxes_met", boxes_met)
        .def("closest", closest)
        .def("inside", inside)
        .def("boxes", boxes)
        .def("size", size);
    nb::class_<Winding>(module, "Winding")
        .def("__init__", make_winding, nb::keep_alive<1, 2>())
        .def("numbers", winding_numbers);
    module.def("bvh", bvh, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    module.def("partition", partition);
}

}  // namespace planecut::bindings
