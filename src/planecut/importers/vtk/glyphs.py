"""The copies that a `vtkGlyph3DMapper` draws, as one data set for each of its sources."""

from collections.abc import Iterator

import numpy as np
from vtkmodules.vtkCommonDataModel import vtkDataObject

from planecut.base.arrays import Floats, normalized, offsets_of
from planecut.importers.vtk.arrays import CellRuns, PolyData, Vtk, floats_of, input_of

_SCALE, _SOURCE, _MASK, _ORIENTATION = range(4)  # Its input arrays.
_BY_MAGNITUDE, _BY_COMPONENTS = 1, 2
_DIRECTION, _ROTATION = 0, 1


def glyphs_of(mapper: Vtk, data: Vtk) -> Iterator[PolyData]:
    """Each cell has the number of the point of `data` that it stands at."""
    count = data.GetNumberOfPoints()
    if mapper.GetUseSourceTableTree():
        tree = input_of(mapper, 1)
        sources = [tree.GetBlock(number) for number in range(tree.GetNumberOfBlocks())]
    else:
        sources = [input_of(mapper, 1, number) for number in range(mapper.GetNumberOfInputConnections(1))]
    kinds = np.zeros(count, np.int64)
    if mapper.GetSourceIndexing() and (numbers := _array(mapper, data, _SOURCE)) is not None:
        kinds = np.linalg.norm(numbers, axis=1).astype(np.int64).clip(0, len(sources) - 1)
    if mapper.GetMasking() and (mask := _array(mapper, data, _MASK)) is not None:
        kinds[mask[:, 0] == 0] = -1
    centres = np.array([data.GetPoint(number) for number in range(count)]).reshape(-1, 3)
    turns, scales = _turns(mapper, data), _scales(mapper, data)
    kinds[~np.isfinite(centres + scales + turns.sum(axis=1)).all(axis=1)] = -1
    for number, source in enumerate(sources):
        shape, own = PolyData.of(source), np.flatnonzero(kinds == number)
        size, backward = len(shape.points), turns[own].swapaxes(1, 2)
        points = (shape.points * scales[own, None]) @ backward + centres[own, None]
        cells = (
            CellRuns(
                (runs.corners + size * np.arange(len(own))[:, None]).ravel(),
                offsets_of(np.tile(runs.sizes, len(own))),
                own.repeat(len(runs.numbers)),
            )
            for runs in (shape.vertices, shape.lines, shape.polygons)
        )
        copies = PolyData(points.reshape(-1, 3), next(cells), next(cells), next(cells))
        if shape.normals is not None:
            normals = (shape.normals / scales[own, None]) @ backward
            copies = copies._replace(normals=normalized(normals.reshape(-1, 3)))
        yield copies._replace(uv=None if shape.uv is None else np.tile(shape.uv, (len(own), 1)))


def _array(mapper: Vtk, data: Vtk, role: int) -> Floats | None:
    choice, arrays = mapper.GetInputArrayInformation(role), data.GetPointData()
    if choice.Has(vtkDataObject.FIELD_NAME()):
        array = arrays.GetArray(choice.Get(vtkDataObject.FIELD_NAME()))
    elif choice.Has(vtkDataObject.FIELD_ATTRIBUTE_TYPE()):
        array = arrays.GetAttribute(choice.Get(vtkDataObject.FIELD_ATTRIBUTE_TYPE()))
    else:
        return None
    return None if array is None else floats_of(array).reshape(data.GetNumberOfPoints(), -1)


def _scales(mapper: Vtk, data: Vtk) -> Floats:
    scales = np.ones((data.GetNumberOfPoints(), 3))
    if not mapper.GetScaling():
        return scales
    values, mode = _array(mapper, data, _SCALE), mapper.GetScaleMode()
    if values is not None and (mode == _BY_MAGNITUDE or (mode == _BY_COMPONENTS and values.shape[1] == 3)):
        scales *= np.linalg.norm(values, axis=1, keepdims=True) if mode == _BY_MAGNITUDE else values
        if mapper.GetClamping():
            low, high = mapper.GetRange()
            scales = (scales.clip(low, high) - low) / (high - low or 1)
    scales *= mapper.GetScaleFactor()
    return np.where(scales == 0, 1e-10, scales)


def _turns(mapper: Vtk, data: Vtk) -> Floats:
    """(n, 3, 3)."""
    values, mode = _array(mapper, data, _ORIENTATION), mapper.GetOrientationMode()
    if not mapper.GetOrient() or values is None or values.shape[1] < 3:
        return np.tile(np.eye(3), (data.GetNumberOfPoints(), 1, 1))
    if mode == _DIRECTION:  # Half a turn about the line midway between x and the direction.
        axes = normalized(normalized(values[:, :3]) + np.array([1, 0, 0]))
        axes[~axes.any(axis=1)] = 0, 1, 0
        is_along_x = ~values[:, 1:3].any(axis=1) & (values[:, 0] >= 0)
        return _rotations(np.where(is_along_x[:, None], (1, 0, 0, 0), np.pad(axes, ((0, 0), (1, 0)))))
    if mode != _ROTATION:
        return _rotations(values / np.linalg.norm(values, axis=1, keepdims=True).clip(1e-300))
    halves = np.radians(values) / 2
    x, y, z = (
        _rotations(np.column_stack([np.cos(half), np.outer(np.sin(half), axis)]))
        for half, axis in zip(halves.T, np.eye(3), strict=True)
    )
    return np.asarray(z @ x @ y)


def _rotations(quaternions: Floats) -> Floats:
    cross = np.cross(np.eye(3), quaternions[:, None, 1:])
    return np.asarray(np.eye(3) + 2 * quaternions[:, :1, None] * cross + 2 * cross @ cross)
