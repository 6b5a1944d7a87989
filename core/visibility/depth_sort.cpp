#include "visibility/depth_sort.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/tolerances.hpp"
#include "visibility/fragment_index.hpp"
#include "visibility/sheets.hpp"

namespace planecut {
namespace {

class DepthSorter {
  public:
    DepthSorter(Job& job, const ScreenMesh& mesh, std::span<const int32_t> facets,
                std::span<const int32_t> sheets, Fragments& fragments, int64_t most_cuts)
        : job_(job),
          fragments_(fragments),
          index_(job, mesh, fragments, facets),
          spare_cuts_(most_cuts),
          nearest_first_(facets.begin(), facets.end()),
          states_(mesh.facets.size()),
          sheets_(facets.size()) {
        for (size_t item = 0; item < facets.size(); ++item) states_[facets[item]].sheet = sheets[item];
        // In the order of the screen, one search warms the cache for the next.
        for (const int32_t facet : facets) push(sheet_of(facet).unknown, facet);
        std::ranges::stable_sort(nearest_first_, std::greater(),
                                 [&](int32_t facet) { return mesh.facets[facet].nearest; });
    }

    void run() {
        std::vector<bool> begun(sheets_.size());
        for (const int32_t facet : nearest_first_) {
            const int32_t sheet = states_[facet].sheet;
            if (begun[sheet]) continue;
            begun[sheet] = true;
            woken_.push_back(sheet);
            place_whole_sheets();
        }
        for (const int32_t facet : nearest_first_) {
            fragments_.find(
                facet, [](int32_t /*fragment*/) { return true; },
                [&](int32_t fragment) {
                    force(fragment);
                    return false;
                });
        }
    }

  private:
    enum class Status : uint8_t { kUnknown, kBlocked, kFree, kDone };

    // Lists hold fragments whose status may have changed since. Each is checked when it is taken off.
    struct Link {
        int32_t fragment, next;
    };
    struct State {
        int32_t sheet = kNone;
        int32_t blocker = kNone;
        int32_t watchers = kNone;  // A list of those that it blocks.
        int32_t step = kNone;      // Its position in `chain_`, if it is there.
        Status status = Status::kUnknown;
        bool is_excused = false;
    };
    struct Sheet {
        int32_t unknown = kNone, free = kNone;  // Lists.
        int32_t blocked = 0;
    };

    Sheet& sheet_of(int32_t fragment) { return sheets_[states_[fragment].sheet]; }

    void push(int32_t& list, int32_t fragment) {
        if (spare_links_ == kNone) {
            spare_links_ = static_cast<int32_t>(links_.size());
            links_.push_back({kNone, kNone});
        }
        const int32_t link = std::exchange(spare_links_, links_[spare_links_].next);
        links_[link] = {fragment, std::exchange(list, link)};
    }

    int32_t pop(int32_t& list) {
        const int32_t link = list;
        list = std::exchange(links_[link].next, std::exchange(spare_links_, link));
        return links_[link].fragment;
    }

    void set_status(int32_t fragment, Status status) {
        Sheet& sheet = sheet_of(fragment);
        if (std::exchange(states_[fragment].status, status) == Status::kBlocked && --sheet.blocked == 0)
            woken_.push_back(states_[fragment].sheet);
        if (status == Status::kBlocked) ++sheet.blocked;
        if (status == Status::kUnknown) push(sheet.unknown, fragment);
        if (status == Status::kFree) push(sheet.free, fragment);
    }

    void examine(int32_t fragment) {
        if (states_[fragment].status != Status::kUnknown) return;
        if (++examined_ % 64 == 0) job_.poll();
        const auto blocker = index_.blocker_of(fragment);
        if (blocker && blocker->crossing && cut(fragment, *blocker->crossing)) return;
        if (!blocker && states_[fragment].is_excused) {  // It may overlap others that are free.
            place(fragment, index_.layer_behind(fragment, 0));
            return;
        }
        set_status(fragment, blocker ? Status::kBlocked : Status::kFree);
        if (!blocker) return;
        states_[fragment].blocker = blocker->fragment;
        push(states_[blocker->fragment].watchers, fragment);
    }

    // It has a layer now, or has been cut.
    void retire(int32_t fragment) {
        set_status(fragment, Status::kDone);
        while (states_[fragment].watchers != kNone) {
            const int32_t watcher = pop(states_[fragment].watchers);
            if (states_[watcher].status == Status::kBlocked && states_[watcher].blocker == fragment)
                set_status(watcher, Status::kUnknown);
        }
    }

    // False if the fragment is too small for that.
    bool cut(int32_t fragment, Line knife) {
        const ScreenPiece shape = fragments_.shape_of(fragment);
        if (shape.size() > ScreenPiece::kCrowded) knife = shape.bisector();
        if (shape.reach(knife) != kBoth) return false;
        if (--spare_cuts_ < 0) throw LimitExceeded("pieces");
        index_.cut(fragment, knife);
        states_.resize(fragments_.size(), State{states_[fragment].sheet});
        for (const int half : {0, 1}) set_status(fragments_[fragment].halves + half, Status::kUnknown);
        retire(fragment);
        return true;
    }

    // Free fragments cannot overlap each other, so they can share a layer.
    void place_free(Sheet& sheet) {
        group_.clear();
        int32_t layer = 0;
        while (sheet.free != kNone) {
            if (++examined_ % 64 == 0) job_.poll();
            group_.push_back(pop(sheet.free));
            layer = index_.layer_behind(group_.back(), layer);
        }
        for (const int32_t fragment : group_) place(fragment, layer);
    }

    void place(int32_t fragment, int32_t layer) {
        index_.set_layer(fragment, layer);
        retire(fragment);
    }

    void place_whole_sheets() {
        while (!woken_.empty()) {
            Sheet& sheet = sheets_[woken_.back()];
            woken_.pop_back();
            while (sheet.blocked == 0 && sheet.unknown != kNone) examine(pop(sheet.unknown));
            if (sheet.blocked == 0) place_free(sheet);
        }
    }

    // Follows blockers from this fragment to one that is free, or round a cycle, until it has a layer or is
    // cut.
    void force(int32_t first) {
        std::vector<int32_t> pending{first};
        while (!pending.empty()) {
            const int32_t fragment = pending.back();
            if (states_[fragment].status == Status::kDone) {
                pending.pop_back();
                const int32_t halves = fragments_[fragment].halves;
                if (halves != kNone) pending.insert(pending.end(), {halves, halves + 1});
                continue;
            }
            for (extend_chain(fragment); !chain_.empty();) advance();
        }
    }

    void extend_chain(int32_t fragment) {
        states_[fragment].step = static_cast<int32_t>(chain_.size());
        chain_.push_back(fragment);
    }

    void shorten_chain(size_t size) {
        for (; chain_.size() > size; chain_.pop_back()) states_[chain_.back()].step = kNone;
    }

    void advance() {
        const int32_t last = chain_.back();
        examine(last);
        const State state = states_[last];
        if (state.status == Status::kDone) {
            shorten_chain(chain_.size() - 1);
        } else if (state.status == Status::kFree) {
            Sheet& sheet = sheet_of(last);
            while (sheet.unknown != kNone) examine(pop(sheet.unknown));
            place_free(sheet);
            place_whole_sheets();
        } else if (const int32_t step = states_[state.blocker].step; step == kNone) {
            extend_chain(state.blocker);
        } else {
            const auto cycle = std::span(chain_).subspan(step);
            // Some may have gone with their sheets since they joined the chain.
            const bool holds = std::ranges::all_of(
                cycle, [&](int32_t fragment) { return states_[fragment].status == Status::kBlocked; });
            if (holds) break_cycle(cycle);
            shorten_chain(step + 1);
        }
    }

    // Each is behind the next. The best cut parts what one has behind it from what it has in front.
    void break_cycle(std::span<const int32_t> cycle) {
        const auto shape_at = [&](size_t step) { return fragments_.shape_of(cycle[step % cycle.size()]); };
        for (const bool must_part : {true, false}) {
            for (size_t step = 0; step < cycle.size(); ++step) {
                const ScreenPiece behind = shape_at(step), own = shape_at(step + 1),
                                  ahead = shape_at(step + 2);
                for (const auto& [edged, other] : {std::pair(&ahead, &behind), std::pair(&behind, &ahead)}) {
                    for (const auto& [point, edge] : *edged) {
                        const double crack = tolerance::kCrackSteps * edge.steepness();
                        if (must_part && other->highest(edge) > crack) continue;
                        if (lesser(own.highest(edge), own.highest(-edge)) > crack &&
                            cut(cycle[(step + 1) % cycle.size()], edge))
                            return;
                    }
                }
            }
        }
        // Only rounding makes such a cycle: they barely overlap, or are all but coplanar. The last face wins.
        const int32_t chosen =
            std::ranges::max(cycle, {}, [&](int32_t fragment) { return fragments_.source_of(fragment); });
        index_.excuse(states_[chosen].blocker, chosen);
        states_[chosen].is_excused = true;
        set_status(chosen, Status::kUnknown);
    }

    Job& job_;
    Fragments& fragments_;
    FragmentIndex index_;
    int64_t spare_cuts_, examined_ = 0;
    std::vector<int32_t> nearest_first_, woken_, group_, chain_;
    std::vector<State> states_;  // Of each fragment.
    std::vector<Sheet> sheets_;
    std::vector<Link> links_;
    int32_t spare_links_ = kNone;
};

}  // namespace

SortedFacets depth_sorted(Job& job, const ScreenMesh& mesh, const Occluders& occluders, int64_t most_cuts) {
    const std::span<const int32_t> facets = occluders.translucent.items();
    const std::vector<int32_t> sheets = sheets_of(job, mesh, facets);
    Fragments fragments(mesh);
    DepthSorter(job, mesh, facets, sheets, fragments, most_cuts).run();
    FrontLayers front = front_layers(job, mesh, fragments, facets, sheets);
    return {std::move(fragments), std::move(front)};
}

}  // namespace planecut
