import xml.etree.ElementTree as ET

import numpy as np
import pytest
from click.testing import CliRunner
from oracles.lines import length_of
from oracles.pictures import rasterize, worst_error, worst_inside

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list.items import Fills, Markers, Strokes

CORNER = pc.Camera((9, -9, 9), (0, 0, 0), height=2, size=(200, 200))
EDGE = 100 * np.sqrt(2 / 3)


def strokes(scene, style, camera=CORNER, **options):
    items = pc.render(scene, camera, style, **options).drawing.items
    return {item.name: item for item in items if isinstance(item, Strokes)}


def edge_counts(found):
    return {name: round(length_of(item.lines.tolist()) / EDGE, 3) for name, item in found.items()}


@pytest.mark.parametrize(
    ("style", "options", "expected"),
    [
        ("lines", {}, {"silhouette": 6, "crease": 3}),
        ("technical", {}, {"silhouette": 6, "crease": 3, "hidden": 3}),
        ("technical", {"hidden": False}, {"silhouette": 6, "crease": 3}),
        ("lines", {"crease": 100}, {"silhouette": 6}),
        ("wireframe", {}, {"silhouette": 6, "crease": 3, "hidden": 3}),
        ("shaded", {}, {}),
        ("shaded", {"outline": True}, {"silhouette": 6, "crease": 3}),
        ("lines", {"pens": {"crease": None}}, {"silhouette": 6}),
        ("lines", {"pens": {"silhouette": None}}, {"crease": 9}),
    ],
)
def test_each_style_draws_its_lines(style, options, expected):
    assert edge_counts(strokes(shapes.box(), style, **options)) == expected


def test_technical_dashes_hidden_edges_and_wireframe_draws_every_edge_solid():
    ball = shapes.sphere(0.9, segments=24)
    technical, wireframe = strokes(shapes.box(), "technical"), strokes(ball, "wireframe")
    assert technical["hidden"].pen.dashes
    assert not wireframe["hidden"].pen.dashes
    assert length_of(wireframe["crease"].lines.tolist()) == pytest.approx(
        length_of(pc.edges(ball, CORNER, 0).select("crease").visible)
    )


def test_pens_come_as_objects_colours_or_text():
    pens = {"edges": "blue", "silhouette": pc.Pen("red", 3), "hidden": ":0.25:1,2"}
    found = strokes(shapes.box(), "technical", pens=pens, line_width=2)
    assert found["silhouette"].pen == ((1, 0, 0, 1), 3, ())
    assert found["crease"].pen == ((0, 0, 1, 1), 2, ())
    assert found["hidden"].pen[1:] == (0.25, (1, 2))


@pytest.mark.parametrize(
    "options",
    [
        {"pens": {"creases": "red"}},
        {"pens": {"crease": "red:wide"}},
        {"pens": {"crease": "reddish"}},
        {"pens": {"crease": pc.Pen()._replace(dashes=(0, 0))}},
        {"pens": ["red"]},
        {"line_width": 0},
        {"hatch_spacing": -1},
        {"layers": "pen"},
    ],
)
def test_bad_line_options_are_refused_before_drawing(options):
    with pytest.raises(pc.InputError):
        pc.render(shapes.box(), style="lines", **options)


def test_own_lines_and_points_keep_their_looks_and_layers_may_follow_parts():
    wire = pc.Lines([[(0, -0.7, 0), (0.5, -0.7, 0)]], "red", "wire", width=4)
    scene = [shapes.box(name="box"), wire, pc.Points([(0, 0, 0.7)], name="dot", size=7)]
    assert strokes(scene, "lines")["wire"].pen == ((1, 0, 0, 1), 4, ())
    assert set(strokes(scene, "technical", layers="part")) == {"box", "wire"}
    dot = pc.render(scene, CORNER, "lines").drawing.items[-1]
    assert (type(dot), dot.diameter) == (Markers, 7)


def test_an_outline_behind_glass_is_painted_under_the_glass():
    scene = [shapes.box(0.4), shapes.box(1, colors=(0, 0, 1, 0.4))]
    items = pc.render(scene, CORNER, outline=True).drawing.items
    kinds = [type(item) for item in items]
    assert Strokes in kinds[: len(kinds) - kinds[::-1].index(Fills)]
    assert kinds[-1] is Strokes


def test_hatching_grows_denser_as_the_light_fails():
    square = shapes.polygon([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    above = pc.Camera((0, 0, 9), (0, 0, 0), height=2, size=(200, 200))
    inks = []
    for cosine in 1, 0.55, 0.3, 0.15, 0.01:
        sun = pc.Light(direction=(np.sqrt(1 - cosine**2), 0, cosine))
        found = strokes(pc.Scene(square, lights=[sun]), "hatched", above, hatch_spacing=2)
        inks.append(2 * length_of(found["hatching"].lines.tolist()) / 200**2 if "hatching" in found else 0)
    assert inks == pytest.approx([0, 1, 2, 3, 4], abs=0.03)


def test_a_cast_shadow_is_hatched():
    floor = shapes.polygon([(-4, -4), (4, -4), (4, 4), (-4, 4)])
    roof = floor.scaled(1 / 4).translated((-2, 0, 3))
    scene = pc.Scene([floor, roof], lights=[pc.Light(direction=(-2.5, 0, 3))])
    above = pc.Camera((0, 0, 9), (0, 0, 0), height=10, size=(100, 100))
    assert "hatching" not in strokes(scene, "hatched", above)
    points = strokes(scene, "hatched", above, shadows=True, hatch_spacing=1)["hatching"].lines.points
    np.testing.assert_allclose([points.min(axis=0), points.max(axis=0)], [(45, 40), (65, 60)], atol=0.01)


def test_the_command_writes_layers_and_svg_and_pdf_look_alike(tmp_path):
    options = "--style technical --size 300x300 --section x --slices 3 --slice-axis y --pen crease=red:2"
    pictures = []
    for name in "part.svg", "part.pdf":
        result = CliRunner().invoke(
            main, ["render", "demo:part", "-o", str(tmp_path / name), *options.split()]
        )
        assert result.exit_code == 0, result.output
        pictures.append(rasterize(tmp_path / name, (300, 300)))
    layers = {group.get("id"): group[0] for group in ET.parse(tmp_path / "part.svg").getroot()}
    assert set(layers) == {"hatching", "hidden", "slice", "crease", "silhouette", "section"}
    assert (layers["crease"].get("stroke"), layers["crease"].get("stroke-width")) == ("#ff0000", "2")
    assert np.abs(pictures[0] - pictures[1]).sum() < 0.3 * pictures[0].sum()
    assert 255 * worst_error(*pictures) <= 128  # PDFium widens thin lines.
    assert 255 * worst_inside(*pictures) <= 2


@pytest.mark.parametrize("section", [None, "0 0 0.5 0 0 -1"])
def test_a_face_with_holes_has_no_edges_within_it(section):
    square = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])
    solid, flat = shapes.extrude(square * 3, 1, [square + 1]), shapes.polygon(square * 3, [square + 1])
    for scene in (solid, shapes.merge([solid, flat.translated((5, 0, 1))])):
        world = pc.edges(scene, crease=0, section=section).segments.world
        assert ((np.abs(world[:, 1] - world[:, 0]) > 1e-9).sum(axis=1) == 1).all()
        assert len(np.unique(world, axis=0)) >= 24
