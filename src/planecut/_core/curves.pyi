from planecut.base.arrays import Bools, Bytes, Floats, Indices, Ints

def fit_lines(points: Floats, offsets: Ints, tolerances: Floats, /) -> tuple[Bytes, Floats, Ints]: ...
def fit_regions(
    points: Floats, offsets: Ints, labels: Indices, tolerances: Floats, crack: float, threads: int, /
) -> tuple[tuple[Bytes, Floats, Ints], Indices]: ...
def text(
    verbs: Bytes,
    rows: Floats,
    offsets: Ints,
    order: Ints,
    groups: Ints,
    closed: Bools,
    relative: bool,
    decimals: int,
    /,
) -> list[bytes]: ...
def hidden(footprints: Floats, width: float, height: float, /) -> Bytes: ...
def lone(capsules: Floats, /) -> Bytes: ...
