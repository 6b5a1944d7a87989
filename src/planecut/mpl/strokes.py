"""The visible stretches of lines and edges.

All polylines are laid end to end on one tape, with a gap between two. A stretch is then just two positions on
it, from which follow its points, and the phase that keeps its dashes in step with the whole line's.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import (
    Bools,
    Floats,
    Ints,
    dots,
    normalized,
    ranges_of,
    run_starts,
    runs_of,
    steps_of,
)
from planecut.geometry.paths import Paths
from planecut.geometry.projection import to_screen
from planecut.mpl.brush import DrawCall
from planecut.mpl.ink import Ink, Polylines
from planecut.mpl.segments import ShapeSegments, WorldSpans
from planecut.mpl.shapes import Shapes
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import HIDDEN
from planecut.visibility.stacking import DepthSamples

# Lengths in points.
_OVERLAP = 0.8  # A stretch of an opaque line runs this far into the next, so that no seam crosses it.
_JOINING_STUB = 0.1  # A cut loop goes on this far past its start, which gives it the corner there.
_LONGEST_DIP = 1.5
_SAMPLE_LENGTH = 2.5

_FLAT = 1e-6  # Thickness over length: float32 data in a plane stays below this.
_SLAB = 20.0  # In the picture's units.
# A steep line has shorter samples: at most this deep for their length.
_DEEPEST_SAMPLE, _MOST_SHORTENING = 1.5, 8
_MOST_SAMPLES = 1_500_000


class Stretches(NamedTuple):
    """In the order of the tape."""

    starts: Floats
    ends: Floats
    polylines: Ints
    layers: Ints
    levels: Ints
    """Within a layer, a higher level is painted later."""

    def take(self, chosen: Any) -> "Stretches":
        return Stretches(*(column[chosen] for column in self))

    def abutting(self) -> Bools:
        """Whether each starts where the one before it ends."""
        abutting = np.zeros(len(self.starts), bool)
        abutting[1:] = self.starts[1:] == self.ends[:-1]
        return abutting

    def joined(self) -> "Stretches":
        """With neighbours of one layer and level as one."""
        goes_on = (
            self.abutting() & (np.diff(self.layers, prepend=0) == 0) & (np.diff(self.levels, prepend=0) == 0)
        )
        return self.take(~goes_on)._replace(ends=self.ends[~np.roll(goes_on, -1)])


class VisibleLines:
    """Polylines in the picture, and their visible `stretches`."""

    def __init__(self, segments: ShapeSegments, cuts: WorldSpans, shapes: Shapes, view: AxesView) -> None:
        self._shapes, self._view = shapes, view
        heads = np.flatnonzero(~segments.follows)
        polylines = np.cumsum(~segments.follows) - 1
        self._offsets = np.append(heads + np.arange(len(heads)), len(polylines) + len(heads))
        self._owners = segments.shapes[heads]
        self._are_edges = bool(shapes.filled[self._owners[0]])
        corners = segments.ends[np.column_stack([~segments.follows, np.ones(len(polylines), bool)])]
        self._points = to_screen(view.camera, corners)
        firsts = self._offsets[:-1]
        self._loops = Paths(corners, self._offsets).are_loops()
        steps = np.hypot(*np.diff(self._points[:, :2], axis=0, prepend=0).T)
        steps[firsts] = 1
        self._tape = np.cumsum(steps)

        seen = cuts.layers != HIDDEN
        numbers, intervals = cuts.segments[seen], cuts.intervals[seen]
        near, far = view.weights(segments.probes)[numbers].T[..., None]
        # From the world to the picture.
        fractions = intervals * far / ((1 - intervals) * near + intervals * far)
        indices = (numbers + polylines[numbers])[:, None]
        starts, ends = (self._tape[indices] * (1 - fractions) + self._tape[indices + 1] * fractions).T
        layers = cuts.layers[seen].astype(np.int64)
        self.stretches = Stretches(starts, ends, polylines[numbers], layers, np.zeros_like(layers)).joined()
        self._bridge_gaps(segments.lying[heads])
        self._turns = self._painting_turns()

    def _bridge_gaps(self, lying: Bools) -> None:
        """A curve on a surface may still dip under a face near a silhouette, for a pixel or so."""
        own = self.stretches
        is_short = own.starts[1:] - own.ends[:-1] < _LONGEST_DIP * self._view.point
        dips = np.flatnonzero(is_short & (np.diff(own.polylines) == 0) & lying[own.polylines[1:]])
        own.ends[dips] = own.starts[dips + 1]
        self.stretches = own.joined()

    def _painting_turns(self) -> Ints:
        """Each line's turn in its artist, or each edge's among all: from the back, or 0 if any will do."""
        shapes, owners = self._shapes, self._owners
        artists, colors = shapes.artists[owners], shapes.edges[owners]
        differs = (colors[1:] != colors[:-1]).any(axis=1) & (artists[1:] == artists[:-1])
        is_mixed = np.isin(artists, artists[1:][differs])
        depths = np.add.reduceat(self._points[:, 2], self._offsets[:-1]) / np.diff(self._offsets)
        if self._are_edges:
            # Those of a one-coloured artist stay together within a slab of depth, and so share a path.
            depths = np.where(is_mixed, depths, np.floor(depths / _SLAB) * _SLAB)
            is_mixed[:] = (colors != colors[0]).any() and not _is_flat(self._points)
        else:
            for start, end in runs_of(artists):
                if is_mixed[start]:  # In one plane, their own order holds.
                    is_mixed[start:end] = not _is_flat(
                        self._points[self._offsets[start] : self._offsets[end]]
                    )
        mixed, turns = np.flatnonzero(is_mixed), np.zeros(len(owners), np.int64)
        turns[mixed[np.argsort(-depths[mixed], kind="stable")]] = np.arange(len(mixed))
        return turns

    def _at(self, positions: Floats, dimensions: int = 2) -> Floats:
        return np.column_stack(
            [np.interp(positions, self._tape, self._points[:, i]) for i in range(dimensions)]
        )

    @property
    def is_uniform(self) -> bool:
        """Whether all is of one artist and colour, so that no order can be seen."""
        artists = self._shapes.artists[self._owners]
        return not self._turns.any() and bool((artists == artists[:1]).all())

    def samples(self) -> tuple[DepthSamples, Stretches]:
        """The stretches in short pieces: as samples, and as stretches."""
        shapes, pieces = self._shapes, self._short_pieces()
        owners = self._owners[pieces.polylines]
        starts, ends = self._at(pieces.starts, 3), self._at(pieces.ends, 3)
        halves, radii = (ends - starts) / 2, shapes.widths[owners] * self._view.point / 2
        # A piece with corners stays within an ellipse about its ends.
        bends = ((pieces.ends - pieces.starts) / 2) ** 2 - dots(halves[:, :2], halves[:, :2])
        bends = np.sqrt(bends.clip(0))
        is_plain = np.array([not style.dashes and style.state.effects is None for style in shapes.styles])
        samples = DepthSamples(
            starts + halves,
            halves,
            radii,
            radii + bends,
            radii - bends,
            shapes.edges[owners, 3] * is_plain[shapes.style_numbers[owners]],
            pieces.layers,
            shapes.artists[owners],
            self._turns[pieces.polylines],
            pieces.abutting(),
        )
        return samples, pieces

    def _short_pieces(self) -> Stretches:
        """Each is part of one segment, or a few short ones."""
        whole, tape, point = self.stretches, self._tape, self._view.point
        wanted = max(_SAMPLE_LENGTH * point, (whole.ends - whole.starts).sum() / _MOST_SAMPLES)
        is_long = np.diff(tape, append=np.inf) > wanted / 2
        corners = tape[is_long | np.roll(is_long, 1) | run_starts(tape // wanted)]
        firsts = np.searchsorted(corners, whole.starts, "right")
        sources, steps = steps_of((np.searchsorted(corners, whole.ends) - firsts).clip(0) + 1)
        parts, places = whole.take(sources), firsts[sources] + steps
        starts = np.maximum(corners[places - 1], parts.starts)
        ends = np.minimum(corners.take(places, mode="clip"), parts.ends)

        widths = self._shapes.widths[self._owners[parts.polylines]] * point
        lengths, depths = ends - starts, np.interp([starts, ends], tape, self._points[:, 2])
        lengths = np.clip(
            np.abs(depths[1] - depths[0]) / _DEEPEST_SAMPLE, lengths, _MOST_SHORTENING * lengths
        )
        counts = np.maximum(np.rint(lengths / np.maximum(widths, wanted)), 1).astype(np.int64)
        sources, steps = steps_of(counts)
        fractions = (steps[:, None] + [0, 1]) / counts[sources, None]
        starts, ends = (starts[sources, None] * (1 - fractions) + ends[sources, None] * fractions).T
        return parts.take(sources)._replace(starts=starts, ends=ends)

    def restack(self, pieces: Stretches, levels: Ints) -> None:
        """Split the stretches where the level of their samples changes."""
        self.stretches = pieces._replace(levels=levels).joined()

    def steps(self, *, alone: bool) -> Iterator[tuple[int, int, int, DrawCall]]:
        """Each with its layer, level and first artist. If no markers come between, one holds many levels."""
        stretches, shapes = self.stretches, self._shapes
        owners = self._owners[stretches.polylines]
        artists, styles = shapes.artists[owners], shapes.style_numbers[owners]
        squared = self._squared_styles()
        pens = [replace(own, cap="butt") if squared[i] else own for i, own in enumerate(shapes.styles)]
        is_shared = shapes.shares_edges[owners]
        parts, closed, phases = self._geometry(squared[styles] & ~is_shared)
        # Lines take turns with the markers of other artists. Edges do not, so they are grouped by style.
        groups = 2 * styles + is_shared if self._are_edges else artists
        order = np.lexsort((self._turns[stretches.polylines], groups, stretches.levels, stretches.layers))
        between = () if alone and not self._are_edges else (stretches.levels[order], groups[order])
        runs = runs_of(stretches.layers[order], styles[order], *between)
        batches = np.array([start for start, _ in runs])
        owners, is_dashed = owners[order], np.array([bool(style.dashes) for style in shapes.styles])
        colors, widths = shapes.edges[owners], shapes.widths[owners]
        # Each dashed stretch has its own phase, and translucent lines darken where they cross.
        apart = is_dashed[styles[order]] | (colors[:, 3] < 1) & (
            np.diff(stretches.polylines[order], prepend=0) != 0
        )
        apart |= np.diff(groups[order], prepend=0) != 0
        lines = Polylines(parts.take(order), closed[order], phases[order], colors, widths)
        ink = Ink(lines, apart, batches, self._view.transform)
        for batch, first in enumerate(order[batches].tolist()):
            style = replace(pens[styles[first]], cap="round") if is_shared[first] else pens[styles[first]]
            step = DrawCall(style.state, partial(ink.draw, batch, style))
            yield int(stretches.layers[first]), int(stretches.levels[first]), int(artists[first]), step

    def _squared_styles(self) -> Bools:
        """The styles that get butt caps, because their own would reach past a cut or show at a split."""
        stretches, shapes = self.stretches, self._shapes
        firsts, lasts = self._offsets[stretches.polylines], self._offsets[stretches.polylines + 1] - 1
        owners = self._owners[stretches.polylines]
        numbers, count = shapes.style_numbers[owners], len(shapes.styles)
        is_cut = (stretches.starts > self._tape[firsts]) | (stretches.ends < self._tape[lasts])
        would_blot = stretches.abutting() & (shapes.edges[owners, 3] < 1)
        caps = np.array(["butt" if style.dashes else style.cap for style in shapes.styles])
        squared: Bools = (caps == "projecting") & (np.bincount(numbers, is_cut, count) > 0)
        squared |= (caps == "round") & (np.bincount(numbers, would_blot, count) > 0)
        return squared

    def _geometry(self, squared: Bools) -> tuple[Paths, Bools, Floats]:
        """Each stretch's points, whether it is a whole loop, and its distance in points along its line."""
        polylines, tape, point = self.stretches.polylines, self._tape, self._view.point
        firsts, lasts = self._offsets[polylines], self._offsets[polylines + 1] - 1
        starts, ends = self._adjusted_ends(tape[firsts], tape[lasts], squared)
        from_head, to_tail, loops = starts == tape[firsts], ends == tape[lasts], self._loops[polylines]
        closed = loops & from_head & to_tail
        has_head = np.zeros(len(self._loops), bool)
        has_head[polylines[from_head]] = True
        stubs = loops & to_tail & ~from_head & has_head[polylines]

        before = np.searchsorted(tape, starts, "right") - 1
        after = np.maximum(np.searchsorted(tape, ends, "left"), before + 1)
        positions, offsets = ranges_of(before, after - before + 1 - closed + stubs)
        points = self._points[:, :2].take(positions, axis=0, mode="clip")
        heads, tails = offsets[:-1], offsets[1:] - 1
        points[heads[~from_head]] = self._at(starts[~from_head])
        points[tails[~closed]] = self._at(ends[~closed])
        points[tails[stubs]] = self._at(np.minimum(tape[firsts] + _JOINING_STUB * point, tape[lasts])[stubs])

        # A squared line's real ends grow by what their caps would have added.
        growth = self._shapes.widths[self._owners[polylines], None] / 2 * point
        for tips, inward, is_real in ((heads, 1, from_head), (tails, -1, to_tail)):
            grows = squared & is_real & ~loops
            points[tips[grows]] += (
                normalized(points[tips[grows]] - points[tips[grows] + inward]) * growth[grows]
            )
        return Paths(points, offsets), closed, (starts - tape[firsts]) / point

    def _adjusted_ends(self, heads: Floats, tails: Floats, squared: Bools) -> tuple[Floats, Floats]:
        """At a cut, a round cap draws back to end there; and at a mere split, opaque stretches overlap."""
        stretches, shapes, point = self.stretches, self._shapes, self._view.point
        owners = self._owners[stretches.polylines]
        is_round = np.array([style.cap == "round" and not style.dashes for style in shapes.styles])
        has_cap = (is_round[shapes.style_numbers[owners]] & ~squared) | shapes.shares_edges[owners]
        caps = has_cap * shapes.widths[owners] / 2 * point
        caps = np.minimum(caps, 0.49 * (stretches.ends - stretches.starts))
        overlaps, abutting = (shapes.edges[owners, 3] == 1) * _OVERLAP * point, stretches.abutting()
        starts = stretches.starts + caps * (~abutting & (stretches.starts > heads))
        ends = stretches.ends - np.where(np.roll(abutting, -1), -overlaps, caps * (stretches.ends < tails))
        return starts.clip(heads, tails), ends.clip(heads, tails)


def _is_flat(points: Floats) -> bool:
    spreads = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    return len(spreads) < 3 or bool(spreads[2] <= _FLAT * spreads[0])
