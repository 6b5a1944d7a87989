"""Text files as tables of numbers, and errors that name the line.

OBJ, MTL and text STL, PLY and OFF may have any line ends, letter case, tabs, empty lines, `#` comments and a
byte-order mark. Names are UTF-8. In PLY and OFF, lines may break anywhere among the values.
"""

import codecs
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from planecut import limits
from planecut._core import text as core
from planecut.base.arrays import Bools, Floats, Indices, Ints, take_runs
from planecut.base.files import warn
from planecut.errors import ReadError

_LINE = re.compile(rb"(?:[^\r\n\\]++|\\[ \t]*+(?:\r\n|\r|\n)|\\)*+")
_GAP = re.compile(rb"\\[ \t]*(?:\r\n|\r|\n)|\xc2\xa0|[\0-\x1f]")  # What the scanner takes for a space.
_FACE_KEYWORDS = ("f", "facet")
_LONGEST_LINE = 1 << 16  # Of one that is looked at as text.


class Rows(NamedTuple):
    """Lines of numbers: row i is `values[offsets[i]:offsets[i + 1]]`, and starts at byte `positions[i]`.

    A word that is no number is NaN. `suffixes` has b and c for each word a/b/c, or is empty if none has any.
    """

    positions: Ints
    offsets: Ints
    values: Floats
    suffixes: Indices

    @property
    def size(self) -> int:
        return len(self.positions)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def between(self, start: int, end: int) -> "Rows":
        offsets = self.offsets[start : end + 1]
        span = slice(offsets[0], offsets[-1])
        return Rows(self.positions[start:end], offsets - offsets[0], self.values[span], self.suffixes[span])

    def take(self, chosen: Ints) -> "Rows":
        indices, offsets = take_runs(self.offsets, chosen)
        suffixes = self.suffixes[indices] if len(self.suffixes) else self.suffixes
        return Rows(self.positions[chosen], offsets, self.values[indices], suffixes)

    def regrouped(self, offsets: Ints) -> "Rows":
        """The same values in other rows, none of them empty."""
        lines = np.searchsorted(self.offsets, offsets[:-1], side="right") - 1
        return self._replace(positions=self.positions[lines], offsets=offsets)

    def columns(self, first: int, count: int, missing: float = np.nan) -> Floats:
        """(n, count): those values of each row, with `missing` where a row is too short."""
        lengths = self.lengths
        if self.size and lengths.min() == lengths.max() >= first + count:
            return self.values.reshape(self.size, -1)[:, first : first + count]
        wanted = np.arange(first, first + count)
        indices = np.where(wanted < lengths[:, None], self.offsets[:-1, None] + wanted, -1)
        return np.append(self.values, missing)[indices]

    def position_of(self, value: int) -> int:
        """Where the row that holds this value starts."""
        return int(self.positions[np.searchsorted(self.offsets, value, side="right") - 1])


class TextFile:
    """The bytes of a text file. Lines end in CR, LF or both."""

    def __init__(self, data: bytes) -> None:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise ReadError("the text is UTF-16: save it as UTF-8")
        self.data = data
        self.start = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0

    def scan(
        self, keywords: Sequence[str] = (), *, start: int | None = None, slashes: bool = False
    ) -> dict[str, Rows]:
        """The lines that start with each keyword, without it; and under "", all other lines."""
        # A triangle may have a line for each corner.
        most = [limits.MAX_FACES * (1 if keyword in _FACE_KEYWORDS else 3) for keyword in [*keywords, ""]]
        begin = self.start if start is None else start
        tables = core.scan(np.frombuffer(self.data, np.uint8), begin, list(keywords), slashes, most)
        for table, allowed in zip(tables, most, strict=True):
            if len(table[0]) > allowed:
                limits.check_faces(len(table[0]), "or more lines of one kind")
        return {keyword: Rows(*table) for keyword, table in zip([*keywords, ""], tables, strict=True)}

    def line(self, position: int) -> bytes:
        match = _LINE.match(self.data, position, position + _LONGEST_LINE)
        return _GAP.sub(b" ", match[0]).strip() if match else b""

    def argument(self, position: int) -> bytes:
        """What follows a line's keyword. A # inside a name, as in "Material #25", starts no comment."""
        words = re.split(rb"\s#(?:\s|$)", self.line(position), maxsplit=1)[0].split(None, 1)
        return words[1].strip() if len(words) > 1 else b""

    def quote(self, position: int) -> str:
        line = decoded(self.line(position))
        return repr(line if len(line) <= 60 else line[:57] + "...")

    def fail(self, position: int, cause: str) -> NoReturn:
        raise ReadError(f"line {self._line_number(position)}: {cause}")

    def _line_number(self, position: int) -> int:
        feeds, returns, both = (self.data.count(end, 0, position) for end in (b"\n", b"\r", b"\r\n"))
        return feeds + returns - both + 1

    def warn_of(self, path: Path, rows: Rows, valid: Bools, cause: str) -> None:
        """Warn once of the rows that are not valid."""
        if count := len(valid) - np.count_nonzero(valid):
            line = self._line_number(int(rows.positions[np.argmin(valid)]))
            warn(f"{path}: line {line}{f' and {count - 1:,} more' if count > 1 else ''}: {cause}")

    def require(self, rows: Rows, valid: Bools, cause: str) -> None:
        """Fail at the first row that is not valid."""
        if not valid.all():
            position = int(rows.positions[np.argmin(valid)])
            self.fail(position, f"{cause}: {self.quote(position)}")

    def forbid(self, rows: Rows, cause: str) -> None:
        """Fail at the first row, if there is one."""
        self.require(rows, np.zeros(rows.size, bool), cause)

    def require_keywords(self, unknown: Rows, known: bytes, cause: str) -> None:
        """Lines may have keywords that nobody reads, or other programs' comment signs, but no damaged ones.

        Args:
            known: keywords of one letter, which a number or comma may have run into.
        """
        data = np.frombuffer(self.data, np.uint8)
        first, second = (data.take(unknown.positions + i, mode="clip") for i in range(2))
        letter, another = (((code | 32) >= ord("a")) & ((code | 32) <= ord("z")) for code in (first, second))
        keyword = letter & (another | ~np.isin(first | 32, list(known)))
        self.require(unknown, keyword | np.isin(first, list(b"/;$!%")), cause)

    def require_numbers(self, rows: Rows, needed: Bools | None = None) -> None:
        """Fail at the first value, of all or of those needed, that is not finite and within the limit."""
        wrong = ~(np.abs(rows.values) <= limits.MAX_COORDINATE)
        if needed is not None:
            wrong &= needed
        if not wrong.any():
            return
        value = int(np.argmax(wrong))
        position = rows.position_of(value)
        cause = "a value is not a finite number"
        if np.isfinite(rows.values[value]):
            cause = f"a value is larger than {limits.MAX_COORDINATE:g}"
        elif re.search(rb"\d,\d", self.line(position)):
            cause = "a number has a comma; use a decimal point, and spaces between numbers"
        self.fail(position, f"{cause}: {self.quote(position)}")


def decoded(name: bytes) -> str:
    return name.decode(errors="replace")
