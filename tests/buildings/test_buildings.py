"""IFC files, and the drawings that are made of them."""

import zipfile

import numpy as np
import pytest
import shapely
from click.testing import CliRunner
from oracles.lines import length_of

import planecut as pc
from planecut.cli import main
from planecut.display_list.curves import flattened
from planecut.display_list.items import Strokes, Text

pytest.importorskip("ifcopenshell", exc_type=ImportError)
from ifc_files import Writer, house

from planecut.readers.ifc_elements import building_of

FAR = {"origin": (690_000.123, 5_330_000.456, 512), "turn": 25}


@pytest.fixture(scope="module")
def home():
    return building_of(house(north=(0.6, 0.8)).file)


@pytest.fixture(scope="module", params=[{}, {"millimetres": True}, FAR], ids=["plain", "mm", "far"])
def any_home(request, home):
    return building_of(house(**request.param).file) if request.param else home


def in_metres(picture, paths):
    metres = (0.001 if picture.scene.unit == "mm" else 1) / picture.framing[0].focal_length
    return [path * metres for path in flattened(paths, 0.01).tolist()]


def strokes(picture, name=None):
    chosen = (
        item for item in picture.drawing.items if isinstance(item, Strokes) and name in (None, item.name)
    )
    return [path for item in chosen for path in in_metres(picture, item.lines)]


def test_parts_are_named_by_storey_and_class_and_spaces_and_openings_are_not_drawn(home):
    assert {name.split("/")[1] for name in home.part_names} == {
        "IfcSlab",
        "IfcWall",
        "IfcWindow",
        "IfcDoor",
        "IfcFurnishingElement",
    }
    assert len(home.select("*/IfcWall/*").part_names) == 9
    assert "Ground/IfcFurnishingElement/Table" in home
    assert home.select("Upper/*").storeys == {"Ground": 0, "Upper": 3}
    assert list(home.storeys) == ["Ground", "Upper"]
    assert home["Ground/IfcWindow/Window"].face_colors[0] == pytest.approx((0.5, 0.7, 0.9, 0.25))
    assert (home.place, home.north) == ((51.5, -0.125), pytest.approx((0.6, 0.8, 0)))
    assert not home.translated((0, 0, 1)).storeys


@pytest.mark.parametrize("schema", ["IFC2X3", "IFC4X3"])
def test_each_schema_is_read_in_the_files_unit(schema):
    writer = Writer(schema, millimetres=True)
    storey = writer.storey("One", 2)
    roof = writer.rooted("IfcRoof")
    writer.rooted("IfcRelContainedInSpatialStructure", RelatedElements=[roof], RelatingStructure=storey)
    writer.gather(roof, writer.box("IfcSlab", "Pitch", storey, (1, 0, 0), (2, 1, 1), is_contained=False))
    found = building_of(writer.file)
    assert (found.unit, found.storeys, found.part_names) == (
        "mm",
        {"One": 2000},
        ("One/IfcRoof/IfcSlab/Pitch",),
    )
    assert found.bounds == pytest.approx(np.array([(1000, 0, 2000), (3000, 1000, 3000)]))


def test_north_comes_from_the_map_where_the_model_states_none():
    writer = Writer()
    grid = writer.file.createIfcProjectedCRS("EPSG:25832")
    writer.file.createIfcMapConversion(writer.context, grid, 0.0, 0.0, 0.0, 0.0, 1.0)  # x points north.
    assert building_of(writer.file).north == pytest.approx((1, 0, 0))


def test_a_plan_joins_the_walls_into_regions_with_one_rim_each(any_home):
    picture = pc.plan(any_home, "ground", labels=False, layers="kind")
    walls = shapely.box(0, 0, 8, 5) - shapely.box(0.3, 0.3, 7.7, 4.7) | shapely.box(4.8, 0.3, 5, 4.7)
    for opening in (
        (2.4, 0, 3.9, 0.3),
        (6, 0, 7, 0.3),
        (7.7, 2.4, 8, 3.9),
        (4.1, 4.7, 5.6, 5),
        (4.8, 2.8, 5, 4.2),
    ):
        walls -= shapely.box(*opening)
    (caps,) = (item for item in picture.drawing.items if getattr(item, "names", None) == ("caps",))
    assert sum(shapely.Polygon(ring).area for ring in in_metres(picture, caps.rings)) == pytest.approx(
        walls.area, 1e-4
    )
    assert length_of(strokes(picture, "section")) == pytest.approx(walls.length, 1e-4)
    assert np.ptp(np.concatenate(strokes(picture)), axis=0) == pytest.approx((8, 5), 1e-4)  # It is square on.


def test_an_elevation_has_no_lines_between_flush_walls_and_floors(any_home):
    outline, eaves, windows, door = 2 * (8.4 + 6.2) + 2 * 0.4, 5, 2 * 2 * (1.5 + 1.2), 2 * (1 + 2.1)
    assert length_of(strokes(pc.elevation(any_home))) == pytest.approx(outline + eaves + windows + door, 1e-4)


def test_a_plan_has_the_rooms_of_its_storey_and_doors_that_open_the_stated_way(home):
    picture = pc.plan(home)
    texts = {item.text for item in picture.drawing.items if isinstance(item, Text)}
    assert texts == {"Hall", "11.9 m\u00b2", "Studio", "19.8 m\u00b2", "N"}
    assert [item.text for item in pc.plan(home, "Upper").scene.annotations] == ["N"]
    ends = [line[[0, 1, -1], :2] for line in np.split(picture.scene.lines[0].vertices, 3)]
    assert ends[0] == pytest.approx(np.array([(6, 0.3), (6, 1.3), (7, 0.3)]))
    assert ends[2] == pytest.approx(np.array([(4.8, 4.2), (4.1, 4.2), (4.8, 3.5)]))


def test_sides_follow_the_compass_and_a_section_is_seen_square_on():
    turned = building_of(house(north=(1.0, 0.2)).file)
    assert pc.elevation(turned, "south").camera.axes[2] == pytest.approx((1, 0, 0))
    assert pc.elevation(turned, "east").camera.axes[2] == pytest.approx((0, 1, 0))
    assert pc.elevation(turned, section="x=3").camera.axes[2] == pytest.approx((-1, 0, 0))
    assert pc.elevation(turned, "left", section="x=3").camera.axes[2] == pytest.approx((1, 0, 0))


def test_a_section_along_an_axis_is_square_to_the_walls(any_home):
    assert np.ptp(np.concatenate(strokes(pc.elevation(any_home, section="x"))), axis=0) == pytest.approx(
        (5.8, 6.2), 1e-4
    )


def test_the_sun_at_noon_is_opposite_the_buildings_north(home):
    x, y, _ = home.sun("2025-06-13T13:00:30+01:00").direction
    assert np.array([x, y]) / np.hypot(x, y) == pytest.approx((-0.6, -0.8), abs=0.005)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"storey": "Attic"}, "unknown storey 'Attic': choose from Ground, Upper"),
        ({"height": 50}, "misses the model"),
        ({"section": "x"}, "use elevation"),
        ({"place": (1, 2)}, "place needs time"),
    ],
)
def test_mistakes_are_named(home, options, message):
    with pytest.raises(pc.InputError, match=message):
        pc.plan(home, **options)


def test_the_command_draws_a_plan_at_its_scale_from_a_file_saved_on_windows(tmp_path):
    text = house().file.to_string().replace("\n", "\r\n")
    (tmp_path / "house.IFC").write_text(text, "utf-8-sig", newline="")
    arguments = f"plan {tmp_path}/house.IFC --scale 1:50 --no-labels -o {tmp_path}/a.svg"
    assert CliRunner().invoke(main, arguments.split()).exit_code == 0
    width = (tmp_path / "a.svg").read_text().split('width="')[1].split("mm")[0]
    assert float(width) == pytest.approx(8000 / 50 + 10, abs=0.11)
    for damaged, message in ((text[:999], "cut short"), ("solid", "not an IFC file")):
        (tmp_path / "bad.ifc").write_text(damaged)
        with pytest.raises(pc.ReadError, match=message):
            pc.load(tmp_path / "bad.ifc")


def test_a_packed_file_is_read_if_it_holds_one_model(tmp_path, home):
    path = tmp_path / "home.ifcZIP"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("models/Home.IFC", house().file.to_string())
        archive.writestr("__MACOSX/models/._Home.IFC", "attributes")
    assert pc.load(path).part_names == home.part_names
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("other.ifc", "ISO-10303-21;")
    with pytest.raises(pc.ReadError, match=r"one \.ifc file, not 2"):
        pc.load(path)
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(pc.ReadError, match="truncated"):
        pc.load(path)


@pytest.mark.parametrize("north", [(0.0, 1.0), (1.0, 0.0)])
def test_a_plan_has_an_even_border_with_its_north_arrow(north):
    ink = pc.plan(building_of(house(north=north).file)).image.rgba[..., 3] > 0
    borders = [ink.any(axis=axis)[::way].argmax() for axis in (0, 1) for way in (1, -1)]
    assert borders == pytest.approx([50] * 4, abs=15)  # Tenths of a millimetre.


def test_the_ground_floor_is_found_without_elevations_and_a_label_keeps_off_a_column():
    writer = Writer(origin=(0, 0, 400))
    for name, level in (("Cellar", -3), ("Datum", 0), ("Ground", 0.3)):
        storey = writer.storey(name, level)
        storey.Elevation = None
        if name != "Datum":
            writer.box("IfcColumn", "Column", storey, (3.8, 2.8, 0), (0.4, 0.4, 2.8))
            writer.box("IfcSpace", f"{name} hall", storey, (0, 0, 0), (8, 6, 2.8))
    (label,) = (item for item in pc.plan(building_of(writer.file)).scene.annotations if item.name == "rooms")
    assert label.text.startswith("Ground hall")
    assert np.hypot(*(label.vertices[0, :2] - (4, 3))) > 1.5
