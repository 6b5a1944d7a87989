"""What readers share in turning a file's arrays into meshes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, run_starts
from planecut.errors import ReadError


def check_objects(count: int) -> None:
    limits.check("MAX_OBJECTS", count, "meshes or instances")


def mesh_runs(keys: NDArray[Any]) -> Iterator[tuple[int, int]]:
    """The start and end of each run of equal keys. A mesh for each run keeps the file's order of faces."""
    starts = np.flatnonzero(run_starts(keys))
    check_objects(len(starts))
    for start, end in pairwise([*starts.tolist(), len(keys)]):
        jobs.report("building meshes", start / len(keys))
        yield start, end


def compacted(corners: Ints) -> tuple[Ints, Ints]:
    """The vertices that these corners use, ascending, and the corners renumbered to match."""
    low, high = (int(corners.min()), int(corners.max())) if len(corners) else (0, 0)
    if high - low > 8 * len(corners):
        return np.unique(corners, return_inverse=True)
    used = np.zeros(high - low + 1, bool)
    used[corners - low] = True
    return np.flatnonzero(used) + low, (np.cumsum(used) - 1)[corners - low]


def out_of_range(indices: NDArray[Any], count: int) -> int | None:
    """The position of the first index that is not a whole number in 0..count - 1."""
    valid = (indices >= 0) & (indices < count)
    if indices.dtype.kind == "f":
        valid &= indices == np.floor(indices)
    return None if valid.all() else int(np.argmin(valid))


def as_indices(numbers: NDArray[Any], count: int, what: str, among: str) -> Ints:
    """The numbers as integers, if all are in range. `among` words that range, with {} for the count."""
    if (wrong := out_of_range(numbers.ravel(), count)) is not None:
        raise ReadError(f"{what} {numbers.flat[wrong]:.15g} is out of range for {among.format(f'{count:,}')}")
    return numbers.astype(np.int64)


def unit_colors(channels: Floats) -> Floats:
    """Colours in 0..1, from a format in which they may run to 1 or to 255."""
    channels = np.nan_to_num(channels)
    return np.clip(channels / 255 if channels.max(initial=0) >= 2 else channels, 0, 1)


def unit_alphas(values: Floats) -> Floats:
    """Some programs leave alpha zero throughout, and mean nothing by it."""
    alphas = unit_colors(values)
    return alphas if alphas.any() else np.ones_like(alphas)


def finite(values: Floats) -> Floats:
    """Normals or uv with zero for what is no number. Exporters write that for faces without area."""
    return np.where((np.abs(values) <= limits.MAX_COORDINATE).all(axis=-1, keepdims=True), values, 0.0)
