// Antialiased fills and strokes in the plane.
#pragma once

#include <array>
#include <span>

#include "base/job.hpp"
#include "base/vec.hpp"
#include "raster/colors.hpp"

namespace planecut::raster {

using Byte4 = uint8_t __attribute__((vector_size(4)));
using Short4 = uint16_t __attribute__((vector_size(8)));

using Rgba32 = std::array<float, 4>;

// Gives each pixel, in rows of `columns`, the sum of the rings' values by the area that each has there.
void sum_rings(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
               std::span<const Rgba> values, int columns, std::span<Rgba32> sums);

// Paints opaque regions one over the other. Region i has the rings from `starts[i]` to `starts[i + 1]`.
void stack_regions(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
                   std::span<const int64_t> starts, std::span<const Rgba> colors, int columns,
                   std::span<Rgba32> pixels);

// Straight RGBA pixels, as Byte4 or, where many layers would add up their rounding, Short4.
template <class Pixel>
struct Canvas {
    std::span<Pixel> pixels;
    int width, height;

    // Paints rings that do not overlap, all at once: a pixel gets each colour by the area that it has there,
    // so no seam shows. Ring i is `points[offsets[i]:offsets[i + 1]]`, and holes run the other way round.
    // Where rings of one opacity cover c of a pixel, they count for `edge_gain * c * (1 - c)` more.
    void fill(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
              std::span<const Rgba> colors, bool is_smooth, float edge_gain);

    // Paints premultiplied colours, in rows of `columns`, with their top left corner at a pixel.
    void composite(std::span<const Rgba32> layer, int columns, int left, int top);

    // Paints groups of round-ended segments, one group after the other, and each as the union of its
    // segments. `coverage` has an item for each pixel, and is all zeros before and after.
    void stroke(Job& job, std::span<const std::array<Vec2, 2>> segments, std::span<const int64_t> offsets,
                std::span<const Rgba> colors, std::span<const double> widths, std::span<Byte4> coverage);
};

}  // namespace planecut::raster
