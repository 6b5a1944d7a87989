// Queries whose answer is a list of any length, gathered in the order of the queries.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/gather.hpp"

namespace planecut::spatial {

template <class Item>
struct Lists {
    std::vector<Item> items;
    std::vector<int64_t> offsets;
};

// `answer(query, chunk, items)` appends one query's list.
template <class Item, class Answer>
Lists<Item> gather_lists(Job& job, const char* stage, size_t queries, size_t grain, int64_t most,
                         const Answer& answer) {
    Lists<Item> lists{{}, std::vector<int64_t>(queries + 1)};
    std::atomic<int64_t> total = 0;
    auto parts = gather(job, stage, queries, grain, [&](const Job::Chunk& chunk) {
        std::vector<Item> items;
        for (size_t query = chunk.begin; query < chunk.end; ++query) {
            const size_t before = items.size();
            answer(query, chunk, items);
            const auto count = lists.offsets[query + 1] = static_cast<int64_t>(items.size() - before);
            if (count > 0 && total.fetch_add(count) + count > most) {
                throw LimitExceeded("the answer has over " + std::to_string(most) +
                                    " items (planecut.limits.MAX_RESULTS): ask in smaller batches");
            }
        }
        return items;
    });
    for (size_t query = 0; query < queries; ++query) lists.offsets[query + 1] += lists.offsets[query];
    lists.items = joined(parts);
    return lists;
}

}  // namespace planecut::spatial
