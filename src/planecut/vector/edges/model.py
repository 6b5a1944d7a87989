"""A scene made ready for line drawing: all that does not depend on the view is found once."""

from collections.abc import Collection
from functools import cached_property

import numpy as np

from planecut import limits
from planecut._core import lines
from planecut.base.arrays import Bools, Floats, Indices, Ints, as_direction, dots, steps_of
from planecut.base.jobs import thread_count
from planecut.errors import LimitError
from planecut.geometry.dashes import check_stroke_count
from planecut.geometry.isolines import level_segments
from planecut.geometry.precision import CONTACT
from planecut.geometry.projection import view_vectors
from planecut.geometry.topology import components
from planecut.options.settings import Settings
from planecut.scene.camera import Camera, planes_of
from planecut.scene.lines import segments_of
from planecut.scene.plane import Planes, check_reach, heights_above, spared
from planecut.scene.scene import Scene
from planecut.scene.section import cut
from planecut.scene.sides import has_single_sided, turned_away
from planecut.vector.edges.creases import creases_of
from planecut.vector.edges.curves import KINDS, FeatureLines
from planecut.vector.edges.features import features_of
from planecut.vector.edges.features.surfaces import Surfaces
from planecut.vector.edges.folds import Folds
from planecut.vector.edges.joints import NO_JOINTS, Joints, contacts_of, joints_of, outward_signs
from planecut.vector.edges.smooth import SmoothSurfaces

CUT_JOINTS = "cut joint"
"""Among the kinds that are asked for, in place of "part": only where two parts meet in a section."""

_LEAST_RIM = 20  # Degrees. A blunter fold lies within a surface, and ends no solid.


class EdgeModel:
    """The curves in space that are worth a line.

    Attributes:
        original: the scene as given.
        scene: what there is to see: with a section, what that leaves, and the caps.
        body: the same without the caps.
    """

    def __init__(self, scene: Scene, settings: Settings, planes: Planes) -> None:
        self.original, self._settings, self._planes = scene, settings, planes
        self._threads = thread_count(settings["threads"])
        check_reach(scene, planes)
        self.section = cut(scene, planes) if planes else None
        self.scene, self.body = (self.section.capped, self.section.body) if self.section else (scene, scene)

    @classmethod
    def seen_by(cls, camera: Camera, scene: Scene, settings: Settings) -> "EdgeModel":
        if settings["style"] == "wireframe" and settings["crease"] is None:
            settings = {**settings, "crease": 0}
        return cls(scene, settings, planes_of(settings["section"], scene, camera))

    def curves(self, camera: Camera, kinds: Collection[str] = KINDS, cull: bool = False) -> FeatureLines:
        """The edges, and last of all the scene's own lines."""
        found = [self._edges(camera, kinds, cull)]
        if "silhouette" in kinds and self.smooth.is_smooth.any():
            found[0] = FeatureLines.joining([found[0], self.smooth.contours(camera)])
        if "intersection" in kinds:
            curves, joints = self._intersections, self._intersection_joints
            joints = joints.seen_by(camera, curves.ends[joints.edges])
            between = "part" if "part" in kinds else None
            found.append(joints.applied(curves, np.arange(len(curves.kinds)), None, between))
        if "slice" in kinds and self._settings["slices"]:
            found.append(self._slices)
        if cull:
            found[1:] = [self._facing(curves, camera) for curves in found[1:]]
        if "section" in kinds and self.section and len(self.section.valleys):
            # Lines lie on faces of the body, and any of the same part tells whose these are.
            faces = np.full((len(self.body.part_names), 2), -1)
            faces[self.body.face_parts, 0] = np.arange(self.body.face_count)
            found.append(FeatureLines.of("section", self.section.valleys, faces[self.section.valley_parts]))
        if "line" in kinds:
            found.append(self._lines)
        return FeatureLines.joining(found)

    def are_turned_away(self, curves: FeatureLines, camera: Camera) -> Bools:
        """Which curves lie on single-sided faces seen from behind. Only a solid's hidden lines may."""
        if not has_single_sided(self.body):
            return np.zeros(len(curves.kinds), bool)
        away, has_face = turned_away(self.body, camera), curves.faces >= 0
        first, second = np.append(away, False)[curves.faces].T
        is_crowded = np.isin(curves.sources, self._folds.sides[self._folds.is_crowded])
        on_both = first & (second | ~has_face[:, 1]) & ~is_crowded
        if self._planes:  # The rim of a cut belongs to its cap too.
            on_both &= ~self._lie_in_cut(curves.ends, curves.faces)
        found: Bools = np.where(curves.kinds == KINDS.index("intersection"), first | second, on_both)
        return found

    def precision_of(self, faces: Indices) -> Floats:
        """Of curves that lie on these (n, 2) faces, where the second may be -1."""
        known, (first, second) = self._folds.face_precision, faces.T
        rows: Floats = np.maximum(
            known.take(first, axis=0), known.take(np.where(second < 0, first, second), axis=0)
        )
        return rows

    def _lie_in_cut(self, ends: Floats, faces: Indices) -> Bools:
        """Whether each segment lies in one plane and beyond the rest, within its faces' precision."""
        contacts = np.append(self.body.face_precision[:, CONTACT], 0)[faces].max(axis=1, keepdims=True)
        heights = heights_above(self._planes, ends, contacts)
        lie_in = (heights.max(axis=1).min(axis=1) == 0) & (heights.min(axis=(1, 2)) == 0)
        return np.asarray(lie_in & ~np.append(spared(self.body, self._planes), True)[faces].all(axis=1))

    @cached_property
    def _folds(self) -> Folds:
        return Folds(self.body) if self.section else features_of(self.original).folds

    @cached_property
    def _surfaces(self) -> Surfaces:
        return Surfaces(self.body, self._folds) if self.section else features_of(self.original).surfaces

    @cached_property
    def smooth(self) -> SmoothSurfaces:
        origins = self.section.faces if self.section else np.arange(self.body.face_count, dtype=np.int32)
        has_pins = self._settings["crease"] is None and self._has_joints
        return SmoothSurfaces(self._surfaces, features_of(self.original), origins, self._planes, has_pins)

    @cached_property
    def _tangents(self) -> Bools:
        found = np.zeros(len(self._folds.ends), bool)
        if self._surfaces.has_cad and not self._settings["crease"]:
            edges = np.flatnonzero(self._surfaces.is_cad & ~self.smooth.is_within)
            found[edges] = self._surfaces.are_tangent(edges)
        return found

    @cached_property
    def _creases(self) -> Bools:
        """A B-rep has all its edges, unless a least angle is asked for."""
        surfaces, least = self._surfaces, self._settings["crease"]
        if least:
            return creases_of(self._folds, least)
        of_cad = surfaces.is_cad & ~self._tangents
        if surfaces.is_cad.all():
            return of_cad
        plain = creases_of(self._folds, least) | surfaces.is_shallow_edge
        return np.where(surfaces.is_cad, of_cad, plain)

    def _edges(self, camera: Camera, kinds: Collection[str], cull: bool) -> FeatureLines:
        folds = self._folds
        is_silhouette, is_idle = folds.outlines(folds.facings(camera), cull)
        if self.smooth.is_smooth.any():
            self.smooth.correct(is_silhouette, is_idle, camera, cull)
        if has_single_sided(self.body):  # What is drawn ends here, even where the surface is flat.
            first, second = turned_away(self.body, camera)[folds.faces].T
            is_silhouette |= (first != second) & ~folds.is_crowded
        tests = {"boundary": folds.is_boundary, "silhouette": is_silhouette, "part": folds.joins_parts}
        tests["tangent"] = self._tangents
        if "crease" in kinds:
            tests["crease"] = self._creases
        if self._planes:
            tests["section"] = self._lie_in_cut(folds.vertices[folds.ends], folds.faces)
            is_idle &= ~tests["section"]
        found = np.full(len(is_idle), -1)
        for number, kind in reversed(list(enumerate(KINDS))):
            if kind in kinds and kind in tests:
                found[tests[kind]] = number
        chosen = np.flatnonzero((found >= 0) & ~is_idle)
        faces = folds.faces.take(chosen, axis=0)
        faces[folds.is_boundary[chosen], 1] = -1
        ends = folds.vertices.take(folds.ends.take(chosen, axis=0), axis=0)
        curves = FeatureLines.of("crease", ends, faces, folds.sides[chosen])._replace(kinds=found[chosen])
        if not len(chosen):
            return curves
        curves = self.smooth.on_true_curves(curves, chosen, camera)
        joints = self._fold_joints.seen_by(camera, folds.vertices[folds.ends[self._fold_joints.edges]])
        within = "crease" if self._settings["crease"] == 0 and "crease" in kinds else None
        return joints.applied(curves, chosen, within, "part" if {"part", CUT_JOINTS} & set(kinds) else within)

    @cached_property
    def _has_joints(self) -> bool:
        """Whether there may be any: a single shell has no other to stand flush with."""
        if len(self.original.meshes) == 1 and self._surfaces.has_cad:
            return False
        topology = self.original.topology
        pairs = topology.edge_faces
        shells = components(self.original.face_count, pairs[pairs[:, 1] >= 0])[pairs[:, 0]]
        return bool((topology.face_counts > 2).any() or (shells != shells[:1]).any())

    @cached_property
    def _fold_joints(self) -> Joints:
        folds = self._folds
        if not self._has_joints:
            return NO_JOINTS
        rims = np.flatnonzero(folds.is_boundary | folds.is_crowded | (folds.angles >= _LEAST_RIM))
        rims = rims[(self.body.face_colors[folds.faces[rims], 3] > 0).any(axis=1)]
        joints = self._joints_of(folds.vertices[folds.ends[rims]], folds.wings[rims])
        return joints._replace(edges=rims[joints.edges])

    @cached_property
    def _intersection_joints(self) -> Joints:
        curves = self._intersections
        if not self._has_joints:
            return NO_JOINTS
        return self._joints_of(curves.ends, np.searchsorted(self.body.triangle_faces, curves.faces))

    def _joints_of(self, ends: Floats, triangles: Ints) -> Joints:
        if not len(ends):
            return NO_JOINTS
        contacts = contacts_of(self.body.vertices[self.body.triangle_vertices[triangles]])
        return joints_of(self.scene, ends, contacts, self.body.face_count, lambda: self._signs, self._threads)

    @cached_property
    def _signs(self) -> Floats:
        """Which way is out of each face. A cap looks at the side that was taken away."""
        signs = outward_signs(self.original)
        if self.section is None:
            return signs
        normals = np.array([plane.normal for plane in self._planes])[self.section.cap_planes]
        caps = dots(self.scene.face_normals[self.body.face_count :], normals)
        return np.concatenate([signs[self.section.faces], np.sign(caps)])

    @cached_property
    def _intersections(self) -> FeatureLines:
        scene, most = self.body, limits.MAX_CUT_PIECES
        if len(scene.meshes) == 1 and self._surfaces.has_cad:  # A solid's faces only meet.
            return FeatureLines.joining([])
        topology = scene.topology
        triangles = topology.corners[scene.triangle_corners]
        try:
            ends, pairs = lines.crossings(
                topology.vertices, triangles, scene.triangle_precision, most, self._threads
            )
        except LimitError:
            raise LimitError(
                f"faces cross each other more than {most:,} times (planecut.limits.MAX_CUT_PIECES)"
            ) from None
        ends = ends.reshape(-1, 2, 3)
        if self.smooth.is_smooth.any():
            are_real = ~self.smooth.are_contacts(ends, pairs)
            ends, pairs = ends[are_real], pairs[are_real]
        faces = np.sort(scene.triangle_faces[pairs], axis=1)
        return FeatureLines.of("intersection", ends, faces)

    @cached_property
    def _slices(self) -> FeatureLines:
        """Levels lie in the middles of equal slabs, so that none just grazes the top or the bottom."""
        scene, given = self.body, self._settings["slice_axis"]
        axis = scene.up if given is None else as_direction(given, "slice_axis")
        reach = self.original.vertices[self.original.corners] @ axis
        contacts = scene.vertex_contacts
        if not len(reach) or np.ptp(reach) <= contacts.max(initial=0):
            return FeatureLines.joining([])
        step = np.ptp(reach) / (self._settings["slices"] or 1)
        levels: Floats = (scene.vertices @ axis - reach.min()) / step - 0.5
        # A flat face at just the height of a level must not flicker above and below it.
        levels = np.where(np.abs(levels - levels.round()) * step <= contacts, levels.round(), levels)
        heights = levels[scene.triangle_vertices]
        firsts = np.floor(heights.min(axis=1)) + 1
        counts = np.floor(heights.max(axis=1)) + 1 - firsts
        check_stroke_count(counts.sum(), "slices")
        triangles, steps = steps_of(counts.astype(np.int64))
        numbers = firsts[triangles] + steps
        corners = scene.vertices[scene.triangle_vertices[triangles]]
        faces = np.column_stack([scene.triangle_faces[triangles], np.full(len(triangles), -1)])
        return FeatureLines.of("slice", level_segments(corners, heights[triangles] - numbers[:, None]), faces)

    @cached_property
    def _lines(self) -> FeatureLines:
        ends, polylines = segments_of(self.body.lines)
        return FeatureLines.of("line", ends, sources=polylines)

    def _facing(self, curves: FeatureLines, camera: Camera) -> FeatureLines:
        """The curves whose faces are all seen from the front."""
        toward = -view_vectors(camera, curves.ends[:, :1])
        leans = (self.body.face_normals[curves.faces] * toward).sum(axis=2)
        return curves.take(np.flatnonzero(((leans > 0) | (curves.faces < 0)).all(axis=1)))
