"""What instances add up to, counted before any of them is copied."""

from collections.abc import Sequence
from typing import NamedTuple

from planecut import limits
from planecut.readers.parts import check_objects
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry


class Counts(NamedTuple):
    objects: int = 0
    faces: int = 0
    vertices: int = 0

    @classmethod
    def of(cls, geometry: Sequence[Geometry]) -> "Counts":
        faces = sum(item.face_count for item in geometry if isinstance(item, Mesh))
        return cls(len(geometry), faces, sum(len(item.vertices) for item in geometry))

    def instanced(self) -> "Counts":
        """An instance of nothing still takes time, and counts as an object."""
        return self._replace(objects=max(self.objects, 1))

    def plus(self, *others: "Counts") -> "Counts":
        """The sum, if it is within the limits."""
        total = Counts(*map(sum, zip(self, *others, strict=True)))
        total.check()
        return total

    def check(self) -> None:
        limits.check_faces(self.faces)
        limits.check_faces(self.vertices, "vertices")
        check_objects(self.objects)
