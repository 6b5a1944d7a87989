#include "smoothing/hinges.hpp"

#include <bit>
#include <numeric>
#include <utility>

#include "base/index_table.hpp"

namespace planecut::smoothing {
namespace {

// Where more faces than this share an edge, none is taken to continue another.
constexpr size_t kMostAtEdge = 8;
constexpr float kNeverSmooth = 2, kCrowded = 3;  // Turns. The second marks an edge with over two faces.

// Without its last 14 bits, so that a surface closes although sin(2 pi) is not quite 0.
Vec3 rounded(Vec3 point) {
    constexpr uint64_t kLeading = ~uint64_t{0} << 44U, kHalf = uint64_t{1} << 43U;
    const double size =
        std::bit_cast<double>((std::bit_cast<uint64_t>(largest(abs(point))) + kHalf) & kLeading);
    const Vec3 shift = Vec3{1, 1, 1} * (size * 0x1.3p14);
    return point + shift - shift;
}

Buffer<int32_t> weld(Job& job, const Polygons& polygons) {
    const auto vertices = polygons.vertices;
    const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
    IndexTable table;
    table.reset(vertices.size());
    Buffer<int32_t> firsts(vertices.size()), welded(polygons.corners.size());
    in_order(job, vertices.size(), [&](size_t vertex) {
        const Vec3 own = rounded(vertices[vertex]);
        int32_t& first = table.find(hash_pair(hash_pair(bits(own.x), bits(own.y)), bits(own.z)),
                                    [&](int32_t other) { return rounded(vertices[other]) == own; });
        if (first == kNone) first = static_cast<int32_t>(vertex);
        firsts[vertex] = first;
    });
    std::ranges::transform(polygons.corners, welded.begin(), [&](int32_t vertex) { return firsts[vertex]; });
    return welded;
}

struct HalfEdge {
    Hinge::Side side;
    int32_t far;  // The higher vertex.
};

// Calls `visit(lower vertex, half-edge)` for each side of each face with area.
template <class Visit>
void each_half_edge(Job& job, const HingedMesh& mesh, const Visit& visit) {
    const Polygons& polygons = mesh.polygons;
    in_order(job, polygons.size(), [&](size_t face) {
        if (mesh.areas[face] == 0) return;
        for (int32_t corner = polygons.begin(face), end = polygons.end(face), last = end - 1; corner < end;
             last = corner++) {
            const int32_t from = mesh.welded[last], to = mesh.welded[corner];
            if (from == to) continue;
            // Which way it runs is a toss-up, so this takes no branch.
            const int32_t swap = (last ^ corner) & -static_cast<int32_t>(from > to);
            visit(std::min(from, to),
                  HalfEdge{{static_cast<int32_t>(face), last ^ swap, corner ^ swap}, std::max(from, to)});
        }
    });
}

bool runs_alike(const Hinge::Side& a, const Hinge::Side& b) {
    // Neighbouring corners differ by one, except from a face's last to its first.
    const auto is_rising = [](const Hinge::Side& side) {
        return (side.high > side.low) == (std::abs(side.high - side.low) == 1);
    };
    return is_rising(a) == is_rising(b);
}

// Two faces meet however they are wound.
Hinge hinge_of(const HingedMesh& mesh, const Hinge::Side& a, const Hinge::Side& b) {
    if (mesh.polygons.parts[a.face] != mesh.polygons.parts[b.face]) return {a, b, kNeverSmooth};
    const Vec3 turn = mesh.normals[a.face] - mesh.normals[b.face] * (runs_alike(a, b) ? -1 : 1);
    return {a, b, std::sqrt(static_cast<float>(dot(turn, turn)))};
}

// Of many faces at an edge, each meets the one that continues it best, as in a double-sided sheet.
void pair_up(HingedMesh& mesh, std::vector<Hinge::Side>& sides) {
    while (sides.size() > 1 && sides.size() <= kMostAtEdge) {
        const Hinge::Side own = sides.back();
        sides.pop_back();
        const auto turn_to = [&](const Hinge::Side& other) {
            return runs_alike(own, other) ? kNeverSmooth : hinge_of(mesh, own, other).turn;
        };
        const auto best = std::ranges::min_element(sides, {}, turn_to);
        if (turn_to(*best) >= 1) continue;
        mesh.hinges.push_back(hinge_of(mesh, own, *best));
        sides.erase(best);
    }
}

void find_hinges(Job& job, HingedMesh& mesh) {
    const size_t vertex_count = mesh.polygons.vertices.size();
    std::vector<int32_t> starts(vertex_count + 2);
    each_half_edge(job, mesh, [&](int32_t near, const HalfEdge& /*edge*/) { ++starts[near + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Buffer<HalfEdge> edges(starts.back());
    each_half_edge(job, mesh, [&](int32_t near, const HalfEdge& edge) { edges[starts[near + 1]++] = edge; });

    // Half-edges with the same ends are chained, each to the one before. `lasts` ends the chains of two or
    // more.
    std::vector<int32_t> latest(vertex_count, kNone);
    Buffer<int32_t> before(edges.size()), lasts(edges.size() + 1);
    size_t count = 0;
    in_order(job, vertex_count, [&](size_t vertex) {
        const int32_t begin = starts[vertex], end = starts[vertex + 1];
        for (int32_t edge = begin; edge < end; ++edge) {
            const int32_t earlier = std::exchange(latest[edges[edge].far], edge);
            before[edge] = earlier | -static_cast<int32_t>(earlier < begin);
        }
        for (int32_t edge = begin; edge < end; ++edge) {
            lasts[count] = edge;
            count += static_cast<size_t>(before[edge] != kNone) &
                     static_cast<size_t>(latest[edges[edge].far] == edge);
        }
    });

    mesh.hinges.resize(count);
    job.for_each("smoothing", count, kGrain, [&](size_t item) {
        const int32_t last = lasts[item];
        mesh.hinges[item] = hinge_of(mesh, edges[last].side, edges[before[last]].side);
        if (before[before[last]] != kNone) mesh.hinges[item].turn = kCrowded;
    });
    std::vector<Hinge::Side> sides;
    in_order(job, count, [&](size_t item) {
        if (mesh.hinges[item].turn != kCrowded) return;
        sides.clear();
        for (int32_t edge = lasts[item]; edge != kNone; edge = before[edge])
            sides.push_back(edges[edge].side);
        pair_up(mesh, sides);
    });
    std::erase_if(mesh.hinges, [](const Hinge& hinge) { return hinge.turn == kCrowded; });
}

}  // namespace

HingedMesh::HingedMesh(Job& job, const Polygons& given)
    : polygons(given), welded(weld(job, given)), normals(given.size()), areas(given.size()) {
    job.for_each("smoothing", polygons.size(), kGrain, [&](size_t face) {
        const Vec3 anchor = position(polygons.begin(face));
        Vec3 area{}, last = position(polygons.begin(face) + 1) - anchor;
        for (int32_t corner = polygons.begin(face) + 2; corner < polygons.end(face); ++corner) {
            const Vec3 next = position(corner) - anchor;
            area = area + cross(last, next);
            last = next;
        }
        const double norm = length(area);
        areas[face] = std::isnormal(norm) ? norm / 2 : 0;
        normals[face] = areas[face] > 0 ? area * (1 / norm) : Vec3{};
    });
    find_hinges(job, *this);
}

}  // namespace planecut::smoothing
