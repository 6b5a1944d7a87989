#include "contours/charts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "contours/footprints.hpp"

namespace planecut::contours {
namespace {

constexpr int kLastColor = 63;  // So many surfaces round one node are too small to tell apart.
constexpr size_t kPollEvery = 4096;

class ChartFinder {
  public:
    ChartFinder(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches,
                const Samples& samples)
        : job_(job), lattice_(lattice), surface_(surface), patches_(patches), samples_(samples) {}

    Charts find() {
        for (int32_t seed = 0; seed < patches_.size(); ++seed)
            if (of_patches_[seed] == kNone) color_sheet(seed);
        Charts charts;
        charts.node_offsets.resize(number_charts() + 1);
        charts.of_rings.assign(patches_.rings.size(), kNone);
        for (int32_t patch = 0; patch < patches_.size(); ++patch)
            for (int32_t ring = patches_[patch].ring; ring != kNone; ring = patches_.next_rings[ring])
                charts.of_rings[ring] = of_patches_[patch];
        list_nodes(charts);
        return charts;
    }

  private:
    // Calls `visit(sample)` for the patch's samples that share their node with another of their label.
    template <class Visit>
    void for_each_contested(int32_t patch, const Visit& visit) const {
        for (const Claim& claim : samples_.claims_of(patch))
            if (samples_.rivals[claim.sample] != claim.sample) visit(claim.sample);
    }

    [[nodiscard]] uint64_t taken_beside(int32_t patch) const {
        uint64_t taken = 0;
        for_each_contested(patch, [&](int32_t sample) {
            for (int32_t rival = samples_.rivals[sample]; rival != sample; rival = samples_.rivals[rival])
                taken |= colors_[rival];
        });
        return taken;
    }

    void color_sheet(int32_t seed) {
        const auto first_free = [](uint64_t taken) { return std::min(std::countr_one(taken), kLastColor); };
        of_patches_[seed] = 0;
        sheet_.assign(1, seed);
        contested_.clear();
        uint64_t taken = 0;
        for (size_t place = 0; place < sheet_.size(); ++place) {
            const int32_t patch = sheet_[place];
            if ((patch + 1) % kPollEvery == 0) job_.poll();
            for (const int32_t other : patches_.neighbours_of(patch)) {
                if (other == kNone || of_patches_[other] != kNone) continue;
                of_patches_[other] = 0;
                sheet_.push_back(other);
            }
            bool is_contested = false;
            for_each_contested(patch, [&](int32_t) { is_contested = true; });
            if (!is_contested) continue;
            taken |= taken_beside(patch);
            const int32_t vertex = surface_.corners[surface_.offsets[patches_[patch].face]];
            contested_.emplace_back(surface_.depths[vertex], patch);
        }
        for (const int32_t patch : sheet_) of_patches_[patch] = first_free(taken);
        // From the front, so that all along a contour the same side gives way.
        std::ranges::sort(contested_);
        for (const auto& [depth, patch] : contested_) {
            const int color = of_patches_[patch] = first_free(taken | taken_beside(patch));
            for_each_contested(patch, [&](int32_t sample) { colors_[sample] |= uint64_t{1} << color; });
            if (color != first_free(taken)) strips_.push_back(patch);
        }
    }

    // Turns each patch's colour into a chart for that and its label. Returns their count.
    size_t number_charts() {
        const auto key_of = [&](int32_t patch) {
            return int64_t{patches_[patch].label} << 8 | of_patches_[patch];
        };
        std::vector<int64_t> keys;
        for (int32_t patch = 0; patch < patches_.size(); ++patch)
            if (keys.empty() || keys.back() != key_of(patch)) keys.push_back(key_of(patch));
        std::ranges::sort(keys);
        keys.erase(std::ranges::unique(keys).begin(), keys.end());
        for (int32_t patch = 0; patch < patches_.size(); ++patch)
            of_patches_[patch] =
                static_cast<int32_t>(std::ranges::lower_bound(keys, key_of(patch)) - keys.begin());
        return keys.size();
    }

    // Where a sheet is divided between charts, each needs nodes that lie in the other.
    [[nodiscard]] std::vector<int32_t> patches_at_divides() const {
        std::vector<int32_t> found;
        for (const int32_t patch : strips_)
            for (const int32_t other : patches_.neighbours_of(patch))
                if (other != kNone && of_patches_[other] != of_patches_[patch])
                    found.insert(found.end(), {patch, other});
        std::ranges::sort(found);
        found.erase(std::ranges::unique(found).begin(), found.end());
        return found;
    }

    // Besides each sample in the chart of its own patch, those that other patches need.
    void list_nodes(Charts& charts) {
        struct Entry {
            int32_t chart, sample, covers;
        };
        std::vector<Entry> others;
        std::vector<uint8_t> covers(samples_.size());
        std::ranges::transform(samples_.rivals, covers.begin(), [](int32_t rival) { return rival == kNone; });
        const auto need = [&](int32_t patch, int32_t sample, bool shows) {
            if (of_patches_[patch] == of_patches_[samples_.patches[sample]])
                covers[sample] |= static_cast<uint8_t>(shows);
            else
                others.push_back({of_patches_[patch], sample, static_cast<int32_t>(shows)});
        };
        for (int32_t patch = 0; patch < patches_.size(); ++patch)
            for (const Claim& claim : samples_.claims_of(patch)) need(patch, claim.sample, claim.covers);
        Footprints footprints(lattice_, patches_);
        for (const int32_t patch : patches_at_divides()) {
            job_.poll();
            footprints.for_each_node(patch, [&](int column, int row, bool shows) {
                const int32_t node = row * lattice_.columns + column;
                const auto found = std::ranges::lower_bound(samples_.nodes, node);
                const auto sample = static_cast<int32_t>(found - samples_.nodes.begin());
                if (found != samples_.nodes.end() && *found == node && samples_.rivals[sample] == kNone)
                    need(patch, sample, shows);
            });
        }

        std::vector<int64_t>& offsets = charts.node_offsets;
        for (const int32_t patch : samples_.patches) ++offsets[of_patches_[patch] + 1];
        for (const Entry& entry : others) ++offsets[entry.chart + 1];
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        charts.nodes.resize(offsets.back());
        std::vector<int64_t> next = offsets;
        for (int32_t sample = 0; sample < samples_.size(); ++sample)
            charts.nodes[next[of_patches_[samples_.patches[sample]]]++] = {samples_.nodes[sample], sample,
                                                                           covers[sample]};
        for (const Entry& entry : others)
            charts.nodes[next[entry.chart]++] = {samples_.nodes[entry.sample], entry.sample, entry.covers};
    }

    Job& job_;
    const Lattice& lattice_;
    const ProjectedMesh& surface_;
    const Patches& patches_;
    const Samples& samples_;
    std::vector<int32_t> of_patches_ = std::vector<int32_t>(patches_.size(), kNone);  // Colours, then charts.
    // A bit for each colour that a sample's patches have.
    std::vector<uint64_t> colors_ = std::vector<uint64_t>(samples_.size());
    std::vector<int32_t> sheet_, strips_;  // Strips are the patches that lack their sheet's colour.
    std::vector<std::pair<double, int32_t>> contested_;
};

}  // namespace

Charts find_charts(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches,
                   const Samples& samples) {
    return ChartFinder(job, lattice, surface, patches, samples).find();
}

}  // namespace planecut::contours
