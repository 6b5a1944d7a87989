"""A model reads only within its folder, and a scene file only what it names."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main
from planecut.viewer.window import controls_for

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1\n"


def gltf_with_buffer(uri):
    document = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": 9}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": [{"mesh": 0}],
    }
    return {"m.gltf": json.dumps(document)}


def ply_with_texture(name):
    properties = "".join(f"property float {each}\n" for each in "xyzst")
    return {
        "m.ply": f"ply\nformat ascii 1.0\ncomment TextureFile {name}\nelement vertex 3\n{properties}"
        "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
        "0 0 0 0 0\n1 0 0 1 0\n0 1 0 0 1\n3 0 1 2\n"
    }


@pytest.mark.parametrize("way", ["relative", "absolute", "link", "linked folder"])
@pytest.mark.parametrize(
    ("target", "files"),
    [
        ("duck.png", gltf_with_buffer),
        ("duck.png", ply_with_texture),
        ("duck.mtl", lambda name: {"m.obj": f"mtllib {name}\n{TRIANGLE}"}),
        (
            "duck.png",
            lambda name: {"m.obj": f"mtllib m.mtl\n{TRIANGLE}", "m.mtl": f"newmtl m\nmap_Kd {name}\n"},
        ),
    ],
)
def test_a_file_outside_the_folder_needs_a_root(duck, way, target, files):
    (folder := Path("duck")).mkdir()  # Its name begins as those of the files outside do.
    for name in ("duck.png", "duck.mtl"):
        (folder / name).symlink_to(Path("..", name))
    (folder / "up").symlink_to("..")
    names = {"relative": f"../{target}", "absolute": Path(target).absolute(), "link": target}
    written = files(str(names.get(way, f"up/{target}")))
    for name, text in written.items():
        (folder / name).write_text(text)
    model = folder / next(iter(written))
    for root in (None, folder):
        with pytest.raises(pc.ReadError, match=r"outside the model's folder.*root= or --root"):
            pc.load(model, root)
    assert Path(target).resolve() in pc.load(model, root=".").sources


@pytest.fixture
def reaching_out(duck):
    Path("parts").mkdir()
    Path("parts/m.obj").write_text(f"mtllib ../duck.mtl\n{TRIANGLE}")
    return "parts/m.obj"


@pytest.mark.parametrize("command", ["info", "tree", "render -o a.svg", "plot -o a.svg", "sheet -o a.svg"])
def test_commands_take_a_root(reaching_out, command):
    words = [*command.split(), reaching_out]
    assert "--root" in CliRunner().invoke(main, words).output
    assert CliRunner().invoke(main, [*words, "--root", "."]).exit_code == 0


def test_the_viewer_takes_a_root_and_repeats_it(reaching_out):
    command = controls_for(reaching_out, root=".").save().command
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0


def test_a_batch_takes_a_root(reaching_out):
    with ThreadPoolExecutor(1) as executor:
        assert "--root" in pc.batch([reaching_out], "out", executor=executor).failures[reaching_out]
        assert pc.batch([reaching_out], "out", root=".", executor=executor).drawn == 1
    with pytest.raises(pc.InputError, match="root must be a folder"):
        pc.batch([reaching_out], "out", root="nowhere")


def test_a_material_file_in_a_subfolder_may_reach_up_to_the_model(duck):
    Path("looks").mkdir()
    Path("looks/m.mtl").write_text("newmtl m\nmap_Kd ../duck.png\n")
    Path("m.obj").write_text(f"mtllib looks/m.mtl\n{TRIANGLE}")
    assert pc.load("m.obj").meshes[0].material.texture is not None


def test_a_scene_file_names_any_path_but_its_models_do_not(reaching_out):
    (scene := Path("parts/s.toml")).write_text('[[objects]]\nmodel = "../duck.obj"\n')
    assert pc.load(scene).face_count == 4
    (scene := Path("s.toml")).write_text(f'[[objects]]\nmodel = "{reaching_out}"\n')
    with pytest.raises(pc.ReadError, match="--root"):
        pc.load(scene)
    assert pc.load(scene, root=".").face_count == 1


@pytest.mark.parametrize(
    "text",
    [
        '[[objects]]\nmodel = "old/duck.obj"',
        'include = "old/other.toml"',
        '[[objects]]\nshape = "box"\nmaterial = { texture = "old/duck.png" }',
    ],
)
def test_a_scene_file_never_takes_a_namesake(duck, text):
    Path("other.toml").write_text('[[objects]]\nshape = "box"')
    Path("s.toml").write_text(text)
    with pytest.raises(pc.ReadError, match=r"'old/.*is missing"):
        pc.load("s.toml")


def test_a_model_that_takes_a_namesake_says_so(duck, caplog):
    Path("duck.mtl").write_text("newmtl m\nmap_Kd C:\\art\\duck.png\n")
    assert pc.load(duck).meshes[0].material.texture is not None
    assert "using 'duck.png'" in caplog.text
