from planecut.base.arrays import Bytes, Floats, Indices, Ints

class Rasterizer:
    def __init__(
        self,
        whole: object,
        order: object,
        shading: object,
        camera: object,
        *,
        cull: bool,
        ambient: float,
        shoulder: float,
        lights: Floats,
        threads: int,
    ) -> None:
        """Reads the attributes of the named tuples in `planecut.raster`, and of a `planecut.Camera`."""
    def paint(self, offsets: Floats, background: list[float], pixels: Bytes, /) -> list[int]: ...
    def trace(self, triangles: Indices, depths: Floats, /) -> None: ...
    def probe(self, probes: Floats, rows: Ints, hidden: Bytes, /) -> Floats: ...
    def facets(self) -> Indices: ...
    def sift(self, squares: Indices, offsets: Ints, facets: Indices, surrounding: Indices, /) -> Bytes: ...
    def confine(self, facets: Indices, rectangles: Indices, /) -> None: ...
    def release(self) -> None: ...
