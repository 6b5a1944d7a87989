"""Nothing that a job reads is written over, and what is at an output's path is respected."""

import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from click.testing import CliRunner

import planecut as pc
from planecut.cli import main


def contents():
    return {path: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def small(scene):
    return pc.Camera.fit(scene, size=(16, 16))


@pytest.mark.parametrize(
    "command",
    [
        "render duck.obj -o duck.png",
        "render duck.obj -o model.svg",
        "render duck.obj -o hard.pdf",
        "render duck.obj -o fresh.png --normals duck.png",
        "render duck.obj -o spin.svg --turntable 3",
        "render duck.obj -o duck.png --sun 1 1 1 --section z=0.2",
        "render scene.toml -o duck.png",
        "render scene.toml -o scene.svg",
        "sheet duck.obj -o duck.png",
        "plot duck.obj -o model.svg",
        "compare duck.obj -o duck.png",
        "tree duck.obj -o duck.png --save fresh.bsp",
        "tree duck.obj --save model.bsp",
        "tree saved.bsp --save saved.bsp",
        "image duck.png -o fresh.bspi -o duck.png",
    ],
)
def test_commands_keep_what_they_read_and_write_nothing(duck, command):
    Path("scene.toml").write_text('[[objects]]\nmodel = "duck.obj"\ncolor = "red"\n')
    pc.BSPTree(pc.shapes.box()).save("saved.bsp")
    links = {"model.svg": duck, "model.bsp": duck, "spin-002.svg": "duck.mtl", "scene.svg": "scene.toml"}
    for link, target in links.items():
        Path(link).symlink_to(target)
    Path("hard.pdf").hardlink_to(duck)
    before = contents()
    result = CliRunner().invoke(main, command.split())
    assert (result.exit_code, "would replace" in result.output) == (1, True)
    assert contents() == before


@pytest.mark.parametrize(
    "make",
    [
        lambda scene: pc.render(scene, small(scene)),
        lambda scene: pc.render(scene, small(scene)).image,
        lambda scene: pc.render(scene, small(scene), "lines").drawing,
        lambda scene: pc.render([pc.shapes.box(), scene.rotated(9).scaled(-2)], small(scene)),
        lambda scene: pc.render(scene.meshes[0].named("one"), small(scene)),
        lambda scene: pc.render(pc.shapes.merge(scene.meshes), small(scene)),
        lambda scene: pickle.loads(pickle.dumps(pc.render(scene, small(scene)))),
        lambda scene: pc.edges(scene).drawing,
        lambda scene: pc.sheet(scene, paper="A4"),
        pc.plot,
        lambda scene: pc.compare(scene, small(scene)),
        lambda scene: pc.BSPTree(scene).diagram(),
    ],
)
def test_whatever_is_made_from_a_model_keeps_its_files(duck, make, monkeypatch):
    made, folder, before = make(pc.load(duck)), Path.cwd(), contents()
    monkeypatch.chdir(folder.parent)
    with pytest.raises(pc.WriteError, match="would replace"):
        made.save(folder / "duck.png")
    monkeypatch.chdir(folder)
    assert contents() == before


def test_a_scene_knows_its_files_and_other_scenes_are_free(duck):
    scene = pc.load(duck)
    assert scene.sources == {Path(name).resolve() for name in ("duck.obj", "duck.mtl", "duck.png")}
    Path("tree.bsp").symlink_to(duck)
    with pytest.raises(pc.WriteError, match="would replace"):
        pc.BSPTree(scene).save("tree.bsp")
    painted = pc.exact_shapes.Box(material=pc.Material(pc.Texture("duck.png")))
    with pytest.raises(pc.WriteError, match="would replace"):
        pc.render(painted, small(painted)).save("duck.png")
    pc.render(pc.shapes.box(), small(scene)).save("duck.png")
    assert pc.Texture("duck.png").pixels.shape == (16, 16, 4)


@pytest.mark.parametrize("order", [1, -1])
def test_a_batch_keeps_the_texture_of_another_model(duck, order):
    Path("duck.png").rename("box-view.png")
    Path("duck.mtl").write_text("newmtl m\nmap_Kd box-view.png\n")
    Path("box.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    Path("duck-view.png").write_text("an old picture, which nothing reads")
    texture = Path("box-view.png").read_bytes()
    for drawn in (1, 0):
        with ThreadPoolExecutor(1) as executor:
            models = ["box.obj", duck][::order]
            report = pc.batch(models, ".", formats=["png"], size=(16, 16), executor=executor)
        assert (report.drawn, list(report.failures)) == (drawn, ["box.obj"])
        assert Path("box-view.png").read_bytes() == texture


def test_a_batch_keeps_its_list(duck):
    Path("models.txt").write_text("duck.obj\n")
    Path("duck-view.svg").symlink_to("models.txt")
    assert CliRunner().invoke(main, ["batch", "--list", "models.txt", "-o", "."]).exit_code == 1
    assert Path("models.txt").read_text() == "duck.obj\n"


def test_a_read_only_file_is_refused(tmp_path):
    (path := tmp_path / "kept.svg").write_text("kept")
    path.chmod(0o444)
    with pytest.raises(pc.WriteError, match="read-only"):
        pc.render(pc.shapes.box()).save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("kept", [path])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.svg")
    picture = pc.render(pc.shapes.box())
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        picture.save(pipe)
        assert reader.read() == picture.drawing.to_svg()
    assert pipe.is_fifo()


def test_a_shorter_turntable_tells_of_the_frames_that_it_leaves(tmp_path, caplog):
    for frames in (2, 3, 3):
        pc.turntable(pc.shapes.box(), tmp_path / "f.svg", frames)
    assert not caplog.messages
    pc.turntable(pc.shapes.box(), tmp_path / "f.svg", 2)
    assert ["f-002.svg" in message for message in caplog.messages] == [True]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_on_standard_output_is_one_line():
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "planecut", "info", "demo:cycle"]
        result = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (
        1,
        "Error: cannot write the output: No space left on device\n",
    )
