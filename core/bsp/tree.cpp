#include "bsp/tree.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "bsp/piece.hpp"

namespace planecut::bsp {
namespace {

constexpr int32_t kCrowded = 16;

// Grown by the rounding of its corners, so that it holds the true fragment.
Aabb box_of(const Tree& tree, const Fragment& fragment) {
    Aabb box;
    for (const Vec3 corner : tree.corners_of(fragment)) box.add(corner);
    return box.grown(rounding_of(tree.triangles[fragment.triangle]));
}

struct Boxed {
    Aabb box;
    int32_t triangle;
};

// Orders the items so that every aligned run of 2^k of them is compact in space.
void sort_in_space(std::vector<Boxed>& items) {
    for (size_t run = std::bit_ceil(items.size()); run > 2; run /= 2) {
        for (size_t start = 0; start + run / 2 < items.size(); start += run) {
            const auto part = std::span(items).subspan(start, std::min(run, items.size() - start));
            Aabb centres;
            for (const Boxed& item : part) centres.add(item.box.low + item.box.high);
            const int axis = longest_axis(centres.high - centres.low);
            std::ranges::nth_element(part, part.begin() + static_cast<ptrdiff_t>(run / 2), {},
                                     [&](const Boxed& item) { return (item.box.low + item.box.high)[axis]; });
        }
    }
}

// A node with no fragments and an empty side gives way to its other side.
void prune(Tree& tree, int32_t number) {
    const Node node = tree.nodes[number];
    if (node.is_leaf() || node.count > 0 || node.front < tree.reserved) return;
    if (tree.bounds[node.front].empty()) {
        tree.nodes[number] = tree.nodes[node.back];
    } else if (tree.bounds[node.back].empty()) {
        tree.nodes[number] = tree.nodes[node.front];
    }
}

void remove(Tree& tree, int32_t begin, int32_t end) {
    Aabb box;
    for (const Triangle& triangle : std::span(tree.triangles).subspan(begin, end - begin))
        for (const Vec3 corner : triangle) box.add(corner);
    std::vector<int32_t> reached{0};
    for (size_t next = 0; next < reached.size(); ++next) {
        const Node& node = tree.nodes[reached[next]];
        if (node.is_leaf()) continue;
        for (const int32_t child : {node.front, node.back})
            if (box.overlaps(tree.bounds[child])) reached.push_back(child);
    }
    for (const int32_t number : std::views::reverse(reached)) {
        Node& node = tree.nodes[number];
        const auto own = std::span(tree.fragments).subspan(node.first, node.count);
        const auto gone = std::ranges::remove_if(own, [&](const Fragment& fragment) {
            return fragment.triangle >= begin && fragment.triangle < end;
        });
        node.count -= static_cast<int32_t>(gone.size());
        if (!gone.empty()) index_fragments(tree, number);
        prune(tree, number);
        refit(tree, number);
    }
}

template <class Item>
void splice(std::vector<Item>& items, int32_t begin, int32_t end, std::span<const Item> others) {
    if (std::cmp_equal(end - begin, others.size())) {
        std::ranges::copy(others, items.begin() + begin);
    } else {
        items.insert(items.erase(items.begin() + begin, items.begin() + end), others.begin(), others.end());
    }
}

}  // namespace

void index_fragments(Tree& tree, int32_t number) {
    Node& node = tree.nodes[number];
    if (node.count <= kCrowded) {
        node.bvh = kNone;
        return;
    }
    if (node.bvh == kNone) {
        node.bvh = static_cast<int32_t>(tree.bvhs.size());
        tree.bvhs.emplace_back();
    }
    std::vector<Boxed> items;
    for (const Fragment& fragment : tree.fragments_of(node))
        items.push_back({box_of(tree, fragment), fragment.triangle});
    sort_in_space(items);

    FragmentBvh& bvh = tree.bvhs[node.bvh];
    const size_t size = std::bit_ceil(items.size());
    bvh.triangles.assign(size, items[0].triangle);
    bvh.boxes.assign(2 * size, {});
    for (size_t item = 0; item < items.size(); ++item) {
        bvh.triangles[item] = items[item].triangle;
        bvh.boxes[size + item] = items[item].box;
    }
    for (size_t box = 2 * size - 1; box > 1; --box) bvh.boxes[box / 2].add(bvh.boxes[box]);
}

void refit(Tree& tree, int32_t number) {
    const Node& node = tree.nodes[number];
    Aabb box;
    if (node.bvh != kNone) {
        box = tree.bvhs[node.bvh].boxes[1];
    } else {
        for (const Fragment& fragment : tree.fragments_of(node)) box.add(box_of(tree, fragment));
    }
    if (!node.is_leaf()) {
        box.add(tree.bounds[node.front]);
        box.add(tree.bounds[node.back]);
    }
    tree.bounds[number] = box;
}

void replace(Tree& tree, int32_t begin, int32_t end, std::span<const Triangle> triangles,
             std::span<const Precision> precision, std::span<const int32_t> faces, int32_t face_shift) {
    if (begin < end) remove(tree, begin, end);
    if (face_shift != 0)
        for (int32_t& face : std::span(tree.faces).subspan(end)) face += face_shift;
    const int32_t shift = static_cast<int32_t>(triangles.size()) - (end - begin);
    if (shift != 0 && std::cmp_less(end, tree.triangles.size())) {
        const auto renumber = [&](int32_t& triangle) { triangle += triangle >= end ? shift : 0; };
        for (Fragment& fragment : tree.fragments) renumber(fragment.triangle);
        for (FragmentBvh& bvh : tree.bvhs) std::ranges::for_each(bvh.triangles, renumber);
    }
    splice(tree.triangles, begin, end, triangles);
    splice(tree.faces, begin, end, faces);
    splice(tree.precision, begin, end, precision);
    tree.widest_gap = std::max(tree.widest_gap, widest_gap_among(precision));
}

Tree compacted(const Tree& tree) {
    Tree copy{.dimensions = tree.dimensions,
              .reserved = tree.reserved,
              .triangles = tree.triangles,
              .faces = tree.faces,
              .precision = tree.precision,
              .widest_gap = tree.widest_gap,
              .nodes = {},
              .bounds = {},
              .fragments = {},
              .points = {},
              .bvhs = {}};
    // The room to spare costs nothing until an edit uses it.
    copy.nodes.reserve(2 * tree.nodes.size());
    copy.bounds.reserve(2 * tree.nodes.size());
    copy.fragments.reserve(2 * tree.fragments.size());
    copy.points.reserve(2 * tree.points.size());
    std::vector<int32_t> places(tree.nodes.size(), kNone);
    places[0] = 0;
    for (size_t number = 0; number < places.size(); ++number) {
        if (places[number] == kNone) continue;
        places[number] = static_cast<int32_t>(copy.nodes.size());
        copy.bounds.push_back(tree.bounds[number]);
        Node& node = copy.nodes.emplace_back(tree.nodes[number]);
        if (!node.is_leaf()) places[node.front] = places[node.back] = 0;
        for (const Fragment& fragment : tree.fragments_of(node)) {
            copy.fragments.push_back(
                {fragment.triangle, static_cast<int32_t>(copy.points.size()), fragment.count});
            for (const Vec3 corner : tree.corners_of(fragment)) copy.points.push_back(corner);
        }
        node.first = static_cast<int32_t>(copy.fragments.size()) - node.count;
        if (node.bvh == kNone) continue;
        copy.bvhs.push_back(tree.bvhs[node.bvh]);
        node.bvh = static_cast<int32_t>(copy.bvhs.size()) - 1;
    }
    for (Node& node : copy.nodes) {
        if (node.is_leaf()) continue;
        node.front = places[node.front];
        node.back = places[node.back];
    }
    return copy;
}

}  // namespace planecut::bsp
