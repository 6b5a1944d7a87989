// Generalised winding numbers (Jacobson, Kavan and Sorkine-Hornung 2013): the solid angle of a surface, in
// whole spheres. From afar, a box of triangles counts as one dipole (Barill and others 2018).
#pragma once

#include "index/bvh.hpp"

namespace planecut::spatial {

class Winding {
  public:
    Winding(Job& job, const Soup& soup);

    // Each is only as exact as it takes to tell on which side of -1/2 and 1/2 it lies.
    void numbers(Job& job, std::span<const Vec3> points, std::span<double> found) const;

  private:
    struct Dipole {
        Vec3 centre{}, moment{};
        double area = 0, radius = 0;
    };
    struct Estimate {
        double angle = 0, doubt = 0;
    };

    // Boxes nearer than `reach` times their radius are opened.
    Estimate estimate(Vec3 point, double reach, std::vector<int32_t>& stack) const;

    Soup soup_;
    std::vector<std::array<int32_t, 4>> children_;
    std::vector<Dipole> dipoles_;
};

}  // namespace planecut::spatial
