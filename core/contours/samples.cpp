#include "contours/samples.hpp"

#include <utility>

#include "contours/footprints.hpp"

namespace planecut::contours {
namespace {

constexpr double kReach = 1;         // How far a triangle is extrapolated, in its own heights.
constexpr double kCrack = 1.0 / 16;  // In cells: more than can lie between neighbours.
constexpr int kSmallBox = 100;       // Nodes. For more, a patch's footprint is quicker than its box.
constexpr Vec3 kCentre{1.0 / 3, 1.0 / 3, 1.0 / 3};
constexpr int32_t kPollEvery = 4096;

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

// The triangle that a node lies in, or least far outside.
struct Nearest {
    float least = -std::numeric_limits<float>::infinity();  // Of its weights there.
    int32_t patch = kNone, triangle = kNone;

    void offer(int32_t own_patch, int32_t own_triangle, Vec3 weights) {
        const auto own = static_cast<float>(std::fmin(std::fmax(least_of(weights), -0x1p100), 1));
        const bool is_nearer = own > least;
        least = is_nearer ? own : least;
        patch = is_nearer ? own_patch : patch;
        triangle = is_nearer ? own_triangle : triangle;
    }
};

// All the nodes that the patches can need.
struct NodeBox {
    int left, top, right, bottom;  // The last two lie past it.

    [[nodiscard]] int width() const { return right - left; }
    [[nodiscard]] int size() const { return width() * (bottom - top); }
    [[nodiscard]] int place(int column, int row) const { return (row - top) * width() + column - left; }

    // The corners of the cells that meet a box.
    static NodeBox round(Vec2 low, Vec2 high) {
        return {static_cast<int>(low.x), static_cast<int>(low.y), static_cast<int>(high.x) + 2,
                static_cast<int>(high.y) + 2};
    }
};

class Sampler {
  public:
    Sampler(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches)
        : job_(job), lattice_(lattice), surface_(surface), patches_(patches) {}

    Samples find() {
        mark_doubtful_nodes();
        for (int32_t patch = 0; patch < patches_.size(); ++patch) {
            if ((patch + 1) % kPollEvery == 0) job_.poll();
            if (!patches_[patch].is_inner || !offer_to_box(patch)) claim_footprint(patch);
            samples_.claim_offsets.push_back(counted(claimants_.size()));
        }
        reserve();
        for (int row = box_.top; row < box_.bottom; ++row) {
            job_.poll();
            for (int column = box_.left; column < box_.right; ++column) {
                const int place = box_.place(column, row);
                if (is_doubtful_[place] != 0)
                    sample_groups(nearest_[place].patch, column, row);
                else if (nearest_[place].patch != kNone)
                    add_sample(nearest_[place], column, row, kNone);
            }
        }
        return std::move(samples_);
    }

  private:
    // A claim's patch, and an earlier claim on its node.
    struct Claimant {
        int32_t patch, earlier;
    };

    [[nodiscard]] NodeBox box_of_all() const {
        const auto [low, high] = box_of(patches_.rings.points);
        return NodeBox::round(lattice_.to_cells(low) - Vec2{1, 1}, lattice_.to_cells(high) + Vec2{1, 1});
    }

    void mark_doubtful_nodes() {
        for (int32_t patch = 0; patch < patches_.size(); ++patch) {
            if ((patch + 1) % kPollEvery == 0) job_.poll();
            if (patches_[patch].is_inner) continue;
            footprints_.for_each_node(
                patch, [&](int column, int row, bool) { is_doubtful_[box_.place(column, row)] = 1; });
        }
        // A summed-area table, which may wrap: only small boxes are looked up. Its first row and column are
        // 0.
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
        const auto [a, b, c] = surface_.triangles[triangle];
        return {surface_.vertices[a], surface_.vertices[b], surface_.vertices[c]};
    }

    // For a small patch far from any border, as most are. Nodes outside its box lie in other patches.
    bool offer_to_box(int32_t patch) {
        const auto [lowest, highest] = box_of(patches_.rings[patches_[patch].ring]);
        const Vec2 low = lattice_.to_cells(lowest), high = lattice_.to_cells(highest);
        if (const NodeBox box = NodeBox::round(low, high); box.size() > kSmallBox || has_doubtful(box))
            return false;
        const NodeBox box =
            NodeBox::round(low + Vec2{1 - kCrack, 1 - kCrack}, high - Vec2{1 - kCrack, 1 - kCrack});
        if (box.size() == 0) return true;
        for (const int32_t triangle : surface_.triangles_of(patches_[patch].face)) {
            const Barycentrics weights = barycentrics_of(triangle);
            for (int row = box.top; row < box.bottom; ++row)
                for (int column = box.left; column < box.right; ++column)
                    nearest_[box_.place(column, row)].offer(patch, triangle,
                                                            weights.at(pixel_at(column, row)));
        }
        return true;
    }

    void offer(Nearest& nearest, int32_t patch, Vec2 pixel) const {
        for (const int32_t triangle : surface_.triangles_of(patches_[patch].face)) {
            if (nearest.least >= 0) return;
            nearest.offer(patch, triangle, barycentrics_of(triangle).at(pixel));
        }
    }

    // On a doubtful node, `Nearest::patch` holds the latest claim.
    void claim_footprint(int32_t patch) {
        footprints_.for_each_node(patch, [&](int column, int row, bool covers) {
            const int place = box_.place(column, row);
            if (is_doubtful_[place] == 0) return offer(nearest_[place], patch, pixel_at(column, row));
            claimants_.push_back({patch, std::exchange(nearest_[place].patch, counted(claimants_.size()))});
            samples_.claims.push_back({kNone, covers});
        });
    }

    // Pages that stay unused cost nothing, and growing would copy.
    void reserve() {
        const size_t most = counted(nearest_.size() + claimants_.size());
        for (auto* numbers : {&samples_.nodes, &samples_.patches, &samples_.triangles, &samples_.rivals})
            numbers->reserve(most);
        samples_.weights.reserve(most);
    }

    void add_sample(const Nearest& nearest, int column, int row, int32_t rival) {
        Vec3 weights = barycentrics_of(nearest.triangle).at(pixel_at(column, row));
        if (!std::isfinite(dot(weights, weights))) weights = kCentre;
        // Beside a triangle that is seen edge-on, its plane soon runs far from the surface.
        if (const double least = least_of(weights); least < -kReach)
            weights = kCentre + (weights - kCentre) * ((kCentre.x + kReach) / (kCentre.x - least));
        samples_.nodes.push_back(row * lattice_.columns + column);
        samples_.patches.push_back(nearest.patch);
        samples_.triangles.push_back(nearest.triangle);
        samples_.weights.push_back(weights);
        samples_.rivals.push_back(rival);
    }

    void sample_groups(int32_t latest, int column, int row) {
        const int32_t first = samples_.size();
        for (int32_t claim = latest; claim != kNone; claim = claimants_[claim].earlier)
            waiting_[claimants_[claim].patch] = claim;
        for (int32_t claim = latest; claim != kNone; claim = claimants_[claim].earlier) {
            if (samples_.claims[claim].sample != kNone) continue;
            const int32_t patch = claimants_[claim].patch, sample = samples_.size();
            add_sample(nearest_in_group(patch, sample, pixel_at(column, row)), column, row, sample);
            for (int32_t other = sample - 1; other >= first; --other) {
                if (patches_[samples_.patches[other]].label != patches_[patch].label) continue;
                samples_.rivals[sample] = std::exchange(samples_.rivals[other], sample);
                break;
            }
        }
    }

    // Gives the sample to all the waiting patches that hang together with this one.
    Nearest nearest_in_group(int32_t seed, int32_t sample, Vec2 pixel) {
        Nearest nearest;
        const auto enter = [&](int32_t patch) {
            samples_.claims[std::exchange(waiting_[patch], kNone)].sample = sample;
            group_.push_back(patch);
        };
        for (enter(seed); !group_.empty();) {
            const int32_t patch = group_.back();
            group_.pop_back();
            offer(nearest, patch, pixel);
            for (const int32_t other : patches_.neighbours_of(patch))
                if (other != kNone && waiting_[other] != kNone) enter(other);
        }
        return nearest;
    }

    Job& job_;
    const Lattice& lattice_;
    const ProjectedMesh& surface_;
    const Patches& patches_;
    Footprints footprints_{lattice_, patches_};
    NodeBox box_ = box_of_all();
    std::vector<Nearest> nearest_ = std::vector<Nearest>(box_.size());
    std::vector<uint8_t> is_doubtful_ = std::vector<uint8_t>(box_.size()), sums_ = is_doubtful_;
    std::vector<Claimant> claimants_;
    // Each patch's claim on the node at hand, until it has a sample.
    std::vector<int32_t> waiting_ = std::vector<int32_t>(patches_.size(), kNone), group_;
    Samples samples_;
};

}  // namespace

Samples find_samples(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches) {
    return patches.size() == 0 ? Samples{} : Sampler(job, lattice, surface, patches).find();
}

}  // namespace planecut::contours
