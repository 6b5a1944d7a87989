"""Model files to scenes. Each format is a module here that defines `read(path) -> Scene`."""

import os
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from planecut.base.files import checked_size, naming, reading
from planecut.errors import InputError, ReadError
from planecut.readers.sources import split_wad
from planecut.scene.objects import mark_sources
from planecut.scene.scene import Scene

FORMATS = {
    "obj": "obj",
    "stl": "stl",
    "ply": "ply",
    "off": "off",
    "gltf": "gltf",
    "glb": "gltf",
    "3mf": "threemf",
    "dae": "collada",
    "step": "step",
    "stp": "step",
    **dict.fromkeys(("vtu", "vtk", "msh", "inp", "bdf", "nas"), "finite_elements"),
    **dict.fromkeys(("vtp", "vti", "vts", "vtr"), "vtk"),
    "iges": "iges",
    "igs": "iges",
    "brep": "brep",
    "brp": "brep",
    "ifc": "ifc",
    "ifczip": "ifc",
    "wad": "wad",
    "toml": "scene_file",
}
"""The module that reads each suffix. It is imported when first needed."""


def load(path: str | os.PathLike[str], root: str | os.PathLike[str] | None = None) -> Scene:
    """Read a model, whose suffix names its format.

    Other sources are "demo:NAME", "dungeon:SEED", "dungeon:SEED:WIDTHxHEIGHT" and "FILE.wad:MAP".

    Args:
        path: the file, whose suffix may be in any letter case.
        root: a further folder in which the model's materials, textures and buffers may lie. By default they
            must be within the model's own, with links resolved.

    Raises:
        ReadError: the file is missing, damaged or of an unknown format, or names a file that is off limits.
        LimitError: it is past one of `planecut.limits`.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load takes a path or 'demo:NAME', not {type(path).__name__}")
    with reading(*roots_of(root)) as read:
        scene = _scene_of(os.fspath(path))
    mark_sources([*scene.objects, *scene.annotations], read.sources)
    return scene


def roots_of(root: str | os.PathLike[str] | None) -> list[Path]:
    """The folder that a user allows, if any."""
    if root is None:
        return []
    if not isinstance(root, str | os.PathLike) or not os.path.isdir(root):  # noqa: PTH112
        raise InputError(f"root must be a folder, not {root!r}")
    return [Path(root).absolute()]


def _scene_of(source: str) -> Scene:
    if source.startswith("demo:"):
        from planecut.demos import demo

        return demo(source.removeprefix("demo:"))
    if source.startswith("dungeon:"):
        from planecut.levels.dungeons.dungeon import dungeon_named

        return dungeon_named(source.removeprefix("dungeon:")).scene()
    if wad := split_wad(source):
        from planecut.levels.wad import read

        return read(*wad)
    with naming(Path(source)):
        return _read(Path(source))


def _read(file: Path) -> Scene:
    checked_size(file)
    module = FORMATS.get(file.suffix[1:].lower())
    if file.suffix.lower() == ".json":
        raise ReadError("JSON holds no model: a Plotly figure is for `planecut render` or pc.render")
    if module is None:
        known = ", ".join(f".{suffix}" for suffix in FORMATS)
        raise ReadError(f"unknown format {file.suffix or '(no suffix)'}: planecut reads {known}")
    read: Callable[..., Scene] = import_module(f"planecut.readers.{module}").read
    if module == "scene_file":  # It may name any path, and lends no folder to its models.
        with reading():
            scene = read(file, load)
    else:
        with reading(file.parent, file.resolve().parent):
            scene = read(file)
    if not scene.objects and not scene.annotations:
        raise ReadError("the file holds no faces, lines or points")
    return scene
