"""The front door: a scene and a camera in, a picture out."""

from typing import Unpack, cast

from planecut.importers import importer_of
from planecut.options.declaration import takes_options
from planecut.options.furniture import FurnitureOptions
from planecut.options.lines import with_section_of
from planecut.options.pixels import PixelOptions
from planecut.options.settings import (
    Method,
    SoftShadowOptions,
    Style,
    VectorOptions,
    settings_of,
)
from planecut.options.viewpoint import CameraOptions, viewpoint_for
from planecut.picture.page import PagePicture, picture_of_figure
from planecut.picture.view import FORMATS, Picture, picture_of
from planecut.scene.camera import Camera
from planecut.scene.scene import SceneLike, as_scene

__all__ = ["FORMATS", "PagePicture", "Picture", "picture_of", "picture_of_figure", "render"]


class RenderOptions(
    CameraOptions, VectorOptions, SoftShadowOptions, PixelOptions, FurnitureOptions, total=False
):
    pass


@takes_options
def render(
    scene: SceneLike,
    camera: Camera | str | None = None,
    style: Style = "shaded",
    method: Method = None,
    *,
    scale: str | float | None = None,
    **options: Unpack[RenderOptions],
) -> Picture:
    """A picture of the scene, to save as vectors or as pixels.

    Args:
        scene: a `Scene`, an object, or a list of them. Or a whole figure, with its camera, size and settings:
            a PyVista plotter, a VTK renderer or render window, or a Plotly figure. Options take the place of
            the figure's own, and the picture's `viewports` has a picture for each of its subplots.
        camera: a `Camera`, or the name of one of `scene.cameras`. By default the scene's own, or else one
            that frames it in the iso view. `view`, `size` and `ortho` stand in place of a `Camera`. What they
            leave unsaid comes from the scene's own camera, or the named one.
        scale: such as "1:2", for an orthographic picture that is so large on paper.
    """
    if importer_of(scene):
        return picture_of_figure(scene, camera, {**options, "style": style, "method": method}, scale)
    scene = as_scene(scene)
    settings = settings_of(with_section_of(scene, {**options, "style": style, "method": method}))
    viewpoint = viewpoint_for(camera, options)
    return picture_of(scene, viewpoint or cast(Camera, camera), settings, scale)
