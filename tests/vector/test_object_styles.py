"""Mesh edges, dashes and hidden stretches, in every style and method."""

import numpy as np
import pytest
from oracles.pictures import rasterize

import planecut as pc
from planecut.display_list import Strokes
from planecut.geometry.dashes import lengths_of

TOP = pc.Camera((0, 0, 9), (0, 0, 0), up=(0, 1, 0), height=4, size=(160, 160))
PLATE = pc.shapes.box((2, 2, 0.2)).recolored("white")
WAYS = [
    *(
        ("a.svg", {"style": style})
        for style in ("shaded", "unlit", "lines", "technical", "wireframe", "hatched")
    ),
    ("a.pdf", {"outline": True}),
    ("a.svg", {"method": "painter"}),
    *(("", {"method": method}) for method in ("zbuffer", "painter", "warnock", "ray", "exact")),
    *(("", {"method": "zbuffer", "style": style}) for style in ("lines", "wireframe")),
]
in_every_way = pytest.mark.parametrize(("name", "options"), WAYS, ids=str)


def redness(objects, name, options, tmp_path):
    picture = pc.render(objects, TOP, background="white", **options)
    if name:
        picture.save(tmp_path / name)
    rgba = rasterize(tmp_path / name, TOP.size) if name else picture.rgba / 255
    return rgba[..., 0] - rgba[..., 1] > 0.4


def line(z, **style):
    return pc.Lines(np.linspace((-1.9, 0, z), (1.9, 0, z), 30), style.pop("colors", "red"), width=3, **style)


def dash_count(row):
    return np.count_nonzero(np.diff(row.astype(int)) == 1)


def grid(**style):
    y, x = np.mgrid[-1.5:1.6, -1.5:1.6]
    faces = [[at, at + 1, at + 5, at + 4] for at in (0, 1, 2, 4, 5, 6, 8, 9, 10)]
    return pc.Mesh(np.dstack([x, y, 0 * x]).reshape(-1, 3), faces, "white", **style)


@in_every_way
def test_a_mesh_shows_its_edges_but_no_diagonals_and_none_that_are_hidden(name, options, tmp_path):
    cover = pc.shapes.box((0.5, 0.5, 0.1)).translated((0.5, 0, 1))
    red = redness([grid(edges="red:2"), cover], name, options, tmp_path)
    assert red[25:135, 59].mean() > 0.8  # Hatching may cross it.
    assert red[99, 25:135].mean() > 0.8
    assert not red[73:87, 63:105].any()


@in_every_way
def test_dashes_run_on_across_corners(name, options, tmp_path):
    row = redness(line(1, dashes=(7, 12)), name, options, tmp_path)[80]
    expected = (np.arange(160) + 0.5 - 4 + 1.5) % 19 < 10
    assert (row != expected)[4:150].sum() <= 16
    assert dash_count(row[:150]) == 8


@in_every_way
def test_hidden_stretches_are_dashed_in_their_own_colour_or_left_out(name, options, tmp_path):
    row = redness([PLATE, line(-1, hidden=True)], name, options, tmp_path)[80]
    assert row[6:36].all()
    assert dash_count(row[36:124]) in (4, 5, 6)
    assert not redness([PLATE, line(-1, hidden=False)], name, options, tmp_path)[80, 44:116].any()


def test_a_line_that_says_so_gets_no_hidden_pen():
    def hidden_length(**style):
        items = pc.render([PLATE, line(-1, **style)], TOP, "technical").drawing.items
        return sum(lengths_of(item.lines).sum() for item in items if item.name == "hidden")

    assert hidden_length() == pytest.approx(80, abs=0.1)
    assert hidden_length(hidden=False) == hidden_length(hidden=True) == 0


@pytest.mark.parametrize("name", ["a.svg", ""])
def test_dashes_survive_the_cuts_for_colour_and_for_order(name, tmp_path):
    reds = [(1, 0, blue) for blue in np.linspace(0, 1, 30)]
    crossing = pc.Lines([(0.2, -1, -1), (0.2, 1, 3.2)], "green")
    plain = redness(line(1, dashes=(7, 12)), name, {}, tmp_path)[80]
    for objects in (
        line(1, dashes=(7, 12), colors=None, vertex_colors=reds),
        [line(1, dashes=(7, 12)), crossing],
    ):
        assert (redness(objects, name, {}, tmp_path)[80] != plain).sum() <= 6
    hidden = line(-1, hidden=True, colors=None, vertex_colors=reds)
    assert dash_count(redness([PLATE, hidden], name, {}, tmp_path)[80, 36:124]) in (4, 5, 6)


def test_a_pen_keeps_its_dashes_in_a_file():
    assert 'stroke-dasharray="7 12"' in pc.render(line(0, dashes=(7, 12)), TOP).drawing.to_svg()


def test_edges_follow_culling_sections_and_the_mesh_pen():
    def length(scene, **options):
        items = pc.render(scene, TOP, **options).drawing.items
        return sum(lengths_of(i.lines).sum() for i in items if isinstance(i, Strokes) and i.name == "g")

    mesh = grid(name="g", edges=True)
    assert length(mesh) == pytest.approx(8 * 120)
    assert length(mesh.scaled((1, 1, -1)), cull=True) == 0
    assert length(mesh, pens={"mesh": None}) == length(pc.Scene(mesh).with_edges(False)) == 0
    assert length(mesh, section="x=0") == pytest.approx(5 * 120)


def test_edges_move_with_their_mesh():
    moving = pc.Rasterizer([], moving=[grid(edges="red:2")])
    shift = np.eye(4)
    shift[0, 3] = 0.25
    rgba = moving.draw(TOP, [shift]).rgba.astype(int)
    assert (rgba[30:130, 69, 0] - rgba[30:130, 69, 1] > 100).all()


def test_a_plot_draws_them_in_millimetres():
    plot = pc.plot([grid(edges="blue"), line(1, dashes=(4, 5)), line(-1, hidden=True, colors="lime")], TOP)
    lengths = {item.pen[:2]: lengths_of(item.lines) for item in plot.items}
    assert lengths[(0, 0, 1, 1), 0.3].sum() > 500
    assert np.median(lengths[(1, 0, 0, 1), 3]) == pytest.approx(4, abs=0.01)
    assert len(lengths[(0, 1, 0, 1), 2]) > 5


def test_a_scene_file_has_them(tmp_path):
    (tmp_path / "a.toml").write_text(
        'version = 1\n[[objects]]\nshape = "box"\nedges = "red:2"\n'
        '[[objects]]\nshape = "lines"\npolylines = [[0, 0, 0], [2, 0, 0]]\ndashes = [4, 2]\nhidden = true\n'
    )
    scene = pc.load(tmp_path / "a.toml")
    assert (scene.meshes[0].edges, scene.lines[0].dashes, scene.lines[0].hidden) == ("red:2", (4, 2), True)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: grid(edges="rouge"), "rouge"),
        (lambda: grid(edges="red:wide"), "COLOR:WIDTH"),
        (lambda: line(0, dashes=(-1, 2)), "dashes"),
        (lambda: line(0, hidden="dashed"), "hidden"),
    ],
)
def test_mistakes_are_named(make, words):
    with pytest.raises(pc.InputError, match=words):
        make()
