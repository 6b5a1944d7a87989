// Putting the pieces of a flat convex face together again.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vec.hpp"

namespace planecut::bsp {

// The outline of some convex pieces: their corners in order of angle round their centre, from the first.
// Empty unless that is flat and convex, and has their area. Piece i is `points[offsets[i]:offsets[i + 1]]`.
std::vector<Vec3> convex_outline(std::span<const Vec3> points, std::span<const int64_t> offsets);

}  // namespace planecut::bsp
