"""VTK's surfaces and regular grids, through PyVista.

VTK allocates what a file declares, and reads on past damage. So counts are checked first, and its log after.
"""

import math
import re
import tempfile
import threading
from codecs import BOM_UTF8
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from planecut import limits
from planecut.base.files import check_unpacked, read_bytes
from planecut.errors import ReadError, import_extra
from planecut.scene.scene import Scene

_EXTENTS = re.compile(rb'Extent\s*=\s*["\']((?:\s*-?\d{1,18}){6})')
_DIMENSIONS = re.compile(rb"(?im)^\s*DIMENSIONS((?:\s+\d{1,18}){3})")
_COUNTS = re.compile(
    rb'(?i)NumberOf(?:Points|Cells|Verts|Lines|Strips|Polys|Tuples)\s*=\s*["\']\s*(\d{1,18})'
    rb"|[\r\n][ \t]*(?:POINTS|VERTICES|LINES|POLYGONS|TRIANGLE_STRIPS|CELLS|\w{4,5}_DATA)\s+(\d{1,18})"
)
_XML_KINDS = {
    ".vtp": "PolyData",
    ".vti": "ImageData",
    ".vts": "StructuredGrid",
    ".vtr": "RectilinearGrid",
    ".vtu": "UnstructuredGrid",
}
_HEAD = 1024
_logging = threading.Lock()


def read(path: Path, kind: str | None = None) -> Scene:
    """It shows the active scalars. `kind` says what a file holds whose suffix does not tell."""
    suffix = path.suffix.lower()
    pyvista = import_extra("pyvista", extra="pyvista", purpose=f"reading {kind or f'{suffix} files'}")
    data = read_bytes(path).removeprefix(BOM_UTF8)
    _check_counts(data, path)
    if suffix == ".vtk" and re.search(rb"(?im)^\s*ASCII\s*$", data[:_HEAD]):
        data += b"\n\nFIELD end 0\n"  # VTK notices a word among numbers, but not the end of the file.
    # From a copy, since VTK knows no byte order mark.
    with tempfile.TemporaryDirectory() as folder, _listening() as log:
        (copy := Path(folder) / path.name).write_bytes(data)
        reader = _reader_of(suffix)
        reader.SetFileName(str(copy))
        reader.Update()
    if said := log.GetOutput().strip().splitlines():
        reason = re.sub(r"^vtk\w+ \(\w+\): ", "", said[len(said) > 1]).replace(str(copy), path.name)
        raise ReadError(f"VTK cannot read it: {reason}")
    if (source := pyvista.wrap(reader.GetOutputDataObject(0))) is None:
        raise ReadError("VTK cannot read it: it is damaged, or of another format")
    return Scene([item.named(path.stem) for item in Scene(source).objects])


def _reader_of(suffix: str) -> Any:
    if suffix != ".vtk":
        return getattr(import_module("vtkmodules.vtkIOXML"), f"vtkXML{_XML_KINDS[suffix]}Reader")()
    reader = import_module("vtkmodules.vtkIOLegacy").vtkDataSetReader()
    for arrays in "Scalars", "ColorScalars", "Vectors", "Tensors", "Normals", "Fields":
        getattr(reader, f"ReadAll{arrays}On")()
    return reader


@contextmanager
def _listening() -> Iterator[Any]:
    """VTK has one log, which otherwise goes to the terminal."""
    core = import_module("vtkmodules.vtkCommonCore")
    with _logging:
        log, usual = core.vtkStringOutputWindow(), core.vtkOutputWindow.GetInstance()
        verbosity = core.vtkLogger.GetCurrentVerbosityCutoff()
        core.vtkOutputWindow.SetInstance(log)
        core.vtkLogger.SetStderrVerbosity(core.vtkLogger.VERBOSITY_OFF)
        try:
            yield log
        finally:
            core.vtkLogger.SetStderrVerbosity(verbosity)
            core.vtkOutputWindow.SetInstance(usual)


def _check_counts(data: bytes, path: Path) -> None:
    counts = [int(first or second) for first, second in _COUNTS.findall(data)]
    counts += (math.prod(map(int, sides.split())) for sides in _DIMENSIONS.findall(data))
    for extent in _EXTENTS.findall(data):
        ends = list(map(int, extent.split()))
        counts.append(
            math.prod(abs(high - low) + 1 for low, high in zip(ends[::2], ends[1::2], strict=False))
        )
    limits.check_faces(max(counts, default=0), "nodes or cells")
    check_unpacked(max(counts, default=0), path)
