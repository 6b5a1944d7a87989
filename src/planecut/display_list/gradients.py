"""Radial and linear gradients, in flat arrays."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.geometry.paths import Paths

BAND_STEP = 4 / 255
"""Between the bands that stand for a gradient, in the channel that changes most."""

_NARROWEST = 0.3  # Pixels to a band.
_SAMPLES = np.linspace(0, 1, 129)


def radial_offsets(frames: Floats, foci: Floats, points: Floats) -> Floats:
    """Of radial gradients with (..., 3, 2) frames, at (..., k, 2) points."""
    x, y = np.moveaxis((points - frames[..., 2:, :]) @ np.linalg.inv(frames[..., :2, :]), -1, 0)
    focus = np.expand_dims(foci, -1)
    room, along = 1 - focus**2, (x - focus) * focus
    return np.asarray((np.sqrt(along**2 + room * ((x - focus) ** 2 + y**2)) + along) / room)


class Gradients(NamedTuple):
    """Each runs from offset 0 to 1 in a space of its own. Past its stops, it keeps their colour.

    A radial one runs from its focus out to the unit circle, and a linear one along x.

    Attributes:
        frames: (n, 3, 2): the x axis, the y axis and the origin of that space in the picture.
        foci: along x, between -1 and 1; NaN for a linear one.
        stops: for each, rows of an offset and an RGB colour, ascending.
        shades: for each, another gradient whose greys multiply it, or -1.
        shines: for each, another gradient that is then screened over it, or -1. That may have a shine of its
            own.
    """

    frames: Floats
    foci: Floats
    stops: Paths
    shades: Ints
    shines: Ints

    def layers(self, number: int) -> list[tuple[int, str]]:
        """One gradient and those over it, each with its blend mode."""
        layers = [(number, "normal")]
        if self.shades[number] >= 0:
            layers.append((int(self.shades[number]), "multiply"))
        while (number := int(self.shines[number])) >= 0:
            layers.append((number, "screen"))
        return layers

    def shape_of(self, number: int) -> bytes:
        """The same for gradients whose layers differ only in their colours, and in where they all lie."""
        own, frame = [layer for layer, _ in self.layers(number)], self.frames[number]
        frames = (self.frames[own] - np.outer((0, 0, 1), frame[2])) @ np.linalg.inv(frame[:2])
        return (np.append(frames, self.foci[own]).round(4) + 0.0).tobytes()

    def ramp(self, number: int, offsets: Floats) -> Floats:
        """(..., 3): one gradient's colours at these offsets."""
        stops = self.stops.points[self.stops.offsets[number] : self.stops.offsets[number + 1]]
        return np.stack([np.interp(offsets, stops[:, 0], channel) for channel in stops.T[1:]], axis=-1)

    def offsets_at(self, number: int, points: Floats) -> Floats:
        """Of one gradient, at (..., 2) points of the picture."""
        frame, focus = self.frames[number], self.foci[number]
        if np.isnan(focus):
            return np.asarray((points - frame[2]) @ np.linalg.inv(frame[:2])[:, 0])
        return radial_offsets(frame, focus, points.reshape(-1, 2)).reshape(points.shape[:-1])

    def colors_at(self, number: int, points: Floats) -> Floats:
        """(..., 3): of one gradient under its other layers, at points of the picture."""
        colors = self.ramp(number, self.offsets_at(number, points))
        for layer, mode in self.layers(number)[1:]:
            over = self.ramp(layer, self.offsets_at(layer, points))
            colors = colors * over if mode == "multiply" else colors + over - colors * over
        return colors

    def bands(self, number: int, pixel: float) -> tuple[Floats, Floats]:
        """One gradient in steps too small to see: the n offsets between them, and their n + 1 colours."""
        first, last = self.stops.points[self.stops.offsets[number : number + 2] - (0, 1), 0]
        offsets = first + (last - first) * _SAMPLES
        colors = self.ramp(number, offsets)
        most = (offsets[1] - first) * np.hypot(*self.frames[number, 0]) / (_NARROWEST * pixel)
        steps = np.append(
            0, np.minimum(np.abs(np.diff(colors, axis=0)).max(axis=1) / BAND_STEP, most).cumsum()
        )
        places = np.interp(np.linspace(0, steps[-1], 2 * int(steps[-1] + 1) + 1), steps, offsets)
        return places[2:-1:2], self.ramp(number, places[1::2])

    def regions(self, number: int, offsets: Floats, reach: float, sides: int) -> Floats:
        """(n, k, 2): polygons around what lies below each offset. A linear one's run `reach` of its units."""
        focus, ends = self.foci[number], offsets[:, None]
        if np.isnan(focus):
            x, y = np.where([0, 1, 1, 0], ends, -reach), np.tile([-reach, -reach, reach, reach], ends.shape)
        else:
            turns = np.linspace(0, 2 * np.pi, sides, endpoint=False)
            x, y = focus * (1 - ends) + ends * np.cos(turns), ends * np.sin(turns)
        corners: Floats = np.stack([x, y, np.ones_like(x)], axis=-1) @ self.frames[number]
        return corners

    def reach(self, number: int, points: Floats) -> float:
        """A bound on the coordinates of these points of the picture in one gradient's own space."""
        frame = self.frames[number]
        return float(np.ceil(np.abs((points - frame[2]) @ np.linalg.inv(frame[:2])).max()) + 1)

    def transformed(self, scale: float, offset: Floats) -> "Gradients":
        return self._replace(frames=self.frames * scale + np.outer((0, 0, 1), offset))
