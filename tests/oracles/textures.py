"""True pictures of textured scenes: rays, barycentric uv, and SciPy's bilinear lookup.

Colours are premultiplied RGBA in 0..1.
"""

import numpy as np
from scipy.ndimage import map_coordinates, maximum_filter, minimum_filter

from oracles.pictures import _blend, _lit, _unit, on_white
from oracles.rays import RayOracle, pixel_centres
from planecut.scene.shading import studio_lights

_PADDING = {"repeat": "grid-wrap", "clamp": "nearest", "mirror": "reflect"}


def textured_picture(scene, camera, *, samples=3, shaded=True, nearest=False):
    """(height, width, 4). Light follows a mesh's own normals, or else each face's."""
    oracle, centres = RayOracle(scene, camera), pixel_centres(camera.size)
    total = np.zeros((len(centres), 4))
    for cell in np.ndindex(samples, samples):
        points = centres + (np.add(cell, (0.501, 0.498)) / samples - 0.5)
        hits = oracle.all_hits(points)
        colors = _colors_at(scene, camera, points, hits, shaded, nearest)
        colors[:, :3] *= colors[:, 3:]
        total += _blend(hits, colors, len(points))
    return (total / samples**2).reshape(*camera.size[::-1], 4)


def errors_inside(drawn, truth, scene, camera):
    """Of 255, on white: each channel of the pixels that are on a surface, and not beside a contour."""
    depths = RayOracle(scene, camera).first(pixel_centres(camera.size))[1].reshape(camera.size[::-1])
    inside = maximum_filter(depths, 3) < 1.05 * minimum_filter(depths, 3)
    return 255 * np.abs(on_white(drawn) - on_white(truth))[inside]


def _colors_at(scene, camera, points, hits, shaded, nearest):
    origins, directions = camera.rays(points[hits.rays])
    places = origins + hits.depths[:, None] * directions
    spokes = scene.triangles[hits.triangles] - places[:, None]
    areas = np.linalg.norm(np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), axis=2)
    weights, corners = areas / areas.sum(axis=1, keepdims=True), scene.triangle_corners[hits.triangles]

    def blend(values, chosen=slice(None), first=0):
        return np.einsum("nk,nkd->nd", weights[chosen], values[corners[chosen] - first])

    colors, first = np.empty((len(places), 4)), 0
    for number, mesh in enumerate(scene.meshes):
        own, material = np.flatnonzero(scene.face_meshes[hits.faces] == number), mesh.material
        if mesh.corner_colors is None:
            tints = mesh.base_colors[hits.faces[own] - first]
        else:
            tints = blend(mesh.corner_colors, own, scene.offsets[first])
        if material.texture is not None:
            tints = tints * _texels(material, blend(scene.corner_uv, own), nearest)
        if material.alpha_mode != "blend":
            tints[:, 3] = material.alpha_mode == "opaque" or tints[:, 3] >= material.alpha_cutoff
        if material.single_sided:
            tints[:, 3] *= (scene.face_normals[hits.faces[own]] * directions[own]).sum(axis=1) < 0
        colors[own], first = tints, first + mesh.face_count
    if not shaded:
        return colors
    sides = -np.sign((scene.face_normals[hits.faces] * directions).sum(axis=1, keepdims=True))
    normals = _unit(blend(scene.corner_normals)) * sides
    return _lit(colors, places, normals, scene.lights or studio_lights(camera), not scene.lights)


def _texels(material, uv, nearest):
    texture = material.texture
    assert texture.wrap[0] == texture.wrap[1], "SciPy takes one way of wrapping"
    image = texture.pixels / np.float32(255)
    if material.alpha_mode == "opaque":
        image[..., 3] = 1
    image[..., :3] *= image[..., 3:]
    at = [(1 - uv[:, 1]) * image.shape[0] - 0.5, uv[:, 0] * image.shape[1] - 0.5]
    options = {"order": 0 if nearest else 1, "mode": _PADDING[texture.wrap[0]]}
    found = np.column_stack([map_coordinates(image[..., channel], at, **options) for channel in range(4)])
    found[:, :3] /= np.maximum(found[:, 3:], 1e-9)
    return found
