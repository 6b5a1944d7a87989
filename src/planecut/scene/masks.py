"""Missing data, as NumPy's masked arrays mark it. Whatever needs a masked value is left out."""

from typing import Any

import numpy as np

from planecut.base.arrays import Bools, Ints, has_mask, offsets_of, owners_of


def masked_rows(points: Any, missing: Bools) -> Any:
    """The (n, 3) points, masked where they are missing, if any are."""
    return np.ma.array(points, mask=missing.repeat(3)) if missing.any() else points


def unmasked(values: Any) -> tuple[Any, Bools | None]:
    """The rows, and which of them have a masked entry, if any do.

    Those become copies of a row that is known, so that they keep their numbers and lie within the data.
    """
    if not has_mask(values):
        return values, None
    try:
        given = np.ma.array(values)
    except ValueError:  # Rows of different lengths, which the caller's own check names.
        return values, None
    if given.ndim != 2:
        return values, None
    rows, missing = np.array(given.data), np.ma.getmaskarray(given).any(axis=1)
    rows[missing] = 0 if missing.all() else rows[np.argmin(missing)]
    return rows, np.asarray(missing)


def unpadded(faces: Any) -> tuple[Any, Ints, Bools]:
    """(m, k) faces, in which masks pad the shorter ones, as flat corners and offsets.

    Also returns which faces have too few corners left. Those hold vertex 0 in their place.
    """
    known = ~np.ma.getmaskarray(faces)
    lacking = known.sum(axis=1) < 3
    known[lacking] = True
    return np.where(lacking[:, None], 0, faces.data)[known], offsets_of(known.sum(axis=1)), lacking


def unbroken_runs(missing: Bools, offsets: Ints) -> tuple[Bools, Ints, Ints]:
    """Polylines broken at missing points: the points that are kept, new offsets, and each run's polyline."""
    owners = owners_of(offsets)
    runs = np.cumsum(missing) + owners
    kept = ~missing & (np.bincount(runs, ~missing)[runs] > 1)
    _, firsts, sizes = np.unique(runs[kept], return_index=True, return_counts=True)
    return kept, offsets_of(sizes), owners[kept][firsts]
