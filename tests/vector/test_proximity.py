"""The searches that pair slivers with what they touch, against trying every pair."""

import numpy as np
import pytest
import shapely
from oracles.deep_scenes import SCENES

import planecut as pc
from planecut._core import lines, paths
from planecut.geometry.paths import Paths

pytestmark = pytest.mark.core


@pytest.mark.parametrize("seed", range(3))
def test_a_line_finds_the_regions_that_it_comes_near_or_lies_in(seed):
    random = np.random.default_rng(seed)
    strip = np.array([(0, 0), (9, 0), (209, 300), (200, 300)], float)
    rings = Paths.uniform(strip + np.outer(np.arange(40), (9, 0))[:, None])
    ends = random.uniform(0, 400, (200, 1, 2)) + random.normal(size=(200, 2, 2)) * random.choice(
        [0.1, 20], (200, 1, 1)
    )
    probes, labels = Paths.uniform(ends), np.arange(200, dtype=np.int32)
    pairs = paths.near(probes.points, probes.offsets, labels, rings.points, rings.offsets, labels[:40], 1, 2)
    found = np.zeros((200, 40), bool)
    found[tuple(pairs.T)] = True
    distances = shapely.distance(shapely.linestrings(ends)[:, None], shapely.polygons(rings.tolist()))
    assert found[distances <= 1].all()
    assert (found & (distances > 3)).sum(axis=1).max() <= 3


@pytest.mark.parametrize("name", ["fins", "twisted", "fan"])
def test_an_edge_finds_the_triangles_that_it_lies_on(name):
    scene = pc.Scene(SCENES[name](40))
    edges = scene.triangles[:, :2]
    segments = edges + (edges[:, ::-1] - edges) / 4
    faces = scene.vertices, scene.triangle_vertices, scene.triangle_precision
    pairs = lines.touches(*faces, segments, np.full(len(edges), 1e-7), 10**6, 2)
    has_ends = (
        (edges[:, None, :, None] == scene.triangles[None, :, None]).all(axis=-1).any(axis=-1).all(axis=-1)
    )
    assert pairs.tolist() == np.argwhere(has_ends).tolist()


def test_a_blade_through_a_slanted_stack_crosses_every_fin():
    blade = pc.Mesh([(-1, 0, -3), (3, 0, 0), (-1, 0, 3)], [[0, 1, 2]]).rotated(20, (1, 2, 3))
    scene = pc.Scene([*SCENES["fins"](60), blade])
    ends, _ = lines.crossings(scene.vertices, scene.triangle_vertices, scene.triangle_precision, 10**6, 1)
    length = np.linalg.norm(np.diff(ends.reshape(-1, 2, 3), axis=1), axis=2).sum()
    assert length == pytest.approx(60 * 2 * (0.5 + 0.3 / 60))
