// The constrained Delaunay triangulation, by flipping edges (Lawson, 1977). It has no needless slivers.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

// Triangles of the same winding over the same region. Only edges that two of them share can change.
Buffer<std::array<int64_t, 3>> flipped_to_delaunay(Job& job, std::span<const Vec2> points,
                                                   std::span<const std::array<int64_t, 3>> triangles);

}  // namespace planecut
