// Hiding a region behind a whole sheet of facets at once.
//
// From one facet that is in front, step across every edge that passes through the region. If each step finds
// a neighbour that is in front too, the facets met have no boundary inside the region, so they cover it. Only
// an edge where that fails, such as a contour, needs a cut. A mesh's inner edges never cut anything.
#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "visibility/depth_order.hpp"

namespace planecut {

class SheetWalk {
  public:
    struct Barrier {
        int32_t facet, edge;
    };

    explicit SheetWalk(const ScreenMesh& mesh) : mesh_(mesh), seen_(mesh.facets.size()) {}

    // The nearest edge where the sheet ends, or nothing if it covers this region of `subject`.
    template <class Region>
    std::optional<Barrier> barrier(const Region& region, int32_t subject, int32_t start) {
        for (const int32_t facet : met_) seen_[facet] = false;
        met_.assign(1, start);
        seen_[start] = true;
        for (size_t next = 0; next < met_.size(); ++next) {
            const Facet& facet = mesh_.facets[met_[next]];
            for (unsigned edges = edges_through(region, facet); edges != 0; edges &= edges - 1) {
                const int edge = std::countr_zero(edges);
                const int32_t neighbour = facet.neighbours[edge];
                if (neighbour != kNone && seen_[neighbour]) continue;
                if (neighbour == kNone || !is_in_front(region, subject, neighbour))
                    return Barrier{met_[next], edge};
                seen_[neighbour] = true;
                met_.push_back(neighbour);
            }
        }
        return std::nullopt;
    }

    template <class Region>
    [[nodiscard]] bool is_in_front(const Region& region, int32_t subject, int32_t other) const {
        const Order order = order_of(mesh_, subject, other);
        if (order != Order::kCrossing) return order == Order::kInFront;
        // The planes of long slivers cross nearly always, but mostly far from where the two overlap.
        const Line depth = depth_line(mesh_, subject, other);
        return meets_only_above(region, mesh_.facets[other], depth) || region.reach(depth) == kPositive;
    }

  private:
    // One bit for each of the facet's edges that meets the region's interior. With no branch to mispredict.
    template <class Region>
    static unsigned edges_through(const Region& region, const Facet& facet) {
        const auto [a, b, c] = facet.corners;
        const unsigned at_a = region.outside(a), at_b = region.outside(b), at_c = region.outside(c);
        const auto passes = [&](GridPoint from, GridPoint to, unsigned outside) {
            return static_cast<unsigned>(outside == 0) &
                   static_cast<unsigned>(region.reach(from, to) == kBoth);
        };
        return passes(a, b, at_a & at_b) | passes(b, c, at_b & at_c) << 1U | passes(c, a, at_c & at_a) << 2U;
    }

    const ScreenMesh& mesh_;
    std::vector<bool> seen_;
    std::vector<int32_t> met_;
};

}  // namespace planecut
