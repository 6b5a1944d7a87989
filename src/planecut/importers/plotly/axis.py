"""An axis of a scene: its type, its categories, and where its values lie on a straight scale.

That scale is the logarithm on a log axis, milliseconds since 1970 on one of dates, and a category's number.
"""

import datetime
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Floats
from planecut.importers.plotly.spec import Spec, as_float, as_numbers

_DATE = re.compile(
    r"\s*(\d{4})(?:-(\d\d?)(?:-(\d\d?)"
    r"(?:[ Tt](\d\d?)(?::(\d\d)(?::(\d\d(?:\.\d+)?))?)?(?:[Zz]|[+-]\d\d(?::?\d\d)?)?)?)?)?\s*"
)
_EPOCH = datetime.datetime(1970, 1, 1)
_SAMPLES = 1000  # That tell an axis's type.
_MARGIN = 1 / 32  # Of the data's extent, at each end of an automatic range.


class DataAxis:
    """Of a scene whose traces hold these `columns` for it."""

    def __init__(self, spec: Spec, columns: Sequence[NDArray[Any]], is_strict: bool) -> None:
        self.spec = spec
        self.type = spec.choice("type", "-", "linear", "log", "date", "category")
        if self.type == "-":
            is_strict = spec.text("autotypenumbers", "strict" if is_strict else "") == "strict"
            self.type = next((_type_of(column, is_strict) for column in columns if column.size), "linear")
        self.categories = self._categories_in(columns) if self.type == "category" else []

    def _categories_in(self, columns: Sequence[NDArray[Any]]) -> list[str]:
        """In the order in which they come, after any `categoryarray`. Plotly sorts none in a scene."""
        order = self.spec.text("categoryorder", "array")
        first = [self.spec.array("categoryarray")] if order == "array" else []
        names = dict.fromkeys(name_of(value) for column in (*first, *columns) for value in column.flat)
        return [name for name in names if name is not None]

    def linear(self, values: NDArray[Any]) -> Floats:
        """With NaN for a value that has no place."""
        if self.type == "category":
            numbers: dict[str | None, int] = {name: number for number, name in enumerate(self.categories)}
            positions = [numbers.get(name_of(value), as_float(value)) for value in values.flat]
            return np.array(positions, np.float64).reshape(values.shape)
        if self.type == "date" and values.dtype.kind == "M":
            return np.asarray((values - np.datetime64(0, "ms")) / np.timedelta64(1, "ms"), np.float64)
        if self.type == "date" and values.dtype.kind in "OU":
            return np.array([milliseconds_of(value) for value in values.flat]).reshape(values.shape)
        plain = as_numbers(values)
        return np.log10(np.where(plain > 0, plain, np.nan)) if self.type == "log" else plain

    def position_of(self, value: Any) -> float:
        """Of a value that is given as a range's ends are: on a log axis, that is the logarithm already."""
        if self.type == "log" or (self.type == "category" and not isinstance(value, str)):
            return as_float(value)
        return self._linear_of(value)

    def _linear_of(self, value: Any) -> float:
        is_single = isinstance(value, str) or not np.iterable(value)
        return float(self.linear(np.array([value], object))[0]) if is_single else np.nan

    def range_for(self, low: float, high: float) -> tuple[float, float]:
        """The places at its start and its end, given how far the data reach."""
        spec = self.spec
        given = [self.position_of(end) for end in spec.array("range").flat] or [np.nan, np.nan]
        if len(given) != 2:
            spec.refuse("range", "two values")
        mode = spec.get("autorange", bool(np.isnan(given).all()))
        if not isinstance(mode, str) and mode:
            given = [np.nan, np.nan]
        if spec.get("rangemode") == "tozero" and self.type == "linear":
            low, high = min(low, 0), max(high, 0)
        low, high = (low - (high - low) * _MARGIN, high + (high - low) * _MARGIN) if low <= high else (-1, 1)
        low, high = self._allowed(low, high, spec["autorangeoptions"])
        ends = (high, low) if "reversed" in str(mode) else (low, high)
        start, end = ends if mode == "reversed" else np.where(np.isnan(given), ends, given).tolist()
        reach = max(1, abs(start) * 1e-9)
        return (start, end) if abs(end - start) > 1e-14 * abs(start) else (start - reach, end + reach)

    def _allowed(self, low: float, high: float, options: Spec) -> tuple[float, float]:
        def position(key: str) -> float:
            return self._linear_of(options.get(key))

        included = (
            self.linear(options.array("include").ravel())
            if options.is_array("include")
            else [position("include")]
        )
        low, high = np.nanmin([low, *included]), np.nanmax([high, *included])
        ends = np.array([np.fmax(low, position("clipmin")), np.fmin(high, position("clipmax"))])
        fixed = [position("minallowed"), position("maxallowed")]
        low, high = np.where(np.isnan(fixed), ends, fixed).tolist()
        return low, high


def name_of(value: Any) -> str | None:
    """As JavaScript spells it."""
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, float | np.floating):
        return None if np.isnan(value) else f"{value:.15g}"
    return None if value is None else str(value)


def milliseconds_of(value: Any) -> float:
    """A time zone is ignored, as Plotly ignores it."""
    if isinstance(value, datetime.date | np.datetime64):
        value = str(value)
    if not isinstance(value, str):
        return as_float(value)
    if not (match := _DATE.fullmatch(value)):
        return np.nan
    year, month, day, hour, minute, second = match.groups()
    try:
        time = datetime.datetime(int(year), int(month or 1), int(day or 1), int(hour or 0), int(minute or 0))
    except ValueError:
        return np.nan
    return ((time - _EPOCH).total_seconds() + float(second or 0)) * 1000


def time_at(milliseconds: float) -> datetime.datetime:
    first, last = (
        (end - _EPOCH).total_seconds() * 1000
        for end in (datetime.datetime.min, datetime.datetime(9999, 12, 31))
    )
    return _EPOCH + datetime.timedelta(milliseconds=round(min(max(milliseconds, first), last), 1))


def _type_of(column: NDArray[Any], is_strict: bool) -> str:
    """By the most of its distinct values. If strict, text that spells a number is still text."""
    if column.dtype.kind in "iufM":
        return "date" if column.dtype.kind == "M" else "linear"
    sample = {name_of(value): value for value in column.ravel()[:: column.size // _SAMPLES + 1]}
    values = [value for name, value in sample.items() if name]
    are_words = [isinstance(value, str | bool | np.bool_) for value in values]
    are_numbers = [not np.isnan(as_float(value)) for value in values]
    dates = sum(not np.isnan(milliseconds_of(str(value))) for value in values)
    if dates > 2 * sum(are_numbers):
        return "date"
    pairs = zip(are_words, are_numbers, strict=True)
    words = sum(is_word and (is_strict or not is_number) for is_word, is_number in pairs)
    return "category" if words > 2 * (len(values) - words) else "linear"
