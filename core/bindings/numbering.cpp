// Fragments from pieces, and the numbers that an edited tree's fragments will have once it is compacted,
// found without compacting it. Until then points are only added, so a piece is known by its first point.
#include "bsp/joining.hpp"
#include "bsp/tree.hpp"
#include "common.hpp"

namespace planecut::bindings {
namespace {

using bsp::Tree;

// Each run of pieces, from one that `leads`, as one polygon if it is a convex one: the points and offsets of
// the polygons, and which pieces then begin one.
nb::tuple joined(const Array<double, -1, 3>& corners, const Array<int64_t, -1>& starts,
                 const Array<bool, -1>& leads) {
    const auto given = items_of<Vec3>(corners);
    std::vector<Vec3> points;
    std::vector<int64_t> offsets{0};
    std::vector<uint8_t> begins(leads.size(), 1);
    run_job(1, [&](Job& job) {
        const auto add = [&](std::span<const Vec3> polygon) {
            points.insert(points.end(), polygon.begin(), polygon.end());
            offsets.push_back(std::ssize(points));
            if (offsets.size() % 65536 == 0) job.poll();
        };
        for (size_t first = 0, end = 1; end <= leads.size(); ++end) {
            if (end < leads.size() && !leads(end)) continue;
            const auto run = items_of<int64_t>(starts).subspan(first, end - first + 1);
            const auto outline = end - first > 1 ? bsp::convex_outline(given, run) : std::vector<Vec3>();
            if (outline.empty()) {
                for (size_t piece = first; piece < end; ++piece) add(run_of<Vec3>(corners, starts, piece));
            } else {
                add(outline);
                std::ranges::fill(std::span(begins).subspan(first + 1, end - first - 1), 0);
            }
            first = end;
        }
    });
    return nb::make_tuple(to_numpy<double>(std::move(points)), to_numpy<int64_t>(std::move(offsets)),
                          to_numpy<bool>(std::move(begins)));
}

// The pieces whose points start at `known` or later, their corners, and their triangles.
nb::tuple pieces_from(const Tree& tree, int32_t known) {
    struct Row {
        int32_t node, triangle, face, first, count;
    };
    std::vector<Row> rows;
    std::vector<Vec3> corners, triangles;
    const Aabb box =
        Aabb::around(std::span(tree.points).subspan(std::min<size_t>(known, tree.points.size())));
    for (std::vector<int32_t> stack{0}; !stack.empty();) {
        const int32_t number = stack.back();
        stack.pop_back();
        if (!box.overlaps(tree.bounds[number])) continue;
        const bsp::Node& node = tree.nodes[number];
        if (!node.is_leaf()) stack.insert(stack.end(), {node.front, node.back});
        for (const bsp::Fragment& piece : tree.fragments_of(node)) {
            if (piece.first < known) continue;
            rows.push_back({number, piece.triangle, tree.faces[piece.triangle], piece.first, piece.count});
            for (const Vec3 corner : tree.corners_of(piece)) corners.push_back(corner);
            for (const Vec3 corner : tree.triangles[piece.triangle]) triangles.push_back(corner);
        }
    }
    return nb::make_tuple(to_numpy<int32_t>(std::move(rows)), to_numpy<double>(std::move(corners)),
                          to_numpy<double>(std::move(triangles)));
}

// For each piece, the number of the fragment that it begins, or kNone. `leads` is by first point.
nb::object fragment_numbers(const Tree& tree, const Array<bool, -1>& leads) {
    std::vector<int32_t> numbers(tree.fragments.size(), kNone);
    int32_t next = 0;
    // Compacting keeps the order of the nodes that can be reached.
    std::vector<uint8_t> is_live(tree.nodes.size());
    is_live[0] = 1;
    for (size_t number = 0; number < is_live.size(); ++number) {
        if (is_live[number] == 0) continue;
        const bsp::Node& node = tree.nodes[number];
        if (!node.is_leaf()) is_live[node.front] = is_live[node.back] = 1;
        for (int32_t piece = node.first; piece < node.first + node.count; ++piece) {
            const int32_t lead = leads(tree.fragments[piece].first) ? 1 : 0;
            next += lead;
            numbers[piece] = next * lead - 1;
        }
    }
    return to_numpy<int32_t>(std::move(numbers));
}

}  // namespace

NB_MODULE(numbering, module) {
    module.def("joined", joined);
    module.def("pieces_from", pieces_from);
    module.def("fragment_numbers", fragment_numbers);
}

}  // namespace planecut::bindings
