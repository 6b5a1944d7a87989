"""What SVG and PDF files hold besides their colours: sizes, names, numbers, and all or nothing."""

import re
from xml.etree import ElementTree

import numpy as np
import pypdfium2
import pytest
from oracles.pictures import rasterize

import planecut as pc
from planecut.base.atomic import write_atomically
from planecut.display_list.items import Strokes
from planecut.geometry.paths import Paths

SVG = "{http://www.w3.org/2000/svg}"
LABEL = "{http://www.inkscape.org/namespaces/inkscape}label"
AWKWARD = [
    '"><script>alert(1)</script>',
    "a) Tj (\\",
    "Zähne 齿轮",
    "1st",
    "a b",
    "a_b",
    "x\0\ud800y",
    "&amp;",
]


def boxes(names):
    meshes = [pc.shapes.box(name=name).translated((2 * place, 0, 0)) for place, name in enumerate(names)]
    return pc.render(meshes, pc.Camera.fit(meshes, size=(400, 200)))


@pytest.mark.parametrize(
    ("paper", "svg_size", "points"),
    [
        ({}, ("400", "200"), (300, 150)),
        ({"width": "127mm"}, ("127mm", "63.5mm"), (360, 180)),
        ({"height": "2 IN"}, ("4in", "2in"), (288, 144)),
        ({"width": "2in", "height": "50.8mm"}, ("2in", "2in"), (144, 144)),
    ],
)
def test_size_on_paper(tmp_path, paper, svg_size, points):
    picture = boxes("ab")
    for suffix in ("svg", "PDF"):
        picture.save(tmp_path / f"out.{suffix}", **paper)
    root = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == (*svg_size, "0 0 400 200")
    assert pypdfium2.PdfDocument(tmp_path / "out.PDF")[0].get_size() == pytest.approx(points)


@pytest.mark.parametrize("width", ["wide", "-3mm", "0in", "3 furlongs", float("nan")])
def test_a_bad_size_is_named(tmp_path, width):
    with pytest.raises(pc.InputError, match="width"):
        boxes("a").save(tmp_path / "out.svg", width=width)


def test_each_part_is_one_group_and_names_stay_text(tmp_path):
    boxes(["lid", *AWKWARD]).save(tmp_path / "out.svg")
    root = ElementTree.parse(tmp_path / "out.svg").getroot()
    assert {element.tag.removeprefix(SVG) for element in root.iter()} == {
        "svg",
        "clipPath",
        "g",
        "use",
        "path",
    }
    ids = [element.get("id") for element in root.iter() if element.get("id")]
    assert len(ids) == len(set(ids))
    names = [group.get(LABEL, group.get("id")) for group in root.iter(f"{SVG}g")]
    for name in ["lid", *AWKWARD]:
        assert names.count(re.sub("[\0\ud800]", " ", name)) == 1


def test_names_do_not_change_what_a_pdf_draws(tmp_path):
    boxes(AWKWARD).save(tmp_path / "awkward.pdf")
    boxes("abcdefgh").save(tmp_path / "plain.pdf")
    awkward, plain = (rasterize(tmp_path / f"{name}.pdf", (400, 200)) for name in ("awkward", "plain"))
    assert plain.any()
    assert (awkward == plain).all()
    assert "Zähne 齿轮".encode("utf-16-be").hex().encode() in (tmp_path / "awkward.pdf").read_bytes().lower()
    assert b"/Image" not in (tmp_path / "awkward.pdf").read_bytes()


def test_neighbours_of_one_colour_merge():
    axis = np.linspace(-1, 1, 120)
    sheet = pc.shapes.height_field(axis, axis, np.zeros((120, 120)))
    svg = pc.render(sheet, pc.Camera((0, 0, 5), (0, 0, 0), height=4, size=(400, 400))).drawing.to_svg()
    assert re.findall(r' d="([^"]*)"', svg)[0].count("m") == 1
    assert len(svg) < 400


@pytest.mark.core
@pytest.mark.parametrize("seed", range(3))
def test_relative_coordinates_do_not_drift(seed):
    random = np.random.default_rng(seed)
    points = np.cumsum(random.normal(size=(3000, 2)) * 10 ** random.uniform(-1, 1, (3000, 1)), axis=0)
    points = points[np.r_[True, np.diff(points.round(2), axis=0).any(axis=1)]]
    svg = pc.Drawing((1000, 1000), [Strokes(Paths.of([points]), pc.Pen(), "walk")]).to_svg()
    steps = re.findall(r"-?(?:\d+\.?\d*|\.\d+)", re.search(r' d="m([^"]*)"', svg)[1])
    assert np.abs(np.array(steps, float).reshape(-1, 2).cumsum(axis=0) - points).max() <= 0.00501


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_an_empty_view_is_its_background(tmp_path, suffix):
    away = pc.Camera((0, 0, 5), (0, 0, 9), size=(20, 10))
    for scene, background, rgba in (([], None, 0), (pc.shapes.box(), "red", (1, 0, 0, 1))):
        pc.render(scene, away, background=background).save(tmp_path / f"out.{suffix}")
        assert (rasterize(tmp_path / f"out.{suffix}", (20, 10)) == rgba).all()


def test_a_failed_write_leaves_the_old_file(tmp_path):
    def interrupted():
        yield b"half"
        raise KeyboardInterrupt

    (tmp_path / "out.svg").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_atomically(tmp_path / "out.svg", interrupted())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.svg", "old")]
    with pytest.raises(pc.WriteError, match=r"nowhere.*No such file"):
        boxes("a").save(tmp_path / "nowhere" / "out.svg")


def test_a_link_and_permissions_survive(tmp_path):
    (tmp_path / "real.svg").touch(0o600)
    (tmp_path / "link.svg").symlink_to("real.svg")
    boxes("a").save(tmp_path / "link.svg")
    assert (tmp_path / "link.svg").is_symlink()
    assert (tmp_path / "real.svg").read_text().startswith("<svg")
    assert (tmp_path / "real.svg").stat().st_mode & 0o777 == 0o600
