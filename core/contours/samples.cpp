#include "contours/samples.hpp"

#include <utility>

#include "base/gather.hpp"
#include "base/in_order.hpp"
#include "base/prefetch.hpp"
#include "contours/footprints.hpp"
#include "contours/node_owners.hpp"

namespace planecut::contours {
namespace {

constexpr double kReach = 1;    // How far a triangle is extrapolated, in its own heights.
constexpr int kSmallBox = 100;  // Nodes. For more, a patch's footprint is quicker than its box.
constexpr Vec3 kCentre{1.0 / 3, 1.0 / 3, 1.0 / 3};
constexpr size_t kGrain = 8192;
// Where a node's samples lie, in cells: on it, and on a rotated grid.
constexpr std::array<Vec2, 5> kOffsets{
    {{0, 0}, {0.125, 0.375}, {0.375, -0.125}, {-0.125, -0.375}, {-0.375, 0.125}}};
constexpr double kFine = 0.5;  // In cells: patches that are less across are sampled at all of those.

// A triangle's barycentric weights at any pixel.
class Barycentrics {
  public:
    Barycentrics(Vec3 a, Vec3 b, Vec3 c) : lines_{cross(b, c - b), cross(c, a - c), cross(a, b - a)} {}

    [[nodiscard]] Vec3 at(Vec2 pixel) const {
        const Vec3 ray{pixel.x, pixel.y, 1},
            areas{dot(lines_[0], ray), dot(lines_[1], ray), dot(lines_[2], ray)};
        return areas * (1 / (areas.x + areas.y + areas.z));
    }

  private:
    std::array<Vec3, 3> lines_;
};

double least_of(Vec3 weights) { return lesser(lesser(weights.x, weights.y), weights.z); }

class Sampler {
  public:
    Sampler(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches)
        : job_(job), lattice_(lattice), surface_(surface), patches_(patches) {}

    Samples find() {
        mark_doubtful_nodes();
        const auto chunks = gather(job_, "sampling", patches_.size(), kGrain,
                                   [&](const Job::Chunk& chunk) { return tasks_in(chunk); });
        // Scans and claims have nothing in common. In a small layer they take less than starting a thread.
        job_.for_each("sampling", 2, chunks.size() > 1 ? 1 : 2, [&](size_t kind) {
            Footprints footprints(lattice_, patches_);
            for (const Tasks& tasks : chunks)
                kind == 0 ? scan(tasks.scans, footprints) : claim(tasks.claimants, footprints);
        });
        list_samples();
        weigh_samples();
        return std::move(samples_);
    }

  private:
    // An inner patch, and the nodes whose samples at one offset may lie in it.
    struct Scan {
        int32_t patch, offset;
        NodeBox box;
    };
    struct Tasks {
        std::vector<Scan> scans;
        std::vector<int32_t> claimants;  // The patches that may need a doubtful node.
    };
    // What a claim offers: the triangle that the node lies in, or least far outside.
    struct Offer {
        Owner owner;
        float least;      // Of its weights there.
        int32_t earlier;  // Another claim on the node.
    };

    [[nodiscard]] NodeBox box_of_all() const {
        const auto [low, high] = box_of(patches_.rings.points);
        return NodeBox::round(lattice_.to_cells(low) - Vec2{1, 1}, lattice_.to_cells(high) + Vec2{1, 1});
    }

    void mark_doubtful_nodes() {
        Footprints footprints(lattice_, patches_);
        in_order(job_, patches_.size(), [&](int32_t patch) {
            if (patches_[patch].is_inner) return;
            footprints.for_each_node(
                patch, [&](int column, int row, bool) { is_doubtful_[box_.place(column, row)] = 1; });
        });
        // A summed-area table, whose first row and column are 0. It may wrap, as the boxes asked are small.
        for (int place = box_.width(); place < box_.size(); place += box_.width()) {
            uint8_t sum = 0;
            for (int node = place; node < place + box_.width(); ++node)
                sums_[node] = sums_[node - box_.width()] + (sum += is_doubtful_[node]);
        }
    }

    [[nodiscard]] bool has_doubtful(const NodeBox& box) const {
        const auto sum = [&](int column, int row) { return sums_[box_.place(column - 1, row - 1)]; };
        return static_cast<uint8_t>(sum(box.right, box.bottom) - sum(box.left, box.bottom) -
                                    sum(box.right, box.top) + sum(box.left, box.top)) != 0;
    }

    [[nodiscard]] Vec2 pixel_at(int column, int row) const {
        return lattice_.to_pixels({static_cast<double>(column), static_cast<double>(row)});
    }

    [[nodiscard]] Barycentrics barycentrics_of(int32_t triangle) const {
        const auto [a, b, c] = corners_of(triangle);
        return {*a, *b, *c};
    }

    [[nodiscard]] Tasks tasks_in(const Job::Chunk& chunk) const {
        constexpr Vec2 kInset{1 - NodeOwners::kCrack, 1 - NodeOwners::kCrack};
        Tasks tasks;
        for (auto patch = static_cast<int32_t>(chunk.begin); std::cmp_less(patch, chunk.end); ++patch) {
            const auto [lowest, highest] = box_of(patches_.rings[patches_[patch].ring]);
            const Vec2 low = lattice_.to_cells(lowest), high = lattice_.to_cells(highest);
            const NodeBox round = NodeBox::round(low, high);
            if (!patches_[patch].is_inner || round.size() > kSmallBox || has_doubtful(round))
                tasks.claimants.push_back(patch);
            if (!patches_[patch].is_inner) continue;
            const int offsets = patches_[patch].size < kFine * lattice_.spacing ? kOffsets.size() : 1;
            for (int offset = 0; offset < offsets; ++offset) {
                const NodeBox within =
                    NodeBox::round(low - kOffsets[offset] + kInset, high - kOffsets[offset] - kInset);
                if (within.size() > 0) tasks.scans.push_back({patch, offset, within});
            }
        }
        return tasks;
    }

    template <class PatchAt>
    [[gnu::always_inline]] void prefetch(size_t place, size_t end, const PatchAt& patch_at) const {
        const auto first_triangle = [&](size_t later) -> const int64_t& {
            return surface_.triangle_offsets[patches_[patch_at(later)].face];
        };
        prefetch_ahead(
            place, end, [&](size_t later) { return addresses(first_triangle(later)); },
            [&](size_t later) { return addresses(surface_.triangles[first_triangle(later)]); },
            [&](size_t later) { return corners_of(first_triangle(later)); });
    }

    void scan(std::span<const Scan> scans, Footprints& footprints) {
        in_order(job_, scans.size(), [&](size_t place) {
            prefetch(place, scans.size(), [&](size_t later) { return scans[later].patch; });
            for (const int32_t triangle : surface_.triangles_of(patches_[scans[place].patch].face))
                scan(scans[place], triangle, footprints);
        });
    }

    [[nodiscard]] std::array<const Vec3*, 3> corners_of(size_t triangle) const {
        const auto [a, b, c] = surface_.triangles[triangle];
        return {&surface_.vertices[a], &surface_.vertices[b], &surface_.vertices[c]};
    }

    void scan(const Scan& scan, int32_t triangle, Footprints& footprints) {
        const auto in_cells = [&](const Vec3* point) {
            return lattice_.to_cells(Vec2{point->x, point->y} * (1 / point->z)) - kOffsets[scan.offset];
        };
        const auto [a, b, c] = corners_of(triangle);
        const NodeOwners::Triangle shape({scan.patch, triangle}, in_cells(a), in_cells(b), in_cells(c));
        while (std::ssize(owners_) <= scan.offset) owners_.emplace_back(box_);
        if (scan.box.size() <= kSmallBox) return owners_[scan.offset].offer(shape, scan.box);
        footprints.for_each_row(scan.patch, [&](int row, Footprints::Cells above, Footprints::Cells below) {
            owners_[0].offer(shape, {std::min(above.first, below.first), row,
                                     std::max(above.last, below.last) + 2, row + 1});
        });
    }

    void claim(std::span<const int32_t> claimants, Footprints& footprints) {
        in_order(job_, claimants.size(), [&](size_t place) {
            prefetch(place, claimants.size(), [&](size_t later) { return claimants[later]; });
            claim(claimants[place], footprints);
        });
    }

    void claim(int32_t patch, Footprints& footprints) {
        const auto triangles = surface_.triangles_of(patches_[patch].face);
        planes_.clear();
        for (const int32_t triangle : triangles) planes_.push_back(barycentrics_of(triangle));
        int nearest = 0;
        footprints.for_each_node(patch, [&](int column, int row, bool covers) {
            const int place = box_.place(column, row);
            if (is_doubtful_[place] == 0) return;
            const float least = find_nearest(pixel_at(column, row), nearest);
            offers_.push_back({{patch, triangles[0] + nearest},
                               least,
                               std::exchange(latest_[place], counted(offers_.size()))});
            samples_.claims.push_back({kNone, covers});
        });
        samples_.claimants.push_back(patch);
        samples_.claim_offsets.push_back(counted(offers_.size()));
    }

    // Moves `nearest` to the one of `planes_` that has the greatest least weight at a pixel, and returns
    // that. A polygon may have thousands, so the search goes outward from the last pixel's.
    float find_nearest(Vec2 pixel, int& nearest) {
        const auto least_in = [&](int plane) {
            return static_cast<float>(lesser(greater(-0x1p100, least_of(planes_[plane].at(pixel))), 1));
        };
        const int count = static_cast<int>(planes_.size()), first = nearest;
        float most = least_in(first);
        for (int step = 1; step < count && most < 0; ++step) {
            if (step % 1024 == 0) job_.poll();
            const int plane = (first + (step % 2 == 1 ? (step + 1) / 2 : count - step / 2)) % count;
            if (const float least = least_in(plane); least > most) most = least, nearest = plane;
        }
        return most;
    }

    void list_samples() {
        // Pages that stay unused cost nothing, and growing would copy.
        for (auto* numbers : {&samples_.nodes, &samples_.patches, &samples_.triangles, &samples_.rivals})
            numbers->reserve(counted(box_.size() + offers_.size()));
        samples_.box = box_;
        samples_.soles.resize(box_.size());
        for (int row = box_.top; row < box_.bottom; ++row) {
            job_.poll();
            for (int column = box_.left; column < box_.right; ++column) {
                const int place = box_.place(column, row);
                const Owner owner = owners_[0].at(column, row);
                samples_.soles[place] =
                    is_doubtful_[place] == 0 && owner.patch != kNone ? samples_.size() : kNone;
                if (is_doubtful_[place] != 0) sample_groups(latest_[place], column, row);
                if (samples_.soles[place] == kNone) continue;
                add_sample(owner, column, row, kNone);
                if (owners_.size() == kOffsets.size()) sample_round(owner.patch, column, row);
            }
        }
    }

    void sample_round(int32_t patch, int column, int row) {
        const auto round = std::span(owners_).subspan(1);
        if (std::ranges::any_of(round,
                                [&](const NodeOwners& own) { return own.at(column, row).patch == kNone; }))
            return;
        for (size_t offset = 1; offset < kOffsets.size(); ++offset) {
            add_sample({patch, owners_[offset].at(column, row).triangle}, column, row, kNone);
            offsets_.back() = offset;
        }
    }

    void add_sample(Owner owner, int column, int row, int32_t rival) {
        samples_.nodes.push_back(row * lattice_.columns + column);
        samples_.patches.push_back(owner.patch);
        samples_.triangles.push_back(owner.triangle);
        samples_.rivals.push_back(rival);
        offsets_.push_back(0);
    }

    void weigh_samples() {
        samples_.weights.resize(samples_.size());
        job_.for_each("sampling", samples_.size(), kGrain, [&](size_t sample) {
            prefetch_ahead(
                sample, samples_.size(),
                [&](size_t later) { return addresses(surface_.triangles[samples_.triangles[later]]); },
                [&](size_t later) { return corners_of(samples_.triangles[later]); });
            const int32_t node = samples_.nodes[sample];
            Vec3 weights = barycentrics_of(samples_.triangles[sample])
                               .at(pixel_at(node % lattice_.columns, node / lattice_.columns) +
                                   kOffsets[offsets_[sample]] * lattice_.spacing);
            if (!std::isfinite(dot(weights, weights))) weights = kCentre;
            // Beside a triangle that is seen edge-on, its plane soon runs far from the surface.
            if (const double least = least_of(weights); least < -kReach)
                weights = kCentre + (weights - kCentre) * ((kCentre.x + kReach) / (kCentre.x - least));
            samples_.weights[sample] = weights;
        });
    }

    void sample_groups(int32_t latest, int column, int row) {
        const int32_t first = samples_.size();
        for (int32_t claim = latest; claim != kNone; claim = offers_[claim].earlier)
            waiting_[offers_[claim].owner.patch] = claim;
        for (int32_t claim = latest; claim != kNone; claim = offers_[claim].earlier) {
            if (samples_.claims[claim].sample != kNone) continue;
            const int32_t patch = offers_[claim].owner.patch, sample = samples_.size();
            add_sample(nearest_in_group(patch, sample), column, row, sample);
            for (int32_t other = sample - 1; other >= first; --other) {
                if (patches_[samples_.patches[other]].label != patches_[patch].label) continue;
                samples_.rivals[sample] = std::exchange(samples_.rivals[other], sample);
                break;
            }
        }
    }

    // Gives the sample to all the waiting patches that hang together with this one.
    Owner nearest_in_group(int32_t seed, int32_t sample) {
        const Offer* nearest = &offers_[waiting_[seed]];
        const auto enter = [&](int32_t patch) {
            const int32_t claim = std::exchange(waiting_[patch], kNone);
            samples_.claims[claim].sample = sample;
            nearest = offers_[claim].least > nearest->least ? &offers_[claim] : nearest;
            group_.push_back(patch);
        };
        for (enter(seed); !group_.empty();) {
            const int32_t patch = group_.back();
            group_.pop_back();
            for (const int32_t other : patches_.neighbours_of(patch))
                if (other != kNone && waiting_[other] != kNone) enter(other);
        }
        return nearest->owner;
    }

    Job& job_;
    const Lattice& lattice_;
    const ProjectedMesh& surface_;
    const Patches& patches_;
    NodeBox box_ = box_of_all();
    std::vector<NodeOwners> owners_{NodeOwners(box_)};  // For each offset that is in use.
    Buffer<uint8_t> offsets_;                           // Of each sample.
    std::vector<int32_t> latest_ = std::vector<int32_t>(box_.size(), kNone);  // The last claim on each node.
    std::vector<uint8_t> is_doubtful_ = std::vector<uint8_t>(box_.size()), sums_ = is_doubtful_;
    std::vector<Offer> offers_;         // One for each claim.
    std::vector<Barycentrics> planes_;  // Of the triangles of the patch that is claiming.
    // Each patch's claim on the node at hand, until it has a sample.
    std::vector<int32_t> waiting_ = std::vector<int32_t>(patches_.size(), kNone), group_;
    Samples samples_;
};

}  // namespace

Samples find_samples(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches) {
    return patches.size() == 0 ? Samples{} : Sampler(job, lattice, surface, patches).find();
}

}  // namespace planecut::contours
