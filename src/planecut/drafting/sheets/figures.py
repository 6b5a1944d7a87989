"""How a sheet writes lengths."""

import math
from typing import NamedTuple

import numpy as np

from planecut.scene.scene import Scene

_FINEST = 1e-3  # Millimetres.
# Digits of the model's size. A seventh is what float32 added to a plain mesh.
_FEWEST, _MOST_OF_MESH, _MOST_OF_BREP = 5, 6, 7


class Figures(NamedTuple):
    """All lengths on a sheet are rounded to one number of decimals."""

    factor: float
    """The model's unit, in that of the figures."""
    decimals: int

    @classmethod
    def of(cls, scene: Scene, millimetres: float, factor: float) -> "Figures":
        """To a micrometre, as far as the model's digits go; and finer for a very small one.

        Args:
            millimetres: in the model's unit.
        """
        whole = math.floor(math.log10(factor * np.ptp(scene.bounds, axis=0).max())) + 1
        most = _MOST_OF_BREP if any(mesh.brep for mesh in scene.meshes) else _MOST_OF_MESH
        wanted = math.ceil(-math.log10(_FINEST / millimetres * factor) - 1e-9)
        return cls(factor, max(min(wanted, most - whole), _FEWEST - whole, 0))

    def __call__(self, length: float) -> str:
        """Of a length in the model's unit."""
        return np.format_float_positional(round(self.factor * length, self.decimals) + 0.0, trim="-")
