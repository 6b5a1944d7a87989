// A bounding volume hierarchy with four boxes to a node, tested at once, and one triangle to a leaf.
//
// Boxes are float32 in a frame that puts the triangles within 1 of the origin, and every test on them errs
// toward a hit. They only decide which triangles the float64 routines see, so they never change a result.
#pragma once

#include <bit>
#include <cassert>
#include <cfloat>
#include <utility>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/lanes.hpp"
#include "base/tolerances.hpp"
#include "index/soup.hpp"

namespace planecut::spatial {

// A walk gives triangles to a sink, nearest box first. The sink has
//   limit            the measure past which nothing is of use: t, a squared distance or a given bound;
//   take(triangle)   which says whether it lowered the limit; a negative limit ends the walk.
// Walks go in batches, and return how many nodes they visited.
constexpr size_t kBatch = 64;

class Bvh {
  public:
    struct alignas(64) Node {
        std::array<std::array<Float4, 3>, 2> sides;  // [low or high][axis][lane]
        std::array<int32_t, 4> children;             // A later node, ~triangle, or kEmpty.
    };
    static constexpr int32_t kEmpty = 0;  // The root is nobody's child.

    Bvh(Job& job, const Soup& soup);
    // The shape of `other`, round the same triangles after they have moved.
    Bvh(Job& job, const Soup& soup, const Bvh& other);

    [[nodiscard]] std::span<const Node> nodes() const { return nodes_; }
    // How many levels of nodes it has.
    [[nodiscard]] size_t depth() const { return levels_.size() - 1; }
    // A point is at (point - centre) * scale in the frame.
    [[nodiscard]] Vec3 centre() const { return centre_; }
    [[nodiscard]] double scale() const { return scale_; }
    // A child's box in world space.
    [[nodiscard]] Volume volume(const Node& node, int lane) const;

    // Along each sink's `ray`.
    template <class Sink>
    int64_t along(std::span<Sink> sinks) const {
        return walk(sinks, [&](const Sink& sink) { return Slabs(*this, sink.ray); });
    }

    // Outward from each sink's `point`.
    template <class Sink>
    int64_t around(std::span<Sink> sinks) const {
        return walk(sinks, [&](const Sink& sink) { return Ball(*this, sink.point); });
    }

    // `bound(volume)` is the least measure that anything in the volume can have.
    template <class Bound, class Sink>
    int64_t search(const Bound& bound, Sink& sink) const {
        return walk(std::span(&sink, 1), [&](const Sink&) { return Bounded<Bound>{this, &bound}; });
    }

  private:
    // Sixteen roundings to float32: a box test makes at most five.
    static constexpr float kSlop = 0x1p-20F;
    // What float64 rounding may move a hit by, and a distance in the frame past which floats would overflow.
    static constexpr float kLeastPad = tolerance::kRounding, kFarthest = 0x1p40F;

    // How far away each of a node's boxes is, and which of them a query enters.
    struct Entry {
        Float4 distances;
        Int4 entered;
    };

    // Kay and Kajiya's slab test, with distances in the frame along the ray's longest axis.
    class Slabs {
      public:
        Slabs() = default;
        Slabs(const Bvh& tree, const Ray& ray) : per_t_(tree.scale_ * std::abs(ray.along(ray.direction, 2))) {
            const Vec3 way = ray.direction * std::abs(ray.t_per_z), start = tree.local(ray.origin);
            // A distant origin would cost the floats their precision, so it moves up to the scene first.
            skipped_ = greater(-ray.along(start, 2) * ray.along(way, 2) - 2, 0);
            const Float4 origin = lanes_of(start + way * skipped_), heading = narrowed(way);
            const Float4 pad =
                magnitude(origin) * kSlop + static_cast<float>(lesser(kLeastPad * (1 + skipped_), kFarthest));
            const Int4 backward = heading < 0;
            const Float4 steepness = 1 / greater(magnitude(heading), splat(0x1p-60F));
            const Float4 inverse = backward ? -steepness : steepness;
            factors_ = {inverse, inverse * (1 + kSlop)};
            const std::array offsets{-origin * inverse - pad * steepness,
                                     pad * steepness - origin * factors_[1]};
            for (int axis = 0; axis < 3; ++axis)
                offsets_[axis] = {splat(offsets[0][axis]), splat(offsets[1][axis])};
            const Int4 entrances = Int4{0, 1, 2, 0} + (backward & 3),
                       exits = Int4{3, 4, 5, 3} - (backward & 3);
            walls_ = {entrances * int32_t{sizeof(Float4)}, exits * int32_t{sizeof(Float4)}};
            near_ = splat(greater(narrowed((ray.near * per_t_ - skipped_) * (1 - kSlop)), 0.F));
        }

        [[nodiscard]] float in_frame(double t) const {
            return narrowed((t * per_t_ - skipped_) * (1 + kSlop));
        }

        Entry operator()(const Node& node, float limit) const {
            const auto crossing = [&](int way, int axis) {
                const auto* wall = reinterpret_cast<const char*>(&node.sides) + walls_[way][axis];
                return multiply_add(*reinterpret_cast<const Float4*>(wall), splat(factors_[way][axis]),
                                    offsets_[axis][way]);
            };
            const Float4 in =
                greater(greater(crossing(0, 0), crossing(0, 1)), greater(crossing(0, 2), near_));
            const Float4 out =
                lesser(lesser(crossing(1, 0), crossing(1, 1)), lesser(crossing(1, 2), splat(limit)));
            return {in, in <= out};
        }

      private:
        // For the way in and the way out, by axis: which wall, in bytes, and the distance to it as a line.
        std::array<Int4, 2> walls_;
        std::array<Float4, 2> factors_;
        std::array<std::array<Float4, 2>, 3> offsets_;
        Float4 near_;
        double per_t_, skipped_;
    };

    // Squared distances from a point.
    class Ball {
      public:
        Ball() = default;
        Ball(const Bvh& tree, Vec3 point) : scale_(tree.scale_) {
            const Float4 centre = lanes_of(tree.local(point)), pad = magnitude(centre) * kSlop + kLeastPad;
            above_ = centre + pad, below_ = centre - pad;
        }

        [[nodiscard]] float in_frame(double limit) const {
            return narrowed(limit * scale_ * scale_ * (1 + kSlop));
        }

        Entry operator()(const Node& node, float limit) const {
            Float4 sum{};
            for (int axis = 0; axis < 3; ++axis) {
                const Float4 gap = greater(greater(node.sides[0][axis] - above_[axis], Float4{}),
                                           below_[axis] - node.sides[1][axis]);
                sum = multiply_add(gap, gap, sum);
            }
            return {sum, sum <= limit};
        }

      private:
        Float4 above_, below_;
        double scale_;
    };

    template <class Bound>
    struct Bounded {
        const Bvh* tree;
        const Bound* bound;

        static float in_frame(double limit) { return narrowed(limit); }

        Entry operator()(const Node& node, float limit) const {
            Float4 least = splat(HUGE_VALF);
            for (int lane = 0; lane < 4; ++lane) {
                if (node.children[lane] != kEmpty)
                    least[lane] = narrowed(greater((*bound)(tree->volume(node, lane)), 0));
            }
            return {least, least <= limit};
        }
    };

    // One walk's place, and its stack of children yet to open. Each has a key, `room` slots after it: the
    // bits of its distance, which order as integers do, with its lane in the last two. At the bottom lies
    // kEmpty.
    template <class Sink, class Measure>
    struct Walker {
        Measure measure;
        Int4 keys;  // Of the node just opened; -1 for a lane that is not entered.
        Sink* sink;
        const Node* node;
        int32_t *bottom, *top;
        int32_t child;
        float limit;

        void open() {
            const auto [distances, entered] = measure(*node, limit);
            keys = (std::bit_cast<Int4>(distances) & (INT32_MAX - 3)) | Int4{0, 1, 2, 3} | ~entered;
        }

        void push(size_t room) {
            const Int4 sorted = descending(keys), children = std::bit_cast<Int4>(node->children);
            int32_t* const free = std::exchange(top, top - sum(keys >= 0)) + 1;
            assert(free + 4 <= bottom + room);
            store(picked(children, sorted & 3), free);
            store(sorted, free + room);
        }

        void lower_limit(size_t room) {
            limit = sink->limit < 0 ? -1 : measure.in_frame(sink->limit);
            int32_t* kept = bottom;
            for (const int32_t* slot = bottom + 1; slot <= top; ++slot) {
                kept[1] = *slot, kept[room + 1] = slot[room];
                kept += std::bit_cast<float>(slot[room] & ~3) <= limit ? 1 : 0;
            }
            top = kept;
        }
    };

    // A lone walk waits on memory and on mispredicted branches for most of its time. So the walks of a batch
    // take a step each in turn, without a branch, and what a walk needs next is fetched while the others
    // step. The loops are short so that the processor overlaps several of their rounds.
    template <class Sink, class Measuring>
    int64_t walk(std::span<Sink> sinks, const Measuring& measure_for) const {
        using Own = Walker<Sink, decltype(measure_for(sinks[0]))>;
        std::array<Own, kBatch> walkers;  // NOLINT(*-member-init): set below, as far as they are used.
        std::array<Own*, kBatch + 1> at_nodes{}, at_leaves{};
        Own **nodes_end = at_nodes.data(), **leaves_end = at_leaves.data();
        const Node* const root = nodes_.data();
        const size_t room = 3 * levels_.size() + 2;
        Buffer<int32_t> stacks(2 * room * sinks.size());
        for (size_t number = 0; number < sinks.size(); ++number) {
            Own& walker = *(*nodes_end++ = &walkers[number]);
            walker.sink = &sinks[number], walker.node = root;
            walker.measure = measure_for(*walker.sink);
            walker.limit = walker.measure.in_frame(walker.sink->limit);
            *(walker.bottom = walker.top = &stacks[2 * room * number]) = kEmpty;
        }
        const auto pop = [&](Own* walker) {
            const int32_t child = walker->child = *walker->top;
            walker->top -= child != kEmpty ? 1 : 0;
            walker->node = root + std::max(child, 0);
            __builtin_prefetch(&walker->node->sides);
            __builtin_prefetch(&walker->node->children);
            *nodes_end = *leaves_end = walker;
            nodes_end += child > 0 ? 1 : 0, leaves_end += child < 0 ? 1 : 0;
        };
        int64_t visited = 0;
        while (nodes_end != at_nodes.data() || leaves_end != at_leaves.data()) {
            const std::span opening(at_nodes.data(), std::exchange(nodes_end, at_nodes.data()));
            visited += std::ssize(opening);
            for (Own* walker : opening) walker->open();
            for (Own* walker : opening) walker->push(room);
            for (Own* walker : opening) pop(walker);

            const std::span testing(at_leaves.data(), std::exchange(leaves_end, at_leaves.data()));
            for (const Own* walker : testing) soup_.prefetch(~walker->child);
            for (Own* walker : testing) {
                if (walker->sink->take(~walker->child)) walker->lower_limit(room);
                pop(walker);
            }
        }
        return visited;
    }

    static float narrowed(double value) {
        return static_cast<float>(lesser(greater(value, -FLT_MAX), FLT_MAX));
    }
    static Float4 narrowed(Vec3 point) {
        return Float4{static_cast<float>(point.x), static_cast<float>(point.y), static_cast<float>(point.z),
                      0};
    }
    static Float4 lanes_of(Vec3 point) {
        const auto bounded = [](double value) { return lesser(greater(value, -kFarthest), kFarthest); };
        return narrowed(Vec3{bounded(point.x), bounded(point.y), bounded(point.z)});
    }
    [[nodiscard]] Vec3 local(Vec3 point) const { return (point - centre_) * scale_; }

    explicit Bvh(const Soup& soup);
    [[nodiscard]] std::array<Float4, 2> box_of(int32_t triangle) const;
    void fit(Job& job);
    // Whether each box holds its triangle, or all the boxes of its node.
    [[nodiscard]] bool boxes_nest() const;

    Soup soup_;
    Vec3 centre_;
    double scale_;
    Buffer<Node> nodes_;
    std::vector<size_t> levels_{0};  // Nodes lie level by level; where each level starts, and the last ends.
};

}  // namespace planecut::spatial
