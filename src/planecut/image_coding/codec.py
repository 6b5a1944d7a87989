"""Encoding an image as a BSP tree, and decoding it."""

import math
from functools import cached_property
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Bytes, Floats, as_floats, as_whole
from planecut.base.jobs import thread_count
from planecut.display_list.items import Fills
from planecut.display_list.paints import SolidPaint
from planecut.drawing import Drawing
from planecut.errors import InputError
from planecut.geometry.paths import Paths
from planecut.image_coding import container
from planecut.image_coding.fitting import Budget, fit
from planecut.image_coding.painter import Painter
from planecut.image_coding.pixels import as_pixels, has_alpha, premultiplied, straight, to_opponent
from planecut.image_coding.smoothing import NO_WEIGHTS, best_weights
from planecut.image_coding.tree import Size

if TYPE_CHECKING:
    from PIL.Image import Image

# An image is shrunk to about a megapixel, or to this many pixels a cell: more would mostly cost time.
_SHRINK_ABOVE = 1 << 20
_PIXELS_PER_CELL = 256
_AMPLE = 1 << 40  # A budget that no image uses up.


def encode_image(
    image: "ArrayLike | Image",
    max_bytes: int | None = None,
    *,
    max_cells: int | None = None,
    degree: Literal[0, 1] = 1,
    threads: int | None = None,
) -> bytes:
    """Cut an image into convex cells, for the least squared error within a budget.

    The error is taken over all channels, with colours premultiplied by alpha, so hidden colours are free. An
    image above 2.3 megapixels may be fitted on a coarser grid, of about a megapixel or 256 pixels a cell,
    whichever is more. The encoder needs about 50 bytes for each channel of each pixel of its grid.

    Args:
        image: (height, width) or (height, width, channels) for grey, grey with alpha, RGB or RGBA; or a
            Pillow image. Floats run to 1, uint16 to 65535 and other integers to 255.
        max_bytes: the result's whole length. With no budget at all, a quarter of a bit for each pixel, kept
            between 512 and 32,768 bytes.
        max_cells: the number of cells. Both budgets may be given.
        degree: 0 gives every cell one colour; 1 lets a cell have a linear gradient.
        threads: by default, the cores that the process may use.
    """
    pixels = as_pixels(image)
    height, width, channels = pixels.shape
    if not isinstance(degree, Real) or degree not in (0, 1):
        raise InputError(f"degree must be 0 (flat cells) or 1 (gradients), not {degree!r}")
    budget = _budget_of(max_bytes, max_cells, width * height, channels)
    enough = max(_SHRINK_ABOVE, budget.likely_cells * _PIXELS_PER_CELL)
    shrink = min(max(1, round(math.sqrt(width * height / enough))), 255)

    values = _shrunk(pixels, container.grid_of((width, height), shrink))
    mean = tuple(
        container.nearest_mean(float(values[..., c].mean(dtype=np.float64))) for c in range(channels)
    )
    tree, nodes, step = fit(to_opponent(values - np.array(mean)), budget, degree == 1, thread_count(threads))
    header = container.Header((width, height), shrink, step, NO_WEIGHTS, mean)
    if shrink == 1 and degree == 1:
        planes, widths = Painter(header, tree, nodes).planes(0, height)
        header = header._replace(
            weights=best_weights(zip(planes, values.transpose(2, 0, 1), strict=True), widths)
        )
    return container.pack(header, tree, nodes)


def decode_image(data: bytes, size: tuple[int, int] | None = None) -> Bytes:
    """The pixels of a coded image, the same on every machine.

    Args:
        data: what `encode_image` returned. If it is damaged or too large, no pixel is made.
        size: (width, height); by default the original's.

    Returns:
        uint8, (height, width) if grey and else (height, width, channels), with straight alpha.
    """
    return CodedImage(data).pixels(size)


class CodedImage:
    """What `encode_image` returned, checked and opened.

    Args:
        data: those bytes, or the contents of a .bspi file.
    """

    def __init__(self, data: bytes) -> None:
        if not isinstance(data, bytes | bytearray | memoryview):
            raise InputError(f"a coded image must be bytes, not {type(data).__name__}")
        self._header, self._tree, self._nodes = container.unpack(bytes(data))

    @property
    def size(self) -> tuple[int, int]:
        """The original's width and height."""
        return self._header.size

    @property
    def channels(self) -> int:
        """1 for grey, 2 for grey with alpha, 3 for RGB and 4 for RGBA."""
        return len(self._header.mean)

    @property
    def cell_count(self) -> int:
        """How many cells there are."""
        return (len(self._tree) + 1) // 2

    @property
    def cells(self) -> list[Floats]:
        """The corners of each, as (k, 2) in the original's pixels."""
        return self._leaves(self.size).tolist()

    @property
    def colors(self) -> Floats:
        """(n, 4): each cell's mean RGBA, in 0..1."""
        colors = straight(self._painter.means[~self._tree.is_cut]) / 255
        rgb = colors[:, :3] if self.channels > 2 else colors[:, [0, 0, 0]]
        return np.column_stack([rgb, colors[:, -1] if has_alpha(self.channels) else np.ones(len(rgb))])

    def pixels(self, size: tuple[int, int] | None = None) -> Bytes:
        """As `decode_image`: at `size`, a width and height, or else at the image's own."""
        size = self._checked(size)
        own = size == self._tree.size
        pixels = self._painter.smooth_pixels(self._header.weights) if own else self._painter.pixels(size)
        return pixels[..., 0] if self.channels == 1 else pixels

    def drawing(self, size: tuple[int, int] | None = None) -> Drawing:
        """The cells in their mean colours, to save as SVG or PDF. `size` is that of `pixels`."""
        size, colors = self._checked(size), self.colors
        seen = np.flatnonzero(colors[:, 3])
        fills = Fills(
            self._leaves(size).take(seen), SolidPaint(colors[seen]), np.zeros(len(seen), np.int32), ("cells",)
        )
        return Drawing(size, [fills] if len(seen) else [])

    def __repr__(self) -> str:
        return f"<CodedImage: {self.size[0]} x {self.size[1]}, {self.cell_count:,} cells>"

    @cached_property
    def _painter(self) -> Painter:
        return Painter(self._header, self._tree, self._nodes)

    def _leaves(self, size: Size) -> Paths:
        leaves = self._tree.cells.take(np.flatnonzero(~self._tree.is_cut))
        return Paths(leaves.points * np.divide(size, self._tree.size), leaves.offsets)

    def _checked(self, size: Any) -> Size:
        if size is None:
            return self.size
        if as_floats(size, "size").shape != (2,):
            raise InputError(f"size must be (width, height), not {size!r}")
        checked = as_whole(size[0], "the width"), as_whole(size[1], "the height")
        container.check_size(checked)
        return checked


def _budget_of(max_bytes: int | None, max_cells: int | None, pixels: int, channels: int) -> Budget:
    if max_bytes is None and max_cells is None:
        max_bytes = min(max(pixels // 32, 512), 32_768)
    header = container.header_length(channels)
    return Budget(
        math.inf if max_bytes is None else min(as_whole(max_bytes, "max_bytes", header + 1), _AMPLE) - header,
        math.inf if max_cells is None else min(as_whole(max_cells, "max_cells"), _AMPLE),
    )


def _shrunk(pixels: Bytes, size: Size) -> NDArray[np.float32]:
    """Premultiplied."""
    from PIL import Image

    if size == pixels.shape[1::-1]:
        return premultiplied(pixels)
    planes = []
    for channel in range(pixels.shape[2]):
        plane = pixels[..., channel].astype(np.float32)
        if has_alpha(pixels.shape[2]) and channel + 1 < pixels.shape[2]:
            plane *= pixels[..., -1] / np.float32(255)
        planes.append(np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BOX)))
    return np.dstack(planes)
