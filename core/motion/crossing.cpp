#include "motion/crossing.hpp"

namespace planecut::motion {
namespace {

using spatial::Bvh;
using Triangle = std::array<Vec3, 3>;
using Floats3 = std::array<float, 3>;

// Sixteen roundings to float32, for a test that makes at most eight.
constexpr double kPad = 0x1p-20;
constexpr size_t kPairsPerPoll = 1U << 14U, kUsualStack = 64;

// Separating axes. All but the first eleven matter only to triangles that are coplanar or have no area.
bool triangles_meet(Triangle a, Triangle b) {
    const Vec3 origin = a[0];
    for (Triangle* triangle : {&a, &b}) {
        for (Vec3& corner : *triangle) corner = corner - origin;
    }
    const auto parts = [&](Vec3 axis) {
        const Vec3 own{0, dot(axis, a[1]), dot(axis, a[2])};
        const Vec3 other{dot(axis, b[0]), dot(axis, b[1]), dot(axis, b[2])};
        return largest(own) < -largest(other * -1) || largest(other) < -largest(own * -1);
    };
    const std::array edges{a[1], a[2] - a[1], a[2], b[1] - b[0], b[2] - b[1], b[2] - b[0]};
    const Vec3 a_normal = cross(edges[0], edges[2]), b_normal = cross(edges[3], edges[5]);
    if (parts(a_normal) || parts(b_normal)) return false;
    for (size_t pair = 0; pair < 9; ++pair) {
        if (parts(cross(edges[pair / 3], edges[3 + pair % 3]))) return false;
    }
    return !parts(b[0]) && std::ranges::none_of(edges, [&](Vec3 edge) {
        return parts(cross(a_normal, edge)) || parts(cross(b_normal, edge)) || parts(edge) ||
               parts(cross(edge, cross(edge, b[0])));
    });
}

// A node or a triangle, with its box in its own hierarchy's frame.
struct BoxedChild {
    int32_t child;
    Floats3 centre, half;
};

// The map from one hierarchy's frame to the other's.
struct FrameChange {
    FrameChange(const Bvh& from, const Affine& placing, const Bvh& to) {
        const Vec3 shift = (placing(from.centre()) - to.centre()) * to.scale();
        const double world = largest(abs(placing.offset)) + largest(abs(to.centre()));
        for (int row = 0; row < 3; ++row) {
            const Vec3 entries = placing.rows[row] * (to.scale() / from.scale()), sizes = abs(entries);
            for (int column = 0; column < 3; ++column) {
                matrix[row][column] = narrowed(entries[column]);
                size[row][column] = narrowed(sizes[column]);
            }
            offset[row] = narrowed(shift[row]);
            const double source = dot(abs(placing.rows[row]), abs(from.centre()));
            pad[row] = narrowed(kPad * (1 + sizes.x + sizes.y + sizes.z + std::abs(shift[row])) +
                                tolerance::kRounding * (world + source) * to.scale());
        }
    }

    // Too large a number becomes NaN, which parts no boxes.
    static float narrowed(double value) {
        return std::abs(value) < 0x1p100 ? static_cast<float>(value) : NAN;
    }

    // How far apart a box that is carried over and a box of the other frame are, along one axis of that
    // frame.
    template <class From, class To>
    [[nodiscard]] Float4 gap(int row, const From& from, const To& to) const {
        Float4 distance = splat(offset[row]) - to.centre[row], reach = splat(pad[row]) + to.half[row];
        for (int column = 0; column < 3; ++column) {
            distance += matrix[row][column] * from.centre[column];
            reach += size[row][column] * from.half[column];
        }
        return magnitude(distance) - reach;
    }

    std::array<Floats3, 3> matrix{}, size{};
    Floats3 offset{}, pad{};
};

// The boxes of a node's four children.
struct ChildBoxes {
    explicit ChildBoxes(const Bvh::Node& node) {
        for (int axis = 0; axis < 3; ++axis) {
            centre[axis] = (node.sides[1][axis] + node.sides[0][axis]) * 0.5F;
            half[axis] = (node.sides[1][axis] - node.sides[0][axis]) * 0.5F;
        }
    }

    std::array<Float4, 3> centre{}, half{};
};

// Stacks the pairs of `other` with those children of pair[side] that it may meet, the deepest overlap on top.
void descend(const std::array<BoxedChild, 2>& pair, int side, const Bvh::Node& node,
             const FrameChange& outward, const FrameChange& inward,
             std::vector<std::array<BoxedChild, 2>>& stack) {
    const ChildBoxes boxes(node);
    const BoxedChild& other = pair[1 - side];
    Int4 apart{};
    Float4 distance{};
    for (int row = 0; row < 3; ++row) {
        const Float4 gap = inward.gap(row, other, boxes);
        apart |= (gap > 0) | (outward.gap(row, boxes, other) > 0);
        distance += gap;
    }
    const size_t base = stack.size();
    float least = HUGE_VALF;
    for (int lane = 0; lane < 4; ++lane) {
        if (apart[lane] != 0 || node.children[lane] == Bvh::kEmpty) continue;
        stack.emplace_back(pair)[side] = {
            node.children[lane],
            {boxes.centre[0][lane], boxes.centre[1][lane], boxes.centre[2][lane]},
            {boxes.half[0][lane], boxes.half[1][lane], boxes.half[2][lane]}};
        if (distance[lane] < least) {
            least = distance[lane];
        } else if (stack.size() > base + 1) {
            std::swap(stack.back(), stack[stack.size() - 2]);
        }
    }
}

}  // namespace

Affine Affine::inverse() const {
    const Vec3 x = cross(rows[1], rows[2]), y = cross(rows[2], rows[0]), z = cross(rows[0], rows[1]);
    const double share = 1 / dot(rows[0], x);
    Affine result{{Vec3{x.x, y.x, z.x} * share, Vec3{x.y, y.y, z.y} * share, Vec3{x.z, y.z, z.z} * share},
                  {}};
    result.offset = result.turn(offset) * -1;
    return result;
}

Affine Affine::after(const Affine& first) const {
    const auto row = [&](Vec3 own) {
        return first.rows[0] * own.x + first.rows[1] * own.y + first.rows[2] * own.z;
    };
    return {{row(rows[0]), row(rows[1]), row(rows[2])}, (*this)(first.offset)};
}

bool Affine::is_finite() const {
    return std::isfinite(dot(abs(rows[0]) + abs(rows[1]) + abs(rows[2]) + abs(offset), {1, 1, 1}));
}

std::vector<TrianglePair> crossing_triangles(Job& job, const Hierarchy& first, const Hierarchy& second,
                                             const Affine& placing, size_t most) {
    std::vector<TrianglePair> found;
    if (first.soup.size() == 0 || second.soup.size() == 0) return found;
    const std::array changes{FrameChange(first.boxes, placing.inverse(), second.boxes),
                             FrameChange(second.boxes, placing, first.boxes)};
    const float growth =
        FrameChange::narrowed(length(placing.rows[0]) * first.boxes.scale() / second.boxes.scale());
    const auto size_of = [](const BoxedChild& item) { return item.half[0] + item.half[1] + item.half[2]; };
    constexpr BoxedChild kRoot{0, {0, 0, 0}, {1, 1, 1}};
    std::vector<std::array<BoxedChild, 2>> stack;
    stack.reserve(kUsualStack);
    stack.push_back({kRoot, kRoot});
    for (size_t steps = 1; !stack.empty() && found.size() < most; ++steps) {
        if (steps % kPairsPerPoll == 0) job.poll();
        const std::array<BoxedChild, 2> pair = stack.back();
        stack.pop_back();
        if (pair[0].child < 0 && pair[1].child < 0) {
            Triangle placed = second.soup.corners(~pair[1].child);
            for (Vec3& corner : placed) corner = placing(corner);
            if (triangles_meet(first.soup.corners(~pair[0].child), placed))
                found.push_back({~pair[0].child, ~pair[1].child});
            continue;
        }
        const bool is_larger = size_of(pair[1]) * growth > size_of(pair[0]);
        const int side = pair[0].child < 0 || (pair[1].child >= 0 && is_larger) ? 1 : 0;
        const Bvh::Node& node = (side == 0 ? first : second).boxes.nodes()[pair[side].child];
        descend(pair, side, node, changes[side], changes[1 - side], stack);
    }
    return found;
}

}  // namespace planecut::motion
