// The convex cells of a tree's nodes.
#pragma once

#include "base/job.hpp"
#include "bsp/tree.hpp"

namespace planecut::bsp {

struct Wall {
    int32_t node;   // Whose plane it lies in, or -1 to -6 for the box's low x, high x, low y...
    int32_t count;  // Its run of points, anticlockwise from outside.
};

// Walls that meet have the very same points there, so the surface is closed and volumes add up.
struct Polyhedron {
    std::vector<Wall> walls;
    std::vector<Vec3> points;

    void close_wall(int32_t node, size_t start) {
        if (points.size() >= start + 3) {
            walls.push_back({node, static_cast<int32_t>(points.size() - start)});
        } else {
            points.resize(start);
        }
    }
};

// Many polyhedra as flat arrays: each is a run of walls, and a wall is a run of points.
struct Cells {
    std::vector<int32_t> nodes, wall_counts;
    std::vector<double> volumes;
    std::vector<Vec3> centres;
    std::vector<int32_t> wall_nodes, point_counts;
    std::vector<Vec3> points;

    // Unless it is empty.
    void add(const Polyhedron& solid, int32_t node);
};

// What is wanted of a node, as bits: its own cell, and some of those below it.
enum Request : uint8_t { kCell = 1, kBelow = 2 };

// Visits the part of the box that belongs to each node whose cell is requested, unless that part is empty.
void for_each_cell(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
                   const std::function<void(int32_t, const Polyhedron&)>& visit);

// Those cells. If there are `trims`, one for each node, a cell is cut down to its own.
Cells cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
               std::span<const Aabb> trims);

}  // namespace planecut::bsp
