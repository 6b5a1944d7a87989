"""Points with symbols, outlines and sizes of their own."""

import io

import numpy as np
import pytest
import resvg_py
from PIL import Image

import planecut as pc

CAMERA = pc.Camera((0, 0, 5), (0, 0, 0), (0, 1, 0), size=(100, 100), height=100)
AREAS = {"circle": np.pi / 4, "square": 1, "diamond": 0.5, "cross": 0.2256, "x": 0.2256}
AREAS |= {"circle-open": np.pi / 4 * (1 - 0.83**2), "square-open": 1 - 0.83**2}
AREAS["diamond-open"] = 0.5 - (0.5**0.5 - 0.17) ** 2


def pixels_of(objects, way):
    picture = pc.render(objects, CAMERA)
    if way == "pixels":
        return picture.rgba / 255
    png = resvg_py.svg_to_bytes(svg_string=picture.drawing.to_svg())
    return np.asarray(Image.open(io.BytesIO(bytes(png))).convert("RGBA")) / 255


@pytest.mark.parametrize("way", ["pixels", "vectors"])
@pytest.mark.parametrize("symbol", AREAS)
def test_each_dot_covers_its_symbol_s_area_at_its_own_size(symbol, way):
    alpha = pixels_of(pc.Points([(-25, 0, 0), (25, 0, 0)], size=[24, 44], symbol=symbol), way)[..., 3]
    areas = alpha[:, :50].sum(), alpha[:, 50:].sum()
    assert areas == pytest.approx(AREAS[symbol] * np.array([24, 44]) ** 2, rel=0.06)


@pytest.mark.parametrize("way", ["pixels", "vectors"])
@pytest.mark.parametrize("symbol", ["circle", "square"])
def test_a_nearer_dot_covers_the_outline_of_a_farther(symbol, way):
    dots = pc.Points([(10, 0, 1), (-10, 0, 0)], ["red", "lime"], size=40, symbol=symbol, outline="blue:4")
    row = pixels_of(dots, way)[50, [20, 30, 40, 50, 60, 80], :3].round()
    assert row.argmax(axis=1).tolist() == [2, 1, 2, 0, 0, 2]


@pytest.mark.parametrize("way", ["pixels", "vectors"])
@pytest.mark.parametrize("symbol", ["circle-open", "square-open"])
def test_an_open_symbol_is_outlined_on_both_edges(symbol, way):
    row = pixels_of(pc.Points([(0, 0, 0)], "red", size=82, symbol=symbol, outline="blue:2"), way)[50]
    assert row[[9, 12, 15], :3].argmax(axis=1).tolist() == [2, 0, 2]
    assert not row[20:80, 3].any()


def test_sizes_follow_their_dots_past_a_mask():
    dots = pc.Points(np.ma.masked_invalid([(0, 0, 0), (np.nan, 0, 0), (1, 0, 0)]), size=[2, 8, 4])
    assert (dots.size * dots.relative_sizes).tolist() == [2, 4]


def test_a_pen_plot_traces_symbols():
    plot = pc.plot(pc.Points([(0, 0, 0), (1, 1, 0)], size=6, symbol="square"), view="top")
    assert sum(len(item.lines) for item in plot.items) == 2


@pytest.mark.parametrize(
    "options", [{"symbol": "star"}, {"size": [1]}, {"size": [1, -1]}, {"outline": "nope"}]
)
def test_wrong_looks_are_refused(options):
    with pytest.raises(pc.InputError):
        pc.Points([(0, 0, 0), (1, 1, 0)], **options)
