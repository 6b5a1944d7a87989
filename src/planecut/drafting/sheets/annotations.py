"""Dimensions, captions and the line of a section, around the views. Lengths are millimetres."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from planecut.base.arrays import Floats, normalized
from planecut.base.colors import INK_COLOR
from planecut.display_list.curves import Arc, Curves, flattened
from planecut.display_list.items import Item, Markers, Measure, Pen, Polygons, Strokes, Text
from planecut.display_list.lettering import CAP_HEIGHT, width_of
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.layout import PlacedView, SheetBox
from planecut.drafting.sheets.placing import Placer, box_of
from planecut.geometry.clipping import clip_segments, points_along
from planecut.geometry.paths import Paths
from planecut.scene.plane import Planes

THIN, _THICK = Pen(INK_COLOR, 0.25), Pen(INK_COLOR, 0.7)
_CHAIN = Pen(INK_COLOR, 0.25, (8, 1.5, 0.5, 1.5))
_FIGURES = 3 / CAP_HEIGHT
_CAPTION = 2.5 / CAP_HEIGHT
_STANDOFF = 12  # From a view to its dimension line.
_PITCH = 8  # From one dimension line to the next.
_CAPTION_DROP = 10.5  # From a view to the baseline of its caption, past the arrows of a cutting line.
_AMONG = 8  # What it costs a caption to stand among dimensions.
_BESIDE = 25
APART = 2.0  # Around captions and positions, so that they are not read as parts of a callout.
CLEARANCE = 1.0  # Between a line and what it measures or is labelled with.
_OVERSHOOT = 2.0
_ARROW = (3.0, 0.5)  # Length, and half the width.
NOTES, _LEADING = 2.5 / CAP_HEIGHT, 4.2
_SHOULDER, _BALLOON = 3.0, 4.0
# A leader keeps 15 degrees or more from the lines of a view, and from centre lines.
_WAYS = np.exp(1j * np.radians([90 * turn + angle for angle in (45, 60, 30, 75, 15) for turn in range(4)]))
_LENGTHS = np.cumsum(np.linspace(4, 14, 22)) + 3


class Target(NamedTuple):
    """A circle or a point on the page that a leader may end on."""

    centre: Floats
    radius: float = 0
    tilt: Floats | None = None
    """Its axis on the page, if that is not the line of sight."""
    value: float | None = None
    """The diameter, or an arc's radius, if the leader is a dimension."""
    facing: Floats | None = None
    """If it is an arc, the way to its middle."""
    sweep: float = 360

    def is_reached(self, way: Floats) -> bool:
        """An arrow keeps off the ends of an arc, where it would seem to point at a line."""
        return self.facing is None or bool(
            way @ self.facing >= np.cos(np.radians(max(self.sweep / 2 - 25, 16)))
        )

    def toward(self, way: Floats) -> Floats:
        """Its furthest point in a direction."""
        arm = way if self.tilt is None else way - self.tilt * (self.tilt @ way)
        return np.asarray(self.centre + self.radius * arm / np.sqrt(max(float(arm @ way), 1e-12)))


def caption(placer: Placer, box: SheetBox, text: str) -> None:
    """Below the view and its dimensions; or failing that, among them."""
    x, y = box.centre[0], box.bottom + _CAPTION_DROP
    below = y
    for item in placer.items:
        if isinstance(item, Strokes) and item.name in ("dimensions", "positions"):
            points = flattened(item.lines, 1).points
            if box.left - 1 <= points[0, 0] <= box.right + 1 and box.top <= points[0, 1] <= box.bottom + 2:
                below = max(below, points[:, 1].max() + _CAPTION_DROP / (1 + (item.name == "dimensions")))
    spots = [
        (drop + abs(shift) + _AMONG * (start < below), shift, start + drop)
        for start in {y, below}
        for drop in range(0, 45, 3)
        for shift in (0, -6, 6, -14, 14, -24, 24)
    ]
    best = placer.place(
        (
            (cost, [Text(text, (x + shift, level), _CAPTION, "captions", 0.5)])
            for cost, shift, level in sorted(spots)
        ),
        text,
        APART,
    )
    for left, top, right, bottom in (box_of(item) for item in best if isinstance(item, Text)):
        # A callout close beside it would be read with it.
        placer.keep_text_off(
            SheetBox(max(left - _BESIDE, box.left), top, min(right + _BESIDE, box.right), bottom)
        )


def leader(placer: Placer, targets: Sequence[Target], lines: Sequence[str], name: str) -> None:
    """Text at the end of a short slanted line, whose arrow is on one of the targets."""
    width = max(width_of(line, placer.font) for line in lines) * NOTES

    def choices() -> Iterator[list[Item]]:
        for tip, knee, way, target in _reaches(placer, targets):
            side = 1 if way[0] > 0 else -1
            end = float(knee[0]) + side * _SHOULDER, float(knee[1])
            x, y = end[0] + side * CLEARANCE, end[1] + NOTES * CAP_HEIGHT / 2
            rise = _LEADING * (len(lines) - 1)
            y -= rise * bool(way[1] < 0)  # Further lines keep away from the leader.
            left = x - width * (side < 0)
            if placer.is_free(SheetBox(left, y - NOTES, left + width, y + rise + 1)):
                texts = [
                    Text(line, (x, y + _LEADING * row), NOTES, name, float(side < 0))
                    for row, line in enumerate(lines)
                ]
                if target.value:
                    is_radius = target.facing is not None
                    chord = np.array([tip, target.centre if is_radius else 2 * target.centre - tip])
                    texts[0] = texts[0]._replace(measure=Measure(chord, target.value, is_radius=is_radius))
                line = Strokes(Paths.of([np.array([tip, knee, end])]), THIN, name)
                yield [line, _arrows([(tip, -way)], name), *texts]

    placer.place_first(choices(), lines[0])


def balloon(placer: Placer, spots: Floats, text: str) -> None:
    """A number in a circle, with a line to a dot on one of (n, 2) spots."""

    def choices() -> Iterator[list[Item]]:
        for _, end, way, target in _reaches(placer, [Target(spot) for spot in spots]):
            x, y = (end + _BALLOON * way).tolist()
            if placer.is_free(SheetBox(x - _BALLOON, y - _BALLOON, x + _BALLOON, y + _BALLOON)):
                line = Strokes(Paths.of([[target.centre, end]]), THIN, "balloons")
                ring = Strokes(Curves([[Arc((x, y), _BALLOON)]]), THIN, "balloons")
                dot = Markers(target.centre[None], np.array([INK_COLOR]), 1.0, "balloons")
                number = Text(text, (x, y + NOTES * CAP_HEIGHT / 2), NOTES, "balloons", 0.5)
                yield [line, ring, dot, number]

    placer.place_first(choices(), f"balloon {text}")


def _reaches(placer: Placer, targets: Sequence[Target]) -> Iterator[tuple[Floats, Floats, Floats, Target]]:
    """The two ends of each line that may lead from a target, and its way; the cheapest first."""
    ways = np.column_stack([_WAYS.real, -_WAYS.imag])
    pairs = [(way, target) for way in ways for target in targets if target.is_reached(way)]
    tips = np.reshape([target.toward(way) for way, target in pairs], (-1, 2))
    costs = placer.costs_of_rays(tips, np.reshape([way for way, _ in pairs], (-1, 2)), _LENGTHS).T
    for place in np.argsort(costs.round(6), axis=None, kind="stable")[: np.isfinite(costs).sum()].tolist():
        step, row = divmod(place, len(pairs))
        yield tips[row], tips[row] + _LENGTHS[step] * pairs[row][0], *pairs[row]


def overall(
    placer: Placer,
    views: Mapping[str, PlacedView],
    angle: str,
    remains: Mapping[str, Floats],
    figure: Figures,
    axle: Floats | None,
) -> None:
    """Width, height and depth, once each, on the sides that face away from the other views.

    Args:
        remains: for a view that is a section, the (n, 3) vertices that are left in it.
        axle: the axis of a turned part, whose width and depth are one diameter.
    """
    side = 1 if angle == "third" else -1
    given: list[Floats] = []
    largest = max(own.view.extent.max() for own in views.values()) if views else 0
    for name in sorted(views, key=lambda name: (name != "front", name in ("top", "bottom"))):
        view, box, zoom = views[name]
        for axis, outward in ((0, side), (1, -side)):
            way = view.camera.axes[axis]
            # A flat model has no thickness to give.
            if view.size[axis] <= 1e-9 * largest or any(abs(way @ other) > 0.5 for other in given):
                continue
            is_round = axle is not None and abs(way @ axle) < 0.5
            given += [way, np.cross(way, axle)] if axle is not None and is_round else [way]
            along, across = np.eye(2)[axis], outward * np.eye(2)[1 - axis]
            points = view.solid * zoom + box.centre
            shown = views[name].on_page(remains[name]) if name in remains else points
            places = (points @ along).min(), (points @ along).max()
            feet = [foot_at(place, along, across, [shown, points]) for place in places]
            value, text = figure.factor * view.size[axis], "\u00d8" * int(is_round) + figure(view.size[axis])
            levels = (points @ across).max() + _STANDOFF + _PITCH * np.arange(8)
            choices = (
                (
                    10.0 * number + 5 * end,
                    _linear(placer, np.array(feet), across, level, value, text, end),
                )
                for number, level in enumerate(levels)
                for end in (0, 1)
            )
            placer.place(choices, text)


def foot_at(place: float, along: Floats, across: Floats, choices: Sequence[Floats]) -> Floats:
    """Where an extension line starts: at the outermost vertex there, of the first set that has one."""
    gaps = [np.abs(some @ along - place) for some in choices]
    reach = min(own.min() for own in gaps) + THIN.width / 10
    reaching = next(some[own <= reach] for some, own in zip(choices, gaps, strict=True) if own.min() <= reach)
    return np.asarray(place * along + (reaching @ across).max() * across)


def distance(
    placer: Placer, view: PlacedView, ends: Floats, span: Floats, figure: Figures, text: str
) -> None:
    """A dimension between two points of the model, on the nearer side of the view that has room."""
    feet, along = view.on_page(ends), normalized(view.view.camera.axes[:2] @ span)
    length, (left, top, right, bottom) = float(np.linalg.norm(span)), view.box
    corners = np.array([(left, top), (left, bottom), (right, top), (right, bottom)])
    text, spots = text.replace("<>", figure(length)), []
    for side in (1, -1):
        across = side * along[::-1] * (1, -1)
        start = (feet @ across).max()
        levels = (corners @ across).max() + _STANDOFF + _PITCH * np.arange(-40, 6)
        spots += [(level - start, level, across) for level in levels if level >= start + _PITCH]
    spots.sort(key=lambda spot: spot[0])
    placer.place(
        (
            (cost, _linear(placer, feet, across, level, figure.factor * length, text, end))
            for cost, level, across in spots
            for end in (0, 1)
        ),
        text,
    )


def cutting_line(view: PlacedView, planes: Planes) -> Iterator[Item]:
    """The planes, edge-on in a neighbouring view, with arrows that point the way that the section looks."""
    axes, centre = view.view.camera.axes[:2], np.array(view.box.centre)
    half = np.subtract(view.box[2:], view.box[:2]) / 2 + 2 * CLEARANCE
    edge_on = [planes[0], *(plane for plane in planes[1:] if abs(view.sight @ plane.normal) < 1e-6)]
    walls = [(view.on_page(plane.point), axes @ plane.normal) for plane in edge_on]
    frame = [(centre - way * half, way) for way in (*np.eye(2), *-np.eye(2))]
    for number, (point, normal) in enumerate(walls):
        along = normal[::-1] * (1, -1)
        ends = point + np.outer([-2, 2], along) * (np.hypot(*half) + np.hypot(*(point - centre)))
        others = frame + walls[:number] + walls[number + 1 :]
        span = clip_segments(np.column_stack([(ends - spot) @ way for spot, way in others])[None])
        if span[0, 0] >= span[0, 1]:
            continue
        ends = points_along(ends[None], span)[0]
        yield Strokes(Paths.of([ends]), _CHAIN, "cutting plane")
        for start, way in zip(ends, (-along, along), strict=True):
            if view.inset(start) > -CLEARANCE:  # It turns a corner here.
                continue
            tip = start + way * _OVERSHOOT
            yield Strokes(Paths.of([[start, tip + way * CLEARANCE]]), _THICK, "cutting plane")
            if number == 0:
                yield Strokes(Paths.of([[tip + 6 * normal, tip]]), THIN, "cutting plane")
                yield _arrows([(tip, -normal)], "cutting plane")
                x, y = (tip + 8.5 * normal + (0, _FIGURES * CAP_HEIGHT / 2)).tolist()
                yield Text("A", (x, y), _FIGURES, "cutting plane", 0.5)


def _linear(
    placer: Placer, feet: Floats, across: Floats, level: float, value: float, text: str, end: int
) -> list[Item]:
    """A dimension of two points, whose line lies at `level` in the direction `across`.

    Where there is no room between the extension lines, the arrows go outside, and then the figure, at `end`.
    """
    along = across[::-1] * (1, -1)
    along = along * np.sign(along @ (1, -1e-6))  # Figures read from below or from the right.
    feet = feet[np.argsort(feet @ along)]
    ends = feet + np.outer(level - feet @ across, across)
    lines = [
        [foot + CLEARANCE * across, tip + _OVERSHOOT * across] for foot, tip in zip(feet, ends, strict=True)
    ]
    label = Text(text, (0, 0), _FIGURES, "dimensions", 0.5, font=placer.font)
    length, room = float(np.ptp(ends @ along)), 2 * (box_of(label).right + CLEARANCE)
    inward = 1 if length >= 3 * _ARROW[0] else -1
    reach = np.full(2, 0 if inward > 0 else _ARROW[0] + _OVERSHOOT)
    centre = ends.mean(axis=0)
    if length < room:
        reach[1 - end] = _ARROW[0] + room
        centre = ends[1 - end] + (1 - 2 * end) * (_ARROW[0] + room / 2) * along
    lines.append([ends[0] - reach[0] * along, ends[1] + reach[1] * along])
    x, y = (centre + CLEARANCE * along[::-1] * (1, -1)).tolist()
    angle = round(float(np.degrees(np.arctan2(-along[1], along[0]))), 9) + 0.0
    return [
        Strokes(Paths.of(lines), THIN, "dimensions"),
        _arrows([(ends[0], -inward * along), (ends[1], inward * along)], "dimensions"),
        label._replace(position=(x, y), angle=angle, measure=Measure(np.array([*feet, ends[0]]), value)),
    ]


def _arrows(arrows: list[tuple[Floats, Floats]], name: str) -> Polygons:
    """Heads, each from its tip and the way that it points."""
    heads = []
    for tip, way in arrows:
        base, wing = tip - _ARROW[0] * way, _ARROW[1] * normalized(way[::-1] * (1, -1))
        heads.append([tip, base + wing, base - wing])
    return Polygons(Paths.of(heads), np.tile(INK_COLOR, (len(heads), 1)), name)
