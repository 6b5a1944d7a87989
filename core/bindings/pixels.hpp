// A (height, width, 4) array as a canvas.
#pragma once

#include "common.hpp"
#include "raster/canvas.hpp"

namespace planecut::bindings {

template <class Channel>
using Pixels = Output<Channel, -1, -1, 4>;

template <class Pixel, class Channel>
raster::Canvas<Pixel> canvas_of(const Pixels<Channel>& pixels) {
    return {slots_of<Pixel>(pixels), static_cast<int>(pixels.shape(1)), static_cast<int>(pixels.shape(0))};
}

}  // namespace planecut::bindings
