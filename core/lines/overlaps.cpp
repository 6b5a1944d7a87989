// Where two segments overlap, each end of the overlap is an end of one of them. So once every link is cut at
// the nodes that lie on it, overlaps are steps between the same two nodes, which a hash table finds. No
// angles are compared, so short links and nearly parallel ones need no care. A node at the very edge of
// reach may lie on only one of two links, so what is between any two nodes of a drawn run counts as drawn
// too.
#include <utility>

#include "base/index_table.hpp"
#include "lines/graph.hpp"
#include "lines/node_grid.hpp"
#include "screen/site_tree.hpp"

namespace planecut {
namespace {

constexpr size_t kGrain = 1024;
constexpr int kMostPasses = 4;
constexpr double kAbreast = 1.0 / 16;  // Of the radius: only rounding tells which of two such nodes is first.

class StopFinder {
  public:
    StopFinder(std::span<const Vec2> nodes, double radius) : nodes_(nodes), radius_(radius), grid_(nodes) {}

    void find(int32_t link, Link ends, std::vector<Stop>& stops) {
        const Vec2 from = nodes_[ends[0]], to = nodes_[ends[1]], step = to - from;
        found_.clear();
        const double reach = radius_ * length(step);
        const auto offer = [&](const SiteTree::Site& site) {
            if (std::abs(cross(step, site.point - from)) > reach) return;
            if (dot(site.point - from, step) <= 0 || dot(to - site.point, step) <= 0) return;
            // Nodes that stand abreast must come in one order, whichever way a link runs.
            const int way = (std::abs(step.x) > std::abs(step.y) ? step.x : step.y) > 0 ? 1 : -1;
            const double place = dot(site.point - nodes_[0], step) / (kAbreast * reach);
            found_.emplace_back(std::rint(place), way * site.number);
        };
        const Vec2 margin{radius_, radius_};
        if (!grid_.scan(min(from, to) - margin, max(from, to) + margin, offer))
            tree().beside(from, to, radius_, offer);
        std::ranges::sort(found_);
        for (const auto& [place, node] : found_) stops.push_back({link, std::abs(node)});
    }

  private:
    const SiteTree& tree() {
        if (tree_.sites.empty()) {
            for (int32_t node = 0; node < std::ssize(nodes_); ++node)
                tree_.sites.push_back({nodes_[node], node});
            tree_.build();
        }
        return tree_;
    }

    std::span<const Vec2> nodes_;
    double radius_;
    NodeGrid grid_;
    SiteTree tree_;
    std::vector<std::pair<double, int32_t>> found_;
};

// The pairs of nodes that have been drawn between.
class StepSet {
  public:
    explicit StepSet(size_t expected) : room_(expected + 1) { table_.reset(room_); }

    // Whether the step is new.
    bool add(int32_t from, int32_t to) {
        const Link step{std::min(from, to), std::max(from, to)};
        int32_t& slot = slot_of(step);
        if (slot != kNone) return false;
        slot = static_cast<int32_t>(steps_.size());
        steps_.push_back(step);
        if (steps_.size() == room_) grow();
        return true;
    }

  private:
    int32_t& slot_of(const Link& step) {
        return table_.find(hash_pair(step[0], step[1]), [&](int32_t known) { return steps_[known] == step; });
    }
    void grow() {
        table_.reset(room_ *= 2);
        for (int32_t known = 0; known < std::ssize(steps_); ++known) slot_of(steps_[known]) = known;
    }

    size_t room_;
    IndexTable table_;
    std::vector<Link> steps_;
};

// The runs that have been drawn through each node.
class Passages {
  public:
    explicit Passages(size_t nodes) : latest_(nodes, kNone) {}

    void add(int32_t node, size_t run) {
        const int32_t earlier = std::exchange(latest_[node], static_cast<int32_t>(entries_.size()));
        entries_.push_back({run, earlier});
        if (run >= sightings_.size()) sightings_.resize(run + 1);
    }

    // For each node of a route, the place of the farthest later one that one run passes as well, or 0.
    std::span<const size_t> reaches_along(std::span<const int32_t> route) {
        ++routes_;
        reaches_.assign(route.size(), 0);
        for (size_t place = 0; place < route.size(); ++place) {
            int32_t entry = latest_[route[place]];
            for (int tried = 0; entry != kNone && tried < kMostTried;
                 ++tried, entry = entries_[entry].earlier) {
                Sighting& first = sightings_[entries_[entry].run];
                if (first.route != routes_) first = {routes_, place};
                reaches_[first.place] = place;
            }
        }
        return reaches_;
    }

  private:
    static constexpr int kMostTried = 8;  // The hub of a fan has thousands.

    struct Entry {
        size_t run;
        int32_t earlier;
    };
    struct Sighting {
        size_t route = 0, place = 0;
    };

    std::vector<int32_t> latest_;
    std::vector<Entry> entries_;
    std::vector<Sighting> sightings_;
    std::vector<size_t> reaches_;
    size_t routes_ = 0;
};

class OverlapRemover {
  public:
    OverlapRemover(Job& job, const Graph& graph, double radius)
        : job_(job),
          node_count_(graph.nodes.size()),
          finder_(graph.nodes, radius),
          is_plain_(graph.links.size()) {
        for (int32_t link = 0; link < std::ssize(graph.links); ++link) {
            if (graph.links[link][0] != graph.links[link][1]) remainders.push_back({link, graph.links[link]});
        }
    }

    // Returns whether it shortened a link. That turns the link a little, so it may now pass other nodes.
    bool pass() {
        const std::vector<Remainder> given = std::exchange(remainders, {});
        StepSet drawn(given.size()), cut(0);
        Passages passages(node_count_);
        bool has_shortened = false;
        for (size_t place = 0; place < given.size(); ++place) {
            if (place % kGrain == 0) job_.poll();
            const auto [link, ends] = given[place];
            stops_.clear();
            if (!is_plain_[link]) finder_.find(link, ends, stops_);
            if (stops_.empty()) is_plain_[link] = is_first_pass_ || is_plain_[link];
            if (!stops_.empty() && !cut.add(ends[0], ends[1])) continue;
            route_.assign(1, ends[0]);
            for (const Stop& stop : stops_) route_.push_back(stop.node);
            route_.push_back(ends[1]);
            const size_t before = remainders.size();
            keep_new_steps(link, drawn, passages);
            has_shortened = has_shortened || (remainders.size() > before && remainders.back().ends != ends);
        }
        is_first_pass_ = false;
        return has_shortened;
    }

    std::vector<Remainder> remainders;

  private:
    void keep_new_steps(int32_t link, StepSet& drawn, Passages& passages) {
        const auto reaches = passages.reaches_along(route_);
        bool is_drawing = false;
        for (size_t step = 0, covered = 0; step + 1 < route_.size(); ++step) {
            const int32_t from = route_[step], to = route_[step + 1];
            covered = std::max(covered, reaches[step]);
            const bool is_new = step >= covered && drawn.add(from, to);
            if (is_new && !is_drawing) {
                remainders.push_back({link, {from, from}});
                passages.add(from, remainders.size());
            }
            if (is_new) {
                remainders.back().ends[1] = to;
                passages.add(to, remainders.size());
            }
            is_drawing = is_new;
        }
    }

    Job& job_;
    size_t node_count_;
    StopFinder finder_;
    std::vector<bool> is_plain_;  // No node lies on the link, so it need not be searched again.
    bool is_first_pass_ = true;
    std::vector<Stop> stops_;
    std::vector<int32_t> route_;
};

}  // namespace

std::vector<Stop> stops_on(Job& job, const Graph& graph, double radius, int64_t most) {
    StopFinder finder(graph.nodes, radius);
    std::vector<Stop> stops;
    for (int32_t link = 0; link < std::ssize(graph.links); ++link) {
        if (link % kGrain == 0) job.poll();
        finder.find(link, graph.links[link], stops);
        if (std::ssize(stops) > most) throw LimitExceeded("stops");
    }
    return stops;
}

std::vector<Remainder> without_overlaps(Job& job, const Graph& graph, double radius) {
    OverlapRemover remover(job, graph, radius);
    for (int pass = 0; pass < kMostPasses; ++pass) {
        if (!remover.pass()) break;
    }
    return std::move(remover.remainders);
}

}  // namespace planecut
