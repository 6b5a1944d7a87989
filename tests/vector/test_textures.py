"""Textures in vector files and in the exact method's pixels, against a ray cast."""

import base64
import io
import pickle
import re

import numpy as np
import pytest
from oracles.pictures import excess, on_white, rasterize
from oracles.textures import errors_inside, textured_picture
from PIL import Image

import planecut as pc
from planecut.display_list import Fills
from planecut.display_list.items import placed
from planecut.display_list.paints import lowest
from planecut.writers.canvas import rasterize as to_pixels

SIZE = (160, 120)
SQUARE = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)], float)
STEEP = pc.Camera((0.4, -0.2, 0.25), (0.5, 0.3, 0), fov=70, size=SIZE)
ABOVE = pc.Camera((0.5, 0.5, 5), (0.5, 0.5, 0), up=(0.2, 1, 0), height=1.5, size=SIZE)
Y, X = (np.mgrid[:64, :64] + 0.5) / 64
WAVES = 0.5 + 0.4 * np.dstack([np.sin(2 * np.pi * X), np.cos(4 * np.pi * Y), np.sin(2 * np.pi * (X + Y))])
HOLE = np.dstack([WAVES / 3, np.hypot(X - 0.5, Y - 0.5) > 0.3])
FADING = np.dstack([WAVES, np.sin(np.pi * X)])


def quad(image, tiles=1.0, wrap="repeat", alpha_mode="blend", **options):
    material = pc.Material(pc.Texture(image, wrap), alpha_mode=alpha_mode)
    uv = options.pop("uv", (SQUARE[:, :2] - 0.5) * tiles + 0.5)
    return pc.Mesh(SQUARE, [[0, 1, 2, 3]], uv=uv, material=material, **options)


def terrain(side, image=WAVES, height=0.12, **options):
    y, x = np.mgrid[:side, :side] / (side - 1)
    points = np.dstack([x, y, height * np.sin(9 * x) * np.cos(11 * y)]).reshape(-1, 3)
    grid = np.arange(side * side).reshape(side, side)
    faces = np.stack([grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]], axis=-1).reshape(-1, 4)
    return pc.Mesh(points, faces, uv=points[faces][..., :2], material=pc.Material(image), **options)


def shown(picture, tmp_path):
    """In resvg, in PDFium, and in planecut's own pixels."""
    for suffix in "svg", "pdf":
        picture.save(path := tmp_path / f"a.{suffix}")
        yield rasterize(path, picture.camera.size)
    rgba = to_pixels(picture.drawing, picture.camera.size) / 255
    yield np.dstack([rgba[..., :3] * rgba[..., 3:], rgba[..., 3]])


def images_in(svg):
    return [Image.open(io.BytesIO(base64.b64decode(data))) for data in re.findall('base64,([^"]*)', svg)]


FLOOR = pc.Mesh(SQUARE * 1.2 - 0.1, [[0, 1, 2, 3]], "navy")
CASES = {
    "steep": (quad(WAVES), STEEP),
    "repeated": (quad(WAVES, 2), STEEP),
    "clamped": (quad(WAVES, 2, "clamp"), STEEP),
    "mirrored": (quad(WAVES, 2, "mirror"), ABOVE),
    "far tiles": (quad(WAVES, uv=SQUARE[:, :2] + 1e6), STEEP),
    "a twisted map": (quad(WAVES, uv=[(0, 0), (1, 0), (0.6, 0.7), (0, 1)]), ABOVE),
    "one texel": (quad(WAVES, uv=np.full((4, 2), 0.3)), ABOVE),
    "past the eye": (quad(WAVES, 3).translated((-0.5, -0.5, 0)).scaled(4), STEEP),
    "tinted": (quad(WAVES, colors=(1, 0.5, 0.2)), ABOVE),
    "corner tints": (quad(WAVES, vertex_colors=["red", "white", "#0f08", "white"]), STEEP),
    "translucent": ([FLOOR, quad(WAVES, colors=(1, 1, 1, 0.5))], STEEP),
    "fading": ([FLOOR, quad(FADING)], STEEP),
    "fading, affine": ([FLOOR, quad(FADING)], ABOVE),
    "alpha ignored": ([FLOOR, quad(FADING, alpha_mode="opaque")], STEEP),
    "masked": ([FLOOR, quad(FADING, alpha_mode="mask")], ABOVE),
}


@pytest.mark.parametrize("name", CASES)
def test_a_texture_looks_as_rays_find_it(name, tmp_path):
    scene, camera = pc.Scene(CASES[name][0]), CASES[name][1]
    truth = textured_picture(scene, camera, samples=2)
    for drawn in shown(pc.render(scene, camera), tmp_path):
        # PDFium shifts an image that is turned by half a pixel.
        assert np.abs(on_white(drawn) - on_white(truth)).mean() * 255 < (2 if camera is STEEP else 2.5)
        assert excess(on_white(drawn), on_white(truth)).max() * 255 < 20


@pytest.mark.parametrize("tinted", [False, True])
def test_hills_that_hide_each_other(tinted, tmp_path):
    tints = np.random.default_rng(1).uniform(0.8, 1, (29 * 29, 3)) if tinted else None
    scene = pc.Scene(terrain(30, colors=tints))
    picture, truth = pc.render(scene, STEEP, "unlit"), textured_picture(scene, STEEP, shaded=False)
    for drawn in shown(picture, tmp_path):
        assert errors_inside(drawn, truth, scene, STEEP).mean() < 2
        assert excess(on_white(drawn), on_white(truth)).max() * 255 < 32
    assert len(images_in(picture.drawing.to_svg())) < 40


def test_contours_within_one_mesh_stay_sharp_at_any_zoom(tmp_path):
    scene = pc.Scene(terrain(20))
    small, large = (pc.Camera(STEEP.eye, STEEP.target, fov=70, size=(4 * n, 3 * n)) for n in (15, 180))
    pc.render(scene, small, "unlit").save(tmp_path / "a.svg")
    pixels = pc.render(scene, large, "unlit", samples=1)
    inverse = 1 / pixels.depth
    rows, columns = np.nonzero((inverse[1:-8] > 1.3 * inverse[:-9]) & (inverse[:-9] > 0))
    difference = np.abs(rasterize(tmp_path / "a.svg", small.size, 12) - pixels.rgba / 255).max(axis=2)
    assert len(rows) > 300
    # A sample is four of these pixels high, so a contour within an image would be blurred this far.
    assert np.percentile(difference[[rows - 1, rows + 2], [columns, columns]], 95) * 255 < 16


def test_an_affine_map_keeps_the_pixels_and_shares_them():
    noise = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
    copies = [quad(noise).translated((2 * step, 0, 0)) for step in range(3)]
    svg = pc.render(copies, ortho=True, size=(600, 400)).drawing.to_svg()
    (image,) = images_in(svg)
    rim = (image.width - 50) // 2
    assert np.array_equal(np.asarray(image)[rim:-rim, rim:-rim], noise)


def test_only_the_part_in_use_is_stored():
    svg = pc.render(quad(np.tile(WAVES, (16, 16, 1)), tiles=1 / 16), ABOVE).drawing.to_svg()
    assert max(images_in(svg)[0].size) < 100


@pytest.mark.parametrize("inches", [2, 5])
def test_samples_are_300_to_the_inch_of_the_saved_size(inches, tmp_path):
    pc.render(quad(WAVES), STEEP).save(tmp_path / "a.svg", width=f"{inches}in")
    across, down = map(
        float, re.search(r"matrix\((\S+) 0 0 (\S+)", (tmp_path / "a.svg").read_text()).groups()
    )
    assert 300 <= SIZE[0] / inches / max(across, down) < 310


def test_a_poster_gets_fewer_with_a_warning(monkeypatch, caplog):
    monkeypatch.setattr(pc.limits, "MAX_RESAMPLED_PIXELS", 10_000)
    (image,) = images_in(pc.render(quad(WAVES), STEEP).drawing.to_svg())
    assert image.width * image.height < 10_300
    assert "MAX_RESAMPLED_PIXELS" in caplog.text


def test_lines_show_through_a_cut_out_only(tmp_path):
    line = pc.Lines([(0, 0.5, -1), (1, 0.5, -1)], "red", width=4)
    for drawn in shown(pc.render([quad(HOLE, alpha_mode="mask"), line], ABOVE), tmp_path):
        rows, columns = np.nonzero((drawn[..., 0] > 0.9) & (drawn[..., 1] < 0.1))
        assert np.hypot(rows - 60, columns - 80)[np.abs(columns - 80) < 36].max() == pytest.approx(24, abs=2)


@pytest.mark.parametrize(
    "objects",
    [
        [quad(HOLE), quad(HOLE).scaled(0.3).translated((0.02, 0.03, 1))],
        [terrain(9, HOLE, height=0.01)],
        [quad(WAVES / 3), pc.Mesh(SQUARE / 2 + (0.2, 0.2, 1), [[0, 1, 2, 3]], "black")],
        [quad(WAVES / 3), quad(WAVES / 4).scaled(0.5).translated((0.2, 0.2, 1))],
    ],
    ids=["two layers", "opaque and cut-out faces", "beside a colour", "two images"],
)
def test_no_seam_lets_the_background_through(objects, tmp_path):
    from scipy.ndimage import binary_erosion

    scene = pc.Scene(objects)
    solid = binary_erosion(textured_picture(scene, ABOVE, samples=2)[..., 3] > 0.999, np.ones((5, 5)))
    for drawn in shown(pc.render(scene, ABOVE), tmp_path):
        assert drawn[solid, 3].min() > 0.96


def test_shadows_fall_on_textures_and_stay_vectors(tmp_path):
    roof = pc.Mesh(SQUARE / 3 + (1.1, 0.3, 0.7), [[0, 1, 2, 3]])
    scene = pc.Scene([quad(WAVES), roof], lights=pc.Light(direction=(1, 0, 1)))
    picture = pc.render(scene, ABOVE, shadows=True)
    truth = on_white(textured_picture(scene, ABOVE, samples=1, shaded=False))
    for drawn in shown(picture, tmp_path):
        light = on_white(drawn).sum(axis=2) / truth.sum(axis=2)
        assert light[60, 84] == pytest.approx(0.43, abs=0.03)
        assert light[60, 55] == pytest.approx(0.43 + 0.57 / 2**0.5, abs=0.03)
    assert len(images_in(picture.drawing.to_svg())) == 1


def test_nearest_keeps_texels_square(tmp_path):
    scene = pc.Scene(quad(np.eye(2)))
    truth = textured_picture(scene, ABOVE, shaded=False, nearest=True)
    for drawn in shown(pc.render(scene, ABOVE, "unlit", texture_filter="nearest"), tmp_path):
        assert excess(on_white(drawn), on_white(truth)).max() * 255 < 20


def test_a_section_keeps_the_texture(tmp_path):
    scene = pc.Scene(quad(WAVES))
    truth, kept = on_white(textured_picture(scene, ABOVE, samples=1)), np.s_[45:75, 55:85]
    for drawn in shown(pc.render(scene, ABOVE, section="x=0.8"), tmp_path):
        assert excess(on_white(drawn), truth)[kept].max() * 255 < 4


def test_items_can_be_moved_taken_apart_and_pickled():
    drawing = pc.render([quad(WAVES, name="a"), quad(WAVES, name="b").translated((0, 1, 0))], STEEP).drawing
    (fills,) = drawing.items
    assert isinstance(fills, Fills)
    moved = pc.Drawing((180, 130), [placed(fills.by_part()["a"], 1, (20, 10))])
    assert len(lowest(moved.items[0].paint).images) == 1
    whole = to_pixels(pickle.loads(pickle.dumps(drawing)), SIZE).astype(int)
    assert np.abs(to_pixels(moved, (180, 130))[70:, 20:] - whole[60:]).max() <= 1


def test_the_file_is_the_same_on_any_number_of_threads(tmp_path):
    for threads in 1, 3:
        pc.render(terrain(12), STEEP, threads=threads).save(tmp_path / f"{threads}.pdf")
    assert (tmp_path / "1.pdf").read_bytes() == (tmp_path / "3.pdf").read_bytes()
