"""What holds for every format."""

import csv
import os
import random
import subprocess
import sys

import numpy as np
import pytest
from readers.samples import EVERY_FORMAT, OBJ, TEXTS, TRIANGLES, area

import planecut as pc
from planecut import limits
from planecut.base import jobs
from planecut.readers import load

pytestmark = pytest.mark.core

SAVED_AS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "capitals": str.upper,
    "empty lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "indented": lambda text: text.replace("\n", "  \n  "),
    "no last line end": str.rstrip,
    "dos end mark": lambda text: text + "\x1a",
    "exponents": lambda text: text.replace("1.5", "+.15E+01"),
}


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_every_format_gives_the_same_triangles(read, name):
    scene = read(name.upper(), EVERY_FORMAT[name])
    assert np.array_equal(scene.triangles, TRIANGLES)
    assert scene.up.tolist() == ([0, 1, 0] if name.endswith(("obj", "gltf", "glb", "dae")) else [0, 0, 1])
    assert scene.unit == {"3mf": "mm", "gltf": "m", "glb": "m", "dae": "m"}.get(name.split(".")[1])


@pytest.mark.parametrize("habit", SAVED_AS)
@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(read, name, habit):
    assert np.array_equal(read(name, SAVED_AS[habit](TEXTS[name])).triangles, TRIANGLES)


@pytest.mark.parametrize("name", TEXTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "word", ["nan", "-inf", "1.#INF", "1e999", "1e70", "1,5", "1.5.2", "0x1", "-", "+-1"]
)
def test_a_bad_coordinate_names_its_line(read, name, ending, word):
    text = TEXTS[name].replace("1.5", word, 1)
    line = TEXTS[name][: TEXTS[name].index("1.5")].count("\n") + 1
    with pytest.raises(pc.ReadError, match=rf"{name}: line {line}: .*(finite|larger|comma)"):
        read(name, text.replace("\n", ending))


@pytest.mark.parametrize("name", TEXTS)
def test_utf16_is_refused_by_name(read, name):
    with pytest.raises(pc.ReadError, match="UTF-16"):
        read(name, TEXTS[name].encode("utf-16"))


def test_numbers_round_as_python_rounds_them(read):
    values = np.random.default_rng(0).normal(size=(900, 3)) * 10.0 ** np.arange(-15, 15).repeat(30)[:, None]
    words = [[f"{x:.{row % 20}f}", repr(y), f"{z:.9e}"] for row, (x, y, z) in enumerate(values.tolist())]
    scene = read("a.obj", "".join(f"v {' '.join(row)}\n" for row in words))
    assert scene.points[0].vertices.tolist() == [[float(word) for word in row] for row in words]


def test_files_that_are_no_models(tmp_path, write):
    os.mkfifo(tmp_path / "pipe.obj")
    (tmp_path / "folder.stl").mkdir()
    causes = {
        tmp_path / "gone.obj": "no such file",
        tmp_path / "pipe.obj": "not a regular file",
        tmp_path / "folder.stl": "is a folder",
        write("empty.ply", ""): "empty",
        write("notes.obj", "# nothing\n"): "no faces, lines or points",
        write("a.fbx", "x"): r"unknown format \.fbx: planecut reads \.obj",
    }
    for path, cause in causes.items():
        with pytest.raises(pc.ReadError, match=f"^{path}: .*{cause}"):
            load(path)
    with pytest.raises(pc.InputError, match="takes a path"):
        load(3)


def test_demos_load_by_name():
    assert load("demo:cycle").face_count > 0
    with pytest.raises(pc.InputError, match="cycle"):
        load("demo:nothing")


@pytest.mark.parametrize("name", [name for name in EVERY_FORMAT if name != "a.obj"])
def test_a_truncated_file_is_refused(read, name):
    data = EVERY_FORMAT[name]
    whole = data.rindex(b"endsolid") + 8 if name == "a.stl" else len(data.rstrip(b"\n"))
    for length in range(0, whole, 1 + whole // 150):
        with pytest.raises(pc.ReadError):
            read(name, data[:length])


@pytest.mark.parametrize("name", EVERY_FORMAT)
def test_damage_gives_a_scene_or_one_line(read, name):
    generator = random.Random(name)
    words = [
        b"-1",
        b"99999999999",
        b"nan",
        b"",
        b"\n",
        b"\xff",
        b"\0",
        b"0.5",
        b"[]",
        b'"',
        b"/",
        b"1e300",
        b"9",
    ]
    messages = []
    for _ in range(int(os.environ.get("PLANECUT_DAMAGE_ROUNDS", "120"))):
        data = bytearray(EVERY_FORMAT[name])
        start, word = generator.randrange(len(data)), generator.choice(words)
        data[start : start + generator.choice([1, len(word)])] = word
        try:
            assert np.isfinite(read(name, bytes(data)).triangles).all()
        except pc.Error as error:
            messages.append(str(error))
    assert messages
    assert all(message.isprintable() and name in message for message in messages)


@pytest.mark.parametrize("name", EVERY_FORMAT)
@pytest.mark.parametrize("limit", ["MAX_FACES", "MAX_FILE_BYTES"])
def test_limits(read, monkeypatch, name, limit):
    monkeypatch.setattr(limits, limit, 3)
    with pytest.raises(pc.LimitError, match=f"{name}: .*{limit}"):
        read(name, EVERY_FORMAT[name])


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.obj", lambda: OBJ + "#\n" * 9_000_000), ("a.dae", lambda: EVERY_FORMAT["a.dae"])],
)
def test_progress_is_reported_and_can_stop_the_work(read, name, content):
    def stop(stage, fraction):
        assert 0 <= fraction <= 1
        raise KeyboardInterrupt

    with jobs.progress(stop), pytest.raises(KeyboardInterrupt):
        read(name, content())


def test_a_plain_obj_imports_little(write):
    code = "import sys, planecut.readers as r; r.load(sys.argv[1]).face_colors; print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", code, write("a.obj", OBJ)], capture_output=True, text=True)
    modules = set(output.stdout.split())
    assert "planecut.readers.obj" in modules
    assert not modules & {"PIL", "trimesh", "logging", "numpy.ma", "json", "planecut.readers.mtl"}


def test_awkward_files_have_their_areas(shared):
    with (shared / "readers" / "expected.tsv").open() as file:
        expected = {row["file"]: float(row["surface_area"]) for row in csv.DictReader(file, delimiter="\t")}
    assert {name: area(load(shared / "readers" / name)) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "triangles", "parts"),
    [
        ("teapot.obj", 6320, 1),
        ("fandisk.obj", 12946, 1),
        ("stanford-bunny.obj", 69451, 1),
        ("spot.obj", 5856, 1),
        ("suzanne.obj", 968, 1),
        ("CornellBox-Original.obj", 36, 8),
        ("AngelHouse_Bauhaus-in-Israel-r2.obj", 15024, 1254),
        ("SchoolBus.obj", 1782, 3),
        ("featuretype.STL", 3476, 1),
        ("box_sides.3mf", 3940, 10),
        ("dodeca_chain_loop_color.3mf", 7680, 1),
        ("CesiumMilkTruck.glb", 3624, 3),
        ("AlphaBlendModeTest.glb", 61, 9),
    ],
)
def test_real_models_load_whole(shared, name, triangles, parts):
    scene = load(shared / "models" / name)
    assert (len(scene.triangles), len(scene.part_names)) == (triangles, parts)
    assert scene.face_colors.shape == (scene.face_count, 4)
    if stated := {"CornellBox-Original.obj": 26.192, "SchoolBus.obj": 40.720}.get(name):
        assert area(scene) == pytest.approx(stated, abs=0.002)
