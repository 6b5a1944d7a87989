#include "geometry/monotone.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

namespace planecut {
namespace {

constexpr double kAreaRounding = 1e-10;

struct SweptEdge {
    Vec2 left, right;

    [[nodiscard]] double height_of(Vec2 point) const { return cross(right - left, point - left); }
    // Whether it lies under another that it does not cross.
    bool operator<(const SweptEdge& other) const {
        const auto rise = [](const SweptEdge& early, const SweptEdge& late) {
            const double height = early.height_of(late.left);
            return height != 0 ? height : early.height_of(late.right);
        };
        return std::pair(left.x, left.y) < std::pair(other.left.x, other.left.y) ? rise(*this, other) > 0
                                                                                 : rise(other, *this) < 0;
    }
};

class Triangulator {
  public:
    Triangulator(std::span<const Vec2> points, std::span<const int64_t> ends)
        : points_(points), corners_(points.size()) {
        for (int64_t begin = 0; const int64_t end : ends) add_ring(std::exchange(begin, end), end);
    }

    Buffer<std::array<int64_t, 3>> triangles(Job& job) {
        std::vector<int64_t> order(points_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::sort(order, {}, [&](int64_t corner) { return turn_of(corner); });
        for (size_t step = 1; const int64_t corner : order) {
            if (step++ % 65536 == 0) job.poll();
            if (!pass(corner)) return {};
        }
        if (std::abs(filled_ - area_) > kAreaRounding * area_) return {};
        return std::move(triangles_);
    }

  private:
    struct Chain {
        std::vector<int64_t> corners;
        bool is_upper = false;  // The side of all but the first.
    };
    // Where two stretches have just met, it has the chains of both until the next corner.
    struct Stretch {
        Chain lower, upper;
    };
    using Stretches = std::multimap<SweptEdge, Stretch>;  // By their lower edges.
    struct Corner {
        int64_t before, after;
        Stretches::iterator stretch;  // Over the edge that leaves it, while the sweep is on that.
    };

    [[nodiscard]] std::tuple<double, double, int64_t> turn_of(int64_t corner) const {
        return {points_[corner].x, points_[corner].y, corner};
    }
    [[nodiscard]] double bend(int64_t a, int64_t b, int64_t c) const {
        return cross(points_[b] - points_[a], points_[c] - points_[b]);
    }

    // With the region on its left.
    void add_ring(int64_t begin, int64_t end) {
        double area = 0;
        for (int64_t corner = begin + 2; corner < end; ++corner) area += bend(begin, corner - 1, corner);
        area_ += begin == 0 ? std::abs(area) : -std::abs(area);
        for (int64_t corner = begin; corner < end; ++corner) {
            int64_t before = corner > begin ? corner - 1 : end - 1,
                    after = corner + 1 < end ? corner + 1 : begin;
            if ((area > 0) != (begin == 0)) std::swap(before, after);
            corners_[corner] = {before, after, {}};
        }
    }

    // False if the corner lies outside.
    bool pass(int64_t corner) {
        auto& [before, after, own] = corners_[corner];
        const bool from_left = turn_of(before) < turn_of(corner), to_right = turn_of(corner) < turn_of(after);
        const bool is_reflex = bend(before, corner, after) < 0;
        Chain over{{corner}};  // That of the stretch above the corner.
        if (from_left)
            over = extended(std::move(stretches_.extract(corners_[before].stretch).mapped()), corner, false);
        if (from_left == to_right ? !to_right : is_reflex) {
            const auto above = stretches_.lower_bound({points_[corner], points_[corner]});
            if (above == stretches_.begin()) return false;
            Stretch& under = std::prev(above)->second;
            if (to_right) over = extended({parted(under), {}}, corner, false);
            under = {extended(std::move(under), corner, true), from_left ? over : Chain{}};
        }
        if (to_right)
            own =
                stretches_.emplace(SweptEdge{points_[corner], points_[after]}, Stretch{std::move(over), {}});
        return true;
    }

    // Takes from a stretch the chain for what lies above a corner in its midst.
    static Chain parted(Stretch& stretch) {
        if (!stretch.upper.corners.empty()) return std::exchange(stretch.upper, {});
        Chain last{{stretch.lower.corners.back()}};
        return stretch.lower.is_upper ? last : std::exchange(stretch.lower, last);
    }

    // The stretch's chain after a corner on its upper or lower side.
    Chain extended(Stretch stretch, int64_t corner, bool is_upper) {
        if (!stretch.upper.corners.empty()) {
            if (!is_upper) std::swap(stretch.lower, stretch.upper);
            close(stretch.upper, corner);
        }
        Chain& chain = stretch.lower;
        std::vector<int64_t>& open = chain.corners;
        if (chain.is_upper != is_upper) {
            close(chain, corner);
            open = {open.back()};
        }
        for (; open.size() > 1 && bend(open.end()[-2], open.back(), corner) * (is_upper ? -1 : 1) > 0;
             open.pop_back())
            add_triangle(open.end()[-2], open.back(), corner, is_upper);
        open.push_back(corner);
        return {std::move(open), is_upper};
    }

    // Fills from a chain to a corner that sees all of it.
    void close(const Chain& chain, int64_t corner) {
        for (size_t link = 1; link < chain.corners.size(); ++link)
            add_triangle(chain.corners[link - 1], chain.corners[link], corner, chain.is_upper);
    }

    void add_triangle(int64_t a, int64_t b, int64_t c, bool is_reversed) {
        triangles_.push_back(is_reversed ? std::array{b, a, c} : std::array{a, b, c});
        filled_ += std::abs(bend(a, b, c));
    }

    std::span<const Vec2> points_;
    std::vector<Corner> corners_;
    Stretches stretches_;
    Buffer<std::array<int64_t, 3>> triangles_;
    double area_ = 0, filled_ = 0;  // Both doubled.
};

}  // namespace

Buffer<std::array<int64_t, 3>> swept_triangles(Job& job, std::span<const Vec2> points,
                                               std::span<const int64_t> ends) {
    if (ends.empty() || ends.front() <= 0 || !std::ranges::is_sorted(ends) ||
        ends.back() != std::ssize(points))
        throw std::invalid_argument("the rings must end in order, with the last point");
    if (!std::ranges::all_of(points, [](Vec2 point) { return std::isfinite(point.x + point.y); })) return {};
    return Triangulator(points, ends).triangles(job);
}

}  // namespace planecut
