// Where a ray goes on from a surface, and what it keeps of its colour. Directions and normals are unit
// vectors.
#pragma once

#include "base/vec.hpp"

namespace planecut::tracing {

inline Vec3 mirrored(Vec3 incoming, Vec3 normal) { return incoming - normal * (2 * dot(incoming, normal)); }

// A smoothed normal may send a ray to the wrong side of the true face. This mirrors it back.
inline Vec3 kept_above(Vec3 way, Vec3 normal) { return dot(way, normal) < 0 ? mirrored(way, normal) : way; }

struct Refraction {
    Vec3 way;          // By Snell's law.
    double reflected;  // By Fresnel's: 1 past the critical angle.
};

inline Refraction refracted(Vec3 incoming, Vec3 normal, double ratio) {
    constexpr double kLeastCosine = 1e-30;  // So that a ray along the surface divides by no zero.
    const double before = std::clamp(-dot(incoming, normal), kLeastCosine, 1.0);
    const double after = std::sqrt(greater(1 - ratio * ratio * (1 - before * before), 0));
    const double across = (ratio * before - after) / (ratio * before + after);
    const double along = (before - ratio * after) / (before + ratio * after);
    return {incoming * ratio + normal * (ratio * before - after), (across * across + along * along) / 2};
}

constexpr Vec3 kWhite{1, 1, 1};

inline Vec3 filtered(Vec3 light, Vec3 by) { return {light.x * by.x, light.y * by.y, light.z * by.z}; }

inline Vec3 toward_white(Vec3 color, double kept) { return kWhite - (kWhite - color) * kept; }

// What a mirror image is multiplied by. It is the hue alone, so greys tint nothing.
inline Vec3 hue_of(Vec3 rgb, double tint) {
    const double peak = largest(rgb);
    return peak > 0 ? toward_white({rgb.x / peak, rgb.y / peak, rgb.z / peak}, tint) : kWhite;
}

// What one face of glass lets through: each of a pane's two gives half of its tint.
inline Vec3 half_of(Vec3 hue) { return {std::sqrt(hue.x), std::sqrt(hue.y), std::sqrt(hue.z)}; }

}  // namespace planecut::tracing
