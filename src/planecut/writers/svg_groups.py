"""All that is drawn of a part, gathered in one group, with the picture unchanged.

That paints some pieces after others that lie in front of them. Such a piece makes up for it on its own:

    in front of it, painted earlier      the piece
    an opaque line or dot                spares it, through a mask
    something translucent                takes its tint and keeps its own opacity (Porter and Duff's "atop")

The tint is exact: (A atop B) over A over X is A over B over X. Groups are ordered to need little of either.

So where two parts are each in front of the other, as with glass inside glass, the inner one keeps the other's
tint when that is deleted. Translucent parts keep a group for each layer if they are dozens deep, weave
through each other hundreds of times, or weave and have nearly one colour. A part with both textured and plain
faces, or with cut-outs, may have a second group.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

import numpy as np

from planecut.base.arrays import Floats, Ints, groups_of
from planecut.base.colors import as_color
from planecut.display_list.backend import checked_fills
from planecut.display_list.curves import flattened
from planecut.display_list.items import DisplayList, Fills, Item, Markers, Strokes, is_translucent
from planecut.display_list.paints import SolidPaint
from planecut.geometry.paths import Paths
from planecut.writers.notation import Notation
from planecut.writers.svg_parts import SvgPart, parts_of

_BLACK, _ALIKE = 0.15, 0.15
_CELLS = 256  # Along the longer side of the grid on which overlaps are measured.
_MOST_MEASURED = 600  # Pieces. Of more, only the boxes are compared.
_MOST_STRANDS = 64  # Lines that weave through others in more pieces stay where they are.
_MOST_LAYERS = 32  # In deeper glass, everything stays at its depth.
_REPEATS_EACH, _FEW_REPEATS = 6, 600  # Tints and gaps: a viewer paints a piece again for each.


@dataclass(eq=False)
class SvgPiece:
    """An item, or one part's share of some fills."""

    drawing: DisplayList
    place: int
    item: Item
    name: str | None
    """None for translucent parts that have nothing else, and share one opacity so that no seam shows."""
    is_translucent: bool
    rings: Ints | None = None
    """Its own, among those of the fills."""
    part: SvgPart | None = None
    spared: list["SvgPiece"] = field(default_factory=list)
    tints: list["SvgPiece"] = field(default_factory=list)
    is_referenced: bool = False
    is_undercoated: bool = False
    """Whether opaque fills spare it."""

    @property
    def is_fixed(self) -> bool:
        """Whether it starts a group, which keeps its place in the order."""
        return not (self.is_ink or (isinstance(self.item, Fills) and self.is_translucent))

    @property
    def is_ink(self) -> bool:
        return isinstance(self.item, Strokes | Markers)

    @property
    def is_dashed(self) -> bool:
        return isinstance(self.item, Strokes) and bool(self.item.pen.dashes)

    @property
    def is_black(self) -> bool:
        return isinstance(self.item, Strokes) and bool(as_color(self.item.pen.color)[:3].max() < _BLACK)

    @cached_property
    def color(self) -> Floats | None:
        """The mean RGB of translucent fills."""
        if not isinstance(self.item, Fills) or not self.is_translucent:
            return None
        return np.asarray(self.item.paint.colors[self.rings, :3].mean(axis=0))

    def resembles(self, other: "SvgPiece") -> bool:
        if self.color is None or other.color is None:
            return False
        return bool(np.abs(self.color - other.color).max() < _ALIKE)

    @cached_property
    def skeleton(self) -> tuple[Paths, float]:
        """Its lines, dots or rings, and how far beyond them it paints."""
        item, tolerance = self.item, self.drawing.pixel / 2
        if isinstance(item, Strokes):
            return flattened(item.lines, tolerance), item.pen.width / 2
        if isinstance(item, Markers):
            return Paths.uniform(np.reshape(item.centres, (-1, 1, 2))), item.diameter / 2
        if isinstance(item, Fills) and self.rings is not None:
            return flattened(item.rings.take(self.rings), tolerance), 0
        return Paths.of([]), 0

    @cached_property
    def box(self) -> Floats:
        """(2, 2), with room for an undercoat."""
        points, margin, pixel = self.skeleton[0].points, self.skeleton[1], self.drawing.pixel
        low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
        return np.array([low - margin - 2 * pixel, high + margin + 2 * pixel])

    @cached_property
    def cover(self) -> Floats:
        """How much of each cell of a grid over the picture it paints."""
        from planecut.writers.canvas import rasterize

        item, size = self.item, self.drawing.size
        if isinstance(item, Fills) and self.rings is not None:
            black = SolidPaint(np.tile((0.0, 0, 0, 1), (len(self.rings), 1)))
            item = Fills(item.rings.take(self.rings), black, np.zeros(len(self.rings), np.int32), ("",))
        width, height = (max(round(side * _CELLS / max(size)), 1) for side in size)
        alphas = rasterize(DisplayList(size, [item], unit=self.drawing.unit), (width, height), 1)[..., 3]
        return np.asarray(alphas / np.float32(255))


SvgGroup = list[SvgPiece]


def groups_of_parts(drawing: DisplayList, notation: Notation) -> list[SvgGroup]:
    """In the order of painting. The pieces of each have one name, and keep their order."""
    depth = sum(isinstance(item, Fills) and is_translucent(item) for item in drawing.items)
    for gathers_layers in (True, False) if depth <= _MOST_LAYERS else ():
        pieces = list(_pieces(drawing, gathers_layers))
        groups = _gathered(pieces, gathers_layers)
        is_shuffled = [piece for group in groups for piece in group] != pieces
        groups = _ordered(groups, _costs(groups) if is_shuffled else {}, notation)
        if _compensated(groups, is_limited=depth > 0):
            return groups
    return _ordered([[piece] for piece in _pieces(drawing, False)], {}, notation)


def _pieces(drawing: DisplayList, gathers_layers: bool) -> Iterator[SvgPiece]:
    items = [checked_fills(item) if isinstance(item, Fills) else item for item in drawing.items]
    by_part = [
        [(item.names[part], own) for part, own in groups_of(item.parts)] if isinstance(item, Fills) else []
        for item in items
    ]
    counts = Counter([name for own in by_part for name, _ in own] + [item.name for item in items])
    for place, item in enumerate(items):
        is_clear = is_translucent(item)
        if not isinstance(item, Fills):
            yield SvgPiece(drawing, place, item, item.name, is_clear)
        whole = {name: own for name, own in by_part[place] if counts[name] == 1 or not gathers_layers}
        if is_clear and len(whole) > 1:
            yield SvgPiece(drawing, place, item, None, True, np.concatenate(list(whole.values())))
        for name, own in by_part[place]:
            if not (is_clear and len(whole) > 1 and name in whole):
                yield SvgPiece(drawing, place, item, name, is_clear, own)


def _gathered(pieces: list[SvgPiece], gathers_layers: bool) -> list[SvgGroup]:
    """Each group stands where its first piece did."""
    filled = {piece.name for piece in pieces if isinstance(piece.item, Fills)}
    counts = Counter(piece.name for piece in pieces)
    groups: list[SvgGroup] = []
    homes: dict[str | None, SvgGroup] = {}
    for _, run in groupby(pieces, lambda piece: piece.place):
        first, *_ = members = list(run)
        is_passable = first.is_ink or (isinstance(first.item, Fills) and (first.is_fixed or gathers_layers))
        if not is_passable:  # Nothing moves back past this.
            homes = {}
        elif first.is_fixed:  # It may start another view, as on a sheet.
            homes = {name: group for name, group in homes.items() if group[0].is_fixed}
        for piece in members:
            if piece.name in homes and not piece.is_fixed:
                homes[piece.name].append(piece)
                continue
            groups.append([piece])
            if isinstance(piece.item, Fills):
                is_home = piece.name is not None
            else:
                is_few = piece.name in filled or counts[piece.name] <= _MOST_STRANDS
                is_home = piece.is_ink and bool(filled) and is_few
            if is_home:
                homes[piece.name] = groups[-1]
    return groups


def _pairs(groups: list[SvgGroup], *, in_order: bool) -> Iterator[tuple[int, SvgPiece, int, SvgPiece]]:
    """A group's number and its piece, and those of one behind it whose box it meets.

    Args:
        in_order: whether to give only those where the one behind is painted later, and that may show.
    """
    if len(groups) < 2:
        return
    pieces = [piece for group in groups for piece in group]
    numbers = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
    places = np.array([piece.place for piece in pieces])
    is_front = np.array([not piece.is_fixed for piece in pieces], bool)
    if in_order:
        is_front &= places > np.minimum.accumulate(places[::-1])[::-1]
    fronts = np.flatnonzero(is_front)
    fronts = fronts[np.argsort(places[fronts], kind="stable")]
    if not len(fronts):
        return
    lows, highs = np.reshape([pieces[row].box for row in fronts], (-1, 2, 2)).transpose(1, 0, 2)
    depths, owners = places[fronts], numbers[fronts]
    # Colours and names go by the first row that has them. A line's home is the place of its group's fills.
    inks, names = dict[object, int](), dict[str | None, int]()
    colors = np.array([inks.setdefault(_ink_of(pieces[row]) or row, row) for row in fronts.tolist()])
    homes = np.array([groups[numbers[row]][0].place if pieces[row].is_ink else -1 for row in fronts])
    labels = np.array([names.setdefault(pieces[row].name, row) for row in fronts.tolist()], np.int64)
    for behind, number in zip(pieces, numbers.tolist(), strict=True):
        is_open = (depths > behind.place) & (owners < number if in_order else owners != number)
        if in_order and behind.part is not None and behind.part.reached_by is not None:
            reaching = [names[name] for name in behind.part.reached_by if name in names]
            is_open &= (homes != behind.place) | np.isin(labels, reaching)
        elif in_order and isinstance(behind.item, Strokes):
            is_open &= colors != inks.get(_ink_of(behind), -1)
        rows = np.flatnonzero(is_open)
        if len(rows):
            meets = ((lows[rows] < behind.box[1]) & (highs[rows] > behind.box[0])).all(axis=1)
            for row in fronts[rows[meets]].tolist():
                yield int(numbers[row]), pieces[row], number, behind


def _ink_of(piece: SvgPiece) -> bytes | None:
    """The colour of opaque lines. Those of one colour look the same in any order."""
    item = piece.item
    return (
        as_color(item.pen.color).tobytes() if isinstance(item, Strokes) and not piece.is_translucent else None
    )


def _overlap(front: SvgPiece, behind: SvgPiece) -> float:
    """In cells. Fills that only abut have none."""
    scale = _CELLS / max(front.drawing.size)
    left, top = (np.maximum(front.box[0], behind.box[0]) * scale).clip(0, _CELLS).astype(int)
    right, bottom = (np.minimum(front.box[1], behind.box[1]) * scale).clip(0, _CELLS).astype(int) + 2
    first, second = (piece.cover[top:bottom, left:right] for piece in (front, behind))
    return float((first * second if front.is_ink or behind.is_ink else (first + second - 1.05).clip(0)).sum())


def _costs(groups: list[SvgGroup]) -> dict[tuple[int, int], float]:
    """For two groups, how much of the first would show in the second if they were painted in that order."""
    costs: dict[tuple[int, int], float] = {}
    if sum(map(len, groups)) <= _MOST_MEASURED:
        for first, front, second, behind in _pairs(groups, in_order=False):
            is_outline = front.is_ink and not front.is_dashed and groups[first][0].is_fixed
            if not is_outline and (area := _overlap(front, behind)):
                # A tint over a whole piece has no shape of its own.
                share = min(area / behind.cover.sum(), 1) if front.is_translucent else 0
                costs[first, second] = costs.get((first, second), 0) + area * (1 - 0.75 * share)
    return costs


def _ordered(
    groups: list[SvgGroup], costs: dict[tuple[int, int], float], notation: Notation
) -> list[SvgGroup]:
    """The parts of one item may change places, and so may neighbours that are not fixed."""
    ordered: list[SvgGroup] = []
    fixed = {(group[0].place, group[0].name) for group in groups if group[0].is_fixed}
    numbered = groupby(range(len(groups)), lambda n: groups[n][0].place if groups[n][0].is_fixed else -1)
    for place, run in numbered:
        members = [groups[number] for number in _cheapest(list(run), costs)]
        if place < 0 or not isinstance(fills := members[0][0].item, Fills):
            ordered += members
            continue
        homes = {group[0].name: group for group in members}
        # Without costs to go by, a part with glass comes after those that may lie behind that.
        ranks = {
            name: rank if costs else int(any(piece.is_translucent for piece in group))
            for rank, (name, group) in enumerate(homes.items())
        }
        lines = {name: [piece.skeleton for piece in group if piece.is_ink] for name, group in homes.items()}
        # A part with a texture and plain faces is in two items, and stays one group where those meet.
        if following := [name for name in homes if (place + 1, name) in fixed]:
            ranks[following[0]] = len(ranks) + 1
        if ordered and ordered[-1][0].name in homes:
            ranks[ordered[-1][0].name] = -1
        for _, parts in parts_of(fills, notation, ranks, lines):
            for part in parts:
                # Two parts of a program's own fills may have one name.
                ordered.append(
                    homes.pop(part.name, []) or [replace(members[0][0], name=part.name, spared=[], tints=[])]
                )
                ordered[-1][0].part = part
        ordered += [group[1:] for group in homes.values() if group[1:]]  # Their fills have no area.
    return ordered


def _cheapest(numbers: list[int], costs: dict[tuple[int, int], float]) -> list[int]:
    """Greedily: the next is the one with the least share of its overlaps in front of those that remain."""
    if not costs or len(numbers) < 2:
        return numbers
    table = np.array([[costs.get((first, second), 0) for second in numbers] for first in numbers])
    remaining, order = list(range(len(numbers))), []
    while remaining:
        before, behind = table.sum(axis=1)[remaining], table.sum(axis=0)[remaining]
        chosen = remaining.pop(int(np.argmin(before / (before + behind + 1e-9))))
        table[chosen] = table[:, chosen] = 0
        order.append(numbers[chosen])
    return order


def _compensated(groups: list[SvgGroup], *, is_limited: bool) -> bool:
    """Gives each piece what it must spare and its tints, unless those are too many or would show."""
    count = sum(map(len, groups))
    allowed = _FEW_REPEATS + _REPEATS_EACH * count
    for _, front, _, behind in _pairs(groups, in_order=True):
        if not front.is_translucent:
            behind.spared.append(front)
            front.is_undercoated |= behind.is_fixed
        elif count > _MOST_MEASURED or _overlap(front, behind):
            if front.resembles(behind):  # If they cross, no change of colour would hide the seam there.
                return False
            behind.tints.append(front)
        else:
            continue
        front.is_referenced = True
        allowed -= not (front.is_ink and behind.is_fixed)
        if is_limited and allowed < 0:
            return False
    return True
