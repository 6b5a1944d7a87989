"""One draw of all known artists: what is visible of them, in the order to paint it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.artist import Artist, allow_rasterization
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text

from planecut.base.arrays import offsets_of, split_runs
from planecut.geometry.projection import to_screen
from planecut.mpl import clipping, internals
from planecut.mpl.brush import ArtistState, DrawCall, TransparencyGroup, masked
from planecut.mpl.curves import cut_lines
from planecut.mpl.edges import cut_edges
from planecut.mpl.fills import fill_steps, joined_images
from planecut.mpl.markers import ArtistMarkers, markers_of
from planecut.mpl.patches import PatchLayer, layers_of
from planecut.mpl.segments import ShapeSegments, WorldSpans
from planecut.mpl.shapes import Shapes
from planecut.mpl.strokes import VisibleLines
from planecut.mpl.surfaces import FaceCache
from planecut.mpl.transparency import transparency_group
from planecut.mpl.view import AxesView
from planecut.visibility.kernel import HIDDEN, OPAQUE
from planecut.visibility.stacking import DepthSamples, levels_of

_FILLS, _EDGES, _MARKS = range(3)
_Keyed = tuple[tuple[int, ...], DrawCall | TransparencyGroup]


class CompositeArtist(Artist):
    """Opaque fills come first. Then, from the deepest layer forward: fills, edges, and lines and markers.

    An artist that draws itself may stand among them in stock order. All but the opaque fills are then
    painted in turns, before and after it, and it is clipped where stock would paint opaque faces over it.

    Args:
        zorders: the artists, in the order added, with the zorders that the user gave them.
        sequence: the same in stock order, with those that draw themselves in between.
    """

    def __init__(
        self, axes: Any, zorders: dict[Artist, float], sequence: list[Artist], memory: FaceCache
    ) -> None:
        super().__init__()
        self._artists = artists = sorted(zorders, key=zorders.__getitem__)
        self._others: list[Artist] = []
        turns = {}
        for artist in sequence:
            if artist in zorders:
                turns[artist] = len(self._others)
            else:
                self._others.append(artist)
        states = [ArtistState.of(artist, turns[artist]) for artist in artists]
        view = AxesView(axes, overflowing=not all(artist.get_clip_on() for artist in artists))
        for artist in artists:
            if isinstance(artist, Line2D):
                _project(artist, view)
        shapes = Shapes(states, view)
        surfaces = memory.surfaces_of(shapes, view)
        self._layers = layers_of(surfaces, shapes, view)
        self._peeled, self._is_shredded = surfaces.visibility.peeled_layers, surfaces.visibility.is_shredded
        self._covers = _covers(states, len(self._others), view)

        edges, lines = (
            _strokes_of(cut(shapes, surfaces, view), shapes, view) for cut in (cut_edges, cut_lines)
        )
        markers = [own for number, state in enumerate(states) if (own := markers_of(state, number, view))]
        ascending = sorted(zorders.values())
        for own in markers if shapes.filled.any() else ():
            # A marker stands out of the face that it lies on, so only a higher zorder covers it.
            # Text takes part because its zorder is low, so that says nothing here.
            covering = bisect_right(
                ascending, np.inf if isinstance(own.artist, Text) else zorders[own.artist]
            )
            own.hide_behind(surfaces.occluders, int(shapes.firsts[covering]))
        _stack(lines, markers)

        sources = [
            (kind, own.steps(alone=not markers)) for kind, own in ((_EDGES, edges), (_MARKS, lines)) if own
        ]
        self._marks: list[list[_Keyed]] = [[] for _ in range(len(self._others) + 1)]
        for kind, steps in sources + [(_MARKS, own.steps()) for own in markers]:
            for layer, level, number, step in steps:
                self._marks[step.state.turn].append(((-layer, kind, level, number), step))

    def _steps(self, turn: int, renderer: Any) -> Iterator[DrawCall | TransparencyGroup]:
        keyed = list(self._marks[turn])
        for layer, step in fill_steps(
            self._layers, turn, renderer, peeled=self._peeled, shredded=self._is_shredded
        ):
            if layer == OPAQUE:
                yield step
            else:
                keyed.append(((-layer, _FILLS, 0, 0), step))
        yield from joined_images(step for _, step in sorted(keyed, key=lambda pair: pair[0]))

    def draw(self, renderer: Any) -> None:
        uses: Counter[str] = Counter()
        _draw_steps(self._steps(0, renderer), uses, renderer)
        for turn, (other, cover) in enumerate(zip(self._others, self._covers, strict=True), 1):
            _draw_under(other, cover, renderer)
            _draw_steps(self._steps(turn, renderer), uses, renderer)
        for artist in self._artists:
            if artist.get_gid() and artist.get_gid() not in uses:  # Wholly hidden, but scripts look for it.
                _draw_group(artist, renderer, artist.get_gid(), [])
            artist.stale = False

    internals.keep_rasterization(draw)


def _covers(states: list[ArtistState], count: int, view: AxesView) -> list[PatchLayer | None]:
    """For each artist that draws itself: the opaque faces that come after it, as they would show alone."""
    covers: list[PatchLayer | None] = []
    turns = {state.turn for state in states if internals.may_have_faces(state.artist)}
    for turn in range(count):
        if turn and turn not in turns:
            covers.append(covers[-1])
        elif later := [own for own in states if own.turn > turn and internals.may_have_faces(own.artist)]:
            shapes = Shapes(later, view)
            shapes.filled &= shapes.faces[:, 3] == 1
            covers.append(layers_of(FaceCache().surfaces_of(shapes, view), shapes, view).get(OPAQUE))
        else:
            covers.append(None)
    return covers


def _draw_under(artist: Any, cover: PatchLayer | None, renderer: Any) -> None:
    if cover is None:
        artist.draw(renderer)
        return
    # The page, wound against the cover's outline, so that the two cancel.
    (outline,), page = cover.paths(renderer, cover.regions.outline), artist.figure.bbox.padded(1)
    corners = page.corners()[[0, 1, 3, 2, 0]]
    is_clockwise = cover.regions.outline.signed_areas().sum() < 0
    with masked(
        artist, Path.make_compound_path(Path(corners[:: -1 if is_clockwise else 1], closed=True), outline)
    ):
        artist.draw(renderer)


def _draw_steps(steps: Iterable[DrawCall | TransparencyGroup], uses: Counter[str], renderer: Any) -> None:
    """`uses` counts the groups of each gid: an id must be unique, and an artist may take several turns."""

    def as_step(step: DrawCall | TransparencyGroup) -> DrawCall:
        if isinstance(step, DrawCall):
            return step
        return DrawCall(replace(step.state, gid=None), partial(_draw_translucent, step, uses))

    for state, own in groupby(map(as_step, steps), lambda step: step.state):
        gid = state.gid
        if gid:
            uses[gid] += 1
            gid = gid if uses[gid] == 1 else f"{gid}-{uses[gid]}"
        _draw_group(state.artist, renderer, gid, list(own))


def _draw_translucent(group: TransparencyGroup, uses: Counter[str], renderer: Any) -> None:
    with transparency_group(renderer, group.opacity):
        _draw_steps(group.steps, uses, renderer)


def _draw_group(artist: Artist, renderer: Any, gid: str | None, steps: list[DrawCall]) -> None:
    def draw(_: Artist, renderer: Any) -> None:
        renderer.open_group("planecut", gid)
        for step in steps:
            step.draw(renderer)
        renderer.close_group("planecut")

    allow_rasterization(draw)(artist, renderer)  # type: ignore[no-untyped-call]


def _strokes_of(
    cut: tuple[ShapeSegments, WorldSpans] | None, shapes: Shapes, view: AxesView
) -> VisibleLines | None:
    """None if nothing is visible."""
    return VisibleLines(*cut, shapes, view) if cut and (cut[1].layers != HIDDEN).any() else None


def _project(line: Line2D, view: AxesView) -> None:
    """Give a 3D line the 2D data that its own draw would, for picking and for placing a legend."""
    box = view.to_box(internals.line_points(line))
    if internals.clips_to_limits(line):
        box[(clipping.clearances(box) < 0).any(axis=1)] = np.nan
    line.set_data(*view.to_projected.transform(to_screen(view.camera, view.to_world(box))[:, :2]).T)


def _stack(lines: VisibleLines | None, markers: list[ArtistMarkers]) -> None:
    markers = [own for own in markers if len(own.levels)]
    if len(markers) + (0 if lines is None else 1 if lines.is_uniform else 2) < 2:
        return
    # A line's own markers are painted after it.
    wholes, strokes = zip(*map(ArtistMarkers.samples, markers), strict=True) if markers else ((), ())
    parts = [samples._replace(artists=2 * samples.artists + 1) for samples in wholes]
    if lines is not None:
        samples, pieces = lines.samples()
        parts.append(samples._replace(artists=2 * samples.artists))
    levels = levels_of(DepthSamples(*map(np.concatenate, zip(*parts, strict=True))), strokes)
    fractions = split_runs(levels, offsets_of([len(part.layers) for part in parts]))
    for own, fraction in zip(markers, fractions, strict=False):
        own.levels = fraction
    if lines is not None:
        lines.restack(pieces, fractions[-1])
