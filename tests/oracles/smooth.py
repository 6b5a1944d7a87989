"""Smooth light by ray casts. Of planecut this takes the normals at corners, and the lights."""

import numpy as np
from scipy.ndimage import binary_dilation

from oracles.pictures import _blend, _lit, _unit, on_white, rasterize
from oracles.rays import RayOracle, pixel_centres
from planecut.scene.shading import studio_lights
from planecut.scene.smoothing import corner_normals


def smooth_picture(scene, camera):
    """(height, width, 3) on white, by one ray a pixel; and the pixels away from contours and creases."""
    pixels, lights = pixel_centres(camera.size), scene.lights or studio_lights(camera)
    hits = RayOracle(scene, camera).all_hits(pixels)
    if (scene.face_colors[:, 3] == 1).all():
        hits = hits._make(column[np.diff(hits.rays, prepend=-1) > 0] for column in hits)
    origins, directions = camera.rays(pixels[hits.rays])
    points, sight = origins + hits.depths[:, None] * directions, _unit(directions)
    corners = scene.triangles[hits.triangles]
    flat = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    flat = _unit(flat) * -np.sign(_dots(flat, sight))
    spokes = corners - points[:, None]
    weights = _dots(np.cross(spokes[:, [1, 2, 0]], spokes[:, [2, 0, 1]]), flat[:, None])
    own = corner_normals(scene)[scene.triangle_corners[hits.triangles]]
    normals = _unit((own * weights / weights.sum(axis=1, keepdims=True)).sum(axis=1))
    normals *= np.sign(_dots(own.sum(axis=1), flat))

    colors = _lit(scene.face_colors[hits.faces], points, normals, lights, not scene.lights)
    meshes = scene.face_meshes[hits.faces]
    finish = np.array([(mesh.material.specular, mesh.material.shininess) for mesh in scene.meshes])[meshes]
    for light in lights:
        toward = light.direction if light.position is None else _unit(light.position - points)
        cosines = _dots(normals, toward)
        aligned = _dots(2 * cosines * normals - toward, -sight).clip(0) * (cosines > 0)
        colors[:, :3] += finish[:, :1] * aligned ** finish[:, 1:] * light.color * light.intensity
    colors[:, :3] = colors[:, :3].clip(0, 1) * colors[:, 3:]
    shape = camera.size[::-1]
    picture = on_white(_blend(hits, colors, len(pixels))).reshape(*shape, 3)

    # Summed over a ray's hits, these jump wherever one of its surfaces ends or folds.
    ahead = 1 if camera.is_orthographic else hits.depths
    depths = (hits.depths if camera.is_orthographic else np.log(ahead)) * camera.focal_length
    marks = np.column_stack([(1 + meshes) ** 2, depths / 12, normals / 0.25])
    sums = np.stack([np.bincount(hits.rays, mark, len(pixels)).reshape(shape) for mark in marks.T])
    jumps = sum(np.abs(np.diff(sums, axis=axis, prepend=0)).max(axis=0) >= 1 for axis in (1, 2))
    return picture, (sums[0] > 0) & ~binary_dilation(jumps, np.ones((5, 5)))


def errors(path, truth, away):
    """Of a saved file, in steps of 1/255: each chosen pixel's worst channel."""
    return 255 * np.abs(on_white(rasterize(path, away.shape[::-1])) - truth).max(axis=2)[away]


def _dots(first, second):
    return (first * second).sum(axis=-1, keepdims=True)
