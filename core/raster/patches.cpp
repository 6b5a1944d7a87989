// Bézier clipping: Nishita, Sederberg and Kakimoto, "Ray Tracing Trimmed Rational Surface Patches" (1990).
//
// The patch is seen along the line, which is then the point x = y = 0. A piece of it lies in the hull of its
// control points, so the ranges of u and v whose hull misses that point can be cut off. Where that
// stalls there may be several crossings, and the piece is halved. Where there can be only one, Newton's
// method is tried as a short cut.
#include "raster/patches.hpp"

#include <optional>

#include "base/bounds.hpp"
#include "geometry/vectors.hpp"

namespace planecut::raster {
namespace {

constexpr size_t kGrain = 1024;
// These three are in sizes of the patch. Hulls grow by more than their rounding, so that no line slips by.
constexpr double kPad = 0x1p-46;
// A piece this small is a point.
constexpr double kPoint = 0x1p-35;
// Nor is one this small halved: a tangent stays within the pad for about this far.
constexpr double kTouch = 0x1p-25;
// A round of clipping that leaves more than this part of a piece's size has stalled.
constexpr double kStalled = 0.75;
// A line that lies in the surface has no end of crossings. Any other needs far fewer rounds.
constexpr int kMostRounds = 4096;
constexpr int kNewtonSteps = 6;
// An edge that is drawn together into a point has no normal, but this near it there is one.
constexpr double kInset = 1e-6;

struct Subpatch {
    Patch points;
    std::array<Range, 2> ranges;  // Of u and v.
};

// Control point `step` of one of the four curves that run along u (axis 0) or v.
constexpr int place(int axis, int curve, int step) { return axis == 0 ? 4 * curve + step : 4 * step + curve; }

Vec3 mix(Vec3 from, Vec3 to, double share) { return from + (to - from) * share; }

using Curve = std::array<Vec3, 4>;

// The last two points of de Casteljau's algorithm. The curve touches the line between them.
std::array<Vec3, 2> tangent_of(const Curve& curve, double share) {
    const Vec3 middle = mix(curve[1], curve[2], share);
    return {mix(mix(curve[0], curve[1], share), middle, share),
            mix(middle, mix(curve[2], curve[3], share), share)};
}

Curve curve_of(const Patch& points, int axis, int curve) {
    const auto point = [&](int step) { return points[place(axis, curve, step)]; };
    return {point(0), point(1), point(2), point(3)};
}

struct PatchPoint {
    Vec3 point, along_u, along_v;
};

PatchPoint evaluate(const Patch& patch, Vec2 uv) {
    Curve points{}, slopes{};
    for (int row = 0; row < 4; ++row) {
        const auto [from, to] = tangent_of(curve_of(patch, 0, row), uv.x);
        points[row] = mix(from, to, uv.x), slopes[row] = to - from;
    }
    const auto [from, to] = tangent_of(points, uv.y);
    const auto [first, second] = tangent_of(slopes, uv.y);
    return {mix(from, to, uv.y), mix(first, second, uv.y) * 3, (to - from) * 3};
}

// Keeps a part, from 0 to 1, along one axis.
void narrow(Subpatch& piece, int axis, Range part) {
    for (int curve = 0; curve < 4; ++curve) {
        const Curve old = curve_of(piece.points, axis, curve);
        const auto start = tangent_of(old, part.low), end = tangent_of(old, part.high);
        const auto point = [&](int step) -> Vec3& { return piece.points[place(axis, curve, step)]; };
        point(0) = mix(start[0], start[1], part.low), point(1) = mix(start[0], start[1], part.high);
        point(2) = mix(end[0], end[1], part.low), point(3) = mix(end[0], end[1], part.high);
    }
    piece.ranges[axis] = {piece.ranges[axis].at(part.low), piece.ranges[axis].at(part.high)};
}

// Whether no two places of the piece can be on one line of sight: every leg of its control net runs more
// along its own axis than along the other.
bool is_unfolded(const Patch& points) {
    const Vec3 diagonal = points[15] - points[0], other = points[3] - points[12];
    const double turn = cross(other, diagonal).z;
    for (int axis = 0; axis < 2; ++axis) {
        for (int curve = 0; curve < 4; ++curve) {
            for (int step = 0; step < 3; ++step) {
                const Vec3 leg = points[place(axis, curve, step + 1)] - points[place(axis, curve, step)];
                const double side = cross(leg, diagonal).z * (axis == 0 ? turn : -turn);
                if (side <= 0 || cross(other, leg).z * turn <= 0) return false;
            }
        }
    }
    return true;
}

struct Root {
    double z;
    Vec2 uv;  // Within the piece.
};

// The piece's crossing, if it can have only one and Newton's method gets there.
std::optional<Root> sole_root(const Patch& points, double pad) {
    if (!is_unfolded(points)) return std::nullopt;
    Vec2 uv{0.5, 0.5};
    for (int step = 0; step < kNewtonSteps && uv.x >= 0 && uv.x <= 1 && uv.y >= 0 && uv.y <= 1; ++step) {
        const auto [point, along_u, along_v] = evaluate(points, uv);
        if (std::abs(point.x) + std::abs(point.y) <= pad) return Root{point.z, uv};
        uv = uv - Vec2{cross(point, along_v).z, cross(along_u, point).z} * (1 / cross(along_u, along_v).z);
    }
    return std::nullopt;
}

bool misses(const Aabb& box, double pad) {
    return std::max({box.low.x, box.low.y, -box.high.x, -box.high.y}) > pad;
}

// The part of 0 to 1 outside which the hull of four evenly spaced heights is above zero.
Range reaching_zero(const std::array<double, 4>& heights) {
    Range steps{3, 0};
    for (int below = 0; below < 4; ++below) {
        if (heights[below] > 0) continue;
        steps.add(below);
        for (int above = 0; above < 4; ++above) {
            if (heights[above] > 0)
                steps.add(below + (above - below) * heights[below] / (heights[below] - heights[above]));
        }
    }
    return {steps.low / 3, steps.high / 3};
}

// Cuts off both ends of one axis, and says whether anything is left.
bool clip(Subpatch& piece, int axis, double pad) {
    const auto point = [&](int curve, int step) { return piece.points[place(axis, curve, step)]; };
    const Vec3 across = (point(3, 0) - point(0, 0)) + (point(3, 3) - point(0, 3));
    const Vec3 normal{across.y, -across.x, 0};
    const double margin = pad * (std::abs(normal.x) + std::abs(normal.y));
    std::array<double, 4> lowest{}, deepest{};
    for (int step = 0; step < 4; ++step) {
        Range heights;
        for (int curve = 0; curve < 4; ++curve) {
            heights.add(normal.x * point(curve, step).x + normal.y * point(curve, step).y);
        }
        lowest[step] = heights.low - margin, deepest[step] = -heights.high - margin;
    }
    const Range from_above = reaching_zero(lowest), from_below = reaching_zero(deepest);
    const Range part{greater(from_above.low, from_below.low), lesser(from_above.high, from_below.high)};
    if (part.low > part.high) return false;
    narrow(piece, axis, part);
    return true;
}

int longer_axis(const Patch& points) {
    std::array<double, 2> squares{};
    for (int axis = 0; axis < 2; ++axis) {
        for (int curve = 0; curve < 4; ++curve) {
            for (int step = 0; step < 3; ++step) {
                const Vec3 leg = points[place(axis, curve, step + 1)] - points[place(axis, curve, step)];
                squares[axis] = greater(squares[axis], dot(leg, leg));
            }
        }
    }
    return squares[1] > squares[0] ? 1 : 0;
}

// With z along the line.
Patch seen_along(Patch patch, Vec3 origin, Vec3 direction) {
    const Vec3 ahead = normalized(direction);
    const Vec3 right = normalized(cross(ahead, std::abs(ahead.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
    const Vec3 up = cross(ahead, right);
    for (Vec3& point : patch)
        point = {dot(point - origin, right), dot(point - origin, up), dot(point - origin, ahead)};
    return patch;
}

// Whether the patch is flat, and the line lies in its plane.
bool is_edge_on(const Patch& seen, double pad) {
    const Vec3 far =
        std::ranges::max(seen, {}, [](Vec3 point) { return point.x * point.x + point.y * point.y; });
    const double margin = pad * (std::abs(far.x) + std::abs(far.y));
    return std::ranges::all_of(seen, [&](Vec3 point) { return std::abs(cross(far, point).z) <= margin; });
}

// Calls `found(z, uv)` for each crossing. The patch was rounded at coordinates as large as `reach`.
template <class Found>
void solve(const Patch& seen, double reach, std::vector<Subpatch>& stack, const Found& found) {
    const Aabb whole = Aabb::around(seen);
    const double pad = kPad * std::max(reach, largest(max(abs(whole.low), abs(whole.high))));
    const double point = std::max(kPoint * whole.longest_side(), 8 * pad),
                 touch = std::max(kTouch * whole.longest_side(), point);
    if (misses(whole, pad) || is_edge_on(seen, pad)) return;
    stack.assign(1, {seen, {Range{0, 1}, Range{0, 1}}});
    double before = whole.longest_side();
    for (int round = 0; round < kMostRounds && !stack.empty(); ++round) {
        Subpatch& piece = stack.back();
        const bool is_left = clip(piece, 0, pad) && clip(piece, 1, pad);
        const Aabb bounds = Aabb::around(piece.points);
        const auto report = [&](const Root& root) {
            found(root.z, Vec2{piece.ranges[0].at(root.uv.x), piece.ranges[1].at(root.uv.y)});
            stack.pop_back();
        };
        const bool has_stalled = bounds.longest_side() > kStalled * before;
        if (!is_left || misses(bounds, pad)) {
            stack.pop_back();
        } else if (bounds.longest_side() <= (has_stalled ? touch : point)) {
            report({(bounds.low.z + bounds.high.z) / 2, {0.5, 0.5}});
        } else if (const auto root = sole_root(piece.points, pad)) {
            report(*root);
        } else if (has_stalled) {
            const int axis = longer_axis(piece.points);
            Subpatch other = piece;
            narrow(piece, axis, {0, 0.5});
            narrow(other, axis, {0.5, 1});
            stack.push_back(other);
        } else {
            before = bounds.longest_side();
            continue;
        }
        if (!stack.empty()) before = Aabb::around(stack.back().points).longest_side();
    }
}

}  // namespace

std::vector<PatchCrossing> cross_patches(Job& job, std::span<const Patch> patches,
                                         std::span<const int64_t> numbers, std::span<const Vec3> origins,
                                         std::span<const Vec3> directions) {
    std::vector<PatchCrossing> crossings;
    std::vector<Subpatch> stack;
    for (size_t line = 0; line < numbers.size(); ++line) {
        if (line % kGrain == 0) job.poll();
        const Patch& patch = patches[numbers[line]];
        solve(seen_along(patch, origins[line], directions[line]), largest(abs(patch[0])), stack,
              [&](double z, Vec2 uv) {
                  crossings.push_back({static_cast<double>(line), z / length(directions[line]), uv});
              });
    }
    return crossings;
}

Vec3 normal_of(const Patch& patch, Vec2 uv) {
    const PatchPoint at_uv = evaluate(patch, min(max(uv, {kInset, kInset}), {1 - kInset, 1 - kInset}));
    return cross(normalized(at_uv.along_u), normalized(at_uv.along_v));
}

}  // namespace planecut::raster
