#include "raster/resampling.hpp"

#include <algorithm>
#include <atomic>
#include <cassert>
#include <cmath>
#include <numeric>
#include <vector>

namespace planecut::raster {
namespace {

constexpr int32_t kNoFace = -1;
constexpr double kOnEdge = -1e-6;  // The least weight of a point that counts as inside its triangle.
constexpr float kInside = 1e-6F;
constexpr float kOpaque = 0.9999F;  // But for rounding.
constexpr float kUnseen = 1.0F / 512;
constexpr double kCoplanar = 1.0001;  // Depths within this ratio may be meant to be equal.
constexpr int kMostBatches = 4;       // Of four taps each, along a sample's footprint.
constexpr int kSpread = 4;            // Pixels: past the reach of a viewer's filter.
constexpr int kBlock = 16;            // JPEG codes squares of this side.

using Weights = std::array<double, 3>;

struct ChartHit {
    const TexturedTriangle* triangle = nullptr;
    Weights weights{};
    double scale = 0;  // That normalised them.

    [[nodiscard]] double least() const { return std::min({weights[0], weights[1], weights[2]}); }
};

ChartHit hit_of(const TexturedTriangle& triangle, Vec2 at) {
    ChartHit hit{&triangle};
    for (int k = 0; k < 3; ++k) {
        const auto& row = triangle.weights[k];
        hit.weights[k] = row[0] * at.x + row[1] * at.y + row[2];
    }
    const double sum = hit.weights[0] + hit.weights[1] + hit.weights[2];
    if (!(sum > 1e-300)) return {&triangle, {-1, 1, 1}, 0};  // Past the horizon, or edge-on.
    hit.scale = 1 / sum;
    for (double& weight : hit.weights) weight *= hit.scale;
    return hit;
}

// The premultiplied mean over a footprint, by taps along its major axis. No tap leaves `uv_bounds`.
Float4 mean_over(const TextureLookup& lookup, UvFootprint footprint, Float4 tint,
                 std::span<const Vec2> uv_bounds) {
    const auto& [textures, texture, cutoff] = lookup;
    const TextureLevel& level = textures.levels[texture.first_level];
    const auto product = [&](Vec2 a, Vec2 b) {  // In texels.
        const auto width = static_cast<double>(level.width), height = static_cast<double>(level.height);
        return std::clamp(a.x * b.x * width * width + a.y * b.y * height * height, -1e12, 1e12);
    };
    Vec2 major = footprint.across, minor = footprint.down;
    double longer = product(major, major), shorter = product(minor, minor);
    // Where both sides lean the same way, neither is the short one. Turned in the picture, they come square.
    if (const double shear = product(major, minor);
        4 * shear * shear > longer * shorter && longer + shorter > 4) {
        const double angle = std::atan2(2 * shear, longer - shorter) / 2;
        major = footprint.across * std::cos(angle) + footprint.down * std::sin(angle);
        minor = footprint.down * std::cos(angle) - footprint.across * std::sin(angle);
        longer = product(major, major), shorter = product(minor, minor);
    }
    if (longer < shorter) std::swap(major, minor), std::swap(longer, shorter);
    int batches = 1;
    while (batches < kMostBatches && longer > 16 * batches * batches * std::max(shorter, 1.0)) batches *= 2;
    const auto area = static_cast<float>(std::max(shorter / 4, longer / (16 * batches * batches)));

    const auto coordinates = [&](double Vec2::* axis, Float4 along, Wrap wrap) {
        // Floats would lose the fraction of a far tile.
        const double tile = wrap == Wrap::kClamp ? 0 : 2 * std::floor(footprint.centre.*axis / 2);
        const auto small = [](double value) { return static_cast<float>(std::clamp(value, -1e3, 1e3)); };
        const Float4 at = small(footprint.centre.*axis - tile) + small(major.*axis) * along +
                          small(minor.*axis) * kRotatedGrid;
        // A sample on the chart's edge must not take in the image's other side.
        return clamped(at, small(uv_bounds[0].*axis - tile) + kInside,
                       small(uv_bounds[1].*axis - tile) - kInside);
    };
    const bool is_mask = cutoff >= 0;
    const Float4 cutoffs = splat(cutoff / std::max(tint[3], kLeastDivisor));
    Colors sum{};
    for (int batch = 0; batch < batches; ++batch) {
        const Float4 along =
            (Float4{1, 3, 5, 7} / 8 + static_cast<float>(batch)) / static_cast<float>(batches) - 0.5F;
        const Float4 u = coordinates(&Vec2::x, along, texture.wraps[0]),
                     v = coordinates(&Vec2::y, along, texture.wraps[1]);
        if (textures.nearest && area < 4) {  // Finer texels than that would only alias.
            const Colors texels =
                textures.gather(level, Textures::nearest_to(texture, level, u, v)) * splat(1.0F / 255);
            sum = sum + (is_mask ? texels.masked(cutoffs) : texels).premultiplied();
        } else {
            sum = sum + textures.tap(texture, u, v, area, is_mask ? &cutoffs : nullptr);
        }
    }
    if (is_mask) tint[3] = 1;
    const auto [a, b, c, d] = transposed(sum.red, sum.green, sum.blue, sum.alpha);
    return (a + b + c + d) * premultiplied(tint) / static_cast<float>(4 * batches);
}

Float4 straightened(Float4 color) {
    const float alpha = std::max(color[3], kLeastDivisor);
    return clamped(color / Float4{alpha, alpha, alpha, 1}, 0, 1);
}

Byte4 to_bytes(Float4 premultiplied) {
    return __builtin_convertvector(truncated(straightened(premultiplied) * 255 + 0.5F), Byte4);
}

class ChartSampler {
  public:
    explicit ChartSampler(const Chart& chart) : chart_(chart) {}

    // The triangle of the face that holds the point, or misses it by least.
    ChartHit locate(int32_t face, Vec2 at) {
        const int64_t first = chart_.starts[face], count = chart_.starts[face + 1] - first;
        assert(count > 0);
        ChartHit best;
        for (int64_t step = 0; step < count; ++step) {  // Outwards from the last one, which is mostly near.
            const int64_t number = (last_ % count + count + (step % 2 ? step / 2 + 1 : -step / 2)) % count;
            const ChartHit hit = hit_of(chart_.triangles[first + number], at);
            if (!best.triangle || hit.least() > best.least()) best = hit;
            if (best.least() >= kOnEdge) {
                last_ = number;
                break;
            }
        }
        return best;
    }

    // Premultiplied.
    [[nodiscard]] Float4 color_at(ChartHit hit, const TextureLookup& lookup) const {
        const TexturedTriangle& triangle = *hit.triangle;
        if (hit.least() < 0) {
            double sum = 0;
            for (double& weight : hit.weights) sum += weight = std::max(weight, 0.0);
            for (double& weight : hit.weights) weight /= sum;
        }
        Vec2 uv{}, across{}, down{};
        Float4 tint{};
        for (int k = 0; k < 3; ++k) {
            uv = uv + triangle.uv[k] * hit.weights[k];
            tint += lanes_of(triangle.tints[k]) * static_cast<float>(hit.weights[k]);
        }
        for (int k = 0; k < 3; ++k) {
            across = across + (triangle.uv[k] - uv) * (triangle.weights[k][0] * hit.scale);
            down = down + (triangle.uv[k] - uv) * (triangle.weights[k][1] * hit.scale);
        }
        return mean_over(lookup, {uv, across, down}, tint, chart_.uv_bounds);
    }

  private:
    const Chart& chart_;
    int64_t last_ = 0;
};

// Calls `visit(face, start, end)` for each side of each ring.
template <class Visit>
void for_each_side(Job& job, const Chart& chart, const Visit& visit) {
    for (size_t ring = 0; ring < chart.faces.size(); ++ring) {
        job.poll();
        const int64_t first = chart.offsets[ring], end = chart.offsets[ring + 1];
        for (int64_t corner = first; corner < end; ++corner) {
            visit(static_cast<int32_t>(chart.faces[ring]), chart.points[corner],
                  chart.points[corner + 1 < end ? corner + 1 : first]);
        }
    }
}

// Calls `visit(row, crossings)` with each row's faces and columns, in order. Each two of them bound a span.
template <class Visit>
void for_each_row(Job& job, const Chart& chart, int width, int height, const Visit& visit) {
    const auto first_from = [](double at, int size) {
        return static_cast<int>(std::clamp(std::ceil(at - 0.5), 0.0, static_cast<double>(size)));
    };
    std::vector<std::vector<std::pair<int32_t, int>>> crossings(height);
    for_each_side(job, chart, [&](int32_t face, Vec2 start, Vec2 end) {
        if (start.y > end.y) std::swap(start, end);
        for (int row = first_from(start.y, height); row < first_from(end.y, height); ++row) {
            const double x = start.x + (end.x - start.x) * (row + 0.5 - start.y) / (end.y - start.y);
            crossings[row].emplace_back(face, first_from(x, width));
        }
    });
    job.for_each("resampling textures", height, 16, [&](size_t row) {
        std::ranges::sort(crossings[row]);
        visit(row, crossings[row]);
    });
}

// The face at each sample.
std::vector<int32_t> scan(Job& job, const Chart& chart, int width, int height) {
    std::vector<int32_t> faces(static_cast<size_t>(width) * height, kNoFace);
    for_each_row(job, chart, width, height, [&](size_t row, const auto& own) {
        for (size_t k = 0; k + 1 < own.size(); k += 2) {
            assert(own[k].first == own[k + 1].first);
            std::fill_n(&faces[row * width] + own[k].second, own[k + 1].second - own[k].second, own[k].first);
        }
    });
    return faces;
}

// Grows the known pixels by `reach` steps. `claim(from, to)` must make the second one known.
template <class IsKnown, class Claim>
void dilate(Job& job, int width, int height, int reach, const IsKnown& is_known, const Claim& claim) {
    std::vector<std::pair<size_t, size_t>> steps, taken;
    const auto look_around = [&](size_t at, int x, int y) {
        if (x > 0 && !is_known(at - 1)) steps.emplace_back(at, at - 1);
        if (x + 1 < width && !is_known(at + 1)) steps.emplace_back(at, at + 1);
        if (y > 0 && !is_known(at - width)) steps.emplace_back(at, at - width);
        if (y + 1 < height && !is_known(at + width)) steps.emplace_back(at, at + width);
    };
    for (int y = 0; y < height; ++y) {
        job.poll();
        for (int x = 0; x < width; ++x) {
            if (const size_t at = static_cast<size_t>(y) * width + x; is_known(at)) look_around(at, x, y);
        }
    }
    for (int round = 0; round < reach && !steps.empty(); ++round) {
        job.poll();
        taken.clear();
        std::swap(steps, taken);
        for (const auto& [from, to] : taken) {
            if (is_known(to)) continue;
            claim(from, to);
            look_around(to, static_cast<int>(to % width), static_cast<int>(to / width));
        }
    }
}

Vec2 centre_of(size_t column, size_t row) {
    return {static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5};
}

// A premultiplied colour under the light at a hit.
Float4 lit(Float4 color, const OverlappingFaces& crowd, size_t triangle, const Weights& weights) {
    const int side = crowd.lattice_side;
    const auto x = static_cast<float>(std::clamp(weights[1], 0.0, 1.0) * (side - 1)),
               y = static_cast<float>(std::clamp(weights[2], 0.0, 1.0) * (side - 1));
    const int left = std::min(static_cast<int>(x), side - 2), top = std::min(static_cast<int>(y), side - 2);
    Float4 sum{0, 0, 0, color[3]};
    for (const int row : {top, top + 1}) {
        for (const int column : {left, left + 1}) {
            const auto& [diffuse, shine] = crowd.lights[(triangle * side + row) * side + column];
            const float weight =
                (1 - std::abs(x - static_cast<float>(column))) * (1 - std::abs(y - static_cast<float>(row)));
            for (int k = 0; k < 3; ++k) sum[k] += weight * (color[k] * diffuse[k] + color[3] * shine[k]);
        }
    }
    return clamped(sum, 0, color[3]);
}

}  // namespace

void resample(Job& job, const Chart& chart, const TextureLookup& lookup, int bleed, Canvas<Byte4> image) {
    const int width = image.width, height = image.height;
    std::vector<int32_t> faces = scan(job, chart, width, height);
    job.for_each("resampling textures", height, 16, [&](size_t row) {
        ChartSampler sampler(chart);
        for (size_t column = 0, at = row * width; column < static_cast<size_t>(width); ++column, ++at) {
            if (faces[at] == kNoFace) continue;
            image.pixels[at] =
                to_bytes(sampler.color_at(sampler.locate(faces[at], centre_of(column, row)), lookup));
        }
    });

    // A sliver may hold no sample, so those that a side passes through take the colour there.
    ChartSampler sampler(chart);
    for_each_side(job, chart, [&](int32_t face, Vec2 start, Vec2 end) {
        const Vec2 way = end - start;
        const int steps = static_cast<int>(std::max(std::abs(way.x), std::abs(way.y))) + 1;
        for (int step = 0; step < steps; ++step) {
            const Vec2 point = start + way * ((step + 0.5) / steps);
            if (!(point.x >= 0 && point.x < width && point.y >= 0 && point.y < height)) continue;
            const size_t at = static_cast<size_t>(point.y) * width + static_cast<size_t>(point.x);
            if (faces[at] != kNoFace) continue;
            faces[at] = face;
            image.pixels[at] = to_bytes(sampler.color_at(sampler.locate(face, point), lookup));
        }
    });

    // A face goes on under what hides it. Past its own edge the colour is drawn out, since the image may
    // hold something else there.
    dilate(
        job, width, height, bleed, [&](size_t at) { return faces[at] != kNoFace; },
        [&](size_t from, size_t to) {
            faces[to] = faces[from];
            const ChartHit hit = sampler.locate(faces[to], centre_of(to % width, to / width));
            image.pixels[to] =
                hit.least() >= kOnEdge ? to_bytes(sampler.color_at(hit, lookup)) : image.pixels[from];
        });
}

void composite(Job& job, const Chart& chart, const OverlappingFaces& crowd, const Chart& clip, int bleed,
               Canvas<Byte4> image) {
    assert(crowd.lattice_side >= 2);
    struct Sum {
        Float4 own{};
        float open = 1;   // What the faces so far let through.
        float spare = 1;  // What later images do.
    };
    const int width = image.width, height = image.height;
    std::vector<int32_t> shown = scan(job, clip, width, height);
    for_each_row(job, chart, width, height, [&](size_t row, const auto& crossings) {
        if (crossings.empty()) return;
        ChartSampler sampler(chart);
        std::vector<Sum> sums(width);
        for (size_t k = 0; k + 1 < crossings.size(); k += 2) {
            const int32_t face = crossings[k].first;
            const TextureLookup& lookup = crowd.lookups[face];
            for (int column = crossings[k].second; column < crossings[k + 1].second; ++column) {
                auto& [own, open, spare] = sums[column];
                if (open < kUnseen) continue;
                const ChartHit hit = sampler.locate(face, centre_of(column, row));
                const Float4 color = sampler.color_at(hit, lookup) * open;
                if (!(color[3] > 0)) continue;
                open -= color[3];
                if (crowd.turns[face] > 0) spare -= color[3];
                if (crowd.turns[face] == 0)
                    own += lit(color, crowd, hit.triangle - chart.triangles.data(), hit.weights);
            }
        }
        for (size_t column = 0, at = row * width; column < sums.size(); ++column, ++at) {
            const auto& [own, open, spare] = sums[column];
            if (spare < kUnseen) {
                shown[at] = kNoFace;
            } else if (own[3] > 0) {
                image.pixels[at] = to_bytes(own / (open < kUnseen ? std::max(spare - open, own[3]) : spare));
            }
        }
    });
    dilate(
        job, width, height, bleed, [&](size_t at) { return shown[at] != kNoFace; },
        [&](size_t from, size_t to) {
            shown[to] = shown[from];
            image.pixels[to] = image.pixels[from];
        });
}

void mark_shown(Job& job, const Chart& chart, std::span<const TextureLookup> lookups,
                std::span<const std::array<double, 3>> corner_depths, Canvas<double> depths,
                std::span<uint8_t> shown) {
    std::vector<std::atomic<uint8_t>> marks(shown.size());  // libc++ has no atomic_ref before version 19.
    for_each_row(job, chart, depths.width, depths.height, [&](size_t row, const auto& crossings) {
        ChartSampler sampler(chart);
        std::vector<std::pair<float, double>> sums(depths.width, {1, 0});
        for (size_t k = 0; k + 1 < crossings.size(); k += 2) {
            const int32_t face = crossings[k].first;
            const auto& corners = corner_depths[face];
            const double nearest = std::ranges::min(corners);
            for (int column = crossings[k].second; column < crossings[k + 1].second; ++column) {
                double& closed_at = depths.pixels[row * depths.width + column];
                if (nearest > closed_at) continue;
                const ChartHit hit = sampler.locate(face, centre_of(column, row));
                const double depth =
                    std::inner_product(corners.begin(), corners.end(), hit.weights.begin(), 0.0);
                const float alpha = depth > closed_at ? 0 : sampler.color_at(hit, lookups[face])[3];
                if (!(alpha > 0)) continue;
                marks[face].store(1, std::memory_order_relaxed);
                auto& [open, farthest] = sums[column];
                open *= 1 - alpha, farthest = std::max(farthest, depth);
                if (open < kUnseen)
                    closed_at = std::min(closed_at, kCoplanar * (1 - alpha < kUnseen ? depth : farthest));
            }
        }
    });
    std::ranges::copy(marks, shown.begin());
}

void look_up(Job& job, const TextureLookup& lookup, std::span<const UvFootprint> footprints,
             std::span<Rgba> colors) {
    constexpr std::array<Vec2, 2> kEverywhere{{{-1e300, -1e300}, {1e300, 1e300}}};
    job.for_each("filtering textures", colors.size(), 1 << 14, [&](size_t row) {
        const Float4 color =
            straightened(mean_over(lookup, footprints[row], lanes_of(colors[row]), kEverywhere));
        colors[row] = {color[0], color[1], color[2], color[3] > kOpaque ? 1 : color[3]};
    });
}

void spread_colors(Job& job, Canvas<Byte4> image) {
    const int width = image.width, height = image.height;
    std::vector<uint8_t> known(image.pixels.size());
    std::ranges::transform(image.pixels, known.begin(), [](Byte4 pixel) { return pixel[3] != 0; });
    const Byte4 rgb{255, 255, 255, 0};
    dilate(
        job, width, height, kSpread, [&](size_t at) { return known[at] != 0; },
        [&](size_t from, size_t to) {
            known[to] = 1;
            image.pixels[to] = image.pixels[from] & rgb;
        });

    // The rest takes the mean of its block, or of the block before, which costs an encoder next to nothing.
    Byte4 mean{};
    for (int top = 0; top < height; top += kBlock) {
        job.poll();
        for (int left = 0; left < width; left += kBlock) {
            const auto for_each_pixel = [&](const auto& visit) {
                for (int y = top; y < std::min(top + kBlock, height); ++y) {
                    for (int x = left; x < std::min(left + kBlock, width); ++x) {
                        visit(static_cast<size_t>(y) * width + x);
                    }
                }
            };
            Int4 sum{};
            int count = 0;
            for_each_pixel([&](size_t at) {
                if (known[at]) sum += __builtin_convertvector(image.pixels[at], Int4);
                count += known[at];
            });
            if (count) mean = __builtin_convertvector(sum / count, Byte4) & rgb;
            for_each_pixel([&](size_t at) {
                if (!known[at]) image.pixels[at] = mean;
            });
        }
    }
}

}  // namespace planecut::raster
