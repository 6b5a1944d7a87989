// From the owners of a tile's samples to colours. Shading is deferred: only what is seen gets shaded.
#pragma once

#include "raster/layers.hpp"
#include "raster/shader.hpp"

namespace planecut::raster {

// How each of a tile's slots is shaded.
class Palette {
  public:
    Palette(const Tile& tile, const Shader& shader) : tile_(tile), shader_(shader) {}

    void clear();
    // Takes in the slots that the tile has gained.
    void update();
    // Colours times their weights, at points in pixels from the tile's corner.
    void shade(int32_t slot, std::span<const Quad> quads, Colors* colors) {
        const Shader::Paint& paint = entries_[slot].paint;
        if (paint.finish != nullptr) return shader_.shade(paint, varying_of(slot), quads, colors);
        for (const Quad& quad : quads) *colors++ = Colors::of(flats[slot]) * quad.weight;
    }
    // In these lanes of a cell, and clear in the others.
    [[nodiscard]] Colors at(int32_t slot, const Pattern& pattern, int cell, Int4 lanes) {
        Colors colors;
        shade(slot, std::array{Quad{pattern.x_in(cell), pattern.y_in(cell), ones_in(lanes), 0}}, &colors);
        return colors;
    }
    [[nodiscard]] bool is_flat() const { return is_flat_; }
    [[nodiscard]] bool is_matte() const { return is_matte_; }
    // One for each slot, if `is_matte` and not `is_flat`.
    const Shader::Matte* mattes();
    // Whether all slots have the colour of the first, which no light takes past white.
    [[nodiscard]] bool has_one_color() const { return has_one_color_; }

    std::vector<Float4> flats;

  private:
    struct Entry {
        Shader::Paint paint;
        int32_t varying;  // Negative until it is needed.
    };

    const Shader::Varying& varying_of(int32_t slot);

    const Tile& tile_;
    const Shader& shader_;
    std::vector<Entry> entries_;
    std::vector<Shader::Varying> varyings_;
    std::vector<Shader::Matte> mattes_;
    bool is_flat_ = true, is_matte_ = true, has_one_color_ = true;
};

// An accumulation buffer (Haeberli and Akeley 1990) the size of a tile.
class Accumulator {
  public:
    static constexpr int kGroups = kTilePixels / 4;

    Accumulator(Job& job, const RasterMesh& mesh, const Shader& shader)
        : tile(job, mesh, shader), layers(job, mesh, tile), palette(tile, shader), shader_(shader) {}

    // Sums the samples of all patterns in the tile that has begun, and returns how many were covered.
    int64_t run(std::span<const Pattern> patterns);

    Tile tile;
    Layers layers;
    Palette palette;
    std::array<Colors, kGroups> sums{};  // Each of four pixels in a row.

  private:
    int32_t add_layers(const Pattern& pattern, std::span<const Tile::Fragment> fragments, Int4 lanes);
    void add_flat(const Pattern& pattern);
    void add_matte(const Pattern& pattern);
    void add_shaded(const Pattern& pattern);
    void queue_group(int group, const Pattern& pattern);

    const Shader& shader_;
    std::vector<std::vector<Quad>> queues_;  // By slot, and tagged with their groups.
};

}  // namespace planecut::raster
