"""Polygon meshes."""

import copy
from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut import limits
from planecut._core import polygons
from planecut.base.arguments import as_name
from planecut.base.arrays import (
    Bools,
    Floats,
    Indices,
    Ints,
    as_floats,
    as_points,
    frozen,
    has_mask,
    normalized,
    offsets_of,
    owners_of,
    split_runs,
    take_runs,
)
from planecut.base.colors import SURFACE_COLOR, Colors, as_colors, colors_for, run_means
from planecut.errors import InputError
from planecut.geometry import precision
from planecut.geometry.planar import Blend
from planecut.geometry.self_crossings import Rerouted, rerouted
from planecut.scene.face_colors import face_colors_of
from planecut.scene.masks import unmasked, unpadded
from planecut.scene.materials import PLAIN, Material
from planecut.scene.transforms import Transformable, as_matrix


class Mesh(Transformable):
    """Polygons over shared vertices. They may be concave or warped, and are seen from both sides.

    A face that crosses itself gets a corner at each crossing, and is filled by the even-odd rule.

    Args:
        vertices: (n, 3) positions. In a masked array, the faces at a masked vertex are left out.
        faces: (m, k) vertex numbers, or a list of lists of any lengths from 3.
        colors: one colour, or one for each face. One for each vertex also serves, if n differs from m.
        name: the part that this mesh belongs to. Meshes of one name are one part.
        vertex_colors: one colour for each vertex. A vector picture gives a face the mean of its corners.
        offsets: if given, `faces` is flat, and face i is `faces[offsets[i]:offsets[i + 1]]`.
        uv: (m, k, 2) or flat texture coordinates, one for each corner. One for each vertex also serves,
            if the counts differ.
        normals: for smooth shading, given as `uv` is. Where one is zero, the face's own stands in.
        material: the texture, alpha mode and shine. Under a texture, `colors` is white by default.

    Attributes:
        corners, offsets: the faces in that flat form.
        base_colors: (m, 4) RGBA of each face, before its material's texture and alpha mode.
        uv, normals: None, or a row for each of `corners`.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike | Sequence[ArrayLike],
        colors: Colors | None = None,
        name: str | None = None,
        *,
        vertex_colors: Colors | None = None,
        offsets: ArrayLike | None = None,
        uv: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        material: Material | None = None,
    ) -> None:
        vertices, missing = unmasked(vertices)
        lacking = None
        if offsets is None and isinstance(faces, np.ndarray) and faces.ndim == 2 and has_mask(faces):
            faces, offsets, lacking = unpadded(faces)
        self.vertices = as_points(vertices, "vertices")
        flat, bounds = _flatten(faces) if offsets is None else (_flat_corners(faces), as_offsets(offsets))
        self.corners = frozen(_checked_corners(flat, bounds, len(self.vertices)))
        self.offsets = frozen(bounds)
        self.name = as_name(name)
        self.uv = None if uv is None else self._for_corners(uv, "uv", 2)
        self.normals = (
            None if normals is None else frozen(normalized(self._for_corners(normals, "normals", 3)))
        )
        self.material = PLAIN if material is None else material
        if not isinstance(self.material, Material):
            raise InputError(f"material must be a Material, not {type(material).__name__}")
        textured = self.material.texture is not None
        if textured and self.uv is None:
            raise InputError("a mesh with a texture needs uv")

        if colors is not None:
            colors = as_colors(colors)
            if vertex_colors is None and len(colors) == len(self.vertices) != self.face_count:
                colors, vertex_colors = None, colors
        self.vertex_colors = (
            None if vertex_colors is None else colors_for(vertex_colors, len(self.vertices), "vertices")
        )
        if colors is None and self.vertex_colors is not None and self.face_count:
            colors = run_means(self.vertex_colors[self.corners], self.offsets)
        if colors is None:
            colors = (1, 1, 1) if textured else SURFACE_COLOR
        self.base_colors: Floats = colors_for(colors, self.face_count, "faces")
        self._unmoved: Mesh | None = None
        if missing is not None or lacking is not None:
            self._leave_holes(missing, lacking)
        if faces_uncrossed := rerouted(self.vertices, self.corners, self.offsets):
            self._reroute(faces_uncrossed)

    def _leave_holes(self, missing_vertices: Bools | None, lacking_faces: Bools | None) -> None:
        holes = np.zeros(self.face_count, bool) if lacking_faces is None else lacking_faces
        if missing_vertices is not None:
            holes[owners_of(self.offsets)[missing_vertices[self.corners]]] = True
        places, offsets = take_runs(self.offsets, np.flatnonzero(~holes))
        self.corners, self.offsets = frozen(self.corners[places]), frozen(offsets)
        self.base_colors = frozen(self.base_colors[~holes])
        self.uv = None if self.uv is None else frozen(self.uv[places])
        self.normals = None if self.normals is None else frozen(self.normals[places])

    def _reroute(self, faces: Rerouted) -> None:
        """A crossing becomes a new vertex, after those that were given."""
        blend = faces.corners
        crossings = np.flatnonzero(blend.shares)
        between = Blend(self.corners[blend.firsts], self.corners[blend.seconds], blend.shares).take(crossings)
        corners = self.corners[blend.firsts]
        corners[crossings] = len(self.vertices) + np.arange(len(crossings))
        self.corners, self.offsets = frozen(corners), frozen(faces.offsets)
        self.vertices = frozen(np.concatenate([self.vertices, between.of(self.vertices)]))
        if self.vertex_colors is not None:
            self.vertex_colors = frozen(np.concatenate([self.vertex_colors, between.of(self.vertex_colors)]))
        self.uv = None if self.uv is None else frozen(blend.of(self.uv))
        self.normals = None if self.normals is None else frozen(normalized(blend.of(self.normals)))

    def _for_corners(self, values: ArrayLike, what: str, width: int) -> Floats:
        given = np.ma.filled(values, 0) if isinstance(values, np.ndarray) and has_mask(values) else values
        given = as_floats(given, what)
        is_by_face = given.ndim == 3 and given.shape[2] == width
        rows = as_points(given.reshape(-1, width) if is_by_face else given, what, width)
        if len(rows) == len(self.corners):
            return rows
        if len(rows) != len(self.vertices) or given.ndim == 3:
            raise InputError(
                f"{what} must have a row for each of {len(self.corners)} corners"
                f" or {len(self.vertices)} vertices, not shape {given.shape}"
            )
        return frozen(rows[self.corners])

    @cached_property
    def colors(self) -> Floats:
        """(m, 4): each face's RGBA as a vector picture shows it; under a texture, the mean over the face."""
        return face_colors_of([self])[0]

    @property
    def unmoved(self) -> "Mesh":
        """The mesh that this one is a moved copy of, if that saves averaging a texture; or else itself."""
        return self._unmoved or self

    @property
    def face_count(self) -> int:
        return len(self.offsets) - 1

    @property
    def faces(self) -> Indices | list[Indices]:
        """(m, k) if all faces have k corners, otherwise a list."""
        sizes = np.diff(self.offsets)
        if len(sizes) and (sizes == sizes[0]).all():
            return self.corners.reshape(len(sizes), -1)
        return split_runs(self.corners, self.offsets)

    def restyled(self, colors: Colors, vertex_colors: Colors | None, material: Material) -> Self:
        """A copy of the same geometry with other base colours and another material."""
        if material.texture is not None and self.uv is None:
            raise InputError("a mesh with a texture needs uv")
        styled = copy.copy(self)
        vars(styled).pop("colors", None)
        styled.base_colors = colors_for(colors, self.face_count, "faces")
        styled.vertex_colors = (
            None if vertex_colors is None else colors_for(vertex_colors, len(self.vertices), "vertices")
        )
        styled.material, styled._unmoved = material, None
        return styled

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        affine = as_matrix(matrix)
        moved.precision = self._precision_under(affine)
        linear = affine[:3, :3] / (np.abs(affine[:3, :3]).max() or 1)
        mirrors = np.linalg.det(linear) < 0
        if self.material.texture is not None:
            moved._unmoved = self.unmoved
        if self.normals is not None:
            # Cofactors are the inverse transpose up to scale, and exist for a flattening matrix too.
            cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
            moved.normals = frozen(normalized(self.normals @ (-cofactors if mirrors else cofactors).T))
        if mirrors:  # Outsides must stay outside.
            order = self._reversed_order()
            moved.corners = frozen(self.corners[order])
            moved.uv = None if moved.uv is None else frozen(moved.uv[order])
            moved.normals = None if moved.normals is None else frozen(moved.normals[order])
        return moved._coarsened(affine) if precision.is_float32(affine) else moved

    def placed(self, matrix: ArrayLike) -> Self:
        return self.transformed(matrix)._coarsened(as_matrix(matrix))

    @cached_property
    def precision(self) -> Floats:
        """(m, 3): how well each face is known. See `planecut.geometry.precision`."""
        return precision.of_faces(self.vertices, self.corners, self.offsets)

    def with_precision(self, rows: Floats) -> Self:
        """A copy that was cut or gathered from faces of this precision."""
        known = copy.copy(self)
        known.precision = frozen(rows)
        return known

    def _coarsened(self, affine: Floats) -> Self:
        rows = precision.of_faces(self.vertices, self.corners, self.offsets, affine[:3, 3])
        return self.with_precision(np.maximum(self.precision, rows * (1, 0, 1)))

    def _precision_under(self, affine: Floats) -> Floats:
        if precision.stretches_of(affine)[1]:
            return precision.moved(self.precision, affine)
        faces = np.arange(self.face_count, dtype=np.int32)
        normals = polygons.frames(self.vertices, self.corners, self.offsets, faces, 1)[1]
        return precision.moved(self.precision, affine, normals)

    def _reversed_order(self) -> Ints:
        """Each face's corners backwards from its first, which keeps a warped face's diagonals."""
        owners = owners_of(self.offsets)
        start, size = self.offsets[owners], np.diff(self.offsets)[owners]
        order: Ints = start + (start - np.arange(len(self.corners))) % size
        return order

    def __repr__(self) -> str:
        name = "" if self.name is None else f" {self.name!r}"
        return f"<Mesh{name}: {len(self.vertices):,} vertices, {self.face_count:,} faces>"


def as_offsets(offsets: ArrayLike) -> Ints:
    """The bounds of runs in a flat array."""
    bounds = as_floats(offsets, "offsets")
    if bounds.ndim != 1 or not len(bounds) or bounds[0] != 0:
        raise InputError("offsets must be a list that starts with 0")
    if not ((np.abs(bounds) < 2**53) & (bounds == np.floor(bounds))).all():
        raise InputError("offsets must be whole numbers")
    return bounds.astype(np.int64)


def _flat_corners(faces: Any) -> NDArray[Any]:
    return (
        np.asarray(faces)
        if isinstance(faces, np.ndarray) and not has_mask(faces)
        else as_floats(faces, "flat faces")
    )


def _flatten(faces: Any) -> tuple[NDArray[Any], Ints]:
    if isinstance(faces, np.ndarray) and faces.dtype != object and faces.size:
        if faces.ndim != 2:
            raise InputError(f"faces must have shape (m, k) or be a list of lists, not shape {faces.shape}")
        limits.check_faces(len(faces))
        return np.asarray(faces).reshape(-1), np.arange(len(faces) + 1, dtype=np.int64) * faces.shape[1]
    try:
        limits.check_faces(len(faces))
        return np.array(list(chain.from_iterable(faces))), offsets_of([len(face) for face in faces])
    except (TypeError, ValueError):
        raise InputError("faces must be a list of lists of vertex numbers") from None


def _checked_corners(corners: NDArray[Any], offsets: Ints, vertex_count: int) -> Indices:
    if corners.shape != (offsets[-1],):
        raise InputError(f"offsets must run from 0 to the length of the flat faces, shape {corners.shape}")
    limits.check_faces(len(offsets) - 1)
    sizes = np.diff(offsets)
    if sizes.min(initial=3) < 3:
        face = int(np.argmax(sizes < 3))
        raise InputError(f"face {face} has {sizes[face]} corners, but needs 3 or more")
    if corners.dtype.kind not in "iuf" or (
        corners.dtype.kind == "f" and (corners != np.floor(corners)).any()
    ):
        raise InputError("faces must hold whole vertex numbers")
    if corners.size and (corners.min() < 0 or corners.max() >= vertex_count):
        corner = int(np.argmax((corners < 0) | (corners >= vertex_count)))
        face = int(np.searchsorted(offsets, corner, side="right")) - 1
        raise InputError(
            f"face {face} has vertex index {corners[corner]:.0f}, out of range for {vertex_count} vertices"
        )
    return corners.astype(np.int32)
