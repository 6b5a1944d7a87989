#include "visibility/occluders.hpp"

#include <algorithm>
#include <limits>
#include <span>

#include "visibility/sheet_walk.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 16;  // Groups.
// The first cover that is met may be a stranger that only lies across a sliver which its own solid hides.
constexpr int kMostCovers = 3;
constexpr int32_t kSmallRun = 8;  // A group that cannot be settled whole is tried in runs of this many.

// One point, as the region of a search.
struct Spot {
    GridPoint point;

    [[nodiscard]] bool may_overlap(const Hull& hull) const { return !hull.shuts_out(*this, point.vec()); }
    [[nodiscard]] static bool may_overlap(const GridBox& /*box*/) { return true; }
    [[nodiscard]] double highest(const Line& line) const { return line.at(point.vec()); }
};

GridPoint middle_of(const Facet& facet) {
    const auto [a, b, c] = facet.corners;
    return {(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
}

// Visits the facets that hold the point, on an edge or inside, and may be in front of the subject there.
template <class Visit>
void find_over(const ScreenMesh& mesh, const BoxTree::Shortlist& tree, int32_t subject, GridPoint point,
               float farthest, const Visit& visit) {
    const Spot spot{point};
    tree.find(GridBox::around(point.vec(), point.vec(), 1), farthest, FacetRegion(mesh, subject, spot),
              [&](int32_t other) {
                  const auto [p, q, r] = mesh.facets[other].corners;
                  return other != subject &&
                         (turn(p, q, point) | turn(q, r, point) | turn(r, p, point)) >= 0 && visit(other);
              });
}

[[gnu::flatten]] int32_t cover_of(const ScreenMesh& mesh, const BoxTree::Shortlist& tree, SheetWalk& walk,
                                  int32_t subject) {
    const Facet& facet = mesh.facets[subject];
    const GridPoint middle = middle_of(facet);
    int32_t cover = kNone;
    int tries = mesh.is_sliver(subject) ? kMostCovers : 1;
    find_over(mesh, tree, subject, middle, facet.nearest, [&](int32_t other) {
        const bool surely_overlaps = facet.outside(middle) == 0;
        if (!(surely_overlaps || overlaps(facet, mesh.facets[other])) ||
            !walk.is_in_front(facet, subject, other))
            return false;
        const auto barrier = walk.barrier(facet, subject, other);
        if (!barrier || cover == kNone) cover = barrier ? barrier->facet : Occluders::kAll;
        return !barrier || --tries == 0;
    });
    return cover;
}

// A depth in the first gap behind the nearest of these facets.
float gap_behind(std::span<const Facet> facets, const Facet& top) {
    for (float low = top.farthest;;) {
        float lower = low, beyond = -std::numeric_limits<float>::max();
        for (const Facet& facet : facets) {
            lower = lesser(lower, facet.nearest >= low ? facet.farthest : low);
            beyond = greater(beyond, facet.nearest >= low ? beyond : facet.nearest);
        }
        if (lower == low) return greater(low / 2 + beyond / 2, low - 4 * (top.nearest - low));
        low = lower;
    }
}

// Settles a run of facets with no walk. If no facet in their box reaches across some depth, and all before
// that depth are sealed, then those cover all of the box equally often. They hide all behind them, and if
// they cover one point just once, nothing hides them. The shortlist must be complete for the box.
[[gnu::flatten]] bool settle(const ScreenMesh& mesh, const BoxTree::Shortlist& tree, const GridBox& box,
                             int32_t first, std::span<int32_t> covers) {
    const auto facets = std::span(mesh.facets).subspan(first, covers.size());
    const auto top = std::ranges::max_element(facets, {}, &Facet::nearest);
    const int32_t front = first + static_cast<int32_t>(top - facets.begin());
    if (!mesh.is_opaque(front) || !mesh.is_sealed[front] || top->outside(middle_of(*top)) != 0) return false;
    const float depth = gap_behind(facets, *top);
    const auto spoils = [&](int32_t other) {
        const Facet& facet = mesh.facets[other];
        return facet.farthest < depth || !mesh.is_sealed[other];
    };
    if (tree.find(box, depth, *top, spoils)) return false;
    bool is_single = true;
    find_over(mesh, tree, front, middle_of(*top), depth,
              [&](int32_t /*other*/) { return !(is_single = false); });
    for (int32_t facet = first; int32_t& cover : covers) {
        if (mesh.facets[facet].nearest < depth) {
            cover = Occluders::kAll;
        } else if (is_single && mesh.is_opaque(facet)) {
            cover = Occluders::kNothing;
        }
        ++facet;
    }
    return true;
}

void cull_group(const ScreenMesh& mesh, BoxTree::Shortlist& nearby, SheetWalk& walk, size_t group,
                std::span<int32_t> covers) {
    const auto first = static_cast<int32_t>(group * ScreenMesh::kGroup);
    const auto own = covers.subspan(first, std::min(ScreenMesh::kGroup, covers.size() - first));
    std::ranges::fill(own, kNone);
    if (nearby.gather(mesh.groups[group].box) && !settle(mesh, nearby, mesh.groups[group].box, first, own)) {
        for (int32_t start = first; start + kSmallRun <= first + std::ssize(own); start += kSmallRun) {
            GridBox box = mesh.facets[start].box();
            for (int32_t facet = start + 1; facet < start + kSmallRun; ++facet)
                box = box.united(mesh.facets[facet].box());
            settle(mesh, nearby, box, start, covers.subspan(start, kSmallRun));
        }
    }
    for (int32_t facet = first; facet < first + std::ssize(own); ++facet) {
        if (covers[facet] == kNone) covers[facet] = cover_of(mesh, nearby, walk, facet);
    }
}

}  // namespace

Occluders::Occluders(Job& job, const ScreenMesh& mesh) : covers(mesh.facets.size()), bundles(job, mesh) {
    opaque = mesh.tree_of(job, [&](int32_t facet) { return mesh.is_opaque(facet); });
    PerThread<SheetWalk> walks(job, mesh, bundles);
    job.run("culling", mesh.groups.size(), kGrain, [&](const Job::Chunk& chunk) {
        SheetWalk& walk = walks[chunk];
        BoxTree::Shortlist nearby(opaque);
        for (size_t group = chunk.begin; group < chunk.end; ++group) {
            job.poll();
            cull_group(mesh, nearby, walk, group, covers);
        }
    });
    opaque = mesh.tree_of(job, [&](int32_t facet) { return !hide(facet) && mesh.is_opaque(facet); });
    if (mesh.surfaces.opacities.empty()) return;
    translucent = mesh.tree_of(job, [&](int32_t facet) { return !hide(facet) && !mesh.is_opaque(facet); });
}

}  // namespace planecut
