#include "visibility/triangle_setup.hpp"

#include <cassert>
#include <utility>

#include "base/gather.hpp"
#include "base/tolerances.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 4096;
constexpr double kSliver = 0x1p-6;  // Width over length.

struct Projected {
    GridPoint point;
    float nearness;  // Rounded to nearest, so good to a part in 2^24.
    uint32_t beyond;
};

Projected project(const GridProjection& projection, Vec3 view) {
    // Only a vertex that no face in view uses can lie off the grid.
    const Vec2 at = min(max(projection.on_grid(view), {-kGridReach, -kGridReach}), {kGridReach, kGridReach});
    return {{static_cast<int32_t>(std::rint(at.x)), static_cast<int32_t>(std::rint(at.y))},
            projection.bound(projection.nearness(view), 0),
            projection.beyond(view)};
}

struct WallKnife {
    const GridProjection& projection;
    int wall;

    // Always from the inside out, so that the two faces on an edge get the same point.
    [[nodiscard]] Vec3 crossing(Vec3 from, Vec3 to) const {
        if (projection.inside(wall, from) < 0) std::swap(from, to);
        const double near = projection.inside(wall, from), far = -projection.inside(wall, to);
        return from * (far / (near + far)) + to * (near / (near + far));
    }
    [[nodiscard]] static Vec3 along(Vec3 corner, int /*sign*/) { return corner; }
};

class Snapper {
  public:
    Snapper(const TriangleSetup& setup, std::span<const Projected> vertices, Buffer<SnappedTriangle>& batches)
        : setup_(setup), vertices_(vertices), batch_(batches) {}

    void add(int32_t source) {
        if (!setup_.surfaces.opacities.empty() &&
            setup_.surfaces.opacities[setup_.surfaces.faces[source]] <= 0)
            return;
        const auto [i, j, k] = setup_.surfaces.triangles[source];
        const Projected &a = vertices_[i], &b = vertices_[j], &c = vertices_[k];
        if ((a.beyond | b.beyond | c.beyond) == 0) {
            add_snapped(source, a, b, c);
        } else if ((a.beyond & b.beyond & c.beyond) == 0 && !is_edge_on(source)) {
            add_clipped(source);
        }
    }

  private:
    [[nodiscard]] bool is_edge_on(int32_t source) const {
        const Support support = setup_.support_of(source);
        const double noise = setup_.projection.is_orthographic() ? tolerance::kRounding : support.rounding;
        return support.altitude <= support.rounding || setup_.projection.facing(support) <= noise;
    }

    void add_snapped(int32_t source, const Projected& a, const Projected& b, const Projected& c) {
        const int64_t area = turn(a.point, b.point, c.point);
        // With y down, a face that looks at the eye has negative area.
        if (area == 0 || (area > 0 && setup_.surfaces.cull_back_faces)) return;
        const GridTriangle triangle{{a.point, area > 0 ? b.point : c.point, area > 0 ? c.point : b.point}};
        assert(std::ranges::all_of(triangle.corners, &GridPoint::is_on_grid));
        const bool thin =
            static_cast<double>(std::abs(area)) <= 2 * tolerance::kCrackSteps * triangle.box().extent();
        if (thin && is_edge_on(source)) return;
        batch_.push_back({triangle, lesser(lesser(a.nearness, b.nearness), c.nearness),
                          greater(greater(a.nearness, b.nearness), c.nearness), source});
    }

    void add_clipped(int32_t source) {
        const GridProjection& projection = setup_.projection;
        polygon_.clear();
        for (const Vec3 corner : setup_.corners_of(source))
            polygon_.push_back(projection.view(projection.local(corner)));
        // In perspective the four sides alone shut out all that is behind the eye.
        for (int wall = projection.is_orthographic() ? 0 : 1; wall < GridProjection::kWalls; ++wall) {
            signs_.clear();
            for (const Vec3 corner : polygon_) signs_.push_back(projection.inside(wall, corner) < 0 ? -1 : 1);
            kept_.clear();
            lost_.clear();
            split(polygon_, signs_, WallKnife{projection, wall}, kept_, lost_);
            polygon_.swap(kept_);
        }
        for (size_t corner = 2; corner < polygon_.size(); ++corner) {
            add_snapped(source, project(projection, polygon_[0]), project(projection, polygon_[corner - 1]),
                        project(projection, polygon_[corner]));
        }
    }

    const TriangleSetup& setup_;
    std::span<const Projected> vertices_;
    Buffer<SnappedTriangle>& batch_;
    std::vector<Vec3> polygon_, kept_, lost_;
    std::vector<int> signs_;
};

}  // namespace

std::vector<Buffer<SnappedTriangle>> TriangleSetup::snap_triangles(Job& job) const {
    Buffer<Projected> vertices(surfaces.vertices.size());
    job.for_each("projecting", vertices.size(), kGrain, [&](size_t vertex) {
        vertices[vertex] = project(projection, projection.view(projection.local(surfaces.vertices[vertex])));
    });
    auto batches = gather(job, "projecting", surfaces.triangles.size(), kGrain, [&](const Job::Chunk& chunk) {
        Buffer<SnappedTriangle> made;
        made.reserve(chunk.end - chunk.begin);
        Snapper snapper(*this, vertices, made);
        for (size_t source = chunk.begin; source < chunk.end; ++source)
            snapper.add(static_cast<int32_t>(source));
        return made;
    });
    std::erase_if(batches, [](const auto& chunk) { return chunk.empty(); });
    return batches;
}

double TriangleSetup::gap_to_line(const Support& support, const Precision& line, Vec3 local) const {
    // What was computed from the face shares its slack.
    const double gap = support.slack + greater<double>(support.slack, line.slack * projection.scale());
    if (!std::isinf(line.floor)) return gap + lesser<double>(support.floor, line.floor * projection.scale());
    const double unseen = lesser(projection.picture_length(local), tolerance::kLineOfFace * support.altitude);
    return gap + greater<double>(support.floor, tolerance::kLineOfPicture * unseen);
}

Support TriangleSetup::support_of(int32_t source) const {
    const auto [a, b, c] = corners_of(source);
    const double scale = projection.scale();
    const Vec3 ab = (b - a) * scale, ac = (c - a) * scale, bc = (c - b) * scale, anchor = projection.local(a);
    const double square = greater(largest({dot(ab, ab), dot(ac, ac), dot(bc, bc)}), 0x1p-500);
    Vec3 area = cross(ab, ac);
    if (dot(area, area) < kSliver * kSliver * square * square) [[unlikely]] {
        // Rounding turns a sliver's normal any way. Kept square to the longest side, its plane still holds
        // it.
        const Vec3 longest = std::ranges::max({ab, ac, bc}, {}, [](Vec3 side) { return dot(side, side); });
        area = area - longest * (dot(area, longest) / square);
    }
    const double norm = greater(length(area), 0x1p-500), altitude = norm / std::sqrt(square);
    LocalPlane plane{area * (1 / norm), 0};
    plane.offset = dot(plane.normal, anchor);
    if (projection.facing(plane) < 0) plane = {plane.normal * -1, -plane.offset};

    // Axis by axis, so that a wall is no less sure for being very tall.
    const Vec3 span = max(abs(ab), abs(ac));
    const Vec3 errors = (abs(anchor) + span) * tolerance::kRounding + (abs(a) * scale + span) * 0x1p-52;
    const double rounding = dot(abs(plane.normal), errors) + tolerance::kRounding * altitude + 0x1p-120;
    const Precision known = surfaces.precision.empty() ? Precision{} : surfaces.precision[source];
    return {plane, static_cast<float>(lesser(known.slack * scale, 1.0) + rounding),
            static_cast<float>(lesser(known.floor * scale, 1.0)), static_cast<float>(altitude),
            static_cast<float>(rounding)};
}

}  // namespace planecut
