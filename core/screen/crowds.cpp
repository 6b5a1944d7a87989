#include "screen/crowds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace planecut {
namespace {

constexpr size_t kPollEvery = 1024;
constexpr double kCellsInRadius = 12, kMostCellsAcross = 2048;

class DepthCells {
  public:
    DepthCells(Vec2 size, double cell)
        : cell_(cell),
          columns_(std::ceil(size.x / cell)),
          rows_(std::ceil(size.y / cell)),
          depths_(static_cast<size_t>(columns_ * rows_), INFINITY) {}

    // Visits the depth of each cell whose middle is within `radius` pixels and `margin` cells of the centre,
    // for as long as that gives true.
    template <class Visit>
    bool all_within(Vec2 centre, double radius, double margin, const Visit& visit) {
        const Vec2 middle = centre * (1 / cell_) - Vec2{0.5, 0.5};
        const double reach = radius / cell_ + margin;
        const auto from = [](double low, double count) {
            return static_cast<size_t>(std::clamp(std::ceil(low), 0.0, count));
        };
        for (size_t row = from(middle.y - reach, rows_); row < from(middle.y + reach, rows_); ++row) {
            const double down = static_cast<double>(row) - middle.y;
            const double half = std::sqrt(greater(0.0, reach * reach - down * down));
            double* depths = depths_.data() + row * static_cast<size_t>(columns_);
            if (!std::all_of(depths + from(middle.x - half, columns_),
                             depths + from(middle.x + half, columns_), visit))
                return false;
        }
        return true;
    }

  private:
    double cell_, columns_, rows_;
    std::vector<double> depths_;
};

bool meets(const Capsule& ball, const Capsule& other) {
    const Vec3 axis = other.end - other.start, offset = ball.start - other.start;
    const Vec3 gap = offset - axis * lesser(greater(0.0, dot(offset, axis) / dot(axis, axis)), 1);
    return dot(gap, gap) < (ball.radius + other.radius) * (ball.radius + other.radius);
}

}  // namespace

std::vector<uint8_t> hidden_footprints(Job& job, std::span<const Footprint> footprints, Vec2 size) {
    constexpr double kHalfDiagonal = 0.71;
    const double longest = greater(size.x, size.y);
    double squares = 0;
    for (const Footprint& each : footprints) squares += std::pow(lesser(each.inner, longest), 2);
    const double radius = std::sqrt(squares / static_cast<double>(footprints.size()));
    DepthCells cells(size, greater(longest / kMostCellsAcross, radius / kCellsInRadius));
    for (size_t i = 0; i < footprints.size(); ++i) {
        if (i % kPollEvery == 0) job.poll();
        const Footprint& each = footprints[i];
        cells.all_within(each.centre, each.inner, -kHalfDiagonal, [&](double& depth) {
            depth = lesser(depth, each.covering);
            return true;
        });
    }
    std::vector<uint8_t> hidden(footprints.size());
    job.for_each("culling", footprints.size(), kPollEvery, [&](size_t i) {
        const Footprint& each = footprints[i];
        const auto is_nearer = [&](double depth) { return depth < each.nearest; };
        hidden[i] = cells.all_within(each.centre, each.outer, kHalfDiagonal, is_nearer) ? 1 : 0;
    });
    return hidden;
}

std::vector<uint8_t> lone_balls(Job& job, std::span<const Capsule> capsules) {
    const auto left = [](const Capsule& each) { return lesser(each.start.x, each.end.x) - each.radius; };
    const auto is_ball = [](const Capsule& each) { return each.start == each.end; };
    std::vector<size_t> order(capsules.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](size_t i) { return left(capsules[i]); });
    std::vector<Capsule> sorted;
    std::vector<uint8_t> lone(capsules.size());
    for (const size_t i : order) {
        sorted.push_back(capsules[i]);
        lone[i] = is_ball(capsules[i]) ? 1 : 0;
    }
    for (size_t i = 0; i < sorted.size(); ++i) {
        if (i % kPollEvery == 0) job.poll();
        const Capsule& one = sorted[i];
        const double right = greater(one.start.x, one.end.x) + one.radius;
        for (size_t j = i + 1; j < sorted.size() && left(sorted[j]) < right; ++j) {
            if ((lone[order[i]] | lone[order[j]]) == 0) continue;
            if (is_ball(one) ? meets(one, sorted[j]) : meets(sorted[j], one))
                lone[order[i]] = lone[order[j]] = 0;
        }
    }
    return lone;
}

}  // namespace planecut
