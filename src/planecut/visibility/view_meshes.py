"""Exact shapes, meshed for one view: finely where they are large, and not at all where unseen.

Outlines stay within 0.05 px of the true ones. An intersection is as close to both surfaces, so it lies
farther off where they meet at a shallow angle. A textured shape's outline is as close, but is written as
short lines. In a crowd that would need over 300,000 triangles, the smaller solids get meshes up to 0.15 px
off, and curves up to 0.4 px; past 4 million, coarser ones still.
"""

import math
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    frozen,
    groups_of,
    joined,
    normalized,
    offsets_of,
    owners_of,
)
from planecut.options.settings import Settings, has_lines, shows_hidden
from planecut.scene.camera import Camera
from planecut.scene.exact_shapes import ExactShape, Quadric, QuadricSet, Sphere
from planecut.scene.exact_shapes_bezier import BezierPatch
from planecut.scene.exact_shapes_facets import Facets, dome, dome_points, even_lattice, lattice
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.visibility.solids import Solids, are_in_view, is_refined, magnification
from planecut.visibility.view_breps import refined_for_view

VECTOR_TOLERANCE = 0.015
PIXEL_TOLERANCE = 0.05
"""In pixels: how far a mesh may lie from its surface."""
FIT = 1.5
"""How far a fitted curve may stray from a mesh's outline, beside how far that may from the true one."""

# In a crowd, the small shapes get coarser until the triangles are this few or the tolerance is this wide.
_BUDGETS = ((300_000, 0.15), (4_000_000, 2))
_LEAST_STEPS, _MOST_STEPS = 14, 8192  # Round a quadric. With fewer, its edges would pass for creases.
_MOST_EVEN_STEPS = 600  # A sphere that needs more is larger than most pictures: only what shows is refined.
_MOST_NEAR_STEPS = 100  # The same for one that is round the eye or beside it.
_MOST_FACETS = 250_000  # Of one such sphere, or of one set of patches.

# A solid is left out; or meshed about the line of sight, as its outline, its near side or whole; or about its
# own axis: freely, by dividing its faces evenly, or by dividing them where they show.
_NONE, _DISC, _DOME, _BALL, _LATTICE, _DIVIDED, _GRADED = range(7)
_TRIANGLES = (0, 0, 0.35, 0.7, 1, 1)  # Of a sphere in each form, over the square of its steps.
_MOST_HALVINGS = 16
_NO_NUMBERS = np.empty(0, np.int64)


class Needs(NamedTuple):
    """What a picture needs of a mesh, besides the faces that show."""

    closed: bool = False
    """The far side of each solid that shows, by which its outline is told from a border."""
    whole: bool = False
    """All that the camera cannot see, as for shadows, sections and hidden lines."""
    keep_faces: bool = False
    """True face numbers. A single shape's faces are then only divided, so that each facet lies within one."""


class ViewMesh(NamedTuple):
    """A scene with plain meshes for its exact shapes and B-reps. The arrays have a row for each face."""

    scene: Scene
    original: Scene
    faces: Indices
    """The original face that it stands for."""
    tolerances: Floats
    """In pixels: how far it may lie from its surface, or 0 if it is the surface."""
    solids: Ints
    """Its quadric's number in `Solids`, or -1."""

    def original_faces(self, faces: Indices) -> Indices:
        """-1 stays -1."""
        return np.append(self.faces, np.int32(-1))[faces]

    def original_vertices(self, vertices: Indices) -> Indices:
        """-1 for -1, and for the vertices of a mesh that was made for the view."""
        old, new = self.original.meshes, self.scene.meshes
        starts = offsets_of([len(mesh.vertices) for mesh in old]).tolist()
        numbers = [
            start + np.arange(len(made.vertices))
            if made.vertices is given.vertices
            else np.full(len(made.vertices), -1)
            for given, made, start in zip(old, new, starts, strict=False)
        ]
        return np.concatenate([*numbers, [-1]]).astype(np.int32)[vertices]


def needs_of(scene: Scene, settings: Settings) -> Needs | None:
    """None if there is nothing to mesh, or the picture is meant to show the facets."""
    shows_facets = (
        settings["shading"] == "flat" or settings["style"] == "wireframe" or settings["crease"] == 0
    )
    if shows_facets or not any(map(is_refined, scene.meshes)):
        return None
    whole = (
        shows_hidden(settings) or settings["shadows"] or settings["ambient_occlusion"] or settings["slices"]
    )
    whole = whole or settings["section"] is not None
    return Needs(has_lines(settings) or scene.has_ink, bool(whole))


def meshed_for_pixels(scene: Scene, camera: Camera, settings: Settings) -> ViewMesh | None:
    needs = needs_of(scene, settings)
    return numbered_mesh(scene, camera, settings, PIXEL_TOLERANCE, needs and needs._replace(keep_faces=True))


def numbered_mesh(
    scene: Scene, camera: Camera, settings: Settings, tolerance: float = 0, needs: Needs | None = None
) -> ViewMesh | None:
    """With its B-reps refined, and if there are `needs` its exact shapes meshed. None if unchanged."""
    if (refined := refined_for_view(scene, camera, settings)) is None:
        return needs and meshed_for_view(Solids(scene, camera), tolerance, needs)
    finer, faces = refined
    if needs is None:
        return ViewMesh(finer, scene, faces, np.zeros(len(faces)), np.full(len(faces), -1))
    view = meshed_for_view(Solids(finer, camera), tolerance, needs)
    return view._replace(original=scene, faces=faces[view.faces])


def meshed_for_view(
    solids: Solids, tolerance: float, needs: Needs, outlined: Bools | None = None
) -> ViewMesh:
    """The scene of these solids, with meshes that lie within `tolerance` pixels of its exact shapes.

    Args:
        outlined: the solids of which only the outline matters, as their paint needs no normals.
    """
    scene, plan = solids.scene, _plan_for(solids, tolerance, needs, outlined)
    ranges = dict(zip(solids.shapes, pairwise(solids.starts.tolist()), strict=True))
    numbers, first_face = count(), 0
    objects: list[Geometry] = []
    faces, tolerances, owners = [], [], []
    for name, item in scene.named_objects():
        if isinstance(item, Mesh):
            index, own = next(numbers), np.arange(item.face_count)
            members, strays, face_count = np.full(len(own), -1), np.zeros(len(own)), item.face_count
            if index in ranges:
                item, own, members = _quadrics_meshed(solids, index, np.arange(*ranges[index]), plan)
                strays = plan.tolerances[members]
            elif isinstance(item, BezierPatch) and is_refined(item):
                item, own = _patches_meshed(item, solids.camera, tolerance)
                members, strays = np.full(len(own), -1), np.full(len(own), tolerance)
            faces.append(own + first_face)
            tolerances.append(strays)
            owners.append(members)
            first_face += face_count
        objects.append(item.named(name))
    numbered = np.concatenate(faces).astype(np.int32)
    return ViewMesh(
        scene.with_objects(objects), scene, numbered, np.concatenate(tolerances), np.concatenate(owners)
    )


class _Plan(NamedTuple):
    """How each solid is meshed."""

    forms: Ints
    steps: Ints
    """Round its axis."""
    tolerances: Floats
    numbers_faces: bool
    """Whether a dome's facets say which face they lie on. If not, they give their solid's first."""


def _plan_for(solids: Solids, tolerance: float, needs: Needs, outlined: Bools | None) -> _Plan:
    is_free = solids.is_plain & ~(solids.is_single & needs.keep_faces)
    is_dome = is_free & solids.is_sphere & solids.is_far
    forms = np.where(is_dome, _BALL, np.where(is_free, _LATTICE, _DIVIDED))
    if not needs.whole:
        forms[is_dome & solids.is_opaque & (not needs.closed)] = _DOME
        forms[solids.are_hidden] = _NONE
        if outlined is not None:
            # A disc through the outline lies inside the sphere, so it is in the same order with all outside.
            forms[(forms == _DOME) & outlined & solids.are_lone(forms != _NONE)] = _DISC

    is_lattice = solids.is_sphere & (forms >= _LATTICE)  # Its rows and its columns each take half.
    sizes = np.maximum(solids.radii * (1 + is_lattice), 1e-9)
    squares = np.where(solids.is_sphere, np.take(_TRIANGLES, forms), 0)
    lines = np.where(forms == _NONE, 0, np.where(solids.is_sphere, 1, 4))
    # The largest keep their fineness longest. A disc costs little, and its outline is all that shows.
    typical = np.median(sizes[forms != _NONE]) if forms.any() else 1
    factors = np.minimum(typical / sizes, 1) * np.where(forms == _DISC, 0.3, 1)
    widest = tolerance
    for budget, limit in _BUDGETS:
        while True:
            tolerances = tolerance * 2 ** (
                np.rint(3 * np.log2(np.maximum(widest * factors / tolerance, 1))) / 3
            )
            steps = np.ceil(np.pi * np.sqrt(sizes / (2 * tolerances))).clip(_LEAST_STEPS, _MOST_STEPS)
            even = np.where(solids.is_sphere, np.minimum(steps, _MOST_EVEN_STEPS), steps)
            if (even * (lines + even * squares)).sum() <= budget or widest >= limit:
                break
            widest = min(1.2 * widest, limit)
    # Where it costs little, a coarsened rod gets more sides all the same: fewer curves then fit its joints.
    finer = np.where(solids.is_sphere, steps, np.ceil(steps * np.sqrt(np.minimum(tolerances / tolerance, 4))))
    steps = finer if ((finer - steps) * lines).sum() <= _BUDGETS[0][0] / 8 else steps
    most = np.where(solids.is_far | needs.whole, _MOST_EVEN_STEPS, _MOST_NEAR_STEPS)
    forms[solids.is_sphere & (forms > _DISC) & (steps > most)] = _GRADED
    # Few different counts, so that many solids share each mesh.
    grain = 2 ** np.maximum(np.floor(np.log2(steps)) - 3, 1)
    return _Plan(forms, (np.ceil(steps / grain) * grain).astype(np.int64), tolerances, needs.keep_faces)


def _quadrics_meshed(solids: Solids, index: int, members: Ints, plan: _Plan) -> tuple[Mesh, Ints, Ints]:
    """The mesh, and for each of its faces the shape's own face and the solid."""
    shape, members = solids.shapes[index], members[plan.forms[members] != _NONE]
    parts, owners = [], []
    for _, chosen in groups_of(plan.steps[members] * (_GRADED + 1) + plan.forms[members]):
        own = members[chosen]
        for some in own[:, None] if plan.forms[own[0]] == _GRADED else [own]:
            parts.append(_placed(_facets_of(solids, shape, some, plan), solids, some))
            owners.append(some.repeat(len(parts[-1].faces) // len(some)))
    solid_numbers = joined(owners, np.empty(0, np.int64))
    faces = joined((part.faces for part in parts), np.empty(0, np.int64))
    faces = faces + solids.first_faces[solid_numbers] - solids.first_faces[solids.meshes.searchsorted(index)]
    return _mesh_of(shape, parts, faces), faces, solid_numbers


def _facets_of(solids: Solids, shape: Quadric | QuadricSet, members: Ints, plan: _Plan) -> Facets:
    """Of solids with one plan, in their own space. A dome's arrays of values have an axis for the solids."""
    first, segments = members[0], shape.segments
    form, steps = plan.forms[first], int(plan.steps[first])
    if form == _GRADED:
        return lattice(Sphere, segments, *_graded(solids, first, segments, plan.tolerances[first]))
    if form >= _LATTICE:
        return even_lattice(
            shape.kind, segments, steps if form == _LATTICE else -(-steps // segments) * segments
        )
    rings = dome(steps, int(form) - _DISC)
    points = dome_points(rings, solids.eyes[members])
    faces: Ints = np.zeros(1, np.int64)
    if plan.numbers_faces:
        sums = np.add.reduceat(points.take(rings.corners, axis=1), rings.offsets[:-1], axis=1)
        middles = sums.reshape(-1, 3)
        faces = Sphere.surface_points(middles, faces, np.array(segments)).faces.reshape(len(members), -1)
    return Facets(points, rings.corners, rings.offsets, None, np.empty((0, 2)), faces)


def _graded(solids: Solids, member: int, segments: int, tolerance: float) -> tuple[Floats, Floats]:
    """Where to cut a sphere: its own rows and columns, halved for as long as one shows a facet too coarse."""
    camera, frame, width = solids.camera, solids.frames[member], solids.widths[member]
    us, vs = np.linspace(0, 1, segments + 1), np.linspace(0, 1, (segments + 1) // 2 + 1)
    for _ in range(_MOST_HALVINGS):
        around, up = np.pi * (us[:-1] + us[1:]), np.pi / 2 * (vs[:-1] + vs[1:])[:, None]
        turns, rises = 2 * np.pi * np.diff(us), np.pi * np.diff(vs)[:, None]
        own = np.broadcast_arrays(np.sin(up) * np.cos(around), np.sin(up) * np.sin(around), -np.cos(up))
        centres, rims = np.stack(own, axis=-1) @ frame[:3, :3].T + frame[:3, 3], np.sin(up) + rises / 2
        radii = width * np.hypot(turns * rims, rises) / 2
        scales = width / 8 * magnification(camera, centres, radii) * are_in_view(camera, centres, radii)
        columns = (scales * rims * turns**2 > tolerance / 2).any(axis=0)
        rows = (scales * rises**2 > tolerance / 2).any(axis=1)
        if len(us) * len(vs) > _MOST_FACETS or not (columns.any() or rows.any()):
            break
        us = np.union1d(us, around[columns] / (2 * np.pi))
        vs = np.union1d(vs, up[rows, 0] / np.pi)
    return us, vs


def _placed(facets: Facets, solids: Solids, members: Ints) -> Facets:
    """A copy in the world for each of the solids, in one set of arrays."""
    frames, copies = solids.frames[members], len(members)
    if facets.normals is None:
        normals = normalized(facets.vertices @ solids.inverses[members]).take(facets.corners, axis=1)
    else:
        normals = normalized(facets.normals @ solids.inverses[members])
    return Facets(
        (facets.vertices @ frames[:, :3, :3].swapaxes(1, 2) + frames[:, None, :3, 3]).reshape(-1, 3),
        (facets.corners + facets.vertices.shape[-2] * np.arange(copies)[:, None]).ravel(),
        offsets_of(np.tile(np.diff(facets.offsets), copies)),
        normals.reshape(-1, 3),
        np.tile(facets.uv, (copies, 1)),
        np.broadcast_to(facets.faces, (copies, len(facets.offsets) - 1)).ravel(),
    )


def _mesh_of(shape: ExactShape, parts: list[Facets], faces: Ints) -> Mesh:
    """Facets in the world, with the look of these faces of the shape."""
    starts = offsets_of([len(part.vertices) for part in parts])
    corners = joined((part.corners + start for part, start in zip(parts, starts, strict=False)), _NO_NUMBERS)
    offsets = offsets_of(joined((np.diff(part.offsets) for part in parts), _NO_NUMBERS))
    order: Ints | slice = slice(None)
    if np.linalg.slogdet(shape.frame)[0] < 0:  # Outsides must stay outside.
        order = (offsets[:-1] + offsets[1:] - 1)[owners_of(offsets)] - np.arange(len(corners))
    mesh = Mesh(np.empty((0, 3)), np.empty((0, 3), int), uv=np.empty((0, 2)), material=shape.material)
    # Set at once: the checks that users' meshes get would take longer than making this one did.
    mesh.vertices = frozen(joined((part.vertices for part in parts), mesh.vertices))
    mesh.corners, mesh.offsets = frozen(corners[order].astype(np.int32)), frozen(offsets)
    mesh.normals = frozen(
        joined((part.normals for part in parts if part.normals is not None), np.empty((0, 3)))[order]
    )
    mesh.base_colors = frozen(shape.base_colors.take(faces, axis=0))
    mesh.sources, mesh.uv = shape.sources, None
    if shape.material.texture is not None:
        mesh.uv = frozen(joined((part.uv for part in parts), np.empty((0, 2)))[order] * shape.tiles)
    if "precision" in vars(shape):  # It was moved, perhaps by a matrix that is less sure than doubles.
        return mesh.with_precision(np.maximum(mesh.precision, shape.precision[faces]))
    return mesh


def _patches_meshed(shape: BezierPatch, camera: Camera, tolerance: float) -> tuple[Mesh, Ints]:
    """All patches are divided alike, so that those that share an edge share its vertices."""
    control, segments = shape.control_points, shape.segments
    centres = control.mean(axis=(1, 2))
    radii = np.linalg.norm(control - centres[:, None, None], axis=-1).max(axis=(1, 2))
    # Filip, Magedson and Markot, "Surface algorithms using bounds on derivatives" (1986).
    seconds = np.diff(control, 2, 1), np.diff(control, 2, 2), 3 * np.diff(np.diff(control, 1, 1), 1, 2)
    bends = 6 * sum(np.linalg.norm(each, axis=-1).max(axis=(1, 2)) for each in seconds)
    strays = bends / 8 * magnification(camera, centres, radii) * are_in_view(camera, centres, radii)
    steps = min(math.sqrt(strays.max() / tolerance), math.sqrt(_MOST_FACETS / len(control)))
    own, points = shape.divided(max(math.ceil(steps / segments), 1) * segments)
    vertices = own.transformed(shape.frame).vertices
    normals = normalized(points.normals @ np.linalg.inv(shape.frame[:3, :3]))[own.corners]
    facets = Facets(
        vertices, own.corners.astype(np.int64), own.offsets, normals, points.uv[own.corners], points.faces
    )
    return _mesh_of(shape, [facets], points.faces), points.faces
