// Which moves of a sphere are free, for planning that asks about many moves close together.
#pragma once

#include "base/job.hpp"
#include "motion/mover.hpp"

namespace planecut::motion {

using Route = std::vector<Vec3>;

inline double length_of(std::span<const Vec3> route) {
    double sum = 0;
    for (size_t point = 1; point < route.size(); ++point) sum += length(route[point] - route[point - 1]);
    return sum;
}

class RouteChecker {
  public:
    // The centre must stay in the box.
    RouteChecker(Job& job, const bsp::Tree& tree, double radius, const Aabb& box)
        : job_(job), tree_(tree), box_(box), mover_(tree) {
        mover_.become({}, radius);
    }

    [[nodiscard]] const bsp::Tree& tree() const { return tree_; }
    [[nodiscard]] const Aabb& box() const { return box_; }
    [[nodiscard]] double radius() const { return mover_.body().radius; }
    [[nodiscard]] bool is_in_box(Vec3 point) const { return box_.overlaps({point, point}); }

    Impact sweep(Vec3 start, Vec3 end) {
        if (++sweeps_ % kUntilPoll == 0) job_.poll();
        return mover_.sweep(start, end);
    }

    // Whether a move from a free place is free. Most that are not run into a face that stopped another.
    bool passes(Vec3 start, Vec3 end) {
        if (std::ranges::any_of(blockers_, [&](const Obstacle& face) { return stops(face, start, end); }))
            return false;
        const int32_t triangle = sweep(start, end).triangle;
        if (triangle == kNone) return true;
        if (blockers_.size() == kBlockers) blockers_.pop_back();
        blockers_.emplace(blockers_.begin(), tree_, triangle);
        return false;
    }

    bool passes(const Route& route) {
        for (size_t point = 1; point < route.size(); ++point)
            if (!is_in_box(route[point]) || !passes(route[point - 1], route[point])) return false;
        return true;
    }

  private:
    static constexpr size_t kBlockers = 8, kUntilPoll = 4096;

    // True only if a sweep would be stopped too: the centre goes right through the face.
    [[nodiscard]] bool stops(const Obstacle& face, Vec3 start, Vec3 end) const {
        const double before = dot(face.normal, start - face.corners[0]);
        const double after = dot(face.normal, end - face.corners[0]);
        return (before > 0) != (after > 0) &&
               lesser(std::abs(before), std::abs(after)) > mover_.body().skin &&
               face.faces(start + (end - start) * (before / (before - after)));
    }

    Job& job_;
    const bsp::Tree& tree_;
    Aabb box_;
    Mover mover_;
    std::vector<Obstacle> blockers_;
    size_t sweeps_ = 0;
};

}  // namespace planecut::motion
