#include "contours/charts.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/index_table.hpp"

namespace planecut::contours {
namespace {

constexpr double kWeld = 256;            // Corners are one if they agree to a pixel over this,
constexpr double kAttributeWeld = 1024;  // and their attributes to one over this.
constexpr double kReach = 1;             // How far a triangle is extrapolated, in its own heights.
constexpr int kLastColor = 63;           // So many surfaces round one node are too small to tell apart.
constexpr size_t kPollEvery = 4096;

// The rings of one face that have one label.
struct Patch {
    int32_t face, label;
    int32_t ring;     // The first; `next_ring_` leads to the others.
    int32_t sibling;  // Another patch of the face.
    int32_t color = 0;
};

struct Claim {
    int32_t node, patch, sample;
    bool covers;
};

struct SurfacePoint {
    int32_t patch, triangle;
    Vec3 weights;
    double least = -std::numeric_limits<double>::infinity();  // Of the weights: negative outside.
};

auto run_of(const std::vector<int32_t>& offsets, size_t item) {
    return std::views::iota(offsets[item], offsets[item + 1]);
}

uint64_t hash_rounded(uint64_t hash, double value) {
    return hash_pair(hash, std::bit_cast<uint64_t>(std::nearbyint(value) + 0.0));
}

class ChartFinder {
  public:
    ChartFinder(Job& job, const Lattice& lattice, const Surface& surface, const RingsView& rings)
        : job_(job), lattice_(lattice), surface_(surface), rings_(rings) {}

    Charts find(std::span<const int32_t> faces) {
        gather_patches(faces);
        join_patches();
        for (int32_t patch = 0; patch < std::ssize(patches_); ++patch) claim_nodes(patch);
        sort_claims();
        take_samples();
        color_sheets();
        list_charts();
        return std::move(charts_);
    }

  private:
    void poll(size_t item) {
        if ((item + 1) % kPollEvery == 0) job_.poll();
    }

    void gather_patches(std::span<const int32_t> faces) {
        std::vector<int32_t> of_faces(surface_.offsets.size(), kNone);
        next_ring_.assign(rings_.size(), kNone);
        for (int32_t ring = 0; ring < std::ssize(faces); ++ring) {
            const int32_t face = faces[ring], label = rings_.labels[ring];
            if (label < 0) continue;
            int32_t patch = of_faces[face];
            while (patch != kNone && patches_[patch].label != label) patch = patches_[patch].sibling;
            if (patch == kNone) {
                patches_.push_back({face, label, ring, of_faces[face]});
                of_faces[face] = static_cast<int32_t>(patches_.size() - 1);
            } else {
                next_ring_[ring] = std::exchange(patches_[patch].ring, ring);
            }
        }
    }

    [[nodiscard]] uint64_t key_of(int64_t corner, int32_t label) const {
        const int32_t vertex = surface_.corners[corner];
        const Vec3 point = surface_.vertices[vertex];
        const double scale = kWeld / point.z;
        uint64_t key = hash_rounded(hash_rounded(label, point.x * scale), point.y * scale);
        key = hash_rounded(key, surface_.depths[vertex] * kWeld);
        const size_t width = surface_.attributes.size() / surface_.corners.size();
        for (const double value : surface_.attributes.subspan(corner * width, width))
            key = hash_rounded(key, value * kAttributeWeld);
        return key;
    }

    // Positive if the triangle runs clockwise in the picture.
    [[nodiscard]] double winding_of(int64_t triangle) const {
        const auto [a, b, c] = surface_.triangles[triangle];
        const Vec3 origin = surface_.vertices[a];
        return dot(origin, cross(surface_.vertices[b] - origin, surface_.vertices[c] - origin));
    }

    // Sides run the same way round in the picture, so that two faces folded onto each other do not join.
    void join_patches() {
        for (const Patch& patch : patches_) {
            const int64_t sides = surface_.offsets[patch.face + 1] - surface_.offsets[patch.face];
            side_offsets_.push_back(side_offsets_.back() + static_cast<int32_t>(sides));
        }
        neighbours_.assign(side_offsets_.back(), kNone);
        struct Side {
            uint64_t key;
            int32_t patch;
        };
        Buffer<Side> sides(neighbours_.size());
        IndexTable table;
        table.reset(sides.size());
        for (int32_t number = 0; number < std::ssize(patches_); ++number) {
            poll(number);
            const Patch& patch = patches_[number];
            double winding = 0;
            for (int64_t triangle = surface_.triangle_offsets[patch.face];
                 triangle < surface_.triangle_offsets[patch.face + 1]; ++triangle)
                winding += winding_of(triangle);
            int64_t corner = surface_.offsets[patch.face];
            uint64_t from = key_of(surface_.offsets[patch.face + 1] - 1, patch.label);
            for (const int32_t side : run_of(side_offsets_, number)) {
                const uint64_t to = key_of(corner++, patch.label), key = winding > 0 ? to - from : from - to;
                sides[side] = {key, number};
                int32_t& twin =
                    table.find(to + from, [&](int32_t other) { return sides[other].key == -key; });
                if (twin == kNone) {
                    twin = side;
                } else {
                    neighbours_[side] = sides[twin].patch;
                    neighbours_[twin] = number;
                }
                from = to;
            }
        }
    }

    template <class Visit>
    void for_each_edge(const Patch& patch, const Visit& visit) const {
        for (int32_t ring = patch.ring; ring != kNone; ring = next_ring_[ring]) {
            Vec2 from = lattice_.to_cells(rings_[ring].back());
            for (const Vec2 point : rings_[ring]) {
                const Vec2 to = lattice_.to_cells(point);
                visit(from.y < to.y ? from : to, from.y < to.y ? to : from);
                from = to;
            }
        }
    }

    // In each row of cells, all from the patch's first to its last. It lies behind whatever hides some.
    void claim_nodes(int32_t patch) {
        poll(patch);
        int top = lattice_.rows, bottom = 0;
        for_each_edge(patches_[patch], [&](Vec2 upper, Vec2 lower) {
            const auto first = static_cast<int>(upper.y), last = static_cast<int>(lower.y);
            top = std::min(top, first), bottom = std::max(bottom, last);
            const double slope = first == last ? 0 : (lower.x - upper.x) / (lower.y - upper.y);
            auto enters = static_cast<int>(upper.x);
            for (int row = first; row <= last; ++row) {
                const auto leaves =
                    static_cast<int>(row == last ? lower.x : upper.x + slope * (row + 1 - upper.y));
                spans_[row] = {std::min({spans_[row].first, enters, leaves}),
                               std::max({spans_[row].last, enters, leaves})};
                enters = leaves;
            }
        });
        Span above;
        for (int row = top; row <= bottom + 1; ++row) {
            const Span below = std::exchange(spans_[row], {});
            const int last = std::max(above.last, below.last) + 1;
            for (int column = std::min(above.first, below.first); column <= last; ++column) {
                const bool covers = column >= below.first && column <= below.last;
                claims_.push_back({row * lattice_.columns + column, patch, kNone, covers});
            }
            above = below;
        }
        if (claims_.size() > std::numeric_limits<int32_t>::max() / 2)
            throw LimitExceeded("this view has too many faces for smooth colour");
        claim_offsets_.push_back(static_cast<int32_t>(claims_.size()));
    }

    void sort_claims() {
        node_offsets_.assign(static_cast<size_t>(lattice_.columns) * lattice_.rows + 2, 0);
        for (const Claim& claim : claims_) ++node_offsets_[claim.node + 2];
        std::partial_sum(node_offsets_.begin(), node_offsets_.end(), node_offsets_.begin());
        by_node_.resize(claims_.size());
        for (int32_t claim = 0; claim < std::ssize(claims_); ++claim)
            by_node_[node_offsets_[claims_[claim].node + 1]++] = claim;
        node_offsets_.pop_back();
    }

    // Moves `best` to this patch if the pixel lies in it, or less far outside.
    void locate(int32_t patch, Vec2 pixel, SurfacePoint& best) const {
        const int32_t face = patches_[patch].face;
        for (int64_t triangle = surface_.triangle_offsets[face];
             best.least < 0 && triangle < surface_.triangle_offsets[face + 1]; ++triangle) {
            const auto spoke = [&](int corner) {
                const Vec3 point = surface_.vertices[surface_.triangles[triangle][corner]];
                return Vec2{point.x, point.y} - pixel * point.z;
            };
            const Vec2 a = spoke(0), b = spoke(1), c = spoke(2);
            const Vec3 areas{cross(b, c), cross(c, a), cross(a, b)};
            const Vec3 weights = areas * (1 / (areas.x + areas.y + areas.z));
            const double least = -largest(weights * -1);
            if (least > best.least && std::isfinite(dot(weights, weights))) {
                best = {patch, static_cast<int32_t>(triangle), weights, least};
            } else if (best.triangle == kNone) {
                best.triangle = static_cast<int32_t>(triangle);
            }
        }
    }

    void take_samples() {
        std::vector<int32_t> waiting(patches_.size(), kNone), group;  // Each patch's claim on this node.
        for (int32_t node = 0; node + 1 < std::ssize(node_offsets_); ++node) {
            poll(node);
            const auto own =
                std::span(by_node_).subspan(node_offsets_[node], run_of(node_offsets_, node).size());
            if (own.empty()) continue;
            const auto [row, column] = std::div(node, lattice_.columns);
            const Vec2 pixel = lattice_.to_pixels({static_cast<double>(column), static_cast<double>(row)});
            for (const int32_t claim : own) waiting[claims_[claim].patch] = claim;
            const auto first = static_cast<int32_t>(rivals_.size());
            for (const int32_t seed : own) {
                if (claims_[seed].sample != kNone) continue;
                const auto sample = static_cast<int32_t>(rivals_.size());
                const auto enter = [&](int32_t patch) {
                    claims_[std::exchange(waiting[patch], kNone)].sample = sample;
                    group.push_back(patch);
                };
                SurfacePoint best{claims_[seed].patch, kNone, {1.0 / 3, 1.0 / 3, 1.0 / 3}};
                for (enter(best.patch); !group.empty();) {
                    const int32_t patch = group.back();
                    group.pop_back();
                    if (best.least < 0) locate(patch, pixel, best);
                    for (const int32_t side : run_of(side_offsets_, patch))
                        if (neighbours_[side] != kNone && waiting[neighbours_[side]] != kNone)
                            enter(neighbours_[side]);
                }
                add_sample(best, first);
            }
        }
    }

    // `first` is the first sample of its node.
    void add_sample(const SurfacePoint& point, int32_t first) {
        const auto sample = static_cast<int32_t>(rivals_.size());
        const Patch& patch = patches_[point.patch];
        rivals_.push_back(sample);
        for (int32_t other = sample - 1; other >= first; --other) {
            if (rings_.labels[charts_.sample_rings[other]] != patch.label) continue;
            rivals_[sample] = std::exchange(rivals_[other], sample);
            break;
        }
        constexpr Vec3 kCentre{1.0 / 3, 1.0 / 3, 1.0 / 3};
        const double kept = point.least < -kReach ? (kCentre.x + kReach) / (kCentre.x - point.least) : 1;
        charts_.sample_rings.push_back(patch.ring);
        charts_.sample_triangles.push_back(point.triangle);
        charts_.sample_weights.push_back(kCentre + (point.weights - kCentre) * kept);
    }

    // Calls `visit(sample)` for the patch's samples that share their node with another of their label.
    template <class Visit>
    void for_each_contested(int32_t patch, const Visit& visit) const {
        for (const int32_t claim : run_of(claim_offsets_, patch))
            if (const int32_t sample = claims_[claim].sample; rivals_[sample] != sample) visit(sample);
    }

    void color_sheets() {
        std::vector<uint64_t> colors(rivals_.size());  // A bit for each that the sample's patches have.
        const auto taken_beside = [&](int32_t patch) {
            uint64_t taken = 0;
            for_each_contested(patch, [&](int32_t sample) {
                for (int32_t rival = rivals_[sample]; rival != sample; rival = rivals_[rival])
                    taken |= colors[rival];
            });
            return taken;
        };
        const auto first_free = [](uint64_t taken) { return std::min(std::countr_one(taken), kLastColor); };

        std::vector<bool> reached(patches_.size());
        std::vector<int32_t> sheet;
        std::vector<std::pair<double, int32_t>> contested;
        for (int32_t seed = 0; seed < std::ssize(patches_); ++seed) {
            if (reached[seed]) continue;
            reached[seed] = true;
            sheet.assign(1, seed);
            contested.clear();
            uint64_t taken = 0;
            for (size_t place = 0; place < sheet.size(); ++place) {
                const int32_t patch = sheet[place];
                poll(patch);
                for (const int32_t side : run_of(side_offsets_, patch)) {
                    const int32_t other = neighbours_[side];
                    if (other == kNone || reached[other]) continue;
                    reached[other] = true;
                    sheet.push_back(other);
                }
                bool is_contested = false;
                for_each_contested(patch, [&](int32_t) { is_contested = true; });
                if (!is_contested) continue;
                taken |= taken_beside(patch);
                const int32_t vertex = surface_.corners[surface_.offsets[patches_[patch].face]];
                contested.emplace_back(surface_.depths[vertex], patch);
            }
            for (const int32_t patch : sheet) patches_[patch].color = first_free(taken);
            // From the front, so that all along a contour the same side gives way.
            std::ranges::sort(contested);
            for (const auto& [depth, patch] : contested) {
                const int color = patches_[patch].color = first_free(taken | taken_beside(patch));
                for_each_contested(patch, [&](int32_t sample) { colors[sample] |= uint64_t{1} << color; });
            }
        }
    }

    void list_charts() {
        const auto key_of_chart = [](const Patch& patch) { return int64_t{patch.label} << 8 | patch.color; };
        std::vector<int64_t> keys;
        for (const Patch& patch : patches_)
            if (keys.empty() || keys.back() != key_of_chart(patch)) keys.push_back(key_of_chart(patch));
        std::ranges::sort(keys);
        keys.erase(std::ranges::unique(keys).begin(), keys.end());

        charts_.of_rings.assign(rings_.size(), kNone);
        std::vector<std::vector<ChartNode>> nodes(keys.size());
        struct Entry {
            int32_t chart = kNone, place = 0;
        };
        std::vector<Entry> latest(rivals_.size());  // Spares most repeats of a sample. The rest do no harm.
        for (int32_t number = 0; number < std::ssize(patches_); ++number) {
            const Patch& patch = patches_[number];
            const auto chart =
                static_cast<int32_t>(std::ranges::lower_bound(keys, key_of_chart(patch)) - keys.begin());
            for (int32_t ring = patch.ring; ring != kNone; ring = next_ring_[ring])
                charts_.of_rings[ring] = chart;
            for (const int32_t own : run_of(claim_offsets_, number)) {
                const Claim& claim = claims_[own];
                Entry& entry = latest[claim.sample];
                if (entry.chart != chart) {
                    entry = {chart, static_cast<int32_t>(nodes[chart].size())};
                    nodes[chart].push_back({claim.node, claim.sample, 0});
                }
                nodes[chart][entry.place].covers |= static_cast<int32_t>(claim.covers);
            }
        }
        charts_.node_offsets.push_back(0);
        for (const auto& own : nodes) {
            charts_.nodes.insert(charts_.nodes.end(), own.begin(), own.end());
            charts_.node_offsets.push_back(std::ssize(charts_.nodes));
        }
    }

    struct Span {
        int first = std::numeric_limits<int>::max(), last = -2;
    };

    Job& job_;
    const Lattice& lattice_;
    const Surface& surface_;
    const RingsView& rings_;
    std::vector<Patch> patches_;
    std::vector<int32_t> next_ring_;
    std::vector<int32_t> neighbours_, side_offsets_{0};  // The patch across each side of each patch.
    std::vector<Span> spans_ = std::vector<Span>(lattice_.rows);
    std::vector<Claim> claims_;
    std::vector<int32_t> claim_offsets_{0}, by_node_, node_offsets_;
    std::vector<int32_t> rivals_;  // Links the samples of one node and label in a circle.
    Charts charts_;
};

}  // namespace

Charts find_charts(Job& job, const Lattice& lattice, const Surface& surface, const RingsView& rings,
                   std::span<const int32_t> faces) {
    return ChartFinder(job, lattice, surface, rings).find(faces);
}

}  // namespace planecut::contours
