"""Nested rings to regions and triangles, against Shapely."""

import numpy as np
import pytest
import shapely

from planecut.geometry.filling import fill_regions, nested
from planecut.geometry.paths import Paths

SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("directed", [True, False])
def test_triangles_cover_just_the_region(seed, directed):
    random = np.random.default_rng(seed)
    discs = shapely.buffer(shapely.points(random.random((25, 2))), random.uniform(0.05, 0.2, 25), quad_segs=2)
    parts = [
        *shapely.get_parts(shapely.union_all(shapely.buffer(shapely.boundary(discs), 0.01, quad_segs=1)))
    ]
    outlines = []
    turn = random.choice([-1, 1])
    for part in parts:
        for ring in shapely.get_rings(part):
            outlines.append(np.array(ring.coords)[:-1][:: turn if directed else random.choice([-1, 1])])
    rings = Paths.of(outlines).take(random.permutation(len(outlines)))
    regions = nested(rings, np.full(len(rings), directed))
    assert len(regions.offsets) - 1 == len(parts)
    triangles = rings.points[fill_regions(rings, regions)[0]]
    assert Paths.uniform(triangles).signed_areas().min() >= 0
    covered = shapely.union_all(shapely.polygons(triangles))
    assert covered.symmetric_difference(shapely.MultiPolygon(parts)).area < 1e-12


def test_direction_tells_a_hole_from_a_solid_inside():
    rings = Paths.of([SQUARE[::-1], 3 * SQUARE, 2 * SQUARE, 9 + SQUARE / 2, 9 + SQUARE[::-1] * 1.5])
    regions = nested(rings, np.ones(5, bool))
    assert (regions.rings.tolist(), regions.offsets.tolist()) == ([1, 2, 0, 4, 3], [0, 1, 3, 5])
