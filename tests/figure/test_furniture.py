"""Colour bars, legends, axes, scale bars, cropping, and sizes on paper."""

from itertools import combinations

import numpy as np
import pytest
from lxml import etree

import planecut as pc
from planecut.cli import main
from planecut.display_list import Fills, Strokes, Text
from planecut.figure.ticks import log_ticks, round_ticks, tick_labels

BOX = pc.shapes.box((3, 2, 1))
FIELD = BOX.colored_by(BOX.vertices[:, 0] + 2, label="heat")
ALL = {"axes": True, "triad": True, "legend": {"one": "red", "two": "blue"}, "scale_bar": True}


def named(drawing, name, kind=object):
    own = (i for i in drawing.items if name in (i.names if isinstance(i, Fills) else [i.name]))
    return [item for item in own if isinstance(item, kind)]


def ink(drawing, items, tmp_path):
    """Which pixels the items touch."""
    pc.Drawing(drawing.size, items).save(tmp_path / "ink.npy")
    return np.load(tmp_path / "ink.npy")[..., 3] > 40


@pytest.mark.parametrize("seed", range(6))
def test_nothing_overlaps(seed, tmp_path):
    random = np.random.default_rng(seed)
    size, view = tuple(random.integers(260, 420, 2).tolist()), random.normal(size=3)
    scene = FIELD.scaled(10.0 ** random.integers(-6, 7)).named("model")
    picture = pc.render(scene, view=view, size=size, ortho=seed < 3, crop=seed % 3 == 0, **ALL)
    drawing = picture.drawing
    masks = [
        ink(drawing, named(drawing, n), tmp_path)
        for n in ("model", "colorbar", "legend", "triad", "scale bar")
    ]
    assert all(mask.any() for mask in masks)
    masks += [ink(drawing, [text], tmp_path) for text in named(drawing, "axes", Text)]
    assert not any((a & b).any() for a, b in combinations(masks, 2))
    assert seed % 3 == 0 or drawing.size == size
    assert not (masks[0] & ~(picture.rgba[..., 3] > 0)).sum() > 5
    assert abs(int((picture.faces >= 0).sum()) - int(masks[0].sum())) < 0.05 * masks[0].sum()


@pytest.mark.parametrize("mapping", [{}, {"log_scale": True, "clim": (0.1, 100)}, {"levels": [0, 1, 1.5, 4]}])
def test_a_tick_stands_at_the_colour_of_its_value(mapping):
    mesh = FIELD.colored_by(**mapping)
    picture = pc.render(mesh, size=(500, 500))
    [marks], texts = named(picture.drawing, "colorbar", Strokes), named(picture.drawing, "colorbar", Text)
    outline, *ticks = marks.lines.tolist()
    assert texts.pop().text == "heat"
    assert len(texts) >= 4
    for tick, text in list(zip(ticks, texts, strict=True))[:-1]:
        shown = picture.rgba[int(tick[0, 1]) - 2, int(outline[:, 0].mean())] / 255
        assert shown == pytest.approx(mesh.color_scale([float(text.text)])[0], abs=0.04)


def test_a_colour_bar_comes_with_a_field_that_shows(caplog):
    assert named(pc.render(FIELD).drawing, "colorbar")
    for picture in pc.render(FIELD, colorbar=False), pc.render(FIELD, style="lines"), pc.render(BOX):
        assert not named(picture.drawing, "colorbar")
    assert not named(pc.render(FIELD, size=(40, 40)).drawing, "colorbar")
    assert "no room" in caplog.text
    for scene, size in (BOX, None), (FIELD, (40, 40)):
        with pytest.raises(pc.InputError):
            _ = pc.render(scene, colorbar=True, size=size).drawing


@pytest.mark.parametrize(
    ("low", "high", "labels", "factor"),
    [
        (0, 1, "0.0 0.2 0.4 0.6 0.8 1.0", ""),
        (-0.31, 0.29, "\u22120.2 0.0 0.2", ""),
        (0, 2.1e8, "0 50 100 150 200", "10⁶"),
        (1e-7, 4e-7, "100 200 300 400", "10⁻⁹"),
        (500_000, 500_300, "500000 500100 500200 500300", ""),
    ],
)
def test_ticks_are_round(low, high, labels, factor):
    words, power = tick_labels(
        next(ticks for ticks in round_ticks(low, high, 6) if len(ticks) <= len(labels.split()))
    )
    assert words == labels.split()
    assert factor in power
    assert bool(factor) == bool(power)


def test_a_short_axis_gets_two_ticks_before_one():
    sets = [ticks.tolist() for ticks in round_ticks(1201, 1799, 7)]
    assert sets[-3:] == [[1400, 1600], [1300, 1700], [1500]]


def test_log_ticks():
    assert next(log_ticks(0.02, 3e4, 8)) == pytest.approx([0.1, 1, 10, 100, 1e3, 1e4])


def test_the_scale_bar_measures_the_shrunken_model():
    picture = pc.render(pc.Scene(FIELD.scaled(1500), unit="m"), view="top", ortho=True, scale_bar=True)
    [bar], [text] = named(picture.drawing, "scale bar", Fills), named(picture.drawing, "scale bar", Text)
    assert text.text == "1 km"
    assert np.ptp(bar.rings.points[:, 0]) == pytest.approx(
        np.ptp(picture.project([(0, 0, 0), (1000, 0, 0)])[:, 0])
    )


@pytest.mark.parametrize(
    "options", [{}, {"section": "x", "line_width": 9}, {"method": "ray"}, {"floor": True}]
)
def test_crop_cuts_nothing_and_leaves_little(options):
    scene, view = pc.exact_shapes.Sphere().scaled((2, 1, 1)), {"size": (160, 240), **options}
    whole, cropped = (pc.render(scene, crop=crop, **view).rgba[..., 3] for crop in (False, True))
    assert cropped.sum() == pytest.approx(whole.sum(), rel=1e-3)
    rows, columns = np.nonzero(cropped)
    assert max(cropped.shape[0] - np.ptp(rows), cropped.shape[1] - np.ptp(columns)) < (40 if options else 6)


def in_points(path):
    """The line widths and font sizes in an SVG file."""
    root = etree.parse(path).getroot()
    scale = float(root.get("width").removesuffix("mm")) / 25.4 * 72 / float(root.get("viewBox").split()[2])
    lines = root.xpath("//*[@stroke-linecap='round'][@stroke-width]/@stroke-width")
    return np.array(lines, float) * scale, np.array(root.xpath("//@font-size"), float) * scale


@pytest.mark.parametrize("crop", [False, True])
@pytest.mark.parametrize("width", ["60mm", "180mm"])
def test_lengths_on_paper_hold_at_any_width(width, crop, tmp_path):
    scene = [BOX.with_edges("grey:0.3pt"), pc.Lines([(0, 0, 2), (1, 0, 2)], width="2pt")]
    scene += [pc.Label((0, 0, 2), "a long label that sticks out", size="9pt", offset=(9, 9))]
    pc.render(scene, crop=crop).save(tmp_path / "a.svg", width=width)
    lines, fonts = in_points(tmp_path / "a.svg")
    assert sorted(set(lines)) == pytest.approx([0.3, 2], rel=0.01)
    assert fonts == pytest.approx([9], rel=0.01)


@pytest.mark.parametrize("style", ["shaded", "technical", "hatched", "wireframe"])
def test_defaults_print_at_90_mm(style, tmp_path):
    scene = [
        FIELD.colored_by(levels=4, isolines=True, clim=(1e-9, 10), log_scale=True).with_edges(),
        pc.Arrow((0, 0, 0), (0, 0, 2), hidden=True),
    ]
    scene.append(pc.Lines([(-2, 0, 0), (2, 0, 0)], hidden=True))
    pc.render(scene, style=style, size=(2000, 1500), **ALL).save(tmp_path / "a.svg", width="90mm")
    lines, fonts = in_points(tmp_path / "a.svg")
    assert 0.5 <= lines.min() < 0.55
    assert fonts.min() >= 7


def test_a_changed_drawing_is_saved_with_its_changes(tmp_path):
    picture = pc.render(BOX)
    picture.drawing.items.append(Text("mine", (9, 9), 9, "notes"))
    picture.save(tmp_path / "a.svg", width="90mm")
    assert "mine" in (tmp_path / "a.svg").read_text()


def test_plots_take_lengths_on_paper():
    plot = pc.plot(pc.Lines([(0, 0, 0), (1, 0, 0)], width="72pt"))
    assert [item.pen.width for item in plot.items] == pytest.approx([25.4])


def test_the_command(tmp_path):
    flags = (
        "--size 90x60mm --style lines --line-width 1pt --font-size 10pt --triad --axis-labels u,v,w --crop"
    )
    main(["render", "demo:cycle", "-o", str(tmp_path / "a.svg"), *flags.split()], standalone_mode=False)
    assert ">w<" in (tmp_path / "a.svg").read_text()


def test_an_endless_floor_stays_clear_of_the_furniture():
    scene = [pc.exact_shapes.Plane(infinite=True), FIELD]
    picture = pc.render(scene, method="ray", size=(200, 150), colorbar="")
    [bar] = named(pc.Drawing(picture.size, picture._figure.overlay(picture._layout)), "colorbar", Fills)
    assert np.nonzero(picture.faces >= 0)[1].max() < bar.rings.points[:, 0].min()


def test_a_picture_to_scale_grows_its_page():
    scene = pc.Scene(FIELD.scaled(20), unit="mm")
    bare, full = (pc.render(scene, view="top", scale="1:1", colorbar=bar) for bar in (False, True))
    assert full.size[0] > bare.size[0]
    assert np.ptp(full.project(scene.bounds), axis=0) == pytest.approx(
        np.ptp(bare.project(scene.bounds), axis=0)
    )


@pytest.mark.parametrize("view", [(0.1, -1, 0.5), (1, 0.05, 0.4), (0, 0, 1), (1, 1, 0.05)])
def test_the_triads_titles_are_clear_of_its_arrows(view, tmp_path):
    drawing = pc.render(BOX, view=view, size=(200, 200), triad=True, font_size=16).drawing
    groups = [named(drawing, "triad", Fills | Strokes), *([text] for text in named(drawing, "triad", Text))]
    assert sum(ink(drawing, group, tmp_path).astype(int) for group in groups).max() == 1


def test_a_fields_name_that_is_no_math_stays_text():
    box = pc.shapes.box()
    mesh = pc.Mesh(box.vertices, box.faces, scalars=box.vertices[:, 0], cmap=pc.ColorScale(label=r"$\US$"))
    assert r"$\US$" in pc.render(mesh).drawing.to_svg()
