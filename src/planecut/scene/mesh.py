"""Polygon meshes."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar, Unpack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from planecut._core import polygons
from planecut.base.arguments import as_name, check_type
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
from planecut.base.pens import Pen, PenLike, as_pen
from planecut.errors import InputError
from planecut.geometry import precision
from planecut.geometry.planar import Barycentric, Blend
from planecut.geometry.self_crossings import Rerouted, rerouted
from planecut.scene.attributes import Attribute, Attributes, through
from planecut.scene.brep import Brep
from planecut.scene.color_scale import ColorScale, ScaleOptions
from planecut.scene.face_colors import texture_means
from planecut.scene.face_lists import as_faces
from planecut.scene.fields import FIELD_ATTRIBUTES, FieldCarrier, Fields, ScalarField, run_colors
from planecut.scene.masks import unmasked, unpadded
from planecut.scene.materials import PLAIN, Material
from planecut.scene.transforms import as_matrix

_Kind = TypeVar("_Kind", bound="Mesh")


class Mesh(FieldCarrier):
    """Polygons over shared vertices. They may be concave or warped, and are seen from both sides.

    A face that crosses itself gets a corner at each crossing, and is filled by the even-odd rule. It is
    filled only roughly if its sides pass each other without meeting, or cross more than 2,000 times. A face
    may also touch itself, as when a slit leads to a hole. Each is triangulated as seen along its mean normal.

    Args:
        vertices: (n, 3) positions. In a masked array, the faces at a masked vertex are left out. The faces
            that remain are numbered in order, and vertices keep their numbers.
        faces: (m, k) vertex numbers, or a list of lists of any lengths from 3. A masked entry is padding, and
            a face that it leaves with under three corners is left out.
        colors: one colour, or one for each face. One for each vertex also serves, if n differs from m.
        name: the part that this mesh belongs to. Meshes of one name are one part.
        vertex_colors: one colour for each vertex. They are blended across each face.
        offsets: if given, `faces` is flat, and face i is `faces[offsets[i]:offsets[i + 1]]`.
        uv: (m, k, 2) or flat texture coordinates, one for each corner. One for each vertex also serves,
            if the counts differ.
        normals: for smooth shading, given as `uv` is. Where one is zero, the face's own stands in.
        material: the texture, alpha mode and shine. Under a texture, `colors` is white by default.
        edges: draws every edge of its faces: True, a colour, a `Pen`, or text such as "grey:0.5".
        scalars, face_scalars: in place of colours, a value for each vertex or for each face.
        fields, face_fields: more such arrays, by name, for `colored_by` to choose from.
        mapping: `cmap`, `clim`, `levels` and the other arguments of `ColorScale`.

    Attributes:
        corners, offsets: the faces in that flat form.
        base_colors: (m, 4) RGBA of each face, before its material's texture and alpha mode.
        uv, normals: None, or a row for each of `corners`.
        cad_faces: None, or for each face a number for the face of the B-rep that it approximates.
    """

    ELEMENTS = "faces"
    ATTRIBUTES: ClassVar[Attributes] = {
        **FIELD_ATTRIBUTES,
        "vertices": Attribute("vertex"),
        "vertex_colors": Attribute("vertex"),
        "uv": Attribute("corner"),
        "normals": Attribute("corner", is_normal=True),
        "base_colors": Attribute("element"),
        "precision": Attribute("element"),
        "cad_faces": Attribute("element"),
        "sags": Attribute("element"),
        "_uncut_colors": Attribute("element"),
        "uncut_faces": Attribute("element"),
    }
    cad_faces: Indices | None = None
    brep: Brep | None = None  # Only moved and restyled copies keep it.
    sags: Floats | None = (
        None  # If it was refined for a view, how far a face in view may stray from its surface.
    )
    _uncut_colors: Floats | None = None  # The pieces of a textured face all show the mean of the whole.
    uncut_faces: Indices | None = None  # The face that each of these was cut from, if they are pieces.
    _unmoved: "Mesh | None" = None
    edges: Literal[True] | PenLike = None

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
        edges: bool | PenLike = None,
        scalars: ArrayLike | None = None,
        face_scalars: ArrayLike | None = None,
        fields: Fields | None = None,
        face_fields: Fields | None = None,
        **mapping: Unpack[ScaleOptions],
    ) -> None:
        vertices, missing = unmasked(vertices)
        lacking = None
        if offsets is None and isinstance(faces, np.ndarray) and faces.ndim == 2 and has_mask(faces):
            faces, offsets, lacking = unpadded(faces)
        self.vertices = as_points(vertices, "vertices")
        self.corners, self.offsets = as_faces(faces, offsets, len(self.vertices))
        self.name, self.edges = as_name(name), _as_edges(edges)
        self.uv = None if uv is None else self._for_corners(uv, "uv", 2)
        self.normals = (
            None if normals is None else frozen(normalized(self._for_corners(normals, "normals", 3)))
        )
        self.material = PLAIN if material is None else material
        check_type("material", self.material, Material, "a Material")
        self._paint(colors, vertex_colors)
        self._take_fields(fields, face_fields)
        self._take_scalars(scalars, face_scalars, mapping, colors, vertex_colors, self.material.texture)
        if missing is not None or lacking is not None:
            self._leave_holes(missing, lacking)
        if faces_uncrossed := rerouted(self.vertices, self.corners, self.offsets):
            self._reroute(faces_uncrossed)
        self._fit_field()

    def _paint(self, colors: Colors | None, vertex_colors: Colors | None) -> None:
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

    def _paint_field(self, field: ScalarField, scale: ColorScale) -> None:
        self._forget_colors()
        self.vertex_colors = None
        if self.material.texture is not None or self.material.alpha_mode != "blend":
            self.material = replace(self.material, texture=None, alpha_mode="blend")
        if self.scalars is None:
            self.base_colors = frozen(scale(field.values))
        else:
            self.base_colors = run_colors(scale, self.scalars[self.corners], self.offsets)

    def _used(self, field: ScalarField) -> Floats:
        return field.values[self.corners] if field.is_at_vertices else field.values

    def _forget_colors(self) -> None:
        for derived in ("colors", "_blends_colors", "_uncut_colors", "_unmoved"):
            vars(self).pop(derived, None)

    def _leave_holes(self, missing_vertices: Bools | None, lacking_faces: Bools | None) -> None:
        holes = np.zeros(self.face_count, bool) if lacking_faces is None else lacking_faces
        if missing_vertices is not None:
            holes[owners_of(self.offsets)[missing_vertices[self.corners]]] = True
        corners, offsets = take_runs(self.offsets, np.flatnonzero(~holes))
        self.corners, self.offsets = frozen(self.corners[corners]), frozen(offsets)
        self._resample(corner=corners, element=~holes)

    def _reroute(self, faces: Rerouted) -> None:
        """A crossing becomes a new vertex, after those that were given."""
        blend, given = through(self.corners, faces.corners), np.arange(len(self.vertices))
        crossings = np.flatnonzero(blend.weights)
        columns = zip((given, given, np.zeros(len(given))), blend.take(crossings), strict=True)
        self._resample(vertex=Blend._make(map(np.concatenate, columns)), corner=faces.corners)
        corners = blend.firsts.astype(np.int32)
        corners[crossings] = len(given) + np.arange(len(crossings))
        self.corners, self.offsets = frozen(corners), frozen(faces.offsets)

    def as_a(self, kind: type[_Kind]) -> _Kind:
        """The same faces and attributes in another class, without what this one's class adds."""
        other = kind.__new__(kind)
        for name in (*self.ATTRIBUTES, "corners", "offsets", "name", "material", "sources", "_blends_colors"):
            setattr(other, name, getattr(self, name))
        other.edges = self.edges
        other.color_scale, other._asked_scale = self.color_scale, self._asked_scale
        return other

    def pieces(self, corners: Blend | Barycentric, offsets: Ints, faces: Indices, colors: Floats) -> "Mesh":
        """A plain mesh of polygons that were cut from these faces. Each corner gets a vertex of its own.

        Args:
            corners, offsets: the polygons' corners, between this mesh's.
            faces, colors: the face that each was cut from, and the colour that a vector picture gives it.
        """
        cut = self.as_a(Mesh)
        cut._resample(vertex=through(self.corners, corners), corner=corners, element=faces)
        cut.corners, cut.offsets = frozen(np.arange(offsets[-1], dtype=np.int32)), frozen(offsets)
        cut._uncut_colors = frozen(colors)
        cut.uncut_faces = frozen(faces.copy() if self.uncut_faces is None else self.uncut_faces[faces])
        if (values := self.corner_scalars) is not None:
            cut.scalars = frozen(corners.of(values))
        return cut

    def subdivided(self, vertices: Floats, corners: Ints, normals: Floats, faces: Ints) -> "Mesh":
        """A plain mesh of triangles that stand for these faces, with nothing else at vertices or corners."""
        made = self.as_a(Mesh)
        for name, attribute in self.ATTRIBUTES.items():
            if attribute.domain != "element":
                setattr(made, name, None)
        made._resample(element=faces)
        made.vertices, made.normals = frozen(vertices), frozen(normals)
        made.corners, made.offsets = frozen(corners.astype(np.int32)), frozen(3 * np.arange(len(faces) + 1))
        return made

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
        """(m, 4): each face's one RGBA.

        Under a texture it is the mean over the face, in which clear texels lower the alpha and add no colour.
        """
        return face_colors_of([self])[0]

    @property
    def unmoved(self) -> "Mesh":
        """The mesh that this one is a moved copy of, if that saves averaging a texture; or else itself."""
        return self._unmoved or self

    @property
    def face_count(self) -> int:
        """The number of faces."""
        return len(self.offsets) - 1

    @property
    def element_count(self) -> int:
        return self.face_count

    @property
    def face_scalars(self) -> Floats | None:
        """The field that it shows, if that has a value for each face; or else None."""
        return self.element_scalars

    @property
    def corner_scalars(self) -> Floats | None:
        """The value at each corner. A face that lacks one is NaN all over."""
        if self.scalars is None:
            return None
        values, owners = self.scalars[self.corners], owners_of(self.offsets)
        values[np.bincount(owners, np.isnan(values))[owners] > 0] = np.nan
        return values

    @property
    def faces(self) -> Indices | list[Indices]:
        """(m, k) if all faces have k corners, otherwise a list."""
        sizes = np.diff(self.offsets)
        if len(sizes) and (sizes == sizes[0]).all():
            return self.corners.reshape(len(sizes), -1)
        return split_runs(self.corners, self.offsets)

    def at_corners(self, name: str, absent: NDArray[Any]) -> NDArray[Any]:
        """An attribute with a row for each corner, whatever its domain; `absent` in each if it is None."""
        values: NDArray[Any] | None = getattr(self, name)
        if values is None:
            return np.full((len(self.corners), *absent.shape), absent)
        if (domain := self.ATTRIBUTES[name].domain) == "corner":
            return values
        return values[self.corners if domain == "vertex" else owners_of(self.offsets)]

    @cached_property
    def _blends_colors(self) -> bool:
        if self.vertex_colors is None or not self.face_count:
            return False
        return np.allclose(run_means(self.vertex_colors[self.corners], self.offsets), self.base_colors)

    @property
    def corner_colors(self) -> Floats | None:
        """The vertex colour at each corner, unless the faces have colours of their own. Those win."""
        if self.vertex_colors is None or not self._blends_colors:
            return None
        return self.vertex_colors[self.corners]

    def recolored(self, colors: Colors) -> Self:
        """A copy in other `colors`: one, or one for each face or vertex. They replace any texture."""
        return self.restyled(colors, None, replace(self.material, texture=None, alpha_mode="blend"))

    def with_edges(self, edges: bool | PenLike = True) -> Self:
        """A copy whose edges are drawn. `edges` is as for `Mesh`."""
        styled = copy.copy(self)
        styled.edges = _as_edges(edges)
        return styled

    def restyled(self, colors: Colors, vertex_colors: Colors | None, material: Material) -> Self:
        """A copy of the same geometry with another material, and base colours that replace any field."""
        styled = copy.copy(self)
        styled._forget_colors()
        if colors is not self.base_colors:
            styled._drop_field()
        styled.material = material
        styled._paint(colors, vertex_colors)
        return styled

    def transformed(self, matrix: ArrayLike) -> Self:
        moved = super().transformed(matrix)
        affine = as_matrix(matrix)
        moved.precision, moved.brep = self._precision_under(affine), self.brep and self.brep.moved(affine)
        if self.material.texture is not None:
            moved._unmoved = self.unmoved
        if np.linalg.slogdet(affine[:3, :3])[0] < 0:  # Outsides must stay outside.
            order = self._reversed_order()
            moved.corners = frozen(self.corners[order])
            moved._resample(corner=order)
        return moved._coarsened(affine) if precision.is_float32(affine) else moved

    def placed(self, matrix: ArrayLike) -> Self:
        return self.transformed(matrix)._coarsened(as_matrix(matrix))

    @cached_property
    def precision(self) -> Floats:
        """(m, 3): how well each face is known. See `planecut.geometry.precision`."""
        return precision.of_faces(self.vertices, self.corners, self.offsets)

    def measure_precision(self, threads: int) -> None:
        """Has `precision` ready sooner than its first use would."""
        if "precision" not in vars(self):
            self.precision = precision.of_faces(self.vertices, self.corners, self.offsets, threads=threads)

    def with_precision(self, rows: Floats) -> Self:
        """A copy that was cut or gathered from faces of this precision."""
        known = copy.copy(self)
        known.precision = frozen(rows)
        return known

    def with_cad_faces(self, numbers: ArrayLike) -> Self:
        """A copy whose edges are just where these numbers change. Its `normals` must be the surfaces' own."""
        given = np.asarray(numbers)
        if self.normals is None or given.shape != (self.face_count,) or given.dtype.kind not in "iu":
            raise InputError(
                f"CAD faces need normals, and a whole number for each of {self.face_count} faces"
            )
        known = copy.copy(self)
        known.cad_faces, known.brep = frozen(np.unique(given, return_inverse=True)[1].astype(np.int32)), None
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


def face_colors_of(meshes: Sequence[Mesh]) -> list[Floats]:
    """(m, 4) for each mesh. They share one budget of work, and copies of one mesh are averaged once."""
    groups: dict[Material, dict[Mesh, None]] = {}
    means = {mesh.unmoved: mesh._uncut_colors for mesh in meshes if mesh._uncut_colors is not None}
    for mesh in meshes:
        if mesh.material.texture is not None and mesh.face_count and mesh.unmoved not in means:
            groups.setdefault(mesh.material, {})[mesh.unmoved] = None
    # Texture by texture, since what a mean needs of an image is kept only for the latest.
    for material in sorted(groups, key=lambda material: (id(material.texture), material.alpha_mode)):
        group = groups[material]
        colors = texture_means(
            material,
            np.concatenate([mesh.vertices[mesh.corners] for mesh in group]),
            np.concatenate([mesh.uv for mesh in group if mesh.uv is not None]),
            offsets_of(np.concatenate([np.diff(mesh.offsets) for mesh in group])),
            np.concatenate([mesh.base_colors for mesh in group]),
            effort=1 / len(groups),
        )
        means.update(zip(group, split_runs(colors, offsets_of([m.face_count for m in group])), strict=True))
    return [
        frozen(means[m.unmoved] if m.unmoved in means else m.material.with_alpha_mode(m.base_colors))
        for m in meshes
    ]


def _as_edges(edges: bool | PenLike) -> Literal[True] | PenLike:
    """Kept as it was given, since what it leaves unsaid differs between a screen and a plotter."""
    if isinstance(edges, bool | np.bool_):
        return True if edges else None
    return None if as_pen(edges, Pen()) is None else edges
