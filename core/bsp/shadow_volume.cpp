#include "bsp/shadow_volume.hpp"

#include <algorithm>

namespace planecut::bsp {
namespace {

constexpr size_t kFewFragments = 64;

struct LightCorner {
    Vec3 point, seen;  // The second is the same for all points on a ray from the light.
    double thickness;
};

// A node's planes through the light are only as thick as its faces are uneven, so that shadows are sharp.
// This part of the node's own thickness is added, lest a short edge's plane cut slivers off the next edge in
// line.
constexpr double kLeastThickness = 0x1p-12;

// Thick planes along a triangle's sides meet far beyond a sharp corner. So those of one that casts a shadow
// are no thicker than this part of its width as the light sees it.
constexpr double kThickestOfWidth = 0x1p-12;

double thickness_of(const Tree& tree, const Node& node) {
    double thickness = kLeastThickness * node.thickness;
    for (const Fragment& fragment : tree.fragments_of(node)) {
        thickness = std::max(thickness, rounding_of(tree.triangles[fragment.triangle]));
        for (const Vec3 corner : tree.corners_of(fragment))
            thickness = std::max(thickness, std::abs(node.plane.height(corner)));
    }
    return thickness;
}

}  // namespace

ShadowVolume::ShadowVolume(Job& job, const Tree& tree, const Eye& light, std::span<const uint8_t> casts,
                           int64_t most_cuts)
    : light_(light), spare_cuts_(most_cuts) {
    balance(tree);
    std::vector<const Node*> owners(tree.fragments.size());
    for (const Node& node : tree.nodes)
        if (node.count > 0) owners[node.first] = &node;
    const std::vector<int32_t> order = back_to_front(tree, light, {});
    for (size_t place = order.size(); place-- > 0;) {
        if (place % 256 == 0) job.poll();
        if (const Node* node = owners[order[place]]) take_node(job, tree, *node, casts);
    }
}

// Returns the new front; the back follows it.
int32_t ShadowVolume::divide(int32_t wedge, const Knife& knife) {
    const auto front = static_cast<int32_t>(wedges_.size());
    wedges_.resize(wedges_.size() + 2, {.parent = wedge});
    wedges_[wedge] = {knife, front, front + 1, wedges_[wedge].parent, false};
    return front;
}

// Fragments come in an order that would make long chains, so the top of the tree halves them beforehand.
void ShadowVolume::balance(const Tree& tree) {
    const auto ray_to = [&](Vec3 point) {
        const Vec3 ray = toward_light(point);
        return ray * (1 / std::max(length(ray), std::numeric_limits<double>::min()));
    };
    std::vector<LightCorner> all;
    for (const Node& node : tree.nodes) {
        const double thickness = thickness_of(tree, node);
        for (const Fragment& fragment : tree.fragments_of(node)) {
            const Vec3 point = tree.points[fragment.first], ray = ray_to(point);
            all.push_back({point, light_.weight == 0 ? point - ray * dot(ray, point) : ray, thickness});
        }
    }
    std::vector<std::pair<int32_t, std::span<LightCorner>>> groups{{0, all}};
    while (!groups.empty()) {
        const auto [wedge, group] = groups.back();
        groups.pop_back();
        if (group.size() <= kFewFragments) continue;
        Aabb box;
        for (const LightCorner& one : group) box.add(one.seen);
        const int axis = longest_axis(box.high - box.low);
        const auto middle = group.begin() + static_cast<ptrdiff_t>(group.size() / 2);
        std::ranges::nth_element(group, middle, {}, [&](const LightCorner& one) { return one.seen[axis]; });
        const Vec3 ray = ray_to(middle->point);
        const Plane plane = Plane::through(middle->point, unit_cross(ray, cross(ray, unit_along(axis))));
        const size_t behind = std::ranges::partition(group, [&](const LightCorner& one) {
                                  return plane.height(one.point) > 0;
                              }).size();
        if (std::min(behind, group.size() - behind) * 16 < group.size()) continue;
        const int32_t front = divide(
            wedge, {plane, Allowance::fixed(std::ranges::min(group, {}, &LightCorner::thickness).thickness)});
        groups.emplace_back(front, group.first(group.size() - behind));
        groups.emplace_back(front + 1, group.last(behind));
    }
}

// Calls `arrive(part, lit)` for each part of the piece.
template <class Arrive>
void ShadowVolume::send(PiecePool& pool, const Piece& piece, const Arrive& arrive) {
    for (pending_.assign(1, {piece, 0, 0}); !pending_.empty();) {
        PendingPiece here = pending_.back();
        pending_.pop_back();
        const Wedge wedge = wedges_[here.wedge];
        if (wedge.closed || wedge.front == kNone) {
            arrive(here, !wedge.closed);
            continue;
        }
        const auto is_on = [&](int vertex) {
            const double height = wedge.knife.plane.height(pool.triangle_of(piece)[vertex % 3]);
            return std::abs(height) <= thickness_for(piece, wedge.knife);
        };
        for (int side = 0; side < 3; ++side)
            if (is_on(side) && is_on(side + 1)) here.bounded |= 1U << static_cast<unsigned>(side);

        const Reach reach = pool.reach(here.piece, wedge.knife);
        if (reach == kBoth && --spare_cuts_ < 0) throw LimitExceeded("cuts");
        const auto [ahead, behind] = reach == kBoth       ? pool.cut(here.piece, wedge.knife)
                                     : reach == kPositive ? std::pair(here.piece, Piece{})
                                                          : std::pair(Piece{}, here.piece);
        if (ahead.count > 0) pending_.push_back({ahead, wedge.front, here.bounded});
        if (behind.count > 0) pending_.push_back({behind, wedge.back, here.bounded});
    }
}

// The piece's cut edges lie in planes above its leaf already, so only its triangle's sides add any.
void ShadowVolume::close(const PiecePool& pool, const PendingPiece& part, const Knife& face) {
    const Triangle& triangle = pool.triangle_of(part.piece);
    int32_t wedge = part.wedge;
    for (const Corner& corner : pool.corners_of(part.piece)) {
        const int opposite = longest_axis(corner.edge), side = (opposite + 1) % 3;
        if (corner.edge != unit_along(opposite) || (part.bounded >> static_cast<unsigned>(side) & 1U) != 0)
            continue;
        const Vec3 start = triangle[side];
        const Plane wall =
            Plane::through(start, unit_cross(triangle[(side + 1) % 3] - start, toward_light(start)));
        wedge = divide(wedge, {wall.height(triangle[opposite]) > 0 ? -wall : wall, part.piece.allowance}) + 1;
    }
    wedges_[wedge].knife = face;
    do {
        wedges_[wedge].closed = true;
        wedge = wedges_[wedge].parent;
    } while (wedge != kNone && wedges_[wedges_[wedge].front].closed && wedges_[wedges_[wedge].back].closed);
}

// Coplanar faces do not shade each other, so all are judged before any casts its shadow.
void ShadowVolume::take_node(Job& job, const Tree& tree, const Node& node, std::span<const uint8_t> casts) {
    const double height = light_.height_over(node.plane);
    const bool edge_on = std::abs(height) <= (light_.weight == 0 ? kHeightRounding : node.thickness);
    const Knife face{height > 0 ? node.plane : -node.plane, Allowance::fixed(thickness_of(tree, node))};
    std::vector<Triangle> fans;
    std::vector<int32_t> sources;
    for (const Fragment& fragment : tree.fragments_of(node)) {
        const auto corners = tree.corners_of(fragment);
        for (size_t last = 2; last < corners.size(); ++last)
            fans.push_back({corners[0], corners[last - 1], corners[last]});
        sources.resize(fans.size(), fragment.triangle);
    }
    PiecePool pool(fans);
    std::vector<Piece> casters;
    for (int32_t fan = 0; std::cmp_less(fan, fans.size()); ++fan) {
        if (fan % 256 == 255) job.poll();
        const Piece whole = pool.add_whole(fan, 3, face.allowance);
        bool shone_on = false;
        const auto record = [&](const PendingPiece& part, bool lit) {
            for (const Corner& corner : pool.corners_of(part.piece)) pieces_.points.push_back(corner.point);
            pieces_.counts.push_back(part.piece.count);
            pieces_.triangles.push_back(sources[fan]);
            pieces_.lit.push_back(lit ? 1 : 0);
            shone_on = shone_on || lit;
        };
        edge_on ? record({whole, 0, 0}, false) : send(pool, whole, record);
        if (shone_on && casts[sources[fan]] != 0) casters.push_back(whole);
    }
    for (Piece caster : casters) {
        if (caster.triangle % 256 == 255) job.poll();
        const auto [a, b, c] = fans[caster.triangle];
        // One that is thinner than a plane has no side that is surely its inside.
        const double longest = std::max({length(b - a), length(c - b), length(a - c)});
        const double rounding = rounding_of(fans[caster.triangle]);
        const Vec3 span = cross(b - a, c - a), ray = toward_light(a);
        if (length(span) <= longest * rounding) continue;
        const double width = std::abs(dot(span, ray)) / (length(ray) * longest);
        caster.allowance.most = std::min(caster.allowance.most, rounding + kThickestOfWidth * width);
        send(pool, caster, [&](const PendingPiece& part, bool lit) {
            if (lit) close(pool, part, face);
        });
    }
}

// A point in a plane goes both ways, so that no light slips between two faces that share an edge.
std::vector<uint8_t> ShadowVolume::reaches(Job& job, std::span<const Vec3> points, double tolerance) const {
    std::vector<uint8_t> lit(points.size(), 1);
    job.run("lighting", points.size(), 2048, [&](const Job::Chunk& chunk) {
        std::vector<int32_t> stack;
        for (size_t point = chunk.begin; point < chunk.end; ++point) {
            for (stack.assign(1, 0); !stack.empty() && lit[point] != 0;) {
                const Wedge& wedge = wedges_[stack.back()];
                stack.pop_back();
                const double height = wedge.knife.plane.height(points[point]);
                if (wedge.front == kNone) {
                    if (wedge.closed && height < -2 * wedge.knife.allowance.most - tolerance) lit[point] = 0;
                    continue;
                }
                if (height >= -wedge.knife.allowance.most) stack.push_back(wedge.front);
                if (height <= wedge.knife.allowance.most) stack.push_back(wedge.back);
            }
        }
    });
    return lit;
}

}  // namespace planecut::bsp
