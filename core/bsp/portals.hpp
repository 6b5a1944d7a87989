// Where the leaves of a tree meet: the openings between them, and the faces.
#pragma once

#include "base/job.hpp"
#include "bsp/tree.hpp"

namespace planecut::bsp {

// A convex polygon in a node's plane, with one leaf on each side. What a leaf holds has that leaf on both.
struct Boundary {
    int32_t front, back, node;
    int32_t triangle;  // That it is part of; kNone for a portal.
    int32_t first, count;
};

// In 2D they are upright, from the box's floor to its top.
struct Boundaries {
    std::vector<Boundary> items;
    std::vector<Vec3> points;

    [[nodiscard]] std::span<const Vec3> corners_of(const Boundary& item) const {
        return std::span(points).subspan(item.first, item.count);
    }
};

// The portals within a box, anticlockwise from the front: what the triangles with `blocks` set leave open.
// Then, if wanted, the parts of all triangles.
Boundaries boundaries_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> blocks,
                         bool with_triangles);

}  // namespace planecut::bsp
