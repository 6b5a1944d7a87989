"""`view`, `size` and `ortho` in place of a camera."""

from typing import get_args

import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main
from planecut.options.viewpoint import ViewName
from planecut.scene.camera import VIEWS

BOX = pc.shapes.box((1, 2, 3))
OWN = pc.Camera((5, -6, 4), (0, 0, 1), fov=50, size=(90, 60))
PLAN = pc.Camera((0, 0, 9), (0, 0, 0), (0, 1, 0), size=(40, 30), height=5)
STAGED = pc.Scene(BOX, camera=OWN, cameras={"plan": PLAN})
PROBES = np.random.default_rng(0).uniform(-1, 1, (8, 3))


def assert_same(camera, expected):
    assert camera.size == expected.size
    np.testing.assert_allclose(camera.project(PROBES), expected.project(PROBES), atol=1e-9)


def test_every_named_view_is_a_choice():
    assert get_args(ViewName) == tuple(VIEWS)


@pytest.mark.parametrize("view", ["front", "TOP", (1, 2, 3), np.array([1.0, 2, 3])])
@pytest.mark.parametrize("ortho", [False, True])
def test_they_stand_for_a_fitted_camera(view, ortho):
    options = {"view": view, "size": (80, 60), "ortho": ortho}
    camera = pc.Camera.fit(BOX, **options)
    assert_same(pc.render(BOX, **options).camera, camera)
    np.testing.assert_allclose(pc.visible(BOX, **options).areas, pc.visible(BOX, camera).areas, atol=1e-3)
    ends = pc.edges(BOX, **options).segments.ends
    np.testing.assert_allclose(ends, pc.edges(BOX, camera).segments.ends, atol=1e-3)


def test_a_plot_fills_its_page_from_the_view():
    points = pc.plot(BOX, view="front", ortho=True, margin=10).items[0].lines.points
    np.testing.assert_allclose(np.ptp(points, axis=0), (277 / 3, 277), atol=0.05)


def test_what_is_unsaid_comes_from_the_scenes_own_camera():
    assert pc.render(STAGED).camera is OWN
    assert_same(
        pc.render(STAGED, size=(30, 20)).camera, pc.Camera(OWN.eye, OWN.target, fov=50, size=(30, 20))
    )
    assert_same(pc.render(STAGED, view="top").camera, pc.Camera.fit(BOX, "top", size=OWN.size))
    flat = pc.render(STAGED, ortho=True).camera
    assert flat.is_orthographic
    beside = OWN.target + OWN.axes[0]
    np.testing.assert_allclose(flat.project(beside), OWN.project(beside))


def test_a_camera_is_chosen_by_name():
    assert pc.render(STAGED, "plan").camera is PLAN
    larger = pc.render(STAGED, "plan", size=(80, 60)).camera
    assert (larger.size, larger.height) == ((80, 60), 5)
    assert not pc.render(STAGED, "plan", ortho=False).camera.is_orthographic
    with pytest.raises(pc.InputError, match="unknown camera 'door': choose from plan"):
        pc.render(STAGED, "door")


def test_a_view_frames_what_a_section_leaves():
    camera = pc.render(BOX, view="front", section="+z").camera
    assert_same(camera, pc.Camera.fit(BOX, "front", section="+z"))
    assert camera.target[2] < -0.5


@pytest.mark.parametrize("function", [pc.render, pc.visible, pc.edges, pc.plot])
@pytest.mark.parametrize(
    ("camera", "options", "message"),
    [
        (OWN, {"view": "top"}, "either a camera or view="),
        (OWN, {"size": (8, 6)}, "either a camera or size="),
        (OWN, {"ortho": True}, "either a camera or ortho="),
        ("plan", {"view": "top"}, "either a camera or view="),
        (None, {"view": "frnt"}, "unknown view 'frnt'"),
        (None, {"view": (0, 0, 0)}, "view"),
        (None, {"size": 800}, "size must be"),
        (None, {"size": ()}, "size must be"),
        (None, {"size": "800x600"}, "size must be"),
        (None, {"ortho": "no"}, "ortho must be"),
    ],
)
def test_mistakes_are_named(function, camera, options, message):
    with pytest.raises(pc.InputError, match=message):
        function(STAGED, camera, **options)


def test_the_command_draws_the_same_file(tmp_path):
    words = f"render demo:crossing --view left --size 80x60 --ortho -o {tmp_path / 'a.svg'}".split(maxsplit=8)
    assert CliRunner().invoke(main, words).exit_code == 0
    pc.render(pc.demo("crossing"), view="left", size=(80, 60), ortho=True).save(tmp_path / "b.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
