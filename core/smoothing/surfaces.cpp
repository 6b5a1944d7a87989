#include "smoothing/surfaces.hpp"

#include <limits>
#include <utility>

#include "base/disjoint_sets.hpp"
#include "base/index_table.hpp"

namespace planecut::smoothing {
namespace {

// A plane has so many times its neighbours' area: more if it is one triangle, as scans have all sizes.
constexpr double kWider = 3, kWiderTriangle = 12;
constexpr int kManyFacets = 64;  // More than the crown or the pavilion of a gem has.
constexpr double kUneven = 1.3;  // The mean square of areas over the square of their mean.
constexpr int kFewestInRing = 12, kFewestInStrip = 4;

// The least and the greatest of some numbers, which tells whether there are two. `kNone` is not counted.
struct Few {
    uint32_t least = std::numeric_limits<uint32_t>::max();
    int32_t most = kNone;

    void add(int32_t number) { least = std::min<uint32_t>(least, number), most = std::max(most, number); }
    [[nodiscard]] bool has_two() const { return std::cmp_less(least, most); }
    [[nodiscard]] bool would_be_third(int32_t number) const {
        return has_two() && std::cmp_not_equal(number, least) && number != most;
    }
};

struct Surface {
    int32_t facets = 0, polygons = 0, hinges = 0;  // A polygon is a facet that is more than a triangle.
    double turns = 0, area = 0, squared_areas = 0;
    bool has_ends = false, branches = false, is_bent = false;

    void add(const Facet& facet, const Few& neighbours) {
        ++facets;
        polygons += facet.triangles > 1 ? 1 : 0;
        area += facet.area;
        squared_areas += facet.area * facet.area;
        has_ends |= !neighbours.has_two();
        is_bent |= facet.is_bent;
    }

    [[nodiscard]] bool is_curved() const {
        if (is_bent) return true;
        if (facets >= kFewestInStrip && turns < kSlight * static_cast<double>(hinges)) return true;
        if (!branches) return facets >= kFewestInRing || (has_ends && polygons >= kFewestInStrip);
        // Triangles of all sizes are the hull of some points.
        return facets >= kManyFacets &&
               (4 * polygons > facets || squared_areas * facets < kUneven * area * area);
    }
};

class SurfaceFinder {
  public:
    SurfaceFinder(Job& job, const HingedMesh& mesh, float gentle)
        : job_(job),
          mesh_(mesh),
          found_{gentle, mesh.joined_below(job, kCoplanar), {}, mesh.joined_below(job, gentle), {}, {}} {}

    MeshSurfaces find(bool is_eager) {
        found_.face_counts.resize(number_sets(found_.surface_of));
        const std::vector<int32_t> facet_counts = measure_facets();
        const std::vector<uint8_t> curved =
            is_eager ? std::vector<uint8_t>(facet_counts.size(), 1) : curved_surfaces(facet_counts);
        const std::vector<Few> peers = find_peers();
        found_.flat.resize(faces_);
        job_.for_each("smoothing", faces_, 8 * kGrain, [&](size_t face) {
            // A curve takes three facets in a row. Two alone are a ridge.
            const Few& own = peers[found_.facet_of[face]];
            const bool is_in_curve = own.has_two() || (own.most != kNone && peers[own.most].has_two()) ||
                                     found_.facets[found_.facet_of[face]].is_bent;
            found_.flat[face] = is_in_curve && curved[found_.surface_of[face]] != 0 ? 0 : 1;
        });
        return std::move(found_);
    }

  private:
    // Returns how many each surface has.
    std::vector<int32_t> measure_facets() {
        found_.facets.resize(faces_);
        job_.for_each("smoothing", faces_, 8 * kGrain, [&](size_t face) {
            const Vec3 sine = cross(mesh_.normals[face], mesh_.normals[found_.facet_of[face]]);
            found_.facets[face] = {mesh_.areas[face],
                                   mesh_.polygons.end(face) - mesh_.polygons.begin(face) - 2,
                                   dot(sine, sine) > 100 * kCoplanar * kCoplanar};
        });
        std::vector<int32_t> counts(found_.face_counts.size());
        in_order(job_, faces_, [&](int32_t face) {
            ++found_.face_counts[found_.surface_of[face]];
            if (found_.facet_of[face] == face) {
                ++counts[found_.surface_of[face]];
                return;
            }
            Facet &facet = found_.facets[found_.facet_of[face]], &own = found_.facets[face];
            facet = {facet.area + own.area, facet.triangles + own.triangles, facet.is_bent || own.is_bent};
        });
        return counts;
    }

    // The other facet, if the hinge leads gently to one.
    [[nodiscard]] int32_t neighbour_across(const Hinge& hinge, int32_t facet) const {
        const int32_t other = found_.facet_of[hinge.across.face];
        return other != facet && hinge.turn < found_.gentle ? other : kNone;
    }

    [[nodiscard]] std::vector<uint8_t> curved_surfaces(std::span<const int32_t> facet_counts) const {
        const auto is_small = [&](size_t surface) { return facet_counts[surface] < kVeryManyFacets; };
        std::vector<Surface> surfaces(facet_counts.size());
        std::vector<Few> neighbours;
        std::vector<int32_t> facets;  // Those of the small surfaces.
        in_order(job_, faces_, [&](int32_t face) {
            if (!is_small(found_.surface_of[face])) return;
            const int32_t facet = found_.facet_of[face];
            if (facet == face) facets.push_back(facet), neighbours.emplace_back();
            Few& own = facet == face ? neighbours.back()
                                     : neighbours[std::ranges::lower_bound(facets, facet) - facets.begin()];
            Surface& surface = surfaces[found_.surface_of[face]];
            for (const Hinge& hinge : mesh_.hinges_of(face)) {
                const int32_t other = neighbour_across(hinge, facet);
                if (other == kNone) continue;
                surface.branches |= own.would_be_third(other);
                own.add(other);
                ++surface.hinges;
                surface.turns += hinge.turn;
            }
        });
        for (size_t place = 0; place < facets.size(); ++place)
            surfaces[found_.surface_of[facets[place]]].add(found_.facets[facets[place]], neighbours[place]);
        std::vector<uint8_t> curved(surfaces.size());
        for (size_t surface = 0; surface < surfaces.size(); ++surface)
            curved[surface] = !is_small(surface) || surfaces[surface].is_curved() ? 1 : 0;
        return curved;
    }

    // Of each facet: its neighbours that are not much smaller.
    [[nodiscard]] std::vector<Few> find_peers() const {
        std::vector<Few> peers(faces_);
        job_.for_each("smoothing", faces_, kGrain, [&](size_t face) {
            const int32_t own = found_.facet_of[face];
            const Facet& facet = found_.facets[own];
            const double wider = facet.triangles == 1 ? kWiderTriangle : kWider;
            Few few;
            for (const Hinge& hinge : mesh_.hinges_of(face)) {
                const int32_t other = neighbour_across(hinge, own);
                few.add(found_.facet_at(hinge.across.face).area * wider > facet.area ? other : kNone);
            }
            peers[face] = few;
        });
        in_order(job_, faces_, [&](int32_t face) {
            Few& all = peers[found_.facet_of[face]];
            all = {std::min(all.least, peers[face].least), std::max(all.most, peers[face].most)};
        });
        return peers;
    }

    Job& job_;
    const HingedMesh& mesh_;
    size_t faces_ = mesh_.polygons.size();
    MeshSurfaces found_;
};

}  // namespace

MeshSurfaces find_surfaces(Job& job, const HingedMesh& mesh, bool is_eager) {
    return SurfaceFinder(job, mesh, is_eager ? kEagerlyGentle : kGentle).find(is_eager);
}

}  // namespace planecut::smoothing
