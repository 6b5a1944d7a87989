"""STEP, meshed by Open CASCADE through the `cascadio` package.

It runs in a process of its own: it cannot be interrupted, prints as it goes, and may crash on a damaged file.
"""

import os
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from planecut.base import jobs
from planecut.base.files import read_bytes
from planecut.base.units import UNITS
from planecut.errors import ReadError, import_extra
from planecut.readers.gltf import objects_in
from planecut.scene.scene import Scene
from planecut.scene.transforms import scaling

# Relative to each edge, so that a watch and a ship are equally smooth; a full circle gets about 60 sides.
_CONVERT = """
import cascadio
cascadio.step_to_glb("model.step", "model.glb", tol_linear=0.01, tol_angular=0.2, tol_relative=True)
"""
_SI_PREFIXES = {
    b".MICRO.": "um",
    b".MILLI.": "mm",
    b".CENTI.": "cm",
    b".DECI.": "dm",
    b"$": "m",
    b".KILO.": "km",
}
_CONVERTED = {b"INCH": "in", b"FOOT": "ft", b"MILLIMET": "mm", b"CENTIMET": "cm", b"MET": "m"}
_FILE_NAME = rb"((?i:DOCUMENT_FILE|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT)\s*\(\s*')"
# Other documents, such as data sheets, are only attached.
_EXTERNAL_PART = re.compile(
    rb"'external definition'|DOCUMENT_TYPE\s*\(\s*'geometry'|"
    + _FILE_NAME
    + rb"[^']*\.(?:ste?p[zx]?|p21|jt)'",
    re.IGNORECASE,
)
_POLL = 0.1  # Seconds.
_USUAL_SPEED = 1e6  # Bytes a second. The mesher reports no progress, so it is estimated.


def read(path: Path) -> Scene:
    if find_spec("cascadio") is None:
        import_extra("cascadio", extra="step", purpose=f"{path}: reading STEP")
    data = read_bytes(path).removeprefix(b"\xef\xbb\xbf")
    if b"ISO-10303-21" not in data[:4096].upper():
        raise ReadError("line 1: not a STEP file, which starts with 'ISO-10303-21;'")
    if b"END-ISO-10303-21" not in data[-65536:].upper():
        raise ReadError("truncated: the file ends without 'END-ISO-10303-21;'")
    if re.search(rb"(?i:DOCUMENT_FILE)\s*\(", data):
        if _EXTERNAL_PART.search(data):
            raise ReadError("the assembly keeps its parts in other files; export it as one file")
        data = re.sub(_FILE_NAME + rb"(?:[^']|'')*+'", rb"\1'", data)  # So that the mesher opens none.
    unit = _unit(data)
    scene = Scene(objects_in(_to_glb(data), path), up=(0, 0, 1), unit=unit or "m")
    return scene.transformed(scaling(UNITS["m"] / UNITS[unit or "m"]))  # The mesher gives metres.


def _unit(data: bytes) -> str | None:
    """The first length unit that a shape is given in. Others may serve only to define that one."""
    for context in re.finditer(rb"GLOBAL_UNIT_ASSIGNED_CONTEXT\s*\(\s*\(([^)]{0,200})", data):
        for number in re.findall(rb"#\d+", context[1]):
            entity = re.search(number + rb"\s*=([^;]{0,1000})", data)
            if not entity or b"LENGTH_UNIT" not in entity[1]:
                continue
            if named := re.search(rb"CONVERSION_BASED_UNIT\s*\(\s*'([^']*)", entity[1]):
                return next(
                    (unit for key, unit in _CONVERTED.items() if named[1].upper().startswith(key)), None
                )
            prefix = re.search(rb"SI_UNIT\s*\(\s*([^\s,]+)", entity[1])
            return _SI_PREFIXES.get(prefix[1]) if prefix else None
        break
    return "mm"


def _to_glb(data: bytes) -> bytes:
    with tempfile.TemporaryDirectory(prefix="planecut-") as name:
        folder = Path(name)
        (folder / "model.step").write_bytes(data)
        paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(
                [sys.executable, "-c", _CONVERT],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": paths},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            ) as child,
        ):
            try:
                _wait(child, 1 + len(data) / _USUAL_SPEED)
            finally:
                child.kill()
        output = re.sub(r"\x1b\[[\d;]*m", "", (folder / "log").read_text(errors="replace"))
        complaints = [line.strip(" *") for line in output.splitlines() if re.search(r"ERR|Error", line)]
        if child.returncode or complaints or not (folder / "model.glb").is_file():
            cause = " ".join(complaints[0].split()) if complaints else "it holds no surfaces, or is damaged"
            raise ReadError(f"Open CASCADE could not mesh it: {cause[:200]}")
        return read_bytes(folder / "model.glb")


def _wait(child: "subprocess.Popen[bytes]", usual_seconds: float) -> None:
    start = time.monotonic()
    while child.poll() is None:
        elapsed = time.monotonic() - start
        jobs.report("meshing", elapsed / (elapsed + usual_seconds))
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL)
