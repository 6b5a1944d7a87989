// A scene as the screen sees it: triangles clipped to the frustum, snapped to the grid, sorted along a
// Hilbert curve, and linked to the triangles that continue them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "base/buffer.hpp"
#include "base/index_table.hpp"
#include "screen/box_tree.hpp"
#include "screen/piece.hpp"
#include "screen/shape_order.hpp"
#include "visibility/triangle_setup.hpp"

namespace planecut {

// An input triangle, or one of those that clipping made of it.
struct Facet : GridTriangle {
    std::array<int32_t, 3> neighbours;  // Across each edge on the screen, or kNone.
    float farthest, nearest;            // Wide enough to take in whatever is coplanar with it.
    int32_t source;
};

class ScreenMesh : public TriangleSetup {
  public:
    ScreenMesh(Job& job, const Surfaces& input, const Camera& camera);

    [[nodiscard]] int32_t face_of(int32_t facet) const { return surfaces.faces[facets[facet].source]; }
    [[nodiscard]] double opacity_of(int32_t facet) const {
        return surfaces.opacities.empty() ? 1 : surfaces.opacities[face_of(facet)];
    }
    [[nodiscard]] bool is_opaque(int32_t facet) const { return opacity_of(facet) >= 1; }

    [[nodiscard]] bool is_sliver(int32_t facet) const {
        return (groups[facet / kGroup].slivers >> (facet % kGroup) & 1U) != 0;
    }

    // Whether its place on the curve says little about where it reaches.
    [[nodiscard]] bool is_crowded(int32_t facet) const {
        return (groups[facet / kGroup].crowded >> (facet % kGroup) & 1U) != 0;
    }

    // A tree over the facets for which `chosen(facet)` holds.
    template <class Chosen>
    BoxTree tree_of(Job& job, const Chosen& chosen) const {
        Buffer<int32_t> crowded, others;
        others.reserve(facets.size());
        for (int32_t facet = 0; facet < std::ssize(facets); ++facet) {
            if (chosen(facet)) (is_crowded(facet) ? crowded : others).push_back(facet);
        }
        sort_by_shape(job, crowded, [&](int32_t facet) -> GridTriangle { return facets[facet]; });
        others.insert(others.begin(), crowded.begin(), crowded.end());
        return {job, std::move(others), [&](int32_t facet) { return item_of(facet); },
                [&](int32_t facet) { return relief_of(facet); }};
    }
    [[nodiscard]] BoxTree::Item item_of(int32_t facet) const {
        return {facets[facet], facets[facet].nearest};
    }
    // With a direction of -1, depth is turned round.
    [[nodiscard]] BoxTree::Relief relief_of(int32_t facet, int direction = 1) const;
    // A facet's nearness on the grid, moved toward the eye (+1) or away (-1) past all that is coplanar with
    // it.
    [[nodiscard]] Line bounding_plane(int32_t facet, int direction) const;

    // Neighbours along the curve are searched for together, this many at a time.
    static constexpr size_t kGroup = 32;
    struct Group {
        GridBox box;
        uint32_t slivers, crowded;  // One bit for each facet.
    };

    struct FaceLink {
        int32_t next;  // The next facet of the same face, or kNone.
        bool leads;    // Whether this is the face's first.
    };

    Buffer<Facet> facets;
    Buffer<Support> supports;
    Buffer<FaceLink> face_links;
    // Of each facet: whether it has three neighbours, which link back to it and are not wholly behind it.
    Buffer<uint8_t> is_sealed;
    Buffer<Group> groups;

  private:
    void find_groups(Job& job);
    void link_neighbours(Job& job);
};

// A region of a facet, for a search that wants only what may be in front of it. With a direction of
// -1, it wants what may be behind, in a tree whose depth is turned round.
template <class Region>
class FacetRegion {
  public:
    FacetRegion(const ScreenMesh& mesh, int32_t facet, const Region& region, int direction = 1)
        : mesh_(mesh), region_(region), facet_(facet), direction_(direction) {}

    template <class Bound>
    [[nodiscard]] bool may_overlap(const Bound& bound) const {
        return region_.may_overlap(bound);
    }
    template <class Bound>
    [[nodiscard]] bool is_above(const Line& ceiling, const Bound& bound) const {
        if (!floor_)
            floor_ = direction_ > 0 ? mesh_.bounding_plane(facet_, -1) : -mesh_.bounding_plane(facet_, 1);
        const Line excess = ceiling - *floor_;
        if (region_.highest(excess) < 0 || !bound.enters(excess)) return true;
        if constexpr (std::is_same_v<Bound, Hull> && requires { region_.size(); })
            return meets_only_above(region_, bound, -excess);
        return false;
    }

  private:
    const ScreenMesh& mesh_;
    const Region& region_;
    int32_t facet_;
    int direction_;
    mutable std::optional<Line> floor_;  // Most searches meet no ceiling.
};

}  // namespace planecut
