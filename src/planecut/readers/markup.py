"""XML, parsed block by block and without namespaces. No document type is read, so no entity is expanded."""

import math
import re
from array import array
from collections.abc import Mapping, Sequence
from typing import IO, TypeVar
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats
from planecut.errors import ReadError
from planecut.readers.text import TextFile

Choice = TypeVar("Choice")

_BLOCK = 1 << 19
_DEEPEST = 10_000


class Markup:
    """An XML document. Each element has its line number as the attribute "@line".

    Args:
        stream, size: the document and its length in bytes.
        rows: for tags that come by the million, the attributes to keep. Such elements become rows of
            their parent's `table`, and stay out of the tree.
        notes: attributes of such elements that are kept as text, for `notes_of`.

    Attributes:
        namespaces: the root's prefixes, and what they stand for.
    """

    def __init__(
        self,
        stream: IO[bytes],
        size: int,
        rows: Mapping[str, Sequence[str]] | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        self.namespaces: dict[str, str] = {}
        self._rows = rows or {}
        self._tables: dict[tuple[Element, str], array[float]] = {}
        self._note_keys = frozenset(notes)
        self._notes: dict[Element, dict[int, str]] = {}
        self._row_counts: dict[str, int] = {}
        self._open: list[Element] = []
        self._builder = TreeBuilder()
        self._parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.StartDoctypeDeclHandler = self._refuse_document_type
        parser.CharacterDataHandler = None if rows else self._builder.data
        try:
            done = 0
            while block := stream.read(_BLOCK):
                parser.Parse(block, False)
                done += len(block)
                jobs.report("reading", min(done / size, 1))
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise ReadError(
                f"line {error.lineno}: not valid XML, or truncated: {expat.ErrorString(error.code)}"
            ) from None
        except (LookupError, ValueError) as error:
            if parser.ErrorCode != expat.errors.codes[expat.errors.XML_ERROR_UNKNOWN_ENCODING]:
                raise
            raise ReadError(f"line 1: {error}") from None
        self.root: Element = self._builder.close()

    def table(self, parent: Element | None, tag: str) -> Floats:
        """(n, attributes) for the parent's children of this tag; NaN where an attribute is absent."""
        values = None if parent is None else self._tables.get((parent, tag))
        return np.array(values or (), np.float64).reshape(-1, len(self._rows[tag]))

    def row_count(self, tag: str) -> int:
        """In the whole document."""
        if tag not in self._row_counts:
            values = sum(len(table) for (_, kind), table in self._tables.items() if kind == tag)
            self._row_counts[tag] = values // len(self._rows[tag])
        return self._row_counts[tag]

    def notes_of(self, parent: Element | None) -> dict[int, str]:
        """By row, for those of the parent's rows that have one."""
        return {} if parent is None else self._notes.get(parent, {})

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if tag in self._rows and self._open:
            if (table := self._tables.get((self._open[-1], tag))) is None:
                table = self._tables[self._open[-1], tag] = array("d")
            try:
                table.extend([float(attributes.get(key, math.nan)) for key in self._rows[tag]])
            except ValueError:
                table.extend(self._row_with_commas(tag, attributes))
            if len(attributes) > 3:
                for key in filter(attributes.get, self._note_keys):
                    row = len(table) // len(self._rows[tag]) - 1
                    self._notes.setdefault(self._open[-1], {})[row] = attributes[key]
            if len(table) > limits.MAX_FACES:
                limits.check_faces(len(table) // len(self._rows[tag]), f"<{tag}> elements")
            return
        if not self._open:
            self.namespaces = {
                key[6:]: value for key, value in attributes.items() if key.startswith("xmlns:")
            }
        if len(self._open) > _DEEPEST:
            raise ReadError(f"line {self._parser.CurrentLineNumber}: elements nest over {_DEEPEST:,} deep")
        plain = {key.rpartition(":")[2]: value for key, value in attributes.items() if key[:5] != "xmlns"}
        self._open.append(self._builder.start(tag, {**plain, "@line": str(self._parser.CurrentLineNumber)}))
        if self._rows:  # Elsewhere, there is only the space between the rows.
            self._parser.CharacterDataHandler = self._builder.data if tag == "metadata" else None

    def _row_with_commas(self, tag: str, attributes: dict[str, str]) -> list[float]:
        try:
            return [float(attributes.get(key, "nan").replace(",", ".")) for key in self._rows[tag]]
        except ValueError as error:
            raise ReadError(f"line {self._parser.CurrentLineNumber}: <{tag}>: {error}") from None

    def _end(self, name: str) -> None:
        tag = name.rpartition(":")[2]
        if self._open[-1].tag == tag:
            self._builder.end(self._open.pop().tag)

    def _refuse_document_type(self, *_: object) -> None:
        raise ReadError(f"line {self._parser.CurrentLineNumber}: a DOCTYPE is not allowed in a model")


def place_of(element: Element) -> str:
    return f"line {element.get('@line')}, <{element.tag}>"


def numbers_in(text: str | None) -> Floats:
    """The numbers in an element or attribute; NaN for a word that is none."""
    words = text or ""
    if "," in words:  # Only spaces part numbers in XML, so this is an exporter's locale.
        if "." in words or (re.search(r",(?!\d)|,\d+,", words)):
            raise ReadError("numbers must have spaces between them, not commas")
        words = words.replace(",", ".")
    return TextFile(words.encode()).scan()[""].values


def numbers_of(element: Element, key: str | None = None, count: int | None = None) -> Floats:
    """The finite numbers in an attribute, or else in the element's text."""
    values = numbers_in(element.text if key is None else element.get(key))
    if not (np.abs(values) <= limits.MAX_COORDINATE).all() or count not in (None, len(values)):
        what = f"{key or 'its text'} must be {'' if count is None else f'{count} '}finite numbers"
        raise ReadError(f"{place_of(element)}: {what}")
    return values


def text_of(element: Element, key: str) -> str:
    if key not in element.attrib:
        raise ReadError(f"{place_of(element)}: {key!r} is missing")
    return element.attrib[key]


def whole_of(element: Element, key: str, default: int | None = None) -> int:
    if default is not None and key not in element.attrib:
        return default
    if not re.fullmatch(r"\s*\+?[0-9]{1,15}\s*", text := text_of(element, key)):
        raise ReadError(f"{place_of(element)}: {key} must be a whole number from 0, not {text[:60]!r}")
    return int(text)


def choice_of(element: Element, key: str, choices: Mapping[str, Choice], default: str) -> Choice:
    if (word := element.get(key, default).strip().lower()) not in choices:
        raise ReadError(f"{place_of(element)}: unknown {key} {word[:60]!r}: choose from {', '.join(choices)}")
    return choices[word]
