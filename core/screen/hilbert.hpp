// Ordering points of the grid along a Hilbert curve, so that runs of them are compact.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace planecut {

// Four levels of the curve at once. Index: state, x, y (2 + 4 + 4 bits). Value: next state, position (2 + 8).
// A state's low bit swaps x and y, and its high bit mirrors both.
inline constexpr auto kHilbertSteps = [] {
    std::array<uint16_t, 1024> steps{};
    for (unsigned index = 0; index < steps.size(); ++index) {
        unsigned state = index >> 8U, position = 0;
        for (unsigned bit = 4; bit-- > 0;) {
            unsigned x = ((index >> (4 + bit)) ^ (state >> 1U)) & 1U,
                     y = ((index >> bit) ^ (state >> 1U)) & 1U;
            if (state & 1U) std::swap(x, y);
            position = position << 2U | ((3 * x) ^ y);
            if (y == 0) state ^= 1U | x << 1U;
        }
        steps[index] = static_cast<uint16_t>(state << 8U | position);
    }
    return steps;
}();

// The position along the curve of a point with 16-bit coordinates.
inline uint32_t hilbert_position(uint32_t x, uint32_t y) {
    uint32_t position = 0, state = 0;
    for (const unsigned shift : {12U, 8U, 4U, 0U}) {
        const uint32_t step = kHilbertSteps[state | (x >> shift & 15U) << 4U | (y >> shift & 15U)];
        position = position << 8U | (step & 255U);
        state = step & 0x300U;
    }
    return position;
}

}  // namespace planecut
