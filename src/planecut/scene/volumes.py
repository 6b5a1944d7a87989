"""The surface of a coloured volume, which knows the colours inside it too."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, dots, frozen, normalized
from planecut.base.colors import Colors
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.transforms import as_matrix, translation

_INSET = 1e-6  # Of the volume's size. A cut along the cells' walls must show the cells that stay.


class VolumeSurface(Mesh):
    """A mesh that can fill its own sections.

    Attributes:
        volume: a PyVista grid of its own, whose array "RGB" has the colours of its points or its cells.
        frame: the 4 x 4 matrix from the grid's space to the world.
    """

    volume: Any
    frame: Floats

    @classmethod
    def of(cls, surface: Mesh, grid: Any, colors: Floats, *, are_of_cells: bool) -> "VolumeSurface":
        self = surface.as_a(cls)
        structure = grid.copy(deep=False)
        structure.clear_data()
        self.volume, self.frame = structure.copy(), np.eye(4)
        arrays = self.volume.cell_data if are_of_cells else self.volume.point_data
        arrays["RGB"] = colors[:, :3].astype(np.float32)
        return self

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        moved.frame = frozen(as_matrix(matrix) @ self.frame)
        return moved

    def restyled(self, colors: Colors, vertex_colors: Colors | None, material: Material) -> Self:
        """Painted over, it no longer shows the volume's colours."""
        styled = super().restyled(colors, vertex_colors, material)
        styled.volume = None
        return styled

    def cap(self, point: Floats, normal: Floats) -> Mesh | None:
        """The volume's colours on a plane, in triangles that face along its normal; or None."""
        if self.volume is None:
            return None
        centre, linear = np.array(self.volume.center), self.frame[:3, :3]
        frame = self.frame @ translation(centre)
        across, height = linear.T @ normal, (point - frame[:3, 3]) @ normal
        origin = normalized(across) * (height / np.linalg.norm(across) - _INSET * self.volume.length)
        # Only the cells at the plane, about the origin: VTK may give a slice in float32.
        cells = self._cells_at(centre + origin, normalized(across))
        if not cells.n_cells:
            return None
        cells.points = np.asarray(cells.points, np.float64) - centre
        cut = cells.slice(normal=normalized(across), origin=origin, generate_triangles=True)
        if not cut.GetNumberOfPolys():
            return None
        points = np.asarray(cut.points, np.float64) @ linear.T
        points += np.outer(height - points @ normal, normal)
        triangles = np.asarray(cut.faces).reshape(-1, 4)[:, 1:]
        a, b, c = points[triangles.T]
        triangles = np.where(dots(np.cross(b - a, c - a), normal)[:, None] < 0, triangles[:, ::-1], triangles)
        if "RGB" in cut.cell_data:
            colors = np.asarray(cut.cell_data["RGB"])[-len(triangles) :]
        else:
            colors = np.asarray(cut.point_data["RGB"])[triangles].mean(axis=1)
        cap = Mesh(points + frame[:3, 3], triangles, colors.clip(0, 1))
        return cap.with_precision(np.tile(self.precision.max(axis=0), (len(triangles), 1)))

    def _cells_at(self, point: Floats, normal: Floats) -> Any:
        sides = self.volume.copy(deep=False)
        sides.clear_data()
        sides.point_data["below"] = ((np.asarray(sides.points) - point) @ normal < 0).astype(float)
        below = np.asarray(sides.point_data_to_cell_data()["below"])
        return self.volume.extract_cells(np.flatnonzero((below > 0) & (below < 1)))
