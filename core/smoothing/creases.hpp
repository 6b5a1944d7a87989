// Which edges of a mesh belong to the shape, and which only come of approximating a curved surface.
//
//   - Planes meet at creases: see surfaces.hpp for which faces those are.
//   - An edge that turns far more than the surface does on either side of it is a crease;
//   - but short, ragged nets of creases within one surface are a scan's noise;
//   - and a coarse free form is curved nearly everywhere: see freeform.hpp.
#pragma once

#include "smoothing/hinges.hpp"

namespace planecut::smoothing {

// Opens all hinges but those within curved surfaces, and those at which one runs into a plane.
// If `is_eager`, every gentle turn counts as curved. Returns whether each face is to stay flat.
Buffer<uint8_t> open_creases(Job& job, HingedMesh& mesh, bool is_eager);

}  // namespace planecut::smoothing
