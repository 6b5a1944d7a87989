#include "screen/ring_merger.hpp"

#include <algorithm>
#include <bit>
#include <cassert>
#include <numeric>
#include <utility>

#include "base/buckets.hpp"

namespace planecut {
namespace {

constexpr int32_t kTraced = -2;
constexpr size_t kPollEvery = 4096;

// Grows with the angle from `in` to `out`, from -2 to 2.
double turning(Vec2 in, Vec2 out) {
    const double ahead = dot(in, out), aside = cross(in, out);
    return std::copysign(1 - ahead / (std::abs(ahead) + std::abs(aside)), aside);
}

}  // namespace

void RingMerger::load(const RingsView& rings) {
    const auto corners = static_cast<size_t>(rings.offsets.back() - rings.offsets.front());
    vertices_.resize(corners);
    int32_t count = 0;
    edges_.clear();
    edges_.reserve(corners);
    table_.reset(corners);
    const auto vertex_at = [&](Vec2 point) {
        using Bits = std::array<uint64_t, 2>;
        const auto bits = std::bit_cast<Bits>(vertices_[count] = point + Vec2{});  // Without negative zeros.
        const int32_t vertex = table_.intern(hash_pair(bits[0], bits[1]), count, [&](int32_t other) {
            const auto [x, y] = std::bit_cast<Bits>(vertices_[other]);
            return x == bits[0] && y == bits[1];
        });
        count += static_cast<int32_t>(vertex == count);
        return vertex;
    };
    for (size_t ring = 0; ring < rings.size(); ++ring) {
        if ((ring + 1) % kPollEvery == 0) job_.poll();
        const auto points = rings[ring];
        const int32_t first = vertex_at(points[0]);
        int32_t from = first;
        for (size_t corner = 1; corner <= points.size(); ++corner) {
            const int32_t to = corner < points.size() ? vertex_at(points[corner]) : first;
            edges_.push_back(
                {from, to, rings.labels[ring], kNone, static_cast<int32_t>(edges_.size()), kNone});
            from = to;
        }
    }
    vertices_.resize(count);
    loose_.resize(edges_.size());
    std::iota(loose_.begin(), loose_.end(), 0);
    leaving_.assign(vertices_.size(), kNone);

    pair_twins();
    weld_loose_ends();
    split_at_junctions();
}

void RingMerger::pair_twins() {
    table_.reset(loose_.size());
    for (const int32_t number : loose_) {
        if ((number + 1) % kPollEvery == 0) job_.poll();
        Edge& edge = edges_[number];
        if (edge.from == edge.to) continue;
        const uint64_t hash = hash_pair(std::min(edge.from, edge.to), std::max(edge.from, edge.to));
        // Whether its twin came before it is a toss-up, so nothing here branches on that.
        const int32_t twin = table_.intern(hash, number, [&](int32_t entry) {
            const Edge& other = edges_[entry];
            const int32_t differs = (other.from ^ edge.to) | (other.to ^ edge.from) | (other.across ^ kNone);
            return std::min<uint32_t>(differs, entry ^ number) == 0;
        });
        const int32_t none = -static_cast<int32_t>(twin == number);
        edge.across = edges_[twin].label | none;
        edges_[twin].across = edge.label | none;
    }
    std::erase_if(loose_, [&](int32_t edge) {
        return edges_[edge].across != kNone || edges_[edge].from == edges_[edge].to;
    });
}

void RingMerger::weld_loose_ends() {
    welded_.assign(vertices_.size(), kNone);
    ends_.sites.clear();
    for (const int32_t edge : loose_) {
        const int32_t vertex = edges_[edge].from;
        if (std::exchange(welded_[vertex], vertex) == kNone)
            ends_.sites.push_back({vertices_[vertex], vertex});
    }
    ends_.build();

    bool moved = false;
    for (int32_t vertex = 0; vertex < std::ssize(vertices_); ++vertex) {
        if ((vertex + 1) % kPollEvery == 0) job_.poll();
        if (welded_[vertex] != vertex) continue;
        ends_.beside(vertices_[vertex], vertices_[vertex], gap_, [&](const SiteTree::Site& site) {
            if (site.number <= vertex || welded_[site.number] != site.number) return;
            welded_[site.number] = vertex;
            moved = true;
        });
    }
    if (!moved) return;
    for (Edge& edge : edges_) {
        if (welded_[edge.from] != kNone) edge.from = welded_[edge.from];
        if (welded_[edge.to] != kNone) edge.to = welded_[edge.to];
    }
    pair_twins();
}

void RingMerger::split_at_junctions() {
    const size_t unsplit = loose_.size();
    std::vector<std::pair<double, int32_t>> junctions;
    for (size_t place = 0; place < unsplit; ++place) {
        if ((place + 1) % kPollEvery == 0) job_.poll();
        Edge edge = edges_[loose_[place]];
        const Vec2 from = vertices_[edge.from], step = vertices_[edge.to] - from;
        junctions.clear();
        ends_.beside(from, vertices_[edge.to], gap_, [&](const SiteTree::Site& site) {
            const double along = dot(site.point - from, step);
            if (along > 0 && along < dot(step, step) && welded_[site.number] == site.number)
                junctions.emplace_back(along, site.number);
        });
        std::ranges::sort(junctions);
        int32_t last = loose_[place];
        for (const auto& [along, vertex] : junctions) {
            edges_[last].to = edge.from = vertex;
            last = static_cast<int32_t>(edges_.size());
            loose_.push_back(last);
            edges_.push_back(edge);
        }
    }
    if (loose_.size() > unsplit) pair_twins();
}

void RingMerger::measure_outline(std::span<double> lengths) const {
    for (const int32_t number : loose_) {
        const Edge& edge = edges_[number];
        lengths[edge.label] += length(vertices_[edge.to] - vertices_[edge.from]);
    }
}

void RingMerger::trace_outline(int32_t label, Rings& out) { trace(loose_, label, gap_ / 2, out); }

void RingMerger::trace_regions(Rings& out) {
    Buffer<uint64_t> borders;
    for (uint64_t number = 0; number < edges_.size(); ++number) {
        const Edge& edge = edges_[number];
        if (edge.across != edge.label && edge.from != edge.to)
            borders.push_back(static_cast<uint64_t>(edge.label) << 32U | number);
    }
    Job alone(1, {});  // This may be one of many threads.
    sort_by_upper_half(alone, borders);
    const std::vector<int32_t> sorted(borders.begin(), borders.end());
    for (auto first = sorted.begin(); first != sorted.end();) {
        const int32_t label = edges_[*first].label;
        const auto last =
            std::find_if(first, sorted.end(), [&](int32_t edge) { return edges_[edge].label != label; });
        trace({first, last}, label, 0, out);  // Thin regions stay: side by side, they may fill any area.
        first = last;
    }
}

void RingMerger::trace(std::span<const int32_t> edges, int32_t label, double thinnest, Rings& out) {
    for (const int32_t edge : edges) edges_[edge].next = std::exchange(leaving_[edges_[edge].from], edge);
    for (const int32_t first : edges) {
        if ((first + 1) % kPollEvery == 0) job_.poll();
        if (edges_[first].next == kTraced) continue;
        ring_.clear();
        int32_t edge = first;
        do {
            ring_.push_back(edge);
            edge = take_successor(edge);
        } while (edge != first);
        emit_ring(label, thinnest, out);
    }
}

// Where several edges leave a vertex, the sharpest turn toward the inside keeps rings from crossing.
int32_t RingMerger::take_successor(int32_t edge) {
    const int32_t vertex = edges_[edge].to;
    int32_t* best = &leaving_[vertex];
    assert(*best != kNone);  // As many edges leave a vertex as arrive, so every ring closes.
    if (edges_[*best].next != kNone) {
        const Vec2 here = vertices_[vertex], in = here - vertices_[edges_[edge].from];
        double sharpest = -3;
        for (int32_t* link = best; *link != kNone; link = &edges_[*link].next) {
            const double angle = turning(in, vertices_[edges_[*link].to] - here);
            if (angle > sharpest) std::tie(sharpest, best) = std::pair(angle, link);
        }
    }
    const int32_t successor = *best;
    *best = std::exchange(edges_[successor].next, kTraced);
    return successor;
}

void RingMerger::emit_ring(int32_t label, double thinnest, Rings& out) {
    const bool keeps_all = straight_ == kKeepJunctions;
    const auto bends = [&](Vec2 before, Vec2 here, Vec2 after) {
        const Vec2 in = here - before, onward = after - here, chord = after - before;
        const double bend = cross(in, onward);
        return keeps_all || dot(in, onward) <= 0 || bend * bend > straight_ * straight_ * dot(chord, chord);
    };
    // A junction that joined nothing leaves no trace.
    corners_.clear();
    int32_t origin = edges_[ring_.back()].origin;
    for (const int32_t number : ring_) {
        const Edge& edge = edges_[number];
        if (std::exchange(origin, edge.origin) != edge.origin || keeps_all)
            corners_.push_back(vertices_[edge.from]);
    }
    const size_t start = out.points.size();
    for (size_t corner = 0; corner < corners_.size(); ++corner) {
        const Vec2 after = corners_[corner + 1 == corners_.size() ? 0 : corner + 1];
        if (corner == 0 || bends(out.points.back(), corners_[corner], after))
            out.points.push_back(corners_[corner]);
    }
    if (out.points.size() - start > 3 &&
        !bends(out.points.back(), out.points[start], out.points[start + 1])) {
        out.points.erase(out.points.begin() + static_cast<ptrdiff_t>(start));
    }
    const auto points = std::span(out.points).subspan(start);
    if (points.size() >= 3 && (thinnest == 0 || !is_thinner(points, thinnest))) {
        out.close(label);
    } else {
        out.points.resize(start);
    }
}

}  // namespace planecut
