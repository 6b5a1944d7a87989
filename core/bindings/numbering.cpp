// The numbers that an edited tree's fragments will have once it is compacted, found without compacting it.
// Until then points are only added, so a piece is known by its first point.
#include "bsp/tree.hpp"
#include "common.hpp"

namespace planecut::bindings {
namespace {

using bsp::Tree;

// Calls `visit(node, piece)` in the order that compacting leaves them in.
template <class Visit>
void live_pieces(const Tree& tree, const Visit& visit) {
    std::vector<uint8_t> is_live(tree.nodes.size());
    is_live[0] = 1;
    for (size_t number = 0; number < is_live.size(); ++number) {
        if (is_live[number] == 0) continue;
        const bsp::Node& node = tree.nodes[number];
        if (!node.is_leaf()) is_live[node.front] = is_live[node.back] = 1;
        for (int32_t piece = node.first; piece < node.first + node.count; ++piece) visit(number, piece);
    }
}

// The pieces whose points start at `known` or later, their corners, and their triangles.
nb::tuple pieces_from(const Tree& tree, int32_t known) {
    struct Row {
        int32_t node, triangle, face, first, count;
    };
    std::vector<Row> rows;
    std::vector<Vec3> corners, triangles;
    live_pieces(tree, [&](size_t node, int32_t number) {
        const bsp::Fragment& piece = tree.fragments[number];
        if (piece.first < known) return;
        rows.push_back({static_cast<int32_t>(node), piece.triangle, tree.faces[piece.triangle], piece.first,
                        piece.count});
        for (const Vec3 corner : tree.corners_of(piece)) corners.push_back(corner);
        for (const Vec3 corner : tree.triangles[piece.triangle]) triangles.push_back(corner);
    });
    return nb::make_tuple(to_numpy<int32_t>(std::move(rows)), to_numpy<double>(std::move(corners)),
                          to_numpy<double>(std::move(triangles)));
}

// For each piece, the number of the fragment that it begins, or kNone. `leads` is by first point.
nb::object fragment_numbers(const Tree& tree, const Array<bool, -1>& leads) {
    std::vector<int32_t> numbers(tree.fragments.size(), kNone);
    int32_t next = 0;
    live_pieces(tree, [&](size_t, int32_t piece) {
        const int32_t lead = leads(tree.fragments[piece].first) ? 1 : 0;
        next += lead;
        numbers[piece] = next * lead - 1;
    });
    return to_numpy<int32_t>(std::move(numbers));
}

}  // namespace

NB_MODULE(numbering, module) {
    module.def("pieces_from", pieces_from);
    module.def("fragment_numbers", fragment_numbers);
}

}  // namespace planecut::bindings
