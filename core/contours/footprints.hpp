// The nodes of a lattice that a patch needs: the corners of the cells that it shows in.
#pragma once

#include <algorithm>
#include <utility>

#include "contours/lattice.hpp"
#include "contours/patches.hpp"

namespace planecut::contours {

class Footprints {
  public:
    Footprints(const Lattice& lattice, const Patches& patches) : lattice_(lattice), patches_(patches) {}

    // The columns of some cells in a row.
    struct Cells {
        int first = std::numeric_limits<int>::max(), last = -2;
    };

    // Calls `visit(column, row, covers)`, as for a `ChartNode`.
    template <class Visit>
    void for_each_node(int32_t patch, const Visit& visit) {
        for_each_row(patch, [&](int row, Cells above, Cells below) {
            const int last = std::max(above.last, below.last) + 1;
            for (int column = std::min(above.first, below.first); column <= last; ++column)
                visit(column, row, column >= below.first && column <= below.last);
        });
    }

    // Calls `visit(row, above, below)` for rows of nodes. A patch is taken to show in all cells from its
    // first to its last: it lies behind whatever hides some.
    template <class Visit>
    void for_each_row(int32_t patch, const Visit& visit) {
        top_ = lattice_.rows, bottom_ = 0;
        for (int32_t ring = patches_[patch].ring; ring != kNone; ring = patches_.next_rings[ring]) {
            Vec2 from = lattice_.to_cells(patches_.rings[ring].back());
            for (const Vec2 point : patches_.rings[ring]) {
                const Vec2 to = lattice_.to_cells(point);
                add_edge(from.y < to.y ? from : to, from.y < to.y ? to : from);
                from = to;
            }
        }
        Cells above;
        for (int row = top_; row <= bottom_ + 1; ++row) {
            const Cells below = std::exchange(rows_[row], {});
            visit(row, above, below);
            above = below;
        }
    }

  private:
    void add_edge(Vec2 upper, Vec2 lower) {
        const auto first = static_cast<int>(upper.y), last = static_cast<int>(lower.y);
        top_ = std::min(top_, first), bottom_ = std::max(bottom_, last);
        const double slope = first == last ? 0 : (lower.x - upper.x) / (lower.y - upper.y);
        auto enters = static_cast<int>(upper.x);
        for (int row = first; row <= last; ++row) {
            const auto leaves =
                static_cast<int>(row == last ? lower.x : upper.x + slope * (row + 1 - upper.y));
            rows_[row] = {std::min({rows_[row].first, enters, leaves}),
                          std::max({rows_[row].last, enters, leaves})};
            enters = leaves;
        }
    }

    const Lattice& lattice_;
    const Patches& patches_;
    std::vector<Cells> rows_ = std::vector<Cells>(lattice_.rows);
    int top_ = 0, bottom_ = 0;
};

}  // namespace planecut::contours
