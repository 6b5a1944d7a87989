// Visiting the samples that a facet covers in one tile, four at a time.
#pragma once

#include "raster/colors.hpp"
#include "raster/raster_mesh.hpp"

namespace planecut::raster {

// An edge's value per pixel is below 2^25, so across a tile it changes by less than 2^31.
constexpr int kTileSide = 32;
constexpr int kTilePixels = kTileSide * kTileSide;

// The samples of one pass. A cell is four samples of one pixel, or one sample each of four pixels in a row.
struct Pattern {
    Pattern(const RasterMesh& mesh, std::span<const Vec2> offsets) : cell_shift(offsets.size() == 1 ? 2 : 0) {
        for (int lane = 0; lane < 4; ++lane) {
            const Vec2 steps = offsets[lane % offsets.size()] * mesh.projection.steps_per_pixel();
            column[lane] = cell_shift == 0 ? 0 : lane;
            grid_x[lane] = static_cast<int32_t>(steps.x);
            grid_y[lane] = static_cast<int32_t>(steps.y);
        }
        const auto step = static_cast<float>(1 / mesh.projection.steps_per_pixel());
        x = to_floats(grid_x) * step + to_floats(column);
        y = to_floats(grid_y) * step;
    }

    [[nodiscard]] int cell_count() const { return kTilePixels >> cell_shift; }
    // In pixels from the tile's corner.
    [[nodiscard]] Float4 x_in(int cell) const {
        return x + static_cast<float>((cell << cell_shift) % kTileSide);
    }
    [[nodiscard]] Float4 y_in(int cell) const {
        const int row = (cell << cell_shift) / kTileSide;
        return y + static_cast<float>(row);
    }
    [[nodiscard]] Vec2 position_of(int sample) const {
        return {x_in(sample / 4)[sample % 4], y_in(sample / 4)[sample % 4]};
    }

    int cell_shift;           // A cell is 2^cell_shift pixels wide.
    Int4 column{};            // Each lane's pixel in the cell...
    Int4 grid_x{}, grid_y{};  // ...and its place in that pixel.
    Float4 x{}, y{};          // Its place in the cell, in pixels.
};

// Nearness in floats, as a function of pixels from the tile's corner. The truth lies within the margin, and
// so does whatever is coplanar.
struct Ramp {
    float per_x, per_y, at_corner, margin;
};

class Scan {
  public:
    // `rect` lies in the tile, and both are in the picture's pixels.
    Scan(const RasterMesh& mesh, const RasterFacet& facet, const Pattern& pattern, const Rect& tile,
         const Rect& rect)
        : pattern_(pattern),
          left_((rect.left - tile.left) & -(1 << pattern.cell_shift)),
          top_(rect.top - tile.top),
          width_(rect.right - tile.left - left_),
          height_(rect.height()) {
        const int64_t x = mesh.grid_x(tile.left + left_), y = mesh.grid_y(rect.top);
        if (!find_ranges(facet, x, y, mesh.shift, rect.left - tile.left - left_)) return;
        for (int number = 0; number < 3; ++number) {
            if (!add_edge(number, edge_of(facet, number), x, y, mesh.shift)) return;
        }
        is_empty_ = false;
    }

    [[nodiscard]] bool is_empty() const { return is_empty_; }

    // Calls `visit(cell, covered, nearness)` on at least the cells that have a covered lane.
    template <class Visit>
    void run(const Ramp& ramp, const Visit& visit) const {
        const int shift = pattern_.cell_shift;
        const Int4 first_column = first_column_, first_row = first_row_, last_row = last_row_;
        const auto columns = std::bit_cast<Unsigned4>(last_column_ - first_column);
        const std::array<uint32_t, 3> a = per_x_;
        const Float4 corner = ramp.at_corner + (pattern_.x + static_cast<float>(left_)) * ramp.per_x +
                              (pattern_.y + static_cast<float>(top_)) * ramp.per_y;
        const float per_cell = ramp.per_x * static_cast<float>(1 << shift);
        for (int row = 0; row < height_; ++row) {
            const auto [from, to] = width_ > kNarrow ? span_of(row) : std::array{0, width_};
            const int start = from >> shift << shift;
            const auto at_start = [&](int edge) {
                return values_[edge] + (a[edge] * start + per_y_[edge] * row);
            };
            Unsigned4 e0 = at_start(0), e1 = at_start(1), e2 = at_start(2);
            // A lane whose row is out of range starts far from its columns.
            auto column = std::bit_cast<Unsigned4>(((row < first_row) | (row > last_row))
                                                       ? splat(INT32_MIN)
                                                       : pattern_.column + start - first_column);
            Float4 nearness =
                corner + (ramp.per_x * static_cast<float>(start) + ramp.per_y * static_cast<float>(row));
            const int base = (top_ + row) * kTileSide + left_;
            for (int cell = (base + start) >> shift, end = (base + to + (1 << shift) - 1) >> shift;
                 cell < end; ++cell) {
                visit(cell, (std::bit_cast<Int4>(e0 | e1 | e2) >= 0) & (column <= columns), nearness);
                e0 += a[0] << shift, e1 += a[1] << shift, e2 += a[2] << shift;
                column += 1U << shift;
                nearness += per_cell;
            }
        }
    }

  private:
    static constexpr int kNarrow = 12;  // Up to this many pixels, a row is quicker to scan than to trim.

    // The columns and rows in which each lane lies in the facet's grown box, which blunts grown corners.
    bool find_ranges(const RasterFacet& facet, int64_t x, int64_t y, int shift, int skipped) {
        const auto [a, b, c] = facet.triangle.corners;
        const auto last = [&](int64_t steps, Int4 offsets) {
            return (static_cast<int32_t>(steps) - offsets) >> shift;
        };
        first_column_ =
            greater(last(std::min({a.x, b.x, c.x}) - kGrowth - 1 - x, pattern_.grid_x) + 1, splat(skipped));
        last_column_ =
            lesser(last(std::max({a.x, b.x, c.x}) + kGrowth - x, pattern_.grid_x), splat(width_ - 1));
        first_row_ = last(std::min({a.y, b.y, c.y}) - kGrowth - 1 - y, pattern_.grid_y) + 1;
        last_row_ = last(std::max({a.y, b.y, c.y}) + kGrowth - y, pattern_.grid_y);
        last_row_ = first_column_ <= last_column_ ? last_row_ : splat(-1);
        last_column_ = greater(last_column_, first_column_);
        return any(greater(first_row_, splat(0)) <= last_row_);
    }

    // Samples are whole pixels apart, so the bits of an edge's value below a pixel never change its sign.
    bool add_edge(int number, const Edge& edge, int64_t x, int64_t y, int shift) {
        const int64_t value = edge.at(x, y), across = edge.a * width_, down = edge.b * height_;
        const int64_t low = (value >> shift) + std::min<int64_t>(across, 0) + std::min<int64_t>(down, 0);
        if (low >= 0) return true;
        if (low + std::abs(across) + std::abs(down) < 0) return false;
        for (int lane = 0; lane < 4; ++lane) {
            const int64_t own = value + edge.a * pattern_.grid_x[lane] + edge.b * pattern_.grid_y[lane];
            values_[number][lane] = static_cast<uint32_t>(own >> shift);
        }
        per_x_[number] = static_cast<uint32_t>(edge.a);
        per_y_[number] = static_cast<uint32_t>(edge.b);
        values_[number] += std::bit_cast<Unsigned4>(pattern_.column) * per_x_[number];
        if (width_ > kNarrow && edge.a != 0) {
            const double inverse = -1 / static_cast<double>(edge.a);
            const auto highest = static_cast<double>((value >> shift) + 1 + std::max<int64_t>(edge.b, 0));
            walls_[wall_count_++] = {highest * inverse, static_cast<double>(edge.b) * inverse, edge.a > 0};
        }
        return true;
    }

    [[nodiscard]] std::array<int, 2> span_of(int row) const {
        double from = 0, to = width_ - 1;
        for (int number = 0; number < wall_count_; ++number) {
            const double x = walls_[number].x + walls_[number].per_row * row;
            from = walls_[number].is_left ? std::max(from, x) : from;
            to = walls_[number].is_left ? to : std::min(to, x);
        }
        return {static_cast<int>(std::min<double>(from, width_)), static_cast<int>(std::max(to, -1.0) + 1)};
    }

    // Where an edge crosses each row, at the most generous.
    struct Wall {
        double x, per_row;
        bool is_left;
    };

    const Pattern& pattern_;
    int left_, top_, width_, height_;  // In the tile. The columns and rows below count from this corner.
    Int4 first_column_{}, last_column_{}, first_row_{}, last_row_{};
    std::array<Unsigned4, 3> values_{};  // Unsigned, since lanes outside the rectangle may wrap around.
    std::array<uint32_t, 3> per_x_{}, per_y_{};
    std::array<Wall, 3> walls_;
    int wall_count_ = 0;
    bool is_empty_ = true;
};

}  // namespace planecut::raster
