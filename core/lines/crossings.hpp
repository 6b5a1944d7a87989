// The segments along which triangles pass through each other, or rest on each other with an edge, and
// the triangles that given segments touch.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "base/precision.hpp"
#include "base/vec.hpp"

namespace planecut {

struct Crossings {
    std::vector<std::array<Vec3, 2>> ends;
    std::vector<std::array<int32_t, 2>> triangles;
};

// Vertices must be welded. What is within their precision of a plane lies in it.
Crossings find_crossings(Job& job, std::span<const Vec3> vertices,
                         std::span<const std::array<int32_t, 3>> triangles,
                         std::span<const Precision> precision, int64_t most);

// Ascending pairs of a segment and a triangle that comes within about its margin.
std::vector<std::array<int32_t, 2>> find_touches(Job& job, std::span<const Vec3> vertices,
                                                 std::span<const std::array<int32_t, 3>> triangles,
                                                 std::span<const Precision> precision,
                                                 std::span<const std::array<Vec3, 2>> segments,
                                                 std::span<const double> margins, int64_t most);

}  // namespace planecut
