#include "raster/queries.hpp"

#include <optional>

#include "base/gather.hpp"

namespace planecut::raster {
namespace {

constexpr size_t kGrain = 1024;

bool covers(const RasterMesh& mesh, const RasterFacet& facet, Vec2 point) {
    const Vec2 grid = mesh.on_grid(point);
    const GridBox box = facet.triangle.box();
    if (grid.x + kGrowth < box.left || grid.x - kGrowth > box.right) return false;
    if (grid.y + kGrowth < box.top || grid.y - kGrowth > box.bottom) return false;
    const auto inside = [&](int edge) {
        return edge_of(facet, edge).at(std::llrint(grid.x), std::llrint(grid.y)) >= 0;
    };
    return inside(0) && inside(1) && inside(2);
}

// Calls `visit(probe)` for those that the facet covers.
template <class Visit>
void for_each_covered(const RasterMesh& mesh, const RasterFacet& facet, std::span<const Probe> probes,
                      std::span<const int64_t> rows, const Visit& visit) {
    for (int32_t row = facet.box.top; row < facet.box.bottom; ++row) {
        const auto end = probes.begin() + rows[row + 1];
        auto probe = std::partition_point(probes.begin() + rows[row], end,
                                          [&](const Probe& other) { return other.point.x < facet.box.left; });
        for (; probe != end && probe->point.x < facet.box.right; ++probe) {
            if (covers(mesh, facet, probe->point)) visit(probe - probes.begin());
        }
    }
}

}  // namespace

std::vector<ProbeFragment> test_probes(Job& job, const RasterMesh& mesh, const Shader& shader,
                                       std::span<const Probe> probes, std::span<const int64_t> rows,
                                       std::span<uint8_t> hidden) {
    auto parts = gather(job, "testing lines", mesh.facets.size(), kGrain, [&](const Job::Chunk& chunk) {
        std::vector<ProbeFragment> found;
        for (const RasterFacet& facet :
             std::span(mesh.facets).subspan(chunk.begin, chunk.end - chunk.begin)) {
            if (facet.box.height() > 64) job.poll();
            std::optional<FacetPlane> plane;
            for_each_covered(mesh, facet, probes, rows, [&](int64_t number) {
                if (!plane) plane = mesh.plane_of(facet);
                const Probe& probe = probes[number];
                const Support& support = plane->support;
                const Vec3 local = mesh.projection.local(probe.position);
                if (support.height_of(local) >= -mesh.gap_to_line(support, probe.precision, local)) return;
                if (facet.opaque) return __atomic_store_n(&hidden[number], 1, __ATOMIC_RELAXED);
                const Shader::Paint paint = shader.paint_of(*plane);
                Colors colors = Colors::of(paint.flat());
                if (paint.finish != nullptr) {
                    const Shader::Varying varying = shader.varying_of(*plane, *paint.finish, probe.point);
                    shader.shade(paint, varying, std::array{Quad{{}, {}, splat(1.0F), 0}}, &colors);
                }
                found.push_back({static_cast<double>(number),
                                 mesh.nearness_at(*plane, mesh.on_grid(probe.point)),
                                 static_cast<double>(facet.source),
                                 {colors.red[0], colors.green[0], colors.blue[0], colors.alpha[0]}});
            });
        }
        return found;
    });
    return joined(parts);
}

std::vector<Cover> sift(Job& job, const RasterMesh& mesh, std::span<const Rect> squares,
                        std::span<const int64_t> offsets, std::span<const int32_t> facets,
                        std::span<const int32_t> surrounding) {
    std::vector<Cover> covers(facets.size());
    job.for_each("subdividing", squares.size(), kGrain, [&](size_t number) {
        const Rect& square = squares[number];
        const Vec2 centre =
            mesh.on_grid({(square.left + square.right) / 2.0, (square.top + square.bottom) / 2.0});
        std::optional<FacetPlane> front;
        int32_t front_face = -1;
        for (int64_t item = offsets[number]; item < offsets[number + 1]; ++item) {
            const RasterFacet& facet = mesh.facets[facets[item]];
            covers[item] = mesh.cover_of(facet, square);
            if (covers[item] != Cover::kNothing && surrounding[item] >= 0) covers[item] = Cover::kAll;
            if (covers[item] != Cover::kAll || !facet.opaque) continue;
            const FacetPlane plane = mesh.plane_of(facet);
            if (!front || mesh.is_in_front(plane, *front, centre))
                front = plane, front_face = surrounding[item];
        }
        for (int64_t item = offsets[number]; front && item < offsets[number + 1]; ++item) {
            const RasterFacet& facet = mesh.facets[facets[item]];
            if (covers[item] != Cover::kNothing && &facet != front->facet &&
                (front_face < 0 || surrounding[item] != front_face) &&
                mesh.hides(*front, mesh.plane_of(facet), square))
                covers[item] = Cover::kNothing;
        }
    });
    return covers;
}

}  // namespace planecut::raster
