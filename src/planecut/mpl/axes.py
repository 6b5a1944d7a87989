"""The 3D axes that draws one composed frame in place of its stock artists.

The artists stay where they are, projected and visible, for legends, colorbars and picking. They are only left
out of the list of children that `Axes.draw` asks for.
"""

import time
import warnings
from functools import cache
from typing import Any

from matplotlib.artist import Artist
from mpl_toolkits.mplot3d import Axes3D

from planecut.errors import LimitError
from planecut.mpl import internals, order
from planecut.mpl.surfaces import FaceCache
from planecut.mpl.transparency import check_groups

FLUID_SECONDS = 0.06
"""A scene whose depth order takes longer than this to find is drawn in stock order during a drag."""


class _AxesState:
    """What an axes keeps between draws. None of it is pickled."""

    def __init__(self) -> None:
        self.memory = FaceCache()
        self.seconds = 0.0
        self.awaited_release: int | None = None
        self.has_warned = False
        # From the start of a draw until its frame is composed: the user's zorders, and what it began with.
        self.zorders: dict[Artist, float] | None = None
        self.old_matrix: object = None
        self.renderer: Any = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return _AxesState, ()


class DepthAxes(Axes3D):  # type: ignore[misc]
    """An `Axes3D` whose artists hide one another exactly. Ask for it with `projection="planecut"`.

    Its `name` is "3d". Artists keep their colour maps, shading, alpha, edges, hatches, dashes, markers, path
    effects, URLs and `rasterized`. Picking also finds what is hidden.

    - Edges are seen where their face is, and none is added along a cut. Dashes keep their step.
    - A marker lies under any translucent face before its centre. Where lines and markers touch in space, a
      marker is over a line, and lines go by zorder. In a face's plane, only a higher zorder covers a marker.
    - What lies on a curved surface is allowed the gap between the mesh and the smooth surface through its
      corners, and at most 1% of the axes' width. A path of nine or more points also stays visible where it
      cuts through a hump between two visible points.
    - A `FancyArrowPatch` subclass that projects its two ends with `axes.M` is cut where its shaft goes behind
      a face. Steps and bent arrows keep their shape on the page, at the depth of the points that they join.
    - A strided surface keeps only the outline of each patch, and a patch fills just that outline on the page.
    - Opaque faces on both sides of an artist that draws itself still hide things exactly. Lines, markers and
      translucent faces that Matplotlib draws before it are painted under those that it draws after it.
    - While blitting, animated artists are drawn over the rest. A saved animation orders them with it.
    - In SVG, an artist's `gid` names its group. If other things are painted between its parts, the later
      groups are `gid-2`, `gid-3` and so on.
    - In SVG, PDF, PGF and Cairo, neighbouring translucent faces share a transparency group, which closes
      their seams.
    """

    name = "planecut"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self._planecut = _AxesState()
        self.name = Axes3D.name  # Other libraries know a 3D axes by this.
        super().__init__(*args, **kwargs)

    def draw(self, renderer: Any) -> None:
        state = self._planecut
        # Axes3D.draw overwrites zorders with its own depth order.
        zorders = {artist: artist.zorder for artist in super().get_children()}
        state.zorders, state.old_matrix, state.renderer = zorders, self.M, renderer
        try:
            with internals.safe_projection(zorders):
                super().draw(renderer)
        finally:
            state.zorders = state.renderer = None
            for artist, zorder in zorders.items():
                artist.zorder = zorder

    internals.keep_rasterization(draw)

    def get_children(self) -> list[Artist]:
        children: list[Artist] = super().get_children()
        state = self._planecut
        if state.zorders is None or self.M is state.old_matrix:
            return children
        zorders, state.zorders = state.zorders, None
        try:
            if not (internals.only_measures(state.renderer) or self._must_hurry()):
                children = self._composed(children, zorders)
        except Exception as error:  # Matplotlib is halfway through the file, and can still draw this plot.
            self._warn_once(error)
        return order.lifted(children, zorders)

    def _composed(self, children: list[Artist], zorders: dict[Artist, float]) -> list[Artist]:
        state, start = self._planecut, time.perf_counter()
        internals.check_drawing(state.renderer)
        check_groups(state.renderer)
        remembered = state.memory.surfaces
        try:
            return order.composed(self, children, zorders, state.memory)
        finally:
            seconds = time.perf_counter() - start
            # A frame that reused its surfaces says little about the cost of a new view.
            state.seconds = max(seconds, state.seconds) if state.memory.surfaces is remembered else seconds

    def _warn_once(self, error: Exception) -> None:
        if self._planecut.has_warned:
            return
        self._planecut.has_warned = True
        cause = str(error) if isinstance(error, LimitError) else f"{type(error).__name__}: {error}"
        warnings.warn(f"planecut draws this 3D plot in Matplotlib's own order: {cause}", stacklevel=2)

    def _must_hurry(self) -> bool:
        """Whether to draw in stock order now, and in the true one when the mouse button is released."""
        state, canvas = self._planecut, self.figure.canvas
        if state.seconds <= FLUID_SECONDS or canvas.is_saving():
            return False
        # All axes of a figure are redrawn, whichever one is dragged.
        if not any(internals.is_dragged(axes) for axes in canvas.figure.axes):
            return False

        def redraw(_: object) -> None:
            canvas.mpl_disconnect(state.awaited_release)
            state.awaited_release = None
            canvas.draw_idle()

        if state.awaited_release is None:
            state.awaited_release = canvas.mpl_connect("button_release_event", redraw)
        return True


def adopt(axes: Axes3D) -> None:
    """Turn an existing 3D axes, of any subclass, into a `DepthAxes`."""
    if isinstance(axes, DepthAxes):
        return
    internals.forget_computed_zorders(axes)
    axes._planecut, axes.name = _AxesState(), axes.name
    base: type = type(axes)
    axes.__class__ = DepthAxes if base is Axes3D else _mixed_class(base)
    axes.stale = True


@cache
def _mixed_class(base: type) -> type[DepthAxes]:
    """A subclass of both. Pickle cannot find it by name, so its instances say how to make it again."""

    def reduce(self: DepthAxes) -> tuple[Any, ...]:
        return _blank_axes, (base,), self.__getstate__()

    return type(f"Depth{base.__name__}", (DepthAxes, base), {"__reduce__": reduce})


def _blank_axes(base: type) -> DepthAxes:
    return object.__new__(_mixed_class(base))
