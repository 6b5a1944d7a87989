// A convex body, and the gap between it and a triangle.
//
// A body is its centre, plus any part from -1 to 1 of each of its arms, plus a ball. No arms make a point or
// a sphere, one a capsule, three a box and more a prism. Only a body of at most one arm may have a ball.
#pragma once

#include "bsp/tree.hpp"

namespace planecut::motion {

// A plane that parts a body from a triangle. The gap is negative if they overlap.
struct Contact {
    double gap;
    Vec3 normal;  // Toward the body.
    int32_t triangle;
    bool is_face;  // The normal is the triangle's own, or its opposite.
};

// As `normalized`, but by division, which gives an axis exactly.
inline Vec3 unit(Vec3 way) {
    const double size = length(way);
    return size > 0 ? Vec3{way.x / size, way.y / size, way.z / size} : Vec3{};
}

// A triangle of a tree, or in 2D a segment.
struct Obstacle {
    Obstacle(const bsp::Tree& tree, int32_t number);

    [[nodiscard]] Vec3 edge(int from) const { return corners[(from + 1) % 3] - corners[from]; }
    // Whether the point lies over or under the triangle, and farther than `margin` from its sides.
    [[nodiscard]] bool faces(Vec3 point, double margin = 0) const;
    // Its part of the winding number at a point: toward -1/2 just in front, and +1/2 just behind.
    [[nodiscard]] double winding(Vec3 point) const;

    bsp::Triangle corners;
    Vec3 normal{};
    int32_t triangle;
    int edges;
};

class Body {
  public:
    void assign(const bsp::Tree& tree, std::span<const Vec3> arms, double ball);

    // How far the body reaches from its centre along a unit vector.
    [[nodiscard]] double reach(Vec3 way) const {
        double sum = radius;
        for (const Vec3 arm : arms_) sum += std::abs(dot(way, arm));
        return sum;
    }

    // The better of the two planes with this unit normal or its opposite.
    [[nodiscard]] Contact along(Vec3 normal, Vec3 centre, const Obstacle& obstacle) const;

    // The plane with the widest gap, which is the distance or, if negative, the depth. Beside an edge or
    // corner a body with no ball gets less than its distance, but the right sign.
    [[nodiscard]] Contact contact(Vec3 centre, const Obstacle& obstacle) const;

    // Whether the plane of one of its sides parts it from the triangle all along a move. Much cheaper than a
    // contact, and true of most triangles near a body with many sides.
    [[nodiscard]] bool passes(Vec3 start, Vec3 move, const Obstacle& obstacle) const;

    double radius = 0;
    double slop = 0, skin = 0, floor = 0, lip = 0, ledge = 0;  // See tolerances.hpp.
    Vec3 extent{};
    std::vector<Vec3> sides;  // The normals of its flat sides.
    bool thin = false;

  private:
    // A point of the corner, edge or side that reaches farthest along a unit vector: one near `wish`. Both
    // are from the centre.
    [[nodiscard]] Vec3 support(Vec3 way, Vec3 wish) const;

    std::span<const Vec3> arms_;
    std::vector<Vec3> headings_;  // The arms as unit vectors.
    std::vector<double> side_reaches_;
};

}  // namespace planecut::motion
