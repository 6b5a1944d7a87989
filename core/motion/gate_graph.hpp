// The shortest route between two places through a graph of gates, by A*.
#pragma once

#include <queue>
#include <utility>

#include "motion/route_checker.hpp"

namespace planecut::motion {

struct GateGraph {
    std::span<const Vec3> gates;
    // Gate i is linked to `targets[offsets[i]:offsets[i + 1]]`.
    std::span<const int64_t> offsets, targets;

    // From the start, which reaches the gates `firsts`, to the goal, which `lasts` reach. Empty if there is
    // none.
    [[nodiscard]] Route route(Vec3 start, std::span<const int64_t> firsts, Vec3 goal,
                              std::span<const int64_t> lasts) const {
        struct Visit {
            double travelled = HUGE_VAL;
            int64_t parent = kNone;
            bool is_last = false, is_done = false;
        };
        using Step = std::pair<double, int64_t>;
        std::vector<Visit> visits(gates.size());
        std::priority_queue<Step, std::vector<Step>, std::greater<>> queue;
        const auto offer = [&](int64_t gate, int64_t parent, double travelled) {
            Visit& visit = visits[gate];
            if (visit.is_done || travelled >= visit.travelled) return;
            visit.travelled = travelled, visit.parent = parent;
            queue.emplace(travelled + length(goal - gates[gate]), gate);
        };
        for (const int64_t gate : lasts) visits[gate].is_last = true;
        for (const int64_t gate : firsts) offer(gate, kNone, length(gates[gate] - start));
        while (!queue.empty() && !visits[queue.top().second].is_last) {
            const int64_t gate = queue.top().second;
            queue.pop();
            if (std::exchange(visits[gate].is_done, true)) continue;
            for (const int64_t next : targets.subspan(offsets[gate], offsets[gate + 1] - offsets[gate]))
                offer(next, gate, visits[gate].travelled + length(gates[next] - gates[gate]));
        }
        if (queue.empty()) return {};
        Route found{goal};
        for (int64_t gate = queue.top().second; gate != kNone; gate = visits[gate].parent)
            found.push_back(gates[gate]);
        found.push_back(start);
        std::ranges::reverse(found);
        return found;
    }
};

}  // namespace planecut::motion
