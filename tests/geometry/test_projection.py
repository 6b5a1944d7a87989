import numpy as np
import pytest

from planecut import Camera
from planecut.geometry.projection import from_screen, frustum_planes, to_screen

POINTS = np.random.default_rng(0).uniform(-3, 3, (500, 3))
CAMERAS = [Camera((7, -5, 4), (1, 0, 0.5), size=(300, 200), height=height) for height in (None, 3)]


@pytest.mark.parametrize("camera", CAMERAS)
def test_screen_space_has_the_pixels_keeps_lines_straight_and_leads_back(camera):
    screen = to_screen(camera, POINTS)
    assert screen[:, :2] == pytest.approx(camera.project(POINTS)[:, :2])
    assert from_screen(camera, screen) == pytest.approx(POINTS)
    middles = from_screen(camera, (screen[1:] + screen[:-1]) / 2)
    assert np.abs(np.cross(middles - POINTS[1:], middles - POINTS[:-1])).max() < 1e-10


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_frustum_holds_what_is_in_the_picture(camera):
    points = np.vstack([POINTS, POINTS + 2 * camera.eye])
    x, y, depths = camera.project(points).T
    seen = (x > 0) & (x < 300) & (y > 0) & (y < 200) & (depths > 0)
    planes = frustum_planes(camera)
    assert seen.any()
    assert ((points @ planes[:, :3].T + planes[:, 3] > 0).all(axis=1) == seen).all()
