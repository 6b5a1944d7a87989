"""`Streamtube`: tubes along a field's streamlines, as thick as the field changes."""

from collections.abc import Iterator

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, normalized
from planecut.importers.plotly.box import SceneBox, extent_of
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.traces.cone import SIDES, spokes_about
from planecut.importers.plotly.traces.grid_values import GridValues
from planecut.importers.plotly.traces.trace import Trace
from planecut.scene.objects import Geometry

_NUDGE = 1e-4  # For differences, in scaled coordinates.
_STEPS_A_POINT = 100  # A line ends once it has taken so many for each point that it may have.
_SHORTEST_STEP = 0.2  # Of the longest. Slower steps are taken several at once.
_MOST_POINTS = 100_000


class StreamtubeTrace(Trace):
    def _read(self) -> None:
        self._rows = self._columns(*"uvw")
        self.points = self._rows[:, :3]
        norms = np.linalg.norm(self._rows[:, 3:], axis=1)
        self._largest = float(np.fmax.reduce(norms, initial=0))
        self.color_axis = self.context.color_axes.of(self.spec, norms)
        self._lines = np.empty(0, np.int64)

    def measure(self, scales: Floats) -> Floats:
        if not len(self.points):
            return extent_of(self.points)
        field = GridValues.of(self._rows * np.tile(scales, 2), self.spec.path)
        field = field._replace(values=np.nan_to_num(field.values))
        starts = self._starts(field, scales)
        most = int(self.spec.number("maxdisplayed", 1000, 0, _MOST_POINTS)) or 1000
        self._centres, self._lines = _streamlines(field, starts, most)
        self._flows = field.at(self._centres)
        # Plotly's "divergence": the length of the sum of the field's three derivatives.
        changes = sum(field.at(self._centres + _NUDGE * way) - self._flows for way in np.eye(3)) / _NUDGE
        strengths = np.linalg.norm(changes, axis=1)
        gaps = np.concatenate([np.diff(np.unique(column)) for column in starts.T])
        spacing, size = gaps.min() if len(gaps) else 1.0, self.spec.number("sizeref", 1, 0) or 1
        strongest = strengths.max(initial=0)
        if strongest < 1e-9 * np.abs(self._flows).max(initial=0) or not strongest:
            strengths, strongest = np.full(len(strengths), 0.05 * spacing), 1
        factor = size * spacing / 2 / strongest
        self._radii, self._scales = strengths * factor, scales
        return np.asarray(extent_of(self._centres / scales) + 2 * factor * size * np.array([[-1], [1]]))

    def _starts(self, field: GridValues, scales: Floats) -> Floats:
        """By default the inner points of the grid's side of lowest y."""
        if all(self.spec.has(f"starts.{key}") for key in "xyz"):
            starts = self._columns(holder=self.spec["starts"]) * scales
            return np.asarray(starts[~np.isnan(starts).any(axis=1)])
        x, _, z = (own[1:-1] if len(own) > 2 else own.mean(keepdims=True) for own in field.planes)
        return np.stack(np.meshgrid(x, field.planes[1][0], z), axis=-1).reshape(-1, 3)

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry]:
        if not len(joints := np.flatnonzero(np.diff(self._lines) == 0)):
            return
        ways = normalized(self._flows) * box.factors / self._scales
        spokes, radii = spokes_about(normalized(ways)), self._radii * np.linalg.norm(ways, axis=1)
        vertices = box.world(self._centres / self._scales)[:, None] + spokes * radii[:, None, None]
        # Each ring is joined to the next at the corners that twist the tube least.
        shifts = np.einsum("nd,nsd->ns", spokes[joints, 0], spokes[joints + 1]).argmax(axis=1)[:, None]
        here = joints[:, None] * SIDES + np.arange(SIDES)
        ahead = (joints[:, None] + 1) * SIDES + (np.arange(SIDES) + shifts) % SIDES
        beside, across = np.roll(here, -1, axis=1), np.roll(ahead, -1, axis=1)
        faces = np.stack([here, beside, across, here, across, ahead], axis=-1).reshape(-1, 3)
        # Plotly gives the fastest flow that it draws the colour of the fastest of the data.
        speeds = np.linalg.norm(self._flows, axis=1)
        field = self._field((speeds * self._largest / speeds.max()).repeat(SIDES))
        yield self._mesh(vertices.reshape(-1, 3), faces, spokes.reshape(-1, 3), lighting, **field)


def _streamlines(field: GridValues, starts: Floats, most: int) -> tuple[Floats, Ints]:
    """Their points end to end, and the line of each.

    As Plotly follows them: by Euler's steps of one unit of time, or of a longest length, until they are a
    cell beyond the grid. A point is kept once it is that length from the last.
    """
    pads = [np.diff(own)[[0, -1]] if len(own) > 1 else np.full(2, 0.5) for own in field.planes]
    low, high = np.array(
        [own[[0, -1]] + pad * (-1, 1) for own, pad in zip(field.planes, pads, strict=True)]
    ).T
    longest = 10 * np.linalg.norm(high - low) / most
    points, lines = [starts], [np.arange(len(starts))]
    going, here, last = lines[0], starts, starts
    counts, steps, total = np.ones(len(starts)), np.zeros(len(starts)), len(starts)
    for _ in range(round(2 * most / _SHORTEST_STEP)):
        flows = field.at(here)
        speeds = np.linalg.norm(flows, axis=1)
        goes = ((low <= here) & (here <= high)).all(axis=1) & (speeds > 0)
        goes &= (counts < most) & (steps < _STEPS_A_POINT * most)
        if not goes.all():
            going, here, last, counts, steps, flows, speeds = (
                each[goes] for each in (going, here, last, counts, steps, flows, speeds)
            )
        if not len(going):
            break
        times = np.clip(speeds, _SHORTEST_STEP * longest, longest) / speeds
        times = np.minimum(times, _STEPS_A_POINT * most - steps)
        here, steps = here + flows * times[:, None], steps + np.maximum(times, 1)
        is_kept = np.linalg.norm(here - last, axis=1) > longest * (1 - 5e-5)
        last, counts = np.where(is_kept[:, None], here, last), counts + is_kept
        points.append(here[is_kept])
        lines.append(going[is_kept])
        limits.check_faces(2 * SIDES * (total := total + len(lines[-1])))
    owners = np.concatenate(lines)
    order = np.argsort(owners, kind="stable")
    return np.concatenate(points)[order], owners[order]
