// Fitting curves to the rings of regions that abut.
//
// The rings are cut into borders at every vertex where more than two edges meet. Each border is fitted once,
// and the rings on its two sides both take those steps, one of them backwards. So no seam can open.
#pragma once

#include <span>

#include "geometry/curve_fit.hpp"
#include "screen/rings.hpp"

namespace planecut {

// Neighbours must have the same vertices along a border. It gets the larger of their labels' tolerances.
StepPaths fitted_rings(Job& job, const RingsView& rings, std::span<const double> tolerances);

}  // namespace planecut
