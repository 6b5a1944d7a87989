"""Finite-element meshes, as meshio holds them: their outer faces, and their slices.

A solid cell is kept as the rings of nodes round its faces. A ring that only one cell has lies on the surface.
A plane cuts a segment from each ring that it crosses, and those of one cell fan out from their middle.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, as_points, dots, frozen, means_by, offsets_of, run_starts
from planecut.errors import InputError
from planecut.geometry.planar import Blend
from planecut.scene.fields import all_colored_by, field_names_of, numeric_arrays
from planecut.scene.lines import Lines, Points
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.volumes import CellGrid, Slice, VolumeSurface

# Each kind's faces; and its edges, in the order of their middle nodes. A digit is a corner.
_KINDS = {
    "triangle": ("012", "01 12 20"),
    "quad": ("0123", "01 12 23 30"),
    "pixel": ("0132", ""),
    "voxel": ("0231 4576 0154 1375 3267 2046", ""),
    "tetra": ("021 013 123 203", "01 12 20 03 13 23"),
    "pyramid": ("0321 014 124 234 304", "01 12 23 30 04 14 24 34"),
    "wedge": ("021 345 0143 1254 2035", "01 12 20 34 45 53 03 14 25"),
    "hexahedron": ("0321 4567 0154 1265 2376 3047", "01 12 23 30 45 56 67 74 04 15 26 37"),
}
_QUADRATIC = re.compile(r"triangle[67]|quad[89]|tetra10|pyramid1[34]|wedge1[58]|hexahedron2[07]")
_BOOKKEEPING = re.compile(r"gmsh:|vtk[A-Z]|\w+:ref$|su2:tag$|normals?$", re.IGNORECASE)


class _NodeRings(NamedTuple):
    """Faces with the same number of nodes."""

    nodes: Ints
    """(n, k)"""
    cells: Ints
    has_middles: bool
    """Whether every second node lies in the middle of an edge."""

    def take(self, chosen: Any) -> "_NodeRings":
        return self._replace(nodes=self.nodes[chosen], cells=self.cells[chosen])

    @property
    def corners(self) -> Ints:
        return self.nodes[:, ::2] if self.has_middles else self.nodes


def from_meshio(source: Any, name: str | None = None, active: str | None = None) -> list[Geometry]:
    """It shows the `active` field, or else its first."""
    given = np.asarray(source.points)
    is_flat = given.ndim == 2 and given.shape[1] < 3
    points = as_points(np.pad(given, ((0, 0), (0, 3 - given.shape[1]))) if is_flat else given, "points")
    starts = offsets_of([len(block) for block in source.cells])
    limits.check_faces(max(len(points), int(starts[-1])), "nodes or cells")
    node_fields = numeric_arrays(source.point_data)
    cell_fields = numeric_arrays({key: _joined(arrays) for key, arrays in source.cell_data.items()})
    blocks: dict[int, list[_NodeRings]] = {0: [], 1: [], 2: [], 3: []}
    for block, start in zip(source.cells, starts, strict=False):
        if len(block):
            blocks[block.dim] += (_checked(rings, len(points)) for rings in _rings_of(block, start))

    objects: list[Geometry] = []
    is_used = np.zeros(len(points), bool)
    for dimension in (3, 2, 1):
        # Meshers list a body's boundary too, which must not hide the body's own values.
        if dimension == 1:
            own = _free_lines(blocks) if blocks[1] else []
        else:
            own = [rings.take(~is_used[rings.nodes].all(axis=1)) for rings in blocks[dimension]]
        own = [rings for rings in own if len(rings.cells)]
        for rings in own:
            is_used[rings.nodes] = True
        if not own:
            continue
        shown = _outer(own, points) if dimension == 3 else own
        objects.append(_object_of(shown, dimension, points, node_fields, cell_fields, name))
        if dimension == 3 and isinstance(objects[0], Mesh):
            objects[0] = VolumeSurface.of(objects[0], _MeshioGrid(points, own, node_fields, cell_fields))
    if not objects and len(points):
        on_dots = {key: rows for key, rows in cell_fields.items() if _are_in_order(blocks[0], len(points))}
        objects.append(Points(points, None, name, fields=on_dots | node_fields))
    names = [key for key in field_names_of(objects) if not _BOOKKEEPING.match(key)]
    return all_colored_by(objects, active if active in names else names[0], {}) if names else objects


def _joined(arrays: list[Any]) -> Any:
    """A cell field's blocks end to end; or None, if they do not fit together."""
    filled = [np.asarray(array) for array in arrays if len(array)]
    return np.concatenate(filled) if len({array.shape[1:] for array in filled}) == 1 else None


def _are_in_order(dots: list[_NodeRings], count: int) -> bool:
    return len(dots) == 1 and np.array_equal(dots[0].nodes[:, 0], np.arange(count))


def _rings_of(block: Any, start: int) -> Iterator[_NodeRings]:
    if block.type.startswith("polyhedron"):
        faces = [(face, start + cell) for cell, own in enumerate(block.data) for face in own]
        for size in sorted({len(face) for face, _ in faces}):
            nodes, owners = zip(*(pair for pair in faces if len(pair[0]) == size), strict=True)
            yield _NodeRings(np.array(nodes), np.array(owners), False)
        return
    data, cells = np.asarray(block.data), start + np.arange(len(block))
    if block.dim == 1:  # Both ends come first, and then the nodes between them.
        yield _NodeRings(np.hstack([data[:, :1], data[:, 2:], data[:, 1:2]]), cells, False)
    elif block.type in ("vertex", "polygon"):
        yield _NodeRings(data, cells, False)
    else:
        kind = next((kind for kind in _KINDS if kind in block.type.lower()), None)
        if kind is None:
            raise InputError(f"cells of the kind {block.type!r} cannot be drawn")
        for ring in _faces_of(kind, has_middles := bool(_QUADRATIC.fullmatch(block.type))):
            if data.ndim != 2 or data.shape[1] <= max(ring):
                raise InputError(f"the {block.type} cells have too few nodes")
            yield _NodeRings(data[:, ring], cells, has_middles)


def _faces_of(kind: str, has_middles: bool) -> Iterator[list[int]]:
    faces, edges = (text.split() for text in _KINDS[kind])
    middles = {frozenset(edge): int(max("".join(faces))) + 1 + number for number, edge in enumerate(edges)}
    for face in faces:
        sides = zip(face, face[1:] + face[0], strict=True)
        yield [
            n for a, b in sides for n in ([int(a), middles[frozenset(a + b)]] if has_middles else [int(a)])
        ]


def _checked(rings: _NodeRings, count: int) -> _NodeRings:
    if rings.nodes.dtype.kind not in "iu" or rings.nodes.min() < 0 or rings.nodes.max() >= count:
        raise InputError(f"a cell has a node that is not among the {count:,} points")
    return rings._replace(nodes=rings.nodes.astype(np.int32))


def _free_lines(blocks: dict[int, list[_NodeRings]]) -> list[_NodeRings]:
    """Those that are no edge of a face or a solid."""

    def keys(firsts: Ints, seconds: Ints) -> Ints:
        return np.asarray(np.minimum(firsts, seconds).astype(np.int64) << 32 | np.maximum(firsts, seconds))

    free = blocks[1]
    for corners in (rings.corners for rings in blocks[2] + blocks[3]):
        edges = keys(corners, np.roll(corners, 1, axis=1))
        free = [own.take(~np.isin(keys(own.nodes[:, 0], own.nodes[:, -1]), edges)) for own in free]
    return free


def _outer(solids: list[_NodeRings], points: Floats) -> list[_NodeRings]:
    """The faces that no two cells share, looking outward."""
    cells = np.concatenate([rings.cells for rings in solids])
    middles = np.concatenate([points[rings.corners].mean(axis=1) for rings in solids])
    centres = means_by(cells, middles, cells.max() + 1)
    kinds: dict[tuple[int, bool], list[_NodeRings]] = {}
    for rings in solids:
        kinds.setdefault((rings.nodes.shape[1], rings.has_middles), []).append(rings)
    outer = []
    for (_, has_middles), alike in kinds.items():
        rings = _NodeRings(
            np.vstack([r.nodes for r in alike]), np.hstack([r.cells for r in alike]), has_middles
        )
        keys = np.sort(rings.corners, axis=1)
        order = np.lexsort(keys.T)
        is_first = run_starts(*keys[order].T)
        rings = rings.take(np.sort(order[is_first & np.roll(is_first, -1)]))
        away = points[rings.corners] - centres[rings.cells, None]
        is_inward = dots(np.cross(away, np.roll(away, -1, axis=1)).sum(axis=1), away.mean(axis=1)) < 0
        rings.nodes[is_inward, 1:] = rings.nodes[is_inward, :0:-1]
        outer.append(rings)
    return outer


def _polygons(rings: _NodeRings) -> Iterator[_NodeRings]:
    """With middle nodes, a face is a triangle at each corner and a polygon between those."""
    if not rings.has_middles:
        yield rings
        return
    for corner in range(0, rings.nodes.shape[1], 2):
        yield _NodeRings(rings.nodes[:, [corner - 1, corner, corner + 1]], rings.cells, False)
    yield _NodeRings(rings.nodes[:, 1::2], rings.cells, False)


def _object_of(
    shown: list[_NodeRings],
    dimension: int,
    points: Floats,
    node_fields: dict[str, Any],
    cell_fields: dict[str, Any],
    name: str | None,
) -> Mesh | Lines:
    parts = [part for rings in shown for part in _polygons(rings)]
    nodes, cells = np.hstack([part.nodes.ravel() for part in parts]), np.hstack([p.cells for p in parts])
    offsets = offsets_of(np.repeat([p.nodes.shape[1] for p in parts], [len(p.cells) for p in parts]))
    used, corners = (nodes, nodes) if dimension == 1 else np.unique(nodes, return_inverse=True)
    fields = {key: rows[used] for key, rows in node_fields.items()}
    on_cells = {key: rows[cells] for key, rows in cell_fields.items()}
    if dimension == 1:
        return Lines(points[used], None, name, offsets=offsets, fields=fields, line_fields=on_cells)
    mesh = Mesh(points[used], corners, None, name, offsets=offsets, fields=fields, face_fields=on_cells)
    if len(parts) > len(shown) and mesh.face_count == len(cells):  # No edges within a quadratic face.
        starts = offsets_of([len(rings.cells) for rings in shown])
        faces = [np.arange(*starts[n : n + 2]) for n, rings in enumerate(shown) for _ in _polygons(rings)]
        mesh.uncut_faces = frozen(np.hstack(faces).astype(np.int32))
    return mesh


class _MeshioGrid(CellGrid):
    def __init__(
        self,
        points: Floats,
        solids: list[_NodeRings],
        node_fields: dict[str, Any],
        cell_fields: dict[str, Any],
    ) -> None:
        super().__init__(points, node_fields, cell_fields)
        self._points, self._solids = points - self.centre, solids

    def sliced(self, origin: Floats, normal: Floats, at_nodes: Floats | None) -> Slice | None:
        heights = (self._points - origin) @ normal
        is_below, ends, owners = heights < 0, [], []
        for rings in self._solids:
            below = is_below[rings.nodes]
            rows, sides = np.nonzero(below != np.roll(below, -1, axis=1))
            pairs = np.column_stack(
                [rings.nodes[rows, sides], rings.nodes[rows, (sides + 1) % below.shape[1]]]
            )
            # From below, so that all cells at an edge get the same point.
            ends.append(np.where(below[rows, sides, None], pairs, pairs[:, ::-1]))
            owners.append(rings.cells[rows])
        edges, crossings = np.unique(np.vstack(ends), axis=0, return_inverse=True)
        if not len(edges):
            return None
        low, high = edges.T
        blend = Blend(low, high, heights[low] / (heights[low] - heights[high]))
        cells, fans = np.unique(np.hstack(owners), return_inverse=True)

        def with_middles(given: Floats) -> Floats:
            at_edges = blend.of(given.reshape(len(given), -1))
            rows = np.vstack([at_edges, means_by(fans, at_edges[crossings.ravel()], len(cells))])
            return rows.reshape(-1, *given.shape[1:])

        triangles = np.column_stack([crossings.reshape(-1, 2), len(edges) + fans[::2]])
        values = None if at_nodes is None else with_middles(at_nodes)
        return Slice(with_middles(self._points), triangles, cells[fans[::2]], values)
