// The visible part of every face, as rings in pixels.
#pragma once

#include <cstdint>

#include "screen/rings.hpp"
#include "visibility/occluders.hpp"

namespace planecut {

struct FaceRings {
    Rings rings;  // Labelled with their faces. Neighbours on the screen tend to be neighbours here.
    Buffer<int32_t> layers;  // Of each ring: the translucent faces in front of it, or kNone if it is opaque.
};

// Throws LimitExceeded once cutting has added more than `most_pieces`.
FaceRings visible_faces(Job& job, const ScreenMesh& mesh, const Occluders& occluders, int64_t most_pieces);

}  // namespace planecut
