// Convex polygons in space, as plain points.
#pragma once

#include "bsp/piece.hpp"

namespace planecut::bsp {

using Polygon = std::vector<Vec3>;

// The parts in front of a plane and behind it. A polygon that lies within `thickness` of it has neither.
std::array<Polygon, 2> halves_of(Polygon polygon, const Plane& plane, double thickness);

// Of points in a plane, anticlockwise round its normal (Andrew 1979). A corner that bulges by no more than
// `least_bulge` is left out.
Polygon hull_of(Polygon points, Vec3 normal, double least_bulge = 0);

Vec3 vector_area(std::span<const Vec3> polygon);

}  // namespace planecut::bsp
