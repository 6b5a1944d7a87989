#include "visibility/depth_order.hpp"

#include <algorithm>
#include <limits>

#include "base/tolerances.hpp"

namespace planecut {
namespace {

struct Heights {
    double low, high;

    [[nodiscard]] bool within(double limit) const { return low >= -limit && high <= limit; }
};

Heights heights_above(const Stage& stage, const Plane& plane, int32_t facet) {
    const auto [a, b, c] = stage.corners_of(stage.facets[facet].source);
    const auto height = [&](Vec3 corner) { return plane.height_of(stage.lens.local(corner)); };
    const double at_a = height(a), at_b = height(b), at_c = height(c);
    return {lesser(lesser(at_a, at_b), at_c), largest({at_a, at_b, at_c})};
}

// A thin face's plane is uncertain away from the face, so two such faces are compared only where they
// overlap.
bool stay_close(const Stage& stage, int32_t first, int32_t second, double gap) {
    const Lens& lens = stage.lens;
    const Support &a = stage.supports[first], &b = stage.supports[second];
    const Line of_a = lens.nearness(a), of_b = lens.nearness(b);
    Piece overlap(stage.facets[first]);
    overlap.clip(stage.facets[second]);
    return std::ranges::all_of(overlap, [&](const Piece::Corner& corner) {
        const double at_a = of_a.at(corner.point), at_b = of_b.at(corner.point);
        return std::abs(at_a - at_b) <= std::min(lens.lift(a, at_a, gap), lens.lift(b, at_b, gap));
    });
}

// Newell, Newell and Sancha (1972): a face wholly on one side of the other's plane needs no cut.
Order order_in_sequence(const Stage& stage, int32_t first, int32_t second) {
    const Support &a = stage.supports[first], &b = stage.supports[second];
    // In one and the same plane, "the later is in front" is transitive, and so is an order like any other.
    if (std::max(largest(abs(a.normal - b.normal)), std::abs(a.offset - b.offset)) <=
        std::min(a.rounding, b.rounding) / 8) {
        const int32_t later = stage.facets[second].source - stage.facets[first].source;
        return later > 0 ? Order::kInFront : later < 0 ? Order::kBehind : Order::kCoplanar;
    }
    const double gap = coplanar_gap(a, b);
    const Heights of_second = heights_above(stage, a, second);
    if (of_second.low > gap) return Order::kInFront;
    if (of_second.high < -gap) return Order::kBehind;
    const Heights of_first = heights_above(stage, b, first);
    if (of_first.low > gap) return Order::kBehind;
    if (of_first.high < -gap) return Order::kInFront;

    const Vec3 tilt = cross(a.normal, b.normal);
    const double doubt = std::min(2 * gap / std::min(a.altitude, b.altitude), tolerance::kLargestTilt);
    if (dot(tilt, tilt) <= doubt * doubt &&
        (of_second.within(gap) || of_first.within(gap) || stay_close(stage, first, second, gap))) {
        return Order::kCoplanar;
    }

    const double touch = static_cast<double>(a.rounding) + b.rounding;
    if (of_second.low >= -touch) return Order::kInFront;
    if (of_second.high <= touch || of_first.low >= -touch) return Order::kBehind;
    return of_first.high <= touch ? Order::kInFront : Order::kCrossing;
}

}  // namespace

Order order_by_planes(const Stage& stage, int32_t facet, int32_t other) {
    if (facet < other) return order_in_sequence(stage, facet, other);
    const Order order = order_in_sequence(stage, other, facet);
    return order == Order::kInFront ? Order::kBehind : order == Order::kBehind ? Order::kInFront : order;
}

Line depth_line(const Stage& stage, int32_t facet, int32_t other) {
    const Line own = stage.lens.nearness(stage.supports[facet]),
               rival = stage.lens.nearness(stage.supports[other]);
    return Line{rival.a - own.a, rival.b - own.b, rival.c - own.c}.snapped();
}

float farthest_of(const Stage& stage, int32_t facet, const Piece& piece) {
    const Support& support = stage.supports[facet];
    const Line nearness = stage.lens.nearness(support);
    double least = std::numeric_limits<double>::infinity();
    for (const auto& corner : piece) least = std::min(least, nearness.at(corner.point));
    const double margin = std::abs(stage.lens.lift(support, least, support.slack + support.floor)) +
                          tolerance::kCrackSteps * nearness.steepness();
    const Facet& whole = stage.facets[facet];
    return std::clamp(stage.lens.bound(least - margin, -1), whole.farthest, whole.nearest);
}

}  // namespace planecut
