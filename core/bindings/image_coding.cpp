#include "cells.hpp"
#include "image_coding/cut_search.hpp"

namespace planecut::bindings {
namespace {

using namespace image_coding;

using Table = Array<double, -1, -1, -1>;

nb::object count_posts(const Points& points, const Offsets& offsets, const Array<int32_t, -1>& grades) {
    std::vector<int64_t> counts(grades.size());
    {
        const nb::gil_scoped_release unlocked;
        Fence fence;
        for (size_t cell = 0; cell < counts.size(); ++cell) {
            fence.build(run_of<Vec2>(points, offsets, cell), grades(cell));
            counts[cell] = fence.size();
        }
    }
    return to_numpy<int64_t>(std::move(counts));
}

// Also gives each cut's two ends. A cut that does not divide its cell gives pieces without corners.
nb::tuple cut_at_posts(const Points& points, const Offsets& offsets, const Array<int32_t, -1, 3>& cuts) {
    std::vector<std::array<Vec2, 2>> chords(cuts.shape(0));
    Fence fence;
    auto pieces = pieces_of(points, offsets, [&](size_t number, Cell cell, Corners& first, Corners& second) {
        const auto [grade, start, span] = items_of<Cut>(cuts)[number];
        fence.build(cell, grade);
        if (start >= fence.size() || span >= fence.size()) return;
        const int end = fence.wrapped(start + span);
        if (!fence.divides(std::min(start, end), std::max(start, end))) return;
        chords[number] = {fence.point(start), fence.point(end)};
        fence.cut(cell, start, end, first, second);
    });
    return nb::make_tuple(pieces, to_numpy<double>(std::move(chords)));
}

template <int Channels>
nb::tuple search(const Table& colors, const Table& moments, const Points& points, const Offsets& offsets,
                 const SearchOptions& options, int threads) {
    using Color = typename RowSums<Channels>::Color;
    const RowSums<Channels> sums(items_of<Color>(colors).data(), items_of<Color>(moments).data(),
                                 colors.shape(1));
    std::vector<Cut> cuts(offsets.size() - 1);
    std::vector<double> profits(cuts.size());
    run_job(threads, [&](Job& job) {
        PerThread<CutSearch<Channels>> searches(job, sums, options);
        job.run("cutting", cuts.size(), 1, [&](const Job::Chunk& chunk) {
            const Choice choice = searches[chunk].best_cut(run_of<Vec2>(points, offsets, chunk.begin));
            cuts[chunk.begin] = choice.cut;
            profits[chunk.begin] = choice.profit;
        });
    });
    return nb::make_tuple(to_numpy<int32_t>(std::move(cuts)), to_numpy<double>(std::move(profits)));
}

nb::tuple best_cuts(const Table& colors, const Table& moments, const Points& points, const Offsets& offsets,
                    const SearchOptions& options, int threads) {
    constexpr std::array kSearches{&search<1>, &search<2>, &search<3>, &search<4>};
    return kSearches.at(colors.shape(2) - 1)(colors, moments, points, offsets, options, threads);
}

}  // namespace

NB_MODULE(image_coding, module) {
    nb::class_<SearchOptions>(module, "SearchOptions")
        .def(nb::init<double, double, double, bool, int, int>(), nb::kw_only(), "bit_price"_a, "cut_price"_a,
             "step"_a, "slopes"_a, "candidates"_a, "lookahead"_a);
    module.def("count_posts", &count_posts);
    module.def("cut_at_posts", &cut_at_posts);
    module.def("best_cuts", &best_cuts);
    module.attr("GRADES") = kGrades;
    module.attr("SAMPLE") = nb::make_tuple(kSample.x, kSample.y);
}

}  // namespace planecut::bindings
