"""A Plotly figure as a page, from its plain dict: see docs/plotly.md.

Defaults, sizes and the choice of ticks are those of plotly.js, as its pictures show them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from planecut.base.arrays import Floats
from planecut.errors import InputError, import_extra
from planecut.figure.fixtures import Fixture, TextStyle
from planecut.figure.page import Page
from planecut.importers.plotly.captions import captions_of
from planecut.importers.plotly.colorbars import ColorBarLayout
from planecut.importers.plotly.colors import ColorAxes, listed_colors
from planecut.importers.plotly.legends import LegendLayout
from planecut.importers.plotly.margins import area_of
from planecut.importers.plotly.omissions import check_unused, left_out, reporting
from planecut.importers.plotly.scenes import axes_of, viewport_of
from planecut.importers.plotly.spec import Spec
from planecut.importers.plotly.text import text_of, text_style_of
from planecut.importers.plotly.traces.trace import Trace, TraceContext
from planecut.scene.camera import as_size

TRACES = ("surface", "mesh3d", "scatter3d", "cone", "isosurface", "streamtube")
"""Each has a module in `traces`, with a class named after it."""

_SIZE = 700, 500
_COLORWAY = "#1f77b4 #ff7f0e #2ca02c #d62728 #9467bd #8c564b #e377c2 #7f7f7f #bcbd22 #17becf"


def page_of(figure: Any, size: tuple[int, int] | None) -> Page:
    whole = Spec([figure if isinstance(figure, Mapping) else figure.to_dict()], "figure")
    template = _template_of(whole.get("layout.template"))
    layout = Spec([whole.get("layout"), template.get("layout")], "layout")
    size = size or as_size(
        [round(layout.number(key, usual, 10)) for key, usual in zip(("width", "height"), _SIZE, strict=True)]
    )
    with reporting():
        if whole.get("frames"):
            left_out("the frames of its animation")
        check_unused(layout, images=None, shapes=None, sliders=None, updatemenus=None, separators=".,")
        return _page(_drawable(list(_traces_of(whole.get("data"), template))), layout, size)


def _template_of(template: Any) -> Spec:
    if isinstance(template, str):
        templates = import_extra(
            "plotly.io", extra="plotly", purpose="a template that is given by name"
        ).templates
        if not all(name in templates for name in template.split("+")):
            raise InputError(f"unknown template {template!r:.60}: choose from {', '.join(templates)}")
        template = templates[template].to_plotly_json()
    return Spec([template], "layout.template")


def _traces_of(data: Sequence[Any], template: Spec) -> Iterator[Spec]:
    """The traces of a type take their defaults from the template's in turn."""
    counts = Counter[str]()
    for number, given in enumerate(data):
        own = given.to_plotly_json() if hasattr(given, "to_plotly_json") else given
        kind = Spec([own], f"data[{number}]").text("type", "scatter")
        defaults = template["data"].array(kind) if kind in TRACES else ()
        usual = defaults[counts[kind] % len(defaults)] if len(defaults) else None
        yield Spec([own, usual, {"type": kind}], f"data[{number}]")
        counts[kind] += 1


def _drawable(traces: list[Spec]) -> dict[int, Spec]:
    """By their numbers."""
    shown = {number: trace for number, trace in enumerate(traces) if trace.get("visible", True)}
    kept = {number: trace for number, trace in shown.items() if trace.get("type") in TRACES}
    kinds = dict.fromkeys(trace.text("type") for number, trace in shown.items() if number not in kept)
    others = [
        "the volume rendering 'volume' (an isosurface with several levels can be drawn)"
        if kind == "volume"
        else f"the 2D trace {kind!r:.40}"
        for kind in kinds
    ]
    if not kept:
        found = f"cannot draw {' or '.join(others)}" if others else "the figure shows no trace"
        raise InputError(f"{found}: planecut draws Plotly's {', '.join(TRACES)}")
    for other in others:
        left_out(other)
    return kept


def _page(specs: dict[int, Spec], layout: Spec, size: tuple[int, int]) -> Page:
    text_style, color_axes = text_style_of(layout["font"], TextStyle()), ColorAxes(layout)
    palette = layout if len(layout.array("colorway")) else Spec([{"colorway": _COLORWAY.split()}], "")
    colorway = listed_colors(palette, "colorway", len(palette.array("colorway")))
    names = sorted(set(map(_scene_of, specs.values())), key=lambda name: (len(name), name))
    drawn = {number: spec for number, spec in specs.items() if spec.get("visible") != "legendonly"}
    members = {name: [number for number, spec in drawn.items() if _scene_of(spec) == name] for name in names}
    axes = {name: axes_of(layout[name], [specs[n] for n in members[name]], layout) for name in names}
    traces: dict[int, Trace] = {}
    for number, spec in specs.items():
        kind, title = spec.text("type"), text_of(spec.text("name", f"trace {number}"))
        scales = color_axes if number in drawn else ColorAxes(layout)
        context = TraceContext(
            axes[_scene_of(spec)], scales, colorway[number % len(colorway)], text_style, title
        )
        module = import_module(f"{__name__}.traces.{kind}")
        traces[number] = getattr(module, f"{kind.capitalize()}Trace")(spec, context)
    bars = [ColorBarLayout(axis, size, text_style) for axis in color_axes.found.values() if axis.is_shown]
    keys: list[ColorBarLayout | LegendLayout] = [
        *bars,
        *_legends(list(traces.values()), layout, size, text_style),
    ]
    area = area_of(layout["margin"], size, [])
    for _ in range(2):  # A bar's ticks, and so its width, follow from the area.
        area = area_of(layout["margin"], size, [key.claim(area) for key in keys])
    viewports = []
    for name in names:
        frame = area[0] + _domain(layout, name, names) * (area[1] - area[0])
        own = [traces[number] for number in members[name]]
        viewports.append(viewport_of(layout[name], axes[name], own, frame, size, text_style))
    over: list[Fixture] = [*(key.fixture(area) for key in keys), *captions_of(layout, area, size, text_style)]
    return Page(size, viewports, tuple(layout.color("paper_bgcolor", "white").tolist()), over=over)


def _scene_of(trace: Spec) -> str:
    return "scene" if trace.get("scene") == "scene1" else trace.text("scene", "scene")


def _legends(
    traces: list[Trace], layout: Spec, size: tuple[int, int], text_style: TextStyle
) -> list[LegendLayout]:
    """By default there is one if two traces could be in it, or one asks to be."""
    listed = [trace for trace in traces if trace.spec.flag("showlegend", not trace.IS_LIT)]
    count = sum(trace.spec.flag("showlegend") + (trace in listed or not trace.IS_LIT) for trace in traces)
    if not layout.flag("showlegend", count > 1):
        return []
    groups: dict[str, list[Trace]] = {}
    for trace in listed:
        groups.setdefault(trace.spec.text("legend", "legend"), []).append(trace)
    return [
        LegendLayout(layout[name], own, size, text_style)
        for name, own in groups.items()
        if layout[name].flag("visible", True)
    ]


def _domain(layout: Spec, name: str, names: list[str]) -> Floats:
    """(2, 2): a scene's corners, in fractions of the area. By default the scenes stand in a row."""
    spec, grid = layout[name]["domain"], layout["grid"]
    usual = np.array([np.add((0, 1), names.index(name)) / len(names), (0, 1)])
    for axis, (key, gap) in enumerate((("column", "xgap"), ("row", "ygap"))):
        if (count := grid.number(f"{key}s", 0, 0)) and spec.has(key):
            fraction = grid.number(gap, 0.1, 0, 1)
            cell = (spec.number(key, 0, 0, count - 1) + np.array([0, 1 - fraction])) / (count - fraction or 1)
            usual[axis] = 1 - cell[::-1] if axis and grid.get("roworder") != "bottom to top" else cell
    for axis, key in enumerate("xy"):
        if spec.has(key):
            if (ends := spec.floats(key)).shape != (2,) or not 0 <= ends[0] < ends[1] <= 1 + 1e-9:
                spec.refuse(key, "two rising numbers in 0..1")
            usual[axis] = ends
    return np.column_stack([usual[0], 1 - usual[1, ::-1]])
