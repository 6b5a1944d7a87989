#include "motion/shortening.hpp"

namespace planecut::motion {
namespace {

constexpr size_t kReach = 32;  // Points that a short cut may span.
// A corner must save this part of the radius plus the mean length of a move.
constexpr double kCornerCost = 0x1p-10;
// Where a short cut may leave a move.
constexpr std::array kCuts{0.0, 1.0 / 64, 1.0 / 16, 0.25, 0.5, 0.75, 15.0 / 16, 63.0 / 64};
// Parts of the way to the chord that a corner tries.
constexpr std::array kSteps{1.0, 0.5, 0.25, 1.0 / 16, 1.0 / 64};
// For each pass over the corners, in mean lengths of a move.
constexpr std::array kJoints{2.0, 1.0, 0.25, 0.0};
constexpr double kWorthTrying = 0x1p-16;  // The part of a bend's length that a move must save.
constexpr int kMostRounds = 12;
constexpr double kSettled = 0x1p-12;  // A round that saves less than this part of the length is the last.

// The shortest route through some of the points, in their order. Of the ways to a point, only those that
// would be the best are swept.
Route best_subset(RouteChecker& checker, const Route& route) {
    const double corner_cost =
        kCornerCost * (checker.radius() + length_of(route) / static_cast<double>(route.size()));
    std::vector<std::pair<double, size_t>> best(route.size()), ways;
    for (size_t to = 1; to < route.size(); ++to) {
        ways.clear();
        for (size_t from = to - std::min(to, kReach); from < to; ++from)
            ways.emplace_back(best[from].first + length(route[to] - route[from]) + corner_cost, from);
        std::ranges::sort(ways);
        best[to] = *std::ranges::find_if(ways, [&](const auto& way) {
            return way.second + 1 == to || checker.passes(route[way.second], route[to]);
        });
    }
    Route kept{route.back()};
    for (size_t point = route.size() - 1; point > 0;) kept.push_back(route[point = best[point].second]);
    std::ranges::reverse(kept);
    return kept;
}

// A run of points whose ends stay. The others move where that is shorter and clear.
class Bend {
  public:
    Bend(RouteChecker& checker, std::span<Vec3> points) : checker_(checker), points_(points) {}

    // As one, toward the line between the ends, and along what is in the way.
    void tighten() {
        const Vec3 inward = points_[1] - points_[0], outward = points_.back() - points_[points_.size() - 2];
        if (inward == Vec3{}) return;
        const Vec3 to_chord =
            (inward + outward) * (length(inward) / (length(inward) + length(outward))) - inward;
        for (const double step : kSteps) {
            Vec3 move = to_chord * step, earlier{};
            for (int turn = 0; turn < 3; ++turn) {
                const Outcome outcome = attempt([&](size_t /*point*/) { return move; });
                if (outcome == Outcome::kMoved) return;
                if (outcome == Outcome::kUseless) break;
                earlier = unit(obstacle_.normal - earlier * dot(obstacle_.normal, earlier));
                move = move - earlier * dot(move, earlier);
            }
        }
    }

    // Along the edge that was last in the way. Seen down the edge nothing changes, and the path is shortest
    // when it advances along the edge at one pace: unfolded, it is then straight.
    void unfold() {
        if (obstacle_.triangle == kNone) return;
        const Vec3 edge = nearest_edge();
        std::vector<double> across{0};
        for (size_t point = 1; point < points_.size(); ++point)
            across.push_back(across.back() + length(cross(points_[point] - points_[point - 1], edge)));
        if (across.back() == 0) return;
        const double pace = dot(points_.back() - points_[0], edge) / across.back();
        for (const double step : kSteps) {
            const Outcome outcome = attempt([&](size_t point) {
                return edge * (step * (pace * across[point] - dot(points_[point] - points_[0], edge)));
            });
            if (outcome != Outcome::kBlocked) return;
        }
    }

  private:
    enum class Outcome : uint8_t { kMoved, kBlocked, kUseless };

    template <class Shift>
    Outcome attempt(const Shift& shift_of) {
        trial_.assign(points_.begin(), points_.end());
        for (size_t point = 1; point + 1 < trial_.size(); ++point) {
            trial_[point] = trial_[point] + shift_of(point);
            if (!checker_.is_in_box(trial_[point])) return Outcome::kUseless;
        }
        if (length_of(trial_) >= length_of(points_) * (1 - kWorthTrying)) return Outcome::kUseless;
        for (size_t point = 1; point < trial_.size(); ++point) {
            const Impact impact = checker_.sweep(trial_[point - 1], trial_[point]);
            if (impact.triangle == kNone) continue;
            obstacle_ = impact;
            return Outcome::kBlocked;
        }
        std::ranges::copy(trial_, points_.begin());
        return Outcome::kMoved;
    }

    // The unit vector along that side of the last triangle in the way which is nearest to the bend.
    [[nodiscard]] Vec3 nearest_edge() const {
        const Obstacle face(checker_.tree(), obstacle_.triangle);
        const int side = std::ranges::min({0, 1, 2}, {}, [&](int from) {
            return length(cross(points_[points_.size() / 2] - face.corners[from], unit(face.edge(from))));
        });
        return unit(face.edge(side));
    }

    RouteChecker& checker_;
    std::span<Vec3> points_;
    Route trial_;
    Impact obstacle_{0, {}, {}, kNone, false};
};

// Corners less than `joint` apart move as one, since a bend round an edge cannot creep along it bit by bit.
void move_bends(RouteChecker& checker, Route& route, double joint) {
    for (size_t entry = 0, exit = 1; exit + 1 < route.size(); ++exit) {
        if (exit + 2 < route.size() && length(route[exit + 1] - route[exit]) < joint) continue;
        Bend bend(checker, std::span(route).subspan(entry, exit - entry + 2));
        bend.tighten();
        bend.unfold();
        entry = exit;
    }
}

}  // namespace

Route short_cut(RouteChecker& checker, Route route) {
    for (size_t count = SIZE_MAX; route.size() < count;) {
        count = route.size();
        route = best_subset(checker, route);
    }
    return route;
}

Route pulled_tight(RouteChecker& checker, Route route) {
    for (int round = 0; round < kMostRounds; ++round) {
        const double before = length_of(route);
        for (const double joint : kJoints)
            move_bends(checker, route, joint * before / static_cast<double>(route.size()));
        Route between;
        for (size_t point = 0; point + 1 < route.size(); ++point)
            for (const double cut : kCuts)
                between.push_back(route[point] + (route[point + 1] - route[point]) * cut);
        between.push_back(route.back());
        route = best_subset(checker, between);
        if (length_of(route) > before * (1 - kSettled)) break;
    }
    return route;
}

}  // namespace planecut::motion
