"""The lumps of a WAD file, through omgifol."""

import ctypes
from pathlib import Path
from types import ModuleType
from typing import Any

from planecut import limits
from planecut.base.files import read_bytes
from planecut.errors import ReadError, import_extra

GEOMETRY_LUMPS = ("THINGS", "LINEDEFS", "SIDEDEFS", "VERTEXES", "SECTORS")
_MAP_LUMPS = (*GEOMETRY_LUMPS, "SEGS", "SSECTORS", "NODES", "REJECT", "BLOCKMAP", "BEHAVIOR", "TEXTMAP")


def _omgifol() -> ModuleType:
    return import_extra("omg", extra="doom", purpose="reading a WAD")


class Wad:
    """A WAD's directory. Lumps are read when asked for."""

    def __init__(self, path: Path) -> None:
        self._data = read_bytes(path)
        self.size = len(self._data)
        self.is_game = self._data.startswith(b"IWAD")
        self._entries = self._directory()
        self._numbers: dict[tuple[str, str], int] = {}
        namespace = ""
        for number, (name, _, _) in enumerate(self._entries):
            if name in ("F_START", "FF_START", "F_END", "FF_END"):
                namespace = "flats" if name.endswith("START") else ""
            self._numbers[name, namespace] = number
        names = [entry[0] for entry in self._entries]
        self.maps = {names[n - 1]: n for n in range(1, len(names)) if names[n] in ("THINGS", "TEXTMAP")}

    def _directory(self) -> list[tuple[str, int, int]]:
        omg = _omgifol()
        # Omgifol's own WadIO would open the file for writing.
        if not self._data.startswith((b"IWAD", b"PWAD")) or len(self._data) < 12:
            raise ReadError("not a WAD: it does not begin with IWAD or PWAD")
        header, size = omg.Header.from_buffer_copy(self._data), ctypes.sizeof(omg.Entry)
        end = header.dir_ptr + header.dir_len * size
        if end > len(self._data):
            raise ReadError("the file is cut short: its directory lies past the end")
        limits.check("MAX_OBJECTS", header.dir_len, "lumps")
        entries = (omg.Entry.from_buffer_copy(self._data, at) for at in range(header.dir_ptr, end, size))
        return [(entry.name, entry.ptr, entry.size) for entry in entries]

    def _read(self, number: int) -> bytes:
        name, start, size = self._entries[number]
        if size and start + size > len(self._data):
            raise ReadError(f"the file is cut short: its lump {name} lies past the end")
        return self._data[start : start + size]

    def lump(self, name: str, namespace: str = "") -> bytes:
        """The last lump of this name, among the "flats" or outside them; empty if there is none."""
        return self._read(self._numbers[name, namespace]) if (name, namespace) in self._numbers else b""

    def map_lumps(self, name: str) -> dict[str, Any]:
        lumps: dict[str, Any] = {}
        for number in range(self.maps[name], len(self._entries)):
            kind = self._entries[number][0]
            if kind not in _MAP_LUMPS or kind in lumps:
                break
            lumps[kind] = _omgifol().Lump(self._read(number))
        return lumps
