"""From omgifol's records, in the Doom, Hexen and UDMF formats, to one kind of map."""

import codecs
import ctypes
import operator
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

from planecut.errors import InputError
from planecut.levels.doom.artwork import Artwork
from planecut.levels.doom.directory import GEOMETRY_LUMPS
from planecut.levels.doom.doors import Action, doom_action, hexen_action
from planecut.levels.doom.map import DoomMap
from planecut.levels.doom.noding import check_count
from planecut.levels.doom.records import NO_TEXTURE, Linedef, Sector, Side, Start

_STARTS = (1, 2, 3, 4, 11)  # Kinds of thing: the four players, and any in a deathmatch.
_NO_SIDE = (-1, 0xFFFF)
_BOSS_TAG = 666  # Sectors with it open when a boss dies, and no line names them.
_FARTHEST = 1 << 20  # The binary formats end at 32,768, and no port goes past 262,144.

Item = TypeVar("Item")


class _Fields(NamedTuple):
    """What omgifol calls the fields of each record, in the order that we take them."""

    sector: str
    side: str
    line: str


_BINARY = _Fields(
    "z_floor z_ceil tx_floor tx_ceil light tag",
    "sector tx_up tx_low tx_mid off_x off_y",
    "vx_a vx_b front back impassable upper_unpeg lower_unpeg action tag",
)
_HEXEN = _BINARY._replace(line=_BINARY.line.replace("tag", "arg0"))
_TEXT = _Fields(
    "heightfloor heightceiling texturefloor textureceiling lightlevel id",
    "sector texturetop texturebottom texturemiddle offsetx offsety",
    "v1 v2 sidefront sideback blocking dontpegtop dontpegbottom special arg0",
)


def read_map(name: str, lumps: dict[str, Any], artwork: Artwork) -> DoomMap:
    editor, fields, is_hexen = _open(lumps)
    check_count(len(editor.linedefs))
    sectors, tagged = [], defaultdict(list)
    for number, (floor, ceiling, below, above, light, tag) in enumerate(_rows(editor.sectors, fields.sector)):
        sectors.append(
            Sector(_length(floor), _length(ceiling), _name(below), _name(above), int(_length(light)))
        )
        tagged[tag].append(number)
    points = [(_length(x), _length(y)) for x, y in _rows(editor.vertexes, "x y")]
    sides = [
        Side(_whole(sector), _name(upper), _name(lower), _name(middle), _length(x), _length(y))
        for sector, upper, lower, middle, x, y in _rows(editor.sidedefs, fields.side)
    ]

    def side(number: int) -> Side | None:
        if _whole(number) in _NO_SIDE and not 0 <= number < len(sides):
            return None
        found = _item(sides, number, "sidedef")
        _item(sectors, found.sector, "sector")
        return found

    lines = []
    doors = dict.fromkeys(tagged[_BOSS_TAG], False)
    for start, end, front, back, *flags, special, tag in _rows(editor.linedefs, fields.line):
        ends = _item(points, start, "vertex"), _item(points, end, "vertex")
        lines.append(line := Linedef(*ends, side(front), side(back), *map(bool, flags)))
        if special and (action := hexen_action(special, tag) if is_hexen else doom_action(_whole(special))):
            for number in _moved(action, line, tagged[tag] if tag else []):
                doors[number] = action.lifts or doors.get(number, False)
    if not any(line.start != line.end and (line.front or line.back) for line in lines):
        raise InputError("it has no lines")
    return DoomMap(name, lines, sectors, _start(editor.things), doors, artwork)


def _open(lumps: dict[str, Any]) -> tuple[Any, _Fields, bool]:
    """Omgifol's editor, the names of its fields, and whether its actions are numbered as in Hexen."""
    import omg

    if "TEXTMAP" in lumps:
        try:
            editor = omg.UMapEditor({"TEXTMAP": omg.Lump(_as_omgifol_reads_it(lumps["TEXTMAP"].data))})
        except Exception as error:  # Its parser raises the base class.
            raise InputError(f"its TEXTMAP cannot be read: {str(error)[:200]}") from None
        return (
            editor,
            _TEXT,
            str(editor.namespace).lower() not in ("doom", "heretic", "strife", "zdoomtranslated"),
        )
    is_hexen = "BEHAVIOR" in lumps
    thing, line = (omg.ZThing, omg.ZLinedef) if is_hexen else (omg.Thing, omg.Linedef)
    editor = omg.MapEditor()
    for lump, record in zip(GEOMETRY_LUMPS, (thing, line, omg.Sidedef, omg.Vertex, omg.Sector), strict=True):
        if lump not in lumps:
            raise InputError(f"it has no {lump} lump")
        data = lumps[lump].data
        count, rest = divmod(len(data), ctypes.sizeof(record))
        if rest:
            raise InputError(f"its {lump} lump ends in the middle of a record")
        check_count(count // 2)  # A line has two sides.
        setattr(editor, lump.lower(), (record * count).from_buffer_copy(data))
    return editor, _HEXEN if is_hexen else _BINARY, is_hexen


def _as_omgifol_reads_it(text: bytes) -> bytes:
    """UDMF allows any letter case and comments anywhere; omgifol's parser is stricter."""
    tokens = rb'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?(?:\*/|\Z)'
    bare = re.sub(tokens, lambda match: match[1] or b" ", text.removeprefix(codecs.BOM_UTF8), flags=re.DOTALL)
    return bare.lower().replace(b"\r", b" ")


def _rows(records: Sequence[Any], fields: str) -> list[tuple[Any, ...]]:
    return list(map(operator.attrgetter(*fields.split()), records))


def _item(items: Sequence[Item], number: int, what: str) -> Item:
    if not 0 <= _whole(number) < len(items):
        raise InputError(f"it refers to {what} {number}, but has only {len(items)}")
    return items[number]


def _whole(value: object) -> int:
    """In a text map, any field may hold anything, or be missing."""
    if not isinstance(value, int):
        raise InputError(f"it has {value!r} in place of a whole number")
    return value


def _length(value: object) -> float:
    if not isinstance(value, int | float):
        raise InputError(f"it has {value!r} in place of a number")
    if not abs(value) <= _FARTHEST:
        raise InputError(f"the coordinate {value} is outside any map")
    return float(value)


def _name(texture: object) -> str:
    """As a lump would be named, and safe to print."""
    if not isinstance(texture, str):
        raise InputError(f"it has {texture!r} in place of a texture's name")
    return "".join(letter if letter.isprintable() else "_" for letter in texture.upper()) or NO_TEXTURE


def _moved(action: Action, line: Linedef, tagged: list[int]) -> list[int]:
    if action.is_manual:
        return [line.back.sector] if line.back else []
    return tagged


def _start(things: Sequence[Any]) -> Start | None:
    """Of several starts for one player, the last is the real one."""
    starts = {kind: place for kind, *place in _rows(things, "type x y angle") if kind in _STARTS}
    return next((Start(*map(_length, starts[kind])) for kind in _STARTS if kind in starts), None)
