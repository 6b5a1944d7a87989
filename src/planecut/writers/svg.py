"""Drawings as SVG 1.1, with a group for each part."""

from itertools import groupby

from planecut.display_list.backend import check_items
from planecut.display_list.items import DisplayList, Fills
from planecut.display_list.page import PageSize
from planecut.writers.notation import Chunks, Notation, encoded, number
from planecut.writers.svg_gaps import SvgGaps
from planecut.writers.svg_groups import SvgGroup, groups_of_parts
from planecut.writers.svg_items import SvgItems, escaped, paint_attributes
from planecut.writers.svg_pieces import SvgPiece

_NAMESPACES = (
    'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    ' xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
)


def encode(drawing: DisplayList, page: PageSize, threads: int | None) -> list[bytes]:
    check_items(drawing.items)
    return encoded(_SvgWriter(drawing, page, threads).document())


class _SvgWriter:
    def __init__(self, drawing: DisplayList, page: PageSize, threads: int | None) -> None:
        self._drawing, self._page = drawing, page
        self._notation = Notation(drawing, relative=True, threads=threads)
        self._items = SvgItems(drawing, page, self._notation)
        self._gaps = SvgGaps(self._items, self._notation)

    def document(self) -> Chunks:
        page, (width, height) = self._page, map(number, self._drawing.size)
        unit = page.unit.removesuffix("px")
        yield (
            f'<svg {_NAMESPACES} width="{number(page.width)}{unit}" height="{number(page.height)}{unit}"'
            f' viewBox="0 0 {width} {height}">\n'
        )
        if (background := self._drawing.background) is not None:
            yield f'<rect width="{width}" height="{height}"{paint_attributes("fill", background)}/>\n'
        yield from self._groups()
        # Outside every part, so that deleting one takes nothing from the others.
        if definitions := [*self._items.definitions, *self._items.styles()]:
            yield from ("<defs>\n", *definitions, "</defs>\n")
        yield "</svg>\n"

    def _groups(self) -> Chunks:
        groups = groups_of_parts(self._drawing, self._notation)
        pieces = [piece for group in groups for piece in group]
        filled = {piece.name for piece in pieces if isinstance(piece.item, Fills)}
        may_abut = sum(piece.is_glass for piece in pieces) > 1
        for name, run in groupby(groups, lambda group: group[0].name):
            yield self._group(name, layer=name not in filled)
            for group in run:
                for piece in group:
                    yield from self._gaps.sparing(piece, self._piece(piece, group, may_abut))
            yield "</g>\n"

    def _group(self, name: str, *, layer: bool) -> str:
        key = self._items.unique(name)
        mode = ' inkscape:groupmode="layer"' if layer else ""
        label = f' inkscape:label="{escaped(name)}"' if layer or key != name else ""
        return f'<g id="{key}"{mode}{label}>\n'

    def _piece(self, piece: SvgPiece, group: SvgGroup, may_abut: bool) -> Chunks:
        if piece.part is not None:
            yield from self._gaps.undercoat(group, piece.part.clip)
            yield from self._items.part(piece.part)
        elif piece.is_glass:
            yield from self._items.glass(piece.own_item) if may_abut else self._items.draw(piece.own_item)
        elif not piece.is_solid:  # Without a part, that has no area.
            yield from self._gaps.ink(piece)
