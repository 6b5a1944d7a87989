"""A level is a scene, so whatever makes a changed copy of a scene works on it."""

import pickle

import numpy as np
import pytest
from levels.wads import artwork, pack, two_rooms

import planecut as pc


@pytest.fixture
def doom(tmp_path):
    (path := tmp_path / "a.wad").write_bytes(pack(two_rooms().lumps() + artwork()))
    return path


def test_a_dungeon_can_be_cut_moved_and_saved(tmp_path):
    level = pc.load("dungeon:1:16x16")
    walls = level.select("walls")
    assert walls.part_names == ("walls",)
    assert (walls.start == level.start).all()
    assert walls.obstacles is walls
    moved = level.scaled(2).rotated(90).translated((0, 0, 5))
    x, y, _ = level.start
    assert moved.start == pytest.approx([-2 * y, 2 * x, 5])
    assert moved.heading == pytest.approx(np.cross((0, 0, 1), level.heading))
    assert moved.body == pytest.approx(level.body.scaled(2))
    assert pc.Walker(pc.BSPTree(moved), moved.start).grounded
    level.save(tmp_path / "a.glb")
    assert len(pc.load(tmp_path / "a.glb").triangles) == len(level.triangles)
    shown = pc.render(level, pc.Camera.fit(level, "top", size=(60, 60)), section="z=1").faces
    assert (shown >= 0).any()


def test_obstacles_go_with_the_faces(doom):
    level = pc.load(doom)
    assert level.recolored("red").obstacles.part_names == level.obstacles.part_names != level.part_names
    moved = pickle.loads(pickle.dumps(level.translated((7, 0, 0))))
    assert moved.obstacles.bounds == pytest.approx(level.obstacles.bounds + np.array([7, 0, 0]))
    floors = level.select("floors")
    assert floors.obstacles is floors


def test_a_slash_after_the_name_of_a_wad_is_ignored_as_for_any_model(doom):
    assert pc.load(f"{doom}/").face_count == pc.load(doom).face_count
