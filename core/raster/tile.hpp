// A z-buffer small enough for the fastest cache. It keeps which facet owns each sample, and shades nothing.
//
// A sample's depth is a float with a known margin. Where margins keep apart, four samples are decided at
// once; where they meet, the facets' planes decide in doubles. So there is no near or far plane and no
// z-fighting.
#pragma once

#include <vector>

#include "raster/scan.hpp"
#include "raster/shader.hpp"

namespace planecut::raster {

class Tile {
  public:
    // A facet that got as far as a depth test. Slot 0 stands for the background.
    struct Slot {
        FacetPlane plane;
        Ramp ramp;
    };
    // A translucent facet in front of the owners of some of a cell's samples.
    struct Fragment {
        Float4 nearness;
        Int4 lanes;
        int32_t cell, slot;
    };

    Tile(Job& job, const RasterMesh& mesh, const Shader& shader) : job_(job), mesh_(mesh), shader_(shader) {}

    // `facets` are ascending.
    void begin(const Rect& area, std::span<const int32_t> facets);
    // Finds the opaque owner of every sample.
    void draw(const Pattern& pattern);
    // After that, the fragments in some rows of the picture.
    void collect(const Pattern& pattern, int32_t top, int32_t bottom, std::vector<Fragment>& fragments);

    [[nodiscard]] const Rect& area() const { return area_; }
    [[nodiscard]] size_t translucent_count() const { return translucent_.size(); }
    // The slot that owns every sample of any pattern with nothing in front of it, or else 0.
    [[nodiscard]] int32_t sole_owner() const {
        return ordered_.size() + opaque_.size() + translucent_.size() == 0 ? cover_ : 0;
    }
    [[nodiscard]] Vec2 corner() const {
        return {static_cast<double>(area_.left), static_cast<double>(area_.top)};
    }
    [[nodiscard]] Vec2 on_grid(Vec2 in_tile) const { return mesh_.on_grid(in_tile + corner()); }

    std::vector<Slot> slots;
    std::array<Int4, kTilePixels> owners{};  // Slots, by cell.
    int64_t written = 0;                     // Samples that a facet took or tinted, in all tiles so far.

  private:
    struct Entry {
        const RasterFacet* facet;
        int32_t slot;
    };

    void sort_roughly(std::vector<Entry>& entries);
    void find_cover();
    int32_t slot_of(Entry& entry);
    [[nodiscard]] Ramp ramp_of(const FacetPlane& plane) const;
    [[nodiscard]] bool is_behind(float nearest, const Rect& rect, const Pattern& pattern) const;
    int32_t draw(Entry& entry, const Pattern& pattern);
    template <Rule kRule>
    [[gnu::noinline]] int32_t fill(const Scan& scan, int32_t slot, const Pattern& pattern);
    [[gnu::noinline]] int32_t settle(const Scan& scan, int32_t slot, const Pattern& pattern);
    [[nodiscard]] bool beats_owner(const Slot& own, float nearness, int sample, const Pattern& pattern) const;

    std::array<Float4, kTilePixels> lows_{};  // The owners' nearness less their margins.
    Job& job_;
    const RasterMesh& mesh_;
    const Shader& shader_;
    Rect area_{};
    std::vector<Entry> ordered_, opaque_, translucent_, spare_;
    int32_t cover_ = 0;  // The slot of a facet that covers the whole tile, and is drawn before all others.
    float widest_ = 0;   // Twice the largest margin of any owner.
};

}  // namespace planecut::raster
