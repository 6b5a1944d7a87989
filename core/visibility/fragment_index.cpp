#include "visibility/fragment_index.hpp"

#include <algorithm>
#include <limits>

#include "base/tolerances.hpp"
#include "visibility/depth_order.hpp"

namespace planecut {
namespace {

constexpr auto kFarthestFirst = BoxTree::Sequence::kFarthestFirst;
constexpr size_t kLeaf = 8;

struct Centre {
    std::array<float, 3> at;
    int32_t facet;
};

// Into the order of a k-d tree whose cells are the nodes of a packed tree.
void arrange(Job& job, std::span<Centre> centres) {
    if (centres.size() <= kLeaf) return;
    if (centres.size() > 4096) job.poll();
    auto low = centres[0].at, high = low;
    for (const Centre& centre : centres) {
        for (int axis = 0; axis < 3; ++axis) {
            low[axis] = lesser(low[axis], centre.at[axis]);
            high[axis] = greater(high[axis], centre.at[axis]);
        }
    }
    const int axis = std::ranges::max({0, 1, 2}, {}, [&](int along) { return high[along] - low[along]; });
    const size_t half = std::bit_floor(centres.size() - 1);
    std::ranges::nth_element(centres, centres.begin() + static_cast<ptrdiff_t>(half), {},
                             [&](const Centre& centre) { return centre.at[axis]; });
    arrange(job, centres.first(half));
    arrange(job, centres.subspan(half));
}

// Neighbours in space stay together, so that a search can skip what is far in front or behind.
Buffer<int32_t> in_spatial_order(Job& job, const ScreenMesh& mesh, std::span<const int32_t> facets) {
    const GridProjection& projection = mesh.projection;
    std::vector<Centre> centres;
    centres.reserve(facets.size());
    for (const int32_t facet : facets) {
        const auto [a, b, c] = mesh.corners_of(mesh.facets[facet].source);
        const Vec3 middle = projection.in_axes(projection.local((a + b + c) * (1.0 / 3)));
        const auto narrowed = [](double value) {
            return static_cast<float>(std::clamp(value, -0x1p100, 0x1p100));
        };
        centres.push_back({{narrowed(middle.x), narrowed(middle.y), narrowed(middle.z)}, facet});
    }
    arrange(job, centres);
    Buffer<int32_t> items(centres.size());
    std::ranges::transform(centres, items.begin(), &Centre::facet);
    return items;
}

// Snapping can make neighbours overlap by a hair, which must not keep them out of one layer.
bool only_touch(const GridTriangle& first, const GridTriangle& second) {
    const auto parts = [](const Line& edge, const GridTriangle& other) {
        return other.highest(edge) <= tolerance::kCrackSteps * edge.steepness();
    };
    return std::ranges::any_of(std::array{0, 1, 2}, [&](int edge) {
        return parts(first.line(edge), second) || parts(second.line(edge), first);
    });
}

}  // namespace

FragmentIndex::FragmentIndex(Job& job, const ScreenMesh& mesh, Fragments& fragments,
                             std::span<const int32_t> facets)
    : mesh_(mesh), fragments_(fragments), positions_(mesh.facets.size()), waits_(mesh.facets.size(), 1) {
    const Buffer<int32_t> items = in_spatial_order(job, mesh, facets);
    for (int32_t position = 0; position < std::ssize(items); ++position)
        positions_[items[position]] = position;
    const auto item_of = [&](int32_t facet) { return mesh.item_of(facet); };
    waiting_ = BoxTree(job, items, item_of, [&](int32_t facet) { return mesh.relief_of(facet); });
    layered_ = BoxTree(job, items, item_of, nullptr);
    layered_.reset_nearest(kNone);
}

template <class Region>
bool FragmentIndex::meets(const Region& region, int32_t fragment) const {
    // The facet as a whole is known to.
    return fragments_.is_facet(fragment) || overlaps(fragments_.shape_of(fragment), region);
}

std::optional<FragmentIndex::Blocker> FragmentIndex::blocker_of(int32_t fragment) const {
    if (fragments_.is_facet(fragment))
        return blocker_in<GridTriangle>(mesh_.facets[fragment], fragment, mesh_.facets[fragment].farthest);
    const ScreenPiece shape = fragments_.shape_of(fragment);
    return blocker_in(shape, fragment, farthest_of(mesh_, fragments_[fragment].facet, shape));
}

template <class Region>
std::optional<FragmentIndex::Blocker> FragmentIndex::blocker_in(const Region& region, int32_t fragment,
                                                                float farthest) const {
    const int32_t facet = fragments_[fragment].facet;
    const GridBox box = fragments_.box_of(fragment);
    std::optional<Blocker> found;
    waiting_.find<kFarthestFirst>(box, farthest, FacetRegion(mesh_, facet, region), [&](int32_t other) {
        if (other == facet || !overlaps(region, mesh_.facets[other])) return false;
        const Order order = order_of(mesh_, facet, other);
        if (order == Order::kBehind || only_touch(mesh_.facets[facet], mesh_.facets[other])) return false;
        if (order == Order::kCoplanar &&
            std::pair(mesh_.facets[other].source, other) < std::pair(mesh_.facets[facet].source, facet))
            return false;
        const Line depth = order == Order::kCrossing ? depth_line(mesh_, facet, other) : Line{0, 0, 1};
        if ((region.reach(depth) & kPositive) == 0) return false;
        const auto enters = [&](int32_t part) {
            return waits_[part] != 0 && box.meets(fragments_.box_of(part));
        };
        return fragments_.find(other, enters, [&](int32_t part) {
            if (!meets(region, part) || excused_.contains({fragment, part})) return false;
            found = order == Order::kCrossing ? crossing_blocker(fragment, part, depth) : Blocker{part, {}};
            return found.has_value();
        });
    });
    return found;
}

// For overlapping fragments of facets that cross. They may do so elsewhere, or by no more than snapping did.
std::optional<FragmentIndex::Blocker> FragmentIndex::crossing_blocker(int32_t fragment, int32_t other,
                                                                      const Line& depth) const {
    const ScreenPiece own = fragments_.shape_of(fragment);
    if (own.reach(depth) == kPositive) return Blocker{other, {}};
    // Two pieces may have more corners in common than a piece holds, so this clips plain points.
    std::array<Vec2, 4 * ScreenPiece::kCrowded> points{}, kept{};
    size_t count = 0;
    for (const auto& corner : own) points[count++] = corner.point;
    const ScreenPiece theirs = fragments_.shape_of(other);
    const unsigned sides = theirs.reach(depth);
    if (sides != kBoth) return sides == kPositive ? std::optional(Blocker{other, {}}) : std::nullopt;
    for (const auto& corner : theirs) {
        size_t size = 0;
        for (size_t point = 0; point < count && size + 2 <= kept.size(); ++point) {
            const Vec2 from = points[point], to = points[(point + 1) % count];
            const double here = corner.edge.at(from), there = corner.edge.at(to);
            if (here >= 0) kept[size++] = from;
            if ((here < 0) != (there < 0)) kept[size++] = from + (to - from) * (here / (here - there));
        }
        count = size;
        std::copy_n(kept.begin(), size, points.begin());
    }
    double ahead = 0, behind = 0;
    for (const Vec2 point : std::span(points).first(count)) {
        ahead = greater(ahead, depth.at(point));
        behind = greater(behind, -depth.at(point));
    }
    const double crack = tolerance::kCrackSteps * depth.steepness();
    if (lesser(ahead, behind) > crack) return Blocker{other, depth};
    // One of the two must wait, or they could share a layer.
    const bool waits = greater(ahead, behind) > crack ? ahead > behind
                                                      : fragments_[other].facet > fragments_[fragment].facet;
    return waits ? std::optional(Blocker{other, {}}) : std::nullopt;
}

int32_t FragmentIndex::layer_behind(int32_t fragment, int32_t least) const {
    return fragments_.is_facet(fragment) ? layer_in<GridTriangle>(mesh_.facets[fragment], least)
                                         : layer_in(fragments_.shape_of(fragment), least);
}

template <class Region>
int32_t FragmentIndex::layer_in(const Region& region, int32_t least) const {
    const GridBox box = region.box();
    auto bound = static_cast<float>(least);
    const auto enters = [&](int32_t part) {
        return fragments_[part].layer >= least && box.meets(fragments_.box_of(part));
    };
    layered_.find<kFarthestFirst>(box, bound, region, [&](int32_t other) {
        if (fragments_[other].layer < least || !overlaps(region, mesh_.facets[other])) return false;
        return fragments_.find(other, enters, [&](int32_t part) {
            if (meets(region, part)) bound = static_cast<float>(least = fragments_[part].layer + 1);
            return false;
        });
    });
    return least;
}

void FragmentIndex::cut(int32_t fragment, const Line& knife) {
    fragments_.cut(fragment, knife);
    waits_.resize(fragments_.size(), 1);
}

void FragmentIndex::set_layer(int32_t fragment, int32_t layer) {
    fragments_.set_layer(fragment, layer);
    const int32_t facet = fragments_[fragment].facet;
    layered_.set_nearest(positions_[facet], static_cast<float>(fragments_[facet].layer));
    for (waits_[fragment] = 0; fragment != facet; waits_[fragment] = 0) {
        fragment = fragments_[fragment].parent;
        const int32_t halves = fragments_[fragment].halves;
        if (waits_[halves] != 0 || waits_[halves + 1] != 0) return;
    }
    waiting_.set_nearest(positions_[facet], -std::numeric_limits<float>::infinity());
}

}  // namespace planecut
