#include "bsp/visible_sets.hpp"

#include <functional>
#include <queue>

#include "base/lanes.hpp"
#include "bsp/polygon.hpp"

namespace planecut::bsp {
namespace {

constexpr int kQuads = 12, kBins = 4 * kQuads;
// Among slanted planes a beam may grow by a little again and again. Widening it puts an end to that.
constexpr int kExactVisits = 3, kWidenings = 4;
constexpr float kSlop = 0x1p-20F;  // Sixteen roundings to float32; an offset takes five.

// Lines as seen along one axis. With the octant mirrored to be the first, the one through (x, y) with
// direction (1 - s, s) has the offset y - s (x + y). Only the bins of quads [begin, end) mean anything.
struct Fan {
    int begin = 0, end = 0;
    std::array<Float4, kQuads> low, high;

    // Returns whether it grew.
    bool merge(const Fan& other) {
        if (begin == end) begin = end = other.begin;
        for (; begin > other.begin; --begin) close(begin - 1);
        for (; end < other.end; ++end) close(end);
        Int4 grown{};
        for (int quad = other.begin; quad < other.end; ++quad) {
            grown |= (other.low[quad] < low[quad]) | (other.high[quad] > high[quad]);
            low[quad] = lesser(low[quad], other.low[quad]);
            high[quad] = greater(high[quad], other.high[quad]);
        }
        return any(grown);
    }

    // More each time, and at last to all lines.
    void widen(int times) {
        const float margin = times < kWidenings ? std::ldexp(1.F, 2 * times - 10) : 0;
        if (times >= kWidenings) begin = 0, end = kQuads;
        for (int quad = begin; quad < end; ++quad) {
            low[quad] = times < kWidenings ? low[quad] - margin : splat(-HUGE_VALF);
            high[quad] = times < kWidenings ? high[quad] + margin : splat(HUGE_VALF);
        }
    }

    void close(int quad) { low[quad] = splat(HUGE_VALF), high[quad] = splat(-HUGE_VALF); }
};

using Beam = std::array<Fan, 3>;

// A boundary, as one of its leaves has it.
struct Exit {
    int32_t boundary, face;
    int32_t beyond;  // The leaf that is seen through it, or kNone.
    Vec3 outward;    // Zero for a face inside the leaf.
};

struct LeafGraph {
    const Boundaries& boundaries;
    int views, octants;
    double scale;
    std::vector<std::vector<Exit>> exits;  // Of each node.
    std::vector<float> thickness;          // Of each boundary, scaled.
    // For each octant, the leaves' places in the order that its middle line meets them. Most lines agree.
    std::array<std::vector<int32_t>, 8> ranks;
};

Vec3 signs_of(unsigned octant) {
    return {(octant & 1U) != 0 ? -1.0 : 1.0, (octant & 2U) != 0 ? -1.0 : 1.0,
            (octant & 4U) != 0 ? -1.0 : 1.0};
}

Vec3 times(Vec3 a, Vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }

std::vector<int32_t> ranks_along(const Tree& tree, Vec3 direction) {
    std::vector<int32_t> ranks(tree.nodes.size()), stack{0};
    for (int32_t rank = 0; !stack.empty(); ++rank) {
        const Node& node = tree.nodes[stack.back()];
        ranks[stack.back()] = rank;
        stack.pop_back();
        if (node.is_leaf()) continue;
        const bool back_first = dot(node.plane.normal, direction) > 0;
        stack.insert(stack.end(), {back_first ? node.front : node.back, back_first ? node.back : node.front});
    }
    return ranks;
}

class Flow {
  public:
    Flow(Job& job, const LeafGraph& graph) : job_(job), graph_(graph), slots_(graph.exits.size(), kNone) {}

    // Returns how many boundaries were tried.
    int64_t run(std::span<const int32_t> sources, std::span<uint8_t> row) {
        row_ = row;
        Aabb box;
        for (const int32_t leaf : sources) {
            for (const Exit& exit : graph_.exits[leaf]) {
                box.add(Aabb::around(graph_.boundaries.corners_of(graph_.boundaries.items[exit.boundary])));
                if (exit.face != kNone) mark(exit.face);
            }
        }
        if (box.empty()) return 0;
        origin_ = (box.low + box.high) * 0.5;  // Bins widen a beam least near the origin of offsets.
        for (octant_ = 0; std::cmp_less(octant_, graph_.octants); ++octant_) flood(sources);
        return std::exchange(tries_, 0);
    }

  private:
    struct Reached {
        Beam beam;
        int32_t leaf;
        int visits;
        bool is_queued;
    };
    struct Turn {
        int32_t sweep, rank, leaf;

        auto operator<=>(const Turn&) const = default;
    };

    void mark(uint32_t face) { row_[face / 8] |= 1U << (face % 8); }
    [[nodiscard]] bool is_marked(uint32_t face) const { return (row_[face / 8] >> (face % 8) & 1U) != 0; }

    // A leaf is taken again if more reaches it later.
    void flood(std::span<const int32_t> sources) {
        signs_ = signs_of(octant_);
        Beam beam, narrowed;
        for (Fan& fan : beam) {
            fan.end = kQuads;
            fan.low.fill(splat(-HUGE_VALF));
            fan.high.fill(splat(HUGE_VALF));
        }
        for (const int32_t leaf : sources) arrive(leaf, beam, {0, -1, 0});
        for (size_t step = 1; !queue_.empty(); ++step) {
            if (step % 4096 == 0) job_.poll();
            const Turn turn = queue_.top();
            queue_.pop();
            Reached& here = reached_[slots_[turn.leaf]];
            here.is_queued = false;
            if (++here.visits > kExactVisits)
                for (Fan& fan : here.beam) fan.widen(here.visits - kExactVisits);
            for (const Exit& exit : graph_.exits[turn.leaf]) {
                if (exit.beyond == kNone && (exit.face == kNone || is_marked(exit.face))) continue;
                if (!pass(reached_[slots_[turn.leaf]].beam, exit, narrowed)) continue;
                if (exit.face != kNone) mark(exit.face);
                if (exit.beyond != kNone) arrive(exit.beyond, narrowed, turn);
            }
        }
        for (const Reached& one : std::span(reached_).first(std::exchange(used_, 0)))
            slots_[one.leaf] = kNone;
    }

    void arrive(int32_t leaf, const Beam& beam, const Turn& now) {
        if (slots_[leaf] == kNone) {
            if (used_ == reached_.size()) reached_.emplace_back();
            slots_[leaf] = static_cast<int32_t>(used_);
            Reached& fresh = reached_[used_++];
            fresh.leaf = leaf, fresh.visits = 0, fresh.is_queued = false;
            for (Fan& fan : fresh.beam) fan.begin = fan.end = 0;
        }
        Reached& there = reached_[slots_[leaf]];
        bool grew = false;
        for (int view = 0; view < graph_.views; ++view) grew = there.beam[view].merge(beam[view]) || grew;
        if (!grew || std::exchange(there.is_queued, true)) return;
        const int32_t rank = graph_.ranks[octant_][leaf];
        queue_.push({now.sweep + (rank <= now.rank ? 1 : 0), rank, leaf});
    }

    // Whether any of the beam leaves through the exit, and then what does.
    bool pass(const Beam& beam, const Exit& exit, Beam& narrowed) {
        const Vec3 outward = times(exit.outward, signs_);
        if (largest(outward) <= 0 && outward != Vec3{}) return false;
        ++tries_;
        corners_.clear();
        float size = 0;
        for (const Vec3 point : graph_.boundaries.corners_of(graph_.boundaries.items[exit.boundary])) {
            const Vec3 local = times(point - origin_, signs_) * graph_.scale;
            corners_.push_back(Float4{static_cast<float>(local.x), static_cast<float>(local.y),
                                      static_cast<float>(local.z), 0});
            size = greater(size, static_cast<float>(largest(abs(local))));
        }
        const float pad = kSlop * size + graph_.thickness[exit.boundary];
        for (int view = 0; view < graph_.views; ++view)
            if (!narrow(beam[view], view, outward, pad, narrowed[view])) return false;
        return true;
    }

    bool narrow(const Fan& fan, int view, Vec3 outward, float pad, Fan& left) const {
        const int across = view, up = (view + 1) % 3;
        // Unless the axis that this view drops can take a line out, its slope must.
        const bool any_slope = outward[(view + 2) % 3] > 0;
        const float level = any_slope ? 1 : static_cast<float>(outward[across]) + kSlop;
        const float rise = any_slope ? 0 : static_cast<float>(outward[up] - outward[across]);
        left.begin = left.end = 0;
        for (int quad = fan.begin; quad < fan.end; ++quad) {
            const Float4 first = to_floats(kLanes + 4 * quad) * (1.F / kBins), last = first + 1.F / kBins;
            Float4 low = splat(HUGE_VALF), high = splat(-HUGE_VALF);
            for (const Float4& corner : corners_) {
                const Float4 y = splat(corner[up]), fall = splat(-corner[across] - corner[up]);
                const Float4 one = multiply_add(first, fall, y), other = multiply_add(last, fall, y);
                low = lesser(low, lesser(one, other)), high = greater(high, greater(one, other));
            }
            low = greater(low - pad, fan.low[quad]), high = lesser(high + pad, fan.high[quad]);
            const Int4 open = (low <= high) & (greater(first * rise, last * rise) + level >= 0);
            left.low[quad] = open ? low : splat(HUGE_VALF), left.high[quad] = open ? high : splat(-HUGE_VALF);
            if (!any(open)) continue;
            if (left.end == 0) left.begin = quad;
            left.end = quad + 1;
        }
        return left.end != 0;
    }

    Job& job_;
    const LeafGraph& graph_;
    std::vector<int32_t> slots_;  // Of each node, in `reached_`.
    std::vector<Reached> reached_;
    size_t used_ = 0;
    int64_t tries_ = 0;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> queue_;
    std::vector<Float4> corners_;
    std::span<uint8_t> row_;
    unsigned octant_ = 0;
    Vec3 origin_{}, signs_{};
};

}  // namespace

int64_t find_visible_sets(Job& job, const Tree& tree, const Aabb& box, const Boundaries& boundaries,
                          std::span<const uint8_t> passages, std::span<const int32_t> clusters,
                          std::span<uint8_t> rows, size_t row_bytes) {
    const bool is_flat = tree.dimensions == 2;
    LeafGraph graph{.boundaries = boundaries,
                    .views = is_flat ? 1 : 3,
                    .octants = is_flat ? 4 : 8,
                    .scale = 1 / box.longest_side(),
                    .exits = std::vector<std::vector<Exit>>(tree.nodes.size()),
                    .thickness = {},
                    .ranks = {}};
    const double rounding = rounding_of(box);
    for (int32_t number = 0; const Boundary& item : boundaries.items) {
        const Node& node = tree.nodes[item.node];
        const int32_t face = item.triangle == kNone ? kNone : tree.faces[item.triangle];
        const auto beyond = [&](Passage way, int32_t leaf) {
            return (passages[number] & way) != 0 && !node.is_leaf() ? leaf : kNone;
        };
        const Vec3 normal = node.is_leaf() ? Vec3{} : node.plane.normal;
        graph.exits[item.front].push_back({number, face, beyond(kFromFront, item.back), normal * -1});
        if (!node.is_leaf())
            graph.exits[item.back].push_back({number, face, beyond(kFromBack, item.front), normal});
        graph.thickness.push_back(static_cast<float>(2 * (node.thickness + rounding) * graph.scale));
        ++number;
    }
    for (int octant = 0; octant < graph.octants; ++octant)
        graph.ranks[octant] = ranks_along(tree, signs_of(octant));

    std::vector<std::vector<int32_t>> members(rows.size() / row_bytes);
    for (int32_t leaf = 0; std::cmp_less(leaf, clusters.size()); ++leaf)
        if (clusters[leaf] != kNone) members[clusters[leaf]].push_back(leaf);
    std::atomic<int64_t> tries = 0;
    PerThread<Flow> flows(job, job, graph);
    job.run("finding visible sets", members.size(), 1, [&](const Job::Chunk& chunk) {
        tries += flows[chunk].run(members[chunk.begin], rows.subspan(chunk.begin * row_bytes, row_bytes));
    });
    return tries;
}

}  // namespace planecut::bsp
