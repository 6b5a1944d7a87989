#include "smoothing/normals.hpp"

#include "base/components.hpp"
#include "base/index_table.hpp"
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

    void add(Vec3 normal, float angle, float beside, bool is_flat) {
        turn = greater(turn, beside);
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

auto fans_ahead(const Polygons& polygons, std::span<const int32_t> fan_of, std::span<const Fan> fans) {
    return [=](size_t face) {
        const int32_t first = polygons.begin(face);
        return addresses(fans[fan_of[first]], fans[fan_of[first + 1]], fans[fan_of[first + 2]]);
    };
}

// Each thread adds to the fans that begin in its range of faces. The other corners come last in their fans,
// so adding those afterwards keeps the order.
void fill_fans(Job& job, const HingedMesh& mesh, std::span<const uint8_t> flat,
               std::span<const int32_t> fan_of, std::span<Fan> fans) {
    struct Wedge {
        int32_t face, corner;
        float turn;
    };
    const auto add = [&](const Wedge& own) {
        fans[fan_of[own.corner]].add(mesh.normals[own.face], mesh.angles[own.corner], own.turn,
                                     flat[own.face] != 0);
    };
    const auto ranges = gather(
        job, "smoothing", flat.size(), grain_of_ranges(job, flat.size()), [&](const Job::Chunk& range) {
            int32_t last_earlier = kNone;
            for (const int32_t fan : fan_of.first(mesh.polygons.begin(range.begin)))
                last_earlier = std::max(last_earlier, fan);
            std::vector<Wedge> left_over;
            in_order(job, range.begin, range.end,
                     [&, ahead = fans_ahead(mesh.polygons, fan_of, fans)](int32_t face) {
                         prefetch_ahead(face, range.end, ahead);
                         mesh.each_turn(
                             face, [](const Hinge& hinge) { return hinge.turn < Hinge::kOpen; },
                             [&](int32_t corner, float turn) {
                                 fan_of[corner] > last_earlier ? add({face, corner, turn})
                                                               : left_over.push_back({face, corner, turn});
                             });
                     });
            return left_over;
        });
    for (const auto& left_over : ranges)
        in_order(job, left_over.size(), [&](size_t item) { add(left_over[item]); });
    job.for_each("smoothing", fans.size(), 8 * kGrain, [&](size_t fan) { fans[fan].finish(); });
}

}  // namespace

void corner_normals(Job& job, const Polygons& polygons, bool is_eager, std::span<Vec3> normals) {
    HingedMesh mesh(job, polygons);
    const Buffer<uint8_t> flat = open_creases(job, mesh, is_eager);
    std::vector<int32_t> fan_of = find_fans(job, mesh);
    std::vector<Fan> fans(number_sets(fan_of));
    fill_fans(job, mesh, flat, fan_of, fans);
    mesh.hinges = Buffer<Hinge>();  // The normals can use their memory.
    job.for_each("smoothing", polygons.size(), kGrain,
                 [&, ahead = fans_ahead(polygons, fan_of, fans)](size_t face) {
                     prefetch_ahead(face, polygons.size(), ahead);
                     const Vec3 own = mesh.normals[face];
                     for (const int32_t corner : polygons.corners_of(face))
                         normals[corner] = flat[face] != 0 ? own : fans[fan_of[corner]].normal_for(own);
                 });
}

}  // namespace planecut::smoothing
