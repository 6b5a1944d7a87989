#include "screen/overlaps.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <limits>
#include <map>
#include <unordered_map>
#include <vector>

#include "base/gather.hpp"

namespace planecut {
namespace {

constexpr size_t kBand = 8;      // Rows, whose crossings stay in the cache.
constexpr double kShift = 0.47;  // Of the rows, off the round numbers where edges tend to run.
constexpr double kCrack = 0.01;  // Regions that abut may overlap by so much.
constexpr int32_t kBare = -1;

using Areas = std::unordered_map<int64_t, double>;

int64_t pair_of(int32_t under, int32_t over) { return int64_t{under} << 32 | over; }

// Where a row enters or leaves a shape.
struct Crossing {
    double x;
    int32_t shape, winding;
};

// What is on top along one row, as a gap buffer: shapes that follow each other tend to be near.
class TopShapes {
  public:
    void paint(int32_t shape, double from, double to, Areas& areas) {
        for (; before_.back().start > from; before_.pop_back()) after_.push_back(before_.back());
        for (; after_.back().start <= from; after_.pop_back()) before_.push_back(after_.back());
        for (Run under{from, before_.back().shape};; after_.pop_back()) {
            const double length = std::min(after_.back().start, to) - under.start;
            if (under.shape != kBare && length > kCrack) areas[pair_of(under.shape, shape)] += length;
            if (after_.back().start >= to) {
                before_.push_back({from, shape});
                after_.push_back({to, under.shape});
                return;
            }
            under = after_.back();
        }
    }

  private:
    struct Run {
        double start;
        int32_t shape;
    };
    static constexpr double kEnd = std::numeric_limits<double>::infinity();

    std::vector<Run> before_{{-kEnd, kBare}}, after_{{kEnd, kBare}};  // The nearest to the gap come last.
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
        if (std::max(from.y, to.y) + radius < static_cast<double>(band.begin) ||
            std::min(from.y, to.y) - radius > static_cast<double>(band.end))
            continue;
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
    std::map<int64_t, double> total;
    for (const Areas& areas : bands) {
        for (const auto& [pair, area] : areas) total[pair] += area;
    }
    Overlaps found;
    for (const auto& [pair, area] : total) {
        found.pairs.push_back({static_cast<int32_t>(pair >> 32), static_cast<int32_t>(pair)});
        found.areas.push_back(area);
    }
    return found;
}

}  // namespace planecut
