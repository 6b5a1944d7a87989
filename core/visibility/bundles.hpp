// Bundles: slivers that are linked side by side, as along a pipe or in a fan.
//
// Where n slivers lie across m others, n * m inner edges cross, and none of them shows. So a bundle answers
// as a whole: one tree holds its border, and another tells from its floors that all of it is in front.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "visibility/screen_mesh.hpp"

namespace planecut {

class Bundles {
  public:
    struct Trees {
        BoxTree border;  // Of 3 * facet + edge, for the edges across which the bundle does not go on.
        BoxTree facets;  // With depth turned round, so that its ceilings are floors.
    };

    Bundles(Job& job, const ScreenMesh& mesh);

    // An item of a border.
    static GridTriangle edge_of(const ScreenMesh& mesh, int32_t item) {
        const Facet& facet = mesh.facets[item / 3];
        return GridTriangle::of_segment(facet.corners[item % 3], facet.end_of(item % 3));
    }

    [[nodiscard]] size_t size() const { return bundles_.size(); }
    // A facet's bundle, or kNone.
    [[nodiscard]] int32_t of(int32_t facet) const { return numbers_[facet]; }
    // Most bundles are never asked, so these are built on demand, by any thread.
    [[nodiscard]] const Trees& trees_of(int32_t bundle) const;

  private:
    struct Bundle {
        std::vector<int32_t> facets;
        std::mutex mutex;
        std::atomic<bool> is_built = false;
        Trees trees;
    };

    [[nodiscard]] Trees built(int32_t bundle) const;

    const ScreenMesh& mesh_;
    std::vector<int32_t> numbers_;
    mutable std::deque<Bundle> bundles_;
};

}  // namespace planecut
