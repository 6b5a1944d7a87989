"""The colour bar of a scalar field."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats
from planecut.base.colors import Color
from planecut.display_list.items import Pen
from planecut.figure.blocks import Block, Theme, corners_of, filled, stroked
from planecut.figure.fixtures import BackgroundBox, DrawingContext, Point, TextStyle
from planecut.figure.ticks import log_ticks, round_ticks, tick_labels
from planecut.figure.typesetting import typeset
from planecut.scene.color_scale import ColorScale

NAME = "colorbar"
_MOST_SHADES = 128
_MOST_TICKS, _MOST_LEVEL_TICKS = 8, 13
_ROW = 1.25  # Font sizes from one tick to the next, at least.


class ColorBar(NamedTuple):
    """A colour bar at a given place. The lowest value is at the bottom or left, and bands are equal."""

    scale: ColorScale
    corner: Point
    """The top left one of its colours. Points for the colours beyond the range stand outside."""
    size: Point
    is_upright: bool = True
    ticks: Sequence[tuple[float, str]] | None = None
    """Fractions of its length, with their labels. By default round values."""
    title: str = ""
    title_side: Literal["top", "bottom", "left", "right"] = "top"
    text_style: TextStyle = TextStyle()
    title_text_style: TextStyle = TextStyle()
    labels_first: bool = False
    """Whether the labels stand to the left or above, and not to the right or below."""
    outline: Pen | None = None
    tick_length: float = 0.0
    """Of marks in the outline's pen."""
    background_box: BackgroundBox = BackgroundBox()
    notes: Sequence[tuple[float, str]] = ()
    """More fractions and texts, which stand on the other side with a leader each."""
    swatches: Sequence[tuple[float, float, Color]] = ()
    """Patches in line with it, each between two fractions of its length."""

    def drawn(self, context: DrawingContext) -> Block:
        return self.in_themes(context.themed(self.text_style), context.themed(self.title_text_style))

    def in_themes(self, theme: Theme, title_theme: Theme) -> Block:
        em, (width, length) = theme.font_size, self.size if self.is_upright else self.size[::-1]
        # Rows for across and along the bar, and its origin. Either way, rings stay clockwise.
        left, top = self.corner
        frame = np.array(
            [(1, 0), (0, -1), (left, top + length)] if self.is_upright else [(0, 1), (1, 0), (left, top)]
        )

        def on_page(points: ArrayLike) -> Floats:
            return np.asarray(np.asarray(points, np.float64) @ frame[:2] + frame[2])

        rings, colors, outline = _bands(self.scale, width, length)
        fractions, labels, factor = self._labelled(_ROW * em / length * (1 if self.is_upright else 3))
        side, out = (0.0, -1) if self.labels_first else (width, 1)
        blocks = [filled(map(on_page, rings), colors, NAME)]
        if self.outline is not None:
            marks: list[ArrayLike] = [
                [(side, at), (side + out * self.tick_length, at)] for at in fractions * length
            ]
            blocks.append(
                stroked(map(on_page, [outline, *(marks if self.tick_length else [])]), self.outline, NAME)
            )
        anchor = 0.5 - out * frame[0] / 2
        for fraction, label in zip(fractions, labels, strict=True):
            position = on_page((side + out * (self.tick_length + 0.25 * em), fraction * length))
            blocks.append(typeset(label, theme, NAME, float(anchor[0])).at(position, anchor))
        for low, high, color in self.swatches:
            blocks.append(
                filled([on_page(corners_of([(0, high * length), (width, low * length)]))], color, NAME)
            )
        for fraction, text in self.notes:
            ends = on_page([(width - side - out * reach * em, fraction * length) for reach in (0, 0.4, 0.5)])
            blocks.append(stroked([ends[:2]], Pen(theme.color, theme.line_width), NAME))
            blocks.append(typeset(text, theme, NAME, float(1 - anchor[0])).at(ends[2], 1 - anchor))
        bar = Block.of(blocks)
        power = typeset(factor, theme, NAME, 0).at((left, bar.box[0, 1] - 0.1 * em), (0, 1))
        title = self._title(bar.box if self.title_side != "top" else Block.of([bar, power]).box, title_theme)
        return self.background_box.behind(Block.of([bar, power, title]), NAME)

    def _labelled(self, least_gap: float) -> tuple[Floats, list[str], str]:
        if self.ticks is None:
            return _ticks(self.scale, least_gap)
        return (
            np.array([fraction for fraction, _ in self.ticks], np.float64),
            [text for _, text in self.ticks],
            "",
        )

    def _title(self, box: Floats, theme: Theme) -> Block:
        axis, end = int(self.title_side in ("top", "bottom")), int(self.title_side in ("right", "bottom"))
        position, anchor = np.add(self.corner, np.divide(self.size, 2)), np.full(2, 0.5)
        position[axis], anchor[axis] = (
            box[end, axis] + (2 * end - 1) * (0.4, 0.15)[axis] * theme.font_size,
            1 - end,
        )
        if self.is_upright and axis:  # Over the bar and its labels.
            position[0] = box[:, 0].mean()
        return typeset(self.title, theme, NAME, angle=90 if self.is_upright and not axis else 0).at(
            position, anchor
        )


def colorbar(scale: ColorScale, title: str | None, length: float, theme: Theme) -> Block:
    """Upright, in the figure's own style, with its bottom left corner at the origin."""
    em, count = theme.font_size, len(scale.colors)
    if scale.categories is not None:
        length = min(max(length, count * _ROW * em), 1.3 * length, count * 2 * em)
    pen = Pen(theme.color, theme.line_width)
    bar = ColorBar(scale, (0, -length), (1.1 * em, length), title=title or "", title_side="right")
    return bar._replace(outline=pen, tick_length=0.3 * em).in_themes(theme, theme)


def _bands(scale: ColorScale, width: float, length: float) -> tuple[list[Floats], Floats, Floats]:
    """Rings, their colours and the outline of all, in coordinates across and along the bar."""
    colors = scale.colors
    if scale.is_continuous and len(colors) > _MOST_SHADES:
        colors = colors[(2 * np.arange(_MOST_SHADES) + 1) * len(colors) // (2 * _MOST_SHADES)]
    ends = pairwise(np.linspace(0, length, len(colors) + 1))
    rings, paints = [corners_of([(0, high), (width, low)]) for low, high in ends], list(colors)
    outline: list[ArrayLike] = list(corners_of([(0, length), (width, 0)]))
    if scale.below_color is not None:
        rings.append(np.array([(0, 0), (width, 0), (width / 2, -width)]))
        paints.append(scale.steps.colors[0])
        outline.insert(3, rings[-1][2])
    if scale.above_color is not None:
        rings.append(np.array([(width, length), (0, length), (width / 2, length + width)]))
        paints.append(scale.steps.colors[-1])
        outline.insert(1, rings[-1][2])
    return rings, np.array(paints), np.array([*outline, outline[0]])


def _ticks(scale: ColorScale, least_gap: float) -> tuple[Floats, list[str], str]:
    """How far up the bar each tick is, its label, and their common factor."""
    bounds = scale.boundaries
    if isinstance(scale.categories, dict):
        count = len(scale.categories)
        stride = int(np.ceil(least_gap * count - 1e-9))
        return (np.arange(count)[::stride] + 0.5) / count, list(scale.categories.values())[::stride], ""
    even = np.log if scale.log_scale else np.asarray
    ticks, fractions = bounds[:1], np.zeros(1)
    for ticks in _candidates(scale):
        fractions = np.interp(even(ticks), even(bounds), np.linspace(0, 1, len(bounds)))
        if np.diff(fractions).min(initial=1) >= least_gap:
            break
    return fractions, *tick_labels(ticks, is_log=scale.log_scale)


def _candidates(scale: ColorScale) -> Iterator[Floats]:
    """The values between bands, if those were asked for or are round; otherwise round values."""
    bounds = scale.boundaries
    are_round = all(abs(float(f"{bound:.3g}") - bound) <= 1e-9 * np.ptp(bounds) for bound in bounds)
    if isinstance(scale.levels, tuple) or (scale.levels is not None and are_round):
        yield from (bounds[::n] for n in range(1, len(bounds)) if len(bounds[::n]) <= _MOST_LEVEL_TICKS)
    else:
        yield from (log_ticks if scale.log_scale else round_ticks)(bounds[0], bounds[-1], _MOST_TICKS)
