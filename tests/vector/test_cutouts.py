"""The holes of alpha masks in line drawings and shadows."""

import numpy as np
import pytest

import planecut as pc
from planecut.visibility.cutouts import cut_outs

SQUARE = np.array([[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]])
FRONT = pc.Camera((0.5, -5, 0.5), (0.5, 0, 0.5), height=1.25, size=(100, 100))


def fence(wrap="repeat", mode="mask", clear=0):
    """Two tiles each way, with a square hole off the middle of each."""
    pixels = np.full((16, 16, 4), 255, np.uint8)
    pixels[2:10, 2:10] = 0, 0, 0, clear
    material = pc.Material(pc.Texture(pixels, wrap), alpha_mode=mode)
    return pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * 2 - 1, material=material)


@pytest.mark.parametrize(("wrap", "mode"), [("repeat", "mask"), ("mirror", "blend"), ("clamp", "mask")])
def test_the_pieces_are_what_the_texture_shows(wrap, mode):
    mesh = fence(wrap, mode)
    points = (np.random.default_rng(0).integers(0, 32, (500, 2)) + 0.5) / 32
    hits = pc.Index(cut_outs(pc.Scene(mesh)).scene).cast(np.insert(points, 1, -1, axis=1), (0, 1, 0))
    assert ((hits.faces >= 0) == (mesh.material.texture.sample(points * 2 - 1)[:, 3] > 0.5)).all()


def test_only_the_holes_get_lines():
    found = pc.edges(fence(), FRONT).segments
    assert np.linalg.norm(np.diff(found.world, axis=1), axis=2).sum() == pytest.approx(8, rel=0.03)
    assert set(found.faces[:, 0]) == {0}


@pytest.mark.parametrize("method", ["exact", "zbuffer"])
def test_a_line_shows_through_the_holes(method):
    line = pc.Lines([[(0, 1, 0.3125), (1, 1, 0.3125)]], "red", width=4)
    rgba = pc.render([fence(), line], FRONT, style="lines", method=method, background="white").rgba
    is_red = rgba[65, [25, 43, 65, 83], 0].astype(int) - rgba[65, [25, 43, 65, 83], 1] > 200
    assert is_red.tolist() == [True, False, True, False]


def test_light_falls_through_the_holes_as_rays_do():
    wall = pc.Mesh(SQUARE * 3 + (-1, 1, -1), [[0, 1, 2, 3]], "white")
    scene = pc.Scene([fence().translated((-1.5, 0, 0)), wall], lights=[pc.Light(direction=(-1.5, -1, 0))])
    exact, rays = (pc.render(scene, FRONT, method=way, shadows=True).rgba[..., 0] for way in ("exact", "ray"))
    assert np.ptp(rays) > 50
    assert np.abs(exact.astype(int) - rays).mean() < 1


def test_a_window_stays_translucent():
    assert cut_outs(pc.Scene(fence(mode="blend", clear=60))) is None


def test_past_the_limit_faces_stay_whole(monkeypatch, caplog):
    monkeypatch.setattr(pc.limits, "MAX_CUTOUT_FACES", 3)
    assert cut_outs(pc.Scene(fence())) is None
    assert "MAX_CUTOUT_FACES" in caplog.text


def test_a_face_that_is_all_clear_is_gone():
    mesh = fence()
    clear = pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=SQUARE[:, ::2] * 0.2 + (0.2, 0.5), material=mesh.material)
    assert not pc.render(clear, FRONT, style="lines").rgba.any()


@pytest.mark.parametrize("method", ["exact", "zbuffer", "painter", "warnock", "ray"])
def test_a_section_has_no_rim_across_the_holes(method):
    picture = pc.render(
        fence(), FRONT, "unlit", section="0 0 0.8125 0 0 1", method=method, background="white"
    )
    assert (picture.rgba[25, [25, 43, 65, 83], 0] < 200).tolist() == [False, True] * 2


@pytest.mark.parametrize("method", ["exact", "zbuffer", "ray"])
def test_hatching_shows_through_the_holes_and_faces_keep_their_numbers(method):
    scene = [fence(), pc.shapes.box_between((0, 0.5, 0), (1, 2, 1), colors="white")]
    notch = [pc.Plane((0, 1, 0), (0, -1, 0)), pc.Plane((0, 0.25, 0), (0, 1, 0))]
    picture = pc.render(scene, FRONT, "unlit", section=notch, method=method)
    is_inked = picture.rgba[..., 0] < 200
    assert is_inked[18:32, 18:32].any()
    assert not is_inked[38:52, 14:86].any()
    assert picture.faces[45, 25] == 0
    assert picture.faces[25, 25] >= 7
