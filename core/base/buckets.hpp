// Stable sorts on several threads.
#pragma once

#include <functional>
#include <numeric>
#include <utility>
#include <vector>

#include "base/buffer.hpp"
#include "base/in_order.hpp"

namespace planecut {

// Sorts into `sorted` what `entries(item, put)` hands to `put(bucket, entry)`, and returns the buckets'
// offsets. Each item is asked twice.
template <class Entry, class Entries>
std::vector<size_t> sort_into_buckets(Job& job, const char* stage, size_t items, size_t buckets,
                                      Buffer<Entry>& sorted, const Entries& entries) {
    const size_t grain = grain_of_ranges(job, items);
    std::vector places(Job::chunk_count(items, grain), std::vector<size_t>(buckets));
    const auto each_entry = [&](const auto& visit) {
        job.run(stage, items, grain, [&](const Job::Chunk& range) {
            size_t* own = places[range.number].data();
            in_order(job, range.begin, range.end, [&](size_t item) {
                entries(item, [&](size_t bucket, const Entry& entry) { visit(own[bucket]++, entry); });
            });
        });
    };
    each_entry([](size_t /*place*/, const Entry& /*entry*/) {});
    std::vector<size_t> offsets{0};
    for (size_t bucket = 0, total = 0; bucket < buckets; ++bucket) {
        for (std::vector<size_t>& own : places) total += std::exchange(own[bucket], total);
        offsets.push_back(total);
    }
    sorted.resize(offsets.back());
    each_entry([first = sorted.data()](size_t place, const Entry& entry) { first[place] = entry; });
    return offsets;
}

// A radix sort by the upper 32 bits.
inline void sort_by_upper_half(Job& job, Buffer<uint64_t>& items) {
    constexpr unsigned kBits = 11, kBuckets = 1U << kBits;
    const uint64_t used = std::reduce(items.begin(), items.end(), uint64_t{0}, std::bit_or());
    Buffer<uint64_t> sorted;
    for (unsigned shift = 32; shift < 64 && used >> shift != 0; shift += kBits) {
        sort_into_buckets(job, "sorting", items.size(), kBuckets, sorted,
                          [shift, keys = items.data()](size_t item, const auto& put) {
                              put(keys[item] >> shift & (kBuckets - 1), keys[item]);
                          });
        items.swap(sorted);
    }
}

}  // namespace planecut
