"""The examples in the docstrings of the installed PyVista that plot without a download or a chart."""

import contextlib
import doctest
import importlib
import io
import os
import pkgutil
import random
import re
import tempfile
import warnings
from functools import cache
from unittest import mock

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingOpenGL2 import vtkDualDepthPeelingPass

WINDOW = tuple(map(int, os.environ.get("PLANECUT_WINDOW", "400x300").split("x")))

_PEELS = 32
_PLOTS = re.compile(r"\bplot\w*\(|\.show\(")
# These fetch files, draw charts, or start a server or another program.
_SKIPPED = re.compile(
    r"download|get_example|planets|prop\.plot|plot_logo|plot_wave|http|Chart|trame|jupyter|export_(html|vtksz)|subprocess"
)
_TO_TEXT = re.compile(
    r"Get(\w*TextProperty|\w*CaptionActor2D|Legend\w+Property|Mapper|(Left|Right|Top|Bottom)Axis)"
)
_TEXTS = "vtkCornerAnnotation", "vtkTextActor", "vtkAxisActor"
_MODULES_SKIPPED = re.compile(r"\.(ext|trame|jupyter|_cli|__main__|conftest|downloads|planets|charts)\b")


@cache
def examples():
    """By the name of what they document: a list of statements."""
    found = {}
    for module in pkgutil.walk_packages(pv.__path__, "pyvista.", onerror=lambda _: None):
        if _MODULES_SKIPPED.search(module.name):
            continue
        with contextlib.suppress(ImportError), warnings.catch_warnings(action="ignore"):
            for test in doctest.DocTestFinder().find(importlib.import_module(module.name)):
                lines = tuple(each.source for each in test.examples if not each.options.get(doctest.SKIP))
                if _PLOTS.search(source := "".join(lines)) and not _SKIPPED.search(source):
                    found.setdefault(lines, test.name)
    return dict(sorted((name, lines) for lines, name in found.items()))


def sample(count):
    return sorted(random.Random(0).sample(list(examples()), min(count, len(examples()))))


def run(name, on_show):
    """Calls `on_show(plotter)` in place of each `show`. Random numbers are the same in every run."""

    def show(plotter, *_, cpos=None, auto_close=True, **__):
        plotter.camera_position = cpos
        on_show(plotter)
        if auto_close is False:
            plotter._on_first_render_request()
        else:
            plotter.close()

    pv.set_plot_theme("document")
    pv.OFF_SCREEN, pv.global_theme.window_size = True, list(WINDOW)
    np.random.seed(0)  # noqa: NPY002
    statements, generator, names = examples()[name], np.random.default_rng, {}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        contextlib.redirect_stdout(io.StringIO()),
        warnings.catch_warnings(action="ignore"),
        mock.patch.object(pv.Plotter, "show", show),
        mock.patch("numpy.random.default_rng", lambda seed=0: generator(seed)),
        mock.patch("pooch.Pooch.fetch", side_effect=ConnectionError("it needs a download")),
    ):
        try:
            for statement in statements:
                exec(statement, names)
        finally:
            pv.close_all()


def screenshots(plotter):
    """(height, width, 3) twice: as it is, and with its text made clear."""
    for renderer in plotter.renderers:
        _peel(renderer)
    whole = plotter.screenshot(return_img=True, transparent_background=False)
    props = [prop for renderer in plotter.render_window.GetRenderers() for prop in renderer.GetViewProps()]
    styles = {style: style.GetOpacity() for prop in props for style in _text_styles(prop)}
    parts = [part for prop in props for part in (prop.GetParts() if prop.IsA("vtkPropAssembly") else [prop])]
    notes = [part for part in parts if any(map(part.IsA, _TEXTS)) and part.GetVisibility()]
    if not styles and not notes:
        return whole, whole
    for style in styles:
        style.SetOpacity(0)
    for prop in props:
        prop.Modified()
    for note in notes:  # These ignore their opacity.
        note.VisibilityOff()
    plotter.render()
    bare = plotter.screenshot(return_img=True, transparent_background=False)
    for style, opacity in styles.items():
        style.SetOpacity(opacity)
    for note in notes:
        note.VisibilityOn()
    return whole, bare


def _peel(renderer):
    """Blend translucent faces in their true order. With multisampling, that can give a blank picture."""
    if renderer.GetPass() is None and renderer.GetRenderWindow().GetMultiSamples():
        return
    if not any(prop.HasTranslucentPolygonalGeometry() for prop in renderer.GetViewProps()):
        return
    renderer.SetUseDepthPeeling(True)
    renderer.SetMaximumNumberOfPeels(_PEELS)
    renderer.SetOcclusionRatio(0)
    if renderer.GetPass() is not None:  # Passes, such as supersampling, ignore that switch.
        steps = renderer._render_passes._pass_collection.GetItemAsObject(0)
        if not steps.GetTranslucentPass().IsA("vtkDualDepthPeelingPass"):
            peeling = vtkDualDepthPeelingPass()
            peeling.SetMaximumNumberOfPeels(_PEELS)
            peeling.SetOcclusionRatio(0)
            peeling.SetTranslucentPass(steps.GetTranslucentPass())
            steps.SetTranslucentPass(peeling)


def _text_styles(item, depth=3):
    if item is None or not hasattr(item, "IsA") or depth < 0:
        return
    if item.IsA("vtkTextProperty"):
        yield item
        return
    if item.IsA("vtkCubeAxesActor"):
        yield from (
            get(axis) for get in (item.GetTitleTextProperty, item.GetLabelTextProperty) for axis in range(3)
        )
        return
    if item.IsA("vtkLabelPlacementMapper"):
        yield item.GetInputAlgorithm().GetTextProperty()
    if item.IsA("vtkPropAssembly"):
        for part in item.GetParts():
            yield from _text_styles(part, depth)
    for name in filter(_TO_TEXT.fullmatch, dir(item)):
        with contextlib.suppress(TypeError):
            yield from _text_styles(getattr(item, name)(), depth - 1)
