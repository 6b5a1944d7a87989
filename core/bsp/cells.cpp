#include "bsp/cells.hpp"

#include <algorithm>

#include "bsp/polygon.hpp"

namespace planecut::bsp {
namespace {

Polyhedron polyhedron_of(const Aabb& box) {
    Polyhedron solid;
    for (int wall = 0; wall < 6; ++wall) {
        const int axis = wall / 2, high = wall % 2;
        for (int corner = 0; corner < 4; ++corner) {
            std::array<int, 3> ends{};
            ends[axis] = high;
            ends[(axis + 2 - high) % 3] = (corner + 1) / 2 % 2;
            ends[(axis + 1 + high) % 3] = corner / 2;
            const auto at = [&](int along) { return (ends[along] == 0 ? box.low : box.high)[along]; };
            solid.points.push_back({at(0), at(1), at(2)});
        }
        solid.close_wall(~wall, solid.points.size() - 4);
    }
    return solid;
}

class Slicer {
  public:
    explicit Slicer(double rounding) : rounding_(rounding) {}

    // The parts in front of a node's plane and behind it.
    std::array<Polyhedron, 2> slice(Polyhedron solid, const Plane& plane, int32_t node) {
        plane_ = plane;
        signs_.clear();
        rim_.clear();
        for (const Vec3 point : solid.points) {
            const double height = plane.height(point);
            signs_.push_back(height > rounding_ ? 1 : height < -rounding_ ? -1 : 0);
            if (signs_.back() == 0) rim_.push_back(point);
        }
        std::array<Polyhedron, 2> parts;
        if (const unsigned sides = reach(signs_); sides != kBoth) {
            parts[sides == kNegative ? 1 : 0] = std::move(solid);
            return parts;
        }
        for (Polyhedron& part : parts) {
            part.points.reserve(solid.points.size() + 12);
            part.walls.reserve(solid.walls.size() + 1);
        }
        size_t first = 0;
        for (const Wall& wall : solid.walls) {
            distribute(std::span(solid.points).subspan(first, wall.count),
                       std::span(signs_).subspan(first, wall.count), wall.node, parts);
            first += wall.count;
        }
        rim_ = hull_of(std::move(rim_), plane.normal);
        parts[0].points.insert(parts[0].points.end(), rim_.rbegin(), rim_.rend());
        parts[1].points.insert(parts[1].points.end(), rim_.begin(), rim_.end());
        for (Polyhedron& part : parts) part.close_wall(node, part.points.size() - rim_.size());
        return parts;
    }

    Polyhedron trim(Polyhedron solid, const Aabb& box) {
        for (int axis = 0; axis < 3; ++axis) {
            solid = std::move(slice(std::move(solid), {unit_along(axis), -box.low[axis]}, ~(2 * axis))[0]);
            solid =
                std::move(slice(std::move(solid), {unit_along(axis), -box.high[axis]}, ~(2 * axis + 1))[1]);
        }
        return solid;
    }

  private:
    struct RimKnife {
        Plane plane;
        std::vector<Vec3>* rim;

        // From the end in front, so that both walls on an edge get one point.
        [[nodiscard]] Vec3 crossing(Vec3 from, Vec3 to) const {
            if (plane.height(from) < 0) std::swap(from, to);
            return rim->emplace_back(plane.crossing(from, to));
        }
        static Vec3 along(Vec3 corner, int /*sign*/) { return corner; }
    };

    static unsigned reach(std::span<const int> signs) {
        unsigned sides = kNeither;
        for (const int sign : signs) sides |= reach_of(sign);
        return sides;
    }

    void distribute(std::span<const Vec3> wall, std::span<const int> signs, int32_t node,
                    std::array<Polyhedron, 2>& parts) {
        const std::array starts{parts[0].points.size(), parts[1].points.size()};
        const unsigned sides = reach(signs);
        if (sides == kBoth) {
            split(wall, signs, RimKnife{plane_, &rim_}, parts[0].points, parts[1].points);
        } else if (sides != kNeither) {
            auto& points = parts[sides == kNegative ? 1 : 0].points;
            points.insert(points.end(), wall.begin(), wall.end());
        }
        parts[0].close_wall(node, starts[0]);
        parts[1].close_wall(node, starts[1]);
    }

    double rounding_;
    Plane plane_{};
    std::vector<int> signs_;
    std::vector<Vec3> rim_;
};

}  // namespace

void Cells::add(const Polyhedron& solid, int32_t node) {
    if (solid.walls.empty()) return;
    const Vec3 apex = solid.points[0];
    Vec3 moment{}, mean{};
    double volume = 0;
    const Vec3* wall_points = solid.points.data();
    for (const Wall& wall : solid.walls) {
        for (int32_t corner = 2; corner < wall.count; ++corner) {
            const Vec3 a = wall_points[0] - apex, b = wall_points[corner - 1] - apex,
                       c = wall_points[corner] - apex;
            const double part = std::max(dot(a, cross(b, c)), 0.0);
            volume += part;
            moment = moment + (a + b + c) * part;
        }
        wall_points += wall.count;
        wall_nodes.push_back(wall.node);
        point_counts.push_back(wall.count);
    }
    for (const Vec3 point : solid.points)
        mean = mean + (point - apex) * (1.0 / static_cast<double>(solid.points.size()));
    nodes.push_back(node);
    wall_counts.push_back(static_cast<int32_t>(solid.walls.size()));
    volumes.push_back(volume / 6);
    centres.push_back(apex + (volume > std::numeric_limits<double>::min() ? moment * (0.25 / volume) : mean));
    points.insert(points.end(), solid.points.begin(), solid.points.end());
}

void for_each_cell(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
                   const std::function<void(int32_t, const Polyhedron&)>& visit) {
    Slicer slicer(rounding_of(box));
    std::vector<std::pair<int32_t, Polyhedron>> stack;
    stack.emplace_back(0, polyhedron_of(box));
    for (size_t step = 1; !stack.empty(); ++step) {
        if (step % 1024 == 0) job.poll();
        auto [number, solid] = std::move(stack.back());
        stack.pop_back();
        if (solid.walls.empty()) continue;
        const Node& node = tree.nodes[number];
        if ((requests[number] & kCell) != 0) visit(number, solid);
        if ((requests[number] & kBelow) == 0 || node.is_leaf()) continue;
        auto parts = slicer.slice(std::move(solid), node.plane, number);
        stack.emplace_back(node.back, std::move(parts[1]));
        stack.emplace_back(node.front, std::move(parts[0]));
    }
}

Cells cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
               std::span<const Aabb> trims) {
    Cells cells;
    Slicer slicer(rounding_of(box));
    for_each_cell(job, tree, box, requests, [&](int32_t node, const Polyhedron& solid) {
        cells.add(trims.empty() ? solid : slicer.trim(solid, trims[node]), node);
    });
    return cells;
}

}  // namespace planecut::bsp
