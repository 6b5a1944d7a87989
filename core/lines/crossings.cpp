// Triangles are sorted along a Morton curve, and a tree of boxes over them is walked against itself. A pair's
// segment is where one triangle meets the other's plane, clipped to that other triangle.
#include "lines/crossings.hpp"

#include <atomic>
#include <bit>
#include <optional>

#include "base/bounds.hpp"
#include "base/buffer.hpp"
#include "base/gather.hpp"
#include "base/index_table.hpp"
#include "lines/sleeve.hpp"
#include "screen/hilbert.hpp"

namespace planecut {
namespace {

// A sure face touches a rough one from no farther than this part of its own size.
constexpr double kContactOfFace = 0x1p-16;
// Triangles that touch edge to edge at a smaller angle (its sine) are one surface with a T-junction.
constexpr double kLeastCorner = 0.5;
// Planes whose normals agree to this many steps, and offsets to within the least slack, are the same.
constexpr double kNormalSteps = 0x1p24;

using Segment = std::array<Vec3, 2>;

struct Triangle {
    std::array<Vec3, 3> corners;
    Vec3 normal;
    std::array<int32_t, 3> vertices;
    int32_t number;
    double slack, floor;   // The floor is its contact: what may be sewn to it does not cross it.
    double contact, tilt;  // The widest gap that it allows, and how far that could turn it.
};

// The corners of one triangle above the plane of another.
struct CornerHeights {
    std::array<double, 3> of;
    int above = 0, below = 0;

    CornerHeights(const Triangle& triangle, const Triangle& base, double contact) : of() {
        for (int corner = 0; corner < 3; ++corner) {
            const double height = dot(base.normal, triangle.corners[corner] - base.corners[0]);
            above += height > contact ? 1 : 0;
            below += height < -contact ? 1 : 0;
            of[corner] = std::abs(height) > contact ? height : 0;
        }
    }
    [[nodiscard]] bool straddles() const { return above > 0 && below > 0; }
    [[nodiscard]] bool rests() const { return above + below == 1; }
};

Segment in_plane(const Triangle& triangle, const CornerHeights& heights) {
    Segment ends{};
    size_t found = 0;
    for (int corner = 0; corner < 3; ++corner) {
        const int next = (corner + 1) % 3;
        const double here = heights.of[corner], there = heights.of[next];
        const Vec3 from = triangle.corners[corner];
        if (here == 0) {
            ends[found++] = from;
        } else if (there != 0 && (here < 0) != (there < 0)) {
            ends[found++] = from + (triangle.corners[next] - from) * (here / (here - there));
        }
    }
    return ends;
}

std::optional<Segment> clipped(const Segment& ends, const Triangle& frame, double growth) {
    double from = 0, to = 1;
    for (int corner = 0; corner < 3; ++corner) {
        const Vec3 start = frame.corners[corner];
        const Vec3 inward = cross(frame.normal, frame.corners[(corner + 1) % 3] - start);
        double first = dot(inward, ends[0] - start), last = dot(inward, ends[1] - start);
        if (const double margin = length(inward) * growth;
            std::max(std::abs(first), std::abs(last)) <= std::abs(margin))
            first = last = margin;
        if (first < 0 && last < 0) return {};
        if (first < 0) from = std::max(from, first / (first - last));
        if (last < 0) to = std::min(to, first / (first - last));
    }
    const Vec3 step = ends[1] - ends[0];
    if (from >= to) return {};
    return Segment{ends[0] + step * from, ends[0] + step * to};
}

std::optional<Segment> crossing_of(const Triangle& a, const Triangle& b) {
    int shared = 0;
    for (const int32_t vertex : a.vertices) {
        for (const int32_t other : b.vertices) shared += vertex == other ? 1 : 0;
    }
    if (shared > 1) return {};
    const double contact = std::min({2 * coplanar_gap(a, b), a.contact, b.contact});
    const auto meets = [&](const CornerHeights& heights) { return heights.straddles() || heights.rests(); };
    const CornerHeights of_a(a, b, contact);
    if (!meets(of_a)) return {};
    const CornerHeights of_b(b, a, contact);
    if (!meets(of_b)) return {};

    const double sine = length(cross(a.normal, b.normal));
    if (sine <= a.tilt + b.tilt) return {};
    const bool edge_to_edge = of_a.rests() && of_b.rests();
    if (edge_to_edge && sine < kLeastCorner) return {};
    const double growth = edge_to_edge ? 2 * contact : 0;
    const auto found =
        of_b.rests() ? clipped(in_plane(b, of_b), a, growth) : clipped(in_plane(a, of_a), b, growth);
    // Neighbours touch at their shared vertex, and rounding draws that point out a little.
    if (found && length((*found)[1] - (*found)[0]) * sine <= (shared > 0 ? 4 * contact : 0)) return {};
    return found;
}

using Lanes = float __attribute__((vector_size(16)));

struct NodeBounds {
    Lanes low, high;
    uint64_t plane;  // A hash of the plane that holds all that is inside, or 0: such triangles cannot cross.

    [[nodiscard]] bool meets(const NodeBounds& other) const {
        const auto apart = std::bit_cast<std::array<uint64_t, 2>>((low > other.high) | (high < other.low));
        return (apart[0] | apart[1]) == 0 && (plane != other.plane || plane == 0);
    }
};

class PairSearch {
  public:
    PairSearch(Job& job, std::span<const Vec3> vertices, std::span<const std::array<int32_t, 3>> triangles,
               std::span<const Precision> precision)
        : count_(triangles.size()),
          contact_(8 * std::ranges::max(precision, {}, &Precision::contact).contact) {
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
        sort_by_upper_half(order);
        triangles_.resize(count_);
        nodes_.resize(2 * count_ - 1);
        job.for_each("crossings", count_, kGrain, [&](size_t place) {
            const auto number = static_cast<int32_t>(order[place] & 0xFFFFFFFF);
            const auto [a, b, c] = triangles[number];
            triangles_[place] = prepared({{vertices[a], vertices[b], vertices[c]},
                                          {},
                                          {a, b, c},
                                          number,
                                          precision[number].slack,
                                          precision[number].contact,
                                          0,
                                          0});
            nodes_[place] = {bounds_of(triangles_[place]), {}, kNone};
        });
        for (size_t place = 0; place < count_; ++place) {
            if (const auto sleeve = Sleeve::of_needle(triangles_[place].corners))
                nodes_[place].sleeve = kept(*sleeve);
        }
        link(order);
    }

    // Every pair of triangles has one lowest node above both, so the nodes' pairs make up all pairs.
    [[nodiscard]] size_t forks() const { return count_ - 1; }

    void search(Job& job, const Job::Chunk& chunk, std::atomic<int64_t>& spare, Crossings& found) const {
        std::vector<std::array<uint32_t, 2>> pending;
        const auto offer = [&](uint32_t a, uint32_t b) {
            if (may_cross(nodes_[a], nodes_[b])) pending.push_back({std::min(a, b), std::max(a, b)});
        };
        for (size_t fork = count_ + chunk.begin, steps = 0; fork < count_ + chunk.end; ++fork) {
            offer(nodes_[fork].children[0], nodes_[fork].children[1]);
            while (!pending.empty()) {
                if (++steps % 65536 == 0) job.poll();
                const auto [a, b] = pending.back();
                pending.pop_back();
                if (a >= count_) {
                    for (const uint32_t first : nodes_[a].children) {
                        for (const uint32_t second : nodes_[b].children) offer(first, second);
                    }
                } else if (b >= count_) {
                    for (const uint32_t child : nodes_[b].children) offer(a, child);
                } else if (const auto ends = crossing_of(triangles_[a], triangles_[b])) {
                    if (--spare < 0) throw LimitExceeded("crossings");
                    found.ends.push_back(*ends);
                    found.triangles.push_back({triangles_[a].number, triangles_[b].number});
                }
            }
        }
    }

    static constexpr size_t kGrain = 2048;

  private:
    struct Node {
        NodeBounds bounds;
        std::array<uint32_t, 2> children;
        int32_t sleeve;  // Its place in `sleeves_` if all its triangles are needles, or else kNone.
    };

    [[nodiscard]] bool may_cross(const Node& a, const Node& b) const {
        if (!a.bounds.meets(b.bounds)) return false;
        return (a.sleeve == kNone && b.sleeve == kNone) || sleeve_of(a).may_meet(sleeve_of(b), 4 * contact_);
    }

    // Without one of its own, the ball around its box.
    [[nodiscard]] Sleeve sleeve_of(const Node& node) const {
        if (node.sleeve != kNone) return sleeves_[node.sleeve];
        const auto ball_at = [&](Lanes unit) {
            return Ball{low_ + Vec3{unit[0], unit[1], unit[2]} * (1 / scale_)};
        };
        const Ball ball = ball_at(node.bounds.low).with(ball_at(node.bounds.high));
        return {{ball, ball}};
    }

    int32_t kept(const Sleeve& sleeve) {
        sleeves_.push_back(sleeve);
        return static_cast<int32_t>(sleeves_.size() - 1);
    }

    Node fork_of(uint32_t first, uint32_t second) {
        const Node &left = nodes_[first], &right = nodes_[second];
        const NodeBounds &a = left.bounds, &b = right.bounds;
        const bool are_needles = left.sleeve != kNone && right.sleeve != kNone;
        return {{a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                 a.plane == b.plane ? a.plane : 0},
                {first, second},
                are_needles ? kept(sleeves_[left.sleeve].with(sleeves_[right.sleeve])) : kNone};
    }

    [[nodiscard]] uint64_t morton(Vec3 point) const {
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

    [[nodiscard]] static Triangle prepared(Triangle triangle) {
        const auto [a, b, c] = triangle.corners;
        const Vec3 area = cross(b - a, c - a);
        const double size = std::sqrt(std::max({dot(b - a, b - a), dot(c - a, c - a), dot(c - b, c - b)}));
        const double norm = std::max(length(area), 0x1p-500), own = 2 * coplanar_gap(triangle, triangle);
        triangle.normal = area * (1 / norm);
        triangle.contact = own + kContactOfFace * size;
        triangle.tilt = std::min(own * size / norm, 1.0);
        return triangle;
    }

    [[nodiscard]] NodeBounds bounds_of(const Triangle& triangle) const {
        const auto lanes = [&](Vec3 point, double margin) {
            const Vec3 unit = (point - low_ + Vec3{margin, margin, margin}) * scale_;
            return Lanes{static_cast<float>(unit.x), static_cast<float>(unit.y), static_cast<float>(unit.z),
                         0};
        };
        const auto [a, b, c] = triangle.corners;
        uint64_t plane = std::llrint(dot(triangle.normal, a - low_) / plane_step_);
        for (int axis = 0; axis < 3; ++axis)
            plane = hash_pair(plane + 1, std::llrint(triangle.normal[axis] * kNormalSteps));
        return {lanes(min(min(a, b), c), -triangle.contact), lanes(max(max(a, b), c), triangle.contact),
                plane};
    }

    // Neighbours on the curve are joined in order of how many leading bits their codes share (Apetrei, 2014).
    void link(std::span<const uint64_t> order) {
        struct Open {
            uint32_t node;
            uint64_t gap;
        };
        std::vector<Open> open;
        auto next = static_cast<uint32_t>(count_);
        for (size_t place = 0; place < count_; ++place) {
            const uint64_t gap =
                place + 1 == count_ ? UINT64_MAX
                                    : (order[place] ^ order[place + 1]) >> 32U << 32U | (place ^ (place + 1));
            auto node = static_cast<uint32_t>(place);
            for (; !open.empty() && open.back().gap < gap; open.pop_back()) {
                nodes_[next] = fork_of(open.back().node, node);
                node = next++;
            }
            open.push_back({node, gap});
        }
    }

    size_t count_;
    double contact_, scale_ = 1, plane_step_ = 1;
    Vec3 low_{};
    Buffer<Triangle> triangles_;
    Buffer<Node> nodes_;  // The triangles, then the forks.
    std::vector<Sleeve> sleeves_;
};

}  // namespace

Crossings find_crossings(Job& job, std::span<const Vec3> vertices,
                         std::span<const std::array<int32_t, 3>> triangles,
                         std::span<const Precision> precision, int64_t most) {
    if (triangles.size() < 2) return {};
    const PairSearch pairs(job, vertices, triangles, precision);
    std::atomic<int64_t> spare = most;
    auto parts = gather(job, "crossings", pairs.forks(), PairSearch::kGrain, [&](const Job::Chunk& chunk) {
        Crossings found;
        pairs.search(job, chunk, spare, found);
        return found;
    });
    return {.ends = joined(parts, &Crossings::ends), .triangles = joined(parts, &Crossings::triangles)};
}

}  // namespace planecut
