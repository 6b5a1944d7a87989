from planecut.base.arrays import Floats, Indices, Ints

GRADES: int
SAMPLE: tuple[float, float]

class SearchOptions:
    def __init__(
        self,
        *,
        bit_price: float,
        cut_price: float,
        step: float,
        slopes: bool,
        candidates: int,
        lookahead: int,
    ) -> None: ...

def count_posts(points: Floats, offsets: Ints, grades: Indices, /) -> Ints: ...
def cut_at_posts(points: Floats, offsets: Ints, cuts: Indices, /) -> tuple[tuple[Floats, Ints], Floats]: ...
def best_cuts(
    colors: Floats, moments: Floats, points: Floats, offsets: Ints, options: SearchOptions, threads: int, /
) -> tuple[Indices, Floats]: ...
