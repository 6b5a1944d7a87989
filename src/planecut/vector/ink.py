"""A scene's own lines and points as strokes and markers, the nearer over the farther."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, Ints, joined, offsets_of, owners_of, run_starts, runs_of
from planecut.display_list.items import Item, Pen, Strokes
from planecut.display_list.symbols import symbols
from planecut.geometry.clipping import points_along
from planecut.geometry.dashes import dashed, lengths_before
from planecut.geometry.paths import Paths
from planecut.geometry.projection import depths_of
from planecut.scene.lines import Lines, Points, segments_of
from planecut.scene.scene import Scene
from planecut.visibility.kernel import HIDDEN, Spans
from planecut.visibility.marks import Marks, paint_order
from planecut.visibility.occluders import Occluders
from planecut.visibility.surface_curves import cut_curves, cut_dots


class Inks(NamedTuple):
    """How a scene's own lines and points look."""

    pens: Sequence[Pen]
    """Of each run of polylines that have one colour and belong to one `Lines`."""
    polyline_pens: Ints
    sizes: Sequence[float]
    """Of each `Points`."""
    scale: float = 1.0
    """The pens' units in one of the camera's pixels."""

    @classmethod
    def of(cls, scene: Scene) -> "Inks":
        colors = joined((lines.colors for lines in scene.lines), np.empty((0, 4)))
        owners = line_owners(scene)
        is_first = run_starts(owners, *colors.T)
        firsts = zip(colors[is_first].tolist(), owners[is_first].tolist(), strict=True)
        pens = [Pen(tuple(color), scene.lines[i].width, scene.lines[i].dashes) for color, i in firsts]
        return cls(pens, np.cumsum(is_first) - 1, [points.size for points in scene.points])


def line_owners(scene: Scene) -> Ints:
    """Each polyline's place in `scene.lines`."""
    return owners_of(offsets_of([len(lines.colors) for lines in scene.lines]))


def ink_of(scene: Scene, occluders: Occluders, inks: Inks | None = None) -> Iterator[tuple[int, Item]]:
    """What is visible of the lines and points, in paint order, each with its layer."""
    if not scene.lines and not scene.points:
        return
    inks, camera = inks or Inks.of(scene), occluders.camera
    segments, polylines = segments_of(scene.lines)
    follows = np.diff(polylines, prepend=-1) == 0
    centres = joined((points.vertices for points in scene.points), np.empty((0, 3)))
    colors = joined((points.colors for points in scene.points), np.empty((0, 4)))
    clouds = owners_of(offsets_of([len(points.vertices) for points in scene.points]))
    visibility = occluders.visibility
    lines = visibility.among_rings(_visible(cut_curves(segments, follows, occluders).spans), segments)
    dots = _visible(cut_dots(centres, occluders))
    dots = dots._replace(layers=visibility.points_among_rings(dots.layers, centres[dots.segments]))

    count, pens = len(lines.segments), inks.polyline_pens[polylines[lines.segments]]
    (start, end), fractions = depths_of(camera, segments)[lines.segments].T[..., None], lines.intervals
    dot_depths = depths_of(camera, centres[dots.segments])[:, None].repeat(2, axis=1)
    stretches = np.searchsorted(lines.chained(follows)[1], np.arange(count), "right")
    pen_colors = np.array([pen.color for pen in inks.pens], np.float64).reshape(-1, 4)
    scales = joined((points.relative_sizes for points in scene.points), np.empty(0))
    sizes = np.array(inks.sizes)[clouds] * scales
    marks = Marks(
        np.concatenate([lines.ends, dots.ends]),
        np.concatenate([start * (1 - fractions) + end * fractions, dot_depths]),
        np.append(np.array([pen.width for pen in inks.pens])[pens], sizes[dots.segments]),
        np.concatenate([pen_colors[pens], colors[dots.segments]]),
        np.concatenate([lines.layers, dots.layers]).astype(np.int64),
        pens,
        stretches,
        np.array([bool(pen.dashes) for pen in inks.pens], bool)[pens],
    )
    sources, fractions = paint_order(marks, camera)
    ends = points_along(marks.ends[sources], fractions)
    follows_on = np.zeros(len(sources), bool)
    chains = np.append(stretches, -1 - np.arange(len(dots.segments)))[sources]
    follows_on[1:] = (
        (np.diff(chains) == 0) & (np.diff(sources) == 1) & (fractions[:-1, 1] == 1) & (fractions[1:, 0] == 0)
    )

    line_parts, dot_parts, owners = scene.parts_of(Lines), scene.parts_of(Points), line_owners(scene)
    groups, layers = np.append(pens, -1 - clouds[dots.segments])[sources], marks.layers[sources]
    lengths = np.hypot(*(lines.ends[:, 1] - lines.ends[:, 0]).T)
    travelled = lengths_before(lengths, stretches)
    for first, last in runs_of(layers, groups):
        own, group = slice(first, last), int(groups[first])
        item: Item
        if group < 0:
            cloud, name = scene.points[~group], scene.part_names[dot_parts[~group]]
            rows = sources[own]
            item = symbols(
                ends[own, 0], marks.colors[rows], marks.widths[rows], cloud.symbol, cloud.outline, name
            )
        else:
            heads, paths = np.flatnonzero(~follows_on[own]), Paths.chaining(ends[own], ~follows_on[own])
            spans = sources[own][heads]
            rows = polylines[lines.segments[spans]]
            owner = owners[rows[0]]
            item = Strokes(paths, inks.pens[group], scene.part_names[line_parts[owner]])
            if item.pen.dashes:
                phases = travelled[spans] + fractions[own][heads, 0] * lengths[spans]
                if (travel := scene.lines[owner].travel) is not None:
                    phases += travel[scene.lines[owner].offsets[rows - np.searchsorted(owners, owner)]]
                item = phased(item, phases, inks.scale)
        yield int(layers[first]), item


def phased(strokes: Strokes, phases: Floats, scale: float) -> Strokes:
    """Dashed paths that start so many pixels into their pattern. A pen cannot, so the dashes become paths."""
    if not phases.any():
        return strokes
    assert isinstance(strokes.lines, Paths)
    dashes = dashed(strokes.lines, [dash / scale for dash in strokes.pen.dashes], phases)
    return strokes._replace(lines=dashes, pen=strokes.pen._replace(dashes=()))


def _visible(spans: Spans) -> Spans:
    return spans.take(spans.layers != HIDDEN)
