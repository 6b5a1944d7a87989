// Polygons, and the edges at which two of them meet. That needs neither welding nor a consistent winding.
#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/in_order.hpp"
#include "base/vec.hpp"

namespace planecut::smoothing {

constexpr size_t kGrain = size_t{1} << 13U;

// A side goes by the number of the corner that it leaves.
struct Polygons {
    std::span<const Vec3> vertices;
    std::span<const int32_t> corners;
    std::span<const int64_t> offsets;
    std::span<const int32_t> parts;  // Faces of different parts never meet smoothly.

    [[nodiscard]] size_t size() const { return parts.size(); }
    [[nodiscard]] int32_t begin(size_t face) const { return static_cast<int32_t>(offsets[face]); }
    [[nodiscard]] int32_t end(size_t face) const { return static_cast<int32_t>(offsets[face + 1]); }
    [[nodiscard]] auto corners_of(size_t face) const { return std::views::iota(begin(face), end(face)); }
    // Which corner it is is a toss-up, so these take no branch.
    [[nodiscard]] int32_t before(size_t face, int32_t corner) const {
        return corner - 1 + (end(face) - begin(face)) * static_cast<int32_t>(corner == begin(face));
    }
    [[nodiscard]] int32_t after(size_t face, int32_t corner) const {
        return corner + 1 - (end(face) - begin(face)) * static_cast<int32_t>(corner + 1 == end(face));
    }
};

struct Side {
    int32_t face, number;
};

// What lies across a side. With nothing there, it is the side itself.
struct Hinge {
    static constexpr float kOpen = 4;  // The turn on a border.

    Side across;
    int32_t partner;  // The corner there that is at the vertex which this side leaves.
    float turn;       // The distance between the unit normals: nearly their angle, in radians.
};

struct HingedMesh {
    HingedMesh(Job& job, const Polygons& given);

    [[nodiscard]] std::span<const Hinge> hinges_of(size_t face) const {
        return {hinges.data() + polygons.begin(face), hinges.data() + polygons.end(face)};
    }
    // Calls `visit(corner, turn)` with the greater turn of the hinges at each corner, of those that `count`.
    template <class Count, class Visit>
    void each_turn(size_t face, const Count& count, const Visit& visit) const {
        const auto turn_at = [&](const Hinge& hinge) { return count(hinge) ? hinge.turn : 0; };
        float before = turn_at(hinges_of(face).back());
        for (const int32_t corner : polygons.corners_of(face)) {
            const float after = turn_at(hinges[corner]);
            visit(corner, greater(before, after));
            before = after;
        }
    }
    // For each face, the first of those that hang together with it by hinges that turn less.
    [[nodiscard]] std::vector<int32_t> joined_below(Job& job, float turn) const;
    // Leaves nothing across the side.
    void open(Side side) { hinges[side.number] = {side, side.number, Hinge::kOpen}; }

    Polygons polygons;
    Buffer<int32_t> welded;  // For each corner, the first vertex at its position.
    Buffer<float> angles;    // Zero at a corner whose side has no length: the next has its angle.
    Buffer<Hinge> hinges;    // Of each side. One without length joins its own two corners.
    Buffer<Vec3> normals;    // Zero for a face without area, which meets no other.
    Buffer<double> areas;
};

}  // namespace planecut::smoothing
