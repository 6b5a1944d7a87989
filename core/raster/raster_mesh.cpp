#include "raster/raster_mesh.hpp"

#include <algorithm>
#include <cassert>

namespace planecut::raster {

RasterMesh::RasterMesh(Job& job, const Surfaces& whole, const Surfaces& pieces, const Camera& camera,
                       Rule rule, int32_t ordered)
    : TriangleSetup(job, whole, camera),
      picture{0, 0, static_cast<int32_t>(camera.size.x), static_cast<int32_t>(camera.size.y)},
      shift(std::ilogb(projection.steps_per_pixel())),
      origin_x_(std::llrint(-projection.in_pixels({0, 0}).x * projection.steps_per_pixel())),
      origin_y_(std::llrint(-projection.in_pixels({0, 0}).y * projection.steps_per_pixel())) {
    assert(shift >= 0);
    TriangleSetup cut = *this;
    cut.surfaces = pieces;
    const std::vector<Buffer<SnappedTriangle>> batches = cut.snap_triangles(job);
    std::vector<size_t> starts{0};
    for (const auto& chunk : batches) starts.push_back(starts.back() + chunk.size());

    for (const auto& chunk : batches) {
        for (const SnappedTriangle& snapped : chunk)
            largest_slack = greater(largest_slack,
                                    whole.precision[pieces.faces[snapped.source]].slack * projection.scale());
    }

    const auto pixel = [&](int64_t steps) { return static_cast<int32_t>(steps >> shift); };
    facets.resize(starts.back());
    job.for_each("projecting", batches.size(), 1, [&](size_t chunk) {
        RasterFacet* facet = &facets[starts[chunk]];
        for (const SnappedTriangle& snapped : batches[chunk]) {
            const auto [a, b, c] = snapped.triangle.corners;
            const Rect box{pixel(std::min({a.x, b.x, c.x}) - kGrowth - origin_x_),
                           pixel(std::min({a.y, b.y, c.y}) - kGrowth - origin_y_),
                           pixel(std::max({a.x, b.x, c.x}) + kGrowth - origin_x_) + 1,
                           pixel(std::max({a.y, b.y, c.y}) + kGrowth - origin_y_) + 1};
            const int32_t source = pieces.faces[snapped.source];
            *facet++ = {snapped.triangle,
                        box.within(picture),
                        snapped.farthest,
                        snapped.nearest,
                        source,
                        snapped.source < ordered ? rule : Rule::kNearer,
                        whole.opacities.empty() || whole.opacities[source] >= 1};
        }
    });
}

Cover RasterMesh::cover_of(const RasterFacet& facet, const Rect& rect) const {
    const Rect part = rect.within(facet.box);
    if (part.is_empty()) return Cover::kNothing;
    const int64_t left = grid_x(part.left), right = grid_x(part.right) - 1;
    const int64_t top = grid_y(part.top), bottom = grid_y(part.bottom) - 1;
    bool whole = part == rect;
    for (int number = 0; number < 3; ++number) {
        const Edge edge = edge_of(facet, number);
        if (edge.at(edge.a > 0 ? right : left, edge.b > 0 ? bottom : top) < 0) return Cover::kNothing;
        whole = whole && edge.at(edge.a > 0 ? left : right, edge.b > 0 ? top : bottom) >= 0;
    }
    return whole ? Cover::kAll : Cover::kPart;
}

bool RasterMesh::are_coplanar(const FacetPlane& a, const FacetPlane& b, Vec2 grid) const {
    const Support &p = a.support, &q = b.support;
    const double gap = coplanar_gap(p, q);
    const Vec3 tilt = cross(p.normal, q.normal);
    const auto may_tilt = [&](double altitude) {
        const double doubt = std::min(2 * gap / altitude, tolerance::kLargestTilt);
        return dot(tilt, tilt) <= doubt * doubt;
    };
    if (!may_tilt(std::min(p.altitude, q.altitude))) return false;
    if (heights_above(q, a.facet->source).within(gap) || heights_above(p, b.facet->source).within(gap))
        return true;
    // A thin face's plane is uncertain away from the face, so two such faces are compared where they meet.
    const double at_a = a.nearness.at(grid), at_b = b.nearness.at(grid);
    return may_tilt(std::max(p.altitude, q.altitude)) &&
           std::abs(at_a - at_b) <= std::min(projection.lift(p, at_a, gap), projection.lift(q, at_b, gap));
}

bool RasterMesh::lies_in(const FacetPlane& a, const FacetPlane& b) const {
    const Support &p = a.support, &q = b.support;
    const double gap = static_cast<double>(std::min(p.slack, q.slack)) + std::min(p.floor, q.floor);
    const Range heights = heights_above(q, a.facet->source);
    return std::max(-heights.low, heights.high) <= std::min(gap, tolerance::kLargestTilt * p.altitude / 4);
}

bool RasterMesh::is_in_front(const FacetPlane& a, const FacetPlane& b, Vec2 grid) const {
    if (a.facet->rule == Rule::kLast) return a.facet > b.facet;
    if (are_coplanar(a, b, grid)) return a.facet->source > b.facet->source;
    // A face that ends on another, or pokes through it by less than a crack, stays on its own side.
    const double at_a = nearness_at(a, grid), at_b = nearness_at(b, grid);
    const double crack =
        kGrowth * Line{a.nearness.a - b.nearness.a, a.nearness.b - b.nearness.b, 0}.steepness();
    const auto side = [&](const FacetPlane& plane, const Support& other) {
        const double touch =
            static_cast<double>(a.support.rounding) + b.support.rounding +
            std::min<double>(crack / std::abs(projection.lift(other, at_a, 1)), other.slack + other.floor);
        const Range heights = heights_above(other, plane.facet->source);
        return (heights.low >= -touch ? 1 : 0) - (heights.high <= touch ? 1 : 0);
    };
    const int verdict = side(a, b.support) - side(b, a.support);
    return verdict != 0 ? verdict > 0 : at_a != at_b ? at_a > at_b : a.facet->source > b.facet->source;
}

bool RasterMesh::hides(const FacetPlane& a, const FacetPlane& b, const Rect& rect) const {
    const Rect part = rect.within(b.facet->box);
    bool nearer = true;
    Vec2 corner{};
    for (const double x : {part.left, part.right}) {
        for (const double y : {part.top, part.bottom}) {
            corner = on_grid({x, y});
            nearer = nearer && a.nearness.at(corner) > b.nearness.at(corner);
        }
    }
    if (are_coplanar(a, b, corner)) return a.facet->source > b.facet->source;
    // A facet's range of depth says nothing of its polygon's other facets.
    return nearer || (a.facet->farthest > b.facet->nearest && cover_of(*a.facet, rect) == Cover::kAll);
}

}  // namespace planecut::raster
