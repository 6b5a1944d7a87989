"""The kernel's visible rings, merged into one patch for each style and colour."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from matplotlib.path import Path

from planecut.base.arrays import Bools, Floats, Ints, groups_of, joined, offsets_of, runs_of, take_runs
from planecut.display_list.paints import color_keys
from planecut.display_list.seams import merged
from planecut.geometry.paths import Paths
from planecut.mpl.brush import (
    IDENTITY,
    ShapeStyle,
    brush_of,
    compound_paths,
    draw_paths,
    on_display,
    set_hatch,
)
from planecut.mpl.shapes import Shapes
from planecut.mpl.surfaces import VisibleFaces
from planecut.mpl.view import AxesView

Group = list[tuple[ShapeStyle, Ints]]
"""Patches, by style."""


def patches_of(group: Group) -> Ints:
    return joined((patches for _, patches in group), np.empty(0, np.int64))


def only(group: Group, chosen: Bools) -> Group:
    return [(style, patches[chosen[patches]]) for style, patches in group if chosen[patches].any()]


class MergedRings(NamedTuple):
    """Merged rings, sorted by label: label i has those from `starts[i]` to `starts[i + 1]`."""

    rings: Paths
    starts: Ints
    outline: Paths

    @classmethod
    def of(cls, rings: Paths, labels: Ints) -> "MergedRings":
        regions, owners, outline = merged(rings, labels.astype(np.int32))
        starts = offsets_of(np.bincount(owners, minlength=labels.max() + 1))
        return cls(regions.take(np.argsort(owners, kind="stable")), starts, outline)

    @property
    def has_seams(self) -> bool:
        """Whether the regions of two labels meet."""
        return len(self.rings) != len(self.outline) or len(self.rings.points) != len(self.outline.points)

    @property
    def is_fragmented(self) -> bool:
        """Whether most sides of the regions meet no other."""
        return len(self.rings.points) < 2 * len(self.outline.points)

    def rings_of(self, labels: Ints) -> tuple[Paths, Ints]:
        """The rings of some labels, and where those of each start."""
        numbers, starts = take_runs(self.starts, labels)
        return self.rings if len(numbers) == len(self.rings) else self.rings.take(numbers), starts


class LabelledRings:
    """As the kernel made them. Only vector files need them merged."""

    def __init__(self, rings: Paths, labels: Ints) -> None:
        self.rings, self.labels = rings, labels

    @cached_property
    def merged(self) -> MergedRings:
        return MergedRings.of(self.rings, self.labels)


class PatchLayer:
    """The patches of one of the kernel's layers.

    Args:
        samples: one shape of each patch, sorted by style.
    """

    def __init__(self, pieces: LabelledRings, samples: Ints, shapes: Shapes, view: AxesView) -> None:
        self.pieces, self.colors, self.transform = pieces, shapes.faces[samples], view.transform
        numbers = shapes.style_numbers[samples]
        self.styled: Group = [
            (shapes.styles[numbers[start]], np.arange(start, end)) for start, end in runs_of(numbers)
        ]

    @property
    def regions(self) -> MergedRings:
        return self.pieces.merged

    def paths(self, renderer: Any, rings: Paths, starts: Ints | None = None) -> list[Path]:
        """On the display: one for the rings between each two `starts`, or one for all."""
        placed = Paths(on_display(renderer, self.transform, rings.points), rings.offsets)
        return compound_paths(placed, True, np.array([0, len(rings)]) if starts is None else starts)

    def outline_of(self, patches: Ints) -> Paths:
        rings, _ = self.regions.rings_of(patches)
        if len(rings) == len(self.regions.rings):
            return self.regions.outline
        return merged(rings, np.zeros(len(rings), np.int32))[2]

    def with_area(self, group: Group) -> Group:
        """Without the patches that are too thin to survive merging."""
        return only(group, np.diff(self.regions.starts) > 0) if group else []

    def draw(self, style: ShapeStyle, patches: Ints, colors: Floats, renderer: Any) -> None:
        paths = self.paths(renderer, *self.regions.rings_of(patches))
        with brush_of(renderer, style) as (painter, context):
            context.set_snap(False)  # Neighbours would snap apart.
            sketch = context.get_sketch_params()
            if sketch and (colors[patches, 3] == 1).all():  # They wobble apart too, with nothing behind them.
                context.set_sketch_params(None)
                draw_paths(renderer, context, paths, faces=colors[patches])
                context.set_sketch_params(*sketch)
            draw_paths(painter, context, paths, faces=colors[patches])

    def draw_hatch(self, style: ShapeStyle, patches: Ints, renderer: Any) -> None:
        (path,) = self.paths(renderer, self.regions.rings_of(patches)[0])
        with brush_of(renderer, style) as (_, context):
            set_hatch(context, style)
            context.set_linewidth(0)
            renderer.draw_path(context, path, IDENTITY)


def layers_of(surfaces: VisibleFaces, shapes: Shapes, view: AxesView) -> dict[int, PatchLayer]:
    rings = surfaces.rings
    keys = shapes.style_numbers[rings.faces] << 32 | color_keys(shapes.faces.take(rings.faces, axis=0))
    if surfaces.patches is None or not np.array_equal(keys, surfaces.patches[0]):
        surfaces.patches = keys, dict(_labelled_layers(surfaces, keys))
    return {
        layer: PatchLayer(pieces, samples, shapes, view)
        for layer, (pieces, samples) in surfaces.patches[1].items()
    }


def _labelled_layers(surfaces: VisibleFaces, keys: Ints) -> Iterator[tuple[int, tuple[LabelledRings, Ints]]]:
    """Each layer's rings, labelled by key, and one shape of each key."""
    paths, faces, layers = surfaces.rings
    for layer, chosen in groups_of(layers):
        distinct, labels = np.unique(keys[chosen], return_inverse=True)
        samples = np.zeros(len(distinct), np.int64)
        np.maximum.at(samples, labels, faces[chosen].astype(np.int64))
        # Within a style, later shapes are painted later: without antialiasing, they win a shared pixel.
        turns = np.lexsort((samples, distinct >> 32))
        labels, samples = np.argsort(turns)[labels], samples[turns]
        own = paths if len(chosen) == len(paths) else paths.take(chosen)
        yield layer, (LabelledRings(own, labels), samples)
