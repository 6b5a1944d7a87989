// Walking a tree's cells along a ray, front to back.
#pragma once

#include "bsp/piece.hpp"

namespace planecut::bsp {

class RayWalk {
  public:
    explicit RayWalk(const Tree& tree) : tree_(tree) {}

    // Calls `visit(triangle)`, perhaps more than once, for every triangle that origin + t * direction meets
    // at 0 <= t <= limit, and for some more. `visit` may lower `limit`; a negative one ends the walk.
    template <class Visit>
    void run(Vec3 origin, Vec3 direction, const double& limit, const Visit& visit) {
        const Ray ray{origin,
                      {1 / direction.x, 1 / direction.y, 1 / direction.z},
                      kHeightRounding * largest(abs(origin))};
        stack_.assign(1, ray.clipped({0, 0, limit}, tree_.bounds[0]));
        while (!stack_.empty()) {
            Stretch here = stack_.back();
            stack_.pop_back();
            // Each turn goes to the nearer child. A stretch of no node stands for that node's own fragments.
            while (here.enter <= (here.leave = std::min(here.leave, limit))) {
                const Node& node = tree_.nodes[here.node < 0 ? ~here.node : here.node];
                if (here.node < 0 || node.is_leaf()) {
                    const auto wanted = [&](const Aabb& box) {
                        const Stretch part = ray.clipped({0, here.enter, std::min(here.leave, limit)}, box);
                        return part.enter <= part.leave;
                    };
                    tree_.own_triangles(node, wanted, visit);
                    break;
                }
                here = descend(here, node, node.plane.height(origin), dot(node.plane.normal, direction),
                               ray.rounding);
            }
        }
    }

  private:
    struct Stretch {
        int32_t node;
        double enter, leave;
    };

    struct Ray {
        Vec3 origin, inverse;
        double rounding;

        [[nodiscard]] Stretch clipped(Stretch stretch, const Aabb& box) const {
            if (box.empty()) return {stretch.node, 1, 0};
            for (int axis = 0; axis < 3; ++axis) {
                const double low = (box.low[axis] - origin[axis] - rounding) * inverse[axis];
                const double high = (box.high[axis] - origin[axis] + rounding) * inverse[axis];
                stretch.enter = std::fmax(stretch.enter, inverse[axis] < 0 ? high : low);
                stretch.leave = std::fmin(stretch.leave, inverse[axis] < 0 ? low : high);
            }
            return stretch;
        }
    };

    Stretch descend(const Stretch& here, const Node& node, double height, double rate, double rounding) {
        const double thickness = node.thickness + rounding;
        const bool rising = !std::signbit(rate);
        const int32_t first = rising ? node.back : node.front, second = rising ? node.front : node.back;
        // When the ray reaches the thick plane and when it is through. fmin and fmax pass over a 0 / 0.
        const double below = rising ? -height : height, pace = 1 / std::abs(rate);
        const double enter = std::fmax(here.enter, (below - thickness) * pace);
        const double leave = std::fmin(here.leave, (below + thickness) * pace);
        if (enter > here.leave) return {first, here.enter, here.leave};
        if (leave < here.enter) return {second, here.enter, here.leave};
        stack_.push_back({second, enter, here.leave});
        if (node.count > 0) stack_.push_back({~here.node, enter, leave});
        return {first, here.enter, leave};
    }

    const Tree& tree_;
    std::vector<Stretch> stack_;
};

}  // namespace planecut::bsp
