"""The lights and cameras of a scene file."""

from collections.abc import Callable
from typing import Any

from planecut.readers.scene_file.tables import Reader, TomlTable
from planecut.scene.camera import VIEWS, Camera
from planecut.scene.lights import Light
from planecut.scene.scene import Scene
from planecut.scene.sunlight import sun

_NUMBER = TomlTable.number


def light_of(table: TomlTable) -> Callable[[Scene], Light]:
    """Checks the table now. The real sun needs to know which way is up."""
    readers: dict[str, Reader] = {
        "position": TomlTable.triple,
        "direction": TomlTable.direction,
        "color": TomlTable.color,
        "intensity": _NUMBER,
        "size": _NUMBER,
        "casts_shadow": TomlTable.flag,
        "aim": TomlTable.direction,
        "cone": _NUMBER,
        "focus": _NUMBER,
        "attenuation": TomlTable.triple,
    }
    of_sun: dict[str, Reader] = {
        "time": lambda table, key: table.values[key],
        "latitude": _NUMBER,
        "longitude": _NUMBER,
        "north": TomlTable.direction,
    }
    table.allow(*readers, *of_sun)
    if is_sun := any(key in table for key in of_sun):
        table.require("time", "latitude", "longitude")
        table.exclude("time", "position", "direction")
    arguments = table.read(readers | of_sun)

    def light(scene: Scene) -> Light:
        with table.blaming():
            return sun(**arguments, up=scene.up) if is_sun else Light(**arguments)

    if not is_sun:
        light(Scene())
    return light


def camera_of(table: TomlTable) -> Callable[[Scene], Camera]:
    """Checks the table now. A camera that frames the scene can be made only once there is one."""
    placed: dict[str, Reader] = {"eye": TomlTable.triple, "target": TomlTable.triple, "height": _NUMBER}
    fitted: dict[str, Reader] = {"view": _view_of, "ortho": TomlTable.flag, "margin": _NUMBER}
    common: dict[str, Reader] = {"up": TomlTable.direction, "fov": _NUMBER, "size": TomlTable.numbers}
    table.allow(*placed, *fitted, *common)
    table.exclude("eye", "view", "margin")
    table.exclude("fov", "height")
    if "eye" in table and "ortho" in table:
        raise table.mistake("ortho", "goes with view: with an eye, give height")
    if "target" in table or "height" in table:
        table.require("eye")
    arguments = table.read(placed | fitted | common)

    def camera(scene: Scene) -> Camera:
        with table.blaming():
            if "eye" not in arguments:
                return Camera.fit(scene, **arguments, section=scene.section)
            defaults: dict[str, Any] = {"target": scene.bounds.mean(axis=0), "up": scene.up}
            return Camera(**defaults | arguments)

    return camera


def _view_of(table: TomlTable, key: str) -> Any:
    return table.word(key, VIEWS) if isinstance(table.values[key], str) else table.direction(key)
