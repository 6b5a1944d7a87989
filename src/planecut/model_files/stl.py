"""Binary STL: bare triangles."""

from pathlib import Path

import numpy as np

from planecut.base.arrays import normalized
from planecut.model_files import PartMesh


def encode(meshes: list[PartMesh], path: Path) -> dict[Path, bytes]:
    corners = np.concatenate([mesh.vertices[mesh.corners[mesh.triangles]] for mesh in meshes])
    rows = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    rows["normal"] = normalized(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    rows["corners"] = corners
    return {path: b"planecut".ljust(80) + len(rows).to_bytes(4, "little") + rows.tobytes()}
