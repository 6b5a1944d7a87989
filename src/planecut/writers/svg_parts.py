"""Fills divided among their parts, so that each part's group in an SVG stands on its own.

The earlier of two parts closes their seam: its undercoat runs on under the later one. So a part
is clipped to itself and its later neighbours together, and nothing of it lies in any other group.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from planecut._core import paths
from planecut.base.arrays import Indices, Ints, groups_of, owners_of, take_runs
from planecut.base.colors import colors_for, to_bytes
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills
from planecut.display_list.paints import (
    BlendedPaint,
    Paint,
    SolidPaint,
    has_levels,
    lowest,
)
from planecut.display_list.seams import CRACK, UNDERCOAT_WIDTH, grown, merged_whole
from planecut.geometry.paths import Paths, closed
from planecut.writers.notation import Notation

_FEW_PARTS = 16  # These keep their order. Of more, the intricate come first, so that no clip repeats them.

Ranks = Mapping[str | None, int]
"""Parts of a higher one come later."""
PartLines = Mapping[str | None, list[tuple[Paths, float]]]
"""Each part's lines and how far they paint to either side. Their undercoats run under later parts too."""


class SvgPart(NamedTuple):
    name: str
    fills: Fills
    clip: bytes = b""
    """In place of its own outline."""
    reach: bytes = b""
    """A second clip, for a paint that runs farther than an undercoat."""
    reached_by: list[str] | None = None
    """The parts whose lines may reach it, if that is known."""


def parts_of(
    fills: Fills, notation: Notation, ranks: Ranks, lines: PartLines
) -> Iterator[tuple[int | None, list[SvgPart]]]:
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
            yield alpha, list(_neighbours(fills.take(np.concatenate(members)), notation, ranks, lines))
        else:
            is_whole = len(members[0]) == len(alphas)
            owns = [fills] if is_whole else map(fills.take, members)
            yield None, [_lone(own, notation) for own in owns]


def _lone(fills: Fills, notation: Notation) -> SvgPart:
    """Light over an image that runs under other fills must not run far."""
    part, images = SvgPart(fills.names[fills.parts[0]], fills), lowest(fills.paint)
    if not (isinstance(images, ImagePaint) and images.outline is not None and has_levels(fills.paint)):
        return part
    return part._replace(clip=notation.rings(images.outline), reach=reach_of(fills, notation))


def reach_of(fills: Fills, notation: Notation) -> bytes:
    """A path round them and their undercoat."""
    rings = flattened(fills.rings, notation.pixel / 20)
    outline = merged_whole(rings, np.zeros(len(rings), np.int32), 1, CRACK * notation.pixel)[2]
    return notation.rings(grown(outline, notation.pixel), rough=True)


def _neighbours(fills: Fills, notation: Notation, wanted: Ranks, lines: PartLines) -> Iterator[SvgPart]:
    plain = fills._replace(paint=SolidPaint(np.ones((len(fills.rings), 4))))
    merged, members = notation.merged(plain), dict(groups_of(fills.parts))
    rings, owners = merged.rings.take(merged.order), owners_of(merged.starts)
    flat, texts = flattened(rings, notation.pixel / 20), notation.each_ring(rings)
    sizes = np.bincount(owners, np.diff(flat.offsets), len(merged.parts))
    lateness = np.array([wanted.get(fills.names[part], 0) for part in merged.parts.tolist()])
    order = np.lexsort((-sizes * (len(sizes) > _FEW_PARTS), lateness))
    ranks, (lows, highs) = np.argsort(order)[owners], flat.boxes()
    names, margin = [fills.names[part] for part in merged.parts.tolist()], UNDERCOAT_WIDTH * notation.pixel
    drawn, every_ring = [lines.get(name, []) for name in names], np.arange(len(owners))
    pairs = _reaches(flat, owners, drawn, notation) if len(names) > _FEW_PARTS else None
    reaching, reached = ({}, {}) if pairs is None else (dict(groups_of(column)) for column in pairs.T)
    for rank, patch in enumerate(order.tolist()):
        own, part = np.arange(*merged.starts[patch : patch + 2]), int(merged.parts[patch])
        if not len(own):
            continue
        grown_lines = (each.points + way * (half + margin) for each, half in drawn[patch] for way in (-1, 1))
        corners = np.vstack([lows[own] - margin, highs[own] + margin, *grown_lines])
        taken, near, reached_by = fills.take(members[part]), every_ring, None
        if pairs is not None and not isinstance(lowest(taken.paint), ImagePaint):
            near = take_runs(merged.starts, pairs[reaching[patch], 1])[0]  # Of long strips, most boxes meet.
            reached_by = [names[other] for other in pairs[reached[patch], 0].tolist()]
        near = near[((lows[near] < corners.max(axis=0)) & (highs[near] > corners.min(axis=0))).all(axis=1)]
        chosen = near[ranks[near] >= rank]
        if isinstance(images := lowest(taken.paint), ImagePaint):
            outline = flat.take(chosen)
            if images.outline is not None:
                outline = Paths.joined([images.outline, flat.take(near[ranks[near] < rank]).reversed()])
            yield _lone(taken._replace(paint=_outlined(taken.paint, outline)), notation)
            continue
        # Each ring's text starts with a step from the origin.
        clip = b"M0 0".join(texts[ring] for ring in chosen.tolist() if texts[ring])
        if isinstance(rings, Paths):  # Rounding could open a crack between the rings.
            labels = np.zeros(len(chosen), np.int32)
            clip = notation.rings(merged_whole(rings.take(chosen), labels, 1, CRACK * notation.pixel, 1)[2])
        elif rank == 0:  # All the others are later.
            clip = min(clip, notation.rings(merged.outline), key=len)
        spills = len(chosen) > len(own) and has_levels(taken.paint)
        reach = notation.rings(grown(flat.take(own), notation.pixel), rough=True) if spills else b""
        if clip:
            yield SvgPart(fills.names[part], taken, clip, reach, reached_by)


def _reaches(
    rings: Paths, owners: Ints, lines: list[list[tuple[Paths, float]]], notation: Notation
) -> Indices:
    """(n, 2): a patch, and one that its undercoat or its `lines` may reach."""
    undercoat = UNDERCOAT_WIDTH / 2 * notation.pixel
    margin = max((2 * (undercoat + half) for own in lines for _, half in own), default=undercoat)
    probes = Paths.joined([closed(rings), *(each for own in lines for each, _ in own)])
    counts = [sum(len(each) for each, _ in own) for own in lines]
    labels = np.concatenate([owners, np.repeat(np.arange(len(lines)), counts)]).astype(np.int32)
    regions, threads = (rings.points, rings.offsets, labels[: len(owners)]), notation.threads
    return paths.near(probes.points, probes.offsets, labels, *regions, margin, threads)


def _outlined(paint: Paint, outline: Paths) -> Paint:
    if isinstance(paint, BlendedPaint):
        return paint._replace(under=_outlined(paint.under, outline))
    return paint._replace(outline=outline) if isinstance(paint, ImagePaint) else paint
