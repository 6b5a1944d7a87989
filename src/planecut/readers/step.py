"""STEP, in one file or several.

Open CASCADE would open any path that an assembly names. So it is given only copies, in a folder of their
own, in which each name of a file is that of another copy, or is blank.

An attached document, such as a data sheet, is ignored.
"""

import re
from codecs import BOM_UTF8
from pathlib import Path

from planecut import limits
from planecut.base.files import find_beside, naming, read_bytes
from planecut.errors import ReadError
from planecut.readers import mesher
from planecut.scene.scene import Scene

_SI_PREFIXES = {
    b".MICRO.": "um",
    b".MILLI.": "mm",
    b".CENTI.": "cm",
    b".DECI.": "dm",
    b"$": "m",
    b".KILO.": "km",
}
_CONVERTED = {b"INCH": "in", b"FOOT": "ft", b"MILLIMET": "mm", b"CENTIMET": "cm", b"MET": "m"}
_STRING, _COMMENT = rb"'(?:[^']|'')*+'", rb"/\*(?s:.*?)(?:\*/|\Z)"
# The entities that Open CASCADE takes the names of files from, by their long and short names.
_NAMING = (
    rb"(?:DOCUMENT(?:_FILE)?|APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT|EXTERNAL_SOURCE"
    rb"|DCMNT|DCMFL|AEIA|EXTSRC)\s*+"
)
# Readers may differ on where a string ends, unless that is at its first quote before a comma or a bracket.
_PLAINLY_QUOTED = re.compile(rb"(?:[^']++|'(?:[^']|''(?!\s*+[,)]))*+'(?=[,)]))*+")
_PART_SUFFIXES, _UNREAD_SUFFIXES = (".stp", ".step", ".p21"), (".stpz", ".stpx", ".stepz", ".jt")
_ELSEWHERE = re.compile(rb"'external definition'|DOCUMENT_TYPE\s*\(\s*'geometry'", re.IGNORECASE)
_DEEPEST = 64
_ESCAPE = re.compile(r"\\X2\\((?:[0-9A-F]{4})+)\\X0\\|\\X\\([0-9A-F]{2})|\\(\\)|'(')")


def read(path: Path) -> Scene:
    mesher.check_installed(path, "STEP")
    copies = _Copies()
    copies.add(path)
    if len(copies.files) > 1:
        mesher.check_installed(path, "an assembly in several files", needs_ocp=True)
    return mesher.scene_of(copies.files, path, _unit(next(iter(copies.files.values()))) or "m")


class _Copies:
    """A model and all that it leads to.

    Attributes:
        files: what each copy holds, by its name. The model is first.
    """

    def __init__(self) -> None:
        self.files: dict[str, bytes] = {}
        self._names: dict[Path, str] = {}
        self._size = 0

    def add(self, path: Path, within: tuple[Path, ...] = ()) -> str:
        real = path.resolve()
        if real in within:
            raise ReadError("the assembly contains itself")
        if len(within) > _DEEPEST:
            raise ReadError(f"the assembly's files are nested more than {_DEEPEST} deep")
        if real not in self._names:
            name = self._names[real] = f"{len(self._names)}.step"
            self.files[name] = data = _checked(read_bytes(path))
            self._size += len(data)
            limits.check("MAX_FILE_BYTES", self._size, "bytes")
            self.files[name] = self._relinked(data, path, (*within, real))
        return self._names[real]

    def _relinked(self, data: bytes, path: Path, within: tuple[Path, ...]) -> bytes:
        """The data without comments, and with no name of a file but those of copies."""
        data = re.sub(b"(" + _STRING + b")|" + _COMMENT, lambda match: match[1] or b" ", data)
        parts = []

        def renamed(string: re.Match[bytes]) -> bytes:
            name = _text(string[0])
            if name.lower().endswith(_UNREAD_SUFFIXES):
                raise ReadError(f"its part {name!r} is not plain STEP; export the assembly as one file")
            if not name.lower().endswith(_PART_SUFFIXES):  # Such as a data sheet, which is only attached.
                return b"''"
            if (part := find_beside(path, name)) is None:
                raise ReadError(f"the assembly keeps its parts in other files, and {name!r} was not found")
            if part.resolve() == within[-1]:  # Some programs name the file itself as a document.
                return b"''"
            parts.append(part)
            with naming(part):
                return f"'{self.add(part, within)}'".encode()

        def relinked(match: re.Match[bytes]) -> bytes:
            return re.sub(_STRING, renamed, match[0]) if match[1] else match[0]

        if re.search(_NAMING + b"[(/]", data.upper()):
            data = re.sub(b"(" + _STRING + rb")\s*+", rb"\1", data)
            if not _PLAINLY_QUOTED.fullmatch(data):
                raise ReadError("a string has a stray quote, so the files that it names cannot be told")
            entity = rb"\b(" + _NAMING + rb"\()(?:[^';]++|" + _STRING + rb")*+"
            data = re.sub(_STRING + b"|" + entity, relinked, data, flags=re.IGNORECASE)
            if not parts and _ELSEWHERE.search(data):
                raise ReadError("the assembly keeps its parts in other files, which are not STEP")
        return data


def _checked(data: bytes) -> bytes:
    if b"ISO-10303-21" not in data[:4096].upper():
        raise ReadError("line 1: not a STEP file, which starts with 'ISO-10303-21;'")
    if b"END-ISO-10303-21" not in data[-65536:].upper():
        raise ReadError("truncated: the file ends without 'END-ISO-10303-21;'")
    return data.removeprefix(BOM_UTF8)


def _text(string: bytes) -> str:
    """What a quoted string stands for. Line breaks are no part of it."""

    def unescaped(match: re.Match[str]) -> str:
        if match[1]:
            return bytes.fromhex(match[1]).decode("utf-16-be", "replace")
        return chr(int(match[2], 16)) if match[2] else match[3] or match[4]

    return _ESCAPE.sub(unescaped, re.sub(rb"[\r\n]", b"", string[1:-1]).decode(errors="replace")).strip()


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
