#include "bsp/merging.hpp"

#include <algorithm>

#include "bsp/polygon.hpp"

namespace planecut::bsp {
namespace {

// Joins convex pieces across a node's plane, where their union is convex.
class Merger {
  public:
    Merger(const Tree& tree, const Aabb& box, double gap)
        : tree_(tree), box_(box), rounding_(rounding_of(box)), gap_(gap + rounding_) {}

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

Cells merged_cells_of(Job& job, const Tree& tree, const Aabb& box, std::span<const uint8_t> requests,
                      double gap) {
    std::vector<std::vector<Merger::Solid>> solids(tree.nodes.size());
    for_each_cell(job, tree, box, requests,
                  [&](int32_t leaf, const Polyhedron& shape) { solids[leaf].push_back({shape, leaf}); });
    const Merger merger(tree, box, gap);
    for (auto number = static_cast<int32_t>(tree.nodes.size()); number-- > 0;) {
        job.poll();
        if (const Node& node = tree.nodes[number]; !node.is_leaf())
            solids[number] =
                merger.merged(number, std::move(solids[node.front]), std::move(solids[node.back]));
    }
    Cells cells;
    for (const Merger::Solid& solid : solids[0]) cells.add(solid.shape, solid.node);
    return cells;
}

}  // namespace planecut::bsp
