#include "bsp/chooser.hpp"

#include <algorithm>

namespace planecut::bsp {
namespace {

// The hybrid halves cells with more pieces than this. Below it a convex patch makes a chain that long.
constexpr size_t kFewPieces = 24;
// Near the root there is depth to spare, and a small model is better off without the cuts.
constexpr int64_t kFewPiecesAtRoot = 60, kFewerEachLevel = 4;
// A halving plane may leave this part of the pieces on one side, so depth stays logarithmic.
constexpr double kLargestShare = 0.85;
// The cosine above which two faces may be one plane and some noise.
constexpr double kParallel = 0.9999;
// Each fit reaches several times farther over a noisy plane than the one before.
constexpr int kFits = 8;
// Across a cell with no more pieces than this, a face's own plane is sure enough to be judged without a fit.
constexpr size_t kNearPieces = 256;

Vec3 twice_area(std::span<const Corner> corners) {
    const Vec3 start = corners[0].point;
    if (corners.size() == 2) return cross(corners[1].point - start, {0, 0, 1});
    Vec3 sum{};
    for (size_t corner = 2; corner < corners.size(); ++corner)
        sum = sum + cross(corners[corner - 1].point - start, corners[corner].point - start);
    return sum;
}

}  // namespace

size_t Chooser::random_below(size_t count) {
    state_ = hash_pair(state_, 0x632BE59BD9B4E019);
    return static_cast<size_t>((state_ >> 32U) * count >> 32U);
}

bool Chooser::spans_cell(const Piece& piece) const {
    return std::ranges::all_of(pool_.corners_of(piece), [](const Corner& corner) {
        return std::min({corner.edge.x, corner.edge.y, corner.edge.z}) < 0;
    });
}

// Upright on the face, through its longest edge. Such planes part the slivers of a fan or a cylinder.
Knife Chooser::along_edge(const Piece& piece, double thickness) const {
    const auto [a, b, c] = pool_.triangle_of(piece);
    const std::array edges{b - a, c - b, a - c};
    const int longest = longest_axis({length(edges[0]), length(edges[1]), length(edges[2])});
    const Vec3 normal = unit_cross(piece.count == 2 ? Vec3{0, 0, 1} : edges[longest], plane_of(piece).normal);
    return {Plane::through(pool_.triangle_of(piece)[longest], normal), Allowance::fixed(thickness)};
}

// The mean plane of the pieces that lie in the knife, which leaves as much volume in front as behind. There
// is none if they lie in the knife to within rounding.
std::optional<Knife> Chooser::refitted(const Knife& knife, std::span<const Piece> pieces) const {
    const auto is_noisy = [&](const Piece& piece) {
        const auto [low, high] = pool_.heights(piece, knife.plane);
        const double distance = std::max(-low, high);
        return distance <= thickness_for(piece, knife) && distance > rounding_of(pool_.triangle_of(piece));
    };
    const auto noisy = std::ranges::find_if(pieces, is_noisy);
    if (noisy == pieces.end()) return std::nullopt;
    const Vec3 origin = pool_.corners_of(*noisy)[0].point;
    Vec3 normal{}, moment{};
    double total = 0;
    for (const Piece& piece : pieces) {
        if (pool_.reach(piece, knife) != kNeither) continue;
        const auto corners = pool_.corners_of(piece);
        for (size_t last = std::min<size_t>(2, corners.size() - 1); last < corners.size(); ++last) {
            const std::array fan{corners[0], corners[last - 1], corners[last]};
            const auto simplex = std::span(fan).last(std::min<size_t>(3, corners.size()));
            const Vec3 area = twice_area(simplex);
            const double weight = dot(area, knife.plane.normal);
            normal = normal + area * (weight < 0 ? -1 : 1);
            total += std::abs(weight);
            for (const Corner& corner : simplex)
                moment = moment +
                         (corner.point - origin) * (std::abs(weight) / static_cast<double>(simplex.size()));
        }
    }
    if (!(total > std::numeric_limits<double>::min())) return std::nullopt;
    normal = normal * (1 / total);
    return Knife{Plane::through(origin + moment * (1 / total), normal * (1 / length(normal))),
                 knife.allowance};
}

// A small face's plane is uncertain away from the face, so the knife is fitted to all that is coplanar with
// it.
Knife Chooser::fitted(const Piece& piece, std::span<const Piece> pieces) const {
    Knife knife{plane_of(piece), piece.allowance};
    const auto area_of = [&](const Piece& one) { return largest(abs(twice_area(pool_.corners_of(one)))); };
    const Piece* widest = &piece;
    bool alone = true;
    for (const Piece& other : pieces) {
        const Plane& plane = plane_of(other);
        const double cosine = dot(plane.normal, plane_of(piece).normal);
        if (std::abs(cosine) < kParallel || other.triangle == piece.triangle) continue;
        alone = false;
        if (pool_.reach(piece, {plane, other.allowance}) != kNeither || area_of(other) <= area_of(*widest))
            continue;
        widest = &other;
        knife = {cosine < 0 ? -plane : plane, other.allowance};
    }
    if (alone) return knife;
    const auto members = [&](const Knife& tried) {
        return std::ranges::count_if(
            pieces, [&](const Piece& other) { return pool_.reach(other, tried) == kNeither; });
    };
    for (int round = 0; round < kFits; ++round) {
        const auto better = refitted(knife, pieces);
        if (!better || pool_.reach(piece, *better) != kNeither) break;
        const auto gain = members(*better) - members(knife);
        if (gain >= 0) knife = *better;
        if (gain <= 0) break;
    }
    return knife;
}

// Makes the knife the best candidate if it is cheaper, and says whether it did.
bool Chooser::consider(const Knife& knife, std::span<const Piece> pieces, size_t most_on_a_side,
                       Candidate& best) const {
    const double cut_cost = 1 - strategy_.balance;
    std::array<size_t, 4> counts{};
    for (const Piece& piece : pieces) {
        ++counts[pool_.reach(piece, knife)];
        if (cut_cost * static_cast<double>(counts[kBoth]) >= best.cost) return false;
    }
    const auto [fewer, more] = std::minmax(counts[kPositive], counts[kNegative]);
    const double cost =
        cut_cost * static_cast<double>(counts[kBoth]) + strategy_.balance * static_cast<double>(more - fewer);
    if (cost >= best.cost || more + counts[kBoth] > most_on_a_side) return false;
    best = {knife, cost, counts[kBoth]};
    return true;
}

// Planes with this share of the corners behind them, on each axis from the widest.
void Chooser::consider_axes(std::span<const Piece> sample, double share, double thickness,
                            size_t most_on_a_side, Candidate& best) {
    Aabb box;
    for (const Piece& piece : sample) box.add(pool_.corners_of(piece)[0].point);
    const int widest = longest_axis(box.high - box.low), dimensions = sample[0].count == 2 ? 2 : 3;
    for (int turn = 0; turn < dimensions; ++turn) {
        const int axis = (widest + turn) % dimensions;
        values_.clear();
        for (const Piece& piece : sample)
            values_.push_back(pool_.corners_of(piece)[random_below(piece.count)].point[axis]);
        const auto middle =
            values_.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values_.size()));
        std::ranges::nth_element(values_, middle);
        consider({{unit_along(axis), -*middle}, Allowance::fixed(thickness)}, sample, most_on_a_side, best);
    }
}

std::optional<Knife> Chooser::halving(std::span<const Piece> pieces) {
    // Segments are cheap to test, and a floor plan has planes that cut far less than others.
    const bool flat = pieces[0].count == 2;
    const size_t stride = flat ? 1 + pieces.size() / 2048 : 1 + pieces.size() / (48 + pieces.size() / 32);
    sample_.clear();
    for (size_t start = 0; start + stride <= pieces.size(); start += stride)
        sample_.push_back(pieces[start + random_below(stride)]);
    double thickness = kInfinity;
    for (const Piece& piece : pieces)
        thickness = std::fmin(thickness, piece.allowance.slack + piece.allowance.floor);
    const auto most = static_cast<size_t>(kLargestShare * static_cast<double>(sample_.size()));
    const auto any = [&]() -> const Piece& { return sample_[random_below(sample_.size())]; };

    Candidate best;
    consider_axes(sample_, 0.5, thickness, most, best);
    if (strategy_.splitter == Splitter::kAxis && best.cost == kInfinity)
        for (const double share : {0.2, 0.3, 0.4, 0.6, 0.7, 0.8})
            consider_axes(sample_, share, thickness, most, best);
    if (strategy_.splitter == Splitter::kHybrid) {
        std::optional<Piece> face;
        const auto cuts_many = [&](size_t one_in) {
            return best.cost == kInfinity || best.cuts * one_in > sample_.size();
        };
        for (int32_t tried = 0; tried < strategy_.candidates && (flat || tried < 2 || cuts_many(6));
             ++tried) {
            const Piece& piece = any();
            const bool near_enough = flat || pieces.size() <= kNearPieces;
            if (consider(near_enough ? Knife{plane_of(piece), piece.allowance} : fitted(piece, sample_),
                         sample_, most, best))
                face = piece;
        }
        for (int tried = 0; tried < 4 && cuts_many(4); ++tried)
            if (consider(along_edge(any(), thickness), sample_, most, best)) face.reset();
        if (face) return fitted(*face, pieces);
    }
    return best.cost < kInfinity ? std::optional(best.knife) : std::nullopt;
}

size_t Chooser::cheapest(std::span<const Piece> pieces) {
    const size_t count = pieces.size(), tries = std::min<size_t>(strategy_.candidates, count);
    const size_t start = random_below(count);
    size_t winner = start;
    Candidate best;
    for (size_t tried = 0; tried < tries; ++tried) {
        const size_t place = (start + tried * count / tries) % count;
        if (consider({plane_of(pieces[place]), pieces[place].allowance}, pieces, count, best)) winner = place;
    }
    return winner;
}

size_t Chooser::pick(std::span<const Piece> pieces) {
    if (strategy_.splitter == Splitter::kGiven || pieces.size() == 1) return 0;
    if (strategy_.splitter != Splitter::kRandom) return cheapest(pieces);
    const auto free = std::ranges::find_if(pieces, [&](const Piece& piece) { return spans_cell(piece); });
    return free == pieces.end() ? 0 : free - pieces.begin();
}

std::optional<Knife> Chooser::choose(std::span<const Piece> pieces, int32_t depth, uint64_t seed,
                                     std::vector<Reach>& sides) {
    state_ = seed;
    const auto divides = [&](const Knife& knife) {
        unsigned everywhere = kBoth;
        sides.resize(pieces.size());
        for (size_t place = 0; place < pieces.size(); ++place)
            everywhere &= sides[place] = pool_.reach(pieces[place], knife);
        return everywhere == kNeither;
    };
    const bool axes_only = strategy_.splitter == Splitter::kAxis;
    const bool crowded =
        pieces.size() > kFewPieces && std::ssize(pieces) > kFewPiecesAtRoot - kFewerEachLevel * depth;
    if (axes_only || (strategy_.splitter == Splitter::kHybrid && crowded)) {
        if (const auto knife = halving(pieces); knife && divides(*knife)) return knife;
        if (axes_only) return std::nullopt;
    }
    const size_t chosen = pick(pieces);
    const Knife knife = fitted(pieces[chosen], pieces);
    divides(knife);
    sides[chosen] = kNeither;  // It is, and the build's end should not hang on a rounding.
    return knife;
}

}  // namespace planecut::bsp
