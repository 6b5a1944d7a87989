import json
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from oracles.partitions import disjoint_segments

import planecut as pc
from planecut.bsp_tree.tree import BSPTree
from planecut.cli import main
from planecut.cli import tree as tree_command
from planecut.display_list.items import Text
from planecut.trees.bsp import SPLITTERS

WALLS = [[(x, 0), (x, 1)] for x in (1, 0, 2)]


def run(*arguments, status=0):
    result = CliRunner().invoke(main, ["tree", *map(str, arguments)])
    assert result.exit_code == status, result.output
    return result.output


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter() if element.tag.endswith("text")]


def test_it_prints_the_statistics_of_every_splitter():
    lines = run("demo:cycle").splitlines()
    assert lines[0] == "18 faces, 36 triangles; closed"
    for splitter, line in zip(SPLITTERS, lines[3:], strict=True):
        figures = BSPTree(pc.demo("cycle"), splitter).statistics
        assert line.split()[:3] == [splitter, str(figures.nodes), str(figures.fragments)]


def test_options_reach_the_tree_and_it_can_be_saved(tmp_path):
    options = ["--splitter", "best", "--seed", 4, "--candidates", 3, "--balance", 0.5, "--leaf-size", 2]
    path = tmp_path / "part.BSP"
    built = json.loads(
        run("demo:part", *options, "--max-depth", 9, "--tolerance", 0, "--json", "--save", path)
    )
    tree = BSPTree(
        pc.demo("part"), "best", seed=4, candidates=3, balance=0.5, leaf_size=2, max_depth=9, tolerance=0
    )
    del built["splitters"]["best"]["seconds"]
    assert built == {"dimensions": 3, "solid": True, "splitters": {"best": tree.statistics._asdict()}}
    assert json.loads(run(path, "--json")) == built
    assert "built already" in run(path, "--seed", 1, status=1)


def test_a_slow_splitter_is_given_up(monkeypatch):
    monkeypatch.setattr(tree_command, "load", lambda *_, **__: pc.Scene(pc.shapes.sphere(segments=200)))
    monkeypatch.setattr(tree_command, "_PATIENCE", 0)
    monkeypatch.setattr(tree_command, "_LEAST_SECONDS", 0)
    assert "--splitter random lets it finish" in run("sphere")


def test_flat_lines_give_a_2d_tree_and_the_order_from_the_eye(tmp_path):
    model, picture = tmp_path / "plan.obj", tmp_path / "plan.svg"
    model.write_text("".join(f"v {x} 7 {z}\n" for wall in WALLS for x, z in wall) + "l 1 2\nl 3 4\nl 5 6\n")
    assert run(model, "--splitter", "given", "-o", picture, "--eye", 5, 7, 0.5).startswith("3 segments in 2D")
    words = texts(picture.read_text())
    assert "Back to front from the eye at (5, 0.5): B, A, C" in words
    assert any("C divides the cell in front of A" in word for word in words)


@pytest.mark.parametrize(("model", "name"), [("demo:walls", "a.pdf"), ("demo:cycle", "a.png")])
def test_it_draws(tmp_path, model, name):
    run(model, "-o", tmp_path / name, "--steps", 2)
    assert (tmp_path / name).stat().st_size > 3000


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["demo:knot", "--splitter", "hybrid", "-o", "a.svg"], "too large to draw"),
        (["demo:walls", "-o", "a.txt"], "suffix"),
        (["demo:walls", "--save", "model.obj"], "suffix"),
        (["demo:walls", "--eye", 1, 2, 3], "add -o"),
        (["absent.bsp"], "absent.bsp"),
    ],
)
def test_mistakes_get_one_line(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in run(*arguments, status=1).splitlines()[-1]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "eye", [None, (0, 0, 0), (0.5, 0.5, 0.5), (9, 2, 3), pc.Camera((4, 4, 4), (0, 0, 0))]
)
def test_a_diagram_in_3d_names_every_node_in_the_order_of_painting(eye):
    tree = BSPTree(pc.shapes.box())
    words = [item.text for item in tree.diagram(eye, steps=9).items if isinstance(item, Text)]
    assert sorted(words[-1].split(": ")[1].split(", ")) == list("ABCDEF")
    assert sum("divides" in word for word in words) == 5


@pytest.mark.parametrize(
    ("geometry", "options", "word"),
    [
        (WALLS, {}, "Back to front"),
        (pc.shapes.torus(segments=12, tube_segments=6), {"max_depth": 3}, "p1"),
        (disjoint_segments(40, 0), {"splitter": "axis"}, "p1"),
        (disjoint_segments(300, 0), {}, "leaves by depth"),
        (pc.demo("part"), {}, "leaves by depth"),
        (pc.demo("knot"), {}, "leaves by depth"),
    ],
)
def test_a_notebook_shows_any_tree(geometry, options, word):
    tree = BSPTree(geometry, **options)
    words = " ".join(texts(svg := tree._repr_svg_()))
    assert word in words
    assert f"{len(tree.sources):,} fragments" in words
    assert len(svg) < 500_000


def test_options_go_to_the_splitters_that_use_them_and_are_never_ignored():
    assert list(json.loads(run("demo:walls", "--candidates", 2, "--json"))["splitters"]) == list(SPLITTERS)
    assert "takes no candidates" in run("demo:walls", "--candidates", 2, "--splitter", "given", status=1)
    assert "--steps needs a picture" in run("demo:walls", "--steps", 2, status=1)
