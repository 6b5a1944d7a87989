import pytest

import planecut as pc
from planecut import shapes
from planecut.display_list import Text


def figures(sheet):
    return sorted(item.text for item in sheet.items if isinstance(item, Text) and item.name == "dimensions")


def test_a_rod_has_its_diameter_and_a_construction_line_no_size():
    rod = shapes.extrude(shapes.circle(20, segments=31), 1234.56).rotated(3)
    assert figures(pc.sheet([rod, pc.Lines([[(0, 0, -99), (0, 0, 1400)]])])) == ["1234.56", "Ø40"]


def test_dimensions_in_another_unit(caplog):
    block = pc.Scene(shapes.box((25.4, 50.8, 3.175)), unit="mm")
    assert figures(pc.sheet(block, dimension_unit="in")) == ["0.125", "1", "2"]
    assert not caplog.text
    pc.sheet(block, unit="in")
    assert "is in mm, but is read as in" in caplog.text
    with pytest.raises(pc.InputError, match="dimension_unit"):
        pc.sheet(block, dimension_unit="yard")


@pytest.mark.parametrize(("options", "has_fills"), [("", False), ("--style shaded", True)])
def test_the_command_writes_lines_to_a_dxf_unless_faces_are_asked_for(tmp_path, options, has_fills):
    import ezdxf
    from click.testing import CliRunner

    from planecut.cli import main

    arguments = f"render demo:part --view top -o {tmp_path}/a.dxf {options}"
    assert CliRunner().invoke(main, arguments.split()).exit_code == 0
    space = ezdxf.readfile(tmp_path / "a.dxf").modelspace()
    assert (bool(space.query("HATCH")), bool(space.query("CIRCLE"))) == (has_fills, not has_fills)
