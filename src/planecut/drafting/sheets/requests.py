"""What users ask a sheet to show at points of the model."""

from numpy.typing import ArrayLike

from planecut.base.arguments import as_name, check_type
from planecut.base.arrays import as_positive, as_vector
from planecut.errors import InputError, check_choice


class Distance:
    """The distance between two points of the model, on a sheet.

    Args:
        start, end: the points, in the model's coordinates.
        view: by default the first that shows the distance at its true length.
        along: "x", "y" or "z", to measure only along that axis.
        text: in place of the figure, for which `<>` stands, as in "<> H7".
    """

    def __init__(
        self,
        start: ArrayLike,
        end: ArrayLike,
        *,
        view: str | None = None,
        along: str | None = None,
        text: str = "<>",
    ) -> None:
        self.start, self.end = as_vector(start, "a dimension's start"), as_vector(end, "a dimension's end")
        self.view, self.text, self.span = as_name(view, "view"), _as_text(text), self.end - self.start
        if along is not None:
            check_choice("axis", along, tuple("xyz"))
            self.span = self.span * [axis == along for axis in "xyz"]
        if not self.span.any():
            raise InputError(
                f"there is no distance to give from {self.start.tolist()} to {self.end.tolist()}"
            )


class Note:
    """Text of one line or several on a sheet, with an arrow to a point of the model.

    Args:
        point: where the arrow ends, in the model's coordinates.
        text: what the note says.
        view: by default the first in which nothing hides the point.
    """

    def __init__(self, point: ArrayLike, text: str, *, view: str | None = None) -> None:
        self.point, self.text = as_vector(point, "a note's point"), _as_text(text)
        self.view = as_name(view, "view")


class Detail:
    """An enlarged view of what lies within `radius` of a point of the model, on a sheet.

    Args:
        point, radius: the circle that is enlarged, in the model's coordinates.
        view: the one that it is taken from: by default the first.
        zoom: its scale over that of the sheet.
    """

    def __init__(self, point: ArrayLike, radius: float, *, view: str | None = None, zoom: float = 2) -> None:
        self.point, self.view = as_vector(point, "a detail's point"), as_name(view, "view")
        self.radius = as_positive(radius, "a detail's radius")
        self.zoom = as_positive(zoom, "a detail's zoom")


Request = Distance | Note | Detail


def _as_text(text: str) -> str:
    check_type("text", text, str, "text")
    if not text.strip():
        raise InputError("an annotation's text must not be empty")
    return text.strip()
