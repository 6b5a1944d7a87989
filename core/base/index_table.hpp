// An open hash table of positions in some array that the caller keeps.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace planecut {

constexpr int32_t kNone = -1;

inline uint64_t hash_pair(uint64_t a, uint64_t b) {
    const uint64_t mixed = (a ^ a >> 29U) * 0x9E3779B97F4A7C15 + (b ^ b >> 31U);
    return (mixed ^ mixed >> 32U) * 0xD6E8FEB86659FD93;
}

class IndexTable {
  public:
    // Empties the table, and makes room for this many entries.
    void reset(size_t entries) {
        slots_.assign(std::bit_ceil(2 * entries + 2), kNone);
        shift_ = std::countl_zero(uint64_t{slots_.size() - 1});
    }

    // The slot whose entry `matches`, or else the free slot (kNone) where such an entry belongs.
    template <class Matches>
    int32_t& find(uint64_t hash, const Matches& matches) {
        auto slot = static_cast<size_t>(hash >> shift_);
        while (slots_[slot] != kNone && !matches(slots_[slot])) slot = (slot + 1) & (slots_.size() - 1);
        return slots_[slot];
    }

    // The entry that `matches`, or else `fresh`, which is then added. That must match too, and be greater
    // than all entries: then no branch depends on which it is.
    template <class Matches>
    int32_t intern(uint64_t hash, int32_t fresh, const Matches& matches) {
        for (auto slot = static_cast<size_t>(hash >> shift_);; slot = (slot + 1) & (slots_.size() - 1)) {
            const auto entry = static_cast<int32_t>(std::min<uint32_t>(slots_[slot], fresh));
            if (matches(entry)) return slots_[slot] = entry;
        }
    }

  private:
    std::vector<int32_t> slots_;
    int shift_ = 0;
};

}  // namespace planecut
