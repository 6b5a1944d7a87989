from planecut.base.arrays import Floats, Indices, Ints

DOUBLE_ERROR: float
ROUNDING: float

def precision(vertices: Floats, corners: Indices, offsets: Ints, shift: list[float] | None, /) -> Floats: ...
def frames(
    vertices: Floats, corners: Indices, offsets: Ints, faces: Indices, threads: int, /
) -> tuple[Floats, Floats]: ...
