import numpy as np
import pytest
import shapely
from oracles.hard_scenes import HARD_SCENES, eight_views, hard_scene, soup
from oracles.partitions import disjoint_segments, painted_faces, wrongly_painted
from oracles.rays import RayOracle, random_points

import planecut as pc
from planecut.bsp_tree.tree import BSPTree

pytestmark = pytest.mark.core


@pytest.mark.parametrize("name", HARD_SCENES)
def test_painting_in_order_shows_what_rays_meet(name):
    scene, cameras = hard_scene(name)
    trees = [BSPTree(scene), BSPTree(scene, "random")]
    for place, camera in enumerate(cameras):
        assert not len(wrongly_painted(trees[place % 3 == 2], scene, camera, random_points(camera, 500)))


@pytest.mark.parametrize(
    "name", ["teapot.obj", "CornellBox-Original.obj", "SchoolBus.obj", "featuretype.STL"]
)
def test_painting_real_models(shared, name):
    scene = pc.load(shared / "models" / name)
    tree = BSPTree(scene)
    for camera in eight_views(scene)[::3]:
        assert not len(wrongly_painted(tree, scene, camera, random_points(camera, 2000)))


def test_an_eye_on_a_plane():
    scene = pc.Scene([pc.shapes.box(), pc.shapes.box().translated((2, 0.3, 0.2)), pc.demo("cycle")])
    for eye in [(0.5, -9, 0.5), (9, 0.5, -0.5), (0.5, 0.5, 7)]:
        camera = pc.Camera(eye, (0, 0, 0), fov=60)
        assert not len(wrongly_painted(BSPTree(scene, "given"), scene, camera, random_points(camera, 2000)))


def test_points_and_directions_order_everything():
    scene = pc.demo("cycle")
    tree = BSPTree(scene)
    for camera in (pc.Camera.fit(scene, "top"), pc.Camera.fit(scene, "top", ortho=True)):
        order = tree.order(direction=(0, 0, 5)) if camera.is_orthographic else tree.order(camera.eye)
        assert sorted(order) == list(range(len(tree.fragments)))
        points = random_points(camera, 2000)
        true = RayOracle(scene, camera).first(points)[0]
        assert np.array_equal(painted_faces(tree, camera, points, order), true)
        assert not np.array_equal(painted_faces(tree, camera, points, order[::-1]), true)
    assert np.array_equal(tree.order((1, 2, 3), front_to_back=True), tree.order((1, 2, 3))[::-1])


@pytest.mark.parametrize("height", [None, 3])
def test_a_camera_skips_what_is_behind_it_or_out_of_view(height):
    scene = pc.Scene([pc.shapes.box().translated((3 * x, 3 * y, 0)) for x in range(15) for y in range(15)])
    camera = pc.Camera((21, 22.5, 0.2), (21, 40, 0), fov=25, height=height)
    tree = BSPTree(scene)
    assert len(tree.order(camera)) < len(tree.fragments) / 8
    assert not len(wrongly_painted(tree, scene, camera, random_points(camera, 2000)))


def test_the_later_of_coplanar_faces_is_painted_last_from_both_sides():
    tree = BSPTree(soup([[(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 0, 0), (0, 1, 0), (1, 0, 0)]]), order=[1])
    assert [tree.sources[tree.order((0, 0, z))].tolist() for z in (1, -1)] == [[0, 1], [0, 1]]


def test_order_in_2d_never_paints_a_far_segment_over_a_near_one():
    tree, eye = BSPTree(disjoint_segments(200, seed=0)), np.array([0.4, 0.6])
    ordered = shapely.linestrings(np.array(tree.fragments)[tree.order(eye)])
    for angle in np.linspace(0, 6, 60):
        ray = shapely.linestrings([eye, eye + 2 * np.array([np.cos(angle), np.sin(angle)])])
        hits = shapely.intersection(ordered[shapely.intersects(ordered, ray)], ray)
        assert (np.diff(shapely.distance(hits, shapely.points(eye))) <= 0).all()


def test_bad_eyes_are_named():
    tree = BSPTree(pc.shapes.box())
    for arguments, message in [
        ({}, "either"),
        ({"eye": (1, 2)}, "3 finite"),
        ({"direction": (0, 0, 0)}, "zero"),
    ]:
        with pytest.raises(pc.InputError, match=message):
            tree.order(**arguments)
    with pytest.raises(pc.InputError, match="2D tree"):
        BSPTree([[(0, 0), (1, 1)]]).order(pc.Camera((1, 1, 1), (0, 0, 0)))
