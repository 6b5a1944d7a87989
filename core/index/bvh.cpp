// Building from the top, with the surface area heuristic over bins: Wald, "On fast Construction of SAH-based
// Bounding Volume Hierarchies" (2007). A node halves its largest part until it has four.
#include "index/bvh.hpp"

#include <algorithm>

namespace planecut::spatial {
namespace {

constexpr int kMostBins = 16;
constexpr size_t kGrain = 4096;
// Below this depth parts are halved by count, which bounds the time that a lopsided scene can take.
constexpr size_t kDeepestByArea = 32;

struct FloatBox {
    Float4 low = splat(HUGE_VALF), high = splat(-HUGE_VALF);

    void add(const FloatBox& other) { low = lesser(low, other.low), high = greater(high, other.high); }
    [[nodiscard]] float half_area() const {
        const Float4 size = high - low;
        return size[0] * (size[1] + size[2]) + size[1] * size[2];
    }
};

// A triangle's box, with its number in the spare lane, where a set exponent bit keeps it an ordinary float.
struct BoxedTriangle {
    static constexpr int32_t kExponent = 1 << 30;
    Float4 low, high;

    [[nodiscard]] int32_t triangle() const { return std::bit_cast<Int4>(low)[3] ^ kExponent; }
    [[nodiscard]] Float4 twice_centre() const { return low + high; }
};

struct Part {
    std::span<BoxedTriangle> items;
    FloatBox box, centres;

    explicit Part(std::span<BoxedTriangle> own = {}) : items(own) {
        for (const BoxedTriangle& item : own) {
            box.add({item.low, item.high});
            centres.add({item.twice_centre(), item.twice_centre()});
        }
    }
};

class Bins {
  public:
    explicit Bins(const Part& part)
        : count_(static_cast<int>(std::min<size_t>(kMostBins, 4 + part.items.size() / 8))),
          start_(part.centres.low) {
        const Float4 extent = greater(part.centres.high - start_, splat(0x1p-60F));
        scale_ = Float4{1, 1, 1, 0} * (0.999F * static_cast<float>(count_)) / extent;
    }

    [[nodiscard]] Int4 of(const BoxedTriangle& item) const {
        return truncated((item.twice_centre() - start_) * scale_);
    }

    // The axis, and the first bin of the second half; bin 0 if no cut parts the items.
    [[nodiscard]] std::pair<int, int> cheapest_cut(std::span<const BoxedTriangle> items) const {
        std::array<std::array<FloatBox, kMostBins>, 3> boxes;
        std::array<std::array<size_t, kMostBins>, 3> counts{};
        for (const BoxedTriangle& item : items) {
            const Int4 bin = of(item);
            for (int axis = 0; axis < 3; ++axis) {
                boxes[axis][bin[axis]].add({item.low, item.high});
                ++counts[axis][bin[axis]];
            }
        }
        // Four triangles cost one node, as one does.
        const auto cost = [](const FloatBox& box, size_t count) {
            const size_t nodes = (count + 3) / 4;
            return count == 0 ? HUGE_VALF : box.half_area() * static_cast<float>(nodes);
        };
        std::pair best{0, 0};
        float least = HUGE_VALF;
        for (int axis = 0; axis < 3; ++axis) {
            std::array<float, kMostBins> upper_costs{};
            FloatBox upper, lower;
            size_t above = 0, below = 0;
            for (int bin = count_ - 1; bin > 0; --bin) {
                upper.add(boxes[axis][bin]);
                upper_costs[bin] = cost(upper, above += counts[axis][bin]);
            }
            for (int bin = 1; bin < count_; ++bin) {
                lower.add(boxes[axis][bin - 1]);
                const float total = cost(lower, below += counts[axis][bin - 1]) + upper_costs[bin];
                if (total < least) least = total, best = {axis, bin};
            }
        }
        return best;
    }

  private:
    int count_;
    Float4 start_, scale_{};
};

// Moves the first half's items to the front, and counts them.
size_t halve(const Part& part, bool by_area) {
    const Bins bins(part);
    const auto [axis, first_above] = by_area ? bins.cheapest_cut(part.items) : std::pair{0, 0};
    if (first_above == 0) return part.items.size() / 2;
    size_t below = 0;
    for (BoxedTriangle& item : part.items) {  // Without a branch, which would be wrong half of the time.
        const bool lower = bins.of(item)[axis] < first_above;
        std::swap(item, part.items[below]);
        below += lower ? 1 : 0;
    }
    return below;
}

// A node's children; those it lacks have no items.
std::array<Part, 4> quarter(const Part& whole, bool by_area) {
    std::array parts{whole, Part{}, Part{}, Part{}};
    for (size_t used = 1; used < 4;) {
        // A small part is opened only if all its triangles find a lane, which saves its node.
        Part* widest = nullptr;
        for (Part& part : parts) {
            const size_t size = part.items.size();
            if (size < 2 || (size <= 4 && used + size > 5)) continue;
            if (widest == nullptr || part.box.half_area() > widest->box.half_area()) widest = &part;
        }
        if (widest == nullptr) break;
        const std::span items = widest->items;
        if (items.size() <= 4) {
            for (size_t item = 1; item < items.size(); ++item) parts[used++].items = items.subspan(item, 1);
            widest->items = items.first(1);
        } else {
            const size_t middle = halve(*widest, by_area);
            *widest = Part(items.first(middle));
            parts[used++] = Part(items.subspan(middle));
        }
    }
    return parts;
}

}  // namespace

Bvh::Bvh(const Soup& soup) : soup_(soup), centre_(soup.mean()) {
    const double reach = largest(max(soup.bounds().high - centre_, centre_ - soup.bounds().low));
    scale_ = reach > 0x1p-500 ? 1 / reach : 1;
}

Bvh::Bvh(Job& job, const Soup& soup) : Bvh(soup) {
    if (soup.size() >= BoxedTriangle::kExponent / 2)
        throw LimitExceeded("an index holds fewer than 2^29 triangles");
    Buffer<BoxedTriangle> items(soup.size());
    job.for_each("indexing", items.size(), kGrain, [&](size_t number) {
        const auto triangle = static_cast<int32_t>(number);
        auto [low, high] = box_of(triangle);
        low[3] = std::bit_cast<float>(triangle | BoxedTriangle::kExponent);
        items[number] = {low, high};
    });
    nodes_.reserve(soup.size() / 2 + 1);
    std::vector level{Part(items)};
    while (!level.empty()) {
        std::vector<std::array<Part, 4>> children(level.size(), {Part{}, Part{}, Part{}, Part{}});
        job.for_each(
            "indexing", level.size(), 1 + level.size() * kGrain / (items.size() + 1),
            [&](size_t node) { children[node] = quarter(level[node], levels_.size() < kDeepestByArea); });
        levels_.push_back(nodes_.size() + level.size());
        level.clear();
        for (const auto& parts : children) {
            Node& node = nodes_.emplace_back();
            for (int lane = 0; lane < 4; ++lane) {
                const Part& part = parts[lane];
                const size_t size = part.items.size();
                if (size > 1) level.push_back(part);
                node.children[lane] = size == 0   ? kEmpty
                                      : size == 1 ? ~part.items[0].triangle()
                                                  : static_cast<int32_t>(levels_.back() + level.size() - 1);
                const FloatBox box = size == 1 ? FloatBox{part.items[0].low, part.items[0].high} : part.box;
                for (int axis = 0; axis < 3; ++axis) {
                    node.sides[0][axis][lane] = box.low[axis];
                    node.sides[1][axis][lane] = box.high[axis];
                }
            }
        }
    }
    assert(boxes_nest());
}

Bvh::Bvh(Job& job, const Soup& soup, const Bvh& other) : Bvh(soup) {
    nodes_ = other.nodes_;
    levels_ = other.levels_;
    fit(job);
    assert(boxes_nest());
}

std::array<Float4, 2> Bvh::box_of(int32_t triangle) const {
    const auto [a, b, c] = soup_.corners(triangle);
    const Float4 first = lanes_of(local(a)), second = lanes_of(local(b)), third = lanes_of(local(c));
    const Float4 low = lesser(lesser(first, second), third), high = greater(greater(first, second), third);
    return {low - magnitude(low) * FLT_EPSILON, high + magnitude(high) * FLT_EPSILON};
}

void Bvh::fit(Job& job) {
    const auto fit_lane = [&](Node& node, int lane) {
        const int32_t child = node.children[lane];
        std::array box{splat(HUGE_VALF), splat(-HUGE_VALF)};
        if (child < 0) box = box_of(~child);
        for (int axis = 0; axis < 3; ++axis) {
            if (child > 0) {
                const Float4 low = nodes_[child].sides[0][axis], high = nodes_[child].sides[1][axis];
                box[0][axis] = lesser(lesser(low[0], low[1]), lesser(low[2], low[3]));
                box[1][axis] = greater(greater(high[0], high[1]), greater(high[2], high[3]));
            }
            node.sides[0][axis][lane] = box[0][axis];
            node.sides[1][axis][lane] = box[1][axis];
        }
    };
    for (size_t level = levels_.size() - 1; level-- > 0;) {
        job.for_each("indexing", levels_[level + 1] - levels_[level], kGrain, [&](size_t number) {
            for (int lane = 0; lane < 4; ++lane) fit_lane(nodes_[levels_[level] + number], lane);
        });
    }
}

bool Bvh::boxes_nest() const {
    const auto holds_child = [&](const Node& node, int lane) {
        const Volume box = volume(node, lane);
        const auto holds = [&](Vec3 low, Vec3 high) {
            return largest(max(box.low - low, high - box.high)) <= box.radius;
        };
        const int32_t child = node.children[lane];
        if (child < 0)
            return std::ranges::all_of(soup_.corners(~child),
                                       [&](Vec3 corner) { return holds(corner, corner); });
        return child == kEmpty || std::ranges::all_of(std::array{0, 1, 2, 3}, [&](int inner) {
                   const Volume part = volume(nodes_[child], inner);
                   return holds(part.low, part.high);
               });
    };
    return std::ranges::all_of(nodes_, [&](const Node& node) {
        return holds_child(node, 0) && holds_child(node, 1) && holds_child(node, 2) && holds_child(node, 3);
    });
}

Volume Bvh::volume(const Node& node, int lane) const {
    const auto corner = [&](const std::array<Float4, 3>& side) {
        return Vec3{side[0][lane], side[1][lane], side[2][lane]} * (1 / scale_) + centre_;
    };
    return {corner(node.sides[0]), corner(node.sides[1]),
            tolerance::kRounding * (largest(abs(centre_)) + 1 / scale_)};
}

}  // namespace planecut::spatial
