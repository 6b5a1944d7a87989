// Facets to pixels. Threads take rows of tiles, and no result depends on their number.
#pragma once

#include "raster/shader.hpp"

namespace planecut::raster {

struct Tally {
    int64_t written, covered;  // Samples.
};

// The mean of the samples at `offsets` in each pixel, as straight RGBA. `pixels` come filled with the
// background.
Tally paint(Job& job, const RasterMesh& mesh, const Shader& shader, std::span<const Vec2> offsets,
            Float4 background, std::span<uint32_t> pixels);

// The nearest triangle that is not clear at each pixel's centre, and its depth. Misses are left as they are.
void trace(Job& job, const RasterMesh& mesh, const Shader& shader, std::span<int32_t> triangles,
           std::span<double> depths);

}  // namespace planecut::raster
