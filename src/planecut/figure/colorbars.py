"""The colour bar of a scalar field."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from planecut.base.arrays import Floats
from planecut.display_list.items import Pen
from planecut.figure.blocks import Block, Theme, corners_of, filled, stroked, typeset
from planecut.figure.ticks import log_ticks, round_ticks, tick_labels
from planecut.scene.color_scale import ColorScale

NAME = "colorbar"
_MOST_SHADES = 128
_MOST_TICKS, _MOST_LEVEL_TICKS = 8, 13
_ROW = 1.25  # Font sizes from one tick to the next, at least.


def colorbar(scale: ColorScale, title: str | None, length: float, theme: Theme) -> Block:
    """Upright, with the lowest value at the bottom. Bands are equally tall."""
    em, pen = theme.font_size, Pen(theme.color, theme.line_width)
    colors, width = scale.colors, 1.1 * em
    if scale.categories is not None:
        length = min(max(length, len(colors) * _ROW * em), 1.3 * length, len(colors) * 2 * em)
    if scale.is_continuous and len(colors) > _MOST_SHADES:
        colors = colors[(2 * np.arange(_MOST_SHADES) + 1) * len(colors) // (2 * _MOST_SHADES)]
    heights = np.linspace(0, -length, len(colors) + 1)
    rings = [corners_of([(0, top), (width, bottom)]) for bottom, top in pairwise(heights)]
    paints, outline = list(colors), list(corners_of([(0, -length), (width, 0)]))
    if scale.below_color is not None:
        rings.append(np.array([(0, 0), (width, 0), (width / 2, width)]))
        paints.append(scale.steps.colors[0])
        outline.insert(3, rings[-1][2])
    if scale.above_color is not None:
        rings.append(np.array([(width, -length), (0, -length), (width / 2, -length - width)]))
        paints.append(scale.steps.colors[-1])
        outline.insert(1, rings[-1][2])

    shares, labels, factor = _ticks(scale, _ROW * em / length)
    marks = [[(width, y), (width + 0.3 * em, y)] for y in -length * shares]
    bar = Block.of(
        [
            filled(rings, np.array(paints), NAME),
            stroked([np.array([*outline, outline[0]]), *marks], pen, NAME),
            *(
                typeset(label, theme, NAME, 0).at((width + 0.55 * em, -length * share), (0, 0.5))
                for share, label in zip(shares, labels, strict=True)
            ),
        ]
    )
    power = typeset(factor, theme, NAME, 0).at((0, bar.box[0, 1] - 0.1 * em), (0, 1))
    side = typeset(title or "", theme, NAME, angle=90).at((bar.box[1, 0] + 0.4 * em, -length / 2), (0, 0.5))
    return Block.of([bar, power, side])


def _ticks(scale: ColorScale, least_gap: float) -> tuple[Floats, list[str], str]:
    """How far up the bar each tick is, its label, and their common factor."""
    bounds = scale.boundaries
    if isinstance(scale.categories, dict):
        count = len(scale.categories)
        stride = int(np.ceil(least_gap * count - 1e-9))
        return (np.arange(count)[::stride] + 0.5) / count, list(scale.categories.values())[::stride], ""
    even = np.log if scale.log_scale else np.asarray
    ticks, shares = bounds[:1], np.zeros(1)
    for ticks in _candidates(scale):
        shares = np.interp(even(ticks), even(bounds), np.linspace(0, 1, len(bounds)))
        if np.diff(shares).min(initial=1) >= least_gap:
            break
    return shares, *tick_labels(ticks, is_log=scale.log_scale)


def _candidates(scale: ColorScale) -> Iterator[Floats]:
    """The values between bands, if those were asked for or are round; otherwise round values."""
    bounds = scale.boundaries
    are_round = all(abs(float(f"{bound:.3g}") - bound) <= 1e-9 * np.ptp(bounds) for bound in bounds)
    if isinstance(scale.levels, tuple) or (scale.levels is not None and are_round):
        yield from (bounds[::n] for n in range(1, len(bounds)) if len(bounds[::n]) <= _MOST_LEVEL_TICKS)
    else:
        yield from (log_ticks if scale.log_scale else round_ticks)(bounds[0], bounds[-1], _MOST_TICKS)
