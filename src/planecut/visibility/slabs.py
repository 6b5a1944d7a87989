"""Painting over in place of cutting, where cutting would shred the faces.

Seen through m bars, n others fall into n * m pieces. But if a plane lies between the two lots, nothing beyond
it hides anything on the eye's side. So each of those slabs is cut on its own, and the nearer is painted over
the farther. The picture is the same, and has n + m pieces. Hidden faces are still left out, but for a fringe.

What passes through the plane is divided. Its farther part runs on a little, so that no seam shows.
"""

from typing import NamedTuple

import numpy as np

from planecut._core import paths
from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, normalized, owners_of, run_starts
from planecut.base.jobs import thread_count
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.paths import closed
from planecut.geometry.planar import area_vectors
from planecut.geometry.precision import FLOOR, SLACK
from planecut.geometry.projection import view_vectors
from planecut.geometry.triangulate import strip_triangles
from planecut.scene.camera import Camera
from planecut.visibility.kernel import Faces, Rings, Visibility
from planecut.visibility.occluders import TriangleFaces, picture_lengths
from planecut.visibility.partings import Parting, bodies_of, parting_of, scattered

MANY_PIECES = 8192
"""Fewer are quick to cut, and make a small file."""

_SHREDDED = 3  # Pieces for each triangle that shows.
_COUNTED, _RARITY, _MOST_COUNTED = 128, 32, 32  # Triangles, but only one in so many; and pieces of each.
_OVERLAP = 1 / 128  # Of the picture.
_STEEPEST = 1 / 16
_FRINGE = 1.5  # Pixels.


class _Slab(NamedTuple):
    """Triangles that share no vertices, and the face of each."""

    corners: Floats
    precision: Floats
    faces: Indices

    @classmethod
    def of(cls, faces: Faces, chosen: Ints) -> "_Slab":
        corners = faces.vertices[faces.triangle_vertices[chosen]]
        return cls(corners, faces.triangle_precision[chosen], faces.triangle_faces[chosen])

    @property
    def rounding(self) -> Floats:
        """How far each may be from a plane that it lies in."""
        noise: Floats = np.abs(self.corners).max(axis=(1, 2)) * 2.0**-44
        return self.precision[:, SLACK] + self.precision[:, FLOOR] / 2 + noise

    def take(self, chosen: Bools | Ints) -> "_Slab":
        return _Slab._make(column[chosen] for column in self)

    def above(self, heights: Floats) -> "_Slab":
        """The parts where these (n, 3) heights are 0 or more."""
        if heights.min(initial=0) >= 0:
            return self
        kept = clip_polygons(3 * np.arange(len(heights) + 1), heights.ravel())
        triangles = strip_triangles(kept.offsets, fans=True)
        sources = kept.sources[owners_of(kept.offsets)[triangles[:, 0]]]
        return self.take(sources)._replace(corners=kept.corners.of(self.corners.reshape(-1, 3))[triangles])

    def as_faces(self, count: int) -> TriangleFaces:
        numbers = np.arange(3 * len(self.faces), dtype=np.int32).reshape(-1, 3)
        return TriangleFaces(self.corners.reshape(-1, 3), numbers, self.precision, self.faces, count)


def slab_rings(faces: Faces, visibility: Visibility, camera: Camera, threads: int | None) -> list[Rings]:
    """From the back. Mostly there is one slab, with `visibility.rings()`. The last has all the glass."""
    if not _is_shredded(visibility, faces):
        return [visibility.rings()]
    front = _Slab.of(faces, visibility.opaque_triangles(hidden=False))
    if (parting := parting_of(front.corners, front.rounding, camera)) is None:
        return [visibility.rings()]
    every = _Slab.of(faces, visibility.opaque_triangles(hidden=True))
    halves = _far_slab(every, parting, camera), _near_slab(every, parting)
    if max(len(half.faces) for half in halves) >= len(faces.triangle_faces):
        return [visibility.rings()]

    def alone(triangles: _Slab) -> tuple[TriangleFaces, Visibility]:
        own = triangles.as_faces(faces.face_count)
        return own, Visibility(own, camera, threads=threads)

    far = slab_rings(*alone(halves[0]), camera, threads)
    own, seen = alone(_near_slab(front, parting))
    # Its hidden triangles matter only as the fringe of a further slab.
    near = slab_rings(*alone(halves[1]), camera, threads) if _is_shredded(seen, own) else [seen.rings()]
    shows = _showing(visibility, faces, np.concatenate([rings.faces for rings in far]))
    far = [_with_fringe(rings, shows[rings.faces], threads) for rings in far]
    return [*far, *near[:-1], Rings.joining([near[-1], visibility.rings(opaque=False)])]


def _is_shredded(visibility: Visibility, faces: Faces) -> bool:
    count = len(faces.triangle_faces)
    if count * _MOST_COUNTED < MANY_PIECES or count < _RARITY:
        return False
    chosen = np.zeros(count, bool)
    sample = (scattered(min(_COUNTED, count // _RARITY)) * count).astype(np.int64)
    chosen[sample] = True
    pieces = visibility.piece_counts(chosen, _MOST_COUNTED)[sample]
    is_many = pieces.mean() * count > max(MANY_PIECES, count / 4)
    return bool(is_many and pieces.sum() > _SHREDDED * np.count_nonzero(pieces))


def _near_slab(triangles: _Slab, parting: Parting) -> _Slab:
    heights = parting.heights_of(triangles.corners, triangles.rounding)
    is_near = np.flatnonzero(heights.max(axis=1) > 0)
    return triangles.take(is_near).above(heights[is_near])


def _far_slab(triangles: _Slab, parting: Parting, camera: Camera) -> _Slab:
    corners = triangles.corners
    heights = parting.heights_of(corners, triangles.rounding)
    is_near: Bools = heights.max(axis=1) > 0
    is_far: Bools = (heights.min(axis=1) < 0) | ~is_near
    margins = np.zeros_like(heights)
    if (heights[is_near] <= 0).any():
        margins = _margins(corners, camera)
        may_follow = ~parting.are_bars(corners) & (heights < margins).any(axis=1)
        is_far |= _run_on(corners, heights, is_far, may_follow)
    return triangles.take(is_far).above((margins - heights)[is_far])


def _margins(corners: Floats, camera: Camera) -> Floats:
    """(n, 3): how far past the plane the farther slab runs on. A face that is seen at a slant needs more."""
    sights = normalized(view_vectors(camera, corners[:, 0]))
    slants = np.abs(dots(normalized(area_vectors(corners)), sights))
    return _OVERLAP * picture_lengths(camera, corners) / np.maximum(slants, _STEEPEST)[:, None]


def _run_on(corners: Floats, heights: Floats, is_far: Bools, may_follow: Bools) -> Bools:
    """The triangles that continue far ones: first those that touch the plane, then any that may follow."""
    touches = (heights.min(axis=1) <= 0) & (heights.max(axis=1) >= 0)
    chosen, continues = np.flatnonzero(touches | may_follow), np.zeros(len(corners), bool)
    bodies = bodies_of(corners[chosen])
    continues[chosen] = np.isin(bodies, bodies[(is_far & touches)[chosen]])
    return continues


def _showing(visibility: Visibility, faces: Faces, asked: Indices) -> Bools:
    """For every face, whether it was asked for and some of it shows. Mostly its first triangle tells."""
    owners, shows = faces.triangle_faces, np.zeros(faces.face_count, bool)
    is_asked, is_first = np.isin(owners, asked), run_starts(owners)
    for turn in is_first, ~is_first:
        shows[owners[visibility.piece_counts(turn & is_asked & ~shows[owners], 1) > 0]] = True
    return shows


def _with_fringe(rings: Rings, shows: Bools, threads: int | None) -> Rings:
    """The rings that show, and the hidden ones beside them, which close the seam with what hides them."""
    if shows.all() or not shows.any():
        return rings.take(np.flatnonzero(shows))
    hidden, shown = np.flatnonzero(~shows).astype(np.int32), rings.paths.take(np.flatnonzero(shows))
    lines = closed(rings.paths.take(hidden))
    regions = shown.points, shown.offsets, np.zeros(len(shown), np.int32)
    fringe = paths.near(lines.points, lines.offsets, hidden, *regions, _FRINGE, thread_count(threads))[:, 0]
    return rings.take(np.sort(np.append(np.flatnonzero(shows), fringe)))
