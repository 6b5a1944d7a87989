// Sums of an image over polygons by Green's theorem: each edge adds one running sum for every row it crosses.
#pragma once

#include <array>
#include <cstdint>

#include "geometry/cell.hpp"

namespace planecut::image_coding {

using namespace geometry;

// Where a pixel is sampled: just off its centre, through which many cuts pass exactly.
constexpr Vec2 kSample{0.5 + 0x1p-10, 0.5 + 0x1p-13};

template <int Channels>
class RowSums {
  public:
    using Color = std::array<double, Channels>;

    struct Sum {
        double pixels = 0;
        Color color{};

        void add(const Sum& other, double sign) {
            pixels += sign * other.pixels;
            for (int channel = 0; channel < Channels; ++channel)
                color[channel] += sign * other.color[channel];
        }
    };

    // Both tables have `stride` entries a row, each the sum over the pixels to its left: of colour, and of
    // colour times x.
    RowSums(const Color* colors, const Color* moments, size_t stride)
        : colors_(colors), moments_(moments), stride_(stride) {}

    // Added round a cell, these give the sum over its pixels.
    [[nodiscard]] Sum along(Vec2 from, Vec2 to) const {
        int64_t pixels = 0;
        Color color{};
        const double sign = walk(from, to, [&](int64_t x, int64_t y) {
            pixels += x;
            const Color& entry = colors_[y * stride_ + x];
            for (int channel = 0; channel < Channels; ++channel) color[channel] += entry[channel];
        });
        for (double& value : color) value *= sign;
        return {sign * pixels, color};
    }

    // The squared error that the best linear colour saves over the best constant.
    [[nodiscard]] double slope_gain(Cell cell) const {
        Moments sum;
        for (size_t edge = 0; edge < cell.size(); ++edge) {
            add_moments(cell[edge], cell[edge + 1 == cell.size() ? 0 : edge + 1], sum);
        }
        if (sum.pixels < 2) return 0;
        const double x = sum.x / sum.pixels, y = sum.y / sum.pixels, own = sum.pixels / 12;
        const double xx = sum.xx - sum.x * x + own, xy = sum.xy - sum.x * y, yy = sum.yy - sum.y * y + own;
        double gain = 0;
        for (int channel = 0; channel < Channels; ++channel) {
            const double u = sum.color_x[channel] - sum.color[channel] * x;
            const double v = sum.color_y[channel] - sum.color[channel] * y;
            gain += yy * u * u - 2 * xy * u * v + xx * v * v;
        }
        return gain / (xx * yy - xy * xy);
    }

  private:
    struct Moments {
        double pixels = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
        Color color{}, color_x{}, color_y{};
    };

    void add_moments(Vec2 from, Vec2 to, Moments& sum) const {
        const double sign = from.y < to.y ? 1 : -1;
        walk(from, to, [&](int64_t column, int64_t row) {
            const double x = column, y = row, pixels = sign * x, sum_x = pixels * (x - 1) / 2;
            sum.pixels += pixels;
            sum.x += sum_x;
            sum.y += pixels * y;
            sum.xx += sum_x * (2 * x - 1) * (1.0 / 3);
            sum.xy += sum_x * y;
            sum.yy += pixels * y * y;
            const size_t entry = row * stride_ + column;
            for (int channel = 0; channel < Channels; ++channel) {
                sum.color[channel] += sign * colors_[entry][channel];
                sum.color_x[channel] += sign * moments_[entry][channel];
                sum.color_y[channel] += sign * y * colors_[entry][channel];
            }
        });
    }

    // Calls `visit(pixels to the left, row)` for each row crossed. Returns 1 if y rises, else -1.
    template <class Visit>
    static double walk(Vec2 from, Vec2 to, const Visit& visit) {
        const bool rises = from.y < to.y;
        const Vec2 top = rises ? from : to, bottom = rises ? to : from;
        const auto begin = static_cast<int64_t>(std::ceil(top.y - kSample.y));
        const auto end = static_cast<int64_t>(std::ceil(bottom.y - kSample.y));
        if (begin == end) return 1;
        const double slope = (bottom.x - top.x) / (bottom.y - top.y);
        // x has 32 bits of fraction. Within one row the slope is unbounded, and not needed.
        auto x = static_cast<int64_t>((top.x + (begin + kSample.y - top.y) * slope + 1 - kSample.x) * 0x1p32);
        const auto step = static_cast<int64_t>(end - begin > 1 ? slope * 0x1p32 : 0);
        for (int64_t row = begin; row < end; ++row, x += step) visit(x >> 32, row);
        return rises ? 1 : -1;
    }

    const Color* colors_;
    const Color* moments_;
    size_t stride_;
};

}  // namespace planecut::image_coding
