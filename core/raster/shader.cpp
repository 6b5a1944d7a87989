#include "raster/shader.hpp"

namespace planecut::raster {
namespace {

// Beyond this, a float no longer tells where in a repeating texture it is.
constexpr double kFarthestUv = 0x1p23;
constexpr double kVast = 0x1p60;  // Its square is still a float.
constexpr float kLeastSquare = 0x1p-120F;

Vec3 unit(Vec3 vector) { return vector * (1 / std::max(length(vector), 0x1p-500)); }
float narrowed(double value) { return static_cast<float>(std::clamp(value, -kVast, kVast)); }
Float4 narrowed(Vec3 vector) { return lanes_of({vector.x, vector.y, vector.z, 0}); }
Shader::Varying::Ratio ratio_of(Vec3 linear) {
    return {narrowed(linear.x), narrowed(linear.y), narrowed(linear.z)};
}

// A value at the first corner, and the steps to the other two, at these weights of those two.
Colors blend(const std::array<Float4, 3>& values, Float4 second, Float4 third) {
    return Colors::of(values[0]) + Colors::of(values[1]) * second + Colors::of(values[2]) * third;
}

// Colors also serve as four vectors in space.
Float4 dots(const Colors& a, const Colors& b) { return a.red * b.red + a.green * b.green + a.blue * b.blue; }
Float4 inverse_lengths(const Colors& vectors) {
    return 1 / square_root(greater(dots(vectors, vectors), splat(kLeastSquare)));
}

Float4 rolled_off(Float4 total, float shoulder) {
    if (shoulder == 0) return total;
    total = lesser(total, splat(1 + shoulder));
    const Float4 over = greater(total - (1 - shoulder), Float4{});
    return total - over * over * (0.25F / shoulder);
}

}  // namespace

Shader::Paint Shader::paint_of(const FacetPlane& plane) const {
    const int32_t face = inputs_.triangle_faces[plane.facet->source];
    const Vec3 centre = inputs_.face_centres[face], normal = inputs_.face_normals[face];
    const double side =
        std::copysign(1.0, mesh_.projection.facing({normal, dot(normal, mesh_.projection.local(centre))}));
    Float4 total{lighting_.ambient, lighting_.ambient, lighting_.ambient, 1};
    for (const Light& light : lighting_.lights) {
        const double cosine =
            side * dot(normal, light.is_lamp != 0 ? unit(light.place - centre) : light.place);
        total += lanes_of(light.color) * greater(splat(static_cast<float>(cosine)), Float4{});
    }
    total = rolled_off(total, lighting_.shoulder);
    total[3] = 1;
    const Finish* finish =
        inputs_.face_finishes.empty() ? nullptr : &inputs_.finishes[inputs_.face_finishes[face]];
    if (finish != nullptr) total += (1 - total) * finish->emission;
    return {lanes_of(inputs_.face_colors[face]), total,
            finish != nullptr && finish->varies() ? finish : nullptr};
}

// In homogeneous coordinates a corner's weight is linear, and needs no clipping (Olano and Greer 1997).
Shader::Varying Shader::varying_of(const FacetPlane& plane, const Finish& finish, Vec2 origin) const {
    const GridProjection& projection = mesh_.projection;
    const int32_t source = plane.facet->source;
    const Vec2 shift = origin - Vec2{mesh_.picture.right * 0.5, mesh_.picture.bottom * 0.5};
    std::array<Vec3, 3> local = mesh_.corners_of(source), seen{}, weights{};
    for (int corner = 0; corner < 3; ++corner) {
        const Vec3 view = projection.view(local[corner] = projection.local(local[corner]));
        seen[corner] = {view.x - shift.x * projection.weight(view),
                        view.y - shift.y * projection.weight(view), projection.weight(view)};
    }
    for (int corner = 0; corner < 3; ++corner)
        weights[corner] = cross(seen[(corner + 1) % 3], seen[(corner + 2) % 3] - seen[(corner + 1) % 3]);
    const double scale = 1 / std::max(largest(abs(weights[0] + weights[1] + weights[2])), 0x1p-900);
    for (Vec3& weight : weights) weight = weight * scale;

    Varying varying{};
    varying.divisor = ratio_of(weights[0] + weights[1] + weights[2]);
    varying.weights = {ratio_of(weights[1]), ratio_of(weights[2])};
    const auto& corners = inputs_.triangle_corners[source];
    const auto steps = [](Float4 a, Float4 b, Float4 c) { return std::array{a, b - a, c - a}; };
    if (finish.has_colors != 0) {
        const auto color = [&](int corner) { return lanes_of(inputs_.corner_colors[corners[corner]]); };
        varying.colors = steps(color(0), color(1), color(2));
    }
    if (finish.has_normals != 0) {
        const auto normal = [&](int corner) { return inputs_.corner_normals[corners[corner]]; };
        const double side = std::copysign(1.0, dot(normal(0) + normal(1) + normal(2), plane.support.normal));
        varying.normals =
            steps(narrowed(normal(0) * side), narrowed(normal(1) * side), narrowed(normal(2) * side));
        varying.corners = steps(narrowed(local[0]), narrowed(local[1]), narrowed(local[2]));
    }
    if (finish.texture.level_count > 0) add_uv(varying, weights, finish.texture, source);
    return varying;
}

void Shader::add_uv(Varying& varying, const std::array<Vec3, 3>& weights, const Texture& texture,
                    int32_t source) const {
    const auto& corners = inputs_.triangle_corners[source];
    const Vec3 divisor = weights[0] + weights[1] + weights[2];
    for (int axis = 0; axis < 2; ++axis) {
        const auto at = [&](int corner) { return inputs_.corner_uv[corners[corner]][axis]; };
        const Vec3 linear = weights[0] * at(0) + weights[1] * at(1) + weights[2] * at(2);
        const double low = std::min({at(0), at(1), at(2)}), high = std::max({at(0), at(1), at(2)});
        // Counting whole repeats from near the origin leaves a float its digits, however large the face.
        const double here = divisor.z != 0 ? std::clamp(linear.z / divisor.z, low, high) : low;
        const double start = texture.wraps[axis] == Wrap::kClamp ? 0 : 2 * std::rint(here / 2);
        varying.uv[axis] = ratio_of(linear - divisor * start);
        varying.uv_bounds[axis] = static_cast<float>(std::clamp(low - start, -kFarthestUv, kFarthestUv));
        varying.uv_bounds[2 + axis] = static_cast<float>(std::clamp(high - start, -kFarthestUv, kFarthestUv));
    }
}

void Shader::shade(const Paint& paint, const Varying& varying, std::span<const Quad> quads,
                   Colors* colors) const {
    const Finish finish = *paint.finish;
    const bool is_smooth = finish.has_normals != 0 && !lighting_.lights.empty();
    const Colors color = Colors::of(paint.color), light = Colors::of(paint.light);
    const auto smooth_light = [&](Float4 second, Float4 third) {
        const Colors lit = light_at(varying, second, third);
        if (finish.emission == 0) return lit;
        return lit * splat(1 - finish.emission) + Colors::of(splat(finish.emission));
    };
    std::fill_n(colors, quads.size(), color * light);
    for (size_t item = 0; (is_smooth || finish.has_colors != 0) && item < quads.size(); ++item) {
        const Float4 x = quads[item].x, y = quads[item].y, scale = 1 / varying.divisor.at(x, y);
        const Float4 second = clamped(varying.weights[0].at(x, y) * scale, 0, 1);
        const Float4 third = lesser(clamped(varying.weights[1].at(x, y) * scale, 0, 1), 1 - second);
        colors[item] = (finish.has_colors != 0 ? blend(varying.colors, second, third) : color) *
                       (is_smooth ? smooth_light(second, third) : light);
    }
    if (finish.texture.level_count > 0) apply_texture(finish.texture, varying, quads, colors);
    for (size_t item = 0; item < quads.size(); ++item) {
        Colors shaded = colors[item].capped();
        if (finish.cutoff >= 0)
            shaded.alpha = shaded.alpha >= finish.cutoff - kLeastDivisor ? splat(1.0F) : Float4{};
        shaded.alpha *= quads[item].weight;
        colors[item] = shaded.premultiplied();
    }
}

void Shader::apply_texture(const Texture& texture, const Varying& varying, std::span<const Quad> quads,
                           Colors* colors) const {
    const Textures& textures = inputs_.textures;
    const TextureLevel level = textures.levels[texture.first_level];
    std::array<Textures::Place, kBatch> places;
    for (size_t item = 0; item < quads.size(); ++item) {
        const auto& [x, y, weight, tag] = quads[item];
        const Float4 scale = 1 / varying.divisor.at(x, y), bounds = varying.uv_bounds;
        const Float4 u = clamped(varying.uv[0].at(x, y) * scale, bounds[0], bounds[2]);
        const Float4 v = clamped(varying.uv[1].at(x, y) * scale, bounds[1], bounds[3]);
        places[item] = Textures::place_of(texture, u, v);
        if (textures.nearest) continue;
        const auto squared_texels = [&](float Varying::Ratio::* step) {
            const Float4 across =
                (varying.uv[0].*step - u * (varying.divisor.*step)) * scale * static_cast<float>(level.width);
            const Float4 down = (varying.uv[1].*step - v * (varying.divisor.*step)) * scale *
                                static_cast<float>(level.height);
            return clamped(across * across + down * down, 0, kVast);
        };
        const Float4 widest =
            greater(squared_texels(&Varying::Ratio::per_x), squared_texels(&Varying::Ratio::per_y));
        places[item].footprint = lighting_.sample_area * sum(widest * weight) / sum(weight);
    }
    for (size_t item = 0; textures.nearest && item < quads.size(); ++item)
        colors[item] = colors[item] * textures.nearest_to(level, places[item]);
    for (size_t item = 0; !textures.nearest && item < quads.size(); ++item)
        colors[item] = colors[item] * textures.filtered(texture, places[item]);
}

Colors Shader::light_at(const Varying& varying, Float4 second, Float4 third) const {
    const Colors normals = blend(varying.normals, second, third);
    const Float4 scale = inverse_lengths(normals);
    Colors total = Colors::of(Float4{lighting_.ambient, lighting_.ambient, lighting_.ambient, 1});
    for (const Light& light : lighting_.lights) {
        Float4 cosines{};
        if (light.is_lamp != 0) {
            const Vec3 lamp = mesh_.projection.local(light.place);
            const Float4 place{narrowed(lamp.x), narrowed(lamp.y), narrowed(lamp.z), 0};
            const Colors away =
                blend({varying.corners[0] - place, varying.corners[1], varying.corners[2]}, second, third);
            cosines = -dots(normals, away) * inverse_lengths(away);
        } else {
            cosines = dots(normals, Colors::of(narrowed(light.place)));
        }
        total = total + Colors::of(lanes_of(light.color)) * greater(cosines * scale, Float4{});
    }
    const float shoulder = lighting_.shoulder;
    return {rolled_off(total.red, shoulder), rolled_off(total.green, shoulder),
            rolled_off(total.blue, shoulder), total.alpha};
}

}  // namespace planecut::raster
