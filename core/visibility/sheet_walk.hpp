// Hiding a region behind a whole sheet of facets at once.
//
// From one facet that is in front, step across every edge that passes through the region. If each step finds
// a neighbour that is in front too, the facets met have no boundary inside the region, so they cover it. Only
// an edge where that fails, such as a contour, needs a cut. A mesh's inner edges never cut anything.
// Where it would take many steps to cross a bundle, the walk leaps to the bundle's border.
#pragma once

#include <algorithm>
#include <bit>
#include <optional>
#include <vector>

#include "visibility/bundles.hpp"
#include "visibility/depth_order.hpp"

namespace planecut {

class SheetWalk {
  public:
    struct Barrier {
        int32_t facet, edge;
    };

    SheetWalk(const ScreenMesh& mesh, const Bundles& bundles)
        : mesh_(mesh), bundles_(bundles), seen_(mesh.facets.size()), is_leapt_(bundles.size()) {}

    // An edge where the sheet ends, or nothing if it covers this region of `subject`.
    template <class Region>
    std::optional<Barrier> barrier(const Region& region, int32_t subject, int32_t start) {
        for (bool leaps = true;; leaps = false) {
            const auto found = walk(region, subject, start, leaps);
            const auto in_front = [&](int32_t bundle) { return is_all_in_front(region, subject, bundle); };
            if (found || std::ranges::all_of(leapt_, in_front)) return found;
        }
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
    static constexpr double kLeastLeap = 6;  // In widths of the sliver from which it starts.

    // It does not ask whether the bundles that it leaps are in front.
    template <class Region>
    std::optional<Barrier> walk(const Region& region, int32_t subject, int32_t start, bool leaps) {
        for (const int32_t facet : met_) seen_[facet] = false;
        for (const int32_t bundle : leapt_) is_leapt_[bundle] = false;
        leapt_.clear();
        met_.assign(1, start);
        seen_[start] = true;
        for (size_t next = 0; next < met_.size();) {  // It grows on the way.
            const int32_t facet = met_[next++], bundle = leaps ? bundles_.of(facet) : kNone;
            if (bundle != kNone && bundle != bundles_.of(subject)) [[unlikely]] {
                if (is_leapt_[bundle]) continue;
                if (is_far_across(region, mesh_.facets[facet])) {
                    if (const auto found = leap(region, subject, bundle)) return found;
                    continue;
                }
            }
            for (unsigned edges = edges_through(region, mesh_.facets[facet]); edges != 0;
                 edges &= edges - 1) {
                const Barrier edge{facet, std::countr_zero(edges)};
                if (!step_across(region, subject, edge)) return edge;
            }
        }
        return std::nullopt;
    }

    // Whether the sheet goes on there.
    template <class Region>
    bool step_across(const Region& region, int32_t subject, Barrier edge) {
        const int32_t neighbour = mesh_.facets[edge.facet].neighbours[edge.edge];
        if (neighbour != kNone && seen_[neighbour]) return true;
        if (neighbour == kNone || !is_in_front(region, subject, neighbour)) return false;
        seen_[neighbour] = true;
        met_.push_back(neighbour);
        return true;
    }

    template <class Region>
    [[gnu::noinline]] std::optional<Barrier> leap(const Region& region, int32_t subject, int32_t bundle) {
        is_leapt_[bundle] = true;
        leapt_.push_back(bundle);
        std::optional<Barrier> found;
        bundles_.trees_of(bundle).border.find(region.box(), 0, region, [&](int32_t item) {
            const Barrier edge{item / 3, item % 3};
            const Facet& facet = mesh_.facets[edge.facet];
            if (passes_through(region, facet.corners[edge.edge], facet.end_of(edge.edge)) &&
                !step_across(region, subject, edge) && is_in_front(region, subject, edge.facet))
                found = edge;
            return found.has_value();
        });
        return found;
    }

    template <class Region>
    [[nodiscard, gnu::noinline]] bool is_all_in_front(const Region& region, int32_t subject,
                                                      int32_t bundle) const {
        return !bundles_.trees_of(bundle).facets.find(
            region.box(), -mesh_.facets[subject].nearest, FacetRegion(mesh_, subject, region, -1),
            [&](int32_t other) {
                return overlaps(region, mesh_.facets[other]) && !is_in_front(region, subject, other);
            });
    }

    template <class Region>
    static bool is_far_across(const Region& region, const Facet& sliver) {
        const Line side =
            std::ranges::max({sliver.line(0), sliver.line(1), sliver.line(2)}, {}, &Line::steepness);
        return region.highest(side) + region.highest(-side) > kLeastLeap * 2 * sliver.area();
    }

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
    const Bundles& bundles_;
    std::vector<bool> seen_, is_leapt_;
    std::vector<int32_t> met_, leapt_;
};

}  // namespace planecut
