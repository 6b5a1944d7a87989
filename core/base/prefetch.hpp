// Loading ahead, for loops that visit a mesh in another order than its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace planecut {

template <class... Item>
std::array<const void*, sizeof...(Item)> addresses(const Item&... items) {
    return {&items...};
}

// Each stage gives the `addresses` that an item needs, and may read those of the stages before it. So the
// first runs farthest ahead of `item`. This is inlined because GCC drops a call that only prefetches.
template <class Stage, class... Later>
[[gnu::always_inline]] inline void prefetch_ahead(size_t item, size_t end, const Stage& stage,
                                                  const Later&... later) {
    constexpr size_t kLead = 16;  // Items.
    for (const void* address : stage(std::min(item + kLead * (1 + sizeof...(Later)), end - 1)))
        __builtin_prefetch(address);
    if constexpr (sizeof...(Later) > 0) prefetch_ahead(item, end, later...);
}

}  // namespace planecut
