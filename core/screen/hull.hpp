// The convex hull of grid points, kept as two chains so that its extreme point is a binary search away.
#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "screen/line.hpp"

namespace planecut {

class Hull {
  public:
    // Andrew's monotone chain (1979).
    explicit Hull(std::vector<GridPoint>& points) {
        std::ranges::sort(points, {}, [](GridPoint point) { return std::pair(point.x, point.y); });
        for (const int side : {0, 1}) {
            std::vector<GridPoint>& chain = chains_[side];
            for (const GridPoint point : points) {
                while (chain.size() > 1 &&
                       turn(chain[chain.size() - 2], chain.back(), point) * (1 - 2 * side) <= 0)
                    chain.pop_back();
                chain.push_back(point);
            }
        }
    }

    void append_to(std::vector<GridPoint>& points) const {
        for (const auto& chain : chains_) points.insert(points.end(), chain.begin(), chain.end());
    }

    // Whether a side that faces `point` has all of the region outside. For a segment that points at the hull
    // and stops short, any that parts its nearer end does.
    template <class Region>
    [[nodiscard]] bool shuts_out(const Region& region, Vec2 point) const {
        // The margin allows for a region's rounded corners.
        const auto parts = [&](const Line& side) {
            return region.highest(side) < -0x1p-20 * side.steepness();
        };
        const double left = chains_[0].front().x, right = chains_[0].back().x;
        if (point.x < left) return parts({1, 0, -left});
        if (point.x > right) return parts({-1, 0, right});
        return std::ranges::any_of(std::array{0, 1}, [&](int side) {
            const std::vector<GridPoint>& chain = chains_[side];
            const auto next =
                std::ranges::lower_bound(chain.begin() + 1, chain.end() - 1, point.x, {}, &GridPoint::x);
            return parts(Line::through(next[side - 1], next[-side]));
        });
    }

    // Whether `line` is positive somewhere on the hull. Mostly its ends tell.
    [[nodiscard]] bool enters(const Line& line) const {
        return greater(line.at(chains_[0].front().vec()), line.at(chains_[0].back().vec())) > 0 ||
               highest(line) > 0;
    }

    // The largest value that `line` takes on the hull.
    [[nodiscard]] double highest(const Line& line) const {
        const std::vector<GridPoint>& chain = chains_[line.b > 0 ? 1 : 0];
        const auto at = [&](size_t place) { return line.at(chain[place].vec()); };
        size_t low = 0, high = chain.size() - 1;
        while (low < high) {
            const size_t middle = (low + high) / 2;
            if (at(middle + 1) >= at(middle)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return std::max(at(low), at(0));
    }

  private:
    std::array<std::vector<GridPoint>, 2> chains_;  // From left to right, along the top and along the bottom.
};

}  // namespace planecut
