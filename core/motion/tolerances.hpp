// Every tolerance of collision, with its reason.
#pragma once

#include "base/tolerances.hpp"

namespace planecut::tolerance {

// The slop, per unit of the largest coordinate: 32 roundings. That covers a gap's own arithmetic and a scene
// that was turned and moved. The whole scene has one slop, so that coplanar neighbours agree about a body.
constexpr double kSlop = 0x1p-47;

// The rest are gaps, in slops. A sweep is a hit only if the gap falls to the floor, and then stops at the
// skin. Between the two, rounding can neither start a hit nor carry a body through.
constexpr double kThickFloor = -1, kThickSkin = 2;
// A thin body, such as a point, shows its side of a face only by keeping off it.
constexpr double kThinFloor = 2, kThinSkin = 16;
// One that starts below the first gap is lifted to the second. In a wedge that takes up to the third.
constexpr double kLiftBelow = 3, kLiftTo = 6, kLongestLift = 4096;
// A body is thin below this half-width.
constexpr double kThin = 16;
// The floor counts as reached within this, and a face's own normal wins over another within half of it.
constexpr double kArrival = 0.25;
// An arm that rises by less than this is level with a face.
constexpr double kFlat = 1.0 / 128;

// The lip is how deep a body may sit and still be resting, and the ledge how high a step a slide passes over.
// Both are what float32 does to a position, but at most this part of a body that is not thin.
constexpr double kLipOfBody = 0x1p-12;
// A body whose lowest point is this many lips from a face's sides can leave only along the normal.
constexpr double kWellInside = 16;
// Positions count up to this many scene sizes. A body farther out than that cannot have been kept in float32.
constexpr double kFarthestFloat32 = 8;
// A move runs along a ledge's top if it is within this angle, which float32 may tilt a small face by.
constexpr double kLevel = 0x1p-12;

// An angle this small is rounding. Across the whole scene it adds up to less than the slop.
constexpr double kAngle = 0x1p-49;

}  // namespace planecut::tolerance
