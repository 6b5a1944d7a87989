"""Fragment numbers after an edit, from what was known before it: only the new pieces are joined."""

import numpy as np

from planecut._core import bsp, numbering
from planecut.base.arrays import Bools, Indices, offsets_of
from planecut.geometry.paths import Paths
from planecut.trees.bsp.fragments import fragments_of


def renumbered(core: bsp.Tree, leads: Bools) -> tuple[Indices, Bools]:
    """The fragment that each of the core's pieces begins, or -1; and `leads` with the new pieces.

    Args:
        leads: by the number of its first point, whether each older piece begins a fragment.
    """
    rows, corners, triangles = numbering.pieces_from(core, len(leads))
    if len(rows):
        nodes, numbers, faces, firsts, counts = rows.T
        _, samples, own = np.unique(numbers, return_index=True, return_inverse=True)
        dimensions = core.dimensions
        pieces = Paths(np.ascontiguousarray(corners[:, :dimensions]), offsets_of(counts))
        simplices = triangles.reshape(-1, 3, 3)[samples, :dimensions, :dimensions]
        joined = fragments_of(pieces, own.astype(np.int32), nodes, simplices, faces[samples])
        leads = np.append(leads, np.zeros(firsts.max() + 1 - len(leads), bool))
        leads[firsts] = joined.leads
    return numbering.fragment_numbers(core, leads), leads
