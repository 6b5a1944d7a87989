"""What fills are painted with. Every paint has `colors`, for formats that give a region only one."""

from collections.abc import Callable, Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    groups_of,
    offsets_of,
    owners_of,
    run_starts,
    take_runs,
)
from planecut.base.colors import to_bytes
from planecut.display_list.gradients import Gradients
from planecut.display_list.images import ImagePaint
from planecut.geometry.paths import Paths

Numbers = NDArray[np.integer[Any]]


class SolidPaint(NamedTuple):
    """The paint that gives each region one colour.

    Attributes:
        colors: (n, 4): of each ring. A hole has the colour of its region.
    """

    colors: Floats

    def take(self, rings: Numbers) -> "SolidPaint":
        return SolidPaint(self.colors[rings])

    def transformed(self, scale: float, offset: Floats) -> "SolidPaint":
        return self


class LevelSamples(NamedTuple):
    """The values that levels were traced from, at nodes of a square lattice.

    Attributes:
        origin: where node 0 lies. The nodes are four grains apart, and numbered row by row.
        columns: nodes to a row.
        nodes, values: chart i has those from `starts[i]` to `starts[i + 1]`. A run of one node has its mean.
    """

    origin: Floats
    columns: int
    nodes: Indices
    values: Floats
    starts: Ints


class LevelSets(NamedTuple):
    """Smooth colour as opaque regions that are painted one over the other, in runs called charts.

    A chart's first level covers its rings and a few pixels round them. The others may run farther still.

    Attributes:
        rings: of all levels.
        ring_starts: level i has the rings from `ring_starts[i]` to `ring_starts[i + 1]`, filled by the
            non-zero rule.
        colors: (levels, 3).
        starts: chart i has the levels from `starts[i]` to `starts[i + 1]`.
        grain: points may be rounded to multiples of this.
        values: what each level stands for. A chart's first levels nest, and their values rise. Half-steps may
            follow: each lies along the edge between the two levels whose values it is between.
        samples: if they are known, a blend of levels takes far fewer shapes in files without transparency.
    """

    rings: Paths
    ring_starts: Ints
    colors: Floats
    starts: Ints
    grain: float
    values: Floats
    samples: LevelSamples | None = None

    @property
    def are_nested(self) -> Bools:
        charts = owners_of(self.starts)
        falls = np.append(0, np.diff(self.values) <= 0).cumsum()
        are_nested: Bools = falls == falls[self.starts[charts]]
        return are_nested

    def colors_at_nodes(self, charts: Ints, nodes: Ints) -> Floats:
        """(n, 3): what the levels stand for at (n, 2) columns and rows of the `samples`, or else NaN."""
        samples, are_nested = self.samples, self.are_nested
        assert samples is not None
        colors = np.full((len(samples.nodes) + 1, 3), np.nan)
        for chart in np.flatnonzero(np.bincount(charts)).tolist():
            own, levels = (
                slice(*samples.starts[chart : chart + 2]),
                np.arange(*self.starts[chart : chart + 2]),
            )
            levels = levels[are_nested[levels]]
            runs = run_starts(samples.nodes[own]).cumsum() - 1
            means = (np.bincount(runs, samples.values[own]) / np.bincount(runs))[runs]
            for channel, ramp in enumerate(self.colors[levels].T):
                colors[own, channel] = np.interp(means, self.values[levels], ramp)
        keys = owners_of(samples.starts).astype(np.int64) << 32 | samples.nodes
        order, wanted = np.argsort(keys), charts << 32 | nodes[:, 1] * samples.columns + nodes[:, 0]
        rows = order.take(np.searchsorted(keys[order], wanted), mode="clip")
        return colors.take(np.where(keys[rows] == wanted, rows, -1), axis=0)

    def joined(self, are_kept: Bools) -> "LevelSets":
        """Each level that is not kept becomes a part of the one before it. A chart's first must be."""
        firsts = np.flatnonzero(are_kept)
        counts = np.diff(firsts, append=len(are_kept))
        rings, ring_starts = take_runs(self.ring_starts, firsts)
        colors, values = (np.add.reduceat(own, firsts).T / counts for own in (self.colors, self.values))
        starts = offsets_of(are_kept)[self.starts]
        return LevelSets(self.rings.take(rings), ring_starts, colors.T, starts, self.grain, values)

    def of_chart(self, chart: int) -> "LevelSets":
        first, end = self.starts[chart : chart + 2]
        starts = self.ring_starts[first : end + 1]
        offsets = self.rings.offsets[starts[0] : starts[-1] + 1]
        rings = Paths(self.rings.points[offsets[0] : offsets[-1]], offsets - offsets[0])
        colors, values = self.colors[first:end], self.values[first:end]
        return LevelSets(rings, starts - starts[0], colors, np.array([0, end - first]), self.grain, values)


class LevelPaint(NamedTuple):
    """The paint that gives some regions smooth colour, and the others one colour each.

    Attributes:
        colors: (n, 4): of each ring. The rings of a chart all have its mean colour, and its opacity.
        charts: each ring's chart in `levels`, or -1.
        levels: the smooth colour.
    """

    colors: Floats
    charts: Indices
    levels: LevelSets

    def take(self, rings: Numbers) -> "LevelPaint":
        return LevelPaint(self.colors[rings], self.charts[rings], self.levels)

    def transformed(self, scale: float, offset: Floats) -> "LevelPaint":
        levels = self.levels
        rings = Paths(levels.rings.points * scale + offset, levels.rings.offsets)
        samples = levels.samples and levels.samples._replace(origin=levels.samples.origin * scale + offset)
        return self._replace(levels=levels._replace(rings=rings, grain=levels.grain * scale, samples=samples))


BlendMode = Literal["multiply", "screen", "color-dodge"]


class BlendedPaint(NamedTuple):
    """One paint over another, such as light over a field. The lower one gives the opacity.

    Attributes:
        under, over: the two paints, of the same rings.
        mode: the blend mode, as in CSS and PDF.
    """

    under: "Paint"
    over: "Paint"
    mode: BlendMode = "multiply"

    @property
    def colors(self) -> Floats:
        """(n, 4): of each ring, the blend of the two paints' colours."""
        under = self.under.colors
        return np.column_stack([blended(under[:, :3], self.over.colors[:, :3], self.mode), under[:, 3]])

    def take(self, rings: Numbers) -> "BlendedPaint":
        return BlendedPaint(self.under.take(rings), self.over.take(rings), self.mode)

    def transformed(self, scale: float, offset: Floats) -> "BlendedPaint":
        return BlendedPaint(
            self.under.transformed(scale, offset), self.over.transformed(scale, offset), self.mode
        )


class GradientPaint(NamedTuple):
    """The paint that gives some regions an opaque gradient each, and leaves the others to another paint.

    Attributes:
        colors: (n, 4): of each ring. Under a gradient, its mean.
        charts: each ring's place in `gradients`, or -1.
        gradients: radial and linear ones.
        rest: the paint of just the rings with -1.
    """

    colors: Floats
    charts: Indices
    gradients: Gradients
    rest: "Paint"

    def take(self, rings: Numbers) -> "GradientPaint":
        places = (np.cumsum(self.charts < 0) - 1)[rings][self.charts[rings] < 0]
        return GradientPaint(self.colors[rings], self.charts[rings], self.gradients, self.rest.take(places))

    def transformed(self, scale: float, offset: Floats) -> "GradientPaint":
        return self._replace(
            gradients=self.gradients.transformed(scale, offset), rest=self.rest.transformed(scale, offset)
        )


Paint = SolidPaint | LevelPaint | BlendedPaint | GradientPaint | ImagePaint

LevelColors = Callable[[LevelSets, Ints, Floats], Floats]
"""The (n, 3) colours that levels have in these charts, at these points."""


def lowest(paint: Paint) -> Paint:
    """The paint under all that are blended over it, which gives the opacity."""
    return lowest(paint.under) if isinstance(paint, BlendedPaint) else paint


def leaves(paint: Paint) -> list[Paint]:
    """The paints that are blended into it, from the lowest up."""
    return [*leaves(paint.under), *leaves(paint.over)] if isinstance(paint, BlendedPaint) else [paint]


def paint_keys(paint: Paint) -> Iterator[Ints]:
    """Columns of numbers from -1 up, in all of which two rings agree if they are painted alike."""
    for leaf in leaves(paint):
        yield color_keys(leaf.colors)
        if isinstance(leaf, LevelPaint | GradientPaint):
            yield leaf.charts.astype(np.int64)
        if isinstance(leaf, GradientPaint):
            for column in paint_keys(leaf.rest):
                spread = np.zeros(len(leaf.charts), np.int64)
                spread[leaf.charts < 0] = column
                yield spread


def alike(paint: Paint, labels: Ints) -> tuple[Ints, Ints]:
    """Numbers from 0 that rings of one label share if they are painted alike, and a ring for each number."""
    for column in paint_keys(paint):
        labels = np.unique(labels << 33 | column + 1, return_inverse=True)[1]
    return labels, np.unique(labels, return_index=True)[1]


def colors_at(paint: Paint, rings: Ints, points: Floats, of_levels: LevelColors) -> Floats:
    """(n, 3), at points of these rings. An image gives NaN."""
    if isinstance(paint, ImagePaint):
        return np.full((len(rings), 3), np.nan)
    if isinstance(paint, BlendedPaint):
        under, over = (colors_at(own, rings, points, of_levels) for own in (paint.under, paint.over))
        return blended(under, over, paint.mode)
    colors = np.asarray(paint.colors, np.float64)[:, :3].take(rings, axis=0)
    if isinstance(paint, LevelPaint) and len(own := np.flatnonzero(paint.charts[rings] >= 0)):
        colors[own] = of_levels(
            paint.levels, paint.charts[rings[own]].astype(np.int64), points.take(own, axis=0)
        )
    elif isinstance(paint, GradientPaint):
        for chart, own in groups_of(paint.charts[rings]):
            if chart >= 0:
                colors[own] = paint.gradients.colors_at(chart, points[own])
            else:
                places = (np.cumsum(paint.charts < 0) - 1)[rings[own]]
                colors[own] = colors_at(paint.rest, places, points[own], of_levels)
    return colors


def are_smooth(paint: Paint) -> Bools:
    """For each ring, whether its colour varies."""
    varies = np.zeros(len(lowest(paint).colors), bool)
    for leaf in leaves(paint):
        if isinstance(leaf, LevelPaint | GradientPaint):
            varies |= leaf.charts >= 0
        if isinstance(leaf, GradientPaint):
            varies[leaf.charts < 0] |= are_smooth(leaf.rest)
    return varies


def levels_in(paint: Paint) -> list[LevelSets]:
    """Those that some ring shows, each once."""
    found: list[LevelSets] = []
    for leaf in leaves(paint):
        if isinstance(leaf, GradientPaint):
            found += levels_in(leaf.rest)
        elif isinstance(leaf, LevelPaint) and (leaf.charts >= 0).any():
            found.append(leaf.levels)
    return list({id(levels): levels for levels in found}.values())


def has_levels(paint: Paint) -> bool:
    return bool(levels_in(paint))


def color_keys(colors: Floats) -> Ints:
    """For (n, 4) colours, 32-bit numbers that are equal where a file spells them alike."""
    return np.ascontiguousarray(to_bytes(colors)).view("<u4")[:, 0].astype(np.int64)


def blended(under: NDArray[Any], over: NDArray[Any], mode: BlendMode) -> NDArray[Any]:
    if mode == "color-dodge":
        brightened: NDArray[Any] = np.minimum(under / np.maximum(1 - over, 1e-6), 1)
        return brightened
    product: NDArray[Any] = under * over
    return product if mode == "multiply" else under + over - product
