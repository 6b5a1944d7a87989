#include "screen/borders.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "base/index_table.hpp"

namespace planecut {
namespace {

struct Vertex {
    Vec2 point;
    std::array<int32_t, 2> neighbours{kNone, kNone};
    bool is_junction = false;

    void link(int32_t other) {
        if (other == neighbours[0] || other == neighbours[1]) return;
        if (neighbours[1] != kNone) {
            is_junction = true;
        } else {
            neighbours[neighbours[0] == kNone ? 0 : 1] = other;
        }
    }
};

struct Border {
    size_t begin, end;  // Among the points of all borders.
    double tolerance;
    std::array<int32_t, 2> entry;  // Its first two vertices.
    std::vector<Step> steps;
};

struct Use {
    int32_t border;
    bool backwards;
};

class Borders {
  public:
    Borders(Job& job, const RingsView& rings, std::span<const double> tolerances) {
        link_vertices(job, rings);
        table_.reset(corners_.size());
        for (size_t ring = 0; ring < rings.size(); ++ring) {
            if (ring % kPollEvery == 0) job.poll();
            split(corners_of(rings, ring), tolerances[rings.labels[ring]]);
            ends_.push_back(uses_.size());
        }
        PerThread<CurveFitter> fitters(job);
        job.run("fitting curves", borders_.size(), 256, [&](const Job::Chunk& chunk) {
            for (Border& border : std::span(borders_).subspan(chunk.begin, chunk.end - chunk.begin)) {
                border.steps = {{Verb::kMove, points_[border.begin]}};
                const auto points = std::span(points_).subspan(border.begin, border.end - border.begin);
                fitters[chunk].fit(points, border.tolerance, border.steps);
            }
        });
    }

    [[nodiscard]] StepPaths rings() const {
        StepPaths out;
        size_t begin = 0;
        for (const size_t end : ends_) {
            for (size_t use = begin; use < end; ++use) append(uses_[use], use == begin, out.steps);
            out.close();
            begin = end;
        }
        return out;
    }

  private:
    static constexpr size_t kPollEvery = 4096;

    std::span<int32_t> corners_of(const RingsView& rings, size_t ring) {
        return std::span(corners_).subspan(rings.offsets[ring], rings[ring].size());
    }

    void link_vertices(Job& job, const RingsView& rings) {
        table_.reset(rings.points.size());
        for (const Vec2 point : rings.points) {
            const uint64_t hash =
                hash_pair(std::bit_cast<uint64_t>(point.x + 0.0), std::bit_cast<uint64_t>(point.y + 0.0));
            int32_t& vertex =
                table_.find(hash, [&](int32_t other) { return vertices_[other].point == point; });
            if (vertex == kNone) {
                vertex = static_cast<int32_t>(vertices_.size());
                vertices_.push_back({point});
            }
            corners_.push_back(vertex);
        }
        for (size_t ring = 0; ring < rings.size(); ++ring) {
            if (ring % kPollEvery == 0) job.poll();
            int32_t before = corners_of(rings, ring).back();
            for (const int32_t vertex : corners_of(rings, ring)) {
                vertices_[vertex].link(before);
                vertices_[before].link(vertex);
                before = vertex;
            }
        }
    }

    void split(std::span<int32_t> ring, double tolerance) {
        const auto is_junction = [&](int32_t vertex) { return vertices_[vertex].is_junction; };
        auto start = std::ranges::find_if(ring, is_junction);
        if (start == ring.end()) {  // An island. The ring round it will find the same start.
            loop_.clear();
            for (const int32_t vertex : ring) loop_.push_back(vertices_[vertex].point);
            start = ring.begin() + static_cast<ptrdiff_t>(sharpest_corner(loop_));
            vertices_[*start].is_junction = true;
        }
        std::ranges::rotate(ring, start);
        chain_.assign(1, ring[0]);
        for (size_t corner = 1; corner <= ring.size(); ++corner) {
            chain_.push_back(ring[corner % ring.size()]);
            if (!is_junction(chain_.back())) continue;
            use_chain(tolerance);
            chain_.erase(chain_.begin(), chain_.end() - 1);
        }
    }

    // A border runs in the direction that starts with the lesser two vertices, and is known by those.
    void use_chain(double tolerance) {
        const bool backwards =
            std::pair(chain_.back(), chain_[chain_.size() - 2]) < std::pair(chain_[0], chain_[1]);
        const auto vertex = [&](size_t i) { return chain_[backwards ? chain_.size() - 1 - i : i]; };
        const std::array entry{vertex(0), vertex(1)};
        int32_t& border = table_.find(hash_pair(entry[0], entry[1]),
                                      [&](int32_t other) { return borders_[other].entry == entry; });
        if (border == kNone) {
            border = static_cast<int32_t>(borders_.size());
            borders_.push_back({points_.size(), points_.size() + chain_.size(), 0, entry, {}});
            for (size_t i = 0; i < chain_.size(); ++i) points_.push_back(vertices_[vertex(i)].point);
        }
        borders_[border].tolerance = greater(borders_[border].tolerance, tolerance);
        uses_.push_back({border, backwards});
    }

    void append(Use use, bool opens, std::vector<Step>& out) const {
        const std::vector<Step>& steps = borders_[use.border].steps;
        if (opens) out.push_back({Verb::kMove, (use.backwards ? steps.back() : steps[0]).end});
        for (size_t i = 1; i < steps.size(); ++i) {
            Step step = steps[use.backwards ? steps.size() - i : i];
            if (use.backwards) {
                step.end = steps[steps.size() - i - 1].end;
                step.sweep = -step.sweep;
                if (step.verb == Verb::kCubic) std::swap(step.first, step.second);
            }
            out.push_back(step);
        }
    }

    std::vector<Vertex> vertices_;
    std::vector<int32_t> corners_, chain_;
    std::vector<Vec2> points_, loop_;
    std::vector<Border> borders_;
    std::vector<Use> uses_;
    std::vector<size_t> ends_;  // Of each ring's uses.
    IndexTable table_;
};

}  // namespace

StepPaths fitted_rings(Job& job, const RingsView& rings, std::span<const double> tolerances) {
    return Borders(job, rings, tolerances).rings();
}

}  // namespace planecut
