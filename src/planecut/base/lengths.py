"""Widths and font sizes that know whether they follow the picture or the paper."""

import re
from typing import Any, NamedTuple

from planecut import limits
from planecut.base.arrays import as_number, as_positive
from planecut.base.units import POINTS_PER
from planecut.errors import InputError

Length = str | float
"""A number with a unit, such as "90mm". A plain number is in pixels."""

THINNEST_LINE = 0.5
"""In points: what journals accept."""


class PaperLength(float):
    """A length that was given in a unit of paper. Its value is in CSS pixels."""


class UsualWidth(float):
    """A width that nobody asked for, which may grow so that it prints."""


def split_unit(text: str, what: str) -> tuple[float, str]:
    """The number and the unit of a length such as "0.5pt"."""
    number = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?"
    match = re.fullmatch(rf"\s*({number})\s*({'|'.join(POINTS_PER)})?\s*", text.lower())
    if not match:
        raise InputError(f"{what} must be a number in {', '.join(POINTS_PER)}, such as '90mm', not {text!r}")
    return float(match[1]), match[2] or "px"


def as_distance(value: Any, what: str) -> float:
    """A length of either sign, which is a `PaperLength` if it has a unit of paper."""
    if isinstance(value, str):
        number, unit = split_unit(value, what)
        value = number if unit == "px" else PaperLength(number * POINTS_PER[unit] / POINTS_PER["px"])
    plain = as_number(value, what)
    return value if isinstance(value, PaperLength | UsualWidth) else plain


def as_extent(value: Any, what: str) -> float:
    """The same, but positive."""
    value = as_distance(value, what) if isinstance(value, str) else value
    if as_positive(value, what) > limits.MAX_COORDINATE:
        raise InputError(f"{what} must be at most {limits.MAX_COORDINATE:g}, not {value!r}")
    return as_distance(value, what)


class PaperScale(NamedTuple):
    """How a picture's units relate to the paper."""

    pixel: float = 1.0
    """The picture's units in one CSS pixel of the paper."""
    is_printed: bool = False
    """Whether a size on paper was asked for, so that defaults must be large enough to print."""

    @property
    def point(self) -> float:
        return self.pixel / POINTS_PER["px"]

    @property
    def thinnest(self) -> float:
        """The least width of a default line. A little over, since files round it."""
        return 1.005 * THINNEST_LINE * self.point if self.is_printed else 0.0

    @property
    def line_width(self) -> float:
        """The default width of a crease, which other defaults follow."""
        return max(1.0, self.thinnest)

    def of(self, length: float) -> float:
        """A length in the picture's units."""
        if isinstance(length, PaperLength):
            return length * self.pixel
        return max(float(length), self.thinnest) if isinstance(length, UsualWidth) else length
