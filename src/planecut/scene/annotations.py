"""Labels, arrows, angle marks and dimensions: placed in space, but sized on paper."""

import copy
from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag, as_list, as_name, check_type
from planecut.base.arrays import (
    Floats,
    as_floats,
    as_number,
    as_points,
    as_positive,
    as_vector,
    frozen,
    normalized,
)
from planecut.base.colors import Color, as_color
from planecut.base.lengths import Length, as_distance, as_extent
from planecut.errors import InputError
from planecut.scene.attributes import Attributes
from planecut.scene.transforms import Transformable, as_matrix

_ARC_STEP = 3.0  # Degrees.


class Annotation(Transformable):
    """What is drawn over a picture. It hides nothing, casts no shadow, and no section cuts it.

    It is in `scene.annotations`, and not among the scene's objects or in its `bounds`. A fitted camera frames
    it, and transforms move it.
    """

    ATTRIBUTES: ClassVar[Attributes] = {}

    def __init__(
        self, vertices: Floats, text: str | None, color: Color | None, name: str | None, size: Length | None
    ) -> None:
        check_type("text", text, str | None, "text")
        self.vertices, self.text, self.name = frozen(vertices), text, as_name(name)
        self.color = None if color is None else as_color(color)
        self.size = None if size is None else as_extent(size, "size")

    @property
    def reach(self) -> Floats:
        """(n, 3): the points that a camera must frame."""
        return self.vertices

    def recolored(self, color: Color) -> Self:
        """A copy in another `color`."""
        painted = copy.copy(self)
        painted.color = as_color(color)
        return painted

    def resized(self, size: Length | None) -> Self:
        """With another size of font."""
        sized = copy.copy(self)
        sized.size = None if size is None else as_extent(size, "size")
        return sized

    def __repr__(self) -> str:
        return f"<{type(self).__name__}{'' if self.text is None else f': {self.text!r}'}>"


class Label(Annotation):
    """Upright text at a point in space.

    Args:
        xyz: the point.
        text: one line or several. What stands between dollar signs is TeX math. A dollar sign is plain after
            a backslash, without a partner, or where it would close before a digit, as in "$5 to $10".
        color: by default black, or white on a dark background.
        name: `Scene.select` keeps it with the part of this name.
        size: of the font: pixels, or a length such as "8pt". By default the picture's `font_size`.
        offset: right and up on the page, in the same units. The text then stands beyond that place.
            Without one it is centred on the point, or as near as its dot, the axes and other text allow.
        leader: whether a line runs from the text to the point.
        hide: whether the label is left out where an opaque face hides its point.
        radius: in the model's units, of a ball round the point in which no face hides it, such as its atom.
        background: the colour of a box behind the text.
    """

    def __init__(
        self,
        xyz: ArrayLike,
        text: str,
        color: Color | None = None,
        name: str | None = None,
        *,
        size: Length | None = None,
        offset: Sequence[Length] | None = None,
        leader: bool = False,
        hide: bool = False,
        radius: float = 0.0,
        background: Color | None = None,
    ) -> None:
        check_type("text", text, str, "text")
        super().__init__(as_vector(xyz, "xyz")[None], text, color, name, size)
        self.offset = None
        if offset is not None:
            self.offset = [as_distance(side, "offset") for side in as_list(offset, "offset", "two lengths")]
            if len(self.offset) != 2:
                raise InputError(f"offset must be two lengths, right and up, not {offset!r}")
        self.leader, self.hide = as_flag(leader, "leader"), as_flag(hide, "hide")
        self.radius = as_number(radius, "radius", 0)
        self.background = None if background is None else as_color(background)

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        moved.radius *= float(np.linalg.norm(as_matrix(matrix)[:3, :3], 2))
        return moved


class LineAnnotation(Annotation):
    """One with lines, which opaque faces hide."""

    def _take_pen(self, width: Length | None, head: Length | None, hidden: bool) -> None:
        self.width = None if width is None else as_extent(width, "width")
        self.head = None if head is None else as_extent(head, "head")
        self.hidden = as_flag(hidden, "hidden")


class Arrow(LineAnnotation):
    """A straight arrow, or many. The head keeps its size on paper however the arrow is turned.

    It shrinks only where the arrow is shorter than the head.

    Args:
        start, end: a point each, or (n, 3) points.
        color, name: as for `Label`.
        text: stands beyond the tip.
        width, head, size: of the shaft, the length of the head, and of the font: pixels, or such as "2mm".
        both: whether the start has a head too.
        hidden: whether what faces hide is drawn dashed.
    """

    def __init__(
        self,
        start: ArrayLike,
        end: ArrayLike,
        color: Color | None = None,
        name: str | None = None,
        *,
        text: str | None = None,
        width: Length | None = None,
        head: Length | None = None,
        size: Length | None = None,
        both: bool = False,
        hidden: bool = False,
    ) -> None:
        starts = as_points(np.atleast_2d(as_floats(start, "start")), "start")
        ends = as_points(np.atleast_2d(as_floats(end, "end")), "end")
        if len(starts) != len(ends) and 1 not in (len(starts), len(ends)):
            raise InputError(f"there are {len(starts):,} starts but {len(ends):,} ends")
        super().__init__(
            np.stack(np.broadcast_arrays(starts, ends), 1).reshape(-1, 3), text, color, name, size
        )
        self._take_pen(width, head, hidden)
        self.both = as_flag(both, "both")


class Angle(LineAnnotation):
    """The mark of the angle at `corner` between the directions to two points: an arc, or a square.

    Args:
        first, second: the two points.
        corner: where the legs meet.
        text: by default the angle in degrees, and none at a right angle.
        color, name: as for `Label`.
        radius: in the model's units. By default 0.3 of the shorter leg.
        width, size, hidden: as for `Arrow`.
    """

    def __init__(
        self,
        first: ArrayLike,
        corner: ArrayLike,
        second: ArrayLike,
        text: str | None = None,
        color: Color | None = None,
        name: str | None = None,
        *,
        radius: float | None = None,
        width: Length | None = None,
        size: Length | None = None,
        hidden: bool = False,
    ) -> None:
        centre = as_vector(corner, "corner")
        legs = np.array([as_vector(first, "first"), as_vector(second, "second")]) - centre
        if np.linalg.norm(np.cross(*normalized(legs))) < 1e-9:
            raise InputError("an angle needs three points that are not on one line")
        reach = 0.3 * np.linalg.norm(legs, axis=1).min() if radius is None else as_positive(radius, "radius")
        super().__init__(np.vstack([centre, centre + reach * normalized(legs)]), text, color, name, size)
        self._take_pen(width, None, hidden)

    @property
    def degrees(self) -> float:
        a, b = normalized(self.vertices[1:] - self.vertices[0])
        return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b)), a @ b)))

    @property
    def is_right(self) -> bool:
        return abs(self.degrees - 90) < 1e-4

    @property
    def reach(self) -> Floats:
        """The mark's polyline, with an odd number of points."""
        centre, legs = self.vertices[0], self.vertices[1:] - self.vertices[0]
        radius, (a, b) = np.linalg.norm(legs, axis=1).min(), normalized(legs)
        if self.is_right:
            return np.asarray(centre + radius * 0.5**0.5 * np.array([a, a + b, b]))
        turns = np.radians(np.linspace(0, self.degrees, 2 * int(self.degrees / _ARC_STEP / 2) + 3))[:, None]
        return np.asarray(centre + radius * (np.cos(turns) * a + np.sin(turns) * normalized(b - (a @ b) * a)))


class Dimension(LineAnnotation):
    """The distance between two points, as a line with two heads and its text.

    Args:
        start, end: the two points.
        text: by default the distance, with the scene's unit.
        color, name: as for `Label`.
        offset: a vector in the model's units that moves the line aside. Extension lines then lead to it.
        width, head, size, hidden: as for `Arrow`.
    """

    def __init__(
        self,
        start: ArrayLike,
        end: ArrayLike,
        text: str | None = None,
        color: Color | None = None,
        name: str | None = None,
        *,
        offset: ArrayLike = (0, 0, 0),
        width: Length | None = None,
        head: Length | None = None,
        size: Length | None = None,
        hidden: bool = False,
    ) -> None:
        ends = np.array([as_vector(start, "start"), as_vector(end, "end")])
        if (ends[0] == ends[1]).all():
            raise InputError("a dimension needs two different points")
        super().__init__(np.vstack([ends, ends + as_vector(offset, "offset")]), text, color, name, size)
        self._take_pen(width, head, hidden)

    @property
    def length(self) -> float:
        """The distance, in the model's units."""
        return float(np.linalg.norm(self.vertices[1] - self.vertices[0]))
