"""The tip of a cone has no normal, and meshers make one up."""

import numpy as np

from planecut.base.arrays import Floats, Indices, Ints, dots, normalized

_ASTRAY = np.cos(np.radians(35))  # Corners of one triangle differ by less.


def with_apexes_mended(normals: Floats, triangles: Ints | Indices) -> Floats:
    """(n, 3, 3) normals at the corners of triangles. At an apex, each has the mean of its other two."""
    before, after = np.roll(normals, 1, axis=1), np.roll(normals, -1, axis=1)
    is_astray = (np.maximum(dots(normals, before), dots(normals, after)) < _ASTRAY) & (
        dots(before, after) >= _ASTRAY
    )
    return np.where(np.isin(triangles, triangles[is_astray])[..., None], normalized(before + after), normals)
