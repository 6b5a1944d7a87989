"""Circles and ellipses in the picture: which lines are on one, and the arcs that they make up.

They are written as such in SVG and DXF, and as Béziers in PDF. A B-rep's other curves are fitted with arcs
and Béziers, to within 0.4 px. A plain mesh's ring becomes a circle if it is seen along its axis in a line
style, or if its facets are within half a pixel of it.
"""

from typing import NamedTuple

import numpy as np

from planecut._core import lines
from planecut.base.arrays import Bools, Floats, Ints, owners_of, run_starts, steps_of
from planecut.display_list.curves import Arc, Curves
from planecut.geometry.conics import Conics
from planecut.geometry.paths import Paths
from planecut.geometry.projection import homogeneous
from planecut.scene.camera import Camera

# In pixels.
_THINNEST = 0.05  # A thinner ellipse is a line.
_SAME = 0.02
_ROUND = 1e-6  # Of its radius: an ellipse whose axes differ by less is a circle.
_SAME_PHASE = 1e-7


class Ellipses(NamedTuple):
    """The pictures of conics in space. Those that coincide are one."""

    conics: Conics
    """In pixels, by their major and minor half-axes. Phases run counter-clockwise on the page."""
    of_conics: Ints
    """For each conic in space, its place here, or -1 if it does not look like an ellipse."""

    @classmethod
    def seen_by(cls, camera: Camera, conics: Conics) -> "Ellipses":
        centres, *tips = (homogeneous(camera, conics.centres + arm)[:, [0, 1, 3]] for arm in (0, *conics[1:]))
        # The dual conic, whose tangents a projection maps linearly.
        duals = sum((tip - centres)[:, :, None] * (tip - centres)[:, None] for tip in tips)
        duals -= centres[:, :, None] * centres[:, None]
        chosen = np.flatnonzero((duals[:, 2, 2] < -0.01 * centres[:, 2] ** 2) & (centres[:, 2] > 0))
        duals = duals[chosen] / duals[chosen, 2:, 2:]
        middles = duals[:, 2, :2]
        (xx, xy), (_, yy) = (middles[:, :, None] * middles[:, None] - duals[:, :2, :2]).transpose(1, 2, 0)
        skews, means = (xx - yy) / 2 + 1j * xy, (xx + yy) / 2
        skews[np.abs(skews) <= _ROUND * means] = 0
        majors, minors = (np.sqrt(np.maximum(means + side * np.abs(skews), 0)) for side in (1, -1))
        ways = np.exp(0.5j * np.angle(skews))

        wide = np.flatnonzero(minors >= _THINNEST)
        stretches = (majors - minors) * ways**2
        keys = np.column_stack([middles, majors]), np.column_stack([stretches.real, stretches.imag])
        positions, shapes = (lines.clusters(key[wide], _SAME)[0].astype(np.int64) for key in keys)
        _, firsts, labels = np.unique(positions << 32 | shapes, return_index=True, return_inverse=True)
        numbers, kept = np.full(len(centres), -1), wide[firsts]
        numbers[chosen[wide]] = labels
        arms = (arm[kept].view(np.float64).reshape(-1, 2) for arm in (majors * ways, -1j * minors * ways))
        return cls(Conics(middles[kept] + np.array(camera.size) / 2, *arms), numbers)

    def aligned(self, ends: Floats, numbers: Ints) -> tuple[Floats, Ints]:
        """(n, 2, 2) chords of these ellipses, cut at each other's ends, and the chord that each piece is of.

        Rims that are one in the picture may have their vertices at different places. Now they coincide.
        """
        own = self.conics.take(numbers)
        starts, stops = (own.phases_of(ends[:, end]) for end in (0, 1))
        is_backward = (stops / starts).imag < 0
        lows, highs = (np.angle(np.where(is_backward, a, b)) for a, b in ((stops, starts), (starts, stops)))
        highs += 2 * np.pi * (highs < lows - np.pi)
        bounds = np.array([lows, highs]) + 32 * numbers + 16  # Each ellipse has a stretch of one axis.
        marks = np.sort(np.concatenate([bounds + turn * 2 * np.pi for turn in (-1, 0, 1)]).ravel())
        marks = marks[np.diff(marks, prepend=-1) > _SAME_PHASE]
        firsts, lasts = np.searchsorted(marks, bounds, "right") - 1
        owners, steps = steps_of(np.maximum(lasts - firsts, 0))
        phases = (
            np.exp(1j * (marks[firsts[owners] + steps + end] - 32 * numbers[owners] - 16)) for end in (0, 1)
        )
        return np.stack([own.take(owners).points_at(some) for some in phases], axis=1), owners

    def arcs(self, chains: Paths, numbers: Ints) -> Curves:
        """For polylines that each run along one of these ellipses."""
        owners = owners_of(chains.offsets)
        phases = self.conics.take(numbers[owners]).phases_of(chains.points)
        steps = np.angle(phases / np.roll(phases, 1), deg=True) * ~run_starts(owners)
        sweeps = np.bincount(owners, steps, len(chains)).clip(-360, 360)
        is_whole: Bools = chains.are_loops() & (np.abs(sweeps) > 180)
        starts = np.where(is_whole, 0, np.angle(phases[chains.offsets[:-1]], deg=True))
        centres, firsts, seconds = self.conics.take(numbers)
        radii = np.hypot(*firsts.T)
        ratios, angles = np.hypot(*seconds.T) / radii, -np.degrees(np.arctan2(*firsts.T[::-1]))
        rows = np.column_stack(
            [radii, starts, np.where(is_whole, 360, sweeps), ratios.round(12), angles + 0.0]
        )
        pairs = zip(centres.tolist(), rows.tolist(), strict=True)
        return Curves.unchecked([(Arc((x, y), *row),) for (x, y), row in pairs])
