"""A dungeon's solid as a model file."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.atomic import write_atomically
from planecut.geometry.topology import weld
from planecut.levels.dungeons.model import CHEQUER, COLORS
from planecut.scene.scene import Scene

_MATERIALS = "planecut-dungeon.mtl"
_PLY_HEADER = """ply
format binary_little_endian 1.0
element vertex {vertices}
property float x
property float y
property float z
element face {faces}
property list uchar int vertex_indices
property uchar red
property uchar green
property uchar blue
end_header
"""
_PLY_FACE = np.dtype([("size", "u1"), ("corners", "<i4", 4), ("color", "u1", 3)])


def write_model(scene: Scene, path: Path) -> None:
    """Write a scene of quadrilaterals as PLY, with z up, or as OBJ, with y up and its materials beside it."""
    if path.suffix.lower() == ".ply":
        write_atomically(path, _ply(scene))
        return
    write_atomically(path, (line.encode() for line in _obj(scene)))
    # All dungeons share their materials, and whoever has edited them keeps the changes.
    if not (library := path.with_name(_MATERIALS)).exists():
        write_atomically(library, "".join(_mtl()).encode())


def _ply(scene: Scene) -> list[bytes]:
    vertices, numbers = weld(scene.vertices)
    faces = np.empty(scene.face_count, _PLY_FACE)
    faces["size"], faces["corners"] = 4, numbers[scene.corners].reshape(-1, 4)
    faces["color"] = np.round(scene.face_colors[:, :3] * 255)
    header = _PLY_HEADER.format(vertices=len(vertices), faces=len(faces))
    return [header.encode(), vertices.astype("<f4").tobytes(), faces.tobytes()]


def _obj(scene: Scene) -> Iterator[str]:
    vertices, numbers = weld(scene.vertices)
    quads = numbers[scene.corners].reshape(-1, 4) + 1
    yield f"mtllib {_MATERIALS}\n"
    yield "".join(f"v {x:.9g} {z:.9g} {0 - y:.9g}\n" for x, y, z in vertices.tolist())
    for number, mesh in enumerate(scene.meshes):
        yield f"o {mesh.name}\n"
        for material, color in _materials(str(mesh.name)).items():
            chosen = quads[scene.face_meshes == number][(mesh.colors[:, :3] == color).all(axis=1)]
            if len(chosen):
                yield f"usemtl {material}\n"
                yield "".join(f"f {a} {b} {c} {d}\n" for a, b, c, d in chosen.tolist())


def _materials(part: str) -> dict[str, Floats]:
    name, color = part.replace(" ", "_"), np.array(COLORS[part])
    return {name: color, f"{name}_dark": CHEQUER * color}


def _mtl() -> Iterator[str]:
    for part in COLORS:
        for material, (red, green, blue) in _materials(part).items():
            yield f"newmtl {material}\nKd {red:.4g} {green:.4g} {blue:.4g}\n"
