"""The options of `render` that concern lines."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import partial
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from planecut.base.arguments import Check, as_flag, check_type, convert_fields
from planecut.base.arrays import as_direction, as_number, as_positive, as_whole
from planecut.display_list.page import as_length
from planecut.errors import InputError, check_choice

if TYPE_CHECKING:
    from planecut.options.pens import PenLike
    from planecut.scene.plane import Plane

CREASE = 30.0
FILLED_STYLES = ("shaded", "unlit")
LAYERINGS = ("kind", "part")
_CHECKS: dict[str, Check] = {
    "outline": as_flag,
    "hidden": as_flag,
    "crease": partial(as_number, least=0, most=180),
    "slices": partial(as_whole, least=0, most=100_000),
    "hatch_spacing": as_positive,
    "line_width": as_length,
}


@dataclass(frozen=True, kw_only=True)
class LineSettings:
    """None leaves a choice to the style. Lengths are in the picture's units.

    Args:
        crease: the least angle between two faces at which their edge is drawn. 0 draws every edge.
        outline: whether a shaded or unlit picture gets its edges drawn over it.
        hidden: whether hidden edges are drawn.
        section: a `Plane`, or an axis such as "x" or "x=12.5".
        slices: how many contours to draw, evenly spaced along `slice_axis`: by default the scene's up.
        line_width: of a crease. The other default pens follow it.
        pens: by the name of a kind of line, a `Pen` or a colour; or None to leave that kind out.
        layers: whether a layer holds one "kind" of line, or one "part".
    """

    crease: float | None = None
    outline: bool = False
    hidden: bool | None = None
    section: "Plane | str | None" = None
    slices: int | None = None
    slice_axis: ArrayLike | None = None
    hatch_spacing: float | None = None
    line_width: float | None = None
    pens: "Mapping[str, PenLike] | None" = None
    layers: str | None = None

    def __post_init__(self) -> None:
        convert_fields(self, _CHECKS)
        if self.slice_axis is not None:
            as_direction(self.slice_axis, "slice_axis")
        if self.layers is not None:
            check_choice("layers", self.layers, LAYERINGS)
        if self.pens is not None:
            from planecut.options.pens import pens_for

            check_type("pens", self.pens, Mapping, "a dict from kinds of line to pens")
            pens_for(self)
        if self.section is not None:
            from planecut.scene.plane import check_section

            check_section(self.section)

    def check_use(self, style: str) -> None:
        """Refuse an option that would change nothing in this style."""
        if self.crease is not None and style in FILLED_STYLES and not self.outline:
            raise InputError(f"crease needs outline, or a style that draws edges: {style} draws none")
        if self.slice_axis is not None and not self.slices:
            raise InputError("slice_axis needs slices")
        if self.hatch_spacing is not None and style != "hatched" and self.section is None:
            raise InputError("hatch_spacing needs a section, or the style hatched")

    @property
    def is_plain(self) -> bool:
        """Whether nothing here changes a shaded picture."""
        return all(getattr(self, field.name) is field.default for field in fields(self))
