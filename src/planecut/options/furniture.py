"""The options for what stands round the model on the page."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, TypedDict

from planecut.base.arguments import as_flag, as_list, check_type
from planecut.base.arrays import as_positive
from planecut.base.colors import Color, as_color
from planecut.base.lengths import Length
from planecut.base.pens import as_width
from planecut.errors import InputError
from planecut.options.declaration import Option

FURNITURE = ("legend", "axes", "triad", "scale_bar", "crop")
"""The options that change the page only when they are given."""


def _as_title(value: Any, name: str) -> bool | str:
    return value if isinstance(value, str) else as_flag(value, name)


def _as_legend(value: Any, name: str) -> bool | dict[str, Color]:
    if not isinstance(value, Mapping):
        return as_flag(value, name)
    for text, color in value.items():
        check_type("a legend's entry", text, str, "text")
        as_color(color)
    return dict(value)


def _as_axis_labels(value: Any, name: str) -> tuple[str, ...]:
    labels = value.split(",") if isinstance(value, str) else as_list(value, name, "three texts")
    if len(labels) != 3 or not all(isinstance(label, str) for label in labels):
        raise InputError(f"{name} must be three texts, for x, y and z, not {value!r}")
    return tuple(label.strip() for label in labels)


class FurnitureOptions(TypedDict, total=False):
    colorbar: Annotated[
        bool | str | None,
        Option("A bar for each colour scale: on by default. In Python, also its title.", _as_title),
    ]
    legend: Annotated[
        bool | Mapping[str, Color],
        Option(
            "List the named parts with their colours. In Python, also a dict from texts to colours.",
            _as_legend,
            False,
        ),
    ]
    axes: Annotated[bool, Option("Axes with ticks along the scene's bounds.", default=False)]
    triad: Annotated[bool, Option("Three small arrows that show the axes' directions.", default=False)]
    axis_labels: Annotated[
        str | Sequence[str] | None, Option("The titles of axes and triad.", _as_axis_labels, metavar="X,Y,Z")
    ]
    scale_bar: Annotated[bool, Option("A bar that shows a length.", default=False)]
    scale_bar_length: Annotated[
        float | None,
        Option(
            "Of the scale bar, in the model's units. By default a round one.", as_positive, metavar="LENGTH"
        ),
    ]
    font_size: Annotated[
        Length | None,
        Option(
            "Of all text: pixels, or such as 8pt. By default a fiftieth of the picture, and at least 11.",
            as_width,
            metavar="SIZE",
        ),
    ]
    crop: Annotated[bool, Option("Trim the page to what is drawn.", default=False)]
