// A bound for long thin triangles that lie side by side, as in a fan or round a tilted cylinder. Their boxes
// all overlap, and their capsules do not.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "geometry/vectors.hpp"

namespace planecut {

struct Ball {
    Vec3 centre;
    double radius = 0;

    [[nodiscard]] Ball with(const Ball& other) const {
        const double gap = length(other.centre - centre), both = (gap + radius + other.radius) / 2;
        if (both <= radius) return *this;
        if (both <= other.radius) return other;
        return {centre + (other.centre - centre) * ((both - radius) / gap), both};
    }
};

// The convex hull of two balls.
struct TaperedCapsule {
    std::array<Ball, 2> ends;

    // Of a triangle with one side far shorter than the others.
    static std::optional<TaperedCapsule> of_needle(const std::array<Vec3, 3>& corners) {
        constexpr double kSlender = 16;
        for (int tip = 0; tip < 3; ++tip) {
            const Vec3 left = corners[(tip + 1) % 3], right = corners[(tip + 2) % 3];
            const Vec3 base = right - left, side = left - corners[tip];
            if (kSlender * kSlender * dot(base, base) < dot(side, side))
                return TaperedCapsule{{Ball{corners[tip]}, Ball{left}.with({right})}};
        }
        return {};
    }

    [[nodiscard]] TaperedCapsule with(const TaperedCapsule& other) const {
        const int first = dot(axis(), other.axis()) < 0 ? 1 : 0;
        return {{ends[0].with(other.ends[first]), ends[1].with(other.ends[1 - first])}};
    }

    // Whether they come within `gap` of each other, elsewhere than at a tip that they share.
    [[nodiscard]] bool may_meet(const TaperedCapsule& other, double gap) const {
        const Vec3 own = axis(), others = other.axis(), offset = other.ends[0].centre - ends[0].centre;
        if (ends[0].radius == 0 && other.ends[0].radius == 0 && dot(offset, offset) == 0) {
            const double angle = std::atan2(length(cross(own, others)), dot(own, others));
            return angle <= spread(gap) + other.spread(gap);
        }
        // Any direction along which they are apart will do. That between the axes' nearest points is best.
        const Vec3 square = cross(others, cross(own, others));
        const double scale = dot(own, square);
        const double start = scale > 0 ? std::clamp(dot(offset, square) / scale, 0.0, 1.0) : 0;
        const Vec3 there = offset + others * nearest_fraction(own * start - offset, others);
        const Vec3 way = there - own * nearest_fraction(there, own);
        const double norm = length(way);
        const double reach = std::max(ends[0].radius * norm, dot(own, way) + ends[1].radius * norm);
        const double nearest = dot(offset, way) + std::min(-other.ends[0].radius * norm,
                                                           dot(others, way) - other.ends[1].radius * norm);
        return nearest - reach <= gap * norm;
    }

  private:
    [[nodiscard]] Vec3 axis() const { return ends[1].centre - ends[0].centre; }

    // Half the angle that the second ball fills, seen from the first. From inside it, more than any angle.
    [[nodiscard]] double spread(double gap) const {
        const double radius = ends[1].radius + gap, distance = length(axis());
        return radius < distance ? std::asin(radius / distance) : 4;
    }
};

}  // namespace planecut
