"""The exact kernel: faces, segments and points in; the pieces of them that the camera sees out.

Corners snap to a grid of 2^24 to 2^25 steps across what is in view, and every decision after that is exact.
Depth is not snapped. A cut drops a piece thinner than 0.0007 px in a picture of 1000, so that hidden faces do
not show through T-junctions. What gets under 1/1024 of the light through translucent faces may be left out.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut._core import visibility
from planecut.base.arguments import as_flag
from planecut.base.arrays import Bools, Floats, Indices, Ints
from planecut.base.jobs import thread_count
from planecut.errors import InputError, LimitError
from planecut.geometry.paths import Paths
from planecut.geometry.precision import of_segments
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.scene.sides import has_single_sided, turned_away

HIDDEN = -1
"""In place of a layer, for a span or point that an opaque face hides."""

OPAQUE = -1
"""The layer of an opaque face's ring.

Paint the opaque rings first; then, from the highest layer down to 0, a layer's rings followed by the spans
and points that `Visibility.among_rings` puts in it.
"""


class Faces(Protocol):
    """Triangulated faces, such as a `Scene`. The arrays are contiguous."""

    @property
    def vertices(self) -> Floats:
        """(n, 3)."""

    @property
    def triangle_vertices(self) -> Indices:
        """(t, 3) vertex numbers."""

    @property
    def triangle_precision(self) -> Floats:
        """(t, 3): see `planecut.geometry.precision`."""

    @property
    def triangle_faces(self) -> Indices:
        """The face of each triangle, ascending."""

    @property
    def face_count(self) -> int: ...


class Rings(NamedTuple):
    """Visible regions, in pixels. The rings of one layer never overlap."""

    paths: Paths
    faces: Indices
    layers: Indices

    @classmethod
    def joining(cls, groups: Sequence["Rings"]) -> "Rings":
        paths, faces, layers = zip(*groups, strict=True)
        return cls(Paths.joined(paths), np.concatenate(faces), np.concatenate(layers))

    def take(self, chosen: Ints) -> "Rings":
        return Rings(self.paths.take(chosen), self.faces[chosen], self.layers[chosen])


class Spans(NamedTuple):
    """Runs that divide what the picture holds of each segment, in order of segment and then along it."""

    segments: Indices
    layers: Indices
    intervals: Floats
    """(n, 2): from 0 at the segment's start to 1 at its end, in the world."""
    ends: Floats
    """(n, 2, 2), in pixels."""

    def take(self, chosen: Bools | Ints) -> "Spans":
        return Spans._make(column[chosen] for column in self)

    def followed_by(self, other: "Spans") -> "Spans":
        return Spans._make(np.concatenate([self[i], other[i]]) for i in range(len(self)))

    def chained(self, follows: ArrayLike) -> tuple[Paths, Ints]:
        """Polylines, each within one layer, and the first span of each.

        Args:
            follows: for each segment, whether it continues the segment before it.
        """
        joins = np.zeros(len(self.segments), bool)
        joins[1:] = (
            np.asarray(follows)[self.segments[1:]]
            & (np.diff(self.segments) == 1)
            & (self.layers[1:] == self.layers[:-1])
            & (self.intervals[:-1, 1] == 1)
            & (self.intervals[1:, 0] == 0)
        )
        return Paths.chaining(self.ends, ~joins), np.flatnonzero(~joins)


class Visibility:
    """A scene's faces as one camera sees them, ready for any number of questions.

    Args:
        opacities: of each face. Only faces at 1 (the default) hide anything; faces at 0 are left out.
        cull: whether faces seen from behind are left out. Single-sided ones always are.
    """

    def __init__(
        self,
        scene: Faces,
        camera: Camera,
        *,
        opacities: Floats | None = None,
        cull: bool = False,
        threads: int | None = None,
    ) -> None:
        if not isinstance(camera, Camera):
            raise InputError(f"camera must be a planecut.Camera, not {type(camera).__name__}")
        if opacities is None or opacities.min(initial=1) >= 1:
            opacities = np.empty(0)
        elif opacities.shape != (scene.face_count,):
            raise InputError(f"expected {scene.face_count} opacities, not shape {opacities.shape}")
        if isinstance(scene, Scene) and has_single_sided(scene):
            opacities = np.where(turned_away(scene, camera), 0.0, opacities if len(opacities) else 1.0)
        for mesh in scene.meshes if isinstance(scene, Scene) else ():
            mesh.measure_precision(thread_count(threads))
        self._view = visibility.Visibility(
            scene, camera, opacities=opacities, cull=as_flag(cull, "cull"), threads=thread_count(threads)
        )
        self._is_sorted: bool | None = None if ((opacities > 0) & (opacities < 1)).any() else False

    def sort_if_deep(self, most_cuts: int, *, always: bool = False) -> bool:
        """As `is_sorted`, but it raises a `LimitError` past this many cuts."""
        if self._is_sorted is None:
            self._is_sorted = self._view.sort_if_deep(most_cuts, always)
        return self._is_sorted

    @property
    def is_sorted(self) -> bool:
        """Whether the translucent faces are too deep to peel, so that layers give only their order."""
        with _piece_limit() as most:
            return self.sort_if_deep(most)

    @property
    def peeled_layers(self) -> float:
        """How many layers, from the front, are the number of translucent faces before them."""
        return self._view.front_layers() if self.is_sorted else math.inf

    @property
    def is_shredded(self) -> bool:
        """Whether the translucent faces are so rough that neighbours are left in different layers."""
        return self.is_sorted and self._view.leaves_seams()

    def rings(self, *, peeled: bool = False, opaque: bool = True) -> Rings:
        """What is visible of each face. Where faces are coplanar, the later one is in front.

        Args:
            peeled: whether each layer must be the number of translucent faces in front, at any cost.
            opaque: whether those of opaque faces are wanted.
        """
        ordered = not peeled and self.is_sorted
        with _piece_limit() as most:
            points, offsets, faces, layers = self._view.rings(ordered, opaque, most)
        return Rings(Paths(points, offsets), faces, layers)

    def opaque_triangles(self, *, hidden: bool) -> Ints:
        """Those in view, ascending: with or without the ones that are plainly hidden."""
        return np.flatnonzero(np.bincount(self._view.opaque_triangles(hidden)))

    def piece_counts(self, chosen: Bools, most: int) -> Indices:
        """How many convex pieces, up to about `most`, show of each triangle that is chosen and opaque."""
        return self._view.piece_counts(chosen, most)

    def spans(
        self, segments: Floats, ranks: ArrayLike | None = None, precision: Floats | None = None
    ) -> Spans:
        """Cut (n, 2, 3) finite segments wherever their layer, the count of glass in front, changes.

        Args:
            ranks: for each segment, the first face that covers it where they are coplanar; by default none.
            precision: for edges of faces, a row for each. By default they are lines in their own right.
        """
        ranks = np.empty(0) if ranks is None else np.broadcast_to(ranks, len(segments))
        precision = of_segments(segments) if precision is None else precision
        with _piece_limit() as most:
            numbers, layers, intervals, ends = self._view.spans(
                segments, precision, ranks.astype(np.int32), most
            )
        return Spans(numbers, layers, intervals, ends.reshape(-1, 2, 2))

    def among_rings(self, spans: Spans, segments: Floats) -> Spans:
        """Spans of these (n, 2, 3) segments, with the layers that paint them rightly between the `rings`."""
        if not (spans.layers > 0).any() or not self.is_sorted:
            return spans
        columns = map(np.ascontiguousarray, (segments, spans.segments, spans.layers, spans.intervals))
        numbers, layers, intervals, ends = self._view.layered(*columns)
        return Spans(numbers, layers, intervals, ends.reshape(-1, 2, 2))

    def points_among_rings(self, layers: Indices, points: Floats) -> Indices:
        """The same for the layers of (n, 3) points."""
        count = len(points)
        whole = np.tile([0.0, 1.0], (count, 1))
        spans = Spans(np.arange(count, dtype=np.int32), layers, whole, np.empty((0, 2, 2)))
        return self.among_rings(spans, np.stack([points, points], axis=1)).layers

    def layers_of(self, points: Floats, ranks: ArrayLike | None = None) -> Indices:
        """The layer of each of (n, 3) finite points. Those outside the picture are hidden."""
        spans = self.spans(np.stack([points, points], axis=1), ranks)
        layers = np.full(len(points), HIDDEN, np.int32)
        layers[spans.segments] = spans.layers
        return layers


@contextmanager
def _piece_limit() -> Iterator[int]:
    try:
        yield limits.MAX_CUT_PIECES
    except LimitError:
        raise LimitError(
            f"this view needs more than {limits.MAX_CUT_PIECES:,} cut pieces"
            " (planecut.limits.MAX_CUT_PIECES); draw fewer crossing or translucent faces"
        ) from None
