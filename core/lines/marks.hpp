// Dots, and short pieces of lines, in the picture. `planecut.visibility.stacking` explains the fields.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "base/vec.hpp"

namespace planecut {

// Lines in one plane go by their turns, where their depths differ by up to this many times their distance.
constexpr double kSteepest = 6;

struct Mark {
    Vec3 centre, half;  // It runs from `centre - half` to `centre + half`.
    double thickness, reach, solid, opacity;

    [[nodiscard]] bool is_line() const { return half != Vec3{}; }
};

struct MarkKeys {
    int64_t layer, turn, follows;
};

// The rectangle on the page that holds a mark's ink.
struct InkBox {
    Vec2 centre, along;
    double half_length, half_width;  // Of its centre line, and all round that.

    InkBox(const Mark& mark, double reach)
        : centre{mark.centre.x, mark.centre.y},
          along{mark.half.x, mark.half.y},
          half_length(length(along)),
          half_width(reach) {
        along = half_length > 0 ? along * (1 / half_length) : Vec2{1, 0};
    }

    [[nodiscard]] Vec2 extents() const {
        const Vec2 way{std::abs(along.x), std::abs(along.y)};
        return way * (half_length + half_width) + Vec2{way.y, way.x} * half_width;
    }
    // Where its centre line comes closest to a point, from -1 to 1.
    [[nodiscard]] double closest(Vec2 point) const {
        return half_length > 0 ? std::clamp(dot(point - centre, along) / half_length, -1.0, 1.0) : 0;
    }
    [[nodiscard]] Vec2 at(double share) const { return centre + along * (share * half_length); }

    [[nodiscard]] bool overlaps(const InkBox& other) const {
        const Vec2 offset = other.centre - centre;
        const double cosine = std::abs(dot(along, other.along)), sine = std::abs(cross(along, other.along));
        const auto clearance = [&](const InkBox& own, const InkBox& far) {
            const double reach = far.half_length + far.half_width;
            const double across = own.half_width + reach * sine + far.half_width * cosine,
                         onward = own.half_length + own.half_width + reach * cosine + far.half_width * sine;
            return greater(std::abs(cross(own.along, offset)) - across,
                           std::abs(dot(own.along, offset)) - onward);
        };
        return greater(clearance(*this, other), clearance(other, *this)) < 0;
    }
};

// Square cells over the marks.
class MarkGrid {
  public:
    // The side grows from the one given until there are at most `most` cells in a row or column.
    MarkGrid(std::span<const Mark> marks, double side, double most) {
        Vec2 high = low_ = {marks[0].centre.x, marks[0].centre.y};
        for (const Mark& mark : marks) {
            const Vec2 centre{mark.centre.x, mark.centre.y},
                half{std::abs(mark.half.x), std::abs(mark.half.y)};
            low_ = min(low_, centre - half), high = max(high, centre + half);
        }
        side_ = std::max({side, (high.x - low_.x) / most, (high.y - low_.y) / most, 0x1p-20});
        low_ = low_ - Vec2{side_, side_} * kRim;
        columns_ = static_cast<int>((high.x - low_.x) / side_) + kRim + 1;
        rows_ = static_cast<int>((high.y - low_.y) / side_) + kRim + 1;
    }

    [[nodiscard]] double side() const { return side_; }
    [[nodiscard]] size_t size() const { return static_cast<size_t>(columns_) * rows_; }
    [[nodiscard]] bool holds(const InkBox& box) const {
        const Vec2 first = box.centre - box.extents() - low_, last = box.centre + box.extents() - low_;
        return first.x >= 0 && first.y >= 0 && last.x < columns_ * side_ && last.y < rows_ * side_;
    }

    // Calls `visit(cell, its middle)` for each cell that the box meets, until that returns true.
    template <class Visit>
    bool find(const InkBox& box, const Visit& visit) const {
        const Vec2 extents = box.extents(), first = (box.centre - extents - low_) * (1 / side_),
                   last = (box.centre + extents - low_) * (1 / side_);
        const auto index = [](double at, int count) {
            return static_cast<int>(std::clamp(at, 0.0, count - 1.0));
        };
        const double reach = box.half_width + side_ / 2 * (std::abs(box.along.x) + std::abs(box.along.y));
        const int left = index(first.x, columns_), right = index(last.x, columns_);
        for (int row = index(first.y, rows_), bottom = index(last.y, rows_); row <= bottom; ++row) {
            for (int column = left; column <= right; ++column) {
                const Vec2 middle = low_ + Vec2{column + 0.5, row + 0.5} * side_;
                if (std::abs(cross(box.along, middle - box.centre)) <= reach &&
                    visit(static_cast<size_t>(row) * columns_ + column, middle))
                    return true;
            }
        }
        return false;
    }

  private:
    static constexpr int kRim = 16;

    Vec2 low_{};
    double side_;
    int columns_, rows_;
};

}  // namespace planecut
