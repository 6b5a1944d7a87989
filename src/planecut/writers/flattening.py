"""Translucent items and blended paints as opaque cells, for formats without transparency.

Every line along which a colour changes goes into one arrangement. Each of its cells then has one colour,
which is worked out at one point. Only what a texture shows in becomes an image.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, groups_of, owners_of
from planecut.base.colors import as_color, colors_for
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
    Paint,
    SolidPaint,
    blended,
    lowest,
    paint_keys,
)
from planecut.display_list.seams import CRACK, merged_whole
from planecut.geometry.arrangement import Cells, covering, sides_within, stroked, topmost
from planecut.geometry.dashes import dashed_within
from planecut.geometry.paths import Paths, closed
from planecut.writers.baking import LitImage, PaintedImage

_GRID = 0.01  # Pixels: that of a file's coordinates.
_FLATNESS = 0.02  # Pixels.
_SIDES = 32  # Of a dot, and of a gradient's bands.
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
    # Of layers that cover each other, only the top one needs cells.
    items: list[Item] = []
    for is_clear, places in groupby(range(len(are_clear)), are_clear.__getitem__):
        run = list(places)
        start, stop = run[0], run[-1] + 1
        jobs.report("flattening", start / len(are_clear))
        if not is_clear:
            items += drawing.items[start:stop]
        elif _shows(layers[start:stop], [layers[place] for place in clear if place >= stop], pixel):
            items += _cells(layers[:stop], start, drawing.items[:stop], paper, pixel)
    has_paper = background is not None and background[3] > 0
    return DisplayList(drawing.size, items, background=paper if has_paper else None, unit=drawing.unit)


def unblended(fills: Fills, pixel: float, threads: int | None) -> list[Fills]:
    """Opaque fills with a blended paint, as cells or as images with the light in them."""
    if isinstance(images := lowest(fills.paint), ImagePaint):
        own = dict(groups_of(images.images))
        sources = [LitImage(fills.take(own.get(n, np.arange(0))), n) for n in range(len(images.sources))]
        return [fills._replace(paint=ImagePaint(sources, images.images, fills.paint.colors, images.outline))]
    return list(_cells([_layer_of(fills, (0, 0), pixel, threads)], 0, [fills], np.ones(4), pixel))


def solid_cells(fills: Fills, pixel: float) -> Fills:
    """Fills with any paint but images, as cells of one colour each. They keep their opacity."""
    layer = _layer_of(fills, (0, 0), pixel, None)
    if not len(layer.rings):
        return fills.silhouette().take(np.arange(0))
    cells = Cells(
        [closed(layer.rings), *_isolines(layer, layer.paint, _box_of(layer.rings), pixel)], _GRID * pixel
    )
    labels = topmost(layer.rings, layer.labels, cells.points)
    rings, owners = cells.rings(np.flatnonzero(labels >= 0))
    colors = _colors_at(layer.paint, labels[owners], cells.points[owners])
    return Fills(rings, SolidPaint(colors), layer.parts[labels[owners]].astype(np.int32), layer.names)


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


def _cells(
    layers: Sequence[_Layer], first: int, items: Sequence[Item], paper: Floats, pixel: float
) -> Iterator[Fills]:
    """What all the layers give together, wherever those from `first` on lie."""
    rings = _joined(layers[first:])[0]
    if not len(rings):
        return
    box = _box_of(rings)
    lines = [sides_within(layer.rings, box) for layer in layers[:first] if len(layer.rings)]
    lines += [closed(rings), *(own for layer in layers for own in _isolines(layer, layer.paint, box, pixel))]
    cells = Cells(lines, _GRID * pixel)
    colors, parts = np.tile(paper, (len(cells.points), 1)), np.full(len(cells.points), -1)
    names: dict[str, int] = {}
    for place, layer in enumerate(layers):
        jobs.report("flattening", place / len(layers))
        points, labels = covering(layer.rings, layer.labels, cells.points)
        own = _colors_at(layer.paint, labels, cells.points[points])
        for _, rows in groups_of(np.arange(len(points)) - np.searchsorted(points, points)):
            alphas, over, under = own[rows, 3:], own[rows, :3], colors[points[rows], :3]
            colors[points[rows], :3] = np.where(alphas == 1, over, under + (over - under) * alphas)
        if place >= first:
            numbers = np.array([names.setdefault(name, len(names)) for name in layer.names])
            parts[points] = numbers[layer.parts[labels]]
    is_image = np.isnan(colors).any(axis=1) & (parts >= 0)
    if is_image.any():
        rings, owners = cells.rings(np.flatnonzero(is_image))
        source = PaintedImage(items, paper, _box_of(rings).points[::2])
        # It runs on under the other cells, so that no seam shows between the two.
        every = cells.rings(np.flatnonzero(parts >= 0))[0]
        outline = merged_whole(every, np.zeros(len(every), np.int32), 1)[2]
        paint = ImagePaint([source], np.zeros(len(rings), np.int32), np.ones((len(rings), 4)), outline)
        yield Fills(rings, paint, np.full(len(rings), parts[owners[0]], np.int32), tuple(names))
    rings, owners = cells.rings(np.flatnonzero(~is_image & (parts >= 0)))
    yield Fills(rings, SolidPaint(colors[owners]), parts[owners].astype(np.int32), tuple(names))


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
        labels = np.asarray(item.parts, np.int64)
        for column in paint_keys(item.paint):
            labels = np.unique(labels << 33 | column + 1, return_inverse=True)[1]
        samples = np.unique(labels, return_index=True)[1]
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


def _levels_of(paint: LevelPaint, chart: int, label: int) -> tuple[Paths, Ints, Floats]:
    """A chart's rings, the level of each, and the levels' colours. A faint chart needs fewer."""
    levels = paint.levels.of_chart(chart)
    step, count = int(1 / max(paint.colors[label, 3], 1 / _MOST_JOINED)), len(levels.colors)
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
                    yield sides_within(_levels_of(paint, chart, labels[0])[0], region)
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
    if isinstance(paint, ImagePaint):
        return np.full((len(labels), 4), np.nan)
    if isinstance(paint, BlendedPaint):
        colors = _colors_at(paint.under, labels, points)
        colors[:, :3] = blended(colors[:, :3], _colors_at(paint.over, labels, points)[:, :3], paint.mode)
        return colors
    colors = np.array(paint.colors[labels], np.float64)
    for chart, own in () if isinstance(paint, SolidPaint) else groups_of(paint.charts[labels]):
        if isinstance(paint, LevelPaint) and chart >= 0:
            rings, levels, shades = _levels_of(paint, chart, labels[own[0]])
            colors[own, :3] = shades[topmost(rings, levels, points[own]).clip(0)]
        elif isinstance(paint, GradientPaint) and chart >= 0:
            colors[own, :3] = paint.gradients.colors_at(chart, points[own])
        elif isinstance(paint, GradientPaint):
            colors[own] = _colors_at(paint.rest, (np.cumsum(paint.charts < 0) - 1)[labels[own]], points[own])
    return colors
