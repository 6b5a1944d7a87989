#include "visibility/sheets.hpp"

#include <bit>
#include <numeric>
#include <utility>

namespace planecut {
namespace {

uint64_t hash_of(Vec3 point) {
    const auto bits = [](double value) { return std::bit_cast<uint64_t>(value + 0.0); };
    return hash_pair(hash_pair(bits(point.x), bits(point.y)), bits(point.z));
}

// Known by the hashes of its ends. A collision would only join two sheets, which is never wrong.
struct WorldEdge {
    uint64_t key;
    std::array<int32_t, 2> sides{kNone, kNone};
    int32_t uses = 0;
};

}  // namespace

std::vector<int32_t> sheets_of(Job& job, const ScreenMesh& mesh, std::span<const int32_t> facets) {
    std::vector<int32_t> sheets(facets.size());
    std::iota(sheets.begin(), sheets.end(), 0);
    const auto root_of = [&](int32_t item) {
        while (sheets[item] != item) item = sheets[item] = sheets[sheets[item]];
        return item;
    };
    const auto join = [&](int32_t first, int32_t second) { sheets[root_of(first)] = root_of(second); };

    IndexTable table;
    table.reset(3 * facets.size());
    std::vector<WorldEdge> edges;
    std::vector<int32_t> of_faces(mesh.surfaces.opacities.size(), kNone);
    std::vector<bool> seen(mesh.surfaces.triangles.size());
    for (int32_t item = 0; item < std::ssize(facets); ++item) {
        if (item % 4096 == 0) job.poll();
        const int32_t facet = facets[item], source = mesh.facets[facet].source;
        if (const int32_t last = std::exchange(of_faces[mesh.face_of(facet)], item); last != kNone)
            join(item, last);
        if (seen[source]) continue;
        seen[source] = true;
        const auto [a, b, c] = mesh.corners_of(source);
        const bool is_turned = dot(cross(b - a, c - a), mesh.supports[facet].normal) < 0;
        const std::array<uint64_t, 3> ends{hash_of(a), hash_of(b), hash_of(c)};
        for (int corner = 0; corner < 3; ++corner) {
            const uint64_t from = ends[corner], to = ends[(corner + 1) % 3];
            const uint64_t key = hash_pair(std::min(from, to), std::max(from, to));
            int32_t& edge = table.find(key, [&](int32_t other) { return edges[other].key == key; });
            if (edge == kNone) {
                edge = static_cast<int32_t>(edges.size());
                edges.push_back({key});
            }
            edges[edge].sides[(from < to) == is_turned ? 0 : 1] = item;
            ++edges[edge].uses;
        }
    }
    for (const auto& [key, sides, uses] : edges) {
        if (uses == 2 && sides[0] != kNone && sides[1] != kNone) join(sides[0], sides[1]);
    }
    for (int32_t item = 0; item < std::ssize(facets); ++item) sheets[item] = root_of(item);
    return sheets;
}

}  // namespace planecut
