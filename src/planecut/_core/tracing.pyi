from planecut.base.arrays import Bools, Floats, Ints

def describe(
    triangles: Floats,
    corners: Ints,
    corner_normals: Floats,
    is_smooth: bool,
    hit: Ints,
    weights: Floats,
    found: Floats,
    /,
) -> None: ...
def face_rays(found: object, directions: Floats, heights: Floats, view: Floats, /) -> None: ...
def scatter(
    wave: object,
    found: object,
    view: object,
    shading: object,
    ceiling: float,
    least_weight: float,
    film: Floats,
    /,
) -> tuple[tuple[Floats, Floats, Floats, Floats, Ints, Bools], int]: ...
def filters(colors: Floats, tinting: Floats, /) -> Floats: ...
