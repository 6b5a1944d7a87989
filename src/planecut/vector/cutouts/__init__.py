"""The holes of alpha masks as geometry, for what the kernel decides: lines and shadows.

tiles.py traces one tile of a mask, and pieces.py lays copies of it on a mesh as opaque triangles. If they
are few, all are laid, and serve every view. Otherwise selection.py picks the tiles whose holes can be made
out in the picture, by the sizes that screen_sizes.py gives. The rest stay textured faces, which count by
their mean alpha. Of a crowd, such as a tree's leaves, the faces that neither the eye nor a light sees are
dropped (sight.py), and the tolerance widens.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planecut import limits
from planecut.base.arrays import Bools, Indices
from planecut.errors import LimitError
from planecut.options.settings import Settings, shows_hidden
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.vector.cutouts.masks import is_masked

if TYPE_CHECKING:
    from planecut.vector.cutouts.pieces import CutMeshes

_FEW_FACES = 20_000  # Up to so many, no view is asked.
_CROWD = 1000  # Faces.
_MOST_HIDDEN = 200_000  # Triangles up to which all of a crowd is kept for its hidden lines.
_COARSENESS = 1, 2  # The sizes of a pixel that are tried.


class CutOuts(NamedTuple):
    scene: Scene
    faces: Indices
    """The original number of each face, and then -1."""
    vertices: Indices
    """The same for vertices; -1 for those on the edge of a hole."""


class _CachedCut(NamedTuple):
    cut: CutOuts | None
    views: tuple[object, ...] | None
    """What it was made for. None if it serves any view."""


_known: WeakKeyDictionary[Scene, _CachedCut] = WeakKeyDictionary()


def with_holes(scene: Scene, cameras: Sequence[Camera], settings: Settings) -> Scene:
    cut = cut_outs(scene, cameras, settings)
    return scene if cut is None else cut.scene


def cut_outs(scene: Scene, cameras: Sequence[Camera], settings: Settings) -> CutOuts | None:
    """Good for these cameras. None if it has no holes to cut."""
    views = (
        *cameras,
        settings["shadows"],
        settings["floor"],
        settings["section"] is None,
        shows_hidden(settings),
    )
    if scene not in _known or _known[scene].views not in (None, views):
        masked = {number: mesh for number, mesh in enumerate(scene.meshes) if is_masked(mesh)}
        _known[scene] = _traced(scene, masked, cameras, settings, views) if masked else _CachedCut(None, None)
    return _known[scene].cut


def _traced(
    scene: Scene,
    masked: dict[int, Mesh],
    cameras: Sequence[Camera],
    settings: Settings,
    views: tuple[object, ...],
) -> _CachedCut:
    from planecut.vector.cutouts.pieces import MaskedMesh, cut_within
    from planecut.vector.cutouts.screen_sizes import ScreenSizes
    from planecut.vector.cutouts.sight import are_seen

    def meshes_with(are_kept: Bools) -> dict[int, MaskedMesh]:
        starts = scene.mesh_offsets
        return {n: MaskedMesh(mesh, are_kept[starts[n] : starts[n + 1]]) for n, mesh in masked.items()}

    meshes, most = meshes_with(np.ones(scene.face_count, bool)), limits.MAX_CUTOUT_FACES
    if (found := cut_within(meshes, [], 1, min(_FEW_FACES, most))) is not None:
        return _CachedCut(_assembled(scene, found), None)
    sizes = [ScreenSizes(scene, camera, settings) for camera in cameras]
    if len(faces := np.flatnonzero(np.isin(scene.face_meshes, list(masked)))) > _CROWD:
        if shows_hidden(settings) and (found := cut_within(meshes, sizes, 1, min(_MOST_HIDDEN, most))):
            return _CachedCut(_assembled(scene, found), views)
        meshes = meshes_with(are_seen(scene, faces, cameras, settings))
    for coarseness in _COARSENESS:
        if (found := cut_within(meshes, sizes, coarseness, most)) is not None:
            return _CachedCut(_assembled(scene, found), views)
    raise LimitError(
        f"the holes in textures that this picture shows need more than {most:,} triangles"
        " (planecut.limits.MAX_CUTOUT_FACES): draw it smaller, or with method='ray'"
    )


def _assembled(scene: Scene, found: dict[int, "CutMeshes"]) -> CutOuts:
    stand_ins, faces, vertices, first_face, first_vertex = [], [], [], 0, 0
    for number, mesh in enumerate(scene.meshes):
        cuts = found.get(number, [(mesh, np.arange(mesh.face_count, dtype=np.int32))])
        stand_ins.append([cut for cut, _ in cuts])
        for cut, sources in cuts:
            own = np.arange(len(cut.vertices))
            faces.append(first_face + sources)
            vertices.append(np.where(own < len(mesh.vertices), first_vertex + own, -1))
        first_face, first_vertex = first_face + mesh.face_count, first_vertex + len(mesh.vertices)
    remaining = iter(stand_ins)
    whole = scene.with_objects(
        own.named(name)
        for name, item in scene.named_objects()
        for own in (next(remaining) if isinstance(item, Mesh) else [item])
    )
    return CutOuts(whole, *(np.concatenate([*own, [-1]]).astype(np.int32) for own in (faces, vertices)))
