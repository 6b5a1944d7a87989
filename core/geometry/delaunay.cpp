#include "geometry/delaunay.hpp"

#include <deque>
#include <vector>

#include "base/index_table.hpp"

namespace planecut {
namespace {

// Of the sum of the two angles across an edge. It keeps rounding from flipping corners of one circle for
// ever.
constexpr double kLeastExcess = 1e-6;

// Half-edge 3 t + i leaves corner i of triangle t.
int32_t after(int32_t edge) { return edge % 3 == 2 ? edge - 2 : edge + 1; }

// Whether the diagonal a-b of the quadrilateral a, d, b, c should give way to c-d.
bool should_flip(Vec2 a, Vec2 b, Vec2 c, Vec2 d) {
    const double sine_c = cross(a - c, b - c), cosine_c = dot(a - c, b - c);
    const double sine_d = cross(b - d, a - d), cosine_d = dot(b - d, a - d);
    const double winding = sine_c + sine_d > 0 ? 1 : -1;
    if (winding * sine_c < 0 || winding * sine_d < 0) return false;
    const double scale = (std::abs(sine_c) + std::abs(cosine_c)) * (std::abs(sine_d) + std::abs(cosine_d));
    return winding * (sine_c * cosine_d + cosine_c * sine_d) < -kLeastExcess * scale &&
           winding * cross(d - a, c - a) > 0 && winding * cross(c - b, d - b) > 0;
}

}  // namespace

Buffer<std::array<int64_t, 3>> flipped_to_delaunay(Job& job, std::span<const Vec2> points,
                                                   std::span<const std::array<int64_t, 3>> triangles) {
    Buffer<std::array<int64_t, 3>> flipped(triangles.begin(), triangles.end());
    const auto start = [&](int32_t edge) -> int64_t& { return flipped[edge / 3][edge % 3]; };
    std::vector<int32_t> twins(3 * flipped.size(), kNone);
    const auto link = [&](int32_t edge, int32_t twin) {
        twins[edge] = twin;
        if (twin != kNone) twins[twin] = edge;
    };
    std::deque<int32_t> doubtful;
    IndexTable table;
    table.reset(twins.size());
    for (int32_t edge = 0; edge < std::ssize(twins); ++edge) {
        const int64_t from = start(edge), to = start(after(edge));
        int32_t& twin = table.find(hash_pair(std::min(from, to), std::max(from, to)), [&](int32_t other) {
            return start(other) == to && start(after(other)) == from && twins[other] == kNone;
        });
        if (twin == kNone) {
            twin = edge;
        } else {
            link(edge, twin);
            doubtful.push_back(edge);
        }
    }
    for (size_t steps = 1; !doubtful.empty(); ++steps, doubtful.pop_front()) {
        if (steps % 65536 == 0) job.poll();
        const int32_t ab = doubtful.front(), ba = twins[ab];
        if (ba == kNone) continue;
        const int32_t bc = after(ab), ca = after(bc), ad = after(ba), db = after(ad);
        if (!should_flip(points[start(ab)], points[start(ba)], points[start(ca)], points[start(db)]))
            continue;
        start(ab) = start(db);
        start(ba) = start(ca);
        const int32_t beyond_db = twins[db], beyond_ca = twins[ca];
        link(ab, beyond_db);
        link(ba, beyond_ca);
        link(ca, db);
        doubtful.insert(doubtful.end(), {ab, bc, ba, ad});
    }
    return flipped;
}

}  // namespace planecut
