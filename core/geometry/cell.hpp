// Convex cells in the plane, and cutting one by a line.
#pragma once

#include <span>
#include <vector>

#include "base/split.hpp"
#include "base/vec.hpp"

namespace planecut::geometry {

// Corners in the order that gives a positive area.
using Cell = std::span<const Vec2>;
using Corners = std::vector<Vec2>;

// The points where dot(normal, point) == offset.
struct HesseLine {
    Vec2 normal;
    double offset;

    [[nodiscard]] double height(Vec2 point) const { return dot(normal, point) - offset; }

    // As a knife for `split`.
    [[nodiscard]] Vec2 crossing(Vec2 from, Vec2 to) const {
        const Vec2 point = from + (to - from) * (height(from) / (height(from) - height(to)));
        // A line along an axis is met exactly, so that it cuts rectangles into rectangles.
        return {normal.y == 0 ? offset / normal.x : point.x, normal.x == 0 ? offset / normal.y : point.y};
    }
    static Vec2 along(Vec2 corner, int /*sign*/) { return corner; }
};

// Appends the cell's parts below and above the line. A side that the cell does not reach gets no corners.
inline void cut_by_line(Cell cell, const HesseLine& line, Corners& below, Corners& above) {
    std::vector<int> signs;
    unsigned reach = kNeither;
    for (const Vec2 corner : cell) {
        const double height = line.height(corner);
        reach |= reach_of(signs.emplace_back((height > 0) - (height < 0)));
    }
    if (reach == kBoth) {
        split(cell, signs, line, above, below);
    } else {
        Corners& side = reach == kPositive ? above : below;
        side.insert(side.end(), cell.begin(), cell.end());
    }
}

}  // namespace planecut::geometry
