// The shadow-volume tree of a light in the plane.
//
// Its nodes are rays from the light and its leaves the wedges between them, each with its nearest blocker.
// Rays have an order, so the tree is a balanced search tree, and blockers may come in any order and cross.
// Rays are compared exactly, so no light slips between segments that share an end.
#pragma once

#include <map>
#include <optional>

#include "bsp/tree.hpp"

namespace planecut::bsp {

using Segment = std::array<Vec2, 2>;

class ShadowWedges {
  public:
    explicit ShadowWedges(Vec2 light);

    void add(const Segment& segment);
    // A 2D tree's segments, nearest first and without the subtrees that are in shadow by then.
    void add(const Tree& tree);

    [[nodiscard]] bool reaches(Vec2 point, double tolerance) const;
    // The lit stretches of a segment, as fractions of it in ascending order.
    [[nodiscard]] std::vector<Vec2> lit_parts(const Segment& segment) const;
    // The lit region's border, anticlockwise from one ray to another. Every wedge must have a blocker.
    [[nodiscard]] std::vector<Vec2> outline(Vec2 first, Vec2 last) const;

  private:
    // A segment that runs anticlockwise round the light.
    struct Blocker {
        Segment ends, rays;
        double rounding;

        [[nodiscard]] double fraction_at(Vec2 ray) const;
        [[nodiscard]] double depth_of(Vec2 offset) const;
    };
    struct ByAngle {
        bool operator()(Vec2 a, Vec2 b) const;
    };
    using Wedges = std::map<Vec2, int32_t, ByAngle>;  // From each wedge's first ray to its blocker.

    [[nodiscard]] std::optional<Blocker> blocker_of(Segment segment) const;
    [[nodiscard]] Wedges::const_iterator wedge_at(Vec2 ray) const;
    [[nodiscard]] Wedges::const_iterator after(Wedges::const_iterator wedge) const;
    template <class Visit>
    bool lit_wedges(const Blocker& blocker, bool flush_is_lit, const Visit& visit) const;
    void assign(Vec2 from, Vec2 to, int32_t blocker);
    [[nodiscard]] bool hides(const Aabb& box) const;

    Vec2 light_;
    std::vector<Blocker> blockers_;
    Wedges wedges_;  // The four axes are always rays, so no wedge is wider than a right angle.
};

}  // namespace planecut::bsp
