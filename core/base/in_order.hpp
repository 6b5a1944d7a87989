// Loops whose steps depend on one another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/job.hpp"

namespace planecut {

// On the calling thread, which can be cancelled meanwhile.
template <class Work>
void in_order(Job& job, size_t begin, size_t end, const Work& work) {
    constexpr size_t kPollEvery = 4096;
    for (size_t item = begin; item < end;) {
        if (item > begin) job.poll();
        for (const size_t stop = std::min(item + kPollEvery, end); item < stop; ++item)
            work(static_cast<int32_t>(item));
    }
}

template <class Work>
void in_order(Job& job, size_t items, const Work& work) {
    in_order(job, 0, items, work);
}

// The grain that gives each thread one range. Results must not depend on it.
inline size_t grain_of_ranges(const Job& job, size_t items) {
    return std::max(size_t{1} << 14U, Job::chunk_count(items, job.threads()));
}

}  // namespace planecut
