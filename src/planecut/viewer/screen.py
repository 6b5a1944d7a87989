"""The pygame side of the viewer: events in, frames out.

While the view moves, each frame is a draft. Once it rests, the finished frame is drawn, and any input
breaks that off. Nothing is drawn while nothing changes.
"""

import os
import time

import pygame

from planecut.base import jobs
from planecut.base.arrays import Bytes, Indices
from planecut.errors import Error
from planecut.levels.level import Level
from planecut.viewer.controls import Controls
from planecut.viewer.culling import Culler
from planecut.viewer.hud import Hud

_FRAME_RATE = 60
_REST = 0.15  # Seconds without a change, before the finished frame is begun.
_LONGEST_STEP = 0.1  # Seconds. After a stall, the world does not leap to catch up.
_QUICK_ENOUGH = 1 / 25  # Seconds. A finished frame that comes this fast needs no draft.
_MESSAGE_SECONDS = 6
_INPUT = (pygame.QUIT, pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN, pygame.MOUSEWHEEL, pygame.VIDEORESIZE)

# These go by their place, so they lie alike on every keyboard layout. Other keys go by their letter.
_PLACES = {getattr(pygame, f"KSCAN_{name.upper()}"): name for name in "wasd1234567"}
_ALIASES = {
    **dict.fromkeys((pygame.K_LSHIFT, pygame.K_RSHIFT), "shift"),
    **dict.fromkeys((pygame.K_LCTRL, pygame.K_RCTRL), "ctrl"),
    **dict.fromkeys((pygame.K_PLUS, pygame.K_EQUALS, pygame.K_KP_PLUS), "+"),
    pygame.K_KP_MINUS: "-",
    pygame.K_KP_ENTER: "return",
}


class _InterruptedError(Exception):
    """Input arrived while a frame was being finished."""


def check_display() -> None:
    """Without one, SDL would draw into memory, and wait for ever for a user who sees nothing."""
    try:
        pygame.display.init()
    except pygame.error as error:
        raise Error(f"cannot open a window: {error}") from None
    is_unseen = pygame.display.get_driver() in ("offscreen", "dummy")
    pygame.display.quit()
    if is_unseen and not os.environ.get("SDL_VIDEODRIVER"):
        raise Error("there is no display to open a window on; planecut render needs none")


class Screen:
    """Use as a context manager. `run` is `step` until the user quits."""

    def __init__(self, controls: Controls, title: str) -> None:
        self.controls, self.is_open = controls, True
        self.culler: Culler | None = None
        self._title = title
        self._held: set[str] = set()
        self._tapped: set[str] = set()  # A key counts for one step, even if it is up again by then.
        self._shown: tuple[int, bool] = (-1, False)  # The revision on screen, and whether it is finished.
        self._changed_at = self._message_until = 0.0
        self._message, self._rate = "", ""
        self._finish_seconds: dict[str, float] = {}
        self._is_stale = self._is_captured = False

    def __enter__(self) -> "Screen":
        try:
            pygame.display.init()
            pygame.font.init()
            self._screen = pygame.display.set_mode(self.controls.size, pygame.RESIZABLE)
        except pygame.error as error:
            pygame.quit()
            raise Error(f"cannot open a window: {error}") from None
        pygame.display.set_caption(self._title)
        self._hud, self._picture = Hud(), pygame.Surface((1, 1))
        return self

    def __exit__(self, *_: object) -> None:
        if self.culler:
            self.culler.stop()
        pygame.quit()

    def run(self) -> None:
        clock = pygame.time.Clock()
        while self.is_open:
            self.step(min(clock.tick(_FRAME_RATE) / 1000, _LONGEST_STEP))

    def step(self, seconds: float) -> None:
        """Take the waiting events, let time pass, and draw if anything changed."""
        self._tapped.clear()
        for event in pygame.event.get():
            self._handle(event)
        if not self.is_open:
            return
        self._screen = pygame.display.get_surface() or self._screen
        self.controls.resize(self._screen.get_size())
        self.controls.advance(self._held | self._tapped, seconds)
        revision, is_finished = self._shown
        if revision != self.controls.revision:
            self._draw_change()
        elif not is_finished and time.monotonic() - self._changed_at > _REST and not self._is_dragging():
            self._finish()
        if self._message and time.monotonic() > self._message_until:
            self._say("")
        if self._is_stale:
            self._present()

    def _handle(self, event: pygame.event.Event) -> None:
        controls = self.controls
        if event.type == pygame.QUIT:
            self.is_open = False
        elif event.type == pygame.KEYDOWN:
            self._held.add(key := _name_of(event))
            self._tapped.add(key)
            try:
                self._press(key, bool(event.mod & pygame.KMOD_SHIFT))
            except Error as error:
                self._say(str(error))
        elif event.type == pygame.KEYUP:
            self._held.discard(_name_of(event))
        elif event.type == pygame.MOUSEMOTION and (self._is_captured or any(event.buttons)):
            controls.drag(event.rel, pans=not event.buttons[0] or "shift" in self._held)
        elif event.type == pygame.MOUSEWHEEL:
            controls.scroll(event.precise_y, pygame.mouse.get_pos())
        elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT and controls.walk:
            self._capture(True)
        elif event.type == pygame.WINDOWFOCUSLOST:
            self._held.clear()
            self._capture(False)
        elif event.type == pygame.WINDOWEXPOSED:
            self._is_stale = True

    def _press(self, key: str, shift: bool) -> None:
        self._is_stale = True
        if key == "escape":
            self.is_open = self._is_captured
            self._capture(False)
        elif key == "return":
            self._say("Saving...")
            self._present()
            saved = self.controls.save(as_pdf=shift)
            print(saved.command, flush=True)
            self._say(f"Saved {saved.path}. The command that repeats it is in the terminal.")
        else:
            self.controls.press(key, shift=shift)
            self._capture(self._is_captured and self.controls.walk is not None)

    def _capture(self, captured: bool) -> None:
        if captured != self._is_captured:
            self._is_captured = captured
            pygame.mouse.set_visible(not captured)
            pygame.event.set_grab(captured)

    def _is_dragging(self) -> bool:
        return any(pygame.mouse.get_pressed())

    def _draw_change(self) -> None:
        controls, start = self.controls, time.perf_counter()
        # A draft differs from some styles entirely, and would flicker where it is not needed.
        is_quick = self._finish_seconds.get(self._kind_of_frame(), _QUICK_ENOUGH) < _QUICK_ENOUGH
        if is_quick and not controls.walk:
            self._finish(interruptible=False)
        else:
            self._show(
                controls.state.draft(controls.scene, controls.camera, self._visible_faces()),
                is_finished=False,
            )
            self._rate = f"{1000 * (time.perf_counter() - start):.0f} ms draft"
        self._changed_at = time.monotonic()

    def _visible_faces(self) -> Indices | None:
        """On foot in a level. Culling shows what lies behind faces, except from within an interior."""
        controls, level = self.controls, self.controls.scene
        if not (controls.walk and isinstance(level, Level)) or (
            controls.state.cull and not level.is_interior
        ):
            return None
        self.culler = self.culler or Culler(level)
        return None if self.culler.sets is None else self.culler.sets.faces(controls.camera)

    def _kind_of_frame(self) -> str:
        return repr((self.controls.state, self.controls.size))

    def _finish(self, *, interruptible: bool = True) -> None:
        controls, start = self.controls, time.perf_counter()

        def listen(stage: str, fraction: float) -> None:
            if pygame.event.peek(_INPUT) or (self._is_captured and pygame.event.peek(pygame.MOUSEMOTION)):
                raise _InterruptedError
            if time.perf_counter() - start > 2 * _REST:
                self._rate = f"{stage} {fraction:.0%}"
                self._present()

        try:
            with jobs.progress(listen if interruptible else lambda *_: None):
                self._show(controls.state.finished(controls.scene, controls.camera), is_finished=True)
        except _InterruptedError:
            return
        except Error as error:  # The draft stays, and other choices may work.
            self._shown = controls.revision, True
            self._say(str(error))
            return
        self._finish_seconds[self._kind_of_frame()] = seconds = time.perf_counter() - start
        self._rate = f"{1000 * seconds:.0f} ms"

    def _say(self, message: str) -> None:
        self._message, self._message_until = message, time.monotonic() + _MESSAGE_SECONDS
        self._is_stale = True

    def _show(self, rgba: Bytes, *, is_finished: bool) -> None:
        self._picture = pygame.image.frombuffer(rgba.data, rgba.shape[1::-1], "RGBX")
        if self._picture.get_size() != self.controls.size:
            self._picture = pygame.transform.scale(self._picture, self.controls.size)
        self._shown, self._is_stale = (self.controls.revision, is_finished), True

    def _present(self) -> None:
        self._screen.blit(self._picture, (0, 0))
        self._hud.draw(self._screen, self.controls.help, [*self.controls.status, self._rate], self._message)
        pygame.display.flip()
        self._is_stale = False


def _name_of(event: pygame.event.Event) -> str:
    name = _PLACES.get(event.scancode) or _ALIASES.get(event.key)
    return name or pygame.key.name(event.key).replace(" ", "_")
