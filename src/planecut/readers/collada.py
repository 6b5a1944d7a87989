"""COLLADA (.dae): polygons, strips, fans and lines, under nodes and their instances."""

import io
import math
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from planecut import jobs, limits
from planecut.arrays import Floats, Ints, as_points, joined, normalized, offsets_of
from planecut.errors import ReadError
from planecut.readers.collada_materials import Finish, Finishes
from planecut.readers.files import read_bytes, within
from planecut.readers.markup import Markup, numbers_in, place_of
from planecut.readers.nodes import Node, affine, flatten
from planecut.readers.parts import check_objects, compacted, finite, out_of_range
from planecut.scene.colors import INK_COLOR, SURFACE_COLOR, run_means
from planecut.scene.lines import Lines
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Geometry, Scene
from planecut.scene.transforms import rotation, scaling, translation
from planecut.scene.triangulate import ear_triangles, strip_triangles
from planecut.scene.units import UNITS

_UPS = {"X_UP": (1, 0, 0), "Y_UP": (0, 1, 0), "Z_UP": (0, 0, 1)}
_PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")


def read(path: Path) -> Scene:
    data = read_bytes(path)
    root = Markup(io.BytesIO(data), len(data)).root
    if root.tag != "COLLADA":
        raise ReadError(f"not COLLADA: its root element is <{root.tag}>")
    with within("<asset>"):
        up = _UPS[root.findtext("asset/up_axis", "").strip().upper() or "Y_UP"]
        scale = root.find("asset/unit")
        metres = 1.0 if scale is None else float(scale.get("meter", "1").replace(",", "."))
    unit = next((name for name, mm in UNITS.items() if math.isclose(mm, metres * 1000, rel_tol=1e-5)), None)
    with np.errstate(all="ignore"):  # What is not finite is refused when it becomes geometry.
        return Scene(flatten(_Graph(root, path).roots, path.stem), up=up, unit=unit)


class _Graph:
    def __init__(self, root: Element, path: Path) -> None:
        self.finishes = Finishes(root, path)
        # Ids should be unique in a file, but exporters keep them so only within a kind.
        self.named = {(element.tag, element.get("id")): element for element in root.iterfind(".//*[@id]")}
        self.sources: dict[Element, Floats] = {}
        self.built: dict[tuple[Element, str, str | None], list[Geometry]] = {}
        self.face_count = self.object_count = 0
        self.nodes: dict[Element, Node] = {}
        self.waiting: list[Element] = []
        link = root.find("scene/instance_visual_scene")
        scene = (
            root.find("library_visual_scenes/visual_scene")
            if link is None
            else self._follow(link, "visual_scene")
        )
        if scene is None:
            shapes = root.iterfind("library_geometries/geometry")
            self.roots = [Node(shape.get("name"), geometry=self._geometry(shape, shape)) for shape in shapes]
        else:
            self.roots = [self._node(element) for element in scene.iterfind("node")]
        while self.waiting:
            self._fill(self.waiting.pop())

    def _follow(self, link: Element, *tags: str, key: str = "url") -> Element:
        url = link.get(key, "")
        for tag in tags:
            for name in (url.removeprefix("#"), unquote(url).removeprefix("#")):
                if (tag, name) in self.named:
                    return self.named[tag, name]
        cause = "is not in the file" if url.startswith("#") else "lies in another file, which is not followed"
        raise ReadError(f"{place_of(link)}: {url[:200]!r} {cause}")

    def _node(self, element: Element) -> Node:
        if element not in self.nodes:
            self.nodes[element] = Node(element.get("name") or element.get("id"))
            self.waiting.append(element)
        return self.nodes[element]

    def _fill(self, element: Element) -> None:
        jobs.report("building meshes", 1 - len(self.waiting) / len(self.nodes))
        node = self.nodes[element]
        for child in element:
            if child.tag in ("node", "instance_node"):
                node.children.append(
                    self._node(child if child.tag == "node" else self._follow(child, "node"))
                )
            elif child.tag == "instance_geometry":
                node.geometry += self._geometry(self._follow(child, "geometry"), child)
            elif child.tag == "instance_controller":
                node.children.append(self._controlled(child))
            elif child.tag in ("matrix", "translate", "rotate", "scale", "lookat", "skew"):
                with within(place_of(child)):
                    node.matrix = _matrix(child) if node.matrix is None else node.matrix @ _matrix(child)

    def _controlled(self, instance: Element) -> Node:
        """A skinned or morphed mesh, in the pose that it was bound in."""
        target, matrix = self._follow(instance, "controller"), None
        with within(place_of(target)):
            if (bind := target.find("skin/bind_shape_matrix")) is not None:
                matrix = affine(numbers_in(bind.text).reshape(4, 4)[:3])
            for _ in range(2):  # A skin may lie over a morph.
                if target.tag == "controller":
                    target = self._follow(
                        target.findall("*[@source]")[0], "geometry", "controller", key="source"
                    )
        return Node(None, matrix, self._geometry(target, instance))

    def _geometry(self, shape: Element, instance: Element) -> list[Geometry]:
        if (mesh := shape.find("mesh")) is None:
            raise ReadError(f"{place_of(shape)}: only meshes are supported, not splines or solids")
        bindings = {binding.get("symbol"): binding for binding in instance.iter("instance_material")}
        objects = []
        for primitive in (child for child in mesh if child.tag in _PRIMITIVES):
            self.object_count += 1
            check_objects(self.object_count)
            binding = bindings.get(primitive.get("material"), Element(""))
            url = binding.get("target", primitive.get("material", ""))
            finish = self.finishes.get(url)
            sets = {bound.get("semantic"): bound.get("input_set") for bound in binding}
            key = (primitive, url, sets.get(finish.channel))
            if key not in self.built:
                with within(place_of(primitive)):
                    self.built[key] = self._primitive(primitive, finish, key[2])
            objects += self.built[key]
        return objects

    def _source(self, link: Element) -> Floats:
        source = self._follow(link, "source", key="source")
        if source not in self.sources:
            values = numbers_in(source.findtext("float_array"))
            accessor = source.findall("technique_common/accessor")[0]
            count, stride, start = (
                int(accessor.get(key, rest)) for key, rest in (("count", 0), ("stride", 1), ("offset", 0))
            )
            if start + count * stride > len(values):
                raise ReadError(
                    f"{place_of(accessor)} promises {count * stride:,} numbers, but {len(values):,} are there"
                )
            self.sources[source] = values[start : start + count * stride].reshape(count, stride)
        return self.sources[source]

    def _inputs(self, primitive: Element, uv_set: str | None) -> dict[str, tuple[Floats, int]]:
        """For each semantic, its values and its column among the indices."""
        inputs: dict[str, tuple[Floats, int]] = {}
        for link in sorted(primitive.iterfind("input"), key=lambda link: link.get("set") != uv_set):
            shared = link.get("semantic") == "VERTEX"
            for each in self._follow(link, "vertices", key="source").iterfind("input") if shared else [link]:
                if (semantic := each.attrib["semantic"]) in ("POSITION", "NORMAL", "TEXCOORD", "COLOR"):
                    inputs.setdefault(semantic, (self._source(each), int(link.get("offset", 0))))
        return inputs

    def _primitive(self, primitive: Element, finish: Finish, uv_set: str | None) -> list[Geometry]:
        if not any((indices.text or "").strip() for indices in primitive.iter("p")):
            return []
        inputs = self._inputs(primitive, uv_set)
        rows, offsets = _index_rows(primitive, *inputs["POSITION"])
        self.face_count += len(offsets) - 1
        limits.check_faces(self.face_count)
        numbers = {
            name: _checked(rows[:, column], len(table), name)
            for name, (table, column) in inputs.items()
            if len(table) or name == "POSITION"
        }
        values = {
            name: finite(inputs[name][0][places]) for name, places in numbers.items() if name != "POSITION"
        }
        used, corners = compacted(numbers["POSITION"])
        vertices = as_points(inputs["POSITION"][0][used, :3], "positions")
        is_line = primitive.tag.startswith("line")
        textured = finish.material.texture is not None and "TEXCOORD" in values and not is_line
        colors = finish.rgba(INK_COLOR if is_line else (1, 1, 1) if textured else SURFACE_COLOR)
        if "COLOR" in values and not textured:
            colors = run_means(
                np.column_stack([np.clip(values["COLOR"][:, :3], 0, 1), np.full(len(rows), finish.alpha)]),
                offsets,
            )
        if is_line:
            return [Lines(vertices[corners], colors, offsets=offsets)]
        material = finish.material if textured else replace(finish.material, texture=None)
        uv = values["TEXCOORD"][:, :2] if "TEXCOORD" in values else None
        return [
            Mesh(
                vertices,
                corners,
                colors,
                offsets=offsets,
                uv=uv,
                normals=values.get("NORMAL"),
                material=material,
            )
        ]


def _checked(indices: Floats, count: int, what: str) -> Ints:
    if (wrong := out_of_range(indices, count)) is not None:
        raise ReadError(f"{what} index {indices[wrong]:.15g} is out of range for {count:,} values")
    return indices.astype(np.int64)


def _index_rows(primitive: Element, positions: Floats, column: int) -> tuple[Floats, Ints]:
    """A row of indices for each corner, and the offsets of the faces or lines."""
    width = 1 + max(int(link.get("offset", 0)) for link in primitive.iterfind("input"))
    runs: list[Floats] = []
    for element in primitive:
        if element.tag == "p":
            runs.append(numbers_in(element.text).reshape(-1, width))
        elif element.tag == "ph":  # A polygon with holes becomes triangles.
            rings = [numbers_in(ring.text).reshape(-1, width) for ring in element]
            outline = np.concatenate(rings)
            points = as_points(
                positions[_checked(outline[:, column], len(positions), "POSITION"), :3], "positions"
            )
            runs += list(outline[ear_triangles(points, offsets_of([len(ring) for ring in rings]))])
    rows, offsets = joined(runs, np.empty((0, width))), offsets_of([len(run) for run in runs])
    if primitive.tag in ("tristrips", "trifans"):
        rows = rows[strip_triangles(offsets, fans=primitive.tag == "trifans").reshape(-1)]
    if primitive.tag == "polylist":
        offsets = offsets_of(_checked(numbers_in(primitive.findtext("vcount")), len(rows) + 1, "<vcount>"))
    elif primitive.tag not in ("polygons", "linestrips"):
        offsets = np.arange(0, len(rows) + 1, 2 if primitive.tag == "lines" else 3)
    counted = primitive.tag in ("triangles", "polylist")
    if offsets[-1] != len(rows) or (counted and int(primitive.get("count", 0)) >= len(offsets)):
        raise ReadError(
            f"its {len(rows):,} corners do not make the {primitive.get('count')} items that it promises"
        )
    return rows, offsets


def _matrix(element: Element) -> Floats:
    values = numbers_in(element.text)
    match element.tag:
        case "matrix":
            return affine(values.reshape(4, 4)[:3])
        case "translate":
            return translation(values)
        case "scale":
            return scaling(values)
        case "rotate":
            return rotation(values[3], values[:3]) if values[3] and values[:3].any() else np.eye(4)
        case "lookat":
            eye, target, up = values.reshape(3, 3)
            back = normalized(eye - target)
            right = normalized(np.cross(up, back))
            return affine(np.column_stack([right, np.cross(back, right), back, eye]))
    raise ReadError("this transform is not supported")
