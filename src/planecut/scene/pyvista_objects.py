"""PyVista data sets as planecut geometry."""

import inspect
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np

from planecut.base.arguments import is_a
from planecut.base.arrays import Bools, Floats, Ints, offsets_of, owners_of, take_runs
from planecut.base.colors import as_colors
from planecut.errors import InputError
from planecut.geometry.triangulate import strip_triangles
from planecut.scene.fields import ScalarField, all_colored_by, numeric_arrays
from planecut.scene.lines import Lines, Points
from planecut.scene.masks import masked_rows
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry, distinct_names
from planecut.scene.volumes import VolumeSurface, VtkGrid

_COLOR_ARRAYS = ("rgba", "rgb", "colors", "color")
_GHOSTS, _HIDDEN_POINT, _HIDDEN_CELL = "vtkGhostType", 2, 32  # How VTK marks what is blanked.


def from_pyvista(item: Any) -> list[Geometry]:
    """Each piece in its active scalars. Those of one name share their range."""
    pieces = list(_pieces_of(item, None))
    objects = [piece for piece, _ in pieces]
    for field in {field for _, field in pieces if field is not None}:
        numbers = [n for n, (piece, own) in enumerate(pieces) if own == field and field in piece.field_names]
        shown = all_colored_by([objects[n] for n in numbers], field, {}) if numbers else []
        for number, piece in zip(numbers, shown, strict=True):
            objects[number] = piece
    return objects


def _pieces_of(item: Any, name: str | None) -> Iterator[tuple[Geometry, str | None]]:
    """Each piece, with the name of the field that it is to show."""
    if is_a(item, "pyvista", "MultiBlock"):
        for key, block in zip(distinct_names([key or "block" for key in item.keys()]), item, strict=True):  # noqa: SIM118
            if block is not None:
                yield from _pieces_of(block, key if name is None else f"{name}/{key}")
    elif is_a(item, "pyvista", "DataSet"):
        association, active = item.active_scalars_info
        has_colors = any(_vtk_colors(arrays) is not None for arrays in (item.point_data, item.cell_data))
        if association.name == "CELL" and active in item.point_data:  # It would be found first.
            item = item.copy(deep=False)
            item.point_data.remove(active)
        yield from ((piece, None if has_colors else active) for piece in _from_data_set(item, name))
    else:
        raise InputError(f"a PyVista {type(item).__name__} has no geometry to draw")


def _from_data_set(item: Any, name: str | None) -> Iterator[Geometry]:
    if is_a(item, "pyvista", "PolyData"):
        yield from _from_polydata(item, name)
    elif is_a(item, "pyvista", "PointSet"):
        yield Points(
            _vtk_points(item), _vtk_colors(item.point_data), name, fields=_vtk_fields(item.point_data)
        )
    else:
        data = _without_blanks(item)
        recent = "algorithm" in inspect.signature(data.extract_surface).parameters
        surface = data.extract_surface(**({"algorithm": "dataset_surface"} if recent else {}))
        cell_colors = _vtk_colors(data.cell_data)
        colors = _vtk_colors(data.point_data) if cell_colors is None else cell_colors
        inside = None if colors is None else ScalarField(colors[:, :3], is_at_vertices=cell_colors is None)
        fields = _vtk_fields(data.point_data), _vtk_fields(data.cell_data)
        for piece in _from_polydata(surface, name):
            if isinstance(piece, Mesh):
                yield VolumeSurface.of(piece, VtkGrid(data, *fields), inside)
            else:
                yield piece


def _vtk_fields(arrays: Any) -> dict[str, Any]:
    """Without VTK's own bookkeeping, and the normals, which are kept as such."""
    skipped = (_GHOSTS, "vtkOriginalPointIds", "vtkOriginalCellIds", "Normals")
    return numeric_arrays({key: arrays[key] for key in arrays.keys() if key not in skipped})  # noqa: SIM118


def _ghosts(arrays: Any, flags: int, count: int) -> Bools:
    return np.asarray(arrays[_GHOSTS]) & flags > 0 if _GHOSTS in arrays else np.zeros(count, bool)


def _blank_points(data: Any) -> Bools:
    blank = _ghosts(data.point_data, _HIDDEN_POINT, data.n_points)
    return blank if is_a(data, "pyvista", "ImageData") else blank | np.isnan(data.points).any(axis=1)


def _vtk_points(data: Any) -> Any:
    """Masked where they are blanked or NaN."""
    return masked_rows(np.asarray(data.points), _blank_points(data))


def _without_blanks(data: Any) -> Any:
    """Cells go before the surface is taken, so that a hole in a volume has walls."""
    blank_points, blank_cells = _blank_points(data), _ghosts(data.cell_data, _HIDDEN_CELL, data.n_cells)
    if not blank_points.any() and not blank_cells.any():
        return data
    marked = data.copy(deep=False)
    marked.clear_data()
    marked.point_data["blank"] = blank_points.astype(float)
    blank_cells |= np.asarray(marked.point_data_to_cell_data()["blank"]) > 0
    whole = data.copy(deep=False)
    for arrays in (whole.point_data, whole.cell_data):
        arrays.pop(_GHOSTS, None)
    return whole.extract_cells(np.flatnonzero(~blank_cells))


def _from_polydata(data: Any, name: str | None) -> Iterator[Geometry]:
    vertices, shown = _vtk_points(data), ~_ghosts(data.cell_data, _HIDDEN_CELL, data.n_cells)
    point_colors, cell_colors = _vtk_colors(data.point_data), _vtk_colors(data.cell_data)
    # VTK numbers its cells in this order.
    dots, lines, polygons, strips = (
        _vtk_cells(cells) for cells in (data.GetVerts(), data.GetLines(), data.GetPolys(), data.GetStrips())
    )
    firsts = offsets_of([len(offsets) - 1 for _, offsets in (dots, lines, polygons, strips)])

    point_fields, cell_fields = _vtk_fields(data.point_data), _vtk_fields(data.cell_data)
    point_colors = point_colors if cell_colors is None else None

    def taken(values: Any, rows: Ints) -> Any:
        if isinstance(values, dict):
            return {key: each[rows] for key, each in values.items()}
        return None if values is None else values[rows]

    triangles = strips[0][strip_triangles(strips[1])]
    corners = np.concatenate([polygons[0], triangles.reshape(-1)])
    offsets = offsets_of(np.concatenate([np.diff(polygons[1]), np.full(len(triangles), 3)]))
    strip_cells = np.repeat(np.arange(firsts[3], firsts[4]), np.maximum(np.diff(strips[1]) - 2, 0))
    cells, corners, offsets = _at_least(
        3, shown, np.concatenate([np.arange(firsts[2], firsts[3]), strip_cells]), corners, offsets
    )
    if len(cells):
        normals, uv = data.point_data.active_normals, data.active_texture_coordinates
        yield Mesh(
            vertices,
            corners,
            taken(cell_colors, cells),
            name,
            offsets=offsets,
            vertex_colors=point_colors,
            fields=point_fields,
            face_fields=taken(cell_fields, cells),
            uv=None if uv is None else np.nan_to_num(np.asarray(uv))[corners, :2],
            normals=None if normals is None else np.nan_to_num(np.asarray(normals))[corners],
        )
    cells, corners, offsets = _at_least(2, shown, np.arange(firsts[1], firsts[2]), *lines)
    if len(cells):
        yield Lines(
            vertices[corners],
            taken(cell_colors, cells),
            name,
            offsets=offsets,
            vertex_colors=taken(point_colors, corners),
            fields=taken(point_fields, corners),
            line_fields=taken(cell_fields, cells),
        )
    cells, corners, offsets = _at_least(1, shown, owners_of(dots[1]), dots[0], np.arange(len(dots[0]) + 1))
    if len(cells):
        colors = taken(point_colors, corners) if cell_colors is None else cell_colors[cells]
        yield Points(
            vertices[corners], colors, name, fields=taken(cell_fields, cells) | taken(point_fields, corners)
        )


def _at_least(size: int, shown: Bools, cells: Ints, corners: Ints, offsets: Ints) -> tuple[Ints, Ints, Ints]:
    """The cells that are shown, and have enough corners to draw. VTK's filters leave some that do not."""
    kept = np.flatnonzero((np.diff(offsets) >= size) & shown[cells])
    indices, bounds = take_runs(offsets, kept)
    return cells[kept], corners[indices], bounds


def _vtk_cells(cells: Any) -> tuple[Ints, Ints]:
    if not cells.GetNumberOfCells():
        return np.empty(0, np.int64), np.zeros(1, np.int64)
    to_numpy = sys.modules["pyvista"].convert_array
    corners, offsets = to_numpy(cells.GetConnectivityArray()), to_numpy(cells.GetOffsetsArray())
    return corners.astype(np.int64), offsets.astype(np.int64)


def _vtk_colors(arrays: Any) -> Floats | None:
    """RGB(A) from the active scalars if they are bytes, or from an array with a name that says so."""
    for key in arrays.keys():  # noqa: SIM118
        values, named = np.asarray(arrays[key]), key.lower() in _COLOR_ARRAYS
        if values.ndim != 2 or values.shape[1] not in (3, 4) or not len(values):
            continue
        if values.dtype == np.uint8 and (named or key == arrays.active_scalars_name):
            return as_colors(values)
        if named and not ((values < 0) | (values > 1)).any():
            return as_colors(np.ma.masked_invalid(values))
    return None
