// Which faces lie in planes of the shape, and which only approximate a curved surface.
//
// An angle alone cannot tell: a gem's edges turn by less than a coarse tube's. So faces in one plane are
// joined into facets, and facets that turn gently into surfaces, and then:
//
//   - a surface of few facets is a polyhedron, unless they form a strip, as a cylinder's do, or hardly turn;
//   - a facet much larger than its neighbours is a plane, such as the flat beside a fillet.
#pragma once

#include "smoothing/hinges.hpp"

namespace planecut::smoothing {

// Turns, as chords: 2 sin(angle / 2).
constexpr float kCoplanar = 1e-3F;        // Leaves room for coordinates of six digits.
constexpr float kSlight = 0.14F;          // 8 degrees.
constexpr float kGentle = 0.535F;         // 31 degrees: a twelve-sided tube's edges, but no chamfer's.
constexpr float kEagerlyGentle = 0.684F;  // 40 degrees.

constexpr int kVeryManyFacets = 200;  // A surface of so many is curved.

struct Facet {
    double area;
    int32_t triangles;
    bool is_bent;  // So finely meshed that it turns by steps too small to tell.
};

struct MeshSurfaces {
    float gentle;                   // The turns within a surface are less.
    std::vector<int32_t> facet_of;  // A facet goes by the number of its first face.
    Buffer<Facet> facets;
    std::vector<int32_t> surface_of, face_counts;
    Buffer<uint8_t> flat;  // Of each face.

    [[nodiscard]] bool is_flat(int32_t face) const { return flat[face] != 0; }
    [[nodiscard]] const Facet& facet_at(int32_t face) const { return facets[facet_of[face]]; }
};

// If `is_eager`, every gentle turn counts as curved.
MeshSurfaces find_surfaces(Job& job, const HingedMesh& mesh, bool is_eager);

}  // namespace planecut::smoothing
