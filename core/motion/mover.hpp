// Moving one body through a tree, whose planes are offset by the body's reach as the walk meets them.
#pragma once

#include "motion/nearest_move.hpp"

namespace planecut::motion {

struct Impact {
    double fraction;
    Vec3 position, normal;
    int32_t triangle;     // kNone if the way is free.
    bool started_inside;  // Deeper in a face than the lip.
};

// The triangles that a body meets: those outside a range, or those in it.
struct Filter {
    int32_t begin = 0, end = 0;
    bool within = false;

    [[nodiscard]] bool keeps(int32_t triangle) const {
        return (triangle >= begin && triangle < end) == within;
    }
};

class Mover {
  public:
    explicit Mover(const bsp::Tree& tree, Filter filter = {}) : tree_(tree), filter_(filter) {}

    void become(std::span<const Vec3> arms, double radius) { body_.assign(tree_, arms, radius); }
    [[nodiscard]] const Body& body() const { return body_; }

    Impact sweep(Vec3 start, Vec3 end);
    // The contact of least gap, if that is below `within`.
    Contact deepest(Vec3 centre, double within);

    Vec3 slide(Vec3 start, Vec3 end);
    // A free place close by that the centre reaches without crossing a face.
    std::optional<Vec3> push_out(Vec3 centre);

  private:
    // A part of a move that a node may block. ~node stands for the node's own fragments.
    struct Stretch {
        int32_t node;
        double enter, leave;
    };

    // When the gap falls to the floor, the plane that it falls through, and the least gap at the start.
    struct Trace {
        double time;
        Contact contact;
        double first_gap;
    };

    // Calls `visit(triangle)`, nearest first and perhaps more than once, for every triangle that comes within
    // `margin` of the body before the time `limit`. `visit` may lower both.
    template <class Visit>
    void walk(Vec3 start, Vec3 move, const double& limit, const double& margin, const Visit& visit);

    // `sunk` is the gap, 0 or less, of a body that starts in a face.
    Trace trace(Vec3 start, Vec3 move, double sunk = 0);
    void advance(Vec3 start, Vec3 move, double sunk, const Obstacle& obstacle, Trace& first) const;
    Impact sweep_nearby(Vec3 start, Vec3 end, double skin);
    Impact sweep_from_surface(Vec3 start, Vec3 end, double skin);
    static Impact stop_short(Vec3 start, Vec3 end, const Trace& trace, double skin);

    // The small move that takes a thin body off the faces that it lies on; zero if it lies on none.
    Vec3 lift(Vec3 centre);
    std::optional<Vec3> over_ledge(const Impact& impact, Vec3 move, std::span<const Contact> touching);

    const bsp::Tree& tree_;
    Filter filter_;
    Body body_;
    std::vector<Stretch> stack_;
};

template <class Visit>
void Mover::walk(Vec3 start, Vec3 move, const double& limit, const double& margin, const Visit& visit) {
    // The part of a stretch where height + rate * time >= 0.
    const auto above = [](Stretch part, double height, double rate) {
        if (height + rate * part.enter < 0) part.enter = rate > 0 ? -height / rate : HUGE_VAL;
        if (height + rate * part.leave < 0) part.leave = rate < 0 ? -height / rate : -HUGE_VAL;
        return part;
    };
    const auto swept = [&](const Stretch& part) {
        const Vec3 from = start + move * part.enter, to = start + move * std::min(part.leave, limit);
        return Aabb{min(from, to) - body_.extent, max(from, to) + body_.extent}.grown(margin);
    };
    for (stack_.assign(1, {0, 0, limit}); !stack_.empty();) {
        const Stretch here = stack_.back();
        stack_.pop_back();
        if (here.enter > limit) continue;
        Aabb reached = swept(here);
        if (here.node >= 0 && !reached.overlaps(tree_.bounds[here.node])) continue;
        const bsp::Node& node = tree_.nodes[here.node < 0 ? ~here.node : here.node];
        if (here.node < 0 || node.is_leaf()) {
            tree_.own_triangles(
                node, [&](const Aabb& box) { return reached.overlaps(box); },
                [&](int32_t triangle) {
                    const auto& [a, b, c] = tree_.triangles[triangle];
                    if (!reached.overlaps({min(min(a, b), c), max(max(a, b), c)}) || !filter_.keeps(triangle))
                        return;
                    visit(triangle);
                    reached = swept(here);
                });
            continue;
        }
        const double height = node.plane.height(start), rate = dot(node.plane.normal, move);
        const double reach = body_.reach(node.plane.normal) + node.thickness + margin;
        const Stretch front = above({node.front, here.enter, here.leave}, reach + height, rate);
        const Stretch back = above({node.back, here.enter, here.leave}, reach - height, -rate);
        const Stretch own{~here.node, std::max(front.enter, back.enter), std::min(front.leave, back.leave)};
        const auto push = [&](const Stretch& part) {
            if (part.enter <= part.leave) stack_.push_back(part);
        };
        const bool in_front = height + rate * here.enter >= 0;
        push(in_front ? back : front);
        if (node.count > 0) push(own);
        push(in_front ? front : back);
    }
}

}  // namespace planecut::motion
