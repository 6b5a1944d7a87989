// Depth tests away from the regular samples.
#pragma once

#include <vector>

#include "raster/shader.hpp"

namespace planecut::raster {

// A point of a line or a dot, in the picture and in the world.
struct Probe {
    Vec2 point;
    Vec3 position;
    Precision precision;
};

// A translucent facet in front of a probe.
struct ProbeFragment {
    double probe, nearness, source;
    Rgba color;
};

// An irregular z-buffer (Johnson and others 2005). The probes are sorted by pixel, and `rows` says where each
// row of pixels starts among them. Marks those that an opaque facet hides. A probe wins over a facet that it
// lies on.
std::vector<ProbeFragment> test_probes(Job& job, const RasterMesh& mesh, const Shader& shader,
                                       std::span<const Probe> probes, std::span<const int64_t> rows,
                                       std::span<uint8_t> hidden);

// One step of Warnock's algorithm. Square i holds `facets[offsets[i]:offsets[i + 1]]`. Says how much of its
// square each of them covers; that is nothing if the nearest facet that covers it all hides it.
// `surrounding` has a facet's flat face, if the square is within that face's outline, and else -1.
std::vector<Cover> sift(Job& job, const RasterMesh& mesh, std::span<const Rect> squares,
                        std::span<const int64_t> offsets, std::span<const int32_t> facets,
                        std::span<const int32_t> surrounding);

}  // namespace planecut::raster
