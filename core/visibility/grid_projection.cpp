#include "visibility/grid_projection.hpp"

#include <vector>

#include "base/bounds.hpp"
#include "base/buffer.hpp"
#include "base/gather.hpp"
#include "base/tolerances.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 16384, kDepthSamples = 63;
// Finer than this, a position in pixels would no longer be exact in a double.
constexpr double kMostStepsPerPixel = 0x1p24;

template <class Measure>
Aabb bounds_over(Job& job, std::span<const Vec3> vertices, std::span<const uint8_t> chosen, Vec3 stand_in,
                 const Measure& measure) {
    const auto parts = gather(job, "projecting", vertices.size(), kGrain, [&](const Job::Chunk& chunk) {
        Aabb bounds;
        for (size_t vertex = chunk.begin; vertex < chunk.end; ++vertex)
            if (chosen[vertex] != 0) bounds.add(measure(vertices[vertex]));
        return bounds;
    });
    Aabb total;
    for (const Aabb& part : parts) total.add(part);
    return total.empty() ? measure(stand_in) : total;
}

// Marks the vertices of the triangles that no one wall of the frustum shuts out. The others have no say.
std::vector<uint8_t> vertices_in_play(Job& job, const GridProjection& projection,
                                      std::span<const Vec3> vertices,
                                      std::span<const std::array<int32_t, 3>> triangles) {
    Buffer<uint8_t> walls(vertices.size());
    job.for_each("projecting", vertices.size(), kGrain, [&](size_t vertex) {
        walls[vertex] =
            static_cast<uint8_t>(projection.beyond(projection.view(projection.local(vertices[vertex]))));
    });
    std::vector<uint8_t> marks(vertices.size());
    job.for_each("projecting", triangles.size(), kGrain, [&](size_t triangle) {
        const auto [a, b, c] = triangles[triangle];
        if ((walls[a] & walls[b] & walls[c]) != 0) return;
        for (const int32_t vertex : {a, b, c}) __atomic_store_n(&marks[vertex], 1, __ATOMIC_RELAXED);
    });
    return marks;
}

// The median depth of some of the chosen vertices.
double usual_depth(const Camera& camera, std::span<const Vec3> vertices, std::span<const uint8_t> chosen) {
    const size_t stride = 1 + static_cast<size_t>(std::ranges::count(chosen, 1)) / kDepthSamples;
    std::vector<double> depths;
    for (size_t vertex = 0, passed = stride; vertex < vertices.size(); ++vertex) {
        passed += chosen[vertex];
        if (passed <= stride) continue;
        depths.push_back(dot(vertices[vertex] - camera.eye, camera.axes[2]));
        passed = 1;
    }
    if (depths.empty()) return 0;
    const auto middle = depths.begin() + std::ssize(depths) / 2;
    std::ranges::nth_element(depths, middle);
    return *middle;
}

double power_of_two_below(double value) { return std::ldexp(1.0, std::ilogb(value)); }

}  // namespace

GridProjection::GridProjection(Job& job, const Camera& camera, std::span<const Vec3> vertices,
                               std::span<const std::array<int32_t, 3>> triangles)
    : axes_(camera.axes),
      origin_(camera.eye),
      half_size_(camera.size * 0.5),
      orthographic_(camera.orthographic),
      focal_(camera.focal_length) {
    const std::vector<uint8_t> in_play = vertices_in_play(job, *this, vertices, triangles);
    const Aabb world =
        bounds_over(job, vertices, in_play, camera.eye, [](Vec3 vertex) { return Aabb{vertex, vertex}; });
    // An orthographic eye may stand anywhere, and a distant one must not cost digits.
    const double advance = orthographic_ ? usual_depth(camera, vertices, in_play) : 0;
    origin_ = camera.eye + axes_[2] * advance;
    const double reach = largest(max(abs(world.low - origin_), abs(world.high - origin_)));
    if (reach > 0x1p-900) scale_ = 1 / power_of_two_below(reach);
    eye_depth_ = -advance * scale_;
    if (orthographic_) focal_ /= scale_;

    const Aabb seen = bounds_over(job, vertices, in_play, camera.eye, [&](Vec3 vertex) {
        const Vec3 point = view(local(vertex));
        const Vec2 at = from_centre(point);
        if (beyond(point) == 0) return Aabb{{at.x, at.y, point.z}, {at.x, at.y, point.z}};
        return Aabb{{-half_size_.x, -half_size_.y, point.z}, {half_size_.x, half_size_.y, point.z}};
    });
    least_nearness_ = nearness(seen.high);
    // The grid is aligned with the pixels, so that what lies on whole or half pixels does not move.
    centre_ = {std::rint((seen.low.x + seen.high.x) / 2), std::rint((seen.low.y + seen.high.y) / 2)};
    const double radius = std::max({seen.high.x - centre_.x, centre_.x - seen.low.x, seen.high.y - centre_.y,
                                    centre_.y - seen.low.y, kGridReach / kMostStepsPerPixel});
    steps_per_pixel_ = power_of_two_below((kGridReach - 1) / radius);
    pixels_per_step_ = 1 / steps_per_pixel_;
}

double GridProjection::sliver_width() const {
    return std::clamp(tolerance::kSliverPixels, tolerance::kCrackSteps * pixels_per_step_,
                      tolerance::kSliverSteps * pixels_per_step_);
}

Line GridProjection::nearness(const LocalPlane& plane) const {
    const Vec2 slope = Vec2{dot(plane.normal, axes_[0]), dot(plane.normal, axes_[1])} * (1 / focal_);
    const double at_centre =
        dot(slope, centre_) + (orthographic_ ? -plane.offset : dot(plane.normal, axes_[2]));
    const double factor = -1 / positive(facing(plane));
    return {slope.x * factor * pixels_per_step_, slope.y * factor * pixels_per_step_, at_centre * factor};
}

}  // namespace planecut
