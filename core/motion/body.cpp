#include "motion/body.hpp"

#include <numbers>

#include "motion/tolerances.hpp"

namespace planecut::motion {
namespace {

constexpr Vec3 kUp{0, 0, 1};

// The way to a point from the nearest point of a segment, square to the segment whatever the rounding.
Vec3 away_from_segment(Vec3 point, Vec3 start, Vec3 span, Vec3 heading) {
    const Vec3 offset = point - start;
    if (dot(offset, span) <= 0) return offset;
    if (dot(offset - span, span) >= 0) return offset - span;
    return cross(heading, precise_cross(offset, heading));
}

// The better of the two planes with this unit normal or its opposite, for a body that reaches so far along
// it.
Contact across(Vec3 normal, double reach, Vec3 centre, const Obstacle& obstacle) {
    const auto height = [&](int corner) { return dot(normal, centre - obstacle.corners[corner]); };
    const Vec3 heights{height(0), height(1), height(2)};
    const double least = -largest(heights * -1), most = largest(heights);
    return {greater(least, -most) - reach, least >= -most ? normal : normal * -1, obstacle.triangle,
            normal == obstacle.normal};
}

}  // namespace

Obstacle::Obstacle(const bsp::Tree& tree, int32_t number)
    : corners(tree.triangles[number]), triangle(number), edges(tree.dimensions == 3 ? 3 : 1) {
    normal = unit(precise_cross(edge(0), edges == 3 ? corners[2] - corners[0] : kUp));
    // A triangle with no area lies in many planes.
    for (const Vec3 other : {kUp, Vec3{1, 0, 0}}) {
        for (int from = 0; from < 2 && normal == Vec3{}; ++from) normal = unit(cross(edge(from), other));
    }
    if (normal == Vec3{}) normal = {1, 0, 0};
}

bool Obstacle::faces(Vec3 point, double margin) const {
    const auto least = [&](int from) { return margin > 0 ? margin * length(edge(from)) : 0; };
    if (edges == 1)
        return lesser(dot(point - corners[0], edge(0)), dot(corners[1] - point, edge(0))) >= least(0);
    for (int from = 0; from < 3; ++from) {
        if (dot(cross(normal, edge(from)), point - corners[from]) <= least(from)) return false;
    }
    return true;
}

// Van Oosterom and Strackee's solid angle.
double Obstacle::winding(Vec3 point) const {
    const Vec3 a = corners[0] - point, b = corners[1] - point, c = corners[2] - point;
    const double size = length(edges == 3 ? precise_cross(edge(0), edge(1)) : edge(0));
    const double spread = edges == 1 ? dot(a, b)
                                     : length(a) * length(b) * length(c) + dot(a, b) * length(c) +
                                           dot(b, c) * length(a) + dot(c, a) * length(b);
    return size > 0 ? std::atan2(dot(normal, a) * size, spread) / (2 * std::numbers::pi) : 0;
}

void Body::assign(const bsp::Tree& tree, std::span<const Vec3> arms, double ball) {
    arms_ = arms;
    radius = ball;
    extent = {reach({1, 0, 0}), reach({0, 1, 0}), reach(kUp)};
    headings_.clear();
    sides.clear();
    const auto add_side = [&](Vec3 way) {
        const Vec3 side = unit(way);
        if (side != Vec3{} && std::ranges::find(sides, side) == sides.end()) sides.push_back(side);
    };
    for (const Vec3 arm : arms) {
        if (tree.dimensions == 2) add_side(cross(arm, kUp));
        for (const Vec3 other : headings_) {
            if (tree.dimensions == 3) add_side(precise_cross(unit(arm), other));
        }
        headings_.push_back(unit(arm));
    }
    double half_width = sides.empty() ? radius : HUGE_VAL;
    side_reaches_.clear();
    for (const Vec3 side : sides) half_width = std::min(half_width, side_reaches_.emplace_back(reach(side)));

    const Aabb& box = tree.bounds[0];
    const double scale = largest(extent) + (box.empty() ? 0 : largest(max(abs(box.low), abs(box.high))));
    slop = tolerance::kSlop * scale;
    thin = half_width <= tolerance::kThin * slop;
    skin = slop * (thin ? tolerance::kThinSkin : tolerance::kThickSkin);
    floor = slop * (thin ? tolerance::kThinFloor : tolerance::kThickFloor);
    const double size = largest(extent) + (box.empty() ? 0 : largest(box.high - box.low));
    const double float32 = tolerance::kSingleError * std::min(scale, tolerance::kFarthestFloat32 * size);
    lip = std::max(2 * slop, std::min(float32, tolerance::kLipOfBody * half_width));
    ledge = thin ? float32 : lip;
}

Contact Body::along(Vec3 normal, Vec3 centre, const Obstacle& obstacle) const {
    return across(normal, reach(normal), centre, obstacle);
}

bool Body::passes(Vec3 start, Vec3 move, const Obstacle& obstacle) const {
    const Vec3 a = start - obstacle.corners[0], b = start - obstacle.corners[1],
               c = start - obstacle.corners[2];
    for (size_t number = 0; number < sides.size(); ++number) {
        const Vec3 side = sides[number], heights{dot(side, a), dot(side, b), dot(side, c)};
        const double rate = dot(side, move);
        const double ahead = -largest(heights * -1) + std::min(rate, 0.0),
                     behind = -largest(heights) - std::max(rate, 0.0);
        if (std::max(ahead, behind) > side_reaches_[number] + slop) return true;
    }
    return false;
}

Vec3 Body::support(Vec3 way, Vec3 wish) const {
    const auto is_level = [&](Vec3 arm) { return std::abs(dot(arm, way)) <= slop * tolerance::kFlat; };
    Vec3 sum = way * radius;
    for (const Vec3 arm : arms_)
        if (!is_level(arm)) sum = sum + arm * std::copysign(1.0, dot(arm, way));
    for (const Vec3 arm : arms_)
        if (is_level(arm) && arm != Vec3{})
            sum = sum + arm * std::clamp(dot(wish - sum, arm) / dot(arm, arm), -1.0, 1.0);
    return sum;
}

// Every direction gives a true parting plane, so one that rounding spoiled can only lose to a better one.
Contact Body::contact(Vec3 centre, const Obstacle& obstacle) const {
    Contact best = along(obstacle.normal, centre, obstacle);
    if (arms_.empty() && obstacle.faces(centre)) return best;
    if (!thin && !arms_.empty() && best.gap > -lip) {
        const Vec3 middle = obstacle.corners[0] + (obstacle.edge(0) - obstacle.edge(2)) * (1.0 / 3);
        if (obstacle.faces(centre + support(best.normal * -1, middle - centre), tolerance::kWellInside * lip))
            return best;
    }
    const auto keep_better = [&](const Contact& other) {
        if (other.gap > best.gap + (best.is_face ? slop * tolerance::kArrival / 2 : 0)) best = other;
    };
    const auto consider = [&](Vec3 way) {
        // Most of a prism's edges give the same few directions.
        if (way == Vec3{} || (arms_.size() > 3 && cross(way, best.normal) == Vec3{})) return;
        const Vec3 normal = unit(way);
        if (normal != Vec3{}) keep_better(along(normal, centre, obstacle));
    };
    const bool solid = obstacle.edges == 3, round = radius > 0 && !thin;
    const Vec3 arm = arms_.empty() ? Vec3{} : arms_[0];
    for (size_t side = 0; side < sides.size(); ++side)
        keep_better(across(sides[side], side_reaches_[side], centre, obstacle));
    for (int from = 0; from < obstacle.edges; ++from) {
        const Vec3 edge = obstacle.edge(from), heading = unit(edge), start = obstacle.corners[from];
        // With an edge along one of its arms, a body's own sides are all the planes that there are.
        const auto is_along = [&](Vec3 own) { return own == heading || own == heading * -1; };
        if (solid && std::ranges::none_of(headings_, is_along))
            for (const Vec3 own : headings_) consider(precise_cross(own, heading));
        if (round) consider(away_from_segment(centre - arm, start, edge, heading));
        if (round && !arms_.empty()) consider(away_from_segment(centre + arm, start, edge, heading));
        // A thin body and a triangle add up to something flat, whose rim needs planes and whose tips, bevels.
        if (thin && solid) consider(cross(obstacle.normal, heading));
        if (thin) consider(heading);
    }
    for (const Vec3 own : headings_) {
        if (thin && solid) consider(precise_cross(obstacle.normal, own));
        if (thin) consider(own);
        for (const Vec3 corner : obstacle.corners) {
            if (round) consider(away_from_segment(corner, centre - arm, arm * 2, own));
        }
    }
    return best;
}

}  // namespace planecut::motion
