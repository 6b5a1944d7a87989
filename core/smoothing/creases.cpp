#include "smoothing/creases.hpp"

#include <array>
#include <limits>

#include "base/disjoint_sets.hpp"
#include "base/index_table.hpp"
#include "smoothing/freeform.hpp"

namespace planecut::smoothing {
namespace {

// Turns, as chords: 2 sin(angle / 2).
constexpr float kCoplanar = 1e-3F;        // Leaves room for coordinates of six digits.
constexpr float kSlight = 0.14F;          // 8 degrees.
constexpr float kGentle = 0.535F;         // 31 degrees: a twelve-sided tube's edges, but no chamfer's.
constexpr float kEagerlyGentle = 0.684F;  // 40 degrees.
constexpr float kSteep = 1.0F;            // 60 degrees: a tight bend, if the same surface is on both sides.

constexpr float kStandsOut = 2.5F;  // A crease turns this many times as far as the surface beside it.
constexpr double kWider = 3;        // A plane has this many times its neighbours' area,
constexpr double kWiderTriangle =
    12;                          // or this many if it is one triangle, as scans have those of all sizes.
constexpr int kManyFacets = 64;  // More than the crown or the pavilion of a gem has.
constexpr int kVeryManyFacets = 200;
constexpr double kUneven = 1.3;  // The mean square of areas over the square of their mean.
// On a scan, a net of creases with a loose end to this many hinges is noise, unless it folds right back.
constexpr int kRagged = 8, kSpeck = 8;
constexpr float kFolded = 1.8F;  // 128 degrees.
constexpr int kFewestInRing = 12, kFewestInStrip = 4;

// Counts distinct numbers, up to three.
struct Few {
    int32_t least = std::numeric_limits<int32_t>::max(), most = kNone;
    bool has_more = false;

    void add(int32_t number) {
        has_more |= static_cast<bool>(static_cast<int>(has_two()) & static_cast<int>(number != least) &
                                      static_cast<int>(number != most));
        least = std::min(least, number);
        most = std::max(most, number);
    }
    [[nodiscard]] bool has_two() const { return least < most; }
};

struct Facet {
    double area = 0;
    int32_t triangles = 0;
    bool is_bent = false;   // So finely meshed that it turns by steps too small to tell.
    Few neighbours, peers;  // Across gentle turns. A peer is not much smaller.
};

struct Surface {
    int32_t facets = 0, polygons = 0, hinges = 0;  // A polygon is a facet that is more than a triangle.
    double turns = 0, area = 0, squared_areas = 0;
    bool has_ends = false, branches = false, is_bent = false;

    void add(const Facet& facet) {
        ++facets;
        polygons += facet.triangles > 1 ? 1 : 0;
        area += facet.area;
        squared_areas += facet.area * facet.area;
        has_ends |= !facet.neighbours.has_two();
        branches |= facet.neighbours.has_more;
        is_bent |= facet.is_bent;
    }

    [[nodiscard]] bool is_curved() const {
        if (is_bent || facets >= kVeryManyFacets) return true;
        if (facets >= kFewestInStrip && turns < kSlight * static_cast<double>(hinges)) return true;
        if (!branches) return facets >= kFewestInRing || (has_ends && polygons >= kFewestInStrip);
        // Triangles of all sizes are the hull of some points.
        return facets >= kManyFacets &&
               (4 * polygons > facets || squared_areas * facets < kUneven * area * area);
    }
};

// Facets and surfaces go by the number of their first face.
class Classifier {
  public:
    Classifier(Job& job, const HingedMesh& mesh, bool is_eager)
        : job_(job),
          mesh_(mesh),
          is_eager_(is_eager),
          gentle_(is_eager ? kEagerlyGentle : kGentle),
          facets_(mesh.polygons.size()),
          vertex_turns_(mesh.polygons.vertices.size()) {
        const auto find_facets = [&] {
            facet_of_ = joined_below(kCoplanar);
            measure_facets();
        };
        side_by_side(job, find_facets, [&] { surface_of_ = joined_below(gentle_); });
        find_planes();
        each_hinge([&](const Hinge& hinge) {
            if (is_flat(hinge.one.face) || is_flat(hinge.other.face) || !may_be_smooth(hinge)) return;
            for (const int32_t corner : {hinge.one.low, hinge.one.high}) {
                float& most = vertex_turns_[mesh_.welded[corner]];
                most = greater(most, hinge.turn);
            }
        });
    }

    [[nodiscard]] bool is_flat(int32_t face) const { return flat_[face] != 0; }
    [[nodiscard]] std::vector<uint8_t> flat_faces() && { return std::move(flat_); }

    [[nodiscard]] bool is_crease(const Hinge& hinge) const {
        if (is_flat(hinge.one.face) && is_flat(hinge.other.face)) return hinge.turn >= kCoplanar;
        if (hinge.turn < (is_eager_ ? gentle_ : kSlight)) return false;
        return !may_be_smooth(hinge) || (hinge.turn > kStandsOut * turn_beyond(hinge.one) &&
                                         hinge.turn > kStandsOut * turn_beyond(hinge.other));
    }

    // Takes out of `creases` those that are only where a surface bends tightly, and rounds the faces there.
    void drop_spurious(std::vector<uint8_t>& creases) {
        struct Net {
            int32_t hinges = 0, inner = 0, specks = 0, loose_ends = 0;
        };
        std::vector<const Hinge*> sharp;
        for (size_t item = 0; item < creases.size(); ++item)
            if (creases[item] != 0) sharp.push_back(&mesh_.hinges[item]);
        const auto ends_of = [&](const Hinge* hinge) {
            return std::array{mesh_.welded[hinge->one.low], mesh_.welded[hinge->one.high]};
        };
        DisjointSets sets(mesh_.polygons.vertices.size());
        std::vector<int32_t> degrees(mesh_.polygons.vertices.size());
        for (const Hinge* hinge : sharp) {
            const auto [low, high] = ends_of(hinge);
            sets.join(low, high);
            ++degrees[low], ++degrees[high];
        }
        const std::vector<int32_t> net_of = std::move(sets).labels();
        std::vector<Net> nets(net_of.size());
        std::vector<int32_t> sizes(facets_.size());
        for (const int32_t surface : surface_of_) ++sizes[surface];
        // A few stray triangles, beside a large curved surface.
        const auto is_speck = [&](int32_t face, int32_t beside) {
            return sizes[surface_of_[face]] <= kSpeck && facets_[facet_of_[face]].triangles == 1 &&
                   sizes[surface_of_[beside]] >= kVeryManyFacets && !is_flat(beside);
        };
        for (const Hinge* hinge : sharp) {
            const auto [low, high] = ends_of(hinge);
            const int32_t one = hinge->one.face, other = hinge->other.face;
            Net& net = nets[net_of[low]];
            ++net.hinges;
            net.inner += surface_of_[one] == surface_of_[other] && !is_flat(one) && !is_flat(other) ? 1 : 0;
            net.specks += is_speck(one, other) || is_speck(other, one) ? 1 : 0;
            net.loose_ends += (degrees[low] == 1 ? 1 : 0) + (degrees[high] == 1 ? 1 : 0);
        }
        for (const Hinge* hinge : sharp) {
            const Net& net = nets[net_of[ends_of(hinge)[0]]];
            const bool is_ragged = net.inner > 0 && kRagged * net.loose_ends >= net.hinges;
            const bool is_speckled = net.specks > 0 && 2 * (net.specks + net.inner) > net.hinges;
            if (hinge->turn >= kFolded || !(is_ragged || is_speckled)) continue;
            const auto is_wide = [&](int32_t face) {
                return is_flat(face) && facets_[facet_of_[face]].triangles > 1;
            };
            if (is_wide(hinge->one.face) || is_wide(hinge->other.face)) continue;
            creases[hinge - mesh_.hinges.data()] = flat_[hinge->one.face] = flat_[hinge->other.face] = 0;
        }
    }

    // Overrules all else in the parts that are free forms.
    void round_freeforms(std::vector<uint8_t>& creases) {
        const std::vector<uint8_t> is_freeform = freeform_faces(job_, mesh_, facet_of_);
        if (is_freeform.empty()) return;
        for (size_t face = 0; face < flat_.size(); ++face)
            if (is_freeform[face] != 0) flat_[face] = 0;
        for (size_t item = 0; item < creases.size(); ++item) {
            const Hinge& hinge = mesh_.hinges[item];
            if (is_freeform[hinge.one.face] != 0 && hinge.turn < kFreeformCrease) creases[item] = 0;
        }
    }

  private:
    template <class Visit>
    void each_hinge(const Visit& visit) const {
        in_order(job_, mesh_.hinges.size(), [&](size_t item) { visit(mesh_.hinges[item]); });
    }

    [[nodiscard]] std::vector<int32_t> joined_below(float turn) const {
        DisjointSets sets(mesh_.polygons.size());
        each_hinge([&](const Hinge& hinge) {
            if (hinge.turn < turn) sets.join(hinge.one.face, hinge.other.face);
        });
        return std::move(sets).labels();
    }

    void measure_facets() {
        in_order(job_, facets_.size(), [&](size_t face) {
            Facet& facet = facets_[facet_of_[face]];
            facet.area += mesh_.areas[face];
            facet.triangles += mesh_.polygons.end(face) - mesh_.polygons.begin(face) - 2;
            const Vec3 sine = cross(mesh_.normals[face], mesh_.normals[facet_of_[face]]);
            facet.is_bent |= dot(sine, sine) > 100 * kCoplanar * kCoplanar;
        });
    }

    void add_neighbour(int32_t own, int32_t other) {
        Facet& facet = facets_[own];
        facet.neighbours.add(other);
        if (facets_[other].area * (facet.triangles == 1 ? kWiderTriangle : kWider) > facet.area)
            facet.peers.add(other);
    }

    // A curve takes three facets in a row. Two alone are a ridge.
    [[nodiscard]] bool is_in_curve(const Facet& facet) const {
        return facet.is_bent || facet.peers.has_two() ||
               (facet.peers.most != kNone && facets_[facet.peers.most].peers.has_two());
    }

    void find_planes() {
        std::vector<int32_t> numbers(facets_.size());
        std::vector<Surface> surfaces;
        for (size_t face = 0; face < numbers.size(); ++face) {
            const bool is_first = std::cmp_equal(surface_of_[face], face);
            numbers[face] = is_first ? static_cast<int32_t>(surfaces.size()) : numbers[surface_of_[face]];
            if (is_first) surfaces.emplace_back();
        }
        each_hinge([&](const Hinge& hinge) {
            const int32_t one = facet_of_[hinge.one.face], other = facet_of_[hinge.other.face];
            if (one == other || hinge.turn >= gentle_) return;
            add_neighbour(one, other);
            add_neighbour(other, one);
            ++surfaces[numbers[one]].hinges;
            surfaces[numbers[one]].turns += hinge.turn;
        });
        for (size_t face = 0; face < facets_.size(); ++face) {
            if (std::cmp_equal(facet_of_[face], face)) surfaces[numbers[face]].add(facets_[face]);
        }
        flat_.resize(facets_.size());
        for (size_t face = 0; face < facets_.size(); ++face) {
            const bool is_curved = is_eager_ || surfaces[numbers[face]].is_curved();
            flat_[face] = is_curved && is_in_curve(facets_[facet_of_[face]]) ? 0 : 1;
        }
    }

    [[nodiscard]] bool may_be_smooth(const Hinge& hinge) const {
        const int32_t one = hinge.one.face, other = hinge.other.face;
        return hinge.turn < gentle_ ||
               (hinge.turn < kSteep && !is_eager_ && surface_of_[one] == surface_of_[other] &&
                !is_flat(one) && !is_flat(other));
    }

    // How far the surface turns at the face's corners off the edge.
    [[nodiscard]] float turn_beyond(const Hinge::Side& side) const {
        if (is_flat(side.face)) return 0;
        // Only the corners next to the edge, which keeps a face of many sides from costing their square.
        const int32_t begin = mesh_.polygons.begin(side.face), end = mesh_.polygons.end(side.face);
        const bool is_rising = mesh_.polygons.after(side.face, side.low) == side.high;
        const int32_t from = is_rising ? side.low : side.high, to = is_rising ? side.high : side.low;
        return greater(vertex_turns_[mesh_.welded[(from == begin ? end : from) - 1]],
                       vertex_turns_[mesh_.welded[mesh_.polygons.after(side.face, to)]]);
    }

    Job& job_;
    const HingedMesh& mesh_;
    bool is_eager_;
    float gentle_;
    std::vector<int32_t> facet_of_, surface_of_;
    std::vector<Facet> facets_;
    std::vector<uint8_t> flat_;
    std::vector<float> vertex_turns_;  // The most that a curved surface turns at each vertex.
};

}  // namespace

std::vector<uint8_t> remove_creases(Job& job, HingedMesh& mesh, bool is_eager) {
    Classifier classifier(job, mesh, is_eager);
    std::vector<uint8_t> creases(mesh.hinges.size());
    job.for_each("smoothing", creases.size(), kGrain,
                 [&](size_t item) { creases[item] = classifier.is_crease(mesh.hinges[item]) ? 1 : 0; });
    if (!is_eager) classifier.drop_spurious(creases);
    classifier.round_freeforms(creases);
    std::erase_if(mesh.hinges, [&](const Hinge& hinge) { return creases[&hinge - mesh.hinges.data()] != 0; });
    return std::move(classifier).flat_faces();
}

}  // namespace planecut::smoothing
