from planecut.base.arrays import Bytes, Floats, Indices, Ints
from planecut.raster.frames import Pieces
from planecut.raster.surfaces import Looks

class Frame:
    def __init__(
        self,
        whole: Pieces,
        pieces: Pieces,
        looks: Looks,
        rule: int,
        ordered: int,
        cull: bool,
        pose: Floats,
        focal_length: float,
        size: tuple[float, float],
        orthographic: bool,
        ambient: float,
        lights: Floats,
        threads: int,
        /,
    ) -> None: ...
    def paint(self, offsets: Floats, background: list[float], pixels: Bytes, /) -> list[int]: ...
    def trace(self, triangles: Indices, depths: Floats, /) -> None: ...
    def probe(self, probes: Floats, rows: Ints, hidden: Bytes, /) -> Floats: ...
    def facets(self) -> Indices: ...
    def sift(self, squares: Indices, offsets: Ints, facets: Indices, /) -> Bytes: ...
    def confine(self, facets: Indices, rectangles: Indices, /) -> None: ...
    def release(self) -> None: ...
