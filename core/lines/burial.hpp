// Which marks lie under so much ink that nothing of them shows.
#pragma once

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "lines/marks.hpp"

namespace planecut {

// 1 for each such mark. `order` lists all from the front layer, and in a layer by the depths of their
// centres.
Buffer<int32_t> buried_marks(Job& job, std::span<const Mark> marks, std::span<const int64_t> order);

}  // namespace planecut
