"""What a folder of batch output holds: which model has which name, and what each picture was made from.

The record is an SQLite database whose `user_version` is 1. `models` has a row for each source, with the name
that its pictures get, that name and its stem in folded case, and its number among the models of that stem.
`pictures` has a row for each picture, with a digest of the options and planecut's version as its `recipe`,
and as JSON the `Stamps` of the files that it was made from and into.
"""

import json
import os
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from planecut.errors import WriteError

FILE_NAME = ".planecut-batch.sqlite"

Stamps = dict[str, list[int] | None]
"""The size and time of each file, by its path from the output folder; None if it is missing."""

_VERSION = 1
_LONGEST_NAME = 200  # In bytes, which leaves room for a view, a frame and a suffix within 255.
_SCHEMA = f"""
PRAGMA synchronous = OFF;
PRAGMA locking_mode = EXCLUSIVE;
CREATE TABLE IF NOT EXISTS models (
    source BLOB PRIMARY KEY, name TEXT, folded TEXT UNIQUE, stem TEXT, copy INTEGER
);
CREATE INDEX IF NOT EXISTS copies ON models (stem, copy);
CREATE TABLE IF NOT EXISTS pictures (file TEXT PRIMARY KEY, recipe TEXT, stamps TEXT);
PRAGMA user_version = {_VERSION};
"""


def stamps_of(paths: Iterable[Path], folder: Path) -> Stamps:
    return {path_from(folder, path): _stamp(path) for path in paths}


def path_from(folder: Path, path: Path) -> str:
    """Relative, so that models and pictures can move together. Between Windows drives no such path exists."""
    try:
        return os.path.relpath(path, folder)
    except ValueError:
        return str(path.absolute())


def _stamp(path: Path) -> list[int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return [status.st_size, status.st_mtime_ns]


class Ledger:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self._folder, self._database = folder, database

    def name_for(self, source: str, stem: str) -> str:
        """The name that this source has for good: its stem, numbered if another source has that.

        Names differ even where the file system ignores letter case and accents' encoding.
        """
        key = os.fsencode(source)
        if row := self._database.execute("SELECT name FROM models WHERE source = ?", [key]).fetchone():
            return str(row[0])
        stem = stem.encode(errors="replace")[:_LONGEST_NAME].decode(errors="ignore")
        (copy,) = self._database.execute(
            "SELECT max(copy) FROM models WHERE stem = ?", [_folded(stem)]
        ).fetchone()
        while True:
            copy = (copy or 0) + 1
            name = stem if copy == 1 else f"{stem}-{copy}"
            entry = [key, name, _folded(name), _folded(stem), copy]
            if self._database.execute("INSERT OR IGNORE INTO models VALUES (?, ?, ?, ?, ?)", entry).rowcount:
                return name

    def is_current(self, file: str, digest: str) -> bool:
        """Whether this picture has this digest, and neither it nor its sources have changed since."""
        row = self._database.execute(
            "SELECT stamps FROM pictures WHERE file = ? AND recipe = ?", [file, digest]
        ).fetchone()
        return row is not None and all(
            _stamp(self._folder / path) == stamp for path, stamp in json.loads(row[0]).items()
        )

    def stamps(self, file: str) -> Stamps:
        """Of the files that this picture was last made from and into."""
        row = self._database.execute("SELECT stamps FROM pictures WHERE file = ?", [file]).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def is_in_the_way(self, file: str, paths: list[Path]) -> bool:
        """Whether the picture's paths hold anything but what was written there for it."""
        stamps = self.stamps(file)
        return any(_stamp(path) not in (None, stamps.get(path.name)) for path in paths)

    def record(self, file: str, digest: str, stamps: Stamps) -> None:
        self._database.execute(
            "INSERT OR REPLACE INTO pictures VALUES (?, ?, ?)", [file, digest, json.dumps(stamps)]
        )


@contextmanager
def open_ledger(folder: Path) -> Iterator[Ledger]:
    """The folder's ledger, locked against other batches. Each entry is kept as soon as it is made."""
    path = folder / FILE_NAME
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
                raise WriteError(f"{path} was written by a newer planecut")
            database.executescript(_SCHEMA)
            yield Ledger(folder, database)
    except sqlite3.Error as error:
        is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY  # Extended codes too.
        cause = "another batch is writing to this folder" if is_busy else error
        raise WriteError(f"cannot use {path}: {cause}") from error


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKD", name).casefold()
