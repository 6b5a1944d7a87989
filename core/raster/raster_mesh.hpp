// One view's triangles, ready to be scanned, and the two rules that decide every sample: whether a triangle
// covers it, and which of two triangles is in front there.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/tolerances.hpp"
#include "visibility/triangle_setup.hpp"

namespace planecut::raster {

// Pixels from (left, top) up to, but without, (right, bottom).
struct Rect {
    int32_t left, top, right, bottom;

    bool operator==(const Rect&) const = default;
    [[nodiscard]] int32_t width() const { return right - left; }
    [[nodiscard]] int32_t height() const { return bottom - top; }
    [[nodiscard]] bool is_empty() const { return left >= right || top >= bottom; }
    [[nodiscard]] Rect within(const Rect& other) const {
        return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
                std::min(bottom, other.bottom)};
    }
};

// How a facet takes a sample from those drawn before it.
enum class Rule : uint8_t { kNearer, kFirst, kLast };

struct RasterFacet {
    GridTriangle triangle;
    Rect box;
    float farthest, nearest;
    int32_t source;
    Rule rule;
    bool opaque;
};

// The inside of an edge is where a x + b y + c >= 0 on the grid (Pineda 1988).
struct Edge {
    int64_t a, b, c;

    [[nodiscard]] int64_t at(int64_t x, int64_t y) const { return a * x + b * y + c; }
};

// Opaque facets grow by the width of a crack, so that nothing shows through a T-junction, as far as their own
// boxes grown alike.
constexpr auto kGrowth = static_cast<int32_t>(tolerance::kCrackSteps);

// A sample on a shared edge belongs to the facet to its right, or else below it. Level and upright edges do
// not grow: snapping keeps a T-junction on them closed, and they often pass right through samples.
inline Edge edge_of(const RasterFacet& facet, int edge) {
    const GridPoint from = facet.triangle.corners[edge], to = facet.triangle.end_of(edge);
    const int64_t a = from.y - to.y, b = to.x - from.x;
    const bool grows = facet.opaque && a != 0 && b != 0, top_left = a > 0 || (a == 0 && b > 0);
    const int64_t bias = grows ? kGrowth * (std::abs(a) + std::abs(b)) : top_left ? 0 : -1;
    return {a, b, bias - a * from.x - b * from.y};
}

// The plane that a facet lies in.
struct FacetPlane {
    const RasterFacet* facet;
    Support support;
    Line nearness;
};

enum class Cover : uint8_t { kNothing, kPart, kAll };

class RasterMesh : public TriangleSetup {
  public:
    // Draws `pieces`, whose "faces" are the triangles of `whole` that they are cut from. The first `ordered`
    // of them follow `rule`; the others are drawn by depth. Opacities are those of the whole triangles.
    RasterMesh(Job& job, const Surfaces& whole, const Surfaces& pieces, const Camera& camera, Rule rule,
               int32_t ordered);

    [[nodiscard]] int64_t grid_x(int32_t pixel) const { return (int64_t{pixel} << shift) + origin_x_; }
    [[nodiscard]] int64_t grid_y(int32_t pixel) const { return (int64_t{pixel} << shift) + origin_y_; }
    [[nodiscard]] Vec2 on_grid(Vec2 pixels) const {
        return pixels * projection.steps_per_pixel() +
               Vec2{static_cast<double>(origin_x_), static_cast<double>(origin_y_)};
    }

    [[nodiscard]] FacetPlane plane_of(const RasterFacet& facet) const {
        const Support support = support_of(facet.source);
        return {&facet, support, projection.nearness(support)};
    }
    // Within the facet's own range, which an edge-on plane leaves right beside the facet.
    [[nodiscard]] double nearness_at(const FacetPlane& plane, Vec2 grid) const {
        const auto widened = [&](float bound, double by) {
            return projection.nearness(bound) + by * std::abs(bound);
        };
        return std::clamp(plane.nearness.at(grid), widened(plane.facet->farthest, -0x1p-23),
                          widened(plane.facet->nearest, 0x1p-23));
    }

    [[nodiscard]] Cover cover_of(const RasterFacet& facet, const Rect& rect) const;
    [[nodiscard]] bool are_coplanar(const FacetPlane& a, const FacetPlane& b, Vec2 grid) const;
    // Whether all of `a` is coplanar with `b`, by a tolerance that does not grow with `b`.
    [[nodiscard]] bool lies_in(const FacetPlane& a, const FacetPlane& b) const;
    // Of coplanar facets, the later is in front.
    [[nodiscard]] bool is_in_front(const FacetPlane& a, const FacetPlane& b, Vec2 grid) const;
    // Whether that holds wherever `b` may be in the rectangle.
    [[nodiscard]] bool hides(const FacetPlane& a, const FacetPlane& b, const Rect& rect) const;

    Rect picture;
    int shift;  // A pixel is 2^shift grid steps.
    Buffer<RasterFacet> facets;
    double largest_slack = 0;  // Among them.

  private:
    int64_t origin_x_, origin_y_;
};

}  // namespace planecut::raster
