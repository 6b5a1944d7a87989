"""Writing a file whole or not at all, and never over one that it is made from."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from planecut.errors import WriteError

PathLike = str | os.PathLike[str]

# By device and inode, which see through links and through a file system that ignores letter case.
_protected: ContextVar[dict[tuple[int, int], PathLike] | None] = ContextVar("protected", default=None)
_ANY_WRITER = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def protecting(sources: Iterable[PathLike]) -> Iterator[None]:
    """Inside the block, these files are not written over, under any of their names."""
    files = dict(_protected.get() or {})
    for source in sources:
        with suppress(OSError, ValueError):
            status = Path(source).stat()
            if stat.S_ISREG(status.st_mode):
                files[status.st_dev, status.st_ino] = source
    token = _protected.set(files)
    try:
        yield
    finally:
        _protected.reset(token)


def check_outputs(paths: Iterable[PathLike | None], sources: Iterable[PathLike] = ()) -> None:
    """Refuse now what writing would refuse after the work, or after some of the files."""
    with protecting(sources):
        for path in filter(None, paths):
            with _writing(path):
                _replaceable(path)


def write_atomically(path: PathLike, content: bytes | Iterable[bytes]) -> None:
    """Write beside `path`, then rename. If anything fails, what was at `path` is untouched.

    A pipe or a device is written to as it is.
    """
    blocks = [content] if isinstance(content, bytes) else content
    with _writing(path):
        old = _replaceable(path)
        if old and not stat.S_ISREG(old.st_mode):
            Path(path).write_bytes(b"".join(blocks))
            return
        target = Path(os.path.realpath(path))
        draft = target.with_name(f".planecut-{os.urandom(8).hex()}")
        try:
            with draft.open("xb") as file:
                if old:  # Before the content: the file may be private.
                    draft.chmod(old.st_mode)
                file.writelines(blocks)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _replaceable(path: PathLike) -> os.stat_result | None:
    """What is at the path, if anything. A rename needs no right to the old file, so that is checked here."""
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return None
    if source := (_protected.get() or {}).get((status.st_dev, status.st_ino)):
        raise WriteError(f"cannot write {path}: it would replace {source}, which is read; use another name")
    if stat.S_ISDIR(status.st_mode):
        raise WriteError(f"cannot write {path}: it is a folder")
    if not (status.st_mode & _ANY_WRITER and os.access(path, os.W_OK)):
        raise WriteError(f"cannot write {path}: it is read-only")
    return status


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WriteError(f"cannot write {path}: {error.strerror}") from error
