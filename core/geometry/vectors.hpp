// What several algorithms ask of vectors, beyond the arithmetic of base/vec.hpp.
#pragma once

#include "base/vec.hpp"

namespace planecut {

// Zero stays zero.
inline Vec3 normalized(Vec3 vector) {
    const double size = length(vector);
    return size > 0 ? vector * (1 / size) : vector;
}

// Each coordinate is right to two roundings, however nearly parallel the vectors are.
inline Vec3 precise_cross(Vec3 a, Vec3 b) {
    return {difference_of_products(a.y, b.z, a.z, b.y), difference_of_products(a.z, b.x, a.x, b.z),
            difference_of_products(a.x, b.y, a.y, b.x)};
}

inline int longest_axis(Vec3 extent) {
    return extent.x == largest(extent) ? 0 : extent.y >= extent.z ? 1 : 2;
}

inline Vec3 unit_along(int axis) {
    return {axis == 0 ? 1.0 : 0.0, axis == 1 ? 1.0 : 0.0, axis == 2 ? 1.0 : 0.0};
}

// Where the segment from the origin to `end` comes nearest to a point, from 0 to 1. It is 0 without length.
template <class Vector>
double nearest_fraction(Vector point, Vector end) {
    return lesser(greater(0.0, dot(point, end) / dot(end, end)), 1);
}

}  // namespace planecut
