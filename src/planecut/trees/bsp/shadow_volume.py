"""What one light reaches, from a BSP tree of its shadows."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from planecut._core import bsp
from planecut.base.arrays import Bools, Floats, frozen, offsets_of, split_runs, take_runs
from planecut.base.jobs import thread_count
from planecut.errors import InputError
from planecut.scene.lights import Light
from planecut.trees.bsp.build_options import cut_limit
from planecut.trees.bsp.dynamic import DynamicBSP
from planecut.trees.bsp.space import as_distance, as_eye, as_rows


class ShadowVolume:
    """A tree's faces as convex polygons that are each wholly lit or wholly in shadow.

    A polygon is lit if the light reaches either of its sides. Later edits of the tree change nothing here.

    Attributes:
        points, offsets: polygon i is `points[offsets[i]:offsets[i + 1]]`.
        lit: for each polygon.
        sources, triangles: the face that each is part of, ascending, and its row in the tree's `triangles`.
    """

    def __init__(self, tree: DynamicBSP, light: object) -> None:
        if not isinstance(light, Light):
            raise InputError(f"light must be a planecut.Light, not {type(light).__name__}")
        if tree.dimensions != 3:
            raise InputError("the light of a 2D tree is a point: give its 2 coordinates")
        tree.check_complete("they have no order from the light")
        whole = tree.table.whole
        casts = (tree.scene.face_colors[whole.faces, 3] >= 1) & light.casts_shadow
        # Every fragment may be cut, and most are fans of two triangles.
        with cut_limit(2 * len(tree.layout.piece_triangles), "this shadow volume") as most_cuts:
            self._core = bsp.ShadowVolume(
                tree.layout.core, as_eye(light.position, light.direction, 3)[0], casts, most_cuts
            )
        self.light, self._tree = light, tree

        # A triangle that is all lit or all dark is put together again.
        points, counts, triangles, lit = self._core.take_pieces()
        some_lit, some_dark = (np.bincount(triangles[kind], minlength=len(casts)) > 0 for kind in (lit, ~lit))
        uniform = np.flatnonzero(some_lit != some_dark)
        parts = np.flatnonzero((some_lit & some_dark)[triangles])
        chosen = np.concatenate([parts, len(counts) + np.arange(len(uniform))])
        owners = np.concatenate([triangles[parts], uniform])
        order = np.argsort(owners, kind="stable")
        corners, offsets = take_runs(offsets_of(np.append(counts, np.full(len(uniform), 3))), chosen[order])
        self.points = frozen(np.concatenate([points, whole.simplices[uniform].reshape(-1, 3)])[corners])
        self.offsets = frozen(offsets)
        self.lit = frozen(np.concatenate([lit[parts], some_lit[uniform]])[order])
        self.triangles = frozen(owners[order])
        self.sources = frozen(whole.faces[self.triangles])

    @cached_property
    def polygons(self) -> list[Floats]:
        """The (k, 3) corners of each."""
        return split_runs(self.points, self.offsets)

    def is_lit(self, points: ArrayLike, *, tolerance: float = 0.0) -> Bools:
        """Whether no opaque face lies between each of (..., 3) points and the light.

        Args:
            tolerance: how far behind a face a point may be, beyond rounding, and still count as on it.
        """
        tolerance = as_distance(tolerance, "tolerance")
        rows, shape = as_rows(points, "points", 3)
        return self._core.reaches(rows, tolerance, thread_count(self._tree.threads)).reshape(shape)[()]

    def __reduce__(self) -> tuple[type["ShadowVolume"], tuple[DynamicBSP, Light]]:
        return type(self), (self._tree, self.light)

    def __repr__(self) -> str:
        return f"<ShadowVolume: {np.count_nonzero(self.lit):,} of {len(self.lit):,} polygons lit>"
