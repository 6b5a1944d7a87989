// Leaving points out of a ring, by sleeve fitting (Zhao and Saalfeld 1997).
//
// Seen from the last point kept, each later one allows a sector of directions that pass near enough to it.
// The next point kept is the last that lies within the sectors of all before it.
#pragma once

#include <cmath>
#include <span>

#include "base/lanes.hpp"

namespace planecut::contours {

struct LoosePoint {
    float x, y;
    float slack;  // How far from it the ring may pass.
};

// It takes no branch to narrow, since which side moves is a toss-up.
class Sector {
  public:
    // Those directions whose lines pass within `slack` of a point, and touch that circle after `tangent`.
    static Sector toward(float x, float y, float slack, float tangent) {
        const Float4 point{x, y, x, y};
        return Sector(point * tangent + outward(point) * slack);
    }
    Sector() = default;

    [[nodiscard]] bool holds(float x, float y) const { return !any(~are_inside(Float4{x, y, x, y})); }
    [[nodiscard]] bool is_empty() const { return sides_[0] * sides_[3] < sides_[1] * sides_[2]; }
    void narrow_to(const Sector& other) { sides_ = are_inside(other.sides_) ? other.sides_ : sides_; }

  private:
    explicit Sector(Float4 sides) : sides_(sides) {}

    static Float4 swapped(Float4 pairs) { return Float4{pairs[1], pairs[0], pairs[3], pairs[2]}; }
    static Float4 outward(Float4 ways) { return swapped(ways) * Float4{1, -1, -1, 1}; }
    // Whether the first of two directions is inside the left side, and the second inside the right.
    [[nodiscard]] Int4 are_inside(Float4 ways) const {
        const Float4 products = sides_ * outward(ways);
        return products + swapped(products) >= 0;
    }

    Float4 sides_{};  // The left and the right. With none, it holds all directions.
};

// The last point after `from` that a side may lead to.
inline size_t farthest_reach(std::span<const LoosePoint> points, size_t from) {
    const LoosePoint origin = points[from];
    Sector sector;
    float needed = 0;  // A side that is shorter would stop before a point that it must pass.
    size_t best = from + 1;
    for (size_t place = from + 1; place < points.size(); ++place) {
        const float x = points[place].x - origin.x, y = points[place].y - origin.y,
                    slack = points[place].slack;
        const float square = x * x + y * y;
        best = std::max(best, place * static_cast<size_t>(sector.holds(x, y)) *
                                  static_cast<size_t>(square >= needed * needed));
        if (square <= slack * slack) {
            if (needed > slack) break;
            continue;
        }
        const float tangent = std::sqrt(square - slack * slack);
        if (tangent + 2 * slack < needed) break;
        needed = greater(needed, tangent - slack / 2);
        sector.narrow_to(Sector::toward(x, y, slack, tangent));
        if (sector.is_empty()) break;
    }
    return best;
}

// Calls `keep(point)` for those that stay. The ring's last point repeats its first.
template <class Keep>
void simplify_ring(std::span<const LoosePoint> ring, const Keep& keep) {
    for (size_t from = 0; from + 1 < ring.size(); from = farthest_reach(ring, from)) keep(ring[from]);
}

}  // namespace planecut::contours
