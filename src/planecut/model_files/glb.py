"""Binary glTF 2.0: a node for each part, and a primitive for each of its meshes."""

import io
import json
import struct
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from planecut.base.arrays import Floats
from planecut.base.colors import to_linear
from planecut.errors import LimitError
from planecut.model_files import Piece

_FLOAT, _UNSIGNED = 5126, 5125
_VERTEX_DATA, _INDEX_DATA = 34962, 34963


class _Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.buffer = bytearray()
        self._textures: dict[int, int] = {}

    def add(self, kind: str, **item: Any) -> int:
        self.lists[kind].append(item)
        return len(self.lists[kind]) - 1

    def view(self, data: bytes, **more: int) -> int:
        start = len(self.buffer)
        self.buffer += data + bytes(-len(data) % 4)
        return self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(data), **more)

    def accessor(self, values: NDArray[Any]) -> int:
        is_index = values.ndim == 1
        rows = values.astype("<u4" if is_index else "<f4").reshape(len(values), -1)
        return self.add(
            "accessors",
            bufferView=self.view(rows.tobytes(), target=_INDEX_DATA if is_index else _VERTEX_DATA),
            componentType=_UNSIGNED if is_index else _FLOAT,
            count=len(rows),
            type="SCALAR" if is_index else f"VEC{rows.shape[1]}",
            min=rows.min(axis=0).tolist(),
            max=rows.max(axis=0).tolist(),
        )

    def primitive(self, piece: Piece, origin: Floats) -> dict[str, Any]:
        columns = {"POSITION": piece.vertices[piece.corners] - origin}
        finish: dict[str, Any] = {"metallicFactor": 0}
        is_clear = bool(piece.colors[:, 3].min() < 1)
        if piece.normals is not None:
            columns["NORMAL"] = piece.normals
        if (piece.tints == piece.tints[0]).all():
            finish["baseColorFactor"] = to_linear(piece.tints[0]).tolist()
        else:
            columns["COLOR_0"] = to_linear(piece.tints)
        if piece.texture is not None and piece.uv is not None:
            columns["TEXCOORD_0"] = piece.uv * (1, -1) + (0, 1)
            finish["baseColorTexture"] = {"index": self._texture(piece.texture)}
        # A vertex is a corner with all its values.
        rows = np.ascontiguousarray(np.hstack(list(columns.values())), np.float32)
        _, firsts, numbers = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), True, True)
        mode = piece.alpha_mode.upper() if is_clear else "OPAQUE"
        return {
            "attributes": {name: self.accessor(values[firsts]) for name, values in columns.items()},
            "indices": self.accessor(numbers[piece.triangles].ravel()),
            "material": self.add(
                "materials", pbrMetallicRoughness=finish, alphaMode=mode, doubleSided=not piece.single_sided
            ),
        }

    def _texture(self, pixels: NDArray[np.uint8]) -> int:
        if id(pixels) not in self._textures:
            PIL.Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
            image = self.add("images", bufferView=self.view(png.getvalue()), mimeType="image/png")
            self._textures[id(pixels)] = self.add("textures", source=image)
        return self._textures[id(pixels)]


def encode(pieces: list[Piece], path: Path) -> dict[Path, bytes]:
    document, parts = _Document(), defaultdict(list)
    for piece in pieces:
        parts[piece.part].append(piece)
    for name, own in parts.items():
        # Positions are float32, so a part that is far away is placed by its node.
        points = np.concatenate([piece.vertices[piece.corners] for piece in own])
        centre = points.mean(axis=0)
        origin = centre * (np.abs(centre).max() > 100 * np.ptp(points, axis=0).max())
        mesh = document.add(
            "meshes", name=name, primitives=[document.primitive(piece, origin) for piece in own]
        )
        document.add("nodes", name=name, mesh=mesh, translation=origin.tolist())
    document.add("scenes", nodes=list(range(len(parts))))
    document.add("buffers", byteLength=len(document.buffer))
    text = json.dumps(
        {"asset": {"version": "2.0", "generator": "planecut"}, "scene": 0, **document.lists}
    ).encode()
    text += b" " * (-len(text) % 4)
    if (size := 28 + len(text) + len(document.buffer)) >= 2**32:
        raise LimitError("a GLB file holds at most 4 GB: write a PLY")
    head = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
    return {path: head + text + struct.pack("<I4s", len(document.buffer), b"BIN") + document.buffer}
