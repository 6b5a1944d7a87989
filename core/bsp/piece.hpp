// Convex parts of triangles, cut by planes with no drift.
//
// A corner is a triple of planes: its triangle's own and two that cut it. Within the triangle a cutting plane
// is the line whose barycentric coefficients are its heights at the three vertices. So a corner is the cross
// product of two such lines, its side of a third is the sign of their determinant, and the pieces of a
// triangle tile it exactly however often they are cut. A vertex within a knife's thickness has height 0: it
// is on the knife for every triangle that shares it.
#pragma once

#include <utility>

#include "base/split.hpp"
#include "bsp/tree.hpp"

namespace planecut::bsp {

// A height is off by a few roundings of the coordinates that it came from. This is 32 of them.
constexpr double kHeightRounding = 0x1p-48;

inline double rounding_of(const Triangle& triangle) {
    return kHeightRounding * largest(max(max(abs(triangle[0]), abs(triangle[1])), abs(triangle[2])));
}

inline double rounding_of(const Aabb& box) { return rounding_of(Triangle{box.low, box.high, box.high}); }

// The unit vector along a x b, or zero.
Vec3 unit_cross(Vec3 a, Vec3 b);

// The exact sign of the determinant with these rows.
int determinant_sign(Vec3 a, Vec3 b, Vec3 c);

// A knife and a piece are coplanar within the gap of base/precision.hpp, but no more than either allows.
struct Allowance {
    double slack, floor, most;

    static Allowance fixed(double distance) { return {distance, 0, distance}; }
};

struct Knife {
    Plane plane;
    Allowance allowance;
};

struct Corner {
    Vec3 point;  // Within a few roundings. It only filters the exact test.
    Vec3 edge;   // The line that leaves here, positive inside. Only a cut has a negative coefficient.
};

struct Piece {
    int32_t triangle, first, count;
    Allowance allowance;
};

// How thick the knife is to this piece.
inline double thickness_for(const Piece& piece, const Knife& knife) {
    return std::fmin(coplanar_gap(piece.allowance, knife.allowance),
                     std::fmin(piece.allowance.most, knife.allowance.most));
}

// Holds the corners of pieces. A piece with two corners is a segment.
class PiecePool {
  public:
    explicit PiecePool(std::span<const Triangle> triangles) : triangles_(triangles) {}

    Piece add_whole(int32_t triangle, int corners, const Allowance& allowance);
    Piece add_copy(const PiecePool& other, Piece piece);
    void reserve(size_t corners) { corners_.reserve(corners); }
    void clear() { corners_.clear(); }
    [[nodiscard]] size_t size() const { return corners_.size(); }

    [[nodiscard]] const Triangle& triangle_of(const Piece& piece) const { return triangles_[piece.triangle]; }
    [[nodiscard]] std::span<const Corner> corners_of(const Piece& piece) const {
        return {corners_.data() + piece.first, static_cast<size_t>(piece.count)};
    }

    [[nodiscard]] Range heights(const Piece& piece, const Plane& plane) const {
        Range found;
        for (const Corner& corner : corners_of(piece)) found.add(plane.height(corner.point));
        return found;
    }

    // The sides that the piece reaches by more than the knife's thickness.
    [[nodiscard]] Reach reach(const Piece& piece, const Knife& knife) const {
        const auto [low, high] = heights(piece, knife.plane);
        const double thickness = thickness_for(piece, knife);
        return static_cast<Reach>((high > thickness ? kPositive : kNeither) |
                                  (low < -thickness ? kNegative : kNeither));
    }

    // The parts in front and behind. One has no corners if the piece only seemed to reach that side.
    std::pair<Piece, Piece> cut(const Piece& piece, const Knife& knife);

  private:
    std::pair<Piece, Piece> cut_segment(const Piece& piece, const Knife& knife);
    Piece add(Piece piece, std::span<const Corner> corners);

    std::span<const Triangle> triangles_;
    std::vector<Corner> corners_, front_, back_;
    std::vector<int> signs_;
};

}  // namespace planecut::bsp
