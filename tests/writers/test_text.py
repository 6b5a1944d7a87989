import shutil
import subprocess
import xml.etree.ElementTree as ET

import ezdxf
import numpy as np
import pypdfium2
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from matplotlib import font_manager
from oracles.pictures import rasterize
from PIL import Image, ImageFont

import planecut as pc
from planecut.cli import main
from planecut.display_list.fonts import font_named
from planecut.display_list.items import Text
from planecut.display_list.lettering import width_of
from planecut.display_list.shaping import shaped

SERIF = str(font_manager.findfont("DejaVu Serif"))
SANS = str(font_manager.findfont("DejaVu Sans"))


def lettered(text, font=None):
    return pc.Drawing((600, 80), [Text(text, (10, 55), 40, "text", font=font)])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("Bracket (אב) 2", "Bracket (בא) 2"),
        ("ab אב 12.5 גד, cd", "ab דג 12.5 בא, cd"),
        ("אב cd.", ".cd בא"),
        ("אב (גד) [x]", "[x] (דג) בא"),
        ("", ""),
    ],
)
def test_glyphs_run_from_left_to_right(text, shown):
    glyphs = shaped(text)
    assert [glyph.number for glyph in glyphs] == [shaped(letter)[0].number for letter in shown]
    assert (np.diff([glyph.x for glyph in glyphs]) > 0).all()


def test_svg_gives_the_direction_of_a_line():
    assert 'direction="rtl"' in lettered("(אב) x").to_svg()
    assert "direction" not in lettered("x (אב)").to_svg()


def test_arabic_letters_are_joined_unless_a_non_joiner_parts_them():
    letter = "\u0628"
    alone = shaped(letter, SANS)[0].number
    assert len({glyph.number for glyph in shaped(letter * 3, SANS)} - {alone}) == 3
    assert [glyph.number for glyph in shaped(f"{letter}\u200c{letter}", SANS)].count(alone) == 2
    assert len({glyph.number for glyph in shaped(f"{letter}\u064e{letter}", SANS)} - {alone}) == 3


@pytest.mark.parametrize("font", [None, SERIF])
def test_widths_are_those_of_freetype(font):
    text, oracle = "Größe Ωμέγα 12", ImageFont.truetype(font_named(font).path, 2048)
    assert width_of(text, font) == pytest.approx(oracle.getlength(text) / 2048, rel=0.005)


@pytest.mark.parametrize("font", [None, SERIF])
@pytest.mark.parametrize("text", ["Bracket (אב) 2", "AVATAR Łódź ǖ"])
def test_pdf_shows_what_the_pixels_do(tmp_path, text, font):
    for suffix in "pdf", "png":
        lettered(text, font).save(tmp_path / f"a.{suffix}")
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGBA"))[..., 3] / 255
    shown = rasterize(tmp_path / "a.pdf", (600, 80))[..., 3]
    assert np.abs(shown - pixels).max() < 0.75
    assert shown.sum() == pytest.approx(pixels.sum(), rel=0.15)


def test_a_font_with_cubic_outlines_is_converted(tmp_path):
    builder, glyphs = FontBuilder(1000, isTTF=False), {}
    for name, right in (".notdef", 100), ("A", 300), ("B", 900):
        pen = T2CharStringPen(1000, None)
        pen.moveTo((0, 0))
        pen.curveTo((right, 0), (right, 700), (0, 700))
        pen.closePath()
        glyphs[name] = pen.getCharString()
    builder.setupGlyphOrder(list(glyphs))
    builder.setupCharacterMap({65: "A", 66: "B"})
    builder.setupCFF("Bows", {}, glyphs, {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.save(tmp_path / "bows.otf")
    test_pdf_shows_what_the_pixels_do(tmp_path, "BAB", str(tmp_path / "bows.otf"))


def test_pdf_embeds_a_small_font_for_many_glyphs(tmp_path):
    text = "".join(map(chr, [*range(0x21, 0x7F), *range(0x410, 0x450)]))
    drawing = pc.Drawing((1200, 20), [Text(text, (0, 15), 9, "text")])
    for name in "ab":
        drawing.save(tmp_path / f"{name}.pdf")
    data = (tmp_path / "a.pdf").read_bytes()
    assert data == (tmp_path / "b.pdf").read_bytes()
    assert data.count(b"/FontFile2") == 1
    assert len(data) < 20_000
    with pypdfium2.PdfDocument(data) as document:
        assert document[0].get_textpage().get_text_range() == text


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_hebrew_can_be_searched(tmp_path):
    lettered("Bracket (אב) 2").save(tmp_path / "a.pdf")
    found = subprocess.run(["pdftotext", tmp_path / "a.pdf", "-"], capture_output=True, check=True)
    assert {"Bracket", "אב"} <= set(
        found.stdout.decode().translate(dict.fromkeys(map(ord, "()\u202b\u202c"), " ")).split()
    )
    assert not found.stderr


def test_a_sheet_takes_a_font_in_every_format(tmp_path):
    sheet = pc.sheet(pc.shapes.box(), title="Bracket (אב) 2", font=SERIF)
    for suffix in "svg", "pdf", "dxf":
        sheet.save(tmp_path / f"a.{suffix}")
    families = {text.get("font-family") for text in ET.parse(tmp_path / "a.svg").iterfind(".//{*}text")}
    assert [family.split(",")[0] for family in families] == ["'DejaVu Serif'"]
    assert b"+DejaVuSerif" in (tmp_path / "a.pdf").read_bytes()
    document = ezdxf.readfile(tmp_path / "a.dxf")
    texts = document.query("TEXT")
    assert {document.styles.get(text.dxf.style).dxf.font for text in texts} == {"DejaVuSerif.ttf"}
    assert "Bracket (אב) 2" in [text.plain_text() for text in texts]


def test_fonts_are_found_by_name_in_any_case():
    assert font_named("liberation sans") is font_named(None)


@pytest.mark.parametrize("font", ["No Such Family", "missing.ttf", "empty.otf", "junk.ttf", 12])
def test_a_font_that_is_not_there_is_refused_at_once(tmp_path, monkeypatch, font):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.otf").touch()
    (tmp_path / "junk.ttf").write_text("not a font")
    with pytest.raises(pc.InputError, match="font"):
        pc.render(pc.shapes.box(), font=font)


def test_the_sheet_command_takes_a_font(tmp_path):
    main(["sheet", "demo:part", "-o", str(tmp_path / "a.pdf"), "--font", SERIF], standalone_mode=False)
    assert b"+DejaVuSerif" in (tmp_path / "a.pdf").read_bytes()


def test_labels_take_the_pictures_font():
    picture = pc.render([pc.shapes.box(), pc.Label((0, 0, 1), "top")], font=SERIF)
    assert "'DejaVu Serif'" in picture.drawing.to_svg()
