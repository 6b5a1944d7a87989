"""The members of Open CASCADE's shapes, and where they are."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from OCP import TopAbs
from OCP.BinTools import BinTools, BinTools_FormatVersion_VERSION_4
from OCP.Bnd import Bnd_Box
from OCP.BRep import BRep_Builder
from OCP.BRepBndLib import BRepBndLib
from OCP.TopExp import TopExp_Explorer
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS, TopoDS_Compound

from planecut.base.arrays import Floats

Shape = Any
"""A `TopoDS_Shape`."""

ENDLESS = 1e50
# Older versions of OCP have the second name.
as_face, as_edge = (getattr(TopoDS, name, None) or getattr(TopoDS, f"{name}_s") for name in ("Face", "Edge"))


def subshapes(shape: Shape, kind: str, outside: str = "SHAPE") -> Iterator[Shape]:
    """Those of a kind such as "FACE", but for those within one of the kind `outside`."""
    explorer = TopExp_Explorer(shape, *(getattr(TopAbs, f"TopAbs_{name}") for name in (kind, outside)))
    while explorer.More():
        yield explorer.Current()
        explorer.Next()


def instances_of(shape: Shape) -> list[tuple[Shape, Floats | None]]:
    """Its solids if some are copies of others, or else itself: each at its own origin, and what moves it."""
    pieces = [*subshapes(shape, "SOLID"), *subshapes(shape, "FACE", outside="SOLID")]
    origin = TopLoc_Location()
    if len({hash(piece.Located(origin)) for piece in pieces}) == len(pieces) or (
        pieces[-1].ShapeType() != TopAbs.TopAbs_SOLID
    ):
        pieces = [shape]
    return [
        (piece.Located(origin), None if piece.Location().IsIdentity() else matrix_of(piece.Location()))
        for piece in pieces
    ]


def compound_of(shapes: Iterable[Shape]) -> Shape:
    compound, builder = TopoDS_Compound(), BRep_Builder()
    builder.MakeCompound(compound)
    for shape in shapes:
        builder.Add(compound, shape)
    return compound


def bytes_of(shape: Shape, *, with_triangles: bool) -> bytes:
    stream = io.BytesIO()
    BinTools.Write_s(shape, stream, with_triangles, with_triangles, BinTools_FormatVersion_VERSION_4)
    return stream.getvalue()


def matrix_of(location: Any) -> Floats:
    transform = location.Transformation()
    rows = [[transform.Value(row, column) for column in (1, 2, 3, 4)] for row in (1, 2, 3)]
    return np.array([*rows, [0, 0, 0, 1]])


def box_of(shapes: Iterable[Shape]) -> Floats:
    """(2, 3) around them, or (0, 3) if there are none."""
    box = Bnd_Box()
    for shape in shapes:
        BRepBndLib.Add_s(shape, box, False)
    if box.IsVoid():
        return np.empty((0, 3))
    return np.array([box.CornerMin().Coord(), box.CornerMax().Coord()]).clip(-ENDLESS, ENDLESS)


def size_of(points: Floats) -> float:
    return float(np.linalg.norm(np.ptp(points, axis=0))) if len(points) else 0
