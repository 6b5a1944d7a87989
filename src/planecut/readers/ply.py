"""PLY, in text and both byte orders: polygons, triangle strips, edges and point clouds.

It reads the colours and alpha of vertices, faces, edges and faces' materials; normals; and texture
coordinates of vertices or faces, with `comment TextureFile` and `texnumber`. Alpha that is zero throughout is
ignored. Other properties of one number are fields, and other elements are skipped.
"""

import os
from pathlib import Path
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.arrays import Floats, Ints, offsets_of
from planecut.base.files import read_bytes
from planecut.errors import ReadError
from planecut.geometry.triangulate import strip_triangles
from planecut.readers.parts import compacted, finite, mesh_runs, out_of_range, unit_colors
from planecut.readers.ply_elements import Container, Element
from planecut.readers.textures import open_texture
from planecut.scene.fields import Fields
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import PLAIN, Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

_COLOR_NAMES = ("red green blue", "diffuse_red diffuse_green diffuse_blue", "r g b")
_UV_NAMES = ("s t", "u v", "texture_u texture_v", "texture_s texture_t")
_OTHER_NAMES = (
    "x y z nx ny nz normal_x normal_y normal_z alpha diffuse_alpha",
    "texnumber vertex1 vertex2 v1 v2",
)
_KNOWN = frozenset(" ".join((*_COLOR_NAMES, *_UV_NAMES[2:], *_OTHER_NAMES)).split())


def read(path: Path) -> Scene:
    container = Container(read_bytes(path))
    elements = {name: element for name, element in container.elements.items() if element.count}
    if "vertex" not in elements:
        raise ReadError("the file holds no vertices")
    model = _PlyModel(path, elements["vertex"], container.comments)
    objects: list[Geometry] = []
    if "face" in elements:
        objects += model.faces(elements["face"], elements.get("material"))
    if "tristrips" in elements:
        objects += model.strips(elements["tristrips"])
    if "edge" in elements:
        objects.append(model.edges(elements["edge"]))
    return Scene(objects or Points(model.vertices, model.colors, path.stem, fields=model.fields))


class _PlyModel:
    def __init__(self, path: Path, vertex: Element, comments: list[bytes]) -> None:
        self.name = path.stem
        vertices = _columns(vertex, "x y z")
        if vertices is None:
            raise ReadError("the vertex element lacks x, y or z")
        if not (valid := np.abs(vertices) <= limits.MAX_COORDINATE).all():
            cause = f"a coordinate is not a finite number of at most {limits.MAX_COORDINATE:g}"
            vertex.fail(int(np.argmin(valid)) // 3, cause)
        self.vertices = vertices
        self.colors, self.fields = _colors(vertex), _fields(vertex)
        normals = _columns(vertex, "nx ny nz", "normal_x normal_y normal_z")
        self.normals = None if normals is None else finite(normals)
        self.uv = _columns(vertex, *_UV_NAMES)
        words = (comment.split(None, 2) for comment in comments)
        images = [os.fsdecode(w[2]) for w in words if len(w) == 3 and w[1].lower() == b"texturefile"]
        self.materials = [Material(open_texture(path, image)) for image in images]

    def _indices(self, element: Element, numbers: Any, offsets: Ints) -> Ints:
        if (wrong := out_of_range(numbers, len(self.vertices))) is not None:
            cause = f"is out of range: the file has {len(self.vertices):,}, numbered from 0"
            row = int(np.searchsorted(offsets, wrong, side="right")) - 1
            element.fail(row, f"vertex index {numbers[wrong]:.15g} {cause}")
        indices: Ints = numbers.astype(np.int64)
        return indices

    def faces(self, face: Element, material: Element | None) -> list[Mesh]:
        numbers, offsets = _vertex_lists(face)
        if (short := np.diff(offsets) < 3).any():
            face.fail(int(np.argmax(short)), "a face needs 3 or more corners")
        corners = self._indices(face, numbers, offsets)
        uv = None if self.uv is None else self.uv[corners]
        if np.array_equal(face.offsets.get("texcoord", ()), 2 * offsets):
            uv = face.values["texcoord"].astype(np.float64).reshape(-1, 2)
        images = _columns(face, "texnumber") if len(self.materials) > 1 else None
        numbered = np.zeros(face.count) if images is None else np.nan_to_num(images[:, 0])
        colors = _colors(face)
        if colors is None and self.colors is None and material is not None:
            colors = _material_colors(face, material)
        meshes, fields = [], _fields(face)
        for start, end in mesh_runs(numbered):
            span = slice(offsets[start], offsets[end])
            own_colors = None if colors is None else colors[start:end]
            own_uv = None if uv is None else uv[span]
            bounds = offsets[start : end + 1] - offsets[start]
            own_fields = {name: values[start:end] for name, values in fields.items()}
            image = int(numbered[start])
            meshes.append(self._mesh(corners[span], bounds, own_colors, own_uv, image, own_fields))
        return meshes

    def strips(self, element: Element) -> list[Mesh]:
        numbers, offsets = _vertex_lists(element)
        kept = numbers != -1  # It starts a new strip.
        bounds = offsets_of(kept)[np.union1d(offsets, np.flatnonzero(~kept))]
        indices = self._indices(element, np.where(kept, numbers, 0), offsets)[kept]
        triangles = indices[strip_triangles(bounds)]
        corners = triangles[(triangles != np.roll(triangles, 1, axis=1)).all(axis=1)].reshape(-1)
        uv = None if self.uv is None else self.uv[corners]
        return [self._mesh(corners, np.arange(0, len(corners) + 1, 3), None, uv, 0)] if len(corners) else []

    def _mesh(
        self,
        corners: Ints,
        offsets: Ints,
        colors: Floats | None,
        uv: Floats | None,
        image: int,
        face_fields: Fields | None = None,
    ) -> Mesh:
        material = self.materials[image] if uv is not None and 0 <= image < len(self.materials) else PLAIN
        used, local = compacted(corners) if len(self.materials) > 1 else (slice(None), corners)
        # Scans store vertex colours as a coarse copy of their texture, not as a tint for it.
        shaded = self.colors is not None and colors is None and material.texture is None
        return Mesh(
            self.vertices[used],
            local,
            colors,
            self.name,
            offsets=offsets,
            vertex_colors=self.colors[used] if self.colors is not None and shaded else None,
            uv=None if uv is None else finite(uv),
            normals=None if self.normals is None else self.normals.take(corners, axis=0),
            material=material,
            fields={name: values[used] for name, values in self.fields.items()},
            face_fields=face_fields,
        )

    def edges(self, edge: Element) -> Lines:
        ends = _columns(edge, "vertex1 vertex2", "v1 v2")
        numbers, offsets = (
            _vertex_lists(edge) if ends is None else (ends.reshape(-1), np.arange(edge.count + 1) * 2)
        )
        if (short := np.diff(offsets) < 2).any():
            edge.fail(int(np.argmax(short)), "an edge needs 2 or more vertices")
        indices = self._indices(edge, numbers, offsets)
        return Lines(
            self.vertices[indices],
            _colors(edge),
            self.name,
            offsets=offsets,
            vertex_colors=None if self.colors is None else self.colors[indices],
            fields={name: values[indices] for name, values in self.fields.items()},
            line_fields=_fields(edge),
        )


def _vertex_lists(element: Element) -> tuple[Any, Ints]:
    for name in ("vertex_indices", "vertex_index"):
        if name in element.offsets:
            return element.values[name], element.offsets[name]
    raise ReadError(f"the {element.name} element lacks a list named vertex_indices")


def _columns(element: Element, *spellings: str) -> Floats | None:
    """The first of these sets of properties that the element has."""
    for names in map(str.split, spellings):
        if all(name in element.values and name not in element.offsets for name in names):
            return np.stack([element.values[name] for name in names], axis=1, dtype=np.float64)
    return None


def _fields(element: Element) -> dict[str, Any]:
    """The properties that have one number, and no other meaning."""
    return {
        name: values
        for name, values in element.values.items()
        if name not in element.offsets and name not in _KNOWN
    }


def _material_colors(face: Element, material: Element) -> Floats | None:
    numbers, palette = _columns(face, "material_index"), _colors(material)
    if numbers is None or palette is None or out_of_range(numbers[:, 0], len(palette)) is not None:
        return None
    return palette[numbers[:, 0].astype(np.int64)]


def _colors(element: Element) -> Floats | None:
    rgb, alpha = _channels(element, *_COLOR_NAMES), _channels(element, "alpha", "diffuse_alpha")
    # Some scanners leave alpha zero throughout.
    return rgb if rgb is None or alpha is None or not alpha.any() else np.hstack([rgb, alpha])


def _channels(element: Element, *spellings: str) -> Floats | None:
    """As `_columns`, scaled to 0..1."""
    for names in spellings:
        if (values := _columns(element, names)) is not None:
            kind = element.properties[names.split()[0]].item
            if kind.kind == "f":
                return unit_colors(values)
            full = 65535 if kind.itemsize > 1 and values.max() > 255 else 255
            return np.clip(np.nan_to_num(values) / full, 0, 1)
    return None
