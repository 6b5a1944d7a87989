"""The meshes of B-reps, made finer where a picture needs it.

In each round, the sides that stray too far are halved, and their middles move onto the true surface, or onto
the true edge between two. So the work follows what is in view, no crack opens, and each new triangle comes
from one old one. Where the rim of a hole moves across a sliver, a flipped diagonal sets that right.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    dots,
    frozen,
    groups_of,
    maxima_by,
    normalized,
    offsets_of,
    run_starts,
)
from planecut.base.files import warn
from planecut.errors import ReadError
from planecut.geometry.topology import weld
from planecut.scene.attributes import transformed_normals
from planecut.scene.brep import Brep
from planecut.scene.cad import worker
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

# Of the tolerance. A mesh that misses it is made this fine, which leaves room for curves fitted to it.
_AIM = 0.3
_MOST_ADDED = 300_000  # Triangles, in one scene. The worst sides come first.
_MOST_ROUNDS, _MOST_FLIPS = 14, 8
_SMOOTH = np.cos(np.radians(5))  # Two triangles whose normals differ more at both ends meet in a kink.
_FLATTEST = 1e9  # A frame's longest axis over its shortest.

# A triangle's pieces, by which of its sides are halved. 3, 4 and 5 are the middles of the sides from corners
# 0, 1 and 2. With two, the second list has the other diagonal.
_ONE, _ALL = [(0, 3, 2), (3, 1, 2)], [(0, 3, 5), (3, 1, 4), (5, 4, 2), (3, 4, 5)]
_TWO = [(3, 1, 4), (0, 3, 2), (3, 4, 2)], [(3, 1, 4), (0, 3, 4), (0, 4, 2)]


class Candidates(NamedTuple):
    """Triangles, as a `Demand` sees them."""

    points: Floats
    normals: Floats
    """(n, 3, 3), like the points."""
    sags: Floats
    """How far each may be from its surface."""
    is_edge: Bools
    """(n, 3): whether a surface ends at the side from each corner."""


Demand = Callable[[Candidates], tuple[Floats, Bools]]
"""How far each triangle may stray, and (n, 3) or (n, 1): which of its sides matter."""


def _is_refinable(mesh: Mesh) -> bool:
    """Drawn edges, and what its vertices hold, belong to its own mesh."""
    return mesh.brep is not None and all(
        own is None for own in (mesh.edges, mesh.vertex_colors, mesh.scalars)
    )


def refined(scene: Scene, demand: Demand) -> tuple[Scene, Indices] | None:
    """The finer scene, and the face that each of its own was divided from; None if it is fine enough."""
    if not (chosen := _too_coarse(scene, demand)):
        return None
    mesh = _Refinement([scene.meshes[index] for index in chosen])
    try:
        sags = mesh.refine(demand, min(_MOST_ADDED, limits.MAX_FACES - scene.face_count))
    except ReadError as error:
        warn(f"the facets of a CAD model may show: {error}")
        return None
    meshes, faces = list(scene.meshes), [np.arange(own.face_count) for own in scene.meshes]
    for index, (made, parents) in zip(chosen, mesh.meshes(sags), strict=True):
        meshes[index], faces[index] = made, parents
    rest = iter(meshes)
    objects = (next(rest) if isinstance(item, Mesh) else item for item in scene.objects)
    numbers = np.concatenate([own + start for own, start in zip(faces, scene.mesh_offsets, strict=False)])
    return scene.with_objects(objects), numbers.astype(np.int32)


def _too_coarse(scene: Scene, demand: Demand) -> list[int]:
    sags = np.array([mesh.brep.sag if mesh.brep and _is_refinable(mesh) else 0 for mesh in scene.meshes])
    if not sags.any():
        return []
    owners = scene.face_meshes[scene.triangle_faces]
    own = np.flatnonzero(sags[owners])
    normals, is_edge = scene.corner_normals[scene.triangle_corners[own]], np.ones((len(own), 3), bool)
    tolerances, matter = demand(Candidates(scene.triangles[own], normals, sags[owners[own]], is_edge))
    found = np.unique(owners[own][matter.any(axis=1) & (sags[owners[own]] > tolerances)]).tolist()
    return [
        index for index in found if np.linalg.cond(_brep_of(scene.meshes[index]).frame[:3, :3]) < _FLATTEST
    ]


def _brep_of(mesh: Mesh) -> Brep:
    assert mesh.brep is not None
    return mesh.brep


class _Sides(NamedTuple):
    """Each array has a row for each corner, which starts a side."""

    numbers: Ints
    """The same for the sides that lie on each other."""
    twins: Ints
    """Another of those, or itself."""
    is_edge: Bools


class _Refinement:
    """The triangles of several meshes, in one set of arrays."""

    def __init__(self, meshes: list[Mesh]) -> None:
        self._given, self._breps = meshes, [_brep_of(mesh) for mesh in meshes]
        welds = [weld(mesh.vertices) for mesh in meshes]
        counts = [len(points) for points, _ in welds]
        self._vertices = np.concatenate([points for points, _ in welds])
        # How far an edge may stray on either side of a vertex. The newer end of a side knows better.
        self._bounds = np.repeat([brep.sag for brep in self._breps], counts)
        starts = zip(welds, meshes, offsets_of(counts), strict=False)
        corners = np.concatenate([places[mesh.corners] + start for (_, places), mesh, start in starts])
        corners = corners.astype(np.int64).reshape(-1, 3)
        self._parents = np.flatnonzero((corners != np.roll(corners, 1, axis=1)).all(axis=1))
        self._corners = corners[self._parents]
        normals = np.concatenate([mesh.at_corners("normals", np.zeros(3)) for mesh in meshes])
        self._normals = normals.reshape(-1, 3, 3)[self._parents]
        # For each parent.
        self._owners = np.arange(len(meshes)).repeat([mesh.face_count for mesh in meshes])
        self._surfaces = np.concatenate([mesh.cad_faces for mesh in meshes]).astype(np.int64)

    def refine(self, demand: Demand, most: int) -> Floats:
        """Add up to so many triangles, and tell how far each strays if it matters."""
        most += len(self._corners)
        for number in range(_MOST_ROUNDS + 1):
            jobs.report("meshing", number / _MOST_ROUNDS)
            sides, points = self._sides(), self._vertices[self._corners]
            sags = self._sags(points, sides.is_edge.reshape(-1, 3))
            candidates = Candidates(points, self._normals, sags.max(axis=1), sides.is_edge.reshape(-1, 3))
            tolerances, matter = demand(candidates)
            excess = (sags * matter / tolerances[:, None]).ravel()
            excess = maxima_by(sides.numbers, excess, len(excess))
            least, room = _AIM, (most - len(points)) // np.bincount(sides.numbers).max()
            if np.count_nonzero(excess > least) > room:  # Two thirds of what is left, so that it ends even.
                least = np.sort(excess)[-1 - (2 * room // 3 if room > most / 100 else 0)]
            if number == _MOST_ROUNDS or not (excess > least).any():
                break
            self._halve(np.flatnonzero(excess[sides.numbers] > least), sides, sags.ravel())
            self._flip()
        found: Floats = max(excess.max(), _AIM) * tolerances
        return found

    def meshes(self, sags: Floats) -> list[tuple[Mesh, Ints]]:
        """Each with the face that each of its own comes from."""
        found, starts = [], offsets_of([mesh.face_count for mesh in self._given])
        order = np.argsort(self._parents, kind="stable")
        bounds = np.searchsorted(self._parents[order], starts)
        for given, start, own in zip(self._given, starts, np.split(order, bounds[1:-1]), strict=False):
            used, corners = np.unique(self._corners[own].ravel(), return_inverse=True)
            parents = self._parents[own] - start
            made = given.subdivided(self._vertices[used], corners, self._normals[own].reshape(-1, 3), parents)
            made.sags = frozen(sags[own])
            found.append((made, parents))
        return found

    def _sides(self) -> _Sides:
        starts, ends = self._corners.ravel(), np.roll(self._corners, -1, axis=1).ravel()
        keys = np.minimum(starts, ends) << 32 | np.maximum(starts, ends)
        order = np.argsort(keys)
        is_first = run_starts(keys[order])
        numbers, twins = np.empty((2, len(keys)), np.int64)
        numbers[order] = np.cumsum(is_first) - 1
        twins[order] = np.where(np.roll(is_first, -1), order[is_first][numbers[order]], np.roll(order, -1))
        surfaces = self._surfaces[self._parents].repeat(3)
        is_edge = (surfaces != surfaces[twins]) | (np.bincount(numbers)[numbers] != 2)
        is_kink = dots(self._normals.reshape(-1, 3), self._normals[twins // 3, (twins + 1) % 3]) < _SMOOTH
        return _Sides(numbers, twins, is_edge | (is_kink & is_kink[twins]))

    def _sags(self, points: Floats, is_edge: Bools) -> Floats:
        """(n, 3): for each side, that of the cubic which its ends' normals give, or else of its edge."""
        steps = np.roll(points, -1, axis=1) - points
        first, last = (dots(steps, np.roll(self._normals, -end, axis=1)) for end in (0, 1))
        bounds = self._bounds[np.maximum(self._corners, np.roll(self._corners, -1, axis=1))]
        sags = np.maximum(np.abs(first - last) / 8 + np.abs(first + last) / 20, bounds * is_edge)
        found: Floats = np.minimum(sags, np.sqrt(dots(steps, steps)) / 8)
        return found

    def _halve(self, chosen: Ints, sides: _Sides, sags: Floats) -> None:
        """These sides, among which are all that lie on each other."""
        _, firsts, middles = np.unique(sides.numbers[chosen], return_index=True, return_inverse=True)
        triangles, places = chosen[:, None] // 3, (chosen[:, None] + (0, 1)) % 3
        ends = self._vertices[self._corners[triangles, places][firsts]]
        points, parents = ends.mean(axis=1), self._parents[chosen // 3]
        sags = maxima_by(middles, sags[chosen], len(firsts))
        reaches = np.minimum(4 * sags, np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / 3)
        owners, surfaces, is_edge = self._owners[parents], self._surfaces[parents], sides.is_edge[chosen]

        edges = firsts[is_edge[firsts]]
        across = self._surfaces[self._parents[sides.twins[chosen[edges]] // 3]]
        on_edges, pairs = middles[edges], np.column_stack([surfaces[edges], across])
        feet = self._asked("onto_edges", owners[edges], pairs, points[on_edges], reaches[on_edges])[:, 0]
        bounds = sags / 8
        bounds[on_edges] = np.maximum(bounds[on_edges], np.linalg.norm(feet - points[on_edges], axis=1) / 3)
        points[on_edges] = feet

        # An edge has a normal for each of its sides.
        rows = np.where(is_edge, np.arange(len(chosen)), firsts[middles])
        asked, rows = np.unique(rows, return_inverse=True)
        own = middles[asked]
        feet, normals = self._asked(
            "onto_surfaces", owners[asked], surfaces[asked], points[own], reaches[own]
        )[rows].swapaxes(0, 1)
        blends = normalized(self._normals[triangles, places].sum(axis=1))
        leans = dots(normals, blends)[:, None]
        is_found = (np.linalg.norm(feet - points[middles], axis=1) <= reaches[middles]) & (
            abs(leans[:, 0]) > 0.5
        )
        points[middles[is_found & ~is_edge]] = feet[is_found & ~is_edge]
        normals = np.where(is_found[:, None], normals * np.sign(leans), blends)

        self._bounds, count = np.append(self._bounds, bounds), len(self._vertices)
        self._vertices = np.concatenate([self._vertices, points])
        self._split(chosen, count + middles, normals)

    def _asked(self, method: str, owners: Ints, numbers: Ints, points: Floats, reaches: Floats) -> Floats:
        """(n, 2, 3): what these meshes' bodies answer, in the world: a point, and perhaps a normal."""
        found, groups, questions = np.zeros((len(points), 2, 3)), groups_of(owners), []
        for owner, own in groups:
            body, frame, _ = self._breps[owner]
            inverse = np.linalg.inv(frame[:3, :3])
            local = (points[own] - frame[:3, 3]) @ inverse.T
            questions.append((body, numbers[own], local, reaches[own] * np.linalg.norm(inverse, 2)))
        for (owner, own), rows in zip(groups, _answers(method, questions), strict=True):
            frame = self._breps[owner].frame
            found[own, 0] = rows[:, 0] @ frame[:3, :3].T + frame[:3, 3]
            found[own, 1] = transformed_normals(rows[:, -1], frame)
        return found

    def _split(self, sides: Ints, middles: Ints, normals: Floats) -> None:
        """Replace the triangles of these sides, which get these vertices and normals, by their pieces."""
        old, rows = np.unique(sides // 3, return_inverse=True)
        corners = np.pad(self._corners[old], ((0, 0), (0, 3)), constant_values=-1)
        at_corners = np.pad(self._normals[old], ((0, 0), (0, 3), (0, 0)))
        corners[rows, 3 + sides % 3], at_corners[rows, 3 + sides % 3] = middles, normals
        is_halved = corners[:, 3:] >= 0
        counts = is_halved.sum(axis=1)
        # Each is turned so that its halved sides come first.
        turns = (is_halved & ~np.roll(is_halved, 1, axis=1)).argmax(axis=1)[:, None]
        turned = np.arange(len(old))[:, None], (np.arange(6) + turns) % 3 + (0, 0, 0, 3, 3, 3)
        corners, at_corners = corners[turned], at_corners[turned]
        steps, bends = (some[:, [3, 0]] - some[:, [2, 4]] for some in (self._vertices[corners], at_corners))
        diagonals = (np.abs(dots(steps, bends)) + 1e-9 * np.sqrt(dots(steps, steps))).argmin(axis=1)
        kinds = np.choose(counts - 1, [0, 1 + diagonals, 3])
        columns = [[np.delete(some, old, axis=0)] for some in (self._corners, self._normals, self._parents)]
        for kind, pieces in enumerate(map(np.array, (_ONE, *_TWO, _ALL))):
            own = kinds == kind
            columns[0].append(corners[own][:, pieces].reshape(-1, 3))
            columns[1].append(at_corners[own][:, pieces].reshape(-1, 3, 3))
            columns[2].append(self._parents[old[own]].repeat(len(pieces)))
        self._corners, self._normals, self._parents = map(np.concatenate, columns)

    def _are_inverted(self, corners: Ints, normals: Floats) -> Bools:
        a, b, c = self._vertices[corners.T]
        return dots(np.cross(b - a, c - a), normals.sum(axis=1)) < 0

    def _flip(self) -> None:
        """An inverted triangle lies on the one across its longest side, and they trade that for the other."""
        inverted = np.flatnonzero(self._are_inverted(self._corners, self._normals))
        for _ in range(_MOST_FLIPS):
            if not len(inverted):
                return
            sides, points = self._sides(), self._vertices[self._corners[inverted]]
            longest = 3 * inverted + np.linalg.norm(np.roll(points, -1, axis=1) - points, axis=2).argmax(
                axis=1
            )
            pairs = np.column_stack([longest, sides.twins[longest]])[~sides.is_edge[longest]]
            is_first = np.zeros(pairs.size, bool)
            is_first[np.unique(pairs // 3, return_index=True)[1]] = True
            pairs = pairs[is_first.reshape(-1, 2).all(axis=1)]
            # Each keeps its side's start and its apex, and takes the other's apex for its side's end.
            apexes = pairs - pairs % 3 + (pairs + 2) % 3
            new = np.stack([pairs, apexes[:, ::-1], apexes], axis=2).reshape(-1, 3)
            corners, normals = self._corners.ravel()[new], self._normals.reshape(-1, 3)[new]
            are_inverted = self._are_inverted(corners, normals)
            is_better = ~are_inverted.reshape(-1, 2).all(axis=1) & (corners[::2, 1] != corners[::2, 2])
            is_better = is_better.repeat(2)
            flipped = pairs.ravel()[is_better] // 3
            if not len(flipped):
                return
            self._corners[flipped], self._normals[flipped] = corners[is_better], normals[is_better]
            self._parents[flipped[::2]] = self._parents[flipped[1::2]]
            inverted = np.union1d(np.setdiff1d(inverted, flipped), flipped[are_inverted[is_better]])


def _answers(method: str, questions: list[Any]) -> list[Floats]:
    """What came from a file stays in the other process."""
    if not questions:
        return []
    if not any(isinstance(body, bytes) for body, *_ in questions):
        from planecut.scene.cad.bodies import answers

        return answers(method, questions)
    found, _, complaints = worker.run("OCP", "planecut.scene.cad.bodies:answers", method, questions)
    if found is None:
        raise ReadError(f"Open CASCADE could not refine it: {(complaints or ['it crashed'])[0]}")
    return list(found)
