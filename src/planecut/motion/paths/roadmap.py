"""The gates where a body fits, and the straight moves between them.

Space is divided into regions, each a cell cut down to a box. Gates of one region are linked if a sweep
between them is free, so every route is clear. A route may still be missing: walls near a thin cell reach
into it, and a gate sits in only one of a portal's openings. But any true path runs through a chain of open
portals, so it passes a region where gates that the start reaches meet gates that it does not. Those regions
are halved until the ends are linked, or there is no such region, or each is so small that a path with room
to spare would leave all of it free.
"""

import copy

import numpy as np

from planecut._core.routes import through_gates
from planecut.base.arrays import Bools, Floats, Ints, offsets_of, steps_of
from planecut.geometry.topology import components
from planecut.motion.bodies import Bodies
from planecut.motion.paths.gates import find_gates
from planecut.motion.paths.patches import Patches, halving_planes, heights_over
from planecut.motion.paths.portals import CellsAndPortals
from planecut.trees.bsp.space import lifted

_SIDES, _GATE = slice(0, 2), 2  # A portal's tags: its two regions, and its gate or -1.
_MOST_PARTNERS = 16  # Gates that each gate is tried against, in one region.
# Neither of these two decides whether a path is found, only how direct it is. By dimensions: the portals that
# fit along the scene at least, and how often regions whose gates are not all linked are halved beforehand.
_PORTALS_ALONG, _FIRST_HALVINGS = {2: 32, 3: 6}, {2: 6, 3: 3}


class Roadmap:
    """Arrays are replaced and never changed, so a shallow copy is independent.

    Args:
        body: the sphere that moves.
        keeper: the sphere that must fit at a gate. It is larger if the body is too small to tell a gap.

    Attributes:
        gates: (n, d) points.
        links: (m, 2) gates between which the body passes.
    """

    def __init__(self, partition: CellsAndPortals, body: Bodies, keeper: Bodies, resolution: float) -> None:
        self._partition, self._body, self._keeper, self._resolution = partition, body, keeper, resolution
        self._cells, self._boxes = np.arange(len(partition.boxes)), partition.boxes
        dimensions = body.tree.dimensions
        self.gates, self.links = np.empty((0, dimensions)), np.empty((0, 2), np.int64)

        portals = _cut_to_size(
            partition, float(np.ptp(partition.box, axis=0).max()) / _PORTALS_ALONG[dimensions]
        )
        # A cell's centre links gates that lie in one wall. It counts as a portal from the cell to itself.
        hubs = Patches.of(partition.centres[:, None], np.column_stack([self._cells, self._cells]))
        portals = Patches.joined([portals, hubs])
        self._portals = portals.tagged(np.column_stack([portals.tags, np.full(len(portals), -1)]))
        self._open_portals()
        divided = self._link(np.ones(len(self._cells), bool), 0)
        for _ in range(_FIRST_HALVINGS[dimensions]):
            divided = self._halve(divided & self._can_be_halved())
        self._graph = self._as_graph()

    def route(self, ends: Floats) -> Floats | None:
        """Points from one end to the other, both free and in the box, with free moves between them."""
        regions = [self._region_of(end) for end in ends]
        route = through_gates(*self._graph, lifted(ends), *map(self._gates_reached, ends, regions))
        if not len(route):
            own = copy.copy(self)  # So that an answer never depends on earlier questions.
            first, last = own._add_ends(ends, regions)
            if not own._connect((first, last)):
                return None
            route = through_gates(*own._as_graph(), lifted(ends), np.array([first]), np.array([last]))
        return route[:, : ends.shape[1]]

    def _as_graph(self) -> tuple[Floats, Ints, Ints]:
        """The gates in space, and a ragged list of those that each is linked to."""
        sources, targets = self.links.ravel(), self.links[:, ::-1].ravel()
        offsets = offsets_of(np.bincount(sources, minlength=len(self.gates)))
        return lifted(self.gates), offsets, targets[np.argsort(sources, kind="stable")]

    def _gates_reached(self, point: Floats, region: int) -> Ints:
        tags = self._portals.tags
        gates: Ints = tags[(tags[:, 0] == region) | (tags[:, 1] == region), _GATE]
        return gates[self._body.passes(np.tile(point, (len(gates), 1)), self.gates[gates])]

    def _add_ends(self, points: Floats, regions: list[int]) -> tuple[int, int]:
        first = len(self.gates)
        ends = Patches.of(points[:, None], np.column_stack([regions, regions, [first, first + 1]]))
        self.gates, self._portals = (
            np.concatenate([self.gates, points]),
            Patches.joined([self._portals, ends]),
        )
        self._link(np.zeros(len(self._cells), bool), first)
        return first, first + 1

    def _region_of(self, point: Floats) -> int:
        parts = np.flatnonzero(self._cells == self._partition.cell_of(point))
        beyond = np.maximum(self._boxes[parts, 0] - point, point - self._boxes[parts, 1]).max(axis=1)
        return int(parts[np.argmin(beyond)])

    def _connect(self, ends: tuple[int, int]) -> bool:
        labels, known = np.empty(0, np.int64), 0
        while True:
            labels = np.concatenate([labels, np.arange(len(labels), len(self.gates))])
            labels, known = components(len(labels), labels[self.links[known:]])[labels], len(self.links)
            if labels[ends[0]] == labels[ends[1]]:
                return True
            # A path crosses the frontiers of both ends, so the shorter one will do.
            frontiers = self._frontier(labels, *ends), self._frontier(labels, *ends[::-1])
            frontier = min(frontiers, key=np.count_nonzero)
            if not frontier.any():
                return False
            self._halve(frontier)

    def _frontier(self, labels: Ints, near: int, far: int) -> Bools:
        """The regions to halve: `near` reaches a gate of theirs, and other portals lead on to `far`."""
        sides, gates = self._portals.tags[:, _SIDES], self._portals.tags[:, _GATE]
        reached = labels[gates] == labels[near]
        parts = components(len(self._cells), sides[~reached])
        entered = np.bincount(sides[reached].ravel(), minlength=len(parts)) > 0
        frontier: Bools = entered & (parts == parts[sides[gates == far][0, 0]]) & self._can_be_halved()
        return frontier

    def _can_be_halved(self) -> Bools:
        large: Bools = np.linalg.norm(self._boxes[:, 1] - self._boxes[:, 0], axis=1) > self._resolution
        return large

    def _halve(self, chosen: Bools) -> Bools:
        """A region's lower half keeps its number. Returns the halves whose gates are not all linked."""
        regions = np.flatnonzero(chosen)
        if not len(regions):
            return chosen
        planes, uppers = halving_planes(self._boxes[regions]), len(chosen) + np.arange(len(regions))
        cuts = self._partition.sections(self._cells[regions], self._boxes[regions], planes)
        cuts = cuts.tagged(np.column_stack([regions, uppers, np.full(len(regions), -1)])[cuts.tags])

        indices = np.concatenate([np.where(chosen, np.cumsum(chosen) - 1, -1), np.full(len(regions), -1)])
        affected: Bools = indices[self._portals.tags[:, _SIDES]].max(axis=1) >= 0
        portals = self._portals.where(affected)
        for side in range(2):
            portals = self._distribute(portals, side, indices, planes, uppers)
        self._portals = Patches.joined([self._portals.where(~affected), portals, cuts])

        is_cut_axis, upper_boxes = planes[:, :-1] > 0, self._boxes[regions]
        upper_boxes[:, 0] = np.where(is_cut_axis, -planes[:, -1:], upper_boxes[:, 0])
        self._boxes = np.concatenate([self._boxes, upper_boxes])
        self._boxes[regions, 1] = np.where(is_cut_axis, -planes[:, -1:], self._boxes[regions, 1])
        self._cells = np.concatenate([self._cells, self._cells[regions]])

        first_new = len(self.gates)
        self._open_portals()
        return self._link(np.concatenate([chosen, np.ones(len(regions), bool)]), first_new)

    def _distribute(
        self, portals: Patches, side: int, indices: Ints, planes: Floats, uppers: Ints
    ) -> Patches:
        """Divides portals between the halves of the region on one side. A gate stays with one part."""
        is_cut = indices[portals.tags[:, side]] >= 0
        cut, rounding = portals.where(is_cut), self._partition.rounding
        own = indices[cut.tags[:, side]]
        parts = cut.tagged(np.arange(len(cut))).split(planes[own], rounding)
        is_divided = np.isin(np.arange(len(cut)), np.intersect1d(parts[0].tags, parts[1].tags))
        is_above = heights_over(planes[own], self.gates[cut.tags[:, _GATE]]) >= 0
        upper, lower = cut.tags.copy(), cut.tags.copy()
        upper[:, side] = uppers[own]
        upper[is_divided & ~is_above, _GATE] = lower[is_divided & is_above, _GATE] = -1
        halves = (part.tagged(tags[part.tags]) for part, tags in zip(parts, (upper, lower), strict=True))
        return Patches.joined([portals.where(~is_cut), *halves])

    def _open_portals(self) -> None:
        """Gives a gate to each portal that lacks one, or drops the portal."""
        tags, lacking = self._portals.tags.copy(), self._portals.tags[:, _GATE] < 0
        gates = find_gates(
            self._keeper, self._portals.where(lacking), self._resolution, self._partition.rounding
        )
        found = ~np.isnan(gates[:, 0])
        tags[lacking, _GATE] = np.where(found, len(self.gates) + np.cumsum(found) - 1, -1)
        self.gates = np.concatenate([self.gates, gates[found]])
        self._portals = self._portals.tagged(tags).where(tags[:, _GATE] >= 0)

    def _link(self, regions: Bools, first_new: int) -> Bools:
        """Links the gates of these regions, and new gates anywhere. Returns those that stay divided."""
        sides, gates = self._portals.tags[:, _SIDES], self._portals.tags[:, _GATE]
        wanted = regions.copy()
        wanted[sides[gates >= first_new]] = True
        members = np.unique((sides * len(self.gates) + gates[:, None])[wanted[sides]])
        owners, members = np.divmod(members, max(len(self.gates), 1))
        pairs = _pairs_within(owners)
        pairs = pairs[regions[owners[pairs[:, 0]]] | (members[pairs] >= first_new).any(axis=1)]
        linked = self._body.passes(*self.gates[members[pairs.T]])
        self.links = np.concatenate([self.links, members[pairs[linked]]])
        parts = components(len(members), pairs[linked])[pairs]
        apart = np.flatnonzero((parts[:, 0] != parts[:, 1]) & regions[owners[pairs[:, 0]]])
        linked[apart] = self._link_with_bends(members[pairs[apart]])
        is_first = components(len(members), pairs[linked]) == np.arange(len(members))
        divided: Bools = regions & (np.bincount(owners[is_first], minlength=len(regions)) > 1)
        return divided

    def _link_with_bends(self, pairs: Ints) -> Bools:
        """By way of where a slide gets to. A gap that the body just fits can be left only along its walls."""
        linked = np.zeros(len(pairs), bool)
        for way in (pairs, pairs[:, ::-1]):
            tried = np.flatnonzero(~linked)
            starts, ends = self.gates[way[tried].T]
            bends = self._body.slide(starts, ends)[:, : starts.shape[1]].clip(*self._partition.box)
            clear = self._body.passes(starts, bends) & self._body.passes(bends, ends)
            linked[tried[clear]] = True
            numbers = np.repeat(len(self.gates) + np.arange(np.count_nonzero(clear)), 2)
            self.gates = np.concatenate([self.gates, bends[clear]])
            self.links = np.concatenate([self.links, np.column_stack([way[tried[clear]].ravel(), numbers])])
        return linked


def _cut_to_size(partition: CellsAndPortals, longest: float) -> Patches:
    portals, done = partition.portals, []
    while (too_long := portals.sizes > max(longest, 4 * partition.rounding)).any():
        done.append(portals.where(~too_long))
        portals = portals.where(too_long).halved(partition.rounding)
    return Patches.joined([*done, portals])


def _pairs_within(owners: Ints) -> Ints:
    """Pairs of indices with the same sorted owner: all, or in a long run some near and some far."""
    counts = np.bincount(owners)
    starts, counts = offsets_of(counts)[owners], counts[owners]
    indices, steps = steps_of(np.minimum(counts // 2, _MOST_PARTNERS))
    starts, counts, steps = starts[indices], counts[indices], steps + 1
    spread = ((counts // 2) ** (steps / _MOST_PARTNERS)).astype(np.int64)
    steps = np.maximum(steps, spread)
    once = (2 * steps != counts) | (indices - starts < steps)  # Half-way round a ring, pairs come up twice.
    pairs: Ints = np.column_stack([indices, starts + (indices - starts + steps) % counts])[once]
    return pairs
