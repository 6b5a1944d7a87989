"""Fills divided among their parts, so that each part's group in an SVG stands on its own.

The earlier of two parts closes their seam: its undercoat runs on under the later one. So a part
is clipped to itself and its later neighbours together, and nothing of it lies in any other group.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, groups_of, owners_of
from planecut.base.colors import colors_for, to_bytes
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills, Item, Strokes, is_translucent
from planecut.display_list.paints import BlendedPaint, GradientPaint, LevelPaint, Paint, SolidPaint, lowest
from planecut.display_list.seams import CRACK, UNDERCOAT_WIDTH, grown, merge_fills, merged_whole
from planecut.geometry.paths import Paths
from planecut.writers.notation import Notation

_FEW_PARTS = 16  # These keep their order. Of more, the intricate come first, so that no clip repeats them.


class Part(NamedTuple):
    name: str
    fills: Fills
    clip: bytes = b""
    """In place of its own outline."""
    reach: bytes = b""
    """A second clip, for a paint that runs farther than an undercoat."""
    box: Floats | None = None
    """(2, 2): around all of it, if it may have neighbours."""


def parts_of(fills: Fills, notation: Notation) -> Iterator[tuple[int | None, list[Part]]]:
    """In runs of one opacity, as a byte, which a group round them gives. With None, each gives its own."""
    if isinstance(fills.paint, SolidPaint):
        fills = fills._replace(paint=SolidPaint(colors_for(fills.paint.colors, len(fills.rings), "rings")))
    paint = lowest(fills.paint)
    alphas, runs = to_bytes(paint.colors[:, 3]), dict[int | None, list[np.ndarray]]()
    for _, own in groups_of(fills.parts):
        is_even = np.ptp(alphas[own]) == 0 and (alphas[own[0]] == 255 or not isinstance(paint, ImagePaint))
        runs.setdefault(int(alphas[own[0]]) if is_even else None, []).append(own)
    for alpha, members in runs.items():
        if alpha is not None and len(members) > 1:
            yield alpha, list(_neighbours(fills.take(np.concatenate(members)), notation))
        else:
            is_whole = len(members[0]) == len(alphas)
            owns = [fills] if is_whole else map(fills.take, members)
            yield None, [_lone(own, notation) for own in owns]


def _lone(fills: Fills, notation: Notation) -> Part:
    """Light over an image that runs under other fills must not run far."""
    part, images = Part(fills.names[fills.parts[0]], fills), lowest(fills.paint)
    if not (isinstance(images, ImagePaint) and images.outline is not None and _has_levels(fills.paint)):
        return part
    rings = flattened(fills.rings, notation.pixel / 20)
    outline = merged_whole(rings, np.zeros(len(rings), np.int32), 1, CRACK * notation.pixel)[2]
    reach = notation.rings(grown(outline, notation.pixel), rough=True)
    return part._replace(clip=notation.rings(images.outline), reach=reach)


def _neighbours(fills: Fills, notation: Notation) -> Iterator[Part]:
    plain = fills._replace(paint=SolidPaint(np.ones((len(fills.rings), 4))))
    merged, members = merge_fills(plain, notation.pixel, notation.threads), dict(groups_of(fills.parts))
    rings, owners = merged.rings.take(merged.order), owners_of(merged.starts)
    flat, texts = flattened(rings, notation.pixel / 20), notation.each_ring(rings)
    sizes = np.bincount(owners, np.diff(flat.offsets), len(merged.parts))
    order = np.argsort(-sizes * (len(sizes) > _FEW_PARTS), kind="stable")
    ranks, (lows, highs) = np.argsort(order)[owners], flat.boxes()
    for rank, patch in enumerate(order.tolist()):
        own, part = np.arange(*merged.starts[patch : patch + 2]), int(merged.parts[patch])
        if not len(own):
            continue
        margin = UNDERCOAT_WIDTH * notation.pixel
        box = np.array([lows[own].min(axis=0) - margin, highs[own].max(axis=0) + margin])
        is_near = ((lows < box[1]) & (highs > box[0])).all(axis=1)
        chosen, taken = np.flatnonzero(is_near & (ranks >= rank)), fills.take(members[part])
        if isinstance(images := lowest(taken.paint), ImagePaint):
            outline = flat.take(chosen)
            if images.outline is not None:
                outline = Paths.joined(
                    [images.outline, flat.take(np.flatnonzero(is_near & (ranks < rank))).reversed()]
                )
            yield _lone(taken._replace(paint=_outlined(taken.paint, outline)), notation)._replace(box=box)
            continue
        # Each ring's text starts with a step from the origin.
        clip = b"M0 0".join(texts[ring] for ring in chosen.tolist() if texts[ring])
        if isinstance(rings, Paths):  # Rounding could open a crack between the rings.
            labels = np.zeros(len(chosen), np.int32)
            clip = notation.rings(merged_whole(rings.take(chosen), labels, 1, CRACK * notation.pixel, 1)[2])
        elif rank == 0:  # All the others are later.
            clip = min(clip, notation.rings(merged.outline), key=len)
        spills = len(chosen) > len(own) and _has_levels(taken.paint)
        reach = notation.rings(grown(flat.take(own), notation.pixel), rough=True) if spills else b""
        if clip:
            yield Part(fills.names[part], taken, clip, reach, box)


def _has_levels(paint: Paint) -> bool:
    if isinstance(paint, BlendedPaint):
        return _has_levels(paint.under) or _has_levels(paint.over)
    if isinstance(paint, GradientPaint):
        return _has_levels(paint.rest)
    return isinstance(paint, LevelPaint) and bool((paint.charts >= 0).any())


def _outlined(paint: Paint, outline: Paths) -> Paint:
    if isinstance(paint, BlendedPaint):
        return paint._replace(under=_outlined(paint.under, outline))
    return paint._replace(outline=outline) if isinstance(paint, ImagePaint) else paint


def is_textured(item: Item) -> bool:
    """Whether it is the opaque images of a layer, whose other fills come next."""
    return isinstance(item, Fills) and isinstance(lowest(item.paint), ImagePaint) and not is_translucent(item)


def outlines_of_parts(items: Sequence[Item]) -> dict[tuple[int, str], list[int]]:
    """For the place of fills and a part in them, the places of the solid lines that go into its group.

    No line moves back past translucent fills, which may lie behind the half of it that overhangs its part.
    """
    homes: dict[str, int] = {}
    found: dict[tuple[int, str], list[int]] = {}
    for place, item in enumerate(items):
        if isinstance(item, Fills):
            names = (
                [] if is_translucent(item) else [item.names[part] for part in np.unique(item.parts).tolist()]
            )
            continues = bool(names) and place > 0 and is_textured(items[place - 1])
            homes = (homes if continues else {}) | dict.fromkeys(names, place)
        elif isinstance(item, Strokes) and item.name in homes:
            is_solid = not item.pen.dashes and not is_translucent(item)
            found.setdefault((homes[item.name], item.name), []).extend([place] * is_solid)
    return found
