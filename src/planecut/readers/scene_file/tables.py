"""TOML tables that know their own key, so that every mistake can name it."""

import difflib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from planecut.base.arrays import Floats, as_direction
from planecut.base.colors import as_color
from planecut.base.files import find_file
from planecut.errors import InputError, LimitError, ReadError

_AXES = {"x": (1, 0, 0), "y": (0, 1, 0), "z": (0, 0, 1), "-x": (-1, 0, 0), "-y": (0, -1, 0), "-z": (0, 0, -1)}
_DEEPEST_LIST = 4  # Patches: a list of grids of points.
_LONGEST_QUOTE = 60

Reader = Callable[["TomlTable", str], Any]
"""Gives the value of a key that is present, such as `TomlTable.number`."""


class TomlTable:
    """A table, and where it is in its file, such as "objects[2].material"."""

    def __init__(self, values: dict[str, Any], place: str = "") -> None:
        self.values, self.place = values, place

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def path(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place and key else self.place or key

    def mistake(self, key: str, complaint: str) -> ReadError:
        return ReadError(f"{self.path(key)} {complaint}")

    @contextmanager
    def blaming(self, key: str = "") -> Iterator[None]:
        """Begin any error in the block with this key, or with the table's own."""
        try:
            yield
        except (InputError, LimitError) as error:
            kind = LimitError if isinstance(error, LimitError) else ReadError
            raise kind(f"{self.path(key)}: {error}") from None

    def allow(self, *keys: str) -> None:
        for key in self.values:
            if key not in keys:
                raise self.mistake(key, f"is not a key here: {_suggestion(key, keys)}")

    def require(self, *keys: str) -> None:
        for key in keys:
            if key not in self:
                raise self.mistake(key, "is missing")

    def exclude(self, key: str, *others: str) -> None:
        for other in others:
            if key in self and other in self:
                raise self.mistake(other, f"cannot be given together with {key}")

    def read(self, readers: dict[str, Reader]) -> dict[str, Any]:
        """The values of those of the keys that are present."""
        return {key: reader(self, key) for key, reader in readers.items() if key in self}

    def _checked(self, key: str, test: Callable[[Any], bool], expected: str) -> Any:
        value = self.values[key]
        if not test(value):
            shown = str(value).lower() if isinstance(value, bool) else repr(value)
            shown = shown if len(shown) <= _LONGEST_QUOTE else shown[:_LONGEST_QUOTE] + "..."
            raise self.mistake(key, f"must be {expected}, not {shown}")
        return value

    def number(self, key: str) -> Any:
        return self._checked(key, _is_number, "a number")

    def length(self, key: str) -> Any:
        """A number, or text with a unit."""
        return self._checked(key, _is_length, 'a number, or a length such as "0.5pt"')

    def lengths(self, key: str) -> list[Any]:
        items = self.items(key)
        return [items.length(place) for place in items.values]

    def numbers(self, key: str) -> Any:
        """One number, or lists of them."""
        return self._checked(key, _is_numbers, "a number or a list of numbers")

    def triple(self, key: str) -> Any:
        def test(value: Any) -> bool:
            return isinstance(value, list) and len(value) == 3 and all(map(_is_number, value))

        return self._checked(key, test, "three numbers, such as [0, 0, 1]")

    def flag(self, key: str) -> bool:
        return bool(self._checked(key, lambda value: isinstance(value, bool), "true or false"))

    def text(self, key: str) -> str:
        return str(self._checked(key, lambda value: isinstance(value, str), "text in quotes"))

    def texts(self, key: str) -> list[str]:
        """One text, or a list of them."""

        def test(value: Any) -> bool:
            return all(isinstance(item, str) for item in _listed(value))

        return _listed(self._checked(key, test, "text in quotes, or a list of such"))

    def word(self, key: str, choices: Collection[str]) -> str:
        """One of the choices, in any letter case."""
        word = self.text(key).strip().lower()
        if word not in choices:
            raise self.mistake(key, f"cannot be {self.values[key]!r}: {_suggestion(word, choices)}")
        return word

    def name(self, key: str, defined: Collection[str]) -> str:
        """One of the names that the file defines, as it is spelt there."""
        if (name := self.text(key)) not in defined:
            raise self.mistake(key, f"cannot be {name!r}: {_suggestion(name, defined)}")
        return name

    def direction(self, key: str) -> Floats:
        """Three numbers, or an axis by name."""
        given = _AXES[self.word(key, _AXES)] if isinstance(self.values[key], str) else self.triple(key)
        with self.blaming(key):
            return as_direction(given, "a direction")

    def color(self, key: str) -> Floats:
        given = self._checked(key, lambda value: isinstance(value, str) or _is_numbers(value), "a colour")
        with self.blaming(key):
            return as_color(given)

    def colors(self, key: str) -> Floats:
        """A list of them, each a name or numbers."""
        items = self.items(key)
        return np.array([items.color(place) for place in items.values]).reshape(-1, 4)

    def table(self, key: str) -> "TomlTable":
        return TomlTable(self._checked(key, lambda value: isinstance(value, dict), "a table"), self.path(key))

    def tables(self, key: str) -> list["TomlTable"]:
        """A list of tables, or none if the key is absent."""
        if key not in self:
            return []
        if isinstance(self.values[key], dict):
            raise self.mistake(key, f"must be a list of tables: write [[{key}]] above each")
        items = self.items(key)
        return [items.table(name) for name in items.values]

    def items(self, key: str) -> "TomlTable":
        """A list, as a table whose keys are "KEY[0]", "KEY[1]" and so on."""
        values = self._checked(key, lambda value: isinstance(value, list), "a list")
        return TomlTable({f"{key}[{number}]": value for number, value in enumerate(values)}, self.place)

    def named_tables(self, key: str) -> dict[str, "TomlTable"]:
        """The tables [KEY.NAME], or none if the key is absent."""
        if key not in self:
            return {}
        named = self.values[key]
        if not isinstance(named, dict) or not all(isinstance(value, dict) for value in named.values()):
            raise self.mistake(key, f"must each have a name: write [{key}.NAME] above each")
        return {name: self.table(key).table(name) for name in named}


def file_named(table: TomlTable, key: str, name: str, file: Path) -> Path:
    """The file that a key of the scene file `file` means."""
    if found := find_file(file.parent, name):
        return found
    raise table.mistake(
        key, f"names {name!r}, which is missing or empty (in {str(file.parent.absolute())!r})"
    )


def _suggestion(word: str, choices: Collection[str]) -> str:
    if close := difflib.get_close_matches(word.lower()[:_LONGEST_QUOTE], choices, 1, 0.75):
        return f"did you mean {close[0]}?"
    return f"choose from {', '.join(choices)}" if choices else "the file defines none"


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_number(value: Any) -> bool:
    return type(value) is float or (type(value) is int and abs(value) < 2**63)  # TOML's own range.


def _is_length(value: Any) -> bool:
    return isinstance(value, str) or _is_number(value)


def _is_numbers(value: Any, depth: int = _DEEPEST_LIST) -> bool:
    if isinstance(value, list):
        return depth > 0 and all(_is_numbers(item, depth - 1) for item in value)
    return _is_number(value)
