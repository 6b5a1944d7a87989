from planecut.base.arrays import Floats, Indices, Ints

def corner_normals(
    vertices: Floats,
    corners: Indices,
    offsets: Ints,
    parts: Indices,
    is_eager: bool,
    normals: Floats,
    threads: int,
    /,
) -> None: ...
