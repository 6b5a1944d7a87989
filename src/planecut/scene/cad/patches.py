"""Open CASCADE's mesher, and the triangles that it leaves on faces, as arrays."""

import struct
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from OCP import GeomAbs, TopAbs
from OCP.BRep import BRep_Builder, BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepLib import BRepLib_ToolTriangulatedShape
from OCP.BRepMesh import BRepMesh_IncrementalMesh
from OCP.Geom2d import Geom2d_TrimmedCurve
from OCP.IMeshTools import IMeshTools_Parameters
from OCP.TopLoc import TopLoc_Location
from OCP.TopoDS import TopoDS_Face

from planecut.base.arrays import Floats, Ints
from planecut.scene.cad.subshapes import Shape, as_edge, as_face, bytes_of, compound_of, matrix_of, subshapes

TURN = 0.5
"""In radians. The mesher halves it, so a circle has at least 26 sides."""

_HEADER = struct.Struct("<ii??d")  # Nodes, triangles, whether uv and normals follow, and the deflection.


class FaceMesh(NamedTuple):
    """The triangles of one face."""

    vertices: Floats
    normals: Floats
    triangles: Ints


def triangulate(shape: Shape, sag: float) -> None:
    for face in map(as_face, subshapes(shape, "FACE")):
        if BRepAdaptor_Surface(face, False).GetType() == GeomAbs.GeomAbs_Cone:
            _trim_seams(face)
    parameters = IMeshTools_Parameters()
    parameters.Deflection = parameters.DeflectionInterior = sag
    parameters.Angle = parameters.AngleInterior = TURN
    parameters.MinSize = sag / 2  # Or a pinched spline is refined for minutes.
    BRepMesh_IncrementalMesh(shape, parameters)


def seams_of(face: Shape) -> Iterator[Shape]:
    """The edges along which it closes on itself."""
    edges = (edge for edge in subshapes(face, "EDGE") if edge.Orientation() == TopAbs.TopAbs_FORWARD)
    return (edge for edge in map(as_edge, edges) if BRep_Tool.IsClosed_s(edge, face))


def _trim_seams(cone: Shape) -> None:
    """The mesher tells the two sides of a cone's seam apart by where their curves in uv start.

    A line starts at infinity, so one that leans by a rounding error has them mixed up, and the face fails.
    """
    face = as_face(cone.Oriented(TopAbs.TopAbs_FORWARD))
    for seam in list(seams_of(face)):
        sides = (BRep_Tool.CurveOnSurface_s(as_edge(side), face, 0, 0) for side in (seam, seam.Reversed()))
        span = BRep_Tool.Range_s(seam, face)
        if span[0] < span[1]:
            curves = [
                Geom2d_TrimmedCurve(side, *span) if side.FirstParameter() < span[0] else side
                for side in sides
            ]
            BRep_Builder().UpdateEdge(seam, *curves, face, BRep_Tool.Tolerance_s(seam))


def patches_of(faces: list[Shape]) -> list[FaceMesh | None]:
    """None for a face that has no triangles."""
    locations = [TopLoc_Location() for _ in faces]
    meshes = list(map(BRep_Tool.Triangulation_s, faces, locations))
    owners = {mesh: face for mesh, face in zip(meshes, faces, strict=True) if mesh and mesh.NbTriangles()}
    for mesh, face in owners.items():
        BRepLib_ToolTriangulatedShape.ComputeNormals_s(face, mesh)
    patches = dict(zip(owners, _arrays_of(list(owners)), strict=True))
    return [
        _placed(patches[mesh], face, location) if mesh in patches else None
        for face, mesh, location in zip(faces, meshes, locations, strict=True)
    ]


def _arrays_of(meshes: list[Any]) -> Iterator[FaceMesh]:
    """OCP would take a call for each row, so they are read from Open CASCADE's binary format."""
    builder, faces = BRep_Builder(), [TopoDS_Face() for _ in meshes]
    for face, mesh in zip(faces, meshes, strict=True):
        builder.MakeFace(face, mesh)
    data, title = bytes_of(compound_of(faces), with_triangles=True), b"Triangulations %d\n" % len(meshes)
    start = data.index(title) + len(title)
    for _ in meshes:
        nodes, triangles, has_uv, _, _ = _HEADER.unpack_from(data, start)
        vertices = np.ndarray((nodes, 3), "<f8", data, start := start + _HEADER.size)
        corners = np.ndarray((triangles, 3), "<i4", data, start := start + nodes * (24 + 16 * has_uv))
        normals = np.ndarray((nodes, 3), "<f4", data, start := start + corners.nbytes)
        start += normals.nbytes
        yield FaceMesh(vertices, normals.astype(np.float64), corners.astype(np.int64) - 1)


def _placed(patch: FaceMesh, face: Shape, location: Any) -> FaceMesh:
    vertices, normals, triangles = patch
    if is_reversed := face.Orientation() == TopAbs.TopAbs_REVERSED:
        normals = -normals
    if not location.IsIdentity():
        matrix = matrix_of(location)
        vertices, normals = vertices @ matrix[:3, :3].T + matrix[:3, 3], normals @ matrix[:3, :3].T
        is_reversed ^= location.Transformation().IsNegative()
    return FaceMesh(vertices, normals, triangles[:, ::-1] if is_reversed else triangles)
