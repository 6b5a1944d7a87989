#include "motion/ground_map.hpp"

#include <cassert>
#include <numbers>
#include <queue>
#include <utility>

namespace planecut::motion {
namespace {

constexpr std::array<std::array<int, 2>, 8> kWays{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
constexpr double kArrived = 0x1p-10;  // In radii.
constexpr double kStall = 1.0 / 32;   // A stride that gains less than this part of its length ends a walk.
constexpr double kRun = 8;  // In radii: the longest sweep. Its box holds little that is not in the way.
constexpr double kEager = 1 + 0x1p-10;  // Of equally short ways, the search follows one to its end.
constexpr double kWidestSquare = std::numbers::sqrt2;  // In radii.
constexpr size_t kFirstLeap = 8;
constexpr int kUntilPoll = 1024;

constexpr int opposite(int way) { return way ^ 2; }

}  // namespace

// Walks toward places, and gives up where the ground ends.
class GroundMap::Scout {
  public:
    Scout(const bsp::Tree& tree, const Gait& gait, double height)
        : tree_(tree),
          gait_(gait),
          walker_(tree, gait, {{}, {}, height, height, 0, 0}),
          narrow_arms_(gait.arms(height, 0.5)),
          wide_arms_(gait.arms(height, 0.9)),
          narrow_(tree),
          wide_(tree),
          point_(tree) {
        narrow_.become(narrow_arms_, 0);
        wide_.become(wide_arms_, 0);
        point_.become({}, 0);
    }

    // Where it gets to; nothing if it would fall or, when it must go `straight`, be deflected. Only the level
    // part of `to` counts. The trail gets the places on the way, but for those within a level run.
    std::optional<Vec3> head_for(Vec3 from, Vec3 to, bool straight) {
        trail.clear();
        has_stridden = false;
        const double near = kArrived * gait_.radius;
        for (Vec3 here = from;;) {
            const Vec3 ahead = gait_.level(to - here);
            const bool is_far = length(ahead) > kRun * gait_.radius;
            const Vec3 leg = is_far ? unit(ahead) * (kRun * gait_.radius) : ahead, run = level_run(here, leg);
            if (is_far && length(run - here - leg) <= near) {
                trail.push_back(here = run);
                continue;
            }
            if (run != here) trail.push_back(here = run);
            const Vec3 rest = gait_.level(to - here);
            if (length(rest) <= near) return here;

            const Vec3 move = unit(rest) * std::min(length(rest), gait_.radius / 2);
            walker_.state.centre = here, walker_.state.ground = 0;
            walker_.contacts.clear();
            has_stridden = true;
            walker_.stride(move);
            const Vec3 next = walker_.state.centre;
            if (!walker_.grounded() || (straight && length(gait_.level(next - here) - move) > near))
                return std::nullopt;
            if (length(rest) - length(gait_.level(to - next)) < kStall * length(move)) return here;
            // A walker may be put on a brink, but is led along one only by a link of the lattice.
            const bool is_end =
                std::ranges::any_of(ends, [&](Vec3 end) { return length(next - end) < gait_.radius; });
            if (!is_end && !is_sure_footed(next) && (straight || !bridges(here, next))) return std::nullopt;
            trail.push_back(here = next);
        }
    }

    bool reaches(Vec3 from, Vec3 to, bool straight) {
        const std::optional<Vec3> end = head_for(from, to, straight);
        return end && is_at(*end, to);
    }

    [[nodiscard]] bool is_at(Vec3 place, Vec3 to) const {
        return length(gait_.level(place - to)) <= kArrived * gait_.radius &&
               length(place - to) < gait_.radius / 4;
    }

    std::vector<Vec3> trail;
    bool has_stridden = false;  // Whether the latest walk was more than a level run.
    std::array<Vec3, 2> ends{};

  private:
    // Most ground is level and open. There one sweep, and a plumb line every radius, do for all the strides.
    Vec3 level_run(Vec3 from, Vec3 move) {
        if (length(move) <= kArrived * gait_.radius) return from;
        const auto count = static_cast<int64_t>(std::ceil(length(move) / gait_.radius));
        const auto place = [&](int64_t mark) {
            return from + move * (static_cast<double>(mark) / static_cast<double>(count));
        };
        int64_t marks = 0;
        while (marks < count && is_over_ground(place(marks + 1))) ++marks;
        if (marks == 0) return from;
        const double free = walker_.go(from, place(marks) - from).fraction;
        return place(static_cast<int64_t>(free * static_cast<double>(marks)));
    }

    // By a plumb line from the centre. Most end on the same triangle as the one before.
    bool is_over_ground(Vec3 centre) {
        const Vec3 sole = centre - gait_.up * (walker_.state.height / 2);
        if (ground_ && std::abs(dot(ground_->normal, sole - ground_->corners[0])) < gait_.margin() / 2 &&
            ground_->faces(sole))
            return true;
        const Impact impact = point_.sweep(centre, sole - gait_.up * gait_.margin());
        if (!gait_.is_ground(impact)) return false;
        ground_.emplace(tree_, impact.triangle);
        return true;
    }

    // Whether there is ground under the inner half of the sole, so that other strides find some too.
    bool is_sure_footed(Vec3 centre) {
        const double depth = std::max(gait_.step, gait_.radius * std::tan(gait_.slope)) + gait_.margin();
        return narrow_.sweep(centre, centre - gait_.up * depth).triangle != kNone;
    }

    // Whether the sole finds ground all along a stride, as it does over a gap that is narrower than it.
    bool bridges(Vec3 from, Vec3 to) {
        const double rise = dot(to - from, gait_.up);
        for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            const Vec3 centre = from + gait_.level(to - from) * part + gait_.up * std::max(rise, 0.0);
            if (!gait_.is_ground(wide_.sweep(centre, centre - gait_.up * gait_.step))) return false;
        }
        return true;
    }

    const bsp::Tree& tree_;
    const Gait& gait_;
    std::optional<Obstacle> ground_;
    Walker walker_;
    std::vector<Vec3> narrow_arms_, wide_arms_;
    Mover narrow_, wide_, point_;
};

GroundMap::GroundMap(Gait gait, double height, double spacing)
    : gait_(std::move(gait)),
      height_(height),
      spacing_(spacing),
      axes_{unit(gait_.sides[0]), cross(gait_.up, unit(gait_.sides[0]))} {}

GroundMap::Cell GroundMap::cell_of(Vec3 point) const {
    return {std::llround(dot(point, axes_[0]) / spacing_), std::llround(dot(point, axes_[1]) / spacing_)};
}

Vec3 GroundMap::middle_of(Cell cell) const {
    return (axes_[0] * static_cast<double>(cell[0]) + axes_[1] * static_cast<double>(cell[1])) * spacing_;
}

int32_t GroundMap::column_of(Cell cell) {
    const auto [found, is_new] = column_numbers_.try_emplace(cell, static_cast<int32_t>(columns_.size()));
    if (is_new) columns_.emplace_back().neighbours.fill(kNone);
    return found->second;
}

int32_t GroundMap::column_beside(int32_t node, int way) {
    const Node& own = nodes_[node];
    if (columns_[own.column].neighbours[way] == kNone) {
        const int32_t column = column_of({own.cell[0] + kWays[way][0], own.cell[1] + kWays[way][1]});
        columns_[own.column].neighbours[way] = column;
    }
    return columns_[own.column].neighbours[way];
}

GroundMap::Entry GroundMap::enter(Scout& scout, Vec3 from, Cell cell, bool straight) {
    const std::optional<Vec3> end = scout.head_for(from, middle_of(cell), straight);
    if (!end || cell_of(*end) != cell) return {};
    const int32_t column = column_of(cell);
    const bool is_plain = !scout.has_stridden && *end != from;
    int on_storey = 0;
    for (const int32_t node : columns_[column].nodes) {
        const Vec3 centre = nodes_[node].centre;
        if (std::abs(dot(centre - *end, gait_.up)) > height_ / 2) continue;
        if (scout.is_at(*end, centre)) {
            nodes_[node].is_plain |= is_plain;
            return {node, is_plain};
        }
        if (scout.reaches(*end, centre, false)) return {node, false};
        ++on_storey;
    }
    if (on_storey >= 4) return {};  // A cell may be parted, but into no more than its corners.
    columns_[column].nodes.push_back(static_cast<int32_t>(nodes_.size()));
    nodes_.push_back({*end, cell, column, {}, {}, 0, is_plain});
    nodes_.back().links.fill(kUntried);
    return {columns_[column].nodes.back(), is_plain};
}

void GroundMap::join(int32_t node, int way, Entry entry) {
    Node& own = nodes_[node];
    own.links[way] = entry.node;
    if (entry.node == kNone) return;
    Node& other = nodes_[entry.node];
    own.lengths[way] = static_cast<float>(length(gait_.level(other.centre - own.centre)) / spacing_);
    if (!entry.is_run || !own.is_plain) return;
    other.links[opposite(way)] = node, other.lengths[opposite(way)] = own.lengths[way];
    own.runs |= 1 << way, other.runs |= 1 << opposite(way);
}

int32_t GroundMap::run(Scout& scout, int32_t node, int way) {
    if (node == kNone || !nodes_[node].is_plain) return kNone;
    const int32_t link = follow(scout, node, way);
    return (nodes_[node].runs >> way & 1) != 0 ? link : kNone;
}

int32_t GroundMap::follow(Scout& scout, int32_t node, int way) {
    if (nodes_[node].links[way] != kUntried) return nodes_[node].links[way];
    Entry entry;
    // The walker has covered all of a square that is narrower than itself.
    if (const int first = way - 4, second = (way + 1) % 4;
        way >= 4 && spacing_ < kWidestSquare * gait_.radius) {
        const int32_t corner = run(scout, run(scout, node, first), second);
        if (corner != kNone && corner == run(scout, run(scout, node, second), first)) entry = {corner, true};
    }
    if (const Cell cell = nodes_[node].cell; !entry.is_run)
        entry =
            enter(scout, nodes_[node].centre, {cell[0] + kWays[way][0], cell[1] + kWays[way][1]}, way >= 4);
    join(node, way, entry);
    return entry.node;
}

std::vector<int32_t> GroundMap::search(Scout& scout, Vec3 start, Vec3 goal,
                                       const std::function<void(size_t)>& poll) {
    // Lengths are in cells.
    struct Visit {
        double travelled = HUGE_VAL;
        int32_t parent = kNone;
        bool is_done = false;
    };
    struct Step {
        float estimate;
        int32_t node;
        bool operator<(const Step& other) const { return estimate > other.estimate; }
    };
    std::priority_queue<Step> queue;
    std::vector<Visit> visits(nodes_.size());
    const Cell target = cell_of(goal);
    // The length of the shortest way along the lattice, if nothing is in it.
    const auto remaining = [&](int32_t node) {
        const auto x = static_cast<double>(std::abs(target[0] - nodes_[node].cell[0]));
        const auto y = static_cast<double>(std::abs(target[1] - nodes_[node].cell[1]));
        return greater(x, y) + (std::numbers::sqrt2 - 1) * lesser(x, y);
    };
    const auto offer = [&](int32_t node, int32_t parent, double travelled) {
        Visit& visit = visits[node];
        if (travelled >= visit.travelled || visit.is_done) return;
        visit = {travelled, parent};
        queue.push({static_cast<float>(travelled + kEager * remaining(node)), node});
    };
    // Whether the search has been to the middle of the next cell, on this level.
    const auto leads_back = [&](int32_t node, int way) {
        const int32_t column = column_beside(node, way);
        return std::ranges::any_of(columns_[column].nodes, [&](int32_t other) {
            const Vec3 middle = middle_of(nodes_[other].cell) + gait_.up * dot(nodes_[node].centre, gait_.up);
            return visits[other].is_done && scout.is_at(nodes_[other].centre, middle);
        });
    };

    const Cell home = cell_of(start);
    for (int number = 0; number < 9; ++number) {
        const int32_t node = enter(scout, start, {home[0] + number % 3 - 1, home[1] + number / 3 - 1}).node;
        visits.resize(nodes_.size());
        if (node != kNone) offer(node, kNone, length(nodes_[node].centre - start) / spacing_);
    }
    const double near = 1 + 2 * std::max(1.0, gait_.radius / spacing_);
    int32_t last = kNone;
    for (int64_t count = 1; last == kNone && !queue.empty(); ++count) {
        if (count % kUntilPoll == 0) poll(nodes_.size());
        const int32_t node = queue.top().node;
        queue.pop();
        if (std::exchange(visits[node].is_done, true)) continue;
        if (remaining(node) < near && scout.reaches(nodes_[node].centre, goal, false)) last = node;
        for (int way = 0; way < 8; ++way) {
            if (nodes_[node].links[way] == kUntried && !leads_back(node, way)) {
                follow(scout, node, way);
                visits.resize(nodes_.size());
            }
            if (const Node& own = nodes_[node]; own.links[way] >= 0)
                offer(own.links[way], node, visits[node].travelled + own.lengths[way]);
        }
    }
    std::vector<int32_t> route;
    for (; last != kNone; last = visits[last].parent) route.push_back(last);
    std::ranges::reverse(route);
    return route;
}

std::vector<Vec3> GroundMap::retrace(Scout& scout, Vec3 start, std::span<const int32_t> route, Vec3 goal) {
    std::vector<Vec3> places{start};
    const auto extend = [&] { places.insert(places.end(), scout.trail.begin(), scout.trail.end()); };
    const auto is_run = [&](const Node& from, int32_t to) {
        const auto way = std::ranges::find(from.links, to) - from.links.begin();
        return (from.runs >> way & 1) != 0;
    };
    for (size_t number = 0; number < route.size(); ++number) {
        const Node& node = nodes_[route[number]];
        if (number == 0 || !is_run(nodes_[route[number - 1]], route[number])) {
            const std::optional<Vec3> end = scout.head_for(places.back(), middle_of(node.cell), false);
            extend();
            if (end && !scout.is_at(*end, node.centre) && scout.reaches(*end, node.centre, false)) extend();
            if (!scout.trail.empty() && scout.is_at(places.back(), node.centre)) places.pop_back();
        }
        places.push_back(node.centre);
    }
    scout.reaches(places.back(), goal, false);
    extend();
    places.push_back(goal);
    return places;
}

std::vector<Vec3> GroundMap::path(const bsp::Tree& tree, Vec3 start, Vec3 goal,
                                  const std::function<void(size_t)>& poll) {
    Scout scout(tree, gait_, height_);
    scout.ends = {start, goal};
    std::vector<Vec3> places{start, goal};
    if (!scout.reaches(start, goal, true)) {
        const std::vector<int32_t> route = search(scout, start, goal, poll);
        if (route.empty()) return {};
        places = retrace(scout, start, route, goal);
    }

    // From each bend, on to the farthest place that a doubling search finds a straight walk to.
    std::vector<Vec3> line{start}, trail;
    for (size_t from = 0; from + 1 < places.size();) {
        size_t good = from, bad = places.size();
        trail.clear();
        for (size_t leap = kFirstLeap; good + 1 < bad; leap *= 2) {
            const size_t tried = bad == places.size() ? std::min(good + leap, bad - 1) : (good + bad) / 2;
            const bool is_straight = scout.reaches(places[from], places[tried], true);
            (is_straight ? good : bad) = tried;
            if (is_straight) trail.swap(scout.trail);
        }
        if (!trail.empty()) line.insert(line.end(), trail.begin(), trail.end() - 1);
        line.push_back(places[from = std::max(good, from + 1)]);
    }
    assert(line.size() >= 2);
    return line;
}

}  // namespace planecut::motion
