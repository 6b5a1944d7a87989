"""The container of glTF 2.0: its JSON, and the binary arrays that the JSON describes."""

import base64
import binascii
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote, unquote_to_bytes

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut.base.files import find_beside, read_bytes, within
from planecut.errors import ReadError, import_extra
from planecut.readers.gltf_schema import COMPONENTS, ITEMS, LISTS, ROOT, WIDTHS, check

_DRACO = "KHR_draco_mesh_compression"
# Extensions that are read, or that leave the geometry as it is.
_HARMLESS = (
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "KHR_lights_",
    "KHR_mesh_quantization",
    "KHR_node_",
    "KHR_animation_pointer",
    "KHR_xmp",
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    _DRACO,
)


class GltfDocument:
    """A .gltf or .glb file. Buffers are read when first used."""

    def __init__(self, data: bytes, path: Path) -> None:
        self.path = path
        self._size = len(data)
        self._buffers: dict[int, memoryview] = {}
        self._arrays: dict[int, NDArray[Any]] = {}
        self._checked: set[tuple[str, int]] = set()
        source, self._embedded = _split_glb(data) if data.startswith(b"glTF") else (data, None)
        try:
            self.json: dict[str, Any] = json.loads(source, parse_float=_number)
        except json.JSONDecodeError as error:
            raise ReadError(f"line {error.lineno}: not valid glTF, or truncated: {error.msg}") from None
        except (ValueError, RecursionError):
            raise ReadError("not glTF: it is neither JSON nor starts with 'glTF'") from None
        check(self.json, ROOT, "the file")
        if not (version := str(self.json["asset"]["version"])).startswith("2"):
            raise ReadError(f"glTF {version} is not supported, only 2.0")
        check(self.json, LISTS, "the file")
        for name in self.json.get("extensionsRequired", ()):
            if not name.startswith(_HARMLESS):
                other = ", or unpack it: gltfpack -i IN.glb -o OUT.glb" if "meshopt" in name else ""
                raise ReadError(f"the extension {name} is not supported; export the model without it{other}")

    def item(self, kind: str, number: int) -> Any:
        """A member of one of the file's lists, of the shape that `ITEMS` gives it."""
        items = self.json.get(kind, ())
        if number >= len(items):
            raise ReadError(f"{kind}[{number}] is out of range: the file has {len(items)}")
        if (kind, number) not in self._checked:
            check(items[number], ITEMS[kind], f"{kind}[{number}]")
            self._checked.add((kind, number))
        return items[number]

    def view(self, number: int) -> memoryview:
        view = self.item("bufferViews", number)
        buffer = self._buffer(view["buffer"])
        start, length = view.get("byteOffset", 0), view["byteLength"]
        if not 0 <= start <= start + length <= len(buffer):
            raise ReadError(
                f"truncated: bufferViews[{number}] ends at byte {start + length:,} of {len(buffer):,}"
            )
        return buffer[start : start + length]

    def _buffer(self, number: int) -> memoryview:
        if number not in self._buffers:
            uri = self.item("buffers", number).get("uri")
            if uri is None:
                data: bytes | memoryview | None = self._embedded
            elif (data := inline_bytes(uri)) is None and (file := find_beside(self.path, unquote(uri))):
                data = read_bytes(file)
            if data is None:
                note = "; planecut fetches no URL" if "://" in (uri or "") else ""
                raise ReadError(f"the buffer {(uri or 'of the binary chunk')[:200]!r} was not found{note}")
            self._buffers[number] = memoryview(data)
        return self._buffers[number]

    def array(self, number: int, *widths: int, count: int | None = None) -> NDArray[Any]:
        """An accessor as (count, width), if it has one of these widths. Normalised integers become floats."""
        if number not in self._arrays:
            accessor = self.item("accessors", number)
            with within(f"accessors[{number}]"):
                self._arrays[number] = _scaled(self._decode(accessor), accessor)
        rows, width = self._arrays[number].shape
        if width not in widths:
            raise ReadError(f"accessors[{number}] has {width} numbers to a value, not {widths[0]}")
        if count is not None and rows < count:
            raise ReadError(f"accessors[{number}] has {rows:,} values, but {count:,} are needed")
        return self._arrays[number][:count]

    def decompress(self, primitive: dict[str, Any]) -> None:
        """Fill a primitive's accessors from its Draco stream, unless the file has them in plain form too."""
        packed, attributes = primitive.get("extensions", {}).get(_DRACO), primitive["attributes"]
        if packed is None or "bufferView" in self.item("accessors", attributes["POSITION"]):
            return
        draco = import_extra("DracoPy", extra="draco", purpose=f"{self.path}: reading Draco compression")
        for number in (attributes["POSITION"], primitive.get("indices", attributes["POSITION"])):
            limits.check_faces(self.item("accessors", number)["count"] // 3)
        try:
            mesh = draco.decode(bytes(self.view(packed["bufferView"])))
        except (draco.FileTypeException, draco.EncodingFailedException, ValueError) as error:
            raise ReadError(f"the Draco stream is damaged: {error}") from None
        for name in packed["attributes"].keys() & attributes.keys():
            stored = mesh.get_attribute_by_unique_id(packed["attributes"][name])
            if stored is None or stored["data"] is None:
                raise ReadError(f"the Draco stream lacks {name}")
            self._arrays[attributes[name]] = _scaled(stored["data"], self.item("accessors", attributes[name]))
        if "indices" in primitive:
            self._arrays[primitive["indices"]] = np.reshape(getattr(mesh, "faces", ()), (-1, 1))

    def _decode(self, accessor: dict[str, Any]) -> NDArray[Any]:
        kind = np.dtype(COMPONENTS[accessor["componentType"]])
        shape = (accessor["count"], WIDTHS[accessor["type"]])
        if "bufferView" in accessor:
            values = self._read(accessor, kind, shape)
        else:
            self._check_unstored(shape[0])
            values = np.zeros(shape, kind)
        if sparse := accessor.get("sparse"):
            index_kind = np.dtype(COMPONENTS[sparse["indices"]["componentType"]])
            indices = self._read(sparse["indices"], index_kind, (sparse["count"], 1))[:, 0]
            if len(indices) and indices.max() >= len(values):
                raise ReadError(f"sparse index {indices.max()} is out of range for {len(values):,} values")
            values = values.copy()
            values[indices] = self._read(sparse["values"], kind, (sparse["count"], shape[1]))
        return values

    def _check_unstored(self, count: int) -> None:
        """Zeros cost a file nothing. Real ones go with stored values, such as the vertices that they move."""
        limits.check_faces(count, "values")
        if count > self._size + sum(map(len, self._buffers.values())):
            raise ReadError(f"{count:,} values are promised, but the file holds no data for so many")

    def _read(self, place: dict[str, Any], kind: np.dtype[Any], shape: tuple[int, int]) -> NDArray[Any]:
        view, start = self.view(place["bufferView"]), place.get("byteOffset", 0)
        size = shape[1] * kind.itemsize
        stride = max(self.item("bufferViews", place["bufferView"]).get("byteStride", 0), size)
        if start > len(view) or start + stride * (shape[0] - 1) + size > len(view):
            raise ReadError(f"truncated: {shape[0]:,} values are promised, but {len(view):,} bytes hold them")
        return np.ndarray(shape, kind, view, start, (stride, kind.itemsize))


def _number(text: str) -> float:
    """glTF allows a whole number to be written as 2.0."""
    value = float(text)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def _scaled(values: NDArray[Any], accessor: dict[str, Any]) -> NDArray[Any]:
    if not accessor.get("normalized") or values.dtype.kind == "f":
        return values
    fractions: NDArray[Any] = np.maximum(values / np.iinfo(values.dtype).max, -1)
    return fractions


def inline_bytes(uri: str) -> bytes | None:
    """The content of a data: URI."""
    if not uri.startswith("data:"):
        return None
    header, _, content = uri.partition(",")
    data = unquote_to_bytes(content.encode(errors="replace"))
    try:  # Some omit the padding.
        return base64.b64decode(data + b"==") if header.endswith(";base64") else data
    except binascii.Error:
        raise ReadError("a data: URI is not valid base64") from None


def _split_glb(data: bytes) -> tuple[bytes, memoryview | None]:
    if len(data) < 20:
        raise ReadError("truncated: the file ends inside its header")
    version, length = struct.unpack_from("<II", data, 4)
    if version != 2:
        raise ReadError(f"glTF {version} is not supported, only 2.0")
    if length > len(data):
        raise ReadError(f"truncated: the header promises {length:,} bytes, but the file holds {len(data):,}")
    chunks: dict[bytes, memoryview] = {}
    start = 12
    while start + 8 <= length and len(chunks) < 2:
        size, kind = struct.unpack_from("<I4s", data, start)
        if start + 8 + size > len(data) or kind in chunks:
            raise ReadError(f"byte {start}: the chunk is damaged or truncated")
        chunks[kind] = memoryview(data)[start + 8 : start + 8 + size]
        start += 8 + size
    return bytes(chunks.get(b"JSON", b"")).rstrip(b"\0"), chunks.get(b"BIN\0")
