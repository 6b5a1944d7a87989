#include "bsp/joining.hpp"

#include <numbers>

#include "base/tolerances.hpp"

namespace planecut::bsp {
namespace {

constexpr double kSameArea = 1e-11;  // Well within the 1e-9 to which fragments add up to their face.

struct OutlineCorner {
    Vec3 point, local;  // The second is scaled to about 1, so that areas neither overflow nor vanish.
    double angle;
};

// Twice the area of some polygons. The vector falls short of the size unless they lie in one plane.
struct Area {
    Vec3 vector{};
    double size = 0;

    void add(std::span<const OutlineCorner> ring) {
        for (size_t last = 2; last < ring.size(); ++last) {
            const Vec3 fan = cross(ring[last - 1].local - ring[0].local, ring[last].local - ring[0].local);
            vector = vector + fan, size += length(fan);
        }
    }
};

// The corners at which the ring turns by more than rounding; none if it ever turns the wrong way.
std::vector<OutlineCorner> turning_corners(std::span<const OutlineCorner> ring, Vec3 normal,
                                           double rounding) {
    std::vector<OutlineCorner> apart, turning;
    // Of corners that coincide the last stays, so a twin of the first gives way to the first.
    for (size_t own = 0; own < ring.size(); ++own)
        if (largest(abs(ring[(own + 1) % ring.size()].local - ring[own].local)) > rounding)
            apart.push_back(ring[own]);
    for (size_t own = 0; own < apart.size(); ++own) {
        const Vec3 inward = apart[own].local - apart[(own + apart.size() - 1) % apart.size()].local;
        const Vec3 onward = apart[(own + 1) % apart.size()].local - apart[own].local;
        const double bulge = dot(cross(inward, onward), normal), least = rounding * length(inward + onward);
        if (bulge < -least) return {};
        if (bulge > least) turning.push_back(apart[own]);
    }
    return turning;
}

}  // namespace

std::vector<Vec3> convex_outline(std::span<const Vec3> points, std::span<const int64_t> offsets) {
    points = points.subspan(offsets.front(), offsets.back() - offsets.front());
    Vec3 centre{};
    double rounding = 0;
    for (const Vec3 point : points)
        centre = centre + point, rounding = greater(rounding, tolerance::kRounding * largest(abs(point)));
    centre = centre * (1 / static_cast<double>(points.size()));
    double size = rounding;
    for (const Vec3 point : points) size = greater(size, largest(abs(point - centre)));
    std::vector<OutlineCorner> ring;
    for (const Vec3 point : points) ring.push_back({point, (point - centre) * (1 / size), 0});

    Area before, after;
    for (size_t piece = 0; piece + 1 < offsets.size(); ++piece)
        before.add(std::span(ring).subspan(offsets[piece] - offsets[0], offsets[piece + 1] - offsets[piece]));
    if (!(length(before.vector) > before.size * (1 - kSameArea))) return {};
    const Vec3 normal = before.vector * (1 / length(before.vector)), first = ring[0].local;
    for (OutlineCorner& corner : ring) {
        corner.angle = std::atan2(dot(cross(first, corner.local), normal), dot(first, corner.local));
        if (corner.angle < 0) corner.angle += 2 * std::numbers::pi;
    }
    std::ranges::stable_sort(std::span(ring).subspan(1), {}, &OutlineCorner::angle);
    ring = turning_corners(ring, normal, rounding / size);
    after.add(ring);
    std::vector<Vec3> outline;
    if (std::abs(after.size - before.size) <= kSameArea * before.size)
        for (const OutlineCorner& corner : ring) outline.push_back(corner.point);
    return outline;
}

}  // namespace planecut::bsp
