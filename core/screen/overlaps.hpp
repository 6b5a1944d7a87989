// Which shapes are painted directly over which, along the rows of a grid. Each row remembers only what is on
// top, so a stack of n shapes gives n pairs and not n^2. All other overlaps follow from chains of these.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

struct StackedShapes {
    std::span<const std::array<Vec2, 2>> segments;
    std::span<const int32_t> shapes;  // Of each segment, ascending: the order of painting.
    std::span<const double> radii;    // Of each shape's stroke. With 0, its segments bound a region.
};

struct Overlaps {
    Buffer<std::array<int32_t, 2>> pairs;  // The lower shape, and the upper.
    Buffer<double> areas;
};

// The rows are a unit apart, from y = 0.
Overlaps direct_overlaps(Job& job, const StackedShapes& stack, int32_t rows);

}  // namespace planecut
