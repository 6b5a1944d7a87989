"""The paths of all artists, and their properties, gathered into flat arrays."""

from collections.abc import Sequence
from math import comb
from typing import Any

import numpy as np
from matplotlib.contour import ContourSet
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.text import Text
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats, Ints, offsets_of, owners_of
from planecut.geometry.paths import Paths
from planecut.mpl import arrows, internals
from planecut.mpl.brush import ArtistState, ShapeStyle
from planecut.mpl.internals import NO_COLORS, Outlines, PathProperties
from planecut.mpl.view import AxesView

_CURVE_STEPS = 16  # A quarter circle then strays by 0.1% of its radius.


class ShapePaths(Paths):
    """Polylines and rings, with the shape that each belongs to, ascending, and whether it is closed."""

    def __init__(self, paths: Paths, shapes: Ints, closed: Bools) -> None:
        super().__init__(paths.points, paths.offsets)
        self.shapes, self.closed = shapes, closed

    def where(self, chosen: Bools) -> "ShapePaths":
        if chosen.all():
            return self
        return ShapePaths(self.take(np.flatnonzero(chosen)), self.shapes[chosen], self.closed[chosen])

    def with_points(self, kept: Bools) -> "ShapePaths":
        return self if kept.all() else ShapePaths(super().with_points(kept), self.shapes, self.closed)


class Shapes:
    """A shape is one path of an artist: a polygon, a line, or all rings of one contour level.

    Args:
        states: of the artists from bottom to top, as they would lie in one plane. Shapes keep this order.

    Attributes:
        chains: in box coordinates, with NaN for missing points.
        faces, edges, widths, artists: each shape's colours, line width in points, and artist's number.
        style_numbers: each shape's place in `styles`.
        firsts: each artist's first shape, and the number of all.
        filled, clipped: whether each shape has a colour or hatch inside, and ends at the axis limits.
        are_contours: whether each is a contour level, whose rings cannot cross.
        confined: whether each shows only within the axes' area.
        shares_edges: whether a neighbour may draw a shape's edge for it. Round caps then stand in for joins.
    """

    def __init__(self, states: Sequence[ArtistState], view: AxesView) -> None:
        artists = [state.artist for state in states]
        numbers: dict[ShapeStyle, int] = {}
        chains, faces, edges, widths, styles = [], [], [], [], []
        for state in states:
            outlines, props = _paths_of(state.artist)
            count = len(outlines.sizes)
            chains.append(_chains_of(outlines))
            faces.append(cycled(props.faces, count))
            edges.append(cycled(props.edges, count))
            widths.append(cycled(np.asarray(props.widths, float), count))
            own = [numbers.setdefault(style, len(numbers)) for style in styles_of(state, props, count)]
            styles.append(cycled(np.array(own, np.int64), count))

        self.styles = list(numbers)
        self.firsts = offsets_of([len(part) for part in widths])
        self.artists = owners_of(self.firsts)
        self.faces, self.edges = np.concatenate(faces), np.concatenate(edges)
        self.widths, self.style_numbers = np.concatenate(widths), np.concatenate(styles)
        self.hatched = np.array([bool(style.hatch) for style in self.styles], bool)[self.style_numbers]
        self.filled: Bools = (self.faces[:, 3] > 0) | self.hatched
        self.stroked: Bools = (self.edges[:, 3] > 0) & (self.widths > 0)
        is_round = np.array([style.join == "round" and not style.dashes for style in self.styles], bool)
        self.shares_edges = self.filled & (self.edges[:, 3] == 1) & is_round[self.style_numbers]
        self.clipped = np.array([internals.clips_to_limits(artist) for artist in artists])[self.artists]
        self.are_contours = np.array([isinstance(artist, ContourSet) for artist in artists])[self.artists]
        self.confined = np.array([state.clip is not None for state in states])[self.artists]
        every = Paths.joined(chains)
        self.chains = _closed_where_ends_meet(
            ShapePaths(
                Paths(view.to_box(every.points), every.offsets),
                np.concatenate([p.shapes + first for p, first in zip(chains, self.firsts, strict=False)]),
                np.concatenate([part.closed for part in chains]),
            )
        )

    def rings(self) -> ShapePaths:
        """The chains of filled shapes, less their missing points."""
        chains = self.chains.where(self.filled[self.chains.shapes])
        chains = chains.with_points(~np.isnan(chains.points[:, 0]))
        return chains.where(np.diff(chains.offsets) > 0)

    def lines(self) -> ShapePaths:
        """The chains of shapes that are only stroked."""
        return self.chains.where((self.stroked & ~self.filled)[self.chains.shapes])


_NO_PROPERTIES = PathProperties(NO_COLORS, NO_COLORS, [], [], [], [], [], NO_COLORS, "butt", "round")


def _paths_of(artist: Any) -> tuple[Outlines, PathProperties]:
    if internals.is_scatter(artist) or isinstance(artist, Text):
        return Outlines(np.empty((0, 3)), []), _NO_PROPERTIES
    read = arrows.shaft_of if isinstance(artist, FancyArrowPatch) else internals.outlines_of
    return read(artist), internals.properties_of(artist)


def cycled(values: NDArray[Any], count: int) -> NDArray[Any]:
    """`count` rows: the given ones over and over, or zeros if there are none."""
    if len(values) == count:
        return values
    if not len(values):
        return np.zeros((count, *values.shape[1:]), values.dtype)
    return values.take(np.arange(count) % len(values), axis=0)


def styles_of(state: ArtistState, props: PathProperties, count: int) -> list[ShapeStyle]:
    """Those of an artist's `count` paths: one for all, or one each."""
    columns: list[Any] = [props.dashes, props.antialiased, props.urls, props.hatches, props.hatch_colors]
    artist, gap_color = state.artist, internals.gap_color(state.artist)
    hatch_width = artist.get_hatch_linewidth() if hasattr(artist, "get_hatch_linewidth") else None
    # Dashes are repeated for each line width, even when all are solid.
    if all(pattern is None for _, pattern in props.dashes):
        columns[0] = [(0, None)]
    styles = []
    for number in range(min(count, 1) if max(map(len, columns)) <= 1 else count):
        offset, dashes = columns[0][number % len(columns[0])]
        antialiased, url, hatch, hatch_color = (
            column[number % len(column)] if len(column) else None for column in columns[1:]
        )
        styles.append(
            ShapeStyle(
                state,
                props.cap,
                props.join,
                gap_color,
                float(offset or 0),
                tuple(dashes) if dashes is not None and any(dashes) else None,
                bool(antialiased),
                url,
                hatch or None,
                tuple(hatch_color) if hatch and hatch_color is not None else None,
                hatch_width if hatch else None,
            )
        )
    return styles


def _chains_of(outlines: Outlines) -> ShapePaths:
    offsets, count = offsets_of(outlines.sizes), len(outlines.sizes)
    if outlines.codes is None:
        return ShapePaths(Paths(outlines.points, offsets), np.arange(count), np.full(count, outlines.closed))

    points, shapes = outlines.points, owners_of(offsets)
    codes = np.full(len(points), Path.LINETO)
    for start, end, own in zip(offsets, offsets[1:], outlines.codes, strict=False):
        if own is not None and len(own) == end - start:
            codes[start:end] = own
    codes[offsets[:-1][np.diff(offsets) > 0]] = Path.MOVETO
    if ((codes == Path.CURVE3) | (codes == Path.CURVE4)).any():
        points, sources = _flattened(points, codes)
        codes, shapes = codes[sources], shapes[sources]
    starts = np.flatnonzero(codes == Path.MOVETO)
    bounds = np.append(starts, len(codes))
    chains = ShapePaths(Paths(points, bounds), shapes[starts], codes[bounds[1:] - 1] == Path.CLOSEPOLY)
    return chains.with_points((codes != Path.CLOSEPOLY) & (codes != Path.STOP))


def _flattened(points: Floats, codes: NDArray[Any]) -> tuple[Floats, Ints]:
    """Bézier curves as polylines, and the old position of each new point."""
    along = np.linspace(0, 1, _CURVE_STEPS + 1)[1:, None]
    parts, sources, position = [], [], 0
    while position < len(codes):
        degree = {Path.CURVE3: 2, Path.CURVE4: 3}.get(codes[position], 1)
        if degree == 1 or position + degree > len(codes):
            parts.append(points[position : position + 1])
        else:
            weights = [comb(degree, i) * along**i * (1 - along) ** (degree - i) for i in range(degree + 1)]
            parts.append(np.hstack(weights) @ points[position - 1 : position + degree])
        sources += [position] * len(parts[-1])
        position += degree
    return np.concatenate(parts), np.array(sources)


def _closed_where_ends_meet(chains: ShapePaths) -> ShapePaths:
    chains = chains.where(np.diff(chains.offsets) > 0)
    firsts, lasts = chains.offsets[:-1], chains.offsets[1:] - 1
    meet = (chains.points.take(firsts, axis=0) == chains.points.take(lasts, axis=0)).all(axis=1)
    meet &= lasts - firsts > 2
    kept = np.ones(len(chains.points), bool)
    kept[lasts[meet]] = False
    return ShapePaths(chains.with_points(kept), chains.shapes, chains.closed | meet)
