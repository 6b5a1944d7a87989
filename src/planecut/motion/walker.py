"""A character on foot: gravity, stairs, jumps and a limit on slopes."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_direction, as_positive, as_vector, frozen, normalized
from planecut.errors import InputError
from planecut.motion.bodies import FRACTION, NORMAL, POSITION, STARTED_INSIDE, TRIANGLE, Bodies
from planecut.motion.overlap import push_out
from planecut.motion.shapes import UprightPrism, as_size
from planecut.trees.bsp.tree import BSP

_GRAVITY_PER_HEIGHT = 9.81 / 1.8
_MOST_TURNS = 8  # Walls that one stride may be deflected by.
_MOST_STRIDES = 4096  # In one move. Past that the strides grow, which is still safe.
_LONGEST_INSTANT = 0.05  # Seconds of a fall that count as a straight line, under the usual gravity.
# A part of the walker's radius: so short a move is none, and a step so much over the limit is within it.
_NEGLIGIBLE = 2.0**-20
_LEVEL = 2.0**-30  # Normals this close are the same, whatever rounding did.


class _Touch(NamedTuple):
    """The end of a straight move. If it was free, there is no normal and the triangle is -1."""

    centre: Floats
    fraction: float
    normal: Floats | None
    triangle: int


class Walker:
    """An upright cylinder with a flat sole that walks through a 3D tree. The defaults suit metres.

    Args:
        position: of the feet. A walker that is put partly in a wall or floor is pushed out.
        radius, height: of the cylinder.
        step: the highest ledge that it walks up, and the deepest that it walks down without falling.
        slope: the steepest ground that it stands on, in degrees. It slides down anything steeper.
        gravity: in units a second squared. By default 9.81 for a height of 1.8, and in proportion for others.
        up: by default the scene's.

    Attributes:
        grounded: whether it stands on ground.
        vertical_speed: upward, in units a second.
    """

    def __init__(
        self,
        tree: BSP,
        position: ArrayLike,
        radius: float = 0.3,
        height: float = 1.8,
        *,
        step: float = 0.4,
        slope: float = 50.0,
        gravity: float | None = None,
        up: ArrayLike | None = None,
    ) -> None:
        if not isinstance(tree, BSP) or tree.dimensions != 3:
            raise InputError("a walker needs the BSPTree of a 3D scene; in 2D, use slide")
        self.tree, self.up = tree, tree.scene.up if up is None else as_direction(up, "up")
        self.radius, self.height = as_positive(radius, "radius"), as_positive(height, "height")
        self.step, self.slope = as_size(step, "step"), as_size(slope, "slope")
        if self.slope >= 90:
            raise InputError(f"slope must be less than 90 degrees, not {slope}")
        self.gravity = _GRAVITY_PER_HEIGHT * self.height if gravity is None else as_size(gravity, "gravity")
        self._shape = UprightPrism(self.radius, self.height, self.up)
        self._body = replace(Bodies.placed(tree, self._shape, 1)[0], tree=tree)  # It follows edits.
        self.grounded, self.vertical_speed = False, 0.0
        self.position = position

    @property
    def position(self) -> Floats:
        """The middle of the sole. Assign to it to put the walker somewhere else, at rest."""
        return frozen(self._centre - self.up * self.height / 2)

    @position.setter
    def position(self, feet: ArrayLike) -> None:
        self._put(as_vector(feet, "position") + self.up * self.height / 2)
        self.vertical_speed = 0.0
        self.grounded = self._is_ground(self._go(self._centre, -self.up * self.radius * _NEGLIGIBLE))

    def move(self, velocity: ArrayLike, seconds: float, jump: float = 0.0) -> Floats:
        """Walk for a time, and return the new position.

        Args:
            velocity: the one wished for, in units a second. Its part along `up` is ignored.
            jump: an upward speed to leave the ground with. It does nothing in the air.
        """
        wish, seconds = as_vector(velocity, "velocity"), as_size(seconds, "seconds")
        wish = self._level(wish)
        if as_size(jump, "jump") and self.grounded:
            self.grounded, self.vertical_speed = False, float(jump)
        with self.tree.lock:
            self._walk(wish, seconds)
        return self.position

    def _walk(self, wish: Floats, seconds: float) -> None:
        if self._body.sweep(self._centre[None], self._centre[None])[0, STARTED_INSIDE]:
            self._put(self._centre)  # An edit of the tree moved something into it.
        # Short strides, so that a long frame climbs the same stairs and falls into the same pits.
        instants = seconds / _LONGEST_INSTANT * math.sqrt(self.gravity / self.height / _GRAVITY_PER_HEIGHT)
        needed = max(float(np.linalg.norm(wish)) * seconds / (self.radius / 2), instants, 1)
        strides = math.ceil(min(needed, _MOST_STRIDES))
        for _ in range(strides if seconds else 0):
            self._stride(wish * (seconds / strides))
            if not self.grounded:
                self._fall(seconds / strides)

    def _put(self, centre: Floats) -> None:
        self._centre = push_out(self.tree, centre, self._shape, solid=False, threads=1)

    def _stride(self, move: Floats) -> None:
        """Goes along the ground or, if that gets further, over it."""
        start = self._centre
        self._centre, met = self._advance(start, move)
        if met and self.grounded and self.step:
            stepped = self._step_up(start, move)
            margin = self.radius * _NEGLIGIBLE * np.linalg.norm(move)
            if stepped is not None and (stepped - self._centre) @ move > margin:
                self._centre = stepped
                return
        if self.grounded:
            drop = max(self.step, float(np.linalg.norm(move)) * math.tan(math.radians(self.slope)))
            landing = self._go(self._centre, -self.up * (drop + self.radius * _NEGLIGIBLE))
            self.grounded = self._is_ground(landing)
            if self.grounded:
                self._centre = landing.centre

    def _step_up(self, start: Floats, move: Floats) -> Floats | None:
        """Up, along and down again; None if that ends on no ground."""
        margin = self.radius * _NEGLIGIBLE
        raised = self._go(start, self.up * (self.step + margin)).centre
        across, met = self._advance(raised, move)
        # A lintel that the raised walker meets may still leave room for a lower step.
        rooms = ((self.tree.triangles[met] - start) @ self.up).min(axis=1) - self.height / 2 - margin
        if len(rooms) and 0 < rooms.min() < (raised - start) @ self.up:
            across, _ = self._advance(start + self.up * rooms.min(), move)
        landing = self._go(across, -self.up * (2 * self.step))
        if (landing.centre - start) @ self.up <= margin:
            return None
        if self._is_ground(landing):
            return landing.centre
        # A sloping kerb or a rounded nose takes several strides. It is ground if some lies just beyond.
        ahead, _ = self._advance(across, normalized(move) * self.radius)
        top = self._go(ahead, -self.up * (2 * self.step))
        is_step = self._is_ground(top) and (top.centre - landing.centre) @ self.up > 0
        return landing.centre if is_step else None

    def _advance(self, centre: Floats, wish: Floats) -> tuple[Floats, list[int]]:
        """Slides a level move up ramps and along walls. Also gives the triangles of the walls."""
        walls: list[Floats] = []
        met: list[int] = []
        ramp = self.up
        for _ in range(_MOST_TURNS):
            move = _along_walls(wish, walls)
            if not move.any():
                break
            touch = self._go(centre, move - self.up * min(float(move @ ramp / (self.up @ ramp)), 0.0))
            centre, wish = touch.centre, wish * (1 - touch.fraction)
            if touch.normal is None:
                break
            if touch.fraction * np.linalg.norm(move) > self.radius * _NEGLIGIBLE:
                walls, ramp = [], self.up
            if self._is_ground(touch):
                ramp = touch.normal
                continue
            # A steep slope is a wall, and so is a ceiling: the ramp below it then turns the walker aside.
            facing = self._level(touch.normal)
            if np.linalg.norm(facing) < _LEVEL:
                facing = self._level(ramp)
            walls.append(facing / (np.linalg.norm(facing) or 1))
            met.append(touch.triangle)
        return centre, met

    def _fall(self, seconds: float) -> None:
        rise = (self.vertical_speed - self.gravity * seconds / 2) * seconds
        self.vertical_speed -= self.gravity * seconds
        touch = self._go(self._centre, self.up * rise)
        self._centre = touch.centre
        if touch.normal is None:
            return
        if rise > 0:
            self.vertical_speed = min(self.vertical_speed, 0.0)
        elif self._is_ground(touch):
            self.grounded, self.vertical_speed = True, 0.0
        else:
            rest = self.up * rise * (1 - touch.fraction)
            self._centre = self._body.slide(touch.centre[None], (touch.centre + rest)[None])[0]
            # Wedged between steep slopes, it stands, so that it can jump out.
            if (self._centre - touch.centre) @ rest <= _NEGLIGIBLE * (rest @ rest):
                self.grounded, self.vertical_speed = True, 0.0

    def _go(self, centre: Floats, move: Floats) -> _Touch:
        row = self._body.sweep(centre[None], (centre + move)[None])[0]
        triangle = int(row[TRIANGLE])
        return _Touch(row[POSITION], float(row[FRACTION]), row[NORMAL] if triangle >= 0 else None, triangle)

    def _is_ground(self, touch: _Touch) -> bool:
        least = math.cos(math.radians(self.slope)) - _LEVEL
        return touch.normal is not None and bool(touch.normal @ self.up >= max(least, _LEVEL))

    def _level(self, vector: Floats) -> Floats:
        level: Floats = vector - self.up * (vector @ self.up)
        return level

    def __repr__(self) -> str:
        place = ", ".join(f"{value:.6g}" for value in self.position)
        return f"<Walker: at ({place}), {'on the ground' if self.grounded else 'in the air'}>"


def _along_walls(wish: Floats, walls: list[Floats]) -> Floats:
    """The level move nearest to the wish that goes into none of the walls."""
    slack = -_LEVEL * np.linalg.norm(wish)
    for move in (wish, *(wish - wall * (wish @ wall) for wall in reversed(walls) if wish @ wall < 0)):
        if all(move @ wall >= (0 if move is wish else slack) for wall in walls):
            return move
    return np.zeros(3)
