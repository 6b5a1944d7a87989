#include "lines/clusters.hpp"

#include <array>

#include "base/index_table.hpp"

namespace planecut {
namespace {

constexpr double kCellRadii = 16;  // Most points then have only their own cell within reach.

template <class Point>
class LeaderGrid {
  public:
    LeaderGrid(std::span<const Point> points, double radius)
        : points_(points), radius_(radius), cells_per_unit_(1 / (kCellRadii * radius)) {
        table_.reset(points.size());
    }

    // The leader of `point`, which is the point itself if none is near.
    int32_t leader_of(int32_t point) {
        const Cell own = cell_of(point, 0), low = cell_of(point, -radius_), high = cell_of(point, radius_);
        for (unsigned corner = 1; low != high && corner < 1U << kAxes; ++corner) {
            Cell other = own;
            bool is_new = true;
            for (unsigned axis = 0; axis < kAxes; ++axis) {
                if ((corner >> axis & 1U) == 0) continue;
                other[axis] = low[axis] + high[axis] - own[axis];
                is_new = is_new && other[axis] != own[axis];
            }
            if (const int32_t found = is_new ? slot_near(point, other) : kNone; found != kNone) return found;
        }
        int32_t& slot = slot_near(point, own);
        if (slot == kNone) slot = point;
        return slot;
    }

  private:
    static constexpr unsigned kAxes = sizeof(Point) / sizeof(double);
    using Cell = std::array<int64_t, 3>;

    [[nodiscard]] Cell cell_of(int32_t point, double shift) const {
        Cell cell{};
        for (unsigned axis = 0; axis < kAxes; ++axis) {
            const double offset = points_[point][axis] - points_[0][axis] + shift;
            cell[axis] = std::llrint(std::clamp(offset * cells_per_unit_, -0x1p60, 0x1p60));
        }
        return cell;
    }

    // The leaders of one cell share a hash, and so follow each other in the table.
    int32_t& slot_near(int32_t point, const Cell& cell) {
        return table_.find(hash_pair(hash_pair(cell[0], cell[1]), cell[2]), [&](int32_t leader) {
            const Point gap = points_[leader] - points_[point];
            return dot(gap, gap) <= radius_ * radius_;
        });
    }

    std::span<const Point> points_;
    double radius_, cells_per_unit_;
    IndexTable table_;
};

template <class Point>
Clusters clusters_of(Job& job, std::span<const Point> points, double radius) {
    LeaderGrid<Point> grid(points, radius);
    Clusters clusters;
    clusters.labels.reserve(points.size());
    for (int32_t point = 0; point < std::ssize(points); ++point) {
        if (point % 65536 == 0) job.poll();
        const int32_t leader = grid.leader_of(point);
        clusters.labels.push_back(leader == point ? static_cast<int32_t>(clusters.leaders.size())
                                                  : clusters.labels[leader]);
        if (leader == point) clusters.leaders.push_back(point);
    }
    return clusters;
}

}  // namespace

Clusters cluster(Job& job, std::span<const Vec2> points, double radius) {
    return clusters_of(job, points, radius);
}
Clusters cluster(Job& job, std::span<const Vec3> points, double radius) {
    return clusters_of(job, points, radius);
}

}  // namespace planecut
