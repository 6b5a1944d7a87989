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

constexpr double kWeld = 256;  // Corners are one if they agree to a pixel over this.
constexpr double kSameAttribute = 1e-3;
constexpr double kReach = 1;        // How far a triangle is extrapolated, in its own heights.
constexpr int kLastColor = 63;      // So many surfaces round one node are too small to tell apart.
constexpr double kOnCorner = 0.01;  // Pixels.
constexpr Vec3 kCentre{1.0 / 3, 1.0 / 3, 1.0 / 3};
constexpr size_t kPollEvery = 4096;

// The rings of one face that have one label.
struct Patch {
    int32_t face, label;
    int32_t ring;     // The first; `next_ring_` leads to the others.
    int32_t sibling;  // Another patch of the face.
    int32_t color = 0;
    bool is_whole = false;  // Whether all of the face shows.
    bool is_tiny = false;
};

// The nodes of one row that a patch claims, and the cells below them that it shows in.
struct NodeRow {
    int32_t row;
    int16_t first, last, first_cell, last_cell;
};

// On a doubtful node: one that may have several samples.
struct Claim {
    int32_t patch, sample;
    int32_t earlier;  // Another claim on the node.
};

struct NodeState {
    int32_t entry = kNone;  // Its sample or, if it is doubtful, its latest claim.
    bool is_doubtful = false;
};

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

auto run_of(const std::vector<int32_t>& offsets, size_t item) {
    return std::views::iota(offsets[item], offsets[item + 1]);
}

int32_t counted(size_t count) {
    if (count >= std::numeric_limits<int32_t>::max())
        throw LimitExceeded("this view has too many faces for smooth colour");
    return static_cast<int32_t>(count);
}

uint64_t hash_rounded(uint64_t hash, double value) {
    return hash_pair(hash, std::bit_cast<uint64_t>(std::nearbyint(value) + 0.0));
}

class ChartFinder {
  public:
    ChartFinder(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const RingsView& rings)
        : job_(job), lattice_(lattice), surface_(surface), rings_(rings) {}

    Charts find(std::span<const int32_t> faces) {
        gather_patches(faces);
        join_patches();
        reserve_samples();
        for (int32_t patch = 0; patch < std::ssize(patches_); ++patch) find_runs(patch);
        for (int32_t patch = 0; patch < std::ssize(patches_); ++patch) claim_nodes(patch);
        sample_doubtful_nodes();
        rein_in_samples();
        color_sheets();
        list_charts();
        return std::move(charts_);
    }

  private:
    void poll(size_t item) {
        if ((item + 1) % kPollEvery == 0) job_.poll();
    }

    // Pages that stay unused cost nothing, and growing would copy.
    void reserve_samples() {
        rivals_.reserve(nodes_.size());
        least_weights_.reserve(nodes_.size());
        charts_.sample_rings.reserve(nodes_.size());
        charts_.sample_triangles.reserve(nodes_.size());
        charts_.sample_weights.reserve(nodes_.size());
        runs_.reserve(4 * patches_.size());
    }

    void gather_patches(std::span<const int32_t> faces) {
        std::vector<int32_t> of_faces(surface_.offsets.size(), kNone);
        patches_.reserve(rings_.size());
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
        const uint64_t key = hash_rounded(hash_rounded(label, point.x * scale), point.y * scale);
        return hash_rounded(key, surface_.depths[vertex] * kWeld);
    }

    [[nodiscard]] bool agree(int32_t corner, int32_t other, double tolerance) const {
        for (size_t column = 0; column < width_; ++column)
            if (std::abs(surface_.attributes[corner * width_ + column] -
                         surface_.attributes[other * width_ + column]) > tolerance)
                return false;
        return true;
    }

    [[nodiscard]] bool is_tiny(const Patch& patch) const {
        const auto ring = rings_[patch.ring];
        Vec2 low = ring[0], high = low;
        for (const Vec2 point : ring) low = min(low, point), high = max(high, point);
        return next_ring_[patch.ring] == kNone && greater(high.x - low.x, high.y - low.y) < surface_.tiny;
    }

    // Positive if the triangle runs clockwise in the picture.
    [[nodiscard]] double winding_of(int64_t triangle) const {
        const auto [a, b, c] = surface_.triangles[triangle];
        const Vec3 origin = surface_.vertices[a];
        return dot(origin, cross(surface_.vertices[b] - origin, surface_.vertices[c] - origin));
    }

    // Only triangles and quadrilaterals are tried.
    [[nodiscard]] bool shows_whole(const Patch& patch) const {
        const int64_t first = surface_.offsets[patch.face], count = surface_.offsets[patch.face + 1] - first;
        const auto ring = rings_[patch.ring];
        if (count > 4 || std::ssize(ring) != count || next_ring_[patch.ring] != kNone) return false;
        return std::ranges::all_of(surface_.corners.subspan(first, count), [&](int32_t vertex) {
            const Vec3 corner = surface_.vertices[vertex];
            double nearest = std::numeric_limits<double>::infinity();
            for (const Vec2 point : ring)
                nearest = lesser(nearest, std::abs(point.x * corner.z - corner.x) +
                                              std::abs(point.y * corner.z - corner.y));
            return nearest < kOnCorner * corner.z;
        });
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
            std::array<int32_t, 2> corners;
        };
        Buffer<Side> sides(neighbours_.size());
        IndexTable table;
        table.reset(sides.size());
        for (int32_t number = 0; number < std::ssize(patches_); ++number) {
            poll(number);
            Patch& patch = patches_[number];
            patch.is_whole = shows_whole(patch), patch.is_tiny = is_tiny(patch);
            double winding = 0;
            for (int64_t triangle = surface_.triangle_offsets[patch.face];
                 triangle < surface_.triangle_offsets[patch.face + 1]; ++triangle)
                winding += winding_of(triangle);
            auto corner = static_cast<int32_t>(surface_.offsets[patch.face]);
            auto before = static_cast<int32_t>(surface_.offsets[patch.face + 1] - 1);
            uint64_t from = key_of(before, patch.label);
            for (const int32_t side : run_of(side_offsets_, number)) {
                const uint64_t to = key_of(corner, patch.label);
                const Side& own = sides[side] = winding > 0 ? Side{to - from, number, {before, corner}}
                                                            : Side{from - to, number, {corner, before}};
                int32_t& twin =
                    table.find(to + from, [&](int32_t other) { return sides[other].key == -own.key; });
                if (twin == kNone) {
                    twin = side;
                } else {
                    const Side& other = sides[twin];
                    const bool blurs = patch.is_tiny && patches_[other.patch].is_tiny;
                    const double tolerance = blurs ? greater(surface_.blur, kSameAttribute) : kSameAttribute;
                    if (agree(own.corners[0], other.corners[1], tolerance) &&
                        agree(own.corners[1], other.corners[0], tolerance))
                        neighbours_[side] = other.patch, neighbours_[twin] = number;
                }
                from = to, before = corner++;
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
    void find_runs(int32_t patch) {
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
            runs_.push_back({row, static_cast<int16_t>(std::min(above.first, below.first)),
                             static_cast<int16_t>(std::max(above.last, below.last) + 1),
                             static_cast<int16_t>(below.first), static_cast<int16_t>(below.last)});
            above = below;
        }
        run_offsets_.push_back(counted(runs_.size()));
        // Sheets meet only where a face is cut or lacks a neighbour. All other nodes have one sample.
        const auto sides =
            std::span(neighbours_).subspan(side_offsets_[patch], run_of(side_offsets_, patch).size());
        if (!patches_[patch].is_whole || std::ranges::find(sides, kNone) != sides.end())
            for_each_node(patch, [&](int32_t node, const NodeRow&, int) { nodes_[node].is_doubtful = true; });
    }

    template <class Visit>
    void for_each_node(int32_t patch, const Visit& visit) const {
        for (const int32_t place : run_of(run_offsets_, patch)) {
            const NodeRow run = runs_[place];
            for (int column = run.first; column <= run.last; ++column)
                visit(run.row * lattice_.columns + column, run, column);
        }
    }

    [[nodiscard]] Vec2 pixel_at(int column, int row) const {
        return lattice_.to_pixels({static_cast<double>(column), static_cast<double>(row)});
    }

    [[nodiscard]] auto triangles_of(int32_t patch) const {
        const int32_t face = patches_[patch].face;
        return std::views::iota(static_cast<int32_t>(surface_.triangle_offsets[face]),
                                static_cast<int32_t>(surface_.triangle_offsets[face + 1]));
    }

    [[nodiscard]] Barycentrics barycentrics_of(int32_t triangle) const {
        const auto [a, b, c] = surface_.triangles[triangle];
        return {surface_.vertices[a], surface_.vertices[b], surface_.vertices[c]};
    }

    int32_t add_sample(int32_t patch) {
        const int32_t sample = counted(rivals_.size());
        rivals_.push_back(sample);
        least_weights_.push_back(-std::numeric_limits<float>::max());
        charts_.sample_rings.push_back(patches_[patch].ring);
        charts_.sample_triangles.push_back(triangles_of(patch).front());
        charts_.sample_weights.push_back(kCentre);
        return sample;
    }

    // Moves a sample to a triangle that it lies in, or less far outside.
    void offer(int32_t sample, int32_t patch, int32_t triangle, Vec3 weights) {
        const auto least = static_cast<float>(greater(-largest(weights * -1), -0x1p100));
        if (!(least > least_weights_[sample]) || !std::isfinite(dot(weights, weights))) return;
        least_weights_[sample] = least;
        charts_.sample_rings[sample] = patches_[patch].ring;
        charts_.sample_triangles[sample] = triangle;
        charts_.sample_weights[sample] = weights;
    }

    void claim_nodes(int32_t patch) {
        poll(patch);
        const auto triangles = triangles_of(patch);
        const Barycentrics first = barycentrics_of(triangles.front());
        for_each_node(patch, [&](int32_t node, const NodeRow& run, int column) {
            NodeState& state = nodes_[node];
            if (state.is_doubtful) {
                claims_.push_back({patch, kNone, std::exchange(state.entry, counted(claims_.size()))});
                return;
            }
            if (state.entry == kNone) state.entry = add_sample(patch);
            if (least_weights_[state.entry] >= 0) return;
            const Vec2 pixel = pixel_at(column, run.row);
            offer(state.entry, patch, triangles.front(), first.at(pixel));
            for (const int32_t other : triangles | std::views::drop(1))
                offer(state.entry, patch, other, barycentrics_of(other).at(pixel));
        });
        claim_offsets_.push_back(counted(claims_.size()));
    }

    void sample_doubtful_nodes() {
        waiting_.assign(patches_.size(), kNone);
        for (int32_t node = 0; node < std::ssize(nodes_); ++node) {
            if (!nodes_[node].is_doubtful) continue;
            poll(node);
            const Vec2 pixel = pixel_at(node % lattice_.columns, node / lattice_.columns);
            const auto first = static_cast<int32_t>(rivals_.size());
            for (int32_t claim = nodes_[node].entry; claim != kNone; claim = claims_[claim].earlier)
                waiting_[claims_[claim].patch] = claim;
            for (int32_t claim = nodes_[node].entry; claim != kNone; claim = claims_[claim].earlier) {
                if (claims_[claim].sample != kNone) continue;
                const int32_t patch = claims_[claim].patch, sample = sample_group(patch, pixel);
                for (int32_t other = sample - 1; other >= first; --other) {
                    if (rings_.labels[charts_.sample_rings[other]] != patches_[patch].label) continue;
                    rivals_[sample] = std::exchange(rivals_[other], sample);
                    break;
                }
            }
        }
    }

    // One sample for all the waiting patches that hang together with this one.
    int32_t sample_group(int32_t seed, Vec2 pixel) {
        const int32_t sample = add_sample(seed);
        const auto enter = [&](int32_t patch) {
            claims_[std::exchange(waiting_[patch], kNone)].sample = sample;
            group_.push_back(patch);
        };
        for (enter(seed); !group_.empty();) {
            const int32_t patch = group_.back();
            group_.pop_back();
            for (const int32_t triangle : triangles_of(patch)) {
                if (least_weights_[sample] >= 0) break;
                offer(sample, patch, triangle, barycentrics_of(triangle).at(pixel));
            }
            for (const int32_t side : run_of(side_offsets_, patch))
                if (neighbours_[side] != kNone && waiting_[neighbours_[side]] != kNone)
                    enter(neighbours_[side]);
        }
        return sample;
    }

    // Beside a triangle that is seen edge-on, its plane soon runs far from the surface.
    void rein_in_samples() {
        for (size_t sample = 0; sample < least_weights_.size(); ++sample) {
            if (least_weights_[sample] >= -kReach) continue;
            Vec3& weights = charts_.sample_weights[sample];
            weights =
                kCentre + (weights - kCentre) * ((kCentre.x + kReach) / (kCentre.x - least_weights_[sample]));
        }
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
            int32_t claim = claim_offsets_[number];
            for_each_node(number, [&](int32_t node, const NodeRow& run, int column) {
                const int32_t sample =
                    nodes_[node].is_doubtful ? claims_[claim++].sample : nodes_[node].entry;
                Entry& entry = latest[sample];
                if (entry.chart != chart) {
                    entry = {chart, static_cast<int32_t>(nodes[chart].size())};
                    nodes[chart].push_back({node, sample, 0});
                }
                nodes[chart][entry.place].covers |= static_cast<int32_t>(column >= run.first_cell) &
                                                    static_cast<int32_t>(column <= run.last_cell);
            });
        }
        charts_.node_offsets.push_back(0);
        for (const auto& own : nodes) {
            charts_.nodes.insert(charts_.nodes.end(), own.begin(), own.end());
            charts_.node_offsets.push_back(std::ssize(charts_.nodes));
        }
    }

    struct Span {
        int first = std::numeric_limits<int16_t>::max(), last = -2;
    };

    Job& job_;
    const Lattice& lattice_;
    const ProjectedMesh& surface_;
    const RingsView& rings_;
    size_t width_ = surface_.attributes.size() / std::max<size_t>(surface_.corners.size(), 1);
    std::vector<Patch> patches_;
    std::vector<int32_t> next_ring_;
    std::vector<int32_t> neighbours_, side_offsets_{0};  // The patch across each side of each patch.
    std::vector<Span> spans_ = std::vector<Span>(lattice_.rows);
    std::vector<NodeState> nodes_ =
        std::vector<NodeState>(static_cast<size_t>(lattice_.columns) * lattice_.rows);
    std::vector<NodeRow> runs_;
    std::vector<Claim> claims_;
    std::vector<int32_t> run_offsets_{0}, claim_offsets_{0};  // Of each patch.
    std::vector<int32_t> waiting_, group_;  // `waiting_` has each patch's claim on the node at hand.
    std::vector<float> least_weights_;      // Of each sample: negative outside its triangle.
    std::vector<int32_t> rivals_;           // Links the samples of one node and label in a circle.
    Charts charts_;
};

}  // namespace

Charts find_charts(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const RingsView& rings,
                   std::span<const int32_t> faces) {
    return ChartFinder(job, lattice, surface, rings).find(faces);
}

}  // namespace planecut::contours
