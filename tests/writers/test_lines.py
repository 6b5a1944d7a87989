import xml.etree.ElementTree as ET

import ezdxf
import ezdxf.bbox
import numpy as np
import pypdfium2
import pytest
from oracles.pictures import rasterize

import planecut as pc
from planecut import shapes
from planecut.display_list.items import Markers, Polygons, Strokes, Text
from planecut.geometry.paths import Paths

TEXTS = [
    "Größe Ø12 \u2013 5°",
    '(a) \\ <b> & "c" ]]> ) Tj',
    "%%d 50%%% ^I \\P {x}",
    "Кронштейн № 5",
    "支架 ブラケット 브래킷 A1",
]


def lettered(text, **options):
    return pc.Drawing((200, 40), [Text(text, (100, 25), 12, "text", **{"anchor": 0.5} | options)])


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_every_format(tmp_path, text):
    for suffix in "svg", "pdf", "dxf":
        lettered(text).save(tmp_path / f"text.{suffix}")
    assert ET.parse(tmp_path / "text.svg").findtext(".//{*}text") == text
    with pypdfium2.PdfDocument(tmp_path / "text.pdf") as document:
        assert document[0].get_textpage().get_text_range() == text
    assert ezdxf.readfile(tmp_path / "text.dxf").modelspace()[0].plain_text() == text


def test_control_characters_cannot_break_a_file(tmp_path):
    for suffix in "svg", "dxf":
        lettered("a\n  0\nEOF\x00\ud800").save(tmp_path / f"text.{suffix}")
    assert ET.parse(tmp_path / "text.svg").findtext(".//{*}text").split() == ["a", "0", "EOF"]
    assert ezdxf.readfile(tmp_path / "text.dxf").modelspace()[0].dxf.text.split() == ["a", "0", "EOF"]


@pytest.mark.parametrize("text", ["Centred 123", "Łódź Ωμέγα"])
def test_pdf_text_is_inked_about_its_anchor(tmp_path, text):
    lettered(text).save(tmp_path / "text.pdf")
    rows, columns = np.nonzero(rasterize(tmp_path / "text.pdf", (200, 40))[..., 3] > 0.3)
    assert (columns.min() + columns.max() + 1) / 2 == pytest.approx(100, abs=2)
    assert 14 <= rows.min() < 18


def test_a_character_that_no_font_has_is_refused_for_pdf(tmp_path):
    with pytest.raises(pc.WriteError, match=r"U\+E0FFF"):
        lettered("\U000e0fff").save(tmp_path / "text.pdf")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_polygons_are_painted_in_order(tmp_path, suffix):
    square = np.array([(0, 0), (20, 0), (20, 10), (0, 10)])
    colors = np.array([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 0.5)])
    rings = Paths.of(square + np.array([x, 0]) for x in (0, 10, 20))
    pc.Drawing((40, 10), [Polygons(rings, colors, "faces")]).save(tmp_path / f"painted.{suffix}")
    row = rasterize(tmp_path / f"painted.{suffix}", (40, 10))[5, 5::10]
    np.testing.assert_allclose(
        row, [(1, 0, 0, 1), (0, 1, 0, 1), (0, 0.5, 0.5, 1), (0, 0, 0.5, 0.5)], atol=0.02
    )


def test_a_sheet_in_dxf_has_layers_line_types_and_millimetres(tmp_path):
    sheet = pc.sheet([shapes.box((100, 40, 20)), shapes.cylinder(5, 10)], scale=1)
    sheet.save(tmp_path / "sheet.dxf")
    document = ezdxf.readfile(tmp_path / "sheet.dxf")
    assert not document.audit().has_errors
    assert document.units == ezdxf.units.MM
    hidden, visible = document.layers.get("hidden"), document.layers.get("silhouette")
    assert (hidden.dxf.lineweight, visible.dxf.lineweight, visible.dxf.linetype) == (18, 35, "Continuous")
    assert document.linetypes.get(hidden.dxf.linetype).simplified_line_pattern() == pytest.approx((2.1, 1.05))
    assert all(line.dxf.flags & 128 for line in document.query("LWPOLYLINE[layer=='hidden']"))
    left, _, _, bottom = sheet.views["front"]
    corners = [
        np.min(line.get_points("xy"), axis=0)
        for line in document.query("LWPOLYLINE[layer=='silhouette']")
        if line.closed
    ]
    assert np.abs(np.subtract(corners, (left, 297 - bottom))).max(axis=1).min() < 1e-4


@pytest.mark.parametrize("draw", [pc.render, pc.plot, pc.sheet])
def test_dxf_extents_are_the_box_around_its_entities(tmp_path, draw):
    draw([shapes.box(), pc.Points([(2, 2, 2)], size=9)]).save(tmp_path / "box.dxf")
    document = ezdxf.readfile(tmp_path / "box.dxf")
    box, header = ezdxf.bbox.extents(document.modelspace()), document.header
    np.testing.assert_allclose([header["$EXTMIN"], header["$EXTMAX"]], [box.extmin, box.extmax], atol=0.01)
    assert (np.array(header["$LIMMAX"]) > header["$EXTMAX"][:2]).all()


def test_dxf_takes_fills_dots_awkward_names_and_inches(tmp_path):
    line = Paths.of([[(0, 0), (10, 10)]])
    items = [
        Strokes(line, pc.Pen(color), name)
        for name, color in (("a/b", "red"), ("A:B", "red"), ("a/b", "blue"), ("0", "red"))
    ]
    items.append(Markers(np.array([(5.0, 5.0)]), np.ones((1, 4)), 2, "dots"))
    fills = pc.render(shapes.box(name="box"), pc.Camera.fit(shapes.box(), size=(10, 10))).drawing.items
    pc.Drawing((10, 10), items + fills).save(tmp_path / "mixed.dxf", width="2in")
    document = ezdxf.readfile(tmp_path / "mixed.dxf")
    entities = list(document.modelspace())
    assert document.units == ezdxf.units.IN
    assert [entity.dxf.layer for entity in entities] == ["a_b", "A_B-2", "a_b", "0-2", "dots", *["box"] * 3]
    assert [tuple(point) for point in entities[0].get_points("xy")] == [(0, 2), (2, 0)]
    assert (tuple(document.layers.get("a_b").rgb), tuple(entities[2].rgb)) == ((255, 0, 0), (0, 0, 255))
    assert [entity.dxftype() for entity in entities[4:6]] == ["CIRCLE", "HATCH"]


def test_svg_text_shows_in_resvg_without_arial():
    resvg = pytest.importorskip("resvg_py")
    text = pc.Drawing((60, 20), [Text("Title", (2, 15), 14, "text")]).to_svg()
    control = text.replace("Helvetica, Arial", "DejaVu Sans, Liberation Sans")
    blank = resvg.svg_to_bytes(svg_string=pc.Drawing((60, 20)).to_svg())
    if resvg.svg_to_bytes(svg_string=control) == blank:
        pytest.skip("this computer has none of the fonts")
    assert resvg.svg_to_bytes(svg_string=text) != blank
