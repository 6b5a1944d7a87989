// What can be told of many round solids before they are meshed: which are hidden, and which touch nothing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

// A solid in the picture. It lies within `outer` of the centre and behind `nearest`, and within `inner` of
// the centre it hides all that is behind `covering`.
struct Footprint {
    Vec2 centre;
    double outer, nearest, inner, covering;
};

// All points within `radius` of a segment. A ball's ends are equal.
struct Capsule {
    Vec3 start, end;
    double radius;
};

// 1 for each solid that is surely hidden or outside the picture, by a depth buffer of whole cells.
std::vector<uint8_t> hidden_footprints(Job& job, std::span<const Footprint> footprints, Vec2 size);

// 1 for each ball that meets no other capsule. They are swept along x, where they should be spread out.
std::vector<uint8_t> lone_balls(Job& job, std::span<const Capsule> capsules);

}  // namespace planecut
