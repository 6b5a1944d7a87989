// Coarse models of free forms, such as a head, whose facets turn too steeply to be told from a polyhedron's
// one by one. The whole part tells: it is one shell of many facets, of which none is a large plane, and its
// edges turn by all angles. What is machined or cut has planes, and turns by a few angles.
#pragma once

#include "smoothing/hinges.hpp"

namespace planecut::smoothing {

constexpr float kFreeformCrease = 1.29F;  // 80 degrees, as a chord. Only such a turn is a crease there.

// Whether each face is in such a part; or nothing, if none is. Facets go by the number of their first face.
std::vector<uint8_t> freeform_faces(Job& job, const HingedMesh& mesh, std::span<const int32_t> facet_of);

}  // namespace planecut::smoothing
