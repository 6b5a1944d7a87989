import numpy as np
import pytest
from levels.wads import two_rooms

import planecut as pc
from planecut.options.viewpoint import Viewpoint
from planecut.viewer.spawn import body_for
from planecut.viewer.window import controls_for


def hold(controls, keys, seconds):
    for _ in range(round(seconds * 20)):
        controls.advance(set(keys.split()), 0.05)
    return controls.camera.eye


@pytest.fixture
def rooms(tmp_path):
    return controls_for(two_rooms().save(tmp_path / "a.wad"))


def test_a_doom_level_is_walked_through_its_door_and_up_its_step(rooms):
    assert rooms.status[0] == "walking"
    assert rooms.camera.eye == pytest.approx((64, 64, 41), abs=0.01)
    assert hold(rooms, "w", 3) == pytest.approx((512 - 15, 64, 16 + 41), abs=0.01)
    assert hold(rooms, "w d", 1) == pytest.approx((512 - 15, 15, 16 + 41), abs=0.01)
    revision = rooms.revision
    hold(rooms, "", 1)
    assert rooms.revision == revision
    rooms.press("r")
    assert rooms.camera.eye == pytest.approx((64, 64, 41), abs=0.01)


def test_jumping_and_flying_stop_at_the_ceiling(rooms):
    assert hold(rooms, "space", 0.2)[2] > 60
    assert hold(rooms, "", 1)[2] == pytest.approx(41, abs=0.01)
    rooms.press("f")
    assert hold(rooms, "space shift", 1)[2] == pytest.approx(128 - 55 + 41, abs=0.01)
    assert hold(rooms, "", 1)[2] > 110
    rooms.press("f")
    assert hold(rooms, "", 1)[2] == pytest.approx(41, abs=0.01)


def test_the_mouse_turns_the_walk_and_tab_keeps_its_place(rooms):
    rooms.drag((600, 100))
    place = hold(rooms, "w", 0.1)
    assert place == pytest.approx((64, 64 - 29, 41), abs=0.01)
    assert rooms.camera.axes[2, 2] < 0
    rooms.press("tab")
    assert rooms.camera.eye[2] > 192
    rooms.press("tab")
    assert np.array_equal(rooms.camera.eye, place)


def test_a_view_that_was_asked_for_is_kept(tmp_path):
    path = two_rooms().save(tmp_path / "a.wad")
    assert controls_for(path, Viewpoint(view="top")).walk is None
    camera = controls_for(path, Viewpoint(eye=(400, 50, 80), target=(0, 50, 80), fov=40), walk=True).camera
    assert [*camera.eye, *camera.axes[2], camera.fov] == pytest.approx([400, 50, 80, -1, 0, 0, 40])


@pytest.mark.parametrize("suffix", [None, "obj", "ply"])
def test_nobody_leaves_a_dungeon(tmp_path, suffix):
    made = pc.dungeon(20, 14, min_leaf=5)
    if suffix:
        made.save(tmp_path / f"a.{suffix}")
    controls = controls_for(tmp_path / f"a.{suffix}" if suffix else made.scene(), walk=True)
    random, cells = np.random.default_rng(0), set()
    for _ in range(60):
        controls.drag(random.uniform(-600, 600, 2))
        eye = hold(controls, random.choice(["w", "w shift", "w a", "w space"]), 0.5)
        x, y = (eye[0], -eye[2]) if suffix == "obj" else eye[:2]
        cells.add(cell := (int(14 - y / 2), int(x / 2)))
        assert made.floor[cell]
    assert len(cells) > 8


def test_a_walk_in_the_house_starts_on_the_ground_floor_and_a_fall_ends_there():
    controls = controls_for("demo:building", walk=True)
    start = controls.camera.eye
    assert 0 < start[0] < 10
    assert 0 < start[1] < 7
    assert start[2] == pytest.approx(1.6, abs=0.01)
    assert np.median(pc.render(controls.scene, controls.camera).depth) > 2, "it faces a wall"
    controls.walk.walker.position = (100, 0, 0)
    assert hold(controls, "", 3) == pytest.approx(start, abs=0.01)


def test_a_walk_does_not_start_inside_a_block():
    town = [pc.shapes.box_between((-20, -20, -1), (20, 20, 0)), pc.shapes.box_between((-8, -8, 0), (8, 8, 9))]
    eye = controls_for(town, walk=True).camera.eye
    assert np.abs(eye[:2]).max() > 8
    assert eye[2] == pytest.approx(1.6, abs=0.01)


def test_without_a_floor_the_walk_is_a_flight():
    wall = pc.Mesh([(0, 0, 0), (9, 0, 0), (0, 0, 9)], [(0, 1, 2)])
    controls = controls_for(wall, walk=True)
    assert controls.status[0] == "flying"
    knot = controls_for("demo:knot", walk=True)
    assert (pc.render(knot.scene, knot.camera).faces >= 0).mean() > 0.02
    with pytest.raises(pc.InputError, match="no faces"):
        controls_for(pc.Points([(0, 0, 0), (1, 1, 1)]), walk=True)


@pytest.mark.parametrize(
    ("size", "unit", "height"), [(12_000, "mm", 1750), (120, "mm", 10), (30, None, 1.75), (1.2, None, 0.1)]
)
def test_the_walker_suits_the_scene(size, unit, height):
    assert body_for(pc.Scene(pc.shapes.box(size), unit=unit)).height == pytest.approx(height)
