// Filtered lookup in mipmapped textures (Williams 1983), four points at a time. A long footprint takes
// several taps along its major axis, as in Feline (McCormack et al. 1999).
#pragma once

#include <algorithm>
#include <span>

#include "raster/colors.hpp"

namespace planecut::raster {

enum class Wrap : int32_t { kRepeat, kClamp, kMirror };

struct Texture {
    int32_t first_level, level_count;  // No levels: no texture.
    std::array<Wrap, 2> wraps;
};

struct TextureLevel {
    int64_t first_texel, width, height;
};

// Where four taps in a row lie across it, in a footprint's breadths.
constexpr Float4 kRotatedGrid{-0.125F, 0.375F, -0.375F, 0.125F};

struct Uv {
    Float4 u, v;
};

struct Textures {
    std::span<const TextureLevel> levels;
    std::span<const int32_t> texels;  // Straight, with each level's top row first.
    bool nearest;

    // The texels of a level that hold these points.
    [[nodiscard]] static Int4 nearest_to(const Texture& texture, const TextureLevel& level, Float4 u,
                                         Float4 v) {
        const auto index = [](Float4 at, int64_t size) {
            return lesser(truncated(at * static_cast<float>(size)), splat(static_cast<int32_t>(size - 1)));
        };
        return index(folded(1 - v, texture.wraps[1]), level.height) * static_cast<int32_t>(level.width) +
               index(folded(u, texture.wraps[0]), level.width);
    }
    // Straight, in 0..255.
    [[nodiscard]] Colors gather(const TextureLevel& level, Int4 at) const {
        const int32_t* first = &texels[level.first_texel];
        return Colors::of_bytes(Int4{first[at[0]], first[at[1]], first[at[2]], first[at[3]]});
    }

    // Premultiplied colours. `area` is the square of the filter's width, in texels of the first level.
    // With `cutoffs`, alpha is how much of the tap reaches them: the smaller levels must hold just that.
    [[nodiscard]] Colors tap(const Texture& texture, Float4 u, Float4 v, float area,
                             const Float4* cutoffs) const {
        const Float4 x = folded(u, texture.wraps[0]), y = folded(1 - v, texture.wraps[1]);
        const TextureLevel* level = &levels[texture.first_level];
        // A float's bits are its logarithm, to within a tenth.
        const int32_t bits = std::bit_cast<int32_t>(std::max(area, 1.0F)) - std::bit_cast<int32_t>(1.0F);
        const float depth =
            std::min(static_cast<float>(bits) * 0x1p-24F, static_cast<float>(texture.level_count - 1));
        const int finer = static_cast<int>(depth);
        const float coarser_weight = depth - static_cast<float>(finer);
        Colors mean = bilinear(level[finer], texture, x, y);
        if (cutoffs != nullptr && finer == 0) mean = mean.straightened().masked(*cutoffs).premultiplied();
        if (coarser_weight > 0)
            mean = mean * splat(1 - coarser_weight) +
                   bilinear(level[finer + 1], texture, x, y) * splat(coarser_weight);
        return cutoffs != nullptr ? mean * ones_in(*cutoffs <= 1 + kLeastDivisor) : mean;
    }

    // The same over footprints, whose sides are `across` and `down` in uv. The lanes share a level and a
    // number of taps, by their `weights`. No tap leaves `bounds`: the least u and v, and then the greatest.
    [[nodiscard]] Colors filtered(const Texture& texture, const Uv& at, const Uv& across, const Uv& down,
                                  Float4 weights, Float4 bounds, const Float4* cutoffs) const {
        const TextureLevel& level = levels[texture.first_level];
        const auto width = static_cast<float>(level.width), height = static_cast<float>(level.height);
        const auto scaled = [](Float4 side, float size) { return clamped(side * size, -kWidest, kWidest); };
        const Float4 ax = scaled(across.u, width), ay = scaled(across.v, height), bx = scaled(down.u, width),
                     by = scaled(down.v, height);
        // The squares of the ellipse's axes are the eigenvalues of this matrix.
        const Float4 xx = ax * ax + bx * bx, yy = ay * ay + by * by, xy = ax * ay + bx * by;
        const Float4 middle = (xx + yy) * 0.5F, half = (xx - yy) * 0.5F,
                     gap = square_root(half * half + xy * xy);
        weights /= sum(weights);
        const float major = sum((middle + gap) * weights), minor = sum((middle - gap) * weights);
        // Taps lie a footprint's breadth apart. A bilinear one reaches past its texel, so it reads finer
        // ones.
        const float spacing = std::max({minor, 1.0F, major / (kMostTaps * kMostTaps)}), area = spacing / 2;
        if (!(major > kLeastRatio * kLeastRatio * spacing))
            return tap(texture, at.u, at.v, std::max(area, (major + minor) / 4), cutoffs);

        const auto taps = static_cast<int>(std::lround(std::sqrt(major / spacing)));
        Float4 x = half >= 0 ? half + gap + kTiny : xy, y = half >= 0 ? xy : gap - half + kTiny;
        const Float4 inverse = inverse_root(x * x + y * y);
        x *= inverse, y *= inverse;
        const Float4 length = square_root(middle + gap),
                     breadth = taps >= 4 ? square_root(greater(middle - gap, Float4{})) : Float4{};
        Colors total{};
        for (int number = 0; number < taps; ++number) {
            const Float4 along = length *
                                 (static_cast<float>(2 * number + 1 - taps) / static_cast<float>(2 * taps)),
                         aside = breadth * kRotatedGrid[number % 4];
            total =
                total + tap(texture, clamped(at.u + (x * along - y * aside) / width, bounds[0], bounds[2]),
                            clamped(at.v + (y * along + x * aside) / height, bounds[1], bounds[3]), area,
                            cutoffs);
        }
        return total * splat(1 / static_cast<float>(taps));
    }

  private:
    static constexpr float kMostTaps = 12, kLeastRatio = 1.5F;
    static constexpr float kTiny = 0x1p-40F;   // Gives a circle an axis.
    static constexpr float kWidest = 0x1p24F;  // Texels. Its fourth power is still a float.

    // Into 0..1.
    static Float4 folded(Float4 at, Wrap wrap) {
        if (wrap == Wrap::kRepeat) return at - to_floats(floored(at));
        if (wrap == Wrap::kMirror) return 1 - magnitude(at - 2 * to_floats(floored(at * 0.5F)) - 1);
        return clamped(at, 0, 1);
    }

    // The two rows or columns around each place, and the share of the second.
    struct Pair {
        Int4 first, second;
        Float4 share;
    };
    static Pair pair_around(Float4 place, int64_t size, Wrap wrap) {
        const auto last = static_cast<int32_t>(size - 1);
        const Float4 at = place * static_cast<float>(size) + 0.5F;
        const Int4 second = lesser(truncated(at), splat(last + 1));
        const bool repeats = wrap == Wrap::kRepeat;
        return {second > 0 ? second - 1 : splat(repeats ? last : 0),
                second <= last ? second : splat(repeats ? 0 : last), at - to_floats(second)};
    }

    // Premultiplied, so that the colour of a clear texel does not bleed.
    [[nodiscard]] Colors bilinear(const TextureLevel& level, const Texture& texture, Float4 x,
                                  Float4 y) const {
        const Pair across = pair_around(x, level.width, texture.wraps[0]),
                   down = pair_around(y, level.height, texture.wraps[1]);
        const auto row = [&](Int4 rows, Float4 share) {
            const Int4 starts = rows * static_cast<int32_t>(level.width);
            return gather(level, starts + across.first).premultiplied() * (share * (1 - across.share)) +
                   gather(level, starts + across.second).premultiplied() * (share * across.share);
        };
        const Colors mean = row(down.first, 1 - down.share) + row(down.second, down.share);
        return mean * Colors::of(Float4{1, 1, 1, 255} / (255 * 255));
    }
};

}  // namespace planecut::raster
