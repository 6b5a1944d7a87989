"""Positions, as ordinate dimensions from the model's lowest corner. Lengths are millimetres."""

from collections.abc import Iterator, Mapping

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.display_list.items import Item, Measure, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT
from planecut.drafting.sheets.annotations import APART, CLEARANCE, NOTES, THIN, foot_at
from planecut.drafting.sheets.callouts import END_ON
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.holes import Round
from planecut.drafting.sheets.layout import PlacedView
from planecut.drafting.sheets.placing import Placer
from planecut.geometry.paths import Paths
from planecut.vector.edges.features import Features

_PITCH = 4.2  # The least from one figure to the next.
_STANDOFFS = (3, 9, 15, 23, 31)  # From the view to where the lines may jog.
_JOG, _TAIL = 2.0, 1.0
_SAME = THIN.width / 10
_MOST = 60  # Along one side.


def locate(
    placer: Placer,
    features: Features,
    shown: Mapping[str, list[Round]],
    views: Mapping[str, PlacedView],
    figure: Figures,
    envelope: Round | None,
    shoulders: Floats,
) -> None:
    """A row of figures along two sides of each view, for the holes and slots that it shows end-on.

    Args:
        envelope, shoulders: of a turned part. The first view from its side has these (n, 3) points too.
    """
    for name, view in views.items():
        centres = _centres_of(shown.get(name, []), view)
        for axis, way in enumerate(view.view.camera.axes[:2]):
            points, way = centres, way * np.sign(way.sum())
            if envelope and abs(way @ envelope.axis) >= END_ON:
                points, shoulders = np.vstack([centres, shoulders]), shoulders[:0]
            elif envelope and np.allclose((points - envelope.ends[0]) @ way * view.zoom, 0, 0, _SAME):
                continue  # They are on its centre line.
            if not len(points):
                continue
            low = features.bounds(way)[0, 0]
            values = (figure.factor * (points @ way - low)).round(figure.decimals)
            origin = view.on_page(points[0] + (low - points[0] @ way) * way)
            fits = len(np.unique(values)) <= _MOST
            choices = _rows(view, axis, origin, view.on_page(points), values) if fits else iter(())
            placer.place(choices, f"the positions of holes in the {name} view", APART)


def _centres_of(rounds: list[Round], view: PlacedView) -> Floats:
    """The bore of a turned part needs no position, nor does a bolt circle with a hole on a centre line."""
    end_on = [item for item in rounds if abs(item.axis @ view.sight) >= END_ON]
    bolts = [item for item in end_on if item.kind == "bolt"]
    placed = {
        bolt.lines
        for bolt in bolts
        if np.abs(view.view.camera.axes @ normalized(bolt.facing)).max() >= END_ON
    }
    points = [
        item.ends[0] for item in end_on if item.kind not in ("pin", "radius") and item.lines not in placed
    ]
    points += [item.ends[0] - item.facing for item in end_on if item.kind == "slot"]
    centres = np.reshape(points, (-1, 3))
    for pin in end_on:
        if pin.kind == "pin" and pin.diameter >= 0.999 * view.view.size.max():
            centres = centres[np.hypot(*(view.on_page(centres) - view.on_page(pin.ends[0])).T) > _SAME]
    return centres


def _rows(
    view: PlacedView, axis: int, origin: Floats, centres: Floats, values: Floats
) -> Iterator[tuple[float, list[Item]]]:
    along, solid = np.eye(2)[axis], view.view.solid * view.zoom + view.box.centre
    sides = []
    for across in np.eye(2)[1 - axis] * np.array([[-1], [1]]):
        # Of holes in one line, the nearest has the figure.
        order = np.lexsort((-centres @ across, values))
        chosen = order[np.unique(values[order], return_index=True)[1]]
        feet = np.vstack(
            [foot_at(origin @ along, along, across, [solid]), centres[chosen[values[chosen] != 0]]]
        )
        figures = np.append(0, values[chosen[values[chosen] != 0]])
        order = np.argsort(feet @ along)
        sides.append((across, feet[order], figures[order]))
    for standoff in _STANDOFFS:
        for across, feet, figures in sides:
            spots, level = _spread(feet @ along), (solid @ across).max() + standoff
            jog = max(_JOG, np.abs(spots - feet @ along).max() / 2) * (not np.allclose(spots, feet @ along))
            items: list[Item] = []
            for foot, spot, value in zip(feet, spots, figures, strict=True):
                knee = (foot @ along) * along + level * across
                end = spot * along + (level + jog + _TAIL) * across
                line = [
                    foot + CLEARANCE * across * (value == 0),
                    *([knee, end - _TAIL * across] if jog else []),
                    end,
                ]
                x, y = (end + CLEARANCE * across + NOTES * CAP_HEIGHT / 2 * along).tolist()
                is_leading = (across.sum() > 0) == (axis == 1)
                text = Text(
                    np.format_float_positional(value, trim="-"),
                    (x, y),
                    NOTES,
                    "positions",
                    float(not is_leading),
                    90.0 * (axis == 0),
                )
                measure = Measure(np.array([origin, foot, end]), value, is_ordinate=True) if value else None
                items += [Strokes(Paths.of([line]), THIN, "positions"), text._replace(measure=measure)]
            yield standoff * len(feet), items


def _spread(places: Floats) -> Floats:
    """The nearest ascending places that are a pitch apart, by pooling adjacent violators."""
    steps = _PITCH * np.arange(len(places))
    pools: list[list[float]] = []
    for place in (places - steps).tolist():
        pools.append([place])
        while len(pools) > 1 and np.mean(pools[-2]) > np.mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return np.asarray(np.concatenate([np.full(len(pool), np.mean(pool)) for pool in pools]) + steps)
