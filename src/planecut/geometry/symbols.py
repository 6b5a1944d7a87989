"""The shapes that a dot may have."""

import numpy as np

from planecut.base.arrays import Floats, dots, normalized

SYMBOLS = ("circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open")

_ARM = 0.06  # Half the width of a cross's arms.
_QUARTERS = {
    "square": [0.5 + 0.5j],
    "diamond": [0.5],
    "cross": [0.5 - _ARM * 1j, 0.5 + _ARM * 1j, _ARM + _ARM * 1j],
}


def polygon_of(shape: str) -> tuple[Floats, Floats]:
    """(k, 2) twice: its corners, clockwise on the page and 1 across; and how they move as it grows by 1."""
    quarter = np.array(_QUARTERS["cross"]) * 1j**0.5 if shape == "x" else np.array(_QUARTERS[shape])
    corners = np.outer(1j ** np.arange(4), quarter).reshape(-1, 1).view(np.float64)
    after = normalized(np.roll(corners, -1, axis=0) - corners)[:, ::-1] * (1, -1)
    before = np.roll(after, 1, axis=0)
    return corners, (before + after) / (1 + dots(before, after))[:, None]
