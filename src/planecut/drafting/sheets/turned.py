"""Turned parts, which a shop measures from their axis: by diameters, shoulders and bolt circles."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.holes import SAME, Round
from planecut.drafting.sheets.layout import SheetView
from planecut.scene.scene import Scene

_SQUARE = 1e-6
_FEWEST_BOLTS = 3


def envelope_of(rounds: list[Round], views: Iterable[SheetView]) -> Round | None:
    """The pin that is as wide as the whole part in these views, if there is one."""
    pin = max((item for item in rounds if item.kind == "pin"), key=lambda pin: pin.diameter, default=None)
    if pin is None:
        return None
    widths = [
        width
        for view in views
        for way, width in zip(view.camera.axes, view.size, strict=False)
        if abs(way @ pin.axis) < _SQUARE
    ]
    return pin if widths and np.allclose(widths, pin.diameter, 1e-5, 0) else None


def spokes_of(envelope: Round, points: Floats) -> Floats:
    """From its axis to the points."""
    offsets = points - envelope.ends[0]
    return np.asarray(offsets - (offsets @ envelope.axis)[..., None] * envelope.axis)


def shoulders_of(scene: Scene, envelope: Round, rounds: list[Round]) -> Floats:
    """(n, 3): the vertices of the flat faces that go round the outside, between the part's two ends."""
    pins = [item for item in rounds if item.kind == "pin"]
    least = min(pin.radius for pin in pins if _is_centred(envelope, pin))
    is_flat = np.abs(scene.face_normals[scene.triangle_faces] @ envelope.axis) > 1 - _SQUARE
    points, heights = scene.triangles[is_flat].reshape(-1, 3), scene.used_vertices @ envelope.axis
    spokes, levels = spokes_of(envelope, points), (points @ envelope.axis - heights.min()) / np.ptp(heights)
    radii, levels, found = np.linalg.norm(spokes, axis=1), levels.round(5), [points[:0]]
    for level in np.setdiff1d(levels, (0, 1)):
        is_rim = (levels == level) & (radii >= (1 - SAME) * max(least, radii[levels == level].max()))
        ways = normalized(spokes[is_rim])
        if len(np.unique(ways.round(3), axis=0)) > 12 and np.linalg.norm(ways.mean(axis=0)) < 0.3:
            found.append(points[is_rim])
    return np.concatenate(found)


def on_bolt_circles(rounds: list[Round], envelope: Round, figure: Figures) -> list[Round]:
    """Holes that are alike, and evenly spaced round the axis, say so."""

    def key(item: Round) -> tuple[bool, tuple[str, ...], str]:
        is_along = item.kind == "hole" and abs(item.axis @ envelope.axis) > 1 - _SQUARE
        return (
            bool(is_along),
            item.lines,
            figure(2 * float(np.linalg.norm(spokes_of(envelope, item.ends[0])))),
        )

    found: list[Round] = []
    for (is_along, lines, pitch), members in groupby(sorted(rounds, key=key), key):
        holes = list(members)
        spokes = spokes_of(envelope, np.array([hole.ends[0] for hole in holes]))
        turns = np.sort(np.arctan2(spokes @ np.cross(envelope.axis, spokes[0]), spokes @ spokes[0]))
        if (
            is_along
            and len(holes) >= _FEWEST_BOLTS
            and np.allclose(np.diff(turns), 2 * np.pi / len(holes), 0, 1e-4)
        ):
            line = f"EQUALLY SPACED ON \u00d8{pitch}"
            holes = [
                hole._replace(lines=(*lines, line), kind="bolt", facing=spoke)
                for hole, spoke in zip(holes, spokes, strict=True)
            ]
        found += holes
    return found


def _is_centred(envelope: Round, item: Round) -> bool:
    return bool(np.abs(spokes_of(envelope, item.ends)).max() <= SAME * item.radius)
