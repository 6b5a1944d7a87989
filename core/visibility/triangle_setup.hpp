// Triangles clipped to the frustum and snapped to the grid: where the kernel and the rasterisers both start.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bounds.hpp"
#include "base/buffer.hpp"
#include "base/precision.hpp"
#include "screen/grid_triangle.hpp"
#include "visibility/grid_projection.hpp"

namespace planecut {

struct Surfaces {
    std::span<const Vec3> vertices;
    std::span<const std::array<int32_t, 3>> triangles;
    std::span<const Precision> precision;  // Of each triangle; empty if all are exact.
    std::span<const int32_t> faces;        // Of each triangle, ascending.
    std::span<const double> opacities;     // Of each face; empty if all are opaque.
    bool cull_back_faces;
};

// An input triangle on the grid, or one of those that clipping made of it.
struct SnappedTriangle {
    GridTriangle triangle;
    float farthest, nearest;
    int32_t source;
};

// A facet's plane, and how well it is known. See base/precision.hpp.
struct Support : LocalPlane {
    float slack, floor;
    float altitude;  // The smallest of the source triangle's.
    float rounding;
};

class TriangleSetup {
  public:
    TriangleSetup(Job& job, const Surfaces& input, const Camera& camera)
        : surfaces(input), projection(job, camera, input.vertices, input.triangles) {}

    [[nodiscard]] std::array<Vec3, 3> corners_of(int32_t source) const {
        const auto [a, b, c] = surfaces.triangles[source];
        return {surfaces.vertices[a], surfaces.vertices[b], surfaces.vertices[c]};
    }
    [[nodiscard]] Range heights_above(const LocalPlane& plane, int32_t source) const {
        const auto [a, b, c] = corners_of(source);
        const auto height = [&](Vec3 corner) { return plane.height_of(projection.local(corner)); };
        const double at_a = height(a), at_b = height(b), at_c = height(c);
        return {lesser(lesser(at_a, at_b), at_c), largest({at_a, at_b, at_c})};
    }
    [[nodiscard]] Support support_of(int32_t source) const;
    // How far behind a facet a line or dot near the `local` point may be, and still lie on it.
    [[nodiscard]] double gap_to_line(const Support& support, const Precision& line, Vec3 local) const;
    // What is in view, in the order of its sources, as chunks of which none is empty.
    [[nodiscard]] std::vector<Buffer<SnappedTriangle>> snap_triangles(Job& job) const;

    Surfaces surfaces;
    GridProjection projection;
};

}  // namespace planecut
