"""Keeps what a PyVista plotter showed, so that `render` can draw it after `show()`.

`show()` ends by closing the plotter, which takes every actor and light out of its renderers. So `close` is
wrapped, as soon as PyVista has loaded it, to note them first. They live as long as the closed plotter does.
This module runs on every import of planecut, and loads neither PyVista nor NumPy.
"""

from __future__ import annotations

import sys
from functools import wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

MODULE = "pyvista.plotting.plotter"
_KEPT = "_planecut_contents"


class Contents:
    """What a render window holds now.

    Attributes:
        renderers: each with its visible props, lights, render passes and viewport.
        followers: the renderers of orientation markers, each with the one whose camera it turns with.
    """

    def __init__(self, window: Any, renderers: Any, plotter: Any = None) -> None:
        self.size: tuple[int, int] = (0, 0) if window is None else window.GetSize()
        self.dpi: int = 72 if window is None else window.GetDPI()
        self.is_stereo = window is not None and bool(window.GetStereoRender())
        self.renderers = [
            (
                r,
                [p for p in r.GetViewProps() if p.GetVisibility()],
                list(r.GetLights()),
                _passes(r.GetPass()),
                r.GetViewport(),
            )
            for r in renderers
        ]
        self.followers = {
            widget.GetRenderer(): renderer
            for renderer in (() if plotter is None else plotter.renderers)
            if (widget := getattr(renderer, "axes_widget", None)) is not None
        }


def contents_of(plotter: Any) -> Contents | None:
    """None if it was closed before this module was imported."""
    window = getattr(plotter, "ren_win", None)
    if window is None or _KEPT in vars(plotter):
        kept: Contents | None = vars(plotter).get(_KEPT)
        return kept
    return Contents(window, window.GetRenderers(), plotter)


def watch() -> None:
    if MODULE in sys.modules:
        _wrap_closing(sys.modules[MODULE])
    else:
        sys.meta_path.insert(0, _Watcher())


class _Watcher:
    """Finds no module of its own. It only learns when the plotter's has been run."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != MODULE:
            return None
        from importlib.util import find_spec

        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        spec: Any = find_spec(name)
        if spec is not None:
            run = spec.loader.exec_module

            def exec_module(module: Any) -> None:
                run(module)
                if module.__name__ == MODULE:  # In a frozen program, all modules share a loader.
                    _wrap_closing(module)

            spec.loader.exec_module = exec_module
        return spec  # type: ignore[no-any-return]


def _wrap_closing(module: Any) -> None:
    plotter = getattr(module, "BasePlotter", None)
    for name in "close", "_clear_ren_win":  # The window's own button leads to the second first.
        if hasattr(plotter, name):
            setattr(plotter, name, _after_noting(getattr(plotter, name)))


def _after_noting(close: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(close)
    def noting(plotter: Any, *arguments: Any, **keywords: Any) -> Any:
        if (contents := contents_of(plotter)) is not None:
            vars(plotter)[_KEPT] = contents
        return close(plotter, *arguments, **keywords)

    return noting


def _passes(first: Any) -> list[str]:
    """The class names of a render pass, and of all those that it calls."""
    if first is None:
        return []
    inner = [first.GetDelegatePass()] if hasattr(first, "GetDelegatePass") else []
    inner += first.GetPasses() or () if hasattr(first, "GetPasses") else ()
    return [first.GetClassName(), *(name for each in inner for name in _passes(each))]
