from planecut.base.arrays import Floats, Indices, Ints

DOUBLE_ERROR: float
GRID_REACH: float
ROUNDING: float
SLACK_OF_FACE: float
UNKNOWN_ERROR: float

def cut_by_lines(points: Floats, offsets: Ints, lines: Floats, /) -> tuple[Floats, Ints]: ...
def precision(
    vertices: Floats, corners: Indices, offsets: Ints, shift: list[float] | None, threads: int, /
) -> Floats: ...
def frames(
    vertices: Floats, corners: Indices, offsets: Ints, faces: Indices, threads: int, /
) -> tuple[Floats, Floats]: ...
def swept(points: Floats, ends: Ints, /) -> Ints: ...
def delaunay(points: Floats, triangles: Ints, /) -> Ints: ...
