"""Cameras: where the eye is, and how the world maps to the picture."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from planecut import limits
from planecut.base.arguments import as_flag, check_type
from planecut.base.arrays import (
    Floats,
    as_direction,
    as_floats,
    as_number,
    as_positive,
    as_vector,
    as_vectors,
    frozen,
    normalized,
)
from planecut.errors import InputError
from planecut.geometry.projection import homogeneous, to_pixels
from planecut.scene.group import Group, SceneLike
from planecut.scene.lines import Points
from planecut.scene.plane import Planes, SectionLike, parsed, remains_of

VIEWS = {
    "iso": (1, -1, 1),
    "front": (0, -1, 0),
    "back": (0, 1, 0),
    "left": (-1, 0, 0),
    "right": (1, 0, 0),
    "side": (1, 0, 0),
    "top": (0, 0, 1),
    "bottom": (0, 0, -1),
}
"""Where each named view looks from, when z is up."""

MARGIN = 0.05

_FOV_RANGE = 1e-9, 180 - 1e-9  # Degrees. Beyond these, directions in doubles cannot tell pixels apart.
_PARALLEL = 1e-9  # The sine below which `up` no longer tells which way the picture is turned.


class Camera:
    """A perspective or orthographic view. Both clip behind the eye, and there is no near or far plane.

    Picture coordinates are pixels from the top-left corner, y down.

    Args:
        eye, target: where the camera is, and a point at the centre of the picture.
        up: the direction that points up in the picture. A camera that looks along it is turned
            as the top or bottom view is.
        fov: the vertical field of view in degrees.
        size: (width, height) in pixels.
        height: if given, the camera is orthographic and sees this many world units from top to bottom.

    Attributes:
        axes: (3, 3): unit vectors that point right, down and ahead.
    """

    def __init__(
        self,
        eye: ArrayLike,
        target: ArrayLike,
        up: ArrayLike = (0, 0, 1),
        fov: float = 30,
        size: tuple[int, int] = (1000, 1000),
        height: float | None = None,
    ) -> None:
        self.eye = as_vector(eye, "eye")
        self.target = as_vector(target, "target")
        self.up = as_direction(up, "up")
        if (self.eye == self.target).all():
            raise InputError(
                f"the eye is at its target, {self.eye.tolist()}, so there is no direction to look in"
            )
        self.height = None if height is None else as_positive(height, "height")
        self.fov = as_positive(fov, "fov")
        if not _FOV_RANGE[0] <= self.fov <= _FOV_RANGE[1]:
            raise InputError(f"fov must be less than 180 degrees, and at least {_FOV_RANGE[0]:g}, not {fov}")
        if self.height is not None and self.height * limits.MAX_COORDINATE**2 < 1:
            raise InputError(f"height must be at least {limits.MAX_COORDINATE**-2:g}, not {height}")
        self.size = as_size(size)
        self.axes = frozen(_axes(as_direction(self.target - self.eye, "the view direction"), self.up))

    @classmethod
    def fit(
        cls,
        scene: SceneLike,
        view: str | ArrayLike = "iso",
        *,
        size: tuple[int, int] = (1000, 1000),
        fov: float = 30,
        ortho: bool = False,
        up: ArrayLike | None = None,
        margin: float = MARGIN,
        section: SectionLike | None = None,
    ) -> "Camera":
        """The camera that frames the whole scene.

        Args:
            view: "iso", "front", "back", "left", "right" or "side", "top" or "bottom"; or a direction from
                the scene toward the eye.
            up: by default the scene's.
            margin: the part of the picture that stays free on each side.
            section: that of `render`, to frame just what it leaves.
            size, fov: as for a `Camera`.
            ortho: whether the camera is orthographic.
        """
        scene, ortho = scene if isinstance(scene, Group) else Group(scene), as_flag(ortho, "ortho")
        if not 0 <= (margin := as_number(margin, "margin")) < 0.5:
            raise InputError(f"margin must be at least 0 and below 0.5, not {margin}")
        upward = scene.up if up is None else as_direction(up, "up")
        aim = cls((0, 0, 0), -view_direction(view, upward), upward, fov, size)
        whole = aim._framing(_with_annotations(scene, scene), ortho, margin)
        if not (planes := planes_of(section, scene, whole)):
            return whole
        closer = aim._framing(_with_annotations(remains_of(scene, planes), scene), ortho, margin)
        # An eye that moved across a plane would have the other side taken away.
        normals = [
            [plane.normal.tolist() for plane in own] for own in (planes, planes_of(section, scene, closer))
        ]
        return closer if normals[0] == normals[1] else whole

    def _framing(self, scene: Group, ortho: bool, margin: float) -> "Camera":
        """A camera that looks the same way as this one."""
        low, high = scene.bounds
        centre = (low + high) / 2
        reach = scene.diagonal or max(float(np.abs(centre).max()), 1.0)
        x, y, z = (
            self.axes @ (scene.used_vertices - centre).T if len(scene.used_vertices) else np.zeros((3, 1))
        )
        usable = np.array(self.size) * (1 - 2 * margin)

        height = None
        if ortho:
            position = [(x.min() + x.max()) / 2, (y.min() + y.max()) / 2, z.min() - reach]
            height = self.size[1] * max(np.ptp(x) / usable[0], np.ptp(y) / usable[1])
            height = height if height > reach * _PARALLEL else reach
        else:
            # Push the frustum's sides in until each touches the scene; the tighter pair sets the distance.
            slopes = usable / 2 / self.focal_length
            sides = [
                (np.max(u - slope * z), np.max(-u - slope * z))
                for u, slope in zip((x, y), slopes, strict=True)
            ]
            depth = min(-(a + b) / (2 * slope) for (a, b), slope in zip(sides, slopes, strict=True))
            depth = min(depth, z.min() - reach / 20)
            position = [_centred(x, z - depth), _centred(y, z - depth), depth]
        target = centre + np.array([position[0], position[1], 0]) @ self.axes
        return Camera(target + position[2] * self.axes[2], target, self.up, self.fov, self.size, height)

    @property
    def is_orthographic(self) -> bool:
        """Whether it has a `height`, and so no perspective."""
        return self.height is not None

    @property
    def focal_length(self) -> float:
        """Pixels to a world unit: at depth 1, or at any depth if orthographic."""
        return self.size[1] / (self.height or 2 * math.tan(math.radians(self.fov) / 2))

    def project(self, points: ArrayLike) -> Floats:
        """(..., 3) world points as x and y in the picture, and depth along the view axis."""
        projected = homogeneous(self, as_vectors(points, "points", 3))
        return np.concatenate([to_pixels(self, projected), projected[..., 2:3]], axis=-1)

    def rays(self, pixels: ArrayLike) -> tuple[Floats, Floats]:
        """Origins and directions through (..., 2) picture points, `pixels`.

        A direction advances depth by 1.
        """
        across = (
            (as_vectors(pixels, "pixels", 2) - np.array(self.size) / 2) / self.focal_length @ self.axes[:2]
        )
        if self.is_orthographic:
            return self.eye + across, np.zeros_like(across) + self.axes[2]
        return np.zeros_like(across) + self.eye, across + self.axes[2]

    def __repr__(self) -> str:
        lens = f"fov={self.fov}" if self.height is None else f"height={self.height}"
        where = f"{self.eye.tolist()}, {self.target.tolist()}, up={self.up.tolist()}"
        return f"Camera({where}, {lens}, size={self.size})"


def _with_annotations(shown: Group, scene: Group) -> Group:
    """Points that frame them too. They are no part of a scene's bounds, which would move its sections."""
    if not scene.annotations:
        return shown
    return Group(Points(np.concatenate([shown.used_vertices, *(item.reach for item in scene.annotations)])))


def check_camera(camera: object) -> None:
    check_type("camera", camera, Camera | None, "a planecut.Camera")


def planes_of(section: SectionLike | None, scene: Group, camera: Camera) -> Planes:
    """A plane that names no side takes away the camera's."""
    return parsed(section, scene, -camera.axes[2], None if camera.is_orthographic else camera.eye)


def view_direction(view: str | ArrayLike, up: Floats) -> Floats:
    """The unit vector from the scene toward the eye."""
    if not isinstance(view, str):
        return as_direction(view, "view")
    if view.lower() not in VIEWS:
        raise InputError(f"unknown view {view!r}: choose from {', '.join(VIEWS)}")
    return normalized(np.array(VIEWS[view.lower()]) @ _upright_frame(up))


def _upright_frame(up: Floats) -> Floats:
    """What x, y and z are to a scene with this up. Where it can, x stays x."""
    seed = np.array([1.0, 0, 0] if abs(up[0]) < 0.9 else [0, 1.0, 0])
    right = normalized(seed - (seed @ up) * up)
    return np.array([right, np.cross(up, right), up])


def _axes(ahead: Floats, up: Floats) -> Floats:
    right = np.cross(ahead, up)
    if np.linalg.norm(right) < _PARALLEL:
        right = _upright_frame(up)[0]
    down = normalized(np.cross(ahead, right))
    return np.array([np.cross(down, ahead), down, ahead])


def _centred(across: Floats, depth: Floats) -> float:
    """The sideways position of the eye that leaves equal room on both sides (Newton's method)."""
    position = 0.0
    for _ in range(4):
        slopes = (across - position) / depth
        ends = [slopes.argmin(), slopes.argmax()]
        position = float(np.average(across[ends], weights=1 / depth[ends]))
    return position


def as_size(size: Any) -> tuple[int, int]:
    sides = as_floats(size, "size")
    if sides.shape != (2,) or not (np.isfinite(sides) & (sides >= 1) & (sides == np.floor(sides))).all():
        raise InputError(f"size must be a width and a height in whole pixels, not {size!r}")
    limits.check("MAX_PICTURE_SIDE", int(sides.max()), "pixels a side")
    return int(sides[0]), int(sides[1])
