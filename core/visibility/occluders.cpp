#include "visibility/occluders.hpp"

#include "visibility/sheet_walk.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 512;

// One point, as the region of a search.
struct Spot {
    GridPoint point;

    [[nodiscard]] bool may_overlap(const Hull& hull) const { return hull.holds(point); }
    [[nodiscard]] static bool may_overlap(const GridBox& /*box*/) { return true; }
    [[nodiscard]] double highest(const Line& line) const { return line.at(point.vec()); }
};

[[gnu::flatten]] int32_t cover_of(const ScreenMesh& mesh, const BoxTree::Shortlist& tree, SheetWalk& walk,
                                  int32_t subject) {
    const Facet& facet = mesh.facets[subject];
    const auto [a, b, c] = facet.corners;
    const GridPoint middle{(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3};
    const Spot spot{middle};
    int32_t cover = kNone;
    tree.find(GridBox::around(middle.vec(), middle.vec(), 1), facet.nearest, FacetRegion(mesh, subject, spot),
              [&](int32_t other) {
                  const auto [p, q, r] = mesh.facets[other].corners;
                  if (other == subject || (turn(p, q, middle) | turn(q, r, middle) | turn(r, p, middle)) < 0)
                      return false;
                  const bool surely_overlaps = facet.outside(middle) == 0;
                  if (!(surely_overlaps || overlaps(facet, mesh.facets[other])) ||
                      !walk.is_in_front(facet, subject, other))
                      return false;
                  cover = other;
                  return true;
              });
    if (cover == kNone) return kNone;
    const auto barrier = walk.barrier(facet, subject, cover);
    return barrier ? barrier->facet : Occluders::kAll;
}

}  // namespace

Occluders::Occluders(Job& job, const ScreenMesh& mesh) : covers(mesh.facets.size()) {
    opaque = mesh.tree_of(job, [&](int32_t facet) { return mesh.is_opaque(facet); });
    PerThread<SheetWalk> walks(job, mesh);
    job.run("culling", mesh.facets.size(), kGrain, [&](const Job::Chunk& chunk) {
        SheetWalk& walk = walks[chunk];
        BoxTree::Shortlist nearby(opaque);
        for (size_t facet = chunk.begin; facet < chunk.end; ++facet) {
            if (facet % 32 == 31) job.poll();
            if (facet % ScreenMesh::kGroup == 0) nearby.gather(mesh.box_from(facet));
            covers[facet] = cover_of(mesh, nearby, walk, static_cast<int32_t>(facet));
        }
    });
    opaque = mesh.tree_of(job, [&](int32_t facet) { return !hide(facet) && mesh.is_opaque(facet); });
    if (mesh.surfaces.opacities.empty()) return;
    translucent = mesh.tree_of(job, [&](int32_t facet) { return !hide(facet) && !mesh.is_opaque(facet); });
}

}  // namespace planecut
