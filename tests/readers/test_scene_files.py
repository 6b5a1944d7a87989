"""Scene files in TOML."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import planecut as pc
from planecut import limits
from planecut.cli import info, render
from planecut.readers.scene_file.shapes import SHAPES

SAMPLE = Path(__file__).parents[1] / "released" / "scene.toml"
BOX = '[[objects]]\nshape = "box"\n'
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 2 0\nvt 0 0\nvt 1 0\nvt 0 1\no sail\nf 1/1 2/2 3/3\n"


@pytest.fixture
def load(tmp_path):
    """Writes a scene file, and other files by name, and loads the first."""

    def write_and_load(text, **others):
        for name, content in {"scene_toml": text, **others}.items():
            path = tmp_path / ".".join(name.replace("__", "/").rsplit("_", 1))
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return pc.load(tmp_path / "scene.toml")

    return write_and_load


def model(name, *lines):
    return "\n".join(["[[objects]]", f"model = '{name}'", *lines, ""])


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "\ufeff" + text.replace(" = ", "\t=\t"),
        lambda text: text.replace('"sphere"', '"Sphere"').replace('"z"', '"Z"').replace("version = 1\n", ""),
    ],
)
def test_files_as_people_save_them(load, change):
    scene, clean = load(change(SAMPLE.read_text())), pc.load(SAMPLE)
    assert (scene.vertices == clean.vertices).all()
    assert scene.part_names == clean.part_names


def test_commands_take_scene_files_and_their_cameras(tmp_path):
    def run(*arguments):
        return CliRunner().invoke(render.command, [str(SAMPLE), "-o", str(tmp_path / "a.png"), *arguments])

    for arguments, size in [((), (60, 40)), (("--camera", "plan", "--sun", "0", "0", "1"), (80, 60))]:
        assert run(*arguments).exit_code == 0
        assert Image.open(tmp_path / "a.png").size == size
    assert "choose from plan, near" in str(run("--camera", "far").exception)
    assert json.loads(CliRunner().invoke(info.command, [str(SAMPLE), "--json"]).output)["faces"] == 39


def test_every_shape(load):
    square = "[[1, 0], [2, 0], [2, 1], [1, 1]]"
    needs = {
        "patch": f"control_points = {np.random.default_rng(0).random((4, 4, 3)).tolist()}",
        "extrude": f"outline = {square}\nholes = [[[1.2, 0.2], [1.8, 0.2], [1.5, 0.8]]]",
        "revolve": f"profile = {square}",
        "spheres": "centres = [[0, 0, 0], [1, 0, 0]]",
        "cylinders": "starts = [[0, 0, 0]]\nends = [[1, 0, 0]]",
        "tube": "path = [[0, 0, 0], [0, 0, 1]]",
        "mesh": "vertices = [[0, 0, 0], [1, 0, 0], [0, 1, 0]]\nfaces = [[0, 1, 2]]",
        "lines": "polylines = [[0, 0, 0], [0, 0, 1]]",
        "points": "xyz = [[0, 0, 0]]",
    }
    scene = load(
        "".join(f"[[objects]]\nshape = '{name}'\ncolor = 'red'\n{needs.get(name, '')}\n" for name in SHAPES)
    )
    assert scene.part_names == tuple(SHAPES)
    assert all(len(item.colors) and (item.colors == (1, 0, 0, 1)).all() for item in scene.objects)


def test_transforms_apply_in_order(load):
    scene = load(
        """[[objects]]
        shape = "points"
        xyz = [[1, 0, 0]]
        translate = [1, 0, 0]
        scale = [3, 1, 1]
        transform = [
            {rotate = {angle = 90, axis = "z"}},
            {matrix = [[1, 0, 0, 5], [0, 2, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]},
        ]"""
    )
    assert scene.points[0].vertices.tolist() == [[5, 8, 0]]


def test_models_keep_their_coordinates_unless_stood_upright(load):
    alone = load(model("parts\\Sail.OBJ"), parts__sail_obj=TRIANGLE)
    assert (alone.up.tolist(), alone.bounds[1].tolist()) == ([0, 1, 0], [1, 2, 0])
    upright = load(model("parts/sail.obj", "upright = true"))
    assert (upright.up.tolist(), upright.bounds[1].tolist()) == ([0, 0, 1], [1, 0, 2])
    assert load("up = '-z'\n" + BOX + "size = [1, 2, 3]\nupright = true").bounds[1, 2] == 1.5


def test_parts_stay_apart_unless_they_are_given_one_name(load):
    text = model("sail.obj") * 2 + (BOX + "name = 'sail'\n") * 2 + BOX + model("demo:cycle", "name = 'bars'")
    assert load(text, sail_obj=TRIANGLE).part_names == ("sail (2)", "sail (3)", "sail", "box", "bars")


def test_a_material_changes_only_what_it_names(load, tmp_path):
    Image.new("RGB", (2, 2), "lime").save(tmp_path / "leaf.png")
    inner = model("sail.obj", "material = {texture = 'leaf.png', wrap = 'clamp'}")
    text = "".join(
        model("inner.toml", style)
        for style in ("material = {specular = 1, opacity = 0.5}", "color = 'red'", "")
    )
    shiny, red, plain = load(text, inner_toml=inner, sail_obj=TRIANGLE).meshes
    assert (shiny.colors.tolist(), shiny.material.specular) == ([[0, 1, 0, 0.5]], 1)
    assert (red.colors.tolist(), red.material.texture) == ([[1, 0, 0, 1]], None)
    assert (plain.colors.tolist(), plain.material.texture.wrap) == ([[0, 1, 0, 1]], ("clamp", "clamp"))


def test_units_are_converted(load):
    scene = load(
        "unit = 'cm'\n" + model("metre.toml", "translate = [50, 0, 0]"), metre_toml="unit = 'm'\n" + BOX
    )
    assert scene.bounds[:, 0].tolist() == [0, 100]


def test_an_include_brings_everything_once_and_a_model_only_geometry(load):
    studio = (
        "[materials.gold]\ncolor = 'gold'\n[[lights]]\ndirection = 'z'\n[cameras.side]\nview = 'left'\n" + BOX
    )
    files = {"kit__studio_toml": studio, "kit__more_toml": "include = 'studio.toml'"}
    scene = load("include = ['kit/more.toml', 'kit/studio.toml']\n" + BOX + "material = 'gold'", **files)
    assert (len(scene.meshes), len(scene.lights), scene.camera) == (2, 1, scene.cameras["side"])
    assert scene.face_colors[-1, 2] == 0
    placed = load(model("kit/more.toml"))
    assert (len(placed.meshes), placed.lights, placed.camera) == (1, (), None)


def test_circles_are_refused(load):
    with pytest.raises(pc.ReadError, match=r"in a circle: a\.toml -> b\.toml -> a\.toml"):
        load(model("a.toml"), a_toml="include = 'b.toml'", b_toml=model("./a.toml"))
    with pytest.raises(pc.ReadError, match="in a circle"):
        load("include = 'scene.toml'")


def test_files_that_multiply_or_nest_past_the_limits_are_refused(load):
    def chain(length, copies, last):
        return {f"f{step}_toml": model(f"f{step + 1}.toml") * copies for step in range(length)} | {
            f"f{length}_toml": last
        }

    for last in (BOX, "version = 1"):
        with pytest.raises(pc.LimitError, match="MAX_OBJECTS"):
            load(model("f0.toml"), **chain(12, 10, last))
    with pytest.raises(pc.LimitError, match="MAX_INCLUDE_DEPTH"):
        load(model("f0.toml"), **chain(limits.MAX_INCLUDE_DEPTH, 1, BOX))
    assert len(load(model("f0.toml"), **chain(3, 3, BOX)).part_names) == 27


MISTAKES = {
    "version = 2\nnew = 1": "version is 2, but this planecut reads up to 1",
    "version = '1'": "version must be a number, not '1'",
    "[[object]]": "object is not a key here: did you mean objects?",
    "[objects]\nshape = 'box'": "objects must be a list of tables: write [[objects]]",
    "objects = [1]": "objects[0] must be a table",
    "[[objects]]\nradius = 1": "objects[0] needs a model or a shape",
    "[[objects]]\nShape = 'box'": "objects[0].Shape is not a key here: did you mean shape?",
    "[[objects]]\nshape = 'spere'": "objects[0].shape cannot be 'spere': did you mean sphere?",
    "[[objects]]\nshape = 'patch'": "objects[0].control_points is missing",
    BOX + "[[objects]]\nshape = 'cone'\nradius = -1": "objects[1]: radius must be a positive number",
    BOX + "radius = 1": "objects[0].radius is not a key here",
    BOX + "size = true": "objects[0].size must be a number or a list of numbers, not true",
    BOX + "size = nan": "objects[0]: size must be",
    BOX + "model = 'a.obj'": "objects[0].shape cannot be given together with model",
    BOX + "colour = 'red'": "did you mean color?",
    BOX + "color = 'rde'": "objects[0].color: unknown colour 'rde'",
    BOX + "color = [255, 0, 0]": "objects[0].color: colour values must lie in 0..1",
    BOX + "material = 'gold'": "objects[0].material cannot be 'gold': the file defines none",
    BOX + "material = {reflectivity = 2}": "objects[0].material: reflectivity must be",
    BOX + "rotate = 90": "objects[0].rotate must be three numbers",
    BOX + "rotate = {angle = 90}": "objects[0].rotate.axis is missing",
    BOX + "transform = [{move = 1}]": "objects[0].transform[0].move is not a key here",
    BOX + "matrix = [1, 2]": "objects[0].matrix: a transform must be",
    BOX + "scale = 1e40\ntransform = [{scale = 1e40}]": "objects[0]: transformed vertices",
    BOX + "[materials.a]\ntexture = 'none.png'": "materials.a.texture names 'none.png', which is missing",
    BOX + "[materials.a]\ntexture = 'scene.toml'": "which is not in a known image format",
    BOX + "[materials.a]\nchecker = ['red', 'x']": "materials.a.checker[1]: unknown colour",
    BOX + "[materials.a]\nopacity = 50": "materials.a.opacity must lie in 0..1",
    BOX + "[[materials]]\ncolor = 'red'": "materials must each have a name",
    BOX + "[[lights]]\nintensity = 1": "lights[0]: a light needs either",
    BOX + "[camera]\neye = [1, 2, 3]": "camera names one of the cameras",
    BOX + "[cameras.a]\nfov = 200": "cameras.a: fov must be less",
    BOX + "[cameras.a]\ntarget = [0, 0, 0]": "cameras.a.eye is missing",
    "camera = 'b'\n" + BOX + "[cameras.a]": "camera cannot be 'b': choose from a",
    "up = [0, 0, 0]\n" + BOX: "up: a direction must not be zero",
    "[[objects]]\nshape = 'torus'\nmaterial = {checker = ['red', 'blue']}": "objects[0]: a mesh with",
    model("none.obj"): "objects[0].model names 'none.obj', which is missing",
    model("demo:none"): "objects[0].model: unknown",
    "a = ": "is not valid TOML",
    "a = " + "[" * 5000: "is not valid TOML",
    "version = 1": "holds no faces",
    BOX.encode("utf-16"): "save it as UTF-8",
}


@pytest.mark.parametrize(("text", "message"), MISTAKES.items(), ids=MISTAKES.values())
def test_a_mistake_names_its_key(load, text, message):
    with pytest.raises(pc.ReadError, match=rf"scene\.toml: .*{re.escape(message)}"):
        load(text)


def test_a_mistake_in_another_file_names_the_way_there(load):
    with pytest.raises(
        pc.ReadError, match=r"scene\.toml: objects\[1\]\.model: .*bad\.toml: objects\[0\]: size"
    ):
        load(BOX + model("bad.toml"), bad_toml=BOX + "size = 0")
