// A binary tree over triangles in space, sorted along a Morton curve.
//
// Boxes say little about slanted slivers and stacks. So a node of needles also has a capsule, and a node
// whose triangles all reach across most of its box has a slab, parallel to the largest.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "base/bounds.hpp"
#include "base/buffer.hpp"
#include "base/index_table.hpp"
#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/precision.hpp"
#include "lines/tapered_capsule.hpp"

namespace planecut {

class ContactTree {
  public:
    struct Triangle {
        std::array<Vec3, 3> corners;
        Vec3 normal;
        std::array<int32_t, 3> vertices;
        int32_t number;
        double slack, floor;   // The floor is its contact: what may be stitched to it does not cross it.
        double contact, tilt;  // The widest gap that it allows, and how far that could turn it.
    };

    // There must be some triangles.
    ContactTree(Job& job, std::span<const Vec3> vertices, std::span<const std::array<int32_t, 3>> triangles,
                std::span<const Precision> precision);

    // Nodes are numbered with the triangles first, then the forks. The last is the root.
    [[nodiscard]] size_t count() const { return count_; }
    [[nodiscard]] const Triangle& triangle(uint32_t node) const { return triangles_[node]; }
    [[nodiscard]] std::array<uint32_t, 2> children(size_t fork) const { return nodes_[fork].children; }

    [[nodiscard]] bool may_cross(uint32_t first, uint32_t second) const {
        const Node &a = nodes_[first], &b = nodes_[second];
        return a.bounds.meets(b.bounds) &&
               ((a.capsule & b.capsule & a.slab & b.slab) == kNone || come_close(first, second));
    }
    // Appends the triangles that may come within `radius` of a segment, as nodes.
    void find_near(const std::array<Vec3, 2>& ends, double radius, std::vector<uint32_t>& found) const;

  private:
    struct NodeBounds {
        Float4 low, high;
        // A hash of the plane that holds all that is inside, or 0: such triangles cannot cross.
        uint64_t plane;

        [[nodiscard]] float square() const { return sum((high - low) * (high - low)); }
        [[nodiscard]] bool meets(const NodeBounds& other) const {
            return !any((low > other.high) | (high < other.low)) && (plane != other.plane || plane == 0);
        }
    };

    struct Node {
        NodeBounds bounds;
        std::array<uint32_t, 2> children;
        int32_t capsule;  // Its place in `capsules_` if all its triangles are needles, or else kNone.
        int32_t slab;     // Likewise in `slabs_`.
    };
    struct Slab {
        Vec3 normal;
        Range heights;  // Above `low_`.

        [[nodiscard]] bool meets(Range other) const {
            return other.low <= heights.high && other.high >= heights.low;
        }
    };

    [[nodiscard]] bool come_close(uint32_t first, uint32_t second) const;
    [[nodiscard]] TaperedCapsule capsule_of(const Node& node) const;
    [[nodiscard]] Range heights_of(const TaperedCapsule& capsule, Vec3 normal) const;
    [[nodiscard]] Range heights_of(uint32_t node, Vec3 normal) const;
    [[nodiscard]] Slab slab_of(size_t begin, size_t end) const;
    [[nodiscard]] Float4 in_unit_box(Vec3 point, double margin) const;
    [[nodiscard]] NodeBounds bounds_of(const Triangle& triangle) const;
    [[nodiscard]] uint64_t morton(Vec3 point) const;
    int32_t kept(const TaperedCapsule& capsule);
    Node fork_of(uint32_t first, uint32_t second);
    void link(Job& job, std::span<const uint64_t> order);

    size_t count_;
    double contact_, scale_ = 1, plane_step_ = 1;
    Vec3 low_{};
    Buffer<Triangle> triangles_;
    Buffer<Node> nodes_;  // The triangles, then the forks.
    std::vector<TaperedCapsule> capsules_;
    std::vector<Slab> slabs_;
};

}  // namespace planecut
