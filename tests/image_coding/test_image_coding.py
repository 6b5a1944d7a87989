import hashlib
import io

import numpy as np
import pytest
import shapely
from oracles.pictures import rasterize, worst_error
from PIL import Image, ImageCms
from skimage import data

import planecut as pc
from planecut.image_coding import pixels
from planecut.image_coding.codec import CodedImage, decode_image, encode_image
from planecut.image_coding.pixels import psnr

Y, X = np.mgrid[:48, :64] + 0.5


def shapes(channels=3):
    """A disc and a wedge over a ramp; the alpha is clear on the left and opaque on the right."""
    disc, wedge = np.hypot(X - 40, Y - 20) < 13, 2 * Y > X + 40
    rgb = np.dstack([3 * X, 200 - 3 * Y, 60 + 0 * X])
    rgb[disc], rgb[wedge] = (250, 220, 30), (20, 40, 160)
    alpha = 255 * (X > 12 + Y / 4)
    planes = {1: [rgb[..., 1]], 2: [rgb[..., 1], alpha], 3: [rgb], 4: [rgb, alpha]}[channels]
    return np.dstack(planes).astype(np.uint8).squeeze()


@pytest.mark.parametrize(("length", "least"), [(2000, 28.0), (4000, 29.2)])
def test_camera_is_well_above_jpeg_2000(length, least):
    camera = data.camera()
    coded = encode_image(camera, max_bytes=length)
    assert 0.99 * length <= len(coded) <= length
    assert 10 * np.log10(255**2 / np.mean((decode_image(coded) - camera.astype(float)) ** 2)) > least
    file, best = io.BytesIO(), {"irreversible": True, "no_jp2": True, "quality_mode": "rates"}
    Image.fromarray(camera).save(file, "JPEG2000", quality_layers=[camera.size / length], **best)
    assert file.tell() >= 0.99 * length
    assert psnr(camera, np.asarray(Image.open(file))) < least - 0.5


@pytest.mark.core
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_more_bytes_give_less_error(channels):
    image, scores = shapes(channels), []
    for length in (40, 120, 600):
        coded = encode_image(image, length)
        decoded = decode_image(coded)
        assert len(coded) <= length
        assert (decoded.shape, decoded.dtype) == (image.shape, np.uint8)
        scores.append(psnr(image, decoded))
    assert scores == sorted(scores)
    assert scores[-1] > 38


@pytest.mark.core
def test_any_shape_and_budget():
    rng = np.random.default_rng(0)
    for shape in [(1, 1), (1, 40), (40, 1), (2, 2, 4), (7, 5, 2), (3, 300, 3), (19, 23)]:
        image, length = rng.integers(256, size=shape, dtype=np.uint8), int(rng.integers(31, 300))
        coded = encode_image(image, length)
        assert len(coded) <= length
        assert decode_image(coded).shape == shape


@pytest.mark.parametrize("image", [0 * X + 0.3, X + 2 * Y > 70.2, data.camera()[100:116, 200:216]])
def test_an_ample_budget_is_lossless_here(image):
    assert psnr(image, decode_image(encode_image(image, 10_000))) == np.inf


def test_a_slanted_edge_takes_one_cut_and_a_ramp_none():
    edge, ramp = X + 2 * Y > 70.2, (X + Y) / 120
    assert psnr(edge, decode_image(encode_image(edge, max_cells=2))) > 28
    assert psnr(ramp, decode_image(encode_image(ramp, max_cells=1))) > 45
    assert np.ptp(decode_image(encode_image(ramp, max_cells=1, degree=0))) == 0


@pytest.mark.parametrize("count", [1, 2, 7, 60])
def test_a_budget_of_cells_is_used_up(count):
    assert CodedImage(encode_image(data.camera()[::8, ::8], max_cells=count)).cell_count == count


@pytest.mark.parametrize(("length", "count"), [(100, 40), (400, 40), (130, 40)])
def test_both_budgets_hold(length, count):
    coded = encode_image(data.camera()[::8, ::8], length, max_cells=count)
    used = len(coded) / length, CodedImage(coded).cell_count / count
    assert 0.95 < max(used) <= 1


@pytest.mark.core
def test_cells_tile_the_image_and_hold_the_means_of_their_pixels():
    image = shapes()
    coded = CodedImage(encode_image(image, max_cells=30, degree=0))
    cells, decoded = [shapely.Polygon(cell) for cell in coded.cells], coded.pixels()
    assert sum(cell.area for cell in cells) == pytest.approx(64 * 48)
    assert shapely.union_all(cells, grid_size=1e-9).area == pytest.approx(64 * 48)
    for cell, color in zip(cells, coded.colors, strict=True):
        assert cell.convex_hull.area == pytest.approx(cell.area)
        inside = shapely.contains_xy(cell, X + 2**-10, Y + 2**-13)
        assert (decoded[inside] == np.rint(255 * color[:3])).all()
        # The quantiser's error in a cell's colour falls with the root of its area.
        error = np.abs(image[inside].mean(axis=0) - 255 * color[:3]).max()
        assert error < 1 + coded._header.step / inside.sum() ** 0.5


@pytest.mark.parametrize("size", [(192, 144), (100, 31), (16, 12)])
def test_any_size_shows_what_the_svg_shows(size, tmp_path):
    coded = CodedImage(encode_image(shapes(), max_cells=25, degree=0))
    coded.drawing((8 * size[0], 8 * size[1])).save(tmp_path / "cells.svg")
    drawn = rasterize(tmp_path / "cells.svg", (8 * size[0], 8 * size[1]))
    assert drawn[..., 3].min() > 0.99  # No seams.
    expected = drawn[..., :3].reshape(size[1], 8, size[0], 8, 3).mean(axis=(1, 3))
    assert np.abs(coded.pixels(size) - 255 * expected).mean() < 1.2
    assert worst_error(coded.pixels(size), 255 * expected) <= 24


def test_gradients_scale_with_the_size():
    coded = encode_image((X + 2 * Y) / 160, max_cells=1)
    y, x = (np.mgrid[:192, :128] + 0.5) / [[[4]], [[2]]]
    assert np.abs(decode_image(coded, (128, 192)) - 255 * (x + 2 * y) / 160).max() < 1.5


def test_smoothing_helps_and_does_not_depend_on_the_bands(monkeypatch):
    image = data.camera()[::4, ::4]
    coded = CodedImage(encode_image(image, 500))
    whole, large = coded.pixels(), coded.pixels((150, 140))
    assert psnr(image, whole) > psnr(image, coded._painter.smooth_pixels((0,) * 6)) + 0.05
    monkeypatch.setattr(pixels, "_SAMPLES_PER_BAND", 700)
    assert (coded.pixels() == whole).all()
    assert (coded.pixels((150, 140)) == large).all()


def test_hidden_colours_cost_nothing_and_clear_stays_clear():
    image = shapes(4)
    noisy, clear = image.copy(), image[..., 3] == 0
    noisy[clear, :3] = np.random.default_rng(0).integers(256, size=(clear.sum(), 3))
    coded = encode_image(image, 200)
    assert encode_image(noisy, 200) == coded
    alpha = decode_image(coded)[..., 3]
    assert (alpha[:, :4] == 0).all()
    assert (alpha[:, 34:] == 255).all()


def test_a_large_image_is_fitted_on_a_coarser_grid():
    image = np.asarray(Image.fromarray(shapes(2)).resize((2401, 1803), Image.Resampling.BILINEAR))
    coded = CodedImage(encode_image(image, 90))
    assert coded._tree.size == (1201, 902)
    assert np.concatenate(coded.cells).max(axis=0) == pytest.approx([2401, 1803])
    assert psnr(image, coded.pixels()) > 24


@pytest.mark.core
def test_threads_do_not_change_the_bytes():
    assert len({encode_image(shapes(), 300, threads=threads) for threads in (1, 2, 5)}) == 1


def test_a_listener_can_stop_the_work():
    def stop(stage, fraction):
        raise TimeoutError

    with pc.progress(stop), pytest.raises(TimeoutError):
        encode_image(shapes(), 300)


def test_every_type_of_array_gives_the_same():
    image = shapes()
    kinds = [image, image / 255, image.astype(np.uint16) * 257, image.tolist(), Image.fromarray(image)]
    assert len({hashlib.sha256(encode_image(kind, 80)).digest() for kind in kinds}) == 1


@pytest.mark.parametrize(
    ("mode", "name", "channels"),
    [
        ("1", "PNG", 1),
        ("P", "GIF", 3),
        ("CMYK", "TIFF", 3),
        ("LA", "PNG", 2),
        ("RGBA", "WEBP", 4),
        ("F", "TIFF", 1),
    ],
)
def test_pillow_modes(mode, name, channels):
    source, file = Image.fromarray(shapes(channels)), io.BytesIO()
    source.convert(mode, dither=Image.Dither.NONE, palette=Image.Palette.ADAPTIVE).save(
        file, name, lossless=True
    )
    expected = shapes(1) >= 128 if mode == "1" else shapes(channels)
    assert psnr(expected, pixels.read_pixels(file.getvalue())) > 35


def test_deep_grey_transparent_colours_and_opaque_alpha():
    def saved(image, **options):
        image.save(file := io.BytesIO(), "PNG", **options)
        return pixels.read_pixels(file.getvalue())

    assert (saved(Image.fromarray(shapes(1).astype(np.uint16) * 257))[..., 0] == shapes(1)).all()
    keyed = saved(Image.fromarray(shapes()), transparency=(250, 220, 30))
    assert ((keyed[..., 3] == 0) == (np.hypot(X - 40, Y - 20) < 13)).all()
    assert saved(Image.fromarray(shapes()).convert("RGBA")).shape == (48, 64, 3)


def test_a_colour_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    image = Image.fromarray(shapes(4))
    image.info["icc_profile"] = swapped
    assert psnr(shapes(4)[..., [2, 1, 0, 3]], pixels.as_pixels(image)) > 45
    image.info["icc_profile"] = b"damaged"
    assert (pixels.as_pixels(image) == shapes(4)).all()


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.zeros((4, 4, 5)), {}, "shape"),
        (np.zeros((0, 4)), {}, "shape"),
        ([[1, 2], [3]], {}, "not an array"),
        (np.full((4, 4), 200.0), {}, r"0\.\.1"),
        (np.full((4, 4), np.nan), {}, "nan"),
        (np.full((4, 4), -1), {}, r"0\.\.255"),
        (np.full((4, 4), "a"), {}, "numbers"),
        (X > 9, {"max_bytes": 24}, "max_bytes.*25"),
        (X > 9, {"max_cells": 2.5}, "max_cells"),
        (X > 9, {"degree": 2}, "degree"),
        (np.broadcast_to(0.0, (60_000, 60_000)), {}, "MAX_PIXELS"),
    ],
)
def test_bad_input(image, options, message):
    with pytest.raises(pc.Error, match=message):
        encode_image(image, **options)


@pytest.mark.parametrize("size", [(0, 5), (5,), 7, (2.5, 3), (70_000, 1), (60_000, 60_000)])
def test_bad_sizes(size):
    with pytest.raises(pc.Error):
        decode_image(encode_image([[1]]), size)
