"""A scene stands still, so its doors stand open.

A door is a sector that a line's action moves. Most lift their ceiling; bars and some walls sink their floor.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from planecut.levels.doom.records import Linedef, Sector

PLAYER_HEIGHT = 56
_LINTEL = 4  # An open door stops this far under the lowest ceiling beside it.

# The actions of Hexen and ZDoom, whose first argument is a tag.
_HEXEN_LIFTING = {11, 12, 13, 14, 41, 105, 106, 198, 202, 252}
_HEXEN_SINKING = {20, 21, 22, 36, 62, 63, 206, 241, 242}


class Action(NamedTuple):
    lifts: bool
    """Whether the ceiling rises. Otherwise the floor sinks."""
    is_manual: bool
    """Whether it moves the sector behind its line. Otherwise it moves those with its tag."""


def doom_action(number: int) -> Action | None:
    from omg.lineinfo import decode

    # Omgifol's table has 115 (a fast door that stays open) under another number.
    kind, *words = ("DOOR SR OSO" if number == 115 else decode(number)).split() or [""]
    if (kind == "DOOR" and not {"CSC", "CWO"} & set(words)) or (kind == "CEIL" and "UP" in words):
        return Action(True, bool({"P1", "PR"} & set(words)))
    if (kind == "FLOOR" and "DOWN" in words) or (kind == "PLAT" and "LNF" in words):
        return Action(False, bool({"P1", "PR"} & set(words)))
    return None


def hexen_action(number: int, tag: int) -> Action | None:
    return Action(number in _HEXEN_LIFTING, not tag) if number in _HEXEN_LIFTING | _HEXEN_SINKING else None


def opened(sectors: Sequence[Sector], lines: Iterable[Linedef], doors: dict[int, bool]) -> list[Sector]:
    """The sectors with each door open. `doors` tells for some sectors whether they lift or sink."""
    shut = {n: lifts for n, lifts in doors.items() if sectors[n].ceiling - sectors[n].floor < PLAYER_HEIGHT}
    beside: dict[int, set[int]] = defaultdict(set)
    for line in lines:
        if line.front and line.back and line.front.sector != line.back.sector:
            beside[line.front.sector].add(line.back.sector)
            beside[line.back.sector].add(line.front.sector)
    result = list(sectors)
    # From the rooms inward, since a door may be several sectors deep.
    ready = [n for n in shut if beside[n] - shut.keys()]
    while ready:
        moved = {n: _open(sectors[n], shut[n], [result[m] for m in beside[n] - shut.keys()]) for n in ready}
        for number, sector in moved.items():
            result[number] = sector
            del shut[number]
        ready = sorted({other for number in ready for other in beside[number] if other in shut})
    return result


def _open(door: Sector, lifts: bool, neighbours: list[Sector]) -> Sector:
    rooms = [sector for sector in neighbours if sector.floor < sector.ceiling] or neighbours
    if lifts:
        return door._replace(ceiling=max(min(room.ceiling for room in rooms) - _LINTEL, door.ceiling))
    return door._replace(floor=min(door.floor, *(room.floor for room in rooms)))
