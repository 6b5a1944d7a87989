"""A sheet's frame, and the title block in its lower right corner. Lengths are millimetres."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from planecut.base.colors import INK_COLOR
from planecut.display_list.curves import Arc, Curves, Polyline
from planecut.display_list.items import Item, Pen, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT, width_of
from planecut.drafting.sheets.layout import SheetBox
from planecut.errors import InputError
from planecut.geometry.paths import Paths

_BORDER, _FILING_BORDER = 10, 20  # ISO 5457 leaves more on the left, for binding.
_WIDTH = 180
_SMALLEST_PAPER = (_WIDTH + _BORDER + _FILING_BORDER, 148)
# Each row's height, and the labels and widths of its cells.
_ROWS = (
    (14, {"title": 108, "material": 44, "projection": 28}),
    (10, {"drawn by": 44, "date": 28, "number": 36, "scale": 18, "units": 26, "size": 28}),
)
_HEIGHT = sum(height for height, _ in _ROWS)
_FRAME, _RULE, _THIN = Pen(INK_COLOR, 0.7), Pen(INK_COLOR, 0.35), Pen(INK_COLOR, 0.18)
_LABEL, _ENTRY, _TITLE = (height / CAP_HEIGHT for height in (1.4, 2.5, 4.5))
_LABEL_COLOR = (0.3, 0.3, 0.3)
_PADDING = 1.5
WIDER_FONT = 1.16  # Where Helvetica and Arial are missing, the font that stands in may be this much wider.
_NAME = "title block"


def room_on(paper: tuple[float, float]) -> SheetBox:
    """What the frame and the title block leave for the views."""
    if paper[0] < _SMALLEST_PAPER[0] or paper[1] < _SMALLEST_PAPER[1]:
        raise InputError(
            f"a sheet needs paper at least {_SMALLEST_PAPER[0]} mm wide and {_SMALLEST_PAPER[1]} mm high,"
            f" not {paper[0]:g} x {paper[1]:g}"
        )
    return SheetBox(_FILING_BORDER, _BORDER, paper[0] - _BORDER, paper[1] - _BORDER - _HEIGHT)


def block_on(paper: tuple[float, float]) -> SheetBox:
    _, _, right, top = room_on(paper)
    return SheetBox(right - _WIDTH, top, right, top + _HEIGHT)


def items(
    paper: tuple[float, float], entries: Mapping[str, str], angle: str, font: str | None
) -> Iterator[Item]:
    left, top, right, block_top = room_on(paper)
    bottom, block_left = block_top + _HEIGHT, right - _WIDTH
    frame = [[(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]]
    frame.append([(block_left, bottom), (block_left, block_top), (right, block_top)][block_left == left :])
    yield Strokes(Paths.of(frame), _FRAME, "frame")

    rules, y = [], block_top
    for height, cells in _ROWS:
        x = block_left
        for label, width in cells.items():
            cell = SheetBox(x, y, x + width, y + height)
            yield Text(label.upper(), (x + _PADDING, y + 2.6), _LABEL, _NAME, color=_LABEL_COLOR)
            if label == "projection":
                yield from _projection_symbol(cell, angle)
            elif entries[label].strip():
                yield from entry(entries[label], cell, _TITLE if label == "title" else _ENTRY, font)
            rules += [[(x, y), (x, y + height)]] if x > block_left else []
            x += width
        rules += [[(block_left, y), (right, y)]] if y > block_top else []
        y += height
    yield Strokes(Paths.of(rules), _RULE, _NAME)


def entry(text: str, cell: SheetBox, size: float, font: str | None) -> Iterator[Text]:
    """Text that is too long for its cell shrinks, and takes two lines once it is half the size."""
    room, lines, words = (cell.right - cell.left - 2 * _PADDING) / WIDER_FONT, [text], text.split()
    width = partial(width_of, font=font)
    if width(text) * size > 2 * room and len(words) > 1:
        half = max(1, int(np.searchsorted(np.cumsum([width(f"{word} ") for word in words]), width(text) / 2)))
        lines, size = [" ".join(words[:half]), " ".join(words[half:])], 0.6 * size
    size = min(size, room / max(1, *map(width, lines)))
    for row, line in enumerate(lines, 1 - len(lines)):
        yield Text(line, (cell.left + _PADDING, cell.bottom - 2.2 + row * 1.15 * size), size, _NAME)


def _projection_symbol(cell: SheetBox, angle: str) -> Iterator[Strokes]:
    """A cut cone and the view of its narrow end, which third angle puts beside that end."""
    centre, large, small = np.array([cell.centre[0], cell.centre[1] + 1.4]), 3.4, 1.7
    shift = np.array([5.2 if angle == "first" else -5.2, 0])
    cone = np.array([(-large, -small), (large, -large), (large, large), (-large, small), (-large, -small)])
    circles = [[Arc(tuple(centre + shift), radius)] for radius in (large, small)]
    yield Strokes(Curves([[Polyline(cone + centre - shift)], *circles]), _RULE, _NAME)
    axes = [centre + np.array([(-10, 0), (10, 0)]), centre + shift + np.array([(0, -4.4), (0, 4.4)])]
    yield Strokes(Paths.of(axes), _THIN._replace(dashes=(3, 0.7, 0.4, 0.7)), _NAME)
