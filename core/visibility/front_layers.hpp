// Where the sort parts a sheet between two layers, an antialiasing viewer shows a hairline. Peeling leaves
// none, and only the first few layers let enough light through for one to be seen. So those are peeled after
// all, which stays cheap because only the facets that reach them need to cut.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "visibility/fragments.hpp"

namespace planecut {

// A fragment with fewer than `count` facets before it has their number as its layer. Any other has `count`
// plus its sorted layer.
struct FrontLayers {
    int32_t count = 0;
    bool leaves_seams = false;
    std::vector<bool> reached;  // Of each facet: whether some part of it may be in them.
    BoxTree facets;             // Those.
};

// `sheets` are those of the sorted `facets`.
FrontLayers front_layers(Job& job, const ScreenMesh& mesh, const Fragments& fragments,
                         std::span<const int32_t> facets, std::span<const int32_t> sheets);

}  // namespace planecut
