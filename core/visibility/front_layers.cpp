#include "visibility/front_layers.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "visibility/peeler.hpp"

namespace planecut {
namespace {

constexpr double kUnseen = 2.0 / 255;
constexpr int32_t kMostLayers = 4;  // Enough for any one opacity.
constexpr size_t kFewContours = 3000;

// How many layers it takes to dim the strongest seam.
int32_t count_for(const ScreenMesh& mesh, const Fragments& fragments, std::span<const int32_t> facets,
                  std::span<const int32_t> sheets) {
    double seam = 0, passing = 0;
    for (size_t item = 0; item < facets.size(); ++item) {
        const Fragments::Fragment& own = fragments[facets[item]];
        const double opacity = mesh.opacity_of(facets[item]);
        passing = greater(passing, 1 - opacity);
        // Two halves of a pixel let through too much by a quarter of the opacity squared.
        if (own.is_cut() || own.layer != fragments[facets[sheets[item]]].layer)
            seam = greater(seam, opacity * opacity / 4);
    }
    int32_t count = 0;
    for (; seam > kUnseen && count < kMostLayers; ++count) seam *= passing;
    return count;
}

// As in noise or a heap of small things. Peeling would multiply the pieces, for hairlines that are lost among
// the real edges.
bool is_mostly_contours(const ScreenMesh& mesh, std::span<const int32_t> facets) {
    size_t contours = 0;
    for (const int32_t facet : facets) contours += std::ranges::count(mesh.facets[facet].neighbours, kNone);
    return contours > std::max(kFewContours, facets.size() / 2);
}

}  // namespace

FrontLayers front_layers(Job& job, const ScreenMesh& mesh, const Fragments& fragments,
                         std::span<const int32_t> facets, std::span<const int32_t> sheets) {
    FrontLayers front{0, false, std::vector<bool>(mesh.facets.size()), {}};
    const int32_t count = count_for(mesh, fragments, facets, sheets);
    front.leaves_seams = count > 0 && is_mostly_contours(mesh, facets);
    if (count == 0 || front.leaves_seams) return front;
    front.count = count;

    struct Part {
        int32_t layer, item, fragment;

        auto operator<=>(const Part&) const = default;
    };
    std::vector<Part> parts;
    for (int32_t item = 0; item < std::ssize(facets); ++item) {
        fragments.find(
            facets[item], [](int32_t /*fragment*/) { return true; },
            [&](int32_t fragment) {
                parts.push_back({fragments[fragment].layer, item, fragment});
                return false;
            });
    }
    std::ranges::sort(parts);

    // From the front, so that the tree already holds whatever covers a fragment in the front layers.
    BoxTree found(
        job, {facets.begin(), facets.end()}, [&](int32_t facet) { return mesh.item_of(facet); }, nullptr);
    found.reset_nearest(-std::numeric_limits<float>::infinity());
    Peeler peeler(job, mesh, found, front.count);
    for (const auto [layer, item, fragment] : parts) {
        if (item % 64 == 0) job.poll();
        const int32_t facet = facets[item];
        if (front.reached[facet] ||
            (layer >= front.count && peeler.is_past_last(facet, fragments.shape_of(fragment))))
            continue;
        front.reached[facet] = true;
        found.set_nearest(item, mesh.facets[facet].nearest);
    }
    front.facets = mesh.tree_of(job, [&](int32_t facet) { return front.reached[facet]; });
    return front;
}

}  // namespace planecut
