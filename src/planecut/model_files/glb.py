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

from planecut.base.arrays import Bytes, Floats
from planecut.base.colors import to_linear
from planecut.errors import LimitError
from planecut.model_files import PartMesh

_FLOAT, _UNSIGNED = 5126, 5125
_VERTEX_DATA, _INDEX_DATA = 34962, 34963
_WRAPS = {"repeat": 10497, "clamp": 33071, "mirror": 33648}


class _Document:
    def __init__(self) -> None:
        self.lists: dict[str, list[Any]] = defaultdict(list)
        self.buffer = bytearray()
        self._images: dict[int, int] = {}
        self._textures: dict[tuple[int, tuple[str, str]], int] = {}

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

    def primitive(self, mesh: PartMesh, origin: Floats) -> dict[str, Any]:
        columns = {"POSITION": mesh.vertices[mesh.corners] - origin}
        pbr: dict[str, Any] = {"metallicFactor": 0}
        is_clear = bool(mesh.colors[:, 3].min() < 1)
        if mesh.normals is not None:
            columns["NORMAL"] = mesh.normals
        if (mesh.tints == mesh.tints[0]).all():
            pbr["baseColorFactor"] = to_linear(mesh.tints[0]).tolist()
        else:
            columns["COLOR_0"] = to_linear(mesh.tints)
        if mesh.texture is not None and mesh.uv is not None:
            columns["TEXCOORD_0"] = mesh.uv * (1, -1) + (0, 1)
            pbr["baseColorTexture"] = {"index": self._texture(mesh.texture, mesh.wrap)}
        # A vertex is a corner with all its values.
        rows = np.ascontiguousarray(np.hstack(list(columns.values())), np.float32)
        _, firsts, numbers = np.unique(rows.view(f"V{rows[0].nbytes}").ravel(), True, True)
        alpha: dict[str, Any] = {"alphaMode": mesh.alpha_mode.upper() if is_clear else "OPAQUE"}
        if alpha["alphaMode"] == "MASK":
            alpha["alphaCutoff"] = mesh.alpha_cutoff
        return {
            "attributes": {name: self.accessor(values[firsts]) for name, values in columns.items()},
            "indices": self.accessor(numbers[mesh.triangles].ravel()),
            "material": self.add(
                "materials", pbrMetallicRoughness=pbr, doubleSided=not mesh.single_sided, **alpha
            ),
        }

    def _texture(self, pixels: Bytes, wrap: tuple[str, str]) -> int:
        if id(pixels) not in self._images:
            PIL.Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
            view = self.view(png.getvalue())
            self._images[id(pixels)] = self.add("images", bufferView=view, mimeType="image/png")
        if (key := (self._images[id(pixels)], wrap)) not in self._textures:
            sampler = self.add("samplers", wrapS=_WRAPS[wrap[0]], wrapT=_WRAPS[wrap[1]])
            self._textures[key] = self.add("textures", source=key[0], sampler=sampler)
        return self._textures[key]


def encode(meshes: list[PartMesh], path: Path) -> dict[Path, bytes]:
    document, parts = _Document(), defaultdict(list)
    for mesh in meshes:
        parts[mesh.part].append(mesh)
    for name, own in parts.items():
        # Positions are float32, so a part that is far away is placed by its node.
        points = np.concatenate([mesh.vertices[mesh.corners] for mesh in own])
        centre = points.mean(axis=0)
        origin = centre * (np.abs(centre).max() > 100 * np.ptp(points, axis=0).max())
        number = document.add(
            "meshes", name=name, primitives=[document.primitive(mesh, origin) for mesh in own]
        )
        document.add("nodes", name=name, mesh=number, translation=origin.tolist())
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
