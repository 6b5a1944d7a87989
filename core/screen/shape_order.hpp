// Ordering triangles whose middles say little about them, as in stacks and among slivers.
//
// A triangle is taken as a point in eight dimensions: how far it reaches along the axes and the diagonals,
// both ways. The cells of a k-d tree over those points hold triangles of like place, size and direction, as
// in the priority R-tree (Arge, de Berg, Haverkort and Yi, 2004).
#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "base/job.hpp"
#include "screen/grid_triangle.hpp"

namespace planecut {

// Afterwards each cell is a run that starts at a multiple of its length, as a packed tree's nodes are.
void sort_by_shape(Job& job, std::span<int32_t> items,
                   const std::function<GridTriangle(int32_t)>& triangle_of);

}  // namespace planecut
