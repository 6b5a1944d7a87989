"""Open CASCADE shapes, meshed for drawing."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress

import numpy as np
from OCP import GeomAbs
from OCP.BRep import BRep_Tool
from OCP.BRepAdaptor import BRepAdaptor_Curve, BRepAdaptor_Surface
from OCP.BRepBuilderAPI import BRepBuilderAPI_Copy, BRepBuilderAPI_NurbsConvert
from OCP.BRepGProp import BRepGProp
from OCP.GCPnts import GCPnts_TangentialDeflection
from OCP.GProp import GProp_GProps
from OCP.ShapeFix import ShapeFix_Shape
from OCP.ShapeUpgrade import ShapeUpgrade_ShapeDivideClosed
from OCP.TopLoc import TopLoc_Location

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Bools, Floats, Ints, offsets_of
from planecut.base.colors import SURFACE_COLOR, Color, as_color
from planecut.base.files import warn
from planecut.geometry.topology import Topology, components
from planecut.scene.brep import Brep
from planecut.scene.cad.apexes import with_apexes_mended
from planecut.scene.cad.bodies import BrepBody
from planecut.scene.cad.cracks import Triangles, with_cracks_closed
from planecut.scene.cad.patches import TURN, FaceMesh, patches_of, seams_of, triangulate
from planecut.scene.cad.subshapes import (
    ENDLESS,
    Shape,
    as_edge,
    as_face,
    box_of,
    size_of,
    subshapes,
)
from planecut.scene.lines import Lines
from planecut.scene.mesh import Mesh

# Facets stray by a fifth of a pixel when the whole fills 1000, and by one when a single part does.
_SAG_OF_WHOLE, _SAG_OF_PART = 2e-4, 1e-3
_MANY_FACES = 2000  # With more, each is small in the picture, and the sag grows to bound the work.
_MOST_NAMED = 10


def meshes_of(
    shape: Shape, name: str | None, whole: float = 0, paints: Sequence[tuple[Shape, Color]] = ()
) -> list[Mesh]:
    """A mesh for each solid or shell, and one for any other faces. The shape keeps the triangles.

    Args:
        whole: the size of the assembly that it is a part of.
        paints: colours for the faces of its subshapes. Later ones win.
    """
    if not (size := size_of(box_of(subshapes(shape, "FACE")))):
        return []
    sag = min(_SAG_OF_WHOLE * max(whole, size), _SAG_OF_PART * size)
    sag *= max(1, math.sqrt(sum(1 for _ in subshapes(shape, "FACE")) / _MANY_FACES))
    triangulate(shape, sag)
    colors: dict[int, Floats] = {}
    for some, color in paints:
        colors |= dict.fromkeys(map(hash, subshapes(some, "FACE")), as_color(color))
    if any(map(_fails_closed, subshapes(shape, "FACE"))):
        shape, colors = _opened(shape, colors)
        triangulate(shape, sag)

    bodies = [list(subshapes(solid, "FACE")) for solid in subshapes(shape, "SOLID")]
    solid_count = len(bodies)  # Those that have only flat faces are exact.
    bodies += [list(subshapes(shell, "FACE")) for shell in subshapes(shape, "SHELL", outside="SOLID")]
    bodies.append(list(subshapes(shape, "FACE", outside="SHELL")))
    total = sum(map(len, bodies))
    meshes, failed, count, grey = [], [], 0, as_color(SURFACE_COLOR)
    for body, faces in enumerate(bodies):
        crack = 0.0
        patches: list[FaceMesh] = []
        surfaces: dict[Hashable, tuple[int, list[Shape]]] = {}
        numbers, tints = [], []
        faces = list(map(as_face, faces))
        for face, patch in zip(faces, patches_of(faces), strict=True):
            count += 1
            jobs.report("meshing", count / total)
            own, crack = ([patch], crack) if patch else (_mended(face, sag), 2 * sag)
            if not own and _area_of(face) > sag**2:
                failed.append(count)
            if not own:
                continue
            patches += own
            number, members = surfaces.setdefault(_surface_of(face, size) or count, (len(surfaces), []))
            members.append(face)
            numbers += [number] * len(own)
            tints += [colors.get(hash(face), grey)] * len(own)
        if patches:
            meshes.append(_joined(patches, numbers, tints, name, crack))
            if body >= solid_count or any((patch.normals != patch.normals[0]).any() for patch in patches):
                meshes[-1].brep = Brep(
                    BrepBody([members for _, members in surfaces.values()]), np.eye(4), sag
                )
    if failed:
        listed = ", ".join(map(str, failed[:_MOST_NAMED])) + ", ..." * (len(failed) > _MOST_NAMED)
        warn(
            f"{name or 'a shape'!r}: left out, since Open CASCADE could not mesh it: face {listed} of {count}"
        )
    return meshes


def lines_of(shape: Shape, name: str | None) -> list[Lines]:
    """The edges of a shape that has no faces."""
    polylines = []
    for edge in map(as_edge, subshapes(shape, "EDGE")):
        if not BRep_Tool.Degenerated_s(edge):
            points = GCPnts_TangentialDeflection(BRepAdaptor_Curve(edge), TURN / 10, ENDLESS)
            polylines.append([points.Value(i + 1).Coord() for i in range(points.NbPoints())])
    return [Lines(polylines, name=name)] if polylines else []


def copy_of(shape: Shape) -> Shape:
    """With the same geometry, and no triangles."""
    return BRepBuilderAPI_Copy(shape, False).Shape()


def _fails_closed(face: Shape) -> bool:
    """Whether it closes on itself, and got no triangles."""
    face = as_face(face)
    return BRep_Tool.Triangulation_s(face, TopLoc_Location()) is None and any(True for _ in seams_of(face))


def _opened(shape: Shape, colors: dict[int, Floats]) -> tuple[Shape, dict[int, Floats]]:
    """A copy with the faces that close on themselves in halves, and its colours. Edges stay shared."""
    copier = BRepBuilderAPI_Copy(shape)
    divider = ShapeUpgrade_ShapeDivideClosed(copier.Shape())
    divider.Perform()
    return divider.Result(), {
        hash(piece): colors[hash(face)]
        for face in subshapes(shape, "FACE")
        if hash(face) in colors
        for piece in subshapes(divider.GetContext().Apply(copier.ModifiedShape(face)), "FACE")
    }


def _mended(face: Shape, sag: float) -> list[FaceMesh]:
    """The triangles of the first repair that gives any."""
    for repair in (_healed, _divided, _as_spline):
        with suppress(Exception):  # OCP's exceptions have no base class of their own.
            shape = repair(BRepBuilderAPI_Copy(face).Shape())
            triangulate(shape, sag)
            patches = patches_of(list(map(as_face, subshapes(shape, "FACE"))))
            if patches and all(patches):
                return list(filter(None, patches))
    return []


def _healed(shape: Shape) -> Shape:
    fixer = ShapeFix_Shape(shape)
    fixer.Perform()
    return fixer.Shape()


def _divided(shape: Shape) -> Shape:
    divider = ShapeUpgrade_ShapeDivideClosed(_healed(shape))
    divider.Perform()
    return divider.Result()


def _as_spline(shape: Shape) -> Shape:
    return _healed(BRepBuilderAPI_NurbsConvert(shape).Shape())


def _area_of(face: Shape) -> float:
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    return abs(float(properties.Mass()))


def _surface_of(face: Shape, size: float) -> Hashable:
    """The same for the pieces of one cone, sphere or torus, which many programs write in halves."""
    surface = BRepAdaptor_Surface(face, False)
    kind, axis = surface.GetType(), np.zeros(3)
    if kind == GeomAbs.GeomAbs_Sphere:
        sphere = surface.Sphere()
        lengths = [*sphere.Location().Coord(), sphere.Radius()]
    elif kind == GeomAbs.GeomAbs_Torus:
        torus = surface.Torus()
        lengths = [*torus.Location().Coord(), torus.MajorRadius(), torus.MinorRadius()]
        axis = np.array(torus.Axis().Direction().Coord())
    elif kind == GeomAbs.GeomAbs_Cone:
        cone = surface.Cone()
        lengths, axis = cone.Apex().Coord(), np.multiply(cone.Axis().Direction().Coord(), cone.SemiAngle())
    else:
        return None
    return kind, *np.append(np.divide(lengths, size), np.outer(axis, axis)).round(7).tolist()


def _are_inward(vertices: Floats, triangles: Ints, patches: Ints) -> Bools:
    """Which triangles look into their body. Faces that were sewn together may look either way."""
    count = int(patches[-1]) + 1
    topology = Topology(vertices, triangles.ravel().astype(np.int32), 3 * np.arange(len(triangles) + 1))
    is_shared = topology.face_counts == 2
    links = patches[topology.edge_faces[is_shared]]
    links[:, 1] += count * (topology.windings[is_shared] != 0)  # The node count + i is patch i, turned over.
    labels = components(2 * count, np.concatenate([links, (links + count) % (2 * count)])).reshape(2, -1)
    is_turned, shells = (labels[0] > labels[1])[patches], labels.min(axis=0)[patches]
    terms = np.linalg.det((vertices - vertices.mean(axis=0))[triangles]) * np.where(is_turned, -1, 1)
    if not is_turned.any():  # A void's shell has a negative volume, and is right as it is.
        shells = 0 * shells
    found: Bools = is_turned != (np.bincount(shells, terms)[shells] < 0)
    return found


def _joined(
    patches: list[FaceMesh], numbers: list[int], colors: list[Floats], name: str | None, crack: float
) -> Mesh:
    counts = [len(patch.triangles) for patch in patches]
    limits.check_faces(sum(counts))
    vertices, normals, triangles = map(np.concatenate, zip(*patches, strict=True))
    owners = np.arange(len(patches)).repeat(counts)
    triangles += offsets_of([len(patch.vertices) for patch in patches])[owners, None]
    is_inward = _are_inward(vertices, triangles, owners)
    normals[np.unique(triangles[is_inward])] *= -1
    triangles[is_inward] = triangles[is_inward, ::-1]
    found = Triangles(vertices, triangles, with_apexes_mended(normals[triangles], triangles), owners)
    found = with_cracks_closed(found, crack) if crack else found
    mesh = Mesh(found.vertices, found.corners, np.array(colors)[found.patches], name, normals=found.normals)
    return mesh.with_cad_faces(np.array(numbers)[found.patches])
