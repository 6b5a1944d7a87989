"""From the values of a field to colours.

Every scale is a staircase: thresholds, and a colour between each two. A continuous one has many small steps,
and a logarithmic one uneven steps. So renderers interpolate plain values, and need only a search to map them.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag, as_name
from planecut.base.arrays import Floats, Ints, as_floats, as_whole, frozen, run_starts
from planecut.base.colors import INK_COLOR, Color, as_color
from planecut.base.lengths import Length, UsualWidth, as_extent
from planecut.errors import InputError
from planecut.scene.colormaps import SHADES, ColormapLike, extremes_of, stretched, table_of

NAN_COLOR = (0.66, 0.66, 0.66, 1.0)
MOST_LEVELS = 4096
LARGEST_VALUE = 1e300  # Differences of values must stay finite.

_ISOLINE_WIDTH = UsualWidth(0.75)
_ROUNDING = 1e-6  # Of the range. A plateau that lies on a level must not flicker between two bands.
_FEWEST_SHADES = 64  # A map of fewer colours is meant to show each of them.


class Steps(NamedTuple):
    """Colour i is for the values from threshold i - 1 up to threshold i."""

    thresholds: Floats
    """(k - 1,), ascending."""
    colors: Floats
    """(k, 4)"""

    def at(self, values: Floats) -> Ints:
        return np.searchsorted(self.thresholds, values, side="right")


@dataclass(frozen=True, eq=False)
class ColorScale:
    """How the values of a field become colours. Call it with values to get their RGBA.

    Attributes:
        cmap: a name in the cmap library, which has Matplotlib's too, such as "viridis"; "_r" after it
            reverses the map. Or a Colormap of either library, or a list of colours.
        clim: the values at the map's two ends. Where one is None, the data's own is taken.
        levels: a number of equal bands, or the values between them. With None, the colours are continuous. A
            band has the map's colour at its middle, or its own from a list of as many colours.
        log_scale: whether equal ratios get equal shares of the map. What is not positive lies below it.
        isolines: True or a colour, for lines between a mesh's bands.
        isoline_width: in pixels, or such as "0.5pt".
        nan_color: for values that are NaN, infinite or masked. By default grey; "none" leaves holes.
        below_color, above_color: for values beyond `clim`. By default the colours at its ends.
        opacity: one, or several that are spread evenly over the range.
        categories: values that each get a band of their own, or a dict from those to their labels.
        label: the field's name, and the title of its colour bar.
    """

    cmap: ColormapLike = "viridis"
    clim: tuple[float | None, float | None] | None = None
    levels: int | Sequence[float] | None = None
    _: KW_ONLY
    log_scale: bool = False
    isolines: Color | bool | None = None
    isoline_width: Length = _ISOLINE_WIDTH
    nan_color: Color | None = None
    below_color: Color | None = None
    above_color: Color | None = None
    opacity: float | Sequence[float] = 1.0
    categories: Mapping[float, str] | Sequence[float] | None = None
    label: str | None = None

    def __post_init__(self) -> None:
        checked: dict[str, Any] = {
            "log_scale": as_flag(self.log_scale, "log_scale"),
            "clim": _as_clim(self.clim),
            "levels": _as_levels(self.levels),
            "isoline_width": as_extent(self.isoline_width, "isoline_width"),
            "opacity": _as_opacity(self.opacity),
            "categories": _as_categories(self.categories),
            "label": as_name(self.label, "label"),
        }
        own = extremes_of(self.cmap)
        if isinstance(self.isolines, bool | np.bool_):
            object.__setattr__(self, "isolines", INK_COLOR if self.isolines else None)
        for name in ("isolines", "nan_color", "below_color", "above_color"):
            color = own.get(name) if getattr(self, name) is None else getattr(self, name)
            checked[name] = None if color is None else tuple(as_color(color).tolist())
        checked["nan_color"] = checked["nan_color"] or NAN_COLOR
        vars(self).update(checked)
        if self.categories is not None and (self.levels is not None or self.log_scale):
            raise InputError("categories are bands already: they take neither levels nor log_scale")
        if self.isolines is not None and self._band_count is None:
            raise InputError("isolines run between bands: give levels too")
        stated = [*(self.clim or ()), *(self.levels if isinstance(self.levels, tuple) else ())]
        if self.log_scale and any(value is not None and value <= 0 for value in stated):
            raise InputError("on a log scale, clim and levels must be positive")
        _ = self._table

    def fitted(self, arrays: Iterable[ArrayLike]) -> "ColorScale":
        """This scale, with the ends that `clim` lacks taken from its levels, or from these `arrays`."""
        low, high = self.clim or (None, None)
        if low is not None and high is not None:
            return self
        if isinstance(self.levels, tuple) or self.categories is not None:
            arrays = [list(self.categories or self.levels)]  # type: ignore[arg-type]
        spans = [span for values in arrays if (span := self._span_of(as_floats(values, "scalars")))]
        least, most = (min(min(spans)), max(map(max, spans))) if spans else (1.0, 1.0)
        first, last = least if low is None else low, most if high is None else high
        if last - first <= 1e-12 * abs(first):  # One value, which takes the middle of the map.
            middle = high if high is not None else first
            reach = abs(middle) / 2 or 0.5
            around = (middle / 2, middle * 2) if self.log_scale else (middle - reach, middle + reach)
            first, last = around[0] if low is None else low, around[1] if high is None else high
        return replace(self, clim=(first, last))

    def _span_of(self, values: Floats) -> tuple[float, float] | None:
        known = values[np.isfinite(values) & (values > 0 if self.log_scale else True)]
        return (float(known.min()), float(known.max())) if len(known) else None

    def __call__(self, values: ArrayLike) -> Floats:
        """(..., 4): the RGBA of each value."""
        given = as_floats(values, "values")
        steps = self.fitted([given]).steps
        return np.where(np.isfinite(given)[..., None], steps.colors[steps.at(given)], self.missing_color)

    @property
    def missing_color(self) -> Floats:
        """`nan_color` as it is drawn: one opacity for the whole scale applies to it too."""
        color = np.array(self.nan_color, np.float64)
        color[3] *= self.opacity if isinstance(self.opacity, float) else 1
        return color

    @cached_property
    def boundaries(self) -> Floats:
        """(k + 1,): the values between its k `colors`, from one end of the range to the other."""
        low, high = self.clim or (None, None)
        if low is None or high is None:
            raise InputError("this scale has no range yet: give clim, or call fitted")
        if self.categories is not None:
            values = np.array(list(self.categories))
            halves = np.diff(values) / 2 if len(values) > 1 else np.array([0.5])
            return frozen(
                np.append(values - np.append(halves[0], halves)[: len(values)], values[-1] + halves[-1])
            )
        if isinstance(self.levels, tuple):
            return frozen(np.array([low, *(level for level in self.levels if low < level < high), high]))
        spaced = np.geomspace if self.log_scale else np.linspace
        return frozen(spaced(low, high, (self._band_count or len(self._table)) + 1, dtype=np.float64))

    @cached_property
    def colors(self) -> Floats:
        """(k, 4): RGBA from the low end to the high. A band has the colour of its middle."""
        count, table = len(self.boundaries) - 1, self._table
        if self.categories is not None and count <= len(table) < _FEWEST_SHADES:
            colors = table[:count].copy()
        else:
            colors = table[(2 * np.arange(count) + 1) * len(table) // (2 * count)]
        colors[:, 3] *= stretched(np.reshape(self.opacity, (-1, 1)), count)[:, 0]
        return frozen(colors)

    @property
    def is_continuous(self) -> bool:
        return self._band_count is None and len(self._table) >= _FEWEST_SHADES

    @cached_property
    def thresholds(self) -> Floats:
        """`boundaries` as they are drawn: a value on one belongs above it, unless it is the last."""
        bounds = self.boundaries
        slack = _ROUNDING * (bounds if self.log_scale else np.full(len(bounds), np.ptp(bounds)))
        slack = np.minimum(slack, np.gradient(bounds) / 1000)
        return frozen(np.sort(bounds - slack * np.append(np.ones(len(bounds) - 1), -1)))

    @cached_property
    def steps(self) -> Steps:
        """The whole staircase, with the colours below and above the range. Neighbours differ."""
        ends = self.colors[[0, -1]]
        if isinstance(self.levels, tuple):  # The outer levels were asked for, so they show too.
            ends[:, :3] = self._table[[0, -1], :3]
        for row, color in enumerate((self.below_color, self.above_color)):
            if color is not None:
                ends[row] = np.multiply(color, (1, 1, 1, np.ravel(self.opacity)[-row]))
        colors = np.vstack([ends[0], self.colors, ends[1]])
        kept = run_starts(*colors.T)
        return Steps(frozen(self.thresholds[kept[1:]]), frozen(colors[kept]))

    def coarsened(self, tolerance: float) -> Steps:
        """`steps`, with the shades of a continuous map joined where they differ by at most this."""
        thresholds, colors = self.steps
        if not self.is_continuous:
            return self.steps
        firsts = [0]
        for index in range(1, len(colors)):
            if np.abs(colors[index] - colors[firsts[-1]]).max() > tolerance:
                firsts.append(index)
        starts = np.array(firsts)
        return Steps(
            thresholds[starts[1:] - 1], colors[(starts + np.append(starts[1:], len(colors)) - 1) // 2]
        )

    @property
    def _band_count(self) -> int | None:
        if self.categories is not None:
            return len(self.categories)
        return len(self.levels) - 1 if isinstance(self.levels, Sequence) else self.levels

    @cached_property
    def _table(self) -> Floats:
        table = table_of(self.cmap, self._band_count)
        # An opacity that varies needs steps of its own within each of a few colours.
        is_coarse = self._band_count is None and np.size(self.opacity) > 1
        return table.repeat(-(-SHADES // len(table)), axis=0) if is_coarse else table

    @cached_property
    def _key(self) -> tuple[Any, ...]:
        others = (getattr(self, field.name) for field in fields(self) if field.name != "cmap")
        return self._table.tobytes(), *(tuple(v.items()) if isinstance(v, dict) else v for v in others)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ColorScale) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __repr__(self) -> str:
        name = self.cmap if isinstance(self.cmap, str) else getattr(self.cmap, "name", "own colours")
        return f"<ColorScale{'' if self.label is None else f' {self.label!r}'}: {name}, clim {self.clim}>"


class ScaleOptions(TypedDict, total=False):
    """The arguments of `ColorScale`. `cmap` may be a whole one, which the others then change."""

    cmap: ColormapLike
    clim: tuple[float | None, float | None] | None
    levels: int | Sequence[float] | None
    log_scale: bool | None
    isolines: Color | bool | None
    isoline_width: Length | None
    nan_color: Color | None
    below_color: Color | None
    above_color: Color | None
    opacity: float | Sequence[float] | None
    categories: Mapping[float, str] | Sequence[float] | None
    label: str | None


def check_scale_options(options: Mapping[str, Any]) -> None:
    for name in options.keys() - ScaleOptions.__annotations__.keys():
        raise InputError(f"unknown argument {name!r}")


def scale_of(options: Mapping[str, Any], base: ColorScale | None = None) -> ColorScale:
    """The scale that `ScaleOptions` make of `base`. One that is None changes nothing."""
    check_scale_options(options)
    given = {name: value for name, value in options.items() if value is not None}
    if isinstance(given.get("cmap"), ColorScale):
        label, base = base and base.label, given.pop("cmap")
        given.setdefault("label", base.label or label)
    elif base is not None:
        given = extremes_of(given.get("cmap")) | given
    return ColorScale(**given) if base is None else replace(base, **given)


def _as_clim(clim: Any) -> tuple[float | None, float | None] | None:
    if clim is None:
        return None
    ends = as_floats(clim, "clim")
    if ends.shape == (2,):
        low, high = (None if given is None else float(end) for given, end in zip(clim, ends, strict=True))
        if all(end is None or abs(end) <= LARGEST_VALUE for end in (low, high)) and not ends[0] >= ends[1]:
            return low, high
    raise InputError(f"clim must be two finite numbers, the lower first, not {ends.tolist()}")


def _as_levels(levels: Any) -> int | tuple[float, ...] | None:
    if levels is None:
        return None
    if not hasattr(levels, "__len__"):
        return as_whole(levels, "levels", 1, MOST_LEVELS)
    values = as_floats(levels, "levels")
    is_fit = values.ndim == 1 and 2 <= len(values) <= MOST_LEVELS and (np.abs(values) <= LARGEST_VALUE).all()
    if not is_fit or (np.diff(values) <= 0).any():
        raise InputError(f"levels must be a count of bands, or 2 to {MOST_LEVELS:,} finite values that rise")
    return tuple(values.tolist())


def _as_opacity(opacity: Any) -> float | tuple[float, ...]:
    values = as_floats(opacity, "opacity")
    if values.ndim > 1 or not values.size or not ((values >= 0) & (values <= 1)).all():
        raise InputError("opacity must be a number in 0..1, or a list of such")
    return tuple(values.tolist()) if values.ndim else float(values)


def _as_categories(categories: Any) -> dict[float, str] | None:
    if categories is None:
        return None
    values = as_floats(list(categories) if isinstance(categories, Mapping) else categories, "categories")
    if values.ndim != 1 or not 1 <= len(values) <= MOST_LEVELS or not (np.abs(values) <= LARGEST_VALUE).all():
        raise InputError(
            f"categories must be 1 to {MOST_LEVELS:,} finite values, or a dict from such to labels"
        )
    labels = map(str, categories.values()) if isinstance(categories, Mapping) else map("{:g}".format, values)
    return dict(sorted(zip(values.tolist(), labels, strict=True)))
