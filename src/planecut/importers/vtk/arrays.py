"""VTK's arrays, matrices, images and cells, in NumPy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkCommonCore import vtkDoubleArray
from vtkmodules.vtkFiltersGeometry import vtkDataSetSurfaceFilter, vtkGeometryFilter

from planecut.base.arrays import Floats, Ints, normalized, offsets_of, owners_of, successors_of, take_runs
from planecut.geometry.triangulate import strip_triangles

Vtk = Any
"""An object of VTK's, which is known by `IsA`."""


class CellRuns(NamedTuple):
    """Cells of one kind, end to end."""

    corners: Ints
    offsets: Ints
    numbers: Ints
    """Of each among all the data set's cells."""

    @classmethod
    def of(cls, rows: Ints, numbers: Ints) -> "CellRuns":
        return cls(rows.ravel(), np.arange(len(rows) + 1) * rows.shape[1], numbers)

    @property
    def sizes(self) -> Ints:
        return np.diff(self.offsets)

    def where(self, chosen: NDArray[np.bool_]) -> "CellRuns":
        if chosen.all():
            return self
        corners, offsets = take_runs(self.offsets, np.flatnonzero(chosen))
        return CellRuns(self.corners[corners], offsets, self.numbers[chosen])

    def followed_by(self, other: "CellRuns") -> "CellRuns":
        if not len(other.numbers):
            return self
        offsets = offsets_of(np.append(self.sizes, other.sizes))
        return CellRuns(
            np.append(self.corners, other.corners), offsets, np.append(self.numbers, other.numbers)
        )

    def strips(self, *, fans: bool = False) -> "CellRuns":
        """The triangles that they make as strips, or as fans."""
        rows = self.corners[strip_triangles(self.offsets, fans=fans)]
        return CellRuns.of(rows, self.numbers.repeat(np.maximum(self.sizes - 2, 0)))

    def dots(self) -> "CellRuns":
        return CellRuns.of(self.corners[:, None], self.numbers.repeat(self.sizes))

    def segments(self, *, closed: bool = False) -> "CellRuns":
        following = successors_of(self.offsets)
        kept = np.flatnonzero(closed | (following > np.arange(len(following))))
        rows = np.column_stack([self.corners[kept], self.corners[following[kept]]])
        return CellRuns.of(rows, self.numbers[owners_of(self.offsets)[kept]])

    def distinct(self) -> "CellRuns":
        """Of dots or segments that are the same, the last: it is the one that shows."""
        if not len(self.numbers):
            return self
        rows = np.sort(self.corners.reshape(len(self.numbers), -1), axis=1)
        keys = rows[:, 0] * (rows.max() + 1) + rows[:, -1]
        kept = np.zeros(len(keys), bool)
        kept[len(keys) - 1 - np.unique(keys[::-1], return_index=True)[1]] = True
        return self.where(kept)


class PolyData(NamedTuple):
    """What a mapper draws of a data set."""

    points: Floats
    vertices: CellRuns
    lines: CellRuns
    polygons: CellRuns
    normals: Floats | None = None
    cell_normals: Floats | None = None
    uv: Floats | None = None

    @classmethod
    def of(cls, data: Vtk) -> "PolyData":
        """Of a `vtkPolyData`. Cells with too few points, or with one that is not finite, are left out."""
        points = floats_of(data.GetPoints().GetData()) if data.GetNumberOfPoints() else np.empty((0, 3))
        is_lost, kinds, first = np.asarray(~np.isfinite(points).all(axis=1)), [], 0
        for least, cells in (
            (1, data.GetVerts()),
            (2, data.GetLines()),
            (3, data.GetPolys()),
            (3, data.GetStrips()),
        ):
            count = cells.GetNumberOfCells()
            runs = CellRuns(np.empty(0, np.int64), np.zeros(1, np.int64), first + np.arange(count))
            if count:
                arrays = cells.GetConnectivityArray(), cells.GetOffsetsArray()
                runs = CellRuns(*(numbers_of(array).astype(np.int64) for array in arrays), runs.numbers)  # type: ignore[call-arg]
            if is_lost.any():
                runs = runs.dots() if least == 1 else runs.segments() if least == 2 else runs
                runs = runs.where(
                    np.bincount(owners_of(runs.offsets), is_lost[runs.corners], len(runs.numbers)) == 0
                )
            kinds.append(runs.where(runs.sizes >= least))
            first += count
        points[is_lost] = 0
        found = (
            data.GetPointData().GetNormals(),
            data.GetCellData().GetNormals(),
            data.GetPointData().GetTCoords(),
        )
        normals, cell_normals, uv = (
            None if each is None else np.nan_to_num(floats_of(each)) for each in found
        )
        if uv is not None:
            uv = np.column_stack([uv, np.zeros(len(uv))])[:, :2]
        return cls(
            points,
            kinds[0].dots(),
            kinds[1],
            kinds[2].followed_by(kinds[3].strips()),
            normals,
            cell_normals,
            uv,
        )

    def transformed(self, matrix: Floats) -> "PolyData":
        if (matrix == np.eye(4)).all():
            return self
        points = self.points @ matrix[:, :3].T + matrix[:, 3]
        inverse = np.linalg.pinv(matrix[:3, :3])
        normals, cell_normals = (
            None if n is None else normalized(n @ inverse) for n in (self.normals, self.cell_normals)
        )
        return self._replace(points=points[:, :3] / points[:, 3:], normals=normals, cell_normals=cell_normals)


def surface_of(data: Vtk) -> Vtk:
    """The `vtkPolyData` that stands for any data set, with its arrays."""
    if data.IsA("vtkPolyData"):
        return data
    has_blanks = data.GetCellGhostArray() is not None or data.GetPointGhostArray() is not None
    surface = vtkGeometryFilter() if has_blanks else vtkDataSetSurfaceFilter()
    surface.SetInputData(data)
    surface.Update()
    return surface.GetOutput()


def copy_of(item: Vtk) -> Vtk:
    """A shallow one, of VTK's own class."""
    kind = next(each for each in type(item).__mro__ if each.__module__.startswith("vtkmodules.vtk"))
    other = kind()
    other.ShallowCopy(item)
    return other


def copy_settings(source: Vtk, target: Vtk, *names: str) -> None:
    """By the getters and setters of these names."""
    for name in names:
        getattr(target, f"Set{name}")(getattr(source, f"Get{name}")())


def input_of(algorithm: Vtk, port: int = 0, connection: int = 0) -> Vtk:
    """What it is fed, brought up to date, or None."""
    if algorithm.GetNumberOfInputConnections(port) <= connection:
        return None
    link = algorithm.GetInputConnection(port, connection)
    link.GetProducer().Update(link.GetIndex())
    return algorithm.GetInputDataObject(port, connection)


def numbers_of(array: Vtk) -> NDArray[Any]:
    """A view of it, where that can be: never to be written to or kept."""
    if array.IsA("vtkBitArray") or not array.HasStandardMemoryLayout():
        array, given = vtkDoubleArray(), array
        array.DeepCopy(given)
    return np.asarray(vtk_to_numpy(array))


def floats_of(array: Vtk) -> Floats:
    return np.array(numbers_of(array), np.float64)


def matrix_of(matrix: Vtk) -> Floats:
    return np.array([[matrix.GetElement(row, column) for column in range(4)] for row in range(4)])
