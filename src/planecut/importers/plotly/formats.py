"""Numbers and dates as Plotly writes them: in its own way, or by a pattern of d3."""

import datetime
import math
import re
from collections.abc import Sequence

from planecut.figure.ticks import MINUS
from planecut.importers.plotly.omissions import left_out
from planecut.importers.plotly.spec import Spec

_PREFIXES = dict(zip(range(-24, 25, 3), [*"yzafpnμm", "", *"kMGTPEZY"], strict=True))
_PATTERN = re.compile(
    r"(?P<sign>[-+( ])?(?P<money>\$)?(?P<width>0?\d+)?(?P<comma>,)?"
    r"(?:\.(?P<digits>\d\d?))?(?P<trim>~)?(?P<kind>[defgprs%]?)"
)
_STRFTIME = "aAbBcdfHIjmMpSUwWXyY%"  # What d3 and every C library write alike.
_DATE_PARTS = {
    "year": ("%Y", ""),
    "month": ("%b %Y", ""),
    "day": ("%b %-d", "%Y"),
    "minute": ("%H:%M", "%b %-d, %Y"),
    "second": ("%H:%M:%S", "%b %-d, %Y"),
    "fraction": ("%H:%M:%S.%L", "%b %-d, %Y"),
}


def number(value: float, axis: Spec, largest: float, step: float) -> str:
    """A tick of an axis whose values reach so far. With a step of 0 it keeps seven digits."""
    if (pattern := axis.text("tickformat")) and (text := formatted(value, pattern)) is not None:
        return text
    style = axis.text("exponentformat", "B")
    power = math.floor(math.log10(largest) + 0.01) if largest else 0
    if abs(power) <= axis.number("minexponent", 3, 0) or style == "none":
        power = 0
    elif style in ("B", "SI", "SI extended") and -15 <= power <= 14:
        power = 3 * math.floor(power / 3)
    finest = math.floor(math.log10(step) + 0.01) - 2 if step else math.floor(math.log10(largest or 1)) - 6
    digits = _trimmed(f"{abs(value) / 10.0**power:.{max(power - finest, 0)}f}")
    if digits == "0":
        return digits
    whole, point, fraction = digits.partition(".")
    if len(whole) > 4 or point or axis.flag("separatethousands"):
        whole = f"{int(whole):,}"
    suffix = _exponent(power, style) if power and axis.get("showexponent") != "none" else ""
    return f"{MINUS * (value < 0)}{whole}{point}{fraction}{suffix}"


def power_of_ten(power: int, axis: Spec) -> str:
    style = axis.text("exponentformat", "B")
    if style == "power" or (style in ("B", "SI") and not -15 <= power <= 14):
        return {0: "1", 1: "10"}.get(power, f"10<sup>{power}</sup>")
    if style in ("e", "E") and abs(power) > 2:
        return "1" + _exponent(power, style)
    return number(10.0**power, axis, 10.0**power, 0)


def _exponent(power: int, style: str) -> str:
    if style in ("e", "E"):
        return f"{style}{power:+}".replace("-", MINUS)
    if style == "power" or not -15 <= power <= 14:
        return f"\u00d710<sup>{power}</sup>"
    return "B" if style == "B" and power == 9 else _PREFIXES.get(power, f"e{power}")


def _trimmed(digits: str) -> str:
    return digits.rstrip("0").removesuffix(".") if "." in digits else digits


def formatted(value: float, pattern: str) -> str | None:
    """By a pattern such as "$,.2f", or None if it is not one that is known."""
    if not (match := _PATTERN.fullmatch(pattern)):
        left_out(f"the number format {pattern!r:.40}")
        return None
    kind, size, suffix = match["kind"], abs(value), ""
    count = int(match["digits"] or (6 if kind else 12))
    if kind in ("%", "p"):
        size, suffix = 100 * size, "%"
    if kind in ("f", "%", "d"):
        decimals = 0 if kind == "d" else count
    else:
        count = count + 1 if kind == "e" else max(count, 1)
        power = int(f"{size:.{count - 1}e}".partition("e")[2])
        size, taken = float(f"{size:.{count - 1}e}"), 0
        if kind == "s":
            suffix = _PREFIXES[taken := min(max(power // 3 * 3, -24), 24)]
        elif kind == "e" or (kind in ("g", "") and not -7 < power < count):
            suffix = f"e{(taken := power):+}"
        size, decimals = size / 10.0**taken, max(count - 1 - power + taken, 0)
    # JavaScript rounds a tie up.
    digits = f"{math.nextafter(size, math.inf):{match['comma'] or ''}.{decimals}f}"
    # Plotly trims what has no stated precision.
    digits = _trimmed(digits) if match["trim"] or not kind or not match["digits"] else digits
    is_negative = value < 0 and bool(digits.strip("0.,"))
    width = min(int(match["width"] or 0), 40) * (match["width"] or "").startswith("0")
    text = (match["money"] or "") + digits.zfill(width - is_negative) + suffix
    if is_negative:
        return f"({text})" if match["sign"] == "(" else MINUS + text
    return "+" * (match["sign"] == "+") + text


def dates(times: Sequence[datetime.datetime], pattern: str, finest: str) -> list[str]:
    """By default the coarser part, such as the year, is written only where it changes."""
    fine, _, coarse = pattern.partition("\n") if pattern else "\n".join(_DATE_PARTS[finest]).partition("\n")
    labels, last = [], ""
    for time in times:
        text, head = date(time, fine), date(time, coarse)
        text = _trimmed(text) if finest == "fraction" and not pattern else text
        labels.append(f"{text} {head}" if head != last else text)
        last = head
    return labels


def date(time: datetime.datetime, pattern: str) -> str:
    own = {
        "L": f"{time.microsecond // 1000:03}",
        "q": str((time.month + 2) // 3),
        "h": str((time.month + 5) // 6),
    }
    own |= {"e": str(time.day), "x": f"{time:%m/%d/%Y}"}

    def field(match: re.Match[str]) -> str:
        flag, letter = match.groups()
        text = own.get(letter) or (time.strftime(f"%{letter}") if letter in _STRFTIME else match[0])
        if letter == "f" and flag.isdigit():
            return text[: int(flag)]
        return (text.lstrip("0") or "0") if flag == "-" else text

    return re.sub(r"%([-_\d]?)(.)", field, pattern)
