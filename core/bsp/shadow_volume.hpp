// The shadow volume of one light as a BSP tree (Chin and Feiner 1989).
//
// Every plane passes through the light. Fragments go down the tree nearest first. What arrives in an open
// leaf is lit, and closes the part of that leaf that it covers; what arrives in a closed leaf is in shadow.
#pragma once

#include "bsp/piece.hpp"
#include "bsp/queries.hpp"

namespace planecut::bsp {

// Convex parts of a tree's triangles.
struct LitPieces {
    std::vector<Vec3> points;
    std::vector<int32_t> counts, triangles;
    std::vector<uint8_t> lit;
};

class ShadowVolume {
  public:
    // The tree must be complete and compact. Only triangles with `casts` set stop light.
    ShadowVolume(Job& job, const Tree& tree, const Eye& light, std::span<const uint8_t> casts,
                 int64_t most_cuts);

    LitPieces take_pieces() { return std::move(pieces_); }
    // 1 where no face lies between the point and the light, but for one within `tolerance` of the point.
    [[nodiscard]] std::vector<uint8_t> reaches(Job& job, std::span<const Vec3> points,
                                               double tolerance) const;

  private:
    struct Wedge {
        Knife knife{};  // Of a closed leaf: the plane of its face, with the light in front.
        int32_t front = kNone, back = kNone, parent = kNone;
        bool closed = false;  // Whether every leaf from here down is.
    };
    struct PendingPiece {
        Piece piece;
        int32_t wedge;
        unsigned bounded;  // A bit for each side of the triangle that lies in a plane above.
    };

    [[nodiscard]] Vec3 toward_light(Vec3 point) const { return light_.place - point * light_.weight; }
    int32_t divide(int32_t wedge, const Knife& knife);
    void balance(const Tree& tree);
    void take_node(Job& job, const Tree& tree, const Node& node, std::span<const uint8_t> casts);
    template <class Arrive>
    void send(PiecePool& pool, const Piece& piece, const Arrive& arrive);
    void close(const PiecePool& pool, const PendingPiece& part, const Knife& face);

    Eye light_;
    int64_t spare_cuts_;
    std::vector<Wedge> wedges_{Wedge{}};
    std::vector<PendingPiece> pending_;
    LitPieces pieces_;
};

}  // namespace planecut::bsp
