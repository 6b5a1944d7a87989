"""How large a picture is on paper."""

from typing import NamedTuple

from planecut import limits
from planecut.base.lengths import Length as Length
from planecut.base.lengths import split_unit
from planecut.base.pens import as_length
from planecut.base.units import POINTS_PER


def check_size(size: tuple[int, int]) -> None:
    limits.check("MAX_PIXEL_SIDE", max(size), "pixels along a side", "an SVG or PDF may be larger")
    limits.check("MAX_PIXELS", size[0] * size[1], f"pixels ({size[0]:,} x {size[1]:,})")


def parse_length(length: Length, what: str) -> tuple[float, str]:
    """A length's positive number and its unit."""
    number, unit = split_unit(length, what) if isinstance(length, str) else (length, "px")
    return as_length(number, what), unit


class ModelSpace(NamedTuple):
    """The model's own coordinates in an orthographic picture of it, with y up."""

    scale: float
    """Its units in one of the picture's."""
    origin: tuple[float, float]
    """Of the picture's top left corner."""
    unit: str | None


class PageSize(NamedTuple):
    width: float
    height: float
    unit: str
    model: ModelSpace | None = None
    """For DXF, which then has the model at its true size. The page gives only the widths of lines."""

    @classmethod
    def fitting(
        cls, size: tuple[float, float], unit: str, width: Length | None = None, height: Length | None = None
    ) -> "PageSize":
        """The page for a picture that measures `size` in `unit`, unless a width or height is asked for."""
        if width is not None:
            across, unit = parse_length(width, "width")
            if height is None:
                return cls(across, across * size[1] / size[0], unit)
            down, other = parse_length(height, "height")
            return cls(across, down * POINTS_PER[other] / POINTS_PER[unit], unit)
        if height is not None:
            down, unit = parse_length(height, "height")
            return cls(down * size[0] / size[1], down, unit)
        return cls(*size, unit)

    @property
    def in_points(self) -> tuple[float, float]:
        return self.width * POINTS_PER[self.unit], self.height * POINTS_PER[self.unit]
