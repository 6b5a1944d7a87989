"""Models to files. A format is a module here that defines `encode(meshes, path)`, which gives each file."""

from typing import NamedTuple

from planecut.base.arrays import Bytes, Floats, Indices, Ints

MODEL_FORMATS = ("glb", "obj", "stl", "ply")


class PartMesh(NamedTuple):
    """One mesh of a part, as plain arrays."""

    part: str
    vertices: Floats
    corners: Indices
    offsets: Ints
    triangles: Ints
    """(n, 3): places in `corners`."""
    triangle_faces: Indices
    colors: Floats
    """Of each face, with a texture as its mean."""
    normals: Floats | None
    """For each of `corners`, as are the next two."""
    tints: Floats
    """The colours that a texture multiplies."""
    uv: Floats | None
    texture: Bytes | None
    wrap: tuple[str, str]
    alpha_mode: str
    alpha_cutoff: float
    single_sided: bool
