"""VTK, Gmsh and other files of simulations, through meshio.

It trusts its input, so it gets only formats that name no other file, and is watched for what a damaged file
could make of it: a loop at the end of the file, or an archive that unpacks without end.

Quadratic cells pass through the middle nodes of their edges, and those of higher orders keep their corners.
Faces and lines that only mark a body's boundary are left out.
"""

import html
import io
import lzma
import re
import threading
import warnings
import zlib
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from planecut.base.files import check_unpacked, read_bytes
from planecut.errors import Error, ReadError, import_extra
from planecut.readers import vtk
from planecut.scene.finite_elements import from_meshio
from planecut.scene.scene import Scene

_MOST_READS_AT_THE_END = 1000
_BLOCK = 1 << 22
_HEAD = 1 << 16
# VTK's number, the count of nodes and the dimension.
_MORE_KINDS = {"pixel": (8, 4, 2), "voxel": (11, 8, 3), "wedge15": (26, 15, 3), "pyramid13": (27, 13, 3)}
_patching = threading.Lock()


class _BeyondMeshio(Error):
    """Says what kind of VTK file it is."""


def read(path: Path) -> Scene:
    try:
        if path.suffix.lower() == ".vtk":
            kind = re.search(
                rb"(?im)^\s*DATASET\s+(POLYDATA|STRUCTURED_\w+|RECTILINEAR_GRID)", read_bytes(path, _HEAD)
            )
            if kind:
                raise _BeyondMeshio(f"VTK's {kind[1].decode().upper()}")
        return _through_meshio(path)
    except _BeyondMeshio as kind_of_file:
        return vtk.read(path, str(kind_of_file))


def _through_meshio(path: Path) -> Scene:
    meshio = import_extra("meshio", extra="meshio", purpose=f"reading {path.suffix.lower()} files")
    try:
        with _patching, _more_kinds_of_cell(meshio), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            source = _READERS[path.suffix[1:].lower()](meshio, path)
    except (Error, MemoryError):
        raise
    except Exception as error:  # meshio checks little, so damage shows as an error of any kind.
        if b"\r" in (head := read_bytes(path, _HEAD)) and b"\n" not in head:
            raise ReadError("its lines end in CR alone: save it with LF or CRLF") from None
        reason = str(error) or "it is damaged, or of another format"
        if path.suffix.lower() == ".vtk":  # It knows only some of that format's sections and types.
            raise _BeyondMeshio(f"a VTK file on which meshio fails ({reason[:80]!r})") from None
        raise ReadError(f"meshio cannot read it: {reason}") from None
    return Scene(from_meshio(source, path.stem, getattr(source, "active_field", None)))


class _FiniteFile(io.BufferedReader):
    """A file that ends a search for a line that never comes."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        self._reads_at_the_end = 0
        if self.peek(3).startswith(BOM_UTF8):
            self.read(3)

    def _counted(self, data: bytes) -> bytes:
        self._reads_at_the_end += not data
        if self._reads_at_the_end > _MOST_READS_AT_THE_END:
            raise ReadError("the file is cut short")
        return data

    def readline(self, size: int | None = -1, /) -> bytes:
        return self._counted(super().readline(size))

    def read(self, size: int | None = -1, /) -> bytes:
        return self._counted(super().read(size))

    def read1(self, size: int = -1, /) -> bytes:
        return self._counted(super().read1(size))


def _gmsh(meshio: Any, path: Path) -> Any:
    with _FiniteFile(path) as file:
        return meshio.gmsh.main.read_buffer(file)


def _vtk(meshio: Any, path: Path) -> Any:
    with _FiniteFile(path) as file, _unwarned(meshio):
        source = meshio.vtk._main.read_buffer(file)
    return _whole(source, re.findall(rb"\nCELL_TYPES +(\d{1,18})", read_bytes(path)))


def _vtu(meshio: Any, path: Path) -> Any:
    with _bounded_unpacking(meshio.vtu._vtu, path), _unwarned(meshio):
        source = meshio.vtu.read(str(path))
    data = read_bytes(path)
    active = re.search(rb'<(?:Point|Cell)Data\s[^<>]*?\bScalars="([^"<]*)"', data)  # meshio drops this mark.
    source.active_field = active and html.unescape(active[1].decode(errors="replace"))
    return _whole(source, re.findall(rb'\sNumberOfCells="\s*(\d{1,18})', data))


@contextmanager
def _unwarned(meshio: Any) -> Iterator[None]:
    """It would print that it skips cells, which `_whole` sees to."""
    quiet = {"warn": lambda *_: None}
    with _patched(vars(meshio._vtk_common), quiet), _patched(vars(meshio.vtk._vtk_42), quiet):
        yield


def _whole(source: Any, counts: list[bytes]) -> Any:
    """meshio passes over VTK's cells of kinds that it does not know, which would leave holes."""
    if sum(map(int, counts)) > sum(map(len, source.cells)):
        raise _BeyondMeshio("VTK's strips, polylines and rarer cells")
    return source


def _bounded_unpacking(module: Any, path: Path) -> AbstractContextManager[None]:
    """meshio has no hook for this, so its module gets decompressors that count."""
    total, reader = 0, threading.get_ident()

    def bounded(library: Any, start: Callable[[], Any]) -> Any:
        def decompress(data: Any) -> bytes:
            nonlocal total
            if threading.get_ident() != reader:
                return bytes(library.decompress(data))
            stream, blocks = start(), []
            while not stream.eof:
                blocks.append(stream.decompress(data, _BLOCK))
                data, total = getattr(stream, "unconsumed_tail", b""), total + len(blocks[-1])
                check_unpacked(total, path)
                if not blocks[-1] and not stream.eof:
                    raise ReadError("its compressed data is cut short")
            return b"".join(blocks)

        return SimpleNamespace(compress=library.compress, decompress=decompress)

    return _patched(
        vars(module),
        {"zlib": bounded(zlib, zlib.decompressobj), "lzma": bounded(lzma, lzma.LZMADecompressor)},
    )


@contextmanager
def _more_kinds_of_cell(meshio: Any) -> Iterator[None]:
    """Common ones that its tables lack."""
    numbers, nodes, dimensions = (
        dict(zip(_MORE_KINDS, row, strict=True)) for row in zip(*_MORE_KINDS.values(), strict=True)
    )
    with (
        _patched(meshio._vtk_common.vtk_to_meshio_type, {number: kind for kind, number in numbers.items()}),
        _patched(meshio._common.num_nodes_per_cell, nodes),
        _patched(meshio._mesh.topological_dimension, dimensions),
    ):
        yield


@contextmanager
def _patched(table: dict[Any, Any], entries: dict[Any, Any]) -> Iterator[None]:
    before = {key: table[key] for key in entries if key in table}
    table.update(entries)
    try:
        yield
    finally:
        table.update(before)
        for key in entries.keys() - before.keys():
            del table[key]


def _open_text(path: Path) -> io.TextIOWrapper:
    return io.TextIOWrapper(_FiniteFile(path), "utf-8", "replace")


def _nastran(meshio: Any, path: Path) -> Any:
    with _open_text(path) as file:
        return meshio.nastran.read(file)


def _abaqus(meshio: Any, path: Path) -> Any:
    with _open_text(path) as file:
        # meshio would open whatever that keyword names, and finds it in this way.
        keywords = (line.partition(",")[0] for line in file if not line.startswith("**"))
        if any(keyword.replace("*", "").strip().upper() == "INCLUDE" for keyword in keywords):
            raise ReadError("*INCLUDE is not followed: write the model as one file")
    with _open_text(path) as file:
        return meshio.abaqus.read(file)


_READERS = {"vtu": _vtu, "vtk": _vtk, "msh": _gmsh, "bdf": _nastran, "nas": _nastran, "inp": _abaqus}
