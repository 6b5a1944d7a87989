"""What is visible of lines. Those that run along a surface get an allowance, as `bulges` explains."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

import numpy as np

from planecut.arrays import Bools, Floats, Indices, Ints
from planecut.vector.bulges import LARGEST_BULGE, chord_sags
from planecut.vector.kernel import HIDDEN, Sight

# A chord comes forward by this many times its sag, which clears a surface that is seen at 7 degrees or more.
_LIFT = 8
# A polyline lies on a surface if it is close to it for this share of what shows, or this far in the picture.
_LYING_SHARE, _LYING_LENGTH = 0.3, 200
_FEWEST_CHORDS = 8  # A polyline with fewer is what it shows, and no sample of a curve.
_SHORTEST_DIP = 2.0  # In the picture's units. `Strokes` closes shorter gaps without asking.
# Cover that deepens faster than this along a chord is another thing in front, rather than a hump.
_STEEPEST_HUMP = 4
_SOUNDINGS = 48
_HALVINGS = 7  # A depth is then known to a tenth of the step that counts as too steep.


class View(Protocol):
    pixel: float

    def sight_lines(self, world: Floats) -> Floats: ...


class Surfaces(Protocol):
    @property
    def sight(self) -> Sight: ...

    @property
    def smooth_sight(self) -> Sight: ...


class Cuts(NamedTuple):
    """The kernel's `Spans`, without their places in the picture."""

    segments: Indices
    layers: Indices
    intervals: Floats

    @classmethod
    def of(cls, sight: Sight, probes: Floats, ranks: Ints, chosen: Bools) -> "Cuts":
        """Of the chosen segments, numbered among all."""
        spans = sight.spans(probes[chosen], ranks[chosen])
        return cls(np.flatnonzero(chosen).astype(np.int32)[spans.segments], spans.layers, spans.intervals)

    def merged(self, other: "Cuts") -> "Cuts":
        """With those of other segments, in order."""
        order = np.argsort(np.concatenate([self.segments, other.segments]), kind="stable")
        pairs: Iterable[Any] = zip(self, other, strict=True)
        return Cuts._make(np.concatenate(pair).take(order, axis=0) for pair in pairs)


def cut_curves(
    ends: Floats, follows: Bools, ranks: Ints, surfaces: Surfaces, view: View
) -> tuple[Cuts, Floats, Bools]:
    """The cuts of (n, 2, 3) segments, where each was tested, and whether it lies on a surface."""
    lifts = _LIFT * chord_sags(ends, follows)
    lying = _lie_on_surfaces(ends, follows, lifts, surfaces.sight, view)
    cuts = Cuts.of(surfaces.sight, ends, ranks, ~lying)
    if not lying.any():
        return cuts, ends, lying
    probes = _lifted(ends, lifts * lying, surfaces.sight, view)
    cuts = cuts.merged(Cuts.of(surfaces.smooth_sight, probes, ranks, lying))
    return _without_dips(probes, follows, lying, cuts, surfaces.smooth_sight, view), probes, lying


def _lie_on_surfaces(ends: Floats, follows: Bools, lifts: Floats, sight: Sight, view: View) -> Bools:
    """Whether each belongs to a polyline that runs along a surface, rather than past it or through it."""
    polylines = np.cumsum(~follows) - 1
    shifts = view.sight_lines(ends) * (lifts + LARGEST_BULGE * view.pixel)[:, None, None]
    before, behind = (sight.layers_of((ends + n * shifts).reshape(-1, 3)).reshape(-1, 2) for n in (-1, 1))
    lengths = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1) / view.pixel
    near = np.bincount(polylines, lengths * (before != behind).all(axis=1))
    seen = np.bincount(polylines, lengths * (before != HIDDEN).all(axis=1))
    lying: Bools = (near > np.minimum(_LYING_SHARE * seen, _LYING_LENGTH))[polylines]
    return lying


def _lifted(ends: Floats, lifts: Floats, sight: Sight, view: View) -> Floats:
    """With the chords of a curve brought out of the surface. Those that lie exactly in a face stay there."""
    middles = ends.mean(axis=1)
    lifts = lifts * (sight.layers_of(middles, 0) == sight.layers_of(middles))
    probes: Floats = ends - view.sight_lines(ends) * lifts[:, None, None]
    return probes


def _without_dips(probes: Floats, follows: Bools, lying: Bools, cuts: Cuts, sight: Sight, view: View) -> Cuts:
    """A chord between two visible points of a surface shows, even where it cuts through a hump.

    Its depth under the cover then grows from zero and returns to zero. Behind a silhouette, it jumps.
    """
    polylines = np.cumsum(~follows) - 1
    is_sampled = lying & (np.bincount(polylines) >= _FEWEST_CHORDS)[polylines]
    own, layers = polylines[cuts.segments], cuts.layers.copy()
    before, here, after = layers[:-2], layers[1:-1], layers[2:]
    dips = 1 + np.flatnonzero(
        is_sampled[cuts.segments[1:-1]]
        & (own[:-2] == own[2:])
        & (before == after)
        & (before != HIDDEN)
        & ((here == HIDDEN) | (here > before))
    )
    starts, ends = probes[cuts.segments[dips]].transpose(1, 0, 2)
    covered = starts[:, None] + cuts.intervals[dips, :, None] * (ends - starts)[:, None]
    is_long = np.linalg.norm(covered[:, 1] - covered[:, 0], axis=1) > _SHORTEST_DIP * view.pixel
    if not is_long.any():
        return cuts
    dips, depths = dips[is_long], _soundings(covered[is_long], before[dips[is_long] - 1], sight, view)
    steps = np.abs(np.diff(depths, axis=1, prepend=0, append=0)).max(axis=1)
    humps = dips[(steps < _STEEPEST_HUMP / _SOUNDINGS) & (depths.max(axis=1) < 1)]
    layers[humps] = layers[humps - 1]
    return cuts._replace(layers=layers)


def _soundings(ends: Floats, layers: Indices, sight: Sight, view: View) -> Floats:
    """How far toward the eye points along (n, 2, 3) segments reach a layer, in segment lengths up to 1."""
    steps = (ends[:, 1] - ends[:, 0])[:, None]
    points = ends[:, :1] + steps * (np.arange(_SOUNDINGS)[:, None] + 0.5) / _SOUNDINGS
    rises = -view.sight_lines(points) * np.linalg.norm(steps, axis=2, keepdims=True)
    depths = np.ones(points.shape[:2])
    for halving in range(1, _HALVINGS + 1):
        tried = depths - 0.5**halving
        found = sight.layers_of((points + rises * tried[..., None]).reshape(-1, 3)).reshape(depths.shape)
        depths = np.where((found != HIDDEN) & (found <= layers[:, None]), tried, depths)
    return depths
