// From the number of translucent faces before a span to its layer among sorted fragments. Over any point, the
// fragments' layers ascend with depth. So a span with n faces before it goes just behind the n-th lowest.
#pragma once

#include "visibility/depth_sort.hpp"
#include "visibility/segments.hpp"

namespace planecut {

// In order of segment, and then along it.
struct CountedSpans {
    std::span<const std::array<Vec3, 2>> ends;  // Of each segment.
    std::span<const int32_t> segments, counts;
    std::span<const Vec2> intervals;
};

Spans layered_spans(Job& job, const ScreenMesh& mesh, const Occluders& occluders, const SortedFacets& sorted,
                    const CountedSpans& spans);

}  // namespace planecut
