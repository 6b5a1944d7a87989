"""Getting at a model's bytes, and at the files that it names, with errors that say which file it was."""

import io
import os
import stat
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from planecut import limits
from planecut.base import jobs
from planecut.errors import InputError, LimitError, ReadError

_BLOCK = 1 << 24
_MESSAGE_HALF = 500
# Meshes shrink about tenfold. Past this ratio, more than a small archive is a zip bomb.
_HIGHEST_RATIO, _SMALL = 100, 1 << 23


@dataclass
class Reading:
    """One job of reading: a model, with all the files that it leads to."""

    roots: tuple[Path, ...] = ()
    """The folders, with links resolved, in which the model may name files."""
    consulted: set[Path] = field(default_factory=set)
    """Every file that was opened or looked for."""
    totals: Counter[str] = field(default_factory=Counter)
    """What counts against a limit, shared with the readings around this one."""

    @property
    def sources(self) -> frozenset[Path]:
        return frozenset(path.resolve() for path in self.consulted if os.path.isfile(path))  # noqa: PTH113


_reading: ContextVar[Reading | None] = ContextVar("reading", default=None)


@contextmanager
def reading(*roots: Path) -> Iterator[Reading]:
    """Record what is read inside the block. It is part of any reading around it, and has its roots too."""
    outer = current_reading()
    own = Reading((*(Path(os.path.realpath(root)) for root in roots), *outer.roots), totals=outer.totals)
    token = _reading.set(own)
    try:
        yield own
    finally:
        _reading.reset(token)
        outer.consulted |= own.consulted


def current_reading() -> Reading:
    return _reading.get() or Reading()


def checked_size(path: Path) -> int:
    """The size of a regular file that is neither empty nor too large. A pipe or device might never end."""
    current_reading().consulted.add(path)
    try:
        status = path.stat()
    except FileNotFoundError:
        raise ReadError("no such file") from None
    except (OSError, ValueError) as error:
        raise ReadError(f"cannot be read: {getattr(error, 'strerror', error)}") from None
    if not stat.S_ISREG(status.st_mode):
        raise ReadError("is a folder" if stat.S_ISDIR(status.st_mode) else "is not a regular file")
    if not status.st_size:
        raise ReadError("the file is empty")
    limits.check("MAX_FILE_BYTES", status.st_size, "bytes")
    return status.st_size


def check_unpacked(size: int, archive: Path) -> None:
    limits.check("MAX_FILE_BYTES", size, "bytes")
    if size > max(_SMALL, _HIGHEST_RATIO * checked_size(archive)):
        raise LimitError(
            f"the archive unpacks to {size:,} bytes, past the limit of {_HIGHEST_RATIO} times its size"
        )


def read_bytes(path: Path, most: int | None = None) -> bytes:
    """The whole file or its start, read in blocks so that Ctrl-C is heard."""
    size = min(checked_size(path), most or limits.MAX_FILE_BYTES)
    try:
        with path.open("rb") as file:
            if size <= _BLOCK:
                return file.read(size)
            whole = io.BytesIO()
            for start in range(0, size, _BLOCK):
                jobs.report("opening", start / size)
                whole.write(file.read(min(_BLOCK, size - start)))
            return whole.getvalue()
    except OSError as error:
        raise ReadError(f"cannot be read: {error.strerror}") from None


@contextmanager
def naming(file: Path) -> Iterator[None]:
    """Begin any error with the file's name."""
    try:
        yield
    except (InputError, LimitError) as error:
        message = str(error) if str(error).startswith((f"{file}:", f"{file},")) else f"{file}: {error}"
        # What a file says of itself must not break the line, flood the terminal or drive it.
        if len(message) > len(str(file)) + 2 * _MESSAGE_HALF:
            message = f"{message[: len(str(file)) + _MESSAGE_HALF]} ... {message[-_MESSAGE_HALF:]}"
        message = "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in message)
        raise (LimitError if isinstance(error, LimitError) else ReadError)(message) from None


@contextmanager
def within(place: str) -> Iterator[None]:
    """Name the place in a complaint about the input. Any other error is a bug, and passes as it is."""
    try:
        yield
    except InputError as error:
        raise ReadError(f"{place}: {error}") from None


def warn(message: str) -> None:
    import logging

    logging.getLogger("planecut").warning("%s", message)


def find_file(folder: Path, reference: str) -> Path | None:
    """The regular file at a path that may have been saved on another system. Never one on a network."""
    name = _as_posix(reference)
    if name.startswith("//") or "://" in name:
        return None
    with suppress(OSError, ValueError):
        path = folder
        for step in Path(name).parts:
            if not (path / step).exists():
                step = min((n for n in os.listdir(path) if n.lower() == step.lower()), default=step)  # noqa: PTH208
            path /= step
        current_reading().consulted.add(path)
        # Files that the kernel makes up, some of which block, have no size.
        if path.is_file() and path.stat().st_size:
            return path
    return None


def find_beside(model: Path, reference: str) -> Path | None:
    """The file that a model names, or else one of that last name beside it: exporters write their own paths.

    Raises:
        ReadError: it lies outside the folders that may be read.
    """
    last = _as_posix(reference).rpartition("/")[2]
    named = find_file(model.parent, reference)
    found = named or find_file(model.parent, last)
    if found is None:
        return None
    roots = current_reading().roots or (model.parent.resolve(),)
    if not any(map(found.resolve().is_relative_to, roots)):
        raise ReadError(
            f"{reference[:200]!r} leads outside the model's folder;"
            " to allow that, name a folder that holds it with root= or --root"
        )
    if not named:
        warn(f"{model}: {reference[:200]!r} was not found; using {found.name!r} from the same folder")
    return found


def _as_posix(reference: str) -> str:
    return reference.strip().strip('"').replace("\\", "/")
