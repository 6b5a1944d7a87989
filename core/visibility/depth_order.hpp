// Which of two facets is in front, where they overlap on the screen.
//
// Only x and y are snapped. Depth comes from the faces' planes in the world, so it has a double's precision
// at any distance, and faces that are coplanar there are coplanar here.
#pragma once

#include <cstdint>

#include "visibility/screen_mesh.hpp"

namespace planecut {

enum class Order : uint8_t { kInFront, kBehind, kCrossing, kCoplanar };

Order order_by_planes(const ScreenMesh& mesh, int32_t facet, int32_t other);

// Where `other` is, seen from `facet`. Swapping them swaps kInFront and kBehind, and nothing else.
inline Order order_of(const ScreenMesh& mesh, int32_t facet, int32_t other) {
    if (mesh.facets[other].farthest > mesh.facets[facet].nearest) return Order::kInFront;
    if (mesh.facets[other].nearest < mesh.facets[facet].farthest) return Order::kBehind;
    return order_by_planes(mesh, facet, other);
}

// The line where the two are equally deep, positive where `other` is in front.
Line depth_line(const ScreenMesh& mesh, int32_t facet, int32_t other);

// Nothing that stays farther than this is in front of the piece, or coplanar with it.
float farthest_of(const ScreenMesh& mesh, int32_t facet, const ScreenPiece& piece);

}  // namespace planecut
