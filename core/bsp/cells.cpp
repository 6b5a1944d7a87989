#include "bsp/cells.hpp"

#include <algorithm>

#include "bsp/polygon.hpp"

namespace planecut::bsp {
namespace {

struct Wall {
    int32_t node, count;
};

// Walls that meet have the very same points there, so the surface is closed and volumes add up.
struct Polyhedron {
    std::vector<Wall> walls;
    std::vector<Vec3> points;

    void close_wall(int32_t node, size_t start) {
        if (points.size() >= start + 3) {
            walls.push_back({node, static_cast<int32_t>(points.size() - start)});
        } else {
            points.resize(start);
        }
    }
};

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
            share(std::span(solid.points).subspan(first, wall.count),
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
            const double above = plane.height(from);
            return rim->emplace_back(from + (to - from) * (above / (above - plane.height(to))));
        }
        static Vec3 along(Vec3 corner, int /*sign*/) { return corner; }
    };

    static unsigned reach(std::span<const int> signs) {
        unsigned sides = kNeither;
        for (const int sign : signs) sides |= reach_of(sign);
        return sides;
    }

    void share(std::span<const Vec3> wall, std::span<const int> signs, int32_t node,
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

void record(const Polyhedron& solid, int32_t node, Cells& cells) {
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
        cells.wall_nodes.push_back(wall.node);
        cells.point_counts.push_back(wall.count);
    }
    for (const Vec3 point : solid.points)
        mean = mean + (point - apex) * (1.0 / static_cast<double>(solid.points.size()));
    cells.nodes.push_back(node);
    cells.wall_counts.push_back(static_cast<int32_t>(solid.walls.size()));
    cells.volumes.push_back(volume / 6);
    cells.centres.push_back(apex +
                            (volume > std::numeric_limits<double>::min() ? moment * (0.25 / volume) : mean));
    cells.points.insert(cells.points.end(), solid.points.begin(), solid.points.end());
}

// Joins convex pieces across a node's plane, where their union is convex.
class Merger {
  public:
    Merger(const Tree& tree, const Aabb& box, double gap)
        : tree_(tree),
          box_(box),
          rounding_(rounding_of({box.low, box.high, box.high})),
          gap_(gap + rounding_) {}

    struct Solid {
        Polyhedron shape;
        int32_t node;
        bool is_taken = false;
    };

    std::vector<Solid> merged(int32_t node, std::vector<Solid> fronts, std::vector<Solid> backs) const {
        std::vector<Contact> behind;
        for (Solid& back : backs)
            if (Contact contact = contact_of(back, node); !contact.box.empty())
                behind.push_back(std::move(contact));
        for (Solid& front : fronts) {
            const Contact own = contact_of(front, node);
            for (const Contact& other : behind) {
                if (!own.box.overlaps(other.box) || other.solid->is_taken || !holds(own, other) ||
                    !holds(other, own))
                    continue;
                front = {joined({&front.shape, &other.solid->shape}, node), node};
                other.solid->is_taken = true;
                break;
            }
        }
        for (Solid& back : backs)
            if (!back.is_taken) fronts.push_back(std::move(back));
        return fronts;
    }

  private:
    // A piece's wall in the node's plane, and the walls round it. A union is convex if it is so there.
    struct Contact {
        Solid* solid;
        Aabb box;
        std::vector<Plane> planes;
        std::vector<Vec3> points;
    };

    template <class Visit>
    static void for_each_wall(const Polyhedron& shape, const Visit& visit) {
        for (size_t first = 0; const Wall& wall : shape.walls)
            visit(wall.node,
                  std::span(shape.points).subspan(std::exchange(first, first + wall.count), wall.count));
    }

    // Facing out of the piece.
    [[nodiscard]] Plane plane_of(int32_t node, std::span<const Vec3> wall) const {
        const int axis = ~node / 2;
        const Plane plane = node >= 0
                                ? tree_.nodes[node].plane
                                : Plane{unit_along(axis), -(~node % 2 == 0 ? box_.low : box_.high)[axis]};
        return dot(vector_area(wall), plane.normal) < 0 ? -plane : plane;
    }

    Contact contact_of(Solid& solid, int32_t node) const {
        Contact contact{&solid, {}, {}, {}};
        for_each_wall(solid.shape, [&](int32_t own, std::span<const Vec3> wall) {
            if (own == node) contact.box.add(Aabb::around(wall));
        });
        if (contact.box.empty()) return contact;
        const auto is_on = [&](Vec3 point) {
            return std::abs(tree_.nodes[node].plane.height(point)) <= gap_;
        };
        for_each_wall(solid.shape, [&](int32_t own, std::span<const Vec3> wall) {
            if (own == node || std::ranges::none_of(wall, is_on)) return;
            // A wall as thin as rounding has no outside to speak of.
            const Aabb box = Aabb::around(wall);
            if (length(vector_area(wall)) > 4 * rounding_ * length(box.high - box.low))
                contact.planes.push_back(plane_of(own, wall));
            contact.points.insert(contact.points.end(), wall.begin(), wall.end());
        });
        return contact;
    }

    [[nodiscard]] bool holds(const Contact& one, const Contact& other) const {
        return !one.planes.empty() && std::ranges::all_of(one.planes, [&](const Plane& plane) {
            return std::ranges::all_of(other.points, [&](Vec3 point) { return plane.height(point) <= gap_; });
        });
    }

    // Without the wall between them, and with walls that go on in one plane made one.
    [[nodiscard]] Polyhedron joined(std::array<const Polyhedron*, 2> shapes, int32_t node) const {
        struct OpenWall {
            int32_t node;
            Plane plane;
            Polygon points;
        };
        Polyhedron whole;
        const auto put = [&](int32_t own, std::span<const Vec3> wall) {
            whole.points.insert(whole.points.end(), wall.begin(), wall.end());
            whole.close_wall(own, whole.points.size() - wall.size());
        };
        const auto is_on = [&](const Plane& plane) {
            return [this, plane](Vec3 point) { return std::abs(plane.height(point)) <= 4 * rounding_; };
        };
        std::vector<OpenWall> open;
        for (const Polyhedron* shape : shapes) {
            for_each_wall(*shape, [&](int32_t own, std::span<const Vec3> wall) {
                if (own == node) return;
                if (std::ranges::none_of(wall, is_on(tree_.nodes[node].plane))) return put(own, wall);
                const Plane plane = plane_of(own, wall);
                const auto same = std::ranges::find_if(open, [&](const OpenWall& other) {
                    return dot(plane.normal, other.plane.normal) > 0 &&
                           std::ranges::all_of(wall, is_on(other.plane));
                });
                if (same == open.end()) return open.push_back({own, plane, {wall.begin(), wall.end()}});
                same->points.insert(same->points.end(), wall.begin(), wall.end());
            });
        }
        for (OpenWall& wall : open)
            put(wall.node, hull_of(std::move(wall.points), wall.plane.normal, rounding_));
        return whole;
    }

    const Tree& tree_;
    Aabb box_;
    double rounding_, gap_;
};

}  // namespace

Cells merged_cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> wishes,
                      double gap) {
    const Cells leaves = cells_of(job, tree, box, wishes, {});
    std::vector<std::vector<Merger::Solid>> solids(tree.nodes.size());
    for (size_t cell = 0, wall = 0, point = 0; cell < leaves.nodes.size(); ++cell) {
        Polyhedron shape;
        for (int32_t count = 0; count < leaves.wall_counts[cell]; ++count, ++wall) {
            shape.walls.push_back({leaves.wall_nodes[wall], leaves.point_counts[wall]});
            for (int32_t corner = 0; corner < leaves.point_counts[wall]; ++corner)
                shape.points.push_back(leaves.points[point++]);
        }
        solids[leaves.nodes[cell]].push_back({std::move(shape), leaves.nodes[cell]});
    }
    const Merger merger(tree, box, gap);
    for (auto number = static_cast<int32_t>(tree.nodes.size()); number-- > 0;) {
        job.poll();
        if (const Node& node = tree.nodes[number]; !node.is_leaf())
            solids[number] =
                merger.merged(number, std::move(solids[node.front]), std::move(solids[node.back]));
    }
    Cells cells;
    for (const Merger::Solid& solid : solids[0]) record(solid.shape, solid.node, cells);
    return cells;
}

Cells cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> wishes,
               std::span<const Aabb> trims) {
    Cells cells;
    Slicer slicer(rounding_of({box.low, box.high, box.high}));
    std::vector<std::pair<int32_t, Polyhedron>> stack;
    stack.emplace_back(0, polyhedron_of(box));
    for (size_t step = 1; !stack.empty(); ++step) {
        if (step % 1024 == 0) job.poll();
        auto [number, solid] = std::move(stack.back());
        stack.pop_back();
        if (solid.walls.empty()) continue;
        const Node& node = tree.nodes[number];
        if ((wishes[number] & kCell) != 0)
            record(trims.empty() ? solid : slicer.trim(solid, trims[number]), number, cells);
        if ((wishes[number] & kBelow) == 0 || node.is_leaf()) continue;
        auto parts = slicer.slice(std::move(solid), node.plane, number);
        stack.emplace_back(node.back, std::move(parts[1]));
        stack.emplace_back(node.front, std::move(parts[0]));
    }
    return cells;
}

}  // namespace planecut::bsp
