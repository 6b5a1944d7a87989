#include "bsp/piece.hpp"

#include <cassert>

#include "base/job.hpp"

namespace planecut::bsp {
namespace {

// A sum of doubles without rounding, as parts that do not overlap, smallest first (Shewchuk 1997).
class ExactSum {
  public:
    void add_product(double a, double b, double c) {
        const double rounded = a * b;
        for (const double part : {std::fma(a, b, -rounded), rounded}) {
            add(std::fma(part, c, -(part * c)));
            add(part * c);
        }
    }

    [[nodiscard]] int sign() const { return size_ == 0 ? 0 : parts_[size_ - 1] > 0 ? 1 : -1; }

  private:
    void add(double value) {
        if (value == 0) return;
        size_t kept = 0;
        for (size_t part = 0; part < size_; ++part) {
            const double sum = value + parts_[part], taken = sum - value;
            const double error = (value - (sum - taken)) + (parts_[part] - taken);
            if (error != 0) parts_[kept++] = error;
            value = sum;
        }
        if (value != 0) parts_[kept++] = value;
        size_ = kept;
    }

    std::array<double, 24> parts_{};  // Six products of four parts each.
    size_t size_ = 0;
};

// Scaled by a power of two, which is exact, so that products neither overflow nor vanish.
Vec3 near_one(Vec3 vector) {
    constexpr uint64_t kExponent = uint64_t{0x7FF} << 52U, kTwiceBias = uint64_t{2046} << 52U;
    return vector *
           std::bit_cast<double>(kTwiceBias - (std::bit_cast<uint64_t>(largest(abs(vector))) & kExponent));
}

// Measured from the nearest vertex, so that a coordinate which all three share stays as it is.
Vec3 point_at(const Triangle& triangle, Vec3 weights) {
    const int base = longest_axis(weights), next = (base + 1) % 3, last = (base + 2) % 3;
    const double total = weights.x + weights.y + weights.z;
    return triangle[base] + ((triangle[next] - triangle[base]) * (weights[next] / total) +
                             (triangle[last] - triangle[base]) * (weights[last] / total));
}

struct BarycentricKnife {
    const Triangle* triangle;
    Vec3 line;

    [[nodiscard]] Corner crossing(const Corner& from, const Corner& /*to*/) const {
        return {point_at(*triangle, abs(precise_cross(from.edge, line))), from.edge};
    }
    [[nodiscard]] Corner along(const Corner& corner, int sign) const { return {corner.point, line * sign}; }
};

}  // namespace

Vec3 unit_cross(Vec3 a, Vec3 b) {
    const Vec3 normal = near_one(precise_cross(near_one(a), near_one(b)));
    const double size = length(normal);
    return size == 0 ? normal : Vec3{normal.x / size, normal.y / size, normal.z / size};
}

int determinant_sign(Vec3 a, Vec3 b, Vec3 c) {
    // The cross product is off by two roundings and the dot product by three more.
    const Vec3 minors = precise_cross(a, b);
    const double value = dot(minors, c);
    if (std::abs(value) > 0x1p-50 * dot(abs(minors), abs(c))) return value > 0 ? 1 : -1;
    ExactSum sum;
    for (int axis = 0; axis < 3; ++axis) {
        sum.add_product(a[axis], b[(axis + 1) % 3], c[(axis + 2) % 3]);
        sum.add_product(-a[axis], b[(axis + 2) % 3], c[(axis + 1) % 3]);
    }
    return sum.sign();
}

Piece PiecePool::add(Piece piece, std::span<const Corner> corners) {
    if (corners_.size() + corners.size() > INT32_MAX) throw LimitExceeded("corners");
    piece.first = static_cast<int32_t>(corners_.size());
    piece.count = static_cast<int32_t>(corners.size());
    corners_.insert(corners_.end(), corners.begin(), corners.end());
    return piece;
}

Piece PiecePool::add_whole(int32_t triangle, int corners, const Allowance& allowance) {
    const auto [a, b, c] = triangles_[triangle];
    const std::array<Corner, 3> whole{{{a, {0, 0, 1}}, {b, {1, 0, 0}}, {c, {0, 1, 0}}}};
    return add({triangle, 0, 0, allowance}, std::span(whole).first(corners));
}

Piece PiecePool::add_copy(const PiecePool& other, Piece piece) { return add(piece, other.corners_of(piece)); }

std::pair<Piece, Piece> PiecePool::cut(const Piece& piece, const Knife& knife) {
    if (piece.count == 2) return cut_segment(piece, knife);
    const Triangle& triangle = triangle_of(piece);
    const double thickness = thickness_for(piece, knife), sure = thickness + rounding_of(triangle);
    const auto settled = [&](Vec3 vertex) {
        const double height = knife.plane.height(vertex);
        return std::abs(height) > thickness ? height : 0;
    };
    const Vec3 line = near_one({settled(triangle[0]), settled(triangle[1]), settled(triangle[2])});

    const auto corners = corners_of(piece);
    unsigned sides = kNeither;
    signs_.clear();
    const Corner* previous = &corners.back();
    for (const Corner& corner : corners) {
        const double height = knife.plane.height(corner.point);
        signs_.push_back(height > sure    ? 1
                         : height < -sure ? -1
                                          : determinant_sign(previous->edge, corner.edge, line));
        sides |= reach_of(signs_.back());
        previous = &corner;
    }
    if (sides != kBoth) return sides == kNegative ? std::pair(Piece{}, piece) : std::pair(piece, Piece{});
    front_.clear();
    back_.clear();
    split(corners, signs_, BarycentricKnife{&triangle, line}, front_, back_);
    // A line crosses a convex polygon twice.
    assert(front_.size() >= 3 && back_.size() >= 3 && front_.size() + back_.size() <= corners.size() + 4);
    return {add(piece, front_), add(piece, back_)};
}

std::pair<Piece, Piece> PiecePool::cut_segment(const Piece& piece, const Knife& knife) {
    const Triangle& whole = triangle_of(piece);
    const Corner start = corners_of(piece)[0], end = corners_of(piece)[1];
    const Vec3 weights = abs({knife.plane.height(whole[1]), knife.plane.height(whole[0]), 0});
    const Corner middle{point_at(whole, weights), {1, -1, 0}};
    const Piece first = add(piece, std::array{start, middle}), second = add(piece, std::array{middle, end});
    return knife.plane.height(start.point) > 0 ? std::pair(first, second) : std::pair(second, first);
}

}  // namespace planecut::bsp
