#include "raster/canvas.hpp"

#include <utility>
#include <vector>

namespace planecut::raster {
namespace {

constexpr int kBandPixels = 1 << 19;
// Less alpha than this is rounding in a row's running sum.
constexpr float kLeastAlpha = 0x1p-12F;

template <class Pixel>
constexpr float kFull = sizeof(Pixel) == sizeof(Byte4) ? 255 : 65535;

template <class Pixel>
Float4 unpacked(Pixel pixel) {
    return to_floats(__builtin_convertvector(pixel, Int4)) * (1 / kFull<Pixel>);
}

template <class Pixel>
Pixel packed(Float4 values) {
    return __builtin_convertvector(truncated(values * kFull<Pixel> + 0.5F), Pixel);
}

template <class Pixel>
void blend(Pixel& pixel, Float4 color) {
    const Float4 mixed = color + premultiplied(unpacked(pixel)) * (1 - color[3]);
    const float alpha = std::max(mixed[3], kLeastDivisor);
    pixel = packed<Pixel>(clamped(mixed / Float4{alpha, alpha, alpha, 1}, 0, 1));
}

// The pixel that holds a coordinate, or the nearest of `low` to `high`.
int pixel_at(double at, int low, int high) { return static_cast<int>(std::clamp<double>(at, low, high)); }

// Rows in which each pixel holds its colour less that of the pixel to its left.
struct Band {
    int left, top, right, bottom;
    std::vector<Float4> changes;
    bool is_smooth = true;  // Or else a pixel is all what its centre is.

    void add_ring(std::span<const Vec2> points, int64_t first, int64_t end, Float4 color) {
        for (int64_t here = first, before = end - 1; here < end; before = here++)
            add_edge(points[before], points[here], color);
    }

    void add_edge(Vec2 from, Vec2 to, Float4 color) {
        if (from.y > to.y) std::swap(from, to), color = -color;
        if (from.y == to.y || to.y <= top || from.y >= bottom) return;
        const auto x_at = [&](double y) {
            return from.x + (to.x - from.x) * ((y - from.y) / (to.y - from.y));
        };
        for (int row = pixel_at(from.y, top, bottom); row < bottom && row < to.y; ++row) {
            if (!is_smooth) {
                if (row + 0.5 < from.y || row + 0.5 >= to.y) continue;
                const double x = std::ceil(x_at(row + 0.5) - 0.5);
                add_crossing(row, x, x, color);
                continue;
            }
            const double upper = std::max<double>(from.y, row), lower = std::min<double>(to.y, row + 1);
            const double a = x_at(upper), b = x_at(lower);
            add_crossing(row, std::min(a, b), std::max(a, b), color * static_cast<float>(lower - upper));
        }
    }

    void add_crossing(int row, double low, double high, Float4 color) {
        const auto integral = [](double reach) {
            return reach > 1 ? reach - 0.5 : reach > 0 ? reach * reach / 2 : 0;
        };
        Float4* out = &changes[static_cast<size_t>(row - top) * (right - left)];
        double before = 0;
        for (int x = pixel_at(low, left, right), last = pixel_at(high + 1, left, right - 1); x <= last; ++x) {
            // The share of this pixel that lies to the right of the edge.
            const double share = high - low < 0x1p-20
                                     ? std::clamp(x + 1 - low, 0.0, 1.0)
                                     : (integral(x + 1 - low) - integral(x + 1 - high)) / (high - low);
            out[x - left] += color * static_cast<float>(share - before);
            before = share;
        }
    }
};

// How much of each quarter of a pixel a segment covers. `offset` leads from its start to the pixel's corner.
Float4 quarters_covered(Vec2 offset, Vec2 direction, double length, float radius) {
    constexpr Float4 kX{0.25F, 0.75F, 0.25F, 0.75F}, kY{0.25F, 0.25F, 0.75F, 0.75F};
    const auto dx = static_cast<float>(direction.x), dy = static_cast<float>(direction.y);
    const auto narrow = [](double value) { return static_cast<float>(std::clamp(value, -0x1p60, 0x1p60)); };
    const double along = dot(offset, direction);
    const Float4 onward = kX * dx + kY * dy, across = narrow(cross(direction, offset)) + kY * dx - kX * dy;
    const Float4 beyond =
        greater(greater(narrow(-along) - onward, narrow(along - length) + onward), Float4{});
    const Float4 distance = square_root(across * across + beyond * beyond);
    const auto up_to = [&](float edge) { return clamped((edge - distance) * 2 + 0.5F, 0, 1); };
    return up_to(radius) - up_to(-radius);
}

void cover(const std::array<Vec2, 2>& segment, double radius, int width, int height,
           std::span<Byte4> coverage, std::vector<size_t>& touched) {
    const bool rises = segment[0].y > segment[1].y;
    const Vec2 from = segment[rises ? 1 : 0], to = segment[rises ? 0 : 1];
    const Vec2 step = to - from;
    const double reach = radius + 0.25, size = length(step);
    const Vec2 direction = size > 0x1p-100 ? step * (1 / size) : Vec2{1, 0};
    for (int row = pixel_at(from.y - reach, 0, height); row < height && row < to.y + reach; ++row) {
        const auto x_at = [&](double y) {
            return y <= from.y ? from.x : y >= to.y ? to.x : from.x + step.x * ((y - from.y) / step.y);
        };
        const double a = x_at(row - reach), b = x_at(row + 1 + reach);
        for (int x = pixel_at(std::min(a, b) - reach, 0, width); x < width && x < std::max(a, b) + reach;
             ++x) {
            const Vec2 corner{static_cast<double>(x), static_cast<double>(row)};
            const Byte4 fresh = packed<Byte4>(quarters_covered(corner - from, direction, size,
                                                               static_cast<float>(std::min(radius, 0x1p60))));
            if (std::bit_cast<uint32_t>(fresh) == 0) continue;
            const size_t pixel = static_cast<size_t>(row) * width + x;
            if (std::bit_cast<uint32_t>(coverage[pixel]) == 0) touched.push_back(pixel);
            coverage[pixel] = fresh > coverage[pixel] ? fresh : coverage[pixel];
        }
    }
}

}  // namespace

void sum_rings(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
               std::span<const Rgba> values, int columns, std::span<Rgba32> sums) {
    if (sums.empty()) return;
    job.run("filling", sums.size() / columns, std::max(kBandPixels / columns, 1),
            [&](const Job::Chunk& rows) {
                Band band{0, static_cast<int>(rows.begin), columns, static_cast<int>(rows.end),
                          std::vector<Float4>((rows.end - rows.begin) * columns)};
                for (size_t ring = 0; ring < values.size(); ++ring)
                    band.add_ring(points, offsets[ring], offsets[ring + 1], lanes_of(values[ring]));
                const Float4* change = band.changes.data();
                for (size_t row = rows.begin; row < rows.end; ++row) {
                    Float4 total{};
                    for (Rgba32& pixel : sums.subspan(row * columns, columns)) {
                        total -= *change++;  // A region's left side runs upward.
                        pixel = std::bit_cast<Rgba32>(total);
                    }
                }
            });
}

void stack_regions(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
                   std::span<const int64_t> starts, std::span<const Rgba> colors, int columns,
                   std::span<Rgba32> pixels) {
    if (pixels.empty()) return;
    constexpr size_t kRows = 64;  // Few enough to stay in the cache from one region to the next.
    job.run("filling", pixels.size() / columns, kRows, [&](const Job::Chunk& rows) {
        const auto top = static_cast<int>(rows.begin), bottom = static_cast<int>(rows.end);
        Band band{0, top, columns, bottom, std::vector<Float4>((rows.end - rows.begin) * columns)};
        for (size_t region = 0; region < colors.size(); ++region) {
            int left = columns, right = 0;
            for (int64_t ring = starts[region]; ring < starts[region + 1]; ++ring) {
                for (int64_t here = offsets[ring], before = offsets[ring + 1] - 1; here < offsets[ring + 1];
                     before = here++) {
                    const Vec2 low = min(points[before], points[here]),
                               high = max(points[before], points[here]);
                    if (high.y <= top || low.y >= bottom) continue;
                    left = std::min(left, pixel_at(low.x - 1, 0, columns));
                    right = std::max(right, pixel_at(high.x + 3, 0, columns));
                    band.add_edge(points[before], points[here], Float4{1, 1, 1, 1});
                }
            }
            const Float4 color = lanes_of(colors[region]);
            for (size_t row = rows.begin; row < rows.end; ++row) {
                float winding = 0;
                for (int x = left; x < right; ++x) {
                    winding += std::exchange(band.changes[(row - rows.begin) * columns + x], Float4{})[0];
                    if (std::abs(winding) < kLeastAlpha) continue;
                    Rgba32& pixel = pixels[row * columns + x];
                    const auto under = std::bit_cast<Float4>(pixel);
                    pixel = std::bit_cast<Rgba32>(under + (color - under) * lesser(std::abs(winding), 1));
                }
            }
        }
    });
}

template <class Pixel>
void Canvas<Pixel>::composite(std::span<const Rgba32> layer, int columns, int left, int top) {
    for (size_t start = 0, row = top; start < layer.size(); start += columns, ++row) {
        Pixel* pixel = &pixels[row * width + left];
        for (const Rgba32& color : layer.subspan(start, columns)) {
            if (color[3] > kLeastAlpha)
                blend(*pixel, std::bit_cast<Float4>(color) / std::max(color[3], 1.0F));
            ++pixel;
        }
    }
}

template <class Pixel>
void Canvas<Pixel>::fill(Job& job, std::span<const Vec2> points, std::span<const int64_t> offsets,
                         std::span<const Rgba> colors, bool is_smooth, float edge_gain) {
    if (points.empty()) return;
    Vec2 low = points[0], high = low;
    for (const Vec2 point : points) low = min(low, point), high = max(high, point);
    float most_alpha = 0;
    for (const Rgba& color : colors) most_alpha = std::max(most_alpha, static_cast<float>(color[3]));
    const int left = pixel_at(low.x, 0, width), right = pixel_at(high.x + 1, 0, width);
    const int top = pixel_at(low.y, 0, height), bottom = pixel_at(high.y + 1, 0, height);
    if (left == right) return;

    job.run("filling", bottom - top, std::max(kBandPixels / (right - left), 1), [&](const Job::Chunk& rows) {
        Band band{left,
                  top + static_cast<int>(rows.begin),
                  right,
                  top + static_cast<int>(rows.end),
                  std::vector<Float4>((rows.end - rows.begin) * (right - left)),
                  is_smooth};
        for (size_t ring = 0; ring < colors.size(); ++ring)
            band.add_ring(points, offsets[ring], offsets[ring + 1], premultiplied(lanes_of(colors[ring])));
        const Float4* change = band.changes.data();
        for (int row = band.top; row < band.bottom; ++row) {
            Float4 color{};
            for (Pixel& pixel : pixels.subspan(static_cast<size_t>(row) * width + left, right - left)) {
                color += *change++;
                // Either way round, and however often: the non-zero rule.
                const float alpha = std::abs(color[3]);
                if (alpha <= kLeastAlpha) continue;
                const float gain = 1 + edge_gain * std::max(1 - alpha / most_alpha, 0.0F);
                blend(pixel, color * (gain * std::min(alpha, most_alpha) / color[3]));
            }
        }
    });
}

template <class Pixel>
void Canvas<Pixel>::stroke(Job& job, std::span<const std::array<Vec2, 2>> segments,
                           std::span<const int64_t> offsets, std::span<const Rgba> colors,
                           std::span<const double> widths, std::span<Byte4> coverage) {
    std::vector<size_t> touched;
    for (size_t group = 0; group < colors.size(); ++group) {
        for (int64_t segment = offsets[group]; segment < offsets[group + 1]; ++segment) {
            if (segment % 64 == 0) job.poll();
            cover(segments[segment], widths[group] / 2, width, height, coverage, touched);
        }
        const Float4 color = premultiplied(lanes_of(colors[group]));
        for (const size_t pixel : touched)
            blend(pixels[pixel], color * (sum(unpacked(std::exchange(coverage[pixel], Byte4{}))) / 4));
        touched.clear();
    }
}

template struct Canvas<Byte4>;
template struct Canvas<Short4>;

}  // namespace planecut::raster
