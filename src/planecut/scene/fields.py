"""Fields: numbers at the vertices or on the elements of geometry, one of which may give it its colours."""

import copy
import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arguments import check_type
from planecut.base.arrays import Floats, Ints, as_floats, frozen
from planecut.errors import InputError
from planecut.scene.attributes import Attribute, Attributes
from planecut.scene.color_scale import LARGEST_VALUE, ColorScale, ScaleOptions, check_scale_options, scale_of
from planecut.scene.transforms import Transformable

FIELD_ATTRIBUTES: Attributes = {
    "scalars": Attribute("vertex"),
    "element_scalars": Attribute("element"),
    "vertex_fields": Attribute("vertex"),
    "element_fields": Attribute("element"),
}
Fields = Mapping[str, ArrayLike]
"""Arrays by name, with a number or a vector in each row."""

_NAMES_SHOWN = 12
_NEARLY_OPAQUE = 0.9


class ScalarField(NamedTuple):
    """One number for each vertex, or else for each element."""

    values: Floats
    is_at_vertices: bool


class FieldCarrier(Transformable):
    """Geometry that a field can colour.

    Attributes:
        scalars, element_scalars: the values that it shows, in at most one of the two. NaN is missing.
        color_scale: how it shows them, or None.
        vertex_fields, element_fields: the arrays that `colored_by` can choose from, by name; or None.
    """

    ELEMENTS: ClassVar[str]
    """What messages call them."""

    scalars: Floats | None = None
    element_scalars: Floats | None = None
    color_scale: ColorScale | None = None
    vertex_fields: Mapping[str, NDArray[Any]] | None = None
    element_fields: Mapping[str, NDArray[Any]] | None = None
    _asked_scale: ColorScale | None = None  # Before it was fitted to the values.

    @property
    @abstractmethod
    def element_count(self) -> int:
        """Of faces, polylines or dots."""

    @abstractmethod
    def _paint_field(self, field: ScalarField, scale: ColorScale) -> None:
        """Replace the colours of an object that is being made by those of its field."""

    def colored_by(
        self,
        scalars: str | ArrayLike | None = None,
        *,
        face_scalars: ArrayLike | None = None,
        **mapping: Unpack[ScaleOptions],
    ) -> Self:
        """A copy that shows a field.

        Args:
            scalars: one of `field_names`, or a value for each vertex. By default the field that it shows.
            face_scalars: in place of those, a value for each element.
            mapping: the arguments of `ColorScale`.
        """
        if face_scalars is None and (scalars is None or isinstance(scalars, str)):
            return all_colored_by([self], scalars, mapping)[0]
        shown = copy.copy(self)
        shown._take_scalars(scalars, face_scalars, mapping)
        shown._fit_field()
        return shown

    @property
    def field_names(self) -> tuple[str, ...]:
        """The fields that it was read or converted with."""
        return tuple({**(self.vertex_fields or {}), **(self.element_fields or {})})

    def _take_fields(self, at_vertices: Fields | None, on_elements: Fields | None) -> None:
        self.vertex_fields = _as_fields(at_vertices, len(self.vertices), "vertices")
        self.element_fields = _as_fields(on_elements, self.element_count, self.ELEMENTS)

    def _take_scalars(
        self,
        at_vertices: ArrayLike | None,
        on_elements: ArrayLike | None,
        mapping: Mapping[str, Any],
        *colors: object,
    ) -> None:
        """Check a constructor's arguments. They show after `_fit_field`, once the geometry is final."""
        check_scale_options(mapping)
        if at_vertices is None and on_elements is None:
            given = (name for name, value in mapping.items() if value is not None)
            if name := next((n for n in given if n != "cmap" or str(mapping[n]) != ColorScale.cmap), None):
                raise InputError(f"{name} is for a field: give scalars too")
            return
        if sum(each is not None for each in (at_vertices, on_elements, *colors)) > 1:
            raise InputError(
                f"give just one of: colours, a texture, scalars at vertices, scalars on {self.ELEMENTS}"
            )
        self._drop_field()
        values: Any = on_elements if at_vertices is None else at_vertices
        rows = self._as_given(as_floats(values, "scalars"))
        fits_only_elements = rows.shape[:1] == (self.element_count,) and len(self.vertices) not in (
            len(rows),
            rows.size,
        )
        if at_vertices is not None and not fits_only_elements:
            self.scalars = as_scalars(rows, "scalars", len(self.vertices), "vertices")
        else:
            self.element_scalars = as_scalars(rows, "scalars", self.element_count, self.ELEMENTS)
        self._asked_scale = scale_of(mapping)

    def _as_given(self, values: Floats) -> Floats:
        """Scalars with a row for each vertex or element, if this kind also takes them in another way."""
        return values

    def _fit_field(self) -> None:
        if (asked := self._asked_scale) is not None and (field := self._field(None)) is not None:
            self._show(field, asked, asked.fitted([self._used(field)]))

    def _show(self, field: ScalarField, asked: ColorScale, scale: ColorScale) -> None:
        values = field.values
        self.scalars, self.element_scalars = (values, None) if field.is_at_vertices else (None, values)
        self._asked_scale, self.color_scale = asked, scale
        self._paint_field(field, scale)

    def _drop_field(self) -> None:
        self.scalars = self.element_scalars = self.color_scale = self._asked_scale = None

    def _field(self, name: str | None) -> ScalarField | None:
        """The field of this name, or the one that it shows."""
        if name is not None:
            return field_named(name, self.vertex_fields or {}, self.element_fields or {})
        if self.scalars is not None:
            return ScalarField(self.scalars, True)
        return None if self.element_scalars is None else ScalarField(self.element_scalars, False)

    def _used(self, field: ScalarField) -> Floats:
        """The values that set the range."""
        return field.values

    def _extent(self, name: str | None, field: ScalarField) -> Floats:
        """As `_used`, with any more of the field that a section could show."""
        return self._used(field)

    def _showing(self, name: str | None, field: ScalarField, asked: ColorScale, scale: ColorScale) -> Self:
        shown = copy.copy(self)
        shown._show(field, asked, scale)
        return shown


_Carrier = TypeVar("_Carrier", bound=FieldCarrier)


def all_colored_by(
    objects: Sequence[_Carrier], name: str | None, mapping: Mapping[str, Any]
) -> list[_Carrier]:
    """Those that have the field show it, over one range. Without a name, each keeps the field that it has."""
    groups: dict[tuple[ColorScale | None, ColorScale | None], dict[int, ScalarField]] = {}
    for number, item in enumerate(objects):
        if (field := item._field(name)) is not None:
            key = (item._asked_scale, item.color_scale) if name is None else (None, None)
            groups.setdefault(key, {})[number] = field
    if not groups:
        raise _no_field(name, field_names_of(objects))
    shown = list(objects)
    for (before, fitted), members in groups.items():
        asked = scale_of(mapping, before or ColorScale(label=name))
        keeps_range = before and fitted and _range_key(asked) == _range_key(before)
        scale = replace(asked, clim=fitted.clim) if fitted and keeps_range else asked
        scale = scale.fitted(objects[number]._extent(name, field) for number, field in members.items())
        for number, field in members.items():
            shown[number] = objects[number]._showing(name, field, asked, scale)
    return shown


def _range_key(scale: ColorScale) -> tuple[Any, ...]:
    return scale.clim, scale.log_scale, scale.categories, isinstance(scale.levels, tuple) and scale.levels


def field_names_of(objects: Iterable[FieldCarrier]) -> tuple[str, ...]:
    return tuple({name: None for item in objects for name in item.field_names})


def _no_field(name: str | None, names: tuple[str, ...]) -> InputError:
    listed = ", ".join(map(repr, names[:_NAMES_SHOWN])) + ", ..." * (len(names) > _NAMES_SHOWN)
    cause = "no field is shown" if name is None else f"no field is named {name!r}"
    return InputError(f"{cause}: scalars may be {listed}" if names else f"{cause}: the model has none")


def field_named(
    name: str, at_vertices: Mapping[str, Any], on_elements: Mapping[str, Any]
) -> ScalarField | None:
    """A vector gives its magnitude, and "NAME:x" or "NAME:0" one component."""
    for arrays in (at_vertices, on_elements):
        if name in arrays:
            return ScalarField(
                as_scalars(arrays[name], name, len(arrays[name]), "rows"), arrays is at_vertices
            )
    match = re.fullmatch(r"(.*):([xyzXYZ]|[0-9]{1,4})", name, re.DOTALL)
    for arrays in (at_vertices, on_elements):
        if match and match[1] in arrays:
            values, axis = arrays[match[1]], match[2].lower()
            columns = values.reshape(len(values), int(np.prod(values.shape[1:]))).T
            if (column := "xyz".index(axis) if axis.isalpha() else int(axis)) >= len(columns):
                raise InputError(f"{match[1]!r} has no component {axis}: it has {len(columns)}, from 0")
            return ScalarField(as_scalars(columns[column], name, len(values), "rows"), arrays is at_vertices)
    return None


def as_scalars(values: Any, what: str, count: int, items: str) -> Floats:
    """(count,) from numbers, or from vectors by their magnitude. What is not finite becomes NaN."""
    given = as_floats(values, what)
    if given.ndim == 2 and given.size == count > len(given):  # A grid's, in the order of its vertices.
        given = given.reshape(-1)
    if given.shape[:1] != (count,):
        raise InputError(f"{what} must have a value for each of {count} {items}, not shape {given.shape}")
    given[~(np.abs(given) <= LARGEST_VALUE)] = np.nan
    if given.size == count:
        return frozen(given.reshape(count))
    return frozen(np.hypot.reduce(given.reshape(count, -1), axis=1))


def run_colors(scale: ColorScale, values: Floats, offsets: Ints) -> Floats:
    """One colour for each run of values, such as a face's: that of their mean.

    Its alpha is what visibility goes by: halfway between the least and the most that the run passes.
    """
    if len(offsets) == 1:
        return frozen(np.empty((0, 4)))
    steps, starts = scale.steps, offsets[:-1]
    colors, alphas = scale(np.add.reduceat(values, starts) / np.diff(offsets)), steps.colors[:, 3]
    if np.ptp(alphas):
        lows, highs = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        known = np.flatnonzero(~np.isnan(lows))
        spans = steps.at(lows[known]) * len(alphas) + steps.at(highs[known])
        distinct, rows = np.unique(spans, return_inverse=True)
        passed = [
            alphas[first : last + 1] for first, last in zip(*divmod(distinct, len(alphas)), strict=True)
        ]
        colors[known, 3] = np.array([(each.min() + each.max()) / 2 for each in passed])[rows]
        # Opaque faces join their neighbours' translucent layer, or a seam would show between the two.
        if any(map(np.ptp, passed)):
            colors[known, 3] = np.minimum(colors[known, 3], _NEARLY_OPAQUE)
    return frozen(colors)


def numeric_arrays(arrays: Any) -> dict[str, NDArray[Any]]:
    """Copies of those of a library's named arrays that can be fields."""
    found = ((str(name), np.asarray(arrays[name])) for name in arrays.keys())  # noqa: SIM118
    return {
        name: frozen(values.copy()) for name, values in found if values.dtype.kind in "biuf" and values.ndim
    }


def _as_fields(arrays: Fields | None, count: int, items: str) -> dict[str, NDArray[Any]] | None:
    check_type("fields", arrays, Mapping | None, "a dict from names to arrays")
    fields = {str(name): frozen(as_floats(values, str(name))) for name, values in (arrays or {}).items()}
    for name, values in fields.items():
        if values.shape[:1] != (count,):
            raise InputError(f"{name} must have a row for each of {count} {items}, not shape {values.shape}")
    return fields or None
