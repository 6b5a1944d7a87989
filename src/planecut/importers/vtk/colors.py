"""The colours that a mapper gives a data set: one, or those of its scalars through a lookup table."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import reference, vtkLookupTable
from vtkmodules.vtkRenderingCore import vtkAbstractMapper

from planecut.base.arrays import Bytes, Floats, Ints
from planecut.base.colors import to_bytes
from planecut.importers.vtk.arrays import Vtk, copy_settings, floats_of, numbers_of
from planecut.scene.color_scale import ColorScale
from planecut.scene.colormaps import SHADES

BY_TYPE, MAP_SCALARS, _DIRECT_SCALARS = range(3)  # Colour modes.
_WHOLE_TUPLE = -1  # In place of a component.
_AT_POINTS, _IN_FIELD = 0, 2
_NOT_COPIED = (
    "IndexedLookup",
    "BelowRangeColor",
    "UseBelowRangeColor",
    "AboveRangeColor",
    "UseAboveRangeColor",
)
_MAGNITUDE = 0
_MOST_BANDS = 63  # A table with more is meant to look continuous.


class Coloring(NamedTuple):
    values: Floats
    """One RGBA; or for each point or cell an RGBA, or a value for the scale."""
    is_at_points: bool = False
    scale: ColorScale | None = None

    @property
    def is_even(self) -> bool:
        return self.scale is None and self.values.ndim == 1

    @property
    def mean(self) -> Floats:
        """An RGBA that stands for all."""
        return np.asarray(
            (self.values if self.scale is None else self.scale.colors).reshape(-1, 4).mean(axis=0)
        )

    def changed(self, change: Callable[[Floats], Floats]) -> "Coloring":
        """With other (..., 4) colours for its own."""
        if (scale := self.scale) is None:
            return self._replace(values=change(self.values))
        if np.array_equal(change(scale.cmap), scale.cmap):
            return self
        names = "nan_color", "below_color", "above_color"
        ends: dict[str, Any] = {
            name: change(np.array(own)) for name in names if (own := getattr(scale, name))
        }
        return self._replace(scale=replace(scale, cmap=change(scale.cmap), **ends))

    def at(self, points: Ints, cells: Ints) -> Floats:
        """The values of these points, or of these cells."""
        return self.values if self.is_even else self.values[points if self.is_at_points else cells]

    def rgba(self, points: Ints, cells: Ints) -> Floats:
        """(n, 4), at points that each belong to one of the cells."""
        found = self.at(points, cells)
        return np.broadcast_to(found, (len(points), 4)) if self.scale is None else self.scale(found)

    def keywords(self, points: Ints | slice, cells: Ints, of_cells: str) -> dict[str, Any]:
        """For `Mesh` or `Lines`, whose name for the scalars of their cells is given."""
        values = self.values if self.is_even else self.values[points if self.is_at_points else cells]
        if self.scale is None:
            return {"vertex_colors" if self.is_at_points else "colors": values}
        return {"scalars" if self.is_at_points else of_cells: values, "cmap": self.scale}


class ColorScales:
    """Gives the same scale for the same table, so that the objects that share one still do."""

    def __init__(self) -> None:
        self._known: dict[object, ColorScale] = {}

    def coloring(self, mapper: Vtk, data: Vtk, opacity: float) -> Coloring | None:
        """None if the mapper shows no scalars of this data set."""
        array, where = scalars_of(mapper, data)
        if array is None:
            return None
        table, mode = _table_of(mapper, array), mapper.GetColorMode()
        is_direct = mode == _DIRECT_SCALARS or (mode != MAP_SCALARS and array.IsA("vtkUnsignedCharArray"))
        is_blended = where == _AT_POINTS and not getattr(mapper, "GetInterpolateScalarsBeforeMapping", bool)()
        low, high = table.GetRange()
        is_one = where == _IN_FIELD and mapper.GetFieldDataTupleId() >= 0
        if (
            is_direct
            or is_blended
            or is_one
            or table.GetIndexedLookup()
            or not array.IsNumeric()
            or not low < high
        ):
            colors = mapped(table, array, mode, mapper.GetArrayComponent()) * (1, 1, 1, opacity)
            if is_one:
                return Coloring(colors[mapper.GetFieldDataTupleId()])
            return Coloring(colors, where == _AT_POINTS)
        values, label = floats_of(array), array.GetName() or None
        if values.ndim == 2 and where == _AT_POINTS and table.GetVectorMode() == _MAGNITUDE:
            values = np.linalg.norm(values, axis=1)
        elif values.ndim == 2:
            component = table.GetVectorComponent() if where == _AT_POINTS else mapper.GetArrayComponent()
            values = values[:, min(max(component, 0), values.shape[1] - 1)]
        low, high = evenly(table, np.array([low, high]))
        if table.UsingLogScale():  # VTK blends the logarithms across a face.
            values, label = evenly(table, values), f"log10({label or 'scalars'})"
        values = np.clip(values, low - 1e6 * (high - low), high + 1e6 * (high - low))
        scale = scale_of(table, (low, high), opacity=opacity, label=label)
        key = scale.colors.tobytes(), scale.clim, scale.nan_color, scale.below_color, scale.above_color, label
        return Coloring(values, where == _AT_POINTS, self._known.setdefault(key, scale))


def scalars_of(mapper: Vtk, data: Vtk) -> tuple[Vtk, int]:
    """The array that colours the data set, if any, and whether it is at points, at cells or in the field."""
    if not mapper.GetScalarVisibility():
        return None, 0
    where = reference(0)
    choice = mapper.GetScalarMode(), mapper.GetArrayAccessMode(), mapper.GetArrayId(), mapper.GetArrayName()
    array = vtkAbstractMapper.GetAbstractScalars(data, *choice, where)
    count = data.GetNumberOfPoints() if where == _AT_POINTS else data.GetNumberOfCells()
    if where == _IN_FIELD and mapper.GetFieldDataTupleId() >= 0:
        count = mapper.GetFieldDataTupleId() + 1
    return (None, 0) if array is None or array.GetNumberOfTuples() < max(count, 1) else (array, int(where))


def mapped(table: Vtk, array: Vtk, mode: int, component: int) -> Floats:
    """(n, 4)."""
    colors = table.MapScalars(array, mode, component)
    return np.asarray(numbers_of(colors) / 255)


def texels_through(table: Vtk, array: Vtk) -> Bytes:
    """(n, 4): an image's scalars, mapped."""
    return to_bytes(mapped(table, array, MAP_SCALARS, _WHOLE_TUPLE))


def evenly(table: Vtk, values: Floats) -> Floats:
    """Values in the measure in which the table's colours are equally spaced."""
    if not table.UsingLogScale():
        return values
    low, high = table.GetRange()
    sign = -1 if high <= 0 else 1
    least = 1e-6 * max(abs(low), abs(high)) if low * high < 0 or 0 in (low, high) else 1e-320
    return np.asarray(sign * np.log10(np.maximum(sign * values, least)))


def values_at(table: Vtk, fractions: Floats) -> Floats:
    """The values that lie these fractions of the way through a table's range."""
    low, high = evenly(table, np.array(table.GetRange()))
    even = low + fractions * (high - low)
    if not table.UsingLogScale():
        return np.asarray(even)
    return np.asarray(-(10**-even) if table.GetRange()[1] <= 0 else 10**even)


def colors_of(table: Vtk, count: int | None = None) -> Floats:
    """(n, 4), which share its range equally: its own, or so many."""
    if table.IsA("vtkLookupTable"):
        own = numbers_of(table.GetTable())[: table.GetNumberOfTableValues()] / 255
        count = count or len(own)
        return np.asarray(own[np.arange(count) * len(own) // count])
    count = count or min(table.GetNumberOfAvailableColors(), SHADES)
    values = values_at(table, (np.arange(count) + 0.5) / count)
    return np.array([(*table.GetColor(value), table.GetOpacity(value)) for value in values]).clip(0, 1)


def beyond(table: Vtk) -> dict[str, Any]:
    """Its colours for what is below or above its range, or NaN, by their names in a scale."""
    found = {
        f"{side.lower()}_color": getattr(table, f"Get{side}RangeColor")()
        for side in ("Below", "Above")
        if getattr(table, f"GetUse{side}RangeColor", bool)()
    }
    return found | ({"nan_color": table.GetNanColor()} if hasattr(table, "GetNanColor") else {})


def banded(colors: Floats, clim: tuple[float, float], **more: Any) -> ColorScale:
    return ColorScale(colors, clim, len(colors) if len(colors) <= _MOST_BANDS else None, **more)


def scale_of(table: Vtk, clim: tuple[float, float], **more: Any) -> ColorScale:
    return banded(colors_of(table), clim, **beyond(table), **more)


def built(table: Vtk) -> Vtk:
    """A copy that is ready to map values."""
    own = vtkLookupTable() if table is None or table.IsA("vtkLookupTable") else table.NewInstance()
    if table is not None:
        own.DeepCopy(table)
        copy_settings(table, own, *(name for name in _NOT_COPIED if hasattr(own, f"Set{name}")))
    if not own.IsA("vtkLookupTable") or not own.GetTable().GetNumberOfTuples():
        own.Build()
    if own.IsA("vtkLookupTable"):
        own.BuildSpecialColors()  # Those of the highest value, of what is beyond the range, and of NaN.
    return own


def _table_of(mapper: Vtk, array: Vtk) -> Vtk:
    own = array.GetLookupTable() if array.IsA("vtkDataArray") else None
    table = built(own or mapper.GetLookupTable())
    low, high = mapper.GetScalarRange()
    if not mapper.GetUseLookupTableScalarRange() and low <= high:
        table.SetRange(low, high)
    return table
