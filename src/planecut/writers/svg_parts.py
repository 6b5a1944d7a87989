"""Opaque fills divided among their parts, so that each part's group in an SVG stands on its own.

The earlier of two parts closes their seam: its undercoat runs on under the later one. So a part
is clipped to itself and its later neighbours together, and nothing of it lies in any other group.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from planecut._core import paths
from planecut.base.arrays import Indices, Ints, groups_of, owners_of, take_runs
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
from planecut.geometry.clipping import clip_polygons
from planecut.geometry.paths import Paths, closed
from planecut.writers.notation import Notation

FEW_PARTS = 16

PartLines = Mapping[int, list[tuple[Paths, float]]]
"""For each part, in the order of painting: its lines and how far they paint to either side.

Their undercoats run under later parts too.
"""

_MANY_POINTS = 500  # In a clip, beyond the part's own.


class SvgPart(NamedTuple):
    number: int
    fills: Fills
    clip: bytes = b""
    """In place of its own outline."""
    reach: bytes = b""
    """A second clip, for a paint that runs farther than an undercoat."""
    reached_by: list[str] | None = None
    """The parts whose lines may reach it, if that is known."""


def parts_of(fills: Fills, notation: Notation, lines: PartLines) -> Iterator[SvgPart]:
    return _neighbours(fills, notation, lines) if len(lines) > 1 else iter([_lone(fills, notation)])


def _lone(fills: Fills, notation: Notation) -> SvgPart:
    """Light over an image that runs under other fills must not run far."""
    part, images = SvgPart(int(fills.parts[0]), fills), lowest(fills.paint)
    if not (isinstance(images, ImagePaint) and images.outline is not None and has_levels(fills.paint)):
        return part
    return part._replace(clip=notation.rings(images.outline), reach=_reach_of(fills, notation))


def _reach_of(fills: Fills, notation: Notation) -> bytes:
    """A path round them and their undercoat."""
    rings = flattened(fills.rings, notation.pixel / 20)
    outline = merged_whole(rings, np.zeros(len(rings), np.int32), 1, CRACK * notation.pixel)[2]
    return notation.rings(grown(outline, notation.pixel), rough=True)


def _neighbours(fills: Fills, notation: Notation, lines: PartLines) -> Iterator[SvgPart]:
    plain = fills._replace(paint=SolidPaint(np.ones((len(fills.rings), 4))))
    merged, members = notation.merged(plain), dict(groups_of(fills.parts))
    rings, owners = merged.rings.take(merged.order), owners_of(merged.starts)
    flat, texts = flattened(rings, notation.pixel / 20), notation.each_ring(rings)
    order = np.searchsorted(merged.parts, list(lines))
    ranks, (lows, highs) = np.argsort(order)[owners], flat.boxes()
    names, margin = [fills.names[part] for part in merged.parts.tolist()], UNDERCOAT_WIDTH * notation.pixel
    drawn, every_ring = [lines[part] for part in merged.parts.tolist()], np.arange(len(owners))
    pairs = _reaches(flat, owners, drawn, notation) if len(names) > FEW_PARTS else None
    reaching, reached = ({}, {}) if pairs is None else (dict(groups_of(column)) for column in pairs.T)
    counts = np.diff(flat.offsets)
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
        is_crossed = counts[chosen].sum() > _MANY_POINTS + 4 * counts[own].sum()
        if is_crossed or isinstance(rings, Paths):  # Rounding could open a crack between the rings.
            kept = flat.take(chosen)
            if is_crossed:
                kept = _beside(kept, [(flat.take(own), 0.0), *drawn[patch]], margin)
            labels = np.zeros(len(kept), np.int32)
            clip = notation.rings(merged_whole(kept, labels, 1, CRACK * notation.pixel, 1)[2])
        elif rank == 0:  # All the others are later.
            clip = min(clip, notation.rings(merged.outline), key=len)
        spills = len(chosen) > len(own) and has_levels(taken.paint)
        reach = notation.rings(grown(flat.take(own), notation.pixel), rough=True) if spills else b""
        if clip:
            yield SvgPart(part, taken, clip, reach, reached_by)


def _beside(rings: Paths, shapes: list[tuple[Paths, float]], margin: float) -> Paths:
    """What lies in a strip round the shapes. Otherwise a bar's clip would hold every bar that it crosses."""
    points = np.concatenate([shape.points for shape, _ in shapes])
    across = np.linalg.eigh(np.cov(points.T))[1][:, 0]
    for way in across, -across:
        limit = (points @ way).max() + max(half for _, half in shapes) + margin
        kept = clip_polygons(rings.offsets, limit - rings.points @ way)
        rings = Paths(kept.corners.of(rings.points), kept.offsets)
    return rings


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
