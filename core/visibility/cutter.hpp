// Cutting from a facet all that opaque facets hide.
//
// Coplanarity within a tolerance is not transitive, so "the later one wins" alone could hide three faces
// behind each other and leave a hole. The rule is: of the facets that nothing is strictly in front of, the
// last wins. So a later coplanar facet is put on trial, and takes a piece only where nothing is in front of
// it in turn.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "visibility/occluders.hpp"
#include "visibility/sheet_walk.hpp"

namespace planecut {

// A fixed shuffle of the facets. Cuts taken in this order divide a piece evenly, as in quicksort.
inline uint32_t shuffled(int32_t facet) { return static_cast<uint32_t>(facet) * 0x9E3779B1U; }

class Cutter {
  public:
    Cutter(Job& job, const ScreenMesh& mesh, const Occluders& occluders)
        : job_(job), mesh_(mesh), occluders_(occluders), walk_(mesh, occluders.bundles) {}

    // The quick answer for most facets: whether nothing at all hides any of it.
    [[nodiscard]] bool is_wholly_visible(int32_t facet);
    // Calls `keep` with each convex piece of this region of the facet that stays visible.
    void cut(int32_t facet, const ScreenPiece& region, const std::function<void(const ScreenPiece&)>& keep);
    // The number of such pieces in all of it, but no more than `most`.
    [[nodiscard]] int32_t count_pieces(int32_t facet, int32_t most);

  private:
    static constexpr int64_t kNoTrials = int64_t{1} << 32U;

    // A facet that hides part of a piece, or is a rival for it.
    struct Obstacle {
        int32_t facet;
        Order order;
        Line depth;  // While it is crossing: positive where it is in front.
    };
    struct Task {
        ScreenPiece piece;
        int32_t subject;    // The facet being cut, or its rival on trial.
        int32_t cover;      // A facet known to overlap the piece and be in front, or kNone.
        int64_t tried;      // Rivals from here up in the shuffle have lost their trials.
        bool listed;        // Whether every obstacle to the piece is in the range below.
        size_t begin, end;  // In `obstacles_`.
    };

    void approach(int32_t facet);
    [[nodiscard]] int32_t next_in_stack(const ScreenPiece& piece) const;
    std::optional<Obstacle> obstacle_to(Task& task);
    [[nodiscard]] bool still_stands(const Task& task, Obstacle& obstacle) const;
    void cut_by_sheet(Task& task, int32_t cover);
    void cut_around(Task& task, int32_t other);
    void hide(Task& task);
    void split_off(Task& task, const Line& knife);

    Job& job_;
    const ScreenMesh& mesh_;
    const Occluders& occluders_;
    BoxTree::Shortlist nearby_{occluders_.opaque};
    SheetWalk walk_;
    std::vector<Task> tasks_;
    std::vector<Obstacle> obstacles_;
    int32_t facet_ = kNone;
    uint32_t searches_ = 0;           // For this facet.
    size_t listed_group_ = SIZE_MAX;  // The one that `nearby_` is for.
};

}  // namespace planecut
