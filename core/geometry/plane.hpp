// A plane in space, with a front and a back.
#pragma once

#include "base/vec.hpp"

namespace planecut::geometry {

struct Plane {
    Vec3 normal;  // Of unit length, toward the front.
    double offset;

    [[nodiscard]] double height(Vec3 point) const { return dot(normal, point) + offset; }
    Plane operator-() const { return {normal * -1, -offset}; }
    static Plane through(Vec3 point, Vec3 normal) { return {normal, -dot(normal, point)}; }

    // As a knife for `split`.
    [[nodiscard]] Vec3 crossing(Vec3 from, Vec3 to) const {
        return from + (to - from) * (height(from) / (height(from) - height(to)));
    }
    static Vec3 along(Vec3 corner, int /*sign*/) { return corner; }
};

}  // namespace planecut::geometry
