#include "visibility/peeler.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <span>

#include "base/tolerances.hpp"
#include "visibility/cutter.hpp"
#include "visibility/depth_order.hpp"

namespace planecut {
namespace {

constexpr unsigned kAllEdges = 7;
constexpr double kDense = 0.25;
constexpr size_t kLongList = 128;
constexpr double kSamples = 96;
// What peeling may cost, in tests of one facet against another. For a sort, each crossing means cuts, and a
// share of one more layer to paint.
constexpr double kCostOfScene = 20'000, kCostOfFacet = 40, kCostOfCrossing = 70;
constexpr double kCrossingsForCut = 4;  // That peeling gets through while a sort makes one.
constexpr int kDeepest = 24;  // Past this many layers that get light, peeling costs more than the estimate.

// Of the triangle's edges with a bit in `among`, those that pass through the region.
template <class Region>
unsigned edges_across(const Region& region, const GridTriangle& triangle, unsigned among = kAllEdges) {
    for (int edge = 0; edge < 3; ++edge) {
        if ((among >> edge & 1U) != 0 &&
            !passes_through(region, triangle.corners[edge], triangle.end_of(edge)))
            among ^= 1U << edge;
    }
    return among;
}

// Whether the triangle holds a point that is inside the region, infinitely close to its first corner.
template <class Region>
bool holds_sample(const GridTriangle& triangle, const Region& region) {
    for (int edge = 0; edge < 3; ++edge) {
        int sign = 0;
        for (size_t corner = 0; sign == 0; ++corner) sign = region.side(triangle.line(edge), corner);
        if (sign < 0) return false;
    }
    return true;
}

bool is_continued(const ScreenMesh& mesh, int32_t facet, int edge) {
    const int32_t next = mesh.facets[facet].neighbours[edge];
    return next != kNone && std::ranges::count(mesh.facets[next].neighbours, facet) > 0;
}

// To within a factor of two. A piece is dropped by the light at one sample, which must stand for all of it.
bool pass_alike(const ScreenMesh& mesh, int32_t facet, int32_t other) {
    return std::ilogb(1 - mesh.opacity_of(facet)) == std::ilogb(1 - mesh.opacity_of(other));
}

// Facets that each straddle the other's plane cross, or else graze each other and tend to make cycles.
bool straddles(const ScreenMesh& mesh, int32_t facet, int32_t other) {
    const Support &own = mesh.supports[facet], &plane = mesh.supports[other];
    const Range heights = mesh.heights_above(plane, mesh.facets[facet].source);
    return lesser(heights.high, -heights.low) > coplanar_gap(own, plane) + own.rounding + plane.rounding;
}

// What lies over and under one facet.
struct Surroundings {
    double overlapping = 0, contours = 0, crossings = 0;
    int layer = 0;  // At its centre, as far as light gets.
    double transmittance = 1;

    // Each contour cuts the facet, and may meet each other one.
    [[nodiscard]] double peeling_cost() const {
        const bool is_lit = transmittance >= tolerance::kLeastTransmittance;
        return overlapping + (is_lit ? contours * (4 + lesser(contours, 64.0) / 4) : 0);
    }
};

Surroundings surroundings_of(const ScreenMesh& mesh, const BoxTree& tree, int32_t facet) {
    const Facet& own = mesh.facets[facet];
    const auto [a, b, c] = own.corners;
    const GridPoint centre{a.x / 3 + b.x / 3 + c.x / 3, a.y / 3 + b.y / 3 + c.y / 3};
    Surroundings found;
    tree.find(own.box(), -std::numeric_limits<float>::infinity(), own, [&](int32_t other) {
        const Facet& occluder = mesh.facets[other];
        if (other == facet || !overlaps(own, occluder)) return false;
        unsigned open = 0;
        for (int edge = 0; edge < 3; ++edge) open |= (is_continued(mesh, other, edge) ? 0U : 1U) << edge;
        found.overlapping += 1;
        found.contours += std::popcount(edges_across(own, occluder, open));
        found.crossings += straddles(mesh, facet, other) && straddles(mesh, other, facet) ? 1 : 0;
        if (occluder.outside(centre) == 0 && order_of(mesh, facet, other) == Order::kInFront &&
            found.transmittance >= tolerance::kLeastTransmittance) {
            ++found.layer;
            found.transmittance *= 1 - mesh.opacity_of(other);
        }
        return found.layer > kDeepest;
    });
    return found;
}

}  // namespace

std::optional<int32_t> Peeler::layer_of(int32_t facet) const {
    const Facet& own = mesh_.facets[facet];
    int32_t layer = 0;
    double transmittance = 1;
    const bool varies = tree_.find(own.box(), own.farthest, own, [&](int32_t other) {
        const Facet& occluder = mesh_.facets[other];
        if (other == facet || !overlaps(own, occluder)) return false;
        if (!is_in_front(facet, other)) return order_of(mesh_, facet, other) == Order::kCrossing;
        if (edges_across(own, occluder, borders_of(facet, other)) != 0) return true;
        if (!holds_sample(occluder, own)) return false;
        ++layer;
        transmittance *= 1 - mesh_.opacity_of(other);
        return transmittance < tolerance::kLeastTransmittance;
    });
    return varies ? std::nullopt : std::optional(std::min(layer, last_));
}

template <class Keep>
bool Peeler::find_pieces(int32_t facet, const ScreenPiece& piece, const Keep& keep) {
    gather(facet, piece);
    tasks_.assign(1, {piece, 0, translucent_.size(), 0, 1});
    for (size_t steps = 1; !tasks_.empty(); ++steps) {
        if (steps % 64 == 0) job_.poll();
        Task task = tasks_.back();
        tasks_.pop_back();
        std::optional<Line> knife = narrow(task);
        if (task.transmittance < tolerance::kLeastTransmittance) continue;
        if (!knife || task.layer >= last_) {
            for (size_t occluder = task.begin; occluder < task.end && task.layer < last_; ++occluder) {
                if (holds_sample(mesh_.facets[translucent_[occluder].facet], task.piece))
                    count(task, translucent_[occluder]);
            }
            if (task.transmittance >= tolerance::kLeastTransmittance && keep(task.piece, task.layer))
                return true;
            continue;
        }
        if (task.piece.size() > ScreenPiece::kCrowded) knife = task.piece.bisector();
        if (task.piece.reach(*knife) != kBoth) continue;  // It is under 2^-25 steps across.
        tasks_.push_back({task.piece.cut(*knife), task.begin, task.end, task.layer, task.transmittance});
        tasks_.push_back(task);
    }
    return false;
}

void Peeler::peel(int32_t facet, const ScreenPiece& piece,
                  const std::function<void(const ScreenPiece&, int32_t)>& keep) {
    find_pieces(facet, piece, [&](const ScreenPiece& part, int32_t layer) {
        keep(part, layer);
        return false;
    });
}

bool Peeler::is_past_last(int32_t facet, const ScreenPiece& piece) {
    return !find_pieces(facet, piece,
                        [&](const ScreenPiece& /*part*/, int32_t layer) { return layer < last_; });
}

bool Peeler::is_in_front(int32_t facet, int32_t other) const {
    const Order order = order_of(mesh_, facet, other);
    return order == Order::kInFront ||
           (order == Order::kCoplanar && mesh_.facets[other].source > mesh_.facets[facet].source);
}

unsigned Peeler::borders_of(int32_t facet, int32_t occluder) const {
    unsigned borders = 0;
    for (int edge = 0; edge < 3; ++edge) {
        const int32_t next = mesh_.facets[occluder].neighbours[edge];
        const bool takes_over = is_continued(mesh_, occluder, edge) && pass_alike(mesh_, occluder, next) &&
                                is_in_front(facet, next);
        borders |= (takes_over ? 0U : 1U) << edge;
    }
    return borders;
}

void Peeler::gather(int32_t facet, const ScreenPiece& piece) {
    translucent_.clear();
    const GridBox box = piece.box();
    tree_.find(box, farthest_of(mesh_, facet, piece), piece, [&](int32_t other) {
        const Facet& occluder = mesh_.facets[other];
        if (other == facet || !overlaps(piece, occluder)) return false;
        if (is_in_front(facet, other)) {
            translucent_.push_back({other, borders_of(facet, other), false, {}});
        } else if (order_of(mesh_, facet, other) == Order::kCrossing) {
            translucent_.push_back({other, kAllEdges, true, depth_line(mesh_, facet, other)});
        }
        return false;
    });
    // Large, near and dense occluders cut first, as they may soon shut out all light. The rest are shuffled,
    // or each strip that a stack cuts off would meet the whole stack again.
    for (TranslucentOccluder& occluder : translucent_) {
        const Facet& own = mesh_.facets[occluder.facet];
        const bool small = 4 * own.box().extent() < box.extent();
        occluder.lateness = small ? std::numeric_limits<float>::infinity()
                            : mesh_.opacity_of(occluder.facet) < kDense ? std::numeric_limits<float>::max()
                                                                        : -own.nearest - own.farthest;
    }
    std::ranges::sort(translucent_, [](const TranslucentOccluder& a, const TranslucentOccluder& b) {
        return a.lateness != b.lateness ? a.lateness < b.lateness : shuffled(a.facet) < shuffled(b.facet);
    });
}

std::optional<Line> Peeler::narrow(Task& task) {
    const ScreenPiece& piece = task.piece;
    std::optional<Line> knife;
    translucent_.resize(task.end);
    for (size_t number = task.begin;
         number < task.end && task.layer < last_ && task.transmittance >= tolerance::kLeastTransmittance;
         ++number) {
        TranslucentOccluder occluder = translucent_[number];
        const Facet& facet = mesh_.facets[occluder.facet];
        if (occluder.crossing) {
            const unsigned sides = piece.reach(occluder.depth);
            if ((sides & kPositive) == 0) continue;
            occluder.crossing = sides == kBoth;
        }
        const unsigned across = edges_across(piece, facet);
        if (across == 0 && !holds_sample(facet, piece)) continue;
        if (across == 0 && !occluder.crossing) {
            count(task, occluder);
            continue;
        }
        translucent_.push_back(occluder);
        if (knife) continue;
        if ((across & occluder.borders) != 0) {
            knife = facet.line(std::countr_zero(across & occluder.borders));
        } else if (occluder.crossing) {
            knife = occluder.depth;
        }
    }
    task.begin = task.end;
    task.end = translucent_.size();
    if (knife && task.end - task.begin > kLongList) return knife_in_the_dark(task).value_or(*knife);
    return knife;
}

std::optional<Line> Peeler::knife_in_the_dark(const Task& task) const {
    double transmittance = task.transmittance;
    std::optional<Line> knife;
    for (size_t number = task.begin; number < task.end; ++number) {
        const TranslucentOccluder& occluder = translucent_[number];
        const Facet& facet = mesh_.facets[occluder.facet];
        if (occluder.crossing || !holds_sample(facet, task.piece)) continue;
        const unsigned across = edges_across(task.piece, facet);
        if ((across & occluder.borders) != 0) continue;
        if (!knife) knife = facet.line(std::countr_zero(across));
        transmittance *= 1 - mesh_.opacity_of(occluder.facet);
        if (transmittance < tolerance::kLeastTransmittance) return knife;
    }
    return std::nullopt;
}

void Peeler::count(Task& task, const TranslucentOccluder& occluder) const {
    ++task.layer;
    task.transmittance *= 1 - mesh_.opacity_of(occluder.facet);
}

bool is_worth_peeling(Job& job, const ScreenMesh& mesh, const Occluders& occluders, int64_t most_cuts) {
    const auto area_of = [&](int32_t facet) {
        const auto [a, b, c] = mesh.facets[facet].corners;
        return static_cast<double>(turn(a, b, c));
    };
    const std::span<const int32_t> facets = occluders.translucent.items();
    const auto count = static_cast<double>(facets.size());
    double area = 0;
    for (const int32_t facet : facets) area += area_of(facet);

    double budget = kCostOfScene + kCostOfFacet * count, due = 0.5, crossings = 0;
    for (const int32_t facet : facets) {
        // Half of the samples go by area, or a few large panes would be missed among many small faces.
        const double chance = lesser(kSamples / 2 * (1 / count + area_of(facet) / area), 1.0);
        due += chance;
        if (due < 1) continue;
        due -= 1;
        job.poll();
        const Surroundings own = surroundings_of(mesh, occluders.translucent, facet);
        crossings += own.crossings / 2 / chance;
        if (own.layer > kDeepest) return false;
        budget += (kCostOfCrossing * own.crossings - own.peeling_cost()) / chance;
    }
    if (budget < 0) return false;
    if (crossings > kCrossingsForCut * static_cast<double>(most_cuts)) throw LimitExceeded("pieces");
    return true;
}

}  // namespace planecut
