"""Painting patches so that the background does not show where two of them share a pixel."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.path import Path
from matplotlib.transforms import TransformedPath

from planecut._core import canvas
from planecut.base.arrays import Floats, Ints
from planecut.base.colors import to_bytes
from planecut.base.jobs import thread_count
from planecut.base.units import POINTS_PER
from planecut.display_list.seams import UNDERCOAT_WIDTH
from planecut.geometry.paths import Paths
from planecut.mpl.brush import IDENTITY, brush_of, draw_paths, draws_pixels, within
from planecut.mpl.patches import Group, MergedRings, PatchLayer, patches_of

# A seam shows a quarter of the undercoat at most, so an error of 8 in its 256 levels leaves 2.
_UNDERCOAT_STEP = 16
_MOST_UNDERCOAT_COLORS = 512  # Viewers clip each path on its own.


@dataclass
class ImageFills:
    """Patches of one layer after another. On Agg they are one image, in which each has its true area."""

    parts: list[tuple[PatchLayer, Group]]

    def __call__(self, renderer: Any) -> None:
        if not draws_pixels(renderer):
            for layer, group in self.parts:
                for style, patches in layer.with_area(group):
                    layer.draw(style, patches, layer.colors, renderer)
            return
        layers = [_rings_of(layer, group) for layer, group in self.parts]
        low = np.floor(np.min([rings.points.min(axis=0) for rings, _, _ in layers], axis=0)).clip(0)
        high = np.ceil(np.max([rings.points.max(axis=0) for rings, _, _ in layers], axis=0))
        width, height = (np.minimum(high, (renderer.width, renderer.height)) - low).astype(int).tolist()
        if min(width, height) < 1:
            return
        pixels = np.zeros((height, width, 4), np.uint16)
        for rings, colors, smooth in layers:
            canvas.fill(pixels, rings.points - low, rings.offsets, colors, thread_count(None), smooth)
        with brush_of(renderer, self.parts[0][1][0][0]) as (_, context):
            renderer.draw_image(context, *low, ((pixels - (pixels >> 8) + 128) >> 8).astype(np.uint8))


def _rings_of(layer: PatchLayer, group: Group) -> tuple[Paths, Floats, bool]:
    """Rings on the display, their colours, and whether to antialias them."""
    rings, labels, patches = layer.pieces.rings, layer.pieces.labels, patches_of(group)
    if len(patches) < len(layer.colors):
        chosen = np.flatnonzero(np.isin(labels, patches))
        rings, labels = rings.take(chosen), labels[chosen]
    placed = Paths(layer.transform.transform(rings.points), rings.offsets)
    return placed, layer.colors[labels], any(style.antialiased for style, _ in group)


def draw_undercoat(layer: PatchLayer, group: Group, outline: Paths, renderer: Any) -> None:
    """In vector files, as `planecut.display_list.seams` explains.

    Matplotlib cannot write a path once and use it twice. So this undercoat has coarser colours, which merge
    into few and short paths.
    """
    patches = patches_of(group)
    labels, colors = coarsened(layer.colors[patches, :3])
    rings, starts = layer.regions.rings_of(patches)
    coarse = MergedRings.of(rings, labels.repeat(np.diff(starts)))
    used = np.flatnonzero(np.diff(coarse.starts))
    (clip,) = layer.paths(renderer, outline)
    if not len(clip):
        return
    with brush_of(renderer, group[0][0]) as (_, context):
        context.set_clip_path(TransformedPath(within(clip, context.get_clip_rectangle()), IDENTITY))
        context.set_url(None)
        stroke_undercoat(renderer, context, layer.paths(renderer, *coarse.rings_of(used)), colors[used])


def stroke_undercoat(renderer: Any, context: Any, paths: list[Path], colors: Floats) -> None:
    context.set_joinstyle("bevel")
    width = UNDERCOAT_WIDTH * POINTS_PER["px"]
    draw_paths(renderer, context, paths, faces=colors, edges=colors, widths=[width])


def coarsened(colors: Floats) -> tuple[Ints, Floats]:
    """A label for each RGB colour, shared by similar ones, and each label's mean as an opaque colour."""
    step = _UNDERCOAT_STEP
    while True:
        keys = to_bytes(colors).astype(np.int64) // step @ [1 << 16, 1 << 8, 1]
        distinct, labels = np.unique(keys, return_inverse=True)
        if len(distinct) <= _MOST_UNDERCOAT_COLORS:
            sums = np.column_stack([np.bincount(labels, column) for column in (*colors.T, None)])
            return labels, sums / np.bincount(labels)[:, None]
        step *= 2
