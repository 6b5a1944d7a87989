// Along a segment, the frustum's walls, a facet's edges and the height above its plane are all linear, so
// each facet hides one interval. Opaque facets are grown by the width of a crack, so nothing shows between
// them.
#include "visibility/segments.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <limits>
#include <utility>
#include <vector>

#include "base/gather.hpp"
#include "base/tolerances.hpp"
#include "visibility/open_parts.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 512, kFewHiders = 4, kLongWalk = 8, kEasyRound = 64, kMostRounds = 32;
constexpr int32_t kUnranked = std::numeric_limits<int32_t>::max();

Line grown(const Line& line, double steps) { return {line.a, line.b, line.c + steps * line.steepness()}; }

class SegmentCutter {
  public:
    SegmentCutter(const ScreenMesh& mesh, const Occluders& occluders)
        : mesh_(mesh),
          projection_(mesh.projection),
          occluders_(occluders),
          shortest_(projection_.sliver_width() * projection_.steps_per_pixel()),
          open_(shortest_) {}

    void cut(int32_t segment, const std::array<Vec3, 2>& ends, const Precision& known, int32_t rank,
             Spans& out) {
        rank_ = rank;
        known_ = known;
        const Track track(projection_, ends);
        if (track.seen.is_empty()) return;
        middle_ =
            track.local[0] + (track.local[1] - track.local[0]) * ((track.seen.from + track.seen.to) / 2);
        find_changes(track);
        divide(track);
        for (size_t run = 0; run < runs_.size(); ++run) {
            const double from = runs_[run].start,
                         to = run + 1 < runs_.size() ? runs_[run + 1].start : track.seen.to;
            assert(0 <= from && from < to && to <= 1);
            out.add(segment, runs_[run].layer, {from, to}, {track.pixel_at(from), track.pixel_at(to)});
        }
    }

  private:
    struct Change {
        double at;
        int opaque, translucent;
    };
    struct Run {
        double start;
        int32_t layer;
    };

    void find_changes(const Track& track) {
        changes_.clear();
        const auto record = [&](Interval covered, int opaque) {
            if (covered.is_empty()) return;
            changes_.push_back({covered.from, opaque, 1 - opaque});
            changes_.push_back({covered.to, -opaque, opaque - 1});
        };
        hide_behind_opaque(track);
        double from = track.seen.from;
        for (const Interval open : open_.intervals()) record({std::exchange(from, open.to), open.from}, 1);
        record({from, track.seen.to}, 1);
        if (open_.intervals().empty()) return;
        track.find_in(
            occluders_.translucent, open_,
            [&](int32_t facet) {
                record(behind(track, facet, 0), 0);
                return false;
            },
            0);
    }

    // In a stack, each sheet may hide a little more than the last. So while they are easy to find, the search
    // starts again at random, which leaves only half as many each time.
    void hide_behind_opaque(const Track& track) {
        open_.reset(track);
        size_t hiders = 0;
        for (uint32_t round = 0; !open_.intervals().empty(); ++round) {
            size_t looked = 0;
            const auto visit = [&](int32_t facet) {
                ++looked;
                if (!hide_behind(track, facet)) return false;
                if (++hiders <= kFewHiders) return open_.intervals().empty();
                follow_sheet(track, facet);
                return open_.intervals().empty() ||
                       (looked < kEasyRound && round < kMostRounds && open_.is_in_few_parts());
            };
            if (!track.find_in(occluders_.opaque, open_, visit, round)) return;
        }
    }

    bool hide_behind(const Track& track, int32_t facet) {
        return open_.remove(behind(track, facet, tolerance::kCrackSteps));
    }

    // The rims of a stack's sheets hide a little each, but any one leads to a sheet that hides the rest.
    void follow_sheet(const Track& track, int32_t start) {
        pending_.assign(1, start);
        for (size_t steps = 0; !pending_.empty(); ++steps) {
            const int32_t facet = pending_.back();
            pending_.pop_back();
            if (steps == kLongWalk && open_.is_in_few_parts()) open_.remove(behind_bundle(track, facet));
            for (const int32_t next : mesh_.facets[facet].neighbours) {
                if (next != kNone && !occluders_.hide(next) && hide_behind(track, next))
                    pending_.push_back(next);
            }
        }
    }

    // From behind this facet to just short of its bundle's border both ways, if all of that is surely hidden.
    [[nodiscard]] Interval behind_bundle(const Track& track, int32_t facet) const {
        constexpr double kClearance = 4 * tolerance::kCrackSteps;  // More than a facet grows, even at a tip.
        const int32_t bundle = occluders_.bundles.of(facet);
        if (bundle == kNone) return {0, 0};
        const Bundles::Trees& trees = occluders_.bundles.trees_of(bundle);
        const Interval known = behind(track, facet, tolerance::kCrackSteps);
        const double start = (known.from + known.to) / 2;
        Interval clear = track.seen;
        const Swath way(track.whole().ends[0], track.whole().ends[1], 2 * kClearance);
        trees.border.find(way.box(), 0, way, [&](int32_t item) {
            const GridTriangle edge = Bundles::edge_of(mesh_, item);
            Interval near = track.seen;
            for (const Line& line : {edge.line(0), -edge.line(0)})
                track.keep_inside(grown(line, kClearance), near);
            track.keep_inside(edge.box(), kClearance, near);
            if (near.is_empty()) return false;
            clear = near.to < start ? Interval{greater(clear.from, near.to), clear.to}
                                    : Interval{clear.from, lesser(clear.to, near.from)};
            return clear.to <= start;
        });
        if (clear.to <= start) return {0, 0};

        TrackPart part = track.part(clear);
        part.nearness = {-part.nearness[0], -part.nearness[1]};
        const bool may_show = trees.facets.find(part.box(), -INFINITY, part, [&](int32_t other) {
            if (!part.is_in_line_with(mesh_.facets[other])) return false;
            const Support& support = mesh_.supports[other];
            const auto height = [&](double at) {
                return std::lerp(support.height_of(track.local[0]), support.height_of(track.local[1]), at);
            };
            return greater(height(clear.from), height(clear.to)) >=
                   -mesh_.gap_to_line(support, known_, middle_);
        });
        return may_show ? Interval{0, 0} : clear;
    }

    [[nodiscard]] Interval behind(const Track& track, int32_t facet, double growth) const {
        __builtin_prefetch(&mesh_.facets[facet]);
        const Support& support = mesh_.supports[facet];
        const double at_start = support.height_of(track.local[0]), at_end = support.height_of(track.local[1]);
        const bool outranked = rank_ != kUnranked && mesh_.face_of(facet) >= rank_;
        // No gap is narrower than this, and most facets get no further.
        if (!outranked && lesser(at_start, at_end) > -2.0 * support.slack) return {0, 0};

        Interval covered = track.seen;
        const Facet& own = mesh_.facets[facet];
        std::array<Line, 3> edges{own.line(0), own.line(1), own.line(2)};
        double inside = 0;
        for (Line& line : edges) {
            line = growth > 0 ? grown(line, growth) : nudged(line);
            inside = lesser(inside, greater(track.value(line, 0), track.value(line, 1)));
        }
        if (inside < 0) return {0, 0};  // Both ends are outside one edge.
        for (const Line& line : edges) track.keep_inside(line, covered);
        if (covered.is_empty()) return covered;
        const double gap = mesh_.gap_to_line(support, known_, middle_);
        if (lesser(at_start, at_end) > (outranked ? gap : -gap)) return {0, 0};
        // The grown edges of a sliver meet far beyond its tip.
        track.keep_inside(own.box(), growth + 1, covered);
        if (covered.is_empty()) return covered;

        // Heights are judged over the facet alone, where its plane is well known.
        const double first = std::lerp(at_start, at_end, covered.from),
                     last = std::lerp(at_start, at_end, covered.to);
        if (lesser(first, last) >= -gap)
            return outranked && greater(first, last) <= gap ? covered : Interval{0, 0};
        if (greater(first, last) > gap) covered.keep(-at_start, -at_end);
        return covered;
    }

    // Turns changes into runs. A run no longer than a crack is wide joins its neighbour.
    void divide(const Track& track) {
        runs_.assign(1, {track.seen.from, 0});
        if (changes_.empty()) return;
        std::ranges::sort(changes_, {}, &Change::at);
        changes_.push_back({track.seen.to, 0, 0});
        raw_.clear();
        int opaque = 0, translucent = 0;
        double start = track.seen.from;
        for (const Change& change : changes_) {
            const int32_t layer = opaque > 0 ? kNone : translucent;
            if (change.at > start && (raw_.empty() || raw_.back().layer != layer))
                raw_.push_back({start, layer});
            start = change.at;
            opaque += change.opaque;
            translucent += change.translucent;
        }
        assert(opaque == 0 && translucent == 0);

        runs_.clear();
        Run widest{0, 0};
        for (size_t run = 0; run < raw_.size(); ++run) {
            const auto [from, layer] = raw_[run];
            const double to = run + 1 < raw_.size() ? raw_[run + 1].start : track.seen.to;
            if (to - from > widest.start) widest = {to - from, layer};
            if (raw_.size() == 1 || length(track.grid_at(to) - track.grid_at(from)) <= shortest_) continue;
            if (runs_.empty() || runs_.back().layer != layer)
                runs_.push_back({runs_.empty() ? track.seen.from : from, layer});
        }
        if (runs_.empty()) runs_.push_back({track.seen.from, widest.layer});
    }

    const ScreenMesh& mesh_;
    const GridProjection& projection_;
    const Occluders& occluders_;
    double shortest_;
    int32_t rank_ = 0;
    Precision known_{};
    Vec3 middle_{};
    OpenParts open_;
    std::vector<int32_t> pending_;
    std::vector<Change> changes_;
    std::vector<Run> raw_, runs_;
};

}  // namespace

Spans visible_spans(Job& job, const ScreenMesh& mesh, const Occluders& occluders, const Segments& segments,
                    int64_t most_pieces) {
    std::atomic<int64_t> spare_pieces = most_pieces + std::ssize(segments.ends);
    auto parts = gather(job, "hiding lines", segments.ends.size(), kGrain, [&](const Job::Chunk& chunk) {
        SegmentCutter cutter(mesh, occluders);
        Spans found;
        for (size_t segment = chunk.begin; segment < chunk.end; ++segment) {
            if (segment % 32 == 31) job.poll();
            const int32_t rank = segments.ranks.empty() ? kUnranked : segments.ranks[segment];
            cutter.cut(static_cast<int32_t>(segment), segments.ends[segment], segments.precision[segment],
                       rank, found);
        }
        spare_pieces -= std::ssize(found.segments);
        if (spare_pieces < 0) throw LimitExceeded("pieces");
        return found;
    });
    return Spans::of(parts);
}

Spans Spans::of(std::vector<Spans>& parts) {
    return {joined(parts, &Spans::segments), joined(parts, &Spans::layers), joined(parts, &Spans::intervals),
            joined(parts, &Spans::points)};
}

}  // namespace planecut
