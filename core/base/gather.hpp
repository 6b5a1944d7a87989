// Results of a job's chunks, in an order that does not depend on the thread count.
#pragma once

#include <functional>
#include <type_traits>
#include <vector>

#include "base/job.hpp"

namespace planecut {

// What `work(chunk)` returns for each chunk.
template <class Work>
auto gather(Job& job, const char* stage, size_t items, size_t grain, const Work& work) {
    std::vector<std::invoke_result_t<Work, Job::Chunk>> parts(Job::chunk_count(items, grain));
    job.run(stage, items, grain, [&](const Job::Chunk& chunk) { parts[chunk.number] = work(chunk); });
    return parts;
}

// The parts, or one member of each, as one vector. Each is freed once it is copied.
template <class Part, class Member = std::identity>
auto joined(std::vector<Part>& parts, Member member = {}) {
    using Vector = std::remove_reference_t<std::invoke_result_t<Member, Part&>>;
    size_t total = 0;
    for (Part& part : parts) total += std::invoke(member, part).size();
    Vector all;
    all.reserve(total);
    for (Part& part : parts) {
        const Vector items = std::move(std::invoke(member, part));
        all.insert(all.end(), items.begin(), items.end());
    }
    return all;
}

}  // namespace planecut
