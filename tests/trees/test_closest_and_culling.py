"""Closest points on the surface, and the faces in a frustum."""

import numpy as np
import pytest
import shapely
from oracles.hard_scenes import hard_scene, random_triangles, soup
from trimesh.triangles import closest_point

import planecut as pc
from planecut import Index
from planecut.scene import shapes

pytestmark = pytest.mark.core


def test_closest_points_are_those_of_testing_every_triangle(index_of):
    scene = pc.Scene([random_triangles(60, 0, size=0.3), shapes.sphere(0.5, segments=8)])
    points = np.random.default_rng(0).normal(size=(120, 3)) * np.geomspace(0.1, 1e4, 120)[:, None]
    count = len(scene.triangles)
    places = closest_point(np.tile(scene.triangles, (len(points), 1, 1)), np.repeat(points, count, axis=0))
    distances = np.linalg.norm(places.reshape(-1, count, 3) - points[:, None], axis=2)
    found = index_of(scene).closest(points)
    assert found.distances == pytest.approx(distances.min(axis=1), rel=1e-12)
    assert found.points == pytest.approx(closest_point(scene.triangles[found.triangles], points))
    assert (found.faces == scene.triangle_faces[found.triangles]).all()


@pytest.mark.parametrize("name", ["tiny", "huge", "far_from_origin", "zero_area_faces", "flush_boxes"])
def test_kinds_agree_on_closest_points(index_of, name):
    scene = hard_scene(name)[0]
    points = np.vstack([np.random.default_rng(1).uniform(*scene.bounds, (200, 3)), scene.used_vertices])
    found = index_of(scene).closest(points)
    assert (found.distances == Index(scene).closest(points).distances).all()
    assert found.distances[200:].max() <= 1e-15 * np.abs(scene.bounds).max()


def test_many_points_keep_their_order():
    points = np.random.default_rng(2).uniform(-3, 3, (50, 100, 3))
    outside = np.linalg.norm(np.maximum(np.abs(points) - 1, 0), axis=-1)
    expected = np.where(outside > 0, outside, 1 - np.abs(points).max(axis=-1))
    assert Index(shapes.box(2), threads=2).closest(points).distances == pytest.approx(expected)


def test_triangles_without_area_are_segments_and_points():
    index = Index(soup([[(0, 0, 0), (0.1, 0.1, 0), (0.3, 0.3, 0)], [(5, 5, 5)] * 3]))
    found = index.closest([(0, 0.4, 1), (1, 1, 0), (5, 5, 6)])
    assert found.points == pytest.approx(np.array([(0.2, 0.2, 0), (0.3, 0.3, 0), (5, 5, 5)]))


def test_nothing_within_reach(index_of):
    found = index_of(shapes.box(2)).closest([(0, 0.5, 3), (0, 0, 3.1), (1e60, 0, 0)], within=2)
    assert (found.faces.tolist(), found.distances.tolist()) == ([5, -1, -1], [2, np.inf, np.inf])
    assert np.isnan(found.points[1:]).all()
    assert index_of([]).closest((0, 0, 0)).distances == np.inf
    with pytest.raises(pc.InputError, match=r"points\[0\] is not finite"):
        index_of([]).closest((0, np.nan, 0))


def test_a_frustum_holds_the_faces_whose_pictures_overlap_it(index_of):
    scene = pc.Scene(random_triangles(400, 2, size=0.3))
    cameras = [
        pc.Camera((5, 1, 2), (0, 0.3, 0), fov=8, size=(300, 100)),
        pc.Camera((0, -4, 1), (0, 0, 0), height=0.5),
    ]
    for camera, faces in zip(cameras, index_of(scene).in_frustum(cameras), strict=True):
        pictures = shapely.polygons(camera.project(scene.triangles)[..., :2])
        assert 0 < len(faces) < 400
        assert (
            faces.tolist()
            == np.flatnonzero(shapely.intersects(pictures, shapely.box(0, 0, *camera.size))).tolist()
        )


def test_regions(index_of):
    index = index_of(shapes.box(2))
    assert index.in_frustum(pc.Camera((0, 0, 0), (1, 0, 0))).tolist() == [1]
    assert index.in_frustum(pc.Camera((0, 0, 0), (1, 0, 0), height=1)).tolist() == [1]
    assert index.in_frustum([(0, 0, 5, -1)]).tolist() == [0, 1, 2, 3, 5]
    both = np.array([[(1, 1, 1, -2.9)], [(1, 1, 1, -3.1)]])
    assert [faces.tolist() for faces in index.in_frustum(both)] == [[1, 3, 5], []]
    assert index.in_frustum([]) == []
    with pytest.raises(pc.InputError, match=r"planes\[0\] has a normal of zero"):
        index.in_frustum([(0, 0, 0, 1)])
    with pytest.raises(pc.InputError, match=r"shape \(n, 4\)"):
        index.in_frustum([(0, 0, 1)])
