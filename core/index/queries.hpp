// Batches of queries on a tree of any kind.
#pragma once

#include <variant>

#include "index/bvh.hpp"
#include "index/lists.hpp"
#include "index/partition.hpp"

namespace planecut::spatial {

using Tree = std::variant<Bvh, PartitionTree>;

// A value for each query, or one for all.
template <class Item>
struct Column {
    std::span<const Item> items;

    const Item& operator[](size_t query) const { return items[items.size() == 1 ? 0 : query]; }
};

struct Rays {
    size_t count;
    Column<Vec3> origins, directions;
    Column<double> near, far;
    bool cull;
    double largest_coordinate;

    // Throws std::invalid_argument for a ray that is not finite or has no direction.
    Ray operator[](size_t number) const;
};

// Only the triangle's number is kept as a double, so that a list of these is one array.
struct ListedHit {
    double t, triangle;
    Vec2 weights;
};

struct Effort {
    int64_t nodes = 0, triangles = 0;
};

struct Queries {
    const Soup& soup;
    const Tree& tree;

    // A miss has an infinite t and triangle -1. A hit is `tied` if another face may be flush with it.
    Effort first_hits(Job& job, const Rays& rays, std::span<double> t, std::span<int32_t> triangles,
                      std::span<Vec2> weights, std::span<bool> tied) const;
    void any_hits(Job& job, const Rays& rays, std::span<bool> blocked) const;
    // The product of the RGB filters of the triangles that each ray crosses, in a Bvh. It is NaN if one of
    // them is, unless the others leave nothing.
    void transmit(Job& job, const Rays& rays, std::span<const Vec3> filters, std::span<Vec3> passed) const;
    Lists<ListedHit> all_hits(Job& job, const Rays& rays, int64_t most) const;
    // The triangles whose boxes each ray may meet, in no order. A Bvh lists each once.
    Lists<int32_t> boxes_met(Job& job, const Rays& rays, int64_t most) const;

    // Of triangles equally near, the last. Past `within`, triangle -1 and a point that is not a number.
    void closest(Job& job, std::span<const Vec3> points, double within, std::span<Vec3> found,
                 std::span<int32_t> triangles) const;

    // For each run of half-spaces, the triangles that reach into all of them, in no order and maybe repeated.
    Lists<int32_t> inside(Job& job, std::span<const HalfSpace> halves, std::span<const int64_t> offsets,
                          int64_t most) const;
};

}  // namespace planecut::spatial
