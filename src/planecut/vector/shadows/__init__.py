"""Exact shadows: the camera's visible rings, cut wherever the light on them changes.

Three things change a light across a face: opaque faces, translucent ones, and a lamp's falloff. A caster for
each gives its edges on each triangle, and says how much it lets pass at a point. Most faces have no such
edge, and one point decides them. The rest are cut along the edges in the picture, and a point decides each
cell.

Shadows and gaps of light under about 0.002 px wide are left out. With flat shading, a warped face has no
bands of falloff, and is lit as at its centre. The view from a light counts against `limits.MAX_CUT_PIECES`,
and a shadow volume against `limits.MAX_BSP_CUTS`.
"""

from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints
from planecut.errors import check_choice
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of
from planecut.vector.shadows.casters import METHODS, ShadowCaster, caster_of
from planecut.vector.shadows.falloff import Falloff
from planecut.vector.shadows.glass import Glass
from planecut.vector.shadows.overlay import ShadowCells
from planecut.vector.shadows.receivers import Receivers
from planecut.vector.shadows.terminator import terminator_leads
from planecut.visibility.kernel import Rings


class LitRings(NamedTuple):
    rings: Rings
    fractions: Floats
    """(rings, lights): what multiplies each of `lights_of(scene, camera)`, as at the face's centre."""


class Beam:
    """One light on its way to what the camera sees."""

    def __init__(
        self, receivers: Receivers, light: Light, method: str | None, normals: Floats | None, *, shadows: bool
    ) -> None:
        self._light, self._facing = light, receivers.face_light(light)
        self._leads = np.zeros(len(self._facing))
        self.casters: list[ShadowCaster] = []
        casts = shadows and light.casts_shadow
        # With smooth normals, the light itself fades where the surface turns away.
        self._fractions = self._facing.astype(np.float64) if normals is None else np.ones(len(self._facing))
        if not self._facing.any():
            return
        if casts:
            if (receivers.alphas >= 1).any():
                self.casters.append(caster_of(receivers, light, method))
            if ((receivers.alphas > 0) & (receivers.alphas < 1)).any():
                self.casters.append(Glass(receivers, light))
            if normals is not None:
                self._leads = terminator_leads(receivers, light, normals)
        if light.position is not None and normals is None:
            self.casters.append(Falloff(receivers, light))

    def fractions_at(self, points: Floats, triangles: Ints) -> Floats:
        fractions, leads = self._fractions[triangles], self._leads[triangles]
        if leads.any():
            points = points + self._light.toward(points) * leads[:, None]
        for caster in self.casters:
            lit = np.flatnonzero(fractions * (self._facing[triangles] | (leads > 0)))
            fractions[lit] *= caster.passing(points[lit], triangles[lit])
        return fractions


def lit_rings(
    scene: Scene,
    camera: Camera,
    rings: Rings,
    *,
    shadows: bool = True,
    cull: bool = False,
    method: str | None = None,
    normals: Floats | None = None,
    threads: int | None = None,
) -> LitRings:
    """Cut the kernel's rings along the edges of shadows, and of the bands of lamps' light.

    Args:
        shadows: whether faces cast them.
        cull: whether `rings` were found with culling. A face that is culled still casts its shadow.
        method: "kernel" looks from each light, and "volume" builds its shadow-volume BSP. By default the
            first, which is faster, wherever its grid is fine enough for this picture.
        normals: at the scene's corners, for light that is worked out at each point. Lamps then get no bands,
            and a face that is turned from a light keeps its share of it.
    """
    if method is not None:
        check_choice("shadow method", method, METHODS)
    lights = lights_of(scene, camera)
    if not len(rings.faces):
        return LitRings(rings, np.empty((0, len(lights))))
    receivers = Receivers(scene, camera, rings, cull=cull, threads=threads)
    beams = [Beam(receivers, light, method, normals, shadows=shadows) for light in lights]
    of_faces, is_mixed, edges, edge_faces = _judge_faces(receivers, beams)
    to_cut = np.flatnonzero(is_mixed[rings.faces])
    if not len(to_cut):
        return LitRings(rings, of_faces[rings.faces])

    overlay = ShadowCells(rings.take(to_cut), camera, edges, edge_faces, threads)
    points, triangles = receivers.under(overlay.centres, overlay.faces)
    of_cells = np.column_stack([beam.fractions_at(points, triangles) for beam in beams])
    cut, of_cut = overlay.merged(of_cells)
    kept = rings.take(np.flatnonzero(~is_mixed[rings.faces]))
    return LitRings(Rings.joining([kept, cut]), np.concatenate([of_faces[kept.faces], of_cut]))


def _judge_faces(receivers: Receivers, beams: list[Beam]) -> tuple[Floats, Bools, Floats, Ints]:
    """Each face's share of each light, whether that varies over it, and the edges to cut each along."""
    scene, triangles = receivers.scene, receivers.triangles
    faces, centres = scene.triangle_faces[triangles], scene.triangles[triangles].mean(axis=1)
    fractions = np.column_stack([beam.fractions_at(centres, triangles) for beam in beams])
    of_faces = np.zeros((scene.face_count, len(beams)))
    of_faces[faces] = fractions
    # A face's triangles may differ with no edge inside any of them: the boundary runs between them.
    is_mixed = np.zeros(scene.face_count, bool)
    is_mixed[faces[(fractions != of_faces[faces]).any(axis=1)]] = True
    found = [caster.edges() for beam in beams for caster in beam.casters]
    for _, under in found:
        is_mixed[scene.triangle_faces[under]] = True
    edges, owners = map(np.concatenate, zip(*found, receivers.seams(is_mixed), strict=True))
    return of_faces, is_mixed, edges, scene.triangle_faces[owners].astype(np.int64)
