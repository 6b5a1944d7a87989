"""Binary PLY: triangles with their colours."""

from pathlib import Path

import numpy as np

from planecut.base.arrays import offsets_of
from planecut.base.colors import to_bytes
from planecut.model_files import PartMesh


def encode(meshes: list[PartMesh], path: Path) -> dict[Path, bytes]:
    vertices = np.concatenate([mesh.vertices for mesh in meshes]).astype("<f8")
    starts = offsets_of([len(mesh.vertices) for mesh in meshes])
    faces = np.concatenate(
        [mesh.corners[mesh.triangles] + start for mesh, start in zip(meshes, starts, strict=False)]
    )
    rows = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3), ("color", "u1", 4)])
    rows["count"], rows["corners"] = 3, faces
    rows["color"] = to_bytes(np.concatenate([mesh.colors[mesh.triangle_faces] for mesh in meshes]))
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(vertices)}",
        *(f"property double {axis}" for axis in "xyz"),
        f"element face {len(rows)}",
        "property list uchar int vertex_indices",
        *(f"property uchar {channel}" for channel in ("red", "green", "blue", "alpha")),
        "end_header\n",
    ]
    return {path: "\n".join(header).encode() + vertices.tobytes() + rows.tobytes()}
