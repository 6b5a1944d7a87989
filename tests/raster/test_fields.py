import numpy as np
import pytest
from oracles.fields import away_from_contours, errors, interpolated, mapped

import planecut as pc

pytestmark = pytest.mark.core

BOX = pc.shapes.box()
CAMERA = pc.Camera((1.3, -1.1, 0.9), (0, 0, 0), fov=60, size=(160, 160))
VALUES = np.random.default_rng(1).uniform(1, 9, 8)
METHODS = ["zbuffer", "painter", "warnock", "ray"]


def drawn(scene, method, camera=CAMERA):
    return pc.render(scene, camera, "unlit", method, colorbar=False).rgba / 255


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("levels", "log"), [(None, False), (5, False), (None, True), (4, True)])
def test_values_are_interpolated_and_then_mapped(method, levels, log):
    mesh = BOX.colored_by(VALUES, clim=(2, 8), levels=levels, log_scale=log)
    values, depths = interpolated(pc.Scene(mesh), CAMERA, VALUES)
    truth = mapped(values[..., 0], "viridis", 2, 8, levels, log)
    mean, _, worst = errors(drawn(mesh, method), truth, away_from_contours(depths, truth))
    assert mean < 0.6
    assert worst < 6


@pytest.mark.parametrize("method", [*METHODS, "exact"])
def test_missing_values_plateaus_and_clear_bands(method):
    corners, camera = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], None

    def colors(values, **options):
        mesh = pc.Mesh(corners, [(0, 1, 2, 3)], scalars=values, **options)
        rgba = pc.render(
            mesh, camera, "unlit", method, view="top", ortho=True, size=(40, 40), colorbar=False
        ).rgba
        return {tuple(color) for color in rgba[10:30, [10, 29]].reshape(-1, 4).tolist()}

    bands = {"cmap": ["red", "blue"], "levels": 2, "clim": (0, 0.6)}
    assert colors([0, 1, 1, np.nan], nan_color="lime") == {(0, 255, 0, 255)}
    assert colors([0.3] * 4, **bands) == {(0, 0, 255, 255)}
    if method != "exact":
        assert colors([0, 0.6, 0.6, 0], opacity=[0, 1], **bands) == {(0, 0, 0, 0), (0, 0, 255, 255)}


@pytest.mark.parametrize("method", [*METHODS, "exact"])
@pytest.mark.parametrize(
    "looks", [{"scalars": [0, 1], "cmap": "gray"}, {"vertex_colors": ["black", "white"]}]
)
def test_colours_run_along_a_line_in_true_perspective(method, looks):
    ends = np.array([(-1, 0, 0), (4, 8, 0)])
    camera = pc.Camera((0, -2, 0), (0, 0, 0), fov=60, size=(400, 400))
    rgba = drawn(pc.Lines(ends, width=2, **looks), method, camera)
    columns = np.arange(40, 330)
    slopes = (columns + 0.5 - 200) / camera.focal_length
    assert np.abs(rgba[200, columns, 0] - (1 + 2 * slopes) / (5 - 8 * slopes)).max() < 7 / 255
