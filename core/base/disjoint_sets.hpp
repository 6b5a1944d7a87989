// Union-find. Each set goes by its least member.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

namespace planecut {

class DisjointSets {
  public:
    explicit DisjointSets(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

    int32_t find(int32_t item) {
        while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
        return item;
    }

    void join(int32_t a, int32_t b) {
        a = find(a);
        b = find(b);
        parents_[std::max(a, b)] = std::min(a, b);
    }

    // The set of every item. A parent is never after its child, so one pass finds them all.
    std::vector<int32_t> labels() && {
        for (int32_t& parent : parents_) parent = parents_[parent];
        return std::move(parents_);
    }

  private:
    std::vector<int32_t> parents_;
};

// Numbers the sets of such labels from zero instead, and returns their count.
inline int32_t number_sets(std::vector<int32_t>& labels) {
    int32_t count = 0;
    for (int32_t item = 0; item < std::ssize(labels); ++item) {
        const int32_t first = std::exchange(labels[item], count);
        labels[item] = labels[first];
        count += static_cast<int32_t>(first == item);
    }
    return count;
}

}  // namespace planecut
