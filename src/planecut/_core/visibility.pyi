from planecut.base.arrays import Floats, Indices, Ints

class View:
    def __init__(
        self,
        vertices: Floats,
        triangles: Indices,
        precision: Floats,
        faces: Indices,
        opacities: Floats,
        cull: bool,
        pose: Floats,
        focal_length: float,
        size: tuple[float, float],
        orthographic: bool,
        threads: int,
        /,
    ) -> None: ...
    def rings(self, most_pieces: int, /) -> tuple[Floats, Ints, Indices, Indices]: ...
    def spans(
        self, ends: Floats, precision: Floats, ranks: Indices, most_pieces: int, /
    ) -> tuple[Indices, Indices, Floats, Floats]: ...
