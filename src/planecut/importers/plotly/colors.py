"""Colour scales, and the ranges of values that they span."""

from functools import cached_property
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.errors import InputError, import_extra
from planecut.importers.plotly.spec import Spec, as_float, as_numbers, rgba_of
from planecut.scene.color_scale import ColorScale
from planecut.scene.colormaps import SHADES

_AUTOMATIC = {"diverging": "RdBu", "sequential": "Reds", "sequentialminus": "Blues"}


class ColorAxis:
    """The scale of one trace, or one that several share. Ask for it once all have added their values."""

    def __init__(self, spec: Spec, layout: Spec, is_shown: bool) -> None:
        self.spec, self._layout = spec, layout
        self.is_shown = spec.flag("showscale", is_shown)
        self._ends: list[float] = []

    def add(self, values: Floats) -> None:
        if len(known := values[np.isfinite(values)]):
            self._ends += [known.min(), known.max()]

    @cached_property
    def span(self) -> tuple[float, float]:
        spec, ends = self.spec, self._ends or [0.0]
        low, high = spec.number("cmin", np.nan), spec.number("cmax", np.nan)
        if spec.flag("cauto", not low < high) or not low < high:
            low, high = min(ends), max(ends)
            if spec.has("cmid"):
                middle = spec.number("cmid", 0)
                reach = max(high - middle, middle - low)
                low, high = middle - reach, middle + reach
        reach = max(0.5, abs(low) * 1e-9)
        return (low, high) if high - low > 1e-12 * abs(low) else (low - reach, high + reach)

    @cached_property
    def _table(self) -> Floats:
        holder, key, usual = self.spec, "colorscale", "RdBu"
        if holder.flag("autocolorscale", not holder.has(key) and holder.get("type") != "surface"):
            low, high = self.span
            key = "diverging" if low < 0 < high else "sequential" if low >= 0 else "sequentialminus"
            holder, usual = self._layout["colorscale"], _AUTOMATIC[key]
        stops = holder.get(key, usual)
        try:
            positions, colors = zip(*(_named(stops) if isinstance(stops, str) else stops), strict=True)
            table = ramp(np.array(positions, np.float64), np.array([rgba_of(color) for color in colors]))
        except (TypeError, ValueError):
            holder.refuse(key, "the name of a colour scale, or pairs of a place in 0..1 and a colour")
        return table[::-1] if self.spec.flag("reversescale") else table

    def scale(self, opacity: float | Floats = 1.0) -> ColorScale:
        return ColorScale(self._table, self.span, opacity=np.asarray(opacity).tolist())


class ColorAxes:
    """All those of a figure."""

    def __init__(self, layout: Spec) -> None:
        self._layout = layout
        self.found: dict[str, ColorAxis] = {}

    def of(self, holder: Spec, values: Floats, is_shown: bool = True) -> ColorAxis:
        """That of a trace, or of its markers or line, which now spans these values too."""
        if shared := holder.text("coloraxis"):
            holder, is_shown = self._layout[shared], True
        if holder.path not in self.found:
            self.found[holder.path] = ColorAxis(holder, self._layout, is_shown)
        self.found[holder.path].add(values)
        return self.found[holder.path]


def ramp(positions: Floats, rows: Floats) -> Floats:
    """A table's worth of rows that run through these, which stand at rising places from 0 to 1."""
    if not (np.diff(positions) >= 0).all():
        raise ValueError(positions)
    return np.column_stack([np.interp(np.linspace(0, 1, SHADES), positions, column) for column in rows.T])


def listed_colors(spec: Spec, key: str, count: int) -> Floats:
    """(count, 4), from an array of texts, or of rows of channels that run to 1 or to 255."""
    values = spec.array(key)
    if len(values) < count:
        spec.refuse(key, f"{count:,} colours")
    if values.ndim == 2 and values.shape[1] in (3, 4):
        rows = np.nan_to_num(as_numbers(values[:count]), nan=1)
        rows = np.pad(rows, ((0, 0), (0, 4 - rows.shape[1])), constant_values=1)
        rows[:, :3] /= 255 if rows[:, :3].max(initial=0) > 1 else 1
        rows[:, 3] /= 255 if rows[:, 3].max(initial=0) > 1 else 1
        return rows.clip(0, 1)
    names, numbers = np.unique(values[:count].astype(str), return_inverse=True)
    try:
        table = [rgba_of("#444" if name == "None" else name) for name in names.tolist()]
    except InputError as error:
        raise InputError(f"{spec.path}.{key}: {error}") from None
    return np.reshape(table, (-1, 4))[numbers.ravel()[:count]]


def holds_values(spec: Spec, key: str) -> bool:
    """Whether an attribute for colours has numbers in their place."""
    if not spec.is_array(key) or (values := spec.array(key)).ndim != 1:
        return False
    return values.dtype.kind in "iufb" or not all(np.isnan(as_float(value)) for value in values)


def _named(name: str) -> Any:
    colors = import_extra("plotly.colors", extra="plotly", purpose=f"the colour scale {name!r}")
    own = {key.lower(): stops for key, stops in colors.PLOTLY_SCALES.items()}
    if name.lower().removesuffix("_r") in own.keys() | set(colors.named_colorscales()):
        return own.get(name.lower()) or colors.get_colorscale(name)
    raise ValueError(name)
