"""How each kind of line looks, by default and as users ask."""

from collections.abc import Mapping
from typing import Annotated, Any, TypedDict

from planecut.base.arguments import check_type
from planecut.base.colors import INK_COLOR
from planecut.base.lengths import Length
from planecut.base.pens import Pen, PenLike, as_pen, as_width
from planecut.errors import check_choice
from planecut.options.declaration import Option
from planecut.scene.lines import USUAL_LINE_WIDTH

Pens = dict[str, Pen]
"""By kind of line. A kind that is missing is not drawn."""

EDGE_KINDS = ("section", "boundary", "silhouette", "part", "crease", "intersection", "tangent")

PART_PREFIX = "part:"
"""Of a key of `pens` that is a pattern for the names of parts, and not a kind."""

_GREY = (0.4, 0.4, 0.4, 1.0)
# In line widths.
_DEFAULTS = {
    "line": Pen(INK_COLOR, USUAL_LINE_WIDTH),
    "section": Pen(INK_COLOR, 2.5),
    "boundary": Pen(INK_COLOR, 1.8),
    "silhouette": Pen(INK_COLOR, 1.8),
    "part": Pen(INK_COLOR, 1.1),
    "crease": Pen(INK_COLOR, 1.0),
    "intersection": Pen(INK_COLOR, 1.0),
    "tangent": Pen(INK_COLOR, 0.5),
    "slice": Pen(INK_COLOR, 0.7),
    "mesh": Pen(INK_COLOR, 0.5),
    "hatching": Pen(INK_COLOR, 0.6),
    "hidden": Pen(_GREY, 0.8, (6, 4)),
}
WIREFRAME_PENS = {"hidden": Pen((0.65, 0.65, 0.65, 1.0), 0.7)}

LineWidth = Annotated[
    Length | None,
    Option(
        "Of a crease, in pixels or such as 0.5pt: 1 px by default. The other pens follow it.",
        as_width,
        methods=("exact", "zbuffer"),
        metavar="WIDTH",
    ),
]


def _as_pens(pens: Mapping[str, PenLike], name: str) -> Mapping[str, PenLike]:
    check_type(name, pens, Mapping, "a dict from kinds of line to pens")
    pens_for({"pens": pens})
    return pens


class PenOptions(TypedDict, total=False):
    line_width: LineWidth
    pens: Annotated[
        Mapping[str, PenLike] | None,
        Option(
            "For a kind of line, a Pen or a colour; or None to leave it out.", _as_pens, methods=("exact",)
        ),
    ]


def line_width_of(settings: PenOptions) -> float:
    """The one asked for, or else the default."""
    return float(settings.get("line_width") or max(1.0, _thinnest(settings)))


def _thinnest(settings: Mapping[str, Any]) -> float:
    """The least width of a default pen, which `settings_on` sets for a picture that is printed."""
    return float(settings.get("thinnest", 0))


def pens_for(settings: PenOptions, defaults: Pens | None = None) -> Pens:
    """The pens that the settings ask for, over `defaults`, whose lengths are in line widths."""
    scale, least = line_width_of(settings), _thinnest(settings)
    pens = {
        kind: Pen(pen.color, max(pen.width * scale, least), tuple(dash * scale for dash in pen.dashes))
        for kind, pen in (_DEFAULTS | (defaults or {})).items()
    }
    if "line" not in (defaults or {}):  # In pixels, the scene's own lines have a width of their own.
        pens["line"] = Pen(INK_COLOR, USUAL_LINE_WIDTH * max(1, least))
    given = settings.get("pens") or {}
    for name in given:
        if isinstance(name, str) and name.startswith(PART_PREFIX):
            as_pen(given[name], Pen())
        else:
            check_choice("kind of line", name, ("edges", *_DEFAULTS))
    wishes = (dict.fromkeys(EDGE_KINDS, given["edges"]) if "edges" in given else {}) | dict(given)
    chosen = {kind: as_pen(wishes[kind], pen) if kind in wishes else pen for kind, pen in pens.items()}
    return {kind: pen for kind, pen in chosen.items() if pen is not None}
