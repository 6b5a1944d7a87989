"""The lines of true surfaces, in place of those of their facets.

This is for the meshes of B-reps, and for the pins and holes of any mesh that fit each other. A line is drawn
where the true surface has it, but the facets are what hides it. So it has a probe, a copy that stands clear
of the facets beside it, and is visible wherever that is.

Two CAD faces are tangent if they differ by less than half a degree. The joins between the halves of one
cylinder, cone, sphere or torus get no line, and parts that fit show no crossings of their facets.
"""

from functools import cached_property

import numpy as np

from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, joined, maxima_by, normalized, owners_of
from planecut.geometry.conics import Conics
from planecut.geometry.precision import CONTACT
from planecut.geometry.projection import view_vectors
from planecut.scene.camera import Camera
from planecut.scene.plane import Plane, Planes, heights_above
from planecut.vector.edges.curves import KINDS, SPLINE, FeatureLines
from planecut.vector.edges.features import Features
from planecut.vector.edges.features.surfaces import Surfaces, lifted

_EDGE_ON = 1e-5  # The cosine below which a normal in single precision is square to the view.
_CLEARANCE = 1.5  # Of a face's sag.
_FIT_SAGS = 5  # Of a refined wall: its own sag, and that of one which was fine enough as it stood.
_TOUCHING = np.cos(np.radians(4))  # Surfaces whose normals are closer only touch where their facets cross.
_SMOOTH = np.cos(np.radians(20))
_NEAR_OUTLINE = 0.15  # A cosine: within one facet of edge-on.
_GRAZING = 0.02  # The cosine below which a plane runs along an axis.


class SmoothSurfaces:
    """Those of what a section leaves, or of a whole scene.

    Args:
        features: of the whole scene.
        origins: for each face that is left, its number in that.
        has_pins: whether a plain mesh may have parts that fit each other.
    """

    def __init__(
        self, surfaces: Surfaces, features: Features, origins: Indices, planes: Planes, has_pins: bool
    ) -> None:
        self._surfaces, self._features, self._origins, self._planes = surfaces, features, origins, planes
        self._scene, self._folds = surfaces.scene, surfaces.folds
        self.is_smooth: Bools = np.zeros(len(origins), bool)
        """For each face."""
        if surfaces.has_cad or has_pins:
            self.is_smooth = (self._scene.cad_faces >= 0) | (features.fits.margins[self._walls] > 0)

    @cached_property
    def _walls(self) -> Ints:
        """For each face, its cylinder or -1."""
        return self._features.walls.of_faces[self._origins]

    @cached_property
    def _regions(self) -> Ints:
        """For each face, its surface."""
        return self._features.walls.regions[self._origins]

    @cached_property
    def is_within(self) -> Bools:
        """For each fold, whether it is a seam or the edge of a facet."""
        first, second = self._regions[self._folds.faces].T
        on_walls = self._walls[self._folds.faces]
        is_one = np.where(self._surfaces.is_cad, first == second, on_walls[:, 0] == on_walls[:, 1])
        found: Bools = is_one & self.is_smooth[self._folds.faces].all(axis=1) & ~self._folds.is_boundary
        return found

    @cached_property
    def _normals(self) -> Floats:
        """At each corner. Those of faces that are not smooth are the faces' own."""
        scene, walls = self._scene, self._features.walls
        faces = owners_of(scene.offsets)
        normals = np.where(
            (scene.cad_faces >= 0)[faces, None], scene.corner_normals, scene.face_normals[faces]
        )
        round_ = np.flatnonzero((self.is_smooth & (self._walls >= 0))[faces])
        own = self._walls[faces[round_]]
        spokes = normalized(self._spokes(scene.vertices[scene.corners[round_]], own))
        normals[round_] = spokes * np.where(walls.are_holes[own], -1, 1)[:, None]
        return normals

    @cached_property
    def _is_apex(self) -> Bools:
        """For each corner, whether its surface has several normals there. Any contour nearby ends at it."""
        scene = self._scene
        regions = self._regions[owners_of(scene.offsets)]
        keys = regions << 32 | scene.topology.corners
        _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
        differs = dots(self._normals, self._normals[firsts[groups]]) < _SMOOTH
        return np.isin(groups, groups[differs])

    def _spokes(self, points: Floats, numbers: Ints) -> Floats:
        """From the axes of these cylinders to the points."""
        walls = self._features.walls
        offsets, axes = points - walls.sections.centres[numbers], walls.axes[numbers]
        return offsets - dots(offsets, axes)[:, None] * axes

    @cached_property
    def sags(self) -> Floats:
        """For each face, how far the facets of its surface stray from it, if that is smooth."""
        scene = self._scene
        points, normals = scene.triangles, self._normals[scene.triangle_corners]
        heights = np.abs(dots(points - np.roll(points, 1, axis=1), normals - np.roll(normals, 1, axis=1))) / 8
        highest, count = heights.max(axis=1, initial=0), self._features.scene.face_count
        sags = maxima_by(self._regions[scene.triangle_faces], highest, count)[self._regions] * self.is_smooth
        return np.minimum(sags, self._refined_sags)

    @cached_property
    def _refined_sags(self) -> Floats:
        """For each face. A surface that was refined for the view is still coarse outside it."""
        own = (
            np.full(mesh.face_count, np.inf) if mesh.sags is None else mesh.sags
            for mesh in self._scene.meshes
        )
        return joined(own, np.empty(0))

    @cached_property
    def _edges(self) -> tuple[Ints, Floats]:
        """The folds at which a smooth surface ends, and the (n, 2, 3) normals of their wings."""
        chosen = np.flatnonzero(self.is_smooth[self._folds.faces].any(axis=1) & ~self.is_within)
        return chosen, normalized(self._normals[self._surfaces.corners_along(chosen)].sum(axis=1))

    def correct(self, is_silhouette: Bools, is_idle: Bools, camera: Camera, cull: bool) -> None:
        """Change the folds' flags from what the facets say to what the surfaces do."""
        folds, (chosen, normals) = self._folds, self._edges
        toward = -normalized(view_vectors(camera, folds.vertices[folds.ends[chosen]].mean(axis=1)))
        leans = dots(normals, toward[:, None])
        first, second = ((leans > _EDGE_ON).astype(np.int8) - (leans < -_EDGE_ON)).T
        is_silhouette[chosen] = (first != np.where(folds.agree[chosen], second, -second)) | (first == 0)
        is_idle[chosen] = cull & (first < 0) & (second < 0) & ~folds.is_crowded[chosen]
        is_idle |= self.is_within

    def contours(self, camera: Camera) -> FeatureLines:
        """Where the blended normal is square to the view (Hertzmann and Zorin, 2000), on the true surface."""
        scene = self._scene
        triangles = np.flatnonzero(self.sags[scene.triangle_faces] > 0)
        points, normals = scene.triangles[triangles], self._normals[scene.triangle_corners[triangles]]
        views = normalized(view_vectors(camera, points))
        leans = dots(normals, views)
        leans[(np.abs(leans) <= _EDGE_ON) | self._is_apex[scene.triangle_corners[triangles]]] = 0
        is_back = leans > 0
        # A surface that only turns as far as edge-on does so at its edge, which is drawn as it is.
        regions = self._regions[scene.triangle_faces[triangles]]
        has_front = np.isin(regions, regions[(leans < 0).any(axis=1)])
        kept = np.flatnonzero(is_back.any(axis=1) & ~is_back.all(axis=1) & has_front)
        points, normals, leans, is_back = points[kept], normals[kept], leans[kept], is_back[kept]
        faces, rows = scene.triangle_faces[triangles[kept]], np.arange(len(kept))[:, None]

        ends, outward = np.empty((2, len(kept), 2, 3))
        for end, step in enumerate((-1, 1)):
            back = np.argmax(is_back & ~np.roll(is_back, -step, axis=1), axis=1)
            side = np.column_stack([back, (back + step) % 3])
            weights = np.abs(leans[rows, side[:, ::-1]])
            weights /= weights.sum(axis=1, keepdims=True)
            ends[:, end] = self._onto_walls(lifted(points[rows, side], normals[rows, side], weights), faces)
            outward[:, end] = normalized(np.einsum("nk,nki->ni", weights, normals[rows, side]))

        # A sheet has no outside, so there the probe goes to the side on which it bulges.
        across = np.cross(
            scene.face_normals[faces, None], np.roll(points, 1, axis=1) - np.roll(points, -1, axis=1)
        )
        is_hollow = dots(dots(across, views[kept]), leans) < 0
        is_sheet = self._features.are_sheets[self._origins[faces]]
        clearances = _CLEARANCE * self.sags[faces] * np.where(is_sheet & is_hollow, -1, 1)
        curves = FeatureLines.of("silhouette", ends, faces[:, None])
        conics = np.where(self._walls[faces] < 0, SPLINE, -1)
        return curves._replace(probes=ends + clearances[:, None, None] * outward, conics=conics)

    def _onto_walls(self, points: Floats, faces: Indices, plane: Plane | None = None) -> Floats:
        """The points, with those of cylinders moved onto them: straight out, or within a plane."""
        chosen = np.flatnonzero(self._walls[faces] >= 0)
        own = self._walls[faces[chosen]]
        spokes, radii = self._spokes(points[chosen], own), self._features.walls.radii[own]
        ways = normalized(spokes)
        if plane is not None:
            ways = normalized(ways - (ways @ plane.normal)[:, None] * plane.normal)
        across = self._spokes(ways + self._features.walls.sections.centres[own], own)
        along, short = dots(spokes, across), radii**2 - dots(spokes, spokes)
        roots = along + np.sqrt(np.maximum(along**2 + dots(across, across) * short, 0))
        moved = points.copy()
        moved[chosen] += ways * np.divide(short, roots, where=roots > 0.2 * radii, out=0 * short)[:, None]
        return moved

    def conics(self) -> tuple[Conics, Floats]:
        """What `FeatureLines.conics` counts, and the sags: rims, circles round cylinders, and their cuts."""
        rims = self._features.rims
        if not self.is_smooth.any() and not self._planes:
            return rims.conics, rims.sags
        walls = self._features.walls
        cuts = []
        for plane in self._planes:
            slopes = walls.axes @ plane.normal
            shears = walls.axes / np.where(np.abs(slopes) < _GRAZING, 1, slopes)[:, None]
            heights = [
                some @ plane.normal for some in (walls.sections.centres - plane.point, *walls.sections[1:])
            ]
            pairs = zip(walls.sections, heights, strict=True)
            cuts.append(Conics(*(some - high[:, None] * shears for some, high in pairs)).principal())
        columns = zip(rims.conics, walls.sections, *cuts, strict=True)
        return Conics(*map(np.concatenate, columns)), np.append(rims.sags, np.tile(walls.sags, 1 + len(cuts)))

    def on_true_curves(self, curves: FeatureLines, chosen: Ints, camera: Camera) -> FeatureLines:
        """The lines along these folds, with their conics, their probes, and the ends that those allow."""
        folds, features = self._folds, self._features
        faces, is_cut = folds.faces[chosen], curves.kinds == KINDS.index("section")
        if not self._planes:
            conics = features.rims.of_folds[chosen]
        else:
            conics = features.conics_between(self._origins[faces], curves.ends.mean(axis=1))
        if not self.is_smooth.any() and not self._planes:
            return curves._replace(conics=conics)

        walls, count = features.walls, len(features.rims.sags)
        on_walls = self._walls[faces].max(axis=1)
        axes = np.vstack([walls.axes, np.zeros(3)])[on_walls]
        is_smooth, ends = self.is_smooth[faces].any(axis=1), curves.ends
        if self._planes:
            contacts = self._scene.face_precision[faces, CONTACT].max(axis=1, keepdims=True)
            is_on = heights_above(self._planes, ends, contacts) == 0
            vertices, is_round = folds.vertices.copy(), (self.is_smooth & (self._walls >= 0))[faces[:, 0]]
            for number, plane in enumerate(self._planes):
                is_own = is_cut & is_on[..., number].all(axis=1)
                is_oblique = is_own & (conics < 0) & (np.abs(axes @ plane.normal) >= _GRAZING)
                conics = np.where(is_oblique, count + (1 + number) * len(walls.radii) + on_walls, conics)
                # Where two planes meet, a rim stays with the line between their caps.
                rim, sides = np.nonzero((is_own & is_round)[:, None] & (is_on.sum(axis=2) == 1))
                nodes = folds.ends[chosen[rim], sides]
                vertices[nodes] = self._onto_walls(vertices[nodes], faces[rim, 0], plane)
            ends = vertices[folds.ends[chosen]]
        if camera.is_orthographic:  # Seen along its axis, all that is on a cylinder is on one circle.
            is_end_on = np.linalg.norm(np.cross(axes, camera.axes[2]), axis=1) <= _EDGE_ON
            conics = np.where(is_end_on & is_smooth & (on_walls >= 0), count + on_walls, conics)
            ends = self._widened(ends, folds.ends[chosen], np.where(is_smooth, conics, -1), camera)
        is_bent = np.isin(folds.ends[chosen], features.rims.bends[:, 1]).any(axis=1)
        if self._planes:
            is_bent = self.sags[faces].any(axis=1)
        conics[(conics < 0) & is_smooth & is_bent] = SPLINE
        # The rim of a cut lies in the plane of its caps, which no facet crosses.
        probes = curves.ends + self._clearances(chosen, camera) * ~is_cut[:, None, None]
        return curves._replace(ends=ends, probes=probes, conics=conics)

    def _widened(self, ends: Floats, nodes: Indices, numbers: Ints, camera: Camera) -> Floats:
        """A conic that is seen edge-on reaches past its vertices. The nearest goes to where it turns."""
        table, view = self.conics()[0], camera.axes[2]
        normals = normalized(np.cross(table.firsts, table.seconds))
        rows = np.flatnonzero(np.append(np.abs(normals @ view) <= _EDGE_ON, False)[numbers.clip(-1)])
        conics, across = table.take(numbers[rows]), np.cross(normals[numbers[rows]], view)
        turns = np.exp(1j * np.arctan2(dots(conics.seconds, across), dots(conics.firsts, across)))
        starts, stops = (conics.phases_of(ends[rows, end]) / turns for end in (0, 1))
        turning = np.flatnonzero(starts.imag * stops.imag < 0)
        if not len(turning):
            return ends
        keys = numbers[rows, None] << 32 | nodes[rows]
        moving = keys[turning, (np.abs(stops.imag) < np.abs(starts.imag))[turning].astype(np.int64)]
        targets = conics.points_at(turns * np.sign(starts.real))[turning]
        order = np.argsort(moving)
        found, sides = np.nonzero(np.isin(keys, moving))
        ends = ends.copy()
        ends[rows[found], sides] = targets[order[np.searchsorted(moving[order], keys[found, sides])]]
        return ends

    def _clearances(self, chosen: Ints, camera: Camera) -> Floats:
        """(n, 1, 3) shifts for probes. That of a hole with a pin in it goes into the face beside it."""
        folds, scene, features = self._folds, self._scene, self._features
        shifts, middles = np.zeros((len(chosen), 3)), folds.vertices[folds.ends[chosen]].mean(axis=1)
        # A tangent edge at the outline stands clear as a contour does.
        edges, wings = self._edges
        rows = np.flatnonzero(np.isin(chosen, edges))
        first, second = wings[np.searchsorted(edges, chosen[rows])].transpose(1, 0, 2)
        is_outline = np.abs(dots(first, normalized(view_vectors(camera, middles[rows])))) < _NEAR_OUTLINE
        is_outline &= (dots(first, second) >= _TOUCHING) & ~folds.is_boundary[chosen[rows]]
        is_outline &= ~features.are_sheets[self._origins[folds.faces[chosen[rows], 0]]]
        sags = self.sags[folds.faces[chosen[rows]]].max(axis=1) * is_outline
        shifts[rows] = _CLEARANCE * sags[:, None] * first
        for wall, other in ((0, 1), (1, 0)):
            margins = features.fits.margins_at(
                features.walls, self._walls[folds.faces[chosen, wall]], middles
            )
            margins = np.minimum(margins, _FIT_SAGS * self._refined_sags[folds.faces[chosen, wall]])
            normals = scene.face_normals[folds.faces[chosen, other]]
            rows = np.flatnonzero((margins > 0) & (dots(normals, view_vectors(camera, middles)) < -_EDGE_ON))
            inward = scene.triangles[folds.wings[chosen[rows], other]].mean(axis=1) - middles[rows]
            along = self._surfaces.ways_of(chosen[rows])
            inward = normalized(inward - dots(inward, along)[:, None] * along)
            shifts[rows] = _CLEARANCE * margins[rows, None] * (inward + normals[rows] / 4)
        return shifts[:, None] * ~folds.is_boundary[chosen, None, None]

    def are_contacts(self, ends: Floats, triangles: Indices) -> Bools:
        """Which crossings of (n, 2) triangles come only of their being flat."""
        scene, features = self._scene, self._features
        faces, middles = scene.triangle_faces[triangles], ends.mean(axis=1)
        margins = [features.fits.margins_at(features.walls, own, middles) for own in self._walls[faces].T]
        is_cad = (scene.cad_faces[faces] >= 0).all(axis=1)
        found: Bools = is_cad & (scene.face_meshes[faces[:, 0]] == scene.face_meshes[faces[:, 1]])
        spokes = scene.triangles[triangles] - middles[:, None, None]
        weights = np.linalg.norm(np.cross(np.roll(spokes, 1, axis=2), np.roll(spokes, 2, axis=2)), axis=3)
        normals = normalized(
            np.einsum("ntk,ntki->nti", weights, self._normals[scene.triangle_corners[triangles]])
        )
        is_touching = (np.abs(dots(normals[:, 0], normals[:, 1])) >= _TOUCHING) & self.sags[faces].any(axis=1)
        found |= (is_cad & is_touching) | (np.maximum(*margins) > 0)
        return found
