"""3MF: a zip of XML models, with components, colours and textures.

Components may lie in any member of the archive. A required extension that is not read is refused by name.
"""

import zipfile
from pathlib import Path
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from planecut.base.arrays import Floats, Ints, as_points
from planecut.base.files import warn, within
from planecut.errors import ReadError
from planecut.readers import threemf_slicers as slicers
from planecut.readers.archives import open_archive, open_member
from planecut.readers.markup import Markup, choice_of, numbers_of, place_of, text_of, whole_of
from planecut.readers.nodes import SceneNode, affine, flatten
from planecut.readers.parts import compacted, mesh_runs, out_of_range
from planecut.readers.textures import open_texture
from planecut.readers.threemf_properties import Properties
from planecut.readers.threemf_slicers import SlicerVolume
from planecut.scene.materials import PLAIN
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.textures import Texture

_ROWS = {
    "vertex": ("x", "y", "z"),
    "triangle": ("v1", "v2", "v3", "pid", "p1", "p2", "p3"),
    "tex2coord": ("u", "v"),
}
_UNITS = {"micron": "um", "millimeter": "mm", "centimeter": "cm", "inch": "in", "foot": "ft", "meter": "m"}
_KNOWN_EXTENSIONS = ("/material/", "/production/", "/trianglesets/")


def read(path: Path) -> Scene:
    with open_archive(path, "3MF") as archive, np.errstate(all="ignore"):
        return _Package(archive, path).scene()


class _Package:
    def __init__(self, archive: zipfile.ZipFile, path: Path) -> None:
        self.archive, self.path = archive, path
        self.members = {_member_name(member.filename): member for member in archive.infolist()}
        self.models: dict[str, _ModelPart] = {}
        self.project = slicers.Project(self.open_if_there)

    def open_if_there(self, name: str) -> tuple[IO[bytes], int] | None:
        return self.open(name) if _member_name(name) in self.members else None

    def image(self, name: str, wrap: tuple[str, str]) -> Texture | None:
        opened = self.open_if_there(name)
        return open_texture(self.path, name, wrap, opened[0].read() if opened else b"")

    def open(self, name: str) -> tuple[IO[bytes], int]:
        if (member := self.members.get(_member_name(name))) is None:
            raise ReadError("the archive has no such member")
        return open_member(self.archive, member), member.file_size

    def model(self, name: str) -> "_ModelPart":
        if (key := _member_name(name)) not in self.models:
            with within(name.lstrip("/")):
                self.models[key] = _ModelPart(self, name)
        return self.models[key]

    def scene(self) -> Scene:
        name = "3D/3dmodel.model"
        if "_rels/.rels" in self.members:
            with within("_rels/.rels"):
                links = Markup(*self.open("_rels/.rels")).root
                name = next(
                    (text_of(a, "Target") for a in links if a.get("Type", "").endswith("/3dmodel")), name
                )
        root = self.model(name)
        with within(name.lstrip("/")):
            root.settings = self.project.objects
            items = [root.reference(item) for item in root.markup.root.iterfind("build/item")]
            unit = choice_of(root.markup.root, "unit", _UNITS, "millimeter")
        # Objects are read from a list and not by recursion, since components may nest to any depth.
        while waiting := [model for model in self.models.values() if model.waiting]:
            for model in waiting:
                with within(model.name.lstrip("/")):
                    model.read_waiting()
        return Scene(flatten(items, self.path.stem), up=(0, 0, 1), unit=unit)


def _member_name(name: str) -> str:
    return unquote(name).replace("\\", "/").lstrip("/").lower()


class _ModelPart:
    """One XML member. An object is read once something refers to it."""

    def __init__(self, package: _Package, name: str) -> None:
        self.package, self.name = package, name
        self.markup = Markup(*package.open(name), rows=_ROWS, notes=slicers.PAINT_ATTRIBUTES)
        for prefix in self.markup.root.get("requiredextensions", "").split():
            namespace = self.markup.namespaces.get(prefix, prefix)
            if not any(known in namespace for known in _KNOWN_EXTENSIONS):
                raise ReadError(f"the extension {namespace} is not supported")
        self.properties = Properties(self.markup, package.image)
        self.settings: dict[int, tuple[SlicerVolume, list[SlicerVolume]]] = {}
        self.nodes: dict[tuple[int, str | None, int], SceneNode] = {}
        self.waiting: list[tuple[Element, SceneNode, int]] = []

    def reference(self, element: Element, name: str | None = None, filament: int = 0) -> SceneNode:
        """A build item or a component. A slicer gives each use of an object its own name and filament."""
        with within(place_of(element)):
            home = self.package.model(element.attrib["path"]) if "path" in element.attrib else self
            key = (whole_of(element, "objectid"), name, filament)
            if key not in home.nodes:
                source = home.properties.resource(key[0], "object")
                whole = home.settings.get(key[0], (SlicerVolume(), []))[0]
                home.nodes[key] = SceneNode(name or whole.name or source.get("name"))
                home.waiting.append((source, home.nodes[key], whole.filament or filament))
        matrix = None
        if element.get("transform", "").strip():
            matrix = affine(numbers_of(element, "transform", 12).reshape(4, 3).T)
        return SceneNode(None, matrix, children=[home.nodes[key]])

    def read_waiting(self) -> None:
        while self.waiting:
            source, node, filament = self.waiting.pop()
            if source.get("type") == "other" or slicers.is_cura_modifier(source):  # Neither is built.
                continue
            number = whole_of(source, "id")
            volumes = self.settings.get(number, (SlicerVolume(), []))[1]
            if any(volume.is_negative for volume in volumes):
                warn(f"{self.package.path}: object {number} is drawn whole, with no negative volume cut out")
            if sum(volume.is_printed for volume in volumes) == 1 and node.name:
                volumes = [volume._replace(name=None) for volume in volumes]
            node.children = self._components(source, volumes, filament)
            with within(f"object {number}"):
                if source.find("mesh/beamlattice") is not None:
                    raise ReadError("beam lattices are not supported")
                if source.find("mesh") is not None:
                    node.children += self._volumes(source, volumes or [SlicerVolume()], filament)
                elif source.find("components") is None:
                    raise ReadError("it has neither a mesh nor components")

    def _components(self, source: Element, volumes: list[SlicerVolume], filament: int) -> list[SceneNode]:
        uses: dict[int, list[SlicerVolume]] = {}  # Volumes of one shape share an id.
        for volume in reversed(volumes):
            uses.setdefault(volume.component, []).append(volume)
        children = []
        for part in source.iterfind("components/component"):
            volume = (uses.get(whole_of(part, "objectid")) or [SlicerVolume()]).pop()
            if volume.is_printed:
                children.append(self.reference(part, volume.name, volume.filament or filament))
        return children

    def _volumes(self, source: Element, volumes: list[SlicerVolume], filament: int) -> list[SceneNode]:
        vertices = as_points(self.markup.table(source.find("mesh/vertices"), "vertex"), "vertices")
        rows = self.markup.table(listed := source.find("mesh/triangles"), "triangle")
        if (wrong := out_of_range(numbers := rows[:, :3].reshape(-1), len(vertices))) is not None:
            cause = f"vertex index {numbers[wrong]:.15g} is out of range for {len(vertices):,} vertices"
            raise ReadError(f"triangle {wrong // 3}: {cause}")
        triangles, project = rows[:, :3].astype(np.int64), self.package.project
        origins: Ints = np.arange(len(rows))
        filaments = np.zeros(len(rows), np.int64)
        if project.has_colors and (codes := self.markup.notes_of(listed)):
            vertices, triangles, origins, filaments = slicers.painted(vertices, triangles, codes)
        nodes, taken = [], 0
        for volume in sorted(volumes, key=lambda volume: volume.triangles.start or 0):
            start, end = np.searchsorted(origins, volume.triangles.indices(len(rows))[:2])
            span, taken = slice(max(start, taken), end), max(end, taken)
            if volume.is_printed:
                colors = project.colors_of(
                    np.where(filaments[span], filaments[span], volume.filament or filament)
                )
                meshes = self._meshes(source, vertices, triangles[span], rows[origins[span], 3:], colors)
                nodes.append(SceneNode(volume.name, geometry=meshes))
        return nodes

    def _meshes(
        self, source: Element, vertices: Floats, triangles: Ints, properties: Floats, colors: Floats
    ) -> list[Geometry]:
        """A mesh for each run of one material. `colors` serve the triangles that have no property."""
        # A triangle's properties default to its first corner's, and those to the object's.
        plain = np.isnan(properties[:, 1])
        groups = np.where(plain | np.isnan(properties[:, 0]), whole_of(source, "pid", -1), properties[:, 0])
        first = np.where(plain, whole_of(source, "pindex", 0), properties[:, 1])[:, None]
        entries = np.where(np.isnan(properties[:, 1:]), first, properties[:, 1:])
        uv, kinds, materials = np.zeros((len(groups), 3, 2)), np.zeros(len(groups), np.int64), {PLAIN: 0}
        order = np.argsort(groups, kind="stable")
        for start, end in mesh_runs(groups[order]):
            chosen = order[start:end]
            if (group := groups[chosen[0]]) >= 0:
                colors[chosen], uv[chosen], material = self.properties.paint(group, entries[chosen])
                kinds[chosen] = materials.setdefault(material, len(materials))

        meshes: list[Geometry] = []
        by_kind = list(materials)
        for start, end in mesh_runs(kinds):
            used, corners = compacted(triangles[start:end].reshape(-1))
            material = by_kind[kinds[start]]
            own_uv = uv[start:end] if kinds[start] else None
            faces = corners.reshape(-1, 3)
            meshes.append(Mesh(vertices[used], faces, colors[start:end], uv=own_uv, material=material))
        return meshes
