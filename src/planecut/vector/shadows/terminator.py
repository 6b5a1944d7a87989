"""Where a curved surface turns from a light, its facets would shadow each other in a saw-toothed line."""

import numpy as np

from planecut.base.arrays import Floats, dots, normalized
from planecut.scene.lights import Light
from planecut.vector.shadows.receivers import Receivers

_FACETS = 4  # That a grazing ray may pass under before it leaves the surface that they stand for.


def terminator_leads(receivers: Receivers, light: Light, corner_normals: Floats) -> Floats:
    """For all the scene's triangles: how far toward the light to ask whether a point is in shadow.

    That is 0 except on curved triangles that the light grazes, where it is past their own neighbours.
    """
    scene, triangles = receivers.scene, receivers.triangles
    corners, flat = scene.triangles[triangles], receivers.normals[triangles]
    normals = normalized(corner_normals[scene.triangle_corners[triangles]])
    normals *= np.where(dots(normals.sum(axis=1), flat) < 0, -1, 1)[:, None, None]
    centres = corners.mean(axis=1)
    toward = light.toward(centres)
    cosines, own = dots(normals, toward[:, None]), dots(flat, toward)
    grazed = (cosines.max(axis=1) > 0) & (own < 2 * np.abs(cosines - own[:, None]).max(axis=1))

    corners, flat, toward = corners[grazed], flat[grazed], toward[grazed]
    sides = corners[:, 1:] - corners[:, :1]
    widths = np.ptp(dots(corners - corners[:, :1], np.cross(flat, toward)[:, None]), axis=1)
    areas = np.abs(dots(np.cross(sides[:, 0], sides[:, 1]), flat))
    chords = np.divide(areas, widths, out=np.zeros_like(areas), where=widths > 0)
    reach = np.inf if light.position is None else np.linalg.norm(light.position - centres[grazed], axis=1) / 2
    leads = np.zeros(len(scene.triangles))
    leads[triangles[grazed]] = np.minimum(_FACETS * chords, reach)
    return leads
