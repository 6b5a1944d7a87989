// Facets, and the convex parts that they are cut into: a binary tree for each. Fragment i is facet i, for as
// many as there are facets.
#pragma once

#include <cstdint>
#include <vector>

#include "visibility/screen_mesh.hpp"

namespace planecut {

class Fragments {
  public:
    struct Fragment {
        int32_t facet;
        int32_t parent = kNone;
        int32_t halves = kNone;  // The one on the knife's positive side. The other follows it.
        int32_t layer = kNone;   // Once it has one. If it is cut: the highest of its parts.

        [[nodiscard]] bool is_cut() const { return halves != kNone; }
    };

    explicit Fragments(const ScreenMesh& mesh)
        : mesh_(mesh), facets_(static_cast<int32_t>(mesh.facets.size())) {
        fragments_.reserve(facets_);
        for (int32_t facet = 0; facet < facets_; ++facet) fragments_.push_back({facet});
    }

    [[nodiscard]] size_t size() const { return fragments_.size(); }
    const Fragment& operator[](int32_t fragment) const { return fragments_[fragment]; }
    [[nodiscard]] bool is_facet(int32_t fragment) const { return fragment < facets_; }
    [[nodiscard]] int32_t source_of(int32_t fragment) const {
        return mesh_.facets[fragments_[fragment].facet].source;
    }
    [[nodiscard]] GridBox box_of(int32_t fragment) const {
        return is_facet(fragment) ? mesh_.facets[fragment].box() : parts_[fragment - facets_].box;
    }
    [[nodiscard]] const Line& knife_of(int32_t fragment) const {
        return knives_[(fragments_[fragment].halves - facets_) / 2];
    }

    [[nodiscard]] ScreenPiece shape_of(int32_t fragment) const {
        if (is_facet(fragment)) return ScreenPiece(mesh_.facets[fragment]);
        ScreenPiece shape;
        const Part& part = parts_[fragment - facets_];
        for (size_t corner = part.begin; corner < part.end; ++corner) shape.push_back(corners_[corner]);
        return shape;
    }

    // The knife must pass through the fragment.
    void cut(int32_t fragment, const Line& knife) {
        ScreenPiece positive = shape_of(fragment);
        const ScreenPiece negative = positive.cut(knife);
        fragments_[fragment].halves = static_cast<int32_t>(size());
        knives_.push_back(knife);
        add_part(fragment, positive);
        add_part(fragment, negative);
    }

    void set_layer(int32_t fragment, int32_t layer) {
        for (; fragment != kNone && fragments_[fragment].layer < layer;
             fragment = fragments_[fragment].parent)
            fragments_[fragment].layer = layer;
    }

    // Visits the uncut parts of a fragment until `visit` returns true, but skips all of one that fails
    // `enters`.
    template <class Enters, class Visit>
    bool find(int32_t root, const Enters& enters, const Visit& visit) const {
        for (int32_t fragment = root;;) {
            if (enters(fragment)) {
                if (fragments_[fragment].is_cut()) {
                    fragment = fragments_[fragment].halves;
                    continue;
                }
                if (visit(fragment)) return true;
            }
            while (fragment != root && (fragment - facets_) % 2 == 1) fragment = fragments_[fragment].parent;
            if (fragment == root) return false;
            ++fragment;
        }
    }

  private:
    struct Part {
        GridBox box;
        size_t begin, end;  // In `corners_`.
    };

    void add_part(int32_t parent, const ScreenPiece& shape) {
        assert(shape.size() >= 3);
        fragments_.push_back({fragments_[parent].facet, parent});
        parts_.push_back({shape.box(), corners_.size(), corners_.size() + shape.size()});
        corners_.insert(corners_.end(), shape.begin(), shape.end());
    }

    const ScreenMesh& mesh_;
    int32_t facets_;
    std::vector<Fragment> fragments_;
    std::vector<Part> parts_;
    std::vector<Line> knives_;
    std::vector<ScreenPiece::Corner> corners_;
};

}  // namespace planecut
