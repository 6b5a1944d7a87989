"""Doom WAD files, through omgifol: maps in the Doom, Hexen and UDMF formats."""

import ctypes
import os
import re
from pathlib import Path
from types import ModuleType
from typing import Any

from planecut import limits
from planecut.base.arguments import check_path
from planecut.base.atomic import PathLike
from planecut.base.files import checked_size, find_file, naming, read_bytes, reading, within
from planecut.errors import LimitError, ReadError, import_extra
from planecut.levels.doom.artwork import Artwork
from planecut.levels.doom.formats import MAP_LUMPS, read_map
from planecut.levels.doom.map import DoomMap
from planecut.scene.scene import Scene

_GAME_FOLDERS = ("/usr/share/games/doom", "/usr/share/doom", "/usr/local/share/games/doom")
_GAMES_WITH_EPISODES = ("doom.wad", "freedoom1.wad", "doom1.wad")
_GAMES_WITH_MAPS = ("doom2.wad", "freedoom2.wad")


def _omgifol() -> ModuleType:
    return import_extra("omg", extra="doom", purpose="reading a WAD")


class Wad:
    """A WAD's directory. Lumps are read when asked for."""

    def __init__(self, path: Path) -> None:
        self._data = read_bytes(path)
        self.size = len(self._data)
        self.is_game = self._data.startswith(b"IWAD")
        self._entries = self._directory()
        self._places: dict[tuple[str, str], int] = {}
        namespace = ""
        for number, (name, _, _) in enumerate(self._entries):
            if name in ("F_START", "FF_START", "F_END", "FF_END"):
                namespace = "flats" if name.endswith("START") else ""
            self._places[name, namespace] = number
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
        if header.dir_len > limits.MAX_OBJECTS:
            raise LimitError(f"it has over {limits.MAX_OBJECTS:,} lumps (planecut.limits.MAX_OBJECTS)")
        entries = (omg.Entry.from_buffer_copy(self._data, at) for at in range(header.dir_ptr, end, size))
        return [(entry.name, entry.ptr, entry.size) for entry in entries]

    def _read(self, number: int) -> bytes:
        name, start, size = self._entries[number]
        if size and start + size > len(self._data):
            raise ReadError(f"the file is cut short: its lump {name} lies past the end")
        return self._data[start : start + size]

    def lump(self, name: str, namespace: str = "") -> bytes:
        """The last lump of this name, among the "flats" or outside them; empty if there is none."""
        return self._read(self._places[name, namespace]) if (name, namespace) in self._places else b""

    def map_lumps(self, name: str) -> dict[str, Any]:
        lumps: dict[str, Any] = {}
        for number in range(self.maps[name], len(self._entries)):
            kind = self._entries[number][0]
            if kind not in MAP_LUMPS or kind in lumps:
                break
            lumps[kind] = _omgifol().Lump(self._read(number))
        return lumps


def doom_maps(path: PathLike) -> list[str]:
    """The names of the maps in a WAD."""
    check_path("path", path)
    with naming(Path(path)):
        return list(Wad(locate(path)).maps)


def doom_map(path: PathLike, name: str | None = None, *, game: PathLike | None = None) -> DoomMap:
    """Read a map from a WAD.

    Args:
        path: a bare file name is also looked for where games are installed.
        name: such as "MAP12" or "E1M1". By default the first map.
        game: the WAD that has the textures which this one lacks. By default, an add-on uses an installed
            Doom or Freedoom.
    """
    check_path("path", path)
    with reading() as files:
        found = _map_in(path, name, game)
    found.sources = files.sources
    return found


def _map_in(path: PathLike, name: str | None, game: PathLike | None) -> DoomMap:
    fallbacks = []
    if game is not None:
        check_path("game", game)
        with naming(Path(game)):
            fallbacks.append(Wad(locate(game)))
    with naming(Path(path)):
        file = locate(path)
        wad = Wad(file)
        if not wad.maps:
            raise ReadError("the file holds no maps")
        chosen = next(iter(wad.maps)) if name is None else str(name).upper()
        if chosen not in wad.maps:
            raise ReadError(f"there is no map {name!r}: choose from {', '.join(list(wad.maps)[:100])}")
        if game is None and not wad.is_game:
            fallbacks = _installed_game(file, chosen)
        with within(chosen):
            return read_map(chosen, wad.map_lumps(chosen), Artwork([wad, *fallbacks]))


def read(path: PathLike, name: str | None = None) -> Scene:
    found = doom_map(path, name)
    with naming(Path(path)):
        return found.scene()


def locate(path: PathLike) -> Path:
    """The file itself or, for a bare name that is not in this folder, an installed one."""
    file = Path(path)
    if os.fspath(path) == file.name and not os.path.lexists(file):
        file = _installed(file.name) or file
    checked_size(file)
    return file


def _installed(name: str, *first: Path) -> Path | None:
    """Look where Doom's ports do."""
    named = [os.environ.get("DOOMWADDIR", ""), *os.environ.get("DOOMWADPATH", "").split(os.pathsep)]
    folders = [*first, *(Path(folder) for folder in (*named, *_GAME_FOLDERS) if folder)]
    return next((found for folder in folders if (found := find_file(folder, name))), None)


def _installed_game(addon: Path, map_name: str) -> list[Wad]:
    games = _GAMES_WITH_EPISODES if re.fullmatch(r"E\dM\d+", map_name) else _GAMES_WITH_MAPS
    for game in games:
        if found := _installed(game, addon.parent):
            with naming(found):
                return [Wad(found)]
    return []
