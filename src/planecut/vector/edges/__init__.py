"""A scene's edges as a camera sees them.

folds.py stitches the faces together and finds the two that meet along each edge. model.py gathers the curves in
space that are worth a line, less what joints.py finds flush. The kernel cuts those into visible and hidden
runs, which result.py merges and chains.
"""

from numpy.typing import ArrayLike

from planecut.base.arguments import as_flag
from planecut.options.lines import LineSettings
from planecut.scene.camera import Camera
from planecut.scene.plane import Plane
from planecut.scene.scene import SceneLike, as_scene, camera_for
from planecut.vector.edges.model import Model
from planecut.vector.edges.result import Edges
from planecut.visibility.occluders import Occluders, solid_opacities

__all__ = ["Edges", "edges"]


def edges(
    scene: SceneLike,
    camera: Camera | None = None,
    crease: float | None = None,
    *,
    section: Plane | str | None = None,
    slices: int = 0,
    slice_axis: ArrayLike | None = None,
    cull: bool = False,
    threads: int | None = None,
) -> Edges:
    """A scene's visible and hidden lines, as polylines in the picture. Translucent faces count as opaque.

    Args:
        camera: by default the scene's own, or else one that frames it in the iso view.
        crease: the least angle between two faces at which their edge is a line. 0 gives every polygon edge.
            The default is as in `render`: 30, less the scraps on a scanned or smooth surface.
        section: a `Plane` to cut the scene with, or an axis such as "x" or "x=12.5".
        slices: how many contours to add, evenly spaced along `slice_axis`: by default the scene's up.
        cull: whether faces seen from behind, and their edges, are left out.
    """
    scene, cull = as_scene(scene), as_flag(cull, "cull")
    camera = camera_for(scene, camera, section)
    settings = LineSettings(crease=crease, section=section, slices=slices, slice_axis=slice_axis)
    model = Model.seen_by(camera, scene, settings, threads)
    occluders = Occluders.of(model.scene, camera, solid_opacities(model.scene), cull, threads)
    return Edges.of(model, occluders, cull=cull)
