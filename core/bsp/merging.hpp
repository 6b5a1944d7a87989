// Fewer and larger convex cells.
#pragma once

#include "bsp/cells.hpp"

namespace planecut::bsp {

// The requested cells of leaves, joined from the bottom up wherever two make one that is
// convex to within `gap`. Each has the lowest node that holds all of it.
Cells merged_cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
                      double gap);

}  // namespace planecut::bsp
