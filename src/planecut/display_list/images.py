"""The paint that fills regions with images. Their pixels are made when the size on paper is known."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bytes, Floats, Indices
from planecut.geometry.paths import Paths


class PlacedImage(NamedTuple):
    pixels: Bytes
    """(height, width, 4) straight RGBA."""
    matrix: Floats
    """(2, 3): from (column, row, 1), counted from the image's top left corner, to the picture."""


class ImageSource(Protocol):
    """The colours of one region of the picture, which go on a little past its edge."""

    @property
    def bounds(self) -> Floats:
        """(2, 2): the region's low and high corner."""

    def own_pixels(self, margin: float, samples: float) -> PlacedImage | None:
        """The original pixels, to `margin` past the region, if they serve as well as so many samples."""

    def sampled(self, box: Floats, size: tuple[int, int], margin: float, threads: int | None) -> Bytes:
        """(height, width, 4): means over the cells of a grid between the (2, 2) corners of a box."""


class ImagePaint(NamedTuple):
    """The paint that gives each region an image.

    Attributes:
        sources: what makes each image.
        images: each ring's place in `sources`. The rings of one image belong to one part.
        colors: (n, 4): the mean under each ring, for formats without images.
        outline: what to cut it to, if not its rings. It runs a pixel past them, to close seams with other
            fills.
        scale, offset: take the sources' coordinates to the picture's.
        has_edges: whether contours lie within the images, which are then compressed less.
    """

    sources: Sequence[ImageSource]
    images: Indices
    colors: Floats
    outline: Paths | None = None
    scale: float = 1.0
    offset: tuple[float, float] = (0.0, 0.0)
    has_edges: bool = False

    def take(self, rings: NDArray[np.integer[Any]]) -> "ImagePaint":
        return self._replace(images=self.images[rings], colors=self.colors[rings])

    def transformed(self, scale: float, shift: Floats) -> "ImagePaint":
        x, y = np.multiply(self.offset, scale) + shift
        outline = self.outline and Paths(self.outline.points * scale + shift, self.outline.offsets)
        return self._replace(outline=outline, scale=self.scale * scale, offset=(x, y))

    def bounds(self, image: int) -> Floats:
        return np.asarray(self.sources[image].bounds * self.scale + self.offset)

    def own_pixels(self, image: int, margin: float, samples: float) -> PlacedImage | None:
        """As a source gives them, but in the picture's coordinates."""
        found = self.sources[image].own_pixels(margin / self.scale, samples)
        if found is None:
            return None
        return found._replace(matrix=found.matrix * self.scale + np.outer(self.offset, (0, 0, 1)))

    def sampled(
        self, image: int, box: Floats, size: tuple[int, int], margin: float, threads: int | None
    ) -> Bytes:
        return self.sources[image].sampled(
            (box - self.offset) / self.scale, size, margin / self.scale, threads
        )
