#include "index/soup.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <utility>

#include "base/split.hpp"
#include "base/tolerances.hpp"

namespace planecut::spatial {
namespace {

struct Facing {
    Vec3 normal;
    double altitude;  // The triangle's least.
};

Facing facing_of(const std::array<Vec3, 3>& corners) {
    const auto& [a, b, c] = corners;
    const Vec3 area = cross(b - a, c - a);
    const double norm = std::max(length(area), 0x1p-500);
    return {area * (1 / norm), norm / std::max({length(b - a), length(c - a), length(c - b), 0x1p-500})};
}

// Where the ray meets an edge, from its ends alone, so that all its triangles get one value.
double depth_on_edge(const Sheared& from, const Sheared& to) {
    const double before = std::abs(from.x) + std::abs(from.y), after = std::abs(to.x) + std::abs(to.y);
    if (before == 0 || after == 0) return before == 0 ? from.z : to.z;
    return (from.z * after + to.z * before) / (before + after);
}

// Keeps, of the hits at one place on a border, those that own it. If none does, the ray touches a rim or a
// silhouette there, and the last triangle of each facing stands for the rest.
void drop_touches(std::vector<Hit>& hits) {
    const auto is = [](HitKind contact) { return [=](const Hit& hit) { return hit.contact == contact; }; };
    if (std::ranges::none_of(hits, is(HitKind::kTouchedBorder))) return;
    size_t kept = 0;
    for (size_t begin = 0, end = 0; begin < hits.size(); begin = end) {
        const double place = hits[begin].t * (1 + tolerance::kRounding);
        while (end < hits.size() && hits[end].t <= place) ++end;
        const std::span together(&hits[begin], end - begin);
        const bool owned = std::ranges::any_of(together, is(HitKind::kOwnedBorder));
        std::array<bool, 2> reported{owned, owned};
        for (const Hit& hit : together) {
            if (hit.contact != HitKind::kTouchedBorder || !std::exchange(reported[hit.front ? 1 : 0], true)) {
                hits[kept++] = hit;
            }
        }
    }
    hits.resize(kept);
}

Vec3 closest_on_segment(Vec3 point, Vec3 from, Vec3 to) {
    const double along = dot(point - from, to - from), whole = dot(to - from, to - from);
    return along <= 0 ? from : along >= whole ? to : from + (to - from) * (along / whole);
}

}  // namespace

Soup::Soup(std::span<const Vec3> vertices, std::span<const std::array<int32_t, 3>> triangles,
           std::span<const Precision> precision)
    : vertices_(vertices), triangles_(triangles), precision_(precision) {
    if (triangles.empty()) return;
    bounds_ = {corner(0, 0), corner(0, 0), 0};
    for (const auto& triangle : triangles) {
        for (const int32_t vertex : triangle) {
            bounds_.low = min(bounds_.low, vertices[vertex]);
            bounds_.high = max(bounds_.high, vertices[vertex]);
            mean_ = mean_ + (vertices[vertex] - corner(0, 0));
        }
    }
    mean_ = corner(0, 0) + mean_ * (1 / (3.0 * static_cast<double>(size())));
    widest_gap_ = widest_gap_among(precision);
}

bool Soup::settle_border(const std::array<Sheared, 3>& corners, double total, Crossing& crossing) {
    for (size_t edge = 0; edge < 3; ++edge) {
        const Sheared &from = corners[edge], &to = corners[(edge + 1) % 3];
        const double area = difference_of_products(from.x, to.y, from.y, to.x);
        if (area != 0) {
            if ((area > 0) != (total > 0)) return false;
            continue;
        }
        // The area's sign for a ray moved to (e, e * e): Edelsbrunner and Mücke's simulation of simplicity.
        const bool owned = (from.y != to.y ? from.y > to.y : to.x > from.x) == (total > 0);
        crossing = {depth_on_edge(from, to),
                    std::max(crossing.contact, owned ? HitKind::kOwnedBorder : HitKind::kTouchedBorder)};
    }
    return true;
}

bool are_flush(const Ray& ray, const HitTriangle& nearer, const HitTriangle& farther) {
    const auto [normal, altitude] = facing_of(nearer.corners);
    const auto [other_normal, other_altitude] = facing_of(farther.corners);
    const double gap = coplanar_gap(nearer.precision, farther.precision);
    const double apart = farther.t * (1 - tolerance::kRounding) - nearer.t;
    const double doubt = std::min(2 * gap / std::min(altitude, other_altitude), tolerance::kLargestTilt);
    return apart * std::abs(dot(normal, ray.direction)) <= gap &&
           length(cross(normal, other_normal)) <= doubt;
}

bool Soup::coplanar(const Ray& ray, const Hit& nearer, const Hit& farther) const {
    const auto struck = [&](const Hit& hit) {
        return HitTriangle{hit.t, corners(hit.triangle), precision_[hit.triangle]};
    };
    return farther.t <= nearer.reach + tolerance::kRounding * nearer.t &&
           are_flush(ray, struck(nearer), struck(farther));
}

void Soup::put_in_order(const Ray& ray, std::vector<Hit>& hits) const {
    std::ranges::sort(hits, {}, [](const Hit& hit) { return std::tuple(hit.t, -hit.triangle); });
    // A triangle that lies in several cells was met in each.
    hits.erase(std::ranges::unique(hits, {}, &Hit::triangle).begin(), hits.end());
    // A search for the first hit ends at the least reach of any, so a layer of coplanar faces must too.
    for (size_t later = hits.size() - 1; later > 0; --later)
        hits[later - 1].reach = std::min(hits[later - 1].reach, hits[later].reach);
    const double least_reach = hits[0].reach;
    drop_touches(hits);
    hits[0].reach = least_reach;
    for (auto begin = hits.begin(), end = begin; begin != hits.end(); begin = end) {
        end =
            std::find_if(begin + 1, hits.end(), [&](const Hit& hit) { return !coplanar(ray, *begin, hit); });
        std::ranges::sort(begin, end, std::greater{}, &Hit::triangle);
    }
}

Vec3 Soup::closest_point(Vec3 point, int32_t triangle) const {
    const auto around = corners(triangle);
    const Vec3 normal = cross(around[1] - around[0], around[2] - around[0]);
    const double area = dot(normal, normal);
    Vec3 best{}, weighted{};
    double least = HUGE_VAL, total = 0;
    // The closest point is on an edge that has the point on its outer side, or else inside.
    for (size_t edge = 0; edge < 3; ++edge) {
        const Vec3 from = around[edge], to = around[(edge + 1) % 3];
        const double inward = dot(cross(to - from, point - from), normal);
        const double sliver = tolerance::kRounding * dot(to - from, to - from);
        if (inward > 0 && area > sliver * sliver) {
            total += inward;
            weighted = weighted + (around[(edge + 2) % 3] - around[0]) * inward;
            continue;
        }
        const Vec3 candidate = closest_on_segment(point, from, to);
        const double distance = dot(candidate - point, candidate - point);
        if (distance < least) std::tie(least, best) = std::tuple(distance, candidate);
    }
    return least < HUGE_VAL ? best : around[0] + weighted * (1 / total);
}

bool Soup::reaches(std::span<const HalfSpace> region, int32_t triangle) const {
    thread_local std::vector<Vec3> polygon, inside, outside;
    thread_local std::vector<int> signs;
    polygon = {corner(triangle, 0), corner(triangle, 1), corner(triangle, 2)};
    for (const HalfSpace& half : region) {
        signs.clear();
        for (const Vec3 point : polygon) signs.push_back(half.height(point) < 0 ? -1 : 1);
        const auto [least, most] = std::ranges::minmax(signs);
        if (most < 0) return false;
        if (least > 0) continue;
        inside.clear();
        outside.clear();
        split(polygon, signs, half, inside, outside);
        polygon.swap(inside);
    }
    return true;
}

}  // namespace planecut::spatial
