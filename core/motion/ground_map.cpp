#include "motion/ground_map.hpp"

#include <cassert>
#include <queue>

namespace planecut::motion {
namespace {

constexpr std::array<std::array<int, 2>, 8> kWays{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
constexpr double kArrived = 0x1p-10;  // In radii.
constexpr double kStall = 1.0 / 32;   // A stride that gains less than this part of its length ends a walk.
constexpr double kRun = 8;  // In radii: the longest sweep. Its box holds little that is not in the way.
constexpr int kUntilPoll = 1024;

}  // namespace

// Walks toward places, and gives up where the ground ends.
class GroundMap::Scout {
  public:
    Scout(const bsp::Tree& tree, const Gait& gait, double height)
        : gait_(gait),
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
    std::array<Vec3, 2> ends{};

  private:
    // Most ground is level and open. There one sweep, and a plumb line every radius, do for all the strides.
    Vec3 level_run(Vec3 from, Vec3 move) {
        if (length(move) <= kArrived * gait_.radius) return from;
        const Vec3 plumb = gait_.up * -(walker_.state.height / 2 + gait_.margin());
        const auto count = static_cast<int64_t>(std::ceil(length(move) / gait_.radius));
        const auto place = [&](int64_t mark) {
            return from + move * (static_cast<double>(mark) / static_cast<double>(count));
        };
        int64_t marks = 0;
        while (marks < count && gait_.is_ground(point_.sweep(place(marks + 1), place(marks + 1) + plumb)))
            ++marks;
        if (marks == 0) return from;
        const double free = walker_.go(from, place(marks) - from).fraction;
        return place(static_cast<int64_t>(free * static_cast<double>(marks)));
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

    const Gait& gait_;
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

int32_t GroundMap::enter(Scout& scout, Vec3 from, Cell cell, bool straight) {
    const std::optional<Vec3> end = scout.head_for(from, middle_of(cell), straight);
    if (!end || cell_of(*end) != cell) return kNone;
    const int32_t column = column_of(cell);
    int on_storey = 0;
    for (const int32_t node : columns_[column].nodes) {
        const Vec3 centre = nodes_[node].centre;
        if (std::abs(dot(centre - *end, gait_.up)) > height_ / 2) continue;
        if (scout.is_at(*end, centre) || scout.reaches(*end, centre, false)) return node;
        ++on_storey;
    }
    if (on_storey >= 4) return kNone;  // A cell may be parted, but into no more than its corners.
    columns_[column].nodes.push_back(static_cast<int32_t>(nodes_.size()));
    nodes_.push_back({*end, cell, column, {}});
    nodes_.back().links.fill(kUntried);
    return columns_[column].nodes.back();
}

std::vector<int32_t> GroundMap::search(Scout& scout, Vec3 start, Vec3 goal,
                                       const std::function<void(size_t)>& poll) {
    struct Step {
        double estimate;
        int32_t from, way;
        bool operator<(const Step& other) const {
            return std::tie(estimate, from, way) > std::tie(other.estimate, other.from, other.way);
        }
    };
    struct Visit {
        double travelled = HUGE_VAL, offered = HUGE_VAL;
        int32_t parent = kNone;
    };
    std::priority_queue<Step> queue;
    std::vector<Visit> visits(nodes_.size());
    const auto is_done = [&](int32_t node) { return visits[node].travelled < HUGE_VAL; };
    // The length of the shortest way along the lattice, if nothing is in it.
    const auto remaining = [&](Vec3 place) {
        const double x = std::abs(dot(goal - place, axes_[0])), y = std::abs(dot(goal - place, axes_[1]));
        return std::max(x, y) + (std::sqrt(2.0) - 1) * std::min(x, y);
    };
    const auto arrive = [&](int32_t node, int32_t parent) {
        visits.resize(nodes_.size());
        if (node == kNone || is_done(node)) return false;
        const Node& own = nodes_[node];
        const double travelled =
            parent == kNone
                ? length(own.centre - start)
                : visits[parent].travelled + length(gait_.level(own.centre - nodes_[parent].centre));
        visits[node].travelled = travelled, visits[node].parent = parent;
        for (int way = 0; way < 8; ++way) {
            const int32_t link = own.links[way];
            if (link == kNone || (link >= 0 && is_done(link))) continue;
            const Vec3 next = link >= 0
                                  ? nodes_[link].centre
                                  : middle_of({own.cell[0] + kWays[way][0], own.cell[1] + kWays[way][1]});
            const double total = travelled + length(gait_.level(next - own.centre));
            if (link >= 0 && total >= visits[link].offered) continue;
            if (link >= 0) visits[link].offered = total;
            queue.push({total + remaining(next), node, way});
        }
        return remaining(own.centre) < 2 * std::max(spacing_, gait_.radius) &&
               scout.reaches(own.centre, goal, false);
    };

    int32_t last = kNone;
    const Cell home = cell_of(start);
    if (const int32_t node = enter(scout, start, home); arrive(node, kNone)) last = node;
    for (const auto [x, y] : kWays)
        if (const int32_t node = enter(scout, start, {home[0] + x, home[1] + y}); arrive(node, kNone))
            last = node;
    for (int64_t count = 1; last == kNone && !queue.empty(); ++count) {
        if (count % kUntilPoll == 0) poll(nodes_.size());
        const auto [estimate, from, way] = queue.top();
        queue.pop();
        if (nodes_[from].links[way] == kUntried) {
            const Node own = nodes_[from];
            const Cell cell{own.cell[0] + kWays[way][0], own.cell[1] + kWays[way][1]};
            const auto is_known = [&](int32_t node) {
                return is_done(node) && scout.is_at(nodes_[node].centre,
                                                    middle_of(cell) + gait_.up * dot(own.centre, gait_.up));
            };
            if (const int32_t column = column_beside(from, way);
                std::ranges::any_of(columns_[column].nodes, is_known))
                continue;
            const int32_t link = enter(scout, own.centre, cell, way >= 4);
            nodes_[from].links[way] = link;
        }
        if (const int32_t node = nodes_[from].links[way]; arrive(node, from)) last = node;
    }
    std::vector<int32_t> route;
    for (; last != kNone; last = visits[last].parent) route.push_back(last);
    std::ranges::reverse(route);
    return route;
}

std::vector<Vec3> GroundMap::path(const bsp::Tree& tree, Vec3 start, Vec3 goal,
                                  const std::function<void(size_t)>& poll) {
    Scout scout(tree, gait_, height_);
    scout.ends = {start, goal};
    std::vector<Vec3> places{start};
    const auto extend = [&](std::vector<Vec3>& line) {
        line.insert(line.end(), scout.trail.begin(), scout.trail.end());
    };
    if (!scout.reaches(start, goal, true)) {
        const std::vector<int32_t> route = search(scout, start, goal, poll);
        if (route.empty()) return {};
        for (const int32_t node : route) {
            const Vec3 middle = middle_of(nodes_[node].cell), centre = nodes_[node].centre;
            const std::optional<Vec3> end = scout.head_for(places.back(), middle, false);
            extend(places);
            if (end && !scout.is_at(*end, centre) && scout.reaches(*end, centre, false)) extend(places);
            if (!scout.trail.empty() && scout.is_at(places.back(), centre)) places.pop_back();
            places.push_back(centre);
        }
        scout.reaches(places.back(), goal, false);
        extend(places);
    }
    places.push_back(goal);

    // From each bend, on to the farthest place that a doubling search finds a straight walk to.
    std::vector<Vec3> line{start};
    for (size_t from = 0; from + 1 < places.size();) {
        size_t good = from + 1, bad = places.size();
        for (size_t leap = 4; good + 1 < bad; leap *= 2) {
            const size_t tried = bad == places.size() ? std::min(good + leap, bad - 1) : (good + bad) / 2;
            (scout.reaches(places[from], places[tried], true) ? good : bad) = tried;
        }
        if (scout.reaches(places[from], places[good], true) && !scout.trail.empty()) {
            extend(line);
            line.pop_back();
        }
        line.push_back(places[from = good]);
    }
    assert(line.size() >= 2);
    return line;
}

}  // namespace planecut::motion
