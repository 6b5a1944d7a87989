#include "lines/mark_cells.hpp"

#include <numeric>
#include <tuple>
#include <utility>

namespace planecut {
namespace {

constexpr double kCellsPerMark = 6;  // On average. Cells grow until this holds.
constexpr double kMostCells = 1024;
constexpr double kParallelSine = 0.05;
constexpr double kLeastCrossing = 0.1;  // At a smaller sine on the page, lines cross too far away to tell.

double side_for(std::span<const InkBox> boxes) {
    // A box meets about area / side^2 + girth / side + 1 cells.
    double area = 0, girth = 0;
    for (const InkBox& box : boxes) {
        area += 4 * (box.half_length + box.half_width) * box.half_width;
        girth += 2 * (box.extents().x + box.extents().y);
    }
    const double spare = (kCellsPerMark - 1) * static_cast<double>(boxes.size());
    return (girth + std::sqrt(girth * girth + 4 * spare * area)) / (2 * spare);
}

// Whether a line meets another's straight line or centre in space, wherever along them the two pieces are.
bool touch(const Mark& line, const Mark& other) {
    const Vec3 offset = other.centre - line.centre, across = cross(line.half, other.half),
               beside = cross(offset, line.half);
    const double reach = greater(line.thickness, other.thickness), own = dot(line.half, line.half);
    if (dot(across, across) <= kParallelSine * kParallelSine * own * dot(other.half, other.half))
        return dot(beside, beside) <= reach * reach * own;
    return dot(offset, across) * dot(offset, across) <= reach * reach * dot(across, across);
}

struct Passage {
    bool is_behind, is_firm;
};

// Of a line and another mark that it overlaps on the page.
Passage passage_of(const Mark& line, const InkBox& own, const Mark& other, const InkBox& theirs,
                   bool is_earlier) {
    const Vec3 across = cross(line.half, other.half);
    const Vec2 offset = theirs.centre - own.centre;
    const double sine = cross(own.along, theirs.along);
    const bool crosses = std::abs(cross(offset, theirs.along)) < own.half_length * std::abs(sine) &&
                         std::abs(cross(offset, own.along)) < theirs.half_length * std::abs(sine);
    const double there = theirs.closest(own.at(own.closest(theirs.centre))),
                 here = own.closest(theirs.at(there));
    const double gap = crosses ? dot(line.centre - other.centre, across) / across.z
                               : line.centre.z + here * line.half.z - other.centre.z - there * other.half.z;
    const double apart = crosses ? 0 : length(own.at(here) - theirs.at(there));
    // How much of the gap may come from the slope of a plane that they both lie in.
    const double doubt = 2 * greater(line.thickness, other.thickness) + kSteepest * apart;
    // Where they touch, dots lie on lines, and later lines on earlier ones.
    if (!other.is_line()) return touch(line, other) ? Passage{true, false} : Passage{gap > 0, true};
    if (std::abs(gap) > doubt) return {gap > 0, true};
    if (touch(line, other)) return {is_earlier, false};
    // All pieces of two lines that cross nearby must agree.
    const bool will_cross = std::abs(across.z) > kLeastCrossing * own.half_length * theirs.half_length;
    return {will_cross ? dot(line.centre - other.centre, across) * across.z > 0 : gap > 0, crosses};
}

}  // namespace

MarkCells::MarkCells(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys)
    : window(std::ranges::any_of(marks, &Mark::is_line) ? kWindow : 0), firsts_(marks.size() + 1) {
    std::vector<InkBox> boxes;
    std::vector<std::tuple<int64_t, double, int64_t, int32_t>> order;
    for (int32_t mark = 0; mark < std::ssize(marks); ++mark) {
        boxes.emplace_back(marks[mark], marks[mark].reach);
        order.emplace_back(keys[mark].layer, -marks[mark].centre.z, keys[mark].turn, mark);
    }
    std::ranges::sort(order);
    for (const auto& item : order) from_back.push_back(std::get<3>(item));
    fill(job, marks, keys, boxes);
    if (window > 0) {
        job.for_each("ordering lines", size(), 64,
                     [&](size_t cell) { compare(static_cast<int32_t>(cell), marks, keys, boxes); });
    }
    for (const Entry& entry : entries) ++firsts_[entry.mark];
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    places_.resize(entries.size());
    for (int32_t place = 0; place < std::ssize(entries); ++place)
        places_[--firsts_[entries[place].mark]] = place;
}

void MarkCells::fill(Job& job, std::span<const Mark> marks, std::span<const MarkKeys> keys,
                     std::span<const InkBox> boxes) {
    const MarkGrid grid(marks, side_for(boxes), kMostCells);
    struct Tally {
        int32_t first_mark, count = 0;
        bool is_mixed = false;  // Lines of one turn need no order among themselves.
    };
    std::vector<Tally> tallies;
    std::vector<int32_t> numbers(grid.size(), -1);  // Of each cell, in the last layer that had it.
    std::vector<std::tuple<int32_t, int32_t, float>> found;
    found.reserve(static_cast<size_t>(kCellsPerMark + 1) * marks.size());
    for (const int32_t mark : from_back) {
        if (mark % 1024 == 0) job.poll();
        grid.find(boxes[mark], [&](size_t cell, Vec2 middle) {
            int32_t& number = numbers[cell];
            if (number < 0 || keys[tallies[number].first_mark].layer != keys[mark].layer) {
                number = static_cast<int32_t>(tallies.size());
                tallies.push_back({mark});
            }
            Tally& tally = tallies[number];
            tally.is_mixed |= tally.count++ > 0 &&
                              (!marks[mark].is_line() || keys[tally.first_mark].turn != keys[mark].turn);
            found.emplace_back(number, mark,
                               marks[mark].centre.z + boxes[mark].closest(middle) * marks[mark].half.z);
            return false;
        });
    }
    starts.assign(1, 0);
    for (const Tally& tally : tallies) starts.push_back(starts.back() + (tally.is_mixed ? tally.count : 0));
    entries.resize(starts.back());
    std::vector<int32_t> ends = starts;
    for (const auto& [cell, mark, depth] : found) {
        if (tallies[cell].is_mixed) entries[ends[cell]++] = {mark, cell, depth};
    }
}

void MarkCells::compare(int32_t cell, std::span<const Mark> marks, std::span<const MarkKeys> keys,
                        std::span<const InkBox> boxes) {
    const std::span<Entry> own = std::span(entries).subspan(starts[cell], starts[cell + 1] - starts[cell]);
    std::ranges::stable_sort(own, std::greater(), &Entry::depth);
    for (int32_t later = 1; later < std::ssize(own); ++later) {
        const int32_t a = own[later].mark;
        for (int32_t step = 1; step <= std::min(later, kWindow); ++step) {
            const int32_t b = own[later - step].mark;
            const bool is_line = marks[a].is_line(), are_alike = is_line == marks[b].is_line();
            if ((is_line && keys[a].turn == keys[b].turn) || !boxes[a].overlaps(boxes[b])) continue;
            bool is_over = true, is_firm = true;
            if (is_line || !are_alike) {
                const auto [line, other] =
                    is_line && (!are_alike || a < b) ? std::pair(a, b) : std::pair(b, a);
                const Passage passage = passage_of(marks[line], boxes[line], marks[other], boxes[other],
                                                   keys[line].turn < keys[other].turn);
                is_over = passage.is_behind == (line == b), is_firm = passage.is_firm;
            }
            const uint32_t back = 1U << (kWindow - step), forth = 1U << (kWindow + step - 1);
            (is_over ? own[later].under : own[later].over) |= back;
            (is_over ? own[later - step].over : own[later - step].under) |= forth;
            if (is_firm) own[later].firm |= back, own[later - step].firm |= forth;
        }
    }
}

}  // namespace planecut
