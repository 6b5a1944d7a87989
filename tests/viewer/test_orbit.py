import numpy as np
import pytest

import planecut as pc
from planecut.scene.camera import VIEWS
from planecut.viewer.window import controls_for

SIZE = (320, 200)


@pytest.fixture(params=[(0, 0, 1), (0, 1, 0)], ids=["z up", "y up"])
def scene(request):
    return pc.Scene(pc.shapes.box((4, 2, 1)).translated((5, 6, 7)), up=request.param)


@pytest.fixture(params=[False, True], ids=["perspective", "orthographic"])
def controls(request, scene):
    return controls_for(scene, pc.Camera.fit(scene, size=SIZE, ortho=request.param))


def places(controls):
    return controls.camera.project(controls.scene.vertices)[:, :2]


@pytest.mark.parametrize("view", VIEWS)
def test_the_first_view_is_the_one_given(scene, view):
    camera = pc.Camera.fit(scene, view, size=SIZE)
    assert np.allclose(places(controls_for(scene, camera)), camera.project(scene.vertices)[:, :2])


def test_the_near_side_follows_a_drag_while_the_horizon_stays_level(controls):
    before = controls.camera
    near = before.target - before.axes[2]
    controls.drag((30, 20))
    after = controls.camera
    assert (after.project(near)[:2] > before.project(near)[:2]).all()
    assert np.array_equal(after.target, before.target)
    assert after.axes[0] @ controls.scene.up == pytest.approx(0)


def test_the_view_stops_at_the_pole_without_a_jump(controls):
    right = controls.camera.axes[0]
    controls.drag((0, 5000))
    assert np.allclose(controls.camera.axes[[0, 2]], [right, -controls.scene.up])


def test_panning_follows_the_mouse(controls):
    point = controls.camera.target
    controls.drag((25, -10), pans=True)
    assert np.allclose(controls.camera.project(point)[:2], (185, 90))


def test_zooming_keeps_the_point_under_the_mouse(controls):
    camera = controls.camera
    origin, direction = camera.rays((250, 40))
    point = origin + direction * camera.project(camera.target)[2]
    extent = np.ptp(places(controls)[:, 0])
    controls.scroll(3, (250, 40))
    assert np.allclose(controls.camera.project(point)[:2], (250, 40))
    assert np.ptp(places(controls)[:, 0]) > 1.3 * extent


@pytest.mark.parametrize("notches", [-50, 50])
def test_no_zoom_is_too_far_to_come_back_from(controls, notches):
    first = places(controls)
    for _ in range(200):
        controls.scroll(notches, (0, 0))
    assert controls.state.draft(controls.scene, controls.camera).shape == (200, 320, 4)
    controls.press("f")
    assert np.allclose(places(controls), first)


def test_an_orthographic_zoom_never_cuts_into_the_model(scene):
    controls = controls_for(scene)
    controls.press("o")
    controls.scroll(40)
    assert controls.camera.is_orthographic
    assert controls.camera.project(scene.vertices)[:, 2].min() > 0


def test_digits_choose_named_views(controls):
    for key, view in zip("1234567", ("front", "back", "left", "right", "top", "bottom", "iso"), strict=True):
        controls.press(key)
        expected = pc.Camera.fit(controls.scene, view, size=SIZE, ortho=controls.camera.is_orthographic)
        assert np.allclose(places(controls), expected.project(controls.scene.vertices)[:, :2])


def test_only_a_change_asks_for_a_new_frame(controls):
    controls.advance(set(), 0.1)
    controls.press("j")
    controls.press("h")
    assert controls.revision == 0
    for key in ("left", "up", "+"):
        before, revision = places(controls), controls.revision
        controls.advance({key}, 0.1)
        assert controls.revision > revision
        assert not np.allclose(places(controls), before)
