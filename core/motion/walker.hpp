// A character on foot: an upright prism that keeps to the ground, climbs steps, jumps and falls.
#pragma once

#include "motion/mover.hpp"

namespace planecut::motion {

struct Gait {
    Vec3 up;
    std::vector<Vec3> sides;              // The prism's level arms.
    double radius, step, slope, gravity;  // The slope is in radians.

    [[nodiscard]] Vec3 level(Vec3 way) const { return way - up * dot(way, up); }
    // So short a move is none, and a step so much over the limit is within it.
    [[nodiscard]] double margin() const { return radius * 0x1p-20; }
    // The arms of a prism of this height, and this part of the radius.
    [[nodiscard]] std::vector<Vec3> arms(double height, double part = 1) const;
    [[nodiscard]] bool is_ground(const Impact& impact) const;
};

// All doubles, so that a list of these is one array.
struct WalkerState {
    Vec3 centre;
    Vec3 velocity;  // From jumps, falls and impulses; not the one that it walks with.
    double height, wanted_height;
    double ground;  // The triangle that it stands on, or kNone.
    double crushed;
};

class Walker {
  public:
    Walker(const bsp::Tree& tree, const Gait& gait, const WalkerState& start);
    Walker(const Walker&) = delete;  // The mover points into the arms.
    Walker& operator=(const Walker&) = delete;

    // Gets out of faces, takes the wanted height as far as there is room, and walks for a time.
    void move(Vec3 wish, double seconds);
    // A level move of at most half the radius: along the ground or, if that gets further, over it.
    void stride(Vec3 move);
    // Stands on the ground that lies within this depth, if there is any.
    void land(double depth);
    Impact go(Vec3 centre, Vec3 move) { return mover_.sweep(centre, centre + move); }
    [[nodiscard]] bool grounded() const { return state.ground != kNone; }

    WalkerState state;
    std::vector<Impact> contacts;  // One for each triangle that it has touched.

  private:
    struct Advance {
        Vec3 centre;
        std::vector<Impact> walls;
    };

    void resize();
    void fall(double seconds);
    void touch(const Impact& impact);
    void stand_on(const Impact& impact);
    bool is_high(const Impact& wall);
    Advance advance(Vec3 centre, Vec3 wish);
    std::optional<Impact> step_up(Vec3 start, Vec3 move);

    const bsp::Tree& tree_;
    const Gait& gait_;
    std::vector<Vec3> arms_;
    Mover mover_, point_;
};

// Where a body at `centre` goes when an object's triangles have moved; nothing if it is crushed. `carried` is
// where it would be if it were part of the object, which is where a rider wants to be.
std::optional<Vec3> pushed_by(const bsp::Tree& tree, Filter object, std::span<const Vec3> arms, Vec3 centre,
                              Vec3 carried, bool rides);

}  // namespace planecut::motion
