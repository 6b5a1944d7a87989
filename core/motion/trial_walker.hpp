// Tries out the links of a path by walking them.
#pragma once

#include "motion/walker.hpp"

namespace planecut::motion {

// Walks toward places, and gives up where the ground ends.
class TrialWalker {
  public:
    TrialWalker(const bsp::Tree& tree, const Gait& gait, double height)
        : tree_(tree),
          gait_(gait),
          walker_(tree, gait, {{}, {}, height, height, 0, 0}),
          narrow_arms_(gait.arms(height, 0.5)),
          wide_arms_(gait.arms(height, 0.9)),
          narrow_(tree),
          wide_(tree),
          point_(tree) {
        narrow_.become(narrow_arms_, 0);
        wide_.become(wide_arms_, 0);
        point_.become({}, 0);
    }

    // Where it gets to; nothing if it would fall or, when it must go `straight`, be deflected. Only the level
    // part of `to` counts. The trail gets the places on the way, but for those within a level run.
    std::optional<Vec3> head_for(Vec3 from, Vec3 to, bool straight) {
        trail.clear();
        took_strides = false;
        const double near = kArrived * gait_.radius;
        for (Vec3 here = from;;) {
            const Vec3 ahead = gait_.level(to - here);
            const bool is_far = length(ahead) > kRun * gait_.radius;
            const Vec3 leg = is_far ? unit(ahead) * (kRun * gait_.radius) : ahead, run = level_run(here, leg);
            if (is_far && length(run - here - leg) <= near) {
                trail.push_back(here = run);
                continue;
            }
            if (run != here) trail.push_back(here = run);
            const Vec3 rest = gait_.level(to - here);
            if (length(rest) <= near) return here;

            const Vec3 move = unit(rest) * std::min(length(rest), gait_.radius / 2);
            walker_.state.centre = here, walker_.state.ground = 0;
            walker_.contacts.clear();
            took_strides = true;
            walker_.stride(move);
            const Vec3 next = walker_.state.centre;
            if (!walker_.grounded() || (straight && length(gait_.level(next - here) - move) > near))
                return std::nullopt;
            if (length(rest) - length(gait_.level(to - next)) < kStall * length(move)) return here;
            // A walker may be put on a brink, but is led along one only by a link of the lattice.
            const bool is_end =
                std::ranges::any_of(ends, [&](Vec3 end) { return length(next - end) < gait_.radius; });
            if (!is_end && !is_sure_footed(next) && (straight || !bridges(here, next))) return std::nullopt;
            trail.push_back(here = next);
        }
    }

    bool reaches(Vec3 from, Vec3 to, bool straight) {
        const std::optional<Vec3> end = head_for(from, to, straight);
        return end && is_at(*end, to);
    }

    [[nodiscard]] bool is_at(Vec3 place, Vec3 to) const {
        return length(gait_.level(place - to)) <= kArrived * gait_.radius &&
               length(place - to) < gait_.radius / 4;
    }

    std::vector<Vec3> trail;
    bool took_strides = false;  // Whether the latest walk was more than a level run.
    std::array<Vec3, 2> ends{};

  private:
    static constexpr double kArrived = 0x1p-10;  // In radii.
    static constexpr double kStall =
        1.0 / 32;  // A stride that gains less than this part of its length ends a walk.
    static constexpr double kRun =
        8;  // In radii: the longest sweep. Its box holds little that is not in the way.

    // Most ground is level and open. There one sweep, and a plumb line every radius, do for all the strides.
    Vec3 level_run(Vec3 from, Vec3 move) {
        if (length(move) <= kArrived * gait_.radius) return from;
        const auto count = static_cast<int64_t>(std::ceil(length(move) / gait_.radius));
        const auto place = [&](int64_t mark) {
            return from + move * (static_cast<double>(mark) / static_cast<double>(count));
        };
        int64_t marks = 0;
        while (marks < count && is_over_ground(place(marks + 1))) ++marks;
        if (marks == 0) return from;
        const double free = walker_.go(from, place(marks) - from).fraction;
        return place(static_cast<int64_t>(free * static_cast<double>(marks)));
    }

    // By a plumb line from the centre. Most end on the same triangle as the one before.
    bool is_over_ground(Vec3 centre) {
        const Vec3 sole = centre - gait_.up * (walker_.state.height / 2);
        if (ground_ && std::abs(dot(ground_->normal, sole - ground_->corners[0])) < gait_.margin() / 2 &&
            ground_->faces(sole))
            return true;
        const Impact impact = point_.sweep(centre, sole - gait_.up * gait_.margin());
        if (!gait_.is_ground(impact)) return false;
        ground_.emplace(tree_, impact.triangle);
        return true;
    }

    // Whether there is ground under the inner half of the sole, so that other strides find some too.
    bool is_sure_footed(Vec3 centre) {
        const double depth = std::max(gait_.step, gait_.radius * std::tan(gait_.slope)) + gait_.margin();
        return narrow_.sweep(centre, centre - gait_.up * depth).triangle != kNone;
    }

    // Whether the sole finds ground all along a stride, as it does over a gap that is narrower than it.
    bool bridges(Vec3 from, Vec3 to) {
        const double rise = dot(to - from, gait_.up);
        for (const double part : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            const Vec3 centre = from + gait_.level(to - from) * part + gait_.up * std::max(rise, 0.0);
            if (!gait_.is_ground(wide_.sweep(centre, centre - gait_.up * gait_.step))) return false;
        }
        return true;
    }

    const bsp::Tree& tree_;
    const Gait& gait_;
    std::optional<Obstacle> ground_;
    Walker walker_;
    std::vector<Vec3> narrow_arms_, wide_arms_;
    Mover narrow_, wide_, point_;
};

}  // namespace planecut::motion
