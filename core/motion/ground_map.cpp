#include "motion/ground_map.hpp"

#include <cassert>
#include <numbers>
#include <queue>
#include <utility>

namespace planecut::motion {
namespace {

constexpr std::array<std::array<int, 2>, 8> kWays{
    {{1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}}};
constexpr double kEager = 1 + 0x1p-10;  // Of equally short ways, the search follows one to its end.
constexpr double kWidestSquare = std::numbers::sqrt2;  // In radii.
constexpr size_t kFirstLeap = 8;
constexpr int kUntilPoll = 1024;

constexpr int opposite(int way) { return way ^ 2; }

}  // namespace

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

GroundMap::Entry GroundMap::enter(TrialWalker& walker, Vec3 from, Cell cell, bool straight) {
    const std::optional<Vec3> end = walker.head_for(from, middle_of(cell), straight);
    if (!end || cell_of(*end) != cell) return {};
    const int32_t column = column_of(cell);
    const bool is_plain = !walker.took_strides && *end != from;
    int on_storey = 0;
    for (const int32_t node : columns_[column].nodes) {
        const Vec3 centre = nodes_[node].centre;
        if (std::abs(dot(centre - *end, gait_.up)) > height_ / 2) continue;
        if (walker.is_at(*end, centre)) {
            nodes_[node].is_plain |= is_plain;
            return {node, is_plain};
        }
        if (walker.reaches(*end, centre, false)) return {node, false};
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

int32_t GroundMap::run(TrialWalker& walker, int32_t node, int way) {
    if (node == kNone || !nodes_[node].is_plain) return kNone;
    const int32_t link = follow(walker, node, way);
    return (nodes_[node].runs >> way & 1) != 0 ? link : kNone;
}

int32_t GroundMap::follow(TrialWalker& walker, int32_t node, int way) {
    if (nodes_[node].links[way] != kUntried) return nodes_[node].links[way];
    Entry entry;
    // The walker has covered all of a square that is narrower than itself.
    if (const int first = way - 4, second = (way + 1) % 4;
        way >= 4 && spacing_ < kWidestSquare * gait_.radius) {
        const int32_t corner = run(walker, run(walker, node, first), second);
        if (corner != kNone && corner == run(walker, run(walker, node, second), first))
            entry = {corner, true};
    }
    if (const Cell cell = nodes_[node].cell; !entry.is_run)
        entry =
            enter(walker, nodes_[node].centre, {cell[0] + kWays[way][0], cell[1] + kWays[way][1]}, way >= 4);
    join(node, way, entry);
    return entry.node;
}

std::vector<int32_t> GroundMap::search(TrialWalker& walker, Vec3 start, Vec3 goal,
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
            return visits[other].is_done && walker.is_at(nodes_[other].centre, middle);
        });
    };

    const Cell home = cell_of(start);
    for (int number = 0; number < 9; ++number) {
        const int32_t node = enter(walker, start, {home[0] + number % 3 - 1, home[1] + number / 3 - 1}).node;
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
        if (remaining(node) < near && walker.reaches(nodes_[node].centre, goal, false)) last = node;
        for (int way = 0; way < 8; ++way) {
            if (nodes_[node].links[way] == kUntried && !leads_back(node, way)) {
                follow(walker, node, way);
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

std::vector<Vec3> GroundMap::retrace(TrialWalker& walker, Vec3 start, std::span<const int32_t> route,
                                     Vec3 goal) {
    std::vector<Vec3> places{start};
    const auto extend = [&] { places.insert(places.end(), walker.trail.begin(), walker.trail.end()); };
    const auto is_run = [&](const Node& from, int32_t to) {
        const auto way = std::ranges::find(from.links, to) - from.links.begin();
        return (from.runs >> way & 1) != 0;
    };
    for (size_t number = 0; number < route.size(); ++number) {
        const Node& node = nodes_[route[number]];
        if (number == 0 || !is_run(nodes_[route[number - 1]], route[number])) {
            const std::optional<Vec3> end = walker.head_for(places.back(), middle_of(node.cell), false);
            extend();
            if (end && !walker.is_at(*end, node.centre) && walker.reaches(*end, node.centre, false)) extend();
            if (!walker.trail.empty() && walker.is_at(places.back(), node.centre)) places.pop_back();
        }
        places.push_back(node.centre);
    }
    walker.reaches(places.back(), goal, false);
    extend();
    places.push_back(goal);
    return places;
}

std::vector<Vec3> GroundMap::path(const bsp::Tree& tree, Vec3 start, Vec3 goal,
                                  const std::function<void(size_t)>& poll) {
    TrialWalker walker(tree, gait_, height_);
    walker.ends = {start, goal};
    std::vector<Vec3> places{start, goal};
    if (!walker.reaches(start, goal, true)) {
        const std::vector<int32_t> route = search(walker, start, goal, poll);
        if (route.empty()) return {};
        places = retrace(walker, start, route, goal);
    }

    // From each bend, on to the farthest place that a doubling search finds a straight walk to.
    std::vector<Vec3> line{start}, trail;
    for (size_t from = 0; from + 1 < places.size();) {
        size_t good = from, bad = places.size();
        trail.clear();
        for (size_t leap = kFirstLeap; good + 1 < bad; leap *= 2) {
            const size_t tried = bad == places.size() ? std::min(good + leap, bad - 1) : (good + bad) / 2;
            const bool is_straight = walker.reaches(places[from], places[tried], true);
            (is_straight ? good : bad) = tried;
            if (is_straight) trail.swap(walker.trail);
        }
        if (!trail.empty()) line.insert(line.end(), trail.begin(), trail.end() - 1);
        line.push_back(places[from = std::max(good, from + 1)]);
    }
    assert(line.size() >= 2);
    return line;
}

}  // namespace planecut::motion
