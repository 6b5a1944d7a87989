"""A Plotly figure's ranges, ticks, margins and furniture. Expected values are those of plotly.js."""

import copy
import datetime
import itertools
import json
import logging
import subprocess
import sys

import numpy as np
import plotly.graph_objects as go
import pytest
import shapely
from click.testing import CliRunner
from plotly.subplots import make_subplots

import planecut as pc
from planecut.cli.render import command
from planecut.display_list.items import Text, axes_of
from planecut.display_list.lettering import CAP_HEIGHT, baseline_of
from planecut.figure.colorbars import ColorBar
from planecut.figure.walls import BoxWalls
from planecut.importers import page_of

DOTS = {"type": "scatter3d", "x": [0, 1], "y": [0, 1], "z": [0, 1]}
SHEET = {"type": "surface", "z": [[5, 100], [20, 175.1]]}


def figure_of(*traces, **layout):
    return {"data": list(traces), "layout": layout}


def walls_of(figure):
    return next(each for each in page_of(figure, None).viewports[0].under if isinstance(each, BoxWalls))


def texts_of(figure, name):
    items = pc.render(figure).drawing.items
    return [item.text for item in items if isinstance(item, Text) and item.name == name]


@pytest.mark.parametrize(
    ("values", "axis", "labels"),
    [
        ([0, 24], {}, "0|5|10|15|20"),
        ([-2, 2], {}, "-2|-1.5|-1|-0.5|0|0.5|1|1.5|2"),
        ([0, 1], {}, "0|0.2|0.4|0.6|0.8|1"),
        ([1e6, 8.2e7], {}, "0|10M|20M|30M|40M|50M|60M|70M|80M"),
        ([1952, 2007], {}, "1960|1970|1980|1990|2000"),
        ([0, 4e9], {"nticks": 3}, "0|2B|4B"),
        ([0, 4e-5], {"exponentformat": "power"}, "0|2\u00d710⁻⁵|4\u00d710⁻⁵"),
        ([1, 1e4], {"type": "log"}, "1|2|5|10|2|5|100|2|5|1000|2|5|10k"),
        ([1e-3, 1e6], {"type": "log"}, "0.01|1|100|10k|1M"),
        ([-1.6, 1.6], {"dtick": 0.75, "tickformat": ".2f"}, "-1.50|-0.75|0.00|0.75|1.50"),
        ([0, 1], {"tickformat": ".0%", "nticks": 3}, "0%|50%|100%"),
        ([0, 3000], {"tickformat": "$,", "nticks": 4}, "\\$0|\\$1,000|\\$2,000|\\$3,000"),
        ([0, 3000], {"tickformat": ".2s", "nticks": 4}, "0.0|1.0k|2.0k|3.0k"),
        ([0, 9], {"tickvals": [1, 5, 20], "ticktext": ["low"], "ticksuffix": " m"}, "low|5 m"),
        (["b", "a"], {}, "b|a"),
        (["b", "a"], {"categoryorder": "category ascending"}, "b|a"),
        (["b", "a"], {"categoryarray": ["c", "a"], "range": [0, 2]}, "c|a|b"),
        (["1", "9"], {"autotypenumbers": "strict"}, "1|9"),
        (
            ["2023-11-20", "2024-03-03"],
            {},
            "Nov 19 2023|Dec 3|Dec 17|Dec 31|Jan 14 2024|Jan 28|Feb 11|Feb 25",
        ),
        (
            [datetime.date(2023, 11, 20), datetime.date(2024, 5, 3)],
            {"nticks": 4},
            "Jan 2024|Mar 2024|May 2024",
        ),
        (
            ["2024-02-28 18:00", "2024-02-29T06:00Z"],
            {"nticks": 3},
            "18:00 Feb 28, 2024|00:00 Feb 29, 2024|06:00",
        ),
        (["1990-06-01", "2011-01-01"], {"tickformat": "'%y"}, "'90|'95|'00|'05|'10"),
    ],
)
def test_ticks(values, axis, labels):
    figure = figure_of(DOTS | {"x": values}, scene={"xaxis": axis, "aspectmode": "cube"})
    assert walls_of(figure).axes[0].labels == labels.replace("-", "\u2212").split("|")


@pytest.mark.parametrize(
    ("axis", "places"),
    [
        ({}, (-8 / 17, 8 / 17)),
        ({"autorange": "reversed"}, (8 / 17, -8 / 17)),
        ({"range": [0, 8]}, (-0.25, 0)),
        ({"range": [8, 0]}, (0.25, 0)),
        ({"range": [0, None]}, (2 / 4.0625 - 0.5, 4 / 4.0625 - 0.5)),
        ({"rangemode": "tozero"}, (0, 8 / 17)),
        ({"type": "log", "range": [0, np.log10(16)]}, (-0.25, 0)),
    ],
)
def test_ranges(axis, places):
    scene = pc.render(figure_of(DOTS | {"x": [2, 4]}, scene={"xaxis": axis, "aspectmode": "cube"})).scene
    np.testing.assert_allclose(scene.points[0].vertices[:, 0], places, atol=1e-12)


@pytest.mark.parametrize(
    ("length", "scene", "aspect"),
    [
        (3.375, {}, (2.25, 2 / 3, 2 / 3)),
        (8, {}, (1, 1, 1)),
        (8, {"aspectmode": "data"}, (4, 0.5, 0.5)),
        (8, {"aspectratio": {"x": 1, "y": 2, "z": 3}}, (1, 2, 3)),
    ],
)
def test_aspect(length, scene, aspect):
    bounds = walls_of(figure_of(DOTS | {"x": [0, length]}, scene=scene)).bounds
    np.testing.assert_allclose(bounds[1] - bounds[0], aspect)


def test_the_camera_puts_points_on_plotly_s_pixels():
    axes = {"yaxis": {"range": [-1, 8]}, "zaxis": {"range": [0, 4]}, "aspectratio": {"x": 1, "y": 2, "z": 1}}
    scene = axes | {"camera": {"eye": {"x": 2, "y": 0, "z": 0}}}
    dots = DOTS | {"x": [0, 0], "y": [0, 3], "z": [3, 2]}
    picture = pc.render(figure_of(dots, scene=scene, margin=dict.fromkeys("lrtb", 0)))
    pixels = picture.project(picture.scene.points[0].vertices)[:, :2]
    np.testing.assert_allclose(pixels, [(115.7, 175.2), (316.9, 250.6)], atol=0.8)


def test_a_colour_bar_pushes_the_margin_and_has_plotly_s_ticks():
    page = page_of(go.Figure(SHEET), None)
    assert (page.size, page.viewports[0].corner, page.viewports[0].size) == (
        (700, 500),
        (80, 100),
        (527, 320),
    )
    (bar,) = (each for each in page.over if isinstance(each, ColorBar))
    assert [label for _, label in bar.ticks] == ["50", "100", "150"]
    assert bar.ticks[0][0] == pytest.approx(45 / 170.1)
    np.testing.assert_allclose(bar.scale(5)[:3] * 255, (13, 8, 135))  # The template's Plasma.


def test_subplots_share_a_colour_axis_and_keep_their_titles():
    figure = make_subplots(1, 2, specs=[[{"type": "scene"}] * 2], subplot_titles=["Left", "Right"])
    figure.add_trace(go.Surface(z=[[0, 1], [2, 3]], coloraxis="coloraxis"), 1, 1)
    figure.add_trace(go.Surface(z=[[0, 1], [2, 8]], coloraxis="coloraxis"), 1, 2)
    page = page_of(figure, None)
    assert [viewport.scene.meshes[0].color_scale.clim for viewport in page.viewports] == [(0, 8)] * 2
    assert sum(isinstance(each, ColorBar) for each in page.over) == 1
    assert page.viewports[0].corner[0] + page.viewports[0].size[0] < page.viewports[1].corner[0]
    assert texts_of(figure, "annotations") == ["Left", "Right"]


def test_the_legend_shows_by_plotly_s_rule():
    assert texts_of(figure_of(DOTS, SHEET), "legend") == []
    assert texts_of(figure_of(DOTS | {"showlegend": True, "name": "a"}), "legend") == ["a"]
    figure = figure_of(DOTS, DOTS | {"name": "b", "legendrank": 1, "visible": "legendonly"})
    assert texts_of(figure, "legend") == ["b", "trace 0"]
    assert len(pc.render(figure).scene.points) == 1


def test_text_is_not_markup_and_prices_are_not_math():
    figure = figure_of(DOTS, title="m<sup>2</sup> &amp; H<sub>2</sub>O<br>$5 < $6 <script>")
    assert texts_of(figure, "title") == ["m² & H₂O", "$5 < $6 <script>"]
    assert "<script" not in pc.render(figure).drawing.to_svg()


def test_an_annotation_s_arrow_ends_at_its_point():
    note = {"x": 1, "y": 0, "z": 1, "text": "here", "ax": 50, "ay": 0}
    picture = pc.render(figure_of(DOTS | {"x": [1, 0]} | {"z": [1, 0]}, scene={"annotations": [note]}))
    head = next(item for item in picture.drawing.items if getattr(item, "names", ()) == ("annotations",))
    np.testing.assert_allclose(head.rings.points[0], picture.project(picture.scene.points[0].vertices[0])[:2])


@pytest.mark.parametrize(
    ("figure", "named"),
    [
        (figure_of(DOTS, {"type": "bar"}), "'bar'"),
        (figure_of(DOTS, {"type": "volume"}), "'volume'"),
        (figure_of(DOTS, images=[{"source": "logo.png"}]), "layout.images"),
        (figure_of(DOTS, title="<b>Bold</b>"), "bold"),
        (figure_of(DOTS, font={"family": "/etc/font.ttf"}), "font"),
        (figure_of(DOTS, scene={"xaxis": {"mirror": True}}), "xaxis.mirror"),
        (figure_of(DOTS) | {"frames": [{}]}, "animation"),
        (figure_of(DOTS | {"type": "mesh3d"}), "span no area"),
    ],
)
def test_what_is_left_out_is_named_once(figure, named, caplog):
    with caplog.at_level(logging.WARNING, "planecut"):
        pc.render(figure)
    (message,) = caplog.messages
    assert named in message


@pytest.mark.parametrize(
    ("figure", "message"),
    [
        (go.Figure(go.Volume()), "volume"),
        (go.Figure(go.Heatmap()), "2D trace 'heatmap'"),
        (go.Figure(), "no trace"),
        (figure_of(3), r"data\[0\] must be an object"),
        (figure_of(DOTS | {"x": {"dtype": "f8", "bdata": "AAA"}}), r"data\[0\].x must be an array"),
        (figure_of(DOTS | {"marker": {"color": "rgb(1,2)"}}), "marker.color must be a colour"),
        (figure_of(SHEET | {"colorscale": "nope"}), "colorscale must be"),
        (figure_of(SHEET | {"z": [1, 2]}), "rows of heights"),
        (figure_of(DOTS | {"type": "mesh3d", "i": [0], "j": [1], "k": [2]}), "its 2 vertices"),
        (figure_of(DOTS | {"type": "isosurface", "value": [0, 1]}), "must fill a grid"),
        (figure_of(DOTS, scene={"xaxis": {"dtick": 1e-9}}), "at most 1,000 ticks"),
        (figure_of(DOTS | {"marker": {"size": 1e308}}), "marker.size must be at most"),
        (figure_of(DOTS, font={"size": 1e30}), "font.size must be a number in"),
        (figure_of(DOTS, scene={"aspectratio": {"x": 1e-320, "y": 1, "z": 1}}), "aspectratio must be"),
        (figure_of(DOTS, width="wide"), "layout.width must be a number"),
    ],
)
def test_what_cannot_be_drawn_is_refused_by_name(figure, message):
    with pytest.raises(pc.InputError, match=message):
        pc.render(figure)


def test_a_figure_its_dict_and_its_json_give_one_picture_and_stay_unchanged(tmp_path, caplog):
    figure = go.Figure(go.Surface(z=np.arange(12.0).reshape(3, 4) ** 2, x=np.arange(4)), {"width": 400})
    saved = json.loads(figure.to_json())
    before = copy.deepcopy(saved)
    pc.render(figure).save(tmp_path / "figure.svg")
    pc.render(saved).save(tmp_path / "dict.svg")
    (tmp_path / "a.JSON").write_text(json.dumps(saved, indent=1), "utf-8-sig", newline="\r\n")
    code = "import sys, planecut.cli as c\ntry: c.main()\n"
    code += "finally: assert not {'plotly', 'scipy'} & set(sys.modules)"
    subprocess.run(
        [sys.executable, "-c", code, "render", "a.JSON", "-o", "json.svg"], cwd=tmp_path, check=True
    )
    (svg,) = {(tmp_path / f"{name}.svg").read_text("utf-8") for name in ("figure", "dict", "json")}
    assert "<image" not in svg
    assert saved == before == json.loads(figure.to_json())
    assert not caplog.messages


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("{", [], "not valid JSON"),
        ('{"asset": {}}', [], "name the file .gltf"),
        ('{"objects": []}', [], "scene files are TOML"),
        (json.dumps(figure_of(DOTS)), ["--cmap", "jet"], "--cmap is for a model"),
        (json.dumps(figure_of(DOTS)), ["--turntable", "3"], "--turntable is for a model"),
    ],
)
def test_the_command_says_what_is_wrong(text, options, message, tmp_path):
    (path := tmp_path / "a.json").write_text(text)
    result = CliRunner().invoke(command, [str(path), "-o", str(tmp_path / "a.svg"), *options])
    assert isinstance(result.exception, pc.InputError)
    assert message in str(result.exception)


@pytest.mark.parametrize("height", [0.5, 1, 1.5])
@pytest.mark.parametrize("eye", [(1.25, 1.25, 1.25), (1.8, -1.0, 0.9), (-1.2, 1.6, 1.5)])
def test_the_labels_of_a_short_axis_keep_apart(height, eye):
    x = np.linspace(-3, 3, 5)
    surface = {"type": "surface", "x": x, "y": x, "z": height * np.outer(np.cos(x), np.sin(x))}
    scene = {"camera": {"eye": dict(zip("xyz", eye, strict=True))}, "aspectmode": "data"}
    boxes = []
    for item in pc.render(figure_of(surface, scene=scene)).drawing.items:
        if isinstance(item, Text) and item.name == "axes":
            ends, up = baseline_of(item), axes_of(item)[1] * CAP_HEIGHT * item.size
            boxes.append(shapely.Polygon([*ends, *(ends + up)[::-1]]))
    assert len(boxes) > 10
    assert not any(first.intersects(second) for first, second in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("sales&region; R&D, x&copy=1", "sales&region; R&D, x&copy=1"),
        ("&#36;a&dollar; &amp;lt; &mu;", "$a$ &lt; \u03bc"),
        ("m<sup>&minus;2</sup> x<sub>$\u00e9</sub>", "m\u207b\u00b2 x$\u00e9"),
    ],
)
def test_entities_stay_text(markup, shown):
    assert texts_of(figure_of(DOTS, title={"text": markup}), "title") == [shown]


def test_a_part_has_its_traces_name_and_any_label_may_have_an_alias():
    figure = figure_of(DOTS | {"name": "US$ 5"}, scene={"xaxis": {"labelalias": {"0.2": "fifth"}}})
    assert "US$ 5" in {item.name for item in pc.render(figure).drawing.items}
    assert "fifth" in walls_of(figure).axes[0].labels
