// Choosing the plane that divides a cell.
#pragma once

#include <optional>

#include "bsp/piece.hpp"

namespace planecut::bsp {

enum class Splitter : uint8_t {
    kHybrid,  // Planes that halve a crowded cell, then kBest.
    kRandom,  // A piece that spans its cell, or else the first (Paterson and Yao 1990).
    kBest,    // The cheapest of some pieces' planes (Fuchs, Abram and Grant 1983).
    kGiven,   // The first piece.
    kAxis,    // Axis planes alone.
};

struct Strategy {
    Splitter splitter;
    int32_t candidates;
    double balance;  // A plane costs balance * |front - back| + (1 - balance) * cuts.
    int32_t leaf_size, max_depth;
};

class Chooser {
  public:
    // `planes` has the plane of each triangle from `first` on.
    Chooser(const Strategy& strategy, const PiecePool& pool, std::span<const Plane> planes, int32_t first)
        : strategy_(strategy), pool_(pool), planes_(planes), first_(first) {}

    // A knife that leaves fewer pieces on each side than there are, and the sides that each reaches.
    std::optional<Knife> choose(std::span<const Piece> pieces, int32_t depth, uint64_t seed,
                                std::vector<Reach>& sides);

  private:
    struct Candidate {
        Knife knife{};
        double cost = kInfinity;
        size_t cuts = 0;
    };

    [[nodiscard]] const Plane& plane_of(const Piece& piece) const { return planes_[piece.triangle - first_]; }
    [[nodiscard]] bool spans_cell(const Piece& piece) const;
    [[nodiscard]] Knife along_edge(const Piece& piece, double thickness) const;
    [[nodiscard]] Knife fitted(const Piece& piece, std::span<const Piece> pieces) const;
    [[nodiscard]] std::optional<Knife> refitted(const Knife& knife, std::span<const Piece> pieces) const;
    size_t random_below(size_t count);
    bool consider(const Knife& knife, std::span<const Piece> pieces, size_t most_on_a_side,
                  Candidate& best) const;
    void consider_axes(std::span<const Piece> sample, double share, double thickness, size_t most_on_a_side,
                       Candidate& best);
    std::optional<Knife> halving(std::span<const Piece> pieces);
    size_t cheapest(std::span<const Piece> pieces);
    size_t pick(std::span<const Piece> pieces);

    const Strategy& strategy_;
    const PiecePool& pool_;
    std::span<const Plane> planes_;
    int32_t first_;
    uint64_t state_ = 0;
    std::vector<Piece> sample_;
    std::vector<double> values_;
};

}  // namespace planecut::bsp
