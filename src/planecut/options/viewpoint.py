"""A camera asked for in words, before there is a scene to point it at."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, get_args

from numpy.typing import ArrayLike, NDArray

from planecut.base.arrays import as_positive, as_vector
from planecut.base.units import POINTS_PER
from planecut.errors import InputError
from planecut.options.declaration import Option, checked, given
from planecut.scene.camera import Camera, check_camera
from planecut.scene.scene import Scene

Triple = tuple[float, float, float]

_PIXELS_PER_POINT = 254 / 72  # Ten to the millimetre, when a size is given on paper.


def _unchanged(value: Any, _name: str) -> Any:
    """For what `Camera.fit` checks."""
    return value


ViewName = Literal["iso", "front", "back", "left", "right", "side", "top", "bottom"]


class CameraOptions(TypedDict, total=False):
    """In place of a camera. What they leave unsaid comes from the scene's own, if it has one."""

    view: Annotated[
        ViewName | Sequence[float] | NDArray[Any] | None,
        Option("Frame the scene from this side, or from a direction toward the eye.", _unchanged),
    ]
    size: Annotated[
        tuple[int, int] | None, Option("Width and height in pixels: 1000 x 1000 by default.", _unchanged)
    ]
    ortho: Annotated[bool | None, Option("Orthographic projection, or else perspective.")]


class Size(NamedTuple):
    pixels: tuple[int, int]
    width: str | None = None
    height: str | None = None

    @classmethod
    def parse(cls, text: "str | Size") -> "Size":
        if isinstance(text, Size):
            return text
        side, unit = r"(\d{1,9}(?:\.\d+)?)", "|".join(POINTS_PER)
        match = re.fullmatch(rf"{side}(?:{unit})?x{side}({unit})?", text.lower().replace(" ", ""))
        if not match:
            raise InputError(f"expected WIDTHxHEIGHT, such as 1200x800, 90x60mm or 4x3in, not {text!r}")
        on_paper = match[3] not in (None, "px")
        scale = POINTS_PER[match[3]] * _PIXELS_PER_POINT if on_paper else 1
        pixels = round(float(match[1]) * scale), round(float(match[2]) * scale)
        return cls(pixels, match[1] + match[3], match[2] + match[3]) if on_paper else cls(pixels)


@dataclass(frozen=True)
class Viewpoint:
    """The camera options, with those that only commands have; None is one that was not given."""

    view: str | ArrayLike | None = None
    eye: Triple | None = None
    target: Triple | None = None
    up: Triple | None = None
    fov: float | None = None
    ortho: bool | None = None
    height: float | None = None
    size: Size | None = None
    camera_name: str | None = None

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> "Viewpoint":
        """Removes its own options from a command's."""
        return cls(**{field.name: options.pop(field.name) for field in fields(cls)})

    @property
    def paper(self) -> dict[str, Any]:
        """The size on paper, as keywords of `save`."""
        return {"width": self.size.width, "height": self.size.height} if self.size else {}

    def names_view(self, scene: Scene) -> bool:
        """Whether it only says from which side to look, and leaves the lens open."""
        is_named = isinstance(self.view, str) or (self.view is None and scene.camera is None)
        return is_named and self.ortho is not False and not (self.eye or self.fov or self.camera_name)

    def __post_init__(self) -> None:
        if self.up is not None:
            object.__setattr__(self, "up", tuple(as_vector(self.up, "up").tolist()))
        if self.fov is not None:
            as_positive(self.fov, "fov")
        if self.view is not None and self.eye:
            raise InputError("give either --view or --eye, not both")
        if self.fov is not None and (self.ortho or self.height is not None):
            raise InputError("give either --fov or --ortho, not both")
        if self.target and not self.eye:
            raise InputError("--target needs --eye")

    def camera(
        self, scene: Scene, usual_size: tuple[int, int] | None = None, *, floor: bool = False, **framing: Any
    ) -> Camera:
        """The camera asked for. What was not said comes from the scene's own camera, if it has one.

        Args:
            usual_size: the default for a camera that does not stand where the scene's own does.
            floor: whether a fitted camera also frames the shadow on a floor.
            framing: `margin` and `section`, for a camera that is fitted to the scene.
        """
        if self.camera_name is not None and self.camera_name not in scene.cameras:
            known = f"choose from {', '.join(scene.cameras)}" if scene.cameras else "the scene names none"
            hint = "; it is the name of a view" if self.camera_name in get_args(ViewName) else ""
            raise InputError(f"unknown camera {self.camera_name!r}: {known}{hint}")
        own = scene.camera if self.camera_name is None else scene.cameras[self.camera_name]
        if own and all(value is None for name, value in vars(self).items() if name != "camera_name"):
            return own
        size = own.size if own else (1000, 1000)
        if usual_size and (not own or self.view is not None or self.eye):
            size = usual_size
        size = self.size.pixels if self.size else size
        fov = self.fov if self.fov is not None else own.fov if own and self.view is None else 30
        up = self.up or (own.up if own else scene.up)
        height = self.height
        if own and height is None and not self.fov and self.ortho is not False:
            height = own.height
        ortho = self.ortho or height is not None
        eye: ArrayLike
        target: ArrayLike
        if self.eye:
            eye, target = self.eye, self.target or scene.bounds.mean(axis=0)
        elif own and self.view is None:
            eye, target = own.eye, own.target
        else:
            view = "iso" if self.view is None else self.view
            fitted = Camera.fit(scene, view, size=size, fov=fov, ortho=ortho, up=up, **framing)
            if floor:
                from planecut.scene.floor import with_shadow

                framed = with_shadow(scene, fitted, framing.pop("section", None))
                fitted = Camera.fit(framed, view, size=size, fov=fov, ortho=ortho, up=up, **framing)
            eye, target, height = fitted.eye, fitted.target, fitted.height if self.height is None else height
        camera = Camera(eye, target, up, fov, size, height)
        if ortho and height is None:
            # As much as the perspective view shows at the target's depth.
            height = size[1] * camera.project(target)[2] / camera.focal_length
            return Camera(eye, target, up, fov, size, height)
        return camera


def viewpoint_for(camera: Camera | str | None, options: Mapping[str, Any]) -> Viewpoint | None:
    """What the `CameraOptions` and a camera's name ask for, unless a `Camera` is given."""
    wishes = checked(CameraOptions, options)
    for name in given(CameraOptions, wishes):
        if camera is not None and (name == "view" or not isinstance(camera, str)):
            raise InputError(f"give either a camera or {name}=, not both")
    if not isinstance(camera, str | None):
        check_camera(camera)
        return None
    size = None if wishes["size"] is None else Size(wishes["size"])
    return Viewpoint(wishes["view"], ortho=wishes["ortho"], size=size, camera_name=camera)


def camera_for(
    scene: Scene, camera: Camera | str | None, options: Mapping[str, Any], **framing: Any
) -> Camera:
    """The camera that is given or named, or else the one that the `CameraOptions` ask for."""
    if (viewpoint := viewpoint_for(camera, options)) is None:
        assert isinstance(camera, Camera)
        return camera
    return viewpoint.camera(
        scene, section=options.get("section"), floor=bool(options.get("floor")), **framing
    )
