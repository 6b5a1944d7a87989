#include "raster/passes.hpp"

#include <atomic>
#include <cstring>
#include <utility>

#include "base/prefetch.hpp"
#include "raster/accumulator.hpp"

namespace planecut::raster {
namespace {

using Bins = std::vector<std::vector<int32_t>>;

int tiles_in(int32_t pixels) { return (pixels + kTileSide - 1) / kTileSide; }

// Sorts facets into rows and then, one row at a time, into tiles. `work` sees each tile that has any.
void for_each_tile(Job& job, const RasterMesh& mesh, const Shader& shader,
                   const std::function<void(Accumulator&)>& work) {
    Bins rows(tiles_in(mesh.picture.bottom));
    for (int32_t number = 0; number < std::ssize(mesh.facets); ++number) {
        const Rect& box = mesh.facets[number].box;
        if (box.is_empty()) continue;
        for (int row = box.top / kTileSide; row < tiles_in(box.bottom); ++row) rows[row].push_back(number);
    }
    PerThread<Accumulator> accumulators(job, job, mesh, shader);
    PerThread<Bins> all_columns(job);
    job.run("rasterising", rows.size(), 1, [&](const Job::Chunk& chunk) {
        const auto area = [&, top = static_cast<int32_t>(chunk.number) * kTileSide](int column) {
            return mesh.picture.within({column * kTileSide, top, (column + 1) * kTileSide, top + kTileSide});
        };
        Bins& columns = all_columns[chunk];
        columns.resize(tiles_in(mesh.picture.right));
        const std::vector<int32_t>& row = rows[chunk.number];
        for (size_t item = 0; item < row.size(); ++item) {
            prefetch_ahead(item, row.size(), [&](size_t later) {
                const RasterFacet& facet = mesh.facets[row[later]];
                return addresses(facet.triangle, facet.opaque);
            });
            const int32_t number = row[item];
            const RasterFacet& facet = mesh.facets[number];
            const int first = facet.box.left / kTileSide, end = tiles_in(facet.box.right);
            for (int column = first; column < end; ++column) {
                if (end - first <= 2 || mesh.cover_of(facet, area(column)) != Cover::kNothing)
                    columns[column].push_back(number);
            }
        }
        for (int column = 0; column < std::ssize(columns); ++column) {
            if (columns[column].empty()) continue;
            job.poll();
            accumulators[chunk].tile.begin(area(column), columns[column]);
            work(accumulators[chunk]);
            columns[column].clear();
        }
    });
}

}  // namespace

Tally paint(Job& job, const RasterMesh& mesh, const Shader& shader, std::span<const Vec2> offsets,
            Float4 background, std::span<uint32_t> pixels) {
    std::vector<Pattern> patterns;
    for (size_t first = 0, count = 0; first < offsets.size(); first += count) {
        count = offsets.size() - first >= 4 ? 4 : 1;
        patterns.emplace_back(mesh, offsets.subspan(first, count));
    }
    const Float4 share = splat(1 / static_cast<float>(offsets.size()));
    const Colors behind = Colors::of(background);
    std::atomic<int64_t> written = 0, covered = 0;
    for_each_tile(job, mesh, shader, [&](Accumulator& accumulator) {
        covered += accumulator.run(patterns);
        written += std::exchange(accumulator.tile.written, 0);
        const Rect area = accumulator.tile.area();
        for (int row = 0; row < area.height(); ++row) {
            std::array<Unsigned4, kTileSide / 4> bytes{};
            const Colors* sums = &accumulator.sums[row * bytes.size()];
            for (Unsigned4& four : bytes)
                four = (*sums++ * share).over(behind).straightened().capped().to_bytes();
            uint32_t* out = &pixels[static_cast<size_t>(area.top + row) * mesh.picture.right + area.left];
            std::memcpy(out, bytes.data(), area.width() * sizeof(uint32_t));
        }
    });
    return {written, covered};
}

void trace(Job& job, const RasterMesh& mesh, const Shader& shader, std::span<int32_t> triangles,
           std::span<double> depths) {
    const GridProjection& projection = mesh.projection;
    const Pattern centres(mesh, std::array{Vec2{0.5, 0.5}});
    for_each_tile(job, mesh, shader, [&](Accumulator& accumulator) {
        Tile& tile = accumulator.tile;
        Palette& palette = accumulator.palette;
        palette.clear();
        tile.draw(centres);
        accumulator.layers.visit(centres, [&](std::span<const Tile::Fragment> fragments, Int4 lanes) {
            palette.update();
            for (const auto& [nearness, own, cell, slot] : fragments) {
                if (!any(own & lanes)) continue;
                const Colors colors = palette.at(slot, centres, cell, own & lanes);
                const Int4 seen = colors.alpha > 0;
                tile.owners[cell] = seen ? splat(slot) : tile.owners[cell];
                lanes &= ~seen;
            }
        });
        for (int sample = 0; sample < kTilePixels; ++sample) {
            const int32_t slot = tile.owners[sample / 4][sample % 4];
            if (slot == 0) continue;
            const int row = sample / kTileSide, column = sample % kTileSide;
            const FacetPlane& plane = tile.slots[slot].plane;
            const double nearness = mesh.nearness_at(plane, tile.on_grid({column + 0.5, row + 0.5}));
            const size_t pixel =
                static_cast<size_t>(tile.area().top + row) * mesh.picture.right + tile.area().left + column;
            triangles[pixel] = plane.facet->source;
            depths[pixel] =
                projection.inside(0, {0, 0, projection.is_orthographic() ? -nearness : 1 / nearness}) /
                projection.scale();
        }
    });
}

}  // namespace planecut::raster
