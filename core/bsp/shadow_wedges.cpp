#include "bsp/shadow_wedges.hpp"

#include <cassert>
#include <unordered_set>

#include "bsp/piece.hpp"

namespace planecut::bsp {
namespace {

// Positive if b lies anticlockwise of a. The sign is exact.
double turn(Vec2 a, Vec2 b) { return difference_of_products(a.x, b.y, a.y, b.x); }

double magnitude(Vec2 point) { return std::max(std::abs(point.x), std::abs(point.y)); }

Vec2 point_along(const Segment& segment, double fraction) {
    const Vec2 way = segment[1] - segment[0];
    return fraction < 0.5 ? segment[0] + way * fraction : segment[1] - way * (1 - fraction);
}

}  // namespace

bool ShadowWedges::ByAngle::operator()(Vec2 a, Vec2 b) const {
    const auto is_late = [](Vec2 ray) { return ray.y < 0 || (ray.y == 0 && ray.x < 0); };
    return is_late(a) != is_late(b) ? is_late(b) : turn(a, b) > 0;
}

double ShadowWedges::Blocker::fraction_at(Vec2 ray) const {
    const double before = turn(rays[0], ray), beyond = turn(ray, rays[1]);
    return std::clamp(before / (before + beyond), 0.0, 1.0);
}

// How far behind the blocker's line a point is, given from the light.
double ShadowWedges::Blocker::depth_of(Vec2 offset) const {
    const Vec2 way = ends[1] - ends[0];
    return turn(offset - rays[0], way) / length(way);
}

ShadowWedges::ShadowWedges(Vec2 light)
    : light_(light), wedges_{{{1, 0}, kNone}, {{0, 1}, kNone}, {{-1, 0}, kNone}, {{0, -1}, kNone}} {}

// None if the light sees it edge on.
std::optional<ShadowWedges::Blocker> ShadowWedges::blocker_of(Segment segment) const {
    const double rounding =
        kHeightRounding * std::max({magnitude(segment[0]), magnitude(segment[1]), magnitude(light_)});
    const double area = turn(segment[0] - light_, segment[1] - light_);
    if (std::abs(area) <= rounding * length(segment[1] - segment[0])) return std::nullopt;
    if (area < 0) std::swap(segment[0], segment[1]);
    return Blocker{segment, {segment[0] - light_, segment[1] - light_}, rounding};
}

ShadowWedges::Wedges::const_iterator ShadowWedges::wedge_at(Vec2 ray) const {
    return std::prev(wedges_.upper_bound(ray));
}

ShadowWedges::Wedges::const_iterator ShadowWedges::after(Wedges::const_iterator wedge) const {
    return ++wedge == wedges_.end() ? wedges_.begin() : wedge;
}

// Calls `visit(from, to)` for the rays between which the segment is lit, within each wedge, until that
// returns true. Returns whether it did.
template <class Visit>
bool ShadowWedges::lit_wedges(const Blocker& blocker, bool flush_is_lit, const Visit& visit) const {
    const auto in_wedge = [&](Vec2 from, Vec2 to, int32_t nearest) {
        if (nearest == kNone) return visit(from, to);
        const Blocker& old = blockers_[nearest];
        const Segment part{point_along(blocker.rays, blocker.fraction_at(from)),
                           point_along(blocker.rays, blocker.fraction_at(to))};
        const auto depth_at = [&](Vec2 offset) {
            const double depth = old.depth_of(offset);
            return std::abs(depth) > old.rounding + blocker.rounding ? depth : 0;
        };
        const double first = depth_at(part[0]), last = depth_at(part[1]);
        if (first == 0 && last == 0) return flush_is_lit && visit(from, to);
        if (std::min(first, last) < 0 && std::max(first, last) > 0) {
            const Vec2 crossing = point_along(part, first / (first - last));
            if (turn(from, crossing) > 0 && turn(crossing, to) > 0)
                return first < 0 ? visit(from, crossing) : visit(crossing, to);
        }
        return first + last < 0 && visit(from, to);
    };
    Vec2 from = blocker.rays[0];
    for (auto wedge = wedge_at(from);; wedge = after(wedge)) {
        const Vec2 next = after(wedge)->first;
        const bool is_last = turn(next, blocker.rays[1]) <= 0;
        if (in_wedge(from, is_last ? blocker.rays[1] : next, wedge->second)) return true;
        if (is_last) return false;
        from = next;
    }
}

// Both rays bound or lie in one wedge. A ray that then parts nothing goes.
void ShadowWedges::assign(Vec2 from, Vec2 to, int32_t blocker) {
    wedges_.emplace(to, wedge_at(to)->second);
    const auto wedge = wedges_.insert_or_assign(from, blocker).first;
    if (wedge->first.x != 0 && wedge->first.y != 0 && std::prev(wedge)->second == blocker)
        wedges_.erase(wedge);
}

void ShadowWedges::add(const Segment& segment) {
    const auto blocker = blocker_of(segment);
    if (!blocker) return;
    std::vector<Segment> lit;
    lit_wedges(*blocker, false, [&](Vec2 from, Vec2 to) {
        lit.push_back({from, to});
        return false;
    });
    if (lit.empty()) return;
    for (const auto [from, to] : lit) assign(from, to, static_cast<int32_t>(blockers_.size()));
    blockers_.push_back(*blocker);
}

bool ShadowWedges::hides(const Aabb& box) const {
    const Vec3 light{light_.x, light_.y, 0};
    const auto [low, high] = box.grown(4 * rounding_of(Triangle{box.low, box.high, light}));
    if (Aabb{low, high}.overlaps({light, light})) return false;
    const std::array<Vec2, 4> corners{{{low.x, low.y}, {high.x, low.y}, {high.x, high.y}, {low.x, high.y}}};
    for (size_t side = 0; side < 4; ++side) {
        const auto wall = blocker_of({corners[side], corners[(side + 1) % 4]});
        if (wall && lit_wedges(*wall, true, [](Vec2, Vec2) { return true; })) return false;
    }
    return true;
}

void ShadowWedges::add(const Tree& tree) {
    std::unordered_set<int32_t> added;
    for (std::vector<int32_t> stack{0}; !stack.empty();) {  // ~n stands for node n's own fragments.
        const int32_t number = stack.back();
        stack.pop_back();
        const Node& node = tree.nodes[number < 0 ? ~number : number];
        if (number >= 0 && (tree.bounds[number].empty() || hides(tree.bounds[number]))) continue;
        if (number >= 0 && !node.is_leaf()) {
            const bool in_front = node.plane.height({light_.x, light_.y, 0}) >= 0;
            stack.insert(stack.end(),
                         {in_front ? node.back : node.front, ~number, in_front ? node.front : node.back});
            continue;
        }
        // Whole segments, since the ends of fragments are rounded.
        for (const Fragment& fragment : tree.fragments_of(node)) {
            const Triangle& ends = tree.triangles[fragment.triangle];
            if (added.insert(fragment.triangle).second)
                add(Segment{{{ends[0].x, ends[0].y}, {ends[1].x, ends[1].y}}});
        }
    }
}

// A point on a ray must be lit in the wedges on both sides.
bool ShadowWedges::reaches(Vec2 point, double tolerance) const {
    const Vec2 ray = point - light_;
    if (ray == Vec2{}) return true;
    const auto is_lit_in = [&](Wedges::const_iterator wedge) {
        if (wedge->second == kNone) return true;
        const Blocker& blocker = blockers_[wedge->second];
        return blocker.depth_of(ray) <= blocker.rounding + tolerance;
    };
    const auto wedge = wedge_at(ray);
    return is_lit_in(wedge) && (turn(wedge->first, ray) != 0 ||
                                is_lit_in(std::prev(wedge == wedges_.begin() ? wedges_.end() : wedge)));
}

std::vector<Vec2> ShadowWedges::lit_parts(const Segment& segment) const {
    std::vector<Vec2> parts;
    const auto blocker = blocker_of(segment);
    if (!blocker) return parts;
    lit_wedges(*blocker, true, [&](Vec2 from, Vec2 to) {
        const Vec2 part{blocker->fraction_at(from), blocker->fraction_at(to)};
        if (!parts.empty() && parts.back().y >= part.x) {
            parts.back().y = part.y;
        } else if (part.x < part.y) {
            parts.push_back(part);
        }
        return false;
    });
    if (blocker->ends != segment) {
        std::ranges::reverse(parts);
        for (Vec2& part : parts) part = {1 - part.y, 1 - part.x};
    }
    return parts;
}

std::vector<Vec2> ShadowWedges::outline(Vec2 first, Vec2 last) const {
    std::vector<Vec2> corners;
    const auto put = [&](int32_t number, Vec2 ray) {
        assert(number != kNone);
        const Blocker& blocker = blockers_[number];
        const Vec2 corner = point_along(blocker.ends, blocker.fraction_at(ray));
        if (corners.empty() || magnitude(corner - corners.back()) > 4 * blocker.rounding)
            corners.push_back(corner);
    };
    Vec2 from = first;
    auto wedge = wedge_at(from);
    put(wedge->second, from);
    for (;; wedge = after(wedge)) {
        const auto next = after(wedge);
        if (turn(from, last) > 0 && turn(last, next->first) >= 0) break;
        from = next->first;
        if (next->second == wedge->second) continue;
        put(wedge->second, from);
        put(next->second, from);
    }
    put(wedge->second, last);
    return corners;
}

}  // namespace planecut::bsp
