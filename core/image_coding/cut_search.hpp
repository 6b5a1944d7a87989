// The search for a cell's best cut.
//
// The cut that saves the most error at once is often not the best: a stripe takes two cuts, and the first
// saves little. So several cuts are tried, and each is judged by the small greedy tree that grows below it.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "image_coding/survey.hpp"

namespace planecut::image_coding {

template <int Channels>
class CutSearch {
  public:
    CutSearch(const RowSums<Channels>& sums, const SearchOptions& options) : sums_(sums), options_(options) {}

    // The profit is that of the cut and the tree foreseen below it, over leaving the cell whole.
    Choice best_cut(Cell cell) {
        Survey<Channels>& survey = plies_[0].survey;
        survey.start(sums_, options_, cell);
        judged_.clear();
        best_ = {};
        judge(greedy_cut(survey));
        if (options_.candidates > 0 &&
            best_.profit > -kHopelessBits * options_.bit_price - options_.cut_price) {
            for (const Choice& peak : peaks(survey)) judge(survey.refined(peak, 1));
            regrade(survey);
        }
        return {best_.cut, best_.profit - survey.leaf_profit()};
    }

  private:
    // Candidates come from all cuts of this grade, about 200.
    static constexpr int kCandidateGrade = 2;
    // A cell whose greedy cut loses more than this gets no candidates, or no tree below it.
    static constexpr double kHopelessBits = 9, kBarrenBits = 6;

    struct Ply {
        Survey<Channels> survey;
        Corners first, second;
    };

    static Choice greedy_cut(Survey<Channels>& survey) {
        const auto ignore = [](int, int, double) {};
        const Choice coarse = survey.scan(0, ignore);
        if (survey.fence(0).is_finest()) return coarse;
        const Choice fine = survey.refined(survey.scan(1, ignore), 0);
        return fine.profit > coarse.profit ? fine : coarse;
    }

    // The best of the cuts that moving one end does not improve.
    const std::vector<Choice>& peaks(Survey<Channels>& survey) {
        int grade = kCandidateGrade;
        while (grade > 0 && survey.fence(grade - 1).is_finest()) --grade;
        const Fence& fence = survey.fence(grade);
        const int posts = fence.size();
        gains_.assign(posts * posts, 0);
        survey.scan(grade, [&](int first, int last, double gain) {
            gains_[first * posts + last] = gains_[last * posts + first] = gain;
        });
        peaks_.clear();
        for (int first = 0; first < posts; ++first) {
            for (int last = first + 2; last < posts; ++last) {
                const double gain = gains_[first * posts + last];
                const auto at = [&](int from, int to) {
                    return gains_[fence.wrapped(from) * posts + fence.wrapped(to)];
                };
                if (gain > 0 && gain >= std::max({at(first - 1, last), at(first + 1, last),
                                                  at(first, last - 1), at(first, last + 1)})) {
                    peaks_.push_back(survey.priced(grade, first, last, gain));
                }
            }
        }
        std::ranges::stable_sort(peaks_, std::greater{}, &Choice::profit);
        peaks_.resize(std::min<size_t>(peaks_.size(), options_.candidates));
        return peaks_;
    }

    // Precision that pays at once may be wasted once the pieces are cut, and the other way round.
    void regrade(Survey<Channels>& survey) {
        const Cut found = best_.cut;
        for (int grade = found.grade - 1; grade >= std::max(0, found.grade - 3); --grade)
            judge(survey.moved(found, grade));
        if (!survey.fence(found.grade).is_finest()) judge(survey.moved(found, found.grade + 1));
    }

    void judge(const Choice& choice) {
        if (choice.cut.span == 0 || std::ranges::find(judged_, choice.cut) != judged_.end()) return;
        judged_.push_back(choice.cut);
        const double profit = profit_with_pieces(choice, 0);
        if (profit > best_.profit) best_ = {choice.cut, profit};
    }

    // These two recurse, to a depth of kDeepestLookahead at most.
    double profit_with_pieces(const Choice& choice, int depth) {
        Ply& ply = plies_[depth];
        ply.survey.cut(choice.cut, ply.first, ply.second);
        const double first = greedy_profit(ply.first, depth + 1);
        return choice.profit + first + greedy_profit(ply.second, depth + 1);
    }

    double greedy_profit(Cell cell, int depth) {
        Survey<Channels>& survey = plies_[depth].survey;
        survey.start(sums_, options_, cell);
        const double whole = survey.leaf_profit();
        if (depth > std::min(options_.lookahead, kDeepestLookahead)) return whole;
        const Choice choice = greedy_cut(survey);
        if (choice.profit < -kBarrenBits * options_.bit_price - options_.cut_price / 2) return whole;
        return std::max(whole, profit_with_pieces(choice, depth));
    }

    const RowSums<Channels>& sums_;
    const SearchOptions& options_;
    std::array<Ply, kDeepestLookahead + 2> plies_;
    Choice best_;
    std::vector<Cut> judged_;
    std::vector<Choice> peaks_;
    std::vector<double> gains_;
};

}  // namespace planecut::image_coding
