// The facets that are worth looking at, and trees over them.
#pragma once

#include <cstdint>

#include "visibility/bundles.hpp"

namespace planecut {

// In most scenes most facets are plainly behind one sheet. They are found first, so that the trees that every
// later question searches hold little but the front of the scene.
struct Occluders {
    Occluders(Job& job, const ScreenMesh& mesh);

    static constexpr int32_t kAll = -2, kNothing = -3;

    [[nodiscard]] bool hide(int32_t facet) const { return covers[facet] == kAll; }

    // What hides each facet: plainly kAll of it or kNothing, or else a facet that hides a part, or kNone if
    // none was met.
    Buffer<int32_t> covers;
    Bundles bundles;
    BoxTree opaque, translucent;
};

}  // namespace planecut
