// The walks that k-d trees, octrees, BSP trees, interval hierarchies and sphere trees share. Each is a binary
// tree whose children lie on either side of two parallel planes; planecut.trees.partitions builds them.
//
//      below: height <= high
//     <----------|---|            a node's own triangles lie where the two overlap
//                |---|---------->
//              low   above: height >= low
#pragma once

#include "base/tolerances.hpp"
#include "index/soup.hpp"

namespace planecut::spatial {

// Its sinks are those of Bvh.
struct PartitionTree {
    struct Cut {
        Vec3 normal;
        double low, high;
    };
    struct Links {
        std::array<int32_t, 2> children;  // Below and above; -1 for none.
        int32_t begin, end;               // Its own triangles, in `triangles`.
    };

    std::span<const Cut> cuts;
    std::span<const Links> links;
    std::span<const Volume> volumes;  // Round all that lies in and under each node.
    std::span<const int32_t> triangles;
    bool spheres;  // Whether rays are clipped by the volumes' spheres, and not by the cuts.

    template <class Sink>
    int64_t along(std::span<Sink> sinks) const {
        Walk walk{*this, {}};
        for (Sink& sink : sinks) follow(walk, sink.ray, sink);
        return walk.visited;
    }

    template <class Sink>
    int64_t around(std::span<Sink> sinks) const {
        int64_t visited = 0;
        for (Sink& sink : sinks) {
            const auto squared_distance = [&](const Volume& volume) {
                const double apart = length(max(max(volume.low - sink.point, sink.point - volume.high), {}));
                const double pad = tolerance::kRounding * (apart + largest(abs(sink.point)));
                const double gap = std::max(apart - volume.radius - pad, 0.0);
                return gap * gap;
            };
            visited += search(squared_distance, sink);
        }
        return visited;
    }

    template <class Bound, class Sink>
    int64_t search(const Bound& bound, Sink& sink) const {
        const auto in_child = [&](Span span, int32_t node, int side) {
            return Span{bound(volumes[links[node].children[side]]), span.far};
        };
        Walk walk{*this, {}};
        walk.run(sink, {0, HUGE_VAL}, in_child, [](Span span, int32_t /*node*/) { return span; });
        return walk.visited;
    }

  private:
    struct Span {
        double near, far;

        [[nodiscard]] Span within(double from, double to) const {
            return {std::max(near, from), std::min(far, to)};
        }
        [[nodiscard]] bool starts_by(double limit) const { return near <= std::min(far, limit); }
    };
    static constexpr Span kNowhere{1, 0};

    static Span in_sphere(Span span, const Ray& ray, const Volume& sphere, double pad) {
        const double speed = dot(ray.direction, ray.direction), radius = sphere.radius + pad;
        const double middle = dot(sphere.low - ray.origin, ray.direction) / speed;
        const Vec3 aside = ray.origin - sphere.low + ray.direction * middle;
        const double room = radius * radius - dot(aside, aside);
        if (room < 0) return kNowhere;
        const double half = std::sqrt(room / speed);
        return span.within(middle - half, middle + half);
    }

    struct Walk {
        const PartitionTree& tree;
        std::vector<std::pair<int32_t, Span>> stack;
        int64_t visited = 0;

        template <class Sink, class InChild, class InNode>
        void run(Sink& sink, Span whole, const InChild& in_child, const InNode& in_node) {
            stack.assign(1, {0, whole});
            while (!stack.empty()) {
                const auto [node, span] = stack.back();
                stack.pop_back();
                if (!span.starts_by(sink.limit)) continue;
                ++visited;
                const Links& own = tree.links[node];
                if (own.begin < own.end && in_node(span, node).starts_by(sink.limit)) {
                    for (int32_t place = own.begin; place < own.end; ++place) {
                        if (sink.take(tree.triangles[place]) && sink.limit < 0) return;
                    }
                }
                const size_t base = stack.size();
                for (int side = 0; side < 2; ++side) {
                    if (own.children[side] < 0) continue;
                    const Span part = in_child(span, node, side);
                    if (part.starts_by(sink.limit)) stack.emplace_back(own.children[side], part);
                }
                if (stack.size() == base + 2 && stack[base].second.near < stack[base + 1].second.near) {
                    std::swap(stack[base], stack[base + 1]);
                }
            }
        }
    };

    template <class Sink>
    void follow(Walk& walk, const Ray& ray, Sink& sink) const {
        const Volume& root = volumes[0];
        // Every wall is thickened by the rounding, so that a hit on it belongs to the cells on both sides.
        const double pad = tolerance::kRounding *
                           (largest(max(max(abs(root.low), abs(root.high)), abs(ray.origin))) + root.radius);
        const auto between = [&](Span span, Vec3 normal, double low, double high) {
            const double start = dot(normal, ray.origin), rate = dot(normal, ray.direction);
            const double to_low = low - pad - start, to_high = high + pad - start;
            if (rate == 0) return to_low <= 0 && to_high >= 0 ? span : kNowhere;
            return span.within((rate > 0 ? to_low : to_high) / rate, (rate > 0 ? to_high : to_low) / rate);
        };
        const auto in_child = [&](Span span, int32_t node, int side) {
            const Cut& cut = cuts[node];
            if (spheres) return in_sphere(span, ray, volumes[links[node].children[side]], pad);
            return between(span, cut.normal, side == 0 ? -HUGE_VAL : cut.low,
                           side == 0 ? cut.high : HUGE_VAL);
        };
        const auto in_node = [&](Span span, int32_t node) {
            return between(span, cuts[node].normal, cuts[node].low, cuts[node].high);
        };
        Span whole{ray.near, ray.far};
        for (const Vec3 axis : {Vec3{1, 0, 0}, Vec3{0, 1, 0}, Vec3{0, 0, 1}}) {
            whole =
                between(whole, axis, dot(axis, root.low) - root.radius, dot(axis, root.high) + root.radius);
        }
        walk.run(sink, whole, in_child, in_node);
    }
};

}  // namespace planecut::spatial
