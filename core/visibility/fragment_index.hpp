// The two questions of the depth sort: what has no layer yet and is in front of a fragment, and which is the
// highest layer over it. Neither looks at every overlap, so a stack of n sheets does not cost n^2.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "visibility/fragments.hpp"

namespace planecut {

class FragmentIndex {
  public:
    struct Blocker {
        int32_t fragment;
        std::optional<Line> crossing;  // If it is in front only on one side of this.
    };

    FragmentIndex(Job& job, const ScreenMesh& mesh, Fragments& fragments, std::span<const int32_t> facets);

    // One without a layer that is in front, and by preference not far.
    [[nodiscard]] std::optional<Blocker> blocker_of(int32_t fragment) const;
    // The lowest layer from `least` up that is higher than those of all fragments that overlap this one.
    [[nodiscard]] int32_t layer_behind(int32_t fragment, int32_t least) const;

    // From now on, the one is not taken to be in front of the other.
    void excuse(int32_t blocker, int32_t fragment) { excused_.emplace(fragment, blocker); }
    void cut(int32_t fragment, const Line& knife);
    void set_layer(int32_t fragment, int32_t layer);

  private:
    template <class Region>
    [[nodiscard]] std::optional<Blocker> blocker_in(const Region& region, int32_t fragment,
                                                    float farthest) const;
    template <class Region>
    [[nodiscard]] int32_t layer_in(const Region& region, int32_t least) const;
    template <class Region>
    [[nodiscard]] bool meets(const Region& region, int32_t fragment) const;
    [[nodiscard]] std::optional<Blocker> crossing_blocker(int32_t fragment, int32_t other,
                                                          const Line& depth) const;

    const ScreenMesh& mesh_;
    Fragments& fragments_;
    BoxTree waiting_;  // A facet leaves it when all its fragments have layers.
    BoxTree layered_;  // In place of nearness, it has each facet's highest layer.
    std::set<std::pair<int32_t, int32_t>> excused_;
    std::vector<int32_t> positions_;  // Of each facet, in both trees.
    std::vector<uint8_t> waits_;      // Of each fragment: whether some part of it has no layer.
};

}  // namespace planecut
