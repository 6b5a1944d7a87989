"""What `show` gives in every kind of axes: something to make a colour bar from, and to annotate."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import BoundaryNorm, ListedColormap, LogNorm, Normalize
from matplotlib.text import Annotation
from matplotlib.transforms import Affine2D
from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_vector
from planecut.errors import InputError
from planecut.scene.color_scale import ColorScale


class Shown(ScalarMappable):
    """What `show` returns: a mappable for `figure.colorbar`, with the colours of a scene's first field.

    Colours belong to the scene, so `set_clim` is refused: show `scene.colored_by(clim=...)` instead.

    Attributes:
        mappables: one for each of the scene's colour scales.
    """

    axes: Any
    mappables: Sequence[ScalarMappable] | None = None

    def __init__(self, scales: Sequence[ColorScale]) -> None:
        mappables = [_mappable_of(scale) for scale in scales]
        ScalarMappable.__init__(self, *((mappables[0].norm, mappables[0].cmap) if mappables else ()))
        self.set_array(np.empty(0))  # Without an array, a colour bar would not call `autoscale_None`.
        self.mappables = mappables

    def autoscale_None(self) -> None:
        if self.mappables is not None and not self.mappables:
            raise InputError("a colour bar needs a scalar field: give an object scalars, or use colored_by")

    def set_clim(self, *limits: Any, **named: Any) -> None:
        raise _fixed("clim")

    def set_cmap(self, cmap: Any) -> None:
        if self.mappables is not None:
            raise _fixed("cmap")
        super().set_cmap(cmap)

    def project(self, points: ArrayLike) -> Floats:
        """(..., 3) points in space as (..., 2) coordinates for `axes.transData`."""
        raise NotImplementedError

    def annotate(
        self, text: str, point: ArrayLike, offset: tuple[float, float] = (20, 20), **options: Any
    ) -> Annotation:
        """Text with a leader to a point in space.

        Args:
            text: what it says.
            point: x, y and z.
            offset: right and up from there to the text, in points.
            options: for `Axes.annotate`.
        """
        place = as_vector(point, "the point to annotate")
        self.project(place)
        x, y = as_vector(offset, "offset", 2).tolist()
        usual = {
            "xytext": (x, y),
            "textcoords": "offset points",
            "horizontalalignment": ("right", "center", "left")[int(np.sign(x)) + 1],
            "verticalalignment": ("top", "center", "bottom")[int(np.sign(y)) + 1],
            "arrowprops": {"arrowstyle": "-", "linewidth": 0.6, "shrinkB": 0},
        }
        for short, name in ("ha", "horizontalalignment"), ("va", "verticalalignment"):
            if short in options:
                del usual[name]
        note: Annotation = self.axes.annotate(
            text, (0, 0), xycoords=partial(self._origin_at, place), **usual | options
        )
        return note

    def _origin_at(self, point: Floats, _renderer: object) -> Affine2D:
        return Affine2D().translate(*self.axes.transData.transform(self.project(point)))


def _fixed(name: str) -> InputError:
    return InputError(f"the picture is already coloured: show scene.colored_by({name}=...) instead")


def _mappable_of(scale: ColorScale) -> ScalarMappable:
    bounds, ends = scale.boundaries, scale.steps.colors[[0, -1]].tolist()
    colors = ListedColormap(scale.colors).with_extremes(
        under=ends[0], over=ends[1], bad=scale.missing_color.tolist()
    )
    if not scale.is_continuous:
        return ScalarMappable(BoundaryNorm(bounds, len(scale.colors)), colors)
    return ScalarMappable((LogNorm if scale.log_scale else Normalize)(bounds[0], bounds[-1]), colors)
