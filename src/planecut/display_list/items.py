"""The items of a vector picture, and the list that holds them in the order that they are painted."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_list
from planecut.base.arrays import Floats, Indices, Ints, as_vector, runs_of
from planecut.base.colors import INK_COLOR, Color, as_color, colors_for, to_bytes
from planecut.base.pens import Pen as Pen
from planecut.base.units import POINTS_PER
from planecut.display_list.curves import Shapes, transformed
from planecut.display_list.paints import Paint, SolidPaint, lowest
from planecut.errors import InputError, check_choice


class Fills(NamedTuple):
    """Regions that may abut but do not overlap. Writers merge those of one colour and close the seams.

    Attributes:
        rings: `Paths` or `Curves`: clockwise on the page around a region, and counter-clockwise around a
            hole.
        paint: a `SolidPaint`, `LevelPaint`, `GradientPaint`, `ImagePaint`, or a `BlendedPaint` of two.
        parts: each ring's place in `names`.
        names: of the parts, which are groups or layers in a file.
        tolerances: for polygons that stand for round shapes, how far the curves that writers fit may stray
            from each ring. Neighbours then share each curve.
    """

    rings: Shapes
    paint: Paint
    parts: Indices
    names: tuple[str, ...]
    tolerances: Floats | None = None

    @property
    def name(self) -> str:
        """Empty, since each of its parts has its own."""
        return ""

    def silhouette(self) -> "Fills":
        """The same regions in black, with their opacities."""
        colors = self.paint.colors * [0, 0, 0, 1]
        return Fills(self.rings, SolidPaint(colors), np.zeros(len(colors), np.int32), ("",), self.tolerances)

    def take(self, rings: Ints) -> "Fills":
        tolerances = None if self.tolerances is None else self.tolerances[rings]
        return Fills(
            self.rings.take(rings), self.paint.take(rings), self.parts[rings], self.names, tolerances
        )

    def by_part(self) -> dict[str, "Fills"]:
        """The regions of each part that has any, by its name."""
        order = np.argsort(self.parts, kind="stable")
        groups = (order[start:end] for start, end in runs_of(self.parts[order]))
        return {self.names[self.parts[own[0]]]: self.take(own) for own in groups}


class Strokes(NamedTuple):
    """Paths, painted at full width with round ends. One that returns to its start is closed.

    Attributes:
        lines: `Paths` or `Curves`.
        pen: their colour, width and dashes.
        name: of their layer in a file.
    """

    lines: Shapes
    pen: Pen
    name: str


class Markers(NamedTuple):
    """Round dots, painted in order.

    Attributes:
        centres: (n, 2).
        colors: (n, 4) RGBA.
        diameter: of every dot.
        name: of their layer in a file.
    """

    centres: Floats
    colors: Floats
    diameter: float
    name: str


class Polygons(NamedTuple):
    """Regions of one ring each that may overlap. They are painted in order, and never merged.

    Attributes:
        rings: `Paths` or `Curves`.
        colors: (n, 4) RGBA.
        name: of their layer in a file.
        abut: whether they may share sides, so that opaque ones need a hairline against seams.
    """

    rings: Shapes
    colors: Floats
    name: str
    abut: bool = True


class Measure(NamedTuple):
    """What the figure of a dimension stands for."""

    points: Floats
    """The two ends of a diameter; or two measured points, and a third on the dimension line."""
    value: float
    is_ordinate: bool = False
    """Whether its points are instead the origin, the feature and the end of its line. It has no arrows."""
    is_radius: bool = False
    """Whether its points are instead one on an arc, and the centre."""


class Text(NamedTuple):
    """One line of text.

    Args:
        position: a point on the baseline.
        size: the font's, in the picture's units. Capitals are about 0.72 of it tall.
        name: of its layer in a file.
        anchor: where `position` is along the line: 0 at the left, 0.5 in the middle, 1 at the right.
        angle: counter-clockwise, in degrees.
        color: of the letters.
        font: an installed font's name, or a font file. By default Liberation Sans, which comes with planecut.
        is_math: whether the text is TeX between two dollar signs.
        measure: makes it a dimension in DXF, with the `Strokes` and `Polygons` just before it as its lines
            and arrows.
        smallest: the share of `size` below which no index in math shrinks.
    """

    text: str
    position: tuple[float, float]
    size: float
    name: str
    anchor: float = 0.0
    angle: float = 0.0
    color: Color = INK_COLOR
    font: str | None = None
    is_math: bool = False
    measure: Measure | None = None
    smallest: float = 0.0


Item = Fills | Strokes | Markers | Polygons | Text


def axes_of(text: Text) -> Floats:
    """(2, 2): the unit vectors on the page along its baseline, and up from that."""
    cosine, sine = math.cos(math.radians(text.angle)), math.sin(math.radians(text.angle))
    return np.array([(cosine, -sine), (-sine, -cosine)])


def unknown_item(item: object) -> InputError:
    return InputError(f"a drawing holds fills, strokes, markers and text, not {type(item).__name__}")


def placed(item: Item, scale: float, offset: ArrayLike) -> Item:
    """The item scaled about the origin, and then moved. Pens, dots and letters keep their size."""
    shift = np.asarray(offset, np.float64)
    if isinstance(item, Strokes):
        return item._replace(lines=transformed(item.lines, scale, shift))
    if isinstance(item, Markers):
        return item._replace(centres=np.multiply(item.centres, scale) + shift)
    if isinstance(item, Text):
        if item.measure:
            item = item._replace(measure=item.measure._replace(points=item.measure.points * scale + shift))
        return item._replace(position=tuple((np.multiply(item.position, scale) + shift).tolist()))
    if isinstance(item, Fills):
        tolerances = None if item.tolerances is None else item.tolerances * abs(scale)
        item = item._replace(paint=item.paint.transformed(scale, shift), tolerances=tolerances)
    return item._replace(rings=transformed(item.rings, scale, shift))


def inked(item: Item, factor: float) -> Item:
    """With its pen, dots or letters so many times as large."""
    if isinstance(item, Strokes):
        pen = item.pen
        return item._replace(
            pen=Pen(pen.color, pen.width * factor, tuple(dash * factor for dash in pen.dashes))
        )
    if isinstance(item, Markers):
        return item._replace(diameter=item.diameter * factor)
    return item._replace(size=item.size * factor) if isinstance(item, Text) else item


class DisplayList:
    """What a writer takes: items on a background, with the origin at the top left and y down."""

    def __init__(
        self,
        size: tuple[float, float],
        items: Iterable[Item] = (),
        *,
        background: Color | None = None,
        unit: str = "px",
    ) -> None:
        if not (as_vector(size, "a drawing's size", 2) > 0).all():
            raise InputError(f"a drawing's size must be positive, not {size!r}")
        check_choice("unit", unit, tuple(POINTS_PER))
        self.size = size
        self.items: list[Item] = as_list(items, "items", "fills, strokes, markers and text")
        for item in self.items:
            if not isinstance(item, Item):
                raise unknown_item(item)
        self.background = None if background is None else as_color(background)
        self.unit = unit

    @property
    def pixel(self) -> float:
        """The size of a CSS pixel in the picture's units."""
        return POINTS_PER["px"] / POINTS_PER[self.unit]


def is_translucent(item: Item) -> bool:
    """Whether any of it lets through what lies under it."""
    if isinstance(item, Strokes | Text):
        return bool(as_color(item.pen.color if isinstance(item, Strokes) else item.color)[3] < 1)
    colors = lowest(item.paint).colors if isinstance(item, Fills) else item.colors
    count = len(item.centres if isinstance(item, Markers) else item.rings)
    return bool((to_bytes(colors_for(colors, count, "rings")[:, 3]) < 255).any())


def is_opaque(drawing: DisplayList) -> bool:
    """Whether it needs no transparency. A clear background is none at all."""
    is_tinted = drawing.background is not None and 0 < drawing.background[3] < 1
    return not is_tinted and not any(map(is_translucent, drawing.items))
