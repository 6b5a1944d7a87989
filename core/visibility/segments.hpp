// Which parts of segments are hidden. A point is a segment of no length.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "visibility/occluders.hpp"

namespace planecut {

struct Segments {
    std::span<const std::array<Vec3, 2>> ends;
    std::span<const Precision> precision;  // Of each segment.
    // Of each segment: the first face that is painted over it where they are coplanar. If empty, none is.
    std::span<const int32_t> ranks;
};

// Runs that divide what the frustum holds of each segment, in order.
struct Spans {
    Buffer<int32_t> segments;
    Buffer<int32_t> layers;  // The translucent faces in front, or kNone if hidden.
    Buffer<Vec2> intervals;  // From 0 at the segment's start to 1 at its end, in the world.
    Buffer<Vec2> points;     // Two for each span, in pixels.

    static Spans of(std::vector<Spans>& parts);
    void add(int32_t segment, int32_t layer, Vec2 interval, const std::array<Vec2, 2>& ends) {
        segments.push_back(segment);
        layers.push_back(layer);
        intervals.push_back(interval);
        points.insert(points.end(), ends.begin(), ends.end());
    }
};

Spans visible_spans(Job& job, const ScreenMesh& mesh, const Occluders& occluders, const Segments& segments,
                    int64_t most_pieces);

}  // namespace planecut
