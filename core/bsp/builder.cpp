#include "bsp/builder.hpp"

#include <algorithm>
#include <cassert>
#include <ranges>

namespace planecut::bsp {
namespace {

// Cells with no more pieces than this are built apart, each on one thread and within its cache.
constexpr size_t kTaskPieces = 2048;
constexpr size_t kPollPieces = 1U << 16U;
// Fewer corners than this, or nodes and points to spare, are not worth saving.
constexpr size_t kFew = 1U << 20U;

// A segment has its front on the right. The normal is zero without area or length.
Plane plane_of(const Triangle& triangle, int dimensions) {
    const auto [a, b, c] = triangle;
    return Plane::through(a, unit_cross(b - a, dimensions == 2 ? Vec3{0, 0, 1} : c - a));
}

// A rough face may be this much of a sure one's size away from it, and no more: planes reach far beyond
// faces.
constexpr double kMostOfFace = 0x1p-16;
// However rough a face is, a thicker plane would blur the edge of its shadow.
constexpr double kThickestOfFace = 0x1p-12;

Allowance allowance_of(const Tree& tree, int32_t triangle, double tolerance) {
    const auto [a, b, c] = tree.triangles[triangle];
    const double rounding = rounding_of(tree.triangles[triangle]);
    if (tolerance >= 0) return Allowance::fixed(tolerance + rounding);
    const double size = largest(max(max(a, b), c) - min(min(a, b), c));
    const double slack = tree.precision[triangle].slack + rounding, floor = tree.precision[triangle].floor;
    return {slack, floor,
            std::fmin(2 * slack + floor + kMostOfFace * size, rounding + kThickestOfFace * size)};
}

struct PendingNode {
    int32_t node, depth;
    uint64_t seed;
    size_t start;  // Of its pieces, which run to the end of the builder's stack.
};

struct Task {
    PendingNode cell;
    std::vector<Piece> pieces;
    Tree part;
};

// What the builders of one insertion share.
struct Work {
    Job* job;
    Strategy strategy;
    std::span<const Triangle> triangles;
    std::vector<Plane> planes;
    int32_t first;
    double tolerance;
    std::atomic<int64_t> spare_cuts;
};

class Builder {
  public:
    explicit Builder(Work& work)
        : work_(work), pool_(work.triangles), chooser_(work.strategy, pool_, work.planes, work.first) {}

    PiecePool& pool() { return pool_; }
    [[nodiscard]] const std::vector<int32_t>& visited() const { return visited_; }
    [[nodiscard]] int32_t deepest() const { return deepest_; }

    // Files the pieces under a cell. With `tasks`, small empty cells are left to those.
    void grow(Tree& tree, const PendingNode& root, std::vector<Piece> pieces, std::vector<Task>* tasks) {
        stack_ = std::move(pieces);
        visited_.clear();
        crowded_ = kFew + 2 * pool_.size();
        for (cells_.assign(1, root); !cells_.empty();) {
            if (pool_.size() > crowded_) compact_pool(tasks);
            const PendingNode cell = cells_.back();
            cells_.pop_back();
            pieces_.assign(stack_.begin() + static_cast<ptrdiff_t>(cell.start), stack_.end());
            stack_.resize(cell.start);
            visited_.push_back(cell.node);
            unpolled_ += pieces_.size();
            if (unpolled_ > kPollPieces) {
                unpolled_ = 0;
                work_.job->poll();
            }
            const Node& node = tree.nodes[cell.node];
            if (tasks != nullptr && node.is_leaf() && node.count == 0 && pieces_.size() <= kTaskPieces) {
                tasks->push_back({cell, pieces_, {}});
            } else if (const auto knife = knife_for(tree, cell)) {
                divide(tree, cell, *knife);
            } else {
                keep(tree, cell.node, pieces_);
            }
        }
    }

  private:
    // Drops the corners of pieces that have been cut or filed, which would outweigh the tree itself.
    void compact_pool(std::vector<Task>* tasks) {
        PiecePool kept(work_.triangles);
        const auto keep_all = [&](std::vector<Piece>& pieces) {
            for (Piece& piece : pieces) piece = kept.add_copy(pool_, piece);
        };
        keep_all(stack_);
        if (tasks != nullptr)
            for (Task& task : *tasks) keep_all(task.pieces);
        pool_ = std::move(kept);
        crowded_ = kFew + 2 * pool_.size();
    }

    std::optional<Knife> knife_for(Tree& tree, const PendingNode& cell) {
        Node& node = tree.nodes[cell.node];
        if (!node.is_leaf()) {
            const Knife knife{node.plane,
                              node.count > 0
                                  ? allowance_of(tree, tree.fragments[node.first].triangle, work_.tolerance)
                                  : Allowance::fixed(node.thickness / 2)};
            deepest_ = std::max(deepest_, cell.depth);
            sides_.clear();
            for (const Piece& piece : pieces_) sides_.push_back(pool_.reach(piece, knife));
            return knife;
        }
        const Strategy& strategy = work_.strategy;
        if (node.count > 0 || std::cmp_less_equal(pieces_.size(), strategy.leaf_size) ||
            cell.depth >= strategy.max_depth) {
            return std::nullopt;
        }
        const auto knife = chooser_.choose(pieces_, cell.depth, cell.seed, sides_);
        if (!knife) return knife;
        node.plane = knife->plane;
        node.front = static_cast<int32_t>(tree.nodes.size());
        node.back = node.front + 1;
        tree.nodes.resize(tree.nodes.size() + 2);
        return knife;
    }

    void divide(Tree& tree, const PendingNode& cell, const Knife& knife) {
        const size_t start = stack_.size();
        int64_t cuts = 0;
        double thickness = 0;
        front_.clear();
        own_.clear();
        for (size_t place = 0; place < pieces_.size(); ++place) {
            const Piece& piece = pieces_[place];
            thickness = std::fmax(thickness, thickness_for(piece, knife));
            if (sides_[place] != kBoth) {
                (sides_[place] == kNeither    ? own_
                 : sides_[place] == kPositive ? front_
                                              : stack_)
                    .push_back(piece);
                continue;
            }
            const auto [ahead, behind] = pool_.cut(piece, knife);
            if (ahead.count > 0) front_.push_back(ahead);
            if (behind.count > 0) stack_.push_back(behind);
            ++cuts;
        }
        if (cuts > 0 && work_.spare_cuts.fetch_sub(cuts) < cuts) throw LimitExceeded("cuts");
        keep(tree, cell.node, own_);
        Node& node = tree.nodes[cell.node];
        node.thickness = std::max(node.thickness, 2 * thickness);  // The second half covers rounding.
        assert(lie_between(own_, knife.plane, -node.thickness, node.thickness));
        assert(lie_between(front_, knife.plane, -node.thickness, kInfinity));
        assert(lie_between(std::span(stack_).subspan(start), knife.plane, -kInfinity, node.thickness));
        if (stack_.size() > start)
            cells_.push_back({node.back, cell.depth + 1, hash_pair(cell.seed, 1), start});
        if (front_.empty()) return;
        cells_.push_back({node.front, cell.depth + 1, hash_pair(cell.seed, 2), stack_.size()});
        stack_.insert(stack_.end(), front_.begin(), front_.end());
    }

    [[nodiscard]] bool lie_between(std::span<const Piece> pieces, const Plane& plane, double low,
                                   double high) const {
        return std::ranges::all_of(pieces, [&](const Piece& piece) {
            const Range heights = pool_.heights(piece, plane);
            return low <= heights.low && heights.high <= high;
        });
    }

    void keep(Tree& tree, int32_t number, std::span<const Piece> pieces) {
        if (pieces.empty()) return;
        Node& node = tree.nodes[number];
        const auto first = static_cast<int32_t>(tree.fragments.size());
        for (int32_t old = 0; old < node.count; ++old)
            tree.fragments.push_back(tree.fragments[node.first + old]);
        for (const Piece& piece : pieces) {
            if (tree.points.size() + piece.count > INT32_MAX) throw LimitExceeded("corners");
            tree.fragments.push_back({piece.triangle, static_cast<int32_t>(tree.points.size()), piece.count});
            for (const Corner& corner : pool_.corners_of(piece)) tree.points.push_back(corner.point);
        }
        node.first = first;
        node.count += static_cast<int32_t>(pieces.size());
        if (node.bvh != kNone) tree.bvhs[std::exchange(node.bvh, kNone)] = {};
        std::ranges::sort(std::span(tree.fragments).subspan(first), {}, [](const Fragment& fragment) {
            return std::pair(fragment.triangle, fragment.first);
        });
    }

    Work& work_;
    PiecePool pool_;
    Chooser chooser_;
    std::vector<PendingNode> cells_;
    std::vector<Piece> stack_, pieces_, front_, own_;
    std::vector<Reach> sides_;
    std::vector<int32_t> visited_;
    size_t unpolled_ = 0, crowded_ = 0;
    int32_t deepest_ = 0;
};

void build_tasks(Job& job, Work& work, const PiecePool& pool, std::vector<Task>& tasks) {
    PerThread<Builder> builders(job, work);
    job.run("building", tasks.size(), 1, [&](const Job::Chunk& chunk) {
        Builder& builder = builders[chunk];
        Task& task = tasks[chunk.number];
        builder.pool().clear();
        for (Piece& piece : task.pieces) piece = builder.pool().add_copy(pool, piece);
        task.part.nodes.reserve(4 * task.pieces.size());
        task.part.points.reserve(8 * task.pieces.size());
        builder.grow(task.part, {0, task.cell.depth, task.cell.seed, 0}, std::move(task.pieces), nullptr);
    });
}

void graft(Tree& tree, std::vector<Task>& tasks) {
    size_t nodes = tree.nodes.size(), points = tree.points.size();
    for (const Task& task : tasks) {
        nodes += task.part.nodes.size();
        points += task.part.points.size();
    }
    if (std::max(nodes, points) > INT32_MAX) throw LimitExceeded("nodes");
    // The room to spare costs only address space until an edit uses it. That may be capped too.
    const auto with_room = [](size_t count) { return count + std::max(count / 8, std::min(count, kFew)); };
    if (nodes > tree.nodes.capacity()) tree.nodes.reserve(with_room(nodes));
    if (points > tree.points.capacity()) tree.points.reserve(with_room(points));
    for (Task& task : tasks) {
        const Tree part = std::move(task.part);
        const auto shift = static_cast<int32_t>(tree.nodes.size()) - 1;
        for (size_t number = 0; number < part.nodes.size(); ++number) {
            Node& node = number == 0 ? tree.nodes[task.cell.node] : tree.nodes.emplace_back();
            node = part.nodes[number];
            node.first += static_cast<int32_t>(tree.fragments.size());
            if (node.is_leaf()) continue;
            node.front += shift;
            node.back += shift;
        }
        for (Fragment fragment : part.fragments) {
            fragment.first += static_cast<int32_t>(tree.points.size());
            tree.fragments.push_back(fragment);
        }
        tree.points.insert(tree.points.end(), part.points.begin(), part.points.end());
    }
}

// Children before parents: the new nodes from the last, then the older ones that were visited.
void refresh(Tree& tree, std::span<const int32_t> visited, int32_t first_new) {
    tree.bounds.reserve(tree.nodes.capacity());
    tree.bounds.resize(tree.nodes.size());
    const auto update = [&](int32_t number) {
        if (tree.nodes[number].bvh == kNone) index_fragments(tree, number);
        refit(tree, number);
    };
    for (auto number = static_cast<int32_t>(tree.nodes.size()); number-- > first_new;) update(number);
    for (const int32_t number : std::views::reverse(visited))
        if (number < first_new) update(number);
}

}  // namespace

int32_t insert(Job& job, Tree& tree, std::span<const int32_t> triangles, const Insertion& insertion) {
    if (triangles.empty()) return 0;
    const auto [first, last] = std::ranges::minmax(triangles);
    Work work{.job = &job,
              .strategy = insertion.strategy,
              .triangles = tree.triangles,
              .planes = std::vector<Plane>(last - first + 1),
              .first = first,
              .tolerance = insertion.tolerance,
              .spare_cuts = insertion.most_cuts};
    Builder builder(work);
    builder.pool().reserve(6 * triangles.size());
    std::vector<Piece> pieces;
    pieces.reserve(2 * triangles.size());
    for (const int32_t triangle : triangles) {
        const Plane plane = work.planes[triangle - first] =
            plane_of(tree.triangles[triangle], tree.dimensions);
        if (plane.normal == Vec3{}) continue;
        pieces.push_back(builder.pool().add_whole(triangle, tree.dimensions,
                                                  allowance_of(tree, triangle, insertion.tolerance)));
    }
    const auto first_new = static_cast<int32_t>(tree.nodes.size());
    try {
        std::vector<Task> tasks;
        const bool large = pieces.size() > kTaskPieces;
        builder.grow(tree, {0, 0, hash_pair(insertion.seed, 3), 0}, std::move(pieces),
                     large ? &tasks : nullptr);
        build_tasks(job, work, builder.pool(), tasks);
        graft(tree, tasks);
    } catch (...) {
        refresh(tree, builder.visited(), first_new);
        throw;
    }
    refresh(tree, builder.visited(), first_new);
    return builder.deepest();
}

}  // namespace planecut::bsp
