"""glTF 2.0 and GLB: every kind of primitive, instances, cameras, and the pose before any animation.

Morph weights and skins are applied. Sparse and quantised accessors, `EXT_mesh_gpu_instancing`,
`KHR_node_visibility` and Draco are read. An accessor without a buffer may have as many values as the file has
bytes. Cameras get 1000 px on the longer side.
"""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, as_points, normalized
from planecut.base.colors import to_srgb
from planecut.base.files import read_bytes, within
from planecut.errors import ReadError
from planecut.geometry.triangulate import strip_triangles
from planecut.readers.cameras import PlacedCamera, with_cameras
from planecut.readers.gltf_data import GltfDocument
from planecut.readers.gltf_materials import GltfMaterial, GltfMaterials
from planecut.readers.nodes import SceneNode, affine, flatten
from planecut.readers.parts import as_indices, check_objects, compacted, finite
from planecut.readers.skins import mirrors, posed, vertex_matrices
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

_POINTS, _LINES, _LINE_LOOP, _LINE_STRIP, _TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN = range(7)
_MOST_JOINT_SETS = 16  # Of four joints each, for one vertex.
_WIDTHS = {
    "POSITION": (3,),
    "NORMAL": (3,),
    "COLOR_0": (4, 3),
    **{f"{kind}_{n}": (4,) for kind in ("JOINTS", "WEIGHTS") for n in range(_MOST_JOINT_SETS)},
}
_INSTANCE_WIDTHS = {"TRANSLATION": 3, "ROTATION": 4, "SCALE": 3}
# Converters write no material for a bare mesh, which may be open or badly wound. So it keeps both sides.
_NO_MATERIAL = GltfMaterial(Material(alpha_mode="opaque"), np.ones(4))


def read(path: Path) -> Scene:
    with np.errstate(all="ignore"):  # What is not finite is refused when it becomes geometry.
        graph = _GltfGraph(GltfDocument(read_bytes(path), path), by_mesh=False)
        return with_cameras(Scene(flatten(graph.roots, path.stem), up=(0, 1, 0), unit="m"), graph.cameras)


def objects_in(data: bytes, path: Path) -> list[Geometry]:
    """What a mesher wrote: two-sided geometry, named after its meshes or else its nodes."""
    with np.errstate(all="ignore"):
        document = GltfDocument(data, path)
        for material in document.json.get("materials", ()):
            material["doubleSided"] = True
        return flatten(_GltfGraph(document, by_mesh=True).roots, path.stem)


class _GltfGraph:
    def __init__(self, document: GltfDocument, by_mesh: bool) -> None:
        self.document, self.by_mesh = document, by_mesh
        self.cameras: list[PlacedCamera] = []
        self.materials = GltfMaterials(document)
        self.meshes: dict[tuple[Any, ...], list[Geometry]] = {}
        self.world_matrices: dict[int, Floats] = {}
        self.face_count = self.instance_count = 0
        check_objects(count := len(document.json.get("nodes", ())))
        sources = [document.item("nodes", number) for number in range(count)]
        self.nodes = [SceneNode(str(source.get("name") or "") or None) for source in sources]
        self.parents: dict[int, int] = {}
        for number, source in enumerate(sources):
            with within(f"nodes[{number}]"):
                self.nodes[number].matrix = _local_matrix(source)
                self.nodes[number].children = [self._node(child) for child in source.get("children", ())]
                self.parents.update(dict.fromkeys(source.get("children", ()), number))
        with within("the scene"):
            tops = [number for number in range(len(sources)) if number not in self.parents]
            if document.json.get("scenes"):
                tops = document.item("scenes", document.json.get("scene", 0)).get("nodes", [])
            self.roots = [self._node(number) for number in tops]
            loose = range(0 if sources else len(document.json.get("meshes", ())))
            self.roots += [SceneNode(geometry=self._mesh(number, {})) for number in loose]
        self._fill(tops)

    def _node(self, number: int) -> SceneNode:
        self.document.item("nodes", number)
        return self.nodes[number]

    def _fill(self, tops: list[int]) -> None:
        """Give its geometry to each node that the scene reaches."""
        pending, seen = [(number, True) for number in reversed(tops)], set()
        while pending:
            number, is_shown = pending.pop()
            if number in seen:
                continue
            seen.add(number)
            jobs.report("building meshes", len(seen) / len(self.nodes))
            source, node = self.document.item("nodes", number), self.nodes[number]
            extensions = source.get("extensions", {})
            is_shown = is_shown and extensions.get("KHR_node_visibility", {}).get("visible", True)
            pending += [(child, is_shown) for child in reversed(source.get("children", ()))]
            if "camera" in source:
                self._add_camera(number, self.document.item("cameras", source["camera"]))
            if "mesh" not in source or not is_shown:
                continue
            with within(f"nodes[{number}]"):
                names = [node.name, str(self.document.item("meshes", source["mesh"]).get("name") or "")]
                node.name = next(filter(None, reversed(names) if self.by_mesh else names), None)
                geometry = self._mesh(source["mesh"], source)
                instancing = extensions.get("EXT_mesh_gpu_instancing")
                if "skin" in source:  # Its joints place it, and its own node does not.
                    self.roots.append(SceneNode(node.name, geometry=geometry))
                elif instancing:
                    matrices = self._instances(instancing["attributes"])
                    node.children += [SceneNode(None, matrix, geometry) for matrix in matrices]
                else:
                    node.geometry = geometry

    def _add_camera(self, number: int, source: dict[str, Any]) -> None:
        name = self.nodes[number].name or str(source.get("name") or "camera")
        matrix = self._world_matrix(number)
        if projection := source.get("perspective"):
            fov = math.degrees(projection["yfov"])
            self.cameras.append(PlacedCamera(name, matrix, projection.get("aspectRatio", 1), fov))
        elif (projection := source.get("orthographic")) and projection["ymag"]:
            height = 2 * abs(projection["ymag"])
            self.cameras.append(
                PlacedCamera(name, matrix, projection["xmag"] / projection["ymag"], height=height)
            )

    def _instances(self, attributes: dict[str, int]) -> list[Floats]:
        names = [name for name in _INSTANCE_WIDTHS if name in attributes]
        columns = [self.document.array(attributes[name], _INSTANCE_WIDTHS[name]) for name in names]
        if len(set(map(len, columns))) > 1:
            raise ReadError("the attributes of its instances differ in length")
        self.instance_count += max(map(len, columns), default=0)
        check_objects(self.instance_count)
        return [
            _local_matrix(dict(zip(map(str.lower, names), row, strict=True)))
            for row in zip(*columns, strict=True)
        ]

    def _mesh(self, number: int, node: dict[str, Any]) -> list[Geometry]:
        mesh = self.document.item("meshes", number)
        weights = tuple(node.get("weights", mesh.get("weights", ())))
        key = (number, weights, node.get("skin"))
        if key not in self.meshes:
            joints = self._joints(node["skin"]) if "skin" in node else None
            self.meshes[key] = []
            for index, primitive in enumerate(mesh["primitives"]):
                with within(f"meshes[{number}].primitives[{index}]"):
                    self.meshes[key] += self._primitive(primitive, weights, joints)
        return self.meshes[key]

    def _joints(self, number: int) -> Floats:
        """(j, 4, 4): where each joint of a skin takes the vertices that are bound to it."""
        skin = self.document.item("skins", number)
        matrices: Floats = np.array([self._world_matrix(joint) for joint in skin["joints"]]).reshape(-1, 4, 4)
        if "inverseBindMatrices" in skin:
            binds = self.document.array(skin["inverseBindMatrices"], 16, count=len(matrices))
            matrices = matrices @ binds.reshape(-1, 4, 4).transpose(0, 2, 1)
        return matrices

    def _world_matrix(self, number: int) -> Floats:
        """Each is worked out once, so a long chain of joints takes no longer than a bush."""
        chain: list[int] = []
        above: int | None = number
        while above is not None and above not in self.world_matrices:
            chain.append(above)
            if len(chain) > len(self.nodes):
                raise ReadError("a node contains itself")
            above = self.parents.get(above)
        matrix = np.eye(4) if above is None else self.world_matrices[above]
        for link in reversed(chain):
            matrix = self.world_matrices[link] = matrix @ np.asarray(self._node(link).matrix)
        return matrix

    def _primitive(
        self, source: dict[str, Any], weights: tuple[float, ...], joints: Floats | None
    ) -> list[Geometry]:
        array, attributes, mode = self.document.array, source["attributes"], source.get("mode", _TRIANGLES)
        if "POSITION" not in attributes:
            return []
        self.document.decompress(source)
        count = len(array(attributes["POSITION"], 3))
        indices = array(source["indices"], 1)[:, 0] if "indices" in source else np.arange(count)
        self.face_count += len(indices) // (3 if mode == _TRIANGLES else 1)
        limits.check_faces(self.face_count)
        indices = as_indices(indices, count, "vertex index", "{} vertices")
        if len(indices) < (1 if mode == _POINTS else 2 if mode < _TRIANGLES else 3):
            return []
        used, corners = compacted(indices)
        surface = self.materials.get(source["material"]) if "material" in source else _NO_MATERIAL
        widths = {**_WIDTHS, surface.uv_attribute: (2,)}
        values = {
            name: array(attributes[name], *widths[name], count=count)[used].astype(np.float64)
            for name in widths
            if name in attributes
        }
        for weight, target in zip(weights, source.get("targets", ()), strict=False):
            for name in target.keys() & values.keys() if weight else ():
                steps = array(target[name], *widths[name], count=count)[used, : values[name].shape[1]]
                values[name][:, : steps.shape[1]] += weight * steps
        is_mirrored = joints is not None and "JOINTS_0" in values and _pose(values, joints)
        return [_geometry(mode, corners, values, surface, is_mirrored)]


def _pose(values: dict[str, Floats], joints: Floats) -> bool:
    """Move the vertices with their joints, and say whether that turns the surface inside out."""
    names = [name for name in values if name.startswith("JOINTS_")]
    if lone := [name for name in names if name.replace("JOINTS", "WEIGHTS") not in values]:
        raise ReadError(f"{lone[0]} has no weights")
    numbers = np.hstack([values[name] for name in names])
    weights = np.hstack([values[name.replace("JOINTS", "WEIGHTS")] for name in names])
    vertices = np.arange(len(numbers)).repeat(numbers.shape[1])
    matrices = vertex_matrices(len(numbers), vertices, numbers.ravel(), weights.ravel(), joints)
    for name in values.keys() & {"POSITION", "NORMAL"}:
        values[name] = posed(matrices, values[name], are_points=name == "POSITION")
    return mirrors(matrices)


def _geometry(
    mode: int, corners: Ints, values: dict[str, Floats], surface: GltfMaterial, is_mirrored: bool
) -> Geometry:
    vertices = as_points(values["POSITION"], "vertices")
    color = None if surface is _NO_MATERIAL else to_srgb(surface.color)
    vertex_colors = None
    if "COLOR_0" in values:
        rgba = np.column_stack([finite(values["COLOR_0"]), np.ones(len(vertices))])[:, :4]
        color, vertex_colors = None, to_srgb(rgba * surface.color)
    if mode in (_TRIANGLES, _TRIANGLE_STRIP, _TRIANGLE_FAN):
        if mode != _TRIANGLES:
            triangles = strip_triangles(np.array([0, len(corners)]), fans=mode == _TRIANGLE_FAN)
            corners = corners[triangles.ravel()]
        elif len(corners) % 3:
            raise ReadError(f"{len(corners):,} indices do not make whole triangles")
        if is_mirrored:
            corners = corners.reshape(-1, 3)[:, ::-1].reshape(-1)
        if (uv := values.get(surface.uv_attribute)) is not None:
            uv = (finite(uv) @ surface.uv_matrix[:, :2].T + surface.uv_matrix[:, 2])[corners]
        return Mesh(
            vertices,
            corners.reshape(-1, 3),
            color,
            vertex_colors=vertex_colors,
            uv=uv,
            normals=finite(values["NORMAL"])[corners] if "NORMAL" in values else None,
            material=replace(surface.material, texture=None) if uv is None else surface.material,
        )

    if mode == _LINE_LOOP:
        corners = np.append(corners, corners[0])
    step = {_POINTS: 1, _LINES: 2, _LINE_LOOP: len(corners), _LINE_STRIP: len(corners)}[mode]
    offsets = np.arange(0, len(corners) + 1, step)
    corners = corners[: offsets[-1]]
    colors = color if vertex_colors is None else vertex_colors[corners]
    colors = None if colors is None else surface.material.with_alpha_mode(colors)
    points = vertices[corners]
    if mode == _POINTS:
        return Points(points, colors)
    if vertex_colors is None:
        return Lines(points, colors, offsets=offsets)
    return Lines(points, vertex_colors=colors, offsets=offsets)


def _local_matrix(node: dict[str, Any]) -> Floats:
    if "matrix" in node:
        return affine(np.array(node["matrix"], np.float64).reshape(4, 4).T[:3])
    x, y, z, w = normalized(np.array(node.get("rotation", (0, 0, 0, 1)), np.float64))
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    rotation = np.eye(3) + 2 * w * cross + 2 * cross @ cross
    scale, offset = node.get("scale", (1, 1, 1)), node.get("translation", (0, 0, 0))
    return affine(np.column_stack([rotation * np.array(scale, float), np.array(offset, float)]))
