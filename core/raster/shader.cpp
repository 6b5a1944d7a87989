#include "raster/shader.hpp"

namespace planecut::raster {
namespace {

// Beyond this, a float no longer tells where in a repeating texture it is.
constexpr double kFarthestUv = 0x1p23;
constexpr double kVast = 0x1p60;  // Its square is still a float.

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
Colors unit(const Colors& vectors) {
    return vectors * inverse_root(greater(dots(vectors, vectors), splat(0x1p-120F)));
}

// The weights of the second and third corners.
std::array<Float4, 2> weights_at(const Shader::Varying& varying, const Quad& quad) {
    const Float4 scale = 1 / varying.divisor.at(quad.x, quad.y);
    const Float4 second = clamped(varying.weights[0].at(quad.x, quad.y) * scale, 0, 1);
    return {second, lesser(clamped(varying.weights[1].at(quad.x, quad.y) * scale, 0, 1), 1 - second)};
}

// `scale` is one over the divisor there.
Uv uv_at(const Shader::Varying& varying, const Quad& quad, Float4 scale) {
    const Float4 bounds = varying.uv_bounds;
    return {clamped(varying.uv[0].at(quad.x, quad.y) * scale, bounds[0], bounds[2]),
            clamped(varying.uv[1].at(quad.x, quad.y) * scale, bounds[1], bounds[3])};
}

}  // namespace

float Light::strength(Vec3 way) const {
    if (is_even()) return 1;
    const double distance = length(way), cosine = -dot(unit(way), aim);
    if (cosine < least_cosine) return 0;
    const double divisor = dot(attenuation, Vec3{1, distance, distance * distance});
    return narrowed(std::pow(std::max(cosine, 0.0), focus) / std::max(divisor, 1e-12));
}

Shader::Shader(const RasterMesh& mesh, const ShadingInputs& inputs, const Lighting& lighting)
    : mesh_(mesh),
      inputs_(inputs),
      lighting_(lighting),
      white_light_{{},
                   lighting.ambient,
                   1 - lighting.shoulder,
                   lighting.shoulder > 0 ? 1 + lighting.shoulder : narrowed(kVast),
                   lighting.shoulder > 0 ? -0.25F / lighting.shoulder : 0},
      is_white_(lighting.lights.size() <= white_light_.suns.size()) {
    for (size_t number = 0; number < lighting.lights.size(); ++number) {
        const Light& light = lighting.lights[number];
        has_lamps_ |= light.is_lamp != 0;
        is_white_ &=
            light.is_lamp == 0 && light.color[0] == light.color[1] && light.color[1] == light.color[2];
        if (is_white_) white_light_.suns[number] = narrowed(light.place * light.color[0]);
    }
}

Vec3 Shader::seen_normal(int32_t face) const {
    const Vec3 centre = mesh_.projection.local(inputs_.face_centres[face]),
               normal = inputs_.face_normals[face];
    return normal * std::copysign(1.0, mesh_.projection.facing({normal, dot(normal, centre)}));
}

std::array<Float4, 3> Shader::normals_of(const FacetPlane& plane) const {
    const auto& given = inputs_.triangle_normals[plane.facet->source];
    const auto at = [&](int corner) {
        return Float4{given[corner][0], given[corner][1], given[corner][2], 0};
    };
    const float side = std::copysign(1.0F, sum((at(0) + at(1) + at(2)) * narrowed(plane.support.normal)));
    return {at(0) * side, at(1) * side, at(2) * side};
}

Shader::Paint Shader::paint_of(const FacetPlane& plane) const {
    const int32_t source = plane.facet->source, face = inputs_.triangle_faces[source];
    const Finish* finish =
        inputs_.face_finishes.empty() ? nullptr : &inputs_.finishes[inputs_.face_finishes[face]];
    const Float4 color = lanes_of(inputs_.face_colors[face]);
    const bool is_matte = is_white_ && (finish == nullptr ||
                                        (!finish->color_varies() && finish->is_plain() && !finish->shines()));
    Vec3 normal{};
    if (finish != nullptr && finish->has_normals != 0 && !lighting_.lights.empty()) {
        const auto& given = inputs_.triangle_normals[source];
        if (given[0] != given[1] || given[1] != given[2] || has_lamps_ || finish->shines() ||
            finish->color_varies())
            return {color, splat(1.0F), finish, is_matte};
        const Float4 shared = normals_of(plane)[0];
        normal = {shared[0], shared[1], shared[2]};
    } else {
        normal = seen_normal(face);
    }
    Float4 total = splat(lighting_.ambient);
    for (const Light& light : lighting_.lights) {
        const Vec3 way = light.place - inputs_.face_centres[face];
        const double cosine =
            light.is_lamp != 0 ? dot(normal, unit(way)) * light.strength(way) : dot(normal, light.place);
        total += lanes_of(light.color) * greater(splat(static_cast<float>(cosine)), Float4{});
    }
    total = white_light_.rolled_off(total);
    if (finish != nullptr && !lighting_.lights.empty()) total = finish->response(total);
    total[3] = 1;
    return {color, total, finish != nullptr && finish->color_varies() ? finish : nullptr, is_matte};
}

std::array<Vec3, 3> Shader::local_corners(int32_t source) const {
    std::array<Vec3, 3> corners = mesh_.corners_of(source);
    for (Vec3& corner : corners) corner = mesh_.projection.local(corner);
    return corners;
}

// In homogeneous coordinates a corner's weight is linear, and needs no clipping (Olano and Greer 1997).
// These are positive on the triangle, and their sum is the divisor.
std::array<Vec3, 3> Shader::weights_of(const std::array<Vec3, 3>& local, Vec2 origin) const {
    const GridProjection& projection = mesh_.projection;
    const Vec2 shift = origin - Vec2{mesh_.picture.right * 0.5, mesh_.picture.bottom * 0.5};
    std::array<Vec3, 3> seen{}, weights{};
    for (int corner = 0; corner < 3; ++corner) {
        const Vec3 view = projection.view(local[corner]);
        seen[corner] = {view.x - shift.x * projection.weight(view),
                        view.y - shift.y * projection.weight(view), projection.weight(view)};
    }
    for (int corner = 0; corner < 3; ++corner)
        weights[corner] = cross(seen[(corner + 1) % 3], seen[(corner + 2) % 3] - seen[(corner + 1) % 3]);
    const double size = greater(largest(abs(weights[0] + weights[1] + weights[2])), 0x1p-900);
    const double scale = std::copysign(1 / size, dot(weights[0], seen[0] - seen[1]));
    for (Vec3& weight : weights) weight = weight * scale;
    return weights;
}

Shader::Matte Shader::matte_of(const FacetPlane& plane, const Paint& paint, Vec2 origin) const {
    const int32_t source = plane.facet->source;
    const Float4 color = premultiplied(paint.color), covered{0, 0, 0, 1};
    if (paint.finish == nullptr) return {normals_of(plane)[0] + covered, Float4{}, Float4{}, color};
    const auto [first, second, third] = normals_of(plane);
    const auto [a, b, c] = weights_of(local_corners(source), origin);
    const auto blended = [&](int axis) {
        // Far below kVast, since the square of a sum of them must be a float.
        const auto weight = [](double value) {
            return static_cast<float>(lesser(greater(value, -0x1p40), 0x1p40));
        };
        return first * weight(a[axis] + b[axis] + c[axis]) + (second - first) * weight(b[axis]) +
               (third - first) * weight(c[axis]);
    };
    return {blended(2) + covered, blended(0), blended(1), color};
}

Shader::Varying Shader::varying_of(const FacetPlane& plane, const Finish& finish, Vec2 origin) const {
    const int32_t source = plane.facet->source;
    const std::array<Vec3, 3> local = local_corners(source), weights = weights_of(local, origin);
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
        const auto [first, second, third] = normals_of(plane);
        varying.normals = steps(first, second, third);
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
        if (finish.is_plain()) return lit;
        return Colors{finish.response(lit.red), finish.response(lit.green), finish.response(lit.blue),
                      lit.alpha};
    };
    std::fill_n(colors, quads.size(), color * light);
    for (size_t item = 0; (is_smooth || finish.has_colors != 0) && item < quads.size(); ++item) {
        const auto [second, third] = weights_at(varying, quads[item]);
        colors[item] =
            (finish.has_colors != 0 ? mapped(finish, blend(varying.colors, second, third)) : color) *
            (is_smooth ? smooth_light(second, third) : light);
    }
    const bool is_filtered = finish.texture.level_count > 0 && !inputs_.textures.nearest;
    if (is_filtered) {
        apply_filtered(finish, varying, quads, colors);
    } else if (finish.texture.level_count > 0) {
        apply_nearest(finish.texture, varying, quads, colors);
    }
    for (size_t item = 0; is_smooth && finish.shines() && item < quads.size(); ++item) {
        const auto [second, third] = weights_at(varying, quads[item]);
        colors[item] = colors[item] + highlights(finish, varying, second, third);
    }
    for (size_t item = 0; item < quads.size(); ++item) {
        Colors shaded = colors[item].capped();
        if (finish.cutoff == 0 || (finish.cutoff > 0 && !is_filtered))
            shaded = shaded.masked(splat(finish.cutoff));
        shaded.alpha *= quads[item].weight;
        colors[item] = shaded.premultiplied();
    }
}

Colors Shader::mapped(const Finish& finish, const Colors& corners) const {
    if (finish.step_count == 0) return corners;
    std::array<Float4, 4> found{};
    for (int lane = 0; lane < 4; ++lane) {
        // A binary search without branches, since neighbouring pixels seldom end in the same step.
        const ColorStep* step = &inputs_.color_steps[finish.first_step];
        for (int32_t count = finish.step_count; count > 1; count -= count / 2)
            step += step[count / 2].from <= corners.red[lane] ? count / 2 : 0;
        found[lane] = lanes_of(step->color);
    }
    return Colors::of(found);
}

[[gnu::flatten]] void Shader::apply_nearest(const Texture& texture, const Varying& varying,
                                            std::span<const Quad> quads, Colors* __restrict colors) const {
    const Textures textures = inputs_.textures;
    const TextureLevel level = textures.levels[texture.first_level];
    std::array<Float4, kBatch> scales;
    std::array<Uv, kBatch> uv;
    std::array<Int4, kBatch> places;
    for (size_t item = 0; item < quads.size(); ++item)
        scales[item] = 1 / varying.divisor.at(quads[item].x, quads[item].y);
    for (size_t item = 0; item < quads.size(); ++item) uv[item] = uv_at(varying, quads[item], scales[item]);
    for (size_t item = 0; item < quads.size(); ++item)
        places[item] = Textures::nearest_to(texture, level, uv[item].u, uv[item].v);
    for (size_t item = 0; item < quads.size(); ++item)
        colors[item] = colors[item] * textures.gather(level, places[item]) * splat(1.0F / 255);
}

void Shader::apply_filtered(const Finish& finish, const Varying& varying, std::span<const Quad> quads,
                            Colors* __restrict colors) const {
    const float width = std::sqrt(lighting_.sample_area);
    const bool is_mask = finish.cutoff > 0;
    for (size_t item = 0; item < quads.size(); ++item) {
        const Quad& quad = quads[item];
        const Float4 scale = 1 / varying.divisor.at(quad.x, quad.y);
        const Uv uv = uv_at(varying, quad, scale);
        // A lane without samples may lie past the horizon.
        const Float4 factor = quad.weight > 0 ? scale * width : Float4{};
        const auto side = [&](float Varying::Ratio::* step) {
            return Uv{(varying.uv[0].*step - uv.u * (varying.divisor.*step)) * factor,
                      (varying.uv[1].*step - uv.v * (varying.divisor.*step)) * factor};
        };
        const Float4 cutoffs = finish.cutoff / greater(colors[item].alpha, splat(kLeastDivisor));
        const Colors texels = inputs_.textures.filtered(finish.texture, uv, side(&Varying::Ratio::per_x),
                                                        side(&Varying::Ratio::per_y), quad.weight,
                                                        varying.uv_bounds, is_mask ? &cutoffs : nullptr);
        if (is_mask) colors[item].alpha = splat(1.0F);
        colors[item] = colors[item] * texels.straightened();
    }
}

Colors Shader::toward(const Light& light, const Varying& varying, Float4 second, Float4 third) const {
    if (light.is_lamp == 0) return Colors::of(narrowed(light.place));
    const Float4 place = narrowed(mesh_.projection.local(light.place));
    return unit(blend({place - varying.corners[0], -varying.corners[1], -varying.corners[2]}, second, third));
}

Float4 Shader::strengths(const Light& light, const Varying& varying, Float4 second, Float4 third) const {
    Float4 found = splat(1.0F);
    if (light.is_even()) return found;
    const Float4 place = narrowed(mesh_.projection.local(light.place));
    const Colors ways =
        blend({place - varying.corners[0], -varying.corners[1], -varying.corners[2]}, second, third);
    const double to_world = 1 / mesh_.projection.scale();
    for (int lane = 0; lane < 4; ++lane)
        found[lane] = light.strength(Vec3{ways.red[lane], ways.green[lane], ways.blue[lane]} * to_world);
    return found;
}

Colors Shader::light_at(const Varying& varying, Float4 second, Float4 third) const {
    const Colors normals = unit(blend(varying.normals, second, third));
    Colors total = Colors::of(splat(lighting_.ambient));
    for (const Light& light : lighting_.lights) {
        const Float4 cosines =
            dots(normals, toward(light, varying, second, third)) * strengths(light, varying, second, third);
        total = total + Colors::of(lanes_of(light.color)) * greater(cosines, Float4{});
    }
    const WhiteLight& film = white_light_;
    return {film.rolled_off(total.red), film.rolled_off(total.green), film.rolled_off(total.blue),
            splat(1.0F)};
}

Colors Shader::highlights(const Finish& finish, const Varying& varying, Float4 second, Float4 third) const {
    const Colors normals = unit(blend(varying.normals, second, third));
    const Colors sight =
        mesh_.projection.is_orthographic()
            ? Colors::of(narrowed(lighting_.ahead))
            : unit(blend({varying.corners[0] - narrowed(mesh_.projection.local(lighting_.eye)),
                          varying.corners[1], varying.corners[2]},
                         second, third));
    const Colors mirrored = sight + normals * (-2 * dots(sight, normals));
    Colors total{};
    for (const Light& light : lighting_.lights) {
        const Colors way = toward(light, varying, second, third);
        const Float4 aligned = clamped(dots(mirrored, way), 0, 1);
        // Elsewhere the power is below exp(-8), which no byte shows.
        const Int4 shines = (dots(normals, way) > 0) & ((1 - aligned) * finish.shininess < 8);
        if (!any(shines)) continue;
        Float4 powers{};
        for (int lane = 0; lane < 4; ++lane) powers[lane] = std::pow(aligned[lane], finish.shininess);
        total = total + Colors::of(lanes_of(light.color)) *
                            (powers * ones_in(shines) * strengths(light, varying, second, third));
    }
    return total * Colors::of(Float4{finish.gloss[0], finish.gloss[1], finish.gloss[2], 0});
}

}  // namespace planecut::raster
