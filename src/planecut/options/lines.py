"""The options that concern lines."""

from collections.abc import Mapping
from functools import partial
from typing import Annotated, Any, Literal, TypedDict

from numpy.typing import ArrayLike

from planecut.base.arrays import as_direction, as_number, as_whole
from planecut.base.lengths import Length, as_extent
from planecut.options.declaration import Option
from planecut.options.pens import PenOptions
from planecut.scene.plane import SectionLike, members_of_section
from planecut.scene.scene import Scene

CREASE = 30.0

_ExactOption = partial(Option, methods=("exact",))

Crease = Annotated[
    float | None,
    Option(
        f"The least angle between faces at which their edge is drawn: {CREASE:g} by default. 0 draws all.",
        partial(as_number, least=0, most=180),
        methods=("exact", "zbuffer"),
        metavar="DEG",
    ),
]
Outline = Annotated[
    bool, Option("Draw edges over a shaded or unlit picture.", default=False, methods=("exact", "zbuffer"))
]


def _as_section(section: SectionLike, _name: str) -> SectionLike | None:
    members = members_of_section(section)
    return members[0] if len(members) == 1 else members or None


def with_section_of(scene: Scene, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the scene's own section if they give none."""
    return {**options, "section": scene.section if options.get("section") is None else options["section"]}


class SectionOptions(TypedDict, total=False):
    section: Annotated[
        SectionLike | None,
        Option(
            "Cut the scene at a plane, such as x, y=12.5 or 'X Y Z NX NY NZ'. Several take away a corner.",
            _as_section,
        ),
    ]
    slices: Annotated[
        int | None,
        _ExactOption(
            "Draw so many evenly spaced contours.", partial(as_whole, least=0, most=100_000), metavar="N"
        ),
    ]
    slice_axis: Annotated[
        ArrayLike | None,
        _ExactOption("The direction that slices are stacked in: by default up.", as_direction),
    ]


class LineOptions(SectionOptions, PenOptions, total=False):
    crease: Crease
    outline: Outline
    hidden: Annotated[bool | None, _ExactOption("Draw hidden edges. By default the style decides.")]
    hatch_spacing: Annotated[
        Length | None,
        Option("The distance between the lines of hatching.", as_extent, metavar="LENGTH"),
    ]
    caps: Annotated[
        Literal["hatched", "solid"] | None,
        Option("How a section's cut is filled: by default hatched, or solid in the colour of its rim."),
    ]
    layers: Annotated[
        Literal["kind", "part"] | None,
        _ExactOption("What a layer holds: by default one kind of line, or a part if it is filled."),
    ]
