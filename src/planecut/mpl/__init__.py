"""Matplotlib's 3D axes in true depth order: call `enable()`, or ask for `projection="planecut"`.

A frame goes through these modules in turn:

    axes, order               which artists take part, and where the others go
    internals, arrows, shapes read them into flat arrays
    view                      the axes' projection, as a camera
    surfaces, patches         faces to triangles (polygons, twists, warps, clipping), and what shows of them
    edges, curves, markers    the rest, cut by the surfaces (segments)
    strokes                   its visible stretches
    frame                     all as steps, drawn through fills (seams, transparency), ink and brush

`show` brings planecut's own work in: a picture (panel, painting) or a scene (scenes, outlines, bands).
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any, Self, TypeVar

from planecut.errors import InputError, import_extra

if not TYPE_CHECKING:
    import_extra("matplotlib", extra="mpl", purpose="planecut.mpl")

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.projections import register_projection
from mpl_toolkits.mplot3d import Axes3D
from numpy.typing import ArrayLike

from planecut.mpl.axes import DepthAxes, adopt
from planecut.mpl.order import ON_TOP

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.mpl.shown import Shown
    from planecut.picture import Picture
    from planecut.scene.scene import SceneLike

__all__ = ["DepthAxes", "convert", "disable", "enable", "is_enabled", "on_top", "show", "smooth"]

Target = TypeVar("Target")

register_projection(DepthAxes)
_stock_init = Axes3D.__init__


# Wrapping the constructor also reaches `Axes3D(fig)` and subclasses, which the projection registry does not.
@wraps(_stock_init)
def _adopting_init(self: Axes3D, *args: Any, **kwargs: Any) -> None:
    _stock_init(self, *args, **kwargs)
    adopt(self)


class _Switch:
    """Acts at once. As a context manager, it puts back on exit what it found."""

    def __init__(self, on: bool) -> None:
        self._before = Axes3D.__init__
        Axes3D.__init__ = _adopting_init if on else _stock_init

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        Axes3D.__init__ = self._before

    def __repr__(self) -> str:
        return f"<planecut.mpl is {'enabled' if is_enabled() else 'disabled'}>"


def enable() -> _Switch:
    """Every 3D axes made from now on draws in true depth order. Also a context manager.

    That includes `Axes3D(fig)` and subclasses. An axes keeps its kind for life, also when it is pickled.
    """
    return _Switch(True)


def disable() -> _Switch:
    """3D axes made from now on are Matplotlib's own; existing ones stay. Also a context manager."""
    return _Switch(False)


def is_enabled() -> bool:
    """Whether 3D axes made from now on draw in true depth order."""
    return Axes3D.__init__ is _adopting_init


def convert(target: Target) -> Target:
    """Make existing 3D axes draw in true depth order. Returns its argument.

    Matplotlib overwrites the zorders of collections and patches when it draws. So in a figure that has been
    drawn they get their default zorders: set yours again afterwards.

    Args:
        target: a 3D axes, or a figure for all of its 3D axes.
    """
    if not isinstance(target, FigureBase | Axes3D):
        raise InputError(f"convert needs a figure or a 3D axes, not {type(target).__name__}")
    for axes in target.findobj(Axes3D):
        adopt(axes)
    return target


def on_top(artist: Target, on: bool = True) -> Target:
    """Draw an artist whole, over the rest of its 3D axes and under the text. Returns its argument.

    Args:
        artist: also several, as `plot`, `stem`, `errorbar` and `voxels` return them.
        on: False puts it back in the depth order.
    """
    for each in list(_artists_in(artist)):
        setattr(each, ON_TOP, bool(on))
        each.stale = True
    return artist


def show(
    picture: "Picture | Drawing | SceneLike",
    ax: Axes | None = None,
    *,
    extent: ArrayLike | None = None,
    **options: Any,
) -> "Shown":
    """Put a picture into an axes, as vectors. The result feeds `colorbar`, and has `annotate` and `project`.

    A picture's lines and text are sized for the axes as it is at the call, and keep that size on paper. A
    drawing's grow and shrink with it. The picture leaves out its own colour bar, unless it has
    `colorbar=True`. Smooth colour is written as cells of one colour, whose silhouette a viewer may draw
    fuller at low resolution. EPS gets a translucent picture flattened on white. Text in several fonts, or in
    a script such as Arabic, becomes outlines.

    A 3D axes takes the picture's scene instead: it turns with the axes, among the other artists. Its light is
    fixed to the data, as Matplotlib's is, and a textured face has its mean colour. Only edges of meshes are
    dashed where hidden, and only the scene's own faces dash them or hide its arrows. Outlines and annotations
    need linear scales.

    Args:
        picture: also a drawing, or a scene.
        ax: by default the current one.
        extent: left, right, bottom and top in the data of a 2D axes. By default the picture fills the axes,
            whose data are then its pixels.
        options: for `planecut.render`, with a scene. In a 3D axes they are `style`, `outline`, `hidden`,
            `crease`, `pens`, `line_width`, `shading` and `section`.
    """
    from planecut.drawing import Drawing
    from planecut.mpl.panel import ShownPicture
    from planecut.picture import PagePicture, Picture, render

    if not isinstance(picture, Picture | Drawing):
        picture = render(picture, **options)
    elif options:
        raise InputError(
            f"this picture is already made: give {', '.join(options)} to render, or show the scene"
        )
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    if not isinstance(ax, Axes):
        raise InputError(f"show needs one Matplotlib axes, not {type(ax).__name__}")
    if not isinstance(ax, Axes3D):
        return ShownPicture(picture, ax, extent)
    if isinstance(picture, Drawing) or extent is not None:
        raise InputError("a drawing or an extent needs a 2D axes, such as ax.inset_axes([0, 0, 1, 1])")
    if isinstance(picture, PagePicture):
        raise InputError("a whole figure needs a 2D axes: a 3D axes can show just its picture's scene")
    from planecut.mpl.scenes import ShownScene

    return ShownScene(picture, ax)


def smooth(surface: Target) -> Target:
    """Blend the colours of a surface's faces, from a colour map or from light. Returns its argument.

    It cuts the faces into narrow bands, so call it once the colour map and its limits are set. Its axes then
    draws in true depth order.

    Args:
        surface: from `plot_surface` or `plot_trisurf`, or any other `Poly3DCollection`.
    """
    from planecut.mpl.bands import smooth_surface

    smooth_surface(surface)
    return surface


def _artists_in(thing: object) -> Iterator[Artist]:
    if isinstance(thing, Artist) and not isinstance(thing, FigureBase | Axes3D):
        yield thing
    elif isinstance(thing, Iterable) and not isinstance(thing, str):
        for part in thing.values() if isinstance(thing, Mapping) else thing:
            if part is not None:  # Containers have this for the parts that they lack.
                yield from _artists_in(part)
    else:
        raise InputError(f"on_top needs artists of a 3D axes, not {type(thing).__name__}")
