// The colour of a point on a facet, by the rule of scene/shading.py.
#pragma once

#include "raster/raster_mesh.hpp"
#include "raster/texture.hpp"

namespace planecut::raster {

// What varies across the faces of one mesh.
struct Finish {
    Texture texture;
    int32_t has_colors, has_normals;
    int32_t first_step, step_count;  // With steps, the red of a corner's colour is a value that they map.
    float cutoff;  // An alpha that reaches it becomes 1, and any other 0. If negative, alphas blend.
    float gain, offset, ceiling;  // They turn the light on a plain surface into that on this one.
    std::array<float, 3> gloss;
    float shininess;

    [[nodiscard]] bool is_plain() const { return gain == 1 && offset == 0 && ceiling > 1; }
    [[nodiscard]] Float4 response(Float4 light) const {
        return lesser(light * gain + offset, splat(ceiling));
    }
    [[nodiscard]] bool shines() const { return gloss[0] + gloss[1] + gloss[2] > 0; }
    [[nodiscard]] bool color_varies() const { return texture.level_count > 0 || has_colors != 0; }
};

// The colour of the values from `from` up to the next step's.
struct ColorStep {
    double from;
    Rgba color;
};

struct Light {
    Vec3 place;  // A direction, unless it is a lamp.
    double is_lamp;
    Rgba color;
    Vec3 attenuation;  // The factors of 1, the distance and its square.
    Vec3 aim;
    double least_cosine, focus;  // The first is below -1 unless it is a spotlight.

    [[nodiscard]] bool is_even() const { return least_cosine < -1 && attenuation == Vec3{1, 0, 0}; }
    // What is left of it at a point, given the vector from there to it.
    [[nodiscard]] float strength(Vec3 way) const;
};

struct ShadingInputs {
    std::span<const int32_t> triangle_faces;
    std::span<const Rgba> face_colors;  // Straight, as are those of corners.
    std::span<const Vec3> face_centres, face_normals;
    std::span<const int32_t>
        face_finishes;  // Empty if no finish varies or differs from plain; so is what follows.
    std::span<const Finish> finishes;
    std::span<const std::array<int64_t, 3>> triangle_corners;
    std::span<const Rgba> corner_colors;
    std::span<const std::array<std::array<float, 3>, 3>> triangle_normals;
    std::span<const Vec2> corner_uv;
    Textures textures;
    std::span<const ColorStep> color_steps;
};

struct Lighting {
    float ambient, shoulder;
    std::span<const Light> lights;
    Vec3 eye, ahead;
    float sample_area;  // In pixels: how much of a texture one sample stands for.
};

// The light from at most two white suns, small enough to stay in registers.
struct WhiteLight {
    std::array<Float4, 2> suns;  // Their directions times their power.
    float ambient;
    float knee, limit, bend;  // The sum is rolled off between the first two.

    [[nodiscard]] Float4 rolled_off(Float4 total) const {
        total = lesser(total, splat(limit));
        const Float4 over = greater(total - knee, Float4{});
        return multiply_add(over * over, splat(bend), total);
    }
    // At four samples, given their normals, of any length. The last lane of each multiplies its light.
    [[nodiscard]] Float4 on(const std::array<Float4, 4>& normals) const {
        const auto lanes = transposed(normals[0], normals[1], normals[2], normals[3]);
        const Float4 x = lanes[0], y = lanes[1], z = lanes[2];
        const auto from = [&](Float4 sun) {
            return greater(multiply_add(x, splat(sun[0]), multiply_add(y, splat(sun[1]), z * sun[2])),
                           Float4{});
        };
        const Float4 squares = multiply_add(x, x, multiply_add(y, y, multiply_add(z, z, splat(0x1p-120F))));
        return rolled_off(
                   multiply_add(from(suns[0]) + from(suns[1]), inverse_root(squares), splat(ambient))) *
               lanes[3];
    }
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
        bool is_matte;         // Whether a Matte can stand for it.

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

    // The commonest case, in a form that needs no sorting of samples by facet: one colour, under white suns.
    // The normal's length does not matter, so it needs no divisor to be right in perspective.
    struct Matte {
        Float4 normal, per_x, per_y;  // The normal's last lane is 1, but 0 for the background.
        Float4 color;                 // Unlit.
    };

    Shader(const RasterMesh& mesh, const ShadingInputs& inputs, const Lighting& lighting);

    // Starts to load what `paint_of` reads: a mesh's order is seldom that of the tiles.
    [[gnu::always_inline]] void prefetch(int32_t source) const {  // GCC drops a call that only prefetches.
        const bool are_alike = inputs_.triangle_faces.size() == inputs_.face_colors.size();  // Spares a wait.
        const int32_t face = are_alike ? source : inputs_.triangle_faces[source];
        __builtin_prefetch(&inputs_.triangle_faces[source]);
        __builtin_prefetch(&inputs_.face_colors[face]);
        if (inputs_.triangle_normals.empty()) {
            __builtin_prefetch(&inputs_.face_centres[face]);
            __builtin_prefetch(&inputs_.face_normals[face]);
        } else {
            __builtin_prefetch(&inputs_.face_finishes[face]);
            __builtin_prefetch(&inputs_.triangle_normals[source].front());
            __builtin_prefetch(&inputs_.triangle_normals[source].back().back());
        }
    }
    [[nodiscard]] Paint paint_of(const FacetPlane& plane) const;
    // For points near `origin`, which is in the picture's pixels.
    [[nodiscard]] Varying varying_of(const FacetPlane& plane, const Finish& finish, Vec2 origin) const;
    [[nodiscard]] Matte matte_of(const FacetPlane& plane, const Paint& paint, Vec2 origin) const;
    [[nodiscard]] const WhiteLight& white_light() const { return white_light_; }
    // At most kBatch quads. Each step runs over all of them, so that one's slow loads overlap the next one's.
    void shade(const Paint& paint, const Varying& varying, std::span<const Quad> quads, Colors* colors) const;

  private:
    [[nodiscard]] std::array<Vec3, 3> weights_of(const std::array<Vec3, 3>& local, Vec2 origin) const;
    [[nodiscard]] std::array<Vec3, 3> local_corners(int32_t source) const;
    // Turned to the side that is seen.
    [[nodiscard]] std::array<Float4, 3> normals_of(const FacetPlane& plane) const;
    [[nodiscard]] Vec3 seen_normal(int32_t face) const;
    [[nodiscard]] Colors highlights(const Finish& finish, const Varying& varying, Float4 second,
                                    Float4 third) const;
    [[nodiscard]] Colors toward(const Light& light, const Varying& varying, Float4 second,
                                Float4 third) const;
    [[nodiscard]] Float4 strengths(const Light& light, const Varying& varying, Float4 second,
                                   Float4 third) const;
    void add_uv(Varying& varying, const std::array<Vec3, 3>& weights, const Texture& texture,
                int32_t source) const;
    [[nodiscard]] Colors mapped(const Finish& finish, const Colors& corners) const;
    void apply_nearest(const Texture& texture, const Varying& varying, std::span<const Quad> quads,
                       Colors* colors) const;
    // A mask's alpha comes out as what it covers of the sample.
    void apply_filtered(const Finish& finish, const Varying& varying, std::span<const Quad> quads,
                        Colors* colors) const;
    [[nodiscard]] Colors light_at(const Varying& varying, Float4 second, Float4 third) const;

    const RasterMesh& mesh_;
    const ShadingInputs& inputs_;
    Lighting lighting_;
    WhiteLight white_light_;
    bool has_lamps_ = false, is_white_;
};

}  // namespace planecut::raster
