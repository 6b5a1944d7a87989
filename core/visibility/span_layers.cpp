#include "visibility/span_layers.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/gather.hpp"
#include "visibility/track.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 512;

class SpanLayerer {
  public:
    SpanLayerer(const ScreenMesh& mesh, const Occluders& occluders, const SortedFacets& sorted,
                const CountedSpans& spans)
        : mesh_(mesh),
          tree_(occluders.translucent),
          fragments_(sorted.fragments),
          peeled_(sorted.front.count),
          spans_(spans) {}

    // The spans of one segment.
    void convert(size_t begin, size_t end, Spans& out) {
        const int32_t segment = spans_.segments[begin];
        const Track track(mesh_.projection, spans_.ends[segment]);
        changes_.clear();
        over_.clear();
        if (!track.seen.is_empty() && std::ranges::max(spans_.counts.subspan(begin, end - begin)) > peeled_)
            find_changes(track);
        const size_t first = out.segments.size();
        auto change = changes_.begin();
        for (size_t span = begin; span < end; ++span) {
            const int32_t count = spans_.counts[span];
            const auto [start, stop] = spans_.intervals[span];
            for (double from = start; from < stop;) {
                for (; change != changes_.end() && change->at <= from; ++change) apply(*change);
                const double to = change == changes_.end() ? stop : lesser(change->at, stop);
                const int32_t layer = count <= peeled_ ? count
                                      : over_.empty()
                                          ? peeled_
                                          : peeled_ + over_[std::min<size_t>(count, over_.size()) - 1] + 1;
                append(track, segment, layer, {from, to}, out.segments.size() > first, out);
                from = to;
            }
        }
    }

  private:
    struct Change {
        double at;
        int32_t layer;
        bool enters;
    };

    // A run no longer than a crack is wide joins its neighbour.
    void append(const Track& track, int32_t segment, int32_t layer, Vec2 interval, bool may_join,
                Spans& out) const {
        const auto is_crack = [&](Vec2 from, Vec2 to) {
            return length(to - from) <= mesh_.projection.sliver_width();
        };
        const Vec2 end = track.pixel_at(interval.y);
        if (may_join && out.intervals.back().y == interval.x) {
            const bool both_show = layer != kNone && out.layers.back() != kNone;
            if (both_show && is_crack(out.points.end()[-2], out.points.back())) out.layers.back() = layer;
            if (out.layers.back() == layer || (both_show && is_crack(out.points.back(), end))) {
                out.intervals.back().y = interval.y;
                out.points.back() = end;
                return;
            }
        }
        out.add(segment, layer, interval, {track.pixel_at(interval.x), end});
    }

    void find_changes(const Track& track) {
        track.find_in(tree_, [&](int32_t facet) {
            Interval inside = track.seen;
            for (int edge = 0; edge < 3; ++edge)
                track.keep_inside(nudged(mesh_.facets[facet].line(edge)), inside);
            for (pending_.assign(1, {facet, inside}); !pending_.empty();) {
                const auto [fragment, covered] = pending_.back();
                pending_.pop_back();
                if (covered.is_empty()) continue;
                const Fragments::Fragment& own = fragments_[fragment];
                if (!own.is_cut()) {
                    // In a stack, most cover an end.
                    covered.from > track.seen.from ? changes_.push_back({covered.from, own.layer, true})
                                                   : over_.push_back(own.layer);
                    if (covered.to < track.seen.to) changes_.push_back({covered.to, own.layer, false});
                    continue;
                }
                const Line knife = nudged(fragments_.knife_of(fragment));
                track.keep_inside(knife, pending_.emplace_back(own.halves, covered).second);
                track.keep_inside(-knife, pending_.emplace_back(own.halves + 1, covered).second);
            }
            return false;
        });
        std::ranges::sort(changes_, {}, &Change::at);
        std::ranges::sort(over_);
    }

    void apply(const Change& change) {
        const auto place = std::ranges::lower_bound(over_, change.layer);
        change.enters ? over_.insert(place, change.layer) : over_.erase(place);
    }

    const ScreenMesh& mesh_;
    const BoxTree& tree_;
    const Fragments& fragments_;
    int32_t peeled_;
    const CountedSpans& spans_;
    std::vector<Change> changes_;
    std::vector<std::pair<int32_t, Interval>> pending_;
    std::vector<int32_t> over_;  // The layers at the current point, ascending.
};

}  // namespace

Spans layered_spans(Job& job, const ScreenMesh& mesh, const Occluders& occluders, const SortedFacets& sorted,
                    const CountedSpans& spans) {
    std::vector<size_t> starts;
    for (size_t span = 0; span < spans.segments.size(); ++span) {
        if (span == 0 || spans.segments[span] != spans.segments[span - 1]) starts.push_back(span);
    }
    const size_t count = starts.size();
    starts.push_back(spans.segments.size());
    auto parts = gather(job, "ordering lines", count, kGrain, [&](const Job::Chunk& chunk) {
        SpanLayerer layerer(mesh, occluders, sorted, spans);
        Spans found;
        for (size_t segment = chunk.begin; segment < chunk.end; ++segment) {
            if (segment % 32 == 31) job.poll();
            layerer.convert(starts[segment], starts[segment + 1], found);
        }
        return found;
    });
    return Spans::of(parts);
}

}  // namespace planecut
