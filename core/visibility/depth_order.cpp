#include "visibility/depth_order.hpp"

#include <algorithm>
#include <limits>

#include "base/tolerances.hpp"

namespace planecut {
namespace {

// A thin face's plane is uncertain away from the face, so two such faces are compared only where they
// overlap.
bool stay_close(const ScreenMesh& mesh, int32_t first, int32_t second, double gap) {
    const GridProjection& projection = mesh.projection;
    const Support &a = mesh.supports[first], &b = mesh.supports[second];
    const Line of_a = projection.nearness(a), of_b = projection.nearness(b);
    ScreenPiece overlap(mesh.facets[first]);
    overlap.clip(mesh.facets[second]);
    return std::ranges::all_of(overlap, [&](const ScreenPiece::Corner& corner) {
        const double at_a = of_a.at(corner.point), at_b = of_b.at(corner.point);
        return std::abs(at_a - at_b) <=
               std::min(projection.lift(a, at_a, gap), projection.lift(b, at_b, gap));
    });
}

// Newell, Newell and Sancha (1972): a face wholly on one side of the other's plane needs no cut.
Order order_in_sequence(const ScreenMesh& mesh, int32_t first, int32_t second) {
    const Support &a = mesh.supports[first], &b = mesh.supports[second];
    // In one and the same plane, "the later is in front" is transitive, and so is an order like any other.
    if (std::max(largest(abs(a.normal - b.normal)), std::abs(a.offset - b.offset)) <=
        std::min(a.rounding, b.rounding) / 8) {
        const int32_t later = mesh.facets[second].source - mesh.facets[first].source;
        return later > 0 ? Order::kInFront : later < 0 ? Order::kBehind : Order::kCoplanar;
    }
    const double gap = coplanar_gap(a, b);
    const Range of_second = mesh.heights_above(a, mesh.facets[second].source);
    if (of_second.low > gap) return Order::kInFront;
    if (of_second.high < -gap) return Order::kBehind;
    const Range of_first = mesh.heights_above(b, mesh.facets[first].source);
    if (of_first.low > gap) return Order::kBehind;
    if (of_first.high < -gap) return Order::kInFront;

    const Vec3 tilt = cross(a.normal, b.normal);
    const double doubt = std::min(2 * gap / std::min(a.altitude, b.altitude), tolerance::kLargestTilt);
    if (dot(tilt, tilt) <= doubt * doubt &&
        (of_second.within(gap) || of_first.within(gap) || stay_close(mesh, first, second, gap))) {
        return Order::kCoplanar;
    }

    const double touch = static_cast<double>(a.rounding) + b.rounding;
    if (of_second.low >= -touch) return Order::kInFront;
    if (of_second.high <= touch || of_first.low >= -touch) return Order::kBehind;
    return of_first.high <= touch ? Order::kInFront : Order::kCrossing;
}

}  // namespace

Order order_by_planes(const ScreenMesh& mesh, int32_t facet, int32_t other) {
    if (facet < other) return order_in_sequence(mesh, facet, other);
    const Order order = order_in_sequence(mesh, other, facet);
    return order == Order::kInFront ? Order::kBehind : order == Order::kBehind ? Order::kInFront : order;
}

Line depth_line(const ScreenMesh& mesh, int32_t facet, int32_t other) {
    return (mesh.projection.nearness(mesh.supports[other]) - mesh.projection.nearness(mesh.supports[facet]))
        .snapped();
}

float farthest_of(const ScreenMesh& mesh, int32_t facet, const ScreenPiece& piece) {
    const Support& support = mesh.supports[facet];
    const Line nearness = mesh.projection.nearness(support);
    double least = std::numeric_limits<double>::infinity();
    for (const auto& corner : piece) least = std::min(least, nearness.at(corner.point));
    const double margin = std::abs(mesh.projection.lift(support, least, support.slack + support.floor)) +
                          tolerance::kCrackSteps * nearness.steepness();
    const Facet& whole = mesh.facets[facet];
    return std::clamp(mesh.projection.bound(least - margin, -1), whole.farthest, whole.nearest);
}

}  // namespace planecut
