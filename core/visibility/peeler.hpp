// Depth peeling with polygons: cutting a piece wherever the number of translucent faces in front of it
// changes. That number is the piece's layer. Pieces of one layer never overlap, and layers paint from the
// highest to 0.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <vector>

#include "visibility/occluders.hpp"

namespace planecut {

class Peeler {
  public:
    // Whatever is behind `last` of the tree's facets counts as in that layer, and is cut no further.
    Peeler(Job& job, const ScreenMesh& mesh, const BoxTree& tree,
           int32_t last = std::numeric_limits<int32_t>::max())
        : job_(job), mesh_(mesh), tree_(tree), last_(last) {}

    // The quick answer for most facets: their layer, if all of the facet is in one and gets light.
    [[nodiscard]] std::optional<int32_t> layer_of(int32_t facet) const;
    void peel(int32_t facet, const ScreenPiece& piece,
              const std::function<void(const ScreenPiece&, int32_t layer)>& keep);
    // Whether no part of the piece is before the last layer.
    bool is_past_last(int32_t facet, const ScreenPiece& piece);

  private:
    // A translucent facet that may be in front of the piece.
    struct TranslucentOccluder {
        int32_t facet;
        unsigned borders;  // The edges where no other occluder takes over, so that the count changes.
        bool crossing;
        Line depth;  // While it is crossing: positive where it is in front.
        float lateness = 0;
    };
    struct Task {
        ScreenPiece piece;
        size_t begin, end;  // In `translucent_`.
        int32_t layer;
        double transmittance;
    };

    // Until `keep` returns true.
    template <class Keep>
    bool find_pieces(int32_t facet, const ScreenPiece& piece, const Keep& keep);
    void gather(int32_t facet, const ScreenPiece& piece);
    [[nodiscard]] bool is_in_front(int32_t facet, int32_t other) const;
    [[nodiscard]] unsigned borders_of(int32_t facet, int32_t occluder) const;
    // Counts the occluders that cover the whole piece, drops those that miss it, and finds the next cut.
    std::optional<Line> narrow(Task& task);
    // Where sheets shut out all light, an edge within one: only facets that cover the whole piece are
    // counted.
    [[nodiscard]] std::optional<Line> knife_in_the_dark(const Task& task) const;
    void count(Task& task, const TranslucentOccluder& occluder) const;

    Job& job_;
    const ScreenMesh& mesh_;
    const BoxTree& tree_;
    int32_t last_;
    std::vector<TranslucentOccluder> translucent_;
    std::vector<Task> tasks_;
};

// Peeling parts layers only along contours, where no seam shows, but n layers cost it n^2 or more. This
// estimates from a sample of the facets whether its cost stays in step with them and their crossings.
// Throws LimitExceeded if it does, but those would take longer than `most_cuts`.
bool is_worth_peeling(Job& job, const ScreenMesh& mesh, const Occluders& occluders, int64_t most_cuts);

}  // namespace planecut
