"""Translucent items and blended paints as opaque cells, for formats without transparency.

Every line along which a colour changes goes into one arrangement. Each of its cells then has one colour,
which is worked out at one point. Only what a texture shows in becomes an image. Levels would make countless
cells, so where they can, they stay a blend of paints, which the writer lays out as a mosaic.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, groups_of, offsets_of, owners_of
from planecut.base.colors import as_color, colors_for
from planecut.display_list.compositing import composited
from planecut.display_list.curves import flattened
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import (
    DisplayList,
    Fills,
    Item,
    Markers,
    Polygons,
    Strokes,
    Text,
    is_translucent,
)
from planecut.display_list.paints import (
    BlendedPaint,
    GradientPaint,
    LevelPaint,
    LevelSets,
    Paint,
    SolidPaint,
    alike,
    are_smooth,
    colors_at,
    has_levels,
    lowest,
)
from planecut.display_list.seams import CRACK, merged_whole
from planecut.geometry.arrangement import Cells, convex_within, covering, sides_within, stroked, topmost
from planecut.geometry.dashes import dashed_within
from planecut.geometry.paths import Paths, closed
from planecut.writers.baking import LitImage, PaintedImage
from planecut.writers.level_patches import lattice_of, mosaics_of
from planecut.writers.rims import Regions

_GRID = 0.01  # Pixels: that of a file's coordinates.
_FLATNESS = 0.02  # Pixels.
_SIDES = 32  # Of a dot, and of a gradient's bands.
_MOST_SMOOTH = 48  # Layers with levels in one blend.
_MOST_JOINED = 4  # Levels that become one where they are faint.


class _Layer(NamedTuple):
    """An item as regions with one paint each, which are painted in the order of their labels."""

    rings: Paths
    labels: Ints
    paint: Paint
    """With a row for each label, as have the parts."""
    parts: Ints
    names: tuple[str, ...]


def flattened_drawing(drawing: DisplayList, threads: int | None) -> DisplayList:
    """The same picture on white paper, with only opaque items. Those that were opaque stay as they are."""
    background, pixel = drawing.background, drawing.pixel
    paper = np.ones(4) if background is None else np.append(1 + (background[:3] - 1) * background[3], 1)
    are_clear = [is_translucent(item) for item in drawing.items]
    end = max((place + 1 for place, is_clear in enumerate(are_clear) if is_clear), default=0)
    layers = [_layer_of(item, drawing.size, pixel, threads) for item in drawing.items[:end]]
    clear = [place for place in range(end) if are_clear[place]]
    # Each view on a page has a lattice of its own, and one mosaic takes only one.
    views: list[object] = []
    for item in drawing.items:
        lattice = lattice_of(item.paint) if isinstance(item, Fills) else None
        views.append(lattice or (views[-1] if views else None))
    # Of layers that cover each other, only the top one needs cells.
    items: list[Item] = []
    for (is_clear, _), places in groupby(range(len(are_clear)), lambda n: (are_clear[n], views[n])):
        run = list(places)
        start, stop = run[0], run[-1] + 1
        jobs.report("flattening", start / len(are_clear))
        if not is_clear:
            items += drawing.items[start:stop]
        elif _shows(layers[start:stop], [layers[place] for place in clear if place >= stop], pixel):
            smooth = _smooth_cells(layers[:stop], start, paper, pixel)
            items += [smooth] if smooth else _cells(layers[:stop], start, drawing.items[:stop], paper, pixel)
    has_paper = background is not None and background[3] > 0
    return DisplayList(drawing.size, items, background=paper if has_paper else None, unit=drawing.unit)


def unblended(fills: Fills, pixel: float) -> Fills:
    """Opaque fills with a blended paint, as cells or as images with the light in them."""
    if isinstance(images := lowest(fills.paint), ImagePaint):
        own = dict(groups_of(images.images))
        sources = [LitImage(fills.take(own.get(n, np.arange(0))), n) for n in range(len(images.sources))]
        return fills._replace(paint=ImagePaint(sources, images.images, fills.paint.colors, images.outline))
    return solid_cells(fills, pixel)


def solid_cells(fills: Fills, pixel: float) -> Fills:
    """Fills with any paint but images, as cells of one colour each. They keep their opacity."""
    layer = _layer_of(fills, (0, 0), pixel, None)
    if not len(layer.rings):
        return fills.silhouette().take(np.arange(0))
    if isinstance(layer.paint, BlendedPaint) and lattice_of(layer.paint):
        return _tiles(layer, pixel)
    cells = Cells(
        [closed(layer.rings), *_isolines(layer, layer.paint, _box_of(layer.rings), pixel)], _GRID * pixel
    )
    labels = topmost(layer.rings, layer.labels, cells.points)
    rings, owners = cells.rings(np.flatnonzero(labels >= 0))
    colors = _colors_at(layer.paint, labels[owners], cells.points[owners])
    return Fills(rings, SolidPaint(colors), layer.parts[labels[owners]].astype(np.int32), layer.names)


def _tiles(layer: _Layer, pixel: float) -> Fills:
    """The plain regions, and the mosaic of each other one, cut to it."""
    is_smooth = are_smooth(layer.paint)[layer.labels]
    plain, smooth = np.flatnonzero(~is_smooth), np.flatnonzero(is_smooth)
    labels, counts = np.unique(layer.labels[smooth], return_counts=True)
    regions = Regions(layer.rings.take(smooth[np.argsort(layer.labels[smooth])]), offsets_of(counts), labels)
    means = layer.paint.colors
    rings, owners, colors = [layer.rings.take(plain)], [layer.labels[plain]], [means[layer.labels[plain], :3]]
    for region, (mosaic,) in enumerate(mosaics_of(layer.paint, regions, (0, 1)) if len(smooth) else ()):
        jobs.report("flattening", region / len(labels))
        own = regions.rings_of(region)
        tiles = np.zeros(len(own), np.int64)
        if len(mosaic.tiles) != 1:
            own, tiles = convex_within(mosaic.tiles, own, _GRID * pixel)
        rings.append(own)
        owners.append(np.full(len(own), labels[region]))
        colors.append(mosaic.colors[tiles])
    every = np.concatenate(owners)
    paint = SolidPaint(np.column_stack([np.concatenate(colors), means[every, 3]]))
    return Fills(Paths.joined(rings), paint, layer.parts[every].astype(np.int32), layer.names)


def _shows(layers: Sequence[_Layer], later: Sequence[_Layer], pixel: float) -> bool:
    """Whether these have any area that the later ones leave bare."""
    if not any(len(layer.rings) for layer in layers):
        return False
    if not later:
        return True
    own, others = _joined(layers), _joined(later)
    cells = Cells([closed(own[0]), sides_within(others[0], _box_of(own[0]))], _GRID * pixel)
    bare = (topmost(*own, cells.points) >= 0) & (topmost(*others, cells.points) < 0)
    return bool(cells.rings(np.flatnonzero(bare))[0].signed_areas().sum() > _FLATNESS * pixel**2)


def _joined(layers: Sequence[_Layer]) -> tuple[Paths, Ints]:
    starts = np.cumsum([0, *(len(layer.parts) for layer in layers)])
    labels = [layer.labels + start for layer, start in zip(layers, starts, strict=False)]
    return Paths.joined([layer.rings for layer in layers]), np.concatenate(labels)


def _box_of(rings: Paths) -> Paths:
    (left, top), (right, bottom) = rings.points.min(axis=0), rings.points.max(axis=0)
    return Paths.of([[(left, top), (right, top), (right, bottom), (left, bottom)]])


def _borders(layers: Sequence[_Layer], first: int) -> list[Paths]:
    """Of the layers from `first` on, and of the earlier ones near those."""
    rings = _joined(layers[first:])[0]
    box = _box_of(rings)
    return [*(sides_within(layer.rings, box) for layer in layers[:first] if len(layer.rings)), closed(rings)]


def _parts_at(layers: Sequence[_Layer], points: Floats) -> tuple[Ints, tuple[str, ...]]:
    """The part on top at each point, or -1; and the parts' names."""
    names: dict[str, int] = {}
    parts = [
        np.array([names.setdefault(name, len(names)) for name in own.names], np.int64)[own.parts]
        for own in layers
    ]
    return np.concatenate([*parts, [-1]])[topmost(*_joined(layers), points)], tuple(names)


def _lay(layer: _Layer, points: Floats, colors: Floats) -> None:
    """Paints a layer over the premultiplied RGBA colours of these points."""
    places, labels = covering(layer.rings, layer.labels, points)
    own = _colors_at(layer.paint, labels, points[places])
    for _, rows in groups_of(np.arange(len(places)) - np.searchsorted(places, places)):
        alphas, over, under = own[rows, 3:], own[rows], colors[places[rows]]
        over[:, 3] = 1
        colors[places[rows]] = np.where(alphas == 1, over, under + (over - under) * alphas)


def _smooth_cells(layers: Sequence[_Layer], first: int, paper: Floats, pixel: float) -> Fills | None:
    """As `_cells`, but cut only at the regions' borders and with a blend of their paints, if it can."""
    has_images = any(isinstance(lowest(layer.paint), ImagePaint) for layer in layers)
    smooth = [layer for layer in layers if not isinstance(layer.paint, SolidPaint)]
    if has_images or len(smooth) > _MOST_SMOOTH or not any(has_levels(layer.paint) for layer in smooth):
        return None
    cells = Cells(_borders(layers, first), _GRID * pixel)
    parts, names = _parts_at(layers[first:], cells.points)
    rings, owners = cells.rings(np.flatnonzero(parts >= 0))
    points = cells.points[owners]
    paint: Paint = SolidPaint(np.tile(paper, (len(points), 1)))
    for is_smooth, run in groupby(layers, lambda own: not isinstance(own.paint, SolidPaint)):
        if is_smooth:
            for layer in run:
                paint = composited(paint, layer.paint, topmost(layer.rings, layer.labels, points))
            continue
        colors = np.zeros((len(points), 4))
        for layer in run:
            _lay(layer, points, colors)
        colors[:, :3] /= np.maximum(colors[:, 3:], 1e-9)
        paint = composited(paint, SolidPaint(colors), np.arange(len(points)))
    fills = Fills(rings, paint, parts[owners].astype(np.int32), names)
    return fills if lattice_of(paint) else None


def _cells(
    layers: Sequence[_Layer], first: int, items: Sequence[Item], paper: Floats, pixel: float
) -> Iterator[Fills]:
    """What all the layers give together, wherever those from `first` on lie."""
    rings = _joined(layers[first:])[0]
    if not len(rings):
        return
    box = _box_of(rings)
    isolines = [own for layer in layers for own in _isolines(layer, layer.paint, box, pixel)]
    cells = Cells([*_borders(layers, first), *isolines], _GRID * pixel)
    colors, (parts, names) = np.tile(paper, (len(cells.points), 1)), _parts_at(layers[first:], cells.points)
    for place, layer in enumerate(layers):
        jobs.report("flattening", place / len(layers))
        _lay(layer, cells.points, colors)
    is_image = np.isnan(colors).any(axis=1) & (parts >= 0)
    if is_image.any():
        rings, owners = cells.rings(np.flatnonzero(is_image))
        source = PaintedImage(items, paper, _box_of(rings).points[::2])
        # It runs on under the other cells, so that no seam shows between the two.
        every = cells.rings(np.flatnonzero(parts >= 0))[0]
        outline = merged_whole(every, np.zeros(len(every), np.int32), 1)[2]
        paint = ImagePaint([source], np.zeros(len(rings), np.int32), np.ones((len(rings), 4)), outline)
        yield Fills(rings, paint, np.full(len(rings), parts[owners[0]], np.int32), names)
    rings, owners = cells.rings(np.flatnonzero(~is_image & (parts >= 0)))
    yield Fills(rings, SolidPaint(colors[owners]), parts[owners].astype(np.int32), names)


def _layer_of(item: Item, size: tuple[float, float], pixel: float, threads: int | None) -> _Layer:
    tolerance = _FLATNESS * pixel
    if isinstance(item, Text) and item.is_math:
        from planecut.display_list.formulas import formula_fills

        item = formula_fills(item)
    if isinstance(item, Fills):
        rings = flattened(item.rings, tolerance)
        if not len(rings):
            return _Layer(rings, np.arange(0), SolidPaint(np.empty((0, 4))), np.arange(0), item.names)
        if isinstance(item.paint, SolidPaint):
            item = item._replace(paint=SolidPaint(colors_for(item.paint.colors, len(rings), "rings")))
        labels, samples = alike(item.paint, np.asarray(item.parts, np.int64))
        rings, owners, _ = merged_whole(rings, labels.astype(np.int32), len(samples), CRACK * pixel, threads)
        parts = np.asarray(item.parts, np.int64)[samples]
        return _Layer(rings, owners.astype(np.int64), item.paint.take(samples), parts, item.names)
    if isinstance(item, Markers):
        turns = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
        disc = np.column_stack([np.cos(turns), np.sin(turns)]) * item.diameter / 2
        rings = Paths.uniform(np.reshape(item.centres, (-1, 1, 2)) + disc)
    elif isinstance(item, Polygons):
        rings = flattened(item.rings, tolerance)
    elif isinstance(item, Strokes):
        lines, pen = flattened(item.lines, tolerance), item.pen
        if pen.dashes and len(lines):
            lines = dashed_within(lines, pen.dashes, np.full(2, -pen.width), np.add(size, pen.width))
        rings = stroked(lines, pen.width)
    else:
        from planecut.writers.fonts import outlines_of

        rings = outlines_of(item, tolerance)
    if isinstance(item, Markers | Polygons):
        labels, colors = np.arange(len(rings)), colors_for(item.colors, len(rings), "rings")
    else:
        color = item.pen.color if isinstance(item, Strokes) else item.color
        labels, colors = np.zeros(len(rings), np.int64), as_color(color)[None]
    return _Layer(rings, labels, SolidPaint(colors), np.zeros(len(colors), np.int64), (item.name,))


def _levels_of(levels: LevelSets, chart: int, alphas: Floats) -> tuple[Paths, Ints, Floats]:
    """A chart's rings, the level of each, and the levels' colours. A faint layer needs fewer."""
    levels = levels.of_chart(chart)
    step, count = int(1 / max(alphas.max(), 1 / _MOST_JOINED)), len(levels.colors)
    levels = levels.joined(~levels.are_nested | (np.arange(count) % step == 0))
    return levels.rings, owners_of(levels.ring_starts), levels.colors


def _isolines(layer: _Layer, paint: Paint, box: Paths, pixel: float) -> Iterator[Paths]:
    """The lines inside a layer's regions along which a paint changes, but for those far from a box."""
    if isinstance(paint, BlendedPaint):
        if not isinstance(lowest(paint), ImagePaint):
            yield from (*_isolines(layer, paint.under, box, pixel), *_isolines(layer, paint.over, box, pixel))
    elif isinstance(paint, LevelPaint | GradientPaint) and len(layer.rings):
        (lows, highs), charts = layer.rings.boxes(), paint.charts[layer.labels]
        near = np.flatnonzero(((lows < box.points[2]) & (highs > box.points[0])).all(axis=1))
        for chart, own in groups_of(charts[near]):
            region, labels = layer.rings.take(near[own]), layer.labels[near[own]]
            if isinstance(paint, LevelPaint):
                if chart >= 0:
                    yield sides_within(
                        _levels_of(paint.levels, chart, lowest(layer.paint).colors[:, 3])[0], region
                    )
            elif chart < 0:
                rest = layer._replace(rings=region, labels=(np.cumsum(paint.charts < 0) - 1)[labels])
                yield from _isolines(rest, paint.rest, box, pixel)
            else:
                gradients = paint.gradients
                for number, _ in gradients.layers(chart):
                    offsets, reach = gradients.bands(number, pixel)[0], gradients.reach(number, region.points)
                    if len(offsets):
                        yield sides_within(
                            Paths.uniform(gradients.regions(number, offsets, reach, _SIDES)), region
                        )


def _colors_at(paint: Paint, labels: Ints, points: Floats) -> Floats:
    """(n, 4), at points that lie in the regions with these labels. An image gives NaN."""
    if isinstance(lowest(paint), ImagePaint):
        return np.full((len(labels), 4), np.nan)
    alphas = lowest(paint).colors[:, 3]

    def of_levels(levels: LevelSets, charts: Ints, points: Floats) -> Floats:
        colors = np.empty((len(charts), 3))
        for chart, own in groups_of(charts):
            rings, owners, shades = _levels_of(levels, chart, alphas)
            colors[own] = shades[topmost(rings, owners, points[own]).clip(0)]
        return colors

    return np.column_stack([colors_at(paint, labels, points, of_levels), alphas[labels]])
