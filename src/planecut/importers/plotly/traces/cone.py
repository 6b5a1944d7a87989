"""`Cone`: one for each vector of a field."""

from collections.abc import Iterator

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, normalized
from planecut.importers.plotly.box import SceneBox, extent_of
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.traces.trace import Trace
from planecut.scene.objects import Geometry

SIDES = 8
_RADIUS = 0.25  # Of a cone's length.
_ANCHORS = {"cm": 0.25, "tip": 1.0, "tail": 0.0, "center": 0.5}  # From its base to its tip.


def spokes_about(directions: Floats) -> Floats:
    """(n, SIDES, 3): unit vectors, counter-clockwise about these."""
    x, y, z = directions.T
    is_level = np.maximum(np.abs(x), np.abs(y)) > np.abs(z)
    first = normalized(np.where(is_level, [-y, x, 0 * x], [0 * x, z, -y]).T)
    turns = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)[:, None]
    return np.asarray(first[:, None] * np.cos(turns) + np.cross(directions, first)[:, None] * np.sin(turns))


class ConeTrace(Trace):
    def _read(self) -> None:
        rows = self._columns(*"uvw")
        self.points, self._vectors = np.hsplit(rows[~np.isnan(rows).any(axis=1)], 2)
        norms = np.linalg.norm(self._vectors, axis=1)
        self._largest = float(norms.max(initial=0))
        self.color_axis = self.context.color_axes.of(self.spec, norms)
        self._anchor = _ANCHORS[self.spec.choice("anchor", *_ANCHORS)]

    def measure(self, scales: Floats) -> Floats:
        """The unit of time is the least in which a point's vector would carry it to the next point."""
        mode = self.spec.choice("sizemode", "scaled", "absolute", "raw")
        self._time = self.spec.number("sizeref", 1 if mode == "raw" else 0.5, 0)
        if mode != "raw":
            speeds = np.linalg.norm(self._vectors * scales, axis=1)
            gaps = np.linalg.norm(np.diff(self.points, axis=0) * scales, axis=1)
            with np.errstate(divide="ignore", invalid="ignore"):
                times = 2 * gaps / (speeds[1:] + speeds[:-1])
            times = times[np.isfinite(times) & (times > 0)]
            self._time *= times.min() if len(times) else 1
        if mode == "absolute" and self._largest:
            self._time /= self._largest
        margin = max(self._anchor, 1 - self._anchor) * self._time * self._largest
        return np.asarray(extent_of(self.points) + np.array([[-margin], [margin]]))

    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry]:
        shafts = self._vectors * self._time * box.factors
        if not len(shown := np.flatnonzero(shafts.any(axis=1))):
            return
        limits.check_faces(2 * SIDES * len(shown))
        shafts, ways = shafts[shown], normalized(shafts[shown])
        bases, spokes = box.world(self.points[shown]) - self._anchor * shafts, spokes_about(ways)
        rims = bases[:, None] + spokes * _RADIUS * np.linalg.norm(shafts, axis=1)[:, None, None]
        vertices = np.concatenate([rims, (bases + shafts)[:, None], bases[:, None]], axis=1)
        here, there = np.arange(SIDES), np.roll(np.arange(SIDES), -1)
        one = np.hstack([[here, there, 0 * here + SIDES], [there, here, 0 * here + SIDES + 1]]).T
        slopes = normalized(spokes + _RADIUS * ways[:, None])
        sides = np.stack([slopes, slopes[:, there], normalized(slopes + slopes[:, there])], axis=2)
        normals = np.concatenate([sides, np.broadcast_to(-ways[:, None, None], sides.shape)], axis=1)
        faces = one + (SIDES + 2) * np.arange(len(shown))[:, None, None]
        # Plotly colours by the scaled vectors, of which the longest stands for the longest of the data.
        speeds = np.linalg.norm(self._vectors[shown] * box.scales, axis=1)
        field = self._field((speeds * self._largest / speeds.max()).repeat(2 * SIDES), "face_scalars")
        yield self._mesh(
            vertices.reshape(-1, 3), faces.reshape(-1, 3), normals.reshape(-1, 3, 3), lighting, **field
        )
