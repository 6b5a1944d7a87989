#include "bsp/portals.hpp"

#include "bsp/polygon.hpp"

namespace planecut::bsp {
namespace {

constexpr size_t kGrain = 64;
constexpr double kSameArea = 1e-9;

class PortalCutter {
  public:
    PortalCutter(const Tree& tree, const Aabb& box, std::span<const uint8_t> blocks)
        : tree_(tree),
          box_(box),
          blocks_(blocks),
          rounding_(4 * rounding_of(box)),
          parents_(tree.nodes.size(), kNone) {
        for (int32_t number = 0; const Node& node : tree.nodes) {
            if (!node.is_leaf()) parents_[node.front] = parents_[node.back] = number;
            ++number;
        }
    }

    void add_portals(int32_t number, Boundaries& found) const {
        if (tree_.nodes[number].is_leaf()) return;
        between_leaves(number, window_of(number), [&](int32_t front, int32_t back, Polygon polygon) {
            for (const Polygon& opening : openings_in(tree_.nodes[number], std::move(polygon)))
                record({front, back, number, kNone, 0, 0}, opening, found);
        });
    }

    void add_triangles(int32_t number, Boundaries& found) const {
        const Node& node = tree_.nodes[number];
        for (const Fragment& fragment : tree_.fragments_of(node)) {
            const auto keep = [&](int32_t front, int32_t back, const Polygon& part) {
                record({front, back, number, fragment.triangle, 0, 0}, part, found);
            };
            Polygon whole = polygon_of(tree_.corners_of(fragment));
            node.is_leaf() ? keep(number, number, whole) : between_leaves(number, std::move(whole), keep);
        }
    }

  private:
    static void record(Boundary item, const Polygon& polygon, Boundaries& found) {
        item.first = static_cast<int32_t>(found.points.size());
        item.count = static_cast<int32_t>(polygon.size());
        found.items.push_back(item);
        found.points.insert(found.points.end(), polygon.begin(), polygon.end());
    }

    [[nodiscard]] Polygon polygon_of(std::span<const Vec3> corners) const {
        if (tree_.dimensions == 3) return {corners.begin(), corners.end()};
        const Vec3 up{0, 0, box_.high.z};
        return {corners[0], corners[1], corners[1] + up, corners[0] + up};
    }

    // The part of a node's plane that lies in its cell.
    [[nodiscard]] Polygon window_of(int32_t number) const {
        const Plane& plane = tree_.nodes[number].plane;
        const int axis = longest_axis(abs(plane.normal)), u = (axis + 1) % 3, v = (axis + 2) % 3;
        Polygon window;
        for (int corner = 0; corner < 4; ++corner) {
            const Vec3 foot = unit_along(u) * (corner == 1 || corner == 2 ? box_.high : box_.low)[u] +
                              unit_along(v) * (corner >= 2 ? box_.high : box_.low)[v];
            window.push_back(foot - unit_along(axis) * (plane.height(foot) / plane.normal[axis]));
        }
        if (plane.normal[axis] < 0) std::ranges::reverse(window);
        window = halves_of(std::move(window), {unit_along(axis), -box_.low[axis]}, rounding_)[0];
        window = halves_of(std::move(window), {unit_along(axis), -box_.high[axis]}, rounding_)[1];
        for (int32_t child = number; parents_[child] != kNone; child = parents_[child]) {
            const Node& parent = tree_.nodes[parents_[child]];
            window = std::move(halves_of(std::move(window), parent.plane, rounding_)[parent.back == child]);
        }
        return window;
    }

    // The parts of a polygon by the leaves of a subtree that lies on one `side` of it.
    [[nodiscard]] auto by_leaf(int32_t root, Polygon polygon, Vec3 side) const {
        std::vector<std::pair<int32_t, Polygon>> pending, parts;
        pending.emplace_back(root, std::move(polygon));
        while (!pending.empty()) {
            auto [number, part] = std::move(pending.back());
            pending.pop_back();
            if (part.empty()) continue;
            const Node& node = tree_.nodes[number];
            if (node.is_leaf()) {
                parts.emplace_back(number, std::move(part));
                continue;
            }
            auto halves = halves_of(part, node.plane, rounding_);
            if (halves[0].empty() && halves[1].empty())
                halves[dot(side, node.plane.normal) < 0 ? 1 : 0] = std::move(part);
            pending.emplace_back(node.back, std::move(halves[1]));
            pending.emplace_back(node.front, std::move(halves[0]));
        }
        return parts;
    }

    template <class Visit>
    void between_leaves(int32_t number, Polygon polygon, const Visit& visit) const {
        const Node& node = tree_.nodes[number];
        for (auto& [front, part] : by_leaf(node.front, std::move(polygon), node.plane.normal)) {
            for (auto& [back, rest] : by_leaf(node.back, std::move(part), node.plane.normal * -1))
                visit(front, back, std::move(rest));
        }
    }

    // Takes a convex cover away from convex pieces. What sticks out by no more than `gap` is covered.
    static void subtract(std::vector<Polygon>& pieces, Polygon cover, Vec3 normal, double gap) {
        if (dot(cross(cover[1] - cover[0], cover[2] - cover[0]), normal) < 0) std::ranges::reverse(cover);
        std::vector<Polygon> left;
        for (Polygon& piece : pieces) {
            const size_t before = left.size();
            Polygon inside = piece;
            for (size_t side = 0; side < cover.size() && !inside.empty(); ++side) {
                const Vec3 outward = unit_cross(cover[(side + 1) % cover.size()] - cover[side], normal);
                auto halves = halves_of(inside, Plane::through(cover[side], outward), gap);
                if (halves[0].empty()) continue;
                left.push_back(std::move(halves[0]));
                inside = std::move(halves[1]);
            }
            if (!inside.empty()) continue;
            left.resize(before);
            left.push_back(std::move(piece));
        }
        pieces = std::move(left);
    }

    [[nodiscard]] std::vector<Polygon> openings_in(const Node& node, Polygon polygon) const {
        const Aabb near = Aabb::around(polygon).grown(node.thickness + rounding_);
        std::vector<Polygon> pieces{std::move(polygon)};
        const auto is_near = [&](const Aabb& box) { return !pieces.empty() && near.overlaps(box); };
        tree_.own_triangles(node, is_near, [&](int32_t triangle) {
            const Triangle& corners = tree_.triangles[triangle];
            if (blocks_[triangle] == 0 || !is_near(Aabb::around(corners))) return;
            subtract(pieces, polygon_of(corners), node.plane.normal, node.thickness + rounding_);
        });
        if (pieces.size() < 2) return pieces;
        Polygon points;
        double area = 0;
        for (const Polygon& piece : pieces) {
            points.insert(points.end(), piece.begin(), piece.end());
            area += length(vector_area(piece));
        }
        Polygon hull = hull_of(std::move(points), node.plane.normal, rounding_);
        if (hull.size() >= 3 && length(vector_area(hull)) <= area * (1 + kSameArea)) return {std::move(hull)};
        return pieces;
    }

    const Tree& tree_;
    Aabb box_;
    std::span<const uint8_t> blocks_;
    double rounding_;
    std::vector<int32_t> parents_;
};

}  // namespace

Boundaries boundaries_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> blocks,
                         bool with_triangles) {
    const PortalCutter cutter(tree, box, blocks);
    std::vector<Boundaries> parts(Job::chunk_count(tree.nodes.size(), kGrain));
    job.run("finding portals", tree.nodes.size(), kGrain, [&](const Job::Chunk& chunk) {
        for (size_t node = chunk.begin; node < chunk.end; ++node) {
            job.poll();
            cutter.add_portals(static_cast<int32_t>(node), parts[chunk.number]);
            if (with_triangles) cutter.add_triangles(static_cast<int32_t>(node), parts[chunk.number]);
        }
    });
    Boundaries all;
    for (Boundaries& part : parts) {
        if (all.points.size() + part.points.size() > INT32_MAX) throw LimitExceeded("corners");
        for (Boundary& item : part.items) item.first += static_cast<int32_t>(all.points.size());
        all.items.insert(all.items.end(), part.items.begin(), part.items.end());
        all.points.insert(all.points.end(), part.points.begin(), part.points.end());
        part = {};
    }
    return all;
}

}  // namespace planecut::bsp
