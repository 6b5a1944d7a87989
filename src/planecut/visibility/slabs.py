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
from planecut.geometry.planar import area_vectors, cross
from planecut.geometry.precision import FLOOR, SLACK
from planecut.geometry.projection import view_vectors
from planecut.geometry.topology import components, weld
from planecut.geometry.triangulate import strip_triangles
from planecut.scene.camera import Camera
from planecut.visibility.kernel import Faces, Rings, Visibility
from planecut.visibility.occluders import TriangleFaces, picture_lengths

MANY_PIECES = 8192
"""Fewer are quick to cut, and make a small file."""

_SHREDDED = 3  # Pieces for each triangle that shows.
_COUNTED, _RARITY, _MOST_COUNTED = 128, 32, 64  # Triangles, but only one in so many; and pieces of each.
_PROBES, _NORMALS = 192, 24  # Edges whose crossings choose the plane, and directions tried for it.
_LEAST_PARTED = 1 / 3  # Of those crossings.
_OVERLAP = 1 / 128  # Of the picture.
_STEEPEST = 1 / 16
_FRINGE = 1.5  # Pixels.
_GOLDEN = (5**0.5 - 1) / 2


class _Triangles(NamedTuple):
    corners: Floats
    precision: Floats
    faces: Indices

    @classmethod
    def of(cls, faces: Faces, chosen: Ints) -> "_Triangles":
        corners = faces.vertices[faces.triangle_vertices[chosen]]
        return cls(corners, faces.triangle_precision[chosen], faces.triangle_faces[chosen])

    @property
    def rounding(self) -> Floats:
        """How far each may be from a plane that it lies in."""
        noise: Floats = np.abs(self.corners).max(axis=(1, 2)) * 2.0**-44
        return self.precision[:, SLACK] + self.precision[:, FLOOR] / 2 + noise

    def take(self, chosen: Bools | Ints) -> "_Triangles":
        return _Triangles._make(column[chosen] for column in self)

    def above(self, heights: Floats, face_count: int) -> TriangleFaces:
        """The parts where these (n, 3) heights are 0 or more."""
        kept = clip_polygons(3 * np.arange(len(heights) + 1), heights.ravel())
        triangles = strip_triangles(kept.offsets, fans=True).astype(np.int32)
        sources = kept.sources[owners_of(kept.offsets)[triangles[:, 0]]]
        vertices = kept.corners.of(self.corners.reshape(-1, 3))
        return TriangleFaces(vertices, triangles, self.precision[sources], self.faces[sources], face_count)


class _Parting(NamedTuple):
    """A plane, and how well it parts edges that cross in the picture."""

    crossings: int
    gap: float
    normal: Floats
    offset: float
    length: float
    """The mean of those edges."""


def slab_rings(faces: Faces, camera: Camera, visibility: Visibility, threads: int | None) -> list[Rings]:
    """From the back. Mostly there is one slab, with `visibility.rings()`. The last has all the glass."""
    count, halves = len(faces.triangle_faces), []
    if _is_shredded(visibility, count):
        parting = _best_parting(_Triangles.of(faces, visibility.opaque_triangles(hidden=False)), camera)
        if parting:
            triangles = _Triangles.of(faces, visibility.opaque_triangles(hidden=True))
            halves = _halves(triangles, parting, camera, faces.face_count)
    if not halves or max(len(half.triangle_faces) for half in halves) >= count:
        return [visibility.rings()]
    far, near = (slab_rings(own, camera, Visibility(own, camera, threads=threads), threads) for own in halves)
    shows = _showing(visibility, faces, np.concatenate([rings.faces for rings in far]))
    far = [_with_fringe(rings, shows[rings.faces], threads) for rings in far]
    return [*far, *near[:-1], Rings.joining([near[-1], visibility.rings(opaque=False)])]


def _scattered(count: int) -> Floats:
    """Fractions that are evenly spread, but keep step with no pattern in a mesh."""
    return np.arange(count, dtype=np.float64) * _GOLDEN % 1


def _is_shredded(visibility: Visibility, count: int) -> bool:
    if count * _MOST_COUNTED < MANY_PIECES or count < _RARITY:
        return False
    chosen = np.zeros(count, bool)
    sample = (_scattered(min(_COUNTED, count // _RARITY)) * count).astype(np.int64)
    chosen[sample] = True
    pieces = visibility.piece_counts(chosen, _MOST_COUNTED)[sample]
    is_many = pieces.mean() * count > max(MANY_PIECES, count / 4)
    return bool(is_many and pieces.sum() > _SHREDDED * np.count_nonzero(pieces))


def _long_edges(corners: Floats) -> Floats:
    """(n, 2, 3): each triangle's second longest side. The longest is mostly a diagonal."""
    sides = np.roll(corners, -1, axis=1) - corners
    starts = dots(sides, sides).argsort(axis=1)[:, 1:2]
    edges: Floats = corners[np.arange(len(corners))[:, None], (starts + np.arange(2)) % 3]
    return edges


def _best_parting(triangles: _Triangles, camera: Camera) -> _Parting | None:
    """Among planes that are parallel to two edges that cross, if any is worth it."""
    edges = _long_edges(triangles.corners)
    ends = camera.project(edges)
    spans = np.diff(ends[..., :2].clip(0, camera.size), axis=1)[:, 0]
    # A longer edge crosses more, and those are longer too.
    totals = np.cumsum(np.where((ends[..., 2] > 0).all(axis=1), dots(spans, spans), 0))
    probes = np.searchsorted(totals, _scattered(_PROBES) * totals[-1])
    pairs = _crossing_pairs(ends[probes, :, :2])
    if not len(pairs):
        return None
    probed, ways = triangles.take(probes), np.diff(edges[probes], axis=1)[:, 0]
    tried = normalized(ways)[pairs[(_scattered(_NORMALS) * len(pairs)).astype(np.int64)]]
    length = float(np.linalg.norm(ways, axis=1).mean())
    normals = normalized(np.cross(tried[:, 0], tried[:, 1]))
    partings = (_parting_along(normal, probed, pairs, length) for normal in normals[normals.any(axis=1)])
    best = max(partings, key=lambda parting: (parting.crossings, parting.gap), default=None)
    if best is None or best.crossings < _LEAST_PARTED * len(pairs):
        return None
    # The gap may hold the hidden backs of the nearer bars, so the plane is laid right on the farther.
    toward_eye = (
        -camera.axes[2] @ best.normal if camera.is_orthographic else camera.eye @ best.normal - best.offset
    )
    normal, offset = best.normal * np.sign(toward_eye), best.offset * np.sign(toward_eye)
    tops = (triangles.corners @ normal).max(axis=1)
    is_under = (tops <= offset + 2 * triangles.rounding) & _are_long(edges, length)
    return best._replace(normal=normal, offset=tops[is_under].max()) if is_under.any() else None


def _are_long(edges: Floats, usual: float) -> Bools:
    long: Bools = np.linalg.norm(edges[:, 1] - edges[:, 0], axis=1) > usual / 8
    return long


def _crossing_pairs(segments: Floats) -> Ints:
    sides = np.sign(cross(np.diff(segments, axis=1)[:, None], segments[None] - segments[:, None, :1]))
    is_astride = sides[..., 0] * sides[..., 1] < 0
    return np.argwhere(np.triu(is_astride & is_astride.T))


def _parting_along(normal: Floats, triangles: _Triangles, pairs: Ints, length: float) -> _Parting:
    """Each pair is parted by a range of offsets. The best lies in the most of those."""
    heights, rounding = triangles.corners @ normal, triangles.rounding
    starts = (heights.max(axis=1) - rounding)[pairs].min(axis=1)
    ends = (heights.min(axis=1) + rounding)[pairs].max(axis=1)
    starts, ends = np.sort(starts[starts < ends]), np.sort(ends[starts < ends])
    if not len(starts):
        return _Parting(0, 0, normal, 0, length)
    ended = np.searchsorted(ends, starts, "right")
    best = np.argmax(counts := np.arange(1, len(starts) + 1) - ended)
    gap = ends[ended[best]] - starts[best]
    return _Parting(counts[best], gap, normal, starts[best] + gap / 2, length)


def _halves(triangles: _Triangles, parting: _Parting, camera: Camera, face_count: int) -> list[TriangleFaces]:
    """The farther slab and the nearer."""
    corners = triangles.corners
    heights = corners @ parting.normal - parting.offset
    heights[np.abs(heights) <= triangles.rounding[:, None]] = 0
    is_near: Bools = heights.max(axis=1) > 0
    is_far: Bools = (heights.min(axis=1) < 0) | ~is_near
    margins = np.zeros_like(heights)
    if (heights[is_near] <= 0).any():
        margins = _margins(corners, camera)
        is_short = ~_are_long(_long_edges(corners), parting.length)
        is_far |= _run_on(corners, heights, is_far, is_short & (heights < margins).any(axis=1))
    return [
        triangles.take(is_far).above((margins - heights)[is_far], face_count),
        triangles.take(is_near).above(heights[is_near], face_count),
    ]


def _margins(corners: Floats, camera: Camera) -> Floats:
    """(n, 3): how far past the plane the farther slab runs on. A face that is seen at a slant needs more."""
    sights = normalized(view_vectors(camera, corners[:, 0]))
    slants = np.abs(dots(normalized(area_vectors(corners)), sights))
    return _OVERLAP * picture_lengths(camera, corners) / np.maximum(slants, _STEEPEST)[:, None]


def _run_on(corners: Floats, heights: Floats, is_far: Bools, may_follow: Bools) -> Bools:
    """The triangles that continue far ones: first those that touch the plane, then any that may follow."""
    touches = (heights.min(axis=1) <= 0) & (heights.max(axis=1) >= 0)
    chosen, continues = np.flatnonzero(touches | may_follow), np.zeros(len(corners), bool)
    places, numbers = weld(corners[chosen].reshape(-1, 3))
    numbers = numbers.reshape(-1, 3)
    groups = components(len(places), np.concatenate([numbers[:, :2], numbers[:, 1:]]))[numbers[:, 0]]
    continues[chosen] = np.isin(groups, groups[(is_far & touches)[chosen]])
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
    lines, regions = (
        closed(rings.paths.take(hidden)),
        (shown.points, shown.offsets, np.zeros(len(shown), np.int32)),
    )
    fringe = paths.near(lines.points, lines.offsets, hidden, *regions, _FRINGE, thread_count(threads))[:, 0]
    return rings.take(np.union1d(np.flatnonzero(shows), fringe))
