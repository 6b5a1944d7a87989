#include "raster/layers.hpp"

#include <limits>
#include <numeric>

namespace planecut::raster {
namespace {

constexpr size_t kMostFragments = size_t{1} << 19U;
constexpr size_t kLeadersTried = 4;

void sort_by_lane(std::span<Tile::Fragment> fragments, int lane) {
    const auto nearer = [lane](const Tile::Fragment& a, const Tile::Fragment& b) {
        return a.nearness[lane] > b.nearness[lane] ||
               (a.nearness[lane] == b.nearness[lane] && a.slot < b.slot);
    };
    if (!std::ranges::is_sorted(fragments, nearer)) std::ranges::sort(fragments, nearer);
}

}  // namespace

void Layers::visit(const Pattern& pattern, const Visitor& visitor) {
    if (tile_.translucent_count() == 0) return;
    leaders_.clear();
    newest_leaders_.clear();
    const auto rows = static_cast<int32_t>(
        std::clamp<size_t>(kMostFragments / (tile_.translucent_count() * kTileSide), 1, kTileSide));
    for (int32_t top = tile_.area().top; top < tile_.area().bottom; top += rows) {
        job_.poll();
        found_.clear();
        tile_.collect(pattern, top, top + rows, found_);
        leaders_.resize(tile_.slots.size());
        std::array<uint32_t, kTilePixels + 1> starts{};
        for (const auto& fragment : found_) ++starts[fragment.cell + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        by_cell_.resize(std::max(by_cell_.size(), found_.size()));
        for (const auto& fragment : found_) by_cell_[starts[fragment.cell]++] = fragment;

        for (size_t start = 0; start < found_.size(); start = starts[by_cell_[start].cell]) {
            const Cell cell(&by_cell_[start], starts[by_cell_[start].cell] - start);
            sort_by_lane(cell, 0);
            bool is_sorted = is_surely_sorted(cell);
            if (!is_sorted) {
                sort_coplanar(cell);
                is_sorted = is_surely_sorted(cell);
            }
            if (is_sorted) {
                visitor(cell, splat(-1));
                continue;
            }
            for (int lane = 0; lane < 4; ++lane) {
                sort_lane(cell, lane, pattern);
                if (!of_lane_.empty()) visitor(of_lane_, kLanes == lane);
            }
        }
    }
}

int32_t Layers::leader_of(int32_t slot) {
    if (leaders_[slot] != 0) return leaders_[slot];
    const FacetPlane& plane = tile_.slots[slot].plane;
    if (plane.facet->rule == Rule::kLast) return leaders_[slot] = slot;
    for (const int32_t leader : newest_leaders_) {
        if (mesh_.lies_in(plane, tile_.slots[leader].plane)) return leaders_[slot] = leader;
    }
    if (newest_leaders_.size() == kLeadersTried) newest_leaders_.erase(newest_leaders_.begin());
    newest_leaders_.push_back(slot);
    return leaders_[slot] = slot;
}

// Puts the later first in each run of fragments that lie in one plane.
void Layers::sort_coplanar(Cell cell) {
    const auto source = [&](const Tile::Fragment& fragment) { return source_of(fragment); };
    for (auto begin = cell.begin(), end = begin; begin != cell.end(); begin = end) {
        const int32_t leader = leader_of(begin->slot);
        end = std::find_if(begin, cell.end(),
                           [&](const auto& other) { return leader_of(other.slot) != leader; });
        if (!std::ranges::is_sorted(begin, end, std::greater{}, source))
            std::ranges::sort(begin, end, std::greater{}, source);
    }
}

bool Layers::is_surely_sorted(Cell cell) const {
    // The farthest that anything may be among the fragments so far, and among those of earlier runs.
    Float4 farthest = splat(std::numeric_limits<float>::infinity()), before = farthest;
    Int4 doubtful{};
    const Tile::Fragment* last = nullptr;
    for (const auto& fragment : cell) {
        const int32_t leader = leaders_[fragment.slot];
        const bool continues = leader != 0 && last != nullptr && leaders_[last->slot] == leader &&
                               source_of(*last) >= source_of(fragment);
        if (!continues) before = farthest;
        const float margin = tile_.slots[fragment.slot].ramp.margin;
        doubtful |= fragment.lanes & (fragment.nearness + margin >= before);
        farthest = fragment.lanes ? lesser(farthest, fragment.nearness - margin) : farthest;
        last = &fragment;
    }
    return !any(doubtful);
}

// The true order need not be transitive, so it only corrects a sort by the floats.
void Layers::sort_lane(Cell cell, int lane, const Pattern& pattern) {
    of_lane_.clear();
    std::ranges::copy_if(cell, std::back_inserter(of_lane_),
                         [&](const auto& fragment) { return fragment.lanes[lane] != 0; });
    sort_by_lane(of_lane_, lane);
    const Vec2 grid = tile_.on_grid(pattern.position_of(4 * cell[0].cell + lane));
    const auto in_front = [&](const Tile::Fragment& a, const Tile::Fragment& b) {
        const Tile::Slot &p = tile_.slots[a.slot], &q = tile_.slots[b.slot];
        return std::abs(a.nearness[lane] - b.nearness[lane]) <= p.ramp.margin + q.ramp.margin &&
               mesh_.is_in_front(p.plane, q.plane, grid);
    };
    for (size_t next = 1; next < of_lane_.size(); ++next) {
        for (size_t place = next; place > 0 && in_front(of_lane_[place], of_lane_[place - 1]); --place)
            std::swap(of_lane_[place], of_lane_[place - 1]);
    }
}

}  // namespace planecut::raster
