// Points sorted into the cells of a uniform grid: the quickest search for a short segment among spread
// points.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "screen/site_tree.hpp"

namespace planecut {

class NodeGrid {
  public:
    explicit NodeGrid(std::span<const Vec2> nodes)
        : side_(1 + static_cast<size_t>(std::sqrt(nodes.size()))),
          sites_(nodes.size()),
          starts_(side_ * side_ + 1) {
        if (nodes.empty()) return;
        Vec2 high = low_ = nodes[0];
        for (const Vec2 node : nodes) {
            low_ = min(low_, node);
            high = max(high, node);
        }
        cells_per_unit_ = static_cast<double>(side_) / std::max({high.x - low_.x, high.y - low_.y, 0x1p-500});
        const auto cell_of = [&](Vec2 node) { return place_of(node, 1) * side_ + place_of(node, 0); };
        for (const Vec2 node : nodes) ++starts_[cell_of(node)];
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        for (int32_t node = 0; node < std::ssize(nodes); ++node)
            sites_[--starts_[cell_of(nodes[node])]] = {nodes[node], node};
    }

    // Visits at least the sites in a box, unless those are too many. Returns whether it did.
    template <class Visit>
    bool scan(Vec2 low, Vec2 high, const Visit& visit) const {
        const size_t left = place_of(low, 0), right = place_of(high, 0) + 1;
        const size_t top = place_of(low, 1) * side_, bottom = place_of(high, 1) * side_;
        size_t work = 0;
        for (size_t row = top; row <= bottom; row += side_) {
            work += 1 + starts_[row + right] - starts_[row + left];
            if (work > kMostWork) return false;
        }
        for (size_t row = top; row <= bottom; row += side_) {
            for (size_t site = starts_[row + left]; site < starts_[row + right]; ++site) visit(sites_[site]);
        }
        return true;
    }

  private:
    static constexpr size_t kMostWork = 256;  // About what a search of a tree costs.

    [[nodiscard]] size_t place_of(Vec2 point, int axis) const {
        return static_cast<size_t>(
            std::clamp((point - low_)[axis] * cells_per_unit_, 0.0, static_cast<double>(side_ - 1)));
    }

    size_t side_;
    Vec2 low_{};
    double cells_per_unit_ = 0;
    std::vector<SiteTree::Site> sites_;
    std::vector<uint32_t> starts_;
};

}  // namespace planecut
