"""A scene and its settings, with the lengths that were given on paper turned into a picture's units."""

import copy

from planecut.base.lengths import PaperScale
from planecut.base.pens import Pen, PenLike, as_pen
from planecut.base.units import POINTS_PER
from planecut.options.settings import Settings
from planecut.scene.lines import Lines, Points
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

MILLIMETRES = PaperScale(POINTS_PER["px"] / POINTS_PER["mm"])
"""Of plots and sheets."""


def settings_on(paper: PaperScale, settings: Settings) -> Settings:
    scaled = settings.copy()
    for name in ("line_width", "hatch_spacing"):
        if isinstance(length := settings[name], float):
            scaled[name] = paper.of(length)
    if settings["line_width"] is None and paper.is_printed:
        scaled["thinnest"] = paper.thinnest  # type: ignore[typeddict-unknown-key]
    if wishes := settings["pens"]:
        scaled["pens"] = {kind: _wish_on(paper, wish) for kind, wish in wishes.items()}
    return scaled


def scene_on(paper: PaperScale, scene: Scene) -> Scene:
    if not scene.has_ink:
        return scene
    objects = [_object_on(paper, item) for item in scene.objects]
    is_same = all(new is old for new, old in zip(objects, scene.objects, strict=True))
    return scene if is_same else scene.with_objects(objects)


def _object_on(paper: PaperScale, item: Geometry) -> Geometry:
    sizes: dict[str, object]
    if isinstance(item, Lines):
        width = paper.of(item.width) if item.has_width else item.width * paper.line_width
        sizes = {"width": width, "dashes": tuple(map(paper.of, item.dashes))}
        sizes["has_width"] = item.has_width or paper.line_width > 1
    elif isinstance(item, Points):
        sizes = {"size": paper.of(item.size) if item.has_size else item.size * paper.line_width}
        sizes["has_size"] = item.has_size or paper.line_width > 1
        sizes["outline"] = _wish_on(paper, item.outline)
    else:
        sizes = {} if isinstance(item.edges, bool) else {"edges": _wish_on(paper, item.edges)}
    if all(getattr(item, name) == size for name, size in sizes.items()):
        return item
    scaled = copy.copy(item)
    vars(scaled).update(sizes)
    return scaled


def _wish_on(paper: PaperScale, wish: PenLike) -> PenLike:
    """Text stays text, since what it leaves unsaid comes from another pen."""
    if isinstance(wish, Pen):
        return Pen(wish.color, paper.of(wish.width), tuple(map(paper.of, wish.dashes)))
    if not isinstance(wish, str) or ":" not in wish or (pen := as_pen(wish, Pen())) is None:
        return wish
    color, width, *dashes = wish.split(":")
    width = repr(paper.of(pen.width)) if width.strip() else ""
    return ":".join([color, width, *(",".join(repr(paper.of(dash)) for dash in pen.dashes) for _ in dashes)])
