// What shows of each face, and which faces continue one another in the picture.
#pragma once

#include <array>
#include <limits>
#include <ranges>
#include <span>
#include <vector>

#include "base/index_table.hpp"
#include "screen/rings.hpp"

namespace planecut::contours {

struct ProjectedMesh {
    std::span<const Vec3> vertices;  // Homogeneous pixels: w x, w y and w.
    std::span<const double> depths;  // Of each vertex, in about a pixel's unit.
    std::span<const int32_t> corners;
    std::span<const int64_t> offsets;                   // Of each face's corners.
    std::span<const std::array<int32_t, 3>> triangles;  // Vertex numbers.
    std::span<const int64_t> triangle_offsets;          // Of each face's triangles.
    std::span<const double> attributes;                 // A row a corner. Faces join only where these agree.
    double tiny, blur;  // Between faces under `tiny` pixels across, they need agree only to within `blur`.

    [[nodiscard]] auto triangles_of(int32_t face) const {
        return std::views::iota(static_cast<int32_t>(triangle_offsets[face]),
                                static_cast<int32_t>(triangle_offsets[face + 1]));
    }
};

// The rings of one face that have one label.
struct Patch {
    int32_t face, label;
    int32_t ring;                                         // The first; `next_rings` leads to the others.
    float size = std::numeric_limits<float>::infinity();  // In pixels, across, if it is one ring.
    bool is_inner = false;  // Whether all of the face shows, and has a neighbour on every side.
};

struct Patches {
    RingsView rings;
    std::vector<Patch> items{};
    std::vector<int32_t> next_rings{};
    std::vector<int32_t> neighbours{}, side_offsets{0};  // The patch across each side of each patch.

    [[nodiscard]] int32_t size() const { return static_cast<int32_t>(items.size()); }
    const Patch& operator[](size_t patch) const { return items[patch]; }
    [[nodiscard]] std::span<const int32_t> neighbours_of(size_t patch) const {
        return {neighbours.data() + side_offsets[patch], neighbours.data() + side_offsets[patch + 1]};
    }
};

// Rings with a negative label get no patch, and patches of different labels are not neighbours.
Patches find_patches(Job& job, const ProjectedMesh& surface, const RingsView& rings,
                     std::span<const int32_t> faces);

inline int32_t counted(size_t count) {
    if (count >= std::numeric_limits<int32_t>::max())
        throw LimitExceeded("this view has too many faces for smooth colour");
    return static_cast<int32_t>(count);
}

inline std::pair<Vec2, Vec2> box_of(std::span<const Vec2> ring) {
    Vec2 low = ring[0], high = low;
    for (const Vec2 point : ring) low = min(low, point), high = max(high, point);
    return {low, high};
}

}  // namespace planecut::contours
