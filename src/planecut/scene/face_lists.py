"""Faces as users give them, checked and made flat: face i is `corners[offsets[i]:offsets[i + 1]]`."""

from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut import limits
from planecut.base.arrays import Indices, Ints, as_floats, as_offsets, frozen, has_mask, offsets_of
from planecut.errors import InputError


def as_faces(faces: Any, offsets: ArrayLike | None, vertex_count: int) -> tuple[Indices, Ints]:
    """Read-only corners and offsets, from rows or lists of vertex numbers, or from flat ones with offsets."""
    flat, bounds = _flatten(faces) if offsets is None else (_flat_corners(faces), as_offsets(offsets))
    return frozen(_checked_corners(flat, bounds, vertex_count)), frozen(bounds)


def _flat_corners(faces: Any) -> NDArray[Any]:
    is_plain = isinstance(faces, np.ndarray) and not has_mask(faces)
    return np.asarray(faces) if is_plain else as_floats(faces, "flat faces")


def _flatten(faces: Any) -> tuple[NDArray[Any], Ints]:
    if isinstance(faces, np.ndarray) and faces.dtype != object and faces.size:
        if faces.ndim != 2:
            raise InputError(f"faces must have shape (m, k) or be a list of lists, not shape {faces.shape}")
        limits.check_faces(len(faces))
        return np.asarray(faces).reshape(-1), np.arange(len(faces) + 1, dtype=np.int64) * faces.shape[1]
    try:
        limits.check_faces(len(faces))
        return np.array(list(chain.from_iterable(faces))), offsets_of([len(face) for face in faces])
    except (TypeError, ValueError):
        raise InputError("faces must be a list of lists of vertex numbers") from None


def _checked_corners(corners: NDArray[Any], offsets: Ints, vertex_count: int) -> Indices:
    if corners.shape != (offsets[-1],):
        raise InputError(f"offsets must run from 0 to the length of the flat faces, shape {corners.shape}")
    limits.check_faces(len(offsets) - 1)
    sizes = np.diff(offsets)
    if sizes.min(initial=3) < 3:
        face = int(np.argmax(sizes < 3))
        raise InputError(f"face {face} has {sizes[face]} corners, but needs 3 or more")
    if corners.dtype.kind not in "iuf" or (
        corners.dtype.kind == "f" and (corners != np.floor(corners)).any()
    ):
        raise InputError("faces must hold whole vertex numbers")
    if corners.size and (corners.min() < 0 or corners.max() >= vertex_count):
        corner = int(np.argmax((corners < 0) | (corners >= vertex_count)))
        face = int(np.searchsorted(offsets, corner, side="right")) - 1
        raise InputError(
            f"face {face} has vertex index {corners[corner]:.0f}, out of range for {vertex_count} vertices"
        )
    return corners.astype(np.int32)
