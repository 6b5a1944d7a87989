#include "geometry/curve_fit.hpp"

#include <array>
#include <cmath>
#include <numbers>

#include "geometry/vectors.hpp"

namespace planecut {
namespace {

// Of the tolerance. A line may stray less than a curve, or it would turn short curves into polygons.
constexpr double kStraight = 0.25;
// How many times as far as a line or an arc a later kind of step must get, to be worth its longer text.
constexpr double kWorthwhile = 1.4;
constexpr double kLeastSamples = 12;  // Along a cubic, which may swing out between few vertices.
constexpr double kSampled = 0.9;  // Of the tolerance, where a cubic is checked. Elsewhere it may stray more.
constexpr int kRounds = 6;
// The weight of an error along the curve, which only keeps the steps stable.
constexpr double kAlong = 0.002;

// A cubic that starts at the origin.
struct Cubic {
    Vec2 first, second, end;

    [[nodiscard]] Vec2 at(double t) const {
        const double s = 1 - t;
        return first * (3 * s * s * t) + second * (3 * s * t * t) + end * (t * t * t);
    }
    [[nodiscard]] Vec2 velocity(double t) const {
        const double s = 1 - t;
        return first * (3 * s * s) + (second - first) * (6 * s * t) + (end - second) * (3 * t * t);
    }
};

// Least squares for the moves of the two control points.
class NormalEquations {
  public:
    // Asks that the point at `t` move by `miss` in `direction`.
    void add(double t, Vec2 direction, Vec2 miss, double weight) {
        const Vec2 a = direction * (3 * (1 - t) * (1 - t) * t), b = direction * (3 * (1 - t) * t * t);
        const std::array row{a.x, a.y, b.x, b.y, dot(direction, miss)};
        for (size_t i = 0; i < 4; ++i) {
            for (size_t j = i; j < 5; ++j) rows_[i][j] += weight * row[i] * row[j];
        }
    }

    // The matrix is symmetric and positive definite, so elimination needs only its upper half, and no pivots.
    void move(Cubic& cubic) {
        for (size_t i = 0; i < 4; ++i) {
            for (size_t below = i + 1; below < 4; ++below) {
                const double factor = rows_[i][below] / rows_[i][i];
                for (size_t j = below; j < 5; ++j) rows_[below][j] -= factor * rows_[i][j];
            }
        }
        std::array<double, 4> moves{};
        for (size_t i = 4; i-- > 0;) {
            for (size_t j = i + 1; j < 4; ++j) rows_[i][4] -= rows_[i][j] * moves[j];
            moves[i] = rows_[i][4] / rows_[i][i];
        }
        cubic.first = cubic.first + Vec2{moves[0], moves[1]};
        cubic.second = cubic.second + Vec2{moves[2], moves[3]};
    }

  private:
    std::array<std::array<double, 5>, 4> rows_{};
};

// The centre, from the first point, of the circle through both ends that fits the rest best. A point p from
// there is on the circle about c if 2 p.c = p.p, which is linear in c.
Vec2 centre_of(std::span<const Vec2> points) {
    const Vec2 chord = points.back() - points[0], across{-chord.y, chord.x};
    double xx = 0, xy = 0, yy = 0;
    Vec2 sum{0, 0};
    for (const Vec2 point : points) {
        const Vec2 p = point - points[0];
        xx += p.x * p.x, xy += p.x * p.y, yy += p.y * p.y;
        sum = sum + p * (dot(p, p - chord) / 2);
    }
    if (chord == Vec2{0, 0})
        return Vec2{yy * sum.x - xy * sum.y, xx * sum.y - xy * sum.x} * (1 / (xx * yy - xy * xy));
    const double spread = xx * across.x * across.x + 2 * xy * across.x * across.y + yy * across.y * across.y;
    return chord * 0.5 + across * (dot(sum, across) / spread);
}

// Whether the cubic keeps close to the line from each sample to the next, and to its own end.
bool stays_between(const Cubic& cubic, std::span<const CurveSample> samples, double tolerance) {
    for (size_t i = 0; i < samples.size(); ++i) {
        const CurveSample from = samples[i],
                          to = i + 1 < samples.size() ? samples[i + 1] : CurveSample{cubic.end, 1};
        if (to.t - from.t > 3 / kLeastSamples) return false;  // So wide a gap could hide a loop.
        const Vec2 edge = to.point - from.point;
        for (const double share : {1.0 / 3, 2.0 / 3}) {
            const Vec2 offset = cubic.at(from.t + (to.t - from.t) * share) - from.point;
            const Vec2 gap = offset - edge * nearest_fraction(offset, edge);
            if (dot(gap, gap) > tolerance * tolerance) return false;
        }
    }
    return true;
}

}  // namespace

size_t sharpest_corner(std::span<const Vec2> loop) {
    size_t sharpest = 0;
    double least = 1;
    for (size_t i = 0, count = loop.size(); i < count; ++i) {
        const Vec2 in = loop[i] - loop[(i + count - 1) % count], out = loop[(i + 1) % count] - loop[i];
        const double cosine = dot(in, out) / (length(in) * length(out));
        if (cosine < least) least = cosine, sharpest = i;
    }
    return sharpest;
}

void CurveFitter::fit(std::span<const Vec2> points, double tolerance, std::vector<Step>& out) {
    points_ = points, tolerance_ = tolerance;
    distances_.assign(1, 0);
    for (size_t i = 1; i < points.size(); ++i)
        distances_.push_back(distances_.back() + length(points[i] - points[i - 1]));

    for (size_t first = 0; first + 1 < points.size();) {
        Step best{Verb::kLine, points[first + 1]};
        size_t last = first + 1;
        for (const Verb verb : {Verb::kLine, Verb::kArc, Verb::kCubic}) {
            if (tolerance <= 0 || last + 1 == points.size()) break;
            // To finish the polyline is always worth while, unless a line all but does.
            const double gain = verb == Verb::kLine ? 1 : kWorthwhile;
            const double goal = distances_[first] + gain * (distances_[last] - distances_[first]);
            if (goal > distances_.back() && best.verb == Verb::kLine) break;
            const auto from = distances_.begin() + static_cast<ptrdiff_t>(last) + 1;
            const auto least = std::lower_bound(from, distances_.end() - 1, goal) - distances_.begin();
            last = std::max(last, reach(verb, first, static_cast<size_t>(least), best));
        }
        out.push_back(best);
        first = last;
    }
}

// The farthest point from `least` on that such a step gets to, by doubling and then halving; or 0 if none.
size_t CurveFitter::reach(Verb verb, size_t first, size_t least, Step& step) {
    constexpr size_t kShort = 64;  // Most polylines are short, and one step does for them.
    size_t good = least, bad = points_.size();
    if (bad - first < kShort && least + 1 < bad) {
        if (fits(verb, first, --bad, step)) return bad;
    }
    if (!fits(verb, first, least, step)) return 0;
    while (good + 1 < bad) {
        const size_t next = bad == points_.size() ? std::min(2 * good - first, bad - 1)
                                                  : std::min(2 * good - first, (good + bad) / 2);
        (fits(verb, first, next, step) ? good : bad) = next;
    }
    return good;
}

// Sets `step` only if it fits.
bool CurveFitter::fits(Verb verb, size_t first, size_t last, Step& step) {
    const auto points = points_.subspan(first, last - first + 1);
    Step tried{verb, points.back()};
    const bool found = verb == Verb::kLine  ? fits_line(points)
                       : verb == Verb::kArc ? fits_arc(points, tried)
                                            : fits_cubic(first, last, tried);
    if (found) step = tried;
    return found;
}

bool CurveFitter::fits_line(std::span<const Vec2> points) const {
    const Vec2 chord = points.back() - points[0];
    const double span = length(chord), slack = kStraight * tolerance_ * span;
    double reached = 0;
    for (const Vec2 point : points) {
        const double along = dot(point - points[0], chord);
        if (std::abs(cross(point - points[0], chord)) > slack || along < reached - slack) return false;
        reached = greater(reached, along);
    }
    return span > 0;
}

bool CurveFitter::fits_arc(std::span<const Vec2> points, Step& step) const {
    constexpr double kFlattest = 1e4;  // Radii to a length. Past that, a centre is mostly rounding.
    const Vec2 centre = centre_of(points);
    const double radius = length(centre);
    double sweep = 0, travel = 0;
    Vec2 before = centre * -1;
    for (const Vec2 point : points.subspan(1)) {
        const Vec2 here = point - points[0] - centre, edge = here - before;
        const double nearest = nearest_fraction(before * -1, edge);
        if (!(length(here) <= radius + tolerance_ && length(before + edge * nearest) >= radius - tolerance_))
            return false;
        const double turn = std::atan2(cross(before, here), dot(before, here));
        sweep += turn, travel += std::abs(turn);
        before = here;
    }
    const double turned = std::abs(sweep), whole = 2 * std::numbers::pi;
    step.first = points[0] + centre;
    step.sweep = points[0] == points.back() ? std::copysign(whole, sweep) : sweep;
    const bool goes_one_way = (travel - turned) * radius <= tolerance_;
    return goes_one_way && turned * kFlattest > 1 && turned < whole + 1e-9 && radius > tolerance_;
}

// Gauss-Newton on the distances across the curve, as in Wang, Pottmann and Liu, "Fitting B-spline curves to
// point clouds by curvature-based squared distance minimization" (2006), where it is called TDM.
bool CurveFitter::fits_cubic(size_t first, size_t last, Step& step) {
    const Vec2 start = points_[first], chord = points_[last] - start;
    const double total = distances_[last] - distances_[first];
    if (!(total > 0)) return false;
    samples_.clear();
    for (size_t i = first; i < last; ++i) {
        const double from = (distances_[i] - distances_[first]) / total;
        const double share = (distances_[i + 1] - distances_[i]) / total;
        const int count = 2 * static_cast<int>(std::ceil(share * kLeastSamples / 2));  // With the middle.
        for (int part = 0; part < count; ++part) {
            const double along = static_cast<double>(part) / count;
            samples_.push_back(
                {points_[i] - start + (points_[i + 1] - points_[i]) * along, from + share * along});
        }
    }
    Cubic cubic{chord * (1.0 / 3), chord * (2.0 / 3), chord};
    NormalEquations plain;
    for (const auto& [point, t] : samples_) {
        for (const Vec2 axis : {Vec2{1, 0}, Vec2{0, 1}}) plain.add(t, axis, point - cubic.at(t), 1);
    }
    plain.move(cubic);

    double before = INFINITY;
    for (int round = 0; round < kRounds; ++round) {
        NormalEquations equations;
        double worst = 0, reached = 0;
        for (auto& [point, t] : samples_) {
            Vec2 velocity{};
            for (int pass = 0; pass < 2; ++pass) {
                velocity = cubic.velocity(t);
                t = lesser(greater(reached, t + dot(point - cubic.at(t), velocity) / dot(velocity, velocity)),
                           1);
            }
            reached = t;
            const Vec2 miss = point - cubic.at(t), along = velocity * (1 / length(velocity));
            if (!std::isfinite(miss.x + miss.y + along.x)) return false;
            worst = greater(worst, dot(miss, miss));
            equations.add(t, {-along.y, along.x}, miss, 1);
            equations.add(t, along, miss, kAlong);
        }
        if (std::sqrt(worst) <= kSampled * tolerance_ &&
            stays_between(cubic, samples_, kSampled * tolerance_)) {
            step.first = start + cubic.first, step.second = start + cubic.second;
            return true;
        }
        if (worst > 0.7 * before) return false;
        before = worst;
        equations.move(cubic);
    }
    return false;
}

}  // namespace planecut
