#include "bsp/polygon.hpp"

namespace planecut::bsp {

std::array<Polygon, 2> halves_of(Polygon polygon, const Plane& plane, double thickness) {
    thread_local std::vector<int> signs;
    signs.clear();
    unsigned sides = kNeither;
    for (const Vec3 point : polygon) {
        const double height = plane.height(point);
        sides |= reach_of(signs.emplace_back(height > thickness ? 1 : height < -thickness ? -1 : 0));
    }
    std::array<Polygon, 2> halves;
    if (sides == kBoth) {
        split(polygon, signs, plane, halves[0], halves[1]);
    } else if (sides != kNeither) {
        halves[sides == kNegative ? 1 : 0] = std::move(polygon);
    }
    return halves;
}

Polygon hull_of(Polygon points, Vec3 normal, double least_bulge) {
    const int across = longest_axis(abs(normal)), turn = normal[across] > 0 ? 1 : 2;
    const auto flat = [&](Vec3 point) {
        return Vec2{point[(across + turn) % 3], point[(across + 2 * turn) % 3]};
    };
    const auto bulge = [&](Vec3 from, Vec3 corner, Vec3 to) {
        const Vec2 in = flat(corner - from), out = flat(to - corner);
        return difference_of_products(in.x, out.y, in.y, out.x);
    };
    std::ranges::sort(points, {}, [&](Vec3 point) { return std::array{flat(point).x, flat(point).y}; });
    Polygon hull;
    hull.reserve(points.size() + 1);
    for (int side = 0; side < 2 && !points.empty(); ++side) {
        const size_t start = hull.size();
        for (const Vec3 point : points) {
            while (hull.size() >= start + 2 && bulge(hull[hull.size() - 2], hull.back(), point) <= 0)
                hull.pop_back();
            hull.push_back(point);
        }
        hull.pop_back();
        std::ranges::reverse(points);
    }
    for (size_t corner = hull.size(); least_bulge > 0 && corner-- > 0 && hull.size() > 3;) {
        const Vec3 from = hull[(corner + hull.size() - 1) % hull.size()],
                   to = hull[(corner + 1) % hull.size()];
        if (bulge(from, hull[corner], to) <= least_bulge * length(to - from))
            hull.erase(hull.begin() + static_cast<ptrdiff_t>(corner));
    }
    return hull;
}

Vec3 vector_area(std::span<const Vec3> polygon) {
    Vec3 twice{};
    for (size_t last = 2; last < polygon.size(); ++last)
        twice = twice + cross(polygon[last - 1] - polygon[0], polygon[last] - polygon[0]);
    return twice * 0.5;
}

}  // namespace planecut::bsp
