"""Open CASCADE in a process of its own: it cannot be interrupted, prints, and may crash on a damaged file.

OCP gives all that a B-rep knows, in double precision. Without it, cascadio gives one file's faces in single.
"""

import logging
import os
import pickle
import re
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from planecut import limits
from planecut.base import jobs
from planecut.base.files import read_bytes, warn
from planecut.base.units import UNITS
from planecut.errors import LimitError, ReadError, import_extra
from planecut.geometry.topology import components
from planecut.readers.nodes import SceneNode, flatten
from planecut.scene.cad.apexes import with_apexes_mended
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.scene import Scene
from planecut.scene.transforms import scaling

_WITH_OCP = "from planecut.readers.mesher import serve; serve()"
# Relative to each edge, so that a watch and a ship are equally smooth; a full circle gets about 60 sides.
_WITH_CASCADIO = """
import cascadio, pathlib, sys
file = pathlib.Path(sys.argv[3])
data, kind = file.read_bytes(), file.suffix[1:]
meshed = cascadio.load(data, kind, tol_linear=0.01, tol_angular=0.2, tol_relative=True)
if meshed:
    pathlib.Path("result").write_bytes(meshed)
"""
WARNING = "planecut: "
_COMPLAINT = re.compile(r"(?:[ *]*(?=ERR|Error)|[\w.]+Error: )(.*?)[ *]*$")
_POLL = 0.1  # Seconds.
_USUAL_SPEED = 1e6  # Bytes a second. The mesher reports no progress, so it is estimated.


def check_installed(path: Path, what: str, *, needs_ocp: bool = False) -> None:
    module, extra = ("OCP", "cad") if needs_ocp else ("cascadio", "step")
    if find_spec("OCP") is None and find_spec(module) is None:
        import_extra(module, extra=extra, purpose=f"{path}: reading {what}")


def scene_of(files: dict[str, bytes], path: Path, unit: str | None) -> Scene:
    """Of the first of these files, whose suffix is "step", "iges" or "brep". It was read from `path`."""
    if find_spec("OCP") is None:
        from planecut.readers.gltf import objects_in

        glb = run(_WITH_CASCADIO, files, path)
        objects, millimetres = [*map(_with_cad_faces, objects_in(glb, path))], UNITS["m"]
    else:
        result = pickle.loads(run(_WITH_OCP, files, path))
        if isinstance(result, Exception):
            raise result
        objects, millimetres = flatten(result, path.stem), 1
    scene, factor = Scene(objects, up=(0, 0, 1), unit=unit), millimetres / UNITS[unit or "mm"]
    return scene if factor == 1 else scene.transformed(scaling(factor))


def serve() -> None:
    """What the other process does. Its arguments are two limits, and the files."""
    from planecut.scene.cad.documents import instances_in

    logging.basicConfig(format=f"\n{WARNING}%(message)s")
    limits.MAX_FACES = int(sys.argv[1])
    result: list[SceneNode] | Exception
    try:
        instances = instances_in(sys.argv[3:], int(sys.argv[2]) + 1)
        result = [SceneNode(name, matrix, list(meshes)) for name, matrix, meshes in instances]
    except LimitError as error:
        result = error
    Path("result").write_bytes(pickle.dumps(result))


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


def run(program: str, files: dict[str, bytes], path: Path) -> bytes:
    """What a program, given two limits and these files, writes to the file "result"."""
    with tempfile.TemporaryDirectory(prefix="planecut-") as name:
        folder = Path(name)
        for file, data in files.items():
            (folder / file).write_bytes(data)
        paths = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
        with (
            (folder / "log").open("wb") as log,
            subprocess.Popen(
                [sys.executable, "-c", program, str(limits.MAX_FACES), str(limits.MAX_OBJECTS), *files],
                cwd=folder,
                env={**os.environ, "PYTHONPATH": paths},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            ) as child,
        ):
            try:
                _wait(child, 1 + sum(map(len, files.values())) / _USUAL_SPEED)
            finally:
                child.kill()
        output = re.sub(r"\x1b\[[\d;]*m", "", (folder / "log").read_text(errors="replace")).splitlines()
        for line in output:
            if line.startswith(WARNING):
                warn(f"{path}: {line.removeprefix(WARNING)}")
        complaints = [match[1] for line in output if (match := _COMPLAINT.match(line))]
        if child.returncode or complaints or not (folder / "result").is_file():
            cause = " ".join(complaints[0].split()) if complaints else "it holds no surfaces, or is damaged"
            raise ReadError(f"Open CASCADE could not mesh it: {cause[:200]}")
        return read_bytes(folder / "result")


def _wait(child: "subprocess.Popen[bytes]", usual_seconds: float) -> None:
    start = time.monotonic()
    while child.poll() is None:
        elapsed = time.monotonic() - start
        jobs.report("meshing", elapsed / (elapsed + usual_seconds))
        with suppress(subprocess.TimeoutExpired):
            child.wait(_POLL)
