#include "smoothing/normals.hpp"

#include <numbers>

#include "base/disjoint_sets.hpp"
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
        sum = is_flat ? normal : sum + normal * std::copysign(angle, dot(sum, normal) + 0.0);
        weight = is_flat ? 1 : weight + angle;
        is_pinned = is_flat;
    }

    // The tip of a cone has no normal. There the faces lean far from their mean, but little from one another.
    void finish() {
        const double norm = greater(length(sum), 0x1p-500), cosine = norm / greater(weight, 0x1p-100F);
        is_tip = cosine < kTipCosine && 2 - 2 * cosine > 4 * turn * turn;
        sum = sum * (1 / norm);
    }
};

// The cosine of the angle between two sides that follow each other, squared but with its sign.
float signed_square_cosine(Vec3 arriving, Vec3 leaving) {
    const double along = -dot(arriving, leaving);
    return static_cast<float>(along * std::abs(along) /
                              greater(dot(arriving, arriving) * dot(leaving, leaving), 0x1p-1000));
}

// That angle, to within 2e-4 (Abramowitz and Stegun 4.4.45).
float angle_of(float signed_square) {
    constexpr float kRight = std::numbers::pi_v<float> / 2;
    const float x = std::sqrt(lesser(std::abs(signed_square), 1));
    const float acute = std::sqrt(1 - x) * (kRight + x * (-0.2121144F + x * (0.074261F - x * 0.0187293F)));
    return kRight - std::copysign(kRight - acute, signed_square);
}

// Zero at a corner whose side has no length: the next has its angle.
std::vector<float> corner_angles(Job& job, const HingedMesh& mesh) {
    const Polygons& polygons = mesh.polygons;
    std::vector<float> angles(mesh.welded.size(), 1);
    in_order(job, polygons.size(), [&](size_t face) {
        const auto side = [&](int32_t corner) {
            return mesh.position(polygons.after(face, corner)) - mesh.position(corner);
        };
        int32_t last = polygons.end(face) - 1;
        while (last > polygons.begin(face) && side(last) == Vec3{}) --last;
        Vec3 arriving = side(last);
        for (int32_t corner = polygons.begin(face); corner < polygons.end(face); ++corner) {
            const Vec3 leaving = side(corner);
            if (dot(leaving, leaving) == 0) continue;
            angles[corner] = signed_square_cosine(arriving, leaving);
            arriving = leaving;
        }
    });
    for (float& angle : angles) angle = angle_of(angle);  // Apart, so that it is done four at a time.
    return angles;
}

// Numbers the fans from zero, and returns each corner's.
std::vector<int32_t> find_fans(Job& job, const HingedMesh& mesh, std::vector<Fan>& fans) {
    DisjointSets sets(mesh.welded.size());
    in_order(job, mesh.hinges.size(), [&](size_t item) {
        const Hinge& hinge = mesh.hinges[item];
        sets.join(hinge.one.low, hinge.other.low);
        sets.join(hinge.one.high, hinge.other.high);
    });
    // A side without length, as at the pole of a grid, leaves two corners at one vertex.
    in_order(job, mesh.polygons.size(), [&](size_t face) {
        for (int32_t corner = mesh.polygons.begin(face); corner < mesh.polygons.end(face); ++corner) {
            const int32_t next = mesh.polygons.after(face, corner);
            if (mesh.welded[corner] == mesh.welded[next]) sets.join(corner, next);
        }
    });
    std::vector<int32_t> fan_of = std::move(sets).labels();
    int32_t count = 0;
    for (size_t corner = 0; corner < fan_of.size(); ++corner)
        fan_of[corner] = std::cmp_equal(fan_of[corner], corner) ? count++ : fan_of[fan_of[corner]];
    fans.resize(count);
    for (const Hinge& hinge : mesh.hinges) {
        for (const int32_t corner : {hinge.one.low, hinge.one.high})
            fans[fan_of[corner]].turn = greater(fans[fan_of[corner]].turn, hinge.turn);
    }
    return fan_of;
}

}  // namespace

void corner_normals(Job& job, const Polygons& polygons, bool is_eager, std::span<Vec3> normals) {
    HingedMesh mesh(job, polygons);
    const std::vector<uint8_t> flat = remove_creases(job, mesh, is_eager);
    std::vector<Fan> fans;
    std::vector<int32_t> fan_of;
    std::vector<float> angles;
    side_by_side(
        job, [&] { fan_of = find_fans(job, mesh, fans); }, [&] { angles = corner_angles(job, mesh); });
    mesh.hinges = Buffer<Hinge>();

    in_order(job, polygons.size(), [&](size_t face) {
        for (int32_t corner = polygons.begin(face); corner < polygons.end(face); ++corner)
            fans[fan_of[corner]].add(mesh.normals[face], angles[corner], flat[face] != 0);
    });
    for (Fan& fan : fans) fan.finish();

    job.for_each("smoothing", polygons.size(), kGrain, [&](size_t face) {
        const Vec3 own = mesh.normals[face];
        for (int32_t corner = polygons.begin(face); corner < polygons.end(face); ++corner) {
            const Fan& fan = fans[fan_of[corner]];
            const double cosine = dot(fan.sum, own);
            if (flat[face] == 0 && fan.is_tip)
                normals[corner] = own * kTipLength;
            else
                normals[corner] = flat[face] != 0 || cosine == 0 ? own : fan.sum * std::copysign(1.0, cosine);
        }
    });
}

}  // namespace planecut::smoothing
