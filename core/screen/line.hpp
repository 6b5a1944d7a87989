// Exact predicates on the screen.
//
// Points lie on an integer grid within ±2^24. Lines have integer coefficients with |a|, |b| <= 2^26 and
// |c| <= 2^51, so a line's value at a grid point is exact in a double. Every other point is the meeting of
// two lines, and its side of a third is the sign of their determinant.
#pragma once

#include <cassert>
#include <cmath>
#include <cstdint>

#include "base/vec.hpp"

namespace planecut {

constexpr double kGridReach = 0x1p24;

struct GridPoint {
    int32_t x, y;

    bool operator==(const GridPoint&) const = default;
    [[nodiscard]] bool is_on_grid() const { return std::abs(x) <= kGridReach && std::abs(y) <= kGridReach; }
    [[nodiscard]] Vec2 vec() const { return {static_cast<double>(x), static_cast<double>(y)}; }
};

// Twice the signed area of a triangle: positive when `point` is on the positive side of the line from-to.
inline int64_t turn(GridPoint from, GridPoint to, GridPoint point) {
    return int64_t{to.x - from.x} * (point.y - from.y) - int64_t{to.y - from.y} * (point.x - from.x);
}

// The function a x + b y + c. Whatever a line bounds lies on its positive side.
struct Line {
    double a, b, c;

    [[nodiscard]] double at(Vec2 point) const { return a * point.x + b * point.y + c; }
    [[nodiscard]] double steepness() const { return std::abs(a) + std::abs(b); }
    Line operator-() const { return {-a, -b, -c}; }
    Line operator-(const Line& other) const { return {a - other.a, b - other.b, c - other.c}; }
    [[nodiscard]] bool is_exact() const {
        const auto fits = [](double value, double most) {
            return value == std::rint(value) && std::abs(value) <= most;
        };
        return fits(a, 0x1p26) && fits(b, 0x1p26) && fits(c, 0x1p51);
    }

    static Line through(GridPoint from, GridPoint to) {
        assert(from.is_on_grid() && to.is_on_grid());
        const Vec2 step = to.vec() - from.vec();
        return {-step.y, step.x, cross(from.vec(), step)};
    }

    // The integer line that stays within 1/8 step of this one across the grid. It commutes with negation.
    [[nodiscard]] Line snapped() const {
        const double slope = std::max(std::abs(a), std::abs(b));
        if (!(std::abs(c) < slope * 2 * kGridReach)) return {0, 0, c > 0 ? 1.0 : c < 0 ? -1.0 : 0.0};
        const double scale = 0x1p26 / slope;
        return {std::rint(a * scale), std::rint(b * scale), std::rint(c * scale)};
    }
};

// Where two lines meet, to within three roundings: 3 * 2^-29 steps.
inline Vec2 meet(const Line& p, const Line& q) {
    const double weight = p.a * q.b - q.a * p.b;
    assert(weight != 0);
    return {difference_of_products(p.b, q.c, q.b, p.c) / weight,
            difference_of_products(q.a, p.c, p.a, q.c) / weight};
}

// The side of `line` on which a convex polygon's corner lies, given the edges that arrive and leave there.
inline int side(const Line& line, Vec2 corner, const Line& arriving, const Line& leaving) {
    assert(line.is_exact());
    // The corner's error and that of the sum come to 5 * 2^-29 of the steepness.
    const double value = line.at(corner), error = line.steepness() * 0x1p-25;
    if (std::abs(value) > error) return value > 0 ? 1 : -1;
    // Here the determinant is below 2^53 * 2^3, so arithmetic that wraps at 2^64 gets it exactly.
    const auto term = [](const Line& p, const Line& q, const Line& r) {
        return static_cast<uint64_t>(static_cast<int64_t>(p.a * q.b - q.a * p.b)) *
               static_cast<uint64_t>(static_cast<int64_t>(r.c));
    };
    const auto determinant = static_cast<int64_t>(
        term(arriving, leaving, line) + term(leaving, line, arriving) + term(line, arriving, leaving));
    return determinant > 0 ? 1 : determinant < 0 ? -1 : 0;
}

}  // namespace planecut
