"""Free places for text on a sheet, found on a grid of what is taken. Lengths are millimetres."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from planecut.base.arrays import Floats, Ints, steps_of
from planecut.display_list.curves import flattened
from planecut.display_list.items import Item, Polygons, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT, in_font, width_of
from planecut.drafting.sheets.layout import SheetBox
from planecut.drafting.sheets.title_block import WIDER_FONT

_CELL, _MOST_CELLS = 0.5, 2400
_MARGIN = 0.5  # Around text.
_DESCENT = 0.1  # Of the font size. Sheets are lettered mostly in capitals.

_width_of = lru_cache(256)(width_of)  # Each text is tried in many places.


def box_of(text: Text) -> SheetBox:
    along = np.exp(-1j * np.radians(text.angle)) * text.size
    ends = np.array([-text.anchor, 1 - text.anchor]) * _width_of(text.text, text.font) * WIDER_FONT
    corners = (ends[:, None] + 1j * np.array([_DESCENT, -CAP_HEIGHT])) * along + complex(*text.position)
    return SheetBox(corners.real.min(), corners.imag.min(), corners.real.max(), corners.imag.max())


class Placer:
    """Text keeps off views, lines and text. Lines keep off text, and cross other lines only at a cost.

    Attributes:
        font: of all text.
        items: what has been placed.
        missed: the texts that found no place.
    """

    def __init__(
        self, frame: SheetBox, reserved: Iterable[SheetBox], views: Iterable[SheetBox], font: str | None
    ) -> None:
        self._cell = max(_CELL, max(frame) / _MOST_CELLS)
        self._shape = np.ceil(np.array(frame[2:]) / self._cell).astype(np.int64) + 2
        self._closed = np.ones(self._shape, bool)  # To lines as well as to text.
        self._closed[self._cells(frame, -2)] = False
        self._lines, self._views = np.zeros((2, *self._shape), bool)
        for box in reserved:
            self._closed[self._cells(box, 1.5)] = True
        for box in views:
            self._views[self._cells(box, 1)] = True
        self.font = font
        self.items: list[Item] = []
        self.missed: list[str] = []

    def add(self, items: Iterable[Item], is_crossable: bool = False, margin: float = _MARGIN) -> None:
        for item in in_font(items, self.font):
            self.items.append(item)
            if isinstance(item, Text):
                self._closed[self._cells(box_of(item), margin)] = True
            elif isinstance(item, Strokes | Polygons):
                (self._views if is_crossable else self._lines)[self._along(item)] = True

    def place(
        self, choices: Iterable[tuple[float, Sequence[Item]]], what: str, margin: float = _MARGIN
    ) -> Sequence[Item]:
        """Add the cheapest choice that fits. They come in order of their own cost, in millimetres of line."""
        least, best = np.inf, None
        for cost, items in choices:
            if cost >= least:
                break
            if (total := cost + self._cost(items)) < least:
                least, best = total, items
        if best is None:
            self.missed.append(what)
        else:
            self.add(best, margin=margin)
        return best or ()

    def place_first(self, choices: Iterable[Sequence[Item]], what: str) -> None:
        """Add the first choice that fits."""
        fitting = next((items for items in choices if self._cost(items) < np.inf), None)
        if fitting is None:
            self.missed.append(what)
        else:
            self.add(fitting)

    def costs_of_rays(self, starts: Floats, ways: Floats, lengths: Floats) -> Floats:
        """(n, k): of lines from (n, 2) points along unit vectors, at each of k lengths."""
        steps = np.arange(0, lengths.max() + self._cell, self._cell / 2)
        points = (starts[:, None] + steps[:, None] * ways[:, None]) / self._cell
        cells = tuple(points.astype(np.int64).clip(0, self._shape - 1).transpose(2, 0, 1))
        return np.asarray(lengths + self._tolls(cells).cumsum(axis=1)[:, np.searchsorted(steps, lengths)])

    def keep_text_off(self, box: SheetBox) -> None:
        self._views[self._cells(box, 0)] = True

    def is_free(self, box: SheetBox) -> bool:
        cells = self._cells(box, 0.3)
        taken = (self._closed[cells], self._views[cells], self._lines[cells])
        return bool(taken[0].size) and not any(some.any() for some in taken)

    def _cost(self, items: Sequence[Item]) -> float:
        if not all(
            self.is_free(box_of(item)) for item in in_font(items, self.font) if isinstance(item, Text)
        ):
            return np.inf
        drawn = (item for item in items if isinstance(item, Strokes | Polygons))
        return sum(float(self._tolls(self._along(item)).sum()) for item in drawn)

    def _tolls(self, cells: tuple[Ints, ...]) -> Floats:
        """What a line pays for each of its samples, which are half a cell apart."""
        tolls = self._cell * (12 * self._lines[cells] + 0.15 * self._views[cells])
        return np.where(self._closed[cells], np.inf, tolls)

    def _cells(self, box: SheetBox, margin: float) -> tuple[slice, slice]:
        x, y = (
            slice(
                *(max(0, int(end)) for end in ((low - margin) / self._cell, (high + margin) / self._cell + 1))
            )
            for low, high in (box[::2], box[1::2])
        )
        return x, y

    def _along(self, item: Strokes | Polygons) -> tuple[Ints, ...]:
        paths = flattened(item.lines if isinstance(item, Strokes) else item.rings, self._cell / 4)
        points = (paths.points / self._cell).clip(-self._shape, 2 * self._shape)
        steps = np.diff(points, axis=0, append=points[-1:])
        steps[paths.offsets[1:] - 1] = 0
        counts = (2 * np.abs(steps).max(axis=1)).astype(np.int64) + 1
        owners, numbers = steps_of(counts)
        samples = points[owners] + steps[owners] * (numbers / counts[owners])[:, None]
        return tuple(samples.astype(np.int64).clip(0, self._shape - 1).T)
