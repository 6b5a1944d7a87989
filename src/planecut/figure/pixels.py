"""An image of any method on a figure's page."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.base.colors import as_color
from planecut.display_list.items import DisplayList, Item
from planecut.figure.layout import Layout
from planecut.image import GBuffer, Image, Painted, blank, blend_into
from planecut.options.settings import Settings
from planecut.writers.canvas import rasterize


def on_page(image: Image, layout: Layout, overlay: Callable[[], list[Item]], settings: Settings) -> Image:
    """The buffers move with the colours, and know only of the model."""
    shape = layout.size[::-1]

    def pasted(view: NDArray[Any], page: NDArray[Any]) -> NDArray[Any]:
        low = np.maximum(layout.offset, 0)
        high = np.maximum(np.minimum(layout.offset + image.camera.size, layout.size), low)
        (left, top), (right, bottom) = low - layout.offset, high - layout.offset
        page[low[1] : high[1], low[0] : high[0]] = view[top:bottom, left:right]
        return page

    def paint() -> Painted:
        background = settings["background"]
        rgba = pasted(
            image.rgba, blank(layout.size, np.zeros(4) if background is None else as_color(background))
        )
        ink = rasterize(DisplayList(layout.size, overlay()), layout.size, settings["threads"])
        rows, columns = np.nonzero(ink[..., 3])
        blend_into(rgba, rows, columns, ink[rows, columns] / 255)
        return Painted(rgba, {name: count for name, count in image.stats.items() if name != "seconds"})

    def trace() -> GBuffer:
        return GBuffer(
            pasted(image.faces, np.full(shape, -1, image.faces.dtype)),
            pasted(image.depth, np.full(shape, np.inf, image.depth.dtype)),
            lambda: pasted(image.normals, np.zeros((*shape, 3), image.normals.dtype)),
        )

    return Image(image.scene, image.camera, image.method, paint, trace, layout.size)
