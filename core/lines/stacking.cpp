#include "lines/stacking.hpp"

#include <bit>
#include <deque>
#include <queue>
#include <utility>
#include <vector>

#include "lines/mark_cells.hpp"

namespace planecut {
namespace {

constexpr size_t kLongestWalk = 32;

class Stacker {
  public:
    Stacker(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys)
        : job_(job), marks_(marks), keys_(keys), cells_(job, marks, keys), states_(marks.size()) {
        for (int32_t cell = 0; cell < cells_.size(); ++cell) {
            const int32_t begin = cells_.starts[cell];
            fronts_.push_back({begin, {}});
            for (int32_t place = begin; place < cells_.starts[cell + 1]; ++place) {
                const MarkCells::Entry& entry = cells_.entries[place];
                states_[entry.mark].waits +=
                    std::popcount(entry.under) + (place - begin > cells_.window ? 1 : 0);
            }
        }
    }

    Buffer<int64_t> run() {
        for (int32_t mark = 0; mark < std::ssize(marks_); ++mark) {
            if (states_[mark].waits == 0) set_free(mark);
        }
        for (const int32_t mark : cells_.from_back) {
            while (!is_placed(mark)) {
                if (++steps_ % 1024 == 0) job_.poll();
                if (!place_best_run()) set_free(weakest_behind(mark));
            }
        }
        Buffer<int64_t> levels(marks_.size());
        std::ranges::transform(states_, levels.begin(), [](const State& state) { return state.top.level; });
        return levels;
    }

  private:
    enum class Status : uint8_t { kWaiting, kFree, kPlaced };
    // A moment in the painting.
    struct Top {
        int64_t level = 0, turn = 0;

        auto operator<=>(const Top&) const = default;
    };
    struct State {
        Top top;  // The latest of those under it, and at last its own.
        int32_t waits = 0;
        int32_t other_end = 0;  // If it ends a free run.
        Status status = Status::kWaiting;
    };
    // A free run that would cut its line at one end or both.
    struct PartialRun {
        int32_t length_per_cut, first, last;

        auto operator<=>(const PartialRun&) const = default;
    };
    // A cell's first entry without a level, and the latest of those before it.
    struct Front {
        int32_t place;
        Top top;
    };

    [[nodiscard]] bool is_placed(int32_t mark) const { return states_[mark].status == Status::kPlaced; }
    // Whether the line goes on from a mark, by a step of 1 or -1, to one of this status.
    [[nodiscard]] bool goes_on(int32_t mark, int32_t step, Status status) const {
        const int32_t later = std::max(mark, mark + step);
        return later > 0 && later < std::ssize(keys_) && keys_[later].follows != 0 &&
               states_[mark + step].status == status;
    }

    void set_free(int32_t mark) {
        states_[mark].status = Status::kFree;
        const int32_t first = goes_on(mark, -1, Status::kFree) ? states_[mark - 1].other_end : mark,
                      last = goes_on(mark, 1, Status::kFree) ? states_[mark + 1].other_end : mark;
        states_[first].other_end = last, states_[last].other_end = first;
        const int splits =
            (goes_on(first, -1, Status::kWaiting) ? 1 : 0) + (goes_on(last, 1, Status::kWaiting) ? 1 : 0);
        if (splits == 0) {
            whole_.push_back(first);
        } else {
            partial_.push({2 * (last - first + 1) / splits, first, last});
        }
    }

    bool place_best_run() {
        if (!whole_.empty()) {
            place(whole_.front(), states_[whole_.front()].other_end);
            whole_.pop_front();
            return true;
        }
        while (!partial_.empty()) {
            const auto [length_per_cut, first, last] = partial_.top();
            partial_.pop();
            if (is_placed(first) || goes_on(first, -1, Status::kFree) || goes_on(last, 1, Status::kFree))
                continue;
            place(first, last);
            return true;
        }
        return false;
    }

    void place(int32_t first, int32_t last) {
        const int64_t turn = keys_[first].turn;
        int64_t least = 0;
        for (int32_t mark = first; mark <= last; ++mark)
            least = std::max(least, states_[mark].top.level + (turn < states_[mark].top.turn ? 1 : 0));
        const auto joins = [&](int32_t end, int32_t step) {
            return goes_on(end, step, Status::kPlaced) && states_[end + step].top.level >= least;
        };
        const Top top{joins(first, -1) ? states_[first - 1].top.level
                      : joins(last, 1) ? states_[last + 1].top.level
                                       : least,
                      turn};
        for (int32_t mark = first; mark <= last; ++mark)
            states_[mark].status = Status::kPlaced, states_[mark].top = top;
        for (int32_t mark = first; mark <= last; ++mark) {
            for (const int32_t place : cells_.places_of(mark)) {
                for (uint32_t over = cells_.entries[place].over; over != 0; over &= over - 1)
                    release(MarkCells::neighbour(place, over), top);
                advance(cells_.entries[place].cell);
            }
        }
    }

    void advance(int32_t cell) {
        const int32_t end = cells_.starts[cell + 1];
        for (auto& [place, top] = fronts_[cell]; place < end && is_placed(cells_.entries[place].mark);
             ++place) {
            top = std::max(top, states_[cells_.entries[place].mark].top);
            if (place + cells_.window + 1 < end) release(place + cells_.window + 1, top);
        }
    }

    void release(int32_t place, Top top) {
        State& state = states_[cells_.entries[place].mark];
        if (state.status != Status::kWaiting) return;
        state.top = std::max(state.top, top);
        if (--state.waits == 0) set_free(cells_.entries[place].mark);
    }

    // What a mark waits for that is farthest behind it, and how far: nothing if they only touch or graze.
    [[nodiscard]] std::pair<double, int32_t> firmest_under(int32_t mark) const {
        std::pair<double, int32_t> firmest{-1, mark};
        for (const int32_t place : cells_.places_of(mark)) {
            const MarkCells::Entry& entry = cells_.entries[place];
            const auto offer = [&](int32_t other, bool is_firm) {
                const MarkCells::Entry& under = cells_.entries[other];
                if (!is_placed(under.mark))
                    firmest =
                        std::max(firmest, {is_firm ? std::abs(under.depth - entry.depth) : 0, under.mark});
            };
            for (uint32_t under = entry.under; under != 0; under &= under - 1)
                offer(MarkCells::neighbour(place, under), (under & -under & entry.firm) != 0);
            if (place - fronts_[entry.cell].place > cells_.window) offer(fronts_[entry.cell].place, true);
        }
        return firmest;
    }

    // When all wait for one another: the mark of a cycle that does the least harm by going first.
    int32_t weakest_behind(int32_t mark) {
        walk_.clear();
        auto cycle = walk_.end();
        while (cycle == walk_.end() && walk_.size() < kLongestWalk) {
            const auto [gap, under] = firmest_under(mark);
            walk_.emplace_back(gap, std::exchange(mark, under));
            cycle = std::ranges::find(walk_, mark, &std::pair<double, int32_t>::second);
        }
        return std::min_element(cycle == walk_.end() ? walk_.begin() : cycle, walk_.end())->second;
    }

    Job& job_;
    std::span<const Mark> marks_;
    std::span<const MarkKeys> keys_;
    MarkCells cells_;
    std::vector<State> states_;
    std::vector<Front> fronts_;
    std::deque<int32_t> whole_;  // The first marks of free runs that cannot grow.
    std::priority_queue<PartialRun> partial_;
    std::vector<std::pair<double, int32_t>> walk_;
    size_t steps_ = 0;
};

}  // namespace

Buffer<int64_t> stacked_levels(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys) {
    return marks.empty() ? Buffer<int64_t>() : Stacker(job, marks, keys).run();
}

}  // namespace planecut
