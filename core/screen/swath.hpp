// All within a margin of a segment on the grid, as the region of a search.
#pragma once

#include "screen/grid_triangle.hpp"

namespace planecut {

class Swath {
  public:
    Swath() = default;
    Swath(Vec2 from, Vec2 to, double margin)
        : from_(from),
          to_(to),
          line_{from.y - to.y, to.x - from.x, cross(from, to - from)},
          box_(GridBox::around(min(from, to), max(from, to), margin)),
          margin_(margin) {}

    [[nodiscard]] const GridBox& box() const { return box_; }
    [[nodiscard]] double highest(const Line& line) const {
        return greater(line.at(from_), line.at(to_)) + margin_ * line.steepness();
    }

    [[nodiscard]] bool may_overlap(const GridBox& box) const {
        return box_.meets(box) && is_in_line_with(box);
    }
    [[nodiscard]] bool may_overlap(const Hull& hull) const {
        return is_in_line_with(hull) && !hull.shuts_out(*this, from_) && !hull.shuts_out(*this, to_);
    }
    template <class Bound>
    [[nodiscard]] bool is_in_line_with(const Bound& bound) const {
        const double margin = margin_ * line_.steepness();
        return bound.highest(line_) >= -margin && bound.highest(-line_) >= -margin;
    }

  private:
    Vec2 from_{}, to_{};
    Line line_{};
    GridBox box_{};
    double margin_ = 0;
};

}  // namespace planecut
