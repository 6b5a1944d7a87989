#include "contours/charts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <tuple>

#include "base/components.hpp"
#include "contours/footprints.hpp"

namespace planecut::contours {
namespace {

constexpr int kLastColor = 63;  // So many surfaces round one node are too small to tell apart.
constexpr size_t kGrain = size_t{1} << 15U;

class ChartFinder {
  public:
    ChartFinder(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches,
                const Samples& samples)
        : job_(job), lattice_(lattice), surface_(surface), patches_(patches), samples_(samples) {}

    Charts find() {
        color_patches();
        Charts charts;
        charts.node_offsets.resize(number_charts() + 1);
        charts.of_rings.assign(patches_.rings.size(), kNone);
        job_.for_each("sampling", patches_.size(), kGrain, [&](size_t patch) {
            for (int32_t ring = patches_[patch].ring; ring != kNone; ring = patches_.next_rings[ring])
                charts.of_rings[ring] = of_patches_[patch];
        });
        list_nodes(charts);
        return charts;
    }

  private:
    // A claimant that shares a node with another patch of its label.
    struct Contender {
        int32_t sheet, claimant;
        double depth;
    };

    static uint8_t first_free(uint64_t taken) { return std::min(std::countr_one(taken), kLastColor); }
    [[nodiscard]] bool is_contested(const Claim& claim) const {
        return samples_.rivals[claim.sample] != claim.sample;
    }

    [[nodiscard]] uint64_t taken_beside(const Contender& contender) const {
        uint64_t taken = 0;
        for (const auto [sample, covers] : samples_.claims_of(contender.claimant))
            for (int32_t rival = samples_.rivals[sample]; rival != sample; rival = samples_.rivals[rival])
                taken |= colors_[rival];
        return taken;
    }

    // By sheet, and then from the front, so that all along a contour the same side gives way.
    [[nodiscard]] std::vector<Contender> find_contenders(std::span<const int32_t> sheets) const {
        std::vector<Contender> found;
        in_order(job_, samples_.claimants.size(), [&](int32_t claimant) {
            if (std::ranges::any_of(samples_.claims_of(claimant),
                                    [&](const Claim& claim) { return is_contested(claim); }))
                found.push_back({sheets[samples_.claimants[claimant]], claimant, 0});
        });
        for (Contender& own : found)
            own.depth =
                surface_.depths
                    [surface_.corners[surface_.offsets[patches_[samples_.claimants[own.claimant]].face]]];
        std::ranges::sort(
            found, {}, [](const Contender& own) { return std::tuple(own.sheet, own.depth, own.claimant); });
        return found;
    }

    void color_patches() {
        const auto sheets =
            components(job_, "sampling", patches_.size(), [&](int32_t patch, const auto& link) {
                for (const int32_t other : patches_.neighbours_of(patch))
                    if (other != kNone) link(patch, other);
            });
        const std::vector<Contender> contenders = find_contenders(sheets);
        std::vector<uint8_t> of_sheets(sheets.size());
        for (std::span rest = contenders; !rest.empty();) {
            const int32_t sheet = rest[0].sheet;
            const size_t count = std::ranges::upper_bound(rest, sheet, {}, &Contender::sheet) - rest.begin();
            of_sheets[sheet] = color_sheet(rest.first(count));
            rest = rest.subspan(count);
        }
        for (size_t patch = 0; patch < sheets.size(); ++patch)
            if (of_patches_[patch] == kNone) of_patches_[patch] = of_sheets[sheets[patch]];
    }

    // Returns the colour of all its patches but the strips.
    uint8_t color_sheet(std::span<const Contender> contenders) {
        uint64_t taken = 0;
        for (const Contender& contender : contenders) taken |= taken_beside(contender);
        in_order(job_, contenders.size(), [&](size_t place) {
            const int32_t claimant = contenders[place].claimant, patch = samples_.claimants[claimant];
            const uint8_t color = first_free(taken | taken_beside(contenders[place]));
            for (const Claim& claim : samples_.claims_of(claimant))
                colors_[claim.sample] |= uint64_t{1} << color;
            if (color != first_free(taken)) strips_.push_back(patch), of_patches_[patch] = color;
        });
        return first_free(taken);
    }

    // Turns each patch's colour into a chart for that and its label. Returns their count.
    size_t number_charts() {
        const auto key_of = [&](size_t patch) {
            return int64_t{patches_[patch].label} << 8 | of_patches_[patch];
        };
        std::vector<int64_t> keys;
        for (int32_t patch = 0; patch < patches_.size(); ++patch)
            if (keys.empty() || keys.back() != key_of(patch)) keys.push_back(key_of(patch));
        std::ranges::sort(keys);
        keys.erase(std::ranges::unique(keys).begin(), keys.end());
        job_.for_each("sampling", patches_.size(), kGrain, [&](size_t patch) {
            of_patches_[patch] =
                static_cast<int32_t>(std::ranges::lower_bound(keys, key_of(patch)) - keys.begin());
        });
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
            int32_t chart, sample;
            bool covers;
        };
        std::vector<Entry> others;
        std::vector<uint8_t> covers(samples_.size());
        std::ranges::transform(samples_.rivals, covers.begin(), [](int32_t rival) { return rival == kNone; });
        const auto need = [&](int32_t patch, int32_t sample, bool shows) {
            if (of_patches_[patch] == of_patches_[samples_.patches[sample]])
                covers[sample] |= static_cast<uint8_t>(shows);
            else
                others.push_back({of_patches_[patch], sample, shows});
        };
        for (size_t claimant = 0; claimant < samples_.claimants.size(); ++claimant)
            for (const Claim& claim : samples_.claims_of(claimant))
                need(samples_.claimants[claimant], claim.sample, claim.covers);
        Footprints footprints(lattice_, patches_);
        for (const int32_t patch : patches_at_divides()) {
            job_.poll();
            footprints.for_each_node(patch, [&](int column, int row, bool shows) {
                const int32_t sample = samples_.sole_at(column, row);
                if (sample != kNone) need(patch, sample, shows);
            });
        }

        std::vector<int64_t>& offsets = charts.node_offsets;
        for (const int32_t patch : samples_.patches) ++offsets[of_patches_[patch] + 1];
        for (const Entry& entry : others) ++offsets[entry.chart + 1];
        std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
        charts.nodes.resize(offsets.back());
        std::vector<int64_t> next = offsets;
        const auto add = [&](int32_t chart, int32_t sample, bool shows) {
            charts.nodes[next[chart]++] = {samples_.nodes[sample], sample, shows ? 1 : 0};
        };
        for (int32_t sample = 0; sample < samples_.size(); ++sample)
            add(of_patches_[samples_.patches[sample]], sample, covers[sample] != 0);
        for (const Entry& entry : others) add(entry.chart, entry.sample, entry.covers);
    }

    Job& job_;
    const Lattice& lattice_;
    const ProjectedMesh& surface_;
    const Patches& patches_;
    const Samples& samples_;
    std::vector<int32_t> of_patches_ = std::vector<int32_t>(patches_.size(), kNone);  // Colours, then charts.
    // A bit for each colour that a sample's patches have.
    std::vector<uint64_t> colors_ = std::vector<uint64_t>(samples_.size());
    std::vector<int32_t> strips_;  // The patches that lack their sheet's colour.
};

}  // namespace

Charts find_charts(Job& job, const Lattice& lattice, const ProjectedMesh& surface, const Patches& patches,
                   const Samples& samples) {
    return ChartFinder(job, lattice, surface, patches, samples).find();
}

}  // namespace planecut::contours
