"""Finding Doom WAD files and reading their maps, in the Doom, Hexen and UDMF formats."""

import os
import re
from pathlib import Path

from planecut.base.arguments import check_path
from planecut.base.atomic import PathLike
from planecut.base.files import checked_size, find_file, naming, reading, within
from planecut.errors import ReadError
from planecut.levels.doom.artwork import Artwork
from planecut.levels.doom.directory import Wad
from planecut.levels.doom.formats import read_map
from planecut.levels.doom.map import DoomMap
from planecut.scene.scene import Scene

_GAME_FOLDERS = ("/usr/share/games/doom", "/usr/share/doom", "/usr/local/share/games/doom")
_GAMES_WITH_EPISODES = ("doom.wad", "freedoom1.wad", "doom1.wad")
_GAMES_WITH_MAPS = ("doom2.wad", "freedoom2.wad")


def doom_maps(path: PathLike) -> list[str]:
    """The names of the maps in the WAD at `path`, which is looked for as by `doom_map`."""
    check_path("path", path)
    with naming(Path(path)):
        return list(Wad(locate(path)).maps)


def doom_map(path: PathLike, name: str | None = None, *, game: PathLike | None = None) -> DoomMap:
    """Read a map from a WAD.

    UDMF coordinates are rounded to 1/256. The textures may take 8 million texels, and 8 more for each byte of
    the WADs.

    Args:
        path: a bare file name is also looked for in $DOOMWADDIR, $DOOMWADPATH, /usr/share/games/doom,
            /usr/share/doom and /usr/local/share/games/doom.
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
