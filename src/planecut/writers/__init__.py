"""Pictures to files. A vector format is a module here that defines `encode(drawing, page, threads)`."""

import os
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from planecut.base.atomic import PathLike, write_atomically
from planecut.errors import InputError
from planecut.options.pixels import PIXEL_FORMATS

if TYPE_CHECKING:
    from planecut.display_list.page import Page
    from planecut.drawing import Drawing

VECTOR_FORMATS = ("svg", "pdf", "dxf")


def format_of(path: PathLike, known: tuple[str, ...]) -> str:
    """The format that a file's suffix names."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file to write, not {path!r}")
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in known:
        raise InputError(f"cannot write {path}: its suffix must be one of .{', .'.join(known)}")
    return suffix


def write_drawing(drawing: "Drawing", path: PathLike, page: "Page", threads: int | None) -> None:
    suffix = format_of(path, VECTOR_FORMATS + PIXEL_FORMATS)
    if suffix in PIXEL_FORMATS:
        import_module("planecut.display_list.canvas").save_drawing(drawing, path, page)
    else:
        write_atomically(path, import_module(f"planecut.writers.{suffix}").encode(drawing, page, threads))
