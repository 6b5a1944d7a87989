"""Winding numbers by scan lines, against GEOS."""

import numpy as np
import shapely

from planecut.geometry.paths import Paths
from planecut.geometry.scan import Windings


def test_windings_are_exact_on_the_rows():
    rng = np.random.default_rng(0)
    triangles, groups = rng.uniform(-9, 9, (40, 3, 2)), rng.integers(3, size=40)
    points, asked = rng.uniform(-12, 12, (500, 2)), rng.integers(3, size=500)
    points[:, 1] = np.rint(points[:, 1] * 4) / 4
    inside = shapely.contains_xy(shapely.polygons(triangles)[:, None], *points.T) & (groups[:, None] == asked)
    rings = Paths.uniform(triangles)
    expected = np.sign(rings.signed_areas()) @ inside
    assert np.ptp(expected) > 3
    assert (Windings(rings, groups, 0.25).at(points, asked) == expected).all()
