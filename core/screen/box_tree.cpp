#include "screen/box_tree.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace planecut {
namespace {

constexpr double kSlack = 32;  // A leaf gets a hull when its boxes are this many times its triangles.
// A node is stacked when the squares on its items' boxes cover the square on its own this many times. It then
// gets a ceiling. A leaf that is stacked deep gets a hull.
constexpr double kStackedLeaf = 4, kDeepLeaf = 6, kStacked = 12;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr BoxTree::Entry kEmpty{{kInfinity, kInfinity, -kInfinity, -kInfinity}, -kInfinity};

BoxTree::Entry united(const BoxTree::Entry& a, const BoxTree::Entry& b) {
    return {a.box.united(b.box), greater(a.nearest, b.nearest)};
}

void append_corners(const GridBox& box, std::vector<GridPoint>& points) {
    for (const float x : {box.left, box.right}) {
        for (const float y : {box.top, box.bottom})
            points.push_back({static_cast<int32_t>(x), static_cast<int32_t>(y)});
    }
}

}  // namespace

void BoxTree::Node::set(size_t lane, const Entry& entry) {
    const size_t half = lane / 4, place = lane % 4;
    left[half][place] = entry.box.left;
    top[half][place] = entry.box.top;
    right[half][place] = entry.box.right;
    bottom[half][place] = entry.box.bottom;
    nearest[half][place] = entry.nearest;
}

BoxTree::BoxTree(Job& job, Buffer<int32_t> items, const std::function<Item(int32_t)>& item_of,
                 const std::function<Relief(int32_t)>& relief_of)
    : items_(std::move(items)), leaves_(Job::chunk_count(items_.size(), kWidth)) {
    nodes_.reserve(leaves_ + leaves_ / (kWidth - 1) + kMostLevels);
    nodes_.resize(leaves_);
    hulls_.resize(leaves_);
    totals_.reserve(nodes_.capacity());
    totals_.resize(leaves_);
    std::vector<double> squares(leaves_);
    job.for_each("indexing", leaves_, 1024, [&](size_t leaf) {
        const auto own =
            std::span(items_).subspan(leaf * kWidth, std::min(kWidth, items_.size() - leaf * kWidth));
        Entry total = kEmpty;
        double covered = 0, boxed = 0;
        for (size_t lane = 0; lane < own.size(); ++lane) {
            const Item item = item_of(own[lane]);
            const Entry entry{item.triangle.box(), item.nearest};
            nodes_[leaf].set(lane, entry);
            total = united(total, entry);
            covered += item.triangle.area();
            boxed += entry.box.area();
            squares[leaf] += entry.box.square();
        }
        for (size_t lane = own.size(); lane < kWidth; ++lane) nodes_[leaf].set(lane, kEmpty);
        totals_[leaf] = total;
        if (boxed < kSlack * covered && squares[leaf] < kDeepLeaf * total.box.square()) return;
        std::vector<GridPoint> points;
        for (const int32_t item : own)
            std::ranges::copy(item_of(item).triangle.corners, std::back_inserter(points));
        hulls_[leaf] = std::make_unique<Hull>(points);
    });

    for (size_t begin = 0, end = leaves_; end - begin > 1; begin = std::exchange(end, nodes_.size())) {
        for (size_t first = begin; first < end; first += kWidth)
            add_parent(first, std::min(first + kWidth, end));
    }
    ceilings_.resize(nodes_.size());
    if (relief_of) add_ceilings(job, std::move(squares), item_of, relief_of);
}

// A ceiling has the slope of the node's largest item.
void BoxTree::add_ceilings(Job& job, std::vector<double> squares, const std::function<Item(int32_t)>& item_of,
                           const std::function<Relief(int32_t)>& relief_of) {
    const auto ceiling_of = [&](std::span<const int32_t> own) {
        Line slope = relief_of(std::ranges::max(own, {}, [&](int32_t item) {
                         return item_of(item).triangle.area();
                     })).plane;
        slope.c = 0;
        double height = -kInfinity;
        for (const int32_t item : own) {
            const GridTriangle triangle = item_of(item).triangle;
            const Relief relief = relief_of(item);
            for (int corner = 0; corner < 3; ++corner)
                height = greater(height, relief.corners[corner] - slope.at(triangle.corners[corner].vec()));
        }
        return Line{slope.a, slope.b, height + slope.steepness()};  // Snapping moved the corners.
    };
    for (size_t begin = 0, held = kWidth; squares.size() > 1; held *= kWidth) {
        job.for_each("indexing", squares.size(), Job::chunk_count(8192, held), [&](size_t node) {
            if (squares[node] < (begin == 0 ? kStackedLeaf : kStacked) * totals_[begin + node].box.square())
                return;
            const auto own =
                std::span(items_).subspan(node * held, std::min(held, items_.size() - node * held));
            ceilings_[begin + node] = std::make_unique<Line>(ceiling_of(own));
        });
        std::vector<double> above(Job::chunk_count(squares.size(), kWidth));
        for (size_t node = 0; node < squares.size(); ++node) above[node / kWidth] += squares[node];
        begin += std::exchange(squares, std::move(above)).size();
    }
}

void BoxTree::set_nearest(size_t position, float nearest) {
    size_t node = position / kWidth, lane = position % kWidth;
    for (size_t begin = 0, count = leaves_;; begin += std::exchange(count, Job::chunk_count(count, kWidth))) {
        auto& lanes = nodes_[begin + node].nearest;
        lanes[lane / 4][lane % 4] = nearest;
        nearest = std::ranges::max(std::bit_cast<std::array<float, kWidth>>(lanes));
        if (std::exchange(totals_[begin + node].nearest, nearest) == nearest || count == 1) return;
        const auto siblings =
            std::span(children_).subspan((begin + count + node / kWidth - leaves_) * kWidth, kWidth);
        lane = std::ranges::find(siblings, begin + node) - siblings.begin();
        node /= kWidth;
    }
}

void BoxTree::reset_nearest(float nearest) {
    for (Node& node : nodes_) node.nearest.fill(Floats{} + nearest);
    for (Entry& total : totals_) total.nearest = nearest;
}

void BoxTree::add_parent(size_t first, size_t end) {
    std::array<uint32_t, kWidth> children{};
    std::iota(children.begin(), children.end(), static_cast<uint32_t>(first));
    const auto entry = [&](uint32_t child) { return child < end ? totals_[child] : kEmpty; };
    std::ranges::sort(children, {}, [&](uint32_t child) { return std::pair(entry(child).nearest, child); });
    Node& node = nodes_.emplace_back();
    Entry total = kEmpty;
    size_t with_hulls = 0;
    for (size_t lane = 0; lane < kWidth; ++lane) {
        node.set(lane, entry(children[lane]));
        total = united(total, entry(children[lane]));
        with_hulls += children[lane] < end && hulls_[children[lane]] ? 1 : 0;
    }
    children_.insert(children_.end(), children.begin(), children.end());
    totals_.push_back(total);
    hulls_.emplace_back();
    if (2 * with_hulls < end - first) return;

    std::vector<GridPoint> points;
    for (size_t child = first; child < end; ++child) {
        hulls_[child] ? hulls_[child]->append_to(points) : append_corners(totals_[child].box, points);
    }
    hulls_.back() = std::make_unique<Hull>(points);
}

bool BoxTree::Shortlist::gather(const GridBox& box) {
    struct Within {
        static bool may_overlap(const GridBox& /*box*/) { return true; }
        [[nodiscard]] bool may_overlap(const Hull& hull) const {
            return !hull.shuts_out(box, Vec2{box.left + box.right, box.top + box.bottom} * 0.5);
        }
        GridBox box;
    };
    constexpr size_t kMostHulls = 8;
    box_ = box;
    size_ = 0;
    complete_ = true;
    size_t hulls = 0;
    tree_.find_leaves<Sequence::kNearestFirst>(box, -kInfinity, Within{box}, 0, [&](uint32_t leaf) {
        hulls += tree_.hulls_[leaf] ? 1 : 0;
        complete_ = size_ < leaves_.size() && hulls <= kMostHulls;
        if (!complete_) return true;
        nodes_[size_ / kWidth].set(size_ % kWidth, tree_.totals_[leaf]);
        leaves_[size_++] = leaf;
        return false;
    });
    return complete_;
}

}  // namespace planecut
