// A texture as it lies in the picture, sampled on a grid there (Heckbert 1989).
#pragma once

#include <array>
#include <span>

#include "base/job.hpp"
#include "base/vec.hpp"
#include "raster/canvas.hpp"
#include "raster/texture.hpp"

namespace planecut::raster {

struct TexturedTriangle {
    // Each row times (x, y, 1) is a corner's weight at that point of the grid, before they are normalised.
    std::array<std::array<double, 3>, 3> weights;
    std::array<Vec2, 3> uv;
    std::array<Rgba, 3> tints;
};

// Regions that do not overlap. Ring i shows the triangles from `starts[faces[i]]` to the next start.
struct Chart {
    std::span<const Vec2> points;
    std::span<const int64_t> offsets, faces, starts;
    std::span<const TexturedTriangle> triangles;
    std::span<const Vec2> uv_bounds;  // The lowest and the highest.
};

struct TextureLookup {
    Textures textures;
    Texture texture;
    float cutoff;  // The least alpha that is drawn, and then as opaque; negative where alpha blends.
};

// The light at one point: what multiplies the colour, and what is then added to it.
struct LightSample {
    std::array<float, 3> diffuse, shine;
};

// The faces of a chart, where they do overlap. They are numbered from the front.
struct OverlappingFaces {
    std::span<const TextureLookup> lookups;  // Of each face.
    std::span<const int64_t> turns;  // 0 for a face of this image. Below: of an earlier one. Above: a later.
    // For each triangle, a square lattice over the weights of its second and third corner.
    std::span<const LightSample> lights;
    int lattice_side;
};

// The parallelogram of uv that a sample stands for.
struct UvFootprint {
    Vec2 centre, across, down;
};

// Multiplies each straight colour by the texture's mean over its footprint.
void look_up(Job& job, const TextureLookup& lookup, std::span<const UvFootprint> footprints,
             std::span<Rgba> colors);

// Paints the chart and `bleed` samples around it on a clear image. Sample (i, j) lies at (i + 0.5, j + 0.5).
void resample(Job& job, const Chart& chart, const TextureLookup& lookup, int bleed, Canvas<Byte4> image);

// Paints one of the images that, each over the one before, show the crowd. It runs on for `bleed` samples
// past the rings of `clip`, and under what later images hide.
void composite(Job& job, const Chart& chart, const OverlappingFaces& crowd, const Chart& clip, int bleed,
               Canvas<Byte4> image);

// Marks the faces that nearer ones do not hide at every sample. A sample stands for its whole cell, so no gap
// is missed. Faces may come in any order, but the nearer it is to front to back, the fewer are marked.
// Each is one triangle, at positive depths. `depths` start infinite, and get those past which nothing shows.
void mark_shown(Job& job, const Chart& chart, std::span<const TextureLookup> lookups,
                std::span<const std::array<double, 3>> corner_depths, Canvas<double> depths,
                std::span<uint8_t> shown);

// Gives clear pixels the colours beside them. Viewers filter colour and alpha apart, and would show black.
void spread_colors(Job& job, Canvas<Byte4> image);

}  // namespace planecut::raster
