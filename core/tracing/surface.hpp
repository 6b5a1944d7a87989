// A point where a ray meets a surface.
#pragma once

#include <array>

#include "geometry/vectors.hpp"

namespace planecut::tracing {

struct SurfacePoint {
    Vec3 point;
    Vec3 normal;  // Of the surface itself.
    Vec3 smooth;  // For shading.
    Vec3 bulge;   // From the point to the rounded surface that `smooth` suggests, where shadows start.
};

using Corners = std::array<Vec3, 3>;

// Equal values stay exactly so.
inline Vec3 blend(const Corners& values, Vec3 weights) {
    return values[0] + (values[1] - values[0]) * weights.y + (values[2] - values[0]) * weights.z;
}

inline SurfacePoint on_triangle(const Corners& corners, const Corners& normals, Vec3 weights,
                                bool is_smooth) {
    const Vec3 normal = normalized(cross(corners[1] - corners[0], corners[2] - corners[0]));
    SurfacePoint found{blend(corners, weights), normal, normals[0], {}};
    if (!is_smooth) return found;
    found.smooth = normalized(blend(normals, weights));
    // Hanika, "Hacking the Shadow Terminator" (2021): lift the point onto each corner's tangent plane.
    for (int own = 0; own < 3; ++own)
        found.bulge =
            found.bulge + normals[own] * (weights[own] * dot(corners[own] - found.point, normals[own]));
    return found;
}

// With the normals turned to the side that a ray comes from. A bulge on the other side is none.
inline SurfacePoint facing(SurfacePoint at, Vec3 incoming) {
    at.normal = at.normal * (dot(at.normal, incoming) <= 0 ? 1 : -1);
    at.smooth = at.smooth * (dot(at.smooth, at.normal) < 0 ? -1 : 1);
    at.bulge = at.bulge * (dot(at.bulge, at.normal) > 0 ? 1 : 0);
    return at;
}

}  // namespace planecut::tracing
