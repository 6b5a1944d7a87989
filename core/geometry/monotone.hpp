// Triangles over an outline less its holes, in one sweep from left to right (Garey, Johnson, Preparata and
// Tarjan, 1978).
//
// The sweep line crosses the region in stretches. Behind each, all is filled but for a chain of corners that
// bends away from it. A new corner takes what it can see of that chain.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

// Ring i ends before `ends[i]`, and the first is the outline. The triangles run counter-clockwise. There are
// none if they would not fill the region just once, as where rings cross or touch.
Buffer<std::array<int64_t, 3>> swept_triangles(Job& job, std::span<const Vec2> points,
                                               std::span<const int64_t> ends);

}  // namespace planecut
