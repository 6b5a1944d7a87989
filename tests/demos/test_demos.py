import numpy as np
import pytest
from oracles.solids import is_closed, volume

import planecut as pc
from planecut.demos import DEMOS, demo


@pytest.mark.parametrize("name", DEMOS)
def test_demos_are_named_and_repeatable(name):
    scene = demo(name)
    assert all(mesh.name for mesh in scene.meshes)
    assert np.array_equal(scene.triangles, demo(name.upper()).triangles)


def test_the_benchmark_scenes_have_their_stated_sizes():
    assert (demo("crossing").face_count, demo("triangles").face_count) == (13_924, 300)


@pytest.mark.parametrize("name", ["cycle", "part", "knot", "building"])
def test_solids_are_closed_and_wound_outward(name):
    for mesh in demo(name).meshes:
        assert mesh.name == "windows" or (is_closed(mesh) and volume(mesh) > 0), mesh.name


def test_the_part_has_six_holes_and_its_stated_size():
    scene = demo("part")
    assert len(scene.vertices) - len(scene.triangles) / 2 == 2 - 2 * 6
    assert np.ptp(scene.bounds, axis=0).tolist() == [120, 80, 90]


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(pc.InputError, match=r"'teapot'.*cycle, crossing"):
        demo("teapot")
