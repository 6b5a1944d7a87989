"""The surface of a volume of cells, which knows the colours and fields inside it too."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, Ints, dots, frozen, normalized
from planecut.base.colors import Colors
from planecut.geometry.planar import area_vectors
from planecut.scene.color_scale import ColorScale
from planecut.scene.fields import ScalarField, field_named
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.transforms import as_matrix, translation

NEUTRAL = (0.8, 0.8, 0.8)
"""The colour of a cap where the colours inside are not known."""

SAME_COLOR = 1e-5  # Colours that differ by less are one but for rounding.
_INSET = 1e-6  # Of the volume's size. A cut along the cells' walls must show the cells that stay.


def inner_color(colors: Floats) -> Floats:
    """Of a solid with these (n, 4) on its surface: neutral if they differ, and as opaque as any."""
    rgb = NEUTRAL if np.ptp(colors[:, :3], axis=0).max() > SAME_COLOR else colors[0, :3]
    return np.append(rgb, colors[:, 3].max())


class Slice(NamedTuple):
    """A plane's way through cells."""

    points: Floats
    """From the volume's centre."""
    triangles: Ints
    cells: Ints
    """Of each triangle."""
    values: Floats | None
    """At the points, of a field at the nodes."""


class CellGrid(ABC):
    """Cells, with named arrays at their nodes and on themselves."""

    def __init__(self, nodes: Floats, node_fields: dict[str, Any], cell_fields: dict[str, Any]) -> None:
        low, high = nodes.min(axis=0), nodes.max(axis=0)
        self.centre, self.size = (low + high) / 2, float(np.linalg.norm(high - low))
        self.node_fields, self.cell_fields = node_fields, cell_fields

    @abstractmethod
    def sliced(self, origin: Floats, normal: Floats, at_nodes: Floats | None) -> Slice | None:
        """By a plane whose origin is measured from the centre. None if it cuts no cell."""


class VolumeSurface(Mesh):
    """A mesh that can fill its own sections.

    Attributes:
        inside: what a section shows: values for `color_scale`, or without one RGB; or None.
        frame: the 4 x 4 matrix from the volume's space to the world.
    """

    volume: CellGrid
    inside: ScalarField | None
    frame: Floats

    @classmethod
    def of(cls, surface: Mesh, volume: CellGrid, colors: ScalarField | None = None) -> "VolumeSurface":
        self = surface.as_a(cls)
        self.volume, self.inside, self.frame = volume, colors, np.eye(4)
        return self

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        moved.frame = frozen(as_matrix(matrix) @ self.frame)
        return moved

    def restyled(self, colors: Colors, vertex_colors: Colors | None, material: Material) -> Self:
        """Painted over, it no longer shows the volume's colours."""
        styled = super().restyled(colors, vertex_colors, material)
        if styled.color_scale is None:
            styled.inside = None
        return styled

    def _drop_field(self) -> None:
        super()._drop_field()
        self.inside = None

    def _inner(self, name: str | None) -> ScalarField | None:
        if name is None:
            return self.inside
        return field_named(name, self.volume.node_fields, self.volume.cell_fields)

    def _extent(self, name: str | None, field: ScalarField) -> Floats:
        inner = self._inner(name)
        return self._used(field) if inner is None else inner.values

    def _showing(self, name: str | None, field: ScalarField, asked: ColorScale, scale: ColorScale) -> Self:
        shown = super()._showing(name, field, asked, scale)
        shown.inside = self._inner(name)
        return shown

    def cap(self, point: Floats, normal: Floats) -> Mesh | None:
        """The colours or cells inside, on a plane, in triangles that face along its normal; or None."""
        inside = self.inside
        if inside is None and self.edges is None:
            return None
        linear, frame = self.frame[:3, :3], self.frame @ translation(self.volume.centre)
        across, height = linear.T @ normal, (point - frame[:3, 3]) @ normal
        origin = normalized(across) * (height / np.linalg.norm(across) - _INSET * self.volume.size)
        at_nodes = inside.values if inside is not None and inside.is_at_vertices else None
        if (cut := self.volume.sliced(origin, normalized(across), at_nodes)) is None:
            return None
        points, triangles = cut.points @ linear.T, cut.triangles
        points += np.outer(height - points @ normal, normal)
        is_backward = dots(area_vectors(points[triangles]), normal) < 0
        triangles = np.where(is_backward[:, None], triangles[:, ::-1], triangles)
        coloring: dict[str, Any]
        if inside is None:
            coloring = {"colors": inner_color(self.colors)}
        else:
            values = inside.values[cut.cells] if cut.values is None else cut.values
            if self.color_scale is None:
                coloring = {"vertex_colors" if inside.is_at_vertices else "colors": values.clip(0, 1)}
            else:
                coloring = {
                    "scalars" if inside.is_at_vertices else "face_scalars": values,
                    "cmap": self.color_scale,
                }
        cap = Mesh(points + frame[:3, 3], triangles, **coloring)
        cap.edges, cap.uncut_faces = self.edges, frozen(cut.cells.astype(np.int32))
        return cap.with_precision(np.tile(self.precision.max(axis=0), (len(triangles), 1)))


class VtkGrid(CellGrid):
    """A PyVista grid, which VTK slices."""

    def __init__(self, grid: Any, node_fields: dict[str, Any], cell_fields: dict[str, Any]) -> None:
        super().__init__(np.reshape(grid.bounds, (3, 2)).T, node_fields, cell_fields)
        structure = grid.copy(deep=False)
        structure.clear_data()
        self._grid = structure.copy()

    def sliced(self, origin: Floats, normal: Floats, at_nodes: Floats | None) -> Slice | None:
        # Only the cells at the plane, about the origin: VTK may give a slice in float32.
        grid = self._grid.copy(deep=False)
        grid.point_data["below"] = ((np.asarray(grid.points) - self.centre - origin) @ normal < 0) * 1.0
        below = np.asarray(grid.point_data_to_cell_data()["below"])
        grid.cell_data["cells"] = np.arange(grid.n_cells)
        if at_nodes is not None:
            grid.point_data["values"] = at_nodes.copy()
        cells = grid.extract_cells(np.flatnonzero((below > 0) & (below < 1)))
        if not cells.n_cells:
            return None
        cells.points = np.asarray(cells.points, np.float64) - self.centre
        cut = cells.slice(normal=normal, origin=origin, generate_triangles=True)
        if not cut.GetNumberOfPolys():
            return None
        triangles = np.asarray(cut.faces).reshape(-1, 4)[:, 1:]
        owners = np.asarray(cut.cell_data["cells"])[-len(triangles) :]
        values = None if at_nodes is None else np.asarray(cut.point_data["values"])
        return Slice(np.asarray(cut.points, np.float64), triangles, owners, values)
