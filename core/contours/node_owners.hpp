// Which of some triangles that do not overlap holds each node of a lattice: a rasteriser, four nodes at a
// time.
#pragma once

#include <array>
#include <vector>

#include "base/index_table.hpp"
#include "base/lanes.hpp"
#include "contours/lattice.hpp"

namespace planecut::contours {

struct Owner {
    int32_t patch = kNone, triangle = kNone;
};

class NodeOwners {
  public:
    static constexpr float kCrack = 1.0F / 16;  // In cells: more than can lie between neighbours.

    // Its three lanes give about how far a node is inside each side, in cells.
    struct Triangle {
        Triangle(Owner given, Vec2 a, Vec2 b, Vec2 c) : owner(given) {
            const auto lanes = [](double first, double second, double third) {
                return Float4{static_cast<float>(first), static_cast<float>(second),
                              static_cast<float>(third), 0};
            };
            x = lanes(a.x, b.x, c.x), y = lanes(a.y, b.y, c.y);
            per_x = lanes(a.y - b.y, b.y - c.y, c.y - a.y), per_y = lanes(b.x - a.x, c.x - b.x, a.x - c.x);
            const Float4 scale = static_cast<float>(std::copysign(1.0, cross(b - a, c - a))) /
                                 (magnitude(per_x) + magnitude(per_y) + 0x1p-60F);
            per_x *= scale, per_y *= scale;
        }

        Owner owner;
        Float4 x, y, per_x, per_y;
    };

    explicit NodeOwners(const NodeBox& box)
        : groups_box_{box.left / 4, box.top, (box.right + 3) / 4, box.bottom} {}

    // A node goes to the triangle that it is farthest inside, or less than a crack outside.
    void offer(const Triangle& triangle, const NodeBox& box) {
        const Int4 patch = splat(triangle.owner.patch), number = splat(triangle.owner.triangle);
        for (int left = box.left / 4 * 4; left < box.right; left += 4) {
            const Int4 columns = kLanes + left, is_within = (columns >= box.left) & (columns < box.right);
            const auto across = [&](int side) {
                return (to_floats(columns) - triangle.x[side]) * triangle.per_x[side];
            };
            const std::array sides{across(0), across(1), across(2)};
            for (int row = box.top; row < box.bottom; ++row) {
                const Float4 down = (static_cast<float>(row) - triangle.y) * triangle.per_y;
                const Float4 inside =
                    lesser(lesser(sides[0] + down[0], sides[1] + down[1]), sides[2] + down[2]);
                Group& group = groups_[groups_box_.place(left / 4, row)];
                const Int4 wins = is_within & (inside > group.inside);
                group = {wins ? inside : group.inside, wins ? patch : group.patches,
                         wins ? number : group.triangles};
            }
        }
    }

    [[nodiscard]] Owner at(int column, int row) const {
        const Group& group = groups_[groups_box_.place(column / 4, row)];
        return {group.patches[column % 4], group.triangles[column % 4]};
    }

  private:
    // Four nodes in a row.
    struct Group {
        Float4 inside = splat(-kCrack);
        Int4 patches = splat(kNone), triangles = splat(kNone);
    };

    NodeBox groups_box_;
    std::vector<Group> groups_ = std::vector<Group>(groups_box_.size());
};

}  // namespace planecut::contours
