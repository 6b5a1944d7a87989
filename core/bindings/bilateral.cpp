// Joint bilateral upsampling (Kopf et al. 2007): a value that is known on a grid over the picture, read at
// any point of a surface from just the cells that show the same surface.
#include "base/vec.hpp"
#include "common.hpp"

namespace planecut::bindings {
namespace {

constexpr double kReach = 5;          // In cells.
constexpr double kLeastCosine = 0.7;  // Between normals.
constexpr double kHighest = 1.5;      // Above or below the tangent plane, in cells.

struct Cell {
    Vec3 point, normal;  // Without a surface, the normal is zero.
    double value;
};

struct Query {
    Vec2 place;  // In cells, whose centres are at whole numbers.
    Vec3 point, normal;
    double cell_size;  // In the world, at the point.
};

// The weighted sum of the values, and that of the weights.
Vec2 sums_at(std::span<const Cell> cells, Vec2 size, const Query& query) {
    const Vec2 reach{kReach, kReach}, last = size - Vec2{1, 1};
    const Vec2 low = min(max({0, 0}, query.place - reach), size),
               high = min(max({-1, -1}, query.place + reach), last);
    const double per_height = 1 / (kHighest * query.cell_size);
    Vec2 sums{};
    for (auto row = static_cast<int>(std::ceil(low.y)); row <= high.y; ++row) {
        const Cell* across = &cells[row * static_cast<size_t>(size.x)];
        for (auto column = static_cast<int>(std::ceil(low.x)); column <= high.x; ++column) {
            const Cell& cell = across[column];
            const Vec2 step = Vec2{1.0 * column, 1.0 * row} - query.place;
            const double near = greater(0.0, 1 - dot(step, step) * (1 / (kReach * kReach)));
            const double alike =
                greater(0.0, dot(cell.normal, query.normal) - kLeastCosine) * (1 / (1 - kLeastCosine));
            const double level =
                greater(0.0, 1 - std::abs(dot(cell.point - query.point, query.normal)) * per_height);
            sums = sums + Vec2{cell.value, 1} * (near * near * alike * level);
        }
    }
    return sums;
}

nb::object sums(const Array<double, -1, -1, 7>& cells, const Array<double, -1, 9>& queries) {
    const Vec2 size{static_cast<double>(cells.shape(1)), static_cast<double>(cells.shape(0))};
    std::vector<Vec2> found(queries.shape(0));
    run_job(1, [&](Job& job) {
        job.for_each("shading", found.size(), 4096, [&](size_t item) {
            found[item] = sums_at(items_of<Cell>(cells), size, items_of<Query>(queries)[item]);
        });
    });
    return to_numpy<double>(std::move(found));
}

}  // namespace

NB_MODULE(bilateral, module) { module.def("sums", sums); }

}  // namespace planecut::bindings
