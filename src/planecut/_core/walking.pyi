from planecut._core.bsp import Tree
from planecut.base.arrays import Floats

def walk(
    tree: Tree, gait: object, states: Floats, wishes: Floats, seconds: float, threads: int, /
) -> tuple[Floats, Floats]: ...
def pushed(
    tree: Tree,
    gait: object,
    states: Floats,
    carried: Floats,
    riding: bool,
    begin: int,
    end: int,
    threads: int,
    /,
) -> Floats: ...

class GroundMap:
    def __init__(self, gait: object, height: float, spacing: float, /) -> None: ...
    def path(self, tree: Tree, ends: Floats, most: int, /) -> Floats | None: ...
