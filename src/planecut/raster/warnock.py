"""Warnock's algorithm (1969): split the picture into quarters until each square is simple.

A square is simple when it is empty, when one polygon is left in it, or when it is one pixel. A polygon that
covers a square drops all that lie behind it there. All squares of one size are judged together.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import (
    Bools,
    Bytes,
    Floats,
    Indices,
    Ints,
    dots,
    joined,
    offsets_of,
    owners_of,
    run_starts,
    successors_of,
    take_runs,
)
from planecut.geometry.clipping import clip_segments
from planecut.geometry.precision import CONTACT
from planecut.geometry.projection import homogeneous, homogeneous_pixels
from planecut.image import Image, Painted, blend_into
from planecut.options.settings import Settings
from planecut.raster.frames import Frame, Result
from planecut.raster.images import painted
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

_NOTHING, _PART, _ALL = range(3)  # How much of its square a facet covers.
_QUARTERS = np.array([(0, 0), (1, 0), (0, 1), (1, 1)], np.int32)
_TILE_SIDE = 32  # The rasteriser writes whole tiles.
_BATCH = 1 << 19  # Facets in squares that are judged at once; fewer in large squares, which multiply.
_SMALLEST_DRAWN = 8  # The cross that splits a smaller square would blot it out.
_CROSS = np.array([[(0.5, 0), (0.5, 1)], [(0, 0.5), (1, 0.5)]])
_MARGIN = 0.05  # Pixels, well past the rounding of the rasteriser's grid.
_RULING = np.array([[0.8, 0.1, 0.1, 0.7]])


class _Squares(NamedTuple):
    """Squares of one size. Square i holds `facets[offsets[i]:offsets[i + 1]]`."""

    side: int
    corners: Indices
    offsets: Ints
    facets: Indices

    def take(self, numbers: Ints) -> "_Squares":
        indices, offsets = take_runs(self.offsets, numbers)
        return _Squares(self.side, self.corners[numbers], offsets, self.facets[indices])

    def quartered(self) -> "_Squares":
        half, count = self.side // 2, len(self.corners)
        copies = self.take(np.arange(count).repeat(4))
        return copies._replace(side=half, corners=copies.corners + np.tile(_QUARTERS * half, (count, 1)))

    def batches(self) -> Iterator["_Squares"]:
        numbers, most = np.arange(len(self.corners)), _BATCH // min(self.side, _TILE_SIDE)
        for chosen in np.split(numbers, np.flatnonzero(np.diff(self.offsets[:-1] // most)) + 1):
            yield self.take(chosen)


class _Leaves(NamedTuple):
    """What is left in simple squares: facets, each with its square's (left, top, right, bottom)."""

    facets: Indices
    rectangles: Indices


class _PolygonCover:
    """The rasteriser knows triangles. This tells where those of a flat polygon cover a square together."""

    def __init__(self, scene: Scene, camera: Camera) -> None:
        points, owners = scene.vertices[scene.corners], owners_of(scene.offsets)
        warps = np.abs(dots(points - points[scene.offsets[owners]], scene.face_normals[owners]))
        is_warped = np.bincount(owners, warps > scene.face_precision[owners, CONTACT], scene.face_count) > 0
        self._is_polygon = (np.diff(scene.offsets) > 3) & ~is_warped
        self._offsets, self._following = scene.offsets, successors_of(scene.offsets)
        # Homogeneous pixels, since a corner may lie behind the eye.
        self._pixels, self._weights = np.hsplit(homogeneous_pixels(camera, homogeneous(camera, points)), [2])

    def surrounding(self, bounds: Indices, squares: Ints, faces: Indices) -> Indices:
        """Of faces that reach into squares: each face, if its outline misses the square, and else -1."""
        starts = run_starts(squares, faces)
        leads = np.flatnonzero(starts)
        is_clear = self._is_polygon[faces[leads]]
        asked = np.flatnonzero(is_clear)
        corners, offsets = take_runs(self._offsets, faces[leads[asked]])
        pairs, ends = asked[owners_of(offsets)], np.column_stack([corners, self._following[corners]])
        box, pixels, weights = bounds[squares[leads[pairs]], None], self._pixels[ends], self._weights[ends]
        heights = pixels - (box[..., :2] - _MARGIN) * weights, (box[..., 2:] + _MARGIN) * weights - pixels
        low, high = clip_segments(np.concatenate(heights, axis=2)).T
        is_clear[pairs[low <= high]] = False
        # The rasteriser also counts a sliver that ends just outside, so test that the square lies within.
        x, y = (pixels - box[..., :2] * weights).transpose(2, 1, 0)
        crosses = ((y[0] > 0) != (y[1] > 0)) & (x[0] * np.abs(y[1]) + x[1] * np.abs(y[0]) > 0)
        is_clear &= np.bincount(pairs, crosses, len(leads)) % 2 == 1
        return np.where(is_clear[np.cumsum(starts) - 1], faces, np.int32(-1))


class _Warnock(Frame):
    _squares: int
    _crosses: list[Floats]
    _ruled: Bools
    """With a spare row and column, on which lands whatever lies outside."""

    def paint_with_squares(self) -> Painted:
        rgba, counts = painted(self)
        if self.settings["subdivision"]:
            rows, columns = np.nonzero(self._ruled[:-1, :-1])
            blend_into(rgba, rows, columns, _RULING)
        return Painted(rgba, counts | {"squares": self._squares})

    def ruling(self) -> Floats:
        """(n, 2, 2): the lines that split squares."""
        for _ in self._subdivide():
            pass
        lines = joined(self._crosses, np.empty((0, 2, 2)))
        return np.minimum(lines[(lines[:, 0] < self.camera.size).all(axis=1)], self.camera.size)

    def _scan(self, action: Callable[[], Result]) -> list[Result]:
        results = []
        for leaves in self._subdivide():
            self.core.confine(*map(np.concatenate, zip(*leaves, strict=True)))
            try:
                results.append(action())
            finally:
                self.core.release()
        return results

    def _subdivide(self) -> Iterator[list[_Leaves]]:
        """The simple squares, in lots that bound the memory. Each lot is made of whole tiles."""
        width, height = self.camera.size
        self._squares, self._ruled = 0, np.zeros((height + 1, width + 1), bool)
        sources, opaque = self.core.facets().T
        faces, everything = self.scene.triangle_faces[sources], np.arange(len(sources), dtype=np.int32)
        side = 1 << (max(width, height) - 1).bit_length()
        pending = [_Squares(side, np.zeros((1, 2), np.int32), offsets_of([len(faces)]), everything)]
        settled, lot, outlines = 0, [], _PolygonCover(self.scene, self.camera)
        self._crosses = []
        while pending:
            squares = pending.pop()
            ends = np.minimum(squares.corners + squares.side, np.array([width, height], np.int32))
            bounds = np.hstack([squares.corners, ends])
            surrounding = outlines.surrounding(bounds, owners_of(squares.offsets), faces[squares.facets])
            covers = self.core.sift(bounds, squares.offsets, squares.facets, surrounding)
            kept = covers != _NOTHING
            owners, left = owners_of(squares.offsets)[kept], squares.facets[kept]
            whole = _are_simple(len(bounds), owners, faces[left], opaque[left], covers[kept])
            # The quarters of the smallest square are pixels, which need no judging and are drawn together.
            simple = whole | (squares.side <= 2)
            lot.append(_Leaves(left[simple[owners]], bounds[owners[simple[owners]]]))

            areas = (bounds[simple, 2:] - bounds[simple, :2]).clip(0).prod(axis=1, dtype=np.int64)
            self._squares += int(np.where(whole[simple], areas > 0, areas).sum())
            settled += int(areas.sum())
            jobs.report("subdividing", settled / (width * height))
            if not simple.all():
                offsets = offsets_of(np.bincount(owners, minlength=len(bounds)))
                hard = squares._replace(offsets=offsets, facets=left).take(np.flatnonzero(~simple))
                self._rule(hard)
                pending += hard.quartered().batches()
            if not pending or pending[-1].side >= _TILE_SIDE:
                yield lot
                lot = []

    def _rule(self, squares: _Squares) -> None:
        """Marks the crosses that split these squares."""
        if self.settings["subdivision"] and squares.side >= _SMALLEST_DRAWN:
            cross = squares.corners[:, None, None] + _CROSS * squares.side
            self._crosses.append(cross.reshape(-1, 2, 2))
            along = np.minimum(squares.corners[:, None] + np.arange(squares.side)[:, None], self.camera.size)
            middle = np.minimum(squares.corners[:, None] + squares.side // 2, self.camera.size)
            self._ruled[middle[..., 1], along[..., 0]] = self._ruled[along[..., 1], middle[..., 0]] = True


def draw(scene: Scene, camera: Camera, settings: Settings) -> Image:
    frame = _Warnock(scene, camera, settings)
    return Image(scene, camera, "warnock", frame.paint_with_squares, frame.trace)


def ruling(scene: Scene, camera: Camera, settings: Settings) -> tuple[Floats, Floats]:
    """The (n, 2, 2) lines of the subdivision, and their colour."""
    return _Warnock(scene, camera, settings).ruling(), _RULING[0]


def _are_simple(count: int, owners: Ints, faces: Indices, opaque: Indices, covers: Bytes) -> Bools:
    """Whether each square holds at most one face, or only layers that cover it, at most one opaque."""
    new_face = run_starts(owners, faces)
    single = np.bincount(owners, new_face, count) <= 1
    layered = (np.bincount(owners, covers == _PART, count) == 0) & (
        np.bincount(owners, opaque * new_face, count) <= 1
    )
    simple: Bools = single | layered
    return simple
