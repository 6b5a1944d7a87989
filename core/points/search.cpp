#include <algorithm>
#include <cmath>
#include <utility>

#include "base/vec.hpp"
#include "points/point_tree.hpp"

namespace planecut::spatial {
namespace {

constexpr size_t kGrain = 1024, kLeavesBetweenPolls = 1 << 14;

// The least square whose root, as it is computed, is past `distance`. So a point is within the distance
// that another query reported for it.
double square_past(double distance) {
    double square = distance * distance;
    while (square < HUGE_VAL && std::sqrt(square) <= distance) square = std::nextafter(square, HUGE_VAL);
    return square;
}

}  // namespace

// Rounding never reverses an order, so the distance to a box never exceeds that to a point in it.
template <size_t Fixed>
class PointTree::Search {
  public:
    Search(Job& job, const PointTree& tree) : job_(job), tree_(tree) {}

    // Calls `take(squared distance, number)` for the points nearer than `limit`, which `take` may lower.
    template <class Take>
    void run(const double* query, const double& limit, const Take& take) {
        stack_.assign(1, {0, 0});
        while (!stack_.empty()) {
            Pending here = stack_.back();
            stack_.pop_back();
            while (here.distance < limit && tree_.nodes_[here.node].children != 0) {
                here = descend(query, tree_.nodes_[here.node], limit);
            }
            if (here.distance >= limit) continue;
            if (++leaves_ % kLeavesBetweenPolls == 0) job_.poll();
            for (size_t place = tree_.nodes_[here.node].begin; place < tree_.nodes_[here.node].end; ++place) {
                const double* point = &tree_.points_[place * size()];
                const double distance =
                    sum_of_squares([&](size_t axis) { return point[axis] - query[axis]; });
                if (distance < limit) take(distance, tree_.numbers_[place]);
            }
        }
    }

  private:
    [[nodiscard]] size_t size() const { return Fixed != 0 ? Fixed : tree_.dimensions_; }

    template <class Gap>
    [[nodiscard]] double sum_of_squares(const Gap& gap) const {
        double sum = gap(0) * gap(0);
        for (size_t axis = 1; axis < size(); ++axis) sum += gap(axis) * gap(axis);
        return sum;
    }

    // The nearest child. The others wait on the stack.
    Pending descend(const double* query, const Node& node, double limit) {
        const auto measure = [&](uint32_t child) {
            const double *low = &tree_.boxes_[2 * size() * child], *high = low + size();
            const auto gap = [&](size_t axis) {
                return lesser(greater(query[axis], low[axis]), high[axis]) - query[axis];
            };
            return Pending{sum_of_squares(gap), child};
        };
        Pending nearest = measure(node.first_child);
        for (uint32_t child = 1; child < node.children; ++child) {
            Pending other = measure(node.first_child + child);
            if (other.distance < nearest.distance) std::swap(other, nearest);
            if (other.distance < limit) stack_.push_back(other);
        }
        return nearest;
    }

    Job& job_;
    const PointTree& tree_;
    std::vector<Pending> stack_;
    size_t leaves_ = 0;
};

void PointTree::nearest(Job& job, std::span<const double> queries, std::span<const int64_t> order, size_t k,
                        double bound, std::span<double> distances, std::span<int64_t> indices) const {
    const double reach = square_past(std::nextafter(bound, -1));
    const auto answer = [&](auto fixed, const Job::Chunk& chunk) {
        Search<fixed()> search(job, *this);
        std::vector<std::pair<double, uint32_t>> heap;
        for (size_t query = chunk.begin; query < chunk.end; ++query) {
            double limit = reach;
            heap.clear();
            search.run(&queries[query * dimensions_], limit, [&](double distance, uint32_t number) {
                if (heap.size() == k) std::ranges::pop_heap(heap), heap.pop_back();
                heap.emplace_back(distance, number);
                std::ranges::push_heap(heap);
                if (heap.size() == k) limit = heap[0].first;
            });
            std::ranges::sort_heap(heap);
            for (size_t rank = 0, slot = order[query] * k; rank < k; ++rank, ++slot) {
                distances[slot] = rank < heap.size() ? std::sqrt(heap[rank].first) : HUGE_VAL;
                indices[slot] = rank < heap.size() ? heap[rank].second : numbers_.size();
            }
        }
    };
    job.run("finding neighbours", order.size(), kGrain,
            [&](const Job::Chunk& chunk) { with_dimensions([&](auto fixed) { answer(fixed, chunk); }); });
}

Lists<int64_t> PointTree::within(Job& job, std::span<const double> queries, std::span<const double> radii,
                                 int64_t most) const {
    return with_dimensions([&](auto fixed) {
        PerThread<Search<fixed()>> searches(job, job, *this);
        const auto answer = [&](size_t query, const Job::Chunk& chunk, std::vector<int64_t>& list) {
            const auto before = std::ssize(list);
            searches[chunk].run(&queries[query * dimensions_], square_past(radii[query]),
                                [&](double /*distance*/, uint32_t number) { list.push_back(number); });
            std::sort(list.begin() + before, list.end());
        };
        return gather_lists<int64_t>(job, "finding neighbours", radii.size(), kGrain, most, answer);
    });
}

void PointTree::count_within(Job& job, std::span<const double> queries, std::span<const double> radii,
                             std::span<int64_t> counts) const {
    job.run("finding neighbours", radii.size(), kGrain, [&](const Job::Chunk& chunk) {
        with_dimensions([&](auto fixed) {
            Search<fixed()> search(job, *this);
            for (size_t query = chunk.begin; query < chunk.end; ++query) {
                counts[query] = 0;
                search.run(&queries[query * dimensions_], square_past(radii[query]),
                           [&](double /*distance*/, uint32_t /*number*/) { ++counts[query]; });
            }
        });
    });
}

}  // namespace planecut::spatial
