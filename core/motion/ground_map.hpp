// Paths on foot. The links of the graph are walked by the walker itself, so it can follow what is found.
//
// A lattice lies over the ground, with a node on each storey of a cell. A node is where the walker gets to
// when it heads for the cell's middle. Cells are narrower than the walker, so a row of them leads through any
// door, and the jambs deflect the walker into it. A* walks a link when it first needs it, and the map keeps
// what it learns. Most links are level runs, which serve both ways; four of them round a square vouch for its
// diagonals.
#pragma once

#include <functional>
#include <unordered_map>

#include "motion/trial_walker.hpp"

namespace planecut::motion {

class GroundMap {
  public:
    GroundMap(Gait gait, double height, double spacing);

    // The centres along a path between two places on the ground; none if there is no path. The tree must be
    // the same in every call. `poll` is given the number of nodes now and then, and may throw.
    std::vector<Vec3> path(const bsp::Tree& tree, Vec3 start, Vec3 goal,
                           const std::function<void(size_t)>& poll);

  private:
    using Cell = std::array<int64_t, 2>;
    static constexpr int32_t kUntried = -2;

    struct Node {
        Vec3 centre;
        Cell cell;
        int32_t column;
        std::array<int32_t, 8> links;  // A node, kNone or kUntried.
        std::array<float, 8> lengths;
        uint8_t runs;   // A bit for each link that is a level run from middle to middle.
        bool is_plain;  // Whether such a run ends here.
    };
    // The nodes of one cell, and the columns round it.
    struct Column {
        std::vector<int32_t> nodes;
        std::array<int32_t, 8> neighbours;
    };
    struct Entry {
        int32_t node = kNone;
        bool is_run = false;
    };
    struct CellHash {
        size_t operator()(Cell cell) const { return hash_pair(cell[0], cell[1]); }
    };

    [[nodiscard]] Cell cell_of(Vec3 point) const;
    [[nodiscard]] Vec3 middle_of(Cell cell) const;
    int32_t column_of(Cell cell);
    int32_t column_beside(int32_t node, int way);
    // Where a walk from a place toward a cell ends.
    Entry enter(TrialWalker& walker, Vec3 from, Cell cell, bool straight = false);
    // The node that a link leads to, or kNone.
    int32_t follow(TrialWalker& walker, int32_t node, int way);
    // The same, if it is a level run.
    int32_t run(TrialWalker& walker, int32_t node, int way);
    void join(int32_t node, int way, Entry entry);
    std::vector<int32_t> search(TrialWalker& walker, Vec3 start, Vec3 goal,
                                const std::function<void(size_t)>& poll);
    // The places on a walk from the start through these nodes to the goal.
    std::vector<Vec3> retrace(TrialWalker& walker, Vec3 start, std::span<const int32_t> route, Vec3 goal);

    Gait gait_;
    double height_, spacing_;
    std::array<Vec3, 2> axes_;
    std::vector<Node> nodes_;
    std::vector<Column> columns_;
    std::unordered_map<Cell, int32_t, CellHash> column_numbers_;
};

}  // namespace planecut::motion
