"""What journals ask of a figure: no transparency, EPS, and labels that LaTeX sets."""

from functools import cache

import numpy as np
import pytest
from oracles import journals
from oracles.journals import OPAQUE, PICTURES, TEXTURED, as_pdf, drawn_by, run, uses_transparency
from oracles.pictures import excess, on_white, rasterize
from scipy.ndimage import binary_closing, binary_erosion

import planecut as pc
from planecut.display_list import Markers, Paths, Polygons, Strokes, Text
from planecut.writers.flattening import flattened_drawing, solid_cells

SIZE = (200, 150)
picture = cache(lambda name: journals.picture(name, SIZE))


def needs(*programs):
    return pytest.mark.skipif(bool(journals.missing(*programs)), reason=f"needs {', '.join(programs)}")


def check_against_svg(drawing, drawn, folder, scale=3):
    drawing.save(folder / "truth.svg")
    truth = on_white(rasterize(folder / "truth.svg", SIZE, scale))
    assert 255 * np.abs(drawn - truth)[(truth < 1).any(axis=2)].mean() <= 2
    assert 255 * np.percentile(excess(drawn, truth, 2), 99.9) <= 16


@pytest.mark.parametrize("name", PICTURES)
def test_a_pdf_without_transparency_looks_like_the_svg(name, tmp_path):
    picture(name).save(path := tmp_path / "a.pdf", transparency=None if name in OPAQUE else False)
    assert not uses_transparency(path)
    assert (b"/Image" in path.read_bytes()) == (name in TEXTURED)
    drawn = rasterize(path, SIZE, 3)
    check_against_svg(picture(name), on_white(drawn), tmp_path)
    assert 1 - drawn[binary_erosion(drawn[..., 3] > 0, np.ones((13, 13))), 3].mean() <= 1e-3


@needs("gs")
@pytest.mark.parametrize("name", ["atoms", "field", "glass", "texture"])
def test_eps_looks_like_the_svg(name, tmp_path):
    picture(name).save(path := tmp_path / "a.eps")
    assert path.read_bytes().isascii()
    check_against_svg(picture(name), on_white(rasterize(as_pdf(path), SIZE, 3)), tmp_path)


@needs("gs")
@pytest.mark.parametrize("name", ["field", "orbital"])
def test_conversion_makes_no_bitmap(name, tmp_path):
    picture(name).save(path := tmp_path / "a.pdf", transparency=False)
    assert journals.bitmaps_after_conversion(path) == 0


@pytest.mark.parametrize("seed", range(3))
def test_every_kind_of_item_is_flattened(seed, tmp_path):
    random = np.random.default_rng(seed)
    items = [
        Polygons(Paths.uniform(random.uniform(0, 150, (6, 3, 2))), random.uniform(0.2, 0.9, (6, 4)), "p"),
        Strokes(Paths.uniform(random.uniform(0, 150, (3, 3, 2))), pc.Pen("navy", 5, (9, 9)), "s"),
        Markers(random.uniform(0, 150, (9, 2)), random.uniform(0.2, 0.9, (9, 4)), 40, "m"),
        Strokes(Paths.uniform(random.uniform(0, 150, (3, 4, 2))), pc.Pen((1, 0, 0, 0.4), 8), "s"),
    ]
    drawing = pc.Drawing(SIZE, items, background=(1, 1, 0, 0.2))
    drawing.save(path := tmp_path / "a.pdf", transparency=False)
    assert not uses_transparency(path)
    check_against_svg(drawing, on_white(rasterize(path, SIZE, 3)), tmp_path)


@needs("mutool", "pdftops")
def test_translucent_faces_suit_mupdf_and_pdftops(tmp_path):
    picture("orbital").save(path := tmp_path / "a.pdf")
    assert uses_transparency(path)
    check_against_svg(picture("orbital"), drawn_by("mutool", path, (600, 450)), tmp_path)
    assert run("pdftops", path, tmp_path / "a.ps") == ""


@needs("pdflatex", "pdftotext")
def test_latex_includes_the_pdf_and_sets_labels_as_text(tmp_path):
    words = [r"\input{x} 50% & #1", r"size $\alpha^2$ here", "Ωμέγα", r"$\text{a \input{x}}$"]
    labels = [pc.Label((0, 0, 1 + place / 2), text) for place, text in enumerate(words)]
    figure = pc.render([pc.shapes.box(), *labels])
    for name in "whole.pdf", "my figure.pdf_tex":
        figure.save(tmp_path / name, width="90mm")
    body = r"\includegraphics{whole.pdf}\newpage\input{my figure.pdf_tex}"
    source = rf"\documentclass{{article}}\usepackage{{graphicx}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "paper.tex").write_text(source)
    log = run("pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex", folder=tmp_path)
    assert "pdfTeX warning" not in log
    assert r"size\ $\alpha^2$\ here" in (tmp_path / "my figure.pdf_tex").read_text()
    assert "here" not in run("pdftotext", tmp_path / "my figure-tex.pdf", "-")
    page = run("pdftotext", "-f", 2, tmp_path / "paper.pdf", "-")
    assert all(text in page for text in (words[0], words[2], "here"))


def test_what_a_format_cannot_do_is_refused(tmp_path):
    drawing = pc.Drawing(SIZE, [Text("a", (9, 9), 9, "t")])
    for name, transparency in ("a.eps", True), ("a.png", False), ("a.pdf", "no"):
        with pytest.raises(pc.InputError, match="transparency"):
            drawing.save(tmp_path / name, transparency=transparency)
    with pytest.raises(pc.WriteError, match="LaTeX"):
        drawing.save(tmp_path / "a}%.pdf_tex")
    assert not list(tmp_path.iterdir())


def test_a_viewer_paints_each_tile_of_a_lit_field_once(tmp_path):
    picture("field").save(path := tmp_path / "a.pdf")
    assert b"/Form" not in path.read_bytes()


def test_smooth_glass_over_a_field_and_gradients_is_a_mosaic(tmp_path):
    field, atom = PICTURES["field"]()[0], pc.exact_shapes.spheres([(0, 0, 0.4)], 0.3, "red")
    drawn = pc.render([field, atom, pc.shapes.torus(colors=(0.9, 0.5, 0.2, 0.4))], size=SIZE, colorbar=False)
    drawn.save(path := tmp_path / "a.pdf", transparency=False)
    check_against_svg(drawn, on_white(rasterize(path, SIZE, 3)), tmp_path)
    assert sum(len(item.rings) for item in flattened_drawing(drawn.drawing, 1).items) < 4000


def test_solid_cells_of_a_blend_are_few_and_fill_its_rings(tmp_path):
    (fills,) = picture("field").drawing.items
    cells = solid_cells(fills, 1)
    assert len(cells.rings) < 4000
    assert cells.rings.signed_areas().sum() == pytest.approx(fills.rings.signed_areas().sum(), rel=1e-3)
    pc.Drawing(SIZE, [cells]).save(path := tmp_path / "a.svg")
    check_against_svg(picture("field"), on_white(rasterize(path, SIZE, 3)), tmp_path)


def test_a_colour_for_each_face_under_coloured_lamps_leaves_no_hole(tmp_path):
    ring = pc.Scene(pc.shapes.torus(segments=24))
    colors = np.random.default_rng(0).uniform(0.5, 0.9, (len(ring.triangle_vertices), 3))
    lamps = [pc.Light((2, -1, 2), color="orange"), pc.Light((-1, -2, 2), color="blue")]
    scene = pc.Scene(pc.Mesh(ring.vertices, ring.triangle_vertices, colors), lights=lamps)
    drawn = pc.render(scene, size=SIZE)
    drawn.save(path := tmp_path / "a.pdf")
    rgba = rasterize(path, SIZE, 3)
    check_against_svg(drawn, on_white(rgba), tmp_path)
    assert rgba[binary_erosion(binary_closing(rgba[..., 3] > 0), np.ones((13, 13))), 3].min() > 0.98


def test_a_field_under_light_takes_little_more_than_with_blend_modes(tmp_path):
    sizes = []
    for transparency in None, True:
        picture("field").save(path := tmp_path / "a.pdf", transparency=transparency)
        sizes.append(path.stat().st_size)
    assert sizes[0] < 4 * sizes[1]


@needs("gs")
def test_eps_replays_long_procedures(tmp_path, monkeypatch):
    monkeypatch.setattr("planecut.writers.eps._STRING", rb"(?s).{1,99}\s")
    picture("smooth").save(path := tmp_path / "a.eps")
    check_against_svg(picture("smooth"), on_white(rasterize(as_pdf(path), SIZE, 3)), tmp_path)


def test_a_floor_has_one_translucent_coat():
    floor, *_ = pc.render(pc.shapes.box(), size=SIZE, floor=True).drawing.items
    assert floor.paint.colors[:, 3].max() > 0.2
