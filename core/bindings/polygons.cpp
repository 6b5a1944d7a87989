#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>

#include <bit>

#include "base/precision.hpp"
#include "base/prefetch.hpp"
#include "base/tolerances.hpp"
#include "base/vec.hpp"
#include "cells.hpp"
#include "geometry/delaunay.hpp"
#include "geometry/monotone.hpp"
#include "screen/line.hpp"

namespace planecut::bindings {
namespace {

// The mean corner and the unit normal of chosen polygons.
nb::tuple frames(const Array<double, -1, 3>& positions, const Array<int32_t, -1>& corners,
                 const Array<int64_t, -1>& offsets, const Array<int32_t, -1>& faces, int threads) {
    const auto vertices = items_of<Vec3>(positions);
    Buffer<Vec3> centres(faces.size()), normals(faces.size());
    run_job(threads, [&](Job& job) {
        job.for_each("shading", faces.size(), 8192, [&](size_t item) {
            const auto corners_of = [&](size_t later) { return corners.data() + offsets(faces(later)); };
            prefetch_ahead(
                item, faces.size(), [&](size_t later) { return addresses(offsets(faces(later))); },
                [&](size_t later) { return addresses(*corners_of(later)); },
                [&](size_t later) {
                    const int32_t* own = corners_of(later);
                    return addresses(vertices[own[0]], vertices[own[1]], vertices[own[2]]);
                });
            const int64_t begin = offsets(faces(item)), end = offsets(faces(item) + 1);
            const Vec3& anchor = vertices[corners(begin)];
            Vec3 sum{}, area{}, last{};
            for (int64_t corner = begin + 1; corner < end; ++corner) {
                const Vec3 next = vertices[corners(corner)] - anchor;
                sum = sum + next;
                area = area + cross(last, next);
                last = next;
            }
            const double norm = length(area);
            centres[item] = anchor + sum * (1 / static_cast<double>(end - begin));
            normals[item] = norm > 0 ? area * (1 / norm) : area;
        });
    });
    return nb::make_tuple(to_numpy<double>(std::move(centres)), to_numpy<double>(std::move(normals)));
}

nb::object precision(const Array<double, -1, 3>& vertices, const Array<int32_t, -1>& corners,
                     const Array<int64_t, -1>& offsets, std::optional<std::array<double, 3>> shift,
                     int threads) {
    return to_numpy<double>(run_job(threads, [&](Job& job) {
        return measure_precision(job, items_of<Vec3>(vertices), items_of<int32_t>(corners),
                                 items_of<int64_t>(offsets),
                                 shift ? std::optional(std::bit_cast<Vec3>(*shift)) : std::nullopt);
    }));
}

nb::tuple cut_by_lines(const Points& points, const Offsets& offsets, const Array<double, -1, 3>& lines) {
    return pieces_of(points, offsets, [&](size_t number, Cell cell, Corners& below, Corners& above) {
        cut_by_line(cell, items_of<HesseLine>(lines)[number], below, above);
    });
}

nb::object swept(const Array<double, -1, 2>& points, const Array<int64_t, -1>& ends) {
    return to_numpy<int64_t>(run_job(
        1, [&](Job& job) { return swept_triangles(job, items_of<Vec2>(points), items_of<int64_t>(ends)); }));
}

nb::object delaunay(const Array<double, -1, 2>& points, const Array<int64_t, -1, 3>& triangles) {
    return to_numpy<int64_t>(run_job(1, [&](Job& job) {
        return flipped_to_delaunay(job, items_of<Vec2>(points), items_of<std::array<int64_t, 3>>(triangles));
    }));
}

}  // namespace

NB_MODULE(polygons, module) {
    // Python need not free everything at exit, and users should not hear of it. This holds for all the
    // modules.
    nb::set_leak_warnings(false);
    module.def("frames", &frames);
    module.def("precision", &precision, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
    module.def("swept", &swept);
    module.def("delaunay", &delaunay);
    module.def("cut_by_lines", &cut_by_lines);
    module.attr("GRID_REACH") = kGridReach;
    module.attr("UNKNOWN_ERROR") = tolerance::kUnknownError;
    module.attr("SLACK_OF_FACE") = tolerance::kSlackOfFace;
    module.attr("DOUBLE_ERROR") = tolerance::kDoubleError;
    module.attr("ROUNDING") = tolerance::kRounding;
}

}  // namespace planecut::bindings
