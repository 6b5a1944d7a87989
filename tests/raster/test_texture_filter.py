"""Textures at grazing angles, and masks from afar, against many rays a pixel."""

from functools import cache

import numpy as np
import pytest
from oracles.pictures import on_white
from oracles.textures import textured_picture

import planecut as pc

FLOOR = np.array([(-30, -30, 0), (30, -30, 0), (30, 30, 0), (-30, 30, 0)])
_ROWS, _COLUMNS = np.indices((32, 32))
STRIPES = (_COLUMNS < 16) * 1.0
GRID = np.dstack([0 * STRIPES] * 3 + [(_ROWS < 4) | (_COLUMNS < 4)])


@cache
def grazing(mode, roll):
    material = pc.Material(GRID if mode == "mask" else STRIPES, alpha_mode=mode)
    scene = pc.Scene(pc.Mesh(FLOOR, [[0, 1, 2, 3]], uv=FLOOR[:, :2] * 2, material=material))
    camera = pc.Camera((0.1, -5, 1), (0.3, 4, 0), up=(roll, 0, 1), fov=5, size=(40, 24))
    return scene, camera, on_white(textured_picture(scene, camera, samples=9, shaded=False))


@pytest.mark.parametrize("method", ["zbuffer", "painter", "warnock", "ray"])
@pytest.mark.parametrize(("mode", "roll"), [("opaque", 0), ("opaque", 1), ("mask", 1)])
def test_a_texture_stays_sharp_across_the_line_of_sight(method, mode, roll):
    scene, camera, truth = grazing(mode, roll)
    errors = 255 * np.abs(on_white(pc.render(scene, camera, "unlit", method=method).rgba / 255) - truth)
    assert np.ptp(truth) > 0.6
    # The mask's cross wires are a fifth of a pixel high, so taps and rays alike meet them by chance.
    assert errors.mean() < (13 if mode == "mask" else 3)
    assert errors.max() < (90 if mode == "mask" else 50)


@pytest.mark.parametrize("method", ["zbuffer", "painter", "warnock", "ray"])
def test_a_distant_mask_covers_its_share(method):
    material = pc.Material(GRID, alpha_mode="mask")
    mesh = pc.Mesh(FLOOR, [[0, 1, 2, 3]], uv=FLOOR[:, :2] * 7, material=material)
    camera = pc.Camera((0, 0, 9), (0, 0, 0), height=20, size=(16, 16))
    alphas = pc.render(mesh, camera, "unlit", method=method).rgba[..., 3]
    assert np.abs(alphas - 255 * GRID[..., 3].mean()).max() < 3
