"""From a model and options to an open window."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from planecut.base.arguments import as_flag, check_type
from planecut.base.atomic import PathLike
from planecut.errors import InputError, import_extra
from planecut.levels.level import Level
from planecut.options.declaration import takes_options
from planecut.options.lines import Outline
from planecut.options.pixels import Shading
from planecut.options.settings import Background, Method, Shadows, Style, VisibilityOptions, settings_of
from planecut.options.viewpoint import Size, Viewpoint
from planecut.readers import load
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.viewer.controls import Controls
from planecut.viewer.render_state import RenderState
from planecut.viewer.snapshot import Source
from planecut.writers import VECTOR_FORMATS, format_of

DEFAULT_SIZE = (1280, 720)
_LONGEST_SIDE = 16_384  # What window systems allow.
_FROM_ABOVE = (0.4, -0.8, 1.3)


class ViewerOptions(VisibilityOptions, total=False):
    style: Style
    method: Method
    outline: Outline
    shading: Shading
    shadows: Shadows
    background: Background


@takes_options
def view(
    model: SceneLike | PathLike,
    camera: Camera | Viewpoint | None = None,
    *,
    walk: bool | None = None,
    output: PathLike | None = None,
    root: PathLike | None = None,
    **options: Unpack[ViewerOptions],
) -> Camera:
    """Show a scene, or what `planecut.load` reads, in a window. Returns the last camera when it is closed.

    While the view moves, the z-buffer draws drafts. If the chosen method cannot draw the other choices, one
    that can stands in. Enter always saves by the exact method, and prints the command or call that repeats
    it. The picture is transparent unless a background was given.

    Args:
        model: a scene, or a file's name.
        camera: the first view, and the window's size.
        walk: whether to begin on foot, at the camera if there is one. By default only a Doom level does.
        output: the name under which the Enter key saves. A number is added if it is taken.
        root: as for `planecut.load`.
    """
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import_extra("pygame", extra="view", purpose="the viewer")
    from planecut.viewer.screen import Screen, check_display

    check_display()
    controls = controls_for(model, camera, walk=walk, output=output, root=root, **options)
    name = os.fspath(model) if isinstance(model, str | os.PathLike) else "scene"
    with Screen(controls, f"{name.encode(errors='replace').decode()} - planecut") as screen:
        screen.run()
    return controls.camera


@takes_options
def controls_for(
    model: SceneLike | PathLike,
    camera: Camera | Viewpoint | None = None,
    *,
    walk: bool | None = None,
    output: PathLike | None = None,
    root: PathLike | None = None,
    **options: Unpack[ViewerOptions],
) -> Controls:
    """The state that `view` starts from."""
    settings_of(options)
    check_type("camera", camera, Camera | Viewpoint | None, "a planecut.Camera")
    walk = None if walk is None else as_flag(walk, "walk")
    if output is not None:
        format_of(output, VECTOR_FORMATS)
    source = os.fspath(model) if isinstance(model, str | os.PathLike) else None
    scene = as_scene(model) if source is None else load(source, root)
    is_interior = isinstance(scene, Level) and scene.is_interior
    first, is_placed = _first_camera(scene, camera)
    if max(first.size) > _LONGEST_SIDE:
        raise InputError(f"a window's sides must be at most {_LONGEST_SIDE:,} pixels, not {first.size}")
    is_aimed = is_placed or (isinstance(camera, Viewpoint) and camera.view is not None)
    walks = is_interior and not is_aimed and not first.is_orthographic if walk is None else walk
    # Its own camera stands in a room, where there is nothing to circle.
    is_overview = is_interior and (walks or not is_aimed)
    orbit = first
    if is_overview:
        orbit = Camera.fit(scene, _FROM_ABOVE, size=first.size, ortho=first.is_orthographic)
    chosen: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    chosen.setdefault("cull", is_interior)
    state = RenderState(**chosen)
    operands = None if source is None else Source(source, None if root is None else os.fspath(root))
    controls = Controls(scene, orbit, state, source=operands, output=None if output is None else Path(output))
    if walks:
        controls.start_walking(first if is_placed else None)
        if controls.walk and (isinstance(camera, Camera) or (camera and camera.fov)):
            controls.walk.fov = first.fov
    return controls


def _first_camera(scene: Scene, viewpoint: Camera | Viewpoint | None) -> tuple[Camera, bool]:
    """The camera, and whether the user chose where it stands."""
    if isinstance(viewpoint, Camera):
        return viewpoint, True
    viewpoint = viewpoint or Viewpoint()
    is_placed = bool(viewpoint.eye or viewpoint.camera_name)
    return replace(viewpoint, size=viewpoint.size or Size(DEFAULT_SIZE)).camera(scene), is_placed
