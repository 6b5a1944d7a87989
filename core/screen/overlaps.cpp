#include "screen/overlaps.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <map>
#include <vector>

#include "base/gather.hpp"

namespace planecut {
namespace {

constexpr size_t kBand = 32;     // Rows.
constexpr double kShift = 0.47;  // Of the rows, off the round numbers where edges tend to run.
constexpr double kCrack = 0.01;  // Regions that abut may overlap by so much.
constexpr int32_t kBare = -1;

using Areas = std::map<std::array<int32_t, 2>, double>;

// Where a row enters or leaves a shape.
struct Crossing {
    double x;
    int32_t shape, winding;
};

// What is on top along one row.
class TopShapes {
  public:
    void paint(int32_t shape, double from, double to, Areas& areas) {
        const auto first = std::ranges::upper_bound(runs_, from, {}, &Run::start);
        auto last = first - 1;
        for (;; ++last) {
            const double end = last + 1 == runs_.end() ? to : std::min(last[1].start, to);
            const double length = end - std::max(last->start, from);
            if (last->shape != kBare && length > kCrack) areas[{last->shape, shape}] += length;
            if (end == to) break;
        }
        const Run rest{to, last->shape};
        runs_.insert(runs_.erase(first, last + 1), {{from, shape}, rest});
    }

  private:
    struct Run {
        double start;
        int32_t shape;
    };

    std::vector<Run> runs_{{-std::numeric_limits<double>::infinity(), kBare}};
};

// Of some rows, each in order of shape.
std::vector<std::vector<Crossing>> crossings_in(const StackedShapes& stack, const Job::Chunk& band) {
    std::vector<std::vector<Crossing>> rows(band.end - band.begin);
    const auto row_after = [&](double y) {
        return static_cast<size_t>(std::clamp(std::ceil(y - kShift), static_cast<double>(band.begin),
                                              static_cast<double>(band.end)));
    };
    for (size_t segment = 0; segment < stack.segments.size(); ++segment) {
        const Vec2 from = stack.segments[segment][0], to = stack.segments[segment][1];
        const int32_t shape = stack.shapes[segment];
        const double radius = stack.radii[shape];
        const auto x_at = [&](double y, double level) {
            const double share = from.y == to.y ? level : (y - from.y) / (to.y - from.y);
            return from.x + (to.x - from.x) * std::clamp(share, 0.0, 1.0);
        };
        const size_t end = row_after(std::max(from.y, to.y) + radius);
        for (size_t row = row_after(std::min(from.y, to.y) - radius); row < end; ++row) {
            std::vector<Crossing>& found = rows[row - band.begin];
            const double y = static_cast<double>(row) + kShift;
            if (radius == 0) {
                found.push_back({x_at(y, 0), shape, from.y < to.y ? 1 : -1});
                continue;
            }
            const double above = x_at(y - radius, 0), below = x_at(y + radius, 1);
            found.push_back({std::min(above, below) - radius, shape, 1});
            found.push_back({std::max(above, below) + radius, shape, -1});
        }
    }
    return rows;
}

void scan(std::span<Crossing> row, Areas& areas) {
    TopShapes top;
    while (!row.empty()) {
        const int32_t shape = row.front().shape;
        const auto end = std::ranges::find_if(row, [&](const Crossing& own) { return own.shape != shape; });
        const std::span own(row.begin(), end);
        std::ranges::sort(own, {}, &Crossing::x);
        int32_t winding = 0;
        double start = 0;
        for (const Crossing& crossing : own) {
            if (winding == 0) start = crossing.x;
            winding += crossing.winding;
            if (winding == 0 && crossing.x > start) top.paint(shape, start, crossing.x, areas);
        }
        row = row.subspan(own.size());
    }
}

}  // namespace

Overlaps direct_overlaps(Job& job, const StackedShapes& stack, int32_t rows) {
    assert(std::ranges::is_sorted(stack.shapes));
    const std::vector<Areas> bands = gather(job, "grouping", rows, kBand, [&](const Job::Chunk& band) {
        Areas areas;
        for (std::vector<Crossing>& row : crossings_in(stack, band)) {
            job.poll();
            scan(row, areas);
        }
        return areas;
    });
    Areas total;
    for (const Areas& areas : bands) {
        for (const auto& [pair, area] : areas) total[pair] += area;
    }
    Overlaps found;
    for (const auto& [pair, area] : total) {
        found.pairs.push_back(pair);
        found.areas.push_back(area);
    }
    return found;
}

}  // namespace planecut
