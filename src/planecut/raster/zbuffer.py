"""The z-buffer: each sample goes to the nearest face.

Colours, normals and textures are interpolated in perspective, and textures are filtered trilinearly. A line
is depth-tested along its middle, once a pixel, and painted at full width.
"""

from collections.abc import Sequence, Sized
from functools import cached_property
from itertools import pairwise
from typing import Unpack

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arguments import check_type
from planecut.base.arrays import Floats, as_points, offsets_of
from planecut.display_list.page import check_size
from planecut.errors import InputError
from planecut.geometry import precision
from planecut.image import Image
from planecut.options.declaration import takes_options
from planecut.options.lines import Crease, Outline
from planecut.options.methods import pixel_method
from planecut.options.pens import LineWidth
from planecut.options.pixels import ScanOptions
from planecut.options.settings import Background, Settings, Style, VisibilityOptions, has_lines, settings_of
from planecut.raster.frames import Frame, Order, Pieces, Rule
from planecut.raster.images import image_of
from planecut.raster.surfaces import ShadingInputs, shading_inputs
from planecut.scene.attributes import transformed_normals
from planecut.scene.camera import Camera
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene, SceneLike, as_scene, in_one_unit
from planecut.scene.transforms import as_matrix


def draw(scene: Scene, camera: Camera, settings: Settings) -> Image:
    order = None if settings["order"] is None else lambda: _front_to_back(scene, camera, settings)
    return image_of(Frame(scene, camera, settings, order), "zbuffer")


def _front_to_back(scene: Scene, camera: Camera, settings: Settings) -> Order:
    from planecut.raster.ordering import in_tree_order

    pieces = in_tree_order(scene, camera, settings["threads"], front_to_back=True)
    return Order(pieces, Rule.FIRST, len(pieces.triangles))


class RasterizerOptions(VisibilityOptions, ScanOptions, total=False):
    background: Background
    outline: Outline
    crease: Crease
    line_width: LineWidth


class Rasterizer:
    """Draws frame after frame of one scene, in which some objects move."""

    @takes_options
    def __init__(
        self,
        scene: SceneLike,
        moving: Sequence[SceneLike] = (),
        *,
        style: Style = "shaded",
        **options: Unpack[RasterizerOptions],
    ) -> None:
        """It uses a z-buffer; `planecut.render` takes other methods.

        Args:
            scene: what stays where it is. With `order="bsp"` it is drawn front to back from its tree, so the
                first opaque face to reach a sample keeps it. Otherwise it is drawn by depth.
            moving: objects that each frame may place anew. They are drawn by depth, and their faces are
                numbered after the scene's.
        """
        check_type("moving", moving, list | tuple, "a list of objects")
        self._settings = settings_of({**options, "style": style, "method": "zbuffer"})
        self._still, *self._moving = in_one_unit([as_scene(item) for item in (scene, *moving)])
        self.scene = self._joined([self._still, *self._moving]) if moving else self._still
        pixel_method(self._settings, self.scene)
        if moving and has_lines(self._settings):
            raise InputError(
                "edges are not drawn among moving objects: move them with transformed, and use render"
            )

    def draw(self, camera: Camera, poses: Sequence[ArrayLike] | None = None) -> Image:
        """One frame.

        Args:
            camera: the view of this frame.
            poses: a 4 x 4 matrix for each moving object. By default they stand where they were made.
        """
        check_type("camera", camera, Camera, "a planecut.Camera")
        check_size(camera.size)
        check_type("poses", poses, Sized | None, "a list of matrices")
        if poses is not None and len(poses) != len(self._moving):
            raise InputError(
                f"expected a pose for each of {len(self._moving)} moving objects, not {len(poses)}"
            )
        matrices = [np.eye(4)] * len(self._moving) if poses is None else [as_matrix(pose) for pose in poses]
        whole, shading = self._posed(matrices)
        order = None if self._settings["order"] is None else lambda: self._order(whole, camera)
        frame = Frame(self.scene, camera, self._settings, order, (whole, shading))
        return image_of(frame, "zbuffer", self._inked(matrices))

    def _joined(self, objects: list[SceneLike]) -> Scene:
        still = self._still
        return Scene(objects, up=still.up, lights=still.lights, camera=still.camera, unit=still.unit)

    def _inked(self, matrices: list[Floats]) -> Scene:
        """The lines, points and meshes with edges, in their places."""
        moved = [
            item.transformed(matrix)
            for group, matrix in zip(self._moving, matrices, strict=True)
            for item in _with_ink(group)
        ]
        return Scene([*_with_ink(self._still), *moved]) if moved else self._still

    @cached_property
    def _bounds(self) -> list[list[slice]]:
        """For each moving object, its vertices, faces and triangles among the scene's."""
        groups = [self._still, *self._moving]
        counts = [(len(g.vertices), g.face_count, len(g.triangle_faces)) for g in groups]
        ends = np.array([offsets_of(column)[1:] for column in zip(*counts, strict=True)]).T.tolist()
        return [list(map(slice, start, end)) for start, end in pairwise(ends)]

    def _posed(self, matrices: list[Floats]) -> tuple[Pieces, ShadingInputs]:
        whole, shading = Pieces.of(self.scene), shading_inputs(self.scene, self._settings)
        if not matrices:
            return whole, shading
        vertices, centres = whole.vertices.copy(), shading.face_centres.copy()
        normals, smooth = shading.face_normals.copy(), shading.triangle_normals.copy()
        known = whole.precision.copy()
        for matrix, (own, faces, triangles) in zip(matrices, self._bounds, strict=True):
            linear, shift = matrix[:3, :3], matrix[:3, 3]
            vertices[own] = as_points(vertices[own] @ linear.T + shift, "a moved object's vertices")
            known[triangles] = precision.moved(known[triangles], matrix)
            centres[faces] = centres[faces] @ linear.T + shift
            normals[faces] = transformed_normals(normals[faces], matrix)
            lengths = np.linalg.norm(smooth[triangles], axis=2, keepdims=True)
            smooth[triangles] = transformed_normals(smooth[triangles], matrix) * lengths
            if np.linalg.slogdet(linear)[0] < 0:
                smooth[triangles] = smooth[triangles, ::-1]
                whole, shading = _turned_over(whole, shading, triangles)
        moved = shading._replace(face_centres=centres, face_normals=normals, triangle_normals=smooth)
        return whole._replace(vertices=vertices, precision=known), moved

    def _order(self, whole: Pieces, camera: Camera) -> Order:
        fixed, rule, count = _front_to_back(self._still, camera, self._settings)
        first, start = len(self._still.triangle_faces), len(self._still.vertices)
        pieces = Pieces(
            np.vstack([fixed.vertices, whole.vertices[start:]]),
            np.vstack([fixed.triangles, whole.triangles[first:] + (len(fixed.vertices) - start)]),
            np.concatenate([fixed.sources, whole.sources[first:]]),
        )
        return Order(pieces, rule, count)

    def __repr__(self) -> str:
        return f"<Rasterizer: {self.scene.face_count:,} faces, {len(self._moving):,} moving objects>"


def _turned_over(whole: Pieces, shading: ShadingInputs, chosen: slice) -> tuple[Pieces, ShadingInputs]:
    """With these triangles wound the other way, so that a mirrored object's outside stays outside."""
    triangles, corners = whole.triangles.copy(), shading.triangle_corners.copy()
    triangles[chosen], corners[chosen] = triangles[chosen, ::-1], corners[chosen, ::-1]
    return whole._replace(triangles=triangles), shading._replace(triangle_corners=corners)


def _with_ink(scene: Scene) -> list[Geometry]:
    return [*scene.lines, *scene.points, *(mesh for mesh in scene.meshes if mesh.edges is not None)]
