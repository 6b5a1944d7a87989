// Potentially visible sets, by letting lines of sight flow through portals (Teller and Séquin 1991).
//
// Quake follows every chain of portals, which takes exponential time in open spaces. Here all that reaches a
// leaf is merged into one beam, which holds every line that does, and some more. Lines go octant by octant,
// and are seen along each axis in turn. There a line is a slope and an offset, and a beam keeps an interval
// of offsets for each narrow bin of slopes. Passing a portal intersects intervals, and merging joins them.
#pragma once

#include "bsp/portals.hpp"

namespace planecut::bsp {

// From which sides of its node's plane a boundary can be seen through, as bits.
enum Passage : uint8_t { kFromFront = 1, kFromBack = 2 };

// Sets a bit in each cluster's row for every face that may be seen from one of its leaves. `clusters` has
// one for each node, or kNone. Returns how many boundaries beams were tried against.
int64_t find_visible_sets(Job& job, const Tree& tree, const Aabb& box, const Boundaries& boundaries,
                          std::span<const uint8_t> passages, std::span<const int32_t> clusters,
                          std::span<uint8_t> rows, size_t row_bytes);

}  // namespace planecut::bsp
