// The facets that are worth looking at, and trees over them.
#pragma once

#include <cstdint>

#include "visibility/screen_mesh.hpp"

namespace planecut {

// In most scenes most facets are plainly behind one sheet. They are found first, so that the trees that every
// later question searches hold little but the front of the scene.
struct Occluders {
    Occluders(Job& job, const ScreenMesh& mesh);

    static constexpr int32_t kAll = -2;

    [[nodiscard]] bool hide(int32_t facet) const { return covers[facet] == kAll; }

    // Of each facet: kAll if it is plainly hidden, or else a facet that hides part of it, or kNone if none
    // was met.
    Buffer<int32_t> covers;
    BoxTree opaque, translucent;
};

}  // namespace planecut
