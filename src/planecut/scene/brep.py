"""What a mesh keeps of the B-rep that it approximates, so that it can be refined for a view."""

from typing import Any, NamedTuple

from planecut.base.arrays import Floats, frozen
from planecut.geometry.precision import stretches_of


class Brep(NamedTuple):
    body: Any
    """A `cad.bodies.BrepBody`, or its bytes. Its surfaces have the numbers of the mesh's `cad_faces`."""
    frame: Floats
    """The 4 x 4 matrix from the body's own space to the world."""
    sag: float
    """How far the facets may stray from it, in the world."""

    def moved(self, affine: Floats) -> "Brep":
        return Brep(self.body, frozen(affine @ self.frame), self.sag * stretches_of(affine)[0])
