// Polygons, and the edges at which two of them meet. That needs neither welding nor a consistent winding.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut::smoothing {

constexpr size_t kGrain = size_t{1} << 16U;

// For loops whose steps depend on one another.
template <class Work>
void in_order(Job& job, size_t items, const Work& work) {
    for (size_t begin = 0; begin < items; begin += kGrain) {
        job.poll();
        for (size_t item = begin, end = std::min(begin + kGrain, items); item < end; ++item) work(item);
    }
}

// Does two things that have nothing in common.
template <class One, class Other>
void side_by_side(Job& job, const One& one, const Other& other) {
    job.for_each("smoothing", 2, 1, [&](size_t task) { task == 0 ? one() : other(); });
}

struct Polygons {
    std::span<const Vec3> vertices;
    std::span<const int32_t> corners;
    std::span<const int64_t> offsets;
    std::span<const int32_t> parts;  // Faces of different parts never meet.

    [[nodiscard]] size_t size() const { return parts.size(); }
    [[nodiscard]] int32_t begin(size_t face) const { return static_cast<int32_t>(offsets[face]); }
    [[nodiscard]] int32_t end(size_t face) const { return static_cast<int32_t>(offsets[face + 1]); }
    [[nodiscard]] int32_t after(size_t face, int32_t corner) const {
        return corner + 1 == end(face) ? begin(face) : corner + 1;
    }
};

struct Hinge {
    struct Side {
        int32_t face;
        int32_t low, high;  // The face's corners at the edge's lower and higher vertex.
    };
    Side one, other;
    float turn;  // The distance between the unit normals: nearly their angle, in radians.
};

struct HingedMesh {
    HingedMesh(Job& job, const Polygons& given);

    [[nodiscard]] Vec3 position(int32_t corner) const { return polygons.vertices[welded[corner]]; }

    Polygons polygons;
    Buffer<int32_t> welded;  // For each corner, the first vertex at its position.
    Buffer<Vec3> normals;    // Zero for a face without area, which has no hinges.
    Buffer<double> areas;
    Buffer<Hinge> hinges;
};

}  // namespace planecut::smoothing
