"""Saving the view as an exact vector picture, with the command that draws it again."""

import itertools
import math
import re
import shlex
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import as_color, to_bytes
from planecut.errors import WriteError
from planecut.options.viewpoint import Size, Triple, Viewpoint
from planecut.picture import render
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

_DIGITS = 5  # Of the view's extent: rounding moves nothing by more than a few hundredths of a pixel.
_LONGEST_STEM = 60  # In letters of up to four bytes.


class Source(NamedTuple):
    """The arguments of `load`."""

    model: str
    root: str | None = None


class Snapshot(NamedTuple):
    path: Path
    command: str
    """For a shell; or a line of Python, if the scene has no source that a command could read."""


def default_path(source: Source | None) -> Path:
    """In the current folder, and named after the model."""
    name = re.sub(r"\.\w+(?=:|$)", "", Path(source.model if source else "").name.removeprefix("demo:"))
    stem = re.sub(r"\W+", "-", name).strip("-")[:_LONGEST_STEM]
    return Path(f"{stem or 'view'}.svg")


def save(
    scene: Scene,
    camera: Camera,
    options: dict[str, Any],
    wanted: Path,
    source: Source | None,
    threads: int | None,
) -> Snapshot:
    """Write to `wanted` or, if that exists, to the first free name with a number after it."""
    viewpoint = _rounded(camera)
    if not isinstance(background := options.get("background", ""), str):  # A command takes only text.
        options = options | {"background": f"#{to_bytes(as_color(background)).tobytes().hex()}"}
    # From the rounded values, and the way that the command takes, so that it gives the same bytes.
    picture = render(scene, viewpoint.camera(scene), threads=threads, **options)
    picture.drawing  # noqa: B018  The long work comes first, so that no empty file waits for it.
    path = _claim(wanted)
    try:
        picture.save(path)
    except BaseException:
        path.unlink()
        raise
    if source is None:
        keywords = "".join(f", {name}={value!r}" for name, value in options.items())
        return Snapshot(path, f"pc.render(scene, pc.{picture.camera!r}{keywords}).save({str(path)!r})")
    return Snapshot(path, _command(source, path, viewpoint, options))


def _claim(wanted: Path) -> Path:
    """Create an empty file that was not there, so that no other program's can come between."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    path = wanted
    while True:
        try:
            path.touch(exist_ok=False)
        except FileExistsError:
            path = next(numbered)
        except OSError as error:
            raise WriteError(f"cannot write {path}: {error.strerror}") from None
        else:
            return path


def _rounded(camera: Camera) -> Viewpoint:
    extent = min(float(np.linalg.norm(camera.target - camera.eye)), camera.height or math.inf)
    if camera.height is None:
        extent *= min(math.radians(camera.fov), 1)
    decimals = _DIGITS - math.floor(math.log10(extent))
    return Viewpoint(
        eye=_triple(camera.eye, decimals),
        target=_triple(camera.target, decimals),
        up=_triple(camera.up, _DIGITS + 1),
        fov=camera.fov if camera.height is None else None,
        height=camera.height and round(camera.height, decimals),
        size=Size(camera.size),
    )


def _triple(vector: Floats, decimals: int) -> Triple:
    x, y, z = (round(value, decimals) + 0.0 for value in vector.tolist())
    return x, y, z


def _command(source: Source, path: Path, viewpoint: Viewpoint, options: dict[str, Any]) -> str:
    words = ["planecut", "render", _operand(source.model), "-o", _operand(str(path))]
    if source.root is not None:
        words += ["--root", source.root]
    for name in ("eye", "target", "up", "fov", "height"):
        if (value := getattr(viewpoint, name)) is not None:
            words += [f"--{name}", *(repr(number).removesuffix(".0") for number in np.ravel(value).tolist())]
    if viewpoint.size:
        words += ["--size", "{}x{}".format(*viewpoint.size.pixels)]
    for name, value in options.items():
        words += [f"--{name}"] if value is True else [f"--{name}", value]
    return shlex.join(words)


def _operand(name: str) -> str:
    """A file's name that cannot be taken for an option."""
    return f"./{name}" if name.startswith("-") else name
