// The square lattice over a picture on which smooth colour is sampled.
#pragma once

#include <cstdint>

#include "base/vec.hpp"

namespace planecut::contours {

struct Lattice {
    static constexpr int kBorder = 3;  // Nodes outside the picture, for levels to close in.

    Lattice(Vec2 picture, double step)
        : size(picture),
          spacing(step),
          columns(static_cast<int>(picture.x / step) + 2 * kBorder + 2),
          rows(static_cast<int>(picture.y / step) + 2 * kBorder + 2) {}

    [[nodiscard]] Vec2 to_cells(Vec2 pixel) const {
        return min(max({0, 0}, pixel), size) * (1 / spacing) + Vec2{kBorder, kBorder};
    }
    [[nodiscard]] Vec2 to_pixels(Vec2 cells) const { return (cells - Vec2{kBorder, kBorder}) * spacing; }

    Vec2 size;
    double spacing;
    int columns, rows;
};

struct NodeBox {
    int left, top, right, bottom;  // The last two lie past it.

    [[nodiscard]] int width() const { return right - left; }
    [[nodiscard]] int size() const { return width() * (bottom - top); }
    [[nodiscard]] int place(int column, int row) const { return (row - top) * width() + column - left; }

    // The corners of the cells that meet a box.
    static NodeBox round(Vec2 low, Vec2 high) {
        return {static_cast<int>(low.x), static_cast<int>(low.y), static_cast<int>(high.x) + 2,
                static_cast<int>(high.y) + 2};
    }
};

// A node that a chart needs, and a sample for its value there. Several in a row give it their mean.
struct ChartNode {
    int32_t node, sample;
    int32_t covers;  // Whether the chart shows in the cell to the right of the node and below it.
};

}  // namespace planecut::contours
