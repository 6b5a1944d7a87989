// Generalised winding numbers (Jacobson, Kavan and Sorkine-Hornung 2013): the solid angle of a surface, in
// whole spheres. From afar, a triangle or a box of them counts as one dipole (Barill and others 2018).
#pragma once

#include "index/bvh.hpp"

namespace planecut::spatial {

class Winding {
  public:
    Winding(Job& job, const Soup& soup);

    // Each is only as exact as it takes to tell on which side of -1/2 and 1/2 it lies.
    void numbers(Job& job, std::span<const Vec3> points, std::span<double> found) const;

  private:
    // Those of a node's four children, in the frame of the Bvh.
    struct Dipoles {
        std::array<Float4, 3> centres{}, moments{};
        Float4 radii{}, areas{};
        Int4 children{};  // As in the Bvh, but empty if they have no area.
    };
    struct Estimate {
        double angle = 0, doubt = 0;
    };

    // Children nearer than `reach` times their radius are opened.
    Estimate estimate(Vec3 point, float reach, std::span<int32_t> stack) const;

    Soup soup_;
    Vec3 centre_{};
    double scale_ = 1;
    size_t depth_ = 0;
    std::vector<Dipoles> nodes_;
};

}  // namespace planecut::spatial
