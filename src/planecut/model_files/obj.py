"""Wavefront OBJ: polygons in named objects, with a material for each colour in a file beside it."""

import re
from pathlib import Path

import numpy as np

from planecut.base.arrays import runs_of, split_runs
from planecut.base.colors import to_bytes
from planecut.model_files import PartMesh


def encode(meshes: list[PartMesh], path: Path) -> dict[Path, bytes]:
    # The model's whole name, so that the materials of a model that was read from beside it stay.
    library = path.with_name(re.sub(r"[\s#\\]", "_", path.name) + ".mtl")
    lines, materials = [f"mtllib {library.name}"], {}
    vertices = normals = 1
    for mesh in meshes:
        lines.append("o " + " ".join(re.sub(r"[#\\]", "_", mesh.part).split()))
        lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in mesh.vertices.tolist()]
        corners = (mesh.corners + vertices).astype(str)
        if mesh.normals is not None:
            distinct, numbers = np.unique(mesh.normals.round(6), axis=0, return_inverse=True)
            lines += [f"vn {x:g} {y:g} {z:g}" for x, y, z in distinct.tolist()]
            corners = np.char.add(np.char.add(corners, "//"), (numbers.ravel() + normals).astype(str))
            normals += len(distinct)
        vertices += len(mesh.vertices)
        colors, faces = to_bytes(mesh.colors), split_runs(corners, mesh.offsets)
        for start, end in runs_of(*colors.T):
            materials[name := f"color_{colors[start].tobytes().hex()}"] = colors[start] / 255
            lines += [f"usemtl {name}", *("f " + " ".join(face.tolist()) for face in faces[start:end])]
    entries = (
        f"newmtl {name}\nKd {r:.6f} {g:.6f} {b:.6f}\nd {a:.6f}\n" for name, (r, g, b, a) in materials.items()
    )
    return {library: "".join(entries).encode(), path: "\n".join([*lines, ""]).encode(errors="replace")}
