// The marks that meet each cell of a grid, from the back, and which of them is over which.
#pragma once

#include <bit>
#include <vector>

#include "base/job.hpp"
#include "lines/marks.hpp"

namespace planecut {

struct MarkCells {
    static constexpr int32_t kWindow = 16;

    struct Entry {
        int32_t mark, cell;
        float depth;
        // A bit for each entry within the window: those under it, over it, and more than touching or grazing
        // it.
        uint32_t under = 0, over = 0, firm = 0;
    };

    MarkCells(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys);

    [[nodiscard]] int32_t size() const { return static_cast<int32_t>(starts.size()) - 1; }
    [[nodiscard]] std::span<const int32_t> places_of(int32_t mark) const {
        return std::span(places_).subspan(firsts_[mark], firsts_[mark + 1] - firsts_[mark]);
    }
    // The place of the entry that the lowest of these bits stands for.
    static int32_t neighbour(int32_t place, uint32_t bits) {
        const int bit = std::countr_zero(bits);
        return place + bit - kWindow + (bit < kWindow ? 0 : 1);
    }

    // An entry is over all that are more than this many before it. Dots alone need no more than that.
    int32_t window;
    std::vector<int32_t> from_back;  // All marks, layer by layer.
    std::vector<Entry> entries;
    std::vector<int32_t> starts;  // Of each cell's entries. Each layer has cells of its own.

  private:
    void fill(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys,
              std::span<const InkBox> boxes);
    void compare(int32_t cell, std::span<const Mark> marks, std::span<const MarkKeys> keys,
                 std::span<const InkBox> boxes);

    std::vector<int32_t> firsts_, places_;
};

}  // namespace planecut
