#include "lines/burial.hpp"

#include <limits>
#include <vector>

namespace planecut {
namespace {

constexpr float kUnseen = 0x1p-9F;  // Half a step of 8-bit colour.
// Antialiasing lets some light through where opaque marks only meet, so none counts for more than this.
constexpr double kMostOpacity = 0.875;
constexpr double kMostCells = 1500, kMostCellsPerMark = 1000, kHalfDiagonal = 0.7072;

struct DimmedCell {
    float light = 1;
    float depth = -std::numeric_limits<float>::infinity();  // Of the farthest mark that dims it.
};

// Cells are half as wide as the usual solid part, so that many lie wholly within it, unless
// large marks would then meet too many.
double side_for(std::span<const Mark> marks) {
    std::vector<double> solids;
    for (size_t mark = 0; mark < marks.size(); mark += 1 + marks.size() / 1000) {
        if (marks[mark].solid > 0 && marks[mark].opacity > 0) solids.push_back(marks[mark].solid);
    }
    if (solids.empty()) return 0;
    std::ranges::sort(solids);
    double area = 0;
    for (const Mark& mark : marks) area += 4 * mark.reach * mark.reach;
    return greater(solids[solids.size() / 2] / 2,
                   std::sqrt(area / (kMostCellsPerMark * static_cast<double>(marks.size()))));
}

}  // namespace

Buffer<int32_t> buried_marks(Job& job, std::span<const Mark> marks, std::span<const int64_t> order) {
    Buffer<int32_t> buried(marks.size(), 0);
    const double side = side_for(marks);
    if (side == 0) return buried;
    const MarkGrid grid(marks, side, kMostCells);
    std::vector<DimmedCell> cells(grid.size());
    const double margin = kHalfDiagonal * grid.side();
    for (size_t place = 0; place < order.size(); ++place) {
        if (place % 1024 == 0) job.poll();
        const Mark& mark = marks[order[place]];
        const InkBox box(mark, mark.reach);
        const double nearest = mark.centre.z - std::abs(mark.half.z);
        if (grid.holds(box) && !grid.find(box, [&](size_t cell, Vec2 /*middle*/) {
                return cells[cell].light > kUnseen || cells[cell].depth >= nearest;
            })) {
            buried[order[place]] = 1;
            continue;
        }
        const double radius = mark.solid - margin;
        if (radius <= 0 || mark.opacity <= 0) continue;
        const auto passing = static_cast<float>(1 - lesser(mark.opacity, kMostOpacity));
        const auto farthest = static_cast<float>(mark.centre.z + std::abs(mark.half.z) +
                                                 (mark.is_line() ? kSteepest * mark.reach : 0));
        grid.find(InkBox(mark, radius), [&](size_t number, Vec2 middle) {
            DimmedCell& cell = cells[number];
            if (cell.light <= kUnseen) return false;
            const Vec2 offset = middle - box.centre;
            // A line's ends are square, so that two pieces of it do not both count.
            const bool covers = mark.is_line() ? std::abs(dot(offset, box.along)) < box.half_length &&
                                                     std::abs(cross(offset, box.along)) < radius
                                               : dot(offset, offset) < radius * radius;
            if (covers) cell = {cell.light * passing, greater(cell.depth, farthest)};
            return false;
        });
    }
    return buried;
}

}  // namespace planecut
