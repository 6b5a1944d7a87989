// A k-d tree that finds the points beside a segment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/vec.hpp"

namespace planecut {

class SiteTree {
  public:
    struct Site {
        Vec2 point;
        int32_t number;
    };

    std::vector<Site> sites;

    void build() {
        if (sites.empty()) return;
        root_ = {sites[0].point, sites[0].point};
        for (const Site& site : sites) root_ = {min(root_.low, site.point), max(root_.high, site.point)};
        build(sites, root_);
    }

    // Visits the sites within `radius` of both the segment's box and its line.
    template <class Visit>
    void beside(Vec2 from, Vec2 to, double radius, const Visit& visit) const {
        const Vec2 margin{radius, radius};
        search(
            sites, root_,
            {{min(from, to) - margin, max(from, to) + margin}, from, to - from, radius * length(to - from)},
            visit);
    }

  private:
    static constexpr size_t kLeafSize = 16;

    struct Cell {
        Vec2 low, high;

        [[nodiscard]] int axis() const { return high.x - low.x > high.y - low.y ? 0 : 1; }
        [[nodiscard]] Cell below(Vec2 at) const {
            return {low, axis() == 0 ? Vec2{at.x, high.y} : Vec2{high.x, at.y}};
        }
        [[nodiscard]] Cell above(Vec2 at) const {
            return {axis() == 0 ? Vec2{at.x, low.y} : Vec2{low.x, at.y}, high};
        }
    };

    struct Strip {
        Cell box;
        Vec2 start, step;
        double half_area;

        // With no branch to mispredict.
        [[nodiscard]] bool may_hold(Vec2 point) const {
            const Vec2 beyond = max(box.low - point, point - box.high);
            return greater(beyond.x, beyond.y) <= 0;
        }
        [[nodiscard]] bool touches(const Cell& cell) const {
            if (cell.low.x > box.high.x || cell.high.x < box.low.x || cell.low.y > box.high.y ||
                cell.high.y < box.low.y)
                return false;
            const Vec2 half = (cell.high - cell.low) * 0.5;
            const double spread = std::abs(step.x) * half.y + std::abs(step.y) * half.x;
            return std::abs(cross(step, cell.low + half - start)) <= half_area + spread;
        }
    };

    // Both recursions halve their range, so they are at most 31 deep.
    static void build(std::span<Site> range, const Cell& cell) {  // NOLINT(misc-no-recursion)
        if (range.size() <= kLeafSize) return;
        const size_t middle = range.size() / 2;
        std::ranges::nth_element(range, range.begin() + static_cast<ptrdiff_t>(middle), {},
                                 [axis = cell.axis()](const Site& site) { return site.point[axis]; });
        build(range.first(middle), cell.below(range[middle].point));
        build(range.subspan(middle + 1), cell.above(range[middle].point));
    }

    template <class Visit>
    // NOLINTNEXTLINE(misc-no-recursion)
    static void search(std::span<const Site> range, Cell cell, const Strip& strip, const Visit& visit) {
        const auto offer = [&](const Site& site) {
            if (strip.may_hold(site.point) && strip.touches({site.point, site.point})) visit(site);
        };
        // Most strips are short, and far from most dividers.
        while (range.size() > kLeafSize) {
            const size_t middle = range.size() / 2;
            const Vec2 divider = range[middle].point;
            const int axis = cell.axis();
            const bool is_below = strip.box.high[axis] < divider[axis];
            if (!is_below && strip.box.low[axis] <= divider[axis]) break;
            cell = is_below ? cell.below(divider) : cell.above(divider);
            range = is_below ? range.first(middle) : range.subspan(middle + 1);
        }
        if (range.size() <= kLeafSize) {
            std::ranges::for_each(range, offer);
            return;
        }
        const size_t middle = range.size() / 2;
        offer(range[middle]);
        const Cell below = cell.below(range[middle].point), above = cell.above(range[middle].point);
        if (strip.touches(below)) search(range.first(middle), below, strip, visit);
        if (strip.touches(above)) search(range.subspan(middle + 1), above, strip, visit);
    }

    Cell root_{};
};

}  // namespace planecut
