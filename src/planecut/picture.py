"""The front door: a scene and a camera in, a picture out."""

import copy
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast

from planecut.base.arrays import Bytes, Floats, Indices
from planecut.base.atomic import PathLike
from planecut.base.once import once
from planecut.base.paper import parse_scale
from planecut.display_list.lettering import in_font
from planecut.display_list.page import Length, check_size
from planecut.errors import InputError, check_choice
from planecut.options.declaration import takes_options
from planecut.options.methods import VECTOR_METHODS, pixel_method, pixels_only, vector_method
from planecut.options.pixels import PixelOptions
from planecut.options.scales import camera_at_scale, flat, millimetres_per_pixel, model_space_of
from planecut.options.settings import Method, Settings, SoftShadowOptions, Style, VectorOptions, settings_of
from planecut.options.viewpoint import CameraOptions, Viewpoint, viewpoint_for
from planecut.scene.camera import Camera, plane_of
from planecut.scene.plane import check_reach
from planecut.scene.scene import Scene, SceneLike, as_scene
from planecut.visibility.view_meshes import meshed_for_pixels
from planecut.writers import BUFFERS, PIXEL_FORMATS, VECTOR_FORMATS, format_of

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.image import Image

FORMATS = (*VECTOR_FORMATS, *PIXEL_FORMATS)

_MOST_FACES_SHOWN = 50_000  # As SVG in a notebook.

# Each module has `draw(scene, camera, settings)`.
_PIXEL_MODULES = {name: f"planecut.raster.{name}" for name in ("exact", "painter", "warnock", "zbuffer")}
_PIXEL_MODULES["ray"] = "planecut.raytrace"
_VECTOR_MODULES = {
    "warnock": "planecut.raster.warnock_vectors",
    "exact": "planecut.vector.exact",
    "painter": "planecut.raster.painter_vectors",
}


class Picture:
    """A view of a scene. It is drawn, as vectors or as pixels, when first asked for either."""

    scale: float | None = None
    """The length on paper over the true length, if one was asked for."""
    viewpoint: Viewpoint | None = None
    """What its camera was made from, unless it was given one."""

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self.scene, self.camera, self.settings = scene, camera, settings

    @once
    def _drawn_scene(self) -> Scene:
        if not self.scene.lines and not self.scene.color_scales:
            return self.scene
        from planecut.scene.field_lines import with_field_lines

        section = self.settings["section"]
        plane = None if section is None else plane_of(section, self.scene, self.camera)
        return with_field_lines(self.scene, self.camera, plane)

    @once
    def drawing(self) -> "Drawing":
        """The picture as vectors."""
        module = import_module(_VECTOR_MODULES[vector_method(self.settings)])
        drawing: Drawing = module.draw(self._drawn_scene, self.camera, self.settings)
        if self.settings["floor"]:
            from planecut.vector.floor import floor_shadow

            drawing.items[:0] = floor_shadow(self._drawn_scene, self.camera, self.settings)
        drawing.items = in_font(drawing.items, self.settings["font"])
        return drawing.made_from(self.scene.sources)

    @once
    def image(self) -> "Image":
        """The picture as pixels."""
        check_size(self.camera.size)
        if self.settings["floor"]:
            from planecut.raster.floor import on_floor

            bare: Settings = {**self.settings, "floor": False, "background": None}
            return on_floor(Picture(self.scene, self.camera, bare).image, self.settings)
        scene, method = self._drawn_scene, pixel_method(self.settings, self.scene)
        # The ray method solves exact shapes, and the exact one meshes them as it does for vectors.
        view = None if method in ("ray", "exact") else meshed_for_pixels(scene, self.camera, self.settings)
        draw = import_module(_PIXEL_MODULES[method]).draw
        image: Image = draw(view.scene if view else scene, self.camera, self.settings)
        return image.of_original(scene, view.original_faces) if view else image

    @property
    def rgba(self) -> Bytes:
        """(height, width, 4), with straight alpha."""
        return self.image.rgba

    @property
    def faces(self) -> Indices:
        """(height, width): the nearest face at each pixel's centre, or -1."""
        return self.image.faces

    @property
    def depth(self) -> Floats:
        """(height, width): that face's distance along the view axis, or inf."""
        return self.image.depth

    @property
    def normals(self) -> Floats:
        """(height, width, 3): its unit normal in world space, turned toward the eye, or zero."""
        return self.image.normals

    @property
    def stats(self) -> dict[str, Any]:
        """The method that drew the pixels, its seconds, and its own counts, such as "overdraw"."""
        return self.image.stats

    def save(
        self,
        path: PathLike,
        *,
        buffer: Literal["rgba", "depth", "normals", "faces"] = "rgba",
        width: Length | None = None,
        height: Length | None = None,
    ) -> None:
        """Write the format that the suffix names, whole or not at all.

        Args:
            buffer: "depth", "normals" or "faces" writes that buffer in place of the picture.
            width, height: the size on paper, such as "90mm" or "3.5in". One follows from the other.
        """
        check_choice("buffer", buffer, BUFFERS)
        suffix = format_of(path, FORMATS) if buffer == "rgba" else None
        if self.scale is not None:
            if width is not None or height is not None:
                raise InputError("give either a scale or a size on paper, not both")
            across = self.drawing.size[0] if suffix in VECTOR_FORMATS else self.camera.size[0]
            width = f"{across * millimetres_per_pixel(self.scene, self.camera, self.scale):.9f}mm"
        if suffix in VECTOR_FORMATS:
            drawing = self._for_cad() if suffix == "dxf" else self.drawing
            drawing.save(path, width=width, height=height, threads=self.settings["threads"])
        else:
            self.image.save(path, buffer=buffer, width=width, height=height)

    def _for_cad(self) -> "Drawing":
        """A named view is orthographic there, and in the model's coordinates unless it has a size."""
        scene, viewpoint, picture = self.scene, self.viewpoint, self
        if viewpoint is None or not viewpoint.names_view(scene):
            return self.drawing
        if not self.camera.is_orthographic:
            picture = Picture(scene, flat(viewpoint).camera(scene, **_framing(self.settings)), self.settings)
        drawing = copy.copy(picture.drawing)
        if viewpoint.size is None:
            drawing.model_space = model_space_of(scene, picture.camera)
        return drawing

    def _repr_mimebundle_(self, **_: object) -> dict[str, str | bytes]:
        """For notebooks: vectors, unless the options give only pixels or a browser would labour."""
        settings = self.settings
        wants_pixels = settings["method"] not in (None, *VECTOR_METHODS) or pixels_only(settings)
        if wants_pixels or self.scene.face_count > _MOST_FACES_SHOWN:
            return {"image/png": self.image._repr_png_()}
        return {"image/svg+xml": self.drawing.to_svg()}

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.image.__array__(dtype, copy)

    def __getstate__(self) -> dict[str, Any]:
        """What was drawn is left out, and drawn again when it is asked for."""
        return {name: getattr(self, name) for name in ("scene", "camera", "settings", "scale", "viewpoint")}

    def __repr__(self) -> str:
        return f"<Picture: {self.camera.size[0]} x {self.camera.size[1]}, {self.settings['style']}>"


class RenderOptions(CameraOptions, VectorOptions, SoftShadowOptions, PixelOptions, total=False):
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
    """A picture of the scene.

    Args:
        camera: a `Camera`, or the name of one of `scene.cameras`. By default the scene's own, or else one
            that frames it in the iso view. `view`, `size` and `ortho` stand in place of a `Camera`.
        scale: such as "1:2", for an orthographic picture that is so large on paper.
    """
    scene, settings = as_scene(scene), settings_of({**options, "style": style, "method": method})
    viewpoint = viewpoint_for(camera, options)
    return picture_of(scene, viewpoint or cast(Camera, camera), settings, scale)


def picture_of(
    scene: Scene, view: Camera | Viewpoint, settings: Settings, scale: str | float | None
) -> Picture:
    pixel_method(settings)  # What no method can draw as pixels, none can draw as vectors.
    ratio = None if scale is None else parse_scale(scale)
    if isinstance(view, Camera):
        camera = view
    elif ratio is None:
        camera = view.camera(scene, **_framing(settings))
    else:
        camera = camera_at_scale(scene, view, ratio, **_framing(settings))
    if ratio is not None:
        millimetres_per_pixel(scene, camera, ratio)
    if settings["section"] is not None:
        check_reach(scene, plane_of(settings["section"], scene, camera))
    picture = Picture(scene, camera, settings)
    picture.scale, picture.viewpoint = ratio, None if isinstance(view, Camera) else view
    return picture


def _framing(settings: Settings) -> dict[str, Any]:
    return {"section": settings["section"], "floor": bool(settings["floor"])}
