// Paths on foot. The links of the graph are walked by the walker itself, so it can follow what is found.
//
// A lattice lies over the ground, with a node on each storey of a cell. A node is where the walker gets to
// when it heads for the cell's middle. Cells are narrower than the walker, so a row of them leads through any
// door, and the jambs deflect the walker into it. A* walks a link only when it is the best one left (Dellin
// and Srinivasa's lazy search), and the map keeps what it learns.
#pragma once

#include <functional>
#include <map>

#include "motion/walker.hpp"

namespace planecut::motion {

class GroundMap {
  public:
    GroundMap(Gait gait, double height, double spacing);

    // The centres along a path between two places on the ground; none if there is no path. The tree must be
    // the same in every call. `poll` is given the number of nodes now and then, and may throw.
    std::vector<Vec3> path(const bsp::Tree& tree, Vec3 start, Vec3 goal,
                           const std::function<void(size_t)>& poll);

  private:
    class Scout;
    using Cell = std::array<int64_t, 2>;
    static constexpr int32_t kUntried = -2;

    struct Node {
        Vec3 centre;
        Cell cell;
        int32_t column;
        std::array<int32_t, 8> links;  // A node, kNone or kUntried.
    };
    // The nodes of one cell, and the columns round it.
    struct Column {
        std::vector<int32_t> nodes;
        std::array<int32_t, 8> neighbours;
    };

    [[nodiscard]] Cell cell_of(Vec3 point) const;
    [[nodiscard]] Vec3 middle_of(Cell cell) const;
    int32_t column_of(Cell cell);
    int32_t column_beside(int32_t node, int way);
    // The node that a walk from a place toward a cell ends at, or kNone.
    int32_t enter(Scout& scout, Vec3 from, Cell cell, bool straight = false);
    std::vector<int32_t> search(Scout& scout, Vec3 start, Vec3 goal, const std::function<void(size_t)>& poll);

    Gait gait_;
    double height_, spacing_;
    std::array<Vec3, 2> axes_;
    std::vector<Node> nodes_;
    std::vector<Column> columns_;
    std::map<Cell, int32_t> column_numbers_;
};

}  // namespace planecut::motion
