// What each cut of one cell would save in squared error, and cost in bits.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "image_coding/fence.hpp"
#include "image_coding/row_sums.hpp"

namespace planecut::image_coding {

// Prices are in squared error.
struct SearchOptions {
    double bit_price, cut_price;
    double step;     // Of the colours' quantiser.
    bool slopes;     // Whether a leaf may have a linear colour.
    int candidates;  // Cuts to judge by looking ahead.
    int lookahead;   // Levels below them, at most kDeepestLookahead.
};

constexpr int kDeepestLookahead = 4;

// A cut with the error that it saves, less its price.
struct Choice {
    Cut cut{};
    double profit = -std::numeric_limits<double>::infinity();
};

template <int Channels>
class Survey {
  public:
    void start(const RowSums<Channels>& sums, const SearchOptions& options, Cell cell) {
        sums_ = &sums;
        options_ = &options;
        cell_ = cell;
        built_ = 0;
    }

    const Fence& fence(int grade) { return ring(grade).fence; }

    // The best of all cuts of a grade. `each(first, last, gain)` hears of every one.
    template <class Each>
    Choice scan(int grade, const Each& each) {
        const Ring& posts = ring(grade);
        Chord best;
        for (int first = 0; first < posts.fence.size(); ++first) {
            for (int last = first + 2; last < posts.fence.size(); ++last) {
                const double gain = gain_of(posts, first, last);
                each(first, last, gain);
                if (gain > best.gain) best = {first, last, gain};
            }
        }
        return priced(grade, best.first, best.last, best.gain);
    }

    // The cut between two posts, in either order.
    Choice priced(int grade, int from, int to, double gain) {
        if (gain <= 0) return {};
        const int posts = fence(grade).size(), first = std::min(from, to), last = std::max(from, to);
        const Cut cut = 2 * (last - first) <= posts ? Cut{grade, first, last - first}
                                                    : Cut{grade, last, posts - (last - first)};
        const double bits = kCutBits + kGradeBits * grade + std::log2(posts * posts * size_of(gain));
        return {cut, gain - options_->cut_price - options_->bit_price * bits};
    }

    // The best cut near this one in another grade.
    Choice moved(const Cut& cut, int grade) {
        const Ring& posts = ring(grade);
        const Fence& source = fence(cut.grade);
        const int from = posts.fence.nearest(source, cut.start);
        const int to = posts.fence.nearest(source, source.wrapped(cut.start + cut.span));
        Chord best{from, to, gain_of(posts, from, to)};
        for (int round = 0; round < kClimbs; ++round) {
            const Chord centre = best;
            for (const auto& [shift_first, shift_last] : kNeighbours) {
                const int first = posts.fence.wrapped(centre.first + shift_first);
                const int last = posts.fence.wrapped(centre.last + shift_last);
                const double gain = gain_of(posts, first, last);
                if (gain > best.gain) best = {first, last, gain};
            }
            if (best.gain == centre.gain) break;
        }
        return priced(grade, best.first, best.last, best.gain);
    }

    // Moves to finer grades while that pays, sitting out `patience` that do not.
    Choice refined(Choice best, int patience) {
        for (Choice next = best; next.cut.span != 0 && !fence(next.cut.grade).is_finest();) {
            next = moved(next.cut, next.cut.grade + 1);
            if (next.profit > best.profit) {
                best = next;
            } else if (patience-- == 0) {
                break;
            }
        }
        return best;
    }

    void cut(const Cut& cut, Corners& first, Corners& second) {
        const Fence& posts = fence(cut.grade);
        first.clear();
        second.clear();
        posts.cut(cell_, cut.start, posts.wrapped(cut.start + cut.span), first, second);
    }

    // What the cell gains if it stays whole.
    [[nodiscard]] double leaf_profit() const {
        if (!options_->slopes) return 0;
        const double gain = sums_->slope_gain(cell_);
        if (gain <= options_->bit_price * kSlopeBits) return 0;
        return std::max(0.0, gain - options_->bit_price * (kSlopeBits + 1.5 * std::log2(size_of(gain))));
    }

  private:
    using Sum = typename RowSums<Channels>::Sum;

    // A rough model of what the entropy coder spends.
    static constexpr double kCutBits = 4, kGradeBits = 0.5, kSlopeBits = 5;
    // A cut from the next grade is already close, so two steps reach the top.
    static constexpr int kClimbs = 2;
    static constexpr std::array<std::array<int, 2>, 8> kNeighbours{
        {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, 1}, {1, -1}, {-1, -1}, {1, 1}}};

    struct Chord {
        int first = 0, last = 0;
        double gain = 0;
    };

    struct Ring {
        Fence fence;
        std::vector<Sum> sums;  // Along the boundary up to each post, and then all the way round.
    };

    [[nodiscard]] double size_of(double gain) const { return 1 + gain / (options_->step * options_->step); }

    const Ring& ring(int grade) {
        Ring& ring = rings_[grade];
        if ((built_ >> grade & 1) != 0) return ring;
        built_ |= 1U << grade;
        ring.fence.build(cell_, grade);
        Sum sum;
        ring.sums.assign(1, sum);
        for (int post = 0; post < ring.fence.size(); ++post) {
            sum.add(sums_->along(ring.fence.point(post), ring.fence.point(ring.fence.wrapped(post + 1))), 1);
            ring.sums.push_back(sum);
        }
        return ring;
    }

    // The squared error that two constant colours save over one.
    [[nodiscard]] double gain_of(const Ring& ring, int from, int to) const {
        const int first = std::min(from, to), last = std::max(from, to);
        if (!ring.fence.divides(first, last)) return 0;
        Sum piece = sums_->along(ring.fence.point(last), ring.fence.point(first));
        piece.add(ring.sums[last], 1);
        piece.add(ring.sums[first], -1);
        const Sum& whole = ring.sums.back();
        if (piece.pixels < 1 || piece.pixels >= whole.pixels) return 0;
        double squares = 0;
        for (int channel = 0; channel < Channels; ++channel) {
            const double excess = piece.color[channel] * whole.pixels - whole.color[channel] * piece.pixels;
            squares += excess * excess;
        }
        return squares / (whole.pixels * piece.pixels * (whole.pixels - piece.pixels));
    }

    const RowSums<Channels>* sums_ = nullptr;
    const SearchOptions* options_ = nullptr;
    Cell cell_;
    std::array<Ring, kGrades> rings_;
    unsigned built_ = 0;  // A bit for each grade.
};

}  // namespace planecut::image_coding
