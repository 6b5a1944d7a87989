#include "smoothing/hinges.hpp"

#include <bit>
#include <numeric>
#include <tuple>
#include <utility>

#include "base/index_table.hpp"

namespace planecut::smoothing {
namespace {

// Where more faces than this share an edge, none is taken to continue another.
constexpr size_t kMostAtEdge = 8;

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
    job.for_each("smoothing", vertices.size(), kGrain, [&](size_t vertex) {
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
    int32_t far;  // The higher vertex.
    int32_t face, corner;
};

// Calls `visit(lower vertex, half-edge)` for each side of each face with area.
template <class Visit>
void each_half_edge(Job& job, const HingedMesh& mesh, const Visit& visit) {
    const Polygons& polygons = mesh.polygons;
    job.for_each("smoothing", polygons.size(), kGrain, [&](size_t face) {
        if (mesh.areas[face] == 0) return;
        for (int32_t corner = polygons.begin(face); corner < polygons.end(face); ++corner) {
            const int32_t from = mesh.welded[corner], to = mesh.welded[polygons.after(face, corner)];
            visit(std::min(from, to), HalfEdge{std::max(from, to), static_cast<int32_t>(face), corner});
        }
    });
}

// Adds the hinges among half-edges with the same ends. Two faces meet however they are wound. Of more, each
// meets the one that continues it best, as the two skins of a double-sided sheet do.
void pair_up(HingedMesh& mesh, std::span<HalfEdge> run) {
    const auto is_rising = [&](const HalfEdge& edge) { return mesh.welded[edge.corner] != edge.far; };
    const auto side_of = [&](const HalfEdge& edge) {
        const int32_t next = mesh.polygons.after(edge.face, edge.corner);
        return is_rising(edge) ? Hinge::Side{edge.face, edge.corner, next}
                               : Hinge::Side{edge.face, next, edge.corner};
    };
    const bool is_crowded = run.size() > 2;
    while (run.size() > 1) {
        const HalfEdge own = run.front();
        run = run.subspan(1);
        HalfEdge* best = nullptr;
        double least = 2;  // A right angle, squared.
        for (HalfEdge& other : run) {
            const bool is_flipped = is_rising(own) == is_rising(other);
            if (mesh.polygons.parts[own.face] != mesh.polygons.parts[other.face]) continue;
            if (is_flipped && is_crowded) continue;
            const Vec3 turn = mesh.normals[own.face] - mesh.normals[other.face] * (is_flipped ? -1 : 1);
            if (dot(turn, turn) < least) std::tie(least, best) = std::pair(dot(turn, turn), &other);
        }
        if (best == nullptr) continue;
        mesh.hinges.push_back({side_of(own), side_of(*best), std::sqrt(static_cast<float>(least))});
        *best = run.front();
        run = run.subspan(1);
    }
}

void find_hinges(Job& job, HingedMesh& mesh) {
    const size_t vertex_count = mesh.polygons.vertices.size();
    std::vector<int32_t> starts(vertex_count + 2);
    each_half_edge(job, mesh, [&](int32_t near, HalfEdge /*edge*/) { ++starts[near + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Buffer<HalfEdge> edges(starts.back());
    each_half_edge(job, mesh, [&](int32_t near, HalfEdge edge) { edges[starts[near + 1]++] = edge; });

    mesh.hinges.reserve(edges.size() / 2);
    job.for_each("smoothing", vertex_count, kGrain, [&](size_t vertex) {
        const auto end = edges.begin() + starts[vertex + 1];
        auto run = edges.begin() + starts[vertex];
        std::ranges::sort(run, end, {},
                          [](const HalfEdge& edge) { return int64_t{edge.far} << 32U | edge.corner; });
        while (run != end) {
            const auto next =
                std::find_if(run, end, [&](const HalfEdge& edge) { return edge.far != run->far; });
            const std::span<HalfEdge> same(run, next);
            if (std::cmp_not_equal(run->far, vertex) && same.size() <= kMostAtEdge) pair_up(mesh, same);
            run = next;
        }
    });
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
