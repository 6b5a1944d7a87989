"""Text and math as readers find them in each format."""

import base64
import io
import re
from functools import cache
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from fontTools.ttLib import TTFont
from oracles.journals import as_pdf, missing
from oracles.pictures import on_white, rasterize

import planecut as pc
from planecut.display_list.fonts import font_named
from planecut.display_list.items import Text

SIZE, SIGMA_THETA = (600, 300), "\u03c3\u03b8"
LABELS = [r"Hoop $\sigma_\theta$ (MPa)", r"$\sqrt{x_{i_j}} + \frac{a}{b}$", r"$\overrightarrow{ABCD}$"]


@cache
def picture():
    labels = [pc.Label((0, 0, height), text) for height, text in enumerate(LABELS)]
    return pc.render([pc.shapes.box().scaled(0.1), labels], view="front", size=SIZE)


@pytest.mark.parametrize("suffix", ["pdf", "eps"])
def test_text_and_math_are_found_and_look_as_in_svg(suffix, tmp_path):
    if suffix == "eps" and missing("gs"):
        pytest.skip("needs Ghostscript")
    for own in suffix, "svg":
        picture().save(tmp_path / f"a.{own}", width="90mm")
    path = tmp_path / "a.pdf" if suffix == "pdf" else as_pdf(tmp_path / "a.eps")
    page = pypdfium2.PdfDocument(path)[0]
    found = "".join(page.get_textpage().get_text_range().split())
    assert f"Hoop{SIGMA_THETA}(MPa)" in found
    assert "ABCD" in found
    drawn = np.asarray(page.render(scale=1200 / page.get_width()).to_pil().convert("L"))[:600, :1200] / 255
    truth = on_white(rasterize(tmp_path / "a.svg", (1200, 600)))[: len(drawn), :, 0]
    assert np.abs(drawn - truth).sum() < 0.3 * (1 - truth).sum()


def test_no_index_is_under_7_points(tmp_path):
    picture().save(path := tmp_path / "a.pdf", width="90mm")
    page = pypdfium2.PdfDocument(path)[0]
    sizes = [own.get_font_size() * own.get_matrix().a for own in page.get_objects([1])]
    assert 7 <= min(sizes) < 7.1
    picture().save(path := tmp_path / "a.pdf_tex", width="90mm")
    assert r"\def\defaultscriptratio{0.879}" in path.read_text()


def test_an_svg_embeds_the_letters_that_it_uses_and_its_math_is_found():
    svg = picture().drawing.to_svg()
    assert SIGMA_THETA in "".join(ElementTree.fromstring(svg).itertext())
    (data,) = re.findall(r"font-family:'Liberation Sans';[^}]*base64,([^)]*)", svg)
    assert set(map(chr, TTFont(io.BytesIO(base64.b64decode(data))).getBestCmap())) == set("Hoop (MPa)")
    assert len(data) < 4000
    assert "<style" not in pc.Drawing((9, 9), [Text("", (0, 0), 5, "a")]).to_svg()


def test_a_fonts_name_stays_text_in_svg(tmp_path):
    font, family = TTFont(font_named(None).path), "A& B'</style>\""
    font["name"].setName(family, 16, 3, 1, 0x409)
    font.save(tmp_path / "odd.ttf")
    svg = pc.Drawing((50, 20), [Text("a", (0, 9), 9, "a", font=str(tmp_path / "odd.ttf"))]).to_svg()
    first = ElementTree.fromstring(svg).find(".//{*}text").get("font-family").split("'")[1]
    assert re.sub(r"\\([0-9a-f]{1,6}) ?", lambda code: chr(int(code[1], 16)), first) == family


def test_latex_makes_no_ligature_of_dashes_or_commas(tmp_path):
    pc.Drawing((50, 20), [Text("a--b,,c", (0, 9), 9, "a")]).save(tmp_path / "a.pdf_tex")
    assert "a-{}-{}b,{},{}c" in (tmp_path / "a.pdf_tex").read_text()
