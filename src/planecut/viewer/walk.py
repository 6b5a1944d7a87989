"""A camera on a body that walks or flies, and never passes a wall."""

import math
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.bsp_tree.tree import BSPTree
from planecut.levels.level import Level
from planecut.motion import Walker, slide
from planecut.motion.shapes import UprightPrism
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.viewer.spawn import body_for, standing_place
from planecut.viewer.yaw_pitch import YawPitch

FOV = 60.0

_RUNNING = 2.0
_JUMP = 0.6  # Of the body's height.
_SETTLING = 0.06  # Seconds in which the eye makes up most of a step, so that stairs do not jolt.
_LOST = 8  # Heights of the body under the scene, where a fall ends and the walk starts again.
_STILL = 1e-4  # Of the body's height: less motion does not show.


class Intent(NamedTuple):
    """What the held keys ask for. The first three are -1, 0 or 1."""

    forward: int = 0
    right: int = 0
    upward: int = 0
    running: bool = False


class Walk:
    """Starts at a level's own start, or else on a floor near the camera's target.

    Args:
        from_eye: start at the camera's eye instead.
    """

    def __init__(
        self, scene: Scene, camera: Camera, *, from_eye: bool = False, threads: int | None = None
    ) -> None:
        level = scene if isinstance(scene, Level) else None
        self.body = level.body if level else body_for(scene)
        self.fov = FOV
        self._up = scene.up if level else camera.up
        self._tree = BSPTree(level.obstacles if level else scene, threads=threads)
        self._bottom = float((scene.used_vertices @ self._up).min()) - _LOST * self.body.height
        self._start, self._heading = camera.eye - self.body.eye * self._up, camera.axes[2]
        self._starts_flying = False
        if from_eye:
            self._starts_flying = self._tree.cast(camera.eye, -self._up).faces.item() < 0
        elif level:
            self._start, self._heading = level.start, level.heading
        elif (place := standing_place(scene, self.body, camera)) and self._walker_at(place[0]).grounded:
            self._start, self._heading = place
        else:
            self._starts_flying = True
        self.restart()

    def _walker_at(self, feet: Floats) -> Walker:
        body = self.body
        return Walker(
            self._tree, feet, body.radius, body.height, step=body.step, gravity=body.gravity, up=self._up
        )

    def restart(self) -> None:
        self.angles = YawPitch(Camera((0, 0, 0), self._heading, self._up))
        self.walker = self._walker_at(self._start)
        self.is_flying = self._starts_flying
        self._lag = 0.0

    @property
    def eye(self) -> Floats:
        eye: Floats = self.walker.position + (self.body.eye - self._lag) * self._up
        return eye

    def camera(self, size: tuple[int, int]) -> Camera:
        eye = self.eye
        return Camera(eye, eye + self.body.height * self.angles.ahead, self.angles.picture_up, self.fov, size)

    def advance(self, intent: Intent, seconds: float) -> bool:
        """Let time pass. Returns whether the eye moved."""
        before = self.eye
        speed = self.body.speed * (_RUNNING if intent.running else 1)
        sideways = intent.right * self.angles.right
        self._lag *= math.exp(-seconds / _SETTLING)
        if self.is_flying:
            way = normalized(intent.forward * self.angles.ahead + sideways + intent.upward * self._up)
            self._fly(way * speed * seconds)
        else:
            way = normalized(intent.forward * self.angles.forward + sideways)
            self._walk(way * speed, seconds, intent.upward > 0)
        return bool(np.linalg.norm(self.eye - before) > _STILL * self.body.height)

    def _walk(self, velocity: Floats, seconds: float, jumps: bool) -> None:
        walker, body = self.walker, self.body
        before, was_grounded = np.array(walker.position), walker.grounded
        walker.move(
            velocity, seconds, jump=math.sqrt(2 * body.gravity * _JUMP * body.height) if jumps else 0.0
        )
        if was_grounded and walker.grounded:
            # The eye stays within the body, which is what is known to be clear.
            lag = self._lag + float((walker.position - before) @ self._up)
            self._lag = min(max(lag, (body.eye - body.height) / 2), body.step)
        if walker.position @ self._up < self._bottom:
            self.restart()

    def _fly(self, step: Floats) -> None:
        body, feet = self.body, self.walker.position
        half = self._up * body.height / 2
        shape = UprightPrism(body.radius, body.height, self._up)
        self.walker.position = slide(self._tree, feet + half, feet + half + step, shape) - half
