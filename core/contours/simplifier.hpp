// Leaving points out of a ring, by sleeve fitting (Zhao and Saalfeld 1997).
//
// Seen from the last point kept, each later one allows a cone of directions that pass near enough to it. The
// next point kept is the last that lies within the cones of all before it.
#pragma once

#include <cmath>
#include <vector>

namespace planecut::contours {

struct LoosePoint {
    float x, y;
    float slack;  // How far from it the ring may pass.
};

// The last point after `from` that a side may lead to.
inline size_t farthest_reach(const std::vector<LoosePoint>& points, size_t from) {
    const LoosePoint origin = points[from];
    float left_x = 0, left_y = 0, right_x = 0, right_y = 0;  // The cone's two sides: none, at first.
    float needed = 0;  // A side that is shorter would stop before a point that it must pass.
    size_t best = from + 1;
    for (size_t place = from + 1; place < points.size(); ++place) {
        const float x = points[place].x - origin.x, y = points[place].y - origin.y,
                    slack = points[place].slack;
        const float square = x * x + y * y;
        // The point's distance from each side of the cone, times that side's length: positive inside.
        if (left_x * y - left_y * x >= 0 && x * right_y - y * right_x >= 0 && square >= needed * needed)
            best = place;
        if (square <= slack * slack) {
            if (needed > slack) break;
            continue;
        }
        const float tangent = std::sqrt(square - slack * slack);
        if (tangent + 2 * slack < needed) break;
        needed = std::fmax(needed, tangent - slack / 2);
        const float own_left_x = x * tangent + y * slack, own_left_y = y * tangent - x * slack;
        const float own_right_x = x * tangent - y * slack, own_right_y = y * tangent + x * slack;
        if (left_x * own_left_y - left_y * own_left_x >= 0) left_x = own_left_x, left_y = own_left_y;
        if (own_right_x * right_y - own_right_y * right_x >= 0) right_x = own_right_x, right_y = own_right_y;
        if (left_x * right_y - left_y * right_x < 0) break;
    }
    return best;
}

inline void simplify_ring(std::vector<LoosePoint>& ring) {
    ring.push_back(ring[0]);
    size_t kept = 0;
    for (size_t from = 0; from + 1 < ring.size();) {
        const size_t next = farthest_reach(ring, from);
        ring[kept++] = ring[from];
        from = next;
    }
    ring.resize(kept);
}

}  // namespace planecut::contours
