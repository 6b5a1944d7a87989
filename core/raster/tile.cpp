#include "raster/tile.hpp"

#include <limits>
#include <numeric>
#include <utility>

namespace planecut::raster {
namespace {

constexpr float kNothing = -std::numeric_limits<float>::infinity();
constexpr float kVast = 0x1p100;
// Covers the rounding of a ramp's coefficients, and of 32 additions along a row.
constexpr double kRampError = 0x1p-18;
constexpr int32_t kPollInterval = 1024;

// Any point of the facet is farther than this.
float beyond_nearest(const RasterFacet& facet) { return facet.nearest + std::abs(facet.nearest) * 0x1p-22F; }

}  // namespace

void Tile::begin(const Rect& area, std::span<const int32_t> facets) {
    area_ = area;
    slots.resize(1);
    for (auto* entries : {&ordered_, &opaque_, &translucent_}) entries->clear();
    for (const int32_t number : facets) {
        const RasterFacet& facet = mesh_.facets[number];
        (!facet.opaque                 ? translucent_
         : facet.rule == Rule::kNearer ? opaque_
                                       : ordered_)
            .push_back({&facet, 0});
    }
    sort_roughly(opaque_);
    sort_roughly(translucent_);
    find_cover();
}

// A facet that covers the whole tile drops what it hides, once for all patterns.
void Tile::find_cover() {
    cover_ = 0;
    const auto covers = [&](const Entry& entry) {
        return entry.facet->box.within(area_) == area_ && mesh_.cover_of(*entry.facet, area_) == Cover::kAll;
    };
    if (!ordered_.empty()) {
        if (ordered_[0].facet->rule != Rule::kFirst || !covers(ordered_[0])) return;
        cover_ = slot_of(ordered_[0]);
        ordered_.clear();
    } else {
        const auto found = std::ranges::find_if(opaque_, covers);
        if (found == opaque_.end()) return;
        cover_ = slot_of(*found);
        opaque_.erase(found);
    }
    const FacetPlane front = slots[cover_].plane;
    const Ramp ramp = slots[cover_].ramp;
    const float farthest =
        ramp.at_corner + kTileSide * (std::min(ramp.per_x, 0.0F) + std::min(ramp.per_y, 0.0F)) - ramp.margin;
    const auto is_hidden = [&](const Entry& entry) {
        if (beyond_nearest(*entry.facet) < farthest) return true;
        const Rect rect = entry.facet->box.within(area_);
        return rect.width() * rect.height() > kTilePixels / 16 &&
               mesh_.hides(front, mesh_.plane_of(*entry.facet), rect);
    };
    std::erase_if(opaque_, is_hidden);
    std::erase_if(translucent_, is_hidden);
}

// Near facets go first, and of equally near ones the later, so that most of what is hidden is never scanned.
void Tile::sort_roughly(std::vector<Entry>& entries) {
    constexpr int kBuckets = 32;
    float low = kVast, high = -kVast;
    for (const Entry& entry : entries) {
        low = lesser(low, entry.facet->nearest);
        high = greater(high, entry.facet->nearest);
    }
    const double scale = high > low ? (kBuckets - 1) / (static_cast<double>(high) - low) : 0;
    const auto bucket = [&](const Entry& entry) {
        return static_cast<int>((static_cast<double>(high) - entry.facet->nearest) * scale);
    };
    std::array<uint32_t, kBuckets> ends{};
    for (const Entry& entry : entries) ++ends[bucket(entry)];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    spare_.resize(entries.size());
    for (const Entry& entry : entries) spare_[--ends[bucket(entry)]] = entry;
    entries.swap(spare_);
}

int32_t Tile::slot_of(Entry& entry) {
    if (entry.slot == 0) {
        entry.slot = static_cast<int32_t>(slots.size());
        shader_.prefetch(entry.facet->source);
        const FacetPlane plane = mesh_.plane_of(*entry.facet);
        slots.push_back({plane, ramp_of(plane)});
    }
    return entry.slot;
}

Ramp Tile::ramp_of(const FacetPlane& plane) const {
    // The painter's depth is a facet's place in the order.
    if (plane.facet->rule == Rule::kLast)
        return {0, 0, static_cast<float>(plane.facet - mesh_.facets.data()), 0};
    const GridProjection& projection = mesh_.projection;
    const Line& line = plane.nearness;
    const double pixel = projection.steps_per_pixel(),
                 at_corner = line.at(on_grid({0, 0})) - projection.nearness(0.0F);
    const double reach = std::abs(at_corner) + line.steepness() * pixel * kTileSide;
    const double nearest = projection.nearness(0.0F) + lesser(reach, plane.facet->nearest);
    const double margin =
        std::abs(projection.lift(plane.support, nearest,
                                 2 * plane.support.slack + plane.support.floor + mesh_.largest_slack)) +
        2 * kGrowth * line.steepness() + reach * kRampError;
    if (!(reach + margin < kVast)) return {0, 0, 0, 0x1p126};
    return {static_cast<float>(line.a * pixel), static_cast<float>(line.b * pixel),
            static_cast<float>(at_corner), static_cast<float>(margin)};
}

bool Tile::is_behind(float nearest, const Rect& rect, const Pattern& pattern) const {
    // Four cells at a time and a row in one loop, since a branch costs more here than a few needless loads.
    const int per_row = kTileSide >> pattern.cell_shift,
              last = (rect.right - 1 - area_.left) >> pattern.cell_shift;
    const int first = (rect.left - area_.left) >> pattern.cell_shift;
    const Float4* top = &lows_[(rect.top - area_.top) * per_row];
    if (any(top[first] <= nearest)) return false;
    for (int cell = first; cell <= last; cell += 4) {
        const int b = std::min(cell + 1, last), c = std::min(cell + 2, last), d = std::min(cell + 3, last);
        Float4 lowest = top[cell];
        for (int row = 0; row < rect.height() * per_row; row += per_row)
            lowest = lesser(
                lowest, lesser(lesser(top[row + cell], top[row + b]), lesser(top[row + c], top[row + d])));
        if (any(lowest <= nearest)) return false;
    }
    return true;
}

void Tile::draw(const Pattern& pattern) {
    std::fill_n(owners.begin(), pattern.cell_count(), Int4{});
    std::fill_n(lows_.begin(), pattern.cell_count(), splat(kNothing));
    widest_ = 0;
    int32_t vacant = area_.width() * area_.height() * 4 >> pattern.cell_shift;
    if (cover_ != 0)
        written += fill<Rule::kLast>(Scan(mesh_, *slots[cover_].plane.facet, pattern, area_, area_), cover_,
                                     pattern);
    for (Entry& entry : ordered_) {
        const bool is_first = entry.facet->rule == Rule::kFirst;
        if (is_first && vacant == 0) break;
        if (!is_first || !is_behind(kNothing, entry.facet->box.within(area_), pattern))
            vacant -= is_first * draw(entry, pattern);
    }
    const Surfaces& surfaces = mesh_.surfaces;
    for (size_t number = 0; number < opaque_.size(); ++number) {
        const RasterFacet& facet = *opaque_[number].facet;
        if (is_behind(beyond_nearest(facet), facet.box.within(area_), pattern)) continue;
        // The next ones are likely to show too, and their planes are made from these.
        const auto source = [&](size_t ahead) {
            return opaque_[std::min(number + ahead, opaque_.size() - 1)].facet->source;
        };
        __builtin_prefetch(&surfaces.triangles[source(4)]);
        __builtin_prefetch(&surfaces.precision[source(4)]);
        for (const int32_t vertex : surfaces.triangles[source(2)])
            __builtin_prefetch(&surfaces.vertices[vertex]);
        draw(opaque_[number], pattern);
    }
}

int32_t Tile::draw(Entry& entry, const Pattern& pattern) {
    const RasterFacet& facet = *entry.facet;
    const Scan scan(mesh_, facet, pattern, area_, facet.box.within(area_));
    if (scan.is_empty()) return 0;
    const int32_t slot = slot_of(entry);
    if (slot % kPollInterval == 0) job_.poll();
    const int32_t taken = facet.rule == Rule::kNearer  ? fill<Rule::kNearer>(scan, slot, pattern)
                          : facet.rule == Rule::kFirst ? fill<Rule::kFirst>(scan, slot, pattern)
                                                       : fill<Rule::kLast>(scan, slot, pattern);
    written += taken;
    return taken;
}

template <Rule kRule>
int32_t Tile::fill(const Scan& scan, int32_t slot, const Pattern& pattern) {
    const Ramp ramp = slots[slot].ramp;
    const float own_width = 2 * ramp.margin, any_width = widest_;
    Int4 taken{}, close{};  // Counts of the samples that it wins, and of those that it does not surely lose.
    scan.run({ramp.per_x, ramp.per_y, ramp.at_corner - ramp.margin, 0},
             [&, slot](int cell, Int4 covered, Float4 low) {
                 const Float4 old = lows_[cell], lead = low - old;
                 const Int4 owner = owners[cell];
                 Int4 wins = covered;
                 if constexpr (kRule == Rule::kFirst) wins &= owner == 0;
                 if constexpr (kRule == Rule::kNearer) {
                     wins &= lead > any_width;
                     close -= covered & (lead >= -own_width);
                 }
                 lows_[cell] = wins ? low : old;
                 owners[cell] = wins ? splat(slot) : owner;
                 taken -= wins;
             });
    const int32_t count = sum(taken) + (any(close > taken) ? settle(scan, slot, pattern) : 0);
    if (count > 0) widest_ = std::max(widest_, own_width);
    return count;
}

bool Tile::beats_owner(const Slot& own, float nearness, int sample, const Pattern& pattern) const {
    const Slot& rival = slots[owners[sample / 4][sample % 4]];
    return nearness - own.ramp.margin > lows_[sample / 4][sample % 4] + 2 * rival.ramp.margin ||
           mesh_.is_in_front(own.plane, rival.plane, on_grid(pattern.position_of(sample)));
}

// Decides the samples that are in doubt. One rival usually owns many, so a tie is remembered.
int32_t Tile::settle(const Scan& scan, int32_t slot, const Pattern& pattern) {
    const Slot& own = slots[slot];
    int32_t asked = -1, tied = -1;
    Int4 taken{}, wins_tie{};
    scan.run(own.ramp, [&](int cell, Int4 covered, Float4 nearness) {
        const Int4 doubtful = covered & (owners[cell] != slot) & (nearness + own.ramp.margin >= lows_[cell]);
        const Int4 open = doubtful & (owners[cell] != tied);
        Int4 wins = (doubtful ^ open) & wins_tie;
        for (int lane = 0; any(open) && lane < 4; ++lane) {
            if (open[lane] == 0) continue;
            const int32_t rival = owners[cell][lane];
            wins[lane] = beats_owner(own, nearness[lane], 4 * cell + lane, pattern) ? -1 : 0;
            if (std::exchange(asked, rival) != rival &&
                mesh_.are_coplanar(own.plane, slots[rival].plane,
                                   on_grid(pattern.position_of(4 * cell + lane)))) {
                tied = rival, wins_tie = splat(wins[lane]);
            }
        }
        lows_[cell] = wins ? nearness - own.ramp.margin : lows_[cell];
        owners[cell] = wins ? splat(slot) : owners[cell];
        taken -= wins;
    });
    return sum(taken);
}

void Tile::collect(const Pattern& pattern, int32_t top, int32_t bottom, std::vector<Fragment>& fragments) {
    const Rect strip = area_.within({area_.left, top, area_.right, bottom});
    for (Entry& entry : translucent_) {
        const RasterFacet& facet = *entry.facet;
        const Rect rect = facet.box.within(strip);
        if (rect.is_empty() || (facet.rule != Rule::kLast && is_behind(beyond_nearest(facet), rect, pattern)))
            continue;
        const Scan scan(mesh_, facet, pattern, area_, rect);
        if (scan.is_empty()) continue;
        const int32_t slot = slot_of(entry);
        const Slot& own = slots[slot];
        scan.run(own.ramp, [&](int cell, Int4 covered, Float4 nearness) {
            Int4 lanes = covered & (nearness + own.ramp.margin >= lows_[cell]);
            const Int4 doubtful = lanes & (nearness - own.ramp.margin <= lows_[cell] + widest_);
            for (int lane = 0; any(doubtful) && lane < 4; ++lane) {
                if (doubtful[lane] != 0 && !beats_owner(own, nearness[lane], 4 * cell + lane, pattern))
                    lanes[lane] = 0;
            }
            if (!any(lanes)) return;
            fragments.push_back({nearness, lanes, cell, slot});
            written -= sum(lanes);
        });
    }
}

}  // namespace planecut::raster
