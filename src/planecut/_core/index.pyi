from planecut.base.arrays import Bools, Floats, Indices, Ints
from planecut.trees.rays import Rays

class TriangleTree:
    def first_hits(
        self, rays: Rays, t: Floats, triangles: Indices, weights: Floats, threads: int, /
    ) -> tuple[int, int]: ...
    def any_hits(self, rays: Rays, blocked: Bools, threads: int, /) -> None: ...
    def all_hits(self, rays: Rays, most: int, threads: int, /) -> tuple[Floats, Ints]: ...
    def boxes_met(self, rays: Rays, most: int, threads: int, /) -> tuple[Indices, Ints]: ...
    def closest(
        self, points: Floats, within: float, found: Floats, triangles: Indices, threads: int, /
    ) -> None: ...
    def inside(self, halves: Floats, offsets: Ints, most: int, threads: int, /) -> tuple[Indices, Ints]: ...
    def size(self) -> tuple[int, int]: ...

def bvh(
    vertices: Floats, triangles: Indices, precision: Floats, shape: TriangleTree | None, threads: int, /
) -> TriangleTree: ...
def partition(
    vertices: Floats,
    triangles: Indices,
    precision: Floats,
    cuts: Floats,
    links: Indices,
    volumes: Floats,
    members: Indices,
    spheres: bool,
    /,
) -> TriangleTree: ...
