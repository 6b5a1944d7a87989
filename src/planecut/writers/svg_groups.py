"""All that is drawn of a part, and nothing else, gathered in one group, with the picture unchanged.

A group waits for whatever lies under any of its pieces. Where groups wait for each other in a circle, one of
them is painted too early, and there are two ways to allow that:

    its piece that waits is          so
    opaque ink                       the pieces under it leave a gap for it, through a mask
    anything else                    the part is split into a group before and a group after

The second is for glass round glass, or through it. One group cannot do there: it would have to hold the other
part's tint, or leave its shadow in that part's opacity.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from math import inf

import numpy as np

from planecut.display_list.items import DisplayList, Fills, Strokes
from planecut.writers.notation import Notation
from planecut.writers.svg_parts import parts_of
from planecut.writers.svg_pieces import SvgPiece, overlaps_of, pieces_of

_MOST_STRANDS = 64  # Lines that weave through others in more pieces stay where they are.
_MOST_WEIGHED = 2000  # Overlaps of opaque ink that the order heeds.
_GAPS_EACH, _FEW_GAPS = 6, 600  # A viewer paints a piece again for each.

SvgGroup = list[SvgPiece]
Overlaps = dict[tuple[SvgPiece, SvgPiece], float]
Homes = dict[SvgPiece, Hashable]
"""For the pieces that gather, in order: what those of one group have in common."""


def groups_of_parts(drawing: DisplayList, notation: Notation) -> list[SvgGroup]:
    """In the order of painting. The pieces of each have one name, and keep their order."""
    pieces = list(pieces_of(drawing, notation))
    homes = _homes(pieces)
    # Lines on glass take their layer from their middle, and their sides spill into layers of no meaning.
    clear = {home for piece, home in homes.items() if piece.is_glass}
    clear -= {home for piece, home in homes.items() if piece.is_solid}
    are_thin = [isinstance(piece.item, Strokes) and homes.get(piece) in clear for piece in pieces]
    overlaps = overlaps_of(pieces, are_thin, drawing.size, notation) if _may_clash(pieces, homes) else {}

    rows = zip(pieces, are_thin, strict=True)
    traced = {piece for piece, is_thin in rows if is_thin or piece.divided is not None}
    surfaces = {piece: home for piece, home in homes.items() if piece in traced}
    # If the gaps would be too many, lines stay at their depth; and failing that, everything does.
    for gathered in homes, surfaces, {}:
        groups = _Schedule(pieces, gathered, overlaps, is_strict=gathered is not homes).groups()
        turns = {piece: turn for turn, group in enumerate(groups) for piece in group}
        early = {over for under, over in overlaps if turns[under] > turns[over]}
        if _leave_gaps(_with_parts(groups, notation), traced - early):
            break
    return groups


def _homes(pieces: list[SvgPiece]) -> Homes:
    """Solid fills that come again after other things start another view. Plain lines never pass them."""
    filled = {piece.name for piece in pieces if piece.divided is not None}
    counts = Counter(piece.name for piece in pieces)
    homes: Homes = {}
    solids: set[str] = set()  # The parts that have them in this view.
    view, last_solid = 0, -1
    for place, run in groupby(pieces, lambda piece: piece.place):
        members = list(run)
        if members[0].is_solid:
            names = {piece.name for piece in members}
            if last_solid < place - 1 and names & solids:
                view, solids = view + 1, set()
            solids |= names
            last_solid = place
        for piece in members:
            if piece.name in filled:
                homes[piece] = piece.name, view, None
                is_solid_line = isinstance(piece.item, Strokes) and not piece.item.pen.dashes
                piece.is_outline = is_solid_line and piece.can_be_spared and piece.name in solids
            elif filled and piece.is_ink and counts[piece.name] <= _MOST_STRANDS:
                homes[piece] = piece.name, view, last_solid
    return homes


def _may_clash(pieces: list[SvgPiece], homes: Homes) -> bool:
    """Whether gathering moves anything but outlines."""
    runs = [list(run) for _, run in groupby(pieces, lambda piece: homes.get(piece, piece))]
    firsts = {homes.get(run[0]): run for run in runs[::-1]}
    moved = (run for run in runs if run[0] in homes and firsts[homes[run[0]]] is not run)
    return not all(piece.is_outline for run in moved for piece in run)


@dataclass(eq=False)
class _Queue:
    """The pieces of one home that are not yet painted."""

    ready: list[SvgPiece] = field(default_factory=list)
    waiting: list[SvgPiece] = field(default_factory=list)
    """The next is last."""


class _Schedule:
    """A topological sort by depth-first search, which breaks circles as it meets them.

    Args:
        is_strict: whether opaque ink too must wait for all that it lies on.
    """

    def __init__(self, pieces: list[SvgPiece], homes: Homes, overlaps: Overlaps, *, is_strict: bool) -> None:
        queues: dict[Hashable, _Queue] = defaultdict(_Queue)
        self._queues = {piece: queues[homes.get(piece, piece)] for piece in pieces}
        for piece in pieces[::-1]:
            self._queues[piece].waiting.append(piece)
        self._painted: set[SvgPiece] = set()
        self._groups: list[SvgGroup] = []

        soft = [pair for pair in overlaps if pair[1].can_be_spared and not pair[1].is_outline]
        costs = {pair: overlaps[pair] for pair in sorted(soft, key=overlaps.__getitem__)[-_MOST_WEIGHED:]}
        costs |= {pair: inf for pair in overlaps if is_strict or not pair[1].can_be_spared}
        costs |= dict.fromkeys(pairwise(piece for piece in pieces if piece not in homes), inf)
        # For each piece, what it waits for and the cost of not doing so. The next is last.
        self._waits: dict[SvgPiece, list[tuple[SvgPiece, float]]] = defaultdict(list)
        for (under, over), cost in sorted(costs.items(), key=lambda row: -row[0][0].place):
            if self._queues[under] is not self._queues[over]:
                self._waits[over].append((under, cost))

    def groups(self) -> list[SvgGroup]:
        for root in self._queues.values():
            while root.waiting or root.ready:
                self._search({root: None})
        return self._groups

    def _search(self, path: dict[_Queue, None]) -> None:
        """Each queue on the path waits for the next."""
        while path:
            queue = next(reversed(path))
            if (awaited := self._awaited(queue)) is None:
                self._paint(path.popitem()[0])
            elif (other := self._queues[awaited]) not in path:
                path[other] = None
            else:
                circle = [path.popitem()[0]]
                while circle[-1] is not other:
                    circle.append(path.popitem()[0])
                self._break([self._waits[own.waiting[-1]] for own in circle])

    def _awaited(self, queue: _Queue) -> SvgPiece | None:
        while queue.waiting:
            waits = self._waits[queue.waiting[-1]]
            while waits and waits[-1][0] in self._painted:
                waits.pop()
            if waits:
                return waits[-1][0]
            queue.ready.append(queue.waiting.pop())
        return None

    def _break(self, circle: list[list[tuple[SvgPiece, float]]]) -> None:
        cheapest = min(circle, key=lambda waits: waits[-1][1])
        if cheapest[-1][1] < inf:
            cheapest.pop()
            return
        # Pieces wait only for earlier ones, so the earliest that is awaited waits for nothing.
        self._paint(self._queues[min((waits[-1][0] for waits in circle), key=lambda piece: piece.place)])

    def _paint(self, queue: _Queue) -> None:
        assert queue.ready
        self._painted.update(queue.ready)
        self._groups.append(queue.ready)
        queue.ready = []


def _with_parts(groups: list[SvgGroup], notation: Notation) -> list[SvgGroup]:
    """Gives each solid piece its clip, which depends on the neighbours that are painted after it."""
    items: dict[int, dict[int, tuple[SvgPiece, SvgGroup]]] = defaultdict(dict)
    for group in groups:
        for piece in group:
            if piece.is_solid:
                items[piece.place][piece.number] = piece, group
    for members in items.values():
        fills = next(iter(members.values()))[0].item
        assert isinstance(fills, Fills)
        lines = {
            number: [own.skeleton for own in group if own.can_be_spared and len(members) > 1]
            for number, (_, group) in members.items()
        }
        for part in parts_of(fills, notation, lines):
            members[part.number][0].part = part
    return groups


def _leave_gaps(groups: list[SvgGroup], settled: set[SvgPiece]) -> bool:
    """Tells each piece what it must spare, unless glass makes that too much."""
    pieces = [piece for group in groups for piece in group]
    allowed = _FEW_GAPS + _GAPS_EACH * len(pieces) if any(piece.is_glass for piece in pieces) else inf
    gaps = []
    for front, behind in _early_ink(pieces, settled):
        gaps.append((front, behind))
        if (allowed := allowed - (not behind.is_solid)) < 0:
            return False
    for front, behind in gaps:
        behind.spared.append(front)
        front.is_referenced = True
        front.is_undercoated |= behind.is_solid
    return True


def _early_ink(pieces: list[SvgPiece], settled: set[SvgPiece]) -> Iterator[tuple[SvgPiece, SvgPiece]]:
    """Opaque ink, and a piece behind it that is painted later and whose box it meets.

    Args:
        settled: those that are known to be painted after all that they lie on.
    """
    places = np.array([piece.place for piece in pieces])
    turns = np.flatnonzero(places > np.minimum.accumulate(places[::-1])[::-1])
    turns = turns[[pieces[turn].can_be_spared and pieces[turn] not in settled for turn in turns]]
    if not len(turns):
        return
    turns = turns[np.argsort(places[turns], kind="stable")]
    fronts = [pieces[turn] for turn in turns]
    lows, highs = np.transpose([front.box for front in fronts], (1, 0, 2))
    # Colours go by the first row that has them. Lines of one colour look the same in any order.
    inks: dict[object, int] = {}
    colors = np.array([inks.setdefault(_ink_of(front), row) for row, front in enumerate(fronts)])
    bases = {piece.name: piece.place for piece in pieces if piece.is_solid}
    depths, homes = places[turns], np.array([bases.get(front.name, -1) for front in fronts])
    names: dict[str, int] = {}
    labels = np.array([names.setdefault(front.name, row) for row, front in enumerate(fronts)])
    for turn, behind in enumerate(pieces):
        is_open = (depths > behind.place) & (turns < turn) & (colors != inks.get(_ink_of(behind), -1))
        if behind.part is not None and behind.part.reached_by is not None:
            reaching = [names[name] for name in behind.part.reached_by if name in names]
            is_open &= (homes != behind.place) | np.isin(labels, reaching)
        rows = np.flatnonzero(is_open)
        if len(rows):
            rows = rows[((lows[rows] < behind.box[1]) & (highs[rows] > behind.box[0])).all(axis=1)]
        yield from ((fronts[row], behind) for row in rows.tolist())


def _ink_of(piece: SvgPiece) -> object:
    return piece.colors.tobytes() if isinstance(piece.item, Strokes) and piece.can_be_spared else piece
