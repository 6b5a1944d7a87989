// Facets are neighbours when they have the same edge on the screen and lie on opposite sides of it. That
// needs no welding, and no winding. A missing link only costs a cut, so any choice among several facets is
// correct.
#include <bit>
#include <cassert>
#include <utility>
#include <vector>

#include "visibility/screen_mesh.hpp"

namespace planecut {
namespace {

// Most neighbours are this close along the curve, and the table for them fits in the cache.
constexpr size_t kRun = 2048;
constexpr size_t kShards = 16;

struct HalfEdge {
    int32_t facet, edge;
};

class Linker {
  public:
    explicit Linker(ScreenMesh& mesh) : mesh_(mesh) {}

    // Links those that it can, and hands the others to `unmatched(half_edge, hash)`.
    template <class Unmatched>
    void link(std::span<const HalfEdge> half_edges, const Unmatched& unmatched) {
        table_.reset(half_edges.size());
        edges_.resize(half_edges.size());
        uses_.resize(half_edges.size());
        int32_t count = 0;
        for (size_t item = 0; item < half_edges.size(); ++item) {
            const auto [facet, number] = half_edges[item];
            const Facet& own = mesh_.facets[facet];
            const auto from = std::bit_cast<uint64_t>(own.corners[number]),
                       to = std::bit_cast<uint64_t>(own.end_of(number));
            const Ends ends{std::min(from, to), std::max(from, to), mesh_.is_opaque(facet)};
            edges_[count] = {ends, {kNone, kNone}};
            const int32_t edge =
                table_.intern(ends.hash(), count, [&](int32_t other) { return edges_[other].ends == ends; });
            count += static_cast<int32_t>(edge == count);
            const int side = from < to ? 0 : 1;
            int32_t& holder = edges_[edge].facets[side];
            if (holder == kNone || is_nearer(own, mesh_.facets[holder])) holder = facet;
            uses_[item] = 2 * edge + side;
        }
        for (size_t item = 0; item < half_edges.size(); ++item) {
            const Edge& edge = edges_[uses_[item] / 2];
            const int32_t across = edge.facets[1 - uses_[item] % 2];
            mesh_.facets[half_edges[item].facet].neighbours[half_edges[item].edge] = across;
            if (across == kNone) unmatched(half_edges[item], edge.ends.hash());
        }
    }

  private:
    struct Ends {
        uint64_t low, high;
        bool opaque;

        bool operator==(const Ends&) const = default;
        [[nodiscard]] uint64_t hash() const { return hash_pair(low, high); }
    };
    struct Edge {
        Ends ends;
        std::array<int32_t, 2> facets;  // The nearest on each side, as it hides the most.
    };

    static bool is_nearer(const Facet& a, const Facet& b) {
        return a.nearest + a.farthest > b.nearest + b.farthest;
    }

    ScreenMesh& mesh_;
    IndexTable table_;
    Buffer<Edge> edges_;
    Buffer<int32_t> uses_;
};

// A neighbour has the same edge the other way round, and a neighbour across it. Where several facets share an
// edge, that may be another one.
[[maybe_unused]] bool is_linked_back(const ScreenMesh& mesh, const Facet& facet) {
    const auto has_twin = [&](int edge) {
        const Facet& other = mesh.facets[facet.neighbours[edge]];
        const auto twin =
            static_cast<int>(std::ranges::find(other.corners, facet.end_of(edge)) - other.corners.begin());
        return twin < 3 && other.end_of(twin) == facet.corners[edge] && other.neighbours[twin] != kNone;
    };
    return std::ranges::all_of(std::array{0, 1, 2},
                               [&](int edge) { return facet.neighbours[edge] == kNone || has_twin(edge); });
}

}  // namespace

void ScreenMesh::link_neighbours(Job& job) {
    PerThread<Linker> linkers(job, *this);
    std::vector<std::array<std::vector<HalfEdge>, kShards>> left_over(Job::chunk_count(facets.size(), kRun));
    job.run("linking", facets.size(), kRun, [&](const Job::Chunk& chunk) {
        Buffer<HalfEdge> half_edges(3 * (chunk.end - chunk.begin));
        for (size_t item = 0; item < half_edges.size(); ++item) {
            half_edges[item] = {static_cast<int32_t>(chunk.begin + item / 3), static_cast<int32_t>(item % 3)};
        }
        linkers[chunk].link(half_edges, [&](HalfEdge half_edge, uint64_t hash) {
            left_over[chunk.number][(hash >> 20U) % kShards].push_back(half_edge);
        });
    });
    job.run("linking", kShards, 1, [&](const Job::Chunk& shard) {
        std::vector<HalfEdge> half_edges;
        for (const auto& run : left_over)
            half_edges.insert(half_edges.end(), run[shard.number].begin(), run[shard.number].end());
        linkers[shard].link(half_edges, [](HalfEdge /*half_edge*/, uint64_t /*hash*/) {});
    });
    is_sealed.resize(facets.size());
    job.for_each("linking", facets.size(), 16 * kRun, [&](size_t number) {
        const auto facet = static_cast<int32_t>(number);
        const auto links_back = [&](int32_t neighbour) {
            if (neighbour == kNone) return 0U;
            const Facet& other = facets[neighbour];
            const auto [a, b, c] = other.neighbours;
            return (static_cast<unsigned>(a == facet) | static_cast<unsigned>(b == facet) |
                    static_cast<unsigned>(c == facet)) &
                   static_cast<unsigned>(other.nearest >= facets[facet].farthest);
        };
        const auto [a, b, c] = facets[facet].neighbours;
        is_sealed[facet] = links_back(a) & links_back(b) & links_back(c);
    });
    assert(std::ranges::all_of(facets, [&](const Facet& facet) { return is_linked_back(*this, facet); }));
}

}  // namespace planecut
