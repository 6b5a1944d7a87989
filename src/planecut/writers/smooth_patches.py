"""Levels, blends of them, and gradients as bands that cover given regions (see bands.py).

PostScript converters turn PDF's own shadings into bitmaps, so gradients become levels too.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, owners_of, take_runs
from planecut.base.colors import to_bytes
from planecut.display_list.curves import flattened
from planecut.display_list.gradients import BAND_STEP, Gradients
from planecut.display_list.grid_levels import levels_on_grid
from planecut.display_list.items import Fills
from planecut.display_list.paints import BlendedPaint, LevelPaint, LevelSets, Paint, SolidPaint, blended
from planecut.geometry.perimeters import Perimeters
from planecut.writers.bands import Bands, Product, Reuse, product_of, scaling, spelled_colors, squares_in
from planecut.writers.notation import Notation, spelled
from planecut.writers.rims import Regions

_FEW_PATCHES, _LEAST_AREA = 300, 200  # More patches, of fewer square pixels each, are quicker as cells.
_CELLS, _FINEST, _COARSEST = 32, 0.5, 3  # Across a gradient's grid; and bounds on a cell, in pixels.
_MISFIT = 2.5 / 255  # Between a gradient and the levels that stand for it.
_NARROW = 0.7  # Pixels: of levels that are joined.
_JOINT_STEP = 13.5 / 255  # What the steps of all families may then add up to.
_FINE_GRAIN = 0.3  # Pixels.
_SAMPLES = 128
_UNITS = 200  # Across a linear gradient, at least.
_WAYS = np.exp(2j * np.pi * np.arange(16) / 16).view(np.float64).reshape(-1, 2).T


class LevelProduct(NamedTuple):
    """Fills whose paint is a blend of levels and plain colours."""

    fills: Fills
    """With a chart of their own wherever one of those differs."""
    paint: Paint
    """With a row for each of these charts."""

    @classmethod
    def of_one(cls, fills: Fills) -> "LevelProduct":
        assert isinstance(fills.paint, LevelPaint)
        charts = np.arange(len(fills.paint.levels.starts) - 1, dtype=np.int32)
        return cls(fills, LevelPaint(np.ones((len(charts), 4)), charts, fills.paint.levels))


def as_product(fills: Fills, pixel: float) -> LevelProduct | None:
    """None if it has other paints, or so many small patches that cells are quicker."""
    labels, is_smooth = np.zeros((2, len(fills.rings)), np.int64)
    levels = None
    for leaf in _leaves(fills.paint):
        if not isinstance(leaf, SolidPaint | LevelPaint) or np.shape(leaf.colors) != (len(labels), 4):
            return None
        keys = np.ascontiguousarray(to_bytes(leaf.colors)).view("<u4")[:, 0].astype(np.int64)
        if isinstance(leaf, LevelPaint):
            if levels is not None and levels.grain != leaf.levels.grain:
                return None
            levels, has_chart = leaf.levels, leaf.charts >= 0
            keys[has_chart] = leaf.charts[has_chart] + np.int64(1 << 32)
            is_smooth |= has_chart
        labels = np.unique(labels << 33 | keys, return_inverse=True)[1]
    colors = fills.paint.colors
    if levels is None or not is_smooth.any():
        return LevelProduct(fills._replace(paint=SolidPaint(colors)), fills.paint)
    samples, area = (
        np.unique(labels, return_index=True)[1],
        flattened(fills.rings, pixel).signed_areas().sum(),
    )
    if is_smooth[samples].sum() > max(_FEW_PATCHES, area / pixel**2 / _LEAST_AREA):
        return None
    paint = LevelPaint(colors, np.where(is_smooth, labels, -1).astype(np.int32), levels)
    return LevelProduct(fills._replace(paint=paint), fills.paint.take(samples))


def _leaves(paint: Paint) -> list[Paint]:
    return [*_leaves(paint.under), *_leaves(paint.over)] if isinstance(paint, BlendedPaint) else [paint]


def _mixed(paint: Paint, colors: Iterator[Floats]) -> Floats:
    """The blend of a colour for each leaf."""
    if isinstance(paint, BlendedPaint):
        return blended(_mixed(paint.under, colors), _mixed(paint.over, colors), paint.mode)
    return next(colors)


def _widened(levels: LevelSets, pixel: float, most: float) -> LevelSets:
    """Narrow levels of nearly one colour become one. Viewers round each sliver, and that adds up."""
    starts, are_nested = levels.ring_starts[:-1], levels.are_nested
    areas, lengths = (
        np.add.reduceat(own, starts)
        for own in (levels.rings.signed_areas(), Perimeters(levels.rings).lengths)
    )
    widths = (np.abs(np.diff(areas)) / np.maximum(lengths[1:], pixel) / pixel).tolist()
    steps, are_kept = np.abs(np.diff(levels.colors, axis=0)).max(axis=1).tolist(), ~are_nested
    are_kept[levels.starts[:-1]] = True
    width = change = 0.0
    for level, (own, step) in enumerate(zip(widths, steps, strict=True), 1):
        width, change = width + own, change + step
        if are_kept[level] or width > _NARROW or change + step > most:
            are_kept[level], width, change = True, 0.0, 0.0
    return levels.joined(are_kept)


class LevelPatches:
    """If `is_brief`, what covers a region keeps close to it, and can be its undercoat too."""

    def __init__(self, product: LevelProduct, notation: Notation, reuse: Reuse) -> None:
        self._paint, self._leaves, self._reuse = product.paint, _leaves(product.paint), reuse
        self._levels = {n: leaf for n, leaf in enumerate(self._leaves) if isinstance(leaf, LevelPaint)}
        if (count := len(self._levels)) > 1:
            for n, leaf in self._levels.items():
                self._levels[n] = leaf._replace(
                    levels=_widened(leaf.levels, notation.pixel, _JOINT_STEP / count)
                )
        self._grain, self.is_brief = next(iter(self._levels.values())).levels.grain, len(self._leaves) == 1
        # Two thin coats are truer than a thick one, and in a small picture as quick.
        self._is_twice = self.is_brief or self._grain < _FINE_GRAIN * notation.pixel
        overlap = 2 if self._is_twice else 3
        self._bands = cache(
            lambda n, chart: Bands(self._levels[n].levels.of_chart(chart), notation, reuse, overlap)
        )

    def painted(self, regions: Regions) -> list[bytes]:
        scale, contents = scaling(self._grain), []
        corners = self._corners(regions, 4 * self._grain) if len(self._leaves) > 1 else None
        for place, chart in enumerate(regions.charts.tolist()):
            jobs.report("writing bands", place / len(regions.charts))
            own = [n for n, leaf in self._levels.items() if leaf.charts[chart] >= 0]
            families = [self._bands(n, self._levels[n].charts[chart]) for n in own]
            if corners is not None and not len(corners[place]):
                contents.append(b"")
                continue
            colors_of = partial(self._colors_of, chart, own)
            product = product_of(
                families, None if corners is None else corners[place][..., own], regions.rings_of(place)
            )
            content = product.painted(colors_of(product.levels))
            if self._is_twice:
                content = first = self._reuse(content, families[0].box)
                if (
                    self.is_brief and families[0].is_short
                ):  # Much of it is edge, where the errors then cancel.
                    falling = Product(families, is_falling=True)
                    content = falling.painted(colors_of(falling.levels))
                content = first + content
            # Only the lowest level keeps close.
            contents.append(scale + (families[0].lowest + b"W n\n") * self.is_brief + content)
        return contents

    def _colors_of(self, chart: int, leaves: list[int], own: Ints) -> Floats:
        levels = np.zeros((len(own), len(self._leaves)), np.int64)
        levels[:, leaves] = own
        return self._colors(np.full(len(levels), chart), levels)

    def colors_at(self, charts: Ints, points: Floats) -> Floats:
        return self._colors(charts, self._levels_at(charts, points))

    def _corners(self, regions: Regions, spacing: float) -> list[Ints]:
        owners, points = squares_in(regions.rings, owners_of(regions.starts), spacing)
        levels = self._levels_at(regions.charts[owners].repeat(4), points.reshape(-1, 2))
        starts = np.searchsorted(owners, np.arange(1, len(regions.charts)))
        return np.split(levels.reshape(len(owners), 4, -1), starts)

    def _levels_at(self, charts: Ints, points: Floats) -> Ints:
        levels = np.zeros((len(points), len(self._leaves)), np.int64)
        for place, leaf in self._levels.items():
            if len(rows := np.flatnonzero((own := leaf.charts[charts].astype(np.int64)) >= 0)):
                levels[rows, place] = leaf.levels.nested_at(own[rows], points[rows])
        return levels

    def _colors(self, charts: Ints, levels: Ints) -> Floats:
        colors = [leaf.colors[charts, :3] for leaf in self._leaves]
        for place, leaf in self._levels.items():
            rows = np.flatnonzero((own := leaf.charts[charts]) >= 0)
            colors[place][rows] = leaf.levels.colors[leaf.levels.starts[own[rows]] + levels[rows, place]]
        return _mixed(self._paint, iter(colors))


class GradientPatches:
    """Gradients of one shape share their levels, in their own space, as far as their colours allow.

    Attributes:
        kinds: for each region that was painted, a number that is the same where the levels are.
    """

    def __init__(self, gradients: Gradients, notation: Notation, reuse: Reuse) -> None:
        self._gradients, self._notation = gradients, notation
        self._bands = partial(Bands, notation=notation, reuse=reuse, overlap=2)
        self._matte = gradients._replace(shines=np.full_like(gradients.shines, -1))
        self.kinds = np.zeros(0, np.int64)

    def painted(self, regions: Regions) -> list[bytes]:
        gradients, charts, rings = self._gradients, regions.charts, regions.rings
        self.kinds, contents = np.zeros(len(charts), np.int64), [b""] * len(charts)
        frames, bounds = gradients.frames[charts], rings.offsets[regions.starts]
        owners = owners_of(bounds)
        points = ((rings.points - frames[owners, 2])[:, None] @ np.linalg.inv(frames[:, :2])[owners])[:, 0]
        alike: dict[object, list[int]] = {}
        for place in np.flatnonzero(np.diff(bounds)).tolist():
            alike.setdefault(gradients.shape_of(charts[place]), []).append(place)
        for done, places in enumerate(alike.values()):
            jobs.report("writing bands", done / len(alike))
            own = np.array(places)
            if np.isnan(gradients.foci[charts[own[0]]]) and len(gradients.layers(charts[own[0]])) == 1:
                for place in places:
                    contents[place] = self._linear(charts[place], points[bounds[place] : bounds[place + 1]])
                continue
            for member, kind, content in self._traced(charts[own], points[take_runs(bounds, own)[0]]):
                self.kinds[own[member]], contents[own[member]] = own[kind] + 1, content
        return contents

    def _linear(self, gradient: int, points: Floats) -> bytes:
        """Rectangles that overlap as bands do, in whole units."""
        offsets, colors = self._gradients.bands(gradient, self._notation.pixel)
        units = max(_UNITS, 2 * np.hypot(*self._gradients.frames[gradient, 0]) / self._notation.pixel)
        low, high = points.min(axis=0) - 1, points.max(axis=0) + 1
        ends = np.rint(units * np.concatenate([[min(low[0], -1)], offsets, [max(high[0], 2)]])).astype(int)
        # From both sides to the middle, each running on under the next. Then one alone paints each outline.
        bands = np.arange(len(colors))
        is_left = bands < (middle := len(colors) // 2)
        starts = ends[np.where(is_left, bands, np.maximum(bands - 2, middle))]
        stops = ends[np.where(is_left, np.minimum(bands + 2, middle), bands) + 1]
        order = np.append(bands[:middle], bands[middle:][::-1])
        rows = zip(
            spelled_colors(colors[order]),
            starts[order].tolist(),
            (stops - starts)[order].tolist(),
            strict=True,
        )
        frame = np.array([[1 / units, 0, 0], [0, high[1] - low[1], 0], [0, low[1], 1]])
        return _placed(frame @ self._gradients.frames[gradient]) + b"".join(
            b"%s rg %d 0 %d 1 re f\n" % row for row in rows if row[2]
        )

    def _traced(self, numbers: Ints, points: Floats) -> Iterator[tuple[int, int, bytes]]:
        """For each of these gradients: its place, that of the one whose levels it has, and its bands.

        Under white light its colours lie on a line, as does what highlights add. Each is a family of levels.
        """
        frames = self._gradients.frames[numbers]
        pixel = self._notation.pixel / np.linalg.norm(frames[:, :2], axis=2).max()
        shines = bool(self._gradients.shines[numbers[0]] >= 0)
        spacing = np.clip(np.ptp(points, axis=0).max() / _CELLS, _FINEST * pixel, _COARSEST * pixel)
        spacing /= 1.5 if shines else 1
        origin = points.min(axis=0) - spacing
        columns, rows = (np.ptp(points, axis=0) / spacing).astype(int) + 4
        nodes = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) * spacing + origin
        shown = ((nodes[:-1, :-1] + spacing / 2) @ _WAYS < (points @ _WAYS).max(axis=0) + spacing).all(axis=2)
        row, column = np.nonzero(shown)
        some = tuple(own[:: 1 if shines else len(row) // _SAMPLES + 1] for own in (row, column))

        def colors_of(member: int, places: Floats, gradients: Gradients = self._gradients) -> Floats:
            return gradients.colors_at(numbers[member], places @ frames[member, :2] + frames[member, 2])

        sampled = np.array([colors_of(member, nodes[some]) for member in range(len(numbers))])
        spans, grains = np.ptp(sampled, axis=1).max(axis=1), np.diag([spacing / 4, spacing / 4, 1])
        grains[2, :2] = origin
        squares = np.column_stack([column, row])[:, None] + [(0, 0), (1, 0), (0, 1), (1, 1)]
        waiting = np.argsort(-spans, kind="stable")
        while len(waiting):
            matte = colors_of(waiting[0], nodes, self._matte)
            layers = [matte, colors_of(waiting[0], nodes) - matte] if shines else [matte]
            components = [_components(own, own[some]) for own in layers]
            values = np.dstack(components)
            families = [levels_on_grid(own, spacing, shown) for own in np.moveaxis(values, 2, 0)]
            coats = self._coats(families, components[0].shape[2], squares * spacing)
            terms = np.column_stack([values[some], np.ones(len(some[0]))])
            weights = np.linalg.pinv(terms) @ sampled[waiting]
            suits = np.abs(terms @ weights - sampled[waiting]).max(axis=(1, 2)) <= _MISFIT
            suits &= spans[waiting] > spans[waiting[0]] / 2  # A fainter one needs fewer levels.
            suits[0] = True
            for member, own in zip(waiting[suits].tolist(), weights[suits], strict=True):
                painted = (clip + product.painted((rows @ own).clip(0, 1)) for clip, product, rows in coats)
                yield member, waiting[0], _placed(grains @ frames[member]) + b"".join(painted)
            waiting = waiting[~suits]

    def _coats(
        self, families: list[LevelSets], matte: int, squares: Floats
    ) -> list[tuple[bytes, Product, Floats]]:
        """The first `matte` families, and then all, where the next one rises. Few coats reach the outline.

        Each coat has a clip, and for each fill the values of all families and a 1.
        """
        corners = np.zeros((len(squares), 4, len(families)), np.int64)
        for place, own in enumerate(families if len(families) > 1 else ()):
            corners[..., place] = own.nested_at(
                np.zeros(4 * len(squares), np.int64), squares.reshape(-1, 2)
            ).reshape(-1, 4)
        bands = [self._bands(own) for own in families[:matte]]
        coats = [(b"", Product(bands, corners[..., :matte] if matte > 1 else None))]
        if len(families) > matte and (are_lit := corners[..., matte].any(axis=1)).any():
            clip = self._notation.levels(families[matte])[1]
            coats += (
                [
                    (
                        clip + b"W n\n",
                        Product([self._bands(own, overlap=3) for own in families], corners[are_lit]),
                    )
                ]
                if clip
                else []
            )

        def values_of(product: Product) -> Floats:
            # Without the highlights, their values are 0.
            columns = [own.values[levels] for own, levels in zip(families, product.levels.T, strict=False)]
            rest = np.tile(
                np.arange(len(columns), len(families) + 1) == len(families), (len(product.levels), 1)
            )
            return np.column_stack([*columns, rest])

        return [(clip, product, values_of(product)) for clip, product in coats]


def _components(colors: Floats, sampled: Floats) -> Floats:
    """(..., k): the colours along as few of the samples' principal axes as fit those, in steps of a band."""
    mean = sampled.mean(axis=0)
    axes = np.linalg.eigh((sampled - mean).T @ (sampled - mean))[1][:, ::-1]
    axes *= np.where(axes.sum(axis=0) < 0, -1, 1)
    reaches = np.abs(axes).max(axis=0)
    count = 1 + int((np.abs((sampled - mean) @ axes[:, 1:]).max(axis=0) * reaches[1:] > _MISFIT).sum())
    values: Floats = colors @ (axes * reaches)[:, :count] / BAND_STEP
    return values


def _placed(frame: Floats) -> bytes:
    """With four digits in its axes, at any scale."""
    digits = 4 - int(np.log10(np.linalg.norm(frame[:2], axis=1).min()))
    return f"{spelled(frame[:2], digits)} {spelled(frame[2], 3)} cm\n".encode()
