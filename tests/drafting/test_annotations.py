import importlib
from itertools import combinations

import ezdxf
import numpy as np
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut import shapes
from planecut.cli import main
from planecut.display_list import Polygons, Strokes, Text
from planecut.display_list.curves import flattened
from planecut.display_list.lettering import width_of
from planecut.drafting.sheets.placing import box_of
from planecut.writers.notation import printable

BLOCK = pc.Scene(shapes.box((120, 50, 20), name="block"), unit="mm")


def texts(sheet, name):
    return [item.text for item in sheet.items if isinstance(item, Text) and item.name == name]


def assert_legible(sheet):
    """Points along every line, and all over every text, in the frame of each text."""
    samples, letters = [], []
    for item in sheet.items:
        if isinstance(item, Strokes | Polygons):
            for line in flattened(item[0], 0.05).tolist():
                places = np.append(0, np.linalg.norm(np.diff(line, axis=0), axis=1).cumsum())
                samples.append(np.interp(np.arange(0, places[-1], 0.4), places, line @ (1, 1j)))
        elif isinstance(item, Text):
            turn, width = np.exp(-1j * np.radians(item.angle)), width_of(item.text, item.font) * item.size
            start = complex(*item.position) - item.anchor * width * turn
            letters.append((item.text, start, turn, width, 0.72 * item.size))

    def covers(letter, points):
        local = (points - letter[1]) / letter[2]
        return (
            (local.real > 0) & (local.real < letter[3]) & (local.imag < 0) & (local.imag > -letter[4])
        ).any()

    points = np.concatenate(samples)
    assert [letter[0] for letter in letters if covers(letter, points)] == []
    for one, (text, start, turn, width, height) in combinations(letters, 2):
        spread = np.arange(0, width, 0.5)[:, None] - 1j * np.linspace(0, height, 4)
        assert not covers(one, start + spread * turn), (one[0], text)


@pytest.fixture(scope="module")
def plate():
    pytest.importorskip("OCP")
    from cad_parts import box, cone, cut, cylinder

    tools = [cylinder(3.3, 30, (x, 10, -1)) for x in (10, 30, 50)]
    tools += [cylinder(5.5, 9, (x, 10, 13.5)) for x in (10, 30, 50)]
    tools += [cylinder(2.5, 30, (70, 10, 8)), cone(0, 2.5, 1.5, (70, 10, 6.5))]
    tools += [cylinder(2, 30, (15, 35, -1)), cone(2, 4, 2, (15, 35, 18)), cylinder(4.125, 8, (45, 35, -1))]
    return pc.Scene(cut(box(80, 50, 20), *tools, cylinder(1.5, 9, (71, 35, 10), (1, 0, 0))), unit="mm")


@pytest.mark.parametrize("is_plain", [False, True])
def test_holes_are_counted_and_named(plate, is_plain):
    scene = pc.Mesh(plate.vertices.astype(np.float32), plate.triangle_vertices) if is_plain else plate
    sheet = pc.sheet(scene)
    assert sorted(texts(sheet, "callouts")) == [
        "3\u00d7 Ø6.6 THRU",
        "CBORE Ø11, 6.5 DEEP",
        "CSK Ø8 \u00d7 90°",
        "FROM FAR SIDE",
        "Ø3, 9 DEEP",
        "Ø4 THRU",
        "Ø5, 12 DEEP",
        "Ø8.25, 7 DEEP",
    ]
    assert_legible(sheet)
    marks = [item.lines for item in sheet.items if item.name == "centre lines"]
    centres = np.concatenate([lines.points for lines in marks])
    left, _, _, bottom = sheet.views["top"]
    for x, y in (10, 10), (70, 10), (45, 35):
        assert (
            np.abs(centres - (left + x * sheet.scale, bottom - y * sheet.scale)).max(axis=1) < 1e-3
        ).sum() == 4


def test_positions_are_measured_from_the_lowest_corner_and_stand_by_their_holes(plate):
    sheet = pc.sheet(plate.translated((7, -300, 2)), views=["top"])
    left, _, _, bottom = sheet.views["top"]
    found = [item for item in sheet.items if isinstance(item, Text) and item.name == "positions"]
    across = {item.text: (item.position[0] - left) / sheet.scale for item in found if item.angle}
    upward = {item.text: (bottom - item.position[1]) / sheet.scale for item in found if not item.angle}
    assert across == pytest.approx({str(x): x for x in (0, 10, 15, 30, 45, 50, 70)}, abs=1)
    assert upward == pytest.approx({"0": 0, "10": 10, "35": 35}, abs=1)


def test_crowded_positions_move_apart_and_a_turned_part_has_none():
    holes = [shapes.circle(1) + np.array([10 + 0.5 * step, 5 + 4 * step]) for step in range(8)]
    sheet = pc.sheet(shapes.extrude([(0, 0), (90, 0), (90, 40), (0, 40)], 3, holes=holes), scale=1)
    assert {"10.5", "13.5", "33"} < set(texts(sheet, "positions"))
    assert_legible(sheet)
    assert not texts(pc.sheet(shapes.extrude(shapes.circle(9), 3, holes=[shapes.circle(4)])), "positions")


def test_a_hole_is_called_out_unless_another_part_is_at_its_mouth_or_in_it():
    washer = shapes.extrude(shapes.circle(9), 3, holes=[shapes.circle(4)])
    lids = [shapes.box_between((-9, -9, z), (9, 9, z + 1)) for z in (30, 3)]
    pin = shapes.box_between((-1, -1, -40), (1, 1, 40))
    found = [texts(pc.sheet([washer, other], views=["top"]), "callouts") for other in (*lids, pin)]
    assert found == [["Ø8 THRU"], [], []]


@pytest.mark.parametrize("seed", range(4))
def test_generated_parts_have_their_diameters(seed):
    pytest.importorskip("OCP")
    from cad_parts import generated

    shape, _, holes = generated(seed)
    sheet = pc.sheet(shape, paper="A4", angle=("first", "third")[seed % 2])
    assert {f"Ø{size:g} THRU" for *_, size in holes} <= set(texts(sheet, "callouts"))
    assert_legible(sheet)


@pytest.mark.parametrize("name", ["featuretype.STL", "extruder-idler.stp"])
def test_real_parts_are_legible(shared, name, caplog):
    assert_legible(pc.sheet(pc.load(shared / "models" / name), parts_list=True))
    assert "no room" not in caplog.text


def test_dxf_dimensions_measure_the_model(plate, tmp_path):
    pc.sheet(plate, scale="1:2", annotations=[pc.Distance((0, 0, 0), (30, 40, 0))]).save(tmp_path / "a.dxf")
    document = ezdxf.readfile(tmp_path / "a.dxf")
    assert not document.audit().has_errors
    found, ordinates = {}, set()
    for entity in document.modelspace().query("DIMENSION"):
        assert entity.override()["dimlfac"] == pytest.approx(2, rel=1e-5)
        if entity.dimtype == 6:
            axis = 0 if entity.dxf.dimtype & 64 else 1
            ordinates.add((axis, round(2 * abs(entity.get_measurement()[axis]), 4), entity.dxf.text))
            continue
        is_linear = entity.dimtype == 0
        length = entity.get_measurement() if is_linear else entity.dxf.defpoint.distance(entity.dxf.defpoint4)
        found[round(2 * length, 4)] = entity.dxf.text
        assert {part.dxftype() for part in entity.virtual_entities()} == {"LWPOLYLINE", "HATCH", "TEXT"}
    assert ordinates == {(0, x, "<>") for x in (10, 15, 30, 35, 45, 50, 70)} | {(1, 10, "<>"), (1, 35, "<>")}
    assert set(found) == {80, 50, 20, 6.6, 3, 4, 5, 8.25}
    assert (found[80], found[6.6]) == ("<>", "3\u00d7 <> THRU")


@pytest.mark.parametrize("angle", ["first", "third"])
def test_any_views_stand_in_line(angle):
    sheet = pc.sheet(BLOCK, views="front,top,right,left,bottom,back,iso", angle=angle)
    across = sorted(("left", "front", "side", "back"), key=lambda name: sheet.views[name].left)
    assert across[:: 1 if angle == "third" else -1] == ["left", "front", "side", "back"]
    assert (sheet.views["bottom"].top > sheet.views["front"].top) == (angle == "third")
    assert_legible(sheet)
    assert texts(pc.sheet(BLOCK, views=["top"], angle=angle), "dimensions") == ["120", "50"]
    assert list(pc.sheet(BLOCK, views=["iso"]).views) == ["iso"]


def test_dimensions_notes_and_details_by_request():
    corner = (60, -25, 10)
    wanted = [
        pc.Distance((30, 15, 10), corner, text="<> REF"),
        pc.Distance((58, 0, 0), corner, along="x"),
        pc.Note((0, 0, 10), "Polish\nthis face", view="top"),
        pc.Detail(corner, 6, zoom=3),
    ]
    sheet = pc.sheet(BLOCK, annotations=wanted, scale=1)
    assert sorted(texts(sheet, "dimensions")) == ["120", "2", "20", "50", "50 REF"]
    assert texts(sheet, "notes") == ["Polish", "this face"]
    arrow = next(item for item in sheet.items if isinstance(item, Polygons) and item.name == "notes")
    assert arrow.rings.points[0] == pytest.approx(sheet.views["top"].centre)
    assert "DETAIL B (3:1)" in texts(sheet, "captions")
    enlarged = [item for item in sheet.items if item.name == "silhouette"][-1].lines.points
    offsets = enlarged - sheet.views["detail B"].centre
    assert np.array([offsets.min(axis=0), offsets.max(axis=0)]) == pytest.approx(np.diag([-18, 18]), abs=0.01)
    assert_legible(sheet)


def test_a_parts_list_counts_copies_and_balloons_point_at_their_parts():
    pegs = [shapes.box(10, name=f"peg ({n})").translated((30 * n - 30, 0, 15)) for n in range(3)]
    sheet = pc.sheet(
        [BLOCK, *pegs, shapes.box(6, name="peg (7)").translated((50, 0, 13))],
        parts_list=True,
        views=["front"],
    )
    assert texts(sheet, "parts list")[3:] == ["1", "block", "1", "2", "peg", "3", "3", "peg (7)", "1"]
    dots = [item.centres[0] for item in sheet.items if item.name == "balloons" and hasattr(item, "centres")]
    left, _, _, bottom = sheet.views["front"]
    block, peg, small = (np.array(dots) - (left, bottom)) / sheet.scale * (1, -1) - (60, 10)
    assert abs(block[1]) < 10 < peg[1]
    assert abs((peg[0] + 15) % 30 - 15) < 5
    assert np.abs(small - (50, 13)).max() < 3
    assert_legible(sheet)


def test_what_finds_no_room_is_named(caplog):
    assert not texts(pc.sheet(BLOCK, annotations=[pc.Note((0, 0, 10), "long " * 80)], scale=1), "notes")
    assert "no room for long" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"views": []}, "at least one"),
        ({"views": ["under"]}, "unknown view"),
        ({"annotations": ["hello"]}, "Distance, Note"),
        ({"annotations": [pc.Distance((0, 0, 0), (1, 2, 4))]}, "foreshortened"),
        ({"annotations": [pc.Note((0, 0, 0), "a", view="back")]}, "unknown view"),
    ],
)
def test_bad_requests_are_refused(options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.sheet(BLOCK, **options)


def test_the_command_takes_requests(tmp_path):
    words = (
        "--views front,top --measure -45 0 0 32 0 0 --note 0 -40 5 Deburr --detail top 45 22 0 9 --parts-list"
    )
    result = CliRunner().invoke(main, ["sheet", "demo:part", "-o", str(tmp_path / "a.svg"), *words.split()])
    assert result.exit_code == 0, result.output
    written = (tmp_path / "a.svg").read_text(encoding="utf-8")
    assert all(text in written for text in (">77<", "Deburr", "DETAIL B", "QTY", "THRU"))


@pytest.mark.parametrize("options", [{"style": "unlit"}, {"section": "y", "caps": "solid"}])
def test_a_detail_has_the_fills_of_its_view(options):
    detail = pc.Detail((20, 0, 20), 5, view="front")
    sheet = pc.sheet(pc.shapes.box(40), views=["front"], annotations=[detail], scale=1, **options)
    fills = [item for item in sheet.items if isinstance(item, pc.display_list.Fills)]
    areas = sorted(abs(item.rings.signed_areas().sum()) for item in fills)
    assert areas == pytest.approx([np.pi * 10**2 / 4, 40 * 40], rel=1e-3)


@pytest.mark.parametrize(
    ("wall", "lines"),
    [
        ([(4, 10), (2, 0)], ["Ø4 THRU", "TAPER FROM Ø8"]),
        ([(5, 10), (4, 9), (2, 0)], ["Ø4 THRU", "TAPER FROM Ø8", "CSK Ø10 \u00d7 90°"]),
        ([(4, 10), (3, 4), (0, 4), (0, 0)], ["Ø6, 6 DEEP", "TAPER FROM Ø8"]),
        ([(4, 10), (3, 14), (0, 14), (0, 0)], []),  # A boss.
    ],
)
def test_a_conical_hole_is_called_out(wall, lines):
    part = shapes.revolve([(12, 0), (12, 10), *wall]).translated((3, 70, 5))
    assert [text for text in texts(pc.sheet(part, views=["top"]), "callouts") if text != "Ø24"] == lines


def test_no_callout_stands_beside_a_caption():
    plate = shapes.extrude(
        [(0, 0), (120, 0), (120, 60), (0, 60)], 3, holes=[shapes.circle(2) + np.array([55, 4])]
    )
    sheet = pc.sheet(plate, views=["top"], scale=1, dimensions=False, callouts=True, positions=False)
    caption, callout = (
        box_of(next(item for item in sheet.items if isinstance(item, Text) and item.name == name))
        for name in ("captions", "callouts")
    )
    is_level = callout.top < caption.bottom and caption.top < callout.bottom
    assert not is_level or max(callout.left - caption.right, caption.left - callout.right) > 20


@pytest.mark.parametrize("dimensions", [True, False])
def test_a_tapered_hole_gets_a_centre_mark_and_an_axis(dimensions):
    wide, narrow = (np.insert(shapes.circle(r), 2, z, axis=1) for r, z in ((4, 10), (2, 0)))
    square = 12 * wide[:, :2] / np.abs(wide[:, :2]).max(axis=1, keepdims=True)
    rings = [narrow, np.insert(square, 2, 0, axis=1), np.insert(square, 2, 10, axis=1), wide, narrow]
    sheet = pc.sheet(shapes.loft(rings, caps=False), views=["front", "top"], dimensions=dimensions)
    axis, cross = (item.lines for item in sheet.items if item.name == "centre lines")
    assert (len(axis), len(cross)) == (1, 4)
    assert cross.points[::2] == pytest.approx(np.tile(sheet.views["top"].centre, (4, 1)))


def parts():
    pytest.importorskip("OCP")
    return importlib.import_module("cad_parts")


def slot(width, length, depth, at, axis=(0, 0, 1)):
    """Along x, from the centre of its first end."""
    cad = parts()
    ends = [cad.cylinder(width / 2, depth, np.add(at, (x, 0, 0)), axis) for x in (0, length - width)]
    sides = np.where(axis, depth, width)[1:].tolist()
    return [*ends, cad.box(length - width, *sides, at=at - width / 2 * (np.array([0, 1, 1]) - axis))]


@pytest.mark.parametrize("is_plain", [False, True])
def test_slots_and_rounded_ends_are_named(tmp_path, is_plain):
    cad = parts()
    tools = [*slot(6.5, 26, 20, (15, 12, -1)), *slot(6.5, 26, 20, (60, 12, -1)), *slot(8, 30, 9, (20, 38, 7))]
    # Two notches whose ends do not face each other.
    tools += [*slot(5, 30, 20, (95, 38, -1)), *slot(5, 30, 20, (-22, 25, -1))]
    scene = pc.Scene(cad.cut(cad.box(100, 50, 10), *tools))
    if is_plain:
        scene = pc.Mesh(scene.vertices.astype(np.float32), scene.triangle_vertices)
    sheet = pc.sheet(scene, views=["top"])
    assert set(texts(sheet, "callouts")) == {
        "2\u00d7 SLOT 6.5 \u00d7 26 THRU",
        "SLOT 8 \u00d7 30, 3 DEEP",
        "2\u00d7 R2.5",
    }
    assert set(texts(sheet, "positions")) == {"0", "15", "34.5", "60", "79.5", "20", "42", "12", "38"}
    assert_legible(sheet)
    if not is_plain:
        sheet.save(tmp_path / "a.dxf")
        (radius,) = (d for d in ezdxf.readfile(tmp_path / "a.dxf").query("DIMENSION") if d.dimtype == 4)
        assert radius.dxf.text == "2\u00d7 <>"
        assert radius.get_measurement() * radius.override()["dimlfac"] == pytest.approx(2.5)


def test_a_turned_part_is_measured_from_its_axis():
    cad = parts()
    along = (1, 0, 0)
    shaft = cad.fused(*(cad.cylinder(r, length, axis=along) for r, length in ((40, 12), (15, 60), (10, 100))))
    turns = np.radians(np.arange(5) * 72)
    holes = [cad.cylinder(3.3, 12, (0, 30 * np.cos(turn), 30 * np.sin(turn)), along) for turn in turns]
    sheet = pc.sheet(cad.cut(shaft, *holes, *slot(6, 25, 9, (70, 0, 6.5))), views=["front", "top", "side"])
    assert sorted(texts(sheet, "dimensions")) == ["100", "Ø80"]
    assert set(texts(sheet, "callouts")) == {
        "5\u00d7 Ø6.6 THRU",
        "EQUALLY SPACED ON Ø60",
        "SLOT 6 \u00d7 25, 3.5 DEEP",
        "Ø20",
        "Ø30",
    }
    assert set(texts(sheet, "positions")) == {"0", "12", "60", "70", "89"}
    assert_legible(sheet)


@pytest.mark.parametrize(("unit", "factor"), [("mm", 1), ("m", 1e-3)])
def test_all_figures_are_to_a_micrometre(unit, factor):
    cad = parts()
    plate = cad.cut(cad.box(1234.5678, 600, 9), cad.cylinder(123.4567 / 2, 9, (1000.1234, 300, 0)))
    sheet = pc.sheet(pc.Scene(plate, unit="mm"), views=["top"], dimension_unit=unit)
    found = texts(sheet, "dimensions") + texts(sheet, "positions") + texts(sheet, "callouts")
    wanted = {f"{length * factor:.7g}" for length in (1234.568, 1000.123, 123.457)}
    assert wanted <= {text.strip("ØTHRU ") for text in found}


@pytest.mark.parametrize("text", ["<", "%%c", r"\P{a}\X", r"\U+00E9x", "[]", "%<x>%", "^J", "<\x00>"])
def test_the_text_of_a_dxf_dimension_stays_text(tmp_path, text):
    asked = pc.Distance((0, 0, 0), (31, 0, 0), text=f"{text}<>{text}")
    pc.sheet(BLOCK, views=["top"], annotations=[asked], dimensions=False).save(tmp_path / "a.dxf")
    (entity,) = ezdxf.readfile(tmp_path / "a.dxf").query("DIMENSION")
    before, after = entity.dxf.text.split("<>")
    assert before == after
    assert not any(code in before for code in ("%%", "[]", "%<", r"\U+", "^J"))
    assert ezdxf.tools.text.plain_mtext(before) == printable(text)
