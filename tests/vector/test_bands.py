import numpy as np
import pytest
from oracles.rays import RayOracle, pixel_centres

import planecut as pc
from planecut.geometry.scan import labels_at
from planecut.vector.bands import banded
from planecut.visibility.kernel import Visibility


@pytest.mark.parametrize("eye", [(3, -4, 2), (0.9, -1.1, 0.4)])
def test_each_pixel_is_in_the_band_of_the_value_that_its_ray_meets(eye):
    floor = pc.Mesh([(-9, -9, -0.4), (9, -9, -0.4), (9, 9, -0.4), (-9, 9, -0.4)], [[0, 1, 2, 3]])
    scene, camera = (
        pc.Scene([floor, pc.shapes.box(), pc.shapes.torus()]),
        pc.Camera(eye, (0, 0, 0), size=(90, 70)),
    )
    slope, bounds = np.array([0.3, 0.5, 0.8]), np.linspace(-1, 1, 21)
    rings = Visibility(scene, camera).rings()
    pieces, bands = banded(scene, camera, rings, scene.vertices[scene.corners] @ slope, bounds)
    assert pieces.paths.signed_areas().sum() == pytest.approx(rings.paths.signed_areas().sum())

    pixels = pixel_centres(camera.size)
    hits = RayOracle(scene, camera).all_hits(pixels)
    depths = np.full(len(pixels), np.inf)
    np.minimum.at(depths, hits.rays, hits.depths)
    seen = np.isfinite(depths)
    origins, directions = camera.rays(pixels[seen])
    expected = np.searchsorted(bounds, (origins + depths[seen, None] * directions) @ slope)
    found = labels_at(pieces.paths, bands, camera.size).ravel()[seen]
    assert len(set(expected)) > 4
    assert (found != expected).sum() <= 1
