// Pulling a path tight. Every new move is checked by a sweep.
#pragma once

#include "motion/route_checker.hpp"

namespace planecut::motion {

// Each of these gives a clear route between the ends of a clear one, and no longer than that.

// Through some of its points.
Route short_cut(RouteChecker& checker, Route route);
// For a sphere, by rounds of sliding its corners and cutting them.
Route pulled_tight(RouteChecker& checker, Route route);

// A place in the plane with more than half a turn of open space round it, between walls that leave it along
// these two unit vectors.
struct WallCorner {
    Vec2 point, first, last;
};

// For a disc, by tangents and arcs. It is the shortest of all if few corners are in reach.
Route pulled_taut(RouteChecker& checker, std::span<const WallCorner> corners, const Route& route);

}  // namespace planecut::motion
