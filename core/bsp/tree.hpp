// A BSP tree as flat arrays, and the walks that every query builds on.
//
// Segments of a 2D tree lie in z = 0 as triangles (a, b, b), and its planes are upright.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bounds.hpp"
#include "base/index_table.hpp"
#include "base/precision.hpp"
#include "geometry/plane.hpp"
#include "geometry/vectors.hpp"

namespace planecut::bsp {

using geometry::Plane;
using Triangle = std::array<Vec3, 3>;

struct Node {
    Plane plane{};
    // The node's own fragments lie within this distance of the plane, and no other crosses it by more.
    double thickness = 0;
    int32_t front = kNone, back = kNone;  // Both exceed the node's own number. A leaf has neither.
    int32_t first = 0, count = 0;         // Its fragments, in order of triangle.
    int32_t bvh = kNone;

    [[nodiscard]] bool is_leaf() const { return front == kNone; }
};

// A convex part of a triangle, wound as the triangle is.
struct Fragment {
    int32_t triangle, first, count;
};

// A hierarchy of boxes over the fragments of a node that has many. Box i holds boxes 2i and 2i + 1, and box
// `triangles.size() + j` is that of item j.
struct FragmentBvh {
    std::vector<int32_t> triangles;
    std::vector<Aabb> boxes;
};

// Node 0 is the root. Edits leave unreachable nodes and fragments behind.
struct Tree {
    int dimensions = 3;
    int32_t reserved = 0;  // Nodes below this number stay, however empty.
    std::vector<Triangle> triangles;
    std::vector<int32_t> faces;        // Of each triangle.
    std::vector<Precision> precision;  // Likewise.
    double widest_gap = 0;             // No two coplanar triangles are farther apart.
    std::vector<Node> nodes{Node{}};
    std::vector<Aabb> bounds{Aabb{}};  // Of the fragments in each node's subtree.
    std::vector<Fragment> fragments;
    std::vector<Vec3> points;
    std::vector<FragmentBvh> bvhs;

    [[nodiscard]] std::span<const Fragment> fragments_of(const Node& node) const {
        return std::span(fragments).subspan(node.first, node.count);
    }
    [[nodiscard]] std::span<const Vec3> corners_of(const Fragment& fragment) const {
        return std::span(points).subspan(fragment.first, fragment.count);
    }

    // Calls `visit(triangle)` for the node's own fragments, but for some whose box fails `wanted(box)`.
    template <class Wanted, class Visit>
    void own_triangles(const Node& node, const Wanted& wanted, const Visit& visit) const {
        if (node.bvh == kNone) {
            for (const Fragment& fragment : fragments_of(node)) visit(fragment.triangle);
            return;
        }
        const FragmentBvh& bvh = bvhs[node.bvh];
        const size_t items = bvh.triangles.size();
        for (size_t box = 1; box != 0;) {
            if (wanted(bvh.boxes[box])) {
                if (box < items) {
                    box *= 2;
                    continue;
                }
                visit(bvh.triangles[box - items]);
            }
            box >>= static_cast<unsigned>(std::countr_one(box));
            if (box != 0) ++box;
        }
    }

    // Calls `visit(triangle)`, perhaps more than once, for every triangle that meets the box and for some
    // more.
    template <class Visit>
    void triangles_near(const Aabb& box, std::vector<int32_t>& stack, const Visit& visit) const {
        const Vec3 centre = (box.low + box.high) * 0.5, half = (box.high - box.low) * 0.5;
        const auto wanted = [&](const Aabb& other) { return box.overlaps(other); };
        for (stack.assign(1, 0); !stack.empty();) {
            const int32_t number = stack.back();
            stack.pop_back();
            if (!wanted(bounds[number])) continue;
            const Node& node = nodes[number];
            const double height = node.plane.height(centre);
            const double reach = dot(abs(node.plane.normal), half) + node.thickness;
            if (std::abs(height) <= reach) own_triangles(node, wanted, visit);
            if (node.is_leaf()) continue;
            if (height >= -reach) stack.push_back(node.front);
            if (height <= reach) stack.push_back(node.back);
        }
    }
};

// Brings a node's hierarchy of boxes up to date with its fragments.
void index_fragments(Tree& tree, int32_t number);
// Brings a node's bounds up to date with its fragments and its children's bounds.
void refit(Tree& tree, int32_t number);
// Puts other triangles, as yet without fragments, in place of [begin, end). The old ones' fragments go, and
// so do the nodes that then divide nothing. Later triangles' faces move by `face_shift`.
void replace(Tree& tree, int32_t begin, int32_t end, std::span<const Triangle> triangles,
             std::span<const Precision> precision, std::span<const int32_t> faces, int32_t face_shift);
// A copy without what is unreachable, and with the fragments numbered in order of node.
Tree compacted(const Tree& tree);

}  // namespace planecut::bsp
