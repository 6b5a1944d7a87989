"""Open CASCADE's hidden lines of a B-rep, which come from its true surfaces and no mesh."""

import numpy as np
from OCP import HLRBRep, gp
from OCP.BRepAdaptor import BRepAdaptor_Curve
from OCP.GCPnts import GCPnts_QuasiUniformDeflection
from OCP.HLRAlgo import HLRAlgo_Projector
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopExp import TopExp_Explorer
from OCP.TopoDS import TopoDS
from scipy.spatial import KDTree

from planecut.display_list.curves import flattened

_STEP = 0.1  # Pixels.


def compounds(shape, camera):
    """The visible and the hidden edges, tangent edges and outlines, for an orthographic camera."""
    frame = gp.gp_Ax2(gp.gp_Pnt(*camera.target), gp.gp_Dir(*-camera.axes[2]), gp.gp_Dir(*camera.axes[0]))
    algorithm = HLRBRep.HLRBRep_Algo()
    algorithm.Add(shape)
    algorithm.Projector(HLRAlgo_Projector(frame))
    algorithm.Update()
    algorithm.Hide()
    result = HLRBRep.HLRBRep_HLRToShape(algorithm)
    return [
        [getattr(result, f"{kind}{side}Compound")() for kind in ("", "Rg1Line", "OutLine")] for side in "VH"
    ]


def polylines(shapes, camera):
    """In the camera's pixels."""
    found, scale = [], camera.focal_length
    for shape in shapes:
        edges = TopExp_Explorer(shape, TopAbs_EDGE)
        while not shape.IsNull() and edges.More():
            points = GCPnts_QuasiUniformDeflection(
                BRepAdaptor_Curve(TopoDS.Edge(edges.Current())), 0.02 / scale
            )
            if points.IsDone():
                flat = np.array([points.Value(i + 1).Coord()[:2] for i in range(points.NbPoints())])
                found.append(flat * (scale, -scale) + np.array(camera.size) / 2)
            edges.Next()
    return found


def samples(lines):
    """Points at even steps."""
    found = [np.empty((0, 2))]
    for line in lines:
        along = np.append(0, np.hypot(*np.diff(line, axis=0).T).cumsum())
        places = np.arange(_STEP / 2, along[-1], _STEP)
        found.append(np.column_stack([np.interp(places, along, column) for column in line.T]))
    return np.concatenate(found)


def strays(ours, theirs, within=0.5):
    """Which of their visible and hidden points we lack, and which of ours they lack, with all the points.

    A hidden line may lie under a visible one.
    """
    ours, theirs = ([samples(lines) for lines in pair] for pair in (ours, theirs))

    def far(some, others):
        points = np.concatenate(some)
        trees = KDTree(others[0]), KDTree(np.concatenate(others))
        gaps = [
            tree.query(own, distance_upper_bound=within)[0] for tree, own in zip(trees, some, strict=True)
        ]
        return points, np.isinf(np.concatenate(gaps))

    return far(theirs, ours), far(ours, theirs)


def drawn(drawing):
    """The visible and the hidden polylines of `Edges.drawing`."""
    return [
        [line for item in drawing.items if item.name == name for line in flattened(item.lines, 0.02).tolist()]
        for name in ("visible", "hidden")
    ]
