// Layers for translucent facets that are too deep to peel. Blending needs only an order, so as in Newell,
// Newell and Sancha (1972) a facet is cut only where it crosses another, or is part of a cycle.
//
// From the front, whatever nothing waits in front of gets the next layer behind all that it overlaps. Two
// layers that meet along an edge may leave a faint seam, so a sheet waits until all of it is free. Only when
// every sheet waits for another does the nearest go in parts.
#pragma once

#include <cstdint>

#include "visibility/front_layers.hpp"
#include "visibility/occluders.hpp"

namespace planecut {

struct SortedFacets {
    Fragments fragments;
    FrontLayers front;
};

// Fragments of one layer never overlap. Throws LimitExceeded past `most_cuts`.
SortedFacets depth_sorted(Job& job, const ScreenMesh& mesh, const Occluders& occluders, int64_t most_cuts);

}  // namespace planecut
