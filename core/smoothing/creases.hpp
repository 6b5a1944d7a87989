// Which edges of a mesh belong to the shape, and which only come of approximating a curved surface.
//
// An angle alone cannot tell: a gem's edges turn by less than a coarse tube's. So faces in one plane are
// joined into facets, and facets that turn gently into surfaces, and then:
//
//   - a surface of few facets is a polyhedron, unless they form a strip, as a cylinder's do, or hardly turn;
//   - a facet much larger than its neighbours is a plane, such as the flat beside a fillet;
//   - an edge that turns far more than the surface does on either side of it is a crease;
//   - but short, ragged nets of creases within one surface are a scan's noise;
//   - and a coarse free form is curved nearly everywhere: see freeform.hpp.
#pragma once

#include "smoothing/hinges.hpp"

namespace planecut::smoothing {

// Leaves the mesh only the hinges within curved surfaces, and those at which one runs into a plane.
// If `is_eager`, every gentle turn counts as curved. Returns whether each face is to stay flat.
std::vector<uint8_t> remove_creases(Job& job, HingedMesh& mesh, bool is_eager);

}  // namespace planecut::smoothing
