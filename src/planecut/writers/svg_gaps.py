"""The gaps that a piece leaves for opaque ink that lies in front of it, but in an earlier group."""

from collections.abc import Iterable
from functools import cache

from planecut.base.arrays import Floats
from planecut.base.colors import as_color
from planecut.display_list.items import Item, Markers, Polygons, Strokes
from planecut.writers.notation import Chunks, Notation, encoded, number
from planecut.writers.svg_groups import SvgGroup
from planecut.writers.svg_items import SvgItems, paint_attributes
from planecut.writers.svg_pieces import SvgPiece

_BLACK = 0.15


class SvgGaps:
    def __init__(self, items: SvgItems, notation: Notation) -> None:
        self._items, self._notation = items, notation
        self._shared: dict[SvgPiece, tuple[str, str]] = {}
        self._use = cache(self._spelled_use)  # In a stack, hundreds of pieces spare the same line.

    def ink(self, piece: SvgPiece) -> Chunks:
        """If gaps refer to it, its paint is on a group round it, so that they can give another."""
        if not piece.is_referenced or len(piece.colors) != 1:
            yield from self._items.draw(piece.own_item)
        else:
            key, content = self._unpainted(piece)
            yield f'<g{self._paint(piece, piece.colors[0])}><g id="{key}">{content}</g></g>\n'

    def undercoat(self, group: SvgGroup, clip: bytes) -> Chunks:
        """For the seams between a group's ink and the gaps in later parts."""
        if clip and (under := "".join(self._use(own, wider=1) for own in group if own.is_undercoated)):
            yield from self._items.within(clip, [under])

    def sparing(self, piece: SvgPiece, content: Chunks) -> Chunks:
        if not piece.spared:
            yield from content
            return
        gaps = "".join(self._use(own, "#000") for own in piece.spared)
        mask = self._mask(piece, f'<rect {_frame(piece.box)} fill="#fff"/>{gaps}')
        yield from (f'<g mask="url(#{mask})"><g id="{mask}.g">', *content, "</g></g>\n")
        if piece.divided is not None:
            yield from self._closing(piece, f'<use xlink:href="#{mask}.g"/>')

    def _closing(self, piece: SvgPiece, fills: str) -> Chunks:
        """Fills the gaps that run right across a piece, once their ink is gone. It only ever darkens."""
        spared = piece.spared
        again: Iterable[str | bytes] = [fills]
        if piece.part is None:
            mode, are_black = "multiply", [own.colors[:, :3].max(initial=0) < _BLACK for own in spared]
            colors = ["#fff" if is_black else "#000" for is_black in are_black] if any(are_black) else []
            gaps = "".join(map(self._use, spared, colors))
        else:  # No further than to the lighter of the fill and the ink, so that the picture stays the same.
            mode, gaps = "darken", "".join(self._use(own, "#fff", 2) for own in spared if not own.is_outline)
            if gaps:
                lighter = f'<g style="mix-blend-mode:lighten">{"".join(map(self._use, spared))}</g>'
                outline = self._notation.rings(self._notation.merged(piece.part.fills.silhouette()).outline)
                again = self._items.within(outline, [fills, lighter])
        if gaps:
            mask = self._mask(piece, gaps)
            yield from (f'<g mask="url(#{mask})" style="mix-blend-mode:{mode}">', *again, "</g>\n")

    def _mask(self, piece: SvgPiece, content: str) -> str:
        frame = _frame(piece.box)
        key = self._items.key(frame.encode(), content.encode()) + ".m"
        self._items.definitions.append(
            f'<mask id="{key}" maskUnits="userSpaceOnUse" {frame}>{content}</mask>\n'
        )
        return key

    def _spelled_use(self, piece: SvgPiece, color: str | None = None, wider: float = 0) -> str:
        """The ink again. It may get a colour, and so many pixels more width."""
        item = piece.item
        if len(piece.colors) == 1 or color is not None:
            paint = self._paint(piece, piece.colors[0] if color is None else as_color(color), wider)
            return f'<use xlink:href="#{self._unpainted(piece)[0]}"{paint}/>'
        assert isinstance(item, Markers | Polygons)
        if isinstance(item, Markers):
            item = item._replace(diameter=item.diameter + wider * self._notation.pixel)
        else:
            item = item._replace(abut=wider > 0)
        return self._drawn(item)

    def _drawn(self, item: Item) -> str:
        return b"".join(encoded(self._items.draw(item))).decode()

    def _unpainted(self, piece: SvgPiece) -> tuple[str, str]:
        """An id for ink, and its elements. That of dots of many colours is a copy's."""
        if piece not in self._shared:
            item, is_copy = piece.own_item, len(piece.colors) > 1
            if is_copy and isinstance(item, Markers | Polygons):
                item = item._replace(colors=piece.colors[:1])
            content = self._drawn(item).replace(self._paint(piece, piece.colors[0]), "")
            key = self._items.key(content.encode()) + ".s"
            self._items.definitions += [f'<g id="{key}">{content}</g>\n'] if is_copy else []
            self._shared[piece] = key, content
        return self._shared[piece]

    def _paint(self, piece: SvgPiece, color: Floats, wider: float = 0) -> str:
        width, stroke = wider * self._notation.pixel, paint_attributes("stroke", color)
        if isinstance(piece.item, Strokes):
            return f'{stroke} stroke-width="{number(piece.item.pen.width + width)}"'
        rim = f'{stroke} stroke-width="{number(width)}" stroke-linejoin="round"' if wider else ""
        return paint_attributes("fill", color) + rim


def _frame(box: Floats) -> str:
    return 'x="{}" y="{}" width="{}" height="{}"'.format(
        *(number(value, 2) for value in (*box[0], *(box[1] - box[0])))
    )
