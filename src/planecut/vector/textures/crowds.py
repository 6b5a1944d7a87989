"""Textured faces that lie many layers deep, as leaves do: one image for each part, with the light in it.

An image for each layer would cost as much as the picture, every time. Here the layers are composited from the
front, so a sample costs nothing once it is opaque. The image is cut to the exact outline of all that shows.
A layer that holds glass or ink ends a run of layers, and those before it get new images.
"""

import math
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planecut._core import resampling
from planecut.base.arrays import Bools, Bytes, Floats, Ints, groups_of, owners_of, take_runs
from planecut.base.jobs import thread_count
from planecut.display_list.images import ImagePaint
from planecut.display_list.items import Fills
from planecut.geometry.paths import Paths
from planecut.options.settings import Settings
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene
from planecut.vector.light import SurfaceLight
from planecut.vector.textures.source import GridChart, Lookups
from planecut.vector.textures.triangles import TexturedTriangles
from planecut.visibility.kernel import OPAQUE, Rings, Visibility

_FEW_LAYERS, _FEW_FACES = 8, 32  # Up to so many keep their own images, under vector light.
_LIGHT_SPACING, _MOST_LIGHTS = 3, 1 << 20  # Pixels between the points that are lit, and their number.
_WIDEST_STEP = 0.5  # Pixels between samples. Edges of faces are smoothed only by having several.
_NEAR = 4  # Pixels: more than an image's margin.


def in_crowd(rings: Rings, is_textured: Bools) -> Bools:
    """The textured rings that are not opaque, if they are many and deep."""
    chosen: Bools = is_textured & (rings.layers != OPAQUE)
    layers, faces = (len(np.unique(column[chosen])) for column in (rings.layers, rings.faces))
    return chosen & (layers > _FEW_LAYERS and faces > _FEW_FACES)


class _BoxedRings(NamedTuple):
    """Rings that can be picked by place."""

    paths: Paths
    faces: Ints
    lows: Floats
    highs: Floats

    @classmethod
    def of(cls, paths: Paths, faces: Ints) -> "_BoxedRings":
        return cls(paths, faces, *paths.boxes())

    def take(self, chosen: Ints) -> "_BoxedRings":
        return _BoxedRings(self.paths.take(chosen), self.faces[chosen], self.lows[chosen], self.highs[chosen])

    def near(self, box: Floats) -> "_BoxedRings":
        (left, top), (right, bottom) = self.lows.T, self.highs.T
        (x0, y0), (x1, y1) = box[0] - _NEAR, box[1] + _NEAR
        return self.take(np.flatnonzero((left < x1) & (right > x0) & (top < y1) & (bottom > y0)))


class _LitPieces(NamedTuple):
    """What one face has in one layer and one light. They are numbered from the front."""

    triangles: TexturedTriangles
    parts: Ints
    lookups: Lookups
    lights: NDArray[np.float32]
    """(triangles, n, n, 6)."""


class _GridRings(NamedTuple):
    points: Floats
    offsets: Ints
    faces: Ints


class _OverlappingFaces(NamedTuple):
    """See core/raster/resampling.hpp."""

    lookups: Lookups
    turns: Ints
    lights: NDArray[np.float32]
    lattice_side: int


@dataclass(frozen=True, eq=False)
class CrowdImage:
    """An `ImageSource`: one part's share of a run of layers. The parts are painted in order."""

    pieces: _LitPieces
    run: _BoxedRings
    clip: Paths
    part: int
    bounds: Floats

    def own_pixels(self, margin: float, samples: float) -> None:
        return None

    def sampled(self, box: Floats, size: tuple[int, int], margin: float, threads: int | None) -> Bytes:
        from PIL import Image

        steps = (box[1] - box[0]) / size
        factor = min(math.ceil(steps.max() / _WIDEST_STEP), 4)
        steps, near, pieces = steps / factor, self.run.near(self.bounds), self.pieces
        chosen, numbers = np.unique(near.faces, return_inverse=True)
        chart = GridChart.of(near.paths, numbers, pieces.triangles.of_faces(chosen), box[0], steps)
        lights = pieces.lights[take_runs(pieces.triangles.starts, chosen)[0]]
        turns = pieces.parts[chosen] - self.part
        crowd = _OverlappingFaces(pieces.lookups.take(chosen), turns, lights, lights.shape[1])
        points = (self.clip.points - box[0]) / steps
        clip = _GridRings(points, self.clip.offsets, np.zeros(len(self.clip), np.int64))
        image = np.zeros((size[1] * factor, size[0] * factor, 4), np.uint8)
        resampling.paint_crowd(
            image, chart, crowd, clip, math.ceil(margin / steps.min()), thread_count(threads)
        )
        return image if factor == 1 else np.array(Image.fromarray(image).reduce(factor))


def crowd_fills(
    scene: Scene,
    camera: Camera,
    rings: Rings,
    reached: Floats | None,
    light_on: Callable[[Rings, Floats | None], SurfaceLight] | None,
    shared_layers: Collection[int],
    settings: Settings,
) -> Iterator[tuple[int, Fills]]:
    """Each comes before the other items of its layer.

    Args:
        reached: each ring's share of each light.
        shared_layers: those that hold anything else.
    """
    keys = np.column_stack([rings.layers, rings.faces, *([] if reached is None else [reached])])
    _, firsts, numbers = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    leaders = rings.take(firsts)
    light = light_on and light_on(leaders, None if reached is None else reached[firsts])
    pieces = _pieces_of(scene, camera, leaders, light, settings["texture_filter"] == "nearest")
    regions, front = _BoxedRings.of(rings.paths, numbers.ravel()), _front(scene, camera, rings, settings)
    colors = scene.face_colors.copy()
    colors[leaders.faces, :3] *= pieces.lights[pieces.triangles.starts[:-1], 0, 0, :3]

    ends = np.unique([0, *(layer for layer in shared_layers if layer != OPAQUE)])
    for end, members in groups_of(ends[np.searchsorted(ends, rings.layers, "right") - 1]):
        run = regions.take(members)
        for part, own in groups_of(pieces.parts[run.faces]):
            bounds = np.array([run.lows[own].min(axis=0), run.highs[own].max(axis=0)])
            clip = front.near(bounds)
            source, zeros = (
                CrowdImage(pieces, run, clip.paths, part, bounds),
                np.zeros_like(clip.faces, np.int32),
            )
            paint = ImagePaint([source], zeros, colors[clip.faces].clip(0, 1), has_edges=True)
            if len(zeros):
                yield end, Fills(clip.paths, paint, zeros + np.int32(part), scene.part_names)


def _front(scene: Scene, camera: Camera, rings: Rings, settings: Settings) -> _BoxedRings:
    """What would show of these rings' faces if they were opaque. It covers the rings just once."""
    is_own = np.bincount(rings.faces, minlength=scene.face_count) > 0
    opacities = (is_own | (scene.face_colors[:, 3] == 1)).astype(np.float64)
    seen = Visibility(
        scene, camera, opacities=opacities, cull=settings["cull"], threads=settings["threads"]
    ).rings()
    seen = seen.take(np.flatnonzero(is_own[seen.faces]))
    return _BoxedRings.of(seen.paths, seen.faces.astype(np.int64))


def _pieces_of(
    scene: Scene, camera: Camera, rings: Rings, light: SurfaceLight | None, nearest: bool
) -> _LitPieces:
    """One for each ring."""
    faces, numbers = np.unique(rings.faces.astype(np.int64), return_inverse=True)
    triangles = TexturedTriangles.of(scene, camera, faces).of_faces(numbers)
    lookups = Lookups.of(scene, rings.faces, nearest)
    count = len(triangles.uv)
    lights = np.broadcast_to(np.array([1, 1, 1, 0, 0, 0], np.float32), (count, 2, 2, 6))
    if light is not None:
        lows, highs = rings.paths.boxes()
        cells = min((highs - lows).max() / _LIGHT_SPACING, math.sqrt(_MOST_LIGHTS / count) - 1)
        weights = np.linspace(0, 1, 2 if light.is_flat else 1 + max(int(cells), 1))
        second, third = np.meshgrid(weights, weights)
        chosen = take_runs(scene.triangle_offsets, rings.faces)[0]
        lattice = np.stack([1 - second - third, second, third], axis=2).reshape(-1, 3)
        found = light.across(chosen, owners_of(triangles.starts), lattice)
        lights = np.hstack(found, dtype=np.float32).reshape(count, *second.shape, 6)
    return _LitPieces(triangles, scene.face_parts[rings.faces].astype(np.int64), lookups, lights)
