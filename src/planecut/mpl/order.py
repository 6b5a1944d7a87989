"""Which artists of an axes are ordered by depth, and where the others go."""

import math
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.offsetbox import AnchoredOffsetbox, AnnotationBbox
from matplotlib.spines import Spine
from matplotlib.text import Text
from mpl_toolkits.mplot3d.art3d import Text3D

from planecut.mpl import arrows, internals
from planecut.mpl.frame import CompositeArtist
from planecut.mpl.surfaces import FaceCache

ON_TOP = "_planecut_on_top"
"""The attribute that marks a lifted artist. It goes along into copies and pickles."""

# What annotates a plot, and the zorder that it has unless the user lowers it.
_OVERLAYS = {Text: 3, AnnotationBbox: 3, Legend: 5, AnchoredOffsetbox: 5, Axes: 5}


def composed(
    axes: Any, children: list[Artist], zorders: dict[Artist, float], memory: FaceCache
) -> list[Artist]:
    """The children, with one frame in place of those that take part and those that stock draws among them.

    Args:
        children: with the zorders that stock computed.
        zorders: those that the user gave.
    """
    saving = axes.figure.canvas.is_saving()
    drawn = [
        artist
        for artist in children
        if artist.get_visible()
        and (saving or not artist.get_animated())
        and not (isinstance(artist, Axis | Spine) or artist is axes.patch)
        and not (_is_overlay(artist) or _is_lifted(artist))
    ]
    known = {artist: zorders.get(artist, artist.zorder) for artist in drawn if _takes_part(artist)}
    if not known:
        return children
    drawn.sort(key=lambda artist: artist.zorder)
    indices = [place for place, artist in enumerate(drawn) if artist in known]
    sequence = drawn[indices[0] : indices[-1] + 1]
    frame = CompositeArtist(axes, known, sequence, memory)

    # For `rasterization_zorder`, the frame stands where stock put its farthest surface.
    anchor = min(known, key=lambda artist: (isinstance(artist, Line2D | Text), artist.zorder))
    frame.zorder = anchor.zorder
    replaced = set(sequence) - {anchor}
    return [frame if artist is anchor else artist for artist in children if artist not in replaced]


def lifted(children: list[Artist], zorders: dict[Artist, float]) -> list[Artist]:
    """With the marked artists over all others, and with overlays over those and over a frame."""
    marked = [artist for artist in children if _is_lifted(artist)]
    rest = [artist for artist in children if not _is_lifted(artist)]
    below = [
        artist
        for artist in rest
        if isinstance(artist, CompositeArtist) or (marked and not _is_overlay(artist))
    ]
    if below:
        top = math.nextafter(max(artist.zorder for artist in below), math.inf)
        marked.sort(key=lambda artist: zorders.get(artist, artist.zorder))
        for artist in marked:
            artist.zorder = top
        for artist in filter(_is_overlay, rest):
            artist.zorder = max(artist.zorder, math.nextafter(top, math.inf))
    return rest + marked


def _is_lifted(artist: Artist) -> bool:
    return getattr(artist, ON_TOP, False)


def _is_overlay(artist: Artist) -> bool:
    return any(isinstance(artist, kind) and artist.zorder >= usual for kind, usual in _OVERLAYS.items())


def _takes_part(artist: Any) -> bool:
    if isinstance(artist, Text3D):
        return artist.get_transform() is artist.axes.transData
    return internals.is_known(artist) or arrows.is_arrow(artist)
