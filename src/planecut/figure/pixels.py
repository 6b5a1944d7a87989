"""Images of any method on a figure's page."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bytes, Ints
from planecut.base.colors import as_color
from planecut.display_list.items import DisplayList, Item
from planecut.image import GBuffer, Image, Painted, blank, blend_into
from planecut.options.settings import Settings
from planecut.writers.canvas import rasterize


def on_page(
    images: Sequence[Image],
    corners: Sequence[Ints],
    size: tuple[int, int],
    layers: Callable[[], Sequence[list[Item]]],
    settings: Settings,
    has_background: bool = False,
) -> Image:
    """The buffers move with the colours, and know only of the models. Each numbers its own faces.

    Args:
        layers: gives what lies under the first image, between each two, and over the last.
        has_background: whether the images are on the page's background already.
    """

    def overlap(view: NDArray[Any], page: NDArray[Any], corner: Ints) -> tuple[NDArray[Any], NDArray[Any]]:
        low = np.maximum(corner, 0)
        high = np.maximum(np.minimum(corner + view.shape[1::-1], size), low)
        (left, top), (right, bottom) = low - corner, high - corner
        return view[top:bottom, left:right], page[low[1] : high[1], low[0] : high[0]]

    def paint() -> Painted:
        background = settings["background"]
        rgba = blank(size, np.zeros(4) if background is None else as_color(background))
        for number, items in enumerate(layers()):
            if items:
                _paint_over(rasterize(DisplayList(size, items), size, settings["threads"]), rgba)
            if number < len(images):
                view, part = overlap(images[number].rgba, rgba, corners[number])
                if has_background:
                    part[:] = view
                else:
                    _paint_over(view, part)
        return Painted(rgba, {name: count for name, count in images[0].stats.items() if name != "seconds"})

    def gathered(name: str, empty: float) -> NDArray[Any]:
        first = getattr(images[0], name)
        page = np.full((*size[::-1], *first.shape[2:]), empty, first.dtype)
        for image, corner in zip(images, corners, strict=True):
            hits = overlap(image.faces, page, corner)[0] >= 0
            view, part = overlap(getattr(image, name), page, corner)
            part[hits] = view[hits]
        return page

    def trace() -> GBuffer:
        return GBuffer(gathered("faces", -1), gathered("depth", np.inf), lambda: gathered("normals", 0))

    return Image(images[0].scene, images[0].camera, images[0].method, paint, trace, size)


def _paint_over(ink: Bytes, rgba: Bytes) -> None:
    is_whole = (ink[..., 3] == 255) | (rgba[..., 3] == 0)
    np.copyto(rgba, ink, where=is_whole[..., None])
    rows, columns = np.nonzero(~is_whole & (ink[..., 3] > 0))
    blend_into(rgba, rows, columns, ink[rows, columns] / 255)
