"""The shortest path for a disc along a corridor, in 2D.

A shortest path bends only round the corners of walls, so it is made of arcs about them and of the tangents
between those circles. A* finds it among the corners beside a path that is already nearly tight.

        tangent     _
    o-------------/   \\  arc
                 |  +--|-------- wall
                    |  | tangent
                    |  o
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, offsets_of, runs_of, steps_of, successors_of
from planecut.motion.bodies import Bodies
from planecut.motion.paths.graphs import shortest_route
from planecut.motion.paths.shortening import length_of

_TURN = 2 * np.pi
_ROOM = 2.0**-40  # Kept from a corner, per unit of the largest coordinate: well above a sweep's skin.
_NEIGHBOURS = 96  # Circles along the path that each is joined to.
# An arc is walked as a polygon round its circle, with the first of these angles between sides that is clear.
_SIDE_ANGLES = np.radians([7.5, 2, 0.5])
_MOST_ROUNDS = 8
_BATCH = 1 << 20  # Distances from corners to moves that are held at once.


class _Touches(NamedTuple):
    """Places where the path may be on a circle, anticlockwise (+1) or clockwise (-1), heading at an angle."""

    circles: Ints
    senses: Ints
    headings: Floats

    def take(self, chosen: Ints | Bools) -> "_Touches":
        return _Touches(self.circles[chosen], self.senses[chosen], self.headings[chosen])


def convex_corners(segments: Floats) -> Floats:
    """The ends of segments that have more than half a turn of open space round them."""
    segments = segments[(segments[:, 0] != segments[:, 1]).any(axis=1)]
    ends, ways = segments.reshape(-1, 2), (segments[:, ::-1] - segments).reshape(-1, 2)
    corners, owners = np.unique(ends, axis=0, return_inverse=True)
    angles, owners = np.arctan2(ways[:, 1], ways[:, 0]), owners.ravel()
    order, offsets = np.lexsort((angles, owners)), offsets_of(np.bincount(owners))
    openings = angles[order][successors_of(offsets)] - angles[order]
    openings[offsets[1:] - 1] += _TURN
    convex: Floats = corners[np.unique(owners[order][openings > np.pi])]
    return convex


def pulled_taut(body: Bodies, corners: Floats, points: Floats, box: Floats) -> Floats:
    """A clear path between the ends of a clear one. It is the shortest of all if few corners are in reach."""
    best = points
    # The second pass keeps no room from the corners. It is for gaps that the disc only just fits.
    for keeps_room in (True, False) if body.radii[0] > 0 else (True,):
        for _ in range(_MOST_ROUNDS):
            graph = _Tangents(body, corners, points, best, box, keeps_room=keeps_room)
            found = graph.shortest_path()
            if found is None or length_of(found) >= length_of(best) * (1 - _ROOM):
                break
            best = found
            if graph.is_whole:
                break
        if not (best[1:-1, None] == points).all(axis=2).any():
            break
    return best


class _Tangents:
    """Circles about the corners near a guiding path, and the clear tangents and arcs among them.

    The points of a known path are circles with no radius. So there is always a route.
    """

    def __init__(
        self, body: Bodies, corners: Floats, known: Floats, guide: Floats, box: Floats, *, keeps_room: bool
    ) -> None:
        self._body, self._box = body, box
        self._room = _ROOM * max(float(np.abs(box).max()), float(body.radii[0]))
        radius = float(body.radii[0]) + self._room * keeps_room
        detours = np.linalg.norm(corners - guide[0], axis=1) + np.linalg.norm(corners - guide[-1], axis=1)
        corners = corners[detours <= length_of(guide) + 2 * radius]
        self.is_whole = len(corners) + len(known) <= _NEIGHBOURS
        distances = _nearest_on(guide, corners)[0]
        count = max(_NEIGHBOURS, 2 * len(known), int(np.count_nonzero(distances < 2 * radius)))
        corners = corners[np.argsort(distances, kind="stable")[:count]]
        self._centres = np.concatenate([known, corners])
        self._radii = np.repeat([0, radius], [len(known), len(corners)])
        self._known = len(known)
        self._order = np.argsort(_nearest_on(guide, self._centres)[1], kind="stable")

    def shortest_path(self) -> Floats | None:
        # Touch 2i leaves along tangent i, and touch 2i + 1 arrives. A known point is one node for all of its.
        touches = self._clear_tangents()
        on_circle = touches.circles >= self._known
        nodes = np.where(on_circle, self._known + np.arange(len(on_circle)), touches.circles)
        points = np.concatenate([self._centres[: self._known], self._positions(touches)])
        arcs, turns = self._clear_arcs(touches, np.flatnonzero(on_circle))
        links = np.concatenate([np.arange(len(nodes)).reshape(-1, 2), arcs])
        straight = np.linalg.norm(points[nodes[::2]] - points[nodes[1::2]], axis=1)
        lengths = np.concatenate([straight, turns * self._radii[touches.circles[arcs[:, 0]]]])
        route = shortest_route(points, nodes[links], lengths + self._room, 0, self._known - 1)
        if route is None:
            return None
        turned = np.concatenate([np.zeros(len(straight)), turns])[route]
        visited = touches.take(np.append(links[route, 0], links[route[-1], 1]))
        return self._polyline(visited, np.append(turned, 0))

    def _positions(self, touches: _Touches, stretch: Floats | float = 1.0) -> Floats:
        reaches = self._radii[touches.circles] * touches.senses * stretch
        right = np.column_stack([np.sin(touches.headings), -np.cos(touches.headings)])
        positions: Floats = self._centres[touches.circles] + right * reaches[:, None]
        return positions

    def _clear_tangents(self) -> _Touches:
        count = len(self._order)
        firsts, steps = steps_of(np.minimum(count - 1 - np.arange(count), _NEIGHBOURS))
        pairs = self._order[np.column_stack([firsts, firsts + steps + 1])]
        circles = np.repeat(pairs, 4, axis=0)
        senses = np.tile([(1, 1), (1, -1), (-1, 1), (-1, -1)], (len(pairs), 1))
        offsets = self._centres[circles[:, 1]] - self._centres[circles[:, 0]]
        shifts = np.diff(self._radii[circles] * senses, axis=1)[:, 0]
        distances = np.linalg.norm(offsets, axis=1)
        # An end that rests on a corner is inside the circle, by the room at most.
        exists = (distances > 0) & (np.abs(shifts) <= distances + 2 * self._room)
        exists &= ((senses > 0) | (circles >= self._known)).all(axis=1)
        slants = np.arcsin(np.clip(shifts[exists] / distances[exists], -1, 1))
        headings = np.arctan2(offsets[exists, 1], offsets[exists, 0]) - slants
        touches = _Touches(circles[exists].ravel(), senses[exists].ravel(), np.repeat(headings, 2))

        positions = self._positions(touches)
        keeper = Bodies.spheres(self._body.tree, max(float(self._body.radii[0]), self._room / 4), 1)
        fits = (touches.circles < self._known) | (keeper.fits(positions) & self._is_in_box(positions))
        clear = np.flatnonzero(fits[::2] & fits[1::2])
        clear = clear[self._body.passes(positions[2 * clear], positions[2 * clear + 1])]
        forward = touches.take((2 * clear[:, None] + np.array([0, 1])).ravel())
        back = forward.take(np.arange(2 * len(clear)) ^ 1)
        return _Touches(
            np.append(forward.circles, back.circles),
            np.append(forward.senses, -back.senses),
            np.append(forward.headings, back.headings + np.pi),
        )

    def _clear_arcs(self, touches: _Touches, chosen: Ints) -> tuple[Ints, Floats]:
        """From each chosen touch to the next one round its circle, and the angles between."""
        angles, rings = (
            (touches.headings * touches.senses) % _TURN,
            2 * touches.circles + (touches.senses > 0),
        )
        # Where a tangent runs on past a circle, its arrival must come before its departure.
        angles = (angles - _ROOM * (np.arange(len(angles)) % 2)) % _TURN
        order = chosen[np.lexsort((angles[chosen], rings[chosen]))]
        following = order[successors_of(offsets_of(np.unique(rings[order], return_counts=True)[1]))]
        turns = (angles[following] - angles[order]) % _TURN
        points, owners = self._round_arcs(touches.take(order), turns, _SIDE_ANGLES[1])
        moves = np.flatnonzero(owners[1:] == owners[:-1])
        blocked = ~(self._body.passes(points[moves], points[moves + 1]) & self._is_in_box(points[moves]))
        clear = np.bincount(owners[moves[blocked]], minlength=len(order)) == 0
        return np.column_stack([order, following])[clear], turns[clear]

    def _round_arcs(self, starts: _Touches, turns: Floats, side_angle: float) -> tuple[Floats, Ints]:
        """Each arc's start, the corners of a polygon round it, and its end; and the arc that each is of."""
        sides = np.maximum(np.ceil(turns / side_angle - _ROOM**0.5), 1).astype(np.int64)
        owners, steps = steps_of(sides + 2)
        each, own = (turns / sides)[owners], starts.take(owners)
        turned = np.clip(steps - 0.5, 0, sides[owners]) * each
        stretch = np.where((steps == 0) | (steps > sides[owners]), 1, 1 / np.cos(each / 2))
        return self._positions(own._replace(headings=own.headings + turned * own.senses), stretch), owners

    def _polyline(self, visited: _Touches, turns: Floats) -> Floats | None:
        """`turns` gives the angle that follows each touch."""
        # Round a point's corner, the sides are too short to matter.
        side_angles = (
            _SIDE_ANGLES if self._body.radii[0] > self._room else np.array([np.pi / 2, *_SIDE_ANGLES])
        )
        parts = []
        for first, last in runs_of(visited.circles):
            start, turn = visited.take(np.array([first])), turns[first:last].sum(keepdims=True)
            if start.circles[0] < self._known:
                parts.append(self._centres[start.circles])
                continue
            polygons = (self._round_arcs(start, turn, angle)[0] for angle in side_angles)
            polygon = next((points for points in polygons if self._is_clear(points)), None)
            if polygon is None:
                return None
            parts.append(polygon[1:-1] if turn[0] > _ROOM**0.75 else polygon[:0])
        points = np.concatenate(parts)
        return points if self._is_clear(points) else None

    def _is_clear(self, points: Floats) -> bool:
        return bool(self._body.passes(points[:-1], points[1:]).all() and self._is_in_box(points).all())

    def _is_in_box(self, points: Floats) -> Bools:
        inside: Bools = np.all((points >= self._box[0]) & (points <= self._box[1]), axis=1)
        return inside


def _nearest_on(path: Floats, points: Floats) -> tuple[Floats, Floats]:
    """Each point's distance from a polyline, and the place there: a move's number plus a part of it."""
    moves = np.diff(path, axis=0)
    squares = np.maximum((moves * moves).sum(axis=1), np.finfo(float).tiny)
    distances, parameters, batch = np.empty(len(points)), np.empty(len(points)), _BATCH // len(moves) + 1
    for first in range(0, len(points), batch):
        some = slice(first, first + batch)
        offsets = points[some, None] - path[:-1]
        parts = np.clip(np.einsum("pmd,md->pm", offsets, moves), 0, squares) / squares
        gaps = np.linalg.norm(offsets - parts[..., None] * moves, axis=2)
        nearest = np.arange(len(gaps)), np.argmin(gaps, axis=1)
        distances[some], parameters[some] = gaps[nearest], nearest[1] + parts[nearest]
    return distances, parameters
