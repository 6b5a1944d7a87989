// Normals for smooth shading.
#pragma once

#include "smoothing/hinges.hpp"

namespace planecut::smoothing {

// Writes a unit normal for each corner, on the side of its face's own. Around a vertex, the faces between two
// creases share one: the mean of theirs, weighted by their angles there (Thürmer and Wüthrich 1998), or that
// of a plane among them. The corners of a flat face get the very same numbers.
// At a cone's tip it is nearly zero, so that a blend has the direction that it has on the rim below.
void corner_normals(Job& job, const Polygons& polygons, bool is_eager, std::span<Vec3> normals);

}  // namespace planecut::smoothing
