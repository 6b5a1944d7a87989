#include <string>

#include "common.hpp"
#include "screen/overlaps.hpp"
#include "screen/path_text.hpp"
#include "screen/proximity.hpp"
#include "screen/ring_merger.hpp"

namespace planecut::bindings {
namespace {

// Rings merge in batches that fit the cache. Their outlines then merge once more.
constexpr size_t kBatch = 8192;

nb::tuple to_tuple(Rings rings) {
    return nb::make_tuple(to_numpy<double>(std::move(rings.points)),
                          to_numpy<int64_t>(std::move(rings.offsets)),
                          to_numpy<int32_t>(std::move(rings.labels)));
}

nb::tuple merge(const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
                const Array<int32_t, -1>& labels, double crack, int threads) {
    const RingsView rings{items_of<Vec2>(points), items_of<int64_t>(offsets), items_of<int32_t>(labels)};
    auto [regions, outline] = run_job(threads, [&](Job& job) {
        const double straight = crack / 64;  // Leaving vertices out must not open a crack again.
        PerThread<RingMerger> mergers(job, job, crack, straight);
        std::vector<Rings> merged(Job::chunk_count(rings.size(), kBatch)), outlines(merged.size());
        job.run("merging", rings.size(), kBatch, [&](const Job::Chunk& batch) {
            RingMerger& merger = mergers[batch];
            merger.load(rings.slice(batch.begin, batch.end));
            merger.trace_regions(merged[batch.number]);
            merger.trace_outline(0, outlines[batch.number]);
        });
        Rings whole = concatenated(job, outlines);
        if (outlines.size() > 1) {
            RingMerger merger(job, crack, straight);
            merger.load(whole.view());
            whole.clear();
            merger.trace_outline(0, whole);
        }
        return std::pair(concatenated(job, merged), std::move(whole));
    });
    return nb::make_tuple(to_tuple(std::move(regions)), to_tuple(std::move(outline)));
}

nb::object near(const Array<double, -1, 2>& line_points, const Array<int64_t, -1>& line_offsets,
                const Array<int32_t, -1>& line_labels, const Array<double, -1, 2>& points,
                const Array<int64_t, -1>& offsets, const Array<int32_t, -1>& labels, double distance,
                int threads) {
    const RingsView lines{items_of<Vec2>(line_points), items_of<int64_t>(line_offsets),
                          items_of<int32_t>(line_labels)};
    const RingsView rings{items_of<Vec2>(points), items_of<int64_t>(offsets), items_of<int32_t>(labels)};
    return to_numpy<int32_t>(
        run_job(threads, [&](Job& job) { return regions_near(job, lines, rings, distance); }));
}

nb::tuple overlaps(const Array<double, -1, 2, 2>& segments, const Array<int32_t, -1>& shapes,
                   const Array<double, -1>& radii, int32_t rows, int threads) {
    const StackedShapes stack{items_of<std::array<Vec2, 2>>(segments), items_of<int32_t>(shapes),
                              items_of<double>(radii)};
    Overlaps found = run_job(threads, [&](Job& job) { return direct_overlaps(job, stack, rows); });
    return nb::make_tuple(to_numpy<int32_t>(std::move(found.pairs)),
                          to_numpy<double>(std::move(found.areas)));
}

nb::list text(const Array<double, -1, 2>& points, const Array<int64_t, -1>& offsets,
              const Array<int64_t, -1>& order, const Array<int64_t, -1>& groups,
              const Array<bool, -1>& closed, bool relative, int decimals, int threads) {
    std::vector<std::string> texts(groups.size() - 1);
    run_job(threads, [&](Job& job) {
        PerThread<PathText> writers(job, relative, decimals);
        job.run("writing", texts.size(), 1 + texts.size() / 256, [&](const Job::Chunk& chunk) {
            PathText& writer = writers[chunk];
            for (size_t group = chunk.begin; group < chunk.end; ++group) {
                for (int64_t place = groups(group); place < groups(group + 1); ++place) {
                    const int64_t path = order(place);
                    writer.add(run_of<Vec2>(points, offsets, path), closed(path));
                }
                texts[group] = writer.take();
            }
        });
    });
    return to_bytes(texts);
}

}  // namespace

NB_MODULE(paths, module) {
    module.def("merge", &merge);
    module.def("near", &near);
    module.def("overlaps", &overlaps);
    module.def("text", &text);
}

}  // namespace planecut::bindings
