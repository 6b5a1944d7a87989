"""One view through the tiled rasteriser, which the zbuffer, painter and warnock methods all drive."""

from collections.abc import Callable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import numpy as np

from planecut._core import raster
from planecut.base.arrays import Bools, Floats, Indices, Ints, dots, groups_of, normalized, offsets_of
from planecut.base.colors import as_color
from planecut.base.jobs import thread_count
from planecut.base.once import once
from planecut.image import GBuffer, Painted, blank
from planecut.options.settings import FILLED_STYLES, Settings
from planecut.raster.sampling import DEFAULT_SAMPLES, sample_offsets
from planecut.raster.surfaces import ShadingInputs, shading_inputs
from planecut.scene.camera import Camera
from planecut.scene.lights import AMBIENT
from planecut.scene.scene import Scene
from planecut.scene.shading import lights_of, shoulder_of
from planecut.scene.sides import has_single_sided, turned_away

if TYPE_CHECKING:
    from planecut.visibility.occluders import Occluders

Result = TypeVar("Result")

_BATCH = 1 << 18  # Pixels whose normals are computed at once.


class Pieces(NamedTuple):
    """Triangles to draw, in order."""

    vertices: Floats
    triangles: Indices
    sources: Indices
    """The triangle of the scene that each is, or is a piece of."""
    precision: Floats = np.empty((0, 3))
    """Of whole triangles. Pieces go by their sources'."""

    @classmethod
    def of(cls, scene: Scene) -> "Pieces":
        triangles = np.ascontiguousarray(scene.triangle_vertices)
        sources = np.arange(len(triangles), dtype=np.int32)
        return cls(np.ascontiguousarray(scene.vertices), triangles, sources, scene.triangle_precision)

    def take(self, numbers: Ints) -> "Pieces":
        return Pieces(self.vertices, self.triangles.take(numbers, axis=0), self.sources[numbers])


class Rule(IntEnum):
    """Which of two pieces gets a sample."""

    NEARER = 0
    FIRST = 1
    LAST = 2


class Order(NamedTuple):
    """What to draw in place of a scene's triangles. The first `ordered` go by the rule, not by depth."""

    pieces: Pieces
    rule: Rule
    ordered: int


class Frame:
    """A scene as one camera sees it. The work is done when a result is first asked for.

    Args:
        order: called once, for the pieces to draw.
        posed: the scene's triangles and shading inputs, if some of it has moved.
    """

    def __init__(
        self,
        scene: Scene,
        camera: Camera,
        settings: Settings,
        order: Callable[[], Order] | None = None,
        posed: tuple[Pieces, ShadingInputs] | None = None,
    ) -> None:
        self.scene, self.camera, self.settings = scene, camera, settings
        self._order, self._posed = order, posed

    @property
    def is_filled(self) -> bool:
        return self.settings["style"] in FILLED_STYLES

    @once
    def _inputs(self) -> tuple[Pieces, ShadingInputs]:
        whole, shading = self._posed or (Pieces.of(self.scene), shading_inputs(self.scene, self.settings))
        # In a line drawing a translucent face hides what lies behind it.
        opacities = shading.opacities if self.is_filled else np.ceil(shading.opacities)
        if has_single_sided(self.scene):
            away = turned_away(self.scene, self.camera, (shading.face_centres, shading.face_normals))
            opacities = np.where(away[shading.triangle_faces], 0.0, opacities if len(opacities) else 1.0)
        return whole, shading._replace(opacities=opacities)

    @once
    def occluders(self) -> "Occluders":
        """The same faces for the exact kernel, which knows what lies on a smooth surface."""
        from planecut.visibility.occluders import Occluders

        scene, settings, (whole, shading) = self.scene, self.settings, self._inputs
        opacities = np.ones(scene.face_count)
        if len(shading.opacities):
            opacities[scene.triangle_faces] = shading.opacities
        posed = None if np.array_equal(whole.vertices, scene.vertices) else whole.vertices
        return Occluders.of(scene, self.camera, opacities, settings["cull"], settings["threads"], posed)

    @once
    def core(self) -> raster.Rasterizer:
        """The triangles, clipped and on the grid."""
        camera, lit = self.camera, self.settings["style"] != "unlit"
        whole, shading = self._inputs
        order = self._order() if self._order else Order(self._distinct(whole, shading), Rule.NEARER, 0)
        return raster.Rasterizer(
            whole,
            order,
            shading,
            camera,
            cull=bool(self.settings["cull"]),
            ambient=AMBIENT if lit else 1,
            shoulder=shoulder_of(lights_of(self.scene, camera)) if lit else 0,
            lights=_light_rows(self.scene, camera) if lit else np.empty((0, 16)),
            threads=thread_count(self.settings["threads"]),
        )

    def _distinct(self, whole: Pieces, shading: ShadingInputs) -> Pieces:
        if self._posed or not len(shading.hidden_copies):
            return whole
        return whole.take(np.delete(np.arange(len(whole.sources)), shading.hidden_copies))

    def paint(self) -> Painted:
        """The faces alone."""
        options, background = self.settings, self.settings["background"]
        offsets = sample_offsets(int(options["samples"] or DEFAULT_SAMPLES), options["antialias"])
        behind = np.zeros(4) if background is None else as_color(background)
        rgba = blank(self.camera.size, behind)
        tallies = (
            self._scan(lambda: self.core.paint(offsets, behind.tolist(), rgba)) if self.is_filled else []
        )
        written, covered = sum(tally[0] for tally in tallies), sum(tally[1] for tally in tallies)
        counts: dict[str, Any] = {"samples": len(offsets), "covered": covered, "written": written}
        return Painted(rgba, counts | {"overdraw": written / covered if covered else 0.0})

    def trace(self) -> GBuffer:
        shape = self.camera.size[::-1]
        triangles, depth = np.full(shape, -1, np.int32), np.full(shape, np.inf)
        self._scan(lambda: self.core.trace(triangles, depth))
        faces = np.append(self.scene.triangle_faces, np.int32(-1))[triangles]
        return GBuffer(faces, depth, lambda: self._normals(triangles))

    def probe(self, points: Floats, positions: Floats, precision: Floats) -> tuple[Bools, Floats]:
        """Depth-test (n, 3) positions of this precision, which lie at these (n, 2) points of the picture.

        Returns:
            Whether each is hidden, and the premultiplied RGBA of the translucent faces in front of it.
        """
        size = np.array(self.camera.size)
        points = np.clip(points, 0, np.nextafter(size, 0))
        columns, rows = points.astype(np.int64).T
        order = np.argsort(rows * size[0] + columns)
        marks = np.zeros(len(points), np.uint8)
        starts = offsets_of(np.bincount(rows, minlength=size[1]))
        found = self.core.probe(np.hstack([points, positions, precision])[order], starts, marks)

        tints, hidden = np.zeros((len(points), 4)), np.empty(len(points), bool)
        hidden[order] = marks
        found = found[np.lexsort((-found[:, 2], -found[:, 1], found[:, 0]))]
        owners, colors = order[found[:, 0].astype(np.int64)], found[:, 3:]
        layers = np.arange(len(found)) - np.searchsorted(found[:, 0], found[:, 0])
        for _, chosen in groups_of(layers):
            tints[owners[chosen]] += colors[chosen] * (1 - tints[owners[chosen], 3:])
        return hidden | (tints[:, 3] >= 1), tints

    def _scan(self, action: Callable[[], Result]) -> list[Result]:
        """Runs a pass of the core over the whole picture. A subclass may do so a part at a time."""
        return [action()]

    def _normals(self, triangles: Indices) -> Floats:
        normals = np.zeros((triangles.size, 3))
        hit = np.flatnonzero(triangles >= 0)
        for start in range(0, len(hit), _BATCH):
            pixels = hit[start : start + _BATCH]
            rows, columns = np.divmod(pixels, self.camera.size[0])
            normals[pixels] = self._normals_at(triangles.flat[pixels], np.column_stack([columns, rows]) + 0.5)
        return normals.reshape(*triangles.shape, 3)

    def _normals_at(self, triangles: Indices, points: Floats) -> Floats:
        whole, shading = self._inputs
        origins, directions = self.camera.rays(points)
        a, b, c = whole.vertices[whole.triangles[triangles].T]
        geometric = normalized(np.cross(b - a, c - a))
        geometric *= np.where(dots(geometric, directions) > 0, -1, 1)[:, None]
        if len(shading.triangle_normals):
            # A corner's weight is the volume that the ray spans with the opposite edge.
            edges = ((b, c), (c, a), (a, b))
            weights = np.array([dots(np.cross(p - origins, q - p), directions) for p, q in edges])
            given = shading.triangle_normals[triangles]
            normals = normalized(np.einsum("kn,nki->ni", np.abs(weights), given))
        else:
            normals = shading.face_normals[shading.triangle_faces[triangles]]
        turned: Floats = normals * np.where(dots(normals, geometric) < 0, -1, 1)[:, None]
        return np.where(turned.any(axis=1, keepdims=True), turned, geometric)


def _light_rows(scene: Scene, camera: Camera) -> Floats:
    """A row for each light: see `Light` in core/raster/shader.hpp."""
    rows = np.zeros((len(lights := lights_of(scene, camera)), 16))
    for row, light in zip(rows, lights, strict=True):
        row[:3] = light.direction if light.position is None else light.position
        row[3], row[4:7] = light.position is not None, light.color * light.intensity
        row[8:11], row[14] = light.attenuation, -2
        if light.aim is not None:
            row[11:] = *light.aim, np.cos(np.radians(light.cone)), light.focus
    return rows
