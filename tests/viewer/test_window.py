import sys

import numpy as np
import pygame
import pytest
from click.testing import CliRunner

import planecut as pc
from planecut.base import jobs
from planecut.cli import main
from planecut.options.viewpoint import Size, Viewpoint
from planecut.viewer import screen as screen_module
from planecut.viewer.render_state import RenderState
from planecut.viewer.screen import Screen
from planecut.viewer.window import controls_for

CLEAR_OF_TEXT = np.s_[50:150]


@pytest.fixture(autouse=True)
def _without_a_screen(monkeypatch, tmp_path):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(screen_module, "_REST", -1)
    monkeypatch.setattr(screen_module, "_QUICK_ENOUGH", 0)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def window():
    with Screen(controls_for("demo:cycle", Viewpoint(size=Size((300, 200)))), "test") as opened:
        opened.controls.shows_help = False
        yield opened


def post(kind, **fields):
    pygame.event.post(pygame.event.Event(kind, **fields))


def press(key, scancode=0, mod=0):
    post(pygame.KEYDOWN, key=key, scancode=scancode, mod=mod)


def screen():
    return pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)[CLEAR_OF_TEXT]


def test_a_draft_comes_first_then_the_finished_frame_and_then_nothing(window, monkeypatch):
    controls = window.controls
    for samples in ({"samples": 1}, {}):
        window.step(0)
        expected = pc.render(controls.scene, controls.camera, background="white", **samples).rgba
        assert np.array_equal(screen(), expected[CLEAR_OF_TEXT, :, :3])
    monkeypatch.setattr(RenderState, "_frame", lambda *_: pytest.fail("drew while nothing changed"))
    window.step(0)
    press(pygame.K_h)
    window.step(0)
    assert screen()[:, 20:200].mean() < 100


def test_the_mouse_orbits_pans_and_zooms(window):
    cameras = [window.controls.camera]
    for buttons in ((0, 0, 0), (1, 0, 0), (0, 0, 1)):
        post(pygame.MOUSEMOTION, rel=(20, 0), buttons=buttons)
        window.step(0)
        cameras.append(window.controls.camera)
    first, hovered, orbited, panned = cameras
    assert np.array_equal(hovered.eye, first.eye)
    assert np.array_equal(orbited.target, first.target)
    assert not np.allclose(orbited.axes, first.axes)
    assert np.allclose(panned.axes, orbited.axes)
    assert not np.allclose(panned.target, first.target)
    distance = window.controls.orbit.distance
    post(pygame.MOUSEWHEEL, precise_y=1.0)
    window.step(0)
    assert window.controls.orbit.distance < distance


def test_keys_are_let_go_with_the_focus(window):
    press(pygame.K_LEFT)
    window.step(0.1)
    yaw = window.controls.orbit.angles.yaw
    post(pygame.WINDOWFOCUSLOST)
    window.step(0.1)
    assert window.controls.orbit.angles.yaw == yaw != 0


def test_a_tap_between_two_frames_counts_once(window):
    press(pygame.K_LEFT)
    post(pygame.KEYUP, key=pygame.K_LEFT, scancode=0)
    window.step(0.1)
    window.step(0.1)
    assert window.controls.orbit.angles.yaw == pytest.approx(12)


def test_enter_saves_and_prints_the_command(window, capsys, tmp_path):
    press(pygame.K_t, mod=pygame.KMOD_LSHIFT)
    press(pygame.K_RETURN)
    window.step(0)
    assert capsys.readouterr().out.startswith("planecut render demo:cycle -o cycle.svg --eye ")
    assert "<svg" in (tmp_path / "cycle.svg").read_text()


def test_input_breaks_off_a_slow_frame(window, monkeypatch):
    def slow(*_):
        press(pygame.K_ESCAPE)
        jobs.report("drawing", 0)
        pytest.fail("the frame went on")

    monkeypatch.setattr(RenderState, "finished", slow)
    window.run()
    assert not window.is_open


def test_an_error_leaves_the_window_open(window, monkeypatch):
    def refuse(*_, **__):
        raise pc.LimitError("too much")

    monkeypatch.setattr(RenderState, "finished", refuse)
    monkeypatch.setattr(window.controls, "save", refuse)
    press(pygame.K_RETURN)
    for _ in range(3):
        window.step(0)
    assert window.is_open


def test_escape_frees_the_mouse_before_it_quits(window):
    press(pygame.K_TAB)
    post(pygame.MOUSEBUTTONDOWN, button=pygame.BUTTON_LEFT)
    post(pygame.MOUSEMOTION, rel=(-100, 0), buttons=(0, 0, 0))
    press(pygame.K_ESCAPE)
    window.step(0)
    assert window.is_open
    assert window.controls.walk.angles.yaw == pytest.approx(15)
    press(pygame.K_ESCAPE)
    window.step(0)
    assert not window.is_open


def test_the_command_passes_its_options_on(monkeypatch):
    def save_and_quit(self):
        press(pygame.K_RETURN)
        post(pygame.QUIT)
        self.step(0)

    monkeypatch.setattr(Screen, "run", save_and_quit)
    options = "--eye 9 0 0 --target 0 0 0 --up 0 0 1 --fov 40 --size 80x60 --style lines --cull"
    result = CliRunner().invoke(main, ["view", "demo:cycle", "-o", "a.pdf", *options.split()])
    assert result.stdout == f"planecut render demo:cycle -o a.pdf {options}\n"
    assert pc.view(pc.demo("cycle")).size == (1280, 720)


def test_without_a_display_or_pygame_the_cause_is_named(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER")
    monkeypatch.setattr(pygame.display, "init", lambda: None)
    monkeypatch.setattr(pygame.display, "get_driver", lambda: "offscreen")
    assert "no display" in CliRunner().invoke(main, ["view", "demo:cycle"]).stderr
    monkeypatch.setitem(sys.modules, "pygame", None)
    assert "planecut[view]" in CliRunner().invoke(main, ["view", "demo:cycle"]).stderr
