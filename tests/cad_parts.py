"""Solids of known sizes, made with OCP alone."""

import numpy as np
from OCP import BRepPrimAPI, gp
from OCP.BRepAlgoAPI import BRepAlgoAPI_Cut, BRepAlgoAPI_Fuse
from OCP.BRepBuilderAPI import BRepBuilderAPI_NurbsConvert, BRepBuilderAPI_Transform
from OCP.BRepFilletAPI import BRepFilletAPI_MakeChamfer, BRepFilletAPI_MakeFillet
from OCP.BRepTools import BRepTools
from OCP.IGESControl import IGESControl_Writer
from OCP.STEPControl import STEPControl_AsIs, STEPControl_Writer
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS


def _axes(at, axis):
    return gp.gp_Ax2(gp.gp_Pnt(*map(float, at)), gp.gp_Dir(*map(float, axis)))


def box(*sides, at=(0, 0, 0)):
    return BRepPrimAPI.BRepPrimAPI_MakeBox(gp.gp_Pnt(*map(float, at)), *sides).Shape()


def cylinder(radius, height, at=(0, 0, 0), axis=(0, 0, 1)):
    return BRepPrimAPI.BRepPrimAPI_MakeCylinder(_axes(at, axis), radius, height).Shape()


def cone(low, high, height, at=(0, 0, 0), axis=(0, 0, 1)):
    return BRepPrimAPI.BRepPrimAPI_MakeCone(_axes(at, axis), low, high, height).Shape()


def sphere(radius, at=(0, 0, 0)):
    return BRepPrimAPI.BRepPrimAPI_MakeSphere(_axes(at, (0, 0, 1)), radius).Shape()


def torus(major, minor, at=(0, 0, 0), axis=(0, 0, 1)):
    return BRepPrimAPI.BRepPrimAPI_MakeTorus(_axes(at, axis), major, minor).Shape()


def cut(shape, *tools):
    for tool in tools:
        shape = BRepAlgoAPI_Cut(shape, tool).Shape()
    return shape


def fused(shape, *others):
    for other in others:
        shape = BRepAlgoAPI_Fuse(shape, other).Shape()
    return shape


def rounded(shape, radius, maker=BRepFilletAPI_MakeFillet):
    builder, edges = maker(shape), TopExp_Explorer(shape, TopAbs_EDGE)
    while edges.More():
        builder.Add(radius, TopoDS.Edge(edges.Current()))
        edges.Next()
    return builder.Shape()


def chamfered(shape, width):
    return rounded(shape, width, BRepFilletAPI_MakeChamfer)


def as_splines(shape):
    return BRepBuilderAPI_NurbsConvert(shape).Shape()


def turned(shape, degrees, axis):
    turn = gp.gp_Trsf()
    turn.SetRotation(gp.gp_Ax1(gp.gp_Pnt(), gp.gp_Dir(*map(float, axis))), np.radians(degrees))
    return BRepBuilderAPI_Transform(shape, turn, True).Shape()


def generated(seed):
    """A block with holes and a boss, its overall sizes, and its holes as (x, y, diameter)."""
    rng = np.random.default_rng(seed)
    width, depth, height = rng.uniform((60, 40, 12), (120, 80, 25)).round(2)
    shape = box(width, depth, height)
    shape = (shape, rounded(shape, 2.5), chamfered(shape, 1.5))[seed % 3]
    radius, at = round(rng.uniform(5, 9), 2), (width / 2, depth / 2, height)
    boss, rise = (
        (cylinder(radius, 9, at), 9),
        (cone(radius, radius / 2, 7, at), 7),
        (sphere(radius, at), radius),
        (torus(radius, 2, (*at[:2], height + 0.7)), 2.7),
    )[seed % 4]
    places = [(x * width, y * depth) for x in (0.17, 0.83) for y in (0.25, 0.75)]
    holes = [(x, y, round(rng.uniform(3, 9), 2)) for x, y in places[: rng.integers(2, 5)]]
    tools = [cylinder(size / 2, 99, (x, y, -1)) for x, y, size in holes]
    if seed % 5 < 2:
        tools.append(cylinder(2, 200, (width / 2, -50, height / 2 - 2), (0.2 * (seed % 5), 1, 0)))
    return cut(fused(shape, boss), *tools), (width, depth, height + rise), holes


def save(shape, path):
    """As STEP, IGES or BREP, by the suffix."""
    if path.suffix == ".brep":
        BRepTools.Write_s(shape, str(path))
    elif path.suffix == ".igs":
        writer = IGESControl_Writer()
        writer.AddShape(shape)
        writer.Write(str(path))
    else:
        writer = STEPControl_Writer()
        writer.Transfer(shape, STEPControl_AsIs)
        writer.Write(str(path))
