// Any smooth colour as convex tiles of one colour each: the leaves of a BSP tree over its samples.
//
//     +-------+--:-----+     The side of a cut that is painted first runs on a little under the other.
//     | first |  : then|     So every edge is painted over full cover, and no viewer shows a seam,
//     +-------+--:-----+     with no clip and no second coat.
//
// Cuts are chosen for the fewest tiles. The mean of the colour's squared gradient is a metric, and a set of
// samples needs about as many tiles as it has unit squares in that metric.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "screen/rings.hpp"

namespace planecut::contours {

struct Mosaic {
    Rings tiles;  // In order of painting.
    std::vector<Vec3> colors;
};

// The squares have sides of 1. They come row by row, as do the colours of their corners.
// `lap` is how far a tile runs under later ones.
Mosaic lay_mosaic(Job& job, std::span<const Vec2> origins, std::span<const std::array<Vec3, 4>> corners,
                  double lap);

}  // namespace planecut::contours
