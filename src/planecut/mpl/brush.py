"""Handing paths to a Matplotlib renderer, with the properties of the artist that they came from."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.patheffects import PathEffectRenderer
from matplotlib.transforms import Affine2D, IdentityTransform, TransformedPath

from planecut.base.arrays import Bools, Floats, Ints, ranges_of
from planecut.geometry.paths import Paths
from planecut.mpl import internals
from planecut.mpl.internals import NO_COLORS

IDENTITY = IdentityTransform()
NOWHERE = Path([(-2, -2), (-1, -2), (-2, -1), (-2, -2)], closed=True)

_DECIMALS = 2  # Of a point, in vector files. Matplotlib writes six unless they are zero.
_NO_OFFSET = np.zeros((1, 2))
_NO_TRANSFORMS = np.empty((0, 3, 3))


@dataclass(frozen=True)
class ArtistState:
    """All that is set on a whole artist. Artists of equal state can be drawn in one go."""

    artist: Any = field(compare=False)
    gid: str | None
    rasterized: bool
    clip: tuple[float, ...] | None
    snap: bool | None
    effects: int | None
    """The artist's identity, if it has path effects, a sketch, a filter or a clip path, or is an arrow."""
    turn: int
    """How many artists that draw themselves come before it in the frame."""

    @classmethod
    def of(cls, artist: Any, turn: int) -> "ArtistState":
        box = artist.get_clip_box() if artist.get_clip_on() else None
        has_effects = artist.get_path_effects() or artist.get_sketch_params() or artist.get_agg_filter()
        is_apart = has_effects or artist.get_clip_path() or isinstance(artist, FancyArrowPatch)
        return cls(
            artist,
            artist.get_gid(),
            bool(artist.get_rasterized()),
            None if box is None else tuple(box.get_points().ravel().tolist()),
            artist.get_snap(),
            id(artist) if is_apart else None,
            turn,
        )


@dataclass(frozen=True)
class ShapeStyle:
    """How a shape is painted, but for its colours and width."""

    state: ArtistState
    cap: str
    join: str
    gap_color: tuple[float, ...] | None
    dash_offset: float
    dashes: tuple[float, ...] | None
    antialiased: bool
    url: str | None
    hatch: str | None
    hatch_color: tuple[float, ...] | None
    hatch_width: float | None


class DrawCall(NamedTuple):
    """One part of a frame: a call that takes the renderer."""

    state: ArtistState
    draw: Callable[[Any], None]


class TransparencyGroup(NamedTuple):
    """Steps that paint opaquely into one transparency group."""

    state: ArtistState
    opacity: float
    steps: list[DrawCall]


def draws_pixels(renderer: Any) -> bool:
    """Whether this is Agg, as a vector renderer also is for the time that it rasterizes."""
    return hasattr(renderer, "buffer_rgba")


def on_display(renderer: Any, transform: Any, points: Floats) -> Floats:
    """Call this while drawing: rasterizing changes the display's resolution."""
    placed: Floats = transform.transform(points)
    return placed if draws_pixels(renderer) else placed.round(_DECIMALS)


def compound_paths(parts: Paths, closed: Bools | bool, starts: Ints) -> list[Path]:
    """Matplotlib paths, of which number i holds the parts from `starts[i]` to `starts[i + 1]`."""
    sizes = np.diff(parts.offsets)
    closed = np.broadcast_to(closed, len(sizes))
    positions, offsets = ranges_of(parts.offsets[:-1], sizes + closed)
    codes = np.full(len(positions), Path.LINETO, Path.code_type)
    codes[offsets[:-1]] = Path.MOVETO
    closings = offsets[1:][closed] - 1
    codes[closings], positions[closings] = Path.CLOSEPOLY, parts.offsets[:-1][closed]
    vertices = parts.points.take(positions, axis=0)
    return [internals.quick_path(vertices[a:b], codes[a:b]) for a, b in pairwise(offsets[starts].tolist())]


@contextmanager
def brush_of(renderer: Any, style: ShapeStyle) -> Iterator[tuple[Any, Any]]:
    """The renderer with the style's path effects, and a graphics context with all of it but the hatch."""
    artist, context = style.state.artist, renderer.new_gc()
    if artist.get_clip_on():
        context.set_clip_rectangle(artist.get_clip_box())
        context.set_clip_path(artist.get_clip_path())
    context.set_snap(style.state.snap)
    context.set_capstyle(style.cap)
    context.set_joinstyle(style.join)
    context.set_antialiased(style.antialiased)
    context.set_url(style.url)
    if artist.get_sketch_params() is not None:
        context.set_sketch_params(*artist.get_sketch_params())
    effects = artist.get_path_effects()
    try:
        yield PathEffectRenderer(effects, renderer) if effects else renderer, context
    finally:
        context.restore()


@contextmanager
def masked(artist: Any, region: Path) -> Iterator[None]:
    """Clips an artist and its parts to a region of the display, but for those that have a clip path."""
    parts = [part for part in artist.findobj() if part.get_clip_path() is None]
    before = [(part.get_clip_on(), part.get_clip_box()) for part in parts]
    from_inches = artist.figure.dpi_scale_trans  # Rasterizing changes the display's resolution.
    for part, (is_on, box) in zip(parts, before, strict=True):
        kept = box if is_on else None
        part.set_clip_on(True)
        part.set_clip_box(kept)
        path = within(region, kept)
        # Agg reuses its last mask if the path's address and transform are the same, and addresses recur.
        centre = from_inches.inverted().transform(np.asarray(path.vertices).mean(axis=0))
        transform = Affine2D().translate(*centre) + from_inches
        part.set_clip_path(TransformedPath(path.transformed(transform.inverted()), transform))
    try:
        yield
    finally:
        for part, (is_on, box) in zip(parts, before, strict=True):
            part.set_clip_path(None)
            part.set_clip_on(is_on)
            part.set_clip_box(box)
            part.stale = False


def within(region: Path, box: Any) -> Path:
    """A clip path cut to any clip rectangle, which it replaces in SVG. An empty one would clip nothing."""
    if box is None or box.count_contains(region.vertices) == len(region):
        return region
    part = region.clip_to_bbox(box)
    return part if len(part) else NOWHERE


def draw_unnamed(artist: Any, renderer: Any) -> None:
    """Let an artist draw itself within the group that already has its gid."""
    gid = artist.get_gid()
    artist.set_gid(None)
    try:
        artist.draw(renderer)
    finally:
        artist.set_gid(gid)


def set_hatch(context: Any, style: ShapeStyle) -> None:
    context.set_hatch(style.hatch)
    context.set_hatch_color(style.hatch_color)
    if style.hatch_width is not None:
        context.set_hatch_linewidth(style.hatch_width)


def draw_paths(
    renderer: Any,
    context: Any,
    paths: list[Path],
    *,
    faces: Floats = NO_COLORS,
    edges: Floats = NO_COLORS,
    widths: Floats | Sequence[float] = (0.0,),
    dashes: Sequence[Any] = ((0, None),),
) -> None:
    """Paths in display coordinates, in one call."""
    renderer.draw_path_collection(
        context,
        IDENTITY,
        paths,
        _NO_TRANSFORMS,
        _NO_OFFSET,
        IDENTITY,
        faces,
        edges,
        np.asarray(widths, float),
        list(dashes),
        [context.get_antialiased()],
        [context.get_url()],
        "screen",
    )
