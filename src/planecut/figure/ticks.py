"""Round numbers along a range, and how they are written."""

import math
from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import Floats

MINUS, _TIMES = "\u2212", "\u00d7"
SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_SLACK = 1e-6  # Of a step: an end that is round but for its last digits gets its tick.


def round_below(value: float) -> float:
    """The largest of 1, 2 and 5 times a power of ten that is no larger."""
    power = 10.0 ** math.floor(math.log10(value) + _SLACK)
    return max(
        factor * power for factor in (1, 2, 5) if factor == 1 or factor * power <= value * (1 + _SLACK)
    )


def round_ticks(low: float, high: float, most: int) -> Iterator[Floats]:
    """Sets of multiples of a round step, from the fullest with no more than `most` to ever fewer.

    One tick tells no scale, so the two ends of the fullest set come before it.
    """
    step, fullest = round_below((high - low) / most), np.empty(0)
    while True:
        first, last = math.ceil(low / step - _SLACK), math.floor(high / step + _SLACK)
        ticks = (np.arange(first, last + 1) * step).astype(np.float64)
        if len(ticks) < 2 < len(fullest):
            yield fullest[[0, -1]]
        if 0 < len(ticks) <= most:
            yield ticks
            fullest = max(fullest, ticks, key=len)
        if len(ticks) < 2:
            return
        step = round_below(step * 2.5)


def log_ticks(low: float, high: float, most: int) -> Iterator[Floats]:
    """The same for a logarithmic range."""
    first, last = math.floor(math.log10(low)), math.ceil(math.log10(high))
    if high < 10 * low:
        yield from round_ticks(low, high, most)
        return
    powers = np.arange(first, last + 1)
    sets = [np.outer(10.0**powers, (1, 2, 5)).ravel()]
    sets += [10.0 ** powers[powers % stride == 0] for stride in (1, 2, 3, 5, 10, 20, 50, 100)]
    for every in sets:
        ticks = every[(every >= low * (1 - _SLACK)) & (every <= high * (1 + _SLACK))]
        if 0 < len(ticks) <= most:
            yield ticks


def tick_labels(ticks: Floats, *, is_log: bool = False) -> tuple[list[str], str]:
    """The ticks with as few decimals as they need, and any power of ten that was taken out of all."""
    if is_log and ticks[-1] >= 5 * ticks[0]:
        is_plain = ticks[0] >= 1e-3 and ticks[-1] < 1e5
        return [plain(tick, 3) if is_plain else _scientific(tick) for tick in ticks], ""
    largest = float(np.abs(ticks).max())
    step = float(np.diff(ticks).min()) if len(ticks) > 1 else largest
    power = math.floor(math.log10(largest) + _SLACK) if largest else 0
    is_long = power >= (5 if len(ticks) > 1 else 8) and step >= 1e4  # Map coordinates stay whole.
    power = 3 * (power // 3) if power < -3 or is_long else 0
    values, tolerance = ticks / 10.0**power, step / 10.0**power / 100
    decimals = next((n for n in range(16) if np.abs(values.round(n) - values).max() <= tolerance), 16)
    labels = [f"{value:z.{decimals}f}".replace("-", MINUS) for value in values]
    return labels, _TIMES + _ten_to(power) if power else ""


def plain(value: float, digits: int = 4) -> str:
    """So many significant digits, or all before the point."""
    digits = max(digits, len(f"{abs(value):.0f}"))
    return np.format_float_positional(value, digits, fractional=False, trim="-").replace("-", MINUS)


def with_unit(value: float, unit: str | None) -> str:
    return plain(value) if unit is None else f"{plain(value)} {unit.replace('um', 'µm')}"


def _scientific(value: float) -> str:
    mantissa, power = f"{value:.1e}".split("e")
    return ("" if mantissa == "1.0" else f"{float(mantissa):g}{_TIMES}") + _ten_to(int(power))


def _ten_to(power: int) -> str:
    return "10" + str(power).translate(str.maketrans("0123456789-", SUPERSCRIPTS))
