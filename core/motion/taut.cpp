// A disc's shortest path bends only round the corners of walls, so it is made of arcs about them and of the
// tangents between those circles. A* finds it among the corners beside a path that is known, and sweeps a
// tangent only when it is the best one left.
//
//         tangent     _
//     o-------------/   \  arc
//                  |  +--|-------- wall
//                     |  | tangent
//                     |  o
#include <numbers>
#include <queue>
#include <utility>

#include "motion/shortening.hpp"

namespace planecut::motion {
namespace {

constexpr double kPi = std::numbers::pi;
// Kept from a corner, per unit of the largest coordinate: well above a sweep's skin. Also an angle that is
// none.
constexpr double kRoom = 0x1p-40;
constexpr double kLeastTurn = 0x1p-30;   // A smaller one is left out of the path.
constexpr double kTowardWall = 0x1p-16;  // A cosine. Keeping room frees a circle no further round than this.
constexpr size_t kNeighbours = 96;       // Circles to each side, along the path, that each is joined to.
// An arc is walked as a polygon round its circle, with the first of these angles between sides that is clear.
// The first is only for a point, whose sides are too short to matter.
constexpr std::array kSideAngles{kPi / 2, kPi / 24, kPi / 90, kPi / 360};
constexpr int kMostRounds = 8;

Vec2 flat(Vec3 point) { return {point.x, point.y}; }
Vec3 lifted(Vec2 point) { return {point.x, point.y, 0}; }
Vec2 right_of(Vec2 heading) { return {heading.y, -heading.x}; }
Vec2 turned(Vec2 way, double cosine, double sine) { return way * cosine - right_of(way) * sine; }

// The points of the known path are circles with no radius. So there is always a route.
struct TurningCircle : WallCorner {
    double radius;
    int32_t known;                          // Its number in that path, or kNone.
    double distance = HUGE_VAL, along = 0;  // From the guide, and a move's number there plus a part of it.

    void measure_against(const Route& guide) {
        for (size_t move = 0; move + 1 < guide.size(); ++move) {
            const Vec2 way = flat(guide[move + 1] - guide[move]), offset = point - flat(guide[move]);
            const double part = nearest_fraction(offset, way);
            if (const double gap = length(offset - way * part); gap < distance)
                distance = gap, along = static_cast<double>(move) + part;
        }
    }
    [[nodiscard]] bool is_open(Vec2 outward) const {
        return greater(dot(outward, first), dot(outward, last)) <= kTowardWall;
    }
};

class TangentGraph {
  public:
    TangentGraph(RouteChecker& checker, std::span<const WallCorner> corners, const Route& known,
                 const Route& guide, bool keeps_room);

    // Nothing if none is shorter than the guide.
    std::optional<Route> shortest_route();

    bool is_whole = false;  // Whether it has every corner that a shorter route could touch.

  private:
    // A ring is a circle and a way round it: 2i goes anticlockwise round circle i, and 2i + 1 clockwise.
    struct Tangent {
        Vec2 heading, from, to;
        size_t ring;  // That it arrives at.
        bool is_spent = false;
    };
    struct Step {
        double estimate, travelled, turn;  // The turn comes before the tangent.
        int32_t tangent, parent;

        bool operator<(const Step& other) const {
            return std::tie(estimate, tangent, parent) >
                   std::tie(other.estimate, other.tangent, other.parent);
        }
    };

    static double sense_of(size_t ring) { return ring % 2 == 0 ? 1 : -1; }
    [[nodiscard]] bool is_point(size_t ring) const { return circles_[ring / 2].known != kNone; }
    void add_tangent(size_t ring, size_t other);
    void leave(size_t ring, int32_t arrival);
    bool is_clear(const Tangent& tangent);
    // A clear polygon from the end of one tangent to the start of the next, with both; or nothing.
    std::optional<Route> arc_before(const Step& step);
    std::optional<Route> route_to(int32_t arrival);

    RouteChecker& checker_;
    Mover keeper_;  // A point must not come to lie on a wall, where it would forget its side.
    const Route& known_;
    double room_, longest_;
    std::vector<TurningCircle> circles_;  // In their order along the guide.
    std::vector<Tangent> tangents_;
    std::vector<std::pair<int32_t, int32_t>> leaving_;  // Each ring's run of tangents, once it is reached.
    std::vector<Step> arrivals_;
    std::priority_queue<Step> queue_;
};

TangentGraph::TangentGraph(RouteChecker& checker, std::span<const WallCorner> corners, const Route& known,
                           const Route& guide, bool keeps_room)
    : checker_(checker),
      keeper_(checker.tree()),
      known_(known),
      room_(kRoom * greater(largest(max(abs(checker.box().low), abs(checker.box().high))), checker.radius())),
      longest_(length_of(guide)) {
    keeper_.become({}, greater(checker.radius(), room_ / 4));
    const double radius = checker.radius() + (keeps_room ? room_ : 0);
    size_t touched = 0;
    for (const WallCorner& corner : corners) {
        const double detour =
            length(corner.point - flat(known[0])) + length(corner.point - flat(known.back()));
        if (detour > longest_ + 2 * radius) continue;
        circles_.push_back({corner, radius, kNone});
        circles_.back().measure_against(guide);
        touched += circles_.back().distance < 2 * radius ? 1 : 0;
    }
    is_whole = circles_.size() + known.size() <= kNeighbours;
    std::ranges::stable_sort(circles_, {}, &TurningCircle::distance);
    circles_.resize(std::min(circles_.size(), std::max({kNeighbours, 2 * known.size(), touched})));
    for (int32_t number = 0; const Vec3 point : known) {
        circles_.push_back({{flat(point), {}, {}}, 0, number++});
        circles_.back().measure_against(guide);
    }
    std::ranges::stable_sort(circles_, {}, &TurningCircle::along);
    leaving_.assign(2 * circles_.size(), {kNone, kNone});
}

void TangentGraph::add_tangent(size_t ring, size_t other) {
    const TurningCircle &from = circles_[ring / 2], &to = circles_[other / 2];
    const double before = from.radius * sense_of(ring), after = to.radius * sense_of(other);
    const Vec2 offset = to.point - from.point;
    const double distance = length(offset);
    // An end that rests on a corner is inside the circle, by the room at most.
    if (distance == 0 || std::abs(after - before) > distance + 2 * room_) return;
    const double sine = std::clamp((before - after) / distance, -1.0, 1.0);
    const Vec2 heading = turned({offset.x / distance, offset.y / distance}, std::sqrt(1 - sine * sine), sine);
    const Vec2 right = right_of(heading);
    if (from.is_open(right * sense_of(ring)) && to.is_open(right * sense_of(other)))
        tangents_.push_back({heading, from.point + right * before, to.point + right * after, other});
}

// Queues the ways on from a ring.
void TangentGraph::leave(size_t ring, int32_t arrival) {
    auto& [first, last] = leaving_[ring];
    if (const size_t own = ring / 2; first == kNone) {
        first = static_cast<int32_t>(tangents_.size());
        const size_t end = std::min(2 * (own + kNeighbours + 1), leaving_.size());
        for (size_t other = 2 * (own - std::min(own, kNeighbours)); other < end; ++other)
            if (other % 2 == 0 || !is_point(other)) add_tangent(ring, other);
        last = static_cast<int32_t>(tangents_.size());
    }
    for (int32_t number = first; number < last; ++number) {
        const Tangent& next = tangents_[number];
        if (next.is_spent) continue;
        double turn = 0;
        if (!is_point(ring)) {
            // Less than half of a circle is open, so a turn that looks backward is.
            const Vec2 heading = tangents_[arrivals_[arrival].tangent].heading;
            const double sine = sense_of(ring) * cross(heading, next.heading);
            const double cosine = dot(heading, next.heading);
            if (sine < (cosine > 0 ? -kRoom : -2 * kTowardWall)) continue;
            turn = cosine > 0 ? std::atan2(greater(sine, 0), cosine) : kPi - std::atan2(sine, -cosine);
        }
        const double travelled = (arrival == kNone ? 0 : arrivals_[arrival].travelled) +
                                 turn * circles_[ring / 2].radius + length(next.to - next.from) + room_;
        const double estimate = travelled + length(flat(known_.back()) - next.to);
        if (estimate < longest_) queue_.push({estimate, travelled, turn, number, arrival});
    }
}

bool TangentGraph::is_clear(const Tangent& tangent) {
    const auto fits = [&](Vec3 point) {
        return checker_.is_in_box(point) &&
               keeper_.deepest(point, -keeper_.body().slop / 2).triangle == kNone;
    };
    return checker_.passes(lifted(tangent.from), lifted(tangent.to)) &&
           (is_point(tangent.ring) || fits(lifted(tangent.to)));
}

std::optional<Route> TangentGraph::arc_before(const Step& step) {
    const Tangent& arriving = tangents_[arrivals_[step.parent].tangent];
    const TurningCircle& circle = circles_[arriving.ring / 2];
    const double sense = sense_of(arriving.ring);
    for (const double angle : std::span(kSideAngles).subspan(checker_.radius() > room_ ? 1 : 0)) {
        const int sides = std::max(static_cast<int>(std::ceil(step.turn / angle - std::sqrt(kRoom))), 1);
        const double each = step.turn / sides;
        const Vec2 spoke = right_of(arriving.heading) * (sense * circle.radius / std::cos(each / 2));
        Route polygon{lifted(arriving.to)};
        for (int side = 0; side < sides; ++side) {
            const double turn = sense * each * (side + 0.5);
            polygon.push_back(lifted(circle.point + turned(spoke, std::cos(turn), std::sin(turn))));
        }
        polygon.push_back(lifted(tangents_[step.tangent].from));
        if (checker_.passes(polygon)) return polygon;
    }
    return std::nullopt;
}

std::optional<Route> TangentGraph::route_to(int32_t arrival) {
    Route route{known_.back()};
    for (Step step = arrivals_[arrival]; step.parent != kNone; step = arrivals_[step.parent]) {
        const Tangent& arriving = tangents_[arrivals_[step.parent].tangent];
        if (is_point(arriving.ring)) route.push_back(lifted(arriving.to));
        if (step.turn <= kLeastTurn) continue;
        if (const auto arc = arc_before(step)) route.insert(route.end(), arc->rbegin() + 1, arc->rend() - 1);
    }
    route.push_back(known_[0]);
    std::ranges::reverse(route);
    return checker_.passes(route) ? std::optional(route) : std::nullopt;
}

std::optional<Route> TangentGraph::shortest_route() {
    leave(2 * (std::ranges::find(circles_, 0, &TurningCircle::known) - circles_.begin()), kNone);
    while (!queue_.empty()) {
        const Step step = queue_.top();
        queue_.pop();
        Tangent& tangent = tangents_[step.tangent];
        const size_t ring = tangent.ring;
        if (tangent.is_spent || (is_point(ring) && leaving_[ring].first != kNone)) continue;
        tangent.is_spent = !is_clear(tangent);
        if (tangent.is_spent || (step.turn > kLeastTurn && !arc_before(step))) continue;
        tangent.is_spent = true;
        const auto arrival = static_cast<int32_t>(arrivals_.size());
        arrivals_.push_back(step);
        if (std::cmp_equal(circles_[ring / 2].known + 1, known_.size())) return route_to(arrival);
        leave(ring, arrival);
    }
    return std::nullopt;
}

}  // namespace

Route pulled_taut(RouteChecker& checker, std::span<const WallCorner> corners, const Route& route) {
    Route best = route;
    // The second pass keeps no room from the corners. It is for gaps that the disc only just fits.
    for (const bool keeps_room : {true, false}) {
        for (int round = 0; round < kMostRounds; ++round) {
            TangentGraph graph(checker, corners, route, best, keeps_room);
            const std::optional<Route> found = graph.shortest_route();
            if (!found || length_of(*found) >= length_of(best) * (1 - kRoom)) break;
            best = *found;
            if (graph.is_whole) break;
        }
        const auto bends = std::span(best).subspan(1, best.size() - 2);
        if (checker.radius() == 0 || std::ranges::find_first_of(bends, route) == bends.end()) break;
    }
    return best;
}

}  // namespace planecut::motion
