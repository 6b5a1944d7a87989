#include "visibility/bundles.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "screen/shape_order.hpp"

namespace planecut {
namespace {

constexpr int32_t kUnclaimed = -2;
// Fewer are quicker to walk across. More would take long enough to build that the job could not be cancelled.
constexpr size_t kFewest = 16, kMost = 1U << 16U;
// A bundle that covers its box this often is a coil, where a walk meets the border of just one turn.
constexpr double kCoiled = 2;

}  // namespace

Bundles::Bundles(Job& job, const ScreenMesh& mesh) : mesh_(mesh), numbers_(mesh.facets.size(), kNone) {
    std::vector<int32_t> slivers, members;
    for (size_t group = 0; group < mesh.groups.size(); ++group) {
        for (uint32_t bits = mesh.groups[group].slivers; bits != 0; bits &= bits - 1) {
            slivers.push_back(static_cast<int32_t>(group * ScreenMesh::kGroup) + std::countr_zero(bits));
            numbers_[slivers.back()] = kUnclaimed;
        }
    }
    for (const int32_t first : slivers) {
        if (numbers_[first] != kUnclaimed) continue;
        members.assign(1, first);
        numbers_[first] = kNone;
        GridBox box = mesh.facets[first].box();
        double area = 0;
        for (size_t next = 0; next < members.size(); ++next) {
            const Facet& facet = mesh.facets[members[next]];
            box = box.united(facet.box());
            area += facet.area();
            for (const int32_t neighbour : facet.neighbours) {
                if (neighbour == kNone || numbers_[neighbour] != kUnclaimed || members.size() == kMost)
                    continue;
                numbers_[neighbour] = kNone;
                members.push_back(neighbour);
            }
        }
        if (members.size() < kFewest || area > kCoiled * box.area()) continue;
        job.poll();
        for (const int32_t facet : members) numbers_[facet] = static_cast<int32_t>(bundles_.size());
        bundles_.emplace_back().facets = members;
    }
}

const Bundles::Trees& Bundles::trees_of(int32_t bundle) const {
    Bundle& own = bundles_[bundle];
    if (!own.is_built) {
        const std::scoped_lock lock(own.mutex);
        if (!own.is_built) own.trees = built(bundle);
        own.is_built = true;
    }
    return own.trees;
}

Bundles::Trees Bundles::built(int32_t bundle) const {
    Buffer<int32_t> facets, border;
    for (const int32_t facet : bundles_[bundle].facets) {
        facets.push_back(facet);
        for (int edge = 0; edge < 3; ++edge) {
            const int32_t neighbour = mesh_.facets[facet].neighbours[edge];
            if (neighbour == kNone || numbers_[neighbour] != bundle) border.push_back(3 * facet + edge);
        }
    }
    Job job(1, nullptr);
    sort_by_shape(job, border, [&](int32_t item) { return edge_of(mesh_, item); });
    sort_by_shape(job, facets, [&](int32_t facet) -> GridTriangle { return mesh_.facets[facet]; });
    return {{job, std::move(border), [&](int32_t item) { return BoxTree::Item{edge_of(mesh_, item), 0}; },
             nullptr},
            {job, std::move(facets),
             [&](int32_t facet) { return BoxTree::Item{mesh_.facets[facet], -mesh_.facets[facet].farthest}; },
             [&](int32_t facet) { return mesh_.relief_of(facet, -1); }}};
}

}  // namespace planecut
