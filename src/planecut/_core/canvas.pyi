import numpy as np
from numpy.typing import NDArray

from planecut.base.arrays import Bytes, Floats, Ints

def fill(
    pixels: NDArray[np.uint16],
    points: Floats,
    offsets: Ints,
    colors: Floats,
    threads: int,
    /,
    smooth: bool = True,
    edge_gain: float = 0,
) -> None: ...
def sum(
    sums: NDArray[np.float32], points: Floats, offsets: Ints, values: Floats, threads: int, /
) -> None: ...
def stack(
    pixels: NDArray[np.float32], points: Floats, offsets: Ints, starts: Ints, colors: Floats, threads: int, /
) -> None: ...
def composite(pixels: NDArray[np.uint16], layer: NDArray[np.float32], left: int, top: int, /) -> None: ...
def stroke_bytes(
    pixels: Bytes, segments: Floats, offsets: Ints, colors: Floats, widths: Floats, coverage: Bytes, /
) -> None: ...
def stroke_shorts(
    pixels: NDArray[np.uint16],
    segments: Floats,
    offsets: Ints,
    colors: Floats,
    widths: Floats,
    coverage: Bytes,
    /,
) -> None: ...
