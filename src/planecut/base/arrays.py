"""Array types, checks on arrays that users pass in, and ragged lists kept as values plus offsets."""

import sys
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut import limits
from planecut.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Indices = NDArray[np.int32]
Bools = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Scalar = TypeVar("Scalar", bound=np.generic)


def has_mask(values: object) -> bool:
    """Whether this is a masked array, or a list that holds one, with an entry masked."""
    if "numpy.ma" not in sys.modules:  # It is slow to import, and whoever holds such an array has done so.
        return False
    rows = values if isinstance(values, list | tuple) else [values]
    return any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, rows))) and any(
        map(np.ma.is_masked, rows)
    )


def as_floats(values: ArrayLike, what: str) -> Floats:
    """A private float64 copy. What is masked becomes NaN: the number under a mask means nothing."""
    if isinstance(values, np.ndarray) and values.dtype.kind == "c":
        raise InputError(f"{what} must be real numbers, not complex ones")
    try:
        if has_mask(values):
            return np.array(np.ma.array(values, np.float64).filled(np.nan), order="C")
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{what} must be an array of numbers: {error}") from None


def as_points(values: ArrayLike, what: str, dimensions: int = 3) -> Floats:
    """A read-only (n, dimensions) copy with every coordinate finite."""
    points = as_floats(values, what)
    if points.size == 0:
        points = points.reshape(0, dimensions)
    if points.ndim != 2 or points.shape[1] != dimensions:
        raise InputError(f"{what} must have shape (n, {dimensions}), not {points.shape}")
    limit = limits.MAX_COORDINATE
    if not (points.min(initial=0) >= -limit and points.max(initial=0) <= limit):
        row = int(np.argmin((np.abs(points) <= limit).all(axis=1)))
        cause = f"is larger than {limit:g}" if np.isfinite(points[row]).all() else "is not finite"
        cause += ", or is masked" * has_mask(values)
        raise InputError(f"{what}[{row}] {cause}: {points[row].tolist()}")
    return frozen(points)


def as_vectors(values: Any, what: str, width: int) -> Floats:
    """(..., width) float64, not copied if it is that already."""
    rows: Floats = values if type(values) is np.ndarray and values.dtype == float else as_floats(values, what)
    if rows.shape == (0,):
        return rows.reshape(0, width)
    if rows.shape[-1:] != (width,):
        raise InputError(f"{what} must have shape (..., {width}), not {rows.shape}")
    return rows


def as_queries(values: ArrayLike, what: str, width: int) -> tuple[Floats, tuple[int, ...]]:
    """(..., width) finite points as (n, width), and the shape that has one answer for each."""
    given = as_vectors(values, what, width)
    return as_points(given.reshape(-1, width), what, width), given.shape[:-1]


def as_vector(value: ArrayLike, what: str, dimensions: int = 3) -> Floats:
    """One read-only, finite point or direction."""
    vector = as_floats(value, what)
    if vector.shape != (dimensions,) or not (np.abs(vector) <= limits.MAX_COORDINATE).all():
        raise InputError(f"{what} must be {dimensions} finite numbers, not {vector.tolist()}")
    return frozen(vector)


def as_direction(value: ArrayLike, what: str) -> Floats:
    """A read-only unit vector."""
    vector = as_vector(value, what)
    if not vector.any():
        raise InputError(f"{what} must not be zero")
    return frozen(normalized(vector / np.abs(vector).max()))


def as_positive(value: float, what: str) -> float:
    number = as_floats(value, what)
    if isinstance(value, bool) or number.ndim or not 0 < number < np.inf:
        raise InputError(f"{what} must be a positive number, not {value!r}")
    return float(number)


def as_number(value: Any, what: str, least: float = -np.inf, most: float = np.inf) -> float:
    """One finite number within the bounds, which are included."""
    number = as_floats(value, what)
    if isinstance(value, bool) or number.ndim or not (np.isfinite(number) and least <= number <= most):
        lower = f", {least:g} or more" if least > -np.inf else ""
        span = f" from {least:g} to {most:g}" if most < np.inf else lower
        raise InputError(f"{what} must be a number{span}, not {value!r}")
    return float(number)


def as_whole(value: Any, what: str, least: int = 1, most: int | None = None) -> int:
    is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
    if not is_whole or value < least or (most is not None and value > most):
        span = f"{least:,} or more" if most is None else f"from {least:,} to {most:,}"
        raise InputError(f"{what} must be a whole number, {span}, not {value!r}")
    return int(value)


def as_offsets(offsets: ArrayLike) -> Ints:
    """The bounds of runs in a flat array."""
    bounds = as_floats(offsets, "offsets")
    if bounds.ndim != 1 or not len(bounds) or bounds[0] != 0:
        raise InputError("offsets must be a list that starts with 0")
    if not ((np.abs(bounds) < 2**53) & (bounds == np.floor(bounds))).all():
        raise InputError("offsets must be whole numbers")
    return bounds.astype(np.int64)


def frozen(array: NDArray[Scalar]) -> NDArray[Scalar]:
    """The same array, read-only: what is derived from it is cached."""
    array.flags.writeable = False
    return array


def dots(first: Floats, second: Floats) -> Floats:
    """Dot products along the last axis."""
    products: Floats = np.einsum("...i,...i", first, second)
    return products


def normalized(vectors: Floats) -> Floats:
    """Unit vectors along the last axis; zero stays zero."""
    lengths = np.sqrt(dots(vectors, vectors))[..., None]
    result: Floats = vectors / np.where(lengths > 0, lengths, 1)
    return result


def joined(arrays: Iterable[NDArray[Any]], empty: NDArray[Scalar]) -> NDArray[Scalar]:
    """The arrays end to end with the type of `empty`, which stands in when there are none."""
    parts = list(arrays) or [empty]
    if len(parts) == 1:
        return parts[0].astype(empty.dtype, copy=False)
    return np.concatenate(parts, dtype=empty.dtype)


def offsets_of(counts: ArrayLike) -> Ints:
    """Where each run starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def owners_of(offsets: Ints) -> Ints:
    """The run that each value belongs to."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def steps_of(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths: each item's run, and its place in that run."""
    offsets = offsets_of(counts)
    owners = owners_of(offsets)
    return owners, np.arange(len(owners)) - offsets[owners]


def successors_of(offsets: Ints) -> Ints:
    """The next value's position, when each run is a closed, non-empty ring."""
    following = np.arange(1, offsets[-1] + 1)
    following[offsets[1:] - 1] = offsets[:-1]
    return following


def ranges_of(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """So many consecutive positions from each start, end to end, and the offsets of those runs."""
    offsets = offsets_of(counts)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], counts), offsets


def take_runs(offsets: Ints, runs: NDArray[np.integer[Any]]) -> tuple[Ints, Ints]:
    """The positions of the chosen runs' values, and their offsets once gathered."""
    starts = offsets[runs]
    return ranges_of(starts, offsets[runs + 1] - starts)


def split_runs(values: NDArray[Scalar], offsets: Ints) -> list[NDArray[Scalar]]:
    return [values[start:end] for start, end in pairwise(offsets.tolist())]


def run_starts(first: NDArray[Any], *others: NDArray[Any]) -> Bools:
    """Whether each row starts a stretch over which no column changes."""
    starts = np.ones(len(first), bool)
    starts[1:] = first[1:] != first[:-1]
    for column in others:
        starts[1:] |= column[1:] != column[:-1]
    return starts


def runs_of(*columns: NDArray[Any]) -> list[tuple[int, int]]:
    """The start and end of each such stretch."""
    return list(pairwise([*np.flatnonzero(run_starts(*columns)).tolist(), len(columns[0])]))


def groups_of(keys: NDArray[np.integer[Any]]) -> list[tuple[int, Ints]]:
    """Each distinct key, from the least, with the positions that have it."""
    order = np.argsort(keys, kind="stable")
    return [(int(keys[order[start]]), order[start:end]) for start, end in runs_of(keys[order])]


def segments_along(points: Floats, offsets: Ints) -> tuple[Floats, Ints]:
    """(n, 2, d) segments of polylines, and the polyline of each. A single point is a segment of no length."""
    owners = owners_of(offsets)
    continues = np.append(owners[:-1] == owners[1:], False)[: len(owners)]
    starts = np.flatnonzero(continues | (np.diff(offsets) == 1)[owners])
    return points[np.column_stack([starts, starts + continues[starts]])], owners[starts]


def sums_by(groups: Ints | Indices, values: Floats, count: int) -> Floats:
    """The sum of the rows of each of `count` groups."""
    columns = values.reshape(len(values), int(np.prod(values.shape[1:]))).T
    sums = np.array([np.bincount(groups, column, count) for column in columns], np.float64)
    return sums.T.reshape(count, *values.shape[1:])


def means_by(groups: Ints, rows: Floats, count: int) -> Floats:
    """The same for the means of (n, k) rows. That of a group without any is zero."""
    return sums_by(groups, rows, count) / np.maximum(np.bincount(groups, minlength=count), 1)[:, None]


def maxima_by(groups: Ints, values: Floats, count: int, least: float = 0) -> Floats:
    maxima = np.full(count, least, np.float64)
    np.maximum.at(maxima, groups, values)
    return maxima
