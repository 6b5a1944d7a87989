"""The visibility kernel, run from a light."""

import math

import numpy as np

from planecut._core.polygons import GRID_REACH
from planecut.base.arrays import Floats, Indices, Ints, dots, normalized, owners_of, successors_of
from planecut.geometry.projection import homogeneous
from planecut.scene.camera import Camera
from planecut.scene.lights import Light
from planecut.scene.scene import Scene
from planecut.vector.shadows.receivers import Receivers, onto_planes
from planecut.visibility.kernel import Rings, Visibility

_SIZE = (4096, 4096)
_STEPS = GRID_REACH  # The kernel's grid has at least this many steps across a light's picture.
GRID_STEP = _SIZE[0] / _STEPS
"""In the pixels of a light's picture."""

CLEAR = 1e-9
"""The opacity of a face that is only counted, or only receives."""

_ON_SIDE = 8 * GRID_STEP  # Snapping leaves an edge this near its triangle's side.
_MARGIN = 1.02
_WIDEST_CONE = 0.5  # The cosine of the half-angle up to which one picture serves a lamp. Beyond it six do.


class LightView:
    """Some of the scene's triangles, in order and with these opacities, as a light's cameras see them."""

    def __init__(
        self, receivers: Receivers, light: Light, cameras: list[Camera], triangles: Ints, opacities: Floats
    ) -> None:
        self._light, self._receivers, self._cameras, self._triangles = light, receivers, cameras, triangles
        scene = Scene(receivers.scene.mesh_of_triangles(triangles))
        self._visibilities = [
            Visibility(scene, view, opacities=opacities, threads=receivers.threads) for view in cameras
        ]

    def edges(self, *, peeled: bool) -> tuple[Floats, Ints]:
        """(n, 2, 3) segments round the rings, inside triangles that face the light, and those triangles.

        Args:
            peeled: whether translucent ones are cut wherever the number of others before them changes.
        """
        rings = (visibility.rings(peeled=peeled) for visibility in self._visibilities)
        segments, triangles = zip(*map(self._edges_in, self._cameras, rings), strict=True)
        return np.concatenate(segments), np.concatenate(triangles)

    def layers_of(self, points: Floats) -> Indices:
        """As `Visibility.layers_of`, by the camera that looks most nearly at each point."""
        axes = np.array([camera.axes[2] for camera in self._cameras])
        nearest = ((points - self._cameras[0].eye) @ axes.T).argmax(axis=1)
        layers = np.empty(len(points), np.int32)
        for place, visibility in enumerate(self._visibilities):
            layers[nearest == place] = visibility.layers_of(points[nearest == place])
        return layers

    def _edges_in(self, camera: Camera, rings: Rings) -> tuple[Floats, Ints]:
        receivers = self._receivers
        chosen = np.flatnonzero(receivers.face_light(self._light)[self._triangles[rings.faces]])
        paths, triangles = rings.paths.take(chosen), self._triangles[rings.faces[chosen]]
        corners = receivers.scene.triangles[triangles]
        owners, following = owners_of(paths.offsets), successors_of(paths.offsets)

        lines = _sides_in_picture(corners, camera)[owners]
        from_centre = paths.points - np.array(camera.size) / 2
        on_side = np.abs(dots(lines[..., :2], from_centre[:, None]) + lines[..., 2]) <= _ON_SIDE
        starts = np.flatnonzero(~(on_side & on_side[following]).any(axis=1))
        under = triangles[owners[starts]]
        segments, depths = onto_planes(
            camera,
            paths.points[np.column_stack([starts, following[starts]])],
            corners[owners[starts], :1],
            receivers.normals[under, None],
        )
        finite = np.isfinite(depths).all(axis=1)
        return segments[finite], under[finite]


def _sides_in_picture(triangles: Floats, camera: Camera) -> Floats:
    """(n, 3, 3): the distance a x + b y + c to each side, for x and y from the picture's centre."""
    local = homogeneous(camera, triangles)[..., [0, 1, 3]]
    lines = np.cross(local, np.roll(local, -1, axis=1) - local)
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled: Floats = lines / np.hypot(lines[..., :1], lines[..., 1:2])
    return scaled


def views_of(points: Floats, light: Light, scene: Scene) -> list[Camera]:
    """Cameras at the light, of one focal length, that cover the hull of some of the scene's points."""
    low, size = scene.bounds[0], scene.diagonal
    if light.position is None:
        assert light.direction is not None
        axes, centre = Camera((0, 0, 0), -light.direction).axes, points[0]
        across = axes[:2] @ (points - centre).T
        middle = centre + (across.min(axis=1) + across.max(axis=1)) / 2 @ axes[:2]
        width = _MARGIN * max(
            float(np.ptp(across, axis=1).max()), float(np.ptp(points, axis=0).max() or size) / _STEPS
        )
        return [Camera(middle + 2 * size * light.direction, middle, size=_SIZE, height=width)]

    ways = normalized(points - light.position).T
    ahead = normalized(ways.min(axis=1) + ways.max(axis=1))
    cosine = float((ahead @ ways).min())
    aims, slope = np.concatenate([np.eye(3), -np.eye(3)]), _MARGIN
    if cosine >= _WIDEST_CONE:
        aims, slope = ahead[None], _MARGIN * math.sqrt(max(1 / cosine**2 - 1, 1e-12))
    fov, reach = 2 * math.degrees(math.atan(slope)), size + float(np.linalg.norm(light.position - low))
    return [Camera(light.position, light.position + aim * reach, fov=fov, size=_SIZE) for aim in aims]
