"""Where a ray goes on from a surface. Directions and normals are (n, 3) unit vectors."""

import numpy as np

from planecut.base.arrays import Floats, dots

_LEAST_COSINE = 1e-30  # So that a ray along the surface divides by no zero.


def mirrored(incoming: Floats, normals: Floats) -> Floats:
    return incoming - 2 * dots(incoming, normals)[:, None] * normals


def kept_above(ways: Floats, normals: Floats) -> Floats:
    """A smoothed normal may send a ray to the wrong side of the true face. This mirrors it back."""
    below: Floats = np.minimum(dots(ways, normals), 0)
    return ways - 2 * below[:, None] * normals


def refracted(incoming: Floats, normals: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """Directions by Snell's law, and the part that is reflected by Fresnel's: 1 past the critical angle."""
    before = np.clip(-dots(incoming, normals), _LEAST_COSINE, 1)
    after = np.sqrt(np.maximum(1 - ratios**2 * (1 - before**2), 0))
    across = (ratios * before - after) / (ratios * before + after)
    along = (before - ratios * after) / (before + ratios * after)
    ways = ratios[:, None] * incoming + (ratios * before - after)[:, None] * normals
    return ways, (across**2 + along**2) / 2
