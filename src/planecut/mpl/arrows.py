"""Arrows made the usual way: a `FancyArrowPatch` subclass that projects its own two ends.

Its shaft takes part as a line. The arrow then draws itself, clipped to the stretches of it that show.
"""

from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from planecut.base.arrays import Floats
from planecut.mpl import internals
from planecut.mpl.brush import draw_unnamed, masked
from planecut.mpl.internals import Outlines

_CURVE_STEPS = np.linspace(0, 1, 17)
_SAME_PLACE = 1e-9  # In projected coordinates, where the axes is about 0.2 wide.
_AT_END = 0.02  # In display units: vector files round to half of this.


def is_arrow(artist: Any) -> bool:
    return (
        isinstance(artist, FancyArrowPatch)
        and artist.get_clip_path() is None
        and _projected_ends(artist) is not None
    )


def _projected_ends(arrow: Any) -> Floats | None:
    """(2, 3): x, y and depth; None if the arrow does not follow the axes' matrix.

    A second matrix, which gives depth for x and x for y, makes the arrow tell its depths.
    """
    axes, matrix = arrow.axes, arrow.axes.M

    def draw_aside() -> None:
        arrow.draw(RendererAgg(1, 1, 72))  # type: ignore[no-untyped-call]

    for project in filter(None, (getattr(arrow, "do_3d_projection", None), draw_aside)):
        try:
            axes.M = matrix[[2, 0, 1, 3]]
            project()
            turned = internals.arrow_ends(arrow)
        finally:
            axes.M = matrix
            project()
        plain = internals.arrow_ends(arrow)
        if np.abs(turned[:, 1] - plain[:, 0]).max() < _SAME_PLACE < np.abs(turned - plain).max():
            return np.column_stack([plain, turned[:, 0]])
    return None


def shaft_of(arrow: Any) -> Outlines:
    """A shaft that bends does so on the page. Its depth changes evenly from end to end."""
    ends, to_display = _projected_ends(arrow), arrow.axes.transData
    assert ends is not None
    flat = ends[:, :2]
    if np.ptp(flat, axis=0).max() > _SAME_PLACE:
        path = arrow.get_connectionstyle()(*to_display.transform(flat), shrinkA=0, shrinkB=0)
        parts = [curve(_CURVE_STEPS if curve.degree > 1 else [1.0]) for curve, _ in path.iter_bezier()]
        bent = to_display.inverted().transform(np.concatenate(parts))
        detour = np.hypot(*np.diff(bent, axis=0).T).sum() - np.hypot(*(flat[1] - flat[0]))
        flat = bent if detour > _SAME_PLACE else flat
    along = np.append(0, np.hypot(*np.diff(flat, axis=0).T).cumsum() + _SAME_PLACE)
    depths = np.interp(along, along[[0, -1]], ends[:, 2])
    return Outlines(internals.unprojected(arrow.axes, np.column_stack([flat, depths])), [len(flat)])


def draw_stretches(arrow: Any, stretches: list[Path], renderer: Any) -> None:
    """The arrow, in bands that run square to it. `stretches` are parts of its shaft, on the display."""
    tail, tip = arrow.axes.transData.transform(internals.arrow_ends(arrow))
    length, far = np.hypot(*(tip - tail)), np.hypot(*arrow.figure.bbox.size)
    along = (tip - tail) / max(length, _AT_END)
    spans = []
    for path in stretches:
        distances = (path.vertices - tail) @ along
        for start, end in pairwise([*np.flatnonzero(path.codes == Path.MOVETO), len(distances)]):
            low, high = distances[start:end].min(), distances[start:end].max()
            spans.append((-far if low < _AT_END else low, length + far if high > length - _AT_END else high))
    if (-far, length + far) in spans:
        draw_unnamed(arrow, renderer)
        return
    frame = np.array([along, (-along[1], along[0])])
    bands = [
        Path(tail + [(low, -far), (high, -far), (high, far), (low, far), (low, -far)] @ frame, closed=True)
        for low, high in spans
    ]
    with masked(arrow, Path.make_compound_path(*bands)):
        draw_unnamed(arrow, renderer)
