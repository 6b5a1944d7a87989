"""IGES, as Open CASCADE reads it. It follows no references to other files.

Loose faces are sewn together.
"""

import re
from codecs import BOM_UTF8
from pathlib import Path

from planecut.base.files import read_bytes
from planecut.errors import ReadError
from planecut.readers import mesher
from planecut.scene.scene import Scene

_UNIT_FLAGS = {1: "in", 4: "ft", 6: "m", 7: "km", 9: "um", 10: "cm"}
_UNIT_FIELD = 13
_SECTION = slice(72, 73)  # The column that says what a line is.


def read(path: Path) -> Scene:
    mesher.check_installed(path, "IGES")
    lines = [line for line in read_bytes(path).removeprefix(BOM_UTF8).splitlines() if line.strip()]
    if not lines or lines[0][_SECTION] not in (b"S", b"G"):
        raise ReadError("line 1: not an IGES file, which has an S in column 73")
    if not any(line[_SECTION] == b"T" for line in lines[-2:]):
        raise ReadError("truncated: the last line has no T in column 73")
    unit = _unit(b"".join(line[:72] for line in lines if line[_SECTION] == b"G"))
    return mesher.scene_of({"0.iges": b"\n".join([*lines, b""])}, path, unit)


def _unit(header: bytes) -> str:
    """From the global section, whose strings are a length, an H, and then anything."""
    comma = header[2:3] if header.startswith(b"1H") else b","
    for _ in range(_UNIT_FIELD):
        string = re.match(rb"\s*(\d{1,9})H", header)
        header = header[string.end() + int(string[1]) if string else 0 :].partition(comma)[2]
    flag = re.match(rb"\s*(\d{1,2})", header)
    return _UNIT_FLAGS.get(int(flag[1]) if flag else 1, "mm")
