"""The steps that paint one layer's patches, by the means that the renderer has against seams."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.geometry.paths import Paths
from planecut.mpl.brush import ArtistState, DrawCall, TransparencyGroup, draws_pixels
from planecut.mpl.patches import Group, PatchLayer, only, patches_of
from planecut.mpl.seams import ImageFills, draw_undercoat
from planecut.mpl.transparency import has_groups
from planecut.visibility.kernel import OPAQUE

_MOST_GROUPS = 4  # Each repeats the paths of the patches that it covers.
_UNSEEN = 2 / 255  # A seam this faint is not worth the bytes that would close it.


def fill_steps(
    layers: dict[int, PatchLayer], turn: int, renderer: Any, *, peeled: float, shredded: bool
) -> Iterator[tuple[int, DrawCall | TransparencyGroup]]:
    """Those of one turn, each with its layer's number. Opaque patches never overlap, and all go first."""
    transmittance = 1.0  # At most this much of a layer shows through those before it.
    for number, layer in sorted(layers.items()):
        opaque = number == OPAQUE
        group = [part for part in layer.styled if turn == (0 if opaque else part[0].state.turn)]
        if group:
            # Fragments have most of their seams with other layers, where nothing closes them.
            is_vain = shredded and has_groups(renderer) and layer.regions.is_fragmented
            steps = _layer_steps(layer, group, opaque, 0 if is_vain else transmittance, renderer)
            yield from ((number, step) for step in steps)
        if 0 <= number < peeled:  # Only then is a layer behind all the lower ones.
            transmittance *= 1 - layer.colors[:, 3].min()


def joined_images(steps: Iterable[DrawCall | TransparencyGroup]) -> list[DrawCall | TransparencyGroup]:
    """With one image for each run of layers that nothing else comes between."""
    kept: list[DrawCall | TransparencyGroup] = []
    for step in steps:
        if (
            kept
            and (image := _image_of(step))
            and (last := _image_of(kept[-1]))
            and step.state == kept[-1].state
        ):
            last.parts.extend(image.parts)
        else:
            kept.append(step)
    return kept


def _image_of(step: DrawCall | TransparencyGroup) -> ImageFills | None:
    return step.draw if isinstance(step, DrawCall) and isinstance(step.draw, ImageFills) else None


def _layer_steps(
    layer: PatchLayer, styled: Group, opaque: bool, transmittance: float, renderer: Any
) -> Iterator[DrawCall | TransparencyGroup]:
    pixels, alphas = draws_pixels(renderer), layer.colors[:, 3]
    images: Group = []
    vectors: Group = []
    for style, patches in only(styled, alphas > 0):
        in_pixels = style.state.effects is None and (pixels or style.state.rasterized)
        (images if in_pixels else vectors).append((style, patches))
    vectors = layer.with_area(vectors)

    if vectors and opaque and not pixels and len(alphas) > 1:
        yield from _undercoats(layer, vectors, layer.regions.outline)
    for group in _by_clip(images):
        yield DrawCall(_common_state(group), ImageFills([(layer, group)]))
    # Two faces that each cover half of a pixel let through too much by a quarter of their opacity squared.
    if (
        vectors
        and not opaque
        and transmittance * alphas.max() ** 2 / 4 > _UNSEEN
        and has_groups(renderer)
        and layer.regions.has_seams
    ):
        yield from _groups(layer, vectors)
    else:
        yield from _patch_steps(layer, vectors, alphas)
    for style, patches in layer.with_area([part for part in styled if part[0].hatch]):
        yield DrawCall(style.state, partial(layer.draw_hatch, style, patches))


def _groups(layer: PatchLayer, group: Group) -> Iterator[DrawCall | TransparencyGroup]:
    """Translucent patches. The first group covers all, and each further one those that must get denser.

    So where two opacities meet, only one group ends, and no two edges share a pixel.
    """
    alphas, reached, last = layer.colors[:, 3], np.zeros(len(layer.colors)), 0.0
    plain = _without_effects(group)
    levels = np.unique(alphas[patches_of(plain)])
    for level in levels[:: max(math.ceil(len(levels) / _MOST_GROUPS), 1)].tolist():
        covered = only(plain, alphas >= level)
        patches = patches_of(covered)
        if len(patches) < 2:
            break
        steps = _undercoats(layer, covered, layer.outline_of(patches))
        steps += _patch_steps(layer, covered, np.ones(len(alphas)))
        yield TransparencyGroup(_common_state(covered), (level - last) / (1 - last), steps)
        reached[patches] = last = level
    yield from _patch_steps(layer, only(group, alphas > reached), (alphas - reached) / (1 - reached))


def _patch_steps(layer: PatchLayer, group: Group, alphas: Floats) -> list[DrawCall]:
    colors = np.column_stack([layer.colors[:, :3], alphas])
    return [DrawCall(style.state, partial(layer.draw, style, patches, colors)) for style, patches in group]


def _undercoats(layer: PatchLayer, group: Group, outline: Paths) -> list[DrawCall]:
    parts = _by_clip(_without_effects(group))
    return [DrawCall(_common_state(part), partial(draw_undercoat, layer, part, outline)) for part in parts]


def _without_effects(group: Group) -> Group:
    return [(style, patches) for style, patches in group if style.state.effects is None]


def _by_clip(group: Group) -> list[Group]:
    parts: dict[object, Group] = {}
    for style, patches in group:
        parts.setdefault(style.state.clip, []).append((style, patches))
    return list(parts.values())


def _common_state(group: Group) -> ArtistState:
    """What several artists draw together belongs to the gid of none."""
    first = group[0][0].state
    return first if all(style.state == first for style, _ in group) else replace(first, gid=None)
