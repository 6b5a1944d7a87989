// Closed rings with labels, as flat arrays. A region lies on the positive side of its rings' edges.
#pragma once

#include <cassert>
#include <cstdint>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

struct RingsView {
    std::span<const Vec2> points;
    std::span<const int64_t> offsets;
    std::span<const int32_t> labels;

    [[nodiscard]] size_t size() const { return labels.size(); }
    std::span<const Vec2> operator[](size_t ring) const {
        return points.subspan(offsets[ring], offsets[ring + 1] - offsets[ring]);
    }
    [[nodiscard]] RingsView slice(size_t begin, size_t end) const {
        return {points, offsets.subspan(begin, end - begin + 1), labels.subspan(begin, end - begin)};
    }
};

struct Rings {
    Buffer<Vec2> points;
    Buffer<int64_t> offsets{0};
    Buffer<int32_t> labels;

    [[nodiscard]] size_t size() const { return labels.size(); }
    [[nodiscard]] RingsView view() const { return {points, offsets, labels}; }

    // Makes a ring of the points added since the last one.
    void close(int32_t label) {
        assert(std::ssize(points) >= offsets.back() + 3);
        offsets.push_back(static_cast<int64_t>(points.size()));
        labels.push_back(label);
    }
    void clear() {
        points.clear();
        offsets.resize(1);
        labels.clear();
    }
};

// Whether a ring is on average narrower than `width`.
bool is_thinner(std::span<const Vec2> ring, double width);

Rings concatenated(Job& job, std::span<const Rings> parts);

}  // namespace planecut
