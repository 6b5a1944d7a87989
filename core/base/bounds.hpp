// Bounds on a line and in space. Both start empty, and grow round what is added.
#pragma once

#include <limits>
#include <span>

#include "base/vec.hpp"

namespace planecut {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Range {
    double low = kInfinity, high = -kInfinity;

    void add(double value) { *this = {lesser(low, value), greater(high, value)}; }
    [[nodiscard]] double at(double share) const { return low + (high - low) * share; }
    [[nodiscard]] bool within(double limit) const { return low >= -limit && high <= limit; }
};

// An axis-aligned bounding box.
struct Aabb {
    Vec3 low{kInfinity, kInfinity, kInfinity}, high{-kInfinity, -kInfinity, -kInfinity};

    static Aabb around(std::span<const Vec3> points) {
        Aabb box;
        for (const Vec3 point : points) box.add(point);
        return box;
    }
    void add(Vec3 point) { *this = {min(low, point), max(high, point)}; }
    void add(const Aabb& box) { *this = {min(low, box.low), max(high, box.high)}; }
    [[nodiscard]] bool empty() const { return low.x > high.x; }
    [[nodiscard]] double longest_side() const { return largest(high - low); }
    [[nodiscard]] Aabb grown(double margin) const {
        return {low - Vec3{margin, margin, margin}, high + Vec3{margin, margin, margin}};
    }
    [[nodiscard]] bool overlaps(const Aabb& box) const {
        return low.x <= box.high.x && box.low.x <= high.x && low.y <= box.high.y && box.low.y <= high.y &&
               low.z <= box.high.z && box.low.z <= high.z;
    }
};

}  // namespace planecut
