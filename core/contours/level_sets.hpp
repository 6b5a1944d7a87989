// The regions of a chart where a sampled value is at least each whole number, by marching squares.
//
// The values are first spread a node past the chart, so that regions close outside it. Their rings are then
// simplified (Douglas and Peucker), each point by as much as changes the value there by a part of a level.
#pragma once

#include <span>
#include <vector>

#include "contours/lattice.hpp"
#include "screen/rings.hpp"

namespace planecut::contours {

struct LevelSets {
    Rings rings;                 // In order of level, and labelled with their place in `values`.
    std::vector<double> values;  // The middle of each level. The first covers the whole chart.
};

// Levels are 1 apart, or more in a chart where most would be thinner than a pixel.
LevelSets trace_levels(Job& job, const Lattice& lattice, std::span<const ChartNode> nodes,
                       std::span<const double> samples);

}  // namespace planecut::contours
