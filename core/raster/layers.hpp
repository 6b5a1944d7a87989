// An A-buffer (Carpenter 1984): a tile's translucent fragments are all kept, and each sample sorts its own.
#pragma once

#include <functional>

#include "raster/tile.hpp"

namespace planecut::raster {

class Layers {
  public:
    // Gets the fragments of one cell from front to back: for all its lanes at once, or for one at a time.
    using Visitor = std::function<void(std::span<const Tile::Fragment> fragments, Int4 lanes)>;

    Layers(Job& job, const RasterMesh& mesh, Tile& tile) : job_(job), mesh_(mesh), tile_(tile) {}

    // Once the tile is drawn.
    void visit(const Pattern& pattern, const Visitor& visitor);

  private:
    using Cell = std::span<Tile::Fragment>;

    [[nodiscard]] int32_t source_of(const Tile::Fragment& fragment) const {
        return tile_.slots[fragment.slot].plane.facet->source;
    }
    int32_t leader_of(int32_t slot);
    void sort_coplanar(Cell cell);
    [[nodiscard]] bool is_surely_sorted(Cell cell) const;
    void sort_lane(Cell cell, int lane, const Pattern& pattern);

    Job& job_;
    const RasterMesh& mesh_;
    Tile& tile_;
    std::vector<Tile::Fragment> found_, by_cell_, of_lane_;
    // Facets in one plane have one leader, and go by their numbers. It is 0 until a slot is first in doubt.
    std::vector<int32_t> leaders_, newest_leaders_;
};

}  // namespace planecut::raster
