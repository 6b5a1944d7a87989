#include "screen/shape_order.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/buffer.hpp"
#include "base/lanes.hpp"

namespace planecut {
namespace {

constexpr size_t kSmallestCell = 8, kGrain = 4096;

struct ShapeKey {
    std::array<Float4, 2> reach;  // The least and the most, along each of the four directions.
    int32_t item;
};

ShapeKey key_of(const GridTriangle& triangle, int32_t item) {
    const auto along = [](GridPoint point) {
        const auto x = static_cast<float>(point.x), y = static_cast<float>(point.y);
        return Float4{x, y, x + y, x - y} * Float4{1, 1, 0.7F, 0.7F};
    };
    const Float4 a = along(triangle.corners[0]), b = along(triangle.corners[1]),
                 c = along(triangle.corners[2]);
    return {{lesser(lesser(a, b), c), greater(greater(a, b), c)}, item};
}

// Parts the keys across their widest dimension, and returns where.
size_t halve(std::span<ShapeKey> keys) {
    auto low = keys[0].reach, high = low;
    for (const ShapeKey& key : keys) {
        low = {lesser(low[0], key.reach[0]), lesser(low[1], key.reach[1])};
        high = {greater(high[0], key.reach[0]), greater(high[1], key.reach[1])};
    }
    const auto widths = std::bit_cast<std::array<float, 8>>(std::array{high[0] - low[0], high[1] - low[1]});
    const auto widest = std::ranges::max_element(widths) - widths.begin();
    const size_t half = std::bit_floor(keys.size() - 1);
    std::ranges::nth_element(keys, keys.begin() + static_cast<ptrdiff_t>(half), {},
                             [&](const ShapeKey& key) { return key.reach[widest / 4][widest % 4]; });
    return half;
}

// It at least halves the range, so it is at most 31 deep.
void arrange(std::span<ShapeKey> keys) {  // NOLINT(misc-no-recursion)
    if (keys.size() <= kSmallestCell) return;
    const size_t half = halve(keys);
    arrange(keys.first(half));
    arrange(keys.subspan(half));
}

}  // namespace

void sort_by_shape(Job& job, std::span<int32_t> items,
                   const std::function<GridTriangle(int32_t)>& triangle_of) {
    Buffer<ShapeKey> keys(items.size());
    job.for_each("indexing", items.size(), kGrain,
                 [&](size_t place) { keys[place] = key_of(triangle_of(items[place]), items[place]); });
    for (size_t cell = std::max(std::bit_ceil(keys.size()), kGrain); cell >= kGrain; cell /= 2) {
        job.run("indexing", keys.size(), cell, [&](const Job::Chunk& chunk) {
            const auto own = std::span(keys).subspan(chunk.begin, chunk.end - chunk.begin);
            if (cell == kGrain) {
                arrange(own);
            } else if (own.size() > cell / 2) {
                halve(own);
            }
        });
    }
    std::ranges::transform(keys, items.begin(), &ShapeKey::item);
}

}  // namespace planecut
