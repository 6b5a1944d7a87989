// Merging regions that abut but do not overlap.
//
// An edge that two regions share appears once in each direction, and the two cancel. Edges left without such
// a twin are welded at their ends and split where other edges end on them, and then cancel again. Each step
// keeps every vertex with as many edges arriving as leaving, so what remains always closes into rings.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/index_table.hpp"
#include "screen/rings.hpp"
#include "screen/site_tree.hpp"

namespace planecut {

class RingMerger {
  public:
    // As `straight`: every vertex stays, and an edge gets one wherever another ends on it.
    static constexpr double kKeepJunctions = -1;

    // Gaps up to `gap` wide close, and a vertex within `straight` of the line past it is left out.
    RingMerger(Job& job, double gap, double straight) : job_(job), gap_(gap), straight_(straight) {}

    void load(const RingsView& rings);
    // Adds to `lengths[label]` how much of the outline each label has.
    void measure_outline(std::span<double> lengths) const;
    // Appends the boundary of everything loaded. Rings may touch, and never cross.
    void trace_outline(int32_t label, Rings& out);
    // Appends the boundary of each label's regions, by ascending label.
    void trace_regions(Rings& out);

  private:
    struct Edge {
        int32_t from, to;
        int32_t label, across;  // The labels on its two sides; `across` is kNone while it has no twin.
        int32_t origin;         // Shared by the parts of a split edge.
        int32_t next;           // While tracing: another edge that leaves `from`.
    };

    void pair_twins();
    void weld_loose_ends();
    void split_at_junctions();
    void trace(std::span<const int32_t> edges, int32_t label, double thinnest, Rings& out);
    int32_t take_successor(int32_t edge);
    void emit_ring(int32_t label, double thinnest, Rings& out);

    Job& job_;
    double gap_, straight_;
    Buffer<Vec2> vertices_, corners_;
    std::vector<Edge> edges_;
    std::vector<int32_t> loose_, ring_, leaving_, welded_;
    IndexTable table_;
    SiteTree ends_;
};

}  // namespace planecut
