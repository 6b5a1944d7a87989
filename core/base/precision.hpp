// How well each face is known, read from the digits of its own coordinates and from nothing else.
//
// Numbers tell where they have been. 0.25 and 500000.008 were typed, and are exact. 0.037830 was printed with
// six decimals, and 0.10000000149 went through float32. One that fills a double may be exact, or may be a
// rounded one that was moved since.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "base/buffer.hpp"
#include "base/job.hpp"
#include "base/vec.hpp"

namespace planecut {

// Distances in the world.
struct Precision {
    double slack;    // How far off its plane rounding may have put the face.
    double floor;    // The same, for rounding that left no trace. A guess, so the surer of two faces decides.
    double contact;  // How far, in any direction, a corner may miss what it was meant to touch.
};

// Two faces that are parallel within their rounding are coplanar if they are no farther apart than this.
template <class Face>
double coplanar_gap(const Face& a, const Face& b) {
    return static_cast<double>(a.slack) + b.slack + lesser(a.floor, b.floor);
}

// No two of these faces have a wider one.
inline double widest_gap_among(std::span<const Precision> faces) {
    double widest = 0;
    for (const Precision& face : faces) widest = greater(widest, 2 * face.slack + face.floor);
    return widest;
}

// Face i has the vertices `corners[offsets[i]:offsets[i + 1]]`. One corner is a point, whose floor is
// infinite, and two are a wall seen from above. With `shift`, the faces have just been placed by a float32
// matrix with that translation.
Buffer<Precision> measure_precision(Job& job, std::span<const Vec3> vertices,
                                    std::span<const int32_t> corners, std::span<const int64_t> offsets,
                                    std::optional<Vec3> shift);

}  // namespace planecut
