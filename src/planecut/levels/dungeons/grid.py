"""Kinds of cell, and the shapes that sets of cells make."""

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bools, Floats
from planecut.geometry.paths import Paths

ROCK, WALL, ROOM, CORRIDOR = range(4)
NAMES = ("rock", "wall", "room", "corridor")


def walls_around(floor: Bools) -> Bools:
    """The cells beside or diagonal to the floor, thickened until no two meet only at a corner."""
    padded = np.pad(floor, 1)
    tall = padded[:-2] | padded[1:-1] | padded[2:]
    built: Bools = tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]
    while (pinched := _pinches(built)).any():
        built[:-1, :-1] |= pinched
        built[:-1, 1:] |= pinched
    return built & ~floor


def _pinches(cells: Bools) -> Bools:
    """Whether each block of two by two is a chequerboard."""
    corner = cells[:-1, :-1]
    found: Bools = (corner == cells[1:, 1:]) & (corner != cells[1:, :-1]) & (corner != cells[:-1, 1:])
    return found


def outline(cells: Bools) -> Floats:
    """(n, 2, 2): the longest straight pieces of the cells' boundary, as (column, row).

    They run around the cells as rings of positive area do.
    """
    padded = np.pad(cells, 1).astype(np.int8)
    level = _boundaries_between_rows(padded)
    upright = _boundaries_between_rows(padded.T)[:, ::-1, ::-1]  # A mirror image runs the other way.
    return np.concatenate([level, upright])


def _boundaries_between_rows(padded: NDArray[np.int8]) -> Floats:
    steps = np.diff(padded, axis=0)
    rows, columns = np.nonzero(np.diff(steps, axis=1))
    signs = steps[rows, columns + 1][:-1]
    pieces = np.column_stack([columns[:-1], rows[:-1], columns[1:], rows[1:]]).reshape(-1, 2, 2)
    return np.concatenate([pieces[signs > 0], pieces[signs < 0, ::-1]]).astype(np.float64)


def rings(cells: Bools) -> Paths:
    """The cells' boundary as closed rings of (column, row). Holes run the other way round."""
    pieces = outline(cells)
    starts, ends = (pieces @ [cells.shape[0] + 1, 1]).T
    # As many pieces start at a corner as end there, so sorting both pairs them up.
    successors = np.empty(len(pieces), np.int64)
    successors[np.argsort(ends, kind="stable")] = np.argsort(starts, kind="stable")
    following, order, offsets = successors.tolist(), [], [0]
    for piece in range(len(pieces)):
        while following[piece] >= 0:
            order.append(piece)
            following[piece], piece = -1, following[piece]
        if len(order) > offsets[-1]:
            offsets.append(len(order))
    return Paths(pieces[order, 0], np.array(offsets))
