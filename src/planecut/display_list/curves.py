"""Paths of lines, elliptical arcs and cubic Bézier curves, and what stands in where a format lacks one."""

import cmath
import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Bools, Floats, Ints, as_number, as_points, as_positive, as_vector, steps_of
from planecut.errors import InputError
from planecut.geometry.paths import Paths

_QUARTER_ERROR = 2.8e-4  # Of a cubic along a quarter of the unit circle. It falls as the angle's sixth power.
_MOST_STEPS = 10_000  # To one curve: enough for any that fits in a picture.
_MEETING = 1e-12  # Of their coordinates: ends this close differ only by rounding.


class Arc(NamedTuple):
    """A circle or an ellipse, or part of one. Angles are in degrees, counter-clockwise on the page.

    Args:
        centre: its x and y.
        radius: along the first axis.
        start, sweep: from that axis, on the circle of which the ellipse is a squeezed copy. A negative sweep
            runs clockwise.
        ratio: the second axis over the first, from 0 to 1.
        angle: of the first axis.
    """

    centre: tuple[float, float]
    radius: float
    start: float = 0.0
    sweep: float = 360.0
    ratio: float = 1.0
    angle: float = 0.0

    def points(self, steps: int) -> Floats:
        """(steps + 1, 2): from its start to its end, in equal steps of the sweep."""
        return self._from_unit_circle(self._on_unit_circle(steps))

    def to_bezier(self, tolerance: float) -> "Bezier":
        """Cubic curves that stray from it by no more than `tolerance`."""
        quarters = abs(self.sweep) / 90 * max(1, (_QUARTER_ERROR * self.radius / tolerance) ** (1 / 6))
        steps = min(max(math.ceil(quarters), 1), _MOST_STEPS)
        handle = 4j / 3 * math.tan(math.radians(self.sweep) / steps / 4)
        around = np.outer(self._on_unit_circle(steps), [1 - handle, 1, 1 + handle])
        return Bezier(self._from_unit_circle(around.ravel()[1:-1]))

    def _on_unit_circle(self, steps: int) -> NDArray[np.complex128]:
        return np.exp(1j * np.radians(self.start + self.sweep / steps * np.arange(steps + 1)))

    def _from_unit_circle(self, points: NDArray[np.complex128]) -> Floats:
        axis = cmath.rect(self.radius, math.radians(self.angle))
        placed = ((points.real + 1j * self.ratio * points.imag) * axis).conj() + complex(*self.centre)
        return placed.view(np.float64).reshape(-1, 2)


class Bezier(NamedTuple):
    """Cubic Bézier curves, end to end.

    Attributes:
        points: (3n + 1, 2): the start, and then two control points and an end for each curve.
    """

    points: Floats


class Polyline(NamedTuple):
    """Straight lines, end to end.

    Attributes:
        points: (n, 2).
    """

    points: Floats


Segment = Polyline | Arc | Bezier


class Curves:
    """Paths that may be curved. Each is a list of segments, and a straight line bridges any gap in it.

    A segment is a `Polyline`, an `Arc` or a `Bezier`. Curves stay curves in files: arcs and Béziers in SVG,
    Béziers in PDF, and circles, arcs, ellipses and splines in DXF.

    Attributes:
        paths: the segments of each, bridges included.
    """

    def __init__(self, paths: Iterable[Iterable[Segment]]) -> None:
        self.paths = [tuple(_bridged(path)) for path in paths]
        if not all(self.paths):
            raise InputError("a path needs at least one segment")

    @classmethod
    def unchecked(cls, paths: list[tuple[Segment, ...]]) -> "Curves":
        """Of paths that are known to be sound, and to have no gaps."""
        curves = cls(())
        curves.paths = paths
        return curves

    def __len__(self) -> int:
        return len(self.paths)

    def take(self, numbers: NDArray[np.integer[Any]]) -> "Curves":
        return Curves.unchecked([self.paths[number] for number in numbers.tolist()])

    def are_loops(self) -> Bools:
        return np.array([_meet(ends_of(path[0])[0], ends_of(path[-1])[1]) for path in self.paths], bool)

    def flattened(self, tolerance: float) -> Paths:
        return Paths.of(
            np.concatenate([_flat(segment, tolerance)[place > 0 :] for place, segment in enumerate(path)])
            for path in self.paths
        )

    def transformed(self, scale: float, offset: Floats) -> "Curves":
        def moved(segment: Segment) -> Segment:
            if isinstance(segment, Arc):
                centre = tuple((np.multiply(segment.centre, scale) + offset).tolist())
                return segment._replace(centre=centre, radius=segment.radius * scale)
            return segment._replace(points=segment.points * scale + offset)

        return Curves.unchecked([tuple(map(moved, path)) for path in self.paths])


Shapes = Paths | Curves
"""What an item fills or strokes. Straight paths have their own flat arrays, since there can be millions."""


def flattened(shapes: Shapes, tolerance: float) -> Paths:
    """Polylines that stray from the paths by no more than `tolerance`."""
    return shapes if isinstance(shapes, Paths) else shapes.flattened(tolerance)


def transformed(shapes: Shapes, scale: float, offset: Floats) -> Shapes:
    """The paths scaled about the origin, and then moved."""
    if isinstance(shapes, Paths):
        return Paths(shapes.points * scale + offset, shapes.offsets)
    return shapes.transformed(scale, offset)


def ends_of(segment: Segment) -> Floats:
    return segment.points(1) if isinstance(segment, Arc) else segment.points[[0, -1]]


def _meet(first: Floats, second: Floats) -> bool:
    return math.dist(first, second) <= _MEETING * max(1, math.hypot(*first))


def _bridged(path: Iterable[Segment]) -> Iterator[Segment]:
    reached = None
    for segment in map(_checked, path):
        start, end = ends_of(segment)
        if reached is not None and not _meet(reached, start):
            yield Polyline(np.array([reached, start]))
        yield segment
        reached = end


def _checked(segment: Segment) -> Segment:
    if isinstance(segment, Arc):
        return Arc(
            tuple(as_vector(segment.centre, "an arc's centre", 2).tolist()),
            as_positive(segment.radius, "an arc's radius"),
            as_number(segment.start, "an arc's start"),
            as_number(segment.sweep, "an arc's sweep", -360, 360),
            as_number(segment.ratio, "an arc's ratio", 0, 1),
            as_number(segment.angle, "an arc's angle"),
        )
    if not isinstance(segment, Segment):
        raise InputError(f"a path is a list of Polyline, Arc and Bezier, not of {type(segment).__name__}")
    points = as_points(segment.points, "a segment's points", 2)
    if len(points) < 2 or (isinstance(segment, Bezier) and len(points) % 3 != 1):
        raise InputError(f"a Polyline has 2 points or more, and a Bezier 4, 7, 10..., not {len(points)}")
    return segment._replace(points=points)


def _flat(segment: Segment, tolerance: float) -> Floats:
    """A chord strays by at most an eighth of the second derivative, times the square of its step."""
    if isinstance(segment, Polyline):
        return segment.points
    if isinstance(segment, Arc):
        bend = segment.radius * math.radians(segment.sweep) ** 2
        return segment.points(int(steps_for(bend, tolerance)))
    controls = segment.points[np.arange(0, len(segment.points) - 1, 3)[:, None] + np.arange(4)]
    counts = steps_for(6 * np.linalg.norm(np.diff(controls, 2, axis=1), axis=2).max(axis=1), tolerance)
    owners, steps = steps_of(counts)
    points, along = controls[owners], ((steps + 1) / counts[owners])[:, None, None]
    for _ in range(3):  # De Casteljau.
        points = points[:, :-1] * (1 - along) + points[:, 1:] * along
    return np.concatenate([segment.points[:1], points[:, 0]])


def steps_for(bends: ArrayLike, tolerance: float) -> Ints:
    steps: Ints = np.ceil(np.sqrt(np.divide(bends, 8 * tolerance))).clip(1, _MOST_STEPS).astype(np.int64)
    return steps
