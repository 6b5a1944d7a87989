// A tree over the triangles is walked against itself. A pair's segment is where one triangle meets the
// other's plane, clipped to that other triangle.
#include "lines/crossings.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include "base/gather.hpp"
#include "lines/contact_tree.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 2048;
// Triangles that touch edge to edge at a smaller angle (its sine) are one surface with a T-junction.
constexpr double kLeastCorner = 0.5;

using Segment = std::array<Vec3, 2>;
using Triangle = ContactTree::Triangle;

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

// Every pair of triangles has one lowest node above both, so the forks' pairs make up all pairs.
void find_below(Job& job, const ContactTree& tree, const Job::Chunk& chunk, std::atomic<int64_t>& spare,
                Crossings& found) {
    std::vector<std::array<uint32_t, 2>> pending;
    const auto offer = [&](uint32_t a, uint32_t b) {
        if (tree.may_cross(a, b)) pending.push_back({std::min(a, b), std::max(a, b)});
    };
    for (size_t fork = tree.count() + chunk.begin, steps = 0; fork < tree.count() + chunk.end; ++fork) {
        offer(tree.children(fork)[0], tree.children(fork)[1]);
        while (!pending.empty()) {
            if (++steps % 65536 == 0) job.poll();
            const auto [a, b] = pending.back();
            pending.pop_back();
            if (a >= tree.count()) {
                for (const uint32_t first : tree.children(a)) {
                    for (const uint32_t second : tree.children(b)) offer(first, second);
                }
            } else if (b >= tree.count()) {
                for (const uint32_t child : tree.children(b)) offer(a, child);
            } else if (const auto ends = crossing_of(tree.triangle(a), tree.triangle(b))) {
                if (--spare < 0) throw LimitExceeded("crossings");
                found.ends.push_back(*ends);
                found.triangles.push_back({tree.triangle(a).number, tree.triangle(b).number});
            }
        }
    }
}

// Whether a segment enters the triangle once that is grown by `margin` on each of its five sides.
bool touches(const Segment& ends, const Triangle& triangle, double margin) {
    double from = 0, to = 1;
    const auto keep = [&](Vec3 inward, Vec3 start) {
        const double growth = margin * length(inward);
        const double first = dot(inward, ends[0] - start) + growth,
                     last = dot(inward, ends[1] - start) + growth;
        if (first < 0) from = last < 0 ? 2 : greater(from, first / (first - last));
        if (last < 0 && first >= 0) to = lesser(to, first / (first - last));
    };
    const auto& corners = triangle.corners;
    for (const double side : {1.0, -1.0}) keep(triangle.normal * side, corners[0]);
    for (int corner = 0; corner < 3; ++corner)
        keep(cross(triangle.normal, corners[(corner + 1) % 3] - corners[corner]), corners[corner]);
    return from <= to;
}

}  // namespace

Crossings find_crossings(Job& job, std::span<const Vec3> vertices,
                         std::span<const std::array<int32_t, 3>> triangles,
                         std::span<const Precision> precision, int64_t most) {
    if (triangles.size() < 2) return {};
    const ContactTree tree(job, vertices, triangles, precision);
    std::atomic<int64_t> spare = most;
    auto parts = gather(job, "crossings", tree.count() - 1, kGrain, [&](const Job::Chunk& chunk) {
        Crossings found;
        find_below(job, tree, chunk, spare, found);
        return found;
    });
    return {.ends = joined(parts, &Crossings::ends), .triangles = joined(parts, &Crossings::triangles)};
}

std::vector<std::array<int32_t, 2>> find_touches(Job& job, std::span<const Vec3> vertices,
                                                 std::span<const std::array<int32_t, 3>> triangles,
                                                 std::span<const Precision> precision,
                                                 std::span<const Segment> segments,
                                                 std::span<const double> margins, int64_t most) {
    if (triangles.empty()) return {};
    const ContactTree tree(job, vertices, triangles, precision);
    std::atomic<int64_t> spare = most;
    auto parts = gather(job, "crossings", segments.size(), 64, [&](const Job::Chunk& chunk) {
        std::vector<std::array<int32_t, 2>> pairs;
        std::vector<uint32_t> near;
        for (size_t segment = chunk.begin; segment < chunk.end; ++segment) {
            near.clear();
            tree.find_near(segments[segment], margins[segment], near);
            for (const uint32_t node : near) {
                if (touches(segments[segment], tree.triangle(node), margins[segment]))
                    pairs.push_back({static_cast<int32_t>(segment), tree.triangle(node).number});
            }
        }
        spare -= std::ssize(pairs);
        if (spare < 0) throw LimitExceeded("touches");
        std::ranges::sort(pairs);
        return pairs;
    });
    return joined(parts);
}

}  // namespace planecut
