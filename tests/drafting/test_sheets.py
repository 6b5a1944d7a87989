import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list.items import Strokes, Text
from planecut.display_list.lettering import width_of

BLOCK = pc.Scene(shapes.box((100, 40, 25.5), name="block"), unit="mm")


def texts(sheet, name):
    return [item.text for item in sheet.items if isinstance(item, Text) and item.name == name]


def points_in(sheet, view, *names):
    chosen = [item.lines.points for item in sheet.items if isinstance(item, Strokes) and item.name in names]
    points, box = np.concatenate([np.empty((0, 2)), *chosen]), np.array(sheet.views[view])
    return points[((points > box[:2] - 0.01) & (points < box[2:] + 0.01)).all(axis=1)]


@pytest.mark.parametrize("angle", ["first", "third"])
@pytest.mark.parametrize("paper", ["A4", "A3", "A0", "letter", "ansi d"])
def test_views_are_aligned_true_to_scale_and_apart(paper, angle):
    sheet = pc.sheet(BLOCK, paper=paper, angle=angle)
    assert sheet.scale in (1, 1.5, 2, 2.5, 3, 4, 5, 6)
    for view, size in {"front": (100, 25.5), "top": (100, 40), "side": (40, 25.5)}.items():
        np.testing.assert_allclose(
            np.ptp(points_in(sheet, view, "silhouette"), axis=0), np.multiply(size, sheet.scale)
        )
    assert np.ptp(points_in(sheet, "iso", "silhouette")[:, 0]) == pytest.approx(
        sheet.scale * 140 / np.sqrt(2)
    )
    front, top, side = (sheet.views[view] for view in ("front", "top", "side"))
    assert (top.left, side.top) == pytest.approx((front.left, front.top))
    assert (top.bottom < front.top) == (side.left > front.right) == (angle == "third")
    boxes = np.array(list(sheet.views.values()))
    reaches = (boxes[:, None, :2] < boxes[:, 2:] + 5).all(axis=2)
    assert (reaches & reaches.T).sum() == 4
    assert (boxes[:, :2] > (20, 10)).all()
    assert (boxes[:, 2:] < np.subtract(sheet.size, (10, 34))).all()
    with pytest.raises(pc.InputError, match="do not fit"):
        pc.sheet(BLOCK, paper=paper, angle=angle, scale=sheet.scale * 1.51)


def test_each_view_looks_from_its_side():
    """A peg at the front right of the top face, whichever way is up."""
    model = shapes.merge([shapes.box(40), shapes.box(4).translated((15, -15, 21))])
    for scene in pc.Scene(model), pc.Scene(model.rotated(-90, (1, 0, 0)), up=(0, 1, 0)):
        sheet = pc.sheet(scene, scale="1:1")
        for view, across in ("front", 15), ("side", -15):
            points = points_in(sheet, view, "silhouette")
            highest = points[points[:, 1] < points[:, 1].min() + 0.1, 0]
            assert (highest.min() + highest.max()) / 2 - sheet.views[view].centre[0] == pytest.approx(across)
        points = points_in(sheet, "top", "silhouette") - sheet.views["top"].centre
        assert points[np.abs(points).max(axis=1) < 19].min(axis=0) == pytest.approx((13, 13))


@pytest.mark.parametrize(
    ("factor", "unit", "scale", "figures"),
    [
        (1, "mm", "1.5:1", ["100", "25.5", "40"]),
        (1, "m", "1:600", ["100", "25.5", "40"]),
        (0.05, "in", "1:1", ["5", "1.275", "2"]),
        (0.001, "mm", "1500:1", ["0.1", "0.0255", "0.04"]),
        (12345.67, "mm", "1:8000", ["1234567", "314815", "493827"]),
    ],
)
def test_dimensions_are_in_the_models_units(factor, unit, scale, figures):
    sheet = pc.sheet(BLOCK.scaled(factor), unit=unit)
    assert texts(sheet, "dimensions") == figures
    assert {scale, unit, "A3", "block"} <= set(texts(sheet, "title block"))


def test_a_guessed_unit_is_named_as_one_and_a_flat_model_has_two_dimensions():
    sheet = pc.sheet(shapes.polygon(shapes.circle(10)))
    assert "mm (assumed)" in texts(sheet, "title block")
    assert texts(sheet, "dimensions") == ["20", "20"]
    assert texts(pc.sheet(BLOCK, dimensions=False), "dimensions") == []


def test_us_paper_is_third_angle_by_default():
    us, iso = (pc.sheet(BLOCK, paper=paper) for paper in ("Letter", "a4"))
    assert (us.size, iso.size) == ((279.4, 215.9), (297, 210))
    assert us.views["top"].top < us.views["front"].top
    assert iso.views["top"].top > iso.views["front"].top


def test_a_section_shows_in_its_own_view_and_the_isometric_one():
    sheet = pc.sheet(pc.demo("part"), section="x")
    assert [view for view in sheet.views if len(points_in(sheet, view, "hatching"))] == ["side", "iso"]
    assert [view for view in sheet.views if len(points_in(sheet, view, "hidden"))] == ["front", "top"]
    assert "SECTION A\u2013A" in texts(sheet, "captions")
    line = next(item for item in sheet.items if isinstance(item, Strokes) and item.name == "cutting plane")
    np.testing.assert_allclose(line.lines.points[:, 0], sheet.views["front"].centre[0])


def test_a_long_title_stays_in_its_cell():
    title = "Upper left bearing housing of the second intermediate shaft, " * 3
    lines = [
        item for item in pc.sheet(BLOCK, title=title).items if isinstance(item, Text) and "shaft" in item.text
    ]
    assert " ".join(line.text for line in lines) == title.strip()
    assert max(width_of(line.text) * line.size for line in lines) < 105


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"paper": "A9"}, "unknown paper"),
        ({"paper": "A6"}, "at least"),
        ({"paper": (0, 5)}, "paper must"),
        ({"angle": "second"}, "unknown angle"),
        ({"scale": "1:0"}, "ratio"),
        ({"scale": "half"}, "ratio"),
        ({"unit": "yd"}, "unknown unit"),
        ({"section": "0 0 0 1 1 0"}, "square"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.sheet(BLOCK, **options)


def test_the_command_writes_a_page_of_the_right_size_with_its_text(tmp_path):
    import pypdfium2

    path = tmp_path / "part.pdf"
    result = CliRunner().invoke(
        main, ["sheet", "demo:part", "-o", str(path), "--paper", "A4", "--portrait", "--author", "Zoë"]
    )
    assert result.exit_code == 0, result.output
    with pypdfium2.PdfDocument(path) as document:
        assert document[0].get_size() == pytest.approx((595.28, 841.89), abs=0.01)
        assert {"part", "Zoë", "120", "80", "90", "1:2"} <= set(
            document[0].get_textpage().get_text_range().split()
        )
    assert pc.sheet(BLOCK)._repr_svg_().startswith("<svg")


def test_extension_lines_reach_what_a_section_leaves():
    step = shapes.extrude([(0, 0), (60, 0), (60, 50), (40, 50), (40, 20), (0, 20)], 30).rotated(90, (1, 0, 0))
    sheet = pc.sheet(step, section="x=20", scale=1)
    depth = [item for item in sheet.items if isinstance(item, Strokes) and item.name == "dimensions"][-1]
    assert depth.lines.points[:, 1].max() == pytest.approx(sheet.views["side"].bottom - 20 - 1)


def test_a_sheet_of_an_upright_line_with_entries_left_out():
    sheet = pc.sheet(pc.Lines([(0, 0, 0), (0, 0, 70)]), author=None).to_svg()
    assert ">70<" in sheet
    assert "None" not in sheet
