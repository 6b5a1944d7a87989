"""Pictures to files. A vector format is a module here that defines `encode(drawing, page, threads)`."""

import os
from pathlib import Path

from planecut.base.atomic import PathLike
from planecut.errors import InputError

VECTOR_FORMATS = ("svg", "pdf", "eps", "pdf_tex", "dxf")
COLOR_FORMATS = ("png", "jpg", "jpeg", "webp", "tif", "tiff", "bmp", "gif", "tga", "ppm", "npy")
PIXEL_FORMATS = (*COLOR_FORMATS, "npz")
BUFFERS = ("rgba", "depth", "normals", "faces")
BUFFER_FORMATS = {
    "depth": ("npy", "tif", "tiff", "png"),
    "normals": ("npy", "png"),
    "faces": ("npy", "tif", "tiff", "png"),
}


def format_of(path: PathLike, known: tuple[str, ...]) -> str:
    """The format that a file's suffix names."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"expected the path of a file to write, not {path!r}")
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in known:
        raise InputError(f"cannot write {path}: its suffix must be one of .{', .'.join(known)}")
    return suffix


def check_transparency(transparency: bool | None, suffix: str) -> None:
    if transparency is not None and not isinstance(transparency, bool):
        raise InputError(f"transparency must be True, False or None, not {transparency!r}")
    if transparency and suffix == "eps":
        raise InputError("EPS has no transparency: leave it out, or write PDF or SVG")
    if transparency is False and suffix not in VECTOR_FORMATS:
        raise InputError(
            f"transparency=False is for vector files: give a .{suffix} file a background instead"
        )
