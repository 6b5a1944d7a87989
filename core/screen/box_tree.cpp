#include "screen/box_tree.hpp"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

namespace planecut {
namespace {

constexpr double kSlack = 32;  // A leaf gets a hull when its boxes are this many times its triangles.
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

BoxTree::BoxTree(Job& job, Buffer<int32_t> items, const std::function<Item(int32_t)>& item_of)
    : items_(std::move(items)), leaves_(Job::chunk_count(items_.size(), kWidth)) {
    nodes_.reserve(leaves_ + leaves_ / (kWidth - 1) + kMostLevels);
    nodes_.resize(leaves_);
    hulls_.resize(leaves_);
    totals_.reserve(nodes_.capacity());
    totals_.resize(leaves_);
    job.for_each("indexing", leaves_, 1024, [&](size_t leaf) {
        const auto own =
            std::span(items_).subspan(leaf * kWidth, std::min(kWidth, items_.size() - leaf * kWidth));
        Entry total = kEmpty;
        double boxed = 0, covered = 0;
        for (size_t lane = 0; lane < own.size(); ++lane) {
            const Item item = item_of(own[lane]);
            const Entry entry{item.triangle.box(), item.nearest};
            nodes_[leaf].set(lane, entry);
            total = united(total, entry);
            const auto [a, b, c] = item.triangle.corners;
            covered += static_cast<double>(turn(a, b, c)) / 2;
            boxed += (entry.box.right - entry.box.left) * (entry.box.bottom - entry.box.top);
        }
        for (size_t lane = own.size(); lane < kWidth; ++lane) nodes_[leaf].set(lane, kEmpty);
        totals_[leaf] = total;
        if (boxed < kSlack * covered) return;
        std::vector<GridPoint> points;
        for (const int32_t item : own)
            std::ranges::copy(item_of(item).triangle.corners, std::back_inserter(points));
        hulls_[leaf] = std::make_unique<Hull>(points);
    });

    for (size_t begin = 0, end = leaves_; end - begin > 1; begin = std::exchange(end, nodes_.size())) {
        for (size_t first = begin; first < end; first += kWidth)
            add_parent(first, std::min(first + kWidth, end));
    }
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

void BoxTree::Shortlist::gather(const GridBox& box) {
    struct Anywhere {
        static bool may_overlap(const GridBox& /*box*/) { return true; }
        [[nodiscard]] bool may_overlap(const Hull& /*hull*/) const { return *complete = false; }
        bool* complete;
    };
    box_ = box;
    size_ = 0;
    complete_ = true;
    tree_.find_leaves(box, -kInfinity, Anywhere{&complete_}, [&](uint32_t leaf) {
        complete_ = complete_ && size_ < leaves_.size();
        if (!complete_) return true;
        nodes_[size_ / kWidth].set(size_ % kWidth, tree_.totals_[leaf]);
        leaves_[size_++] = leaf;
        return false;
    });
}

}  // namespace planecut
