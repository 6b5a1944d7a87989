// A tip is one end of a link: 2 * link + end. Tips are paired at each node, and chains follow the pairs.
#include <numeric>
#include <tuple>

#include "base/index_table.hpp"
#include "lines/graph.hpp"

namespace planecut {
namespace {

constexpr size_t kMostCompared = 12;  // Tips at a node. More, as at the hub of a fan, are paired by angle.

int32_t other_tip(int32_t tip) { return tip + 1 - 2 * (tip % 2); }

class Pairing {
  public:
    explicit Pairing(const Graph& graph) : partners(2 * graph.links.size(), kNone), graph_(graph) {}

    [[nodiscard]] int32_t node_of(int32_t tip) const { return graph_.links[tip / 2][tip % 2]; }

    void pair_up(std::span<int32_t> tips) {
        if (tips.size() == 2) {
            join(tips[0], tips[1]);
        } else if (tips.size() > kMostCompared) {
            pair_opposites(tips);
        } else if (tips.size() > 2) {
            pair_straightest(tips);
        }
    }

    std::vector<int32_t> partners;

  private:
    [[nodiscard]] Vec2 way_of(int32_t tip) const {
        const Vec2 step = graph_.nodes[node_of(other_tip(tip))] - graph_.nodes[node_of(tip)];
        return step * (1 / std::max(length(step), 0x1p-500));
    }
    void join(int32_t first, int32_t second) {
        partners[first] = second;
        partners[second] = first;
    }

    void pair_opposites(std::span<int32_t> tips) {
        std::ranges::sort(tips, {}, [&](int32_t tip) {
            const Vec2 way = way_of(tip);
            return std::pair(way.y < 0 ? way.x - 1 : 1 - way.x, tip);
        });
        const size_t half = tips.size() / 2;
        for (size_t place = 0; place < half; ++place) join(tips[place], tips[place + half]);
    }

    void pair_straightest(std::span<int32_t> tips) {
        std::array<Vec2, kMostCompared> ways{};
        std::ranges::transform(tips, ways.begin(), [&](int32_t tip) { return way_of(tip); });
        for (size_t free = tips.size(); free > 1; free -= 2) {
            auto [least, first, second] = std::tuple(2.0, size_t{0}, size_t{1});
            for (size_t b = 1; b < free; ++b) {
                for (size_t a = 0; a < b; ++a) {
                    if (const double cosine = dot(ways[a], ways[b]); cosine < least)
                        std::tie(least, first, second) = std::tuple(cosine, a, b);
                }
            }
            join(tips[first], tips[second]);
            std::tie(tips[second], ways[second]) = std::pair(tips[free - 1], ways[free - 1]);
            std::tie(tips[first], ways[first]) = std::pair(tips[free - 2], ways[free - 2]);
        }
    }

    const Graph& graph_;
};

std::vector<int32_t> partners_of(Job& job, const Graph& graph, std::span<const int32_t> groups) {
    Pairing pairing(graph);
    std::vector<int32_t> tips(pairing.partners.size());
    std::vector<size_t> starts(graph.nodes.size() + 1);
    for (int32_t tip = 0; tip < std::ssize(tips); ++tip) ++starts[pairing.node_of(tip)];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    for (int32_t tip = 0; tip < std::ssize(tips); ++tip) tips[--starts[pairing.node_of(tip)]] = tip;

    job.for_each("chaining", graph.nodes.size(), 16384, [&](size_t node) {
        const auto here = std::span(tips).subspan(starts[node], starts[node + 1] - starts[node]);
        std::ranges::sort(here, {}, [&](int32_t tip) { return std::pair(groups[tip / 2], tip); });
        for (size_t begin = 0, end = 0; begin < here.size(); begin = end) {
            while (end < here.size() && groups[here[end] / 2] == groups[here[begin] / 2]) ++end;
            pairing.pair_up(here.subspan(begin, end - begin));
        }
    });
    return std::move(pairing.partners);
}

}  // namespace

Chains chain(Job& job, const Graph& graph, std::span<const int32_t> groups) {
    const std::vector<int32_t> partners = partners_of(job, graph, groups);
    std::vector<bool> walked(graph.links.size());
    Chains chains;
    chains.steps.reserve(walked.size());
    for (const bool loops : {false, true}) {
        for (int32_t start = 0; start < std::ssize(partners); ++start) {
            if (walked[start / 2] || (!loops && partners[start] != kNone)) continue;
            for (int32_t tip = start; tip != kNone && !walked[tip / 2]; tip = partners[other_tip(tip)]) {
                walked[tip / 2] = true;
                chains.steps.push_back(tip);
            }
            chains.offsets.push_back(std::ssize(chains.steps));
        }
    }
    return chains;
}

}  // namespace planecut
