// From the world to the screen grid.
//
// Positions are first made local: relative to an origin on the view axis, and scaled by a power of two to
// about 1. Depth is kept as nearness, which grows toward the eye and is linear across a face on the screen.
#pragma once

#include <array>
#include <span>

#include "base/job.hpp"
#include "base/vec.hpp"
#include "screen/line.hpp"

namespace planecut {

struct Camera {
    Vec3 eye;
    std::array<Vec3, 3> axes;  // Right, down and ahead.
    double focal_length;
    Vec2 size;
    bool orthographic;
};

// The points p with dot(normal, p) = offset, in local space. The unit normal points to the eye's side.
struct LocalPlane {
    Vec3 normal;
    double offset;

    [[nodiscard]] double height_of(Vec3 local) const { return dot(normal, local) - offset; }
};

class GridProjection {
  public:
    static constexpr int kWalls = 5;

    // Fits the grid to the part of the picture that the triangles may cover.
    GridProjection(Job& job, const Camera& camera, std::span<const Vec3> vertices,
                   std::span<const std::array<int32_t, 3>> triangles);

    [[nodiscard]] double scale() const { return scale_; }
    // The width in pixels below which a piece is a crack.
    [[nodiscard]] double sliver_width() const;
    [[nodiscard]] double steps_per_pixel() const { return steps_per_pixel_; }

    [[nodiscard]] Vec3 local(Vec3 world) const { return (world - origin_) * scale_; }
    [[nodiscard]] Vec3 in_axes(Vec3 local) const {
        return {dot(axes_[0], local), dot(axes_[1], local), dot(axes_[2], local)};
    }
    // Local space along the camera's axes, with x and y in pixels from the centre once divided by the weight.
    [[nodiscard]] Vec3 view(Vec3 local) const {
        return {dot(axes_[0], local) * focal_, dot(axes_[1], local) * focal_, dot(axes_[2], local)};
    }
    [[nodiscard]] double weight(Vec3 view) const { return orthographic_ ? 1 : view.z; }
    // The length in local space, at this point's depth, that is as long as the picture.
    [[nodiscard]] double picture_length(Vec3 local) const {
        return 2 * std::max(half_size_.x, half_size_.y) * std::abs(weight(view(local))) / focal_;
    }

    // Not negative inside that wall of the frustum, and linear in `view`.
    [[nodiscard]] double inside(int wall, Vec3 view) const {
        if (wall == 0) return view.z - eye_depth_;
        const int axis = (wall - 1) / 2;
        return half_size_[axis] * weight(view) + (wall % 2 == 0 ? view[axis] : -view[axis]);
    }
    // One bit for each wall that the point is beyond. The eye itself has no position in the picture.
    [[nodiscard]] unsigned beyond(Vec3 view) const {
        unsigned walls = weight(view) > 0 ? 0 : 1;
        for (int wall = 0; wall < kWalls; ++wall) walls |= (inside(wall, view) < 0 ? 1U : 0U) << wall;
        return walls;
    }

    // The grid position times the weight, which is linear in `view`.
    [[nodiscard]] Vec2 weighted(Vec3 view) const {
        return (Vec2{view.x, view.y} - centre_ * weight(view)) * steps_per_pixel_;
    }
    // For a point in the frustum, give or take rounding.
    [[nodiscard]] Vec2 on_grid(Vec3 view) const { return (from_centre(view) - centre_) * steps_per_pixel_; }
    [[nodiscard]] Vec2 in_pixels(Vec2 grid) const { return grid * pixels_per_step_ + (centre_ + half_size_); }

    [[nodiscard]] double nearness(Vec3 view) const { return orthographic_ ? -view.z : 1 / positive(view.z); }
    [[nodiscard]] double nearness(float bound) const { return bound + least_nearness_; }
    // A plane's nearness as a function on the grid.
    [[nodiscard]] Line nearness(const LocalPlane& plane) const;
    // How squarely a plane is seen; 0 is edge-on.
    [[nodiscard]] double facing(const LocalPlane& plane) const {
        return orthographic_ ? -dot(plane.normal, axes_[2]) : -plane.offset;
    }
    // What it adds to a nearness to lift a plane by `height`.
    [[nodiscard]] double lift(const LocalPlane& plane, double nearness, double height) const {
        return (orthographic_ ? 1 : nearness) * height / positive(facing(plane));
    }
    // Nearness as a float, rounded toward the eye (+1), away (-1) or to nearest (0).
    [[nodiscard]] float bound(double nearness, int direction) const {
        const double value = lesser(greater(nearness - least_nearness_, -0x1p120), 0x1p120);
        return static_cast<float>(value + direction * (std::abs(value) * 0x1p-23 + 0x1p-120));
    }
    [[nodiscard]] bool is_orthographic() const { return orthographic_; }

  private:
    static double positive(double value) { return greater(value, 0x1p-200); }
    [[nodiscard]] Vec2 from_centre(Vec3 view) const {
        return min(max(Vec2{view.x, view.y} * (1 / positive(weight(view))), half_size_ * -1), half_size_);
    }

    std::array<Vec3, 3> axes_;
    Vec3 origin_;
    Vec2 half_size_, centre_{};
    bool orthographic_;
    double scale_ = 1, focal_, eye_depth_ = 0, least_nearness_ = 0;
    double steps_per_pixel_ = 1, pixels_per_step_ = 1;
};

}  // namespace planecut
