import pickle

import numpy as np
import pytest
import shapely
from oracles.partitions import unblocked

import planecut as pc
from planecut.trees.bsp import visible_sets
from planecut.viewer.culling import Culler
from planecut.viewer.render_state import RenderState

pytestmark = pytest.mark.core


def walls(seed):
    """They cross; with an odd seed they lie on a grid, and so touch, overlap and line up with the eye."""
    random = np.random.default_rng(seed)
    segments = random.uniform(0, 12, (40, 1, 2)) + random.uniform(-2, 2, (40, 2, 2))
    eye = random.uniform(2, 10, 2)
    return *((segments.round(), eye.round()) if seed % 2 else (segments, eye)), random.uniform(
        0, 12, (2000, 2)
    )


@pytest.mark.parametrize("seed", range(20))
def test_polygons_and_shadows_against_brute_force(seed):
    segments, eye, points = walls(seed)
    tree, true = pc.BSPTree(segments), unblocked(segments, eye, points)
    polygon = shapely.Polygon(tree.visible_from(eye))
    assert polygon.exterior.is_ccw
    assert np.array_equal(shapely.contains_xy(polygon, *points.T), true)
    shadows = pc.BSPTree(dimensions=2).shadow_volume(eye)
    for segment in segments:
        shadows.add(segment)
    assert np.array_equal(shadows.is_lit(points), true)
    assert shapely.Polygon(shadows.polygon()).area == pytest.approx(polygon.area)
    assert shadows.is_lit(shadows.lit_parts(segments)[0].mean(axis=1), tolerance=1e-9).all()


@pytest.mark.parametrize("fov", [20, 180, 270])
def test_a_field_of_view(fov):
    segments, eye, points = walls(0)
    tree = pc.BSPTree(segments)

    def in_view(places):
        return np.abs(np.angle((places - eye) @ (1, 1j) / (1 + 2j), deg=True)) < fov / 2

    polygon = shapely.Polygon(tree.visible_from(eye, heading=(1, 2), fov=fov))
    assert np.array_equal(
        shapely.contains_xy(polygon, *points.T), unblocked(segments, eye, points) & in_view(points)
    )
    whole, order = tree.order(eye), tree.order(eye, heading=(1, 2), fov=fov)
    assert np.array_equal(order, whole[np.isin(whole, order)])
    assert np.isin(np.flatnonzero(in_view(tree.points)) // 2, order).all()
    assert fov > 180 or len(order) < len(whole)


def test_a_tree_that_starts_empty_sees_the_corners_of_a_room():
    tree, corners = pc.BSPTree(dimensions=2), np.array([(0, 0), (4, 0), (4, 3), (0, 3)])
    tree.insert(np.stack([corners, np.roll(corners, -1, axis=0)], axis=1))
    assert tree.visible_from((1, 1)).tolist() == [[4, 3], [0, 3], [0, 0], [4, 0]]


@pytest.mark.parametrize("geometry", [pc.demo("part"), walls(0)[0]], ids=["3D", "2D"])
def test_portals_lie_between_their_leaves_and_off_the_faces(geometry):
    tree = pc.BSPTree(geometry)
    portals = tree.portals()
    centres = np.array([polygon.mean(axis=0) for polygon in portals.polygons])
    step = tree.planes[portals.nodes, :-1] * 1e-9
    assert (tree.leaf_of(np.stack([centres + step, centres - step], axis=1)) == portals.leaves).mean() > 0.98
    assert tree.sees(centres + step, centres - step).all()


@pytest.mark.parametrize(("name", "most"), [("demo:building", 8), ("demo:cycle", 100), ("walls", 1000)])
def test_no_face_that_a_ray_meets_is_lost(name, most, monkeypatch):
    monkeypatch.setattr(visible_sets, "_MOST_CLUSTERS", most)
    tree, random = pc.BSPTree(walls(2)[0] if name == "walls" else pc.load(name)), np.random.default_rng(0)
    low, high = tree.bounds
    for eye in random.uniform(low - (high - low) / 5, high + (high - low) / 5, (60, len(low))):
        met = tree.cast(eye, random.normal(size=(500, len(low)))).faces
        assert np.isin(met[met >= 0], tree.pvs().faces(eye)).all()


def test_walls_hide_and_glass_does_not():
    for alpha, count in ((1, 6), (0.5, 12)):
        tree = pc.BSPTree([pc.shapes.box(2).recolored((1, 0, 0, alpha)), pc.shapes.box(9)])
        assert len(tree.pvs().faces((0, 0, 0))) == count


def test_sets_are_saved_and_an_edit_drops_them(tmp_path):
    tree = pc.BSPTree([pc.shapes.box(2), pc.shapes.box(9)])
    tree.pvs()
    tree.save(tmp_path / "a.bsp")
    for again in (pc.BSPTree.load(tmp_path / "a.bsp"), pickle.loads(pickle.dumps(tree))):
        assert again.known_pvs.faces((0, 0, 0)).tolist() == list(range(6))
        again.insert(pc.shapes.box(0.5).translated((0.5, 0, 0)))
        assert len(again.pvs().faces((-0.5, 0, 0))) > 6


def test_a_draft_of_the_visible_set_is_the_whole_draft(monkeypatch):
    monkeypatch.setattr(visible_sets, "_MOST_CLUSTERS", 20)
    level = pc.load("dungeon:7")
    eye = level.start + np.array([0, 0, 1.6])
    camera, state = pc.Camera(eye, eye + level.heading, fov=60, size=(160, 100)), RenderState()
    culler = Culler(level)
    culler.thread.join()
    faces = culler.sets.faces(camera)
    assert len(faces) < level.face_count
    assert np.array_equal(state.draft(level, camera, faces), state.draft(level, camera))


def test_walls_hide_rooms_without_a_roof_but_not_from_above():
    level, random = pc.dungeon(30, 20, seed=2).scene(), np.random.default_rng(0)
    tree, index = pc.BSPTree(level), pc.Index(level)
    assert len(tree.pvs().faces(np.add(level.start, (0, 0, 1.6)))) < level.face_count / 4
    low, high = level.bounds
    for height in (low[2], 0, 1, high[2] - 1e-9, high[2], high[2] + 1e-9, high[2] + 1e-4, high[2] + 1):
        for x, y in random.uniform(low[:2], high[:2], (6, 2)):
            met = index.cast((x, y, height), random.normal(size=(400, 3)) * (1, 1, 0.1), near=1e-12).faces
            assert np.isin(met[met >= 0], tree.pvs().faces((x, y, height))).all()
