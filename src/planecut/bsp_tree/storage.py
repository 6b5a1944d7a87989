"""Trees in files: a ZIP of NumPy arrays, which `np.load` opens. Version 1 has these arrays:

    header: JSON as bytes, with format, version, dimensions, options, objects, up and unit.
    planes: for each node, its normal, offset and thickness.
    links: for each node, its front child, back child and count of fragments.
    fragments: for each fragment, its triangle and count of corners.
    points: those corners, in 3D.
    simplices, faces: the triangles or segments, and each one's face within its object.
    precision, face_precision: three distances for each of those, and for each face. If they are absent, they
        are measured from the coordinates.
    mesh_sizes, vertices, face_sizes, corners, colors: the meshes.
    clusters, visible: only if `pvs` was called. Each leaf's row, and in each row a bit for each face, lowest
        first.
    order, regions: the options `order` and `reserve`.

The core trusts its arrays, so every number that it will index with is checked here.
"""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray

from planecut import limits
from planecut._core import bsp
from planecut.base.arrays import Bytes, Indices, Ints, as_whole, frozen, joined, offsets_of
from planecut.base.atomic import PathLike, protecting, write_atomically
from planecut.base.files import check_unpacked, naming, read_bytes
from planecut.errors import InputError, ReadError
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.trees.bsp.build_options import BuildOptions, as_order, as_regions
from planecut.trees.bsp.objects import ObjectTable, TreeObject, precision_of
from planecut.trees.bsp.tree import BSP
from planecut.trees.bsp.visible_sets import row_bytes

FORMAT, VERSION = "planecut-bsp", 1
_OPTIONS = ("splitter", "seed", "candidates", "balance", "leaf_size", "max_depth", "tolerance")

Arrays = Mapping[str, NDArray[Any]]
Parts = tuple[ObjectTable, BuildOptions, bsp.Tree, tuple[Indices, Bytes] | None]


def write(tree: BSP, path: PathLike) -> None:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, array in (arrays_of(tree) | _arrays_of_meshes(tree.table.whole.meshes)).items():
            # An entry made by hand has a fixed date, so one tree always gives the same bytes.
            member = zipfile.ZipInfo(f"{name}.npy")
            member.compress_type = zipfile.ZIP_DEFLATED if name == "visible" else zipfile.ZIP_STORED
            with archive.open(member, "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)
    with protecting(tree.table.sources):
        write_atomically(path, content.getvalue())


def read(path: PathLike) -> Parts:
    with naming(Path(path)):
        data = read_bytes(Path(path))
        try:
            arrays = _unpacked(data, Path(path))
            header = _header_of(arrays)
            setting = Scene(up=header["up"], unit=header["unit"])
            return restore(arrays, _meshes_of(arrays, header["objects"]), setting)
        except ReadError:
            raise
        except InputError as error:
            raise ReadError(f"not a BSP tree, or a damaged one: {error}") from None


class _Members(dict[str, Any]):
    """A file's arrays, or an object of its header."""

    def __missing__(self, key: str) -> Any:
        raise InputError(f"it lacks {key!r}")


@contextmanager
def _decoding() -> Iterator[None]:
    """Between them, the readers of ZIP, NPY and JSON raise nearly every kind of exception on bad bytes."""
    try:
        yield
    except Exception as error:
        raise InputError(str(error)) from None


def _unpacked(data: bytes, path: Path) -> Arrays:
    with _decoding():
        archive = zipfile.ZipFile(io.BytesIO(data))
    check_unpacked(sum(entry.file_size for entry in archive.infolist()), path)
    with _decoding(), archive:
        return _Members(
            (name.removesuffix(".npy"), read_array(io.BytesIO(archive.read(name)), allow_pickle=False))
            for name in archive.namelist()
        )


def arrays_of(tree: BSP) -> dict[str, NDArray[Any]]:
    """All of a tree but its meshes."""
    table, options = tree.table, tree.options
    header = {
        "format": FORMAT,
        "version": VERSION,
        "dimensions": table.dimensions,
        "options": {name: getattr(options, name) for name in _OPTIONS},
        "objects": [
            {"number": number, "simplices": len(item.faces), "meshes": [mesh.name for mesh in item.meshes]}
            for number, item in table.objects.items()
        ],
        "next_object": table.next_number,
        "reserved_nodes": tree.layout.core.reserved,
        "up": table.setting.up.tolist(),
        "unit": table.setting.unit,
    }
    (planes, links), (fragments, points) = tree.layout.node_rows, tree.layout.fragment_rows
    sets = tree.known_pvs
    return {
        **({} if sets is None else {"clusters": sets.clusters, "visible": sets.rows}),
        "header": np.frombuffer(json.dumps(header, default=lambda number: number.item()).encode(), np.uint8),
        "planes": planes,
        "links": links,
        "fragments": fragments,
        "points": points,
        "simplices": table.whole.simplices,
        "precision": table.whole.precision,
        "faces": joined((item.faces for item in table.objects.values()), np.empty(0, np.int32)),
        "order": options.order,
        "regions": options.regions,
    }


def restore(arrays: Arrays, meshes: list[tuple[Mesh, ...]], setting: Scene) -> Parts:
    """The inverse of `arrays_of`, given each object's meshes."""
    header = _header_of(arrays)
    dimensions, entries = header["dimensions"], header["objects"]
    as_whole(dimensions, "dimensions", 2, 3)
    as_whole(header["next_object"], "next_object", 0)
    simplices = frozen(_checked_array(arrays, "simplices", np.float64, dimensions, dimensions))
    faces = _checked_array(arrays, "faces", np.int32)
    _require(len(faces) == len(simplices), "its faces do not match its triangles")
    if "precision" in arrays:
        precision = _checked_array(arrays, "precision", np.float64, 3)
    else:
        precision = precision_of(simplices)
    fits = len(precision) == len(faces) and precision.min(initial=0) >= 0
    _require(fits, "its precision does not fit its triangles")
    objects = {}
    for entry, own, rows in zip(
        entries, meshes, _slices([entry["simplices"] for entry in entries], len(faces)), strict=True
    ):
        as_whole(entry["number"], "an object's number", 0, header["next_object"] - 1)
        item = objects[entry["number"]] = TreeObject(own, simplices[rows], precision[rows], faces[rows])
        _require(_within(item.faces, 0, item.face_count), "a triangle belongs to no face")
        _require(dimensions == 3 or bool((np.diff(item.faces) > 0).all()), "its segments are out of order")
        _require(bool(own) == (dimensions == 3) or not len(item.faces), "an object lacks its meshes")
    _require(len(objects) == len(entries), "two objects have one number")
    table = ObjectTable(objects, dimensions, setting, header["next_object"])
    options = BuildOptions(
        **header["options"],
        order=as_order(arrays["order"], table.whole.face_count),
        regions=as_regions(arrays["regions"], dimensions),
    )
    return table, options, _core_of(arrays, table, header["reserved_nodes"]), _sets_of(arrays, table)


def _sets_of(arrays: Arrays, table: ObjectTable) -> tuple[Indices, Bytes] | None:
    if "visible" not in arrays:
        return None
    count, is_leaf = table.whole.face_count, arrays["links"][:, 0] < 0
    clusters = _checked_array(arrays, "clusters", np.int32)
    rows = _checked_array(arrays, "visible", np.uint8, row_bytes(count))
    fits = len(clusters) == len(is_leaf) and _within(clusters[is_leaf], 0, len(rows))
    _require(fits and not (rows[:, -1] >> count % 8).any(), "its visible sets do not fit it")
    return clusters, rows


def _core_of(arrays: Arrays, table: ObjectTable, reserved: int) -> bsp.Tree:
    planes = _checked_array(arrays, "planes", np.float64, 5)
    links = _checked_array(arrays, "links", np.int32, 3)
    fragments = _checked_array(arrays, "fragments", np.int32, 2)
    points = _checked_array(arrays, "points", np.float64, 3)
    children, counts, sizes = links[:, :2], links[:, 2], fragments[:, 1]
    inner = np.flatnonzero((children != -1).any(axis=1))
    _require(
        len(links) == len(planes) > 0
        and bool((children[inner] > inner[:, None]).all())
        and np.array_equal(np.sort(children[inner], axis=None), np.arange(1, len(links))),
        "its nodes do not form a tree",
    )
    _require(counts.min() >= 0 and counts.sum() == len(fragments), "its nodes do not match its fragments")
    _require(
        _within(sizes, table.dimensions, 3 if table.dimensions == 2 else 2**31)
        and sizes.sum() == len(points),
        "its fragments do not match its points",
    )
    _require(_within(fragments[:, 0], 0, len(table.whole.faces)), "a fragment belongs to no triangle")
    as_whole(reserved, "reserved_nodes", 0, len(links))
    core = bsp.Tree()
    core.dimensions, core.reserved = table.dimensions, reserved
    core.replace(0, 0, table.whole.triangles, table.whole.precision, table.whole.faces, 0)
    core.set_nodes(planes, links, fragments, points)
    return core


def _arrays_of_meshes(meshes: tuple[Mesh, ...]) -> dict[str, NDArray[Any]]:
    sizes = [(len(mesh.vertices), mesh.face_count) for mesh in meshes]
    return {
        "mesh_sizes": np.array(sizes, np.int64).reshape(-1, 2),
        "vertices": joined((mesh.vertices for mesh in meshes), np.empty((0, 3))),
        "face_sizes": joined((np.diff(mesh.offsets) for mesh in meshes), np.empty(0, np.int64)),
        "corners": joined((mesh.corners for mesh in meshes), np.empty(0, np.int32)),
        "face_precision": joined((mesh.precision for mesh in meshes), np.empty((0, 3))),
        "colors": joined((mesh.colors for mesh in meshes), np.empty((0, 4))),
    }


def _meshes_of(arrays: Arrays, entries: list[dict[str, Any]]) -> list[tuple[Mesh, ...]]:
    sizes = _checked_array(arrays, "mesh_sizes", np.int64, 2)
    face_sizes = _checked_array(arrays, "face_sizes", np.int64)
    vertices = _checked_array(arrays, "vertices", np.float64, 3)
    colors = _checked_array(arrays, "colors", np.float64, 4)
    corners, starts = _checked_array(arrays, "corners", np.int32), offsets_of(face_sizes)
    names = [name for entry in entries for name in entry["meshes"]]
    _require(len(names) == len(sizes), "its meshes do not match its objects")
    meshes = [
        Mesh(
            vertices[own],
            corners[starts[faces.start] : starts[faces.stop]],
            colors[faces] if faces.stop > faces.start else None,
            name,
            offsets=offsets_of(face_sizes[faces]),
        )
        for name, own, faces in zip(
            names, _slices(sizes[:, 0], len(vertices)), _slices(sizes[:, 1], len(face_sizes)), strict=True
        )
    ]
    if "face_precision" in arrays:
        known = _checked_array(arrays, "face_precision", np.float64, 3)
        meshes = [
            mesh.with_precision(known[own])
            for mesh, own in zip(meshes, _slices(sizes[:, 1], len(known)), strict=True)
        ]
    return [tuple(meshes[own]) for own in _slices([len(entry["meshes"]) for entry in entries], len(meshes))]


def _header_of(arrays: Arrays) -> dict[str, Any]:
    text = arrays["header"].tobytes()
    with _decoding():
        header: dict[str, Any] = json.loads(text, object_hook=_Members)
    _require(isinstance(header, dict), "its header is not an object")
    _require(header["format"] == FORMAT, f"its format is {header['format']!r}")
    as_whole(header["version"], "version", 1)
    if header["version"] > VERSION:
        raise ReadError(
            f"the tree has format version {header['version']}, and this planecut reads up to {VERSION};"
            " upgrade it with: pip install --upgrade planecut"
        )
    options, entries = header["options"], header["objects"]
    _require(isinstance(options, dict) and options.keys() == set(_OPTIONS), "its options are not a tree's")
    _require(isinstance(entries, list), "its objects are not a list")
    for entry in entries:
        _require(isinstance(entry, dict) and isinstance(entry["meshes"], list), "an object lacks its meshes")
        as_whole(entry["simplices"], "an object's size", 0, 2**31)
    return header


def _checked_array(arrays: Arrays, name: str, kind: type[np.generic], *row: int) -> NDArray[Any]:
    """An array of this type, in either byte order, whose rows have this shape and are finite."""
    array = arrays[name]
    _require(array.ndim > 0 and array.shape[1:] == row, f"{name} has shape {array.shape}")
    _require(np.can_cast(array.dtype, kind, "equiv"), f"{name} holds {array.dtype}")
    checked = np.ascontiguousarray(array.astype(kind, casting="equiv", copy=False))
    # A plane's offset is a sum of three products.
    _require(bool((np.abs(checked) <= 2 * np.float64(limits.MAX_COORDINATE)).all()), f"{name} is not finite")
    return checked


def _slices(counts: list[int] | Ints, total: int) -> list[slice]:
    starts = offsets_of(np.array(counts, np.int64))
    _require(starts[-1] == total and bool((np.diff(starts) >= 0).all()), "its counts do not add up")
    return [slice(*ends) for ends in pairwise(starts.tolist())]


def _within(values: NDArray[Any], low: int, end: int) -> bool:
    return not len(values) or (int(values.min()) >= low and int(values.max()) < end)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise InputError(fault)
