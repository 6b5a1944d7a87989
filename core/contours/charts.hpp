// Dividing what is visible into charts: sets of faces that have one value at each node of a lattice.
//
// A face claims the corners of the cells that it shows in. The faces that claim a node fall into groups that
// hang together by their sides, and each group gets one sample there. Where a surface passes behind itself or
// has a crease, a node has two samples, and their faces must go into different charts. That is a graph
// colouring, done greedily: a connected sheet stays whole, but for strips behind its own contours.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "contours/lattice.hpp"
#include "screen/rings.hpp"

namespace planecut::contours {

struct ProjectedMesh {
    std::span<const Vec3> vertices;  // Homogeneous pixels: w x, w y and w.
    std::span<const double> depths;  // Of each vertex, in about a pixel's unit.
    std::span<const int32_t> corners;
    std::span<const int64_t> offsets;                   // Of each face's corners.
    std::span<const std::array<int32_t, 3>> triangles;  // Vertex numbers.
    std::span<const int64_t> triangle_offsets;          // Of each face's triangles.
    std::span<const double> attributes;                 // A row a corner. Faces join only where these agree.
    double tiny, blur;  // Between faces under `tiny` pixels across, they need agree only to within `blur`.
};

struct Charts {
    std::vector<int32_t> of_rings;
    std::vector<int32_t> sample_rings, sample_triangles;
    std::vector<Vec3> sample_weights;  // Barycentric in the world. Beside a sheet, some are negative.
    std::vector<ChartNode> nodes;
    std::vector<int64_t> node_offsets;
};

// Rings of different labels never share a chart, and those with a negative one get none.
Charts find_charts(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const RingsView& rings,
                   std::span<const int32_t> faces);

}  // namespace planecut::contours
