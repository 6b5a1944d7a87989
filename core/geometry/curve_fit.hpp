// Polylines to lines, circular arcs and cubic Béziers that stay within a tolerance of them.
//
// The fit is greedy: from where it stands, it takes the kind of step that gets farthest for its cost. Every
// step ends on a vertex, and is checked along the edges too, so a corner or a coarse polygon stays as it is.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/vec.hpp"

namespace planecut {

enum class Verb : uint8_t { kMove, kLine, kArc, kCubic };

// A step starts where the one before it ends.
struct Step {
    Verb verb;
    Vec2 end;
    Vec2 first{}, second{};  // A cubic's control points. `first` is an arc's centre.
    double sweep = 0;        // An arc's, in radians from x toward y.
};

// Path i is steps[offsets[i]:offsets[i + 1]], of which the first is a move.
struct StepPaths {
    std::vector<Step> steps;
    std::vector<int64_t> offsets{0};

    void close() { offsets.push_back(std::ssize(steps)); }
};

// Where a loop is best opened: at its sharpest corner. Its first point is not repeated.
size_t sharpest_corner(std::span<const Vec2> loop);

// A point of a polyline, and the parameter at which a curve passes it.
struct CurveSample {
    Vec2 point;
    double t;
};

class CurveFitter {
  public:
    // Appends the steps after the first point. With no tolerance, they are the polyline's edges.
    void fit(std::span<const Vec2> points, double tolerance, std::vector<Step>& out);

  private:
    size_t reach(Verb verb, size_t first, size_t least, Step& step);
    bool fits(Verb verb, size_t first, size_t last, Step& step);
    [[nodiscard]] bool fits_line(std::span<const Vec2> points) const;
    bool fits_arc(std::span<const Vec2> points, Step& step) const;
    bool fits_cubic(size_t first, size_t last, Step& step);

    std::span<const Vec2> points_;
    std::vector<double> distances_;  // Along the polyline, to each point.
    std::vector<CurveSample> samples_;
    double tolerance_ = 0;
};

}  // namespace planecut
