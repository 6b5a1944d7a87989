// The visible part of every face, as rings in pixels.
#pragma once

#include <cstdint>
#include <span>

#include "screen/rings.hpp"
#include "visibility/depth_sort.hpp"
#include "visibility/occluders.hpp"

namespace planecut {

struct FaceRings {
    Rings rings;  // Labelled with their faces. Neighbours on the screen tend to be neighbours here.
    Buffer<int32_t> layers;  // Of each ring, or kNone if it is opaque.
};

// Translucent faces take the layers of their `ordered` fragments, or are peeled if that is null.
// Throws LimitExceeded once cutting has added more than `most_pieces`.
FaceRings visible_faces(Job& job, const ScreenMesh& mesh, const Occluders& occluders,
                        const SortedFacets* ordered, bool with_opaque, int64_t most_pieces);

// For each input triangle, the number of convex pieces that show of it, up to about `most`. It is 0 for those
// that are translucent or not `chosen`.
Buffer<int32_t> count_pieces(Job& job, const ScreenMesh& mesh, const Occluders& occluders,
                             std::span<const bool> chosen, int32_t most);

}  // namespace planecut
