// A planecut.Camera as the core takes it.
#pragma once

#include <nanobind/stl/array.h>

#include "common.hpp"
#include "visibility/grid_projection.hpp"

namespace planecut::bindings {

inline Camera camera_of(nb::handle camera) {
    Attributes arrays;
    const auto axes = arrays.read<Vec3, double>(camera, "axes");
    const auto [x, y, z] = nb::cast<std::array<double, 3>>(camera.attr("eye"));
    const auto [width, height] = nb::cast<std::array<double, 2>>(camera.attr("size"));
    return {{x, y, z},
            {axes[0], axes[1], axes[2]},
            nb::cast<double>(camera.attr("focal_length")),
            {width, height},
            nb::cast<bool>(camera.attr("is_orthographic"))};
}

}  // namespace planecut::bindings
