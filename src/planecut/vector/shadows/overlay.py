"""Cutting visible rings into convex cells along shadows' edges, and merging the cells again.

A shadow's edge belongs to one face and must not cut its neighbours in the picture. So the rings of each face
and layer are a tile, the tiles are laid side by side, and one 2D BSP tree cuts them all.
"""

import numpy as np

from planecut.base.arrays import Bools, Floats, Ints, owners_of, successors_of, take_runs
from planecut.display_list import seams
from planecut.geometry.clipping import clip_segments, points_along
from planecut.geometry.paths import Paths
from planecut.geometry.projection import frustum_heights, homogeneous, to_pixels
from planecut.scene.camera import Camera
from planecut.trees.bsp import BSP
from planecut.visibility.kernel import Rings

# In pixels. Edges this close are one line, such as the foot of a wall as the camera and as a light see it.
_SAME_LINE = 0.001
_CRACK = 3 * _SAME_LINE
_PADDING = 1.0


class ShadowCells:
    """The cells of some rings.

    Args:
        edges, edge_faces: (n, 2, 3) segments in the world, and the face that each is to cut.

    Attributes:
        centres, faces: a point of the picture inside each cell, and the face that shows there.
    """

    def __init__(
        self, rings: Rings, camera: Camera, edges: Floats, edge_faces: Ints, threads: int | None
    ) -> None:
        self._threads = threads
        keys, ring_tiles = np.unique(
            np.column_stack([rings.faces, rings.layers]), axis=0, return_inverse=True
        )
        self._tile_faces, self._tile_layers = keys.T
        tiles = ring_tiles.ravel()[owners_of(rings.paths.offsets)]
        boxes = _boxes(rings.paths.points, tiles, len(keys))
        widths = boxes[:, 1, 0] - boxes[:, 0, 0] + _PADDING
        starts = np.cumsum(widths) - widths
        self._shifts = np.column_stack([starts - boxes[:, 0, 0], np.zeros(len(keys))])

        points = rings.paths.points + self._shifts[tiles]
        outlines = np.stack([points, points[successors_of(rings.paths.offsets)]], axis=1)
        edge_tiles, offsets = take_runs(
            np.searchsorted(self._tile_faces, np.arange(keys[-1, 0] + 2)), edge_faces
        )
        cuts, kept = _clipped(edges[owners_of(offsets)], camera, boxes[edge_tiles])
        cuts += self._shifts[edge_tiles[kept], None]
        shown = BSP(outlines, candidates=2, tolerance=0, threads=threads)
        # Most of a face may be hidden, and edges there would only make cells to throw away.
        cuts = cuts[shown.contains(cuts.mean(axis=1)) | ~shown.sees(cuts[:, 0], cuts[:, 1])]
        segments = np.concatenate([outlines, cuts])
        cells = BSP(segments, candidates=4, tolerance=_SAME_LINE, threads=threads).cells()
        inside = shown.contains(cells.centres)

        # A cell that is too thin for its centre to be surely on the face would take any colour.
        self._cells = cells = cells.take(inside & (cells.volumes > _SAME_LINE * cells.radii))
        self._tiles = np.searchsorted(starts, cells.centres[:, 0]) - 1
        self.centres = cells.centres - self._shifts[self._tiles]
        self.faces: Ints = self._tile_faces[self._tiles].astype(np.int64)

    def merged(self, marks: Floats) -> tuple[Rings, Floats]:
        """The rings of the regions whose cells have equal rows of `marks`, and each one's row."""
        kinds, cell_kinds = np.unique(marks, axis=0, return_inverse=True)
        keys, indices = np.unique(self._tiles * len(kinds) + cell_kinds.ravel(), return_inverse=True)
        outlines, labels = Paths(self._cells.points[::2], self._cells.wall_offsets), indices.astype(np.int32)
        # The merger takes rings in batches, and leaves apart what lies in two of them.
        for _ in range(2):
            order = np.argsort(labels, kind="stable")
            outlines, labels, _ = seams.merged(outlines.take(order), labels[order], _CRACK, self._threads)
        tiles, ring_kinds = np.divmod(keys[labels], max(len(kinds), 1))
        paths = Paths(outlines.points - self._shifts[tiles[owners_of(outlines.offsets)]], outlines.offsets)
        return Rings(paths, self._tile_faces[tiles], self._tile_layers[tiles]), kinds[ring_kinds]


def _boxes(points: Floats, tiles: Ints, count: int) -> Floats:
    """(count, 2, 2): the padded low and high corner of each tile's points."""
    order = np.argsort(tiles, kind="stable")
    starts = np.searchsorted(tiles[order], np.arange(count))
    low, high = (extreme.reduceat(points[order], starts) for extreme in (np.minimum, np.maximum))
    return np.stack([low - _PADDING, high + _PADDING], axis=1)


def _clipped(segments: Floats, camera: Camera, boxes: Floats) -> tuple[Floats, Bools]:
    """What shows of world segments, each in its own box of the picture, and which of them show at all.

    The boxes' sides are linear in homogeneous coordinates, where they also exclude what is behind the eye.
    """
    ends = homogeneous(camera, segments)
    intervals = clip_segments(frustum_heights(camera, ends, boxes[:, None])[..., :4])
    ends = points_along(ends, intervals)
    kept = (intervals[:, 0] < intervals[:, 1]) & (ends[..., 3] > 0).all(axis=1)
    return np.clip(to_pixels(camera, ends[kept]), boxes[kept, :1], boxes[kept, 1:]), kept
