"""Filling regions of the picture with parallel lines: for cut faces, and for shade."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, groups_of, steps_of, successors_of
from planecut.geometry.dashes import check_stroke_count
from planecut.geometry.paths import Paths
from planecut.scene.lights import AMBIENT

_OFF_ROUND_NUMBERS = 0.2137  # Of the spacing: edges tend to lie at round numbers, and lines should not.


class HatchPattern(NamedTuple):
    angle: float
    """Counter-clockwise from level, in degrees."""
    spacing: float = 1.0
    phase: float = 0.0


# Each pattern covers what gets less than this share of full light. They avoid the edges of an iso view.
_SHADES = (
    (0.7, HatchPattern(45)),
    (0.42, HatchPattern(135)),
    (0.24, HatchPattern(45, 1, 0.5)),
    (0.08, HatchPattern(135, 1, 0.5)),
)
# Parts take these in turn, so that neighbours differ.
_CUTS = tuple(
    HatchPattern(angle, spacing)
    for lean, spacing in ((45, 1), (45, 0.6), (60, 1.4), (30, 0.8))
    for angle in (lean, 180 - lean)
)
_FURTHER_PLANES = -38  # Degrees.


TONE_BOUNDS = np.array([AMBIENT + (1 - AMBIENT) * share for share, _ in reversed(_SHADES)])
"""The luminances of light, ascending, at which a pattern ends. A tone is the number of them reached."""


def shade_lines(rings: Paths, tones: Ints, spacing: float, crack: float) -> Floats:
    """(n, 2, 2) lines that are the denser, the lower each ring's tone is."""
    darker = (
        (rings.take(np.flatnonzero(tones < len(_SHADES) - number)), pattern)
        for number, (_, pattern) in enumerate(_SHADES)
    )
    return np.concatenate([hatch(region, pattern, spacing, crack) for region, pattern in darker])


def cut_lines(
    rings: Paths, turns: Ints, plane: int, spacing: float, crack: float
) -> Iterator[tuple[int, Floats]]:
    """Each distinct number in `turns`, and lines over its rings in the pattern that has that turn.

    Each plane of a section has the lines at another angle, which shows the fold between their caps.
    """
    for turn, chosen in groups_of(turns):
        pattern = _CUTS[(turn ^ plane % 2) % len(_CUTS)]
        pattern = pattern._replace(angle=pattern.angle + _FURTHER_PLANES * (plane // 2))
        yield turn, hatch(rings.take(chosen), pattern, spacing, crack)


def hatch(rings: Paths, pattern: HatchPattern, spacing: float, crack: float) -> Floats:
    """(n, 2, 2) lines over the union of the rings. They run on across any gap up to `crack`."""
    cosine, sine = math.cos(math.radians(pattern.angle)), math.sin(math.radians(pattern.angle))
    axes = np.array([[cosine, -sine], [sine, cosine]])
    spacing, phase = spacing * pattern.spacing, pattern.phase + _OFF_ROUND_NUMBERS
    x, y = rings.points.T
    along, across = x * cosine - y * sine, x * sine + y * cosine
    check_stroke_count(float(np.ptp(across)) / spacing if len(across) else 0, "hatching")
    across = across / spacing - phase

    following, first_lines = successors_of(rings.offsets), np.ceil(across)
    counts = first_lines[following] - first_lines
    check_stroke_count(np.abs(counts).sum() / 2, "hatching")
    here, steps = steps_of(np.abs(counts).astype(np.int64))
    there = following[here]
    lines = np.minimum(first_lines[here], first_lines[there]) + steps
    fractions = (lines - across[here]) / (across[there] - across[here])
    indices = along[here] + (along[there] - along[here]) * fractions

    order = np.lexsort((indices, lines))
    lines, indices = lines[order], indices[order]
    is_on = np.cumsum(np.sign(counts[here[order]])) != 0
    is_on[:-1] |= (np.diff(indices) <= crack) & (np.diff(lines) == 0)
    ends = np.flatnonzero(np.diff(is_on, prepend=False)).reshape(-1, 2)
    ends = ends[indices[ends[:, 1]] - indices[ends[:, 0]] > crack]
    segments: Floats = np.stack([indices[ends], (lines[ends] + phase) * spacing], axis=2) @ axes
    return segments
