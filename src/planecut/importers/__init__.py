"""Whole figures of other libraries, translated into pages of planecut's own scenes.

Whoever holds such a figure has imported its library, so none is imported to recognise it.
"""

from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

from planecut.base.arguments import is_a

if TYPE_CHECKING:
    from planecut.figure.page import Page

_VTK_FIGURES = (
    ("pyvista.plotting.plotter", "BasePlotter"),
    ("vtkmodules.vtkRenderingCore", "vtkRenderer"),
    ("vtkmodules.vtkRenderingCore", "vtkRenderWindow"),
)


def importer_of(figure: object) -> str | None:
    """The name of the module here that translates it, or None if it is no whole figure."""
    if any(is_a(figure, *kind) for kind in _VTK_FIGURES):
        return "vtk"
    is_saved = isinstance(figure, Mapping) and isinstance(figure.get("data"), list | tuple)
    return "plotly" if is_saved or is_a(figure, "plotly.basedatatypes", "BaseFigure") else None


def page_of(figure: object, size: tuple[int, int] | None) -> "Page":
    """The figure as its library lays it out in so many pixels: by default its own."""
    page: Page = import_module(f"{__name__}.{importer_of(figure)}").page_of(figure, size)
    return page
