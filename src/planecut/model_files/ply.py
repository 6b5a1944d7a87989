"""Binary PLY: triangles with their colours."""

from pathlib import Path

import numpy as np

from planecut.base.arrays import offsets_of
from planecut.base.colors import to_bytes
from planecut.model_files import Piece


def encode(pieces: list[Piece], path: Path) -> dict[Path, bytes]:
    vertices = np.concatenate([piece.vertices for piece in pieces]).astype("<f8")
    starts = offsets_of([len(piece.vertices) for piece in pieces])
    faces = np.concatenate(
        [piece.corners[piece.triangles] + start for piece, start in zip(pieces, starts, strict=False)]
    )
    rows = np.zeros(len(faces), [("count", "u1"), ("corners", "<i4", 3), ("color", "u1", 4)])
    rows["count"], rows["corners"] = 3, faces
    rows["color"] = to_bytes(np.concatenate([piece.colors[piece.triangle_faces] for piece in pieces]))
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
