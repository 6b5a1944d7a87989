"""Gradients as bands (see bands.py), since PostScript converters turn PDF's own shadings into bitmaps."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, owners_of, take_runs
from planecut.display_list.gradients import BAND_STEP, Gradients
from planecut.display_list.grid_levels import levels_on_grid
from planecut.display_list.paints import (
    LevelSets,
)
from planecut.writers.bands import Bands, NestedLevels, Product, Reuse, spelled_colors
from planecut.writers.notation import Notation, spelled
from planecut.writers.rims import Regions

_CELLS, _FINEST, _COARSEST = 32, 0.5, 3  # Across a gradient's grid; and bounds on a cell, in pixels.
_MISFIT = 2.5 / 255  # Between a gradient and the levels that stand for it.
_SAMPLES = 128
_UNITS = 200  # Across a linear gradient, at least.
_WAYS = np.exp(2j * np.pi * np.arange(16) / 16).view(np.float64).reshape(-1, 2).T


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
            corners[..., place] = NestedLevels(own).at(squares.reshape(-1, 2)).reshape(-1, 4)
        bands = [self._bands(own) for own in families[:matte]]
        coats = [(b"", Product(bands, corners[..., :matte] if matte > 1 else None))]
        if len(families) > matte and (are_lit := corners[..., matte].any(axis=1)).any():
            clip = self._notation.levels(families[matte])[1]
            if clip:
                lit = Product([self._bands(own, overlap=3) for own in families], corners[are_lit])
                coats.append((clip + b"W n\n", lit))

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
