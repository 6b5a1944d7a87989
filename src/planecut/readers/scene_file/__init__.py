"""Scene files in TOML: see docs/scene-files.md.

Reading has two steps. The first checks every file once and counts what it would place, so that a circle, or
files that multiply one another past a limit, are refused before the second step builds or copies geometry.
"""

import io
import math
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.arrays import Floats
from planecut.base.files import naming, read_bytes
from planecut.base.units import UNITS
from planecut.errors import ReadError
from planecut.readers.counts import Counts
from planecut.readers.scene_file.annotations import KINDS, annotations_in
from planecut.readers.scene_file.materials import FIELD, MaterialOverride, colored, edges_of, material_of
from planecut.readers.scene_file.shapes import SHAPES, ShapeRequest
from planecut.readers.scene_file.tables import TomlTable, file_named
from planecut.readers.scene_file.transforms import STEPS, explosion_of, transform_of
from planecut.readers.scene_file.views import camera_of, light_of
from planecut.readers.sources import GENERATED, split_wad
from planecut.scene.annotations import Annotation
from planecut.scene.camera import Camera
from planecut.scene.exploded import explode
from planecut.scene.lights import Light
from planecut.scene.objects import Geometry, distinct_names
from planecut.scene.plane import members_of_section
from planecut.scene.scene import Scene
from planecut.scene.transforms import rotation, scaling

VERSION = 1

_KEYS = (
    "version",
    "include",
    "up",
    "unit",
    "section",
    "camera",
    "objects",
    "materials",
    "lights",
    "cameras",
    *KINDS,
)
_OBJECT_KEYS = (
    "name",
    "color",
    "edges",
    "material",
    "upright",
    "hide",
    "explode",
    "transform",
    *STEPS,
    *FIELD,
)
_Z = np.array([0.0, 0, 1])


class Placement(NamedTuple):
    """One of a file's objects."""

    table: TomlTable
    source: "Scene | ShapeRequest | SceneFile"
    matrix: Floats
    material: MaterialOverride
    name: str | None
    is_upright: bool
    field: dict[str, Any]
    hidden: list[str]
    explosion: dict[str, Any] | None


@dataclass(eq=False)
class SceneFile:
    """One file. `materials` and `cameras` hold those of the files that it includes too."""

    path: Path
    included: "list[SceneFile]" = field(default_factory=list)
    """Directly or not, each once."""
    placements: list[Placement] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    lights: list[Callable[[Scene], Light]] = field(default_factory=list)
    materials: dict[str, MaterialOverride] = field(default_factory=dict)
    cameras: dict[str, Callable[[Scene], Camera]] = field(default_factory=dict)
    camera: str | None = None
    up: Floats | None = None
    unit: str | None = None
    section: list[str] | None = None
    counts: Counts = field(default_factory=Counts)
    depth: int = 1

    @property
    def every_placement(self) -> list[Placement]:
        return [placement for document in [*self.included, self] for placement in document.placements]


def read(path: Path, load: Callable[[str], Scene]) -> Scene:
    """`load` reads the models that it names."""
    reader = _SceneFileReader(load)
    document = reader.document(path)
    reader.build_shapes()
    geometry = Scene(
        [*_objects_of(document), *_annotations_of(document)], up=document.up, section=document.section
    )
    cameras = {name: make(geometry) for name, make in document.cameras.items()}
    return Scene(
        geometry,
        lights=[light(geometry) for each in [*document.included, document] for light in each.lights],
        camera=None if document.camera is None else cameras[document.camera],
        cameras=cameras,
        unit=document.unit,
    )


class _SceneFileReader:
    """Reads each file once, however often it is named."""

    def __init__(self, load: Callable[[str], Scene]) -> None:
        self._load = load
        self._documents: dict[Path, SceneFile] = {}
        self._models: dict[str, Scene] = {}
        self._open: list[Path] = []

    def document(self, path: Path) -> SceneFile:
        real = path.resolve()
        if real in self._open:
            circle = " -> ".join(file.name for file in [*self._open[self._open.index(real) :], real])
            raise ReadError(f"the files include each other in a circle: {circle}")
        known = self._documents.get(real)
        limits.check("MAX_INCLUDE_DEPTH", len(self._open) + (known.depth if known else 1), "nested files")
        if known is None:
            self._open.append(real)
            with naming(path):
                known = self._documents[real] = self._parse(path, _root_table(path))
            self._open.pop()
        return known

    def build_shapes(self) -> None:
        """Here, so that a mistake is told with the name of the file that holds it."""
        for document in self._documents.values():
            with naming(document.path):
                for number, placement in enumerate(document.placements):
                    jobs.report("building shapes", number / len(document.placements))
                    if isinstance(placement.source, ShapeRequest):
                        _ = placement.source.objects

    def _parse(self, path: Path, root: TomlTable) -> SceneFile:
        document = SceneFile(path)
        for name in root.texts("include") if "include" in root else ():
            file = file_named(root, "include", name, path)
            with root.blaming("include"):
                _include(document, self.document(file))
        document.materials |= {
            name: material_of(table, path) for name, table in root.named_tables("materials").items()
        }
        document.annotations = list(annotations_in(root))
        document.counts = document.counts.plus(_annotation_counts(document))
        document.lights = [light_of(table) for table in root.tables("lights")]
        cameras = {name: camera_of(table) for name, table in root.named_tables("cameras").items()}
        document.cameras |= cameras
        document.camera = (
            _chosen_camera(root, document) if "camera" in root else next(iter(cameras), document.camera)
        )
        tables = root.tables("objects")
        for number, table in enumerate(tables):
            jobs.report("reading the scene", number / len(tables))
            document.placements.append(self._placement(table, document))
            _count(document, document.placements[-1:])

        if "section" in root:
            document.section = root.texts("section")
            with root.blaming("section"):
                members_of_section(document.section)
        placements = document.every_placement
        if "up" in root:
            document.up = root.direction("up")
        elif document.up is None:
            models = (each.source for each in placements if "model" in each.table and not each.is_upright)
            document.up = next((model.up for model in models if model.up is not None), None)
        if "unit" in root:
            document.unit = root.word("unit", UNITS)
        elif document.unit is None:
            document.unit = next((each.source.unit for each in placements if each.source.unit), None)
        return document

    def _placement(self, table: TomlTable, document: SceneFile) -> Placement:
        table.exclude("model", "shape")
        source: Scene | ShapeRequest | SceneFile
        if "shape" in table:
            source = ShapeRequest(table, *_OBJECT_KEYS)
        elif "model" in table:
            table.allow("model", *_OBJECT_KEYS)
            source = self._model(table, document.path)
        else:
            shape_keys = (key for shape in SHAPES.values() for key in shape.readers)
            table.allow("model", "shape", *_OBJECT_KEYS, *shape_keys)
            raise table.mistake("", "needs a model or a shape")
        material = _material_named(table, document) if "material" in table else MaterialOverride()
        if "color" in table:
            material = replace(material, color=table.color("color"))
        if "edges" in table:
            material = replace(material, edges=edges_of(table))
        table.exclude("scalars", "face_scalars")
        table.exclude("color", *FIELD)
        return Placement(
            table=table,
            source=source,
            matrix=transform_of(table),
            material=material,
            name=table.text("name") if "name" in table else None,
            is_upright="upright" in table and table.flag("upright"),
            hidden=table.texts("hide") if "hide" in table else [],
            explosion=explosion_of(table) if "explode" in table else None,
            field=table.read(FIELD),
        )

    def _model(self, table: TomlTable, path: Path) -> Scene | SceneFile:
        source = table.text("model")
        if not source.startswith(GENERATED):
            name, level = split_wad(source) or (source, None)
            file = file_named(table, "model", name, path)
            if file.suffix.lower() == ".toml":
                with table.blaming("model"):
                    return self.document(file)
            source = str(file.absolute()) if level is None else f"{file.absolute()}:{level}"
        if source not in self._models:
            with table.blaming("model"):
                self._models[source] = self._load(source)
        return self._models[source]


def _root_table(path: Path) -> TomlTable:
    try:
        root = TomlTable(tomllib.loads(io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()))
    except UnicodeDecodeError:
        raise ReadError("the text is not UTF-8: save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise ReadError(f"is not valid TOML: {error}") from None
    version = root.number("version") if "version" in root else 1
    if version > VERSION:
        raise root.mistake("version", f"is {version}, but this planecut reads up to {VERSION}: upgrade it")
    if version != VERSION:
        raise root.mistake("version", f"must be {VERSION}, not {version}")
    root.allow(*_KEYS)
    return root


def _include(document: SceneFile, other: SceneFile) -> None:
    for each in [*other.included, other]:
        if each not in document.included:
            document.included.append(each)
            _count(document, each.placements)
            document.counts = document.counts.plus(_annotation_counts(each))
    document.materials |= other.materials
    document.cameras |= other.cameras
    document.camera, document.unit = other.camera or document.camera, document.unit or other.unit
    document.section = other.section or document.section
    document.up = other.up if document.up is None else document.up
    document.depth = max(document.depth, other.depth + 1)


def _count(document: SceneFile, placements: list[Placement]) -> None:
    for source in (placement.source for placement in placements):
        counts = Counts.of(source.objects) if isinstance(source, Scene) else source.counts
        document.counts = document.counts.plus(counts.instanced())
        if isinstance(source, SceneFile):
            document.depth = max(document.depth, source.depth + 1)


def _annotation_counts(document: SceneFile) -> Counts:
    return Counts(len(document.annotations), 0, sum(len(item.vertices) for item in document.annotations))


def _chosen_camera(root: TomlTable, document: SceneFile) -> str:
    if isinstance(root.values["camera"], dict):
        raise root.mistake("camera", "names one of the cameras: define them as [cameras.NAME]")
    return root.name("camera", document.cameras)


def _material_named(table: TomlTable, document: SceneFile) -> MaterialOverride:
    if isinstance(table.values["material"], dict):
        return material_of(table.table("material"), document.path)
    return document.materials[table.name("material", document.materials)]


def _objects_of(document: SceneFile) -> list[Geometry]:
    """The geometry. Objects that are given one name are one part; all other parts are kept apart."""
    placements = document.every_placement
    keyed = []
    for number, placement in enumerate(placements):
        jobs.report("placing objects", number / len(placements))
        with placement.table.blaming():
            for item in _placed(placement, document):
                key = (-1, placement.name) if placement.name else (number, item.name or "part")
                keyed.append((key, item))
    keys = sorted(dict.fromkeys(key for key, _ in keyed), key=lambda key: key[0] >= 0)  # Given names first.
    names = dict(zip(keys, distinct_names([name for _, name in keys]), strict=True))
    return [item.named(names[key]) for key, item in keyed]


def _annotations_of(document: SceneFile) -> list[Annotation]:
    """Those of a scene file that is placed as a model move with it."""
    found = [item for each in [*document.included, document] for item in each.annotations]
    for placement in document.every_placement:
        if isinstance(placement.source, SceneFile):
            matrix = _matrix_of(placement, document)
            with placement.table.blaming():
                found += [item.transformed(matrix) for item in _annotations_of(placement.source)]
    return found


def _matrix_of(placement: Placement, document: SceneFile) -> Floats:
    source, matrix = placement.source, placement.matrix
    if placement.is_upright:
        start, end = (_Z if up is None else up for up in (source.up, document.up))
        matrix = matrix @ _turning(start, end)
    if source.unit and document.unit:
        matrix = matrix @ scaling(UNITS[source.unit] / UNITS[document.unit])
    return matrix


def _placed(placement: Placement, document: SceneFile) -> Iterator[Geometry]:
    source, matrix = placement.source, _matrix_of(placement, document)
    is_moved = not np.array_equal(matrix, np.eye(4))
    objects: Sequence[Geometry] = _objects_of(source) if isinstance(source, SceneFile) else source.objects
    if placement.hidden:
        objects = Scene(objects).without(*placement.hidden).objects
    if placement.explosion is not None:
        objects = explode(objects, **placement.explosion).objects
    for item in colored(objects, placement.field):
        styled = placement.material.applied_to(item)
        yield styled.transformed(matrix) if is_moved else styled


def _turning(start: Floats, end: Floats) -> Floats:
    """The least rotation that takes one unit vector to another."""
    axis = np.cross(start, end)
    angle = math.degrees(math.atan2(np.linalg.norm(axis), start @ end))
    return rotation(angle, axis if axis.any() else np.cross(start, np.eye(3)[np.abs(start).argmin()]))
