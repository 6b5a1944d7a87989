"""Engineering sheets: aligned views at a standard scale, with a frame, a title block and dimensions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, Unpack

import numpy as np

from planecut.base.arguments import as_flag, as_list, as_name, check_type
from planecut.base.colors import INK_COLOR
from planecut.base.files import warn
from planecut.base.paper import US_PAPERS, PaperLike, paper_name, paper_size, parse_scale
from planecut.base.units import UNITS
from planecut.display_list.items import Item, Pen, placed
from planecut.display_list.lettering import in_font
from planecut.drafting.sheets import details, layout, title_block
from planecut.drafting.sheets.annotator import Annotator, SectionView
from planecut.drafting.sheets.figures import Figures
from planecut.drafting.sheets.layout import PlacedView, SheetBox, SheetView
from planecut.drafting.sheets.parts_list import PartsList
from planecut.drafting.sheets.requests import Request
from planecut.drawing import Drawing
from planecut.errors import InputError, check_choice
from planecut.options.declaration import takes_options
from planecut.options.lines import with_section_of
from planecut.options.paper_lengths import MILLIMETRES, scene_on, settings_on
from planecut.options.pens import line_width_of, pens_for
from planecut.options.settings import FILLED_STYLES, Settings, Style, VectorOptions, settings_of
from planecut.scene.camera import view_direction
from planecut.scene.mesh import Mesh
from planecut.scene.plane import Plane, parsed
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.vector.cutouts import with_holes
from planecut.vector.edges.curves import KINDS
from planecut.vector.edges.model import EdgeModel
from planecut.vector.line_art import LineArt
from planecut.vector.round_faces import rounded
from planecut.visibility.view_breps import PEN_TOLERANCE, fine_for_view

# Of visible edges, in millimetres, up to A3 or tabloid and beyond. Thin lines are half as wide (ISO 128).
_LINE_WIDTHS, _LARGE_PAPER = (0.35, 0.5), 450
_HATCH_SPACING = 2.0
_PENS = dict.fromkeys(KINDS, Pen(INK_COLOR, 1.0)) | {
    "section": Pen(INK_COLOR, 1.4),
    "tangent": Pen(INK_COLOR, 0.5),
    "slice": Pen(INK_COLOR, 0.5),
    "hatching": Pen(INK_COLOR, 0.5),
    "hidden": Pen(INK_COLOR, 0.5, (6, 3)),
}
_SQUARE = 1 - 1e-9  # The cosine between directions that are the same but for rounding.


class Sheet(Drawing):
    """A drawing in millimetres.

    Attributes:
        scale: the length on paper over the true length.
        views: for each view, such as "front" or "detail B", the box around it, in millimetres from the
            top-left corner of the page.
    """

    scale: float
    views: Mapping[str, SheetBox]


@takes_options
def sheet(
    scene: SceneLike,
    *,
    paper: PaperLike = "A3",
    landscape: bool | None = None,
    angle: Literal["first", "third"] | None = None,
    scale: str | float | None = None,
    unit: str | None = None,
    views: Sequence[str] = layout.USUAL_VIEWS,
    dimensions: bool | None = None,
    callouts: bool | None = None,
    positions: bool | None = None,
    centre_lines: bool = True,
    annotations: Iterable[Request] = (),
    parts_list: bool = False,
    dimension_unit: str | None = None,
    title: str | None = None,
    author: str = "",
    date: str = "",
    number: str = "",
    material: str = "",
    style: Style = "technical",
    **options: Unpack[VectorOptions],
) -> Sheet:
    """Front, top, side and isometric views on one page.

    Lengths are in millimetres; `line_width` is 0.35 by default, and 0.5 past A3. A `section` must be square
    to one of the views; further planes make it a half section.

    Hidden lines and hatching are half as wide, and `hatch_spacing` is 2. The views follow the scene's up
    direction. The isometric view is a true projection, so lengths along its axes appear at 0.816 of the
    scale. If some text finds no place, smaller scales are tried, down to a third of the largest; what still
    finds none is left out with a warning.

    Args:
        paper: "A5" to "A0", "letter", "legal", "tabloid", "ANSI-A" to "ANSI-E", or a size such as "600x400mm"
            or "24x18in".
        landscape: whether the paper lies on its side, as named sizes do by default.
        angle: "first" or "third". By default third on US paper, and otherwise first.
        scale: such as "1:2" or 0.5; one at which the views do not fit is refused. By default the largest at
            which everything fits, of 1, 1.5, 2, 2.5, 3, 4, 5, 6 or 8 times a power of ten.
        unit: of the model's coordinates: "um", "mm", "cm", "dm", "m", "km", "in" or "ft". By default the
            scene's; if it has none, millimetres are assumed. Overriding a stated one gives a warning.
        dimension_unit: what dimensions are written in. By default the model's unit.
        title: by default the name of the part, if there is just one.
        views: any of "front", "top", "side" (the right one), "left", "bottom", "back" and "iso".
        dimensions: whether the overall size of the faces is given. By default it is, unless the scene is
            exploded.
        callouts: whether holes, slots, pins and rounded corners get their sizes. By default, if there are
            `dimensions`.
        positions: whether holes, slots and a turned part's shoulders get their distances from the lowest
            corner, up to 60 in a row. By default, if there are `callouts` and the scene is not exploded.
        centre_lines: whether cylinders and tapered holes get their axes and centre marks.
        annotations: `Distance`, `Note` and `Detail` objects.
        parts_list: whether the parts are listed, and numbered in balloons. Parts are one item if they have
            the same area and their names differ only by a number at the end, as "nut" and "nut (2)" do.
        author, date, number, material: for the title block.
    """
    scene = as_scene(scene)
    # Distances between parts that have been moved apart are not those of the product.
    is_assembled = not any(mesh.is_exploded for mesh in scene.meshes)
    dimensions = is_assembled if dimensions is None else as_flag(dimensions, "dimensions")
    size = paper_size(paper, landscape, usually_landscape=True)
    asked = with_section_of(scene, {"style": style or "technical", **options})
    settings = settings_of(asked, _LINE_WIDTHS[max(size) > _LARGE_PAPER])
    scene, settings = scene_on(MILLIMETRES, scene), settings_on(MILLIMETRES, settings)
    if angle is None:
        angle = "third" if paper_name(paper) in US_PAPERS else "first"
    check_choice("angle", angle, layout.ANGLES)
    given_unit = scene.unit if unit is None else unit
    check_choice("unit", "mm" if given_unit is None else given_unit, tuple(UNITS))
    millimetres = UNITS[given_unit or "mm"]
    if scene.unit not in (None, given_unit):
        warn(
            f"the model is in {scene.unit}, but is read as {unit}, which changes its size;"
            f" to write its dimensions in {unit}, use dimension_unit= or --dimension-unit"
        )
    if dimension_unit is not None:
        check_choice("dimension_unit", dimension_unit, tuple(UNITS))
    factor = millimetres / UNITS[dimension_unit] if dimension_unit else 1

    chosen = layout.views_of(scene, _view_names(views))
    if (holed := with_holes(scene, [view.camera for view in chosen.values()], settings)) is not scene:
        scene, chosen = holed, layout.views_of(holed, list(chosen))
    cut = _cut_of(scene, settings, chosen)
    if cut and "iso" in chosen:
        chosen["iso"] = layout.view_of(cut.model.scene, "iso")
    requests = as_list(annotations, "annotations", "Distance, Note and Detail objects")
    for request in requests:
        check_type("annotations", request, Request, "Distance, Note and Detail objects")
    listed = PartsList(scene, title_block.room_on(size)) if as_flag(parts_list, "parts_list") else None
    callouts = dimensions if callouts is None else as_flag(callouts, "callouts")
    annotator = Annotator(
        scene,
        chosen,
        cut,
        size,
        angle,
        Figures.of(scene, millimetres, factor),
        requests,
        listed,
        dimensions=dimensions,
        callouts=callouts,
        positions=(callouts and is_assembled) if positions is None else as_flag(positions, "positions"),
        centre_lines=as_flag(centre_lines, "centre_lines"),
        settings=settings,
    )
    ratio, boxes, marks = annotator.arranged(None if scale is None else parse_scale(scale), millimetres)
    on_page = {name: PlacedView(view, boxes[name], ratio * millimetres) for name, view in chosen.items()}
    items = list(_views(scene, settings, cut, on_page))
    for name, (detail, source) in annotator.details.items():
        close_up = {source: details.close_up(detail, on_page[source], boxes[name])}
        items += details.within_circle(_views(scene, settings, cut, close_up), boxes[name])
    items += marks
    names = {item.name for item in scene.objects}
    entries = {
        "title": (names.pop() or "" if len(names) == 1 else "") if title is None else title,
        "material": material,
        "drawn by": author,
        "date": date,
        "number": number,
        "scale": layout.scale_text(ratio),
        "units": dimension_unit or given_unit or "mm (assumed)",
        "size": paper_name(paper) or f"{size[0]:g} \u00d7 {size[1]:g}",
    }
    texts = {label: as_name(entry, label) or "" for label, entry in entries.items()}
    items += title_block.items(size, texts, angle, settings["font"])

    items = in_font(items, settings["font"])
    result = Sheet(size, _by_layer(items, scene, settings), background=settings["background"], unit="mm")
    result.scale, result.views = ratio, boxes
    return result.made_from(scene.sources)


def _view_names(views: Sequence[str]) -> list[str]:
    given = views.replace(",", " ").split() if isinstance(views, str) else as_list(views, "views", "names")
    names = ["side" if name == "right" else name for name in given]
    for name in names:
        check_choice("view", name, layout.VIEWS)
    if not names:
        raise InputError("a sheet needs at least one view")
    return list(dict.fromkeys(names))


def _cut_of(scene: Scene, settings: Settings, views: Mapping[str, SheetView]) -> SectionView | None:
    """The section, with the side toward the view that shows it taken away."""
    if settings["section"] is None:
        return None
    plane, *others = parsed(settings["section"], scene, view_direction("iso", scene.up))
    for name in (name for name in views if name != "iso"):
        toward = -views[name].camera.axes[2]
        if abs(toward @ plane.normal) >= _SQUARE:
            planes = (Plane(plane.point, toward, uncut=plane.uncut), *others)
            return SectionView(EdgeModel(scene, settings, planes), planes, name)
    raise InputError(f"a sheet's section must be square to one of its views, and {plane} is not")


def _views(
    scene: Scene,
    settings: Settings,
    cut: SectionView | None,
    views: Mapping[str, PlacedView],
) -> Iterator[Item]:
    """A section shows in its own view and in the isometric one. By custom, neither has hidden lines."""
    # They have one scale, and each sees the whole model, but for the isometric one of a section.
    pens, (view, _, zoom) = pens_for(settings, _PENS), views[min(views, key="iso".__eq__)]
    tolerance = PEN_TOLERANCE * line_width_of(settings) * view.camera.focal_length / zoom
    fine = fine_for_view(scene, view.camera, settings, tolerance)
    models = {True: cut.model} if cut and fine is scene else {}
    for name, (view, box, zoom) in views.items():
        planes = cut.planes if cut and name in (cut.view, "iso") else ()
        own: Settings = {**settings, "hidden": False} if name == "iso" or planes else settings
        meshed, round_faces = rounded(fine, view.camera, own)
        if round_faces or bool(planes) not in models:
            models[bool(planes)] = EdgeModel(meshed, settings, planes)
        model = models[bool(planes)]
        if round_faces:
            round_faces = round_faces.after(model.section)
        scale = zoom / view.camera.focal_length
        spacing = float(settings["hatch_spacing"] or _HATCH_SPACING) / scale
        offset = np.array(box.centre) - scale * np.array(view.camera.size) / 2
        art = LineArt(model, view.camera, own, pens, spacing, round_faces=round_faces, scale=scale)
        yield from (placed(item, scale, offset) for item in art.items())


def _by_layer(items: list[Item], scene: Scene, settings: Settings) -> list[Item]:
    """Items of one name together, so that each name is one layer. Shaded views must keep their order.

    So must the scene's own lines and points, among themselves.
    """
    if settings["style"] in FILLED_STYLES:
        return items
    layers: dict[str, list[Item]] = {"": [], "hatching": [], "hidden": []}
    inked = [name for name, item in scene.named_objects() if not isinstance(item, Mesh)]
    shared = dict.fromkeys(inked, inked[0]) if inked else {}
    for item in items:
        layers.setdefault(shared.get(item.name, item.name), []).append(item)
    return [item for members in layers.values() for item in members]
