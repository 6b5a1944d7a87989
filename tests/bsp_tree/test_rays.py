import numpy as np
import pytest
import shapely
from oracles.hard_scenes import HARD_SCENES, hard_scene, soup
from oracles.partitions import disjoint_segments, through_float32
from oracles.rays import RayOracle, random_points
from oracles.shadows import is_lit

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.trees.bsp import SPLITTERS

pytestmark = pytest.mark.core


@pytest.mark.parametrize("name", HARD_SCENES)
def test_first_hits_are_the_oracle_s(name):
    scene, cameras = hard_scene(name)
    for splitter, camera in zip(SPLITTERS, cameras, strict=False):
        points, oracle = random_points(camera, 400), RayOracle(scene, camera, slack=0)
        hits = BSPTree(scene, splitter).cast(*camera.rays(points))
        off_faces = (
            np.abs(hits.t) > 1e-15 * np.abs(scene.bounds).max()
        )  # The oracle sees past a face that the eye lies on.
        assert off_faces.all() or name in ("coplanar_faces", "edge_on_faces")
        assert hits.t[off_faces] == pytest.approx(oracle.first(points)[1][off_faces], rel=1e-7, abs=0)


def test_faces_are_named_and_the_later_coplanar_one_is_hit():
    for name in ("crossing_faces", "duplicate_faces", "coplanar_faces"):
        scene, (camera, *_) = hard_scene(name)
        points = random_points(camera, 2000)
        faces = BSPTree(scene).cast(*camera.rays(points)).faces
        assert np.array_equal(faces, RayOracle(scene, camera).first(points)[0])


@pytest.mark.parametrize("splitter", SPLITTERS)
@pytest.mark.parametrize("solid", [pc.shapes.box(2), through_float32(pc.shapes.sphere(2, segments=30))])
def test_no_ray_escapes_through_a_vertex_or_an_edge(splitter, solid):
    tree = BSPTree(solid, splitter)
    targets = np.concatenate([tree.triangles, (tree.triangles + np.roll(tree.triangles, 1, axis=1)) / 2])
    for origin in ((0, 0, 0), (0.3, 0.1, 0.7)):
        assert tree.cast(origin, targets - origin).t == pytest.approx(1, 1e-12)


def test_rays_along_planes_and_from_faces():
    tree = BSPTree([pc.shapes.box(2), pc.shapes.box(2).translated((5, 1, 0))], "given")
    assert tree.cast([(2, 1, 0), (2, 1, 1), (2, -0.0, 0)], (1, 0, -0.0)).t.tolist() == [2, 2, 2]
    assert tree.cast((1, 0, 0), [(1, 0, 0), (0, 0, 0)]).t.tolist() == [0, np.inf]
    assert tree.cast((9, 9, 9), (1, 0, 0)) == (np.inf, -1)
    with pytest.raises(pc.InputError, match="do not match"):
        tree.cast(np.zeros((2, 3)), np.ones((3, 3)))


def test_line_of_sight():
    scene = pc.demo("crossing")
    points = np.random.default_rng(0).uniform(*scene.bounds, (500, 3))
    seen = BSPTree(scene).sees(points, points[0] + 0.01)
    assert np.array_equal(seen, is_lit(scene, pc.Light(points[0] + 0.01), points))
    assert 0 < seen.sum() < len(seen)
    wall = BSPTree(soup([[(0, -1, -1), (0, 2, -1), (0, -1, 2)]]))
    assert wall.sees([(0, 0, 0), (-1, 0, 0), (1, 0, 0)], (1, 0, 0)).tolist() == [True, False, True]


def test_rays_and_sight_in_2d():
    segments = disjoint_segments(300, seed=1)
    starts, ends = np.random.default_rng(2).random((2, 400, 2))
    tree, walls = BSPTree(segments), shapely.linestrings(segments)
    sights = shapely.linestrings(np.stack([starts, ends], axis=1))
    crossed = shapely.intersection(sights, shapely.multilinestrings(walls))
    blocked = ~shapely.is_empty(crossed)
    assert np.array_equal(tree.sees(starts, ends), ~blocked)
    t, faces = tree.cast(starts[blocked], (ends - starts)[blocked])
    assert t * shapely.length(sights[blocked]) == pytest.approx(
        shapely.distance(shapely.points(starts), crossed)[blocked]
    )
    assert shapely.intersects(walls[faces], sights[blocked]).all()


def test_bodies_sweep_and_slide_against_an_edited_tree():
    tree = BSPTree(pc.shapes.box(2))
    tree.move(tree.insert(pc.shapes.box_between((0, -9, -9), (1, 9, 9))), (5, 0, 0))
    contact = tree.sweep((2, 0, 0), (7, 0, 0), radius=0.5)
    assert contact.fraction == pytest.approx(0.5, abs=1e-6)
    assert contact.normal == pytest.approx([-1, 0, 0])
    assert tree.scene.face_normals[contact.face] == pytest.approx([-1, 0, 0])
    assert tree.slide((2, 0, 0), (7, 3, 0), radius=0.5) == pytest.approx([4.5, 3, 0], abs=1e-3)
