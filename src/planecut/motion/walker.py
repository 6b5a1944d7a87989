"""Characters on foot: gravity, stairs, jumps, platforms and a limit on slopes."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Floats, as_floats, as_positive, frozen
from planecut.errors import InputError
from planecut.motion.crowd import CRUSHED, GROUND, HEIGHT, VELOCITY, WANTED_HEIGHT, Contacts, Crowd
from planecut.motion.gait import USUAL_HEIGHT, USUAL_RADIUS, USUAL_SLOPE, USUAL_STEP, Gait
from planecut.motion.paths.ground import GroundPlanner
from planecut.motion.paths.planner import Path
from planecut.motion.shapes import as_size, as_sizes
from planecut.trees.bsp.space import as_rows
from planecut.trees.bsp.tree import BSP

_REACHED = 2.0**-6  # In radii: a walker this near to a point of its path goes on to the next.


class Walker(Gait):
    """An upright cylinder with a flat sole that walks through a 3D tree. The defaults suit metres.

    Given (..., 3) positions it is that many walkers, which pass through one another. Their attributes are
    then arrays, and what they are given broadcasts.

    Args:
        position: of the feet. A walker that is put partly in a wall or floor is pushed out.
        radius, height: of the cylinder. By default 0.3 and 1.8.
        step: the highest ledge that it walks up, and the deepest that it walks down without falling.
            By default 0.4.
        slope: the steepest ground that it stands on, in degrees. It slides down anything steeper.
            By default 50.
        gravity: in units a second squared. By default 9.81 for a height of 1.8, and in proportion for others.
        up: by default the scene's.
        threads: by default, the tree's.
    """

    def __init__(
        self,
        tree: BSP,
        position: ArrayLike,
        radius: float = USUAL_RADIUS,
        height: float = USUAL_HEIGHT,
        *,
        step: float = USUAL_STEP,
        slope: float = USUAL_SLOPE,
        gravity: float | None = None,
        up: ArrayLike | None = None,
        threads: int | None = None,
    ) -> None:
        super().__init__(tree, radius, height, step, slope, gravity, up)
        feet, self._shape = as_rows(position, "position", 3)
        self._crowd = Crowd(self, np.full(len(feet), float(height)), threads)
        self._crowd.put(feet)
        self._planner: GroundPlanner | None = None
        self._following: tuple[Path, int] | None = None

    @property
    def position(self) -> Floats:
        """The middle of the sole. Assign to it to put the walker somewhere else, at rest."""
        return self._crowd.feet.reshape(*self._shape, 3)

    @position.setter
    def position(self, feet: ArrayLike) -> None:
        self._crowd.put(self._vectors(feet, "position"))
        self._following = None

    @property
    def height(self) -> Any:
        """Assign to it to crouch or stand up. Under a ceiling it grows as the room does."""
        return self._shaped(self._crowd.rows[:, HEIGHT])

    @height.setter
    def height(self, height: ArrayLike) -> None:
        heights = self._each(as_sizes(height, "height"), "height")
        as_positive(float(heights.min(initial=1)), "height")
        self._crowd.rows[:, WANTED_HEIGHT] = heights
        self._crowd.walk(0, 0)

    @property
    def vertical_speed(self) -> Any:
        """Upward, in units a second. Assign to it to launch the walker."""
        return self._shaped(
            np.where(self._crowd.rows[:, GROUND] < 0, self._crowd.rows[:, VELOCITY] @ self.up, 0)
        )

    @vertical_speed.setter
    def vertical_speed(self, speed: ArrayLike) -> None:
        self.push(
            (
                self._each(as_floats(speed, "vertical_speed"), "vertical_speed").reshape(self._shape)
                - self.vertical_speed
            )[..., None]
            * self.up
        )

    @property
    def grounded(self) -> Any:
        """Whether it stands on ground."""
        return self._shaped(self._crowd.rows[:, GROUND] >= 0)

    @property
    def crushed(self) -> Any:
        """Whether a moving object has left it no room. It stays where it is until there is some."""
        return self._shaped(self._crowd.rows[:, CRUSHED] > 0)

    @property
    def standing_on(self) -> Any:
        """The number of the object under its feet, or -1."""
        return self._shaped(self._crowd.floors)

    @property
    def contacts(self) -> Contacts:
        """What the last move touched."""
        return self._crowd.contacts

    def push(self, velocity: ArrayLike) -> None:
        """Add a velocity, as a blast or a jump pad does. The ground brakes it as hard as gravity pulls."""
        added = self._vectors(velocity, "velocity")
        with self.tree.lock:
            self._crowd.catch_up()  # It leaves a platform from where that now is.
            rows = self._crowd.rows
            free = rows[:, CRUSHED] == 0
            rows[free, VELOCITY] += added[free]
            rows[free & (added @ self.up > 0) & (rows[:, VELOCITY] @ self.up > 0), GROUND] = -1

    def move(self, velocity: ArrayLike, seconds: float, jump: ArrayLike = 0.0) -> Floats:
        """Walk for a time, and return the new position.

        It keeps its level speed on ramps. A long time is walked in strides of half a radius.

        Args:
            seconds: the time that passes.
            velocity: the one wished for, in units a second. Its part along `up` is ignored.
            jump: an upward speed to leave the ground with. It does nothing in the air.
        """
        wishes, seconds = self._vectors(velocity, "velocity"), as_size(seconds, "seconds")
        jumps = self._each(as_sizes(jump, "jump"), "jump")
        if jumps.any():
            self.push((jumps.reshape(self._shape) * self.grounded)[..., None] * self.up)
        self._crowd.walk(wishes, seconds)
        return self.position

    def path_to(self, goal: ArrayLike) -> Path | None:
        """A path on foot from here to `goal`, or None. See `GroundPlanner`, of which the walker keeps one."""
        self._check_single("path_to")
        known = self._planner
        if known is None or (known.height, known.step, known.slope) != (self.height, self.step, self.slope):
            known = self._planner = GroundPlanner(
                self.tree, self.radius, self.height, step=self.step, slope=self.slope, up=self.up
            )
        return known.path(self.position, goal)

    def follow(self, path: Path, speed: float, seconds: float) -> bool:
        """Walk along a path for a time, from where the last call with it left off. True at its end.

        Args:
            path: as `path_to` gives it.
            speed: in units a second.
            seconds: the time that passes.
        """
        self._check_single("follow")
        if not isinstance(path, Path) or path.points.shape[1] != 3:
            raise InputError(f"a walker follows a Path in 3D, not {path!r}")
        speed, seconds = as_positive(speed, "speed"), as_size(seconds, "seconds")
        ahead = self._following[1] if self._following and self._following[0] is path else 0
        near = _REACHED * self.radius
        while ahead < len(path.points):
            way = path.points[ahead] - self.position
            rise = float(way @ self.up)
            distance = float(np.linalg.norm(way - rise * self.up))
            if distance <= near and (ahead + 1 < len(path.points) or abs(rise) < self.height / 2):
                ahead += 1
            elif seconds > 0:
                spent = min(seconds, distance / speed) if distance > near else seconds
                self._crowd.walk(way * (speed / distance) if distance > near else 0, spent)
                seconds -= spent
            else:
                break
        if seconds > 0:
            self._crowd.walk(0, seconds)
        self._following = path, ahead
        return ahead == len(path.points)

    def __copy__(self) -> Self:
        """It walks on by itself, in the same tree."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _crowd=self._crowd.copy_for(twin))
        return twin

    def _check_single(self, what: str) -> None:
        if self._shape:
            raise InputError(f"{what} is for one walker, not an array of them")

    def _vectors(self, values: ArrayLike, what: str) -> Floats:
        rows, shape = as_rows(values, what, 3)
        return self._each(rows.reshape(*shape, 3), what, (3,))

    def _each(self, values: Floats, what: str, own: tuple[int, ...] = ()) -> Floats:
        """A row for each walker."""
        try:
            return np.broadcast_to(values, (*self._shape, *own)).reshape(-1, *own)
        except ValueError:
            raise InputError(f"{what} must have shape {(*self._shape, *own)}, not {values.shape}") from None

    def _shaped(self, values: NDArray[Any]) -> Any:
        return frozen(values.reshape(self._shape).copy()) if self._shape else values.item()

    def __repr__(self) -> str:
        if self._shape:
            return f"<Walker: {len(self._crowd.rows):,}, of which {self.grounded.sum():,} on the ground>"
        place = ", ".join(f"{value:.6g}" for value in self.position)
        state = "crushed" if self.crushed else "on the ground" if self.grounded else "in the air"
        return f"<Walker: at ({place}), {state}>"
