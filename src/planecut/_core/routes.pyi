from planecut._core.bsp import Tree
from planecut.base.arrays import Floats, Ints

def through_gates(
    gates: Floats, offsets: Ints, targets: Ints, ends: Floats, firsts: Ints, lasts: Ints, /
) -> Floats: ...
def tightened(
    tree: Tree, radius: float, box: Floats, points: Floats, corners: Floats | None, /
) -> Floats: ...
