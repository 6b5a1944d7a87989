"""A camera asked for in words, before there is a scene to point it at."""

import re
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag
from planecut.base.arrays import as_positive, as_vector
from planecut.base.units import POINTS_PER
from planecut.errors import InputError
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

Triple = tuple[float, float, float]

_PIXELS_PER_POINT = 254 / 72  # Ten to the millimetre, when a size is given on paper.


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
    """The command line's camera options; None is one that was not given."""

    view: str | None = None
    eye: Triple | None = None
    target: Triple | None = None
    up: Triple | None = None
    fov: float | None = None
    ortho: bool = False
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

    def __post_init__(self) -> None:
        as_flag(self.ortho, "ortho")
        if self.up is not None:
            object.__setattr__(self, "up", tuple(as_vector(self.up, "up").tolist()))
        if self.fov is not None:
            as_positive(self.fov, "fov")
        if self.view and self.eye:
            raise InputError("give either --view or --eye, not both")
        if self.fov is not None and (self.ortho or self.height is not None):
            raise InputError("give either --fov or --ortho, not both")
        if self.target and not self.eye:
            raise InputError("--target needs --eye")

    def camera(self, scene: Scene, **framing: Any) -> Camera:
        """The camera asked for. What was not said comes from the scene's own camera, if it has one.

        Args:
            framing: `margin` and `section`, for a camera that is fitted to the scene.
        """
        if self.camera_name is not None and self.camera_name not in scene.cameras:
            known = f"choose from {', '.join(scene.cameras)}" if scene.cameras else "the scene names none"
            raise InputError(f"unknown camera {self.camera_name!r}: {known}")
        own = scene.camera if self.camera_name is None else scene.cameras[self.camera_name]
        size = self.size.pixels if self.size else own.size if own else (1000, 1000)
        fov = self.fov if self.fov is not None else own.fov if own and not self.view else 30
        up = self.up or (own.up if own else scene.up)
        height = self.height if self.height is not None or self.fov or not own else own.height
        ortho = self.ortho or height is not None
        eye: ArrayLike
        target: ArrayLike
        if self.eye:
            eye, target = self.eye, self.target or scene.bounds.mean(axis=0)
        elif own and not self.view:
            eye, target = own.eye, own.target
        else:
            fitted = Camera.fit(scene, self.view or "iso", size=size, fov=fov, ortho=ortho, up=up, **framing)
            eye, target, height = fitted.eye, fitted.target, fitted.height if self.height is None else height
        camera = Camera(eye, target, up, fov, size, height)
        if ortho and height is None:
            # As much as the perspective view shows at the target's depth.
            return Camera(
                eye, target, up, fov, size, size[1] * camera.project(target)[2] / camera.focal_length
            )
        return camera
