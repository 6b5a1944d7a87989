"""Wide edges as VTK draws them: a band inside each face, so that they end where the surface does."""

import numpy as np

from planecut.base.arrays import Floats, normalized, offsets_of, owners_of, successors_of, take_runs
from planecut.base.pens import Pen
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.projection import divisors_of
from planecut.importers.vtk.arrays import CellRuns
from planecut.importers.vtk.materials import UNLIT
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.mesh import Mesh
from planecut.visibility.occluders import nearer

_MOST_CORNERS = 200_000  # Of the bands. Among more, strokes look the same.
_LIFT = 0.05  # Pixels.


def edge_bands(points: Floats, polygons: CellRuns, pen: Pen, view: RendererView) -> Mesh | None:
    """None where strokes serve better: on many faces, or on any that is concave or reaches behind the eye."""
    corners, offsets = points[polygons.corners], polygons.offsets
    positions = view.project(corners)
    if (polygons.sizes**2).sum() > _MOST_CORNERS or (positions[:, 2] <= 0).any():
        return None
    # Each side gets a copy of its face, which is cut off at half the width from that side.
    following, faces = successors_of(offsets), owners_of(offsets)
    copied, runs = take_runs(offsets, faces)
    # VTK draws a quad as two triangles, and keeps each side's band within its own.
    steps, sizes = np.arange(len(faces)) - offsets[faces], polygons.sizes[faces]
    beyond = np.where(sizes == 4, offsets[faces] + np.where(steps < 2, 3, 1), -1)
    copied, runs = copied[copied != beyond[owners_of(runs)]], offsets_of(sizes - (sizes == 4))
    sides, ways = owners_of(runs), normalized((positions[following] - positions) * (1, 1, 0))
    distances = np.cross(ways[sides], positions[copied] - positions[sides])[:, 2]
    low, high = (ufunc.reduceat(distances, runs[:-1]) for ufunc in (np.minimum, np.maximum))
    if (np.minimum(-low, high) > pen.width / 4).any():
        return None
    heights = (pen.width / 2 - np.abs(distances)) * divisors_of(view.camera, corners[copied])
    bands = clip_polygons(runs, np.where(ways[sides].any(axis=1), heights, -1))
    # A warped face may stand before its bands by as much as it leaves the plane of its first three corners.
    first, second, third = (corners[offsets[:-1] + step] for step in range(3))
    warps = np.abs(
        ((corners - first[faces]) * normalized(np.cross(second - first, third - first))[faces]).sum(axis=1)
    )
    lifts = 2 * np.maximum.reduceat(warps, offsets[:-1])[faces[bands.sources]][owners_of(bands.offsets)]
    rims = bands.corners.of(corners[copied])
    rims = nearer(view.camera, rims, lifts + _LIFT * view.pixel_sizes(rims))
    return Mesh(
        rims, np.arange(len(rims)), pen.color, offsets=bands.offsets, normals=0 * rims, material=UNLIT
    )
