#include "screen/proximity.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "base/gather.hpp"
#include "screen/box_tree.hpp"
#include "screen/shape_order.hpp"
#include "screen/swath.hpp"

namespace planecut {
namespace {

constexpr double kReach = kGridReach / 2;

class EdgeIndex {
  public:
    EdgeIndex(Job& job, const RingsView& rings, double scale) {
        const auto snapped = [&](Vec2 point) {
            return GridPoint{static_cast<int32_t>(std::rint(point.x * scale)),
                             static_cast<int32_t>(std::rint(point.y * scale))};
        };
        for (size_t ring = 0; ring < rings.size(); ++ring) {
            for (Vec2 from = rings[ring].back(); const Vec2 to : rings[ring]) {
                edges_.push_back(GridTriangle::of_segment(snapped(std::exchange(from, to)), snapped(to)));
                labels_.push_back(rings.labels[ring]);
            }
        }
        Buffer<int32_t> items(edges_.size());
        std::iota(items.begin(), items.end(), 0);
        sort_by_shape(job, items, [&](int32_t edge) { return edges_[edge]; });
        tree_ = BoxTree(
            job, std::move(items), [&](int32_t edge) { return BoxTree::Item{edges_[edge], 0}; }, nullptr);
    }

    // Adds the labels of the edges near a segment.
    void add_near(Vec2 from, Vec2 to, double margin, std::vector<int32_t>& labels) const {
        const Swath swath(from, to, margin);
        tree_.find(swath.box(), 0, swath, [&](int32_t edge) {
            const Line own = edges_[edge].line(0);
            if (swath.is_in_line_with(edges_[edge]) && lesser(swath.highest(own), swath.highest(-own)) >= 0)
                labels.push_back(labels_[edge]);
            return false;
        });
    }

    // Where a ray to the right first crosses an edge. From inside a region, that is one of its own.
    [[nodiscard]] std::optional<Vec2> first_crossing(Vec2 start, double first_step) const {
        for (int doublings = 0; std::ldexp(first_step, doublings) < 4 * kReach; ++doublings) {
            const double end = start.x + std::ldexp(first_step, doublings);
            double nearest = end;
            const Swath ray(start, {end, start.y}, 1);
            tree_.find(ray.box(), 0, ray, [&](int32_t edge) {
                const Vec2 from = edges_[edge].point(0), to = edges_[edge].point(1);
                if ((from.y < start.y) == (to.y < start.y)) return false;
                const double x = std::lerp(from.x, to.x, (start.y - from.y) / (to.y - from.y));
                if (x >= start.x) nearest = lesser(nearest, x);
                return false;
            });
            if (nearest < end) return Vec2{nearest, start.y};
        }
        return std::nullopt;
    }

  private:
    std::vector<GridTriangle> edges_;
    std::vector<int32_t> labels_;
    BoxTree tree_;
};

template <class Item>
void sort_uniquely(std::vector<Item>& items) {
    std::ranges::sort(items);
    items.erase(std::ranges::unique(items).begin(), items.end());
}

}  // namespace

std::vector<std::array<int32_t, 2>> regions_near(Job& job, const RingsView& lines, const RingsView& regions,
                                                 double distance) {
    double extent = greater(distance, 0x1p-500);
    for (const auto points : {lines.points, regions.points}) {
        for (const Vec2 point : points) extent = largest({extent, std::abs(point.x), std::abs(point.y)});
    }
    const double scale = kReach / extent, margin = distance * scale + 1;
    const EdgeIndex index(job, regions, scale);
    auto parts = gather(job, "merging", lines.size(), 64, [&](const Job::Chunk& chunk) {
        std::vector<std::array<int32_t, 2>> pairs;
        std::vector<int32_t> labels;
        for (size_t line = chunk.begin; line < chunk.end; ++line) {
            const auto points = lines[line];
            labels.clear();
            for (size_t end = 1; end < points.size(); ++end) {
                if (end % 1024 == 0) job.poll();
                index.add_near(points[end - 1] * scale, points[end] * scale, margin, labels);
            }
            const Vec2 start = points[0] * scale;
            for (const Vec2 point : {start, index.first_crossing(start, 8 * margin).value_or(start)})
                index.add_near(point, point, margin, labels);
            sort_uniquely(labels);
            for (const int32_t label : labels) pairs.push_back({lines.labels[line], label});
        }
        return pairs;
    });
    auto pairs = joined(parts);
    sort_uniquely(pairs);
    return pairs;
}

}  // namespace planecut
