"""A drawing's items divided among its parts, and which of those pieces lie on which."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from planecut._core import paths
from planecut.base.arrays import Floats, Ints, groups_of, segments_along
from planecut.base.colors import as_color, colors_for, to_bytes
from planecut.display_list.backend import checked_fills
from planecut.display_list.curves import Shapes, flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import DisplayList, Fills, Item, Markers, Strokes, Text, is_translucent
from planecut.display_list.lettering import baseline_of
from planecut.display_list.paints import SolidPaint, lowest
from planecut.display_list.seams import CRACK, grown, merged_whole
from planecut.geometry.paths import Paths, closed
from planecut.writers.notation import Notation
from planecut.writers.svg_parts import FEW_PARTS, SvgPart

_MOST_ROWS = 1024  # Along which overlaps are sought, in each direction. Otherwise they are a pixel apart.
# In those rows: the radius of a centre line, and what a few of its crossings cover.
_THIN, _LEAST_AREA = 0.05, 0.25


@dataclass(eq=False)
class DividedFills:
    fills: Fills
    notation: Notation

    @cached_property
    def outlines(self) -> dict[int, Paths]:
        """Of each part that has an area."""
        pixel, parts = self.notation.pixel, self.fills.parts.astype(np.int32)
        rings = flattened(self.fills.rings, pixel / 20)
        rings, owners, _ = merged_whole(
            rings, parts, int(parts.max()) + 1, CRACK * pixel, self.notation.threads
        )
        return {part: rings.take(own) for part, own in groups_of(owners)}


@dataclass(eq=False)
class SvgPiece:
    """An item, or one part's share of some fills.

    Attributes:
        place: the item's, in the drawing.
        is_ink: whether it is lines, dots, letters or arrow heads, which lie on the surfaces.
        number, rings: its part and its rings, among those of the fills.
        is_outline: whether it is solid lines on its part's opaque fills.
        spared: opaque ink in front of it that is painted earlier.
        is_undercoated: whether opaque fills spare it.
    """

    place: int
    item: Item
    name: str
    pixel: float
    is_translucent: bool
    is_ink: bool
    divided: DividedFills | None = None
    number: int = 0
    rings: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    part: SvgPart | None = None
    is_outline: bool = False
    spared: list["SvgPiece"] = field(default_factory=list)
    is_referenced: bool = False
    is_undercoated: bool = False

    @property
    def can_be_spared(self) -> bool:
        return self.is_ink and not self.is_translucent

    @property
    def is_glass(self) -> bool:
        return self.divided is not None and self.is_translucent

    @property
    def is_solid(self) -> bool:
        """Whether it is opaque surfaces."""
        return self.divided is not None and not (self.is_translucent or self.is_ink)

    @property
    def own_item(self) -> Item:
        if self.divided is None or len(self.rings) == len(self.divided.fills.rings):
            return self.item
        return self.divided.fills.take(self.rings)

    @cached_property
    def colors(self) -> Floats:
        """(n, 4): the different ones of ink, as they are written."""
        item = self.item
        if isinstance(item, Strokes | Text):
            return as_color(item.pen.color if isinstance(item, Strokes) else item.color)[None]
        given = item.paint.colors if isinstance(item, Fills) else item.colors
        count = len(item.centres if isinstance(item, Markers) else item.rings)
        colors = np.unique(colors_for(given, count, "dots"), axis=0)
        return colors if isinstance(item, Markers) else to_bytes(colors) / 255

    @cached_property
    def skeleton(self) -> tuple[Paths, float]:
        """Lines, and how far beyond them it paints; or with 0, the closed lines round it."""
        item = self.item
        if isinstance(item, Strokes):
            return flattened(item.lines, self.pixel / 2), max(item.pen.width, self.pixel) / 2
        if isinstance(item, Markers):
            return Paths.uniform(np.reshape(item.centres, (-1, 1, 2))), max(item.diameter, self.pixel) / 2
        if isinstance(item, Text):
            return Paths.uniform(baseline_of(item)[None]), item.size * (1 + item.is_math)
        rings: Shapes = item.rings
        if self.divided is not None:
            rings = self.divided.outlines.get(self.number) or Paths.of([])
            images = lowest(self.divided.fills.paint)
            if self.is_solid and isinstance(images, ImagePaint) and images.outline is not None:
                rings = grown(rings, self.pixel)
        return closed(flattened(rings, self.pixel / 2)), 0

    @cached_property
    def box(self) -> Floats:
        """(2, 2), with room for an undercoat."""
        if self.divided is None:
            points, margin = self.skeleton[0].points, self.skeleton[1] + 2 * self.pixel
        else:  # This saves merging them.
            rings = self.divided.fills.rings.take(self.rings)
            points, margin = flattened(rings, self.pixel / 2).points, 2 * self.pixel
        return np.array(
            [points.min(axis=0, initial=np.inf) - margin, points.max(axis=0, initial=-np.inf) + margin]
        )


def pieces_of(drawing: DisplayList, notation: Notation) -> Iterator[SvgPiece]:
    """In the drawing's order, with one part each."""
    seen: set[str] = set()
    for place, item in enumerate(drawing.items):
        if not isinstance(item, Fills):
            is_ink = isinstance(item, Strokes | Markers | Text) or not item.abut
            yield SvgPiece(place, item, item.name, drawing.pixel, is_translucent(item), is_ink)
            seen.add(item.name)
            continue
        fills, is_clear = checked_fills(item), is_translucent(item)
        if isinstance(fills.paint, SolidPaint):
            fills = fills._replace(
                paint=SolidPaint(colors_for(fills.paint.colors, len(fills.rings), "rings"))
            )
        divided, parts = DividedFills(fills, notation), groups_of(fills.parts)
        if len(parts) > FEW_PARTS and not is_clear:  # With the intricate first, no clip repeats them.
            sizes = {part: len(outline.points) for part, outline in divided.outlines.items()}
            parts.sort(key=lambda own: -sizes.get(own[0], 0))
        names = {fills.names[part] for part, _ in parts}
        is_ink = not is_clear and len(parts) == 1 and names <= seen and isinstance(fills.paint, SolidPaint)
        is_ink = is_ink and not np.ptp(fills.paint.colors, axis=0).any()
        for part, own in parts:
            yield SvgPiece(
                place, fills, fills.names[part], drawing.pixel, is_clear, is_ink, divided, part, own
            )
        seen |= names


def overlaps_of(
    pieces: list[SvgPiece], are_thin: list[bool], size: tuple[float, float], notation: Notation
) -> dict[tuple[SvgPiece, SvgPiece], float]:
    """For a piece and one that is painted directly over it, how much they overlap.

    Args:
        are_thin: the pieces that count only along the middle of their lines.
    """
    lines, radii = zip(*(piece.skeleton for piece in pieces), strict=True)
    step, every = max(notation.pixel, max(size) / _MOST_ROWS), Paths.joined(lines)
    segments, owners = segments_along(every.points / step, every.offsets)
    shapes = np.repeat(np.arange(len(pieces), dtype=np.int32), [len(own) for own in lines])[owners]
    reaches = np.where(are_thin, _THIN, np.maximum(np.divide(radii, step), 0.5)) * np.sign(radii)
    found: dict[tuple[int, int], float] = {}
    for ends, side in (segments, size[1]), (np.ascontiguousarray(segments[..., ::-1]), size[0]):
        pairs, areas = paths.overlaps(ends, shapes, reaches, int(side / step) + 1, notation.threads)
        for (under, over), area in zip(pairs.tolist(), areas.tolist(), strict=True):
            found[under, over] = found.get((under, over), 0) + area
    return {
        (pieces[under], pieces[over]): area
        for (under, over), area in found.items()
        if area > _LEAST_AREA and pieces[under].place != pieces[over].place
    }
