// Levels for marks that overlap in the picture. `planecut.visibility.stacking` explains them.
//
// Each cell of a grid lists its marks from the back. Two that are close in that list are compared exactly,
// and the list itself orders the rest, so the work stays linear however deep the cell is. Marks are then
// placed once all that is under them has been. A line waits until as long a run of it as possible is free,
// because every run costs a path in the file.
#pragma once

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "lines/marks.hpp"

namespace planecut {

// Levels at which painting by level, then by turn, and then from the back, leaves the nearer on top.
Buffer<int64_t> stacked_levels(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys);

}  // namespace planecut
