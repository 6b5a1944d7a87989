// Many convex cells as two arrays.
#pragma once

#include "common.hpp"
#include "geometry/cell.hpp"

namespace planecut::bindings {

using namespace geometry;

using Points = Array<double, -1, 2>;
using Offsets = Array<int64_t, -1>;

// The corners and offsets of two pieces for each cell, which `cut(number, cell, first, second)` appends to.
template <class Cutter>
nb::tuple pieces_of(const Points& points, const Offsets& offsets, const Cutter& cut) {
    Corners corners, second;
    std::vector<int64_t> ends{0};
    {
        const nb::gil_scoped_release unlocked;
        for (size_t cell = 0; cell + 1 < offsets.size(); ++cell) {
            second.clear();
            cut(cell, run_of<Vec2>(points, offsets, cell), corners, second);
            ends.push_back(corners.size());
            corners.insert(corners.end(), second.begin(), second.end());
            ends.push_back(corners.size());
        }
    }
    return nb::make_tuple(to_numpy<double>(std::move(corners)), to_numpy<int64_t>(std::move(ends)));
}

}  // namespace planecut::bindings
