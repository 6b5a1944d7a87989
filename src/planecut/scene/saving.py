"""A scene's faces as a model file."""

from importlib import import_module
from pathlib import Path

import numpy as np

from planecut.base.arguments import check_path
from planecut.base.arrays import Floats, normalized, owners_of
from planecut.base.atomic import PathLike, check_outputs, write_atomically
from planecut.base.files import warn
from planecut.base.units import UNITS
from planecut.errors import InputError
from planecut.model_files import MODEL_FORMATS, PartMesh
from planecut.scene.group import Group
from planecut.scene.mesh import Mesh


def model_format(path: PathLike) -> str:
    check_path("path", path)
    if (suffix := Path(path).suffix.lower().removeprefix(".")) not in MODEL_FORMATS:
        raise InputError(f"cannot write {path}: a model's suffix must be one of .{', .'.join(MODEL_FORMATS)}")
    return suffix


def save(scene: Group, path: PathLike) -> None:
    """See `Scene.save`."""
    suffix, sources = model_format(path), scene.sources
    if not len(scene.triangle_faces):
        raise InputError(f"cannot write {path}: the scene has no faces")
    if scene.lines or scene.points:
        warn(f"{path}: only faces are written, so the lines and points are left out")
    if scene.annotations:
        warn(f"{path}: only faces are written, so the labels, arrows and dimensions are left out")
    if suffix == "glb" and not np.array_equal(frame := _gltf_frame(scene), np.eye(4)):
        scene = scene.transformed(frame)
    meshes = [_part_mesh(name, item) for name, item in scene.named_objects() if isinstance(item, Mesh)]
    meshes = [mesh for mesh in meshes if len(mesh.triangles)]
    if suffix in ("glb", "stl") and max(np.abs(mesh.vertices).max() for mesh in meshes) > 1e38:
        raise InputError(f"cannot write {path}: the coordinates are too large for its float32 numbers")
    files = import_module(f"planecut.model_files.{suffix}").encode(meshes, Path(path))
    check_outputs(files, sources)
    for file, content in files.items():
        write_atomically(file, content)


def _gltf_frame(scene: Group) -> Floats:
    """glTF is in metres, with y up."""
    right = normalized(np.cross(scene.up, (0, 0, 1) if abs(scene.up[2]) < 0.9 else (0, -1, 0)))
    frame = np.eye(4)
    frame[:3, :3] = np.array([right, scene.up, np.cross(right, scene.up)])
    frame[:3] *= UNITS[scene.unit] / UNITS["m"] if scene.unit else 1
    return frame


def _part_mesh(part: str, mesh: Mesh) -> PartMesh:
    own, material, tints = Group(mesh), mesh.material, mesh.corner_colors
    if tints is None:
        tints = (mesh.colors if material.texture is None else mesh.base_colors)[owners_of(mesh.offsets)]
    return PartMesh(
        part=part,
        vertices=mesh.vertices,
        corners=mesh.corners,
        offsets=mesh.offsets,
        triangles=own.triangle_corners,
        triangle_faces=own.triangle_faces,
        colors=mesh.colors,
        normals=None if mesh.normals is None else own.corner_normals,
        tints=tints,
        uv=mesh.uv,
        texture=None if material.texture is None else material.texture.pixels,
        wrap=("repeat", "repeat") if material.texture is None else material.texture.wrap,
        alpha_mode=material.alpha_mode,
        alpha_cutoff=material.alpha_cutoff,
        single_sided=material.single_sided,
    )
