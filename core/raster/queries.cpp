#include "raster/queries.hpp"

#include <optional>

namespace planecut::raster {
namespace {

constexpr size_t kGrain = 1024;

bool covers(const Frame& frame, const Facet& facet, Vec2 point) {
    const Vec2 grid = frame.on_grid(point);
    const Box box = facet.triangle.box();
    if (grid.x + kGrowth < box.left || grid.x - kGrowth > box.right) return false;
    if (grid.y + kGrowth < box.top || grid.y - kGrowth > box.bottom) return false;
    const auto inside = [&](int edge) {
        return edge_of(facet, edge).at(std::llrint(grid.x), std::llrint(grid.y)) >= 0;
    };
    return inside(0) && inside(1) && inside(2);
}

// Calls `visit(probe)` for those that the facet covers.
template <class Visit>
void for_each_covered(const Frame& frame, const Facet& facet, std::span<const Probe> probes,
                      std::span<const int64_t> rows, const Visit& visit) {
    for (int32_t row = facet.box.top; row < facet.box.bottom; ++row) {
        const auto end = probes.begin() + rows[row + 1];
        auto probe = std::partition_point(probes.begin() + rows[row], end,
                                          [&](const Probe& other) { return other.point.x < facet.box.left; });
        for (; probe != end && probe->point.x < facet.box.right; ++probe) {
            if (covers(frame, facet, probe->point)) visit(probe - probes.begin());
        }
    }
}

}  // namespace

std::vector<Veil> test_probes(Job& job, const Frame& frame, const Shader& shader,
                              std::span<const Probe> probes, std::span<const int64_t> rows,
                              std::span<uint8_t> hidden) {
    std::vector<std::vector<Veil>> found(Job::chunk_count(frame.facets.size(), kGrain));
    job.run("testing lines", frame.facets.size(), kGrain, [&](const Job::Chunk& chunk) {
        for (const Facet& facet : std::span(frame.facets).subspan(chunk.begin, chunk.end - chunk.begin)) {
            if (facet.box.height() > 64) job.poll();
            std::optional<Sheet> sheet;
            for_each_covered(frame, facet, probes, rows, [&](int64_t number) {
                if (!sheet) sheet = frame.sheet_of(facet);
                const Probe& probe = probes[number];
                const Support& support = sheet->support;
                const Vec3 local = frame.lens.local(probe.position);
                if (support.height_of(local) >= -frame.gap_to_line(support, probe.precision, local)) return;
                if (facet.opaque) return __atomic_store_n(&hidden[number], 1, __ATOMIC_RELAXED);
                const Shader::Paint paint = shader.paint_of(*sheet);
                Colors colors = Colors::of(paint.flat());
                if (paint.finish != nullptr) {
                    const Shader::Varying varying = shader.varying_of(*sheet, *paint.finish, probe.point);
                    shader.shade(paint, varying, std::array{Quad{{}, {}, splat(1.0F), 0}}, &colors);
                }
                found[chunk.number].push_back(
                    {static_cast<double>(number),
                     frame.nearness_at(*sheet, frame.on_grid(probe.point)),
                     static_cast<double>(facet.source),
                     {colors.red[0], colors.green[0], colors.blue[0], colors.alpha[0]}});
            });
        }
    });
    std::vector<Veil> veils;
    for (const auto& part : found) veils.insert(veils.end(), part.begin(), part.end());
    return veils;
}

std::vector<Cover> sift(Job& job, const Frame& frame, std::span<const Rect> squares,
                        std::span<const int64_t> offsets, std::span<const int32_t> facets) {
    std::vector<Cover> covers(facets.size());
    job.for_each("subdividing", squares.size(), kGrain, [&](size_t number) {
        const Rect& square = squares[number];
        const Vec2 centre =
            frame.on_grid({(square.left + square.right) / 2.0, (square.top + square.bottom) / 2.0});
        std::optional<Sheet> front;
        for (int64_t item = offsets[number]; item < offsets[number + 1]; ++item) {
            const Facet& facet = frame.facets[facets[item]];
            covers[item] = frame.cover_of(facet, square);
            if (covers[item] != Cover::kAll || !facet.opaque) continue;
            const Sheet sheet = frame.sheet_of(facet);
            if (!front || frame.is_in_front(sheet, *front, centre)) front = sheet;
        }
        for (int64_t item = offsets[number]; front && item < offsets[number + 1]; ++item) {
            const Facet& facet = frame.facets[facets[item]];
            if (covers[item] != Cover::kNothing && &facet != front->facet &&
                frame.hides(*front, frame.sheet_of(facet), square))
                covers[item] = Cover::kNothing;
        }
    });
    return covers;
}

}  // namespace planecut::raster
