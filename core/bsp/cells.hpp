// The convex cells of a tree's nodes.
#pragma once

#include "base/job.hpp"
#include "bsp/tree.hpp"

namespace planecut::bsp {

// Convex polyhedra, each a run of walls; a wall is a run of points, anticlockwise from outside.
struct Cells {
    std::vector<int32_t> nodes, wall_counts;
    std::vector<double> volumes;
    std::vector<Vec3> centres;
    std::vector<int32_t>
        wall_nodes;  // Whose plane it lies in, or -1 to -6 for the box's low x, high x, low y...
    std::vector<int32_t> point_counts;
    std::vector<Vec3> points;
};

enum Wish : uint8_t { kCell = 1, kBelow = 2 };

// The part of the box that belongs to each node which `wishes` for its cell, unless that part is empty.
// If there are `trims`, one for each node, a cell is cut down to its own.
Cells cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> wishes,
               std::span<const Aabb> trims);

// The cells of the leaves that wish for theirs, joined from the bottom up wherever two make one that is
// convex to within `gap`. Each has the lowest node that holds all of it.
Cells merged_cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> wishes,
                      double gap);

}  // namespace planecut::bsp
