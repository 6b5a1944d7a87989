"""A scene: geometry, with its lights and cameras."""

import copy
from collections.abc import Iterable, Mapping
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import as_list, check_type
from planecut.base.arrays import as_vector
from planecut.base.atomic import PathLike
from planecut.scene.camera import Camera, check_camera
from planecut.scene.group import Group, members_of, unit_factors
from planecut.scene.group import SceneLike as SceneLike
from planecut.scene.lights import Light
from planecut.scene.objects import Geometry
from planecut.scene.plane import SectionLike, members_of_section


class Scene(Group):
    """Everything in one picture. It never changes, so what is derived from it is computed once.

    Faces are numbered across the meshes, in the order given.

    Args:
        objects: meshes, lines, points, annotations, scenes, and trimesh, PyVista or meshio objects:
            one, or a list.
        up: the direction that named views keep upright. By default that of the first scene
            among the objects that has one, or else z.
        lights: by default those of the scenes among the objects. With none, studio lights follow the camera.
        camera: the view to draw when no other is asked for.
        cameras: views to choose among, by name. By default those of the scenes among the objects.
        section: the cut to draw when no other is asked for. By default that of the first scene among the
            objects that has one, if it is in the same unit.
        unit: the length of 1: "um", "mm", "cm", "dm", "m", "km", "in", "ft", or None if unknown. By default
            that of the first scene among the objects that has one. Scenes that state different units are
            converted to it, with their cameras and lamps. If they agree, it only relabels them.

    Attributes:
        objects: the geometry, in order.
        meshes, lines, points: those of each kind.
        face_count: the number of faces in all meshes.
    """

    def __init__(
        self,
        objects: SceneLike = (),
        *,
        up: ArrayLike | None = None,
        lights: Light | Iterable[Light] | None = None,
        camera: Camera | None = None,
        cameras: Mapping[str, Camera] | None = None,
        section: SectionLike | None = None,
        unit: str | None = None,
    ) -> None:
        _check_cameras(camera, cameras)
        members = list(members_of(objects))
        super().__init__(members, up=up, unit=unit)
        factors = unit_factors((item for item in members if isinstance(item, Group)), unit)
        scenes = [(item, factors.get(item, 1.0)) for item in members if isinstance(item, Scene)]
        if lights is None:
            lights = [_scaled_light(light, by) for scene, by in scenes for light in scene.lights]
        if cameras is None:
            cameras = {
                name: _scaled_camera(own, by) for scene, by in scenes for name, own in scene.cameras.items()
            }
        if section is None:
            section = next((scene.section for scene, by in scenes if scene.section and by == 1), None)
        self.section: SectionLike | None = members_of_section(section) or None
        self.lights: tuple[Light, ...] = _as_lights(lights)
        self.camera = camera
        self.cameras: dict[str, Camera] = dict(cameras)

    def with_objects(self, objects: Iterable[Geometry]) -> Self:
        other = super().with_objects(objects)
        other.lights, other.camera, other.cameras = self.lights, self.camera, dict(self.cameras)
        other.section = self.section
        return other

    def save(self, path: PathLike) -> None:
        """Write the faces to `path` as GLB, OBJ, STL or PLY, by its suffix. GLB and OBJ keep colours and
        parts.
        """
        from planecut.scene.saving import save

        save(self, path)


def as_scene(scene: SceneLike) -> Scene:
    return scene if isinstance(scene, Scene) else Scene(scene)


def in_one_unit(scenes: list[Scene]) -> list[Scene]:
    """If the scenes state different units, each of them in the first that is stated."""
    first = Scene(unit=next((scene.unit for scene in scenes if scene.unit), None))
    factors = unit_factors(scenes, None)
    return [Scene([first, scene]) if scene in factors else scene for scene in scenes]


def _scaled_camera(camera: Camera, factor: float) -> Camera:
    """The camera that takes the same picture of a scene scaled about the origin."""
    if factor == 1:
        return camera
    scaled = copy.copy(camera)
    scaled.eye = as_vector(camera.eye * factor, "eye")
    scaled.target = as_vector(camera.target * factor, "target")
    scaled.height = camera.height and camera.height * factor
    return scaled


def _scaled_light(light: Light, factor: float) -> Light:
    if light.position is None or factor == 1:
        return light
    scaled = copy.copy(light)
    scaled.position = as_vector(light.position * factor, "a light's position")
    scaled.size = light.size * factor
    scaled.attenuation = light.attenuation / factor ** np.arange(3)
    return scaled


def _as_lights(lights: Light | Iterable[Light]) -> tuple[Light, ...]:
    given = [lights] if isinstance(lights, Light) else as_list(lights, "lights", "planecut.Light objects")
    for light in given:
        check_type("lights", light, Light, "planecut.Light objects")
    return tuple(given)


def _check_cameras(camera: object, cameras: Mapping[str, Camera] | None) -> None:
    check_camera(camera)
    check_type("cameras", cameras, Mapping | None, "a dict from names to cameras")
    for name, named in (cameras or {}).items():
        check_type("the name of a camera", name, str, "text")
        check_type(f"cameras[{name!r}]", named, Camera, "a planecut.Camera")
