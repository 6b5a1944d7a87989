#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/vec.hpp"
#include "points/point_tree.hpp"

namespace planecut::spatial {
namespace {

constexpr size_t kLeaf = 24, kGrain = 1 << 14;

}  // namespace

template <size_t Fixed>
class PointTree::Builder {
  public:
    Builder(PointTree& tree, bool orthants) : tree_(tree), orthants_(orthants) {}

    // A level at a time, so that nodes have the same numbers on any number of threads.
    void run(Job& job) {
        auto& nodes = tree_.nodes_;
        nodes.push_back({0, static_cast<uint32_t>(tree_.numbers_.size())});
        for (size_t first = 0, last = 1; first < last; first = std::exchange(last, nodes.size())) {
            tree_.boxes_.resize(2 * size() * last);
            std::vector<Ends> ends(last - first);
            const size_t grain = 1 + ends.size() * kGrain / (tree_.numbers_.size() + 1);
            job.for_each("indexing", ends.size(), grain,
                         [&](size_t node) { ends[node] = divide(first + node); });
            for (size_t node = first; node < last; ++node) {
                nodes[node].first_child = nodes.size();
                for (uint32_t begin = nodes[node].begin; const uint32_t end : ends[node - first]) {
                    if (end <= begin) continue;
                    nodes.push_back({std::exchange(begin, end), end});
                    ++nodes[node].children;
                }
            }
        }
    }

  private:
    using Ends = std::array<uint32_t, 8>;  // Where each child's points end; all 0 for a leaf.

    [[nodiscard]] size_t size() const { return Fixed != 0 ? Fixed : tree_.dimensions_; }
    [[nodiscard]] double* point(size_t number) const { return &tree_.points_[number * size()]; }
    [[nodiscard]] double* low(size_t node) const { return &tree_.boxes_[2 * node * size()]; }
    [[nodiscard]] double* high(size_t node) const { return low(node) + size(); }

    Ends divide(size_t node) {
        const uint32_t begin = tree_.nodes_[node].begin, end = tree_.nodes_[node].end;
        size_t widest = 0;
        for (size_t axis = 0; axis < size(); ++axis) {
            double least = HUGE_VAL, most = -HUGE_VAL;
            for (size_t number = begin; number < end; ++number) {
                least = lesser(least, point(number)[axis]), most = greater(most, point(number)[axis]);
            }
            low(node)[axis] = least, high(node)[axis] = most;
            if (most - least > high(node)[widest] - low(node)[widest]) widest = axis;
        }
        if (end - begin <= kLeaf) return {};
        const double least = low(node)[widest], most = high(node)[widest];
        if (least == most) return {begin + (end - begin) / 2, end};

        if (std::array<double, 3> centre{}; orthants_ && find_centre(node, centre)) {
            Ends ends{end};
            for (size_t axis = 0; axis < size(); ++axis) {
                for (size_t part = 1U << axis; part-- > 0;) {
                    const uint32_t from = part == 0 ? begin : ends[part - 1], to = ends[part];
                    ends[2 * part + 1] = to;
                    ends[2 * part] = partition(from, to, axis, centre[axis]);
                }
            }
            return ends;
        }
        // The middle of the points' own box always leaves some on both sides.
        const double middle = std::midpoint(least, most);
        return {partition(begin, end, widest, middle < most ? middle : least), end};
    }

    // The centre of the first of the root cube's nested orthants that parts the node's points. Skipping the
    // others bounds the tree's size by the number of points, however closely they cluster.
    bool find_centre(size_t node, std::array<double, 3>& centre) const {
        double step = 0;
        for (size_t axis = 0; axis < size(); ++axis)
            step = std::max(step, (high(0)[axis] - low(0)[axis]) / 2);
        for (size_t axis = 0; axis < size(); ++axis) centre[axis] = low(0)[axis] + step;
        for (int depth = 0; depth < 64; ++depth) {
            for (size_t axis = 0; axis < size(); ++axis) {
                if (low(node)[axis] <= centre[axis] && centre[axis] < high(node)[axis]) return true;
            }
            step /= 2;
            for (size_t axis = 0; axis < size(); ++axis)
                centre[axis] += low(node)[axis] > centre[axis] ? step : -step;
        }
        return false;
    }

    // Without a branch, which would be wrong half of the time.
    uint32_t partition(uint32_t begin, uint32_t end, size_t axis, double position) {
        uint32_t below = begin;
        for (uint32_t number = begin; number < end; ++number) {
            const bool lower = point(number)[axis] <= position;
            for (size_t each = 0; each < size(); ++each) std::swap(point(number)[each], point(below)[each]);
            std::swap(tree_.numbers_[number], tree_.numbers_[below]);
            below += lower ? 1 : 0;
        }
        return below;
    }

    PointTree& tree_;
    bool orthants_;
};

PointTree::PointTree(Job& job, std::span<const double> points, size_t dimensions, bool orthants)
    : dimensions_(dimensions) {
    if (points.size() / dimensions > INT32_MAX) throw LimitExceeded("an index holds fewer than 2^31 points");
    points_.assign(points.begin(), points.end());
    numbers_.resize(points.size() / dimensions);
    std::iota(numbers_.begin(), numbers_.end(), 0);
    with_dimensions([&](auto fixed) { Builder<fixed()>(*this, orthants).run(job); });
}

}  // namespace planecut::spatial
