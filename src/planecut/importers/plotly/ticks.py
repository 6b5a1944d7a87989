"""Where Plotly puts the ticks of an axis or a colour bar, and what it writes at them."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.importers.plotly import formats
from planecut.importers.plotly.axis import DataAxis, name_of, time_at
from planecut.importers.plotly.omissions import check_unused
from planecut.importers.plotly.spec import Spec, as_float
from planecut.importers.plotly.text import text_of

_SECOND, _MINUTE, _HOUR, _DAY = 1e3, 6e4, 3.6e6, 8.64e7
_MONTH, _YEAR = 30.4375 * _DAY, 365.25 * _DAY
_MILLENNIUM = 10957 * _DAY  # The first of January 2000, a Saturday.
_TIME_STEPS = (
    (_DAY, (1, 2, 3, 7, 14)),
    (_HOUR, (1, 2, 3, 6, 12)),
    (_MINUTE, (1, 2, 5, 10, 15, 30)),
    (_SECOND, (1, 2, 5, 10, 15, 30)),
)
_MOST_TICKS = 1000
_SLACK = 1e-4  # Of the range: a tick that far outside it still shows.


class TickStep(NamedTuple):
    """From tick to tick, as `dtick` says it."""

    size: float
    kind: str = ""
    """"M" for months. On a log axis, "L" for even values, or "D" for digits: all (1), or 1, 2, 5 (2)."""
    origin: float = 0.0


class Ticks(NamedTuple):
    positions: Floats
    labels: list[str]


def tick_count(length: float, is_upright: bool) -> float:
    """For a flat axis of so many pixels."""
    return min(max(length / (40 if is_upright else 80), 4), 9) + 1


def ticks_of(axis: DataAxis, ends: tuple[float, float], count: float) -> Ticks:
    """No more than about so many, unless the axis states its own."""
    spec, (low, high) = axis.spec, sorted(ends)
    check_unused(spec, tickformatstops=None, ticklabelstep=1)
    step = _rounded(axis.type, low, high, (high - low) / (int(spec.number("nticks", 0, 0)) or count))
    mode = spec.text("tickmode", "array" if spec.has("tickvals") else "linear" if spec.has("dtick") else "")
    slack = (high - low) * _SLACK
    if mode == "array":
        positions = axis.linear(spec.array("tickvals").ravel())
        texts = spec.each("ticktext", None, len(positions))
        kept = np.flatnonzero((low - slack <= positions) & (positions <= high + slack))
        positions, usual = positions[kept], _labels(axis, positions[kept], None, max(-low, high))
        labels = [
            own if text is None else name_of(text) or "" for text, own in zip(texts[kept], usual, strict=True)
        ]
    else:
        step = _stated(axis) if mode == "linear" else step
        positions = _positions(step, low - slack, high + slack, spec)
        if axis.type == "category":
            positions = positions[(positions > -0.5) & (positions < len(axis.categories) - 0.5)]
        labels = _labels(axis, positions, step, max(-low, high))
    aliases = spec["labelalias"].as_dict()
    labels = [str(aliases.get(label, label)) for label in labels]
    if not spec.flag("showticklabels", True):
        labels = [""] * len(positions)
    return Ticks(positions, [text_of(label) for label in labels])


def _next_of(rough: float, unit: float, factors: Sequence[float]) -> float:
    return unit * next((factor for factor in factors if factor > rough / unit), factors[-1])


def _decimal(rough: float) -> float:
    return _next_of(rough, 10.0 ** math.floor(math.log10(rough)), (2, 5, 10))


def _rounded(kind: str, low: float, high: float, rough: float) -> TickStep:
    """The next round step above a rough one."""
    if kind == "category":
        return TickStep(math.ceil(max(rough, 1)))
    if kind == "log" and rough > 0.7:
        return TickStep(math.ceil(rough))
    if kind == "log" and high - low < 1:
        return TickStep(_decimal((10**high - 10**low) * rough / (1.5 * (high - low))), "L")
    if kind == "log":
        return TickStep(2 if rough > 0.3 else 1, "D")
    if kind != "date":
        return TickStep(_decimal(rough))
    if 2 * rough > _YEAR:
        return TickStep(12 * max(_decimal(rough / _YEAR), 1), "M", _MILLENNIUM)
    if 2 * rough > _MONTH:
        return TickStep(_next_of(rough / _MONTH, 1, (1, 2, 3, 6)), "M", _MILLENNIUM)
    for unit, factors in _TIME_STEPS:
        if 2 * rough > unit:
            return TickStep(_next_of(rough, unit, factors), "", _MILLENNIUM + _DAY * (unit == _DAY))
    return TickStep(_decimal(rough), "", _MILLENNIUM)


def _stated(axis: DataAxis) -> TickStep:
    spec, kinds = axis.spec, {"date": "M", "log": "LD"}.get(axis.type, "")
    kind, size = re.findall(r"^([A-Z]?)(.*)", spec.text("dtick", str(_DAY if axis.type == "date" else 1)))[0]
    if kind not in kinds or not as_float(size) > 0 or (kind == "M" and float(size) % 1):
        spec.refuse("dtick", f"a positive step of a {axis.type} axis")
    origin = axis.position_of(spec.get("tick0"))
    if np.isnan(origin):
        origin = _MILLENNIUM + _DAY * (float(size) % (7 * _DAY) == 0) if axis.type == "date" else 0
    return TickStep(float(size), kind, origin)


def _positions(step: TickStep, low: float, high: float, spec: Spec) -> Floats:
    def multiples(origin: float, size: float, first: float, last: float) -> Floats:
        if not (last - first) / size <= _MOST_TICKS:
            spec.refuse(
                "dtick" if spec.has("dtick") else "nticks", f"such that at most {_MOST_TICKS:,} ticks show"
            )
        start = math.ceil((first - origin) / size)
        return origin + (float(start) + np.arange(math.floor((last - origin) / size) + 1 - start)) * size

    if step.kind == "L":
        return np.log10(multiples(step.origin, step.size, 10**low, 10 ** min(high, 308)))
    if step.kind == "D":
        digits = np.log10((1, 2, 5) if step.size == 2 else np.arange(1, 10))
        positions = np.add.outer(multiples(0, 1, low - 1, high), digits).ravel()
    elif step.kind == "M":
        start, first, last = (np.datetime64(time_at(at), "M").astype(int) for at in (step.origin, low, high))
        months = np.append(multiples(start, step.size, first - 1, last), start).astype(np.int64)
        times = months.astype("M8[M]").astype("M8[ms]").astype(np.float64)
        positions = times[:-1] + (step.origin - times[-1])
    else:
        return multiples(step.origin, step.size, low, high)
    return np.asarray(positions[(low <= positions) & (positions <= high)])


def _labels(axis: DataAxis, positions: Floats, step: TickStep | None, largest: float) -> list[str]:
    """Without a step, each place is written in full."""
    spec, values, pattern = axis.spec, positions.tolist(), axis.spec.text("tickformat")
    if axis.type == "category":
        labels = [axis.categories[n] if 0 <= (n := round(at)) < len(axis.categories) else "" for at in values]
    elif axis.type == "date":
        labels = formats.dates([time_at(at) for at in values], pattern, _finest_unit(step, positions))
    elif axis.type == "log":
        labels = [_log_label(at, step, spec) for at in values]
    else:
        size = step.size if step else 0
        values = [0 if abs(at) < 1e-9 * size else at for at in values]
        labels = [formats.number(at, spec, largest if step else abs(at), size) for at in values]
    for key, is_before in ("tickprefix", True), ("ticksuffix", False):
        shown = {"all": range(len(labels)), "first": [0], "last": [len(labels) - 1], "none": []}
        for number in shown[spec.choice(f"show{key}", *shown)] if labels else ():
            labels[number] = spec.text(key) + labels[number] if is_before else labels[number] + spec.text(key)
    return labels


def _log_label(position: float, step: TickStep | None, spec: Spec) -> str:
    value = 10 ** min(position, 308)
    if step is None or step.kind == "L" or spec.has("tickformat") or (not step.kind and position % 1):
        return formats.number(value, spec, value, step.size if step and step.kind == "L" else 0)
    if (position + 0.01) % 1 < 0.1:
        return formats.power_of_ten(round(position), spec)
    return str(round(10 ** (position % 1)))


def _finest_unit(step: TickStep | None, positions: Floats) -> str:
    if step and step.kind == "M" and time_at(step.origin).day == 1:
        return "month" if step.size % 12 or time_at(step.origin).month > 1 else "year"
    sizes = positions if step is None else np.array([_DAY if step.kind else step.size, step.origin])
    units = ("day", _DAY), ("minute", _MINUTE), ("second", _SECOND)
    return next((name for name, unit in units if not (sizes % unit).any()), "fraction")
