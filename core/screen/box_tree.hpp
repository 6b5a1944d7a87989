// A hierarchy over the screen: a packed R-tree (Kamel and Faloutsos, 1993) that also knows how near each
// subtree comes to the eye. Items must arrive in an order that keeps neighbours together.
//
// Slanted slivers, as in fans and along cylinders, have boxes that all overlap, and so have the sheets of a
// stack. Their nodes get hulls as well. Their depths all overlap too, so their nodes also get a ceiling: a
// plane parallel to the sheets, with everything behind it.
#pragma once

#include <array>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "screen/grid_triangle.hpp"

namespace planecut {

class BoxTree {
  public:
    struct Entry {
        GridBox box;
        float nearest;
    };

    struct Item {
        GridTriangle triangle;
        float nearest;
    };

    // How near an item comes: roughly as a function on the grid, and at most at each of its corners.
    struct Relief {
        Line plane;
        std::array<double, 3> corners;
    };

    enum class Sequence : uint8_t { kNearestFirst, kFarthestFirst };

    BoxTree() = default;
    // Without `relief_of` there are no ceilings.
    BoxTree(Job& job, Buffer<int32_t> items, const std::function<Item(int32_t)>& item_of,
            const std::function<Relief(int32_t)>& relief_of);

    // Calls `visit(item)` until it returns true, roughly in that sequence, for the items that overlap the
    // inside of `box` and come as near as `farthest`, which `visit` may raise. Subtrees are skipped if they
    // fail `region.may_overlap`, or if the region knows its depth and `is_above` their ceiling. `visit` may
    // shrink the region. With a seed, the search starts at a random place instead.
    template <Sequence kSequence = Sequence::kNearestFirst, class Region, class Visit>
    bool find(const GridBox& box, const float& farthest, const Region& region, const Visit& visit,
              uint32_t seed = 0) const {
        return find_leaves<kSequence>(box, farthest, region, seed,
                                      [&](uint32_t leaf) { return find_in(leaf, box, farthest, visit); });
    }

    [[nodiscard]] std::span<const int32_t> items() const { return items_; }
    // Changes how near the item at this position among those given comes.
    void set_nearest(size_t position, float nearest);
    // The same for all items.
    void reset_nearest(float nearest);

    class Shortlist;

  private:
    static constexpr size_t kWidth = 8, kMostLevels = 12;
    using Floats = float __attribute__((vector_size(16)));
    using Mask = int32_t __attribute__((vector_size(16)));

    // A leaf's lanes are items. Any other node's lanes are nodes, farthest first, so the nearest pops first.
    struct Node {
        std::array<Floats, 2> left, top, right, bottom, nearest;

        void set(size_t lane, const Entry& entry);
        [[nodiscard]] unsigned hits(const GridBox& probe, float farthest) const {
            const auto test = [&](int half) {
                return (left[half] < probe.right) & (right[half] > probe.left) & (top[half] < probe.bottom) &
                       (bottom[half] > probe.top) & (nearest[half] >= farthest);
            };
            const Mask bits = (test(0) & Mask{1, 2, 4, 8}) | (test(1) & Mask{16, 32, 64, 128});
            const auto pairs = std::bit_cast<std::array<uint64_t, 2>>(bits);
            const uint64_t folded = pairs[0] | pairs[1];
            return static_cast<unsigned>(folded | folded >> 32U);
        }
    };

    template <Sequence kSequence, class Region, class Visit>
    bool find_leaves(const GridBox& box, const float& farthest, const Region& region, uint32_t seed,
                     const Visit& visit) const {
        if (items_.empty()) return false;
        std::array<uint32_t, kWidth * kMostLevels> stack;
        size_t pending = 0;
        stack[pending++] = static_cast<uint32_t>(nodes_.size() - 1);
        while (pending > 0) {
            const uint32_t number = stack[--pending];
            const Hull* hull = hulls_[number].get();
            if (!(hull != nullptr ? enters(region, number, *hull)
                                  : enters(region, number, totals_[number].box)))
                continue;
            if (number < leaves_) {
                if (visit(number)) return true;
                continue;
            }
            assert(pending + kWidth <= stack.size());
            const size_t first = pending;
            for (unsigned lanes = nodes_[number].hits(box, farthest); lanes != 0;) {
                const int lane = kSequence == Sequence::kNearestFirst ? std::countr_zero(lanes)
                                                                      : 31 - std::countl_zero(lanes);
                lanes ^= 1U << lane;
                stack[pending++] = children_[(number - leaves_) * kWidth + lane];
            }
            if (seed != 0 && pending > first) {
                seed *= 0x9E3779B1U;
                std::swap(stack[first + ((seed >> 16U) * (pending - first) >> 16U)], stack[pending - 1]);
            }
        }
        return false;
    }

    template <class Region, class Bound>
    bool enters(const Region& region, uint32_t node, const Bound& bound) const {
        if (!region.may_overlap(bound)) return false;
        if constexpr (requires { region.is_above(Line{}, bound); }) {
            return !ceilings_[node] || !region.is_above(*ceilings_[node], bound);
        }
        return true;
    }

    template <class Visit>
    bool find_in(uint32_t leaf, const GridBox& box, float farthest, const Visit& visit) const {
        for (unsigned lanes = nodes_[leaf].hits(box, farthest); lanes != 0; lanes &= lanes - 1) {
            if (visit(items_[leaf * kWidth + std::countr_zero(lanes)])) return true;
        }
        return false;
    }

    void add_parent(size_t first, size_t end);
    void add_ceilings(Job& job, std::vector<double> squares, const std::function<Item(int32_t)>& item_of,
                      const std::function<Relief(int32_t)>& relief_of);

    Buffer<Node> nodes_;                           // Level by level from the leaves; the root is last.
    std::vector<std::unique_ptr<Hull>> hulls_;     // Of each node, if it has one.
    std::vector<std::unique_ptr<Line>> ceilings_;  // Likewise.
    Buffer<Entry> totals_;                         // Of each node.
    Buffer<uint32_t> children_;
    Buffer<int32_t> items_;
    size_t leaves_ = 0;
};

// The leaves near one place, so that many searches there share one descent from the root.
class BoxTree::Shortlist {
  public:
    explicit Shortlist(const BoxTree& tree) : tree_(tree) {}

    // Lists the leaves that searches within `box` can reach, unless they or their hulls are many. Returns
    // whether it did.
    bool gather(const GridBox& box);

    // As the tree's `find`. Where leaves are too many to list, as in a stack, the closest cover is the best.
    template <class Region, class Visit>
    bool find(const GridBox& box, float farthest, const Region& region, const Visit& visit,
              uint32_t seed = 0) const {
        if (!complete_ || !box_.holds(box))
            return tree_.find<Sequence::kFarthestFirst>(box, farthest, region, visit, seed);
        uint64_t lanes = 0;
        for (size_t node = 0; node * kWidth < size_; ++node)
            lanes |= uint64_t{nodes_[node].hits(box, farthest)} << (node * kWidth);
        for (lanes &= (uint64_t{1} << size_) - 1; lanes != 0; lanes &= lanes - 1) {
            if (tree_.find_in(leaves_[std::countr_zero(lanes)], box, farthest, visit)) return true;
        }
        return false;
    }

  private:
    const BoxTree& tree_;
    GridBox box_{};
    std::array<Node, 8> nodes_{};
    std::array<uint32_t, 8 * kWidth - 1> leaves_{};
    size_t size_ = 0;
    bool complete_ = false;
};

}  // namespace planecut
