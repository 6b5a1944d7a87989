"""How faces hang together: equal positions, shared edges, and whether they enclose a volume.

A half-edge is a face's side. It has the number of the corner that it starts from, a place in
`scene.corners`, and runs to the face's next corner.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.base import jobs
from planecut.base.arrays import Bools, Floats, Indices, Ints, frozen, owners_of, run_starts, successors_of

_BLOCK = 1 << 15  # Rows that stay in the cache while they are hashed.
_LONG_SORT = 1 << 22
_MIXERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)


def weld(vertices: Floats) -> tuple[Floats, Indices]:
    """The distinct rows of (n, 3) positions in order of first use, and each row's place among them.

    Only exactly equal positions are one; 0 and -0 are equal.
    """
    if not len(vertices):
        return vertices, np.empty(0, np.int32)
    # One sort of words that hold a row's hash and then its number is many times faster than sorting rows.
    number_bits = np.uint64(len(vertices).bit_length())
    keys = np.empty(len(vertices), np.uint64)
    for start in range(0, len(keys), _BLOCK):
        rows = vertices[start : start + _BLOCK]
        numbers = np.arange(start, start + len(rows), dtype=np.uint64)
        keys[start : start + _BLOCK] = _hashes(rows) >> number_bits << number_bits | numbers
    _sort(keys)
    order = (keys & ((np.uint64(1) << number_bits) - np.uint64(1))).view(np.int64)
    first = _first_of_runs(order, run_starts(keys >> number_bits))
    # A row that only shares a hash with its run's first is settled by its coordinates.
    strays = np.flatnonzero(vertices.take(first, axis=0) != vertices) // 3
    strays = strays[run_starts(strays)]
    if len(strays):
        order = np.lexsort(vertices[strays].T)
        starts = np.any([run_starts(column) for column in vertices[strays[order]].T], axis=0)
        first[strays] = strays[_first_of_runs(order, starts)]
    kept = first == np.arange(len(first))
    return vertices[kept], (np.cumsum(kept, dtype=np.int32) - 1)[first]


def components(count: int, links: NDArray[np.integer[Any]]) -> Ints:
    """The lowest node that each is connected to by the (n, 2) links, by hooking and pointer jumping."""
    labels = np.arange(count)
    first, second = links[:, 0], links[:, 1]
    while (apart := first != second).any():
        first, second = first[apart], second[apart]
        np.minimum.at(labels, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(jumped := labels[labels], labels):
            labels = jumped
        first, second = labels[first], labels[second]
    return labels


def _sort(keys: NDArray[np.uint64]) -> None:
    """Sort in place. A long sort runs on another thread, since NumPy would not hear Ctrl-C."""
    if len(keys) < _LONG_SORT:
        keys.sort()
        return
    import threading

    worker = threading.Thread(target=keys.sort, daemon=True)
    worker.start()
    while worker.is_alive():
        jobs.report("welding", 0.5)
        worker.join(0.1)


def _hashes(rows: Floats) -> NDArray[np.uint64]:
    hashes = np.zeros(len(rows), np.uint64)
    for column, mixer in zip(rows.T, _MIXERS, strict=True):
        hashes ^= (column + 0.0).view(np.uint64)
        hashes ^= hashes >> np.uint64(32)
        hashes *= mixer
    return hashes


def _first_of_runs(order: Ints, starts: Bools) -> Ints:
    """For each item, the first item of its run in `order`."""
    first = np.empty_like(order)
    first[order] = order[starts][np.cumsum(starts) - 1]
    return first


@dataclass(frozen=True)
class Closure:
    """The edges that keep a surface from being closed. True if there are none.

    Attributes:
        boundary_edges: with one face.
        non_manifold_edges: with more than two.
        miswound_edges: with two faces that both run along it the same way.
        balanced: whether each edge is run along equally often in both directions. Such a surface has an
            inside even where it is not a manifold, as when two cubes share an edge.
    """

    boundary_edges: int
    non_manifold_edges: int
    miswound_edges: int
    balanced: bool
    has_edges: bool = True

    @property
    def reason(self) -> str | None:
        """Why the surface is not closed, or None if it is."""
        counts = (
            (self.boundary_edges, "{} boundary edge{}"),
            (self.non_manifold_edges, "{} non-manifold edge{}"),
            (self.miswound_edges, "inconsistent winding at {} edge{}"),
        )
        faults = [text.format(f"{count:,}", "" if count == 1 else "s") for count, text in counts if count]
        return (", ".join(faults) or None) if self.has_edges else "no faces"

    def __bool__(self) -> bool:
        return self.reason is None


class Topology:
    """The edges of polygons, once equal positions are welded.

    Sides of zero length are on no edge, and neither are the sides of a face with under three others.

    Args:
        vertices, corners, offsets: as a Mesh or Scene has them.
        face_groups: if given, a number for each face; faces of different groups share no vertex or edge.

    Attributes:
        vertices: (v, 3) welded positions.
        corners, offsets: the faces over those.
        edges: (e, 2) vertex numbers, the lower first; rows ascend.
        half_edges, edge_offsets: those on edge i are `half_edges[edge_offsets[i]:edge_offsets[i + 1]]`.
        forward: for each half-edge, whether it runs from its edge's first vertex to the second.
    """

    def __init__(
        self, vertices: Floats, corners: Indices, offsets: Ints, face_groups: Indices | None = None
    ) -> None:
        welded, numbers = weld(vertices)
        starts = numbers[corners]
        if face_groups is not None and len(face_groups) and np.ptp(face_groups):
            groups = np.repeat(face_groups.astype(np.int64), np.diff(offsets))
            pairs, indices = np.unique(groups * len(welded) + starts, return_inverse=True)
            welded, starts = welded[pairs % len(welded)], indices.astype(np.int32)
        self.vertices, self.corners, self.offsets = frozen(welded.view()), frozen(starts), offsets
        ends = starts[successors_of(offsets)]
        self.forward: Bools = frozen(starts < ends)

        proper = starts != ends
        if not proper.all():
            proper &= np.repeat(np.add.reduceat(proper, offsets[:-1], dtype=np.int64) >= 3, np.diff(offsets))
        sides = np.flatnonzero(proper)
        keys = ((np.minimum(starts, ends).astype(np.int64) << 32) | np.maximum(starts, ends))[sides]
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
        firsts = np.flatnonzero(run_starts(keys))
        self.half_edges: Ints = frozen(sides[order])
        self.edge_offsets: Ints = frozen(np.append(firsts, len(keys)))
        keys = keys[firsts]
        self.edges: Indices = frozen(np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32))

    @cached_property
    def face_counts(self) -> Ints:
        """(e,): the number of half-edges on each edge."""
        return frozen(np.diff(self.edge_offsets))

    @cached_property
    def corner_faces(self) -> Ints:
        """(c,): the face of each corner, and so of each half-edge."""
        return frozen(owners_of(self.offsets))

    @cached_property
    def corner_edges(self) -> Ints:
        """(c,): the edge of each half-edge, or -1."""
        edges = np.full(len(self.corners), -1, np.int64)
        edges[self.half_edges] = owners_of(self.edge_offsets)
        return frozen(edges)

    @property
    def adjacent_faces(self) -> Ints:
        """(n, 2): the faces on each edge that has just two."""
        return self.edge_faces.compress(self.face_counts == 2, axis=0)

    @cached_property
    def edge_faces(self) -> Ints:
        """(e, 2): the first two faces on each edge; the second is -1 on a boundary."""
        firsts = self.edge_offsets[:-1]
        paired = self.face_counts > 1
        faces = self.corner_faces[self.half_edges[np.column_stack([firsts, firsts + paired])]]
        faces[~paired, 1] = -1
        return frozen(faces)

    @cached_property
    def windings(self) -> Ints:
        """(e,): half-edges that run forward along each edge, less those that run back."""
        ahead = np.concatenate([[0], np.cumsum(self.forward[self.half_edges])])
        return frozen(2 * np.diff(ahead[self.edge_offsets]) - self.face_counts)

    @cached_property
    def closure(self) -> Closure:
        """Whether every edge has two faces, which run along it in opposite directions."""
        return Closure(
            boundary_edges=int(np.count_nonzero(self.face_counts == 1)),
            non_manifold_edges=int(np.count_nonzero(self.face_counts > 2)),
            miswound_edges=int(np.count_nonzero(self.windings[self.face_counts == 2])),
            balanced=not self.windings.any(),
            has_edges=len(self.edges) > 0,
        )


def quads_of(numbers: Ints) -> Ints:
    """(n, 4): the faces between the vertices of (..., rows, columns) lattices, row by row."""
    corners = [numbers[..., :-1, :-1], numbers[..., :-1, 1:], numbers[..., 1:, 1:], numbers[..., 1:, :-1]]
    return np.stack(corners, axis=-1).reshape(-1, 4)
