"""Files that Open CASCADE reads and meshes, in a process of its own.

OCP gives all that a B-rep knows, in double precision. Without it, cascadio gives one file's faces in single.
"""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from planecut import limits
from planecut.base.files import warn
from planecut.base.units import UNITS
from planecut.errors import ReadError, import_extra
from planecut.geometry.topology import components
from planecut.readers.nodes import SceneNode, flatten
from planecut.scene.cad import worker
from planecut.scene.cad.apexes import with_apexes_mended
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.transforms import scaling


def check_installed(path: Path, what: str, *, needs_ocp: bool = False) -> None:
    module, extra = ("OCP", "cad") if needs_ocp else ("cascadio", "step")
    if find_spec("OCP") is None and find_spec(module) is None:
        import_extra(module, extra=extra, purpose=f"{path}: reading {what}")


def scene_of(files: dict[str, bytes], path: Path, unit: str | None) -> Scene:
    """Of the first of these files, whose suffix is "step", "iges" or "brep". It was read from `path`."""
    if find_spec("OCP") is None:
        from planecut.readers.gltf import objects_in

        glb = run("cascadio", f"{__name__}:glb_by_cascadio", files, path)
        objects, millimetres = [*map(_with_cad_faces, objects_in(glb, path))], UNITS["m"]
    else:
        objects, millimetres = flatten(run("OCP", f"{__name__}:nodes_by_ocp", files, path), path.stem), 1
    scene, factor = Scene(objects, up=(0, 0, 1), unit=unit), millimetres / UNITS[unit or "mm"]
    return scene if factor == 1 else scene.transformed(scaling(factor))


def nodes_by_ocp(files: list[str]) -> list[SceneNode]:
    from planecut.scene.cad.documents import instances_in

    instances = instances_in(files, limits.MAX_OBJECTS + 1)
    return [SceneNode(name, matrix, list(meshes)) for name, matrix, meshes in instances]


def glb_by_cascadio(files: list[str]) -> bytes | None:
    """The tolerance is relative to each edge, so that a watch and a ship are equally smooth."""
    import cascadio

    file = Path(files[0])
    kind: Any = file.suffix[1:]
    glb: bytes = cascadio.load(file.read_bytes(), kind, tol_linear=0.01, tol_angular=0.2, tol_relative=True)
    return glb or None


def _with_cad_faces(item: Geometry) -> Geometry:
    """cascadio gives each face vertices of its own."""
    if not isinstance(item, Mesh) or item.normals is None:
        return item
    triangles = item.corners.reshape(-1, 3)
    links = np.concatenate([triangles[:, :2], triangles[:, 1:]])
    normals = with_apexes_mended(item.normals.reshape(-1, 3, 3), triangles)
    mesh = Mesh(item.vertices, triangles, item.base_colors, item.name, normals=normals).with_precision(
        item.precision
    )
    return mesh.with_cad_faces(components(len(item.vertices), links)[triangles[:, 0]])


def run(library: str, function: str, files: dict[str, bytes], path: Path) -> Any:
    """What "module:name" returns for the names of these files, which were read from `path`."""
    value, warnings, complaints = worker.run(library, function, list(files), files=files)
    for warning in warnings:
        warn(f"{path}: {warning}")
    if value is None or complaints:
        cause = complaints[0] if complaints else "it holds no surfaces, or is damaged"
        raise ReadError(f"Open CASCADE could not mesh it: {cause[:200]}")
    return value
