// Colours, one to a vector or four at a time.
#pragma once

#include <array>
#include <bit>

#include "base/lanes.hpp"

namespace planecut::raster {

// Colours are RGBA in 0..1, and premultiplied unless they are called straight. One colour is a Float4.
using Rgba = std::array<double, 4>;
constexpr float kLeastDivisor = 0x1p-20F;

inline Float4 lanes_of(const Rgba& color) {
    return Float4{static_cast<float>(color[0]), static_cast<float>(color[1]), static_cast<float>(color[2]),
                  static_cast<float>(color[3])};
}
inline Float4 premultiplied(Float4 straight) {
    return straight * Float4{straight[3], straight[3], straight[3], 1};
}

// To about four digits.
inline Float4 inverse_root(Float4 lanes) {
#ifdef __aarch64__
    Float4 guess = vrsqrteq_f32(lanes);
    guess *= vrsqrtsq_f32(lanes * guess, guess);
    return guess;
#else
    return 1 / square_root(lanes);
#endif
}

// Four colours, a channel to a vector. As bytes, a colour is one little-endian word with red lowest.
struct Colors {
    Float4 red, green, blue, alpha;

    static Colors of(Float4 color) {
        return {splat(color[0]), splat(color[1]), splat(color[2]), splat(color[3])};
    }
    static Colors of(const std::array<Float4, 4>& each) {
        const auto [red, green, blue, alpha] = transposed(each[0], each[1], each[2], each[3]);
        return {red, green, blue, alpha};
    }
    // In 0..255.
    static Colors of_bytes(Int4 words) {
        const auto channel = [&](int shift) { return to_floats(words >> shift & 0xFF); };
        return {channel(0), channel(8), channel(16), channel(24)};
    }

    Colors operator+(const Colors& c) const {
        return {red + c.red, green + c.green, blue + c.blue, alpha + c.alpha};
    }
    Colors operator*(const Colors& c) const {
        return {red * c.red, green * c.green, blue * c.blue, alpha * c.alpha};
    }
    Colors operator*(Float4 factor) const { return *this * Colors{factor, factor, factor, factor}; }
    [[nodiscard]] Colors over(const Colors& back) const { return *this + back * (1 - alpha); }
    [[nodiscard]] Colors capped() const {
        const Float4 one = splat(1.0F);
        return {lesser(red, one), lesser(green, one), lesser(blue, one), lesser(alpha, one)};
    }
    // Opaque where alpha reaches the cutoff, and clear elsewhere.
    [[nodiscard]] Colors masked(Float4 cutoffs) const {
        return {red, green, blue, ones_in(alpha >= cutoffs - kLeastDivisor)};
    }
    [[nodiscard]] Colors premultiplied() const { return {red * alpha, green * alpha, blue * alpha, alpha}; }
    [[nodiscard]] Colors straightened() const {
        const Float4 factor = 1 / greater(alpha, splat(kLeastDivisor));
        return {red * factor, green * factor, blue * factor, alpha};
    }
    [[nodiscard]] Unsigned4 to_bytes() const {
        const auto byte = [](Float4 channel) {
            return std::bit_cast<Unsigned4>(truncated(channel * 255 + 0.5F));
        };
        return byte(red) | byte(green) << 8U | byte(blue) << 16U | byte(alpha) << 24U;
    }
};

}  // namespace planecut::raster
