#include "smoothing/freeform.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "base/gather.hpp"

namespace planecut::smoothing {
namespace {

// Turns, as chords: 8, 20, 31, 45 and 60 degrees, and a crease. They bound seven bands.
constexpr std::array kBounds{0.14F, 0.347F, 0.535F, 0.765F, 1.0F, kFreeformCrease};
constexpr double kLeastInBand = 0.04, kMostCreases = 0.25;  // Of the edges between facets.
constexpr double kFewestFacets = 100;  // If all were of one size. A gem's table alone leaves fewer.
constexpr double kMainShell = 0.8;     // Of the part's area. The rest, such as eyes, goes with it.

using Bands = std::array<int64_t, kBounds.size() + 1>;

bool has_all_angles(const Bands& bands) {
    const auto total = static_cast<double>(std::accumulate(bands.begin(), bands.end(), int64_t{0}));
    const auto least = static_cast<double>(*std::min_element(bands.begin() + 1, bands.end() - 2));
    return total >= kFewestFacets && least >= kLeastInBand * total &&
           static_cast<double>(bands.back()) <= kMostCreases * total;
}

// Of each part.
std::vector<Bands> count_turns(Job& job, const HingedMesh& mesh, std::span<const int32_t> facet_of) {
    const std::span<const int32_t> parts = mesh.polygons.parts;
    const auto chunks = gather(job, "smoothing", parts.size(), kGrain, [&](const Job::Chunk& chunk) {
        std::vector<std::pair<int32_t, Bands>> runs;
        for (size_t face = chunk.begin; face < chunk.end;) {
            const int32_t part = parts[face];
            Bands reaching{};  // Each band or a later one.
            for (; face < chunk.end && parts[face] == part; ++face) {
                for (const Hinge& hinge : mesh.hinges_of(face)) {
                    const int counts = static_cast<int>(facet_of[hinge.across.face] < facet_of[face]);
                    reaching[0] += counts;
                    for (size_t bound = 0; bound < kBounds.size(); ++bound)
                        reaching[bound + 1] += counts & static_cast<int>(hinge.turn >= kBounds[bound]);
                }
            }
            for (size_t band = 0; band < kBounds.size(); ++band) reaching[band] -= reaching[band + 1];
            runs.emplace_back(part, reaching);
        }
        return runs;
    });
    std::vector<Bands> bands(static_cast<size_t>(std::ranges::max(parts)) + 1);
    for (const auto& runs : chunks)
        for (const auto& [part, own] : runs)
            std::ranges::transform(bands[part], own, bands[part].begin(), std::plus());
    return bands;
}

}  // namespace

std::vector<uint8_t> freeform_faces(Job& job, const HingedMesh& mesh, std::span<const int32_t> facet_of) {
    const std::span<const int32_t> parts = mesh.polygons.parts;
    const size_t faces = parts.size();
    if (faces == 0) return {};
    const std::vector<Bands> bands = count_turns(job, mesh, facet_of);
    if (std::ranges::none_of(bands, has_all_angles)) return {};

    const std::vector<int32_t> shell_of = mesh.joined_below(job, Hinge::kOpen);
    std::vector<double> part_areas(bands.size()), facet_areas(faces), shell_areas(faces), squares(faces);
    in_order(job, faces, [&](size_t face) {
        part_areas[parts[face]] += mesh.areas[face];
        facet_areas[facet_of[face]] += mesh.areas[face];
        shell_areas[shell_of[face]] += mesh.areas[face];
    });
    in_order(job, faces, [&](size_t facet) {
        const double share = facet_areas[facet] / greater(shell_areas[shell_of[facet]], 0x1p-1000);
        squares[shell_of[facet]] += share * share;
    });
    std::vector<uint8_t> of_parts(bands.size()), of_faces(faces);
    in_order(job, faces, [&](size_t shell) {
        const int32_t part = parts[shell];
        if (shell_areas[shell] > kMainShell * part_areas[part] && kFewestFacets * squares[shell] <= 1)
            of_parts[part] = has_all_angles(bands[part]) ? 1 : 0;
    });
    in_order(job, faces, [&](size_t face) { of_faces[face] = of_parts[parts[face]]; });
    return of_faces;
}

}  // namespace planecut::smoothing
