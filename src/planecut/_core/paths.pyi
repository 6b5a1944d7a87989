from planecut.base.arrays import Bools, Floats, Indices, Ints

def merge(
    points: Floats, offsets: Ints, labels: Indices, crack: float, threads: int, /
) -> tuple[tuple[Floats, Ints, Indices], tuple[Floats, Ints, Indices]]: ...
def near(
    line_points: Floats,
    line_offsets: Ints,
    line_labels: Indices,
    points: Floats,
    offsets: Ints,
    labels: Indices,
    distance: float,
    threads: int,
    /,
) -> Indices: ...
def overlaps(
    segments: Floats, shapes: Indices, radii: Floats, rows: int, threads: int, /
) -> tuple[Indices, Floats]: ...
def text(
    points: Floats,
    offsets: Ints,
    order: Ints,
    groups: Ints,
    closed: Bools,
    relative: bool,
    decimals: int,
    threads: int,
    /,
) -> list[bytes]: ...
