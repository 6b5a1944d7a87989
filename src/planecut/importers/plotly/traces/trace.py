"""What all types of trace share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.errors import InputError
from planecut.figure.blocks import Block, corners_of, filled
from planecut.figure.fixtures import TextStyle
from planecut.importers.plotly.axis import DataAxis
from planecut.importers.plotly.box import SceneBox, extent_of
from planecut.importers.plotly.colors import ColorAxes, ColorAxis
from planecut.importers.plotly.lighting import TraceLighting
from planecut.importers.plotly.omissions import check_unused
from planecut.importers.plotly.spec import Spec
from planecut.scene.annotations import Label
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry

SWATCH = np.array([(-15.0, -8.0), (15.0, 8.0)])
"""The room for a trace's sample in the legend."""

_SWATCH_SHADES = 8


class TraceContext(NamedTuple):
    """What a trace takes from the figure round it."""

    axes: Sequence[DataAxis]
    color_axes: ColorAxes
    color: Floats
    """Its turn in the colorway."""
    text_style: TextStyle
    label: str
    """In the legend, as `typeset` takes it."""


class Trace(ABC):
    """It is read first, then `measure`d once all of its scene are read, and then drawn in the scene's box.

    Attributes:
        points: (..., 3): its data, in linear coordinates.
    """

    IS_LIT: ClassVar[bool] = True
    points: Floats
    color_axis: ColorAxis | None = None

    def __init__(self, spec: Spec, context: TraceContext) -> None:
        self.spec, self.context, self.name = spec, context, context.label.replace("\\$", "$")
        self.opacity = spec.number("opacity", 1, 0, 1)
        check_unused(spec, xcalendar="gregorian", ycalendar="gregorian", zcalendar="gregorian")
        self._read()

    @abstractmethod
    def _read(self) -> None: ...

    def measure(self, scales: Floats) -> Floats:
        """(2, 3): how far it reaches, in linear coordinates."""
        return extent_of(self.points)

    @abstractmethod
    def objects(self, box: SceneBox, lighting: TraceLighting) -> Iterator[Geometry | Label]: ...

    def swatch(self, is_constant: bool) -> Block:
        """For the legend, where marks may all have one size."""
        colors = self.spec.color("color", self.context.color)[None]
        if self.color_axis is not None:
            colors = self.color_axis.scale()(np.linspace(*self.color_axis.span, _SWATCH_SHADES))
        sides = np.linspace(-8, 8, len(colors) + 1)
        rings = [corners_of([(sides[n], -6), (sides[n + 1], 6)]) for n in range(len(colors))]
        return filled(rings, colors, "legend")._replace(box=SWATCH)

    def _columns(self, *others: str, holder: Spec | None = None) -> Floats:
        """(n, 3 + others): x, y, z and these, as long as the shortest."""
        spec = holder or self.spec
        columns = [axis.linear(spec.array(key)) for axis, key in zip(self.context.axes, "xyz", strict=True)]
        columns += [spec.floats(key) for key in others]
        for key, column in zip((*"xyz", *others), columns, strict=True):
            if column.ndim != 1:
                raise InputError(f"{spec.path}.{key} must be a flat array, not one of shape {column.shape}")
        count = min(map(len, columns))
        return np.column_stack([column[:count] for column in columns])

    def _mesh(
        self, vertices: Floats, faces: Ints, normals: Floats, lighting: TraceLighting, **coloring: Any
    ) -> Mesh:
        """With normals for each vertex, or (faces, corners, 3)."""
        normals = lighting.normals(self.spec, normals)
        return Mesh(
            vertices,
            faces,
            name=self.name,
            normals=normals[faces] if normals.ndim == 2 else normals,
            material=lighting.material(self.spec),
            **coloring,
        )

    def _field(self, values: Floats, key: str = "scalars") -> dict[str, Any]:
        assert self.color_axis is not None
        return {key: values, "cmap": self.color_axis.scale(self.opacity)}
