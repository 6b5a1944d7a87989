"""The lines that objects ask for by their own style: a mesh's edges, and the hidden stretches of `Lines`."""

from collections.abc import Iterator

import numpy as np

from planecut.base.arrays import groups_of
from planecut.base.pens import Pen, hidden_pen
from planecut.display_list.items import Item, Strokes
from planecut.options.pens import pens_for
from planecut.options.settings import Settings
from planecut.scene.lines import Lines, segments_of
from planecut.scene.mesh_edges import mesh_edges
from planecut.scene.scene import Scene
from planecut.vector.ink import Inks, ink_of, line_owners, phased
from planecut.vector.strokes import Network, coincidence, straightened
from planecut.visibility.kernel import HIDDEN
from planecut.visibility.occluders import Occluders
from planecut.visibility.surface_curves import cut_curves


def all_ink(scene: Scene, occluders: Occluders, settings: Settings) -> Iterator[tuple[int, Item]]:
    """These, and over them the visible lines and points: all the strokes of a picture without outlines."""
    yield from edge_strokes(scene, occluders, pens_for(settings).get("mesh"), settings["cull"])
    yield from hidden_strokes(scene, occluders)
    yield from ink_of(scene, occluders)


def edge_strokes(
    scene: Scene, occluders: Occluders, usual: Pen | None, cull: bool
) -> Iterator[tuple[int, Item]]:
    """What shows of them, each item with its layer. See `mesh_edges`."""
    radius = coincidence(occluders.camera.size)
    for name, pen, ends, precision in mesh_edges(scene, occluders.camera, usual, cull):
        spans = occluders.visibility.among_rings(occluders.visibility.spans(ends, precision=precision), ends)
        for layer, own in groups_of(spans.layers):
            if layer != HIDDEN:
                paths = Network.merging(spans.ends[own], radius)[0].chained().paths
                yield layer, Strokes(straightened(paths, radius), pen, name)


def hidden_strokes(
    scene: Scene, occluders: Occluders, inks: Inks | None = None
) -> Iterator[tuple[int, Item]]:
    """They lie over all faces."""
    if not any(lines.hidden for lines in scene.lines):
        return
    inks, owners, parts = inks or Inks.of(scene), line_owners(scene), scene.parts_of(Lines)
    for number, lines in enumerate(scene.lines):
        if not lines.hidden:
            continue
        segments, polylines = segments_of([lines])
        follows = np.diff(polylines, prepend=-1) == 0
        spans = cut_curves(segments, follows, occluders).spans
        spans = spans.take(spans.layers == HIDDEN)
        paths, firsts = spans.chained(follows)
        heads = spans.segments[firsts]
        pens = inks.polyline_pens[np.searchsorted(owners, number) + polylines[heads]]
        for pen, own in groups_of(pens):
            strokes = Strokes(paths.take(own), hidden_pen(inks.pens[pen]), scene.part_names[parts[number]])
            if lines.travel is not None:
                strokes = phased(strokes, lines.travel[lines.offsets[polylines[heads[own]]]], inks.scale)
            yield 0, strokes
