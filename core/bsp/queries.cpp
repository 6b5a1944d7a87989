#include "bsp/queries.hpp"

#include <algorithm>

#include "base/tolerances.hpp"
#include "bsp/ray_walk.hpp"
#include "index/soup.hpp"

namespace planecut::bsp {
namespace {

constexpr size_t kGrain = 2048;

constexpr std::array<std::array<int32_t, 3>, 1> kOneTriangle{{{0, 1, 2}}};

// A segment as `Soup::intersect` treats a triangle. Of two that meet on the ray, the one to its side owns the
// hit.
std::optional<spatial::Hit> meet_segment(const spatial::Ray& ray, const Triangle& segment) {
    const spatial::Sheared a = ray.shear(segment[0]), b = ray.shear(segment[1]);
    const double from = a.x + a.y, to = b.x + b.y;  // One of each two is the world's z, and so 0.
    if (std::min(from, to) > 0 || std::max(from, to) < 0 || from == to) return std::nullopt;
    const double t = (a.z + (b.z - a.z) * (from / (from - to))) * ray.t_per_z + 0.0;
    if (!(t >= ray.near && t <= ray.far)) return std::nullopt;
    const auto contact =
        std::max(from, to) > 0 ? spatial::HitKind::kOwnedBorder : spatial::HitKind::kTouchedBorder;
    return spatial::Hit{t, {}, t, 0, contact, from < to};
}

std::optional<spatial::Hit> meet(const Tree& tree, const spatial::Ray& ray, int32_t triangle) {
    const Triangle& corners = tree.triangles[triangle];
    return tree.dimensions == 2 ? meet_segment(ray, corners)
                                : spatial::Soup(corners, kOneTriangle, {}).intersect(ray, 0);
}

// The triangle, or one that stands on the segment.
Triangle upright(const Tree& tree, int32_t triangle) {
    const auto [a, b, c] = tree.triangles[triangle];
    return {a, b, tree.dimensions == 2 ? b + Vec3{0, 0, length(b - a)} : c};
}

// By the height over the face, since rounding moves a closest point far along a sliver.
bool is_within(Vec3 point, const Triangle& triangle, double distance) {
    const Vec3 normal = unit_cross(triangle[1] - triangle[0], triangle[2] - triangle[0]);
    bool over_face = normal != Vec3{};
    for (int corner = 0; corner < 3; ++corner) {
        const Vec3 edge = triangle[(corner + 1) % 3] - triangle[corner], offset = point - triangle[corner];
        if (length(offset - edge * nearest_fraction(offset, edge)) <= distance) return true;
        over_face = over_face && dot(cross(edge, offset), normal) >= 0;
    }
    return over_face && std::abs(dot(point - triangle[0], normal)) <= distance;
}

// Asks the triangles themselves, so its answers owe nothing to the thickness of planes.
class Prober {
  public:
    explicit Prober(const Tree& tree) : tree_(tree), walk_(tree) {}

    bool touches(Vec3 point, double tolerance) {
        bool found = false;
        tree_.triangles_near(Aabb{point, point}.grown(tolerance), scratch_, [&](int32_t triangle) {
            found = found || is_within(point, tree_.triangles[triangle], tolerance);
        });
        return found;
    }

    int8_t side_of(Vec3 point) {
        // Any direction is right. This one leaves the tree soon, and runs along no wall that people build.
        const Vec3 away = point * 2 - tree_.bounds[0].low - tree_.bounds[0].high;
        const Vec3 direction{std::copysign(0.7548776662, away.x), std::copysign(0.5698402910, away.y),
                             tree_.dimensions == 2 ? 0 : std::copysign(0.6710436067, away.z)};
        scratch_.clear();
        walk_.run(point, direction, kInfinity, [&](int32_t triangle) { scratch_.push_back(triangle); });
        std::ranges::sort(scratch_);
        scratch_.erase(std::ranges::unique(scratch_).begin(), scratch_.end());
        const spatial::Ray ray(point, direction, 0, kInfinity);
        int winding = 0;
        for (const int32_t triangle : scratch_) {
            const auto hit = meet(tree_, ray, triangle);
            if (hit && hit->contact != spatial::HitKind::kTouchedBorder) winding += hit->front ? 1 : -1;
        }
        return winding == 0 ? 1 : -1;
    }

  private:
    const Tree& tree_;
    RayWalk walk_;
    std::vector<int32_t> scratch_;
};

struct Location {
    int32_t leaf = 0;
    double clearance = kInfinity;  // From the thick planes above the leaf.
};

// Several points go down together, so that one's wait for memory overlaps the others'.
template <class Visit>
void locate(const Tree& tree, std::span<const Vec3> points, const Job::Chunk& chunk, const Visit& visit) {
    constexpr size_t kAbreast = 256;
    std::array<Location, kAbreast> found;
    std::array<uint32_t, kAbreast> moving{};
    for (size_t start = chunk.begin; start < chunk.end; start += kAbreast) {
        const size_t count = std::min(kAbreast, chunk.end - start);
        found.fill({});
        for (uint32_t lane = 0; lane < count; ++lane) moving[lane] = lane;
        for (size_t active = count; active > 0;) {
            size_t still = 0;
            for (const uint32_t lane : std::span(moving).first(active)) {
                Location& at = found[lane];
                const Node& node = tree.nodes[at.leaf];
                const double height = node.plane.height(points[start + lane]);
                const int32_t child = std::array{node.front, node.back}[height < 0 ? 1 : 0];
                // Without a branch: a leaf's children are kNone, which is less than any node.
                const double margin =
                    std::array{std::abs(height) - node.thickness, kInfinity}[child == kNone ? 1 : 0];
                at = {std::max(at.leaf, child), std::fmin(at.clearance, margin)};
                moving[still] = lane;
                still += child == kNone ? 0 : 1;
            }
            active = still;
        }
        for (size_t lane = 0; lane < count; ++lane) visit(start + lane, found[lane]);
    }
}

bool is_outside(const Aabb& box, std::span<const Plane> walls) {
    const Vec3 centre = (box.low + box.high) * 0.5, half = (box.high - box.low) * 0.5;
    return std::ranges::any_of(
        walls, [&](const Plane& wall) { return wall.height(centre) + dot(abs(wall.normal), half) < 0; });
}

}  // namespace

std::vector<int32_t> back_to_front(const Tree& tree, const Eye& eye, std::span<const Plane> walls) {
    std::vector<int32_t> order, stack{0};  // ~n on the stack stands for node n's own fragments.
    order.reserve(tree.fragments.size());
    while (!stack.empty()) {
        const int32_t number = stack.back();
        stack.pop_back();
        const Node& node = tree.nodes[number < 0 ? ~number : number];
        if (number >= 0 && !walls.empty() && is_outside(tree.bounds[number], walls)) continue;
        if (number < 0 || node.is_leaf()) {
            for (int32_t own = 0; own < node.count; ++own) order.push_back(node.first + own);
            continue;
        }
        const bool in_front = eye.height_over(node.plane) >= 0;
        stack.push_back(in_front ? node.front : node.back);
        stack.push_back(~number);
        stack.push_back(in_front ? node.back : node.front);
    }
    return order;
}

std::vector<int32_t> leaves_of(Job& job, const Tree& tree, std::span<const Vec3> points) {
    std::vector<int32_t> leaves(points.size());
    job.run("locating", points.size(), kGrain, [&](const Job::Chunk& chunk) {
        locate(tree, points, chunk, [&](size_t point, const Location& at) { leaves[point] = at.leaf; });
    });
    return leaves;
}

// What lies clear of an empty leaf's planes is convex and holds no surface, so one ray answers for all of it.
std::vector<int8_t> classify(Job& job, const Tree& tree, std::span<const Vec3> points, double tolerance,
                             std::span<std::atomic<int8_t>> labels) {
    std::vector<int8_t> sides(points.size());
    const Aabb near = tree.bounds[0].grown(tolerance);
    job.run("classifying", points.size(), kGrain, [&](const Job::Chunk& chunk) {
        Prober prober(tree);
        locate(tree, points, chunk, [&](size_t number, const Location& at) {
            const Vec3 point = points[number];
            if (!near.overlaps({point, point})) {
                sides[number] = 1;
            } else if (at.clearance <= tolerance || tree.nodes[at.leaf].count > 0) {
                sides[number] = prober.touches(point, tolerance) ? int8_t{0} : prober.side_of(point);
            } else {
                std::atomic<int8_t>& label = labels[at.leaf];
                if (label.load(std::memory_order_relaxed) == 0)
                    label.store(prober.side_of(point), std::memory_order_relaxed);
                sides[number] = label.load(std::memory_order_relaxed);
            }
        });
    });
    return sides;
}

Hits cast(Job& job, const Tree& tree, std::span<const Vec3> origins, std::span<const Vec3> directions,
          double start, double end) {
    Hits hits{std::vector(origins.size(), kInfinity), std::vector(origins.size(), kNone)};
    job.run("casting", origins.size(), kGrain, [&](const Job::Chunk& chunk) {
        RayWalk walk(tree);
        std::vector<std::pair<spatial::HitTriangle, int32_t>> met;  // Each with its face.
        for (size_t ray = chunk.begin; ray < chunk.end; ++ray) {
            if (directions[ray] == Vec3{}) continue;
            spatial::Ray line(origins[ray], directions[ray], start, end);
            met.clear();
            walk.run(line.origin, line.direction, line.far, [&](int32_t triangle) {
                const auto hit = meet(tree, line, triangle);
                if (!hit) return;
                const spatial::HitTriangle struck{hit->t, upright(tree, triangle), tree.precision[triangle]};
                met.emplace_back(struck, tree.faces[triangle]);
                const auto [a, b, c] = struck.corners;
                const Vec3 normal = cross(b - a, c - a);
                const double slant = length(normal) / std::abs(dot(normal, line.direction));
                line.far = std::fmin(line.far, hit->t * (1 + tolerance::kRounding) + tree.widest_gap * slant);
            });
            if (met.empty()) continue;
            // Of the faces that are coplanar with the nearest, or meet it at the hit, the last wins.
            const spatial::HitTriangle nearest =
                std::ranges::min(met, {}, [](const auto& one) { return one.first.t; }).first;
            hits.t[ray] = nearest.t;
            for (const auto& [struck, face] : met) {
                if (face > hits.faces[ray] && (struck.t <= nearest.t * (1 + tolerance::kRounding) ||
                                               spatial::are_flush(line, nearest, struck)))
                    hits.faces[ray] = face;
            }
        }
    });
    return hits;
}

}  // namespace planecut::bsp
