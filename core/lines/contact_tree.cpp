#include "lines/contact_tree.hpp"

#include <algorithm>
#include <cmath>

#include "base/buckets.hpp"
#include "base/index_table.hpp"

namespace planecut {
namespace {

using Triangle = ContactTree::Triangle;

constexpr size_t kGrain = 2048;
// A sure face touches a rough one from no farther than this part of its own size.
constexpr double kContactOfFace = 0x1p-16;
// Planes whose normals agree to this many steps, and offsets to within the least slack, are the same.
constexpr double kNormalSteps = 0x1p24;
// A node gets a slab when the squares of its triangles' diagonals come to that of its own this many times.
constexpr double kSlabbed = 6;

Triangle prepared(Triangle triangle) {
    const auto [a, b, c] = triangle.corners;
    const Vec3 area = cross(b - a, c - a);
    const double size = std::sqrt(std::max({dot(b - a, b - a), dot(c - a, c - a), dot(c - b, c - b)}));
    const double norm = std::max(length(area), 0x1p-500), own = 2 * coplanar_gap(triangle, triangle);
    triangle.normal = area * (1 / norm);
    triangle.contact = own + kContactOfFace * size;
    triangle.tilt = std::min(own * size / norm, 1.0);
    return triangle;
}

}  // namespace

ContactTree::ContactTree(Job& job, std::span<const Vec3> vertices,
                         std::span<const std::array<int32_t, 3>> triangles,
                         std::span<const Precision> precision)
    : count_(triangles.size()), contact_(8 * std::ranges::max(precision, {}, &Precision::contact).contact) {
    Aabb box;
    for (const auto& triangle : triangles)
        for (const int32_t vertex : triangle) box.add(vertices[vertex]);
    low_ = box.low;
    scale_ = 1 / std::max(box.longest_side(), 0x1p-500);
    plane_step_ = std::max(std::ranges::min(precision, {}, &Precision::slack).slack, 0x1p-50 / scale_);
    Buffer<uint64_t> order(count_);
    job.for_each("crossings", count_, kGrain, [&](size_t number) {
        const auto [a, b, c] = triangles[number];
        order[number] = morton((vertices[a] + vertices[b] + vertices[c]) * (1.0 / 3)) << 32U | number;
    });
    sort_by_upper_half(job, order);
    triangles_.resize(count_);
    nodes_.resize(2 * count_ - 1);
    job.for_each("crossings", count_, kGrain, [&](size_t place) {
        const auto number = static_cast<int32_t>(order[place] & 0xFFFFFFFF);
        const auto [a, b, c] = triangles[number];
        triangles_[place] = prepared({.corners = {vertices[a], vertices[b], vertices[c]},
                                      .normal = {},
                                      .vertices = {a, b, c},
                                      .number = number,
                                      .slack = precision[number].slack,
                                      .floor = precision[number].contact,
                                      .contact = 0,
                                      .tilt = 0});
        nodes_[place] = {bounds_of(triangles_[place]), {}, kNone, kNone};
    });
    for (size_t place = 0; place < count_; ++place) {
        if (const auto capsule = TaperedCapsule::of_needle(triangles_[place].corners))
            nodes_[place].capsule = kept(*capsule);
    }
    link(job, order);
}

bool ContactTree::come_close(uint32_t first, uint32_t second) const {
    const Node &a = nodes_[first], &b = nodes_[second];
    const auto admits = [&](const Node& node, uint32_t other) {
        return node.slab == kNone || slabs_[node.slab].meets(heights_of(other, slabs_[node.slab].normal));
    };
    return admits(a, second) && admits(b, first) &&
           ((a.capsule == kNone && b.capsule == kNone) ||
            capsule_of(a).may_meet(capsule_of(b), 4 * contact_));
}

void ContactTree::find_near(const std::array<Vec3, 2>& ends, double radius,
                            std::vector<uint32_t>& found) const {
    const NodeBounds bounds{in_unit_box(min(ends[0], ends[1]), -radius),
                            in_unit_box(max(ends[0], ends[1]), radius), 0};
    const TaperedCapsule capsule{{Ball{ends[0], radius}, Ball{ends[1], radius}}};
    // Each level of the tree parts the triangles by one of 64 bits.
    std::array<uint32_t, 66> pending{static_cast<uint32_t>(nodes_.size() - 1)};
    for (size_t size = 1; size > 0;) {
        const uint32_t number = pending[--size];
        const Node& node = nodes_[number];
        if (!node.bounds.meets(bounds)) continue;
        if (node.slab != kNone && !slabs_[node.slab].meets(heights_of(capsule, slabs_[node.slab].normal)))
            continue;
        // Beside a short segment, a box is bound enough. Its floats are rounded.
        const bool is_loose = node.capsule != kNone || 4 * node.bounds.square() < bounds.square();
        if (is_loose && !capsule_of(node).may_meet(capsule, 0x1p-20 / scale_)) continue;
        if (number < count_) {
            found.push_back(number);
        } else {
            for (const uint32_t child : node.children) pending[size++] = child;
        }
    }
}

// Without one of its own, the ball around its box.
TaperedCapsule ContactTree::capsule_of(const Node& node) const {
    if (node.capsule != kNone) return capsules_[node.capsule];
    const auto ball_at = [&](Float4 unit) {
        return Ball{low_ + Vec3{unit[0], unit[1], unit[2]} * (1 / scale_)};
    };
    const Ball ball = ball_at(node.bounds.low).with(ball_at(node.bounds.high));
    return {{ball, ball}};
}

Range ContactTree::heights_of(const TaperedCapsule& capsule, Vec3 normal) const {
    const auto [a, b] = capsule.ends;
    const double at_a = dot(normal, a.centre - low_), at_b = dot(normal, b.centre - low_);
    return {lesser(at_a - a.radius, at_b - b.radius), greater(at_a + a.radius, at_b + b.radius)};
}

Range ContactTree::heights_of(uint32_t node, Vec3 normal) const {
    if (node < count_) {
        Range heights;
        for (const Vec3 corner : triangles_[node].corners) heights.add(dot(normal, corner - low_));
        return heights;
    }
    const Node& own = nodes_[node];
    if (own.capsule != kNone) return heights_of(capsules_[own.capsule], normal);
    // Its slab bounds one part of the normal, and its box the rest.
    Range heights{0, 0};
    const auto add = [&](double share, double low, double high) {
        heights = {heights.low + lesser(share * low, share * high),
                   heights.high + greater(share * low, share * high)};
    };
    if (own.slab != kNone) {
        const Slab& slab = slabs_[own.slab];
        const double share = dot(normal, slab.normal);
        add(share, slab.heights.low, slab.heights.high);
        normal = normal - slab.normal * share;
    }
    for (int axis = 0; axis < 3; ++axis)
        add(normal[axis] / scale_, own.bounds.low[axis] - 0x1p-23, own.bounds.high[axis] + 0x1p-23);
    return heights;
}

ContactTree::Slab ContactTree::slab_of(size_t begin, size_t end) const {
    const auto size_of = [](const Triangle& triangle) {
        const auto [a, b, c] = triangle.corners;
        return dot(cross(b - a, c - a), triangle.normal);
    };
    Slab slab{
        std::ranges::max_element(std::span(triangles_).subspan(begin, end - begin), {}, size_of)->normal, {}};
    for (auto place = static_cast<uint32_t>(begin); place < end; ++place) {
        const Range own = heights_of(place, slab.normal);
        const double margin = 2 * triangles_[place].contact + 0x1p-48 / scale_;
        slab.heights = {lesser(slab.heights.low, own.low - margin),
                        greater(slab.heights.high, own.high + margin)};
    }
    return slab;
}

int32_t ContactTree::kept(const TaperedCapsule& capsule) {
    capsules_.push_back(capsule);
    return static_cast<int32_t>(capsules_.size() - 1);
}

ContactTree::Node ContactTree::fork_of(uint32_t first, uint32_t second) {
    const Node &left = nodes_[first], &right = nodes_[second];
    const NodeBounds &a = left.bounds, &b = right.bounds;
    const bool are_needles = left.capsule != kNone && right.capsule != kNone;
    return {{lesser(a.low, b.low), greater(a.high, b.high), a.plane == b.plane ? a.plane : 0},
            {first, second},
            are_needles ? kept(capsules_[left.capsule].with(capsules_[right.capsule])) : kNone,
            kNone};
}

uint64_t ContactTree::morton(Vec3 point) const {
    uint64_t code = 0;
    for (unsigned axis = 0; axis < 3; ++axis) {
        auto bits = static_cast<uint64_t>(std::clamp((point - low_)[axis] * scale_, 0.0, 1.0) * 1023);
        bits = (bits | bits << 16U) & 0x030000FFU;
        bits = (bits | bits << 8U) & 0x0300F00FU;
        bits = (bits | bits << 4U) & 0x030C30C3U;
        code |= ((bits | bits << 2U) & 0x09249249U) << axis;
    }
    return code;
}

Float4 ContactTree::in_unit_box(Vec3 point, double margin) const {
    const Vec3 unit = (point - low_ + Vec3{margin, margin, margin}) * scale_;
    return Float4{static_cast<float>(unit.x), static_cast<float>(unit.y), static_cast<float>(unit.z), 0};
}

ContactTree::NodeBounds ContactTree::bounds_of(const Triangle& triangle) const {
    const auto [a, b, c] = triangle.corners;
    uint64_t plane = std::llrint(dot(triangle.normal, a - low_) / plane_step_);
    for (int axis = 0; axis < 3; ++axis)
        plane = hash_pair(plane + 1, std::llrint(triangle.normal[axis] * kNormalSteps));
    return {in_unit_box(min(min(a, b), c), -triangle.contact),
            in_unit_box(max(max(a, b), c), triangle.contact), plane};
}

// Neighbours on the curve are joined in order of how many leading bits their codes share (Apetrei, 2014).
void ContactTree::link(Job& job, std::span<const uint64_t> order) {
    struct Open {
        uint32_t node;
        uint64_t gap;
        size_t begin;    // Its first triangle.
        double squares;  // Of its triangles' diagonals.
    };
    std::vector<Open> open;
    auto next = static_cast<uint32_t>(count_);
    for (uint32_t place = 0; place < count_; ++place) {
        if (place % kGrain == 0) job.poll();
        const uint64_t gap = place + 1 == count_
                                 ? UINT64_MAX
                                 : (order[place] ^ order[place + 1]) >> 32U << 32U | (place ^ (place + 1));
        Open last{place, gap, place, nodes_[place].bounds.square()};
        for (; !open.empty() && open.back().gap < gap; open.pop_back()) {
            nodes_[next] = fork_of(open.back().node, last.node);
            last = {next++, gap, open.back().begin, open.back().squares + last.squares};
            if (last.squares < kSlabbed * nodes_[last.node].bounds.square()) continue;
            nodes_[last.node].slab = static_cast<int32_t>(slabs_.size());
            slabs_.push_back(slab_of(last.begin, place + 1));
        }
        open.push_back(last);
    }
}

}  // namespace planecut
