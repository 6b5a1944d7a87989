"""trimesh objects as planecut geometry."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from planecut.base.arguments import is_a
from planecut.base.arrays import Floats
from planecut.base.colors import as_colors, to_srgb
from planecut.base.units import UNITS
from planecut.errors import InputError
from planecut.scene.emission import with_emission
from planecut.scene.lines import Lines, Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry

_UNIT_NAMES = {
    "micron": "um",
    "millimeter": "mm",
    "centimeter": "cm",
    "meter": "m",
    "inch": "in",
    "feet": "ft",
}


def from_trimesh(item: Any) -> tuple[list[Geometry], str | None]:
    """Its geometry and its unit."""
    unit = str(getattr(item, "units", None)).lower()
    unit = next((short for name, short in _UNIT_NAMES.items() if unit.startswith(name)), unit)
    return list(_objects_of(item)), unit if unit in UNITS else None


def _objects_of(item: Any) -> Iterator[Geometry]:
    name = None if (given := item.metadata.get("name")) is None else str(given)
    if is_a(item, "trimesh", "Scene"):
        yield from _trimesh_instances(item)
    elif is_a(item, "trimesh", "Trimesh"):
        yield Mesh(item.vertices, np.asarray(item.faces), name=name, **_trimesh_appearance(item))
    elif is_a(item, "trimesh", "PointCloud"):
        has_colors = len(item.colors) == len(item.vertices) > 0
        yield Points(item.vertices, _trimesh_colors(item, item.colors) if has_colors else None, name)
    elif is_a(item, "trimesh.path.path", "Path"):
        entities = [entity for entity in item.entities if type(entity).__name__ != "Text"]
        curves = [entity.discrete(item.vertices) for entity in entities]
        inks = [(0, 0, 0) if e.color is None else np.asarray(e.color) / 255 for e in entities]
        yield Lines(
            [np.pad(curve, ((0, 0), (0, 3 - curve.shape[1]))) for curve in curves], inks or None, name
        )
    else:
        raise InputError(f"a trimesh {type(item).__name__} cannot be drawn; turn it into a Trimesh first")


def _trimesh_instances(scene: Any) -> Iterator[Geometry]:
    nodes = [node for node in scene.graph.nodes_geometry if scene.graph[node][1] in scene.geometry]
    shapes: dict[str, list[Geometry]] = {}
    for node in nodes:
        matrix, key = scene.graph[node]
        if key not in shapes:
            shapes[key] = list(_objects_of(scene.geometry[key]))
        yield from (shape.placed(matrix).named(str(node)) for shape in shapes[key])


def _is_from_gltf(item: Any) -> bool:
    return "from_gltf_primitive" in item.metadata


def _trimesh_colors(item: Any, values: Any) -> Floats:
    """trimesh keeps a glTF file's colours as they are stored, linear in light."""
    colors = as_colors(np.asarray(values))
    return to_srgb(colors) if _is_from_gltf(item) else colors


def _trimesh_appearance(mesh: Any) -> dict[str, Any]:
    visual = mesh.visual
    if visual.kind == "face":
        return {"colors": np.asarray(visual.face_colors)}
    if visual.kind == "vertex":
        mode = "opaque" if _is_from_gltf(mesh) else "blend"
        return {
            "vertex_colors": _trimesh_colors(mesh, visual.vertex_colors),
            "material": Material(alpha_mode=mode),
        }
    if visual.kind != "texture":
        return {}
    source = visual.material
    has_uv = visual.uv is not None and len(visual.uv) == len(mesh.vertices)
    uv = np.asarray(visual.uv)[mesh.faces] if has_uv else None
    if hasattr(source, "baseColorFactor"):
        return {"uv": uv, **_pbr_appearance(mesh, has_uv)}
    image = getattr(source, "image", None)
    # trimesh makes up a grey for a material that has only an image.
    color = np.asarray(source.main_color) if image is None else None
    return {"colors": color, "uv": uv, "material": Material(image if has_uv else None)}


def _pbr_appearance(mesh: Any, has_uv: bool) -> dict[str, Any]:
    """trimesh's PBRMaterial is glTF's, so its factors are linear."""
    source = mesh.visual.material
    color = np.ones(4) if source.baseColorFactor is None else as_colors(source.baseColorFactor)[0].copy()
    mode, cutoff = (source.alphaMode or "opaque").lower(), source.alphaCutoff
    cutoff = 0.5 if cutoff is None else cutoff
    if mode == "mask" and cutoff > 1:
        color[3] = 0
    material = Material(
        source.baseColorTexture if has_uv else None,
        alpha_mode=mode,
        alpha_cutoff=min(cutoff, 1),
        single_sided=_is_from_gltf(mesh) and not source.doubleSided,
    )
    if source.emissiveFactor is not None and (has_uv or source.emissiveTexture is None):
        image = Material(source.emissiveTexture).texture
        color, material = with_emission(color, material, source.emissiveFactor[:3], image)
    tints = np.asarray(mesh.visual.vertex_attributes.get("color", ()))
    if len(tints) != len(mesh.vertices):
        return {"colors": to_srgb(color), "material": material}
    tints = np.clip(tints / (np.iinfo(tints.dtype).max if tints.dtype.kind == "u" else 1), 0, 1)
    return {"vertex_colors": to_srgb(as_colors(tints) * color), "material": material}
