"""STL, in text and in binary. Equal corners are welded, and the stored normals are ignored.

Binary files may have face colours in VisCAM's or Materialise's manner. Attributes that are all 0x8000 or all
0xFFFF, or that count the faces, are not colours.
"""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut.base.arrays import Floats, Ints, offsets_of
from planecut.base.colors import SURFACE_COLOR
from planecut.base.files import checked_size, read_bytes
from planecut.errors import ReadError
from planecut.geometry.topology import weld
from planecut.readers.parts import mesh_runs
from planecut.readers.text import TextFile, decoded
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene

_HEADER = 84
_SAMPLE = 1024
_TEXT_START = re.compile(rb"[\r\n]\s*outer\s+loop|^\xff\xfes\0|^\xfe\xff\0s", re.IGNORECASE)  # Or UTF-16.
_FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attribute", "<u2")])
_KEYWORDS = ("vertex", "facet", "outer", "endloop", "endfacet", "solid", "endsolid", "end", "color")


def read(path: Path) -> Scene:
    head, size = read_bytes(path, _SAMPLE), checked_size(path)
    count = int.from_bytes(head[80:_HEADER], "little")
    # Binary files may start with "solid" too, but their size fits their count, and they have zero bytes.
    if size != _HEADER + count * _FACET.itemsize and (b"\0" not in head or _TEXT_START.search(head)):
        return Scene(_read_text(TextFile(read_bytes(path)), path.stem), up=(0, 0, 1))
    if size < _HEADER:
        raise ReadError(f"truncated: a binary STL has a header of {_HEADER} bytes, and the file has {size}")
    if count > (held := (size - _HEADER) // _FACET.itemsize):
        raise ReadError(f"truncated: the header promises {count:,} faces, but the file holds {held:,}")
    limits.check_faces(count)
    return Scene(_read_binary(read_bytes(path), count, path.stem), up=(0, 0, 1))


def _read_binary(data: bytes, count: int, name: str) -> list[Mesh]:
    spare = data[_HEADER + count * _FACET.itemsize :]
    if len(spare) % _FACET.itemsize == 0 and spare.strip(b"\0 \r\n"):
        held = count + len(spare) // _FACET.itemsize
        raise ReadError(f"the header promises {count:,} faces, but the file holds {held:,}")
    facets = np.frombuffer(data, _FACET, count, _HEADER)
    if not (valid := np.isfinite(facets["corners"])).all():
        face = int(np.argmin(valid)) // 9
        place = f"face {face} (byte {_HEADER + face * _FACET.itemsize})"
        raise ReadError(f"{place}: a coordinate is not a finite number")
    corners = facets["corners"].astype(np.float64).reshape(-1, 3)
    colors = _colors(data[:80], facets["attribute"])
    return [_mesh(corners, np.arange(count + 1) * 3, colors, name)] if count else []


def _colors(header: bytes, attributes: NDArray[np.uint16]) -> Floats | None:
    """Five bits a channel, by one of two customs: Materialise's if the header says COLOR=, else VisCAM's."""
    flagged = attributes >= 0x8000
    default = re.search(rb"COLOR=(...)", header, re.DOTALL)
    # Some programs fill the field with a flag and no colour, or with the face's number.
    steps = np.diff(attributes)
    is_filler = (attributes[:1] == 0x8000).all() or (attributes[:1] == 0xFFFF).all()
    is_unused = (is_filler and not steps.any()) or (len(steps) > 31 and (steps == 1).all())
    if not default and (is_unused or not flagged.any()):
        return None
    channels = (attributes[:, None] >> np.array([0, 5, 10]) & 31) / 31
    if default:
        # Some exporters write only the header's colour. Their zeros are not meant as black.
        shared = flagged | (not attributes.any())
        return np.where(shared[:, None], np.frombuffer(default[1], np.uint8) / 255, channels)
    return np.where(flagged[:, None], channels[:, ::-1], SURFACE_COLOR[:3])


def _read_text(text: TextFile, default_name: str) -> list[Mesh]:
    tables = text.scan(_KEYWORDS)
    vertices, facets, solids = tables["vertex"], tables["facet"], tables["solid"].positions
    text.forbid(tables[""], "not an STL statement")
    text.require_numbers(vertices)
    text.require(vertices, vertices.lengths == 3, "a vertex needs 3 coordinates")
    if not facets.size:
        return []
    ends = [*tables["endsolid"].positions[-1:]]
    ends += [at for at in tables["end"].positions[-1:] if text.argument(at).lower().startswith(b"solid")]
    if max(ends, default=0) < max([facets.positions[-1], *solids[-1:]]):
        text.fail(len(text.data.rstrip()), "truncated: the file ends without 'endsolid'")
    text.require(vertices, vertices.positions > facets.positions[0], "a vertex stands outside any facet")
    sizes = np.diff(np.searchsorted(vertices.positions, facets.positions), append=vertices.size)
    text.require(facets, sizes >= 3, "a facet needs 3 'vertex' lines")
    loops = np.diff(np.searchsorted(tables["outer"].positions, facets.positions), append=tables["outer"].size)
    text.require(facets, loops <= 1, "a facet has more than one loop")

    offsets, corners = offsets_of(sizes), vertices.columns(0, 3)
    owners = np.searchsorted(solids, facets.positions)
    meshes = []
    for start, end in mesh_runs(owners):
        name = " ".join(decoded(text.argument(solids[owners[start] - 1])).split()) if owners[start] else ""
        name = name or (default_name if len(solids) < 2 else f"{default_name}-{owners[start]}")
        bounds = offsets[start : end + 1]
        meshes.append(_mesh(corners[bounds[0] : bounds[-1]], bounds - bounds[0], None, name))
    return meshes


def _mesh(corners: Floats, offsets: Ints, colors: Floats | None, name: str) -> Mesh:
    vertices, numbers = weld(corners)
    return Mesh(vertices, numbers, colors, name, offsets=offsets)
