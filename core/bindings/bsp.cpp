#include <nanobind/stl/array.h>

#include "bsp/builder.hpp"
#include "bsp/merging.hpp"
#include "bsp/queries.hpp"
#include "bsp/shadow_volume.hpp"
#include "common.hpp"

namespace planecut::bindings {
namespace {

using bsp::Tree;
using Points = Array<double, -1, 3>;
using Numbers = Array<int32_t, -1>;

struct ThickPlane {
    bsp::Plane plane;
    double thickness;
};

void replace(Tree& tree, int32_t begin, int32_t end, const Array<double, -1, 3, 3>& triangles,
             const Points& precision, const Numbers& faces, int32_t face_shift) {
    bsp::replace(tree, begin, end, items_of<bsp::Triangle>(triangles), items_of<Precision>(precision),
                 items_of<int32_t>(faces), face_shift);
}

// The inverse of `nodes` and `fragments`. The caller has checked the arrays.
void set_nodes(Tree& tree, const Array<double, -1, 5>& planes, const Array<int32_t, -1, 3>& links,
               const Array<int32_t, -1, 2>& fragments, const Points& points) {
    tree.points.assign(items_of<Vec3>(points).begin(), items_of<Vec3>(points).end());
    int32_t first = 0;
    for (const auto [triangle, count] : items_of<std::array<int32_t, 2>>(fragments))
        tree.fragments.push_back({triangle, std::exchange(first, first + count), count});
    tree.nodes.clear();
    first = 0;
    for (const auto [front, back, count] : items_of<std::array<int32_t, 3>>(links)) {
        const ThickPlane row = items_of<ThickPlane>(planes)[tree.nodes.size()];
        tree.nodes.push_back(
            {row.plane, row.thickness, front, back, std::exchange(first, first + count), count});
    }
    tree.bounds.resize(tree.nodes.size());
    for (auto number = static_cast<int32_t>(tree.nodes.size()); number-- > 0;) {
        bsp::index_fragments(tree, number);
        bsp::refit(tree, number);
    }
}

nb::tuple nodes(const Tree& tree) {
    std::vector<ThickPlane> planes;
    std::vector<std::array<int32_t, 3>> links;
    planes.reserve(tree.nodes.size());
    for (const bsp::Node& node : tree.nodes) {
        planes.push_back({node.plane, node.thickness});
        links.push_back({node.front, node.back, node.count});
    }
    return nb::make_tuple(to_numpy<double>(std::move(planes)), to_numpy<int32_t>(std::move(links)));
}

nb::tuple fragments(const Tree& tree) {
    std::vector<std::array<int32_t, 2>> rows;
    rows.reserve(tree.fragments.size());
    for (const bsp::Fragment& fragment : tree.fragments) rows.push_back({fragment.triangle, fragment.count});
    return nb::make_tuple(to_numpy<int32_t>(std::move(rows)), to_numpy<double>(tree.points));
}

nb::object depths(const Tree& tree) {
    std::vector<int32_t> found(tree.nodes.size());
    for (size_t number = 0; number < found.size(); ++number) {
        const bsp::Node& node = tree.nodes[number];
        if (!node.is_leaf()) found[node.front] = found[node.back] = found[number] + 1;
    }
    return to_numpy<int32_t>(std::move(found));
}

// The sum of the values in each node's subtree.
nb::object subtree_sums(const Tree& tree, const Array<int64_t, -1>& values) {
    std::vector<int64_t> sums(values.data(), values.data() + values.size());
    for (size_t number = sums.size(); number-- > 0;) {
        const bsp::Node& node = tree.nodes[number];
        if (!node.is_leaf()) sums[number] += sums[node.front] + sums[node.back];
    }
    return to_numpy<int64_t>(std::move(sums));
}

void make_strategy(bsp::Strategy* strategy, int splitter, int32_t candidates, double balance,
                   int32_t leaf_size, int32_t max_depth) {
    new (strategy)
        bsp::Strategy{static_cast<bsp::Splitter>(splitter), candidates, balance, leaf_size, max_depth};
}

int32_t insert(Tree& tree, const Numbers& triangles, const bsp::Strategy& strategy, uint64_t seed,
               double tolerance, int64_t most_cuts, int threads) {
    return run_job(threads, [&](Job& job) {
        return bsp::insert(job, tree, items_of<int32_t>(triangles), {strategy, seed, tolerance, most_cuts});
    });
}

bsp::Eye eye_of(std::array<double, 4> eye) { return {{eye[0], eye[1], eye[2]}, eye[3]}; }

nb::object order(const Tree& tree, std::array<double, 4> eye, const Array<double, -1, 4>& walls) {
    return to_numpy<int32_t>(
        run_job(1, [&](Job&) { return bsp::back_to_front(tree, eye_of(eye), items_of<bsp::Plane>(walls)); }));
}

nb::object leaves(const Tree& tree, const Points& points, int threads) {
    return to_numpy<int32_t>(
        run_job(threads, [&](Job& job) { return bsp::leaves_of(job, tree, items_of<Vec3>(points)); }));
}

nb::object classify(const Tree& tree, const Points& points, double tolerance,
                    const Output<int8_t, -1>& labels, int threads) {
    static_assert(sizeof(std::atomic<int8_t>) == 1 && std::atomic<int8_t>::is_always_lock_free);
    const auto shared = slots_of<std::atomic<int8_t>>(labels);
    return to_numpy<int8_t>(run_job(threads, [&](Job& job) {
        return bsp::classify(job, tree, items_of<Vec3>(points), tolerance, shared);
    }));
}

nb::tuple cast(const Tree& tree, const Points& origins, const Points& directions, double start, double end,
               int threads) {
    auto hits = run_job(threads, [&](Job& job) {
        return bsp::cast(job, tree, items_of<Vec3>(origins), items_of<Vec3>(directions), start, end);
    });
    return nb::make_tuple(to_numpy<double>(std::move(hits.t)), to_numpy<int32_t>(std::move(hits.faces)));
}

nb::tuple cells(const Tree& tree, const Array<double, 2, 3>& box, const Array<uint8_t, -1>& requests,
                const Array<double, -1, 2, 3>& trims, double merging_gap) {
    auto found = run_job(1, [&](Job& job) {
        if (merging_gap >= 0)
            return bsp::merged_cells_of(job, tree, items_of<Aabb>(box)[0], items_of<uint8_t>(requests),
                                        merging_gap);
        return bsp::cells_of(job, tree, items_of<Aabb>(box)[0], items_of<uint8_t>(requests),
                             items_of<Aabb>(trims));
    });
    return nb::make_tuple(
        to_numpy<int32_t>(std::move(found.nodes)), to_numpy<double>(std::move(found.volumes)),
        to_numpy<double>(std::move(found.centres)), to_numpy<int32_t>(std::move(found.wall_counts)),
        to_numpy<int32_t>(std::move(found.wall_nodes)), to_numpy<int32_t>(std::move(found.point_counts)),
        to_numpy<double>(std::move(found.points)));
}

void cast_shadows(bsp::ShadowVolume* volume, const Tree& tree, std::array<double, 4> light,
                  const Array<bool, -1>& casts, int64_t most_cuts) {
    run_job(1, [&](Job& job) {
        new (volume) bsp::ShadowVolume(job, tree, eye_of(light), items_of<uint8_t>(casts), most_cuts);
    });
}

nb::tuple take_pieces(bsp::ShadowVolume& volume) {
    auto pieces = volume.take_pieces();
    return nb::make_tuple(
        to_numpy<double>(std::move(pieces.points)), to_numpy<int32_t>(std::move(pieces.counts)),
        to_numpy<int32_t>(std::move(pieces.triangles)), to_numpy<bool>(std::move(pieces.lit)));
}

nb::object reaches(const bsp::ShadowVolume& volume, const Points& points, double tolerance, int threads) {
    return to_numpy<bool>(
        run_job(threads, [&](Job& job) { return volume.reaches(job, items_of<Vec3>(points), tolerance); }));
}

}  // namespace

NB_MODULE(bsp, module) {
    nb::class_<bsp::Strategy>(module, "Strategy")
        .def("__init__", &make_strategy, nb::kw_only(), "splitter"_a, "candidates"_a, "balance"_a,
             "leaf_size"_a, "max_depth"_a);
    nb::class_<Tree>(module, "Tree")
        .def(nb::init<>())
        .def_rw("dimensions", &Tree::dimensions)
        .def_rw("reserved", &Tree::reserved)
        .def_prop_ro("node_count", [](const Tree& tree) { return tree.nodes.size(); })
        .def("replace", &replace)
        .def("set_nodes", &set_nodes)
        .def("insert", &insert, "triangles"_a, "strategy"_a, nb::kw_only(), "seed"_a, "tolerance"_a,
             "most_cuts"_a, "threads"_a)
        .def("compacted", &bsp::compacted, nb::call_guard<nb::gil_scoped_release>())
        .def("nodes", &nodes)
        .def("fragments", &fragments)
        .def("depths", &depths)
        .def("subtree_sums", &subtree_sums)
        .def("order", &order)
        .def("leaves", &leaves)
        .def("classify", &classify)
        .def("cast", &cast)
        .def("cells", &cells);
    nb::class_<bsp::ShadowVolume>(module, "ShadowVolume")
        .def("__init__", &cast_shadows)
        .def("take_pieces", &take_pieces)
        .def("reaches", &reaches);
}

}  // namespace planecut::bindings
