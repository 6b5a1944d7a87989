// Points of the visible surfaces at the nodes of a lattice.
//
// Most nodes lie well inside one sheet, and have one sample, as in any rasteriser. A node in the footprint of
// a patch on a sheet's border is doubtful. The patches that claim it fall into groups that hang together by
// their sides, and each group gets a sample there.
//
// Among faces much smaller than a cell, one sample would turn their detail into noise, which takes many
// points to trace. There a node has four more round it.
#pragma once

#include "contours/lattice.hpp"
#include "contours/patches.hpp"

namespace planecut::contours {

// Of a patch, on a doubtful node.
struct Claim {
    int32_t sample;
    bool covers;
};

struct Samples {
    Buffer<int32_t> nodes, patches,
        triangles;  // In the order of the nodes. Those round a node follow its own, and have its patch.
    Buffer<Vec3> weights;  // Barycentric in the world. Beside a sheet, some are negative.
    // Links the samples of one doubtful node and label in a circle. kNone on other nodes.
    Buffer<int32_t> rivals;
    std::vector<Claim> claims;
    std::vector<int32_t> claimants,
        claim_offsets{0};  // The patches that may have claims, and where those start.

    NodeBox box{};
    Buffer<int32_t> soles;  // For each node of the box: its sample, or kNone if it has none or is doubtful.

    [[nodiscard]] int32_t sole_at(int column, int row) const { return soles[box.place(column, row)]; }
    [[nodiscard]] int32_t size() const { return static_cast<int32_t>(nodes.size()); }
    [[nodiscard]] std::span<const Claim> claims_of(size_t claimant) const {
        return {claims.data() + claim_offsets[claimant], claims.data() + claim_offsets[claimant + 1]};
    }
};

Samples find_samples(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches);

}  // namespace planecut::contours
