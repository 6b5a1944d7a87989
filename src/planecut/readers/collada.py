"""COLLADA (.dae): polygons, strips, fans and lines, under nodes and their instances.

Numbers may have decimal commas. Faces that SketchUp writes back to back are single-sided.
"""

import io
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats, Ints, as_points, joined, offsets_of
from planecut.base.colors import INK_COLOR, SURFACE_COLOR, run_means
from planecut.base.files import read_bytes, within
from planecut.errors import ReadError
from planecut.geometry.topology import weld
from planecut.geometry.triangulate import ear_triangles, strip_triangles
from planecut.readers.collada_assets import Assets
from planecut.readers.collada_materials import ColladaMaterial, ColladaMaterials
from planecut.readers.collada_nodes import Placements
from planecut.readers.markup import Markup, numbers_in, place_of, text_of, whole_of
from planecut.readers.nodes import SceneNode, flatten
from planecut.readers.parts import as_indices, check_objects, compacted, finite
from planecut.readers.skins import mirrors, posed
from planecut.scene.lines import Lines
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene

_WIDTHS = {"POSITION": 3, "NORMAL": 3, "TEXCOORD": 2, "COLOR": 3}
_PRIMITIVES = ("triangles", "polylist", "polygons", "tristrips", "trifans", "lines", "linestrips")


def read(path: Path) -> Scene:
    data = read_bytes(path)
    root = Markup(io.BytesIO(data), len(data)).root
    if root.tag != "COLLADA":
        raise ReadError(f"not COLLADA: its root element is <{root.tag}>")
    assets = Assets(root)
    with np.errstate(all="ignore"):  # What is not finite is refused when it becomes geometry.
        roots = _ColladaGraph(root, path, assets).roots
        return Scene(flatten(roots, path.stem), up=assets.up, unit=assets.unit)


class _ColladaGraph:
    def __init__(self, root: Element, path: Path, assets: Assets) -> None:
        # It writes a face's back, where that has another colour, as a second face.
        self.is_sketchup = "sketchup" in root.findtext("asset/contributor/authoring_tool", "").lower()
        # Ids should be unique in a file, but exporters keep them so only within a kind.
        self.named = {(element.tag, element.get("id")): element for element in root.iterfind(".//*[@id]")}
        self.materials, self.assets = ColladaMaterials(self.named, path), assets
        self.sources: dict[Element, Floats] = {}
        self.built: dict[tuple[Element, str, str | None], list[Geometry]] = {}
        self.sided: dict[tuple[int, ...], list[Geometry]] = {}
        self.face_count = self.object_count = 0
        self.nodes: dict[Element, SceneNode] = {}
        self.waiting: list[Element] = []
        scene = root.find("library_visual_scenes/visual_scene")
        if (link := root.find("scene/instance_visual_scene")) is not None:
            scene = self._follow(link, "visual_scene")
        self.placements = Placements(scene, assets)
        if scene is None:
            shapes = root.iterfind("library_geometries/geometry")
            self.roots = [
                SceneNode(shape.get("name"), geometry=self._geometry(shape, shape)) for shape in shapes
            ]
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

    def _node(self, element: Element) -> SceneNode:
        if element not in self.nodes:
            self.nodes[element] = SceneNode(element.get("name") or element.get("id"))
            self.waiting.append(element)
        return self.nodes[element]

    def _fill(self, element: Element) -> None:
        jobs.report("building meshes", 1 - len(self.waiting) / len(self.nodes))
        node = self.nodes[element]
        if element.findtext("extra/technique/visibility", "").strip() in ("0", "false"):
            return
        for child in element:
            if child.tag in ("node", "instance_node"):
                target = child if child.tag == "node" else self._follow(child, "node")
                node.children.append(self._node(target))
            elif child.tag == "instance_geometry":
                node.geometry += self._geometry(self._follow(child, "geometry"), child)
            elif child.tag == "instance_controller":
                self._add_controlled(node, child)
        node.matrix = self.placements.local(element)

    def _add_controlled(self, node: SceneNode, instance: Element) -> None:
        """A skin as its joints hold it, or else as it was bound. Morphs are not applied."""
        shape = controller = self._follow(instance, "controller")
        with within(place_of(controller)):
            for _ in range(2):  # A skin may lie over a morph.
                if shape.tag == "controller":
                    shape = self._follow(_child(shape, "*[@source]"), "geometry", "controller", key="source")
            pose = self.placements.pose(
                instance, controller, lambda link: self._follow(link, "source", key="source"), self._source
            )
        geometry = self._geometry(shape, instance, pose)
        if pose is None:
            node.children.append(SceneNode(None, self.placements.bind_shape(controller), geometry))
        else:  # Its joints place it, and its own node does not.
            self.roots.append(SceneNode(node.name, geometry=geometry))

    def _geometry(self, shape: Element, instance: Element, pose: Floats | None = None) -> list[Geometry]:
        if (mesh := shape.find("mesh")) is None:
            raise ReadError(f"{place_of(shape)}: only meshes are supported, not splines or solids")
        bindings = {binding.get("symbol"): binding for binding in instance.iter("instance_material")}
        objects = []
        for primitive in (child for child in mesh if child.tag in _PRIMITIVES):
            self.object_count += 1
            check_objects(self.object_count)
            binding = bindings.get(primitive.get("material"), Element(""))
            url = binding.get("target", primitive.get("material", ""))
            surface = self.materials.get(url)
            sets = {bound.get("semantic"): bound.get("input_set") for bound in binding}
            key = (primitive, url, sets.get(surface.channel))
            if pose is not None or key not in self.built:
                with within(place_of(primitive)):
                    made = self._primitive(primitive, surface, key[2], self.assets.frame_of(shape), pose)
                if pose is not None:
                    objects += made
                    continue
                self.built[key] = made
            objects += self.built[key]
        if not self.is_sketchup or pose is not None:
            return objects
        if (identities := tuple(map(id, objects))) not in self.sided:
            self.sided[identities] = _with_sides(objects)
        return self.sided[identities]

    def _source(self, link: Element) -> Floats:
        source = self._follow(link, "source", key="source")
        if source not in self.sources:
            accessor = _child(source, "technique_common/accessor")
            shared = self.named.get(
                ("float_array", accessor.get("source", "").removeprefix("#")), Element("")
            )
            values = numbers_in(source.findtext("float_array") or source.findtext("int_array") or shared.text)
            count, start = whole_of(accessor, "count", 0), whole_of(accessor, "offset", 0)
            stride = max(whole_of(accessor, "stride", 1), 1)
            if start + count * stride > len(values):
                raise ReadError(
                    f"{place_of(accessor)} promises {count * stride:,} numbers, but {len(values):,} are there"
                )
            table = values[start : start + count * stride].reshape(count, stride)
            # Among parameters with names, one without is a gap.
            named = [
                index for index, entry in enumerate(accessor.findall("param")[:stride]) if entry.get("name")
            ]
            self.sources[source] = table[:, named] if named and named[-1] >= len(named) else table
        return self.sources[source]

    def _inputs(self, primitive: Element, uv_set: str | None) -> dict[str, tuple[Floats, int]]:
        """For each semantic, its values and its column among the indices."""
        inputs: dict[str, tuple[Floats, int]] = {}
        for link in sorted(primitive.iterfind("input"), key=lambda link: link.get("set") != uv_set):
            shared = link.get("semantic") == "VERTEX"
            for each in self._follow(link, "vertices", key="source").iterfind("input") if shared else [link]:
                if (semantic := text_of(each, "semantic")) in _WIDTHS and semantic not in inputs:
                    table, width = self._source(each), _WIDTHS[semantic]
                    if table.shape[1] >= width:
                        inputs[semantic] = table[:, :width], whole_of(link, "offset", 0)
        if "POSITION" not in inputs:
            raise ReadError("it has no POSITION input of three coordinates")
        return inputs

    def _primitive(
        self,
        primitive: Element,
        surface: ColladaMaterial,
        uv_set: str | None,
        frame: Floats | None,
        pose: Floats | None,
    ) -> list[Geometry]:
        """`frame` converts its coordinates to the scene's, and `pose` then moves each position."""
        if not any((indices.text or "").strip() for indices in primitive.iter("p")):
            return []
        inputs = self._inputs(primitive, uv_set)
        rows, offsets = _index_rows(primitive, *inputs["POSITION"])
        if pose is not None and frame is not None:
            pose, frame = pose @ frame, None
        if pose is not None and mirrors(pose):
            rows, offsets = rows[::-1], offsets[-1] - offsets[::-1]
        self.face_count += len(offsets) - 1
        limits.check_faces(self.face_count)
        numbers = {
            name: _checked(rows[:, column], len(table), name)
            for name, (table, column) in inputs.items()
            if len(table) or name == "POSITION"
        }
        values = {
            name: finite(inputs[name][0][indices]) for name, indices in numbers.items() if name != "POSITION"
        }
        used, corners = compacted(numbers["POSITION"])
        vertices = as_points(inputs["POSITION"][0][used], "positions")
        if pose is not None:
            if used.max(initial=-1) >= len(pose):
                raise ReadError(f"its skin has weights for only {len(pose):,} positions")
            vertices = posed(pose[used], vertices, are_points=True)
            if "NORMAL" in values:
                values["NORMAL"] = posed(pose[numbers["POSITION"]], values["NORMAL"], are_points=False)
        is_line = primitive.tag.startswith("line")
        textured = surface.material.texture is not None and "TEXCOORD" in values and not is_line
        colors = surface.rgba(INK_COLOR if is_line else (1, 1, 1) if textured else SURFACE_COLOR)
        if np.diff(offsets).min(initial=3) < (2 if is_line else 3):
            raise ReadError("a line needs 2 or more points" if is_line else "a face needs 3 or more corners")
        if "COLOR" in values and not textured:
            rgba = np.column_stack([np.clip(values["COLOR"], 0, 1), np.full(len(rows), surface.alpha)])
            colors = run_means(rgba, offsets)
        material = surface.material if textured else replace(surface.material, texture=None)
        uv, normals = values.get("TEXCOORD"), values.get("NORMAL")
        made: Geometry = (
            Lines(vertices[corners], colors, offsets=offsets)
            if is_line
            else Mesh(vertices, corners, colors, offsets=offsets, uv=uv, normals=normals, material=material)
        )
        return [made if frame is None else made.placed(frame)]


def _with_sides(objects: list[Geometry]) -> list[Geometry]:
    """Single-sided, if every face lies back to back with another."""
    if not (scene := Scene(objects)).face_count:
        return objects
    triangles = weld(scene.vertices)[1][scene.triangle_vertices]
    windings = np.sign(triangles - np.roll(triangles, 1, axis=1)).sum(axis=1)
    twins = np.unique(np.sort(triangles), axis=0, return_inverse=True)[1].reshape(-1)
    if np.bincount(twins, windings).any():
        return objects
    return [
        item.restyled(item.base_colors, item.vertex_colors, replace(item.material, single_sided=True))
        if isinstance(item, Mesh)
        else item
        for item in objects
    ]


def _child(element: Element, path: str) -> Element:
    if (child := element.find(path)) is None:
        raise ReadError(f"{place_of(element)} lacks {path}")
    return child


def _rows_in(element: Element, width: int) -> Floats:
    values = numbers_in(element.text)
    if len(values) % width:
        raise ReadError(f"{place_of(element)}: {len(values):,} indices do not make corners of {width} each")
    return values.reshape(-1, width)


def _checked(indices: Floats, count: int, what: str) -> Ints:
    return as_indices(indices, count, f"{what} index", "{} values")


def _index_rows(primitive: Element, positions: Floats, column: int) -> tuple[Floats, Ints]:
    """A row of indices for each corner, and the offsets of the faces or lines."""
    width = 1 + max(whole_of(link, "offset", 0) for link in primitive.iterfind("input"))
    runs: list[Floats] = []
    for element in primitive:
        if element.tag == "p":
            runs.append(_rows_in(element, width))
        elif element.tag == "ph" and len(element):  # A polygon with holes becomes triangles.
            rings = [_rows_in(ring, width) for ring in element]
            if min(map(len, rings)) < 3:
                raise ReadError(f"{place_of(element)}: a ring needs 3 or more corners")
            outline = np.concatenate(rings)
            points = as_points(
                positions[_checked(outline[:, column], len(positions), "POSITION")], "positions"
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
    if offsets[-1] != len(rows) or (counted and whole_of(primitive, "count", 0) >= len(offsets)):
        raise ReadError(
            f"its {len(rows):,} corners do not make the {primitive.get('count')} items that it promises"
        )
    return rows, offsets
