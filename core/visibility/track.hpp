// A segment's way across the grid. Along it, walls, edges and heights are all linear in the world's
// parameter.
#pragma once

#include <array>

#include "base/tolerances.hpp"
#include "screen/box_tree.hpp"
#include "screen/swath.hpp"
#include "visibility/grid_projection.hpp"

namespace planecut {

struct Interval {
    double from, to;

    [[nodiscard]] bool is_empty() const { return from >= to; }
    // Keeps the part where a linear function, with these values at 0 and 1, is not negative.
    void keep(double at_start, double at_end) {
        if (at_start < 0 && at_end < 0) {
            to = -1;
        } else if (at_start < 0) {
            from = greater(from, at_start / (at_start - at_end));
        } else if (at_end < 0) {
            to = lesser(to, at_start / (at_start - at_end));
        }
    }
};

// A part of a segment, as the region of a search for what may be in front of it.
struct TrackPart : Swath {
    static constexpr double kMargin = 2 * tolerance::kCrackSteps;

    std::array<Vec2, 2> ends;
    std::array<double, 2> nearness;

    template <class Bound>
    [[nodiscard]] bool is_above(const Line& ceiling, const Bound& /*bound*/) const {
        // A line may lie on a face that it misses by a little: see `gap_to_line`.
        const double margin = 4 * kGridReach * tolerance::kLineOfPicture * ceiling.steepness() +
                              std::abs(nearness[0]) * tolerance::kLineOfPicture;
        return lesser(nearness[0] - ceiling.at(ends[0]), nearness[1] - ceiling.at(ends[1])) > margin;
    }
};

class Track {
  public:
    Track(const GridProjection& projection, const std::array<Vec3, 2>& ends);

    [[nodiscard]] Vec2 grid_at(double at) const { return projection_.on_grid(view_at(at)); }
    [[nodiscard]] Vec2 pixel_at(double at) const { return projection_.in_pixels(grid_at(at)); }
    // A line's value at one end, times that end's weight.
    [[nodiscard]] double value(const Line& line, int end) const {
        return line.a * weighted_[end].x + line.b * weighted_[end].y +
               line.c * projection_.weight(view_[end]);
    }
    void keep_inside(const Line& line, Interval& interval) const {
        interval.keep(value(line, 0), value(line, 1));
    }
    void keep_inside(const GridBox& box, double margin, Interval& interval) const {
        keep_inside({1, 0, margin - box.left}, interval);
        keep_inside({-1, 0, margin + box.right}, interval);
        keep_inside({0, 1, margin - box.top}, interval);
        keep_inside({0, -1, margin + box.bottom}, interval);
    }

    [[nodiscard]] const TrackPart& whole() const { return whole_; }
    [[nodiscard]] TrackPart part(Interval interval) const;

    // Visits the facets that may be in front, until `visit` returns true.
    template <class Visit>
    bool find_in(const BoxTree& tree, const Visit& visit) const {
        return find_in(tree, whole_, visit, 0);
    }
    // The same within a region, which `visit` may shrink.
    template <class Region, class Visit>
    bool find_in(const BoxTree& tree, const Region& region, const Visit& visit, uint32_t seed) const {
        return tree.find<BoxTree::Sequence::kFarthestFirst>(whole_.box(), farthest_, region, visit, seed);
    }

    std::array<Vec3, 2> local{};
    Interval seen{0, 1};  // What the frustum holds.

  private:
    [[nodiscard]] Vec3 view_at(double at) const { return view_[0] * (1 - at) + view_[1] * at; }

    const GridProjection& projection_;
    std::array<Vec3, 2> view_{};
    std::array<Vec2, 2> weighted_{};
    TrackPart whole_{};
    float farthest_ = 0;
};

// The line moved off the grid's points, so that a segment along an edge belongs to one of the two sides.
inline Line nudged(const Line& line) {
    return {line.a, line.b, line.c + std::copysign(0.5, line.a != 0 ? line.a : line.b)};
}

}  // namespace planecut
