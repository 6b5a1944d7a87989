#include "smoothing/normals.hpp"

#include "base/components.hpp"
#include "base/prefetch.hpp"
#include "smoothing/creases.hpp"

namespace planecut::smoothing {
namespace {

constexpr double kTipCosine = 0.94;  // 20 degrees.
constexpr double kTipLength = 1e-4;

// The corners that share a normal.
struct Fan {
    Vec3 sum{};
    float weight = 0;
    float turn = 0;  // The most at any of its hinges.
    bool is_pinned = false, is_tip = false;

    void add(Vec3 normal, float angle, bool is_flat) {
        if (is_pinned) return;
        if (is_flat) {
            sum = normal, weight = 1, is_pinned = true;
            return;
        }
        // A branch, so that the next face need not wait for the product.
        if (dot(sum, normal) < 0) [[unlikely]]
            sum = sum * -1;
        sum = sum + normal * angle;
        weight += angle;
    }

    // The tip of a cone has no normal. There the faces lean far from their mean, but little from one another.
    void finish() {
        const double norm = greater(length(sum), 0x1p-500), cosine = norm / greater(weight, 0x1p-100F);
        is_tip = cosine < kTipCosine && 2 - 2 * cosine > 4 * turn * turn;
        sum = sum * (1 / norm);
    }

    // At the corner of a curved face that has this normal of its own.
    [[nodiscard]] Vec3 normal_for(Vec3 own) const {
        const double cosine = dot(sum, own);
        return is_tip ? own * kTipLength : cosine == 0 ? own : sum * std::copysign(1.0, cosine);
    }
};

// For each corner, the first of its fan.
std::vector<int32_t> find_fans(Job& job, const HingedMesh& mesh) {
    return components(job, "smoothing", mesh.hinges.size(), [&](int32_t side, const auto& link) {
        const auto [across, partner, turn] = mesh.hinges[side];
        link(side, partner);
        // Between faces that are wound against each other, no side leaves the edge's other end.
        if (partner != across.number || partner == side) return;
        link(mesh.polygons.after(mesh.hinges[partner].across.face, side),
             mesh.polygons.after(across.face, partner));
    });
}

}  // namespace

void corner_normals(Job& job, const Polygons& polygons, bool is_eager, std::span<Vec3> normals) {
    HingedMesh mesh(job, polygons);
    const Buffer<uint8_t> flat = open_creases(job, mesh, is_eager);
    std::vector<int32_t> fan_of = find_fans(job, mesh);
    std::vector<Fan> fans(number_sets(fan_of));
    const auto fan_ahead = [&](size_t face) {
        const int32_t first = polygons.begin(face);
        return addresses(fans[fan_of[first]], fans[fan_of[first + 1]], fans[fan_of[first + 2]]);
    };
    in_order(job, polygons.size(), [&](int32_t face) {
        prefetch_ahead(face, polygons.size(), fan_ahead);
        const auto turn_at = [](const Hinge& hinge) { return hinge.turn < Hinge::kOpen ? hinge.turn : 0; };
        float before = turn_at(mesh.hinges_of(face).back());
        for (const int32_t corner : polygons.corners_of(face)) {
            Fan& fan = fans[fan_of[corner]];
            const float after = turn_at(mesh.hinges[corner]);
            fan.turn = greater(fan.turn, greater(std::exchange(before, after), after));
            fan.add(mesh.normals[face], mesh.angles[corner], flat[face] != 0);
        }
    });
    mesh.hinges = Buffer<Hinge>();  // The normals can use their memory.
    job.for_each("smoothing", fans.size(), 8 * kGrain, [&](size_t fan) { fans[fan].finish(); });
    job.for_each("smoothing", polygons.size(), kGrain, [&](size_t face) {
        prefetch_ahead(face, polygons.size(), fan_ahead);
        const Vec3 own = mesh.normals[face];
        for (const int32_t corner : polygons.corners_of(face))
            normals[corner] = flat[face] != 0 ? own : fans[fan_of[corner]].normal_for(own);
    });
}

}  // namespace planecut::smoothing
