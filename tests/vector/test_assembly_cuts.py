import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list import Fills, Strokes
from planecut.display_list.curves import flattened

PLATE = shapes.extrude([(-20, -10), (20, -10), (20, 10), (-20, 10)], 6, holes=[shapes.circle(4)]).named(
    "plate"
)
JOINT = pc.Scene([PLATE, shapes.extrude(shapes.circle(3.5), 20).translated((0, 0, -7)).named("Bolt M7")])
CAMERA = pc.Camera((0, -100, 3), (0, 0, 3), (0, 0, 1), size=(500, 300), height=30)


def items(**options):
    return pc.render(JOINT, CAMERA, style="lines", **options).drawing.items


@pytest.mark.parametrize(
    ("section", "area"),
    [
        ("y=0", 32 * 6 + 7 * 20),
        ("y=0 except Bolt*", 32 * 6),
        (pc.Plane((0, 0, 0), (0, -1, 0), uncut="plate"), 0),
    ],
)
def test_solid_caps_cover_the_parts_that_are_cut(section, area):
    drawn = items(section=section, caps="solid")
    assert not [item for item in drawn if item.name == "hatching"]
    found = sum(item.rings.signed_areas().sum() for item in drawn if isinstance(item, Fills))
    assert found / 100 == pytest.approx(area or 7 * 14, rel=1e-5)


def test_an_uncut_part_is_whole_and_has_no_rim():
    rims = [item for item in items(section="y=0 except Bolt*") if item.name == "section"]
    points = np.concatenate([flattened(item.lines, 0.1).points for item in rims])
    assert np.abs(points[:, 0] - 250).min() == pytest.approx(40, abs=0.1)
    assert pc.section(JOINT, "y=0 except Bolt*").area == pytest.approx(32 * 6)
    with pytest.raises(pc.InputError, match="no part matches"):
        items(section="y except nut*")


def test_an_uncut_part_beyond_the_plane_still_goes():
    drawn = items(section="-y=5 except Bolt*", pens={"part:Bolt*": "red"})
    assert {tuple(item.pen.color[:3]) for item in drawn} == {(0, 0, 0)}


def test_a_rim_is_heavier_than_what_lies_behind():
    widths = {
        item.name: item.pen.width for item in items(section="y=0 except Bolt*") if isinstance(item, Strokes)
    }
    assert widths.pop("section") > 1.3 * max(widths.values())


def test_a_part_has_its_own_pen():
    red = [item for item in items(pens={"part:Bolt*": "red"}) if tuple(item.pen.color[:3]) == (1, 0, 0)]
    points = np.concatenate([flattened(item.lines, 0.1).points for item in red])
    assert np.ptp(points, axis=0) == pytest.approx((70, 200), abs=0.1)
    rest = np.concatenate([flattened(item.lines, 0.1).points for item in items(pens={"part:Bolt*": None})])
    assert np.ptp(rest, axis=0) == pytest.approx((400, 60), abs=0.1)


def test_the_commands(tmp_path):
    JOINT.save(tmp_path / "a.glb")
    words = [
        str(tmp_path / "a.glb"),
        "-o",
        str(tmp_path / "a.svg"),
        "--section",
        "x except Bolt*",
        "--caps",
        "solid",
    ]
    for command in ("render", "sheet"):
        result = CliRunner().invoke(main, [command, *words, "--pen", "part:Bolt*=red"])
        assert result.exit_code == 0, result.output
    with pytest.raises(pc.InputError, match="cannot draw solid"):
        pc.plot(JOINT, section="x", caps="solid")
