"""A scene that knows its storeys, rooms and doors, and where on Earth it stands."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import NamedTuple, Self, Unpack

from numpy.typing import ArrayLike

from planecut.base.arrays import Floats, as_vector
from planecut.errors import InputError
from planecut.scene.lights import Light
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.sunlight import SunOptions, sun


class Room(NamedTuple):
    name: str
    triangles: Floats
    """(n, 3, 3): the surface of its space."""


class BuildingSurvey(NamedTuple):
    """What a building's file tells besides its faces."""

    storeys: Mapping[str, float] = {}
    ground_storey: str | None = None
    rooms: tuple[Room, ...] = ()
    swings: Mapping[str, Floats] = {}
    """For a door's part, (leaves, 3, 3): the hinge, and the leaf's edge when shut and when open."""
    place: tuple[float, float] | None = None
    north: tuple[float, float, float] | None = None


class Building(Scene):
    """What `load` makes of an IFC file. Its parts are named "STOREY/CLASS/NAME".

    A piece has the class of its whole too, as in "Attic/IfcRoof/IfcSlab/North". The scene is in the file's
    unit and coordinates, with z up and its colours and glass. Openings are cut out of their walls, and spaces
    are not drawn.
    """

    survey = BuildingSurvey()

    @property
    def storeys(self) -> dict[str, float]:
        """The z of each one's floor, from the lowest up."""
        return dict(self.survey.storeys)

    @property
    def place(self) -> tuple[float, float] | None:
        """The site's latitude and longitude, if the file has them."""
        return self.survey.place

    @property
    def north(self) -> tuple[float, float, float]:
        """The direction of true north."""
        return self.survey.north or (0, 1, 0)

    def sun(self, time: datetime | str, **light: Unpack[SunOptions]) -> Light:
        """The sun over its site. `time` and the `light` arguments are those of `planecut.sun`."""
        return sun_over(self, time, None, **light)

    def with_objects(self, objects: Iterable[Geometry]) -> Self:
        other = super().with_objects(objects)
        other.survey = self.survey
        return other

    def transformed(self, matrix: ArrayLike) -> Self:
        """A copy under a 4 x 4 `matrix`. It keeps its parts, but not its storeys, rooms or site."""
        moved = super().transformed(matrix)
        moved.survey = BuildingSurvey()
        return moved


def survey_of(scene: Scene) -> BuildingSurvey:
    return scene.survey if isinstance(scene, Building) else BuildingSurvey()


def sun_over(
    scene: Scene, time: datetime | str, place: tuple[float, float] | None, **light: Unpack[SunOptions]
) -> Light:
    """The place is by default that of a building's site."""
    survey = survey_of(scene)
    if (place := survey.place if place is None else place) is None:
        raise InputError("the model does not say where it stands: give the sun's latitude and longitude")
    latitude, longitude = as_vector(place, "place", 2).tolist()
    return sun(latitude, longitude, time, north=survey.north, up=scene.up, **light)
