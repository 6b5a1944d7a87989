// Four numbers at once. The compiler's vector extensions do the arithmetic; the few operations that they
// cannot say in one instruction are spelled out for NEON.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "base/vec.hpp"

#ifdef __aarch64__
#include <arm_neon.h>
#endif

namespace planecut {

using Float4 = float __attribute__((vector_size(16)));
using Int4 = int32_t __attribute__((vector_size(16)));  // As a mask, each lane is 0 or -1.
using Unsigned4 = uint32_t __attribute__((vector_size(16)));

constexpr Int4 kLanes{0, 1, 2, 3};

#ifdef __aarch64__
inline Float4 lesser(Float4 a, Float4 b) { return vminq_f32(a, b); }
inline Float4 greater(Float4 a, Float4 b) { return vmaxq_f32(a, b); }
inline Float4 multiply_add(Float4 a, Float4 b, Float4 c) { return vfmaq_f32(c, a, b); }
inline int32_t sum(Int4 a) { return vaddvq_s32(a); }
inline Int4 picked(Int4 a, Int4 lanes) {
    const int8x16_t chosen =
        vqtbl1q_s8(vreinterpretq_s8_s32(a), vreinterpretq_u8_s32(lanes * 0x04040404 + 0x03020100));
    return vreinterpretq_s32_s8(chosen);
}
template <class Lanes>
std::array<Lanes, 2> interleaved(Lanes a, Lanes b) {
    const auto first = std::bit_cast<int32x4_t>(a), second = std::bit_cast<int32x4_t>(b);
    return {std::bit_cast<Lanes>(vzip1q_s32(first, second)), std::bit_cast<Lanes>(vzip2q_s32(first, second))};
}
#else
inline Int4 picked(Int4 a, Int4 lanes) { return Int4{a[lanes[0]], a[lanes[1]], a[lanes[2]], a[lanes[3]]}; }
inline Float4 lesser(Float4 a, Float4 b) { return a < b ? a : b; }
inline Float4 greater(Float4 a, Float4 b) { return a > b ? a : b; }
inline Float4 multiply_add(Float4 a, Float4 b, Float4 c) { return a * b + c; }
inline int32_t sum(Int4 a) { return a[0] + a[1] + a[2] + a[3]; }
template <class Lanes>
std::array<Lanes, 2> interleaved(Lanes a, Lanes b) {
    return {Lanes{a[0], b[0], a[1], b[1]}, Lanes{a[2], b[2], a[3], b[3]}};
}
#endif

inline Float4 splat(float value) { return Float4{value, value, value, value}; }
inline Float4 magnitude(Float4 a) { return greater(a, -a); }
inline void store(Int4 a, int32_t* place) { std::memcpy(place, &a, sizeof a); }

inline Int4 splat(int32_t value) { return Int4{value, value, value, value}; }
inline Int4 lesser(Int4 a, Int4 b) { return a < b ? a : b; }
inline Int4 greater(Int4 a, Int4 b) { return a > b ? a : b; }
inline float sum(Float4 lanes) { return (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]); }
inline Float4 to_floats(Int4 lanes) { return __builtin_convertvector(lanes, Float4); }
inline Float4 ones_in(Int4 mask) { return mask ? splat(1.0F) : Float4{}; }
inline Int4 truncated(Float4 lanes) { return __builtin_convertvector(lanes, Int4); }
inline Int4 floored(Float4 lanes) { return truncated(lanes) + (to_floats(truncated(lanes)) > lanes); }
// A NaN becomes `low`.
inline Float4 clamped(Float4 lanes, float low, float high) {
    return lesser(lanes > low ? lanes : splat(low), splat(high));
}

inline Float4 square_root(Float4 lanes) {
    return Float4{std::sqrt(lanes[0]), std::sqrt(lanes[1]), std::sqrt(lanes[2]), std::sqrt(lanes[3])};
}

inline bool any(Int4 mask) {
    const auto halves = std::bit_cast<std::array<uint64_t, 2>>(mask);
    return (halves[0] | halves[1]) != 0;
}

template <class Lanes>
std::array<Lanes, 4> transposed(Lanes a, Lanes b, Lanes c, Lanes d) {
    const auto even = interleaved(a, c), odd = interleaved(b, d);
    const auto low = interleaved(even[0], odd[0]), high = interleaved(even[1], odd[1]);
    return {low[0], low[1], high[0], high[1]};
}

// A sorting network. Each round puts two pairs in order, and then moves the next round's pairs together.
inline Int4 descending(Int4 a) {
    const auto ordered = [](Int4 pairs) {
        const Int4 others{pairs[1], pairs[0], pairs[3], pairs[2]};
        const Int4 high = pairs > others ? pairs : others, low = pairs < others ? pairs : others;
        return Int4{high[0], high[2], low[0], low[2]};
    };
    const Int4 ends = ordered(ordered(a));  // The greatest, two in either order, and the least.
    const Int4 others{ends[3], ends[2], ends[1], ends[0]};
    const Int4 high = ends > others ? ends : others, low = ends < others ? ends : others;
    return Int4{high[0], high[1], low[2], low[3]};
}

}  // namespace planecut
