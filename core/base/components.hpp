// The connected components of a graph, on several threads.
#pragma once

#include <utility>
#include <vector>

#include "base/disjoint_sets.hpp"
#include "base/gather.hpp"
#include "base/in_order.hpp"

namespace planecut {

// The least item in each item's component. `links(item, link)` calls `link(one, other)` for pairs of items,
// best with `one` being that item. Each thread joins within a range of its own, which leaves few links
// between.
template <class Links>
std::vector<int32_t> components(Job& job, const char* stage, size_t items, const Links& links) {
    DisjointSets sets(items);
    const auto between = gather(job, stage, items, grain_of_ranges(job, items), [&](const Job::Chunk& range) {
        std::vector<std::pair<int32_t, int32_t>> left_over;
        const auto is_own = [first = range.begin, count = range.end - range.begin](size_t item) {
            return item - first < count;
        };
        in_order(job, range.begin, range.end, [&](int32_t item) {
            links(item, [&](int32_t one, int32_t other) {
                if (is_own(one) && is_own(other))
                    sets.join(one, other);
                else
                    left_over.emplace_back(one, other);
            });
        });
        return left_over;
    });
    for (const auto& left_over : between)
        in_order(job, left_over.size(),
                 [&](size_t link) { sets.join(left_over[link].first, left_over[link].second); });
    return std::move(sets).labels();
}

}  // namespace planecut
