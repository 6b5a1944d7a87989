#include "contours/patches.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/gather.hpp"
#include "base/in_order.hpp"
#include "base/prefetch.hpp"

namespace planecut::contours {
namespace {

constexpr double kWeld = 256;  // Corners are one if they agree to a pixel over this.
constexpr double kSameAttribute = 1e-3;
constexpr double kOnCorner = 0.01;  // Pixels.
// Most neighbours are this close in a mesh, and the table for them fits in the cache.
constexpr size_t kRun = 4096;

uint64_t hash_rounded(uint64_t hash, double value) {
    return hash_pair(hash, std::bit_cast<uint64_t>(std::nearbyint(value) + 0.0));
}

// Sides run the same way round in the picture, so that two faces folded onto each other do not join.
struct Side {
    uint64_t from, to;  // Hashes of its ends and its label.
    int32_t patch, number;
    std::array<int32_t, 2> corners;
};

class PatchFinder {
  public:
    PatchFinder(Job& job, const ProjectedMesh& surface, const RingsView& rings)
        : job_(job), surface_(surface), patches_{rings} {}

    Patches find(std::span<const int32_t> faces) {
        list_patches(faces);
        hash_vertices();
        PerThread<Buffer<Side>> scratch(job_);
        auto left_over = gather(job_, "sampling", patches_.items.size(), kRun, [&](const Job::Chunk& chunk) {
            Buffer<Side>& sides = scratch[chunk];
            sides.resize(patches_.side_offsets[chunk.end] - patches_.side_offsets[chunk.begin]);
            Side* next = sides.data();
            for (size_t patch = chunk.begin; patch < chunk.end; ++patch) {
                prefetch(patch, chunk.end);
                next = measure(static_cast<int32_t>(patch), next);
            }
            return join(sides);
        });
        for (const Side& side : join(joined(left_over))) patches_.items[side.patch].is_inner = false;
        return std::move(patches_);
    }

  private:
    void list_patches(std::span<const int32_t> faces) {
        std::vector<int32_t> of_faces(surface_.offsets.size(), kNone), siblings;
        std::vector<Patch>& items = patches_.items;
        items.reserve(faces.size());
        siblings.reserve(faces.size());
        patches_.side_offsets.reserve(faces.size() + 1);
        patches_.next_rings.assign(faces.size(), kNone);
        for (int32_t ring = 0; ring < std::ssize(faces); ++ring) {
            prefetch_ahead(ring, faces.size(), [&](size_t later) {
                return addresses(of_faces[faces[later]], surface_.offsets[faces[later]]);
            });
            const int32_t face = faces[ring], label = patches_.rings.labels[ring];
            if (label < 0) continue;
            int32_t patch = of_faces[face];
            while (patch != kNone && items[patch].label != label) patch = siblings[patch];
            if (patch != kNone) {
                patches_.next_rings[ring] = std::exchange(items[patch].ring, ring);
                continue;
            }
            siblings.push_back(std::exchange(of_faces[face], patches_.size()));
            items.push_back({face, label, ring});
            patches_.side_offsets.push_back(
                counted(patches_.side_offsets.back() + surface_.offsets[face + 1] - surface_.offsets[face]));
        }
        patches_.neighbours.assign(patches_.side_offsets.back(), kNone);
    }

    [[gnu::always_inline]] void prefetch(size_t patch, size_t end) const {
        const auto face = [&](size_t later) { return patches_[later].face; };
        prefetch_ahead(
            patch, end,
            [&](size_t later) {
                return addresses(surface_.offsets[face(later)], surface_.triangle_offsets[face(later)]);
            },
            [&](size_t later) {
                const int64_t first = surface_.offsets[face(later)];
                const double* row = surface_.attributes.data() + first * width_;
                return std::array<const void*, 4>{
                    &surface_.corners[first],
                    surface_.triangles.data() + surface_.triangle_offsets[face(later)], row,
                    row + 3 * width_};
            },
            [&](size_t later) {
                const auto corners = surface_.corners.subspan(surface_.offsets[face(later)]);
                return addresses(surface_.vertices[corners[0]], surface_.vertices[corners[1]],
                                 surface_.vertices[corners[2]]);
            });
    }

    // Only where the layer has much of the mesh: a deep picture has hundreds of layers.
    void hash_vertices() {
        if (patches_.neighbours.size() < surface_.vertices.size()) return;
        hashes_.resize(surface_.vertices.size());
        job_.for_each("sampling", hashes_.size(), 16 * kRun,
                      [&](size_t vertex) { hashes_[vertex] = hash_of(vertex); });
    }

    [[nodiscard]] uint64_t hash_of(size_t vertex) const {
        const Vec3 point = surface_.vertices[vertex];
        const double scale = kWeld / point.z;
        const uint64_t hash = hash_rounded(hash_rounded(0, point.x * scale), point.y * scale);
        return hash_rounded(hash, surface_.depths[vertex] * kWeld);
    }

    // Positive if the face runs clockwise in the picture.
    [[nodiscard]] double winding_of(int32_t face) const {
        double winding = 0;
        for (const int32_t triangle : surface_.triangles_of(face)) {
            const auto [a, b, c] = surface_.triangles[triangle];
            const Vec3 origin = surface_.vertices[a];
            winding += dot(origin, cross(surface_.vertices[b] - origin, surface_.vertices[c] - origin));
        }
        return winding;
    }

    // Only triangles and quadrilaterals are tried.
    [[nodiscard]] bool is_all_of(int32_t face, std::span<const Vec2> ring) const {
        const int64_t first = surface_.offsets[face], count = surface_.offsets[face + 1] - first;
        if (count > 4 || std::ssize(ring) != count) return false;
        return std::ranges::all_of(surface_.corners.subspan(first, count), [&](int32_t vertex) {
            const Vec3 corner = surface_.vertices[vertex];
            const auto distance = [&](Vec2 point) {
                return std::abs(point.x * corner.z - corner.x) + std::abs(point.y * corner.z - corner.y);
            };
            return lesser(lesser(distance(ring[0]), distance(ring[1])),
                          lesser(distance(ring[2]), distance(ring.back()))) < kOnCorner * corner.z;
        });
    }

    // Writes the patch's sides, and returns their end.
    Side* measure(int32_t number, Side* sides) {
        Patch& patch = patches_.items[number];
        if (patches_.next_rings[patch.ring] == kNone) {
            const auto [low, high] = box_of(patches_.rings[patch.ring]);
            patch.size = static_cast<float>(greater(high.x - low.x, high.y - low.y));
            patch.is_inner = is_all_of(patch.face, patches_.rings[patch.ring]);
        }
        const auto hash_at = [&, salt = hash_pair(patch.label, 0)](int32_t corner) {
            const int32_t vertex = surface_.corners[corner];
            return salt + (hashes_.empty() ? hash_of(vertex) : hashes_[vertex]);
        };
        const bool is_clockwise = winding_of(patch.face) > 0;
        const auto end = static_cast<int32_t>(surface_.offsets[patch.face + 1]);
        int32_t side = patches_.side_offsets[number], before = end - 1;
        uint64_t from = hash_at(before);
        for (auto corner = static_cast<int32_t>(surface_.offsets[patch.face]); corner < end; ++corner) {
            const uint64_t to = hash_at(corner);
            *sides++ = is_clockwise ? Side{from, to, number, side++, {before, corner}}
                                    : Side{to, from, number, side++, {corner, before}};
            from = to, before = corner;
        }
        return sides;
    }

    [[nodiscard]] double difference(int32_t corner, int32_t other) const {
        double most = 0;
        for (size_t column = 0; column < width_; ++column)
            most = greater(most, std::abs(surface_.attributes[corner * width_ + column] -
                                          surface_.attributes[other * width_ + column]));
        return most;
    }

    [[nodiscard]] bool continues(const Side& own, const Side& other) const {
        const double jump = greater(difference(own.corners[0], other.corners[1]),
                                    difference(own.corners[1], other.corners[0]));
        return jump <= kSameAttribute ||
               (jump <= surface_.blur &&
                greater(patches_[own.patch].size, patches_[other.patch].size) < surface_.tiny);
    }

    // Returns the sides that are left without a neighbour.
    std::vector<Side> join(std::span<const Side> sides) {
        IndexTable table;
        table.reset(sides.size());
        Buffer<std::array<int32_t, 2>> pairs(sides.size());
        size_t count = 0;
        in_order(job_, sides.size(), [&](int32_t place) {
            const Side& own = sides[place];
            const int32_t twin = table.intern(own.from + own.to, place, [&](int32_t other) {
                // Either it is the same side or it runs back: which is a toss-up, so one branch takes both.
                const uint64_t differs = (sides[other].to ^ own.from) | (sides[other].from ^ own.to);
                return std::min(differs, static_cast<uint64_t>(other ^ place)) == 0;
            });
            pairs[count] = {place, twin};
            count += static_cast<size_t>(twin != place);
        });
        in_order(job_, count, [&](size_t pair) {
            const Side &own = sides[pairs[pair][0]], &other = sides[pairs[pair][1]];
            if (continues(own, other))
                patches_.neighbours[own.number] = other.patch, patches_.neighbours[other.number] = own.patch;
        });
        std::vector<Side> left_over;
        std::ranges::copy_if(sides, std::back_inserter(left_over),
                             [&](const Side& side) { return patches_.neighbours[side.number] == kNone; });
        return left_over;
    }

    Job& job_;
    const ProjectedMesh& surface_;
    size_t width_ = surface_.attributes.size() / std::max<size_t>(surface_.corners.size(), 1);
    Buffer<uint64_t> hashes_;
    Patches patches_;
};

}  // namespace

Patches find_patches(Job& job, const ProjectedMesh& surface, const RingsView& rings,
                     std::span<const int32_t> faces) {
    return PatchFinder(job, surface, rings).find(faces);
}

}  // namespace planecut::contours
