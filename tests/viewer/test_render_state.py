import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from levels.wads import two_rooms

import planecut as pc
from planecut.cli import main
from planecut.options.settings import METHODS, STYLES
from planecut.options.viewpoint import Size, Viewpoint
from planecut.viewer.render_state import RenderState
from planecut.viewer.window import controls_for

SMALL = Viewpoint(size=Size((96, 64)))
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_keys_reach_every_method_and_style_and_each_draws():
    controls, seen = controls_for("demo:cycle", SMALL), set()
    for _ in STYLES:
        for _ in METHODS:
            controls.press("m")
            state = controls.state
            seen.add((state.style, state.method))
            expected = pc.render(
                controls.scene,
                controls.camera,
                state.style,
                state.method_in_use,
                background="white",
                shadows=False,
            )
            assert np.array_equal(state.finished(controls.scene, controls.camera), expected.rgba)
            assert state.method_in_use == (state.method if state.style in ("shaded", "unlit") else "exact")
        controls.press("t")
    assert len(seen) == len(STYLES) * len(METHODS)
    controls.press("t", shift=True)
    assert controls.status == ["perspective", "exact (for zbuffer)", STYLES[-1]]


@pytest.mark.parametrize(("key", "option"), [("e", "outline"), ("l", "shadows"), ("c", "cull")])
def test_switches_change_the_picture(key, option):
    controls = controls_for("demo:glass" if key == "c" else "demo:cycle", SMALL)
    before = controls.state.finished(controls.scene, controls.camera)
    controls.press(key)
    assert option in controls.status
    assert not np.array_equal(controls.state.finished(controls.scene, controls.camera), before)


@pytest.mark.parametrize(
    ("name", "keys"),
    [("a.obj", ""), ("it's $(my) `model`; 1.obj", "ttc"), ("-dash.obj", "o5e"), ("模型.obj", "6l")],
)
def test_the_printed_command_writes_the_same_bytes(name, keys):
    Path(name).write_text(TETRAHEDRON)
    controls = controls_for(name, SMALL, background="#fe8")
    for key in keys:
        controls.press(key)
    controls.drag((13, 0))
    controls.scroll(1.7, (20, 30))
    for as_pdf in (False, True):
        path, command = controls.save(as_pdf=as_pdf)
        saved = path.read_bytes()
        path.unlink()
        program, *arguments = shlex.split(command)
        result = CliRunner().invoke(main, arguments)
        assert (program, result.exit_code, result.stderr) == ("planecut", 0, "")
        assert path.read_bytes() == saved
        assert saved.startswith(b"%PDF") == as_pdf


def test_the_printed_command_takes_a_background_given_as_numbers():
    path, command = controls_for("demo:cycle", SMALL, background=(1, 0.5, 0.3)).save()
    saved = path.read_bytes()
    path.unlink()
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0
    assert path.read_bytes() == saved


@pytest.mark.parametrize(("scale", "shift"), [(1, 0), (1e-6, 0), (1, 1e7)])
def test_the_saved_view_is_the_one_on_screen(scale, shift):
    scene = pc.demo("cycle").scaled(scale).translated((shift, 0, 0))
    controls = controls_for(scene)
    controls.drag((77, 200))
    line = controls.save().command
    camera = eval(line[line.index("pc.Camera") : line.rindex(").save")])
    on_screen = controls.camera.project(scene.vertices)
    assert np.abs(camera.project(scene.vertices) - on_screen)[:, :2].max() < 0.05


def test_saving_never_replaces_a_file():
    Path("cycle.svg").write_text("mine")
    Path("cycle-2.svg").symlink_to("elsewhere")
    controls = controls_for("demo:cycle", SMALL)
    assert [controls.save().path.name for _ in range(2)] == ["cycle-3.svg", "cycle-4.svg"]
    assert Path("cycle.svg").read_text() == "mine"
    assert not Path("elsewhere").exists()
    assert controls_for("demo:cycle", SMALL, output="cycle.pdf").save().path == Path("cycle.pdf")
    with pytest.raises(pc.WriteError, match="cannot write"):
        controls_for("demo:cycle", SMALL, output="no/folder.svg").save()


def test_a_level_shows_its_panorama_through_the_sky(tmp_path):
    scene = pc.load(two_rooms().save(tmp_path / "a.wad"))

    def frame(eye, direction):
        return RenderState().draft(scene, pc.Camera(eye, np.add(eye, direction), fov=20, size=(64, 40)))

    upward = frame((400, 64, 180), (1, 0, 1))
    assert {tuple(color) for color in upward.reshape(-1, 4)} == {(0, 255, 255, 255), (0, 0, 255, 255)}
    assert np.array_equal(frame((350, 30, 170), (1, 0, 1)), upward)
    assert not np.array_equal(frame((400, 64, 180), (1, 0.1, 1)), upward)
    assert frame((64, 64, 64), (0, 0, 1)).min() == 255


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"output": "a.png"}, "suffix"),
        ({"style": "oil"}, "style"),
        ({"samples": 4}, "option"),
        ({"camera": (1, 2, 3)}, "Camera"),
        ({"camera": Viewpoint(size=Size((20_000, 10)))}, "at most"),
    ],
)
def test_bad_options_are_refused_before_a_window_opens(options, cause):
    with pytest.raises(pc.InputError, match=cause):
        controls_for("demo:cycle", **options)


def test_shadows_wait_for_a_style_with_light():
    state = controls_for("demo:cycle", SMALL, shadows=True).state
    assert state.options == {"shadows": True}
    state.style = "unlit"
    assert state.options == {"style": "unlit"}
