import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list import Text

PEGS = [shapes.box(1, name=f"peg {x}").translated((x, 0, 2)) for x in (-3, 3)]
STACK = pc.Scene([*PEGS, shapes.box((10, 10, 3), name="base")], unit="mm")


def centres(scene):
    return [scene[name].bounds.mean(axis=0).tolist() for name in STACK.part_names]


def test_parts_move_away_from_the_largest_and_leave_trails():
    apart = pc.explode(STACK, 2)
    assert centres(apart) == [[-9, 0, 6], [9, 0, 6], [0, 0, 0]]
    np.testing.assert_array_equal(
        apart["trails"].lines[0].vertices, [(-3, 0, 2), (-9, 0, 6), (3, 0, 2), (9, 0, 6)]
    )
    assert apart.unit == "mm"


def test_moves_by_direction_and_by_name():
    apart = pc.explode(STACK, along=(0, 0, 5), moves={"peg 3": (0, 7, 0)}, trails=False)
    assert centres(apart) == [[-3, 0, 4], [3, 7, 2], [0, 0, 0]]
    assert not apart.lines
    with pytest.raises(pc.InputError, match="no part matches"):
        pc.explode(STACK, moves={"bolt*": (0, 0, 1)})


def test_hiding_parts_and_the_command(tmp_path):
    assert STACK.without("peg*").part_names == ("base",)
    STACK.save(tmp_path / "a.glb")
    words = ["sheet", str(tmp_path / "a.glb"), "-o", str(tmp_path / "a.svg"), "--parts-list"]
    result = CliRunner().invoke(main, [*words, "--hide", "base", "--explode", "1"])
    assert result.exit_code == 0, result.output
    written = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert "trails" in written
    assert ">base<" not in written


def test_a_sheet_measures_an_exploded_assembly_only_when_asked():
    def figures(scene, **options):
        items = pc.sheet(scene, views=["front"], **options).items
        return {item.text for item in items if isinstance(item, Text) and item.name == "dimensions"}

    apart = pc.explode(STACK, 2, trails=False)
    assert figures(STACK) == figures(pc.explode(STACK, 0)) == {"10", "4"}
    assert figures(apart) == figures(pc.Scene(apart).translated((1, 0, 0))) == set()
    assert figures(apart, dimensions=True) == {"19", "8"}
