"""Smooth colour as opaque bands, in PDF's operators.

A colour that depends on several families of levels, such as a field under light, needs no blend mode and no
cells: clip to a band of one family, and paint the bands of the next that meet it, each in the colour that the
two give together. The bands of the last family are written once, and only named after that.

Most viewers smooth a clip's edge for each shape on its own, so all that lies under a level would show there.
Hence bands: a level has a hole where one a few above it lies.
"""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from planecut.base.arrays import Floats, Ints, owners_of, run_starts
from planecut.base.colors import to_bytes
from planecut.display_list.paints import LevelSets
from planecut.geometry.paths import Paths, closed
from planecut.geometry.perimeters import Perimeters
from planecut.geometry.scan import Windings, labels_at
from planecut.writers.notation import Notation, number, spelled

_MOST_INLINE = 1200  # Points. The text of fewer repeats within the reach of zlib, and costs next to nothing.
_MOST_CLIPS = 500  # Viewers take a millisecond for each.
_WIDE_CELL = 48  # Samples to a cell of several families, from which on the steps between cells show.
_ROW = 32  # Grains.
_SHIFTS = np.array([(0.5, 0.2), (-0.45, 0.4), (-0.1, -0.5)])  # Pixels.
_BYTES = [f"{count / 255:.3f}".strip("0").rstrip(".").encode() or b"0" for count in range(256)]

Reuse = Callable[[bytes, Floats], bytes]
"""From operators and the box that they paint in, what paints the same and is short to repeat."""


def spelled_colors(colors: Floats) -> list[bytes]:
    return [b"%s %s %s" % (_BYTES[r], _BYTES[g], _BYTES[b]) for r, g, b in to_bytes(colors).tolist()]


def scaling(factor: float) -> bytes:
    return f"{number(factor, 9)} 0 0 {number(factor, 9)} 0 0 cm\n".encode()


class NestedLevels:
    """Finds the highest nested level at points, counted from its chart's first. Good to a row's height."""

    def __init__(self, levels: LevelSets, rows_to_a_grain: int = 1) -> None:
        owners, are_nested, charts = (
            owners_of(levels.ring_starts),
            levels.are_nested,
            owners_of(levels.starts),
        )
        kept = np.flatnonzero(are_nested[owners])
        self._windings = Windings(
            levels.rings.take(kept), charts[owners[kept]], levels.grain / rows_to_a_grain
        )
        self._counts = np.bincount(charts[are_nested])

    def at(self, points: Floats, charts: Ints | int = 0) -> Ints:
        found: Ints = np.clip(abs(self._windings.at(points, charts)), 1, self._counts[charts]) - 1
        return found


class Bands:
    """The levels of one chart, in whole grains.

    Args:
        overlap: levels to a band. With few, narrow bands let through what lies under them. With many, the
            edge of a clip is hard, and takes the colour of other levels.

    Attributes:
        edges: for each half-step, the level along whose edge it lies.
    """

    def __init__(self, levels: LevelSets, notation: Notation, reuse: Reuse, overlap: int) -> None:
        self.levels, self.notation, self.reuse, self._overlap = levels, notation, reuse, overlap
        self.nested, self.size = int(levels.are_nested.sum()), len(levels.rings.points)
        self.edges: Ints = np.searchsorted(levels.values[: self.nested], levels.values[self.nested :])
        self.is_short = self.size <= _MOST_INLINE
        self._paths, self._shown = cache(self._spelled), dict[bytes, bytes]()
        self.path = cache(self._path)

    def _path(self, level: int, is_falling: bool, is_clip: bool) -> bytes:
        """A band that runs on under those that are painted next: the higher ones, unless `is_falling`."""
        overlap = self._overlap + is_clip
        paths = self._paths(overlap)
        if level >= self.nested:
            return paths[level]
        first = level - is_falling * (overlap - 1)
        hole = paths[first + overlap] if first + overlap < self.nested else b""
        return (paths[first] if first >= 0 else self.lowest) + hole

    def filled(self, path: bytes) -> bytes:
        """What fills a band in the current colour, and is short to repeat."""
        if self.is_short:
            return path + b"f\n"
        if path not in self._shown:
            self._shown[path] = self.reuse(path + b"f\n", self.box)
        return self._shown[path]

    def _spelled(self, overlap: int) -> list[bytes]:
        # A level runs against the one that it is a hole in. Its text then repeats, and compresses to nothing.
        turned = self.levels.rings.reversed(owners_of(self.levels.ring_starts) // overlap % 2 == 1)
        return self.notation.levels(self.levels._replace(rings=turned))

    @cached_property
    def lowest(self) -> bytes:
        """The lowest level, running against the next ones."""
        rings, starts = self.levels.rings, self.levels.ring_starts[:2]
        return self.notation.in_grains(
            rings.take(np.arange(starts[1])).reversed(), starts, self.levels.grain
        )[0]

    @cached_property
    def box(self) -> Floats:
        return box_of(self.levels.rings.points / self.levels.grain)


def box_of(points: Floats, margin: float = 0) -> Floats:
    return np.concatenate([np.floor(points.min(axis=0) - margin), np.ceil(points.max(axis=0) + margin)])


class Product:
    """The bands of several families that meet, in the order that they are painted.

    Args:
        corners: (samples, 4, families): the nested level at each corner of some small squares, which cover
            all that must be painted. Without them, all the levels of one family are.
    """

    def __init__(
        self, families: Sequence[Bands], corners: Ints | None = None, is_falling: bool = False
    ) -> None:
        self._families = families
        self._order = _order_of(families)
        self._has_half_steps, self._is_repeated = True, corners is not None
        self._rows: list[list[int]] = []
        if corners is None:
            spans = np.array([[[0, families[0].nested - 1]]])
        else:
            spans = _distinct(np.stack([corners.min(axis=1), corners.max(axis=1)], axis=-1))
            self._has_half_steps = (
                len(corners) > _WIDE_CELL * len(_distinct(corners[:, 0])) or len(families) == 1
            )
        self._texts = [b""]  # What comes before each colour, and after the last.
        self._walk(spans, 0, [0] * len(families), is_falling)
        self.levels: Ints = np.array(self._rows, np.int64).reshape(-1, len(families))
        """For each fill, its level in each family."""

    def painted(self, colors: Floats) -> bytes:
        """With a colour for each fill."""
        return self._texts[0] + b"".join(map(bytes.__add__, spelled_colors(colors), self._texts[1:]))

    def _walk(self, spans: Ints, depth: int, chosen: list[int], is_falling: bool) -> None:
        place, is_last = self._order[depth], depth + 1 == len(chosen)
        family, (lows, highs) = self._families[place], spans[:, place].T
        met = {
            level
            for low, high in set(zip(lows.tolist(), highs.tolist(), strict=True))
            for level in range(low, high + 1)
        }
        # One more level before each run of them lies under any gap that falls between the samples.
        way = -1 if is_falling else 1
        nearest = {level - way: level for level in met} | {level: level for level in met}
        wanted = [
            (level, own, own) for level, own in sorted(nearest.items())[::way] if 0 <= level < family.nested
        ]
        if self._has_half_steps:
            edges = enumerate(family.edges.tolist(), family.nested)
            wanted += [(level, edge - 1, edge) for level, edge in edges if edge - 1 in met or edge in met]
        for level, low, high in wanted:
            chosen[place], path = level, family.path(level, is_falling, not is_last)
            if path and is_last:
                self._rows.append(chosen.copy())
                self._texts.append(b" rg " + (family.filled(path) if self._is_repeated else path + b"f\n"))
            elif path:
                self._texts[-1] += b"q %sW n\n" % path
                # What lies under a band shows a little at a clip's edge. Taking turns, the errors cancel.
                own = spans[(lows <= high) & (highs >= low)]
                self._walk(own, depth + 1, chosen, is_falling != level % 2)
                self._texts[-1] += b"Q\n"


class CellProduct:
    """As `Product`, but the cells that the nested levels make in a region. Moved copies close the seams."""

    def __init__(self, families: Sequence[Bands], region: Paths) -> None:
        from planecut.geometry.arrangement import Cells, sides_within, topmost

        notation, grain = families[0].notation, families[0].levels.grain
        rings = [own.levels.rings.take(np.arange(own.levels.ring_starts[own.nested])) for own in families]
        cells = Cells([closed(region), *(sides_within(own, region) for own in rings)], grain)
        inside = np.flatnonzero(topmost(region, np.zeros(len(region), np.int64), cells.points) == 0)
        x, y = cells.points[inside].T
        order = np.lexsort([x, y // (_ROW * grain)])  # Neighbours' points then repeat soon.
        outlines, cell = cells.rings(inside[order])
        points, starts = cells.points[inside[order]], np.append(np.flatnonzero(run_starts(cell)), len(cell))
        # A cell's corners lie on the grid, and its point halfway between two of their rows.
        self.levels: Ints = np.column_stack([NestedLevels(own.levels, 2).at(points) for own in families])
        self._paths = notation.in_grains(outlines, starts, grain)
        self._reuse, self._shift = families[0].reuse, notation.pixel / grain
        self._box = box_of(region.points / grain, 1)

    def painted(self, colors: Floats) -> bytes:
        pairs = zip(spelled_colors(colors), self._paths, strict=True)
        cells = self._reuse(b"".join(b"%s rg %sf\n" % pair for pair in pairs), self._box)
        moves = (spelled(shift * self._shift, 2).encode() for shift in _SHIFTS)
        return b"".join(b"q 1 0 0 1 %s cm %sQ\n" % (move, cells) for move in moves) + cells


def product_of(families: Sequence[Bands], corners: Ints | None, region: Paths) -> Product | CellProduct:
    """Cells where bands would need too many clips."""
    outer = _order_of(families)[:-1]
    if corners is not None and len(outer) > 1 and len(_distinct(corners[:, 0, outer])) > _MOST_CLIPS:
        return CellProduct(families, region)
    return Product(families, corners)


def _order_of(families: Sequence[Bands]) -> list[int]:
    """The longest is written once, and the next longest, which comes last, twice. Any others repeat."""
    longest, *others = np.argsort([-family.size for family in families], kind="stable").tolist()
    return [longest, *others[::-1]]


def squares_in(rings: Paths, labels: Ints, spacing: float) -> tuple[Ints, Floats]:
    """Squares of a grid that cover the regions: the label of each, ascending, and its (n, 4, 2) corners."""
    origin = np.floor(rings.points.min(axis=0) / spacing) - 1
    own = Paths(rings.points / spacing - origin, rings.offsets)
    width, height = (own.points.max(axis=0).astype(int) + 2).tolist()
    inside = labels_at(own, labels, (width, height)).ravel().astype(np.int64)
    edges = Perimeters(own)
    owners, lengths = edges.spaced(0.5)
    column, row = edges.at(owners, lengths).astype(np.int64).T
    places = np.flatnonzero(inside >= 0)
    keys = np.append(
        inside[places] * len(inside) + places, labels[owners] * len(inside) + row * width + column
    )
    found, places = np.divmod(np.unique(keys), len(inside))
    corners = np.column_stack(np.divmod(places, width)[::-1])[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)]
    return found, (corners + origin) * spacing


def _distinct(rows: Ints) -> Ints:
    flat = rows.reshape(len(rows), -1)
    order = np.lexsort(flat.T)
    distinct: Ints = rows[order[run_starts(*flat[order].T)]]
    return distinct
