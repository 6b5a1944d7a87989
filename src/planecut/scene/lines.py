"""Lines and points in space. Faces hide them; they hide nothing, and win over a face that they lie on."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag, as_list, as_name, is_list
from planecut.base.arrays import (
    Floats,
    Ints,
    as_floats,
    as_offsets,
    as_points,
    frozen,
    has_mask,
    joined,
    offsets_of,
    segments_along,
    split_runs,
)
from planecut.base.colors import INK_COLOR, Colors, colors_for, run_means
from planecut.base.lengths import Length, as_extent
from planecut.base.pens import Pen, PenLike, as_pen, hidden_pen
from planecut.errors import InputError, check_choice
from planecut.geometry.clipping import clip_segments, points_along
from planecut.geometry.projection import CameraLike, clipped_to_pixels, frustum_heights, homogeneous
from planecut.geometry.symbols import SYMBOLS
from planecut.scene.attributes import Attribute, Attributes, Selection
from planecut.scene.color_scale import ColorScale, ScaleOptions
from planecut.scene.fields import FIELD_ATTRIBUTES, FieldCarrier, Fields, ScalarField, run_colors
from planecut.scene.masks import masked_rows, unbroken_runs, unmasked

USUAL_LINE_WIDTH, _USUAL_SIZE = 1.5, 4.0
_USUAL_OUTLINE = Pen(width=0.75)


class Lines(FieldCarrier):
    """Polylines.

    Args:
        polylines: a list of (k, 3) arrays, or one such array. A masked point breaks its polyline.
        colors: one colour, or one for each polyline.
        name: the part that they belong to.
        width: of the stroke: in pixels, or in millimetres in a plot or on a sheet. By default 1.5 pixels,
            or that of the pen. A length such as "0.5pt" holds on paper.
        dashes: lengths on and off in turn, in the unit of `width`.
        hidden: whether the stretches behind faces are drawn in the line's own colour: thinner, and dashed, or
            dotted if it has dashes. By default the picture's style decides, and they get the pen of hidden
            edges.
        offsets: if given, `polylines` is (n, 3), and line i is `polylines[offsets[i]:offsets[i + 1]]`.
        vertex_colors: one colour for each point, which are blended along the lines.
        scalars, line_scalars: in place of colours, a value for each point or for each polyline.
            Those of points, and their colours, are given end to end or in a list for each polyline.
        fields, line_fields: more such arrays, by name, for `colored_by` to choose from.
        mapping: `cmap`, `clim`, `levels` and the other arguments of `ColorScale`.
    """

    ELEMENTS = "polylines"
    ATTRIBUTES: ClassVar[Attributes] = {
        **FIELD_ATTRIBUTES,
        "vertices": Attribute("vertex"),
        "vertex_colors": Attribute("vertex"),
        "colors": Attribute("element"),
        "travel": Attribute("vertex"),
    }
    vertex_colors: Floats | None = None
    travel: Floats | None = None
    """For pieces that were cut for one view: how many pixels along its whole line each point lies."""

    def __init__(
        self,
        polylines: Iterable[ArrayLike],
        colors: Colors | None = None,
        name: str | None = None,
        *,
        width: Length | None = None,
        dashes: ArrayLike = (),
        hidden: bool | None = None,
        offsets: ArrayLike | None = None,
        vertex_colors: Colors | None = None,
        scalars: ArrayLike | Sequence[ArrayLike] | None = None,
        line_scalars: ArrayLike | None = None,
        fields: Fields | None = None,
        line_fields: Fields | None = None,
        **mapping: Unpack[ScaleOptions],
    ) -> None:
        flat, bounds = _flatten(polylines) if offsets is None else (polylines, as_offsets(offsets))
        known, missing = unmasked(flat)
        self.vertices = as_points(known, "polylines")
        if bounds[-1] != len(self.vertices):
            raise InputError(f"offsets must run from 0 to the number of points, {len(self.vertices)}")
        if (short := np.diff(bounds) < 2).any():
            number = int(np.argmax(short))
            raise InputError(f"polylines[{number}] has {np.diff(bounds)[number]} points, but needs 2 or more")
        self.offsets = frozen(bounds)
        self.colors = colors_for(INK_COLOR if colors is None else colors, len(bounds) - 1, "polylines")
        if vertex_colors is not None and colors is None:
            self.vertex_colors = colors_for(_end_to_end(vertex_colors, bounds), len(self.vertices), "points")
            self.colors = frozen(run_means(self.vertex_colors, bounds))
        self._take_fields(fields, line_fields)
        self._take_scalars(_end_to_end(scalars, bounds), line_scalars, mapping, colors, vertex_colors)
        if missing is not None:
            kept, bounds, sources = unbroken_runs(missing, bounds)
            self.offsets = frozen(bounds)
            self._resample(vertex=kept, element=sources)
        self._fit_field()
        self.name = as_name(name)
        self.dashes = Pen(dashes=dashes).dashes
        self.hidden = None if hidden is None else as_flag(hidden, "hidden")
        self.has_width = width is not None
        self.width = USUAL_LINE_WIDTH if width is None else as_extent(width, "width")

    @property
    def element_count(self) -> int:
        return len(self.offsets) - 1

    def _paint_field(self, field: ScalarField, scale: ColorScale) -> None:
        self.vertex_colors = None
        if self.scalars is None:
            self.colors = frozen(scale(field.values))
        else:
            self.colors = run_colors(scale, self.scalars, self.offsets)

    @property
    def polylines(self) -> list[Floats]:
        """A (k, 3) array for each polyline."""
        return split_runs(self.vertices, self.offsets)

    def recolored(self, colors: Colors) -> Self:
        """A copy in other `colors`: one, or one for each polyline."""
        painted = copy.copy(self)
        painted.colors = colors_for(colors, len(self.colors), "polylines")
        painted.vertex_colors = None
        painted._drop_field()
        return painted

    def as_hidden(self) -> Self:
        """A copy that looks as its hidden stretches do."""
        styled = copy.copy(self)
        _, styled.width, styled.dashes = hidden_pen(Pen(width=self.width, dashes=self.dashes))
        return styled

    def with_travel(self, camera: CameraLike) -> Self:
        """A copy whose pieces will keep their places in the pattern of its dashes."""
        segments, polylines = segments_of([self])
        ends = homogeneous(camera, segments)
        inside = clip_segments(frustum_heights(camera, ends))
        pixels = clipped_to_pixels(camera, points_along(ends, inside))
        lengths = np.hypot(*(pixels[:, 1] - pixels[:, 0]).T) * (inside[:, 0] < inside[:, 1])
        steps = np.zeros(len(self.vertices))
        steps[np.arange(len(lengths)) + polylines + 1] = lengths
        reached, measured = np.cumsum(steps), copy.copy(self)
        measured.travel = reached - reached[self.offsets[:-1]].repeat(np.diff(self.offsets))
        return measured

    def pieces(self, vertices: Selection, offsets: Ints, polylines: Selection) -> Self:
        """Polylines through points that are taken from these, and the one that each is a stretch of."""
        cut = copy.copy(self)
        cut.offsets = frozen(offsets)
        cut._resample(vertex=vertices, element=polylines)
        return cut

    def __repr__(self) -> str:
        return f"<Lines: {len(self.offsets) - 1:,} polylines>"


def segments_of(given: Sequence[Lines]) -> tuple[Floats, Ints]:
    """(n, 2, 3): the straight pieces of all polylines, and the number of each one's polyline."""
    vertices = joined((lines.vertices for lines in given), np.empty((0, 3)))
    sizes = joined((np.diff(lines.offsets) for lines in given), np.empty(0, np.int64))
    return segments_along(vertices, offsets_of(sizes))


def _end_to_end(values: Any, offsets: Ints) -> Any:
    """What is given polyline by polyline, as one list. Anything else stays as it is."""
    is_listed = isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim > 0)
    if not is_listed or len(values) != len(offsets) - 1 or not len(values):
        return values
    sizes = [len(row) if hasattr(row, "__len__") and not isinstance(row, str) else -1 for row in values]
    if sizes != np.diff(offsets).tolist():
        return values
    if all(isinstance(row, np.ndarray) for row in values) and not has_mask(values):
        return np.concatenate(values)
    return [value for row in values for value in row]


def _flatten(polylines: Any) -> tuple[Any, Ints]:
    """All points end to end, with any mask that they have, and the offsets."""
    if hasattr(polylines, "__array__") and (array := np.asanyarray(polylines)).size:
        if array.ndim == 3:
            count, size, width = array.shape
            return array.reshape(count * size, width), np.arange(count + 1) * size
        if array.ndim == 2:
            return array, offsets_of([len(array)])
    given = as_list(polylines, "polylines", "(k, 3) arrays")
    if given and np.iterable(given[0]) and np.isscalar(next(iter(given[0]), None)):
        given = [given]
    checked, gaps = [], []
    for number, line in enumerate(given):
        known, missing = unmasked(line)
        checked.append(as_points(known, f"polylines[{number}]"))
        gaps.append(np.zeros(len(checked[-1]), bool) if missing is None else missing)
    flat = masked_rows(joined(checked, np.empty((0, 3))), joined(gaps, np.empty(0, bool)))
    return flat, offsets_of([len(line) for line in checked])


class Points(FieldCarrier):
    """Dots, each drawn whole when its centre is visible.

    Args:
        xyz: (n, 3) positions. Masked ones are left out.
        colors: one colour, or one for each point.
        name: the part that they belong to.
        size: a dot's diameter, in the units of a line's width. By default 4 pixels, or 8/3 of the pen.
            Or a number for each.
        symbol: "circle", "square" or "diamond", each also with "-open"; or "cross" or "x".
        outline: the pen of a line round each: a colour, a `Pen`, or text such as "white:0.5".
        scalars: in place of colours, a value for each point.
        fields: more such arrays, by name, for `colored_by` to choose from.
        mapping: `cmap`, `clim`, `levels` and the other arguments of `ColorScale`.
    """

    ELEMENTS = "points"
    ATTRIBUTES: ClassVar[Attributes] = {
        **FIELD_ATTRIBUTES,
        "vertices": Attribute("vertex"),
        "colors": Attribute("element"),
        "scales": Attribute("element"),
    }
    scales: Floats | None = None
    """Each dot's share of `size`, if they differ."""

    def __init__(
        self,
        xyz: ArrayLike,
        colors: Colors | None = None,
        name: str | None = None,
        *,
        size: Length | ArrayLike | None = None,
        symbol: str = "circle",
        outline: PenLike = None,
        scalars: ArrayLike | None = None,
        fields: Fields | None = None,
        **mapping: Unpack[ScaleOptions],
    ) -> None:
        known, missing = unmasked(xyz)
        self.vertices = as_points(known, "xyz")
        self.colors = colors_for(INK_COLOR if colors is None else colors, len(self.vertices), "points")
        check_choice("symbol", symbol, SYMBOLS)
        self.symbol, self.outline = symbol, None if outline is None else as_pen(outline, _USUAL_OUTLINE)
        self._take_size(size)
        self._take_fields(fields, None)
        self._take_scalars(scalars, None, mapping, colors)
        if missing is not None:
            self._resample(vertex=~missing, element=~missing)
        self._fit_field()
        self.name = as_name(name)

    def _take_size(self, size: Any) -> None:
        if is_list(size) or np.ndim(size):
            sizes = as_floats(size, "size")
            if sizes.shape != (len(self.vertices),) or not (np.isfinite(sizes) & (sizes > 0)).all():
                raise InputError(f"size must be one length, or {len(self.vertices):,} positive numbers")
            size = float(sizes.max()) if len(sizes) else _USUAL_SIZE
            self.scales = frozen(sizes / size)
        self.has_size = size is not None
        self.size = _USUAL_SIZE if size is None else as_extent(size, "size")

    @property
    def relative_sizes(self) -> Floats:
        """Each dot's share of `size`."""
        return np.ones(len(self.vertices)) if self.scales is None else self.scales

    @property
    def is_plain(self) -> bool:
        """Whether the dots are bare discs."""
        return self.symbol == "circle" and self.outline is None

    @property
    def element_count(self) -> int:
        return len(self.vertices)

    def _paint_field(self, field: ScalarField, scale: ColorScale) -> None:
        self.colors = frozen(scale(field.values))

    def recolored(self, colors: Colors) -> Self:
        """A copy in other `colors`: one, or one for each point."""
        painted = copy.copy(self)
        painted.colors = colors_for(colors, len(self.colors), "points")
        painted._drop_field()
        return painted

    def take(self, chosen: Selection) -> Self:
        taken = copy.copy(self)
        taken._resample(vertex=chosen, element=chosen)
        return taken

    def __repr__(self) -> str:
        return f"<Points: {len(self.vertices):,}>"
