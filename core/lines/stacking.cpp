#include "lines/stacking.hpp"

#include <algorithm>
#include <vector>

#include "base/index_table.hpp"

namespace planecut {
namespace {

// A value for each cell that is in use. The grid itself may be far larger.
template <class Value>
class SparseGrid {
  public:
    SparseGrid(Job& job, int64_t width) : job_(job), width_(width) { table_.reset(room_); }

    template <class Visit>
    void for_each(const CellRange& range, const Visit& visit) {
        if (++visits_ % 4096 == 0) job_.poll();
        for (int64_t row = 0; row < range.rows; ++row) {
            for (int64_t column = 0; column < range.columns; ++column)
                visit(at(range.first + row * width_ + column));
        }
    }

  private:
    int32_t& slot_of(int64_t cell) {
        return table_.find(hash_pair(cell, 0), [&](int32_t other) { return cells_[other].first == cell; });
    }

    Value& at(int64_t cell) {
        if (cells_.size() == room_) {
            table_.reset(room_ *= 4);
            for (int32_t number = 0; number < std::ssize(cells_); ++number)
                slot_of(cells_[number].first) = number;
        }
        int32_t& slot = slot_of(cell);
        if (slot == kNone) {
            slot = static_cast<int32_t>(cells_.size());
            cells_.emplace_back(cell, Value{});
        }
        return cells_[slot].second;
    }

    Job& job_;
    int64_t width_;
    size_t room_ = 1024, visits_ = 0;
    IndexTable table_;
    std::vector<std::pair<int64_t, Value>> cells_;
};

}  // namespace

Buffer<int32_t> buried_marks(Job& job, const StackedMarks& marks, int64_t depth) {
    SparseGrid<int64_t> counts(job, marks.width);
    Buffer<int32_t> buried(marks.ranges.size());
    for (size_t mark = buried.size(); mark-- > 0;) {
        int64_t fewest = depth;
        counts.for_each(marks.ranges[mark], [&](int64_t& count) { fewest = std::min(fewest, count++); });
        buried[mark] = fewest == depth ? 1 : 0;
    }
    return buried;
}

Buffer<int64_t> risen_levels(Job& job, const StackedMarks& marks, std::span<const int64_t> turns,
                             std::span<const int64_t> least) {
    struct Top {
        int64_t level = 0, turn = 0;
    };
    SparseGrid<Top> tops(job, marks.width);
    Buffer<int64_t> levels(least.begin(), least.end());
    for (size_t mark = 0; mark < levels.size(); ++mark) {
        tops.for_each(marks.ranges[mark], [&](const Top& top) {
            levels[mark] = std::max(levels[mark], top.level + (turns[mark] < top.turn ? 1 : 0));
        });
        tops.for_each(marks.ranges[mark], [&](Top& top) { top = {levels[mark], turns[mark]}; });
    }
    return levels;
}

}  // namespace planecut
