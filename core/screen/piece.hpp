// Convex regions of the screen, and the exact tests between them and triangles.
#pragma once

#include <array>
#include <cassert>
#include <cstddef>
#include <optional>

#include "base/split.hpp"
#include "screen/grid_triangle.hpp"

namespace planecut {

// A convex polygon with area, defined by its lines. Its points only filter the exact tests.
class ScreenPiece {
  public:
    struct Corner {
        Vec2 point;
        Line edge;
    };
    // A piece with more corners is halved before it is cut again, by at most four lines at a time.
    static constexpr size_t kCrowded = 12;

    ScreenPiece() = default;
    explicit ScreenPiece(const GridTriangle& triangle);

    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] Vec2 point(size_t corner) const { return corners_[corner].point; }
    const Corner& operator[](size_t corner) const { return corners_[corner]; }
    [[nodiscard]] const Corner* begin() const { return corners_.data(); }
    [[nodiscard]] const Corner* end() const { return corners_.data() + size_; }
    void push_back(const Corner& corner) {
        assert(size_ < corners_.size());
        corners_[size_++] = corner;
    }

    [[nodiscard]] int side(const Line& line, size_t corner) const {
        const Line& arriving = corners_[(corner == 0 ? size_ : corner) - 1].edge;
        return planecut::side(line, corners_[corner].point, arriving, corners_[corner].edge);
    }

    // One bit for each edge that `point` is not strictly inside of.
    [[nodiscard]] unsigned outside(GridPoint point) const {
        unsigned bits = 0;
        for (size_t edge = 0; edge < size_; ++edge)
            bits |= (corners_[edge].edge.at(point.vec()) <= 0 ? 1U : 0U) << edge;
        return bits;
    }

    [[nodiscard]] unsigned reach(const Line& knife) const {
        unsigned sides = kNeither;
        for (size_t corner = 0; corner < size_; ++corner) sides |= reach_of(side(knife, corner));
        return sides;
    }
    [[nodiscard]] unsigned reach(GridPoint from, GridPoint to) const {
        return reach(Line::through(from, to));
    }

    [[nodiscard]] GridBox box() const;
    [[nodiscard]] double highest(const Line& line) const {
        double value = line.at(corners_[0].point);
        for (const Corner& corner : *this) value = greater(value, line.at(corner.point));
        return value;
    }
    // False only if the two are apart.
    [[nodiscard]] bool may_overlap(const GridBox& box) const { return is_entered_by(box); }
    [[nodiscard]] bool may_overlap(const Hull& hull) const {
        return is_entered_by(hull) && !hull.shuts_out(*this, (point(0) + point(size_ / 2)) * 0.5);
    }
    // A line across the middle of the longer side.
    [[nodiscard]] Line bisector() const;

    // Keeps what is on the positive side and returns the rest. Either may have size 0.
    ScreenPiece cut(const Line& knife);
    // Keeps what lies in the triangle.
    void clip(const GridTriangle& triangle);

  private:
    // Whether it reaches inside each of the piece's lines.
    template <class Bound>
    [[nodiscard]] bool is_entered_by(const Bound& bound) const {
        return std::all_of(begin(), end(), [&](const Corner& corner) { return bound.enters(corner.edge); });
    }
    // Whether it is empty, or turns inward at every corner and lies inside all its lines.
    [[nodiscard]] bool is_convex() const;

    std::array<Corner, kCrowded + 4> corners_;
    size_t size_ = 0;
};

// Whether the interiors of a convex region and a triangle meet: they do unless an edge of one separates them.
template <class Region>
bool overlaps(const Region& region, const GridTriangle& triangle) {
    const auto [a, b, c] = triangle.corners;
    return (region.outside(a) & region.outside(b) & region.outside(c)) == 0 &&
           (region.reach(a, b) & kPositive) && (region.reach(b, c) & kPositive) &&
           (region.reach(c, a) & kPositive);
}

inline bool overlaps(const ScreenPiece& first, const ScreenPiece& second) {
    const auto enters = [](const ScreenPiece& piece, const ScreenPiece& other) {
        return std::ranges::all_of(
            other, [&](const auto& corner) { return (piece.reach(corner.edge) & kPositive) != 0; });
    };
    return enters(first, second) && enters(second, first);
}

// Visits the corners of the part of a region that is below the knife, or above it by less than a step. Those
// on the cut come with true.
template <class Region, class Visit>
void visit_part_below(const Region& region, const Line& knife, const Visit& visit) {
    Vec2 from = region.point(region.size() - 1);
    double here = knife.at(from) - knife.steepness();
    for (size_t corner = 0; corner < region.size(); ++corner) {
        const Vec2 to = region.point(corner);
        const double there = knife.at(to) - knife.steepness();
        if (there <= 0) visit(to, false);
        if ((here <= 0) != (there <= 0)) visit(from + (to - from) * (here / (here - there)), true);
        from = to;
        here = there;
    }
}

// Whether the triangle surely meets the region only on the knife's positive side, with a step to spare.
template <class Region>
bool meets_only_above(const Region& region, const GridTriangle& triangle, const Line& knife) {
    const std::array<Line, 3> edges{triangle.line(0), triangle.line(1), triangle.line(2)};
    unsigned beyond = 7;
    visit_part_below(region, knife, [&](Vec2 point, bool /*is_cut*/) {
        for (int edge = 0; edge < 3; ++edge)
            beyond &= ~((edges[edge].at(point) > -edges[edge].steepness() ? 1U : 0U) << edge);
    });
    return beyond != 0;
}

// The same for a hull. Where slivers lie across each other, their planes cross far from where they do.
template <class Region>
bool meets_only_above(const Region& region, const Hull& hull, const Line& knife) {
    struct PartBelow {
        const Region& region;
        const Line& knife;

        [[nodiscard]] double highest(const Line& line) const {
            double value = -INFINITY;
            visit_part_below(region, knife,
                             [&](Vec2 point, bool /*is_cut*/) { value = greater(value, line.at(point)); });
            return value + line.steepness();
        }
    };
    std::optional<Vec2> on_cut;
    visit_part_below(region, knife, [&](Vec2 point, bool is_cut) { on_cut = is_cut ? point : on_cut; });
    return on_cut && hull.shuts_out(PartBelow{region, knife}, *on_cut);
}

// Whether a segment meets the region's interior.
template <class Region>
bool passes_through(const Region& region, GridPoint from, GridPoint to) {
    return (region.outside(from) & region.outside(to)) == 0 && region.reach(from, to) == kBoth;
}

}  // namespace planecut
