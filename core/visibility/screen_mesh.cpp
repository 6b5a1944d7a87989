#include "visibility/screen_mesh.hpp"

#include <cassert>
#include <utility>
#include <vector>

#include "base/buckets.hpp"
#include "base/prefetch.hpp"
#include "base/tolerances.hpp"
#include "screen/hilbert.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 4096;
constexpr double kSliverAspect = 16;
constexpr float kOutsized = 10;
constexpr double kCrowdedGroup = 8;  // How often the squares on its facets' boxes cover that on its own.

uint64_t curve_position(const GridTriangle& triangle) {
    const GridBox box = triangle.box();
    const auto coarse = [](double low, double high) {
        return static_cast<uint32_t>((low + high) / 2 + kGridReach) >> 9U;
    };
    return hilbert_position(coarse(box.left, box.right), coarse(box.top, box.bottom));
}

// One bit for each facet of the first group that is much longer than many of the others.
uint32_t outsized(std::span<const Facet> facets) {
    const size_t count = std::min(facets.size(), ScreenMesh::kGroup);
    std::array<float, ScreenMesh::kGroup> extents{};
    for (size_t facet = 0; facet < count; ++facet) extents[facet] = facets[facet].box().extent();
    auto sorted = extents;
    std::nth_element(sorted.begin(), sorted.begin() + count / 4, sorted.begin() + count);
    uint32_t bits = 0;
    for (size_t facet = 0; facet < count; ++facet)
        bits |= (extents[facet] > kOutsized * sorted[count / 4] ? 1U : 0U) << facet;
    return bits;
}

// Where each triangle goes, once they are sorted along the curve.
Buffer<int32_t> positions_of(Job& job, const std::vector<Buffer<SnappedTriangle>>& batches,
                             std::span<const size_t> starts) {
    Buffer<uint64_t> order(starts.back());
    job.for_each("sorting", batches.size(), 1, [&](size_t chunk) {
        size_t number = starts[chunk];
        for (const SnappedTriangle& snapped : batches[chunk]) {
            order[number] = curve_position(snapped.triangle) << 32U | number;
            ++number;
        }
    });
    sort_by_upper_half(job, order);
    Buffer<int32_t> positions(order.size());
    job.for_each("sorting", order.size(), 16 * kGrain, [&](size_t position) {
        positions[static_cast<uint32_t>(order[position])] = static_cast<int32_t>(position);
    });
    return positions;
}

}  // namespace

ScreenMesh::ScreenMesh(Job& job, const Surfaces& input, const Camera& camera)
    : TriangleSetup(job, input, camera) {
    const std::vector<Buffer<SnappedTriangle>> batches = snap_triangles(job);
    std::vector<size_t> starts{0};
    for (const auto& chunk : batches) starts.push_back(starts.back() + chunk.size());
    const Buffer<int32_t> positions = positions_of(job, batches, starts);

    facets.resize(positions.size());
    supports.resize(positions.size());
    face_links.resize(positions.size());
    job.for_each("sorting", batches.size(), 1, [&](size_t chunk) {
        const auto face_of_snapped = [&](const SnappedTriangle& snapped) {
            return surfaces.faces[snapped.source];
        };
        const Buffer<SnappedTriangle>& own = batches[chunk];
        int32_t before = chunk > 0 ? face_of_snapped(batches[chunk - 1].back()) : kNone;
        const int32_t beyond =
            chunk + 1 < batches.size() ? face_of_snapped(batches[chunk + 1].front()) : kNone;
        for (size_t item = 0, number = starts[chunk]; item < own.size(); ++item, ++number) {
            prefetch_ahead(item, own.size(), [&](size_t later) {
                const int32_t position = positions[starts[chunk] + later];
                const auto [a, b, c] = surfaces.triangles[own[later].source];
                return addresses(facets[position], facets[position].source, supports[position],
                                 supports[position].rounding, face_links[position], surfaces.vertices[a],
                                 surfaces.vertices[b], surfaces.vertices[c]);
            });
            const SnappedTriangle& snapped = own[item];
            const int32_t position = positions[number], face = face_of_snapped(snapped);
            const int32_t after = item + 1 < own.size() ? face_of_snapped(own[item + 1]) : beyond;
            face_links[position] = {after == face ? positions[number + 1] : kNone,
                                    std::exchange(before, face) != face};

            const Support& support = supports[position] = support_of(snapped.source);
            const auto widened = [&](float bound, int direction) {
                const double nearness = projection.nearness(bound);
                const double margin = projection.lift(support, nearness, support.slack + support.floor) +
                                      std::abs(bound) * 0x1p-23;
                return projection.bound(nearness + direction * margin, direction);
            };
            facets[position] = {snapped.triangle,
                                {kNone, kNone, kNone},
                                widened(snapped.farthest, -1),
                                widened(snapped.nearest, 1),
                                snapped.source};
            assert(facets[position].farthest <= snapped.farthest &&
                   snapped.nearest <= facets[position].nearest);
        }
    });
    find_groups(job);
    link_neighbours(job);
}

void ScreenMesh::find_groups(Job& job) {
    groups.resize(Job::chunk_count(facets.size(), kGroup));
    job.for_each("sorting", groups.size(), kGrain / 4, [&](size_t group) {
        GridBox box = facets[group * kGroup].box();
        double squares = 0;
        uint32_t slivers = 0;
        for (size_t facet = group * kGroup; facet < std::min((group + 1) * kGroup, facets.size()); ++facet) {
            const GridBox own = facets[facet].box();
            box = box.united(own);
            squares += own.square();
            slivers |= (own.square() > 2 * kSliverAspect * facets[facet].area() ? 1U : 0U)
                       << (facet % kGroup);
        }
        // A long sliver among short facets would stretch the box of their leaf.
        const uint32_t strays =
            slivers == 0 ? 0 : slivers & outsized(std::span(facets).subspan(group * kGroup));
        groups[group] = {box, slivers, squares > kCrowdedGroup * box.square() ? ~0U : strays};
    });
}

Line ScreenMesh::bounding_plane(int32_t facet, int direction) const {
    const Support& support = supports[facet];
    Line plane = projection.nearness(support);
    const double nearest = projection.nearness(facets[facet].nearest);
    plane.c +=
        direction * (std::abs(projection.lift(support, nearest, support.slack + support.floor)) +
                     tolerance::kCrackSteps * plane.steepness() + std::abs(nearest) * tolerance::kRounding);
    return plane;
}

BoxTree::Relief ScreenMesh::relief_of(int32_t facet, int direction) const {
    const Facet& own = facets[facet];
    const Line plane = direction > 0 ? bounding_plane(facet, 1) : -bounding_plane(facet, -1);
    // A facet that is seen edge-on has a wild plane.
    const double most = direction * projection.nearness(direction > 0 ? own.nearest : own.farthest);
    const auto at = [&](int corner) { return lesser(plane.at(own.corners[corner].vec()), most); };
    return {plane, {at(0), at(1), at(2)}};
}

}  // namespace planecut
