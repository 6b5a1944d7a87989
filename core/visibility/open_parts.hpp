// What no opaque facet has hidden yet of a segment. The search goes on with these parts alone, so that it
// skips the rest of a stack once one sheet is found.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "visibility/track.hpp"

namespace planecut {

class OpenParts {
  public:
    // What happens within `crack` steps of a segment's ends is of no interest.
    explicit OpenParts(double crack) : crack_(crack) {}

    void reset(const Track& track) {
        track_ = &track;
        intervals_.assign(1, track.seen);
        parts_.clear();
    }

    [[nodiscard]] std::span<const Interval> intervals() const { return intervals_; }

    [[nodiscard]] bool is_in_few_parts() const { return intervals_.size() <= kMostParts; }

    // Returns whether any of that was open.
    bool remove(Interval covered) {
        if (covered.is_empty()) return false;
        const auto first = std::ranges::upper_bound(intervals_, covered.from, {}, &Interval::to);
        const auto end = std::ranges::lower_bound(first, intervals_.end(), covered.to, {}, &Interval::from);
        if (first == end) return false;
        const Interval before{first->from, covered.from}, after{covered.to, end[-1].to};
        auto place = intervals_.erase(first, end);
        if (!after.is_empty()) place = intervals_.insert(place, after);
        if (!before.is_empty()) intervals_.insert(place, before);
        parts_.clear();
        return true;
    }

    // Boxes are too cheap to be worth more.
    [[nodiscard]] bool may_overlap(const GridBox& box) const { return track_->whole().is_in_line_with(box); }
    [[nodiscard]] bool may_overlap(const Hull& hull) const {
        return std::ranges::any_of(parts(), [&](const TrackPart& part) { return part.may_overlap(hull); });
    }
    template <class Bound>
    [[nodiscard]] bool is_above(const Line& ceiling, const Bound& bound) const {
        return std::ranges::all_of(parts(),
                                   [&](const TrackPart& part) { return part.is_above(ceiling, bound); });
    }

  private:
    static constexpr size_t kMostParts = 4;  // More are taken as one.

    [[nodiscard]] std::span<const TrackPart> parts() const {
        if (!parts_.empty()) return parts_;
        if (!is_in_few_parts()) {
            parts_.push_back(trimmed({intervals_.front().from, intervals_.back().to}));
        } else {
            for (const Interval interval : intervals_) parts_.push_back(trimmed(interval));
        }
        return parts_;
    }

    // At the hub of a fan, every spoke would meet every facet.
    [[nodiscard]] TrackPart trimmed(Interval interval) const {
        TrackPart part = track_->part(interval);
        const auto [from, to] = part.ends;
        const double steps = length(to - from);
        if (steps <= 4 * crack_) return part;
        const Vec2 inward = (to - from) * (crack_ / steps);
        static_cast<Swath&>(part) = {interval.from == track_->seen.from ? from + inward : from,
                                     interval.to == track_->seen.to ? to - inward : to, TrackPart::kMargin};
        return part;
    }

    double crack_;
    const Track* track_ = nullptr;
    std::vector<Interval> intervals_;
    mutable std::vector<TrackPart> parts_;  // Made when they are needed.
};

}  // namespace planecut
