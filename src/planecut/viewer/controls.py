"""What each key and gesture does. Keys go by name, such as "m", "tab" or "left"."""

from collections.abc import Set
from pathlib import Path
from typing import TYPE_CHECKING

from planecut.errors import InputError
from planecut.options.settings import METHODS, STYLES
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.viewer import snapshot
from planecut.viewer.orbit import Orbit, Pixels
from planecut.viewer.render_state import RenderState

if TYPE_CHECKING:
    from planecut.viewer.walk import Walk

_VIEW_KEYS = dict(zip("1234567", ("front", "back", "left", "right", "top", "bottom", "iso"), strict=True))
_SWITCH_KEYS = {"e": "outline", "l": "shadows", "c": "cull"}
_ORBIT_HELP = (
    ("drag, arrows", "orbit"),
    ("right drag", "pan"),
    ("wheel, + -", "zoom"),
    ("F", "fit"),
    ("1 to 7", "named views"),
    ("O", "orthographic"),
    ("Tab", "walk"),
)
_WALK_HELP = (
    ("W A S D", "walk (Shift: run)"),
    ("click", "mouse look (Esc: stop)"),
    ("Space", "jump"),
    ("F", "fly (Space, Ctrl: up, down)"),
    ("wheel, + -", "zoom"),
    ("R", "back to the start"),
    ("Tab", "orbit"),
)
_COMMON_HELP = (
    ("M, T", "method, style"),
    ("E, L, C", "edges, shadows, culling"),
    ("Enter", "save SVG (Shift: PDF)"),
    ("H", "hide this help"),
    ("Esc", "quit"),
)
_ORBIT_DEGREES, _LOOK_DEGREES = 0.35, 0.15  # For each pixel that the mouse moves.
_TURN_SPEED = 120  # Degrees a second, with a key held.
_ZOOM_NOTCH, _NOTCHES_A_SECOND = 1.15, 8
_WALKING_FOV = (20, 100)


class Controls:
    """The viewer's state, and the changes that input makes to it.

    Args:
        source: what `planecut.load` made the scene from, for the command that repeats a picture.
        output: where a picture goes; by default it is named after the source.

    Attributes:
        revision: rises whenever the picture changes.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        state: RenderState,
        *,
        source: snapshot.Source | None = None,
        output: Path | None = None,
    ) -> None:
        self.scene, self.state, self.size = scene, state, camera.size
        self.orbit = Orbit(scene, camera)
        self.walk: Walk | None = None
        self.shows_help, self.revision = True, 0
        self._paused_walk: Walk | None = None
        self._source, self._output = source, output or snapshot.default_path(source)

    @property
    def camera(self) -> Camera:
        return (self.walk or self.orbit).camera(self.size)

    @property
    def help(self) -> tuple[tuple[str, str], ...]:
        if not self.shows_help:
            return (("H", "help"),)
        return (*(_WALK_HELP if self.walk else _ORBIT_HELP), *_COMMON_HELP)

    @property
    def status(self) -> list[str]:
        state, method = self.state, self.state.method_in_use
        mode = "orthographic" if self.orbit.is_orthographic else "perspective"
        if self.walk:
            mode = "flying" if self.walk.is_flying else "walking"
        switches = [name for name in _SWITCH_KEYS.values() if getattr(state, name)]
        if method != state.method:
            method += f" (for {state.method})"
        return [mode, method, state.style, *switches]

    def start_walking(self, camera: Camera | None = None) -> None:
        """From a camera's eye; or else from where the last walk ended, or the scene's start."""
        from planecut.viewer.walk import FOV, Walk

        if not self.scene.face_count:
            raise InputError("there are no faces to walk on")
        if camera or not self._paused_walk:
            start = camera or Camera.fit(
                self.scene, -self.orbit.angles.ahead, fov=FOV, up=self.orbit.angles.up
            )
            self._paused_walk = Walk(self.scene, start, from_eye=bool(camera), threads=self.state.threads)
        self.walk = self._paused_walk
        self.revision += 1

    def save(self, *, as_pdf: bool = False) -> snapshot.Snapshot:
        wanted = self._output.with_suffix(".pdf") if as_pdf else self._output
        state = self.state
        return snapshot.save(self.scene, self.camera, state.options, wanted, self._source, state.threads)

    def resize(self, size: tuple[int, int]) -> None:
        if size != self.size and min(size) > 0:
            self.size = size
            self.revision += 1

    def press(self, key: str, *, shift: bool = False) -> None:
        if key in ("h", "f1"):
            self.shows_help = not self.shows_help
        elif self._change_state(key, shift) or self._change_view(key):
            self.revision += 1

    def _change_state(self, key: str, backward: bool) -> bool:
        state = self.state
        if key == "m":
            state.method = _following(METHODS, state.method, backward)
        elif key == "t":
            state.style = _following(STYLES, state.style, backward)
        elif key in _SWITCH_KEYS:
            setattr(state, _SWITCH_KEYS[key], not getattr(state, _SWITCH_KEYS[key]))
        else:
            return False
        return True

    def _change_view(self, key: str) -> bool:
        walk, orbit = self.walk, self.orbit
        if key == "tab" and walk:
            self.walk = None
        elif key == "tab":
            self.start_walking()
        elif walk and key == "f":
            walk.is_flying = not walk.is_flying
        elif walk and key == "r":
            walk.restart()
        elif not walk and key == "o":
            orbit.is_orthographic = not orbit.is_orthographic
        elif not walk and (key == "f" or key in _VIEW_KEYS):
            orbit.frame(self.size, _VIEW_KEYS.get(key))
        else:
            return False
        return True

    def drag(self, pixels: Pixels, *, pans: bool = False) -> None:
        """The mouse moved right and down, with a button held or while it is captured."""
        if self.walk:
            self.walk.angles.turn(-pixels[0] * _LOOK_DEGREES, -pixels[1] * _LOOK_DEGREES)
        elif pans:
            self.orbit.pan(pixels, self.size)
        else:
            self.orbit.angles.turn(-pixels[0] * _ORBIT_DEGREES, -pixels[1] * _ORBIT_DEGREES)
        self.revision += any(pixels)

    def scroll(self, notches: float, at: Pixels | None = None) -> None:
        factor = _ZOOM_NOTCH ** min(max(notches, -50), 50)
        if self.walk:
            self.walk.fov = round(min(max(self.walk.fov / factor, _WALKING_FOV[0]), _WALKING_FOV[1]), 2)
        else:
            self.orbit.zoom(factor, at or (self.size[0] / 2, self.size[1] / 2), self.size)
        self.revision += 1

    def advance(self, held: Set[str], seconds: float) -> None:
        """Let time pass with these keys down."""

        def axis(more: str, less: str) -> int:
            return bool(held & set(more.split())) - bool(held & set(less.split()))

        turn, tilt = axis("left", "right"), axis("page_up", "page_down")
        if zoom := axis("+", "-"):
            self.scroll(zoom * _NOTCHES_A_SECOND * seconds)
        if self.walk:
            from planecut.viewer.walk import Intent

            angles = self.walk.angles
            intent = Intent(axis("w up", "s down"), axis("d", "a"), axis("space", "ctrl"), "shift" in held)
            self.revision += self.walk.advance(intent, seconds)
        else:
            angles, tilt = self.orbit.angles, axis("up", "down")
        if turn or tilt:
            angles.turn(turn * _TURN_SPEED * seconds, tilt * _TURN_SPEED * seconds)
            self.revision += 1


def _following(choices: tuple[str, ...], current: str, backward: bool) -> str:
    return choices[(choices.index(current) + (-1 if backward else 1)) % len(choices)]
