// Triangles, and everything that a query asks of one. All kinds of tree share these routines, and only
// choose which triangles to ask.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "base/lanes.hpp"
#include "base/precision.hpp"
#include "geometry/plane.hpp"

namespace planecut::spatial {

// The points within `radius` of a box: a box if the radius is 0, and a sphere if the box is a point.
struct Volume {
    Vec3 low, high;
    double radius;
};

using HalfSpace = geometry::Plane;  // What is not behind it.

// A corner as a ray sees it: the ray runs through x = y = 0, and z is measured along its longest axis.
struct Sheared {
    double x, y, z;
};

struct Ray {
    Ray() = default;
    Ray(Vec3 start, Vec3 way, double least, double most)
        : origin(start), direction(way), near(least), far(most) {
        const Vec3 size = abs(way);
        const int longest = std::max(static_cast<int>(size.y > size.x),
                                     2 * static_cast<int>(size.z > greater(size.x, size.y)));
        axes = {(longest + 1) % 3, (longest + 2) % 3, longest};
        t_per_z = 1 / along(way, 2);
        anchor = {along(start, 0), along(start, 1), along(start, 2)};
        slope = {along(way, 0) * t_per_z, along(way, 1) * t_per_z};
    }

    [[nodiscard]] double along(const Vec3& point, int axis) const {
        double value = 0;  // Read by address, since a branch on the axis is wrong for most rays.
        std::memcpy(&value, reinterpret_cast<const char*>(&point) + axes[axis] * sizeof value, sizeof value);
        return value;
    }

    [[nodiscard]] Sheared shear(const Vec3& point) const {
        const double z = along(point, 2) - anchor.z;
        return {along(point, 0) - anchor.x - slope.x * z, along(point, 1) - anchor.y - slope.y * z, z};
    }

    Vec3 origin, direction;
    double near, far;
    std::array<int, 3> axes{};
    Sheared anchor{};
    Vec2 slope{};
    double t_per_z;
};

// Where a ray meets a triangle. Of the triangles round an edge or vertex, the one that a ray moved aside by
// an infinitesimal would enter owns the hit, and the others are only touched.
enum class HitKind : uint8_t { kInterior, kOwnedBorder, kTouchedBorder };

struct Hit {
    double t;
    Vec2 weights;  // Of the second and third corners.
    double reach;  // No face that is coplanar with this one is hit later than this.
    int32_t triangle;
    HitKind contact;
    bool front;
};

// A triangle that a ray meets at `t`.
struct HitTriangle {
    double t;
    std::array<Vec3, 3> corners;
    Precision precision;
};

// Whether the two are coplanar there, by the visibility kernel's rule.
bool are_flush(const Ray& ray, const HitTriangle& nearer, const HitTriangle& farther);

class Soup {
  public:
    Soup(std::span<const Vec3> vertices, std::span<const std::array<int32_t, 3>> triangles,
         std::span<const Precision> precision);

    [[nodiscard]] size_t size() const { return triangles_.size(); }
    [[nodiscard]] const Volume& bounds() const { return bounds_; }
    [[nodiscard]] Vec3 mean() const { return mean_; }
    [[nodiscard]] const Vec3& corner(int32_t triangle, int number) const {
        return vertices_[triangles_[triangle][number]];
    }
    [[nodiscard]] std::array<Vec3, 3> corners(int32_t triangle) const {
        return {corner(triangle, 0), corner(triangle, 1), corner(triangle, 2)};
    }

    void prefetch(int32_t triangle) const {
        for (int number = 0; number < 3; ++number) __builtin_prefetch(&corner(triangle, number));
    }

    // Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). A vertex is sheared alike in
    // all its triangles, and the signs of the areas are exact from there on, so no ray passes between two.
    [[nodiscard]] std::optional<Hit> intersect(const Ray& ray, int32_t triangle) const {
        const Vec3 &first = corner(triangle, 0), &second = corner(triangle, 1), &third = corner(triangle, 2);
        const Sheared a = ray.shear(first), b = ray.shear(second), c = ray.shear(third);
        Vec3 areas{b.x * c.y - b.y * c.x, c.x * a.y - c.y * a.x, a.x * b.y - a.y * b.x};
        const double least = lesser(lesser(areas.x, areas.y), areas.z);
        const double most = greater(greater(areas.x, areas.y), areas.z);
        if (least < 0 && most > 0) return std::nullopt;

        const double total = areas.x + areas.y + areas.z, share = 1 / total;
        Crossing crossing{(areas.x * a.z + areas.y * b.z + areas.z * c.z) * share, HitKind::kInterior};
        if (least == 0 || most == 0) [[unlikely]] {
            if (total == 0 || !settle_border({a, b, c}, total, crossing)) return std::nullopt;
        }
        const double t = crossing.z * ray.t_per_z;
        if (!(t >= ray.near && t <= ray.far)) return std::nullopt;
        const Vec3 normal = abs(cross(second - first, third - first));
        const double slant = (normal.x + normal.y + normal.z) * std::abs(share * ray.t_per_z);
        return Hit{t + 0.0,
                   {areas.y * share, areas.z * share},
                   t + widest_gap_ * slant,
                   triangle,
                   crossing.contact,
                   total * ray.t_per_z < 0};
    }

    // Puts a ray's hits front to back, with each crossing once and the later of coplanar faces first.
    void put_in_order(const Ray& ray, std::vector<Hit>& hits) const;

    [[nodiscard]] Vec3 closest_point(Vec3 point, int32_t triangle) const;

    // Whether some of the triangle lies in all the half-spaces.
    [[nodiscard]] bool reaches(std::span<const HalfSpace> region, int32_t triangle) const;

  private:
    struct Crossing {
        double z;
        HitKind contact;
    };

    // For an area that rounded to zero: whether the ray does hit, and if it is on the border, who owns it.
    static bool settle_border(const std::array<Sheared, 3>& corners, double total, Crossing& crossing);
    [[nodiscard]] bool coplanar(const Ray& ray, const Hit& nearer, const Hit& farther) const;

    std::span<const Vec3> vertices_;
    std::span<const std::array<int32_t, 3>> triangles_;
    std::span<const Precision> precision_;
    Volume bounds_{};
    Vec3 mean_{};
    double widest_gap_ = 0;
};

}  // namespace planecut::spatial
