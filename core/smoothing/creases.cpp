#include "smoothing/creases.hpp"

#include <array>

#include "base/disjoint_sets.hpp"
#include "base/gather.hpp"
#include "smoothing/freeform.hpp"
#include "smoothing/surfaces.hpp"

namespace planecut::smoothing {
namespace {

constexpr float kSteep = 1.0F;      // 60 degrees: a tight bend, if the same surface is on both sides.
constexpr float kStandsOut = 2.5F;  // A crease turns this many times as far as the surface beside it.
// On a scan, a net of creases with a loose end to this many hinges is noise, unless it folds right back.
constexpr int kRagged = 8, kSpeck = 8;
constexpr float kFolded = 1.8F;  // 128 degrees.

// A crease goes by the side of its later face.
class CreaseFinder {
  public:
    CreaseFinder(Job& job, const HingedMesh& mesh, MeshSurfaces& surfaces, bool is_eager)
        : job_(job), mesh_(mesh), surfaces_(surfaces), is_eager_(is_eager) {}

    std::vector<Side> find() {
        measure_vertex_turns();
        auto chunks = gather(job_, "smoothing", polygons_.size(), kGrain, [&](const Job::Chunk& chunk) {
            std::vector<Side> found;
            for (auto face = static_cast<int32_t>(chunk.begin); std::cmp_less(face, chunk.end); ++face)
                for (const int32_t side : polygons_.corners_of(face))
                    if (is_crease({face, side})) found.push_back({face, side});
            return found;
        });
        std::vector<Side> creases = joined(chunks);
        if (!is_eager_ && !creases.empty()) drop_spurious(creases);
        round_freeforms(creases);
        return creases;
    }

  private:
    [[nodiscard]] bool is_flat(int32_t face) const { return surfaces_.is_flat(face); }
    [[nodiscard]] bool are_curved(int32_t one, int32_t other) const {
        return !is_flat(one) && !is_flat(other);
    }
    [[nodiscard]] bool are_one_curve(int32_t one, int32_t other) const {
        return surfaces_.surface_of[one] == surfaces_.surface_of[other] && are_curved(one, other);
    }

    [[nodiscard]] bool may_be_smooth(int32_t face, const Hinge& hinge) const {
        return hinge.turn < surfaces_.gentle ||
               (hinge.turn < kSteep && !is_eager_ && are_one_curve(face, hinge.across.face));
    }

    void measure_vertex_turns() {
        Buffer<float> turns(mesh_.hinges.size());
        job_.for_each("smoothing", polygons_.size(), kGrain, [&](int32_t face) {
            const auto counts = [&](const Hinge& hinge) {
                return are_curved(face, hinge.across.face) && may_be_smooth(face, hinge);
            };
            mesh_.each_turn(face, counts, [&](int32_t corner, float turn) { turns[corner] = turn; });
        });
        in_order(job_, turns.size(), [&](int32_t corner) {
            float& most = vertex_turns_[mesh_.welded[corner]];
            most = greater(most, turns[corner]);
        });
    }

    // Whether the side turns far more than the surface does at the face's corners off it. Only the corners
    // next to it count, which keeps a face of many sides from costing their square.
    [[nodiscard]] bool stands_out(Side side) const {
        const auto [face, corner] = side;
        const int32_t before = polygons_.before(face, corner),
                      beyond = polygons_.after(face, polygons_.after(face, corner));
        const float beside =
            greater(vertex_turns_[mesh_.welded[before]], vertex_turns_[mesh_.welded[beyond]]);
        return mesh_.hinges[corner].turn > (is_flat(face) ? 0 : kStandsOut * beside);
    }

    // The tests that seldom hold on a curved surface come first.
    [[nodiscard]] bool is_crease(Side side) const {
        const Hinge& hinge = mesh_.hinges[side.number];
        if (is_flat(side.face) && is_flat(hinge.across.face))
            return hinge.turn >= kCoplanar && hinge.across.face < side.face;
        const bool is_sharp =
            !may_be_smooth(side.face, hinge) || (stands_out(side) && stands_out(hinge.across));
        return is_sharp && hinge.turn >= (is_eager_ ? surfaces_.gentle : kSlight) &&
               hinge.across.face < side.face;
    }

    // A few stray triangles, beside a large curved surface.
    [[nodiscard]] bool is_speck(int32_t face, int32_t beside) const {
        const auto size_at = [&](int32_t own) { return surfaces_.face_counts[surfaces_.surface_of[own]]; };
        return size_at(face) <= kSpeck && surfaces_.facet_at(face).triangles == 1 &&
               size_at(beside) >= kVeryManyFacets && !is_flat(beside);
    }

    // Drops those that are only where a surface bends tightly, and rounds the faces there.
    void drop_spurious(std::vector<Side>& creases) {
        struct Net {
            int32_t hinges = 0, inner = 0, specks = 0, loose_ends = 0;
        };
        const auto ends_of = [&](Side side) {
            return std::array{mesh_.welded[side.number],
                              mesh_.welded[polygons_.after(side.face, side.number)]};
        };
        DisjointSets sets(polygons_.vertices.size());
        std::vector<int32_t> degrees(polygons_.vertices.size());
        for (const Side side : creases) {
            const auto [from, to] = ends_of(side);
            sets.join(from, to);
            ++degrees[from], ++degrees[to];
        }
        std::vector<Net> nets(degrees.size());
        for (const Side side : creases) {
            const auto [from, to] = ends_of(side);
            const int32_t one = side.face, other = mesh_.hinges[side.number].across.face;
            Net& net = nets[sets.find(from)];
            ++net.hinges;
            net.inner += are_one_curve(one, other) ? 1 : 0;
            net.specks += is_speck(one, other) || is_speck(other, one) ? 1 : 0;
            net.loose_ends += (degrees[from] == 1 ? 1 : 0) + (degrees[to] == 1 ? 1 : 0);
        }
        const auto is_wide = [&](int32_t face) {
            return is_flat(face) && surfaces_.facet_at(face).triangles > 1;
        };
        std::erase_if(creases, [&](Side side) {
            const Hinge& hinge = mesh_.hinges[side.number];
            const Net& net = nets[sets.find(ends_of(side)[0])];
            const bool is_ragged = net.inner > 0 && kRagged * net.loose_ends >= net.hinges;
            const bool is_speckled = net.specks > 0 && 2 * (net.specks + net.inner) > net.hinges;
            if (hinge.turn >= kFolded || !(is_ragged || is_speckled)) return false;
            if (is_wide(side.face) || is_wide(hinge.across.face)) return false;
            surfaces_.flat[side.face] = surfaces_.flat[hinge.across.face] = 0;
            return true;
        });
    }

    // Overrules all else in the parts that are free forms.
    void round_freeforms(std::vector<Side>& creases) {
        const std::vector<uint8_t> is_freeform = freeform_faces(job_, mesh_, surfaces_.facet_of);
        if (is_freeform.empty()) return;
        for (size_t face = 0; face < is_freeform.size(); ++face)
            if (is_freeform[face] != 0) surfaces_.flat[face] = 0;
        std::erase_if(creases, [&](Side side) {
            return is_freeform[side.face] != 0 && mesh_.hinges[side.number].turn < kFreeformCrease;
        });
    }

    Job& job_;
    const HingedMesh& mesh_;
    const Polygons& polygons_ = mesh_.polygons;
    MeshSurfaces& surfaces_;
    bool is_eager_;
    // The most that a curved surface turns at each vertex.
    std::vector<float> vertex_turns_ = std::vector<float>(polygons_.vertices.size());
};

}  // namespace

Buffer<uint8_t> open_creases(Job& job, HingedMesh& mesh, bool is_eager) {
    MeshSurfaces surfaces = find_surfaces(job, mesh, is_eager);
    for (const Side side : CreaseFinder(job, mesh, surfaces, is_eager).find()) {
        mesh.open(mesh.hinges[side.number].across);
        mesh.open(side);
    }
    return std::move(surfaces.flat);
}

}  // namespace planecut::smoothing
