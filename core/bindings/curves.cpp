#include <algorithm>
#include <array>
#include <string>

#include "common.hpp"
#include "screen/borders.hpp"
#include "screen/crowds.hpp"
#include "screen/path_text.hpp"
#include "screen/ring_merger.hpp"

namespace planecut::bindings {
namespace {

// In Python, a step is a verb and a row of these.
struct StepRow {
    Vec2 first, second, end;
    double sweep;
};

nb::tuple to_tuple(StepPaths paths) {
    std::vector<uint8_t> verbs;
    std::vector<StepRow> rows;
    for (const Step& step : paths.steps) {
        verbs.push_back(static_cast<uint8_t>(step.verb));
        rows.push_back({step.first, step.second, step.end, step.sweep});
    }
    return nb::make_tuple(to_numpy<uint8_t>(std::move(verbs)), to_numpy<double>(std::move(rows)),
                          to_numpy<int64_t>(std::move(paths.offsets)));
}

nb::tuple fit_lines(const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
                    const Array<double, -1>& tolerances) {
    return to_tuple(run_job(1, [&](Job& job) {
        StepPaths paths;
        CurveFitter fitter;
        std::vector<Vec2> line;
        job.for_each("fitting curves", tolerances.size(), 256, [&](size_t path) {
            const auto given = run_of<Vec2>(points, offsets, path);
            line.assign(given.begin(), given.end());
            if (tolerances(path) > 0 && line.size() > 3 && line[0] == line.back()) {
                line.pop_back();
                std::ranges::rotate(line, line.begin() + static_cast<ptrdiff_t>(sharpest_corner(line)));
                line.push_back(line[0]);
            }
            if (line.size() == 1) line.push_back(line[0]);
            paths.steps.push_back({Verb::kMove, line[0]});
            fitter.fit(line, tolerances(path), paths.steps);
            paths.close();
        });
        return paths;
    }));
}

// The outline's rings come last, with the label of the last tolerance.
nb::tuple fit_regions(const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
                      const Array<int32_t, -1>& labels, const Array<double, -1>& tolerances, double crack,
                      int threads) {
    Rings rings;
    StepPaths paths = run_job(threads, [&](Job& job) {
        RingMerger merger(job, crack, RingMerger::kKeepJunctions);
        merger.load({items_of<Vec2>(points), items_of<int64_t>(offsets), items_of<int32_t>(labels)});
        merger.trace_regions(rings);
        merger.trace_outline(static_cast<int32_t>(tolerances.size()) - 1, rings);
        return fitted_rings(job, rings.view(), items_of<double>(tolerances));
    });
    return nb::make_tuple(to_tuple(std::move(paths)), to_numpy<int32_t>(std::move(rings.labels)));
}

nb::list text(const Array<uint8_t, -1>& verbs, const Array<double, -1, 7>& rows,
              const Array<int64_t, -1>& offsets, const Array<int64_t, -1>& order,
              const Array<int64_t, -1>& groups, const Array<bool, -1>& closed, bool relative, int decimals) {
    std::vector<std::string> texts(groups.size() - 1);
    run_job(1, [&](Job& job) {
        PathText writer(relative, decimals);
        std::vector<Step> steps;
        job.for_each("writing", texts.size(), 256, [&](size_t group) {
            for (int64_t place = groups(group); place < groups(group + 1); ++place) {
                const int64_t path = order(place);
                steps.clear();
                for (int64_t i = offsets(path); i < offsets(path + 1); ++i) {
                    const StepRow& row = items_of<StepRow>(rows)[i];
                    steps.push_back({static_cast<Verb>(verbs(i)), row.end, row.first, row.second, row.sweep});
                }
                writer.add_steps(steps, closed(path));
            }
            texts[group] = writer.take();
        });
    });
    return to_bytes(texts);
}

nb::object hidden(const Array<double, -1, 6>& footprints, double width, double height) {
    return to_numpy<uint8_t>(run_job(1, [&](Job& job) {
        return hidden_footprints(job, items_of<Footprint>(footprints), {width, height});
    }));
}

nb::object lone(const Array<double, -1, 7>& capsules) {
    return to_numpy<uint8_t>(
        run_job(1, [&](Job& job) { return lone_balls(job, items_of<Capsule>(capsules)); }));
}

}  // namespace

NB_MODULE(curves, module) {
    module.def("fit_lines", &fit_lines);
    module.def("fit_regions", &fit_regions);
    module.def("text", &text);
    module.def("hidden", &hidden);
    module.def("lone", &lone);
}

}  // namespace planecut::bindings
