"""Gradients as bands or mosaics, since PostScript converters turn PDF's own shadings into bitmaps."""

from collections.abc import Iterator

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, owners_of, take_runs
from planecut.display_list.gradients import BAND_STEP, Gradients
from planecut.display_list.grid_levels import levels_on_grid
from planecut.geometry.paths import Paths
from planecut.writers.bands import Bands, spelled_colors
from planecut.writers.mosaics import CORNERS, Mosaic, squares_in
from planecut.writers.notation import Notation, spelled
from planecut.writers.rims import Regions

_CELLS, _FINEST, _COARSEST = 32, 0.5, 3  # Across a gradient's grid; and bounds on a cell, in pixels.
_MISFIT = 2.5 / 255  # Between a gradient and the levels that stand for it.
_SAMPLES = 128
_SIDE, _COARSENESS = 1, 1.6  # Of a mosaic: its squares in pixels, and steps as large as those of bands.
_LAP = 0.9  # Pixels. Little will do, since the gradient has an undercoat.
_UNITS = 200  # Across a linear gradient, at least.
_WAYS = np.exp(2j * np.pi * np.arange(16) / 16).view(np.float64).reshape(-1, 2).T


class GradientPatches:
    """Gradients of one shape share their levels, in their own space, as far as their colours allow.

    Attributes:
        kinds: for each region that was painted, a number that is the same where the levels are.
    """

    def __init__(self, gradients: Gradients, notation: Notation) -> None:
        self._gradients, self._notation = gradients, notation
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
            own, first = np.array(places), charts[places[0]]
            if np.isnan(gradients.foci[first]) and len(gradients.layers(first)) == 1:
                for place in places:
                    contents[place] = self._linear(charts[place], points[bounds[place] : bounds[place + 1]])
            elif gradients.shines[first] < 0:
                for member, kind, content in self._traced(charts[own], points[take_runs(bounds, own)[0]]):
                    self.kinds[own[member]], contents[own[member]] = own[kind] + 1, content
            for place in places:
                contents[place] = contents[place] or self._tiled(charts[place], regions.rings_of(place))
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

    def _tiled(self, gradient: int, rings: Paths) -> bytes:
        side = _SIDE * self._notation.pixel
        squares = squares_in(rings, np.zeros(len(rings), np.int64), side)[1]
        colors = self._gradients.colors_at(gradient, (squares[:, None] + CORNERS) * side)
        return Mosaic.over(squares, colors, side, _LAP * self._notation.pixel, _COARSENESS).painted(
            self._notation
        )

    def _traced(self, numbers: Ints, points: Floats) -> Iterator[tuple[int, int, bytes]]:
        """For each of these gradients: its place, that of the one whose levels it has, and its bands.

        One is left out unless its colours lie on a line, as they do under white light.
        """
        frames = self._gradients.frames[numbers]
        pixel = self._notation.pixel / np.linalg.norm(frames[:, :2], axis=2).max()
        spacing = np.clip(np.ptp(points, axis=0).max() / _CELLS, _FINEST * pixel, _COARSEST * pixel)
        origin = points.min(axis=0) - spacing
        columns, rows = (np.ptp(points, axis=0) / spacing).astype(int) + 4
        nodes = np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))) * spacing + origin
        shown = ((nodes[:-1, :-1] + spacing / 2) @ _WAYS < (points @ _WAYS).max(axis=0) + spacing).all(axis=2)
        some = tuple(own[:: shown.sum() // _SAMPLES + 1] for own in np.nonzero(shown))

        def colors_of(member: int, places: Floats) -> Floats:
            return self._gradients.colors_at(numbers[member], places @ frames[member, :2] + frames[member, 2])

        sampled = np.array([colors_of(member, nodes[some]) for member in range(len(numbers))])
        spans, grains = np.ptp(sampled, axis=1).max(axis=1), np.diag([spacing / 4, spacing / 4, 1])
        grains[2, :2] = origin
        waiting = np.argsort(-spans, kind="stable")
        while len(waiting):
            if (axis := _axis_of(sampled[waiting[0]])) is None:
                waiting = waiting[1:]
                continue
            values = colors_of(waiting[0], nodes) @ axis
            bands = Bands(levels_on_grid(values, spacing, shown), self._notation)
            terms, levels = (np.vander(own, 2) for own in (values[some], bands.levels.values))
            weights = np.linalg.pinv(terms) @ sampled[waiting]
            suits = np.abs(terms @ weights - sampled[waiting]).max(axis=(1, 2)) <= _MISFIT
            suits &= spans[waiting] > spans[waiting[0]] / 2  # A fainter one needs fewer levels.
            suits[0] = True
            for member, own in zip(waiting[suits].tolist(), weights[suits], strict=True):
                painted = bands.painted((levels @ own).clip(0, 1))
                yield member, waiting[0], _placed(grains @ frames[member]) + painted
            waiting = waiting[~suits]


def _axis_of(colors: Floats) -> Floats | None:
    """What measures colours in bands along the line that these lie on, if they do."""
    centred = colors - colors.mean(axis=0)
    axis: Floats = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    if np.abs(centred - np.outer(centred @ axis, axis)).max() > _MISFIT:
        return None
    return axis * float(np.copysign(np.abs(axis).max() / BAND_STEP, axis.sum()))


def _placed(frame: Floats) -> bytes:
    """With four digits in its axes, at any scale."""
    digits = 4 - int(np.log10(np.linalg.norm(frame[:2], axis=1).min()))
    return f"{spelled(frame[:2], digits)} {spelled(frame[2], 3)} cm\n".encode()
