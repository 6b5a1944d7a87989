"""The surfaces and edges of one solid or shell, and the points on them that are nearest to given ones."""

import io
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from OCP.BinTools import BinTools
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.gp import gp_Pnt, gp_Vec
from OCP.ShapeAnalysis import ShapeAnalysis_Curve, ShapeAnalysis_Surface
from OCP.TopoDS import TopoDS_Iterator, TopoDS_Shape

from planecut.base.arrays import Floats, Ints, groups_of, normalized
from planecut.scene.cad.subshapes import Shape, as_edge, as_face, box_of, bytes_of, compound_of, subshapes

_PRECISION = 1e-7  # Open CASCADE's own.


class BrepBody:
    """It is pickled as plain bytes, so that whoever loads it needs no OCP.

    Args:
        faces: for each surface, the faces that lie on it.
    """

    def __init__(self, faces: list[list[Shape]]) -> None:
        self._faces = faces

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes_of(compound_of(map(compound_of, self._faces)), with_triangles=False),)

    def onto_surfaces(self, numbers: Ints, points: Floats, reaches: Floats) -> Floats:
        """(n, 2, 3): the foot of each point on its surface, and a normal there, to either side."""
        rows, foot, along, across = np.empty((len(points), 9)), gp_Pnt(), gp_Vec(), gp_Vec()
        for number, own in groups_of(numbers):
            surface = BRep_Tool.Surface_s(as_face(self._faces[number][0]))
            analysis, found = ShapeAnalysis_Surface(surface), []
            place = analysis.ValueOfUV(gp_Pnt(*points[own[0]]), _PRECISION)
            for point, reach in zip(points[own].tolist(), reaches[own].tolist(), strict=True):
                place = analysis.NextValueOfUV(place, gp_Pnt(*point), _PRECISION, reach)
                surface.D1(*place.Coord(), foot, along, across)
                found.append(foot.Coord() + along.Coord() + across.Coord())
            rows[own] = found
        return np.stack([rows[:, :3], normalized(np.cross(rows[:, 3:6], rows[:, 6:]))], axis=1)

    def onto_edges(self, pairs: Ints, points: Floats, reaches: Floats) -> Floats:
        """(n, 1, 3): the foot of each point on the nearest edge within reach between its two surfaces."""
        feet, gaps, foot, analysis = points.copy(), reaches.copy(), gp_Pnt(), ShapeAnalysis_Curve()
        for _, own in groups_of(pairs @ (len(self._faces), 1)):
            first, second = (self._edges[number] for number in pairs[own[0]])
            # Faces that were never sewn have no edge in common.
            for edge in [first[key] for key in first if key in second] or first.values():
                curve, offsets = BRepAdaptor_Curve(edge), points[own] - points[own].clip(*box_of([edge]))
                for row in own[np.linalg.norm(offsets, axis=1) < gaps[own]].tolist():
                    if (gap := analysis.Project(curve, gp_Pnt(*points[row]), 0, foot, 0, False)) < gaps[row]:
                        feet[row], gaps[row] = foot.Coord(), gap
        return feet[:, None]

    @cached_property
    def _edges(self) -> list[dict[int, Shape]]:
        """Those round each surface."""
        found = ((as_edge(edge) for face in own for edge in subshapes(face, "EDGE")) for own in self._faces)
        return [{hash(edge): edge for edge in own if not BRep_Tool.Degenerated_s(edge)} for own in found]


def answers(method: str, questions: list[tuple[Any, ...]]) -> list[Floats]:
    """Each question is a body or its bytes, and the arguments of its method."""
    return [
        getattr(_read(body) if isinstance(body, bytes) else body, method)(*arguments)
        for body, *arguments in questions
    ]


@lru_cache(4096)
def _read(data: bytes) -> BrepBody:
    whole, faces = TopoDS_Shape(), []
    BinTools.Read_s(whole, io.BytesIO(data))
    members = TopoDS_Iterator(whole)
    while members.More():
        faces.append(list(subshapes(members.Value(), "FACE")))
        members.Next()
    return BrepBody(faces)
