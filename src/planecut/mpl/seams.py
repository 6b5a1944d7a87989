"""Painting patches so that the background does not show where two of them share a pixel."""

from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import TransformedPath

from planecut.base.arrays import Bytes, Floats, Ints
from planecut.base.colors import to_bytes
from planecut.display_list.seams import UNDERCOAT_WIDTH
from planecut.geometry.paths import Paths
from planecut.mpl.brush import IDENTITY, brush_of, draw_paths, draws_pixels
from planecut.mpl.patches import Group, MergedRings, PatchLayer, patches_of

_POINTS_PER_PIXEL = 0.75  # Of a viewer at its natural size.
# A seam shows a quarter of the undercoat at most, so an error of 8 in its 256 levels leaves 2.
_UNDERCOAT_STEP = 16
_MOST_UNDERCOAT_COLORS = 512  # Viewers clip each path on its own.


def draw_as_image(layer: PatchLayer, group: Group, renderer: Any) -> None:
    """On Agg: the patches are drawn aside, where their colours mix, and take their outline's coverage."""
    everything = patches_of(group)
    if len(everything) == 1 or not layer.regions.has_seams or not draws_pixels(renderer):
        for style, patches in group:
            layer.draw(style, patches, layer.colors, renderer)
        return
    outline = layer.outline_of(everything)
    placed = layer.transform.transform(outline.points)
    low = np.floor(placed.min(axis=0, initial=np.inf)).clip(0)
    high = np.minimum(np.ceil(placed.max(axis=0, initial=-np.inf)), (renderer.width, renderer.height))
    if not (high - low >= 1).all():
        return
    width, height = (high - low).astype(int).tolist()
    aside: Any = RendererAgg(width, height, renderer.dpi)  # type: ignore[no-untyped-call]
    parts = [(style, own, layer.paths(aside, *layer.regions.rings_of(own), low)) for style, own in group]

    def mixed(colors: Floats) -> Bytes:
        opaque = np.column_stack([colors, np.ones(len(colors))])
        return _rendered(aside, [(paths, opaque[own], style.antialiased) for style, own, paths in parts])

    image, alphas = mixed(layer.colors[:, :3]), layer.colors[everything, 3]
    whole, smooth = layer.paths(aside, outline, shift=low), any(style.antialiased for style, _ in group)
    coverage = _rendered(aside, [(whole, np.array([[1, 1, 1, alphas.max()]]), smooth)])[..., 3]
    if alphas.min() < alphas.max():
        fractions = mixed((layer.colors[:, [3, 3, 3]] / alphas.max()).clip(max=1))[..., 0]
        coverage = np.rint(coverage * (fractions / 255)).astype(np.uint8)
    image[..., 3] = coverage * (image[..., 3] > 0)
    with brush_of(renderer, group[0][0]) as (_, context):
        renderer.draw_image(context, *low, image[::-1])


def _rendered(renderer: Any, batches: list[tuple[list[Path], Floats, bool]]) -> Bytes:
    """Only these paths, given with their colours and whether to antialias them."""
    renderer.clear()
    context = renderer.new_gc()
    context.set_snap(False)
    for paths, colors, antialiased in batches:
        context.set_antialiased(antialiased)
        draw_paths(renderer, context, paths, faces=colors)
    return np.array(renderer.buffer_rgba())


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
    with brush_of(renderer, group[0][0]) as (_, context):
        box = context.get_clip_rectangle()
        if box is not None and box.count_contains(clip.vertices) < len(clip):
            clip = clip.clip_to_bbox(box)  # In SVG, a clip path replaces the clip rectangle.
        if not len(clip):
            return
        context.set_clip_path(TransformedPath(clip, IDENTITY))
        context.set_joinstyle("bevel")
        context.set_url(None)
        paths, width = layer.paths(renderer, *coarse.rings_of(used)), UNDERCOAT_WIDTH * _POINTS_PER_PIXEL
        draw_paths(renderer, context, paths, faces=colors[used], edges=colors[used], widths=[width])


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
