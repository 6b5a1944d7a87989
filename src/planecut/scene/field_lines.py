"""The lines that fields need, as plain ones that every renderer draws.

Both kinds are found in the world, so they are right in any perspective: the iso-lines of meshes, and the
stretches of one colour into which a line of many is cut.
"""

import numpy as np

from planecut.base.arrays import Floats, Ints, offsets_of, owners_of, run_starts, steps_of, take_runs
from planecut.base.colors import to_bytes
from planecut.geometry.isolines import chained, level_lines
from planecut.geometry.planar import Blend
from planecut.geometry.projection import divisors_of
from planecut.geometry.triangulate import triangulate
from planecut.scene.camera import Camera
from planecut.scene.lines import Lines
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.plane import Planes
from planecut.scene.scene import Scene
from planecut.scene.section import exposed
from planecut.scene.volumes import VolumeSurface

_SHADE = 4 / 255  # The step in colour from one stretch to the next.
_SHORTEST = 1.0  # Of a stretch, in pixels, on average over its segment.


def with_field_lines(scene: Scene, camera: Camera, planes: Planes = ()) -> Scene:
    """The scene as it is drawn. Its parts and faces keep their numbers."""
    if not any(map(_has_isolines, scene.meshes)) and not any(map(_varies, scene.lines)):
        return scene
    objects: list[Geometry] = []
    isolines: list[Lines | None] = []
    for name, item in scene.named_objects():
        drawn = in_stretches(item, camera) if isinstance(item, Lines) and _varies(item) else item
        objects.append(drawn.named(name))
        if isinstance(item, Mesh) and _has_isolines(item):
            isolines.append(isolines_of(item, name))
            for number, plane in enumerate(planes):
                if isinstance(item, VolumeSurface) and (cap := item.cap(plane.point, plane.normal)):
                    isolines.append(isolines_of(exposed(cap, planes, number)[0], name))
    return scene.with_objects([*objects, *filter(None, isolines)])


def _has_isolines(mesh: Mesh) -> bool:
    return mesh.color_scale is not None and mesh.color_scale.isolines is not None


def _varies(lines: Lines) -> bool:
    return lines.scalars is not None or lines.vertex_colors is not None


def isolines_of(mesh: Mesh, name: str) -> Lines | None:
    """Where the mesh's field passes from one band to the next, if it does."""
    scale = mesh.color_scale
    assert scale is not None
    levels = scale.thresholds if isinstance(scale.levels, tuple) else scale.thresholds[1:-1]
    ends, groups = _between_faces(mesh, levels) if mesh.scalars is None else _across_faces(mesh, levels)
    points, offsets = chained(ends, groups)
    if not len(points):
        return None
    return Lines(points, scale.isolines, name, width=scale.isoline_width, offsets=offsets)


def _across_faces(mesh: Mesh, levels: Floats) -> tuple[Floats, Ints]:
    triangles, at_corners = triangulate(mesh.vertices, mesh.corners, mesh.offsets)[0], mesh.corner_scalars
    assert at_corners is not None
    return level_lines(mesh.vertices[mesh.corners[triangles]], at_corners[triangles], levels)


def _between_faces(mesh: Mesh, levels: Floats) -> tuple[Floats, Ints]:
    """The edges whose two faces lie in different bands."""
    topology, values = Scene(mesh).topology, mesh.element_scalars
    assert values is not None
    inner = np.flatnonzero(topology.face_counts == 2)
    sides = values[topology.edge_faces[inner]]
    bands = np.searchsorted(levels, sides, "right")
    edges = inner[(bands[:, 0] != bands[:, 1]) & ~np.isnan(sides).any(axis=1)]
    return topology.vertices[topology.edges[edges]], np.zeros(len(edges), np.int64)


def in_stretches(lines: Lines, camera: Camera) -> Lines:
    """Polylines of one colour each. Those of one colour stand together, so that they are one stroke."""
    if lines.dashes or lines.hidden:
        lines = lines.with_travel(camera)
    owners = owners_of(lines.offsets)
    starts = np.flatnonzero(owners[1:] == owners[:-1])
    if not len(starts):
        return lines
    ends = lines.vertices[np.column_stack([starts, starts + 1])]
    nearest = np.maximum(divisors_of(camera, ends).min(axis=1), 1e-100)
    pixels = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) * camera.focal_length / nearest
    most = np.clip(pixels / _SHORTEST, 1, 1 << 20).astype(np.int64)
    segments, begins = (_color_cuts if lines.scalars is None else _level_cuts)(lines, starts, most)
    is_last = np.roll(run_starts(segments), -1)
    finishes = np.where(is_last, 1, np.roll(begins, -1))
    firsts = starts[segments]
    colors = _colors_at(lines, Blend(firsts, firsts + 1, (begins + finishes) / 2))

    heads = np.flatnonzero(run_starts(owners[firsts], *colors.T))
    tails = np.append(heads[1:], len(firsts))
    vertices = np.insert(firsts, tails, firsts[tails - 1])
    weights = np.insert(begins, tails, finishes[tails - 1])
    order = np.lexsort(colors[heads].T)
    order = order[colors[heads[order], 3] > 0]
    rows, offsets = take_runs(offsets_of(tails - heads + 1), order)
    cut = lines.pieces(
        Blend(vertices, vertices + 1, weights).take(rows), offsets, owners[firsts[heads[order]]]
    )
    return cut.recolored(colors[heads[order]])


def _level_cuts(lines: Lines, starts: Ints, most: Ints) -> tuple[Ints, Floats]:
    """For each piece its segment, and how far along that it begins: where the field passes a threshold."""
    assert lines.scalars is not None
    assert lines.color_scale is not None
    steps, a, b = lines.color_scale.coarsened(_SHADE), lines.scalars[starts], lines.scalars[starts + 1]
    first, last = steps.at(a), steps.at(b)
    passed = np.where(np.isnan(a + b), 0, np.abs(last - first))
    counts = np.minimum(passed, most)
    segments, numbers = steps_of(counts + 1)
    begins, cuts = np.zeros(len(segments)), np.flatnonzero(numbers)
    own = segments[cuts]
    nth = (2 * numbers[cuts] - 1) * passed[own] // (2 * counts[own])
    thresholds = steps.thresholds[np.where(b[own] > a[own], first[own] + nth, first[own] - 1 - nth)]
    begins[cuts] = (thresholds - a[own]) / (b[own] - a[own])
    return segments, begins


def _color_cuts(lines: Lines, starts: Ints, most: Ints) -> tuple[Ints, Floats]:
    """The same for colours at the points: evenly, a shade at a time."""
    assert lines.vertex_colors is not None
    change = np.abs(lines.vertex_colors[starts + 1] - lines.vertex_colors[starts]).max(axis=1)
    counts = np.clip(np.ceil(change / _SHADE).astype(np.int64), 1, most)
    segments, numbers = steps_of(counts)
    return segments, numbers / counts[segments]


def _colors_at(lines: Lines, points: Blend) -> Floats:
    if lines.scalars is None or lines.color_scale is None:
        assert lines.vertex_colors is not None
        return to_bytes(points.of(lines.vertex_colors).clip(0, 1)) / 255
    steps, values = lines.color_scale.coarsened(_SHADE), points.of(lines.scalars)
    return np.where(
        np.isnan(values)[:, None], lines.color_scale.missing_color, steps.colors[steps.at(values)]
    )
