"""A part's clip holds only what lies beside it."""

import numpy as np
from oracles.deep_scenes import grating
from oracles.pictures import on_white, rasterize, worst_error

import planecut as pc
from planecut.writers import svg_parts


def test_a_grating_grows_with_its_crossings():
    small, large = (len(pc.render(grating(count)).drawing.to_svg()) for count in (24, 72))
    assert large < 9 * small


def test_trimming_the_clips_changes_no_pixel(tmp_path, monkeypatch):
    drawing, pictures, sizes = pc.render(grating(20), size=(300, 200)).drawing, [], []
    for many in 0, np.inf:
        monkeypatch.setattr(svg_parts, "_MANY_POINTS", many)
        drawing.save(path := tmp_path / f"{many}.svg")
        pictures.append(on_white(rasterize(path, drawing.size)))
        sizes.append(path.stat().st_size)
    assert sizes[0] < sizes[1]
    assert worst_error(*pictures, reach=0) < 0.1
