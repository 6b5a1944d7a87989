// Dividing what is visible into charts: sets of faces that have one value at each node of a lattice.
//
// Where a surface passes behind itself or has a crease, a node has two samples, and their faces must go into
// different charts. That is a graph colouring, done greedily: a connected sheet stays whole, but for strips
// behind its own contours.
#pragma once

#include "contours/samples.hpp"

namespace planecut::contours {

struct Charts {
    std::vector<int32_t> of_rings;
    Buffer<ChartNode> nodes;
    std::vector<int64_t> node_offsets{0};
};

// Rings of different labels never share a chart, and those without a patch get none.
Charts find_charts(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches,
                   const Samples& samples);

}  // namespace planecut::contours
