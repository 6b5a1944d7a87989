#include "visibility/cutter.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace planecut {
namespace {

// A search that finds an obstacle in every so many facets is cheap to repeat for the next piece.
constexpr size_t kEasySearch = 8;
constexpr uint32_t kFewSearches = 2;

}  // namespace

[[gnu::flatten]] bool Cutter::is_wholly_visible(int32_t facet) {
    if (occluders_.covers[facet] != kNone) return occluders_.covers[facet] == Occluders::kNothing;
    approach(facet);
    const Facet& own = mesh_.facets[facet];
    const auto hides = [&](int32_t other) {
        if (other == facet || !overlaps(own, mesh_.facets[other])) return false;
        const Order order = order_of(mesh_, facet, other);
        return order != Order::kBehind &&
               (order != Order::kCoplanar || mesh_.facets[other].source > own.source);
    };
    // As a piece, it skips the many boxes that lie in its own but beside it.
    if (mesh_.is_sliver(facet) && mesh_.is_crowded(facet)) [[unlikely]]
        return !nearby_.find(own.box(), own.farthest, FacetRegion(mesh_, facet, ScreenPiece(own)), hides);
    return !nearby_.find(own.box(), own.farthest, FacetRegion(mesh_, facet, own), hides);
}

void Cutter::cut(int32_t facet, const ScreenPiece& region,
                 const std::function<void(const ScreenPiece&)>& keep) {
    approach(facet);
    facet_ = facet;
    searches_ = 0;
    int32_t cover = occluders_.covers[facet];
    if (cover != kNone && !overlaps(region, mesh_.facets[cover])) cover = kNone;
    tasks_.push_back({region, facet, cover, kNoTrials, false, 0, 0});
    for (size_t steps = 1; !tasks_.empty(); ++steps) {
        if (steps % 64 == 0) job_.poll();
        Task task = tasks_.back();
        tasks_.pop_back();
        if (task.piece.size() > ScreenPiece::kCrowded) {
            task.cover = kNone;
            const Line knife = task.piece.bisector();
            if (task.piece.reach(knife) != kBoth) continue;  // It is under 2^-25 steps across.
            split_off(task, knife);
            tasks_.push_back(task);
            continue;
        }
        if (task.cover == kNone && !task.listed && task.subject == facet)
            task.cover = next_in_stack(task.piece);
        const auto obstacle =
            task.cover != kNone ? Obstacle{task.cover, Order::kInFront, {}} : obstacle_to(task);
        if (!obstacle) {
            if (task.subject == facet) keep(task.piece);
        } else if (obstacle->order == Order::kInFront) {
            cut_by_sheet(task, obstacle->facet);
        } else if (obstacle->order == Order::kCrossing) {
            cut_around(task, obstacle->facet);
            split_off(task, obstacle->depth);
            hide(task);
        } else {
            task.tried = shuffled(obstacle->facet);
            cut_around(task, obstacle->facet);
            task.subject = obstacle->facet;
            task.listed = false;
            tasks_.push_back(task);
        }
    }
}

int32_t Cutter::count_pieces(int32_t facet, int32_t most) {
    if (occluders_.hide(facet)) return 0;
    if (is_wholly_visible(facet)) return 1;
    int32_t count = 0;
    cut(facet, ScreenPiece(mesh_.facets[facet]), [&](const ScreenPiece& /*piece*/) {
        if (++count == most) tasks_.clear();
    });
    return count;
}

void Cutter::approach(int32_t facet) {
    const size_t group = facet / ScreenMesh::kGroup;
    // A piece's box is rounded outward.
    if (std::exchange(listed_group_, group) != group) nearby_.gather(mesh_.groups[group].box.grown(1));
}

// In a stack, the next sheet hides nearly all that the others do, and it mostly lies next on the curve too.
int32_t Cutter::next_in_stack(const ScreenPiece& piece) const {
    if (!mesh_.is_crowded(facet_)) return kNone;
    for (const int32_t step : {1, -1, 2, -2, 3, -3, 4, -4}) {
        const int32_t other = facet_ + step;
        if (other >= 0 && other < std::ssize(mesh_.facets) && mesh_.is_opaque(other) &&
            overlaps(piece, mesh_.facets[other]) && order_of(mesh_, facet_, other) == Order::kInFront)
            return other;
    }
    return kNone;
}

// Something that strictly hides part of the piece; failing that, the next rival. A search of the tree ends
// early while it is easy. A hard one, as among slivers, runs to its end and leaves a list for the piece's
// parts. The farthest come first, since in a stack the next sheet hides nearly all that the others do.
// If that fails, each may hide a little more than the last, and random ones make quicker progress.
std::optional<Cutter::Obstacle> Cutter::obstacle_to(Task& task) {
    obstacles_.resize(task.end);
    size_t looked = 0, strict = 0;
    const auto consider = [&](Obstacle obstacle) {
        if (!still_stands(task, obstacle)) return;
        obstacles_.push_back(obstacle);
        strict += obstacle.order == Order::kCoplanar ? 0 : 1;
    };
    const ScreenPiece& piece = task.piece;
    if (task.listed) {
        for (size_t number = task.begin; number < task.end; ++number) {
            if (overlaps(piece, mesh_.facets[obstacles_[number].facet])) consider(obstacles_[number]);
        }
    } else {
        task.listed = !nearby_.find(
            piece.box(), farthest_of(mesh_, task.subject, piece), FacetRegion(mesh_, task.subject, piece),
            [&](int32_t other) {
                if (other != task.subject && overlaps(piece, mesh_.facets[other])) {
                    const Order order = order_of(mesh_, task.subject, other);
                    consider({other, order,
                              order == Order::kCrossing ? depth_line(mesh_, task.subject, other) : Line{}});
                }
                return strict * kEasySearch > ++looked;
            },
            ++searches_ > kFewSearches ? searches_ : 0);
    }
    task.begin = std::exchange(task.end, obstacles_.size());
    const auto found = std::span(obstacles_).subspan(task.begin);
    if (found.empty()) return std::nullopt;
    return std::ranges::max(found, {}, [](const Obstacle& obstacle) {
        return std::pair(obstacle.order != Order::kCoplanar, shuffled(obstacle.facet));
    });
}

// For a facet that overlaps the piece. One that crosses the subject elsewhere is just in front or behind
// here.
bool Cutter::still_stands(const Task& task, Obstacle& obstacle) const {
    const Facet& other = mesh_.facets[obstacle.facet];
    if (obstacle.order == Order::kCoplanar) {
        return task.subject == facet_ && shuffled(obstacle.facet) < task.tried &&
               other.source > mesh_.facets[facet_].source;
    }
    if (obstacle.order != Order::kCrossing) return obstacle.order == Order::kInFront;
    unsigned sides = task.piece.reach(obstacle.depth);
    if (sides == kBoth && meets_only_above(task.piece, other, obstacle.depth)) sides = kPositive;
    if (sides == kPositive) obstacle.order = Order::kInFront;
    if (sides != kBoth) return sides == kPositive;
    ScreenPiece covered = task.piece;
    covered.cut(obstacle.depth);
    return overlaps(covered, other);
}

void Cutter::cut_by_sheet(Task& task, int32_t cover) {
    task.cover = kNone;
    const auto barrier = walk_.barrier(task.piece, task.subject, cover);
    if (!barrier) {
        hide(task);
        return;
    }
    split_off(task, mesh_.facets[barrier->facet].line(barrier->edge));
    task.cover = barrier->facet;
    tasks_.push_back(task);
}

void Cutter::cut_around(Task& task, int32_t other) {
    for (int edge = 0; edge < 3; ++edge) split_off(task, mesh_.facets[other].line(edge));
}

// Where a rival is hidden it has lost, and the piece goes back to its own facet.
void Cutter::hide(Task& task) {
    if (std::exchange(task.subject, facet_) == facet_) return;
    task.listed = false;
    tasks_.push_back(task);
}

// Makes what is on the knife's negative side a task of its own.
void Cutter::split_off(Task& task, const Line& knife) {
    const ScreenPiece rest = task.piece.cut(knife);
    if (rest.size() > 0)
        tasks_.push_back({rest, task.subject, task.cover, task.tried, task.listed, task.begin, task.end});
}

}  // namespace planecut
