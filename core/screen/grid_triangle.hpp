// Triangles and boxes whose corners lie on the grid.
#pragma once

#include <algorithm>
#include <array>

#include "base/split.hpp"
#include "screen/hull.hpp"
#include "screen/line.hpp"

namespace planecut {

// Grid coordinates are exact in a float.
struct GridBox {
    float left, top, right, bottom;

    static GridBox around(Vec2 low, Vec2 high, double margin) {
        const auto down = [&](double value) { return static_cast<float>(std::floor(value - margin)); };
        const auto up = [&](double value) { return static_cast<float>(std::ceil(value + margin)); };
        return {down(low.x), down(low.y), up(high.x), up(high.y)};
    }
    // The largest value that `line` takes on the box.
    [[nodiscard]] double highest(const Line& line) const {
        return line.at({line.a > 0 ? right : left, line.b > 0 ? bottom : top});
    }
    [[nodiscard]] bool enters(const Line& line) const { return highest(line) > 0; }
    [[nodiscard]] double area() const { return static_cast<double>(right - left) * (bottom - top); }
    [[nodiscard]] float extent() const { return greater(right - left, bottom - top); }
    [[nodiscard]] double square() const { return static_cast<double>(extent()) * extent(); }
    [[nodiscard]] GridBox grown(float margin) const {
        return {left - margin, top - margin, right + margin, bottom + margin};
    }
    [[nodiscard]] GridBox united(const GridBox& other) const {
        return {lesser(left, other.left), lesser(top, other.top), greater(right, other.right),
                greater(bottom, other.bottom)};
    }
    [[nodiscard]] bool meets(const GridBox& other) const {
        return left < other.right && top < other.bottom && right > other.left && bottom > other.top;
    }
    [[nodiscard]] bool holds(const GridBox& other) const {
        return left <= other.left && top <= other.top && right >= other.right && bottom >= other.bottom;
    }
};

// Corners in the order that puts the inside on the positive side of each edge. Edge i leaves corner i.
struct GridTriangle {
    std::array<GridPoint, 3> corners;

    static GridTriangle of_segment(GridPoint from, GridPoint to) { return {{from, to, to}}; }

    [[nodiscard]] static size_t size() { return 3; }
    [[nodiscard]] double area() const {
        return static_cast<double>(turn(corners[0], corners[1], corners[2])) / 2;
    }
    [[nodiscard]] Vec2 point(size_t corner) const { return corners[corner].vec(); }
    [[nodiscard]] GridPoint end_of(int edge) const { return corners[edge == 2 ? 0 : edge + 1]; }
    [[nodiscard]] Line line(int edge) const { return Line::through(corners[edge], end_of(edge)); }

    [[nodiscard]] GridBox box() const {
        const auto [a, b, c] = corners;
        return {static_cast<float>(std::min({a.x, b.x, c.x})), static_cast<float>(std::min({a.y, b.y, c.y})),
                static_cast<float>(std::max({a.x, b.x, c.x})), static_cast<float>(std::max({a.y, b.y, c.y}))};
    }

    [[nodiscard]] double highest(const Line& line) const {
        return largest({line.at(corners[0].vec()), line.at(corners[1].vec()), line.at(corners[2].vec())});
    }

    // False if one of the edges has the whole hull outside. For a box, that test would cost more than it
    // saves.
    [[nodiscard]] bool may_overlap(const Hull& hull) const {
        return hull.enters(line(0)) && hull.enters(line(1)) && hull.enters(line(2));
    }
    [[nodiscard]] static bool may_overlap(const GridBox& /*box*/) { return true; }

    [[nodiscard]] int side(const Line& knife, size_t corner) const {
        const double value = knife.at(corners[corner].vec());
        return value > 0 ? 1 : value < 0 ? -1 : 0;
    }

    // One bit for each edge that `point` is not strictly inside of.
    [[nodiscard]] unsigned outside(GridPoint point) const {
        const auto [a, b, c] = corners;
        return (turn(a, b, point) <= 0 ? 1U : 0U) | (turn(b, c, point) <= 0 ? 2U : 0U) |
               (turn(c, a, point) <= 0 ? 4U : 0U);
    }

    [[nodiscard]] unsigned reach(GridPoint from, GridPoint to) const {
        const int64_t a = turn(from, to, corners[0]), b = turn(from, to, corners[1]),
                      c = turn(from, to, corners[2]);
        return (std::max({a, b, c}) > 0 ? kPositive : kNeither) |
               (std::min({a, b, c}) < 0 ? kNegative : kNeither);
    }

    [[nodiscard]] unsigned reach(const Line& knife) const {
        const double a = knife.at(corners[0].vec()), b = knife.at(corners[1].vec()),
                     c = knife.at(corners[2].vec());
        return (std::max({a, b, c}) > 0 ? kPositive : kNeither) |
               (std::min({a, b, c}) < 0 ? kNegative : kNeither);
    }
};

}  // namespace planecut
