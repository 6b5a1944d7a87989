// The regions of a chart where a sampled value is at least each whole number, by marching squares.
//
// The values are first spread a few nodes past the chart, so that regions close outside it. Their rings are
// then simplified: each point may move by a part of a level, or as far as keeps it outside the chart.
#pragma once

#include <span>
#include <vector>

#include "contours/lattice.hpp"
#include "screen/rings.hpp"

namespace planecut::contours {

struct LevelSets {
    Rings rings;                 // In order of painting, and labelled with their place in `values`.
    std::vector<double> values;  // The middle of each level. The first covers the chart and a cell more.
};

// Levels are 1 apart, or more in a chart where most would be thinner than a cell.
// Where they are very wide, half-steps may follow them: bands, which do not nest.
LevelSets trace_levels(Job& job, const Lattice& lattice, std::span<const ChartNode> nodes,
                       std::span<const double> samples, bool half_steps);

}  // namespace planecut::contours
