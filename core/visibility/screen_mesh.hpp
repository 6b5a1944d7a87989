// A scene as the screen sees it: triangles clipped to the frustum, snapped to the grid, sorted along a
// Hilbert curve, and linked to the triangles that continue them.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/index_table.hpp"
#include "screen/box_tree.hpp"
#include "screen/piece.hpp"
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

    // A tree over the facets for which `chosen(facet)` holds.
    template <class Chosen>
    BoxTree tree_of(Job& job, const Chosen& chosen) const {
        Buffer<int32_t> items;
        items.reserve(facets.size());
        for (int32_t facet = 0; facet < std::ssize(facets); ++facet) {
            if (chosen(facet)) items.push_back(facet);
        }
        return {job, std::move(items),
                [&](int32_t facet) { return BoxTree::Item{facets[facet], facets[facet].nearest}; }};
    }

    // Neighbours along the curve are searched for together, this many at a time.
    static constexpr size_t kGroup = 32;
    // The box of the group that starts at this facet.
    [[nodiscard]] GridBox box_from(size_t first) const {
        GridBox box = facets[first].box();
        for (size_t facet = first + 1; facet < std::min(first + kGroup, facets.size()); ++facet)
            box = box.united(facets[facet].box());
        return box;
    }

    struct FaceLink {
        int32_t next;  // The next facet of the same face, or kNone.
        bool leads;    // Whether this is the face's first.
    };

    Buffer<Facet> facets;
    Buffer<Support> supports;
    Buffer<FaceLink> face_links;

  private:
    void link_neighbours(Job& job);
};

}  // namespace planecut
