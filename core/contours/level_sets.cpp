#include "contours/level_sets.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <limits>
#include <numeric>
#include <utility>

#include "contours/simplifier.hpp"

namespace planecut::contours {
namespace {

constexpr float kOutside = -1;
constexpr int kSpread = 4;  // Nodes.
// How far a point in the chart may move: by a part of a level, between two bounds in cells.
constexpr float kLevelSlack = 0.6F, kLeastSlack = 0.25F, kMostSlack = 2;
constexpr float kThinnest = 1;  // In cells: the least width of a chart's median level.
constexpr float kWidest = 7;    // In cells. The eye finds the step between levels that are wider.
constexpr int32_t kFirstHalfStep = 1 << 24;  // Added to a level, it labels the half-step along its edge.

struct Node {
    float value = kOutside;  // Level k holds the nodes with k or more.
    float slack = 0;         // Of the cell to its right and below it, if the chart shows there.
    int16_t distance = 0;    // From the nearest sample, in nodes.
    int16_t half_step = 0;   // The level whose edge this lies along, where levels are wide.
};

// Where a ring crosses the edge from one node to the next.
struct Crossing {
    float along, slack;
};

class LevelTracer {
  public:
    LevelTracer(Job& job, const Lattice& lattice) : job_(job), lattice_(lattice) {}

    LevelSets trace(std::span<const ChartNode> nodes, std::span<const double> samples, bool half_steps) {
        load(nodes, samples);
        const std::vector<int> rim = find_rim();
        std::vector<int> front = spread(rim, 1);
        smooth(rim);
        trace_levels(front, 0, 0, 1);
        for (int distance = 2; distance <= kSpread; ++distance) front = spread(front, distance);
        trace_levels(filled_, 1, std::numeric_limits<int>::max(), kSpread);
        if (half_steps) trace_half_steps(std::span(filled_).first(filled_.size() - front.size()));
        return in_order();
    }

  private:
    void load(std::span<const ChartNode> nodes, std::span<const double> samples) {
        int right = 0, bottom = 0;
        left_ = lattice_.columns, top_ = lattice_.rows;
        least_ = most_ = samples[nodes[0].sample];
        for (const ChartNode& node : nodes) {
            const int row = node.node / lattice_.columns, column = node.node % lattice_.columns;
            left_ = std::min(left_, column), right = std::max(right, column);
            top_ = std::min(top_, row), bottom = std::max(bottom, row);
            least_ = lesser(least_, samples[node.sample]), most_ = greater(most_, samples[node.sample]);
        }
        left_ -= kSpread + 1, top_ -= kSpread + 1;
        width_ = right + kSpread + 2 - left_;
        steps_ = {-1, -width_, 1, width_};
        grid_.resize(static_cast<size_t>(width_) * (bottom + kSpread + 2 - top_));
        base_ = std::round(least_);
        std::vector<int> covered;
        covered.reserve(nodes.size());
        filled_.reserve(2 * nodes.size());
        for (const ChartNode* next = nodes.data(); next != std::to_address(nodes.end());) {
            const int32_t node = next->node;
            const int place = (node / lattice_.columns - top_) * width_ + node % lattice_.columns - left_;
            double sum = 0;
            int count = 0;
            for (; next != std::to_address(nodes.end()) && next->node == node; ++next, ++count) {
                sum += samples[next->sample];
                if (next->covers != 0) covered.push_back(place);
            }
            if (grid_[place].value == kOutside) filled_.push_back(place);
            grid_[place].value = static_cast<float>((count == 1 ? sum : sum / count) - base_);
        }
        stride_ = std::max(std::floor(median_slope(covered) * kThinnest), 1.0F);
        for (const int node : filled_) grid_[node].value = greater(grid_[node].value / stride_ + 0.5F, 0);
        for (const int cell : covered)
            grid_[cell].slack =
                greater(kLevelSlack / greater(slope_in(cell), kLevelSlack / kMostSlack), kLeastSlack);
    }

    // In levels a cell.
    [[nodiscard]] float slope_in(int cell) const {
        const float falling = grid_[cell + width_ + 1].value - grid_[cell].value;
        const float rising = grid_[cell + 1].value - grid_[cell + width_].value;
        return std::sqrt((falling * falling + rising * rising) / 2);
    }

    [[nodiscard]] float median_slope(std::span<const int> cells) const {
        std::vector<float> slopes;
        for (size_t place = 0; place < cells.size(); place += 1 + cells.size() / 4096)
            slopes.push_back(slope_in(cells[place]));
        const auto middle = slopes.begin() + std::ssize(slopes) / 2;
        std::ranges::nth_element(slopes, middle);
        return *middle;
    }

    [[nodiscard]] std::array<int, 8> around() const {
        return {-width_ - 1, -width_, -width_ + 1, -1, 1, width_ - 1, width_, width_ + 1};
    }

    // The sampled nodes beside empty ones.
    [[nodiscard]] std::vector<int> find_rim() const {
        std::vector<int> rim;
        for (const int node : filled_) {
            float least = 0;
            for (const int step : around()) least = lesser(least, grid_[node + step].value);
            if (least == kOutside) rim.push_back(node);
        }
        return rim;
    }

    // Gives the empty nodes round these the mean of their nearer neighbours, and returns them.
    std::vector<int> spread(std::span<const int> front, int distance) {
        std::vector<int> reached;
        for (const int from : front) {
            for (const int step : around()) {
                const int node = from + step;
                if (grid_[node].value != kOutside) continue;
                float sum = 0, count = 0;
                for (const int back : around()) {
                    const Node& other = grid_[node + back];
                    if (other.value != kOutside && other.distance < distance) sum += other.value, ++count;
                }
                grid_[node] = {sum / count, 0, static_cast<int16_t>(distance)};
                reached.push_back(node);
            }
        }
        filled_.insert(filled_.end(), reached.begin(), reached.end());
        return reached;
    }

    // Light changes faster toward a silhouette than the lattice can follow, which would show as dashes.
    void smooth(std::span<const int> rim) {
        const std::array pairs{1, width_ - 1, width_, width_ + 1};
        std::vector<float> values;
        for (const int node : rim) {
            // By opposite neighbours only, so that an even slope stays as it is.
            float sum = grid_[node].value, count = 1;
            for (const int step : pairs) {
                const Node &before = grid_[node - step], &after = grid_[node + step];
                if (before.distance + after.distance == 0) sum += before.value + after.value, count += 2;
            }
            values.push_back(sum / count);
        }
        for (size_t place = 0; place < rim.size(); ++place) grid_[rim[place]].value = values[place];
    }

    // Every ring passes between a node and its left neighbour that is lower. It is followed from there.
    void trace_levels(std::span<const int> nodes, int lowest, int highest, int reach) {
        struct Start {
            int node, level, end;
        };
        Buffer<Start> starts(nodes.size() + 1);
        firsts_.resize(grid_.size());
        size_t count = 0;
        int64_t total = 0;
        for (const int node : nodes) {
            const int level = std::max(static_cast<int>(grid_[node - 1].value) + 1, lowest),
                      end = std::min(static_cast<int>(grid_[node].value), highest) + 1;
            firsts_[node] = total - level;
            total += std::max(end - level, 0);
            starts[count] = {node, level, end};
            count += static_cast<size_t>(end > level);
        }
        is_traced_.assign(total, 0);
        for (const auto& [node, first, end] : std::span(starts).first(count)) {
            for (int level = first; level < end; ++level)
                if (is_traced_[firsts_[node] + level] == 0)
                    trace_level(node, level, static_cast<float>(reach));
        }
    }

    // Where levels are wide, a band of the colour between them is laid over the edge of each.
    void trace_half_steps(std::span<const int> nodes) {
        std::vector<int> banded;
        for (const int node : nodes) {
            if (slope_in(node) * kWidest > 1) continue;
            const float value = grid_[node].value, level = std::nearbyint(value);
            if (level < 1 || std::abs(value - level) > 0.25F) continue;
            grid_[node].half_step = static_cast<int16_t>(level);
            banded.push_back(node);
        }
        is_traced_.assign(grid_.size(), 0);
        for (const int start : banded) {
            const int16_t level = grid_[start].half_step;
            if (grid_[start - 1].half_step == level || is_traced_[start] != 0) continue;
            const auto holds = [&](const Node& node) { return node.half_step == level; };
            follow(start, kFirstHalfStep + level, holds, [&](int node, unsigned way) {
                if (way == 0) is_traced_[node] = 1;
                const float inner = grid_[node].value - level,
                            outer = grid_[node + steps_[way]].value - level;
                const float along =
                    std::abs(outer) > 0.25F ? (std::copysign(0.25F, outer) - inner) / (outer - inner) : 0.5F;
                return Crossing{along, kMostSlack};
            });
        }
    }

    void trace_level(int start, int level, float reach) {
        const auto threshold = static_cast<float>(level);
        const std::array cells{-1, -width_, 0, 0}, other_cells{-1 - width_, -1 - width_, -width_, -1};
        const auto holds = [=](const Node& node) { return node.value >= threshold; };
        // By value, since the compiler must assume that a store to a flag changes any member.
        follow(start, level, holds,
               [=, grid = grid_.data(), firsts = firsts_.data(), is_traced = is_traced_.data(),
                steps = steps_](int node, unsigned way) {
                   const Node &inner = grid[node], &outer = grid[node + steps[way]];
                   if (way == 0) is_traced[firsts[node] + level] = 1;
                   if (outer.value == kOutside) return Crossing{0.5F, reach};
                   const float slack =
                       greater(grid[node + cells[way]].slack, grid[node + other_cells[way]].slack);
                   if (slack > 0)
                       return Crossing{(inner.value - threshold) / (inner.value - outer.value), slack};
                   // Outside the chart, it need only stay there.
                   return Crossing{0.5F,
                                   greater(static_cast<float>(inner.distance + outer.distance) / 2, 0.5F)};
               });
    }

    // Walks clockwise round a region, over the edges from a node that it holds to one that it lacks.
    template <class Holds, class Cross>
    void follow(int start, int label, const Holds& holds, const Cross& cross) {
        const Node* grid = grid_.data();
        static constexpr std::array<float, 4> kX{-1, 0, 1, 0}, kY{0, -1, 0, 1};
        const std::array steps = steps_;
        const int row = start / width_ + top_, column = start % width_ + left_;
        auto x = static_cast<float>(column), y = static_cast<float>(row);
        int node = start;
        unsigned way = 0;
        float passed = kMostSlack;
        Buffer<LoosePoint> ring = std::move(ring_);
        ring.clear();
        do {
            // Points that may move by cells need not all be tried.
            const auto [along, slack] = cross(node, way);
            if (++passed + 1 >= slack) {
                ring.push_back({x + kX[way] * along, y + kY[way] * along, slack});
                passed = 0;
            }
            const unsigned ahead = (way + 1) % 4;
            if (!holds(grid[node + steps[ahead]])) {
                way = ahead;
                continue;
            }
            node += steps[ahead], x += kX[ahead], y += kY[ahead];
            if (holds(grid[node + steps[way]])) {
                node += steps[way], x += kX[way], y += kY[way];
                way = (way + 3) % 4;
            }
        } while (node != start || way != 0);
        ring.push_back(ring[0]);
        keep(ring, label);
        ring_ = std::move(ring);
    }

    void keep(std::span<const LoosePoint> ring, int label) {
        simplify_ring(ring, [&](const LoosePoint& point) {
            traced_.points.push_back(lattice_.to_pixels({point.x, point.y}));
        });
        if (std::ssize(traced_.points) < traced_.offsets.back() + 3)
            return traced_.points.resize(traced_.offsets.back());
        traced_.close(label);
        if (traced_.size() % 256 == 0) job_.poll();
    }

    [[nodiscard]] double value_of(int32_t label) const {
        const double level = label < kFirstHalfStep ? label : label - kFirstHalfStep - 0.5;
        return std::clamp(base_ + level * stride_, least_, most_);
    }

    [[nodiscard]] LevelSets in_order() const {
        std::vector<size_t> order(traced_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](size_t ring) { return traced_.labels[ring]; });
        LevelSets sets;
        sets.rings.points.reserve(traced_.points.size());
        int32_t level = -1;
        for (const size_t ring : order) {
            if (std::exchange(level, traced_.labels[ring]) != traced_.labels[ring])
                sets.values.push_back(value_of(level));
            const auto points = traced_.view()[ring];
            sets.rings.points.insert(sets.rings.points.end(), points.begin(), points.end());
            sets.rings.close(static_cast<int32_t>(sets.values.size() - 1));
        }
        assert(!sets.values.empty());  // The lowest level is four cells wide at least.
        return sets;
    }

    Job& job_;
    const Lattice& lattice_;
    int left_ = 0, top_ = 0, width_ = 0;
    std::array<int, 4> steps_{};  // For each way: left, up, right and down.
    double base_ = 0, least_ = 0, most_ = 0;
    float stride_ = 1;
    std::vector<Node> grid_;
    std::vector<int> filled_;  // The nodes with a value, by distance.
    // Plus a level: its flag in `is_traced_`, for the edge on the left of each node.
    Buffer<int64_t> firsts_;
    std::vector<uint8_t> is_traced_;
    Buffer<LoosePoint> ring_;
    Rings traced_;
};

}  // namespace

LevelSets trace_levels(Job& job, const Lattice& lattice, std::span<const ChartNode> nodes,
                       std::span<const double> samples, bool half_steps) {
    return LevelTracer(job, lattice).trace(nodes, samples, half_steps);
}

}  // namespace planecut::contours
