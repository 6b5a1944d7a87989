"""Lines and points in space. Faces hide them; they hide nothing, and win over a face that they lie on."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut.arguments import as_list, as_name
from planecut.arrays import (
    Floats,
    Ints,
    as_points,
    as_positive,
    frozen,
    joined,
    offsets_of,
    segments_along,
    split_runs,
)
from planecut.errors import InputError
from planecut.scene.colors import INK_COLOR, Colors, colors_for
from planecut.scene.mesh import as_offsets
from planecut.scene.transforms import Transformable


class Lines(Transformable):
    """Polylines.

    Args:
        polylines: a list of (k, 3) arrays, or one such array.
        colors: one colour, or one for each polyline.
        name: the part that they belong to.
        width: of the stroke, in pixels.
        offsets: if given, `polylines` is (n, 3), and line i is `polylines[offsets[i]:offsets[i + 1]]`.
    """

    def __init__(
        self,
        polylines: Iterable[ArrayLike],
        colors: Colors | None = None,
        name: str | None = None,
        *,
        width: float = 1.5,
        offsets: ArrayLike | None = None,
    ) -> None:
        if offsets is None:
            self.vertices, bounds = _flatten(polylines)
        else:
            flat: Any = polylines
            self.vertices, bounds = as_points(flat, "polylines"), as_offsets(offsets)
            if bounds[-1] != len(self.vertices):
                raise InputError(f"offsets must run from 0 to the number of points, {len(self.vertices)}")
        if (short := np.diff(bounds) < 2).any():
            number = int(np.argmax(short))
            raise InputError(f"polylines[{number}] has {np.diff(bounds)[number]} points, but needs 2 or more")
        self.offsets = frozen(bounds)
        self.colors = colors_for(INK_COLOR if colors is None else colors, len(bounds) - 1, "polylines")
        self.name = as_name(name)
        self.width = as_positive(width, "width")

    @property
    def polylines(self) -> list[Floats]:
        return split_runs(self.vertices, self.offsets)

    def __repr__(self) -> str:
        return f"<Lines: {len(self.offsets) - 1:,} polylines>"


def segments_of(given: Sequence[Lines]) -> tuple[Floats, Ints]:
    """(n, 2, 3): the straight pieces of all polylines, and the number of each one's polyline."""
    vertices = joined((lines.vertices for lines in given), np.empty((0, 3)))
    sizes = joined((np.diff(lines.offsets) for lines in given), np.empty(0, np.int64))
    return segments_along(vertices, offsets_of(sizes))


def _flatten(polylines: Any) -> tuple[Floats, Ints]:
    if isinstance(polylines, np.ndarray) and polylines.ndim == 3:
        count, size, width = polylines.shape
        return as_points(polylines.reshape(count * size, width), "polylines"), np.arange(count + 1) * size
    given = as_list(polylines, "polylines", "(k, 3) arrays")
    if given and np.iterable(given[0]) and np.isscalar(next(iter(given[0]), None)):
        given = [given]
    checked = [as_points(line, f"polylines[{number}]") for number, line in enumerate(given)]
    return frozen(joined(checked, np.empty((0, 3)))), offsets_of([len(line) for line in checked])


class Points(Transformable):
    """Dots, each drawn whole when its centre is visible.

    Args:
        xyz: (n, 3) positions.
        colors: one colour, or one for each point.
        name: the part that they belong to.
        size: a dot's diameter, in pixels.
    """

    def __init__(
        self, xyz: ArrayLike, colors: Colors | None = None, name: str | None = None, *, size: float = 4.0
    ) -> None:
        self.vertices = as_points(xyz, "xyz")
        self.colors = colors_for(INK_COLOR if colors is None else colors, len(self.vertices), "points")
        self.name = as_name(name)
        self.size = as_positive(size, "size")

    def __repr__(self) -> str:
        return f"<Points: {len(self.vertices):,}>"
