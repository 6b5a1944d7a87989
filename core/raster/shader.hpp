// The colour of a point on a facet, by the rule of scene/shading.py.
#pragma once

#include "raster/raster_mesh.hpp"
#include "raster/texture.hpp"

namespace planecut::raster {

// What varies across the faces of one mesh.
struct Finish {
    Texture texture;
    int32_t has_colors, has_normals;
    float cutoff;    // An alpha that reaches it becomes 1, and any other 0. If negative, alphas blend.
    float emission;  // The part of the colour that needs no light.

    [[nodiscard]] bool varies() const {
        return texture.level_count > 0 || has_colors != 0 || has_normals != 0;
    }
};

struct Light {
    Vec3 place;  // A direction, unless it is a lamp.
    double is_lamp;
    Rgba color;
};

struct ShadingInputs {
    std::span<const int32_t> triangle_faces;
    std::span<const Rgba> face_colors;  // Straight, as are those of corners.
    std::span<const Vec3> face_centres, face_normals;
    std::span<const int32_t> face_finishes;  // Empty if no finish varies or emits; so is what follows.
    std::span<const Finish> finishes;
    std::span<const std::array<int64_t, 3>> triangle_corners;
    std::span<const Rgba> corner_colors;
    std::span<const Vec3> corner_normals;
    std::span<const Vec2> corner_uv;
    Textures textures;
};

struct Lighting {
    float ambient, shoulder;
    std::span<const Light> lights;
    float sample_area;  // In pixels: how much of a texture one sample stands for.
};

// Four points to shade, in pixels from some origin, and how many samples each stands for.
struct Quad {
    Float4 x, y, weight;
    int32_t tag;
};

class Shader {
  public:
    static constexpr size_t kBatch = 16;

    // What is constant across a facet.
    struct Paint {
        Float4 color;  // Straight and unlit.
        Float4 light;
        const Finish* finish;  // Null if nothing varies.

        [[nodiscard]] Float4 flat() const { return premultiplied(lesser(color * light, splat(1.0F))); }
    };

    // The rest. Whatever varies is a Ratio's value over the divisor's, which is right in perspective.
    struct Varying {
        struct Ratio {
            float per_x, per_y, at_origin;

            [[nodiscard]] Float4 at(Float4 x, Float4 y) const { return at_origin + x * per_x + y * per_y; }
        };
        Ratio divisor;
        std::array<Ratio, 2> weights, uv;  // The weights are those of the second and third corners.
        std::array<Float4, 3> colors, normals, corners;  // At the first corner, and the steps to the others.
        Float4 uv_bounds;
    };

    Shader(const RasterMesh& mesh, const ShadingInputs& inputs, const Lighting& lighting)
        : mesh_(mesh), inputs_(inputs), lighting_(lighting) {}

    // Starts to load what `paint_of` reads: a mesh's order is seldom that of the tiles.
    [[gnu::always_inline]] void prefetch(int32_t source) const {  // GCC drops a call that only prefetches.
        const int32_t face = inputs_.triangle_faces[source];
        __builtin_prefetch(&inputs_.face_colors[face]);
        __builtin_prefetch(&inputs_.face_centres[face]);
        __builtin_prefetch(&inputs_.face_normals[face]);
        if (inputs_.corner_normals.empty()) return;
        for (const int64_t corner : inputs_.triangle_corners[source])
            __builtin_prefetch(&inputs_.corner_normals[corner]);
    }
    [[nodiscard]] Paint paint_of(const FacetPlane& plane) const;
    // For points near `origin`, which is in the picture's pixels.
    [[nodiscard]] Varying varying_of(const FacetPlane& plane, const Finish& finish, Vec2 origin) const;
    // At most kBatch quads. Each step runs over all of them, so that one's slow loads overlap the next one's.
    void shade(const Paint& paint, const Varying& varying, std::span<const Quad> quads, Colors* colors) const;

  private:
    void add_uv(Varying& varying, const std::array<Vec3, 3>& weights, const Texture& texture,
                int32_t source) const;
    void apply_texture(const Texture& texture, const Varying& varying, std::span<const Quad> quads,
                       Colors* colors) const;
    [[nodiscard]] Colors light_at(const Varying& varying, Float4 second, Float4 third) const;

    const RasterMesh& mesh_;
    const ShadingInputs& inputs_;
    Lighting lighting_;
};

}  // namespace planecut::raster
