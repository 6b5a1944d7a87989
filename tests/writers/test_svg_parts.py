"""A part's group in an SVG, as an editor changes it."""

from functools import cache

import numpy as np
import pytest
from oracles.journals import assembly, edited, left_behind
from oracles.pictures import excess, on_white, rasterize
from scipy.ndimage import binary_erosion

from planecut.writers.canvas import rasterize as painted

SIZE = (200, 150)
picture = cache(lambda outline: assembly(SIZE, outline=outline))


@pytest.mark.parametrize(
    ("name", "outline", "edit"),
    [
        ("box", False, ("display", "none")),
        ("box", True, None),
        ("ring", True, ("transform", "translate(0 999)")),
        ("ball", True, None),
        ("field", True, ("opacity", "0")),
    ],
)
def test_a_part_leaves_nothing_behind_and_takes_nothing_else(name, outline, edit, tmp_path):
    assert left_behind(picture(outline), name, tmp_path / "a.svg", edit) == 0


def test_a_part_fades_evenly(tmp_path):
    picture(True).save(path := tmp_path / "a.svg")
    faces, scene = picture(True).faces, picture(True).scene
    own = binary_erosion(
        (faces >= 0) & (scene.face_parts[faces] == scene.part_names.index("ring")), iterations=3
    )
    assert rasterize(edited(path, "ring", ("opacity", "0.4")), SIZE)[own, 3] == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize("outline", [False, True])
def test_parts_join_without_seams_and_spare_each_others_lines(outline, tmp_path):
    picture(outline).save(path := tmp_path / "a.svg")
    drawn, truth = rasterize(path, SIZE, 2), painted(picture(outline).drawing, (400, 300)) / 255
    truth[..., :3] *= truth[..., 3:]
    inside = binary_erosion(truth[..., 3] > 0.99, iterations=4)
    assert 1 - drawn[inside, 3].mean() < 1e-3
    assert 255 * np.abs(drawn - truth)[inside].mean() < 2
    assert np.percentile(excess(on_white(truth), on_white(drawn)), 99.9) < 0.15
