#include "contours/level_sets.hpp"

#include <algorithm>
#include <array>
#include <cassert>
#include <numeric>
#include <utility>

namespace planecut::contours {
namespace {

constexpr float kOutside = -1;
// How far a point may move. Within the chart: by a part of a level, between two bounds in cells.
constexpr float kLevelSlack = 0.45F, kLeastSlack = 0.1F, kMostSlack = 1.5F;
constexpr float kBesideSlack = 0.45F, kOutsideSlack = 0.95F;  // In cells, which keep it out of the chart.
constexpr float kThinnest = 0.5F;                             // In cells: the median level's least width.

struct Node {
    float value = kOutside;  // Level k holds the nodes with k or more.
    bool is_sampled = false, covers = false;
};

struct Point {
    float x, y;
    float strictness;  // One over how far it may move.
};

class LevelTracer {
  public:
    LevelTracer(Job& job, const Lattice& lattice) : job_(job), lattice_(lattice) {}

    LevelSets trace(std::span<const ChartNode> nodes, std::span<const double> samples) {
        load(nodes, samples);
        spread();
        // Every ring has a piece with its outside on the left: it starts there.
        firsts_.resize(grid_.size() + 1);
        for (size_t node = 1; node < grid_.size(); ++node)
            firsts_[node + 1] = firsts_[node] + std::max(level_at(node) - level_at(node - 1), 0);
        is_traced_.resize(firsts_.back());
        for (size_t node = 1; node < grid_.size(); ++node) {
            for (size_t crossing = firsts_[node]; crossing < firsts_[node + 1]; ++crossing) {
                if (is_traced_[crossing] != 0) continue;
                const int level = level_at(node - 1) + 1 + static_cast<int>(crossing - firsts_[node]);
                follow(static_cast<int>(node), level);
                simplify(level);
            }
        }
        return in_order();
    }

  private:
    [[nodiscard]] int level_at(size_t node) const { return static_cast<int>(grid_[node].value); }

    void load(std::span<const ChartNode> nodes, std::span<const double> samples) {
        int right = 0, bottom = 0;
        left_ = lattice_.columns, top_ = lattice_.rows;
        double least = samples[nodes[0].sample];
        for (const ChartNode& node : nodes) {
            const auto [row, column] = std::div(node.node, lattice_.columns);
            left_ = std::min(left_, column - 2), right = std::max(right, column + 3);
            top_ = std::min(top_, row - 2), bottom = std::max(bottom, row + 3);
            least = std::min(least, samples[node.sample]);
        }
        width_ = right - left_;
        grid_.resize(static_cast<size_t>(width_) * (bottom - top_));
        base_ = std::round(least);
        for (const ChartNode& node : nodes) {
            const auto [row, column] = std::div(node.node, lattice_.columns);
            const int place = (row - top_) * width_ + column - left_;
            Node& own = grid_[place];
            if (!own.is_sampled) sampled_.push_back(place);
            own = {static_cast<float>(samples[node.sample] - base_), true, own.covers || node.covers != 0};
        }
        stride_ = std::max(std::floor(median_slope() * kThinnest), 1.0F);
        for (const int node : sampled_) grid_[node].value = greater(grid_[node].value / stride_ + 0.5F, 0);
    }

    // In levels a cell.
    [[nodiscard]] float slope_in(int cell) const {
        const float falling = grid_[cell + width_ + 1].value - grid_[cell].value;
        const float rising = grid_[cell + 1].value - grid_[cell + width_].value;
        return std::sqrt((falling * falling + rising * rising) / 2);
    }

    [[nodiscard]] float median_slope() const {
        std::vector<float> slopes;
        for (size_t place = 0; place < sampled_.size(); place += 1 + sampled_.size() / 4096)
            if (grid_[sampled_[place]].covers) slopes.push_back(slope_in(sampled_[place]));
        if (slopes.empty()) return 0;
        const auto middle = slopes.begin() + std::ssize(slopes) / 2;
        std::ranges::nth_element(slopes, middle);
        return *middle;
    }

    void spread() {
        const std::array around{-width_ - 1, -width_, -width_ + 1, -1, 1, width_ - 1, width_, width_ + 1};
        for (const int node : sampled_) {
            for (const int step : around) {
                if (grid_[node + step].value != kOutside) continue;
                float sum = 0, count = 0;
                for (const int back : around)
                    if (const Node& other = grid_[node + step + back]; other.is_sampled)
                        sum += other.value, ++count;
                grid_[node + step].value = sum / count;
            }
        }
    }

    // Where a level crosses the edge from a node that it holds to the one in direction `way`, which it lacks.
    [[nodiscard]] Point crossing_of(int inner, int outer, float level) const {
        const Node &from = grid_[inner], &to = grid_[outer];
        const int cell = std::min(inner, outer), other = cell - (std::abs(inner - outer) == 1 ? width_ : 1);
        if (to.value == kOutside) return {0.5F, 0, 1 / kOutsideSlack};
        if (!grid_[cell].covers && !grid_[other].covers)
            return {0.5F, 0, 1 / (from.is_sampled || to.is_sampled ? kBesideSlack : kOutsideSlack)};
        const float strictness = slope_in(grid_[cell].covers ? cell : other) / kLevelSlack;
        return {(from.value - level) / (from.value - to.value), 0,
                std::clamp(strictness, 1 / kMostSlack, 1 / kLeastSlack)};
    }

    // Walks clockwise round a region, from the edge on the left of one of its nodes.
    void follow(int start, int level) {
        constexpr std::array<float, 4> kX{-1, 0, 1, 0}, kY{0, -1, 0, 1};
        const std::array steps{-1, -width_, 1, width_};
        const auto threshold = static_cast<float>(level);
        const auto [row, column] = std::div(start, width_);
        auto x = static_cast<float>(column + left_), y = static_cast<float>(row + top_);
        int node = start;
        unsigned way = 0;
        ring_.clear();
        do {
            const int outer = node + steps[way];
            if (way == 0) is_traced_[firsts_[node] + level - level_at(outer) - 1] = 1;
            const Point along = crossing_of(node, outer, threshold);
            ring_.push_back({x + kX[way] * along.x, y + kY[way] * along.x, along.strictness});
            const unsigned ahead = (way + 1) % 4;
            if (grid_[node + steps[ahead]].value < threshold) {
                way = ahead;
                continue;
            }
            node += steps[ahead], x += kX[ahead], y += kY[ahead];
            if (grid_[node + steps[way]].value >= threshold) {
                node += steps[way], x += kX[way], y += kY[way];
                way = (way + 3) % 4;
            }
        } while (node != start || way != 0);
        if ((traced_.size() + 1) % 256 == 0) job_.poll();
    }

    // The point between two others that strays most from the segment between them, if any strays too far.
    [[nodiscard]] size_t worst_between(size_t first, size_t last) const {
        const Point from = ring_[first];
        const float dx = ring_[last].x - from.x, dy = ring_[last].y - from.y;
        const float scale = 1 / greater(dx * dx + dy * dy, 1e-12F);
        size_t worst = first;
        float most = 1;
        for (size_t place = first + 1; place < last; ++place) {
            const Point point = ring_[place];
            const float x = point.x - from.x, y = point.y - from.y;
            const float along = lesser(greater((x * dx + y * dy) * scale, 0), 1);
            const float off_x = x - along * dx, off_y = y - along * dy;
            const float error = (off_x * off_x + off_y * off_y) * point.strictness * point.strictness;
            if (error > most) most = error, worst = place;
        }
        return worst;
    }

    void simplify(int level) {
        const size_t start = traced_.points.size();
        ring_.push_back(ring_[0]);
        ends_.assign(1, ring_.size() - 1);
        for (size_t first = 0; !ends_.empty();) {
            if (const size_t worst = worst_between(first, ends_.back()); worst != first) {
                ends_.push_back(worst);
            } else {
                traced_.points.push_back(lattice_.to_pixels({ring_[first].x, ring_[first].y}));
                first = ends_.back();
                ends_.pop_back();
            }
        }
        if (traced_.points.size() >= start + 3) {
            traced_.close(level);
        } else {
            traced_.points.resize(start);
        }
    }

    [[nodiscard]] LevelSets in_order() const {
        std::vector<size_t> order(traced_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](size_t ring) { return traced_.labels[ring]; });
        LevelSets sets;
        int32_t level = -1;
        for (const size_t ring : order) {
            if (std::exchange(level, traced_.labels[ring]) != traced_.labels[ring])
                sets.values.push_back(base_ + static_cast<double>(level) * stride_);
            const auto points = traced_.view()[ring];
            sets.rings.points.insert(sets.rings.points.end(), points.begin(), points.end());
            sets.rings.close(static_cast<int32_t>(sets.values.size() - 1));
        }
        assert(!sets.values.empty());  // The lowest level is three cells wide at least.
        return sets;
    }

    Job& job_;
    const Lattice& lattice_;
    int left_ = 0, top_ = 0, width_ = 0;
    double base_ = 0;
    float stride_ = 1;
    std::vector<Node> grid_;
    std::vector<int> sampled_;
    std::vector<size_t> firsts_, ends_;  // `firsts_` numbers the levels that begin on the left of each node.
    std::vector<uint8_t> is_traced_;
    std::vector<Point> ring_;
    Rings traced_;
};

}  // namespace

LevelSets trace_levels(Job& job, const Lattice& lattice, std::span<const ChartNode> nodes,
                       std::span<const double> samples) {
    return LevelTracer(job, lattice).trace(nodes, samples);
}

}  // namespace planecut::contours
