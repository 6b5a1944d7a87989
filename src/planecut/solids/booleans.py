"""Union, difference and intersection. Meshes give a mesh; if any operand is a scene, so is the result."""

from typing import Any

import numpy as np

from planecut.base.arrays import groups_of, offsets_of
from planecut.errors import InputError
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene, SceneLike, as_scene, in_one_unit
from planecut.solids.manifolds import Surface, as_one, library, meshes_of, solids_among


def union(first: SceneLike, *others: SceneLike) -> Mesh | Scene:
    """What is in any of the solids. Each face keeps its colour and its part.

    Args:
        first, others: closed meshes or scenes. The meshes of one may overlap. If any of them is a scene, so
            is the result; otherwise it is a mesh.
    """
    return _combined("Add", [first, *others])


def difference(first: SceneLike, *others: SceneLike) -> Mesh | Scene:
    """Each part of the first solid, less the others. A cut face has the colour of what cut it.

    `first` and `others` are as for `union`.
    """
    return _combined("Subtract", [first, *others])


def intersection(first: SceneLike, *others: SceneLike) -> Mesh | Scene:
    """What each part of the first solid has in all the others. Each face keeps its colour.

    `first` and `others` are as for `union`.
    """
    return _combined("Intersect", [first, *others])


def _combined(operation: str, operands: list[SceneLike]) -> Mesh | Scene:
    def batch(solids: list[Any], kind: str = "Add") -> Any:
        return library().Manifold.batch_boolean(solids, getattr(library().OpType, kind))

    scenes = in_one_unit([as_scene(operand) for operand in operands])
    whole = Scene(scenes)
    whole = whole.with_objects(item.named(name) for name, item in whole.named_objects())
    starts = np.searchsorted(whole.triangle_faces, offsets_of([scene.face_count for scene in scenes]))
    own = [np.arange(starts[number], starts[number + 1]) for number in range(len(scenes))]
    tools = [batch(solids_among(whole, own[k], f"operand {k + 1}")) for k in range(1, len(scenes))]

    def result(solids: list[Any]) -> list[Mesh]:
        return meshes_of(whole, Surface.of(batch([batch(solids), *tools], operation)))

    if not any(isinstance(operand, Scene) for operand in operands):
        name = next((mesh.name for mesh in scenes[0].meshes), None)
        mesh = as_one(result(solids_among(whole, own[0], "operand 1")), name)
        mesh.name = name
        return mesh
    if operation != "Add":
        try:
            parts = {
                whole.part_names[part]: solids_among(whole, triangles, "a part")
                for part, triangles in groups_of(whole.face_parts[whole.triangle_faces[own[0]]])
            }
        except InputError:
            pass  # Its parts only close each other, as the faces of a CAD model do.
        else:
            return whole.with_objects(
                mesh.named(name) for name, part in parts.items() for mesh in result(part)
            )
    return whole.with_objects(result(solids_among(whole, own[0], "operand 1")))
