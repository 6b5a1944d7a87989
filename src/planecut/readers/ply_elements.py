"""The container of PLY: a header that declares elements and their properties, then a table for each."""

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from planecut import limits
from planecut._core import text as core
from planecut.base.arrays import Ints, offsets_of, ranges_of
from planecut.errors import ReadError
from planecut.readers.text import Rows, TextFile, decoded

_TYPES = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4"},
    **{"float": "f4", "double": "f8", "float16": "f2", "float32": "f4", "float64": "f8"},
    **{f"{sign}int{8 * size}": f"{sign or 'i'}{size}" for sign in ("", "u") for size in (1, 2, 4, 8)},
}
_BYTE_ORDERS = {"ascii": "", "binary_little_endian": "<", "binary_big_endian": ">"}
_LONGEST_HEADER = 1 << 20


class Property(NamedTuple):
    """A value of type `item`; or if `length` is a type, a list of them."""

    item: np.dtype[Any]
    length: np.dtype[Any] | None


@dataclass
class Element:
    """A table. A list's values are flat, with their bounds in `offsets`."""

    name: str
    count: int
    properties: dict[str, Property] = field(default_factory=dict)
    values: dict[str, NDArray[Any]] = field(default_factory=dict)
    offsets: dict[str, Ints] = field(default_factory=dict)
    lines: tuple[TextFile, Rows] | None = None

    def fail(self, row: int, cause: str) -> NoReturn:
        if self.lines:
            text, rows = self.lines
            text.fail(int(rows.positions[row]), f"{cause}: {text.quote(int(rows.positions[row]))}")
        raise ReadError(f"{self.name} {row}: {cause}")


class Container:
    """The elements of a PLY file by name, and its comments."""

    def __init__(self, data: bytes) -> None:
        self._text = TextFile(data)
        self.elements: dict[str, Element] = {}
        self.comments: list[bytes] = []
        self._order: str | None = None
        start = self._read_header()
        filled = [element for element in self.elements.values() if element.count and element.properties]
        if self._order:
            self._read_binary(filled, start)
        else:
            self._read_text(filled, start)

    def _read_header(self) -> int:
        text = self._text
        magic = re.compile(rb"\s*ply[ \t]*(\r\n|\r|\n)", re.IGNORECASE).match(text.data, text.start)
        if not magic:
            text.fail(text.start, f"not a PLY file, which starts with 'ply': {text.quote(text.start)}")
        # After a header whose lines end in CR alone, an LF is data.
        ending = rb"\r" if magic[1] == b"\r" else rb"\r\n|\r|\n"
        lines = re.compile(rb"([^\r\n]*+)(?:" + ending + rb"|\Z)")
        for line in lines.finditer(text.data, magic.end(), _LONGEST_HEADER):
            words = decoded(line[1].replace(b"\0", b" ")).lower().split()
            if words[:1] == ["end_header"]:
                if self._order is None:
                    text.fail(line.start(), "the header has no 'format' line")
                return line.end()
            try:
                self._declare(words, line[1])
            except (KeyError, ValueError, StopIteration):
                text.fail(line.start(), f"not a PLY header line: {text.quote(line.start())}")
        raise ReadError("truncated: the header has no 'end_header'")

    def _declare(self, words: list[str], line: bytes) -> None:
        match words:
            case ["format", name, *_]:
                self._order = _BYTE_ORDERS[name]
            case ["element", name, count] if count.isdigit() and name not in self.elements:
                self.elements[name] = Element(name, int(count))
            case ["property", "list", length, item, name] if (
                _TYPES[length][0] in "iu" and _TYPES[length][1] != "8"
            ):
                self._add_property(name, item, length)
            case ["property", item, name]:
                self._add_property(name, item, None)
            case ["comment" | "obj_info", *_]:
                self.comments.append(line.strip())
            case [word, *_] if word in ("element", "property") or not word[0].isalpha():
                raise ValueError(word)

    def _add_property(self, name: str, item: str, length: str | None) -> None:
        properties = next(reversed(self.elements.values())).properties
        if name in properties:
            raise ValueError(name)
        order = self._order or ""
        properties[name] = Property(
            np.dtype(order + _TYPES[item]), np.dtype(order + _TYPES[length]) if length else None
        )

    def _read_text(self, elements: list[Element], start: int) -> None:
        text = self._text
        for element in elements:
            if element.count < len(text.data):  # Otherwise the header is wrong, which is the better message.
                limits.check_faces(element.count, f"{element.name} elements")
        rows = text.scan(("comment", "obj_info"), start=start)[""]
        try:
            self._read_rows(elements, rows)
        except ReadError:
            if (records := _by_record(rows, elements)) is None:
                raise
            self._read_rows(elements, records)

    def _read_rows(self, elements: list[Element], rows: Rows) -> None:
        text, row = self._text, 0
        for element in elements:
            if row + element.count > rows.size:
                text.fail(len(text.data.rstrip()), _truncated(element, rows.size - row))
            own = rows.between(row, row + element.count)
            element.lines = (text, own)
            _split_lines(element, text, own)
            row += element.count
        if row < rows.size:
            text.fail(int(rows.positions[row]), "the file holds more lines than its header promises")

    def _read_binary(self, elements: list[Element], start: int) -> None:
        data = self._text.data
        for element in elements:
            fields = [
                (p.length.itemsize if p.length is not None else 0, p.item.itemsize)
                for p in element.properties.values()
            ]
            shortest = sum(length or item for length, item in fields)
            if (most := (len(data) - start) // shortest) < element.count:
                raise ReadError(_truncated(element, most))
            limits.check_faces(element.count, f"{element.name} elements")
            if any(length for length, _ in fields):
                raw = np.frombuffer(data, np.uint8)
                bounds = core.find_records(raw, start, element.count, np.array(fields), self._order == ">")
                if len(bounds) <= element.count:
                    raise ReadError(_truncated(element, len(bounds) - 1))
                _split_records(element, data, bounds[:-1])
                start = int(bounds[-1])
            else:
                layout = np.dtype([(name, kind.item) for name, kind in element.properties.items()])
                table = np.frombuffer(data, layout, element.count, start)
                element.values = {name: table[name] for name in element.properties}
                start += table.nbytes
        if data[start:].strip(b"\0 \t\r\n"):
            raise ReadError(f"byte {start}: the file holds more data than its header promises")


def _by_record(rows: Rows, elements: list[Element]) -> Rows | None:
    """A row for each record, wherever the lines break; or None, if the values do not fit the header."""
    values, bounds = rows.values, [0]
    if sum(element.count * len(element.properties) for element in elements) > len(values):
        return None
    for element in elements:
        are_lists = [kind.length is not None for kind in element.properties.values()]
        for _ in range(element.count):
            cursor = bounds[-1]
            for is_list in are_lists:
                if is_list and not (cursor < len(values) and 0 <= values[cursor] < len(values)):
                    return None
                cursor += 1 + int(values[cursor]) if is_list else 1
            bounds.append(cursor)
    return rows.regrouped(np.array(bounds)) if bounds[-1] == len(values) else None


def _truncated(element: Element, held: int) -> str:
    promise = f"the header promises {element.count:,} {element.name} elements"
    return f"truncated: {promise}, but the file holds at most {held:,}"


def _split_lines(element: Element, text: TextFile, rows: Rows) -> None:
    cursors, ends = rows.offsets[:-1].copy(), rows.offsets[1:]
    too_few = f"a {element.name} has fewer values than the header declares"
    for name, kind in element.properties.items():
        if not (cursors < ends).all():
            text.require_numbers(rows)
            text.require(rows, cursors < ends, too_few)
        values = rows.values[cursors]
        cursors += 1
        if kind.length is not None:
            text.require(
                rows, (values >= 0) & (values == np.floor(values)), "a list's length is not a whole number"
            )
            text.require(rows, values <= ends - cursors, too_few)
            lengths = values.astype(np.int64)
            indices, element.offsets[name] = ranges_of(cursors, lengths)
            values = rows.values[indices]
            cursors += lengths
        element.values[name] = values
    text.require(rows, cursors == ends, f"a {element.name} has more values than the header declares")


def _split_records(element: Element, data: bytes, cursors: Ints) -> None:
    def at_every_byte(kind: np.dtype[Any]) -> NDArray[Any]:
        return np.ndarray((len(data) - kind.itemsize + 1,), kind, data, strides=(1,))

    for name, kind in element.properties.items():
        if kind.length is None:
            indices, cursors = cursors, cursors + kind.item.itemsize
        else:
            lengths = at_every_byte(np.dtype(kind.length.str.replace("i", "u")))[cursors].astype(np.int64)
            cursors = cursors + kind.length.itemsize
            step, offsets = kind.item.itemsize, offsets_of(lengths)
            indices = np.arange(offsets[-1]) * step + np.repeat(cursors - offsets[:-1] * step, lengths)
            element.offsets[name] = offsets
            cursors += lengths * step
        element.values[name] = at_every_byte(kind.item)[indices]
