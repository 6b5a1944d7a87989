#include "contours/mosaic.hpp"

#include <algorithm>
#include <limits>
#include <numbers>
#include <optional>
#include <utility>

#include "base/split.hpp"

namespace planecut::contours {
namespace {

// The step in colour between tiles, of 255, follows the root of its slope: the eye finds wide tiles only.
constexpr double kStepAtUnitSlope = 4.5, kLeastStep = 2.5, kMostStep = 8;
constexpr double kNarrowest = 1.3;  // In samples: a tile's width, however steep the colour.
// In steps: the most that a tile's samples may differ from its colour, at the root mean square and at worst.
constexpr double kMeanError = 0.365, kWorstError = 1.2;
constexpr double kTipError = 2, kProbe = 1.5;  // In steps; and in samples, between the points that are tried.
constexpr size_t kTried = 192;                 // Samples on which cuts are compared.
constexpr int kWays = 6;                       // Directions of those cuts.

struct Symmetric {
    double xx = 0, xy = 0, yy = 0;

    static Symmetric square_of(Vec2 a) { return {a.x * a.x, a.x * a.y, a.y * a.y}; }
    Symmetric operator+(const Symmetric& other) const {
        return {xx + other.xx, xy + other.xy, yy + other.yy};
    }
    Symmetric operator*(double factor) const { return {xx * factor, xy * factor, yy * factor}; }
    Vec2 operator*(Vec2 a) const { return {xx * a.x + xy * a.y, xy * a.x + yy * a.y}; }
    [[nodiscard]] double determinant() const { return xx * yy - xy * xy; }
};

struct Sample {
    Vec2 point;
    Vec3 color;
    Symmetric metric;  // In steps.
    double step;       // In colour, between tiles here.
};

// How many steps a set of samples spans, along its two principal directions.
struct Extent {
    double major, minor;
    Vec2 normal;  // Of the cuts that shorten the major one.

    [[nodiscard]] double tiles() const { return greater(major, 1) * greater(minor, 1); }
};

struct Moments {
    double count = 0;
    Vec2 sum{};
    Symmetric squares, metric;

    void add(const Sample& sample) {
        count += 1, sum = sum + sample.point;
        squares = squares + Symmetric::square_of(sample.point), metric = metric + sample.metric;
    }
    [[nodiscard]] Vec2 centre() const { return sum * (1 / count); }

    // The square of an even strip's width is 12 times its variance, and a sample is 1 wide.
    [[nodiscard]] Symmetric spread() const {
        return squares * (12 / count) + Symmetric::square_of(centre()) * -12.0 + Symmetric{1, 0, 1};
    }

    // From the eigenvalues of the metric times the spread.
    [[nodiscard]] Extent extent() const {
        const Symmetric widths = spread(), mean = metric * (1 / count);
        const Vec2 first = mean * Vec2{widths.xx, widths.xy}, second = mean * Vec2{widths.xy, widths.yy};
        const double half = (first.x + second.y) / 2, product = widths.determinant() * mean.determinant();
        const double root = std::sqrt(greater(half * half - product, 0)), least = greater(half - root, 0);
        const Vec2 one{first.x - least, first.y}, other{second.x, second.y - least};
        const Vec2 normal = dot(one, one) > dot(other, other) ? one : other;
        const double size = length(normal);
        return {std::sqrt(greater(half + root, 0)), std::sqrt(least),
                size > 0 ? normal * (1 / size) : Vec2{1, 0}};
    }
};

struct Cut {
    Vec2 normal;
    double offset;

    [[nodiscard]] double height(Vec2 point) const { return dot(normal, point) - offset; }
    [[nodiscard]] Vec2 crossing(Vec2 from, Vec2 to) const {
        return from + (to - from) * (height(from) / (height(from) - height(to)));
    }
    static Vec2 along(Vec2 corner, int /*sign*/) { return corner; }
};

using Polygon = std::vector<Vec2>;

Polygon below(const Polygon& polygon, const Cut& cut) {
    std::vector<int> signs;
    for (const Vec2 corner : polygon) signs.push_back(cut.height(corner) > 0 ? 1 : -1);
    Polygon above, kept;
    split(polygon, signs, cut, above, kept);
    return kept;
}

struct Tile {
    Polygon own, lapped;

    // The laps of two sides that are nearly parallel meet far away, where rounding would lay them bare.
    [[nodiscard]] Polygon blunted(Vec2 centre, double lap) const {
        Polygon kept = lapped;
        for (const Vec2 tip : lapped) {
            const Vec2 way = (tip - centre) * (1 / greater(length(tip - centre), 1e-9));
            double reach = dot(way, centre);
            for (const Vec2 corner : own) reach = greater(reach, dot(way, corner));
            if (lap > 0 && dot(way, tip) > reach + 2 * lap) kept = below(kept, {way, reach + lap});
        }
        return kept;
    }

    // The first lies below the cut.
    [[nodiscard]] std::array<Tile, 2> halves(const Cut& cut, double lap) const {
        const Cut opposite{cut.normal * -1, -cut.offset};
        return {{{below(own, cut), below(lapped, {cut.normal, cut.offset + lap})},
                 {below(own, opposite), below(lapped, opposite)}}};
    }
};

// Works in units of samples, of which a square has two by two.
class MosaicLayer {
  public:
    MosaicLayer(Job& job, std::span<const Vec2> origins, std::span<const std::array<Vec3, 4>> corners,
                double lap)
        : job_(job), origins_(origins), corners_(corners), lap_(lap) {}

    Mosaic lay() {
        assert(std::ranges::is_sorted(origins_, comes_before));
        std::vector<Sample> samples;
        samples.reserve(4 * origins_.size());
        Vec2 low = origins_[0], high = low;
        for (size_t square = 0; square < origins_.size(); ++square) {
            low = min(low, origins_[square]), high = max(high, origins_[square]);
            for (const Vec2 place : {Vec2{0.25, 0.25}, {0.75, 0.25}, {0.25, 0.75}, {0.75, 0.75}})
                samples.push_back(sample_of(origins_[square], corners_[square], place));
        }
        const double margin = 2 + lap_;  // For a sharp corner of the region, which may miss its square.
        low = low * 2 - Vec2{margin, margin}, high = high * 2 + Vec2{2 + margin, 2 + margin};
        last_ = low;
        const Polygon box{low, {high.x, low.y}, high, {low.x, high.y}};
        divide(samples, {box, box});
        return std::move(mosaic_);
    }

  private:
    static bool comes_before(Vec2 a, Vec2 b) { return std::pair(a.y, a.x) < std::pair(b.y, b.x); }

    static Sample sample_of(Vec2 origin, const std::array<Vec3, 4>& corners, Vec2 place) {
        const auto [a, b, c, d] = corners;
        const Vec3 twist = a - b - c + d, down = c - a + twist * place.x;
        const Vec3 along_x = (b - a + twist * place.y) * (255.0 / 2), along_y = down * (255.0 / 2);
        const Symmetric metric{dot(along_x, along_x), dot(along_x, along_y), dot(along_y, along_y)};
        // The slope is between that of the steepest channel and the length of all three.
        const double steepest = length(Vec2{largest(abs(along_x)), largest(abs(along_y))});
        const double whole = std::sqrt(metric.xx + metric.yy), slope = std::sqrt(whole * steepest);
        const double wanted = std::clamp(kStepAtUnitSlope * std::sqrt(slope), kLeastStep, kMostStep);
        const double step = greater(wanted, kNarrowest * slope) * (slope > 0 ? whole / slope : 1);
        const Vec3 color = a + (b - a) * place.x + down * place.y;
        return {(origin + place) * 2, color, metric * (1 / (step * step)), step / 255};
    }

    [[nodiscard]] std::optional<Sample> sample_at(Vec2 point) const {
        const Vec2 origin{std::floor(point.x / 2), std::floor(point.y / 2)};
        const auto found = std::ranges::lower_bound(origins_, origin, comes_before);
        if (found == origins_.end() || *found != origin) return std::nullopt;
        return sample_of(origin, corners_[found - origins_.begin()], point * 0.5 - origin);
    }

    void divide(std::span<Sample> samples, const Tile& tile) {
        Moments moments;
        Vec3 color{};
        for (const Sample& sample : samples) moments.add(sample), color = color + sample.color;
        color = color * (1 / moments.count);
        if (!is_even(samples, color)) {
            Cut cut = best_cut(samples, moments);
            const auto is_below = [&](const Sample& sample) { return cut.height(sample.point) < 0; };
            // A few samples far from the rest can push the cut past them all.
            if (std::ranges::none_of(samples, is_below)) cut.offset = dot(cut.normal, moments.centre());
            if (cut.height(last_) > 0) cut = {cut.normal * -1, -cut.offset};  // Short moves compress well.
            const auto count =
                static_cast<size_t>(std::ranges::partition(samples, is_below).begin() - samples.begin());
            if (count > 0 && count < samples.size()) {
                const auto [first, second] = tile.halves(cut, lap_);
                divide(samples.first(count), first);
                divide(samples.subspan(count), second);
                return;
            }
        }
        if (cut_off_tip(samples, tile, moments.centre(), color)) return;
        const Polygon polygon = tile.blunted(moments.centre(), lap_);
        if (polygon.size() < 3) return;
        for (const Vec2 corner : polygon) mosaic_.tiles.points.push_back(corner * 0.5);
        mosaic_.tiles.close(0);
        mosaic_.colors.push_back(color);
        last_ = moments.centre();
        if (mosaic_.colors.size() % 1024 == 0) job_.poll();
    }

    // A thin tip can run between the samples, far into other colours. It then gets a sample of its own.
    bool cut_off_tip(std::span<Sample> samples, const Tile& tile, Vec2 centre, Vec3 color) {
        for (const Vec2 corner : tile.own) {
            const double distance = length(corner - centre);
            if (distance <= kProbe) continue;
            const Vec2 way = (corner - centre) * (1 / distance);
            double reach = 0;
            for (const Sample& sample : samples) reach = greater(reach, dot(sample.point - centre, way));
            for (int probe = 1; reach + probe * kProbe < distance; ++probe) {
                const double along = reach + probe * kProbe;
                std::optional<Sample> found = sample_at(centre + way * along);
                if (!found || length(found->color - color) <= kTipError * found->step) continue;
                const auto [near, far] = tile.halves({way, dot(way, centre) + along - kProbe / 2}, lap_);
                divide(samples, near);
                divide({&*found, 1}, far);
                return true;
            }
        }
        return false;
    }

    static bool is_even(std::span<const Sample> samples, Vec3 mean) {
        double sum = 0;
        for (const Sample& sample : samples) {
            const double error = dot(sample.color - mean, sample.color - mean) / (sample.step * sample.step);
            if (error > kWorstError * kWorstError) return false;
            sum += error;
        }
        return sum <= kMeanError * kMeanError * static_cast<double>(samples.size());
    }

    // Leaves a whole number of tiles to either side.
    static Cut cut_across(const Moments& moments, Vec2 normal, double tiles) {
        const double count = greater(std::round(tiles), 2),
                     width = std::sqrt(dot(normal, moments.spread() * normal));
        return {normal, dot(normal, moments.centre()) + width * (std::floor(count / 2) / count - 0.5)};
    }

    static Cut best_cut(std::span<const Sample> samples, const Moments& moments) {
        const Extent extent = moments.extent();
        Cut best = cut_across(moments, extent.normal, extent.major);
        if (extent.minor < 1) return best;
        // Directions are evenly spread once the samples are stretched to be round.
        const Symmetric widths = moments.spread();
        const Vec2 way = widths * extent.normal, other{-way.y, way.x};
        const Vec2 first = extent.normal * (1 / std::sqrt(dot(extent.normal, way))),
                   second = other * (1 / std::sqrt(dot(other, widths * other)));
        double fewest = std::numeric_limits<double>::infinity();
        for (int turn = 0; turn < kWays; ++turn) {
            const double cosine = std::cos(std::numbers::pi * turn / kWays),
                         sine = std::sin(std::numbers::pi * turn / kWays);
            const Vec2 normal = first * cosine + second * sine;
            const Cut cut = cut_across(moments, normal * (1 / length(normal)),
                                       std::hypot(extent.major * cosine, extent.minor * sine));
            std::array<Moments, 2> sides;
            for (size_t place = 0; place < samples.size(); place += 1 + samples.size() / kTried)
                sides[cut.height(samples[place].point) < 0 ? 0 : 1].add(samples[place]);
            if (sides[0].count == 0 || sides[1].count == 0) continue;
            const double tiles = sides[0].extent().tiles() + sides[1].extent().tiles();
            if (tiles < fewest) fewest = tiles, best = cut;
        }
        return best;
    }

    Job& job_;
    std::span<const Vec2> origins_;
    std::span<const std::array<Vec3, 4>> corners_;
    double lap_;
    Vec2 last_{};
    Mosaic mosaic_;
};

}  // namespace

Mosaic lay_mosaic(Job& job, std::span<const Vec2> origins, std::span<const std::array<Vec3, 4>> corners,
                  double lap) {
    return origins.empty() ? Mosaic{} : MosaicLayer(job, origins, corners, 2 * lap).lay();
}

}  // namespace planecut::contours
