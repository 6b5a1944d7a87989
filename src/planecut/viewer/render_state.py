"""How the viewer draws: the choices that keys change, and the frames that they give."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from planecut.base.arrays import Bytes, Indices
from planecut.base.colors import Color
from planecut.errors import InputError
from planecut.levels.level import Level
from planecut.options.methods import pixel_method
from planecut.options.settings import FILLED_STYLES, LIT_STYLES, settings_of
from planecut.picture import render
from planecut.scene.camera import Camera
from planecut.scene.mesh import Mesh
from planecut.scene.scene import Scene
from planecut.viewer.culling import draw_faces
from planecut.viewer.sky import paint_sky

_PAPER = "white"
_SCANNING = ("zbuffer", "painter", "warnock")
_MOST_DRAFT_PIXELS = 1920 * 1200  # A larger window is drafted coarser, and magnified.


@dataclass
class RenderState:
    """Options of `planecut.render`. The method is a wish, which gives way if it cannot draw the rest."""

    style: str = "shaded"
    method: str = "zbuffer"
    outline: bool = False
    shading: str | None = None
    shadows: bool = False
    cull: bool = False
    background: Color | None = None
    threads: int | None = None

    @property
    def options(self) -> dict[str, Any]:
        """Those that change the vector picture, where they are not the default."""
        chosen = {"style": self.style, "outline": self.outline, "shadows": self._casts, "cull": self.cull}
        chosen["shading"] = self.shading if self.style in LIT_STYLES else None
        changed = {name: value for name, value in chosen.items() if value != getattr(RenderState, name)}
        return changed if self.background is None else changed | {"background": self.background}

    @property
    def _casts(self) -> bool:
        """The wish for shadows waits while the style has no light."""
        return self.shadows and self.style in LIT_STYLES

    @property
    def method_in_use(self) -> str:
        if self.style in FILLED_STYLES:
            with suppress(InputError):
                return pixel_method(settings_of(self.options | {"method": self.method}))
        return pixel_method(settings_of(self.options))

    def finished(self, scene: Scene, camera: Camera) -> Bytes:
        """An antialiased frame, with every choice honoured."""
        return self._frame(
            scene, camera, self.options | {"method": self.method_in_use, "shadows": self._casts}
        )

    def draft(self, scene: Scene, camera: Camera, faces: Indices | None = None) -> Bytes:
        """A quick frame, for while the view moves: faces alone, through the z-buffer, with one sample.

        Args:
            faces: those that may be seen, if that is known.
        """
        shrink = math.ceil(math.sqrt(math.prod(camera.size) / _MOST_DRAFT_PIXELS))
        if shrink > 1:
            size = max(camera.size[0] // shrink, 1), max(camera.size[1] // shrink, 1)
            camera = Camera(camera.eye, camera.target, camera.up, camera.fov, size, camera.height)
        style = "unlit" if self.style == "unlit" else "shaded"
        return self._frame(
            _unrefinable(scene),
            camera,
            {"style": style, "cull": self.cull, "shading": self.shading, "method": "zbuffer", "samples": 1},
            faces,
        )

    def _frame(
        self, scene: Scene, camera: Camera, options: dict[str, Any], faces: Indices | None = None
    ) -> Bytes:
        def draw() -> Bytes:
            if faces is None:
                return render(scene, camera, threads=self.threads, colorbar=False, **options).rgba
            return draw_faces(scene, camera, faces, options | {"threads": self.threads})

        options = options | {"background": _PAPER if self.background is None else self.background}
        if not (isinstance(scene, Level) and scene.is_interior and options["method"] in _SCANNING):
            return draw()
        # Such a level's light is in its colours, and its texels are meant to be square.
        options |= {"style": "unlit", "texture_filter": "nearest"}
        rgba = draw()
        paint_sky(rgba, scene, camera)
        return rgba


@lru_cache(1)
def _unrefinable(scene: Scene) -> Scene:
    """Without its B-reps, which take too long to refine for each frame."""
    if not any(mesh.brep for mesh in scene.meshes):
        return scene
    return scene.with_objects(
        item.as_a(Mesh) if isinstance(item, Mesh) and item.brep else item for item in scene.objects
    )
