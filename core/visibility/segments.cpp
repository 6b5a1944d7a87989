// Along a segment, the frustum's walls, a facet's edges and the height above its plane are all linear, so
// each facet hides one interval. Opaque facets are grown by the width of a crack, so nothing shows between
// them.
#include "visibility/segments.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <limits>
#include <vector>

#include "base/gather.hpp"
#include "base/tolerances.hpp"
#include "visibility/track.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 512;
constexpr int32_t kUnranked = std::numeric_limits<int32_t>::max();

class SegmentCutter {
  public:
    SegmentCutter(const ScreenMesh& mesh, const Occluders& occluders)
        : mesh_(mesh),
          projection_(mesh.projection),
          occluders_(occluders),
          shortest_(projection_.sliver_width() * projection_.steps_per_pixel()) {}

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
        const auto record = [&](int32_t facet, int opaque) {
            const Interval covered = behind(track, facet, opaque * tolerance::kCrackSteps);
            if (covered.is_empty()) return false;
            changes_.push_back({covered.from, opaque, 1 - opaque});
            changes_.push_back({covered.to, -opaque, opaque - 1});
            return opaque == 1 && covered.from <= track.seen.from && covered.to >= track.seen.to;
        };
        if (track.find_in(occluders_.opaque, [&](int32_t facet) { return record(facet, 1); })) return;
        track.find_in(occluders_.translucent, [&](int32_t facet) { return record(facet, 0); });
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
        const auto keep_inside = [&](const Line& line) { track.keep_inside(line, covered); };
        std::array<Line, 3> edges{own.line(0), own.line(1), own.line(2)};
        double inside = 0;
        for (Line& line : edges) {
            line = growth > 0 ? Line{line.a, line.b, line.c + growth * line.steepness()} : nudged(line);
            inside = lesser(inside, greater(track.value(line, 0), track.value(line, 1)));
        }
        if (inside < 0) return {0, 0};  // Both ends are outside one edge.
        for (const Line& line : edges) keep_inside(line);
        if (covered.is_empty()) return covered;
        const double gap = mesh_.gap_to_line(support, known_, middle_);
        if (lesser(at_start, at_end) > (outranked ? gap : -gap)) return {0, 0};
        // The grown edges of a sliver meet far beyond its tip.
        const GridBox box = own.box();
        const double margin = growth + 1;
        keep_inside({1, 0, margin - box.left});
        keep_inside({-1, 0, margin + box.right});
        keep_inside({0, 1, margin - box.top});
        keep_inside({0, -1, margin + box.bottom});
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
