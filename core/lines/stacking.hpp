// Levels for marks that overlap in the picture. `planecut.visibility.stacking` explains them.
#pragma once

#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"

namespace planecut {

// The cells of a grid that a mark meets.
struct CellRange {
    int64_t first, columns, rows;
};

// Of marks that come from the back, in a grid with rows of `width` cells.
struct StackedMarks {
    std::span<const CellRange> ranges;
    int64_t width;
};

// Whether each has at least `depth` others in front of it, in every one of its cells.
Buffer<int32_t> buried_marks(Job& job, const StackedMarks& marks, int64_t depth);

// The lowest levels from `least` up at which painting by level, and then by turn, leaves the nearer on top.
Buffer<int64_t> risen_levels(Job& job, const StackedMarks& marks, std::span<const int64_t> turns,
                             std::span<const int64_t> least);

}  // namespace planecut
