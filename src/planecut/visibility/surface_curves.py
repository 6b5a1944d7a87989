"""What is visible of lines and dots. Those that lie on a smooth surface get an allowance: see `bulges`."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import Bools, Floats, Indices, Ints, run_starts
from planecut.geometry.projection import depths_of
from planecut.scene.camera import Camera
from planecut.visibility.bulges import chord_sags
from planecut.visibility.fringes import Fringes, peeping_corners
from planecut.visibility.kernel import HIDDEN, Spans
from planecut.visibility.occluders import Occluders, layers_in, nearer, picture_lengths, world_ends

# A chord comes forward by this many times its sag, which clears a surface that is seen at 7 degrees or more.
_LIFT = 8
# Lengths in the picture are parts of its size. A polyline lies on a surface if it is this close to it,
_CLOSE = 0.008
_LYING_SHARE, _LYING_LENGTH = 0.3, 0.16  # for this share of what shows, or for this length.
_FEWEST_CHORDS = 8  # A polyline with fewer is what it shows, and no sample of a curve.
# Cover that deepens faster than this along a chord is another thing in front, rather than a hump.
_STEEPEST_HUMP = 4
_DEPTH_SAMPLES = 48
_HALVINGS = 7  # A depth is then known to a tenth of the step that counts as too steep.
_DOUBLINGS = 24
_SAME_FRACTION = 1e-7  # Cuts of one segment that are closer than this are one.


class CutCurves(NamedTuple):
    spans: Spans
    lying: Bools
    """Whether each segment is part of a curve on a surface."""


def cut_curves(
    ends: Floats, follows: Bools, occluders: Occluders, ranks: ArrayLike | None = None
) -> CutCurves:
    """Cut the (n, 2, 3) segments of polylines wherever their layer changes.

    Args:
        follows: whether each continues the one before it.
        ranks: as for `Visibility.spans`.
    """
    exact = occluders.visibility.spans(ends, ranks)
    if not exact.layers.any() or not occluders.curvature.are_curved.any():
        return CutCurves(exact, np.zeros(len(ends), bool))
    lifts = _LIFT * chord_sags(ends, follows)
    lying = _lie_on_surfaces(ends, follows, lifts, occluders)
    if not lying.any():
        return CutCurves(exact, lying)

    chosen, camera = np.flatnonzero(lying).astype(np.int32), occluders.camera
    ends, polylines = ends[chosen], np.cumsum(~follows, dtype=np.int64)[chosen]
    probes = _lifted(ends, lifts[chosen], occluders)
    spans = occluders.smooth_visibility.spans(probes, None if ranks is None else np.asarray(ranks)[chosen])
    spans = _without_humps(spans, probes, polylines, occluders)
    spans = Fringes(spans, probes, ends, polylines, lifts[chosen] / _LIFT, occluders).mended()
    spans = _remapped(_coalesced(_behind_flat_faces(spans, ends, probes, occluders)), probes, ends, camera)
    every = exact.take(~lying[exact.segments]).followed_by(spans._replace(segments=chosen[spans.segments]))
    return CutCurves(every.take(np.argsort(every.segments, kind="stable")), lying)


def cut_dots(points: Floats, occluders: Occluders) -> Spans:
    """A span for each of the (n, 3) points that is in the picture."""
    spans = occluders.visibility.spans(np.stack([points, points], axis=1))
    return spans._replace(layers=_smooth_layers(points[spans.segments], spans.layers, occluders))


def surfaced(points: Floats, layers: Indices, occluders: Occluders) -> Floats:
    """The points, each brought forward until the exact faces leave it in its layer, as a depth test needs."""
    camera, moved = occluders.camera, points.copy()
    pending = np.flatnonzero(layers != HIDDEN)
    steps = picture_lengths(camera, points) * 2.0 ** (4 - _DOUBLINGS)
    for _ in range(_DOUBLINGS):
        found = occluders.visibility.layers_of(moved[pending])
        pending = pending[(found == HIDDEN) | (found > layers[pending])]
        if not len(pending):
            break
        steps *= 2
        moved[pending] = nearer(camera, points[pending], steps[pending])
    moved[pending] = points[pending]
    return moved


def _smooth_layers(points: Floats, exact: Indices, occluders: Occluders) -> Indices:
    layers, covered = exact.copy(), np.flatnonzero(exact)
    if len(covered) and (deepest := occluders.curvature.recesses.max(initial=0)):
        # Most are too deep for any recess to matter, and then the smooth faces need never be made.
        risen = occluders.visibility.layers_of(nearer(occluders.camera, points[covered], deepest))
        covered = covered[risen != exact[covered]]
        if len(covered):
            layers[covered] = occluders.smooth_visibility.layers_of(points[covered])
    return layers


def _lie_on_surfaces(ends: Floats, follows: Bools, lifts: Floats, occluders: Occluders) -> Bools:
    """Whether each belongs to a polyline that runs along a surface, rather than past it or through it."""
    camera, visibility = occluders.camera, occluders.visibility
    polylines = np.cumsum(~follows, dtype=np.int64)
    sizes = picture_lengths(camera, ends)
    reach = lifts[:, None] + _CLOSE * sizes
    before, behind = (layers_in(visibility, nearer(camera, ends, way * reach)) for way in (1, -1))
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / sizes.max(axis=1).clip(1e-150)
    near = np.bincount(polylines, lengths * (before != behind).all(axis=1))
    seen = np.bincount(polylines, lengths * (before != HIDDEN).all(axis=1))
    is_lying = near > np.minimum(_LYING_SHARE * seen, _LYING_LENGTH)
    # Seen from close by, the gap between a mesh and its surface may be any part of the picture.
    points = ends.reshape(-1, 3)
    exact = visibility.layers_of(points)
    in_gap = (_smooth_layers(points, exact, occluders) != exact).reshape(-1, 2).all(axis=1)
    is_lying[polylines[in_gap]] = True
    is_lying[polylines[peeping_corners(ends, follows & (lifts > 0), occluders)]] = True
    lying: Bools = is_lying[polylines]
    return lying


def _lifted(ends: Floats, lifts: Floats, occluders: Occluders) -> Floats:
    """With the chords of a curve brought out of the surface.

    An end that is itself under cover stays there. So does a chord that lies exactly in a face.
    """
    camera, visibility, smooth = occluders.camera, occluders.visibility, occluders.smooth_visibility
    middles = ends.mean(axis=1)
    lifts = lifts * (visibility.layers_of(middles, 0) == visibility.layers_of(middles))
    probes = nearer(camera, ends, lifts[:, None])
    layers = layers_in(smooth, ends)
    return np.where(((layers != HIDDEN) & (layers == layers_in(smooth, probes)))[..., None], probes, ends)


def _behind_flat_faces(spans: Spans, ends: Floats, probes: Floats, occluders: Occluders) -> Spans:
    """The spans of lifted chords, with the flat faces that they came through put before them again."""
    moved = np.flatnonzero((ends != probes).any(axis=(1, 2))).astype(np.int32)
    if not len(moved) or not len(spans.layers):
        return spans
    true, lifted = (occluders.flat_visibility.spans(some[moved]) for some in (ends, probes))
    if not true.layers.any():
        return spans
    true = _remapped(true, ends[moved], probes[moved], occluders.camera)
    true, lifted = (some._replace(segments=moved[some.segments]) for some in (true, lifted))

    # Each span is cut again wherever one of those starts.
    every = spans.followed_by(true).followed_by(lifted)
    every = every.take(np.lexsort((every.intervals[:, 0], every.segments)))
    keys = 2.0 * every.segments + every.intervals[:, 0]
    every = every.take(np.diff(keys, append=np.inf) > _SAME_FRACTION)
    inner = np.flatnonzero(np.diff(every.segments) == 0)
    every.intervals[inner, 1], every.ends[inner, 1] = every.intervals[inner + 1, 0], every.ends[inner + 1, 0]
    middles = every.intervals.mean(axis=1)
    layers, under, over = (layers_at(some, every.segments, middles) for some in (spans, true, lifted))
    is_moved = np.isin(every.segments, moved)
    is_hidden = (layers == HIDDEN) | is_moved & (under == HIDDEN)
    passed = np.where(is_moved & (over != HIDDEN), under - over, 0)
    return every._replace(layers=np.where(is_hidden, HIDDEN, layers + passed).astype(np.int32))


def layers_at(spans: Spans, segments: NDArray[np.integer[Any]], fractions: Floats) -> Indices:
    """The layer at these fractions of the way along these segments. One without a span is hidden."""
    # All segments are laid along one axis, two apart. A first span also stands for what the picture cut off.
    starts = 2.0 * spans.segments + np.where(run_starts(spans.segments), -0.5, spans.intervals[:, 0])
    found = np.searchsorted(starts, 2.0 * segments + fractions, "right") - 1
    is_own = np.append(spans.segments, -1)[found] == segments
    return np.where(is_own, np.append(spans.layers, HIDDEN)[found], HIDDEN).astype(np.int32)


def _remapped(spans: Spans, old: Floats, new: Floats, camera: Camera) -> Spans:
    """The same places in the picture, as fractions of segments whose ends have moved along lines of sight."""
    if camera.is_orthographic:
        return spans
    depths = depths_of(camera, new)
    scales = np.divide(depths_of(camera, old), depths, out=np.ones_like(depths), where=depths > 0)
    (first, last), fractions = scales[spans.segments].T[..., None], spans.intervals
    return spans._replace(intervals=fractions * last / ((1 - fractions) * first + fractions * last))


def _sunken(layers: Indices, polylines: Ints) -> Ints:
    """The stretches that are deeper than both of their neighbours, which show in one layer."""
    before, here, after = layers[:-2], layers[1:-1], layers[2:]
    is_deeper = (before != HIDDEN) & ((here == HIDDEN) | (here > before))
    return 1 + np.flatnonzero((polylines[:-2] == polylines[2:]) & (before == after) & is_deeper)


def _without_humps(spans: Spans, probes: Floats, polylines: Ints, occluders: Occluders) -> Spans:
    """A chord between two visible points of a surface shows, even where it cuts through a hump.

    Its depth under the cover then grows from zero and returns to zero. Behind a silhouette, it jumps.
    """
    own, layers = polylines[spans.segments], spans.layers.copy()
    sunken = _sunken(layers, own)
    sunken = sunken[np.bincount(polylines)[own[sunken]] >= _FEWEST_CHORDS]
    if not len(sunken):
        return spans
    ends, camera = world_ends(spans, probes, sunken), occluders.camera
    steps = (ends[:, 1] - ends[:, 0])[:, None]
    points = ends[:, :1] + steps * (np.arange(_DEPTH_SAMPLES)[:, None] + 0.5) / _DEPTH_SAMPLES
    lengths, depths = np.linalg.norm(steps, axis=2), np.ones(points.shape[:2])
    for halving in range(1, _HALVINGS + 1):
        tried = depths - 0.5**halving
        found = layers_in(occluders.smooth_visibility, nearer(camera, points, lengths * tried))
        depths = np.where((found != HIDDEN) & (found <= layers[sunken - 1, None]), tried, depths)
    slopes = np.abs(np.diff(depths, axis=1, prepend=0, append=0)).max(axis=1) * _DEPTH_SAMPLES
    is_walled = occluders.flat_faces_between(points, nearer(camera, points, lengths * depths)).any(axis=1)
    humps = sunken[(slopes < _STEEPEST_HUMP) & (depths.max(axis=1) < 1) & ~is_walled]
    layers[humps] = layers[humps - 1]
    return spans._replace(layers=layers)


def _coalesced(spans: Spans) -> Spans:
    """With neighbours of one segment and layer as one."""
    is_first = run_starts(spans.segments, spans.layers)
    whole, lasts = spans.take(is_first), spans.take(np.roll(is_first, -1))
    whole.intervals[:, 1], whole.ends[:, 1] = lasts.intervals[:, 1], lasts.ends[:, 1]
    return whole
