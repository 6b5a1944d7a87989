import numpy as np
import pytest
from click.testing import CliRunner
from oracles.lines import covered, doubled_length, length_of

import planecut as pc
from planecut import shapes
from planecut.cli import main

MILLIMETRE = 96 / 25.4


def lines_of(plot):
    return [line for item in plot.items for line in item.lines.tolist()]


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({}, (210, 297)),
        ({"paper": "A3", "landscape": True, "margin": 30}, (420, 297)),
        ({"paper": "12x9in", "margin": 0}, (304.8, 228.6)),
        ({"paper": (100, 150), "view": "front", "style": "hatched"}, (100, 150)),
    ],
)
def test_the_drawing_fills_the_page_up_to_the_margins(options, size):
    plot = pc.plot(shapes.torus(), **options)
    points = np.concatenate(lines_of(plot))
    assert (plot.size, plot.unit) == (pytest.approx(size), "mm")
    assert min(points.min(), (size - points).min()) == pytest.approx(options.get("margin", 15), abs=0.06)


def test_one_pen_is_one_layer_and_each_colour_adds_one():
    wires = pc.Lines([[(0, 0, z), (9, 0, z)] for z in (95, 96, 97)], ["red", "black", "red"], "wires")
    scene = [pc.demo("part"), wires, pc.Points([(0, 0, 99)], "red", "dot")]
    assert len(pc.plot(pc.demo("part"), style="hatched", slices=5).layers) == 1
    layers = pc.plot(scene, slices=5, pens={"slice": "blue:0.5"}).layers
    assert [layer.name for layer in layers] == ["1 dot, wires", "2 wires, silhouette, crease", "3 slice"]
    assert [layer.pen.width for layer in layers] == [0.3, 0.3, 0.5]
    assert layers[0].strokes == 3
    parts = pc.plot([shapes.box(name="a"), shapes.box(name="b").translated((2, 0, 0))], layers="part")
    assert sorted(layer.name[2:] for layer in parts.layers) == ["a", "b"]


def test_short_strokes_are_left_out_and_nothing_is_drawn_twice():
    shortest = []
    for least in 0, None, 4:
        lines = lines_of(pc.plot(pc.demo("part"), style="hatched", min_length=least))
        shortest.append(min(length_of([line]) for line in lines))
        assert doubled_length(lines, 1e-4) == 0
    assert shortest[0] < 0.3 <= shortest[1] < 4 <= shortest[2]


def test_dashes_are_strokes_of_their_own():
    solid, dashed = (pc.plot(shapes.box(), style=style) for style in ("wireframe", "technical"))
    visible = pc.plot(shapes.box()).layers[0].pen_down
    assert not dashed.items[0].pen.dashes
    share = (dashed.layers[0].pen_down - visible) / (solid.layers[0].pen_down - visible)
    assert share == pytest.approx(6 / 11, abs=0.02)


def test_vpype_reads_the_layers_and_cannot_shorten_the_travel_much(tmp_path):
    vpype_cli = pytest.importorskip("vpype_cli")
    path = tmp_path / "knot.svg"
    options = ["--slices", "50", "--pen", "slice=red", "--paper", "A5", "--landscape", "--ortho"]
    result = CliRunner().invoke(main, ["plot", "demo:knot", "-o", str(path), *options])
    assert result.exit_code == 0, result.output
    ours = vpype_cli.execute(f"read '{path}'")
    assert ours.page_size == pytest.approx((210 * MILLIMETRE, 148 * MILLIMETRE), abs=0.01)
    assert [layer.property("vp_color").as_hex() for layer in ours.layers.values()] == ["#000000", "#ff0000"]
    assert ours.layers[2].property("vp_name") == "2 slice"
    assert ours.layers[2].property("vp_pen_width") == pytest.approx(0.3 * MILLIMETRE, rel=1e-3)
    assert f"2 slice: {len(ours.layers[2]):,} strokes" in result.output
    best = vpype_cli.execute(f"read '{path}' linemerge linesort --two-opt")
    assert ours.pen_up_length() < 1.1 * best.pen_up_length()


@pytest.mark.parametrize(
    "options",
    [
        {"margin": 200},
        {"margin": -1},
        {"pen_width": 0},
        {"min_length": -1},
        {"style": "shaded"},
        {"paper": "big"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(pc.InputError):
        pc.plot(shapes.box(), **options)


def test_hatching_too_fine_to_plot_is_refused():
    with pytest.raises(pc.LimitError, match="hatching"):
        pc.plot(shapes.box(), style="hatched", hatch_spacing=1e-9)


def test_the_outline_of_a_fine_rough_mesh_stays_whole():
    ball = shapes.sphere(segments=300)
    bumps = 1 + 0.002 * np.random.default_rng(0).normal(size=(len(ball.vertices), 1))
    rough = pc.Mesh(ball.vertices * bumps, ball.faces)
    every, kept = (
        lines_of(pc.plot(rough, paper=(20, 20), margin=2, crease=180, min_length=least))
        for least in (0, None)
    )
    assert len(kept) < len(every) / 5
    assert covered(np.concatenate(every), kept, 0.15).mean() > 0.98


def test_a_dxf_has_true_circles(tmp_path):
    import ezdxf

    rod = pc.Scene(pc.exact_shapes.Cylinder(20, 5), unit="mm")
    pc.plot([rod, pc.shapes.box((60, 60, 1))], view="top", scale=1).save(tmp_path / "a.dxf")
    space = ezdxf.readfile(tmp_path / "a.dxf").modelspace()
    assert [circle.dxf.radius for circle in space.query("CIRCLE")] == pytest.approx([20])
    assert len(space) == 2
