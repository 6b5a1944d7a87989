"""Radial and linear gradients, in flat arrays."""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.geometry.paths import Paths


class Gradients(NamedTuple):
    """Each runs from offset 0 to 1 in a space of its own. Past its stops, it keeps their colour.

    A radial one runs from its focus out to the unit circle, and a linear one along x.
    """

    frames: Floats
    """(n, 3, 2): the x axis, the y axis and the origin of that space in the picture."""
    foci: Floats
    """Along x, between -1 and 1; NaN for a linear one."""
    stops: Paths
    """For each, rows of an offset and an RGB colour, ascending."""
    shades: Ints
    """For each, another gradient whose greys multiply it, or -1."""

    def ramp(self, number: int, offsets: Floats) -> Floats:
        """(..., 3): one gradient's colours at these offsets."""
        stops = self.stops.points[self.stops.offsets[number] : self.stops.offsets[number + 1]]
        return np.stack([np.interp(offsets, stops[:, 0], channel) for channel in stops.T[1:]], axis=-1)

    def colors_at(self, number: int, points: Floats) -> Floats:
        """(..., 3): of one gradient under its shade, at points of the picture."""
        frame, focus, shade = self.frames[number], self.foci[number], self.shades[number]
        x, y = np.moveaxis((points - frame[2]) @ np.linalg.inv(frame[:2]), -1, 0)
        if not np.isnan(focus):
            room, along = 1 - focus**2, (x - focus) * focus
            x = (np.sqrt(along**2 + room * ((x - focus) ** 2 + y**2)) + along) / room
        colors = self.ramp(number, x)
        return colors if shade < 0 else colors * self.colors_at(shade, points)

    def transformed(self, scale: float, offset: Floats) -> "Gradients":
        return self._replace(frames=self.frames * scale + np.outer((0, 0, 1), offset))
