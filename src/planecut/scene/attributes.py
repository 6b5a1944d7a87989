"""Named arrays on geometry, and the one way that they follow a selection, a cut or a transform.

A class lists its attributes in `ATTRIBUTES`. Whatever changes the geometry says only where each new row
comes from, and so carries attributes that it has never heard of.
"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Floats, frozen, normalized
from planecut.geometry.planar import Barycentric, Blend

Domain = Literal["vertex", "corner", "element"]
"""What an attribute has a row for. An element is a face, a polyline or a dot."""

Selection = NDArray[Any] | slice | Blend | Barycentric
"""Where new rows come from: an index into the old ones, or a blend of two or three."""

_Blend = TypeVar("_Blend", Blend, Barycentric, Blend | Barycentric)


class Attribute(NamedTuple):
    """Elements are never blended, so their attributes may be whole numbers."""

    domain: Domain
    is_normal: bool = False
    """Whether it keeps unit length, and stays square to the surface under a transform."""

    def resampled(self, values: Any, rows: Selection) -> Any:
        """Of an array, or of each in a dict of them."""
        if isinstance(values, dict):
            return {name: self.resampled(each, rows) for name, each in values.items()}
        if not isinstance(rows, Blend | Barycentric):
            return frozen(values[rows])
        blended = rows.of(values)
        return frozen(normalized(blended) if self.is_normal else blended)


Attributes = Mapping[str, Attribute]


def through(indices: NDArray[Any], blend: _Blend) -> _Blend:
    """A blend of items as one of what they index, such as corners and their vertices."""
    if isinstance(blend, Barycentric):
        return blend._replace(corners=indices[blend.corners])
    return blend._replace(firsts=indices[blend.firsts], seconds=indices[blend.seconds])


def transformed_normals(normals: NDArray[np.floating[Any]], affine: Floats) -> Floats:
    linear = affine[:3, :3] / (np.abs(affine[:3, :3]).max() or 1)
    # Cofactors are the inverse transpose up to scale, and exist for a flattening matrix too.
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    return frozen(normalized(normals @ (-cofactors if np.linalg.det(linear) < 0 else cofactors).T))
