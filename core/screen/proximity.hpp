// Which regions a line comes close to. Among long strips, nearly all boxes overlap and few strips touch.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "screen/rings.hpp"

namespace planecut {

// Ascending pairs of a polyline's label and a region's: all where the one comes within `distance` of the
// other or lies in it, and a few more. The regions must not overlap.
std::vector<std::array<int32_t, 2>> regions_near(Job& job, const RingsView& lines, const RingsView& regions,
                                                 double distance);

}  // namespace planecut
