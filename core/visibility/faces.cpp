#include "visibility/faces.hpp"

#include <atomic>
#include <map>
#include <stdexcept>
#include <utility>
#include <vector>

#include "base/gather.hpp"
#include "base/tolerances.hpp"
#include "screen/ring_merger.hpp"
#include "visibility/cutter.hpp"
#include "visibility/peeler.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 256;
constexpr int kCrackRounds = 3;  // Each takes one piece from either side of a crack.

// Of a thin piece's perimeter. Taking away one that is less exposed would slit the face.
constexpr double kOneSide = 0.499;

double perimeter_of(std::span<const Vec2> ring) {
    double sum = length(ring.front() - ring.back());
    for (size_t corner = 1; corner < ring.size(); ++corner) sum += length(ring[corner] - ring[corner - 1]);
    return sum;
}

Vec2 settled(Vec2 point) {
    const Vec2 fine = point * (1 / tolerance::kCornerSteps);
    return Vec2{std::rint(fine.x), std::rint(fine.y)} * tolerance::kCornerSteps;
}

class FaceTracer {
  public:
    FaceTracer(Job& job, const ScreenMesh& mesh, const Occluders& occluders, const SortedFacets* ordered,
               std::atomic<int64_t>& spare_pieces)
        : mesh_(mesh),
          occluders_(occluders),
          ordered_(ordered),
          spare_pieces_(spare_pieces),
          cutter_(job, mesh, occluders),
          peeler_(ordered == nullptr ? Peeler(job, mesh, occluders.translucent)
                                     : Peeler(job, mesh, ordered->front.facets, ordered->front.count)),
          on_line_(tolerance::kOnLineSteps / mesh.projection.steps_per_pixel()),
          merger_(job, on_line_, on_line_) {}

    void trace(int32_t first, Rings& rings, Buffer<int32_t>& layers) {
        const bool alone = mesh_.face_links[first].next == kNone;
        if (alone && occluders_.hide(first)) return;
        const bool opaque = mesh_.is_opaque(first);
        for (int32_t facet = first; facet != kNone; facet = mesh_.face_links[facet].next) {
            if (occluders_.hide(facet)) continue;
            const bool uncovered = cutter_.is_wholly_visible(facet);
            const auto layer = !uncovered ? std::nullopt : opaque ? kNone : layer_of(facet);
            if (layer && alone) {
                for (const GridPoint corner : mesh_.facets[facet].corners)
                    rings.points.push_back(mesh_.projection.in_pixels(corner.vec()));
                rings.close(mesh_.face_of(facet));
                layers.push_back(*layer);
                return;
            }
            layer ? store(ScreenPiece(mesh_.facets[facet]), *layer, false)
                  : collect(facet, uncovered, opaque);
        }
        for (auto& [layer, pieces] : pieces_) {
            if (std::ranges::find(pieces.labels, 0) == pieces.labels.end()) continue;
            load_without_cracks(pieces);
            merger_.trace_outline(mesh_.face_of(first), rings);
            layers.resize(rings.size(), layer);
        }
        pieces_.clear();
    }

  private:
    // If all of a translucent facet is in one.
    [[nodiscard]] std::optional<int32_t> layer_of(int32_t facet) const {
        if (ordered_ == nullptr) return peeler_.layer_of(facet);
        const auto& [fragments, front] = *ordered_;
        const auto peeled = front.reached[facet] ? peeler_.layer_of(facet) : front.count;
        if (peeled != front.count) return peeled;
        return fragments[facet].is_cut() ? std::nullopt : std::optional(front.count + fragments[facet].layer);
    }

    void collect(int32_t facet, bool uncovered, bool opaque) {
        bool first = true;
        const auto count_and_store = [&](const ScreenPiece& piece, int32_t layer) {
            if (!std::exchange(first, false) && --spare_pieces_ < 0) throw LimitExceeded("pieces");
            store(piece, layer, true);
        };
        const auto visible_in = [&](const ScreenPiece& region, const auto& keep) {
            uncovered ? keep(region) : cutter_.cut(facet, region, std::cref(keep));
        };
        if (opaque || ordered_ == nullptr) {
            visible_in(ScreenPiece(mesh_.facets[facet]), [&](const ScreenPiece& piece) {
                opaque ? count_and_store(piece, kNone)
                       : peeler_.peel(facet, piece, std::cref(count_and_store));
            });
            return;
        }
        const Fragments& fragments = ordered_->fragments;
        const FrontLayers& front = ordered_->front;
        fragments.find(
            facet, [](int32_t /*fragment*/) { return true; },
            [&](int32_t fragment) {
                const auto keep = [&](const ScreenPiece& piece, int32_t layer) {
                    count_and_store(piece, layer < front.count ? layer : layer + fragments[fragment].layer);
                };
                visible_in(fragments.shape_of(fragment), [&](const ScreenPiece& piece) {
                    front.reached[facet] ? peeler_.peel(facet, piece, std::cref(keep))
                                         : keep(piece, front.count);
                });
                return false;
            });
    }

    void store(const ScreenPiece& piece, int32_t layer, bool is_cut) {
        Rings& pieces = pieces_[layer];
        for (const auto& corner : piece)
            pieces.points.push_back(mesh_.projection.in_pixels(settled(corner.point)));
        const bool thin = is_cut && is_thinner(std::span(pieces.points).last(piece.size()),
                                               mesh_.projection.sliver_width() / 2);
        pieces.close(thin ? static_cast<int32_t>(pieces.size()) + 1 : 0);
    }

    // A thin piece on the outline is a crack between occluders. Taking away whole pieces keeps the rest
    // exact.
    void load_without_cracks(Rings& pieces) {
        std::vector<double> exposed;
        for (int round = 0;; ++round) {
            merger_.load(pieces.view());
            const int32_t last_thin = std::ranges::max(pieces.labels);
            if (last_thin == 0 || round == kCrackRounds) return;
            exposed.assign(last_thin + 1, 0);
            merger_.measure_outline(exposed);
            Rings kept;
            for (size_t piece = 0; piece < pieces.size(); ++piece) {
                const int32_t label = pieces.labels[piece];
                const auto ring = pieces.view()[piece];
                if (label != 0 && exposed[label] > std::max(4 * mesh_.projection.sliver_width(),
                                                            kOneSide * perimeter_of(ring)))
                    continue;
                kept.points.insert(kept.points.end(), ring.begin(), ring.end());
                kept.close(label);
            }
            if (kept.size() == pieces.size()) return;
            pieces = std::move(kept);
        }
    }

    const ScreenMesh& mesh_;
    const Occluders& occluders_;
    const SortedFacets* ordered_;
    std::atomic<int64_t>& spare_pieces_;
    Cutter cutter_;
    Peeler peeler_;
    double on_line_;
    RingMerger merger_;
    std::map<int32_t, Rings>
        pieces_;  // By layer. A thin piece has a label of its own, and the others have 0.
};

}  // namespace

FaceRings visible_faces(Job& job, const ScreenMesh& mesh, const Occluders& occluders,
                        const SortedFacets* ordered, bool with_opaque, int64_t most_pieces) {
    std::atomic<int64_t> spare_pieces = most_pieces;
    PerThread<FaceTracer> tracers(job, job, mesh, occluders, ordered, spare_pieces);
    // Few faces may each be cut many times, so a small scene is dealt out in small chunks.
    const size_t grain = std::clamp<size_t>(mesh.facets.size() / 64, 1, kGrain);
    std::vector<Buffer<int32_t>> layers(Job::chunk_count(mesh.facets.size(), grain));
    auto rings = gather(job, "cutting", mesh.facets.size(), grain, [&](const Job::Chunk& chunk) {
        FaceTracer& tracer = tracers[chunk];
        FaceRings found;
        found.rings.points.reserve(2 * grain);
        for (size_t facet = chunk.begin; facet < chunk.end; ++facet) {
            if (facet % 32 == 31) job.poll();
            if (mesh.face_links[facet].leads && (with_opaque || !mesh.is_opaque(static_cast<int32_t>(facet))))
                tracer.trace(static_cast<int32_t>(facet), found.rings, found.layers);
        }
        layers[chunk.number] = std::move(found.layers);
        return std::move(found.rings);
    });
    return {concatenated(job, rings), joined(layers)};
}

Buffer<int32_t> count_pieces(Job& job, const ScreenMesh& mesh, const Occluders& occluders,
                             std::span<const bool> chosen, int32_t most) {
    if (chosen.size() != mesh.surfaces.triangles.size())
        throw std::invalid_argument("expected one flag for each triangle");
    std::vector<int32_t> facets;
    for (const int32_t facet : occluders.opaque.items()) {
        if (chosen[mesh.facets[facet].source]) facets.push_back(facet);
    }
    PerThread<Cutter> cutters(job, job, mesh, occluders);
    std::vector<int32_t> of_facets(facets.size());
    job.run("cutting", facets.size(), kGrain, [&](const Job::Chunk& chunk) {
        for (size_t item = chunk.begin; item < chunk.end; ++item)
            of_facets[item] = cutters[chunk].count_pieces(facets[item], most);
    });
    Buffer<int32_t> counts(chosen.size(), 0);
    for (size_t item = 0; item < facets.size(); ++item)
        counts[mesh.facets[facets[item]].source] += of_facets[item];
    return counts;
}

}  // namespace planecut
