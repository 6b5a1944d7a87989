"""PyVista plotters, and VTK's renderers and render windows.

All is read from VTK's own objects, and nothing is rendered or changed:

    window, renderer_view      the renderers, each with its camera and lights
    props                      which kind of thing each prop is
    actors, glyphs, images     data sets (arrays), their colours and materials, as primitives of a scene
    axes, rulers, scalar_bars, legends, text, labels, flat      what stands on the page
"""

from typing import Any

import numpy as np

from planecut.base.files import warn
from planecut.closed_plotters import Contents, contents_of
from planecut.errors import InputError
from planecut.figure.page import Page
from planecut.importers.vtk.window import RenderWindow

_USUAL_SIZE = 300, 300


def page_of(figure: Any, size: tuple[int, int] | None) -> Page:
    plotter, is_alone, fractions = None, False, np.ones(2)
    if not hasattr(figure, "IsA"):
        plotter, contents = figure, contents_of(figure)
    elif figure.IsA("vtkRenderWindow"):
        contents = Contents(figure, figure.GetRenderers())
    else:
        contents, is_alone = Contents(figure.GetRenderWindow(), [figure]), True
        fractions = np.subtract(figure.GetViewport()[2:], figure.GetViewport()[:2])
        plotter = getattr(figure, "parent", None)  # Of one of PyVista's subplots.
    if contents is None:
        raise InputError(
            "this plotter was closed, which emptied it:"
            " import planecut before you call show(), or call show(auto_close=False)"
        )
    width, height = (
        np.rint(fractions * (contents.size if all(contents.size) else _USUAL_SIZE)).astype(int).tolist()
    )
    window = RenderWindow(contents, size or (width, height), plotter, is_alone)
    page, things = window.page(), window.omissions.things
    if not page.viewports:
        raise InputError("this window has no renderer that draws anything")
    if things and not window.has_model:
        raise InputError(
            f"cannot draw {' or '.join(things)} as vectors, and the figure has no surface besides"
        )
    for message in [f"{thing} has no vector form, and is left out" for thing in things] + [
        *window.omissions.changes
    ]:
        warn(message)
    return page
