"""A scene's edges as a camera sees them.

folds.py stitches the faces together and finds the two that meet along each edge. model.py gathers the curves
in space that are worth a line, less what joints.py finds flush. The kernel cuts those into visible and hidden
runs, which result.py merges and chains.

features/ finds the surfaces, circles and cylinders that a mesh approximates. With those, smooth.py gives the
lines of the true surfaces, and true_curves.py their arcs in the picture.
"""

from dataclasses import replace
from typing import Unpack

from planecut.options.declaration import checked, takes_options
from planecut.options.lines import Crease, SectionOptions, with_section_of
from planecut.options.settings import Settings, VisibilityOptions
from planecut.options.viewpoint import CameraOptions, camera_for
from planecut.scene.camera import Camera
from planecut.scene.scene import SceneLike, as_scene
from planecut.vector.cutouts import cut_outs
from planecut.vector.edges.model import EdgeModel
from planecut.vector.edges.result import Edges
from planecut.visibility.occluders import Occluders, solid_opacities
from planecut.visibility.view_meshes import VECTOR_TOLERANCE, Needs, needs_of, numbered_mesh

__all__ = ["Edges", "edges"]


class EdgeOptions(CameraOptions, SectionOptions, VisibilityOptions, total=False):
    pass


@takes_options
def edges(
    scene: SceneLike,
    camera: Camera | str | None = None,
    crease: Crease = None,
    **options: Unpack[EdgeOptions],
) -> Edges:
    """A scene's visible and hidden lines, as polylines in the picture. Translucent faces count as opaque.

    Args:
        camera: a `Camera`, or the name of one of `scene.cameras`. By default the scene's own, or else one
            that frames it in the iso view. `view`, `size` and `ortho` stand in place of a `Camera`.
    """
    scene = as_scene(scene)
    asked = with_section_of(scene, options)
    settings = checked(Settings, {**asked, "crease": crease, "hidden": True})
    camera, cull, threads = camera_for(scene, camera, asked), settings["cull"], settings["threads"]
    cut = cut_outs(scene, [camera], settings)
    scene = cut.scene if cut else scene
    needs = needs_of(scene, settings) and Needs(True, True, keep_faces=True)
    view = numbered_mesh(scene, camera, settings, VECTOR_TOLERANCE, needs)
    model = EdgeModel.seen_by(camera, view.scene if view else scene, settings)
    occluders = Occluders.of(model.scene, camera, solid_opacities(model.scene), cull, threads)
    return replace(Edges.of(model, occluders, cull=cull), view=view, cut=cut)
