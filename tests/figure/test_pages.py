"""Pages of several viewports, with fixtures at given places."""

import pickle

import numpy as np
import pytest

import planecut as pc
from planecut.display_list.items import Text
from planecut.figure.blocks import corners_of, filled
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import Backdrop, BackgroundBox, Caption, TextStyle
from planecut.figure.legends import Legend, LegendEntry
from planecut.figure.page import Page, Viewport
from planecut.picture import PagePicture
from planecut.writers.canvas import rasterize

RED, GREEN, BLUE, WHITE = [255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255] * 4


def viewport(color, left, **fixtures):
    square = pc.Mesh([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], [[0, 1, 2, 3]], color)
    camera = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(100, 100), height=5)
    return Viewport(pc.Scene(square), camera, (left, 0), **fixtures)


def picture(**options):
    scale = pc.ColorScale(["red", "red", "blue", "blue"], (0, 1), 2)
    swatch = filled([corners_of([(0, 0), (10, 10)])], "lime", "legend")
    over = [
        ColorBar(scale, (20, 110), (80, 10), is_upright=False, ticks=[(0, "low"), (1, "high")]),
        Legend(
            [LegendEntry("green", swatch)],
            (120, 110),
            text_style=TextStyle(8),
            background_box=BackgroundBox("white"),
        ),
    ]
    viewports = [
        viewport("red", 0, under=[Backdrop("black", "white")]),
        viewport("blue", 100, over=[Caption("right", (50, 0), (0.5, 0), TextStyle(14, "red"))]),
    ]
    return PagePicture(Page((200, 150), viewports, "white", over=over), None, {"style": "unlit", **options})


def texts(picture):
    return {item.text: item for item in picture.drawing.items if isinstance(item, Text)}


@pytest.mark.parametrize("kind", ["vectors", "pixels"])
def test_everything_is_where_it_was_put(kind):
    page = pickle.loads(pickle.dumps(picture()))
    rgba = page.rgba if kind == "pixels" else rasterize(page.drawing, page.size)
    places = [(50, 50), (150, 50), (30, 115), (90, 115), (125, 115), (110, 90)]
    assert [rgba[y, x].tolist() for x, y in places] == [RED, BLUE, RED, BLUE, GREEN, WHITE]
    assert np.abs(rgba[:100, 5, 0] - np.linspace(255, 0, 100)).max() < 4
    assert texts(page)["right"].position[0] == 150
    assert page.faces[50, [50, 100, 150]].tolist() == [0, -1, 0]


def test_options_take_the_place_of_the_pages_own():
    page = picture(background=None, colorbar=False, font_size=9, view="bottom")
    assert page.rgba[1, 1, 3] == 0
    assert {text: item.size for text, item in texts(page).items()} == {"right": 9, "green": 9}
    assert page.camera.axes[2] @ page.camera.up == 1


def test_a_cropped_page_keeps_its_parts_together():
    whole, cropped = picture(), picture(crop=True)
    assert cropped.size[0] < 180
    shift = cropped.project((0, 0, 0))[:2] - whole.project((0, 0, 0))[:2]
    assert np.allclose(np.subtract(texts(cropped)["low"].position, texts(whole)["low"].position), shift)
    x, y = (shift + np.array([150, 50])).astype(int)
    assert cropped.rgba[y, x].tolist() == BLUE


@pytest.mark.parametrize("suffix", ["svg", "pdf", "eps", "dxf", "png"])
def test_a_page_saves_at_a_width(tmp_path, suffix):
    picture().save(path := tmp_path / f"page.{suffix}", width="80mm")
    assert b'width="80mm" height="60mm"' in path.read_bytes() if suffix == "svg" else path.stat().st_size


def test_matplotlib_shows_a_page():
    from matplotlib.figure import Figure

    import planecut.mpl

    shown = planecut.mpl.show(picture(), Figure().add_subplot())
    assert shown.drawing.size == (200, 150)
    assert np.allclose(shown.project((0, 0, 0)), (50, 50))
    with pytest.raises(pc.InputError, match="2D axes"):
        planecut.mpl.show(picture(), Figure().add_subplot(projection="3d"))
