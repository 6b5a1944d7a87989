#include "visibility/projection.hpp"

#include <utility>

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

Projected project(const Lens& lens, Vec3 view) {
    // Only a vertex that no face in view uses can lie off the grid.
    const Vec2 at = min(max(lens.on_grid(view), {-kGridReach, -kGridReach}), {kGridReach, kGridReach});
    return {{static_cast<int32_t>(std::rint(at.x)), static_cast<int32_t>(std::rint(at.y))},
            lens.bound(lens.nearness(view), 0),
            lens.beyond(view)};
}

struct WallKnife {
    const Lens& lens;
    int wall;

    // Always from the inside out, so that the two faces on an edge get the same point.
    [[nodiscard]] Vec3 crossing(Vec3 from, Vec3 to) const {
        if (lens.inside(wall, from) < 0) std::swap(from, to);
        const double near = lens.inside(wall, from), far = -lens.inside(wall, to);
        return from * (far / (near + far)) + to * (near / (near + far));
    }
    [[nodiscard]] static Vec3 along(Vec3 corner, int /*sign*/) { return corner; }
};

class Drafter {
  public:
    Drafter(const Projection& projection, std::span<const Projected> vertices, Buffer<Draft>& drafts)
        : projection_(projection), vertices_(vertices), drafts_(drafts) {}

    void add(int32_t source) {
        if (!projection_.surfaces.opacities.empty() &&
            projection_.surfaces.opacities[projection_.surfaces.faces[source]] <= 0)
            return;
        const auto [i, j, k] = projection_.surfaces.triangles[source];
        const Projected &a = vertices_[i], &b = vertices_[j], &c = vertices_[k];
        if ((a.beyond | b.beyond | c.beyond) == 0) {
            add_snapped(source, a, b, c);
        } else if ((a.beyond & b.beyond & c.beyond) == 0 && !is_edge_on(source)) {
            add_clipped(source);
        }
    }

  private:
    [[nodiscard]] bool is_edge_on(int32_t source) const {
        const Support support = projection_.support_of(source);
        const double noise = projection_.lens.is_orthographic() ? tolerance::kRounding : support.rounding;
        return support.altitude <= support.rounding || projection_.lens.facing(support) <= noise;
    }

    void add_snapped(int32_t source, const Projected& a, const Projected& b, const Projected& c) {
        const int64_t area = turn(a.point, b.point, c.point);
        // With y down, a face that looks at the eye has negative area.
        if (area == 0 || (area > 0 && projection_.surfaces.cull_back_faces)) return;
        const GridTriangle triangle{{a.point, area > 0 ? b.point : c.point, area > 0 ? c.point : b.point}};
        const bool thin =
            static_cast<double>(std::abs(area)) <= 2 * tolerance::kCrackSteps * triangle.box().extent();
        if (thin && is_edge_on(source)) return;
        drafts_.push_back({triangle, lesser(lesser(a.nearness, b.nearness), c.nearness),
                           greater(greater(a.nearness, b.nearness), c.nearness), source});
    }

    void add_clipped(int32_t source) {
        const Lens& lens = projection_.lens;
        polygon_.clear();
        for (const Vec3 corner : projection_.corners_of(source))
            polygon_.push_back(lens.view(lens.local(corner)));
        // In perspective the four sides alone shut out all that is behind the eye.
        for (int wall = lens.is_orthographic() ? 0 : 1; wall < Lens::kWalls; ++wall) {
            signs_.clear();
            for (const Vec3 corner : polygon_) signs_.push_back(lens.inside(wall, corner) < 0 ? -1 : 1);
            kept_.clear();
            lost_.clear();
            split(polygon_, signs_, WallKnife{lens, wall}, kept_, lost_);
            polygon_.swap(kept_);
        }
        for (size_t corner = 2; corner < polygon_.size(); ++corner) {
            add_snapped(source, project(lens, polygon_[0]), project(lens, polygon_[corner - 1]),
                        project(lens, polygon_[corner]));
        }
    }

    const Projection& projection_;
    std::span<const Projected> vertices_;
    Buffer<Draft>& drafts_;
    std::vector<Vec3> polygon_, kept_, lost_;
    std::vector<int> signs_;
};

}  // namespace

std::vector<Buffer<Draft>> Projection::draft_facets(Job& job) const {
    Buffer<Projected> vertices(surfaces.vertices.size());
    job.for_each("projecting", vertices.size(), kGrain, [&](size_t vertex) {
        vertices[vertex] = project(lens, lens.view(lens.local(surfaces.vertices[vertex])));
    });
    std::vector<Buffer<Draft>> drafts(Job::chunk_count(surfaces.triangles.size(), kGrain));
    job.run("projecting", surfaces.triangles.size(), kGrain, [&](const Job::Chunk& chunk) {
        Buffer<Draft> made;
        made.reserve(chunk.end - chunk.begin);
        Drafter drafter(*this, vertices, made);
        for (size_t source = chunk.begin; source < chunk.end; ++source)
            drafter.add(static_cast<int32_t>(source));
        drafts[chunk.number] = std::move(made);
    });
    std::erase_if(drafts, [](const auto& chunk) { return chunk.empty(); });
    return drafts;
}

double Projection::gap_to_line(const Support& support, const Precision& line, Vec3 local) const {
    // What was computed from the face shares its slack.
    const double gap = support.slack + std::max<double>(support.slack, line.slack * lens.scale());
    if (!std::isinf(line.floor)) return gap + std::min<double>(support.floor, line.floor * lens.scale());
    const double unseen = std::min(lens.picture_length(local), tolerance::kLineOfFace * support.altitude);
    return gap + std::max<double>(support.floor, tolerance::kLineOfPicture * unseen);
}

Support Projection::support_of(int32_t source) const {
    const auto [a, b, c] = corners_of(source);
    const double scale = lens.scale();
    const Vec3 ab = (b - a) * scale, ac = (c - a) * scale, bc = (c - b) * scale, anchor = lens.local(a);
    const double square = greater(largest({dot(ab, ab), dot(ac, ac), dot(bc, bc)}), 0x1p-500);
    Vec3 area = cross(ab, ac);
    if (dot(area, area) < kSliver * kSliver * square * square) [[unlikely]] {
        // Rounding turns a sliver's normal any way. Kept square to the longest side, its plane still holds
        // it.
        const Vec3 longest = std::ranges::max({ab, ac, bc}, {}, [](Vec3 side) { return dot(side, side); });
        area = area - longest * (dot(area, longest) / square);
    }
    const double norm = greater(length(area), 0x1p-500), altitude = norm / std::sqrt(square);
    Plane plane{area * (1 / norm), 0};
    plane.offset = dot(plane.normal, anchor);
    if (lens.facing(plane) < 0) plane = {plane.normal * -1, -plane.offset};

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
