import codecs
import pickle
import re
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from levels.wads import Plan, artwork, box, pack, two_rooms

import planecut as pc
from planecut import limits
from planecut.cli import main
from planecut.levels import wad


@pytest.fixture(autouse=True)
def _nothing_installed(monkeypatch, tmp_path):
    monkeypatch.setattr(wad, "_GAME_FOLDERS", ())
    monkeypatch.delenv("DOOMWADDIR", raising=False)
    monkeypatch.delenv("DOOMWADPATH", raising=False)
    monkeypatch.chdir(tmp_path)


def write(path, lumps, kind=b"IWAD"):
    path.write_bytes(pack(lumps, kind))
    return path


def test_lines_become_segments(tmp_path):
    plan = two_rooms()
    found = pc.doom_map(plan.save(tmp_path / "a.wad"))
    assert np.array_equal(found.segments, [line[:2] for line in plan.lines])
    assert found.sides.tolist() == [1, 1, 1, 2, 1, 1, 2, 1, 1, 1]
    assert found.side_segments[10:].tolist() == [[[256, 0], [256, 128]], [[272, 128], [272, 0]]]


def test_a_level_can_go_to_another_process(tmp_path):
    scene = pc.load(two_rooms().save(tmp_path / "a.wad"))
    assert np.array_equal(pickle.loads(pickle.dumps(scene)).obstacles.triangles, scene.obstacles.triangles)


def test_maps_are_chosen_by_name(tmp_path):
    small = Plan()
    small.ring(box(0, 0, 99, 99), small.sector())
    path = write(tmp_path / "Two.WAD", [*two_rooms().lumps("E1M1"), *artwork(), *small.lumps("E1M2")])
    assert pc.doom_maps(path) == ["E1M1", "E1M2"]
    assert [pc.load(f"{path}{suffix}").bounds[1, 0] for suffix in ("", ":E1M1", ":e1m2")] == [512, 512, 99]
    with pytest.raises(pc.ReadError, match=r"Two.WAD: there is no map 'E9M9': choose from E1M1, E1M2"):
        pc.load(f"{path}:E9M9")
    assert CliRunner().invoke(main, ["render", f"{path}:E1M2", "-o", "a.svg"]).exit_code == 0


@pytest.mark.parametrize("form", ["hexen", "udmf"])
@pytest.mark.parametrize("tag", [0, 7])
def test_all_formats_give_the_same_scene(tmp_path, form, tag):
    expected = pc.load(two_rooms().save(tmp_path / "a.wad"))
    scene = pc.load(two_rooms(12, tag=tag).save(tmp_path / "b.wad", form))
    for name in ("triangles", "corner_uv", "face_colors", "start"):
        assert np.array_equal(getattr(scene, name), getattr(expected, name))


@pytest.mark.parametrize(
    "respell",
    [
        bytes.upper,
        lambda text: codecs.BOM_UTF8 + text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\r").replace(b" ", b"\t"),
        lambda text: text.replace(b";", b"; /* ; */\n\n").replace(b"{", b'{ comment = "a // b";'),
    ],
)
def test_udmf_may_be_spelled_in_any_way(tmp_path, respell):
    lumps = two_rooms(12).lumps(form="udmf")
    expected = pc.doom_map(write(tmp_path / "a.wad", lumps))
    found = pc.doom_map(write(tmp_path / "b.wad", [(name, data and respell(data)) for name, data in lumps]))
    assert (found.lines, found.sectors, found.doors) == (expected.lines, expected.sectors, expected.doors)


def test_an_addon_takes_textures_from_a_game(tmp_path, monkeypatch, caplog):
    expected = pc.load(two_rooms().save(tmp_path / "whole.wad")).face_colors
    addon = write(tmp_path / "addon.wad", two_rooms().lumps(), b"PWAD")
    assert not np.allclose(pc.load(addon).face_colors, expected)
    assert "plain colours for textures that were not found: CEILING, FLOOR, PLAIN" in caplog.text
    assert np.array_equal(pc.doom_map(addon, game="whole.wad").scene().face_colors, expected)
    (tmp_path / "games").mkdir()
    (tmp_path / "whole.wad").rename(tmp_path / "games" / "DOOM2.WAD")
    monkeypatch.setenv("DOOMWADDIR", str(tmp_path / "games"))
    assert np.array_equal(pc.load(addon).face_colors, expected)
    assert pc.doom_maps("doom2.wad") == ["MAP01"]
    with pytest.raises(pc.ReadError, match="no such file"):
        pc.load("./doom2.wad")


def edited(lump, change):
    return pack(
        [(name, change(data) if name == lump else data) for name, data in artwork() + two_rooms().lumps()]
    )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\x03\x04 a zip file", "not a WAD"),
        (edited("", None)[:-5], "cut short"),
        (pack(artwork()), "holds no maps"),
        (pack(two_rooms().lumps()[:-1]), "MAP01: it has no SECTORS lump"),
        (edited("LINEDEFS", lambda data: data[:-1]), "middle of a record"),
        (edited("LINEDEFS", lambda _: b""), "no lines"),
        (edited("VERTEXES", lambda data: data[:8]), "vertex 2, but has only 2"),
        (edited("SECTORS", lambda data: data[:26]), "sector 1, but has only 1"),
        (edited("TEXTURE1", lambda data: data[:6]), "table of textures is damaged"),
        (pack([("MAP01", b""), ("TEXTMAP", b"vertex { x = ")]), "TEXTMAP cannot be read"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(tmp_path, content, cause):
    (tmp_path / "a.wad").write_bytes(content)
    with pytest.raises(pc.ReadError, match=rf"^a\.wad: .*{re.escape(cause)}"):
        pc.load("a.wad")


@pytest.mark.parametrize("form", ["doom", "udmf"])
def test_random_damage_gives_a_scene_or_one_of_our_errors(tmp_path, form):
    lumps = [*artwork(), *two_rooms().lumps(form=form)]
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(150):
        damaged = [(name, bytearray(data)) for name, data in lumps]
        for number in random.integers(0, len(lumps), 4):
            if data := damaged[number][1]:
                data[random.integers(len(data))] = random.integers(256)
        try:
            outcomes.add(pc.load(write(tmp_path / "a.wad", damaged)).face_count > 0)
        except pc.ReadError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


def test_crossings_count_toward_the_limit(tmp_path, monkeypatch):
    plan = Plan()
    plan.sector()
    for step in range(1, 40):
        plan.line((step, 0), (step, 40), 0, 0)
        plan.line((0, step), (40, step), 0, 0)
    monkeypatch.setattr(limits, "MAX_MAP_EDGES", 1000)
    with pytest.raises(pc.LimitError, match="MAX_MAP_EDGES"):
        pc.load(plan.save(tmp_path / "a.wad"))


def test_without_omgifol_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "omg", None)
    with pytest.raises(pc.MissingExtraError, match=r"planecut\[doom\]"):
        pc.load(two_rooms().save(tmp_path / "a.wad"))
