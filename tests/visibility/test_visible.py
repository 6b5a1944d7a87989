"""`pc.visible` against ray casts."""

import numpy as np
import pytest
from oracles.hard_scenes import HARD_SCENES, SQUARE, eight_views, hard_scene, random_triangles, soup
from oracles.rays import random_points
from oracles.views import beside_edges, crossing_edges, ring_areas, wrong_points

import planecut as pc
from planecut.demos import demo
from planecut.scene import shapes
from planecut.visibility.kernel import Visibility

ABOVE = pc.Camera((0, 0, 5), (0, 0, 0), height=4, size=(400, 400))


def check(scene, camera, count=2000):
    view = pc.visible(scene, camera)
    points = np.vstack([random_points(camera, count), beside_edges(view, camera, count)])
    assert wrong_points(view, scene, camera, points).tolist() == [], camera
    assert ((view.points > -0.001) & (view.points < np.add(camera.size, 0.001))).all(), camera
    return view


@pytest.mark.core
@pytest.mark.parametrize("name", HARD_SCENES)
def test_hard_scenes(name):
    scene, cameras = hard_scene(name)
    for camera in cameras:
        view = check(scene, camera)
        assert crossing_edges(view).tolist() == [], camera


@pytest.mark.parametrize("seed", range(8))
def test_seeded_triangles(seed):
    scene = pc.Scene(random_triangles(40 * (seed + 1), seed, size=1 / (seed + 1)))
    camera = eight_views(scene, size=(900, 500))[seed]
    view = check(scene, camera, 10_000)
    assert ring_areas(view, scene.face_count) == pytest.approx(view.areas, abs=1e-6)


@pytest.mark.parametrize("name", ["crossing", "triangles", "part", "glass", "knot"])
def test_demos(name):
    scene = demo(name)
    check(scene, pc.Camera.fit(scene), 20_000)


@pytest.mark.parametrize(
    ("name", "view"),
    [
        ("teapot.obj", 0),
        ("suzanne.obj", 1),
        ("fandisk.obj", 2),
        ("spot.obj", 3),
        ("SchoolBus.obj", 4),
        ("featuretype.STL", 5),
        ("CornellBox-Original.obj", 6),
        ("AngelHouse_Bauhaus-in-Israel-r2.obj", 0),
        ("stanford-bunny.obj", 7),
    ],
)
def test_real_models(shared, name, view):
    scene = pc.load(shared / "models" / name)
    check(scene, eight_views(scene)[view], 10_000)


@pytest.mark.core
@pytest.mark.parametrize("name", ["crossing_faces", "floor_behind_fine_mesh", "voxels", "open_fans"])
def test_any_thread_count_gives_the_same_bytes(name):
    scene, cameras = hard_scene(name)
    views = [pc.visible(scene, cameras[0], threads=threads) for threads in (1, 2, 5)]
    for field in ("points", "offsets", "faces", "areas"):
        assert len({getattr(view, field).tobytes() for view in views}) == 1


def test_a_face_comes_back_as_rings_with_holes():
    scene = pc.Scene([soup([SQUARE]), soup([SQUARE / 2]).translated((0, 0, 1))])
    view = pc.visible(scene, ABOVE)
    assert sorted(view.faces.tolist()) == [0, 0, 1]
    assert np.diff(view.offsets).tolist() == [4, 4, 4]
    assert view.areas == pytest.approx([30_000, 10_000])


def test_a_floor_behind_a_fine_mesh_is_not_shattered():
    scene = pc.Scene([soup([SQUARE * 1.9]).translated((0, 0, -1)), shapes.torus()])
    view = pc.visible(scene, ABOVE)
    assert (view.faces == 0).sum() == 3


def test_a_concave_face_has_one_ring_and_no_diagonals():
    outline = shapes.circle(segments=14) * np.resize([1, 0.35], 14)[:, None]
    view = pc.visible(shapes.polygon(outline), pc.Camera((1, -3, 4), (0, 0, 0)))
    assert view.offsets.tolist() == [0, 14]


def test_nothing_shows_through_t_junctions():
    scene, _ = hard_scene("t_junctions")
    normal = scene.face_normals[0]
    for aside in np.random.default_rng(0).uniform(-0.4, 0.4, (12, 3)):
        view = pc.visible(scene, pc.Camera.fit(scene, normal + aside, ortho=aside[0] > 0))
        assert scene.face_count - 1 not in view.faces


def test_nothing_shows_through_a_closed_mesh():
    scene = pc.Scene([shapes.sphere(0.5, segments=8), shapes.sphere(segments=30)])
    for camera in eight_views(scene)[4:]:
        assert pc.visible(scene, camera).faces.min() >= scene.meshes[0].face_count


@pytest.mark.core
@pytest.mark.parametrize(
    "objects",
    [[], soup([SQUARE]).translated((0, 0, 6)), soup([SQUARE]).translated((9, 0, 0)), soup([SQUARE * 0])],
    ids=["empty", "behind the eye", "out of view", "a point"],
)
def test_a_view_of_nothing_is_empty(objects):
    scene = pc.Scene(objects)
    for camera in (ABOVE, pc.Camera((0, 0, 5), (0, 0, 0))):
        view = pc.visible(scene, camera)
        assert (view.points.shape, view.offsets.tolist(), len(view.faces)) == ((0, 2), [0], 0)
        assert view.areas.tolist() == [0] * scene.face_count


def test_a_nearly_opaque_face_takes_away_only_what_lies_behind_it():
    box = pc.Scene(pc.shapes.box())
    camera, opacities = pc.Camera.fit(box), np.array([0.5, 0.9999, 0.5, 0.5, 0.5, 0.5])
    rings = Visibility(box, camera, opacities=opacities).rings()
    # Each point of the box's outline shows two faces, but for those of the one that shuts out the light.
    areas = pc.visible(box, camera).areas
    assert rings.paths.signed_areas().sum() == pytest.approx(2 * areas.sum() - areas[1], rel=1e-6)
