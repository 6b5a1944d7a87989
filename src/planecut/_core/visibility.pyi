from planecut.base.arrays import Floats, Indices, Ints

class Visibility:
    def __init__(self, faces: object, camera: object, *, opacities: Floats, cull: bool, threads: int) -> None:
        """Reads the attributes of a `planecut.visibility.kernel.Faces` and of a `planecut.Camera`."""
    def rings(self, most_pieces: int, /) -> tuple[Floats, Ints, Indices, Indices]: ...
    def spans(
        self, ends: Floats, precision: Floats, ranks: Indices, most_pieces: int, /
    ) -> tuple[Indices, Indices, Floats, Floats]: ...
