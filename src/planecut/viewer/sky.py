"""A level's panorama, shown through its sky faces: it turns with the view, but never comes nearer."""

import math

import numpy as np

from planecut.base.arrays import Bytes
from planecut.base.colors import to_bytes
from planecut.levels.level import Level
from planecut.scene.camera import Camera

_TEXELS_AROUND = 1024
_HORIZON = 100 / 128  # The share of the panorama's rows that lie above it.
_TOP = math.radians(45)  # Where the panorama ends. Past either end, it is mirrored.
_STRIDE = 8  # Pixels between the probes that find the rows with any sky.


def paint_sky(rgba: Bytes, level: Level, camera: Camera) -> None:
    """Replace the sky's plain colour in an unlit frame."""
    plain = next((mesh.colors[0] for mesh in level.meshes if mesh.name == "sky" and mesh.face_count), None)
    if level.sky is None or plain is None or camera.is_orthographic:
        return
    key = to_bytes(plain).view(np.uint32)
    frame = rgba.view(np.uint32)[..., 0]
    found = np.flatnonzero((frame[:, ::_STRIDE] == key).any(axis=1))
    if not len(found):
        return
    first, last = max(found[0] - 4 * _STRIDE, 0), min(found[-1] + 4 * _STRIDE, len(frame))
    texels = level.sky.pixels.view(np.uint32)[..., 0]
    (width, height), (right, _, ahead) = camera.size, camera.axes
    bearings = math.atan2(right[1], right[0]) - np.arctan(
        (np.arange(width) - width / 2) / camera.focal_length
    )
    elevations = math.asin(min(max(ahead[2], -1), 1)) - np.arctan(
        (np.arange(first, last) - height / 2) / camera.focal_length
    )
    columns = np.floor(bearings * (_TEXELS_AROUND / math.tau)).astype(np.int64) % texels.shape[1]
    rows = np.abs(len(texels) * _HORIZON * (1 - elevations / _TOP)).astype(np.int64)
    rows = np.minimum(rows, 2 * len(texels) - 1 - rows)
    band = frame[first:last]
    np.copyto(band, texels[:, columns].take(rows, axis=0, mode="clip"), where=band == key)
