#include "smoothing/hinges.hpp"

#include <bit>
#include <numbers>
#include <utility>

#include "base/buckets.hpp"
#include "base/components.hpp"
#include "base/index_table.hpp"
#include "base/prefetch.hpp"

namespace planecut::smoothing {
namespace {

// Where more faces than this share an edge, none is taken to continue another.
constexpr size_t kMostAtEdge = 8;
constexpr float kNeverSmooth = 2;  // A turn.
constexpr unsigned kRunBits = 9;   // The edges of 2^9 vertices are matched together, in the fastest cache.

// Without its last 14 bits, so that a surface closes although sin(2 pi) is not quite 0.
Vec3 rounded(Vec3 point) {
    constexpr uint64_t kLeading = ~uint64_t{0} << 44U, kHalf = uint64_t{1} << 43U;
    const double size =
        std::bit_cast<double>((std::bit_cast<uint64_t>(largest(abs(point))) + kHalf) & kLeading);
    const Vec3 shift = Vec3{1, 1, 1} * (size * 0x1.3p14);
    return point + shift - shift;
}

// For each vertex, the first at its position.
Buffer<int32_t> weld(Job& job, std::span<const Vec3> vertices) {
    Buffer<uint64_t> hashes(vertices.size());
    job.for_each("smoothing", vertices.size(), 8 * kGrain, [&](size_t vertex) {
        const auto [x, y, z] = std::bit_cast<std::array<uint64_t, 3>>(rounded(vertices[vertex]));
        hashes[vertex] = hash_pair(hash_pair(x, y), z);
    });
    IndexTable table;
    table.reset(vertices.size());
    Buffer<int32_t> firsts(vertices.size());
    in_order(job, vertices.size(), [&](int32_t vertex) {
        firsts[vertex] = table.intern(hashes[vertex], vertex, [&](int32_t other) {
            return hashes[other] == hashes[vertex] &&
                   (other == vertex || rounded(vertices[other]) == rounded(vertices[vertex]));
        });
    });
    return firsts;
}

// The cosine of the angle between two sides that follow each other, squared but with its sign.
float signed_square_cosine(Vec3 arriving, Vec3 leaving) {
    const double along = -dot(arriving, leaving);
    return static_cast<float>(along * std::abs(along) /
                              greater(dot(arriving, arriving) * dot(leaving, leaving), 0x1p-1000));
}

// That angle, to within 2e-4 (Abramowitz and Stegun 4.4.45).
float angle_of(float signed_square) {
    constexpr float kRight = std::numbers::pi_v<float> / 2;
    const float x = std::sqrt(lesser(std::abs(signed_square), 1));
    const float acute = std::sqrt(1 - x) * (kRight + x * (-0.2121144F + x * (0.074261F - x * 0.0187293F)));
    return kRight - std::copysign(kRight - acute, signed_square);
}

// Its normal and area, and for each angle the `signed_square_cosine`.
void measure_face(HingedMesh& mesh, int32_t face) {
    const auto position = [&](int32_t corner) { return mesh.polygons.vertices[mesh.welded[corner]]; };
    const int32_t begin = mesh.polygons.begin(face), end = mesh.polygons.end(face);
    const Vec3 anchor = position(begin);
    int32_t last = end - 1;
    while (last > begin && position(last) == anchor) --last;
    Vec3 area{}, here = anchor, arriving = anchor - position(last);
    for (int32_t corner = begin; corner < end; ++corner) {
        const int32_t after = corner + 1 == end ? begin : corner + 1;
        const Vec3 next = position(after), leaving = next - here;
        const bool has_length = dot(leaving, leaving) > 0;
        mesh.open({face, corner});
        if (mesh.welded[corner] == mesh.welded[after]) mesh.hinges[corner] = {{face, corner}, after, 0};
        mesh.angles[corner] = has_length ? signed_square_cosine(arriving, leaving) : 1;
        if (has_length) arriving = leaving;
        if (corner > begin && after > begin) area = area + cross(here - anchor, next - anchor);
        here = next;
    }
    const double norm = length(area);
    mesh.areas[face] = std::isnormal(norm) ? norm / 2 : 0;
    mesh.normals[face] = mesh.areas[face] > 0 ? area * (1 / norm) : Vec3{};
}

void measure_faces(Job& job, HingedMesh& mesh) {
    const Polygons& polygons = mesh.polygons;
    const Buffer<int32_t> firsts = weld(job, polygons.vertices);
    job.run("smoothing", polygons.size(), kGrain, [&](const Job::Chunk& chunk) {
        const int32_t begin = polygons.begin(chunk.begin), end = polygons.begin(chunk.end);
        for (int32_t corner = begin; corner < end; ++corner) {
            mesh.welded[corner] = firsts[polygons.corners[corner]];
            __builtin_prefetch(&polygons.vertices[mesh.welded[corner]]);
        }
        for (size_t face = chunk.begin; face < chunk.end; ++face)
            measure_face(mesh, static_cast<int32_t>(face));
        // Apart, so that it is done four at a time.
        for (float& angle : std::span(mesh.angles).subspan(begin, end - begin)) angle = angle_of(angle);
    });
}

struct HalfEdge {
    int32_t low, high;  // Its vertices.
    Side side;
    int32_t end;  // The corner that it arrives at; its complement if that is at `low`.

    [[nodiscard]] bool runs_like(const HalfEdge& other) const { return (end ^ other.end) >= 0; }
    [[nodiscard]] int32_t last_corner() const { return std::max(end, ~end); }
};

class EdgeMatcher {
  public:
    explicit EdgeMatcher(HingedMesh& mesh) : mesh_(mesh) {}

    void match(std::span<const HalfEdge> edges) {
        chain(edges);
        for (const int32_t first : firsts_) {
            const int32_t last = chains_[first].last;
            if (chains_[last].earlier == first) {
                join(edges[first], edges[last]);
                continue;
            }
            crowd_.clear();
            for (int32_t edge = last; edge != kNone; edge = chains_[edge].earlier)
                crowd_.push_back(edges[edge]);
            pair_up();
        }
    }

  private:
    // Half-edges with the same ends are chained, each to the one before. The first knows the last.
    struct Chain {
        int32_t earlier, last;
    };

    void chain(std::span<const HalfEdge> edges) {
        table_.reset(2 * edges.size());
        chains_.assign(edges.size(), {kNone, kNone});
        firsts_.resize(edges.size() + 1);
        size_t count = 0;
        for (int32_t edge = 0; edge < std::ssize(edges); ++edge) {
            const HalfEdge& own = edges[edge];
            const auto [face, side] = own.side;
            for (const void* needed : addresses(mesh_.normals[face].x, mesh_.normals[face].z,
                                                mesh_.polygons.parts[face], mesh_.hinges[side]))
                __builtin_prefetch(needed);
            const int32_t first = table_.intern(hash_pair(own.low, own.high), edge, [&](int32_t other) {
                return edges[other].low == own.low && edges[other].high == own.high;
            });
            chains_[edge].earlier = std::exchange(chains_[first].last, edge);
            firsts_[count] = edge;
            count += static_cast<size_t>(first == edge);
        }
        firsts_.resize(count);
    }

    // Two faces meet however they are wound.
    [[nodiscard]] float turn_between(const HalfEdge& one, const HalfEdge& other) const {
        const int32_t a = one.side.face, b = other.side.face;
        if (mesh_.polygons.parts[a] != mesh_.polygons.parts[b]) return kNeverSmooth;
        const Vec3 turn = mesh_.normals[a] - mesh_.normals[b] * (one.runs_like(other) ? -1 : 1);
        return std::sqrt(static_cast<float>(dot(turn, turn)));
    }

    void join(const HalfEdge& one, const HalfEdge& other) {
        const float turn = turn_between(one, other);
        const auto hinge_to = [&, alike = one.runs_like(other)](const HalfEdge& edge) {
            return Hinge{edge.side, alike ? edge.side.number : edge.last_corner(), turn};
        };
        mesh_.hinges[one.side.number] = hinge_to(other);
        mesh_.hinges[other.side.number] = hinge_to(one);
    }

    // Of many faces at an edge, each meets the one that continues it best, as in a double-sided sheet.
    void pair_up() {
        while (crowd_.size() > 1 && crowd_.size() <= kMostAtEdge) {
            const HalfEdge own = crowd_.back();
            crowd_.pop_back();
            const auto turn_to = [&](const HalfEdge& other) {
                return own.runs_like(other) ? kNeverSmooth : turn_between(own, other);
            };
            const auto best = std::ranges::min_element(crowd_, {}, turn_to);
            if (turn_to(*best) >= 1) continue;
            join(own, *best);
            crowd_.erase(best);
        }
    }

    HingedMesh& mesh_;
    IndexTable table_;
    std::vector<Chain> chains_;
    Buffer<int32_t> firsts_;
    std::vector<HalfEdge> crowd_;
};

void find_hinges(Job& job, HingedMesh& mesh) {
    const Polygons& polygons = mesh.polygons;
    const size_t runs = (polygons.vertices.size() >> kRunBits) + 1;
    Buffer<HalfEdge> edges;
    const auto offsets =
        sort_into_buckets(job, "smoothing", polygons.size(), runs, edges, [&](int32_t face, const auto& put) {
            if (mesh.areas[face] == 0) return;
            for (int32_t corner = polygons.begin(face), end = polygons.end(face); corner < end; ++corner) {
                const int32_t after = corner + 1 == end ? polygons.begin(face) : corner + 1;
                const int32_t from = mesh.welded[corner], to = mesh.welded[after], low = std::min(from, to);
                if (from != to)
                    put(low >> kRunBits,
                        {low, std::max(from, to), {face, corner}, after ^ -static_cast<int32_t>(from > to)});
            }
        });
    PerThread<EdgeMatcher> matchers(job, mesh);
    job.run("smoothing", runs, 4, [&](const Job::Chunk& chunk) {
        for (size_t run = chunk.begin; run < chunk.end; ++run)
            matchers[chunk].match(std::span(edges).subspan(offsets[run], offsets[run + 1] - offsets[run]));
    });
}

}  // namespace

HingedMesh::HingedMesh(Job& job, const Polygons& given)
    : polygons(given),
      welded(given.corners.size()),
      angles(welded.size()),
      hinges(welded.size()),
      normals(given.size()),
      areas(given.size()) {
    measure_faces(job, *this);
    find_hinges(job, *this);
}

std::vector<int32_t> HingedMesh::joined_below(Job& job, float turn) const {
    return components(job, "smoothing", polygons.size(), [&](int32_t face, const auto& link) {
        for (const Hinge& hinge : hinges_of(face))
            if (std::max(hinge.across.face, hinge.turn < turn ? 0 : face) < face)
                link(face, hinge.across.face);
    });
}

}  // namespace planecut::smoothing
