"""The picture of one scene through one camera."""

import copy
import operator
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from planecut.base.arrays import Bytes, Floats, Indices, Ints
from planecut.base.atomic import PathLike
from planecut.base.colors import Color
from planecut.base.lengths import PaperScale
from planecut.base.once import once
from planecut.base.paper import parse_scale
from planecut.base.units import POINTS_PER
from planecut.display_list.items import placed
from planecut.display_list.page import Length, PageSize, check_size
from planecut.errors import InputError, check_choice
from planecut.options.furniture import FURNITURE
from planecut.options.methods import VECTOR_METHODS, pixel_method, pixels_only, vector_method
from planecut.options.paper_lengths import MILLIMETRES, scene_on, settings_on
from planecut.options.scales import camera_at_scale, flat, millimetres_per_pixel, model_space_of
from planecut.options.settings import (
    Settings,
)
from planecut.options.viewpoint import Viewpoint
from planecut.picture.methods import drawing_of, image_of
from planecut.scene.camera import Camera, planes_of
from planecut.scene.plane import check_reach
from planecut.scene.scene import Scene
from planecut.writers import BUFFERS, PIXEL_FORMATS, VECTOR_FORMATS, check_transparency, format_of

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.figure.layout import Figure, Layout
    from planecut.image import Image

FORMATS = (*VECTOR_FORMATS, *PIXEL_FORMATS)

_MOST_FITS = 20
_MOST_FACES_SHOWN = 50_000  # As SVG in a notebook.


class Picture:
    """A view of a scene, as `render` returns it. It is drawn, as vectors or pixels, when first needed.

    Attributes:
        scene: what it shows.
        camera: what it is seen through. Use `project` to find where a point is on the page.
    """

    scale: float | None = None
    """The length on paper over the true length, if one was asked for."""
    viewpoint: Viewpoint | None = None
    """What its camera was made from, unless it was given one."""

    _KEPT: tuple[str, ...] = (
        "scene",
        "camera",
        "settings",
        "scale",
        "viewpoint",
        "_paper",
        "_is_steady",
        "_behind",
    )

    def __init__(self, scene: Scene, camera: Camera, settings: Settings) -> None:
        self.scene, self.camera, self.settings = scene, camera, settings
        self._paper = PaperScale()
        self._is_steady = False
        self._behind: Color | None = settings["background"]

    def on_paper(self, width: Length | None = None, height: Length | None = None) -> "Picture":
        """This picture as `save` draws it at a size on paper, to read or change.

        Lengths such as "8pt" hold there. No default line is under 0.5 pt, no default font under 8 pt, and no
        index in math under 7 pt.

        Args:
            width, height: as for `save`.
        """
        picture = self
        for _ in range(_MOST_FITS if width is not None or height is not None else 0):
            # A cropped page depends on the size of its text, which depends on the page.
            size = picture.size if self.settings["crop"] else self._frame
            page = PageSize.fitting(size, "px", width, height)
            pixel = POINTS_PER["px"] * max(size[0] / page.in_points[0], size[1] / page.in_points[1])
            paper = PaperScale(pixel, page.unit != "px")
            if paper.is_printed == picture._paper.is_printed and 1 - 1e-3 < pixel / picture._paper.pixel <= 1:
                return picture
            picture = copy.copy(self)
            picture._paper = paper
            if not self.settings["crop"]:
                return picture
        if picture is not self and picture.size[0] > 1.01 * size[0]:
            raise InputError(
                "the text alone is larger than that page: give a larger one, or a smaller font_size"
            )
        return picture

    @property
    def _frame(self) -> tuple[int, int]:
        return self.camera.size

    def without_own_colorbar(self) -> "Picture":
        """For a host that draws its own. One that was asked for stays."""
        if self.settings["colorbar"] is not None:
            return self
        return Picture(self.scene, self.camera, {**self.settings, "colorbar": False})

    def steadied(self) -> "Picture":
        """As a frame of a film: its furniture stands still, wherever in the frame the model is."""
        picture = copy.copy(self)
        picture._is_steady = True
        return picture

    @once
    def _figure(self) -> "Figure | None":
        has_bar = self.settings["colorbar"] is not False and self.scene.color_scales
        if not has_bar and not self.scene.annotations and not any(map(self.settings.get, FURNITURE)):
            return None
        from planecut.figure.layout import Figure

        settings: Settings = {**self.settings, "background": self._behind}
        return Figure(self.scene, self.camera, settings, self._is_steady, self.scale is not None)

    @once
    def _layout(self) -> "Layout | None":
        return self._figure.layout(self._paper) if self._figure else None

    @property
    def size(self) -> tuple[int, int]:
        """Of the page in pixels: the camera's, unless it is cropped."""
        return self._layout.size if self._layout else self.camera.size

    @property
    def framing(self) -> tuple[Camera, Ints]:
        """The camera that draws the model, and where its top left corner is on the page."""
        return (self._layout.camera, self._layout.offset) if self._layout else (self.camera, np.zeros(2, int))

    def project(self, points: ArrayLike) -> Floats:
        """Where points in space are on the page, on which furniture may have moved and shrunk the model.

        Args:
            points: one point, or (n, 3).

        Returns:
            For each, x and y in pixels and its depth, as from `Camera.project`.
        """
        camera, offset = self.framing
        return np.asarray(camera.project(points) + np.append(offset, 0))

    @once
    def _view(self) -> tuple[Scene, Camera, Settings]:
        """What a method draws the model from."""
        scene, camera = self.scene, self.framing[0]
        if scene.lines or scene.color_scales:
            from planecut.scene.field_lines import with_field_lines

            scene = with_field_lines(scene, camera, planes_of(self.settings["section"], scene, camera))
        return scene_on(self._paper, scene), camera, settings_on(self._paper, self.settings)

    @once
    def drawing(self) -> "Drawing":
        """The picture as vectors. Once you change it, `save` scales it instead of drawing it again."""
        drawing = drawing_of(*self._view, vector_method(self.settings))
        if self.settings["floor"]:
            from planecut.vector.floor import floor_shadow

            drawing.items[:0] = floor_shadow(*self._view)
        if self._figure and (layout := self._layout):
            if layout.offset.any():
                drawing.items = [placed(item, 1, layout.offset) for item in drawing.items]
            drawing.items += self._figure.overlay(layout)
            drawing.size = layout.size
        self._as_drawn = identities_of(drawing)
        return drawing.made_from(self.scene.sources)

    @once
    def image(self) -> "Image":
        """The picture as pixels."""
        check_size(self.camera.size)
        image = image_of(*self._view, pixel_method(self.settings, self.scene))
        figure, layout = self._figure, self._layout
        if figure is None or layout is None:
            return image
        from planecut.figure.pixels import on_page

        check_size(self.size)
        return on_page(
            [image], [layout.offset], layout.size, lambda: [[], figure.overlay(layout)], self.settings, True
        )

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
        transparency: bool | None = None,
    ) -> None:
        """Write the picture to a file, whole or not at all.

        Args:
            path: its suffix names the format, such as .svg, .pdf, .eps, .dxf or .png. With .pdf_tex, it is
                LaTeX that sets the text over NAME-tex.pdf. A label that plain pdfLaTeX cannot set, and math
                that does more than draw, stay in that PDF.
            buffer: "depth", "normals" or "faces" writes that buffer in place of the picture.
            width, height: the size on paper, such as "90mm" or "3.5in". One follows from the other.
            transparency: by default only a translucent picture's PDF uses masks and blend modes. False turns
                what is translucent into opaque cells, as on the background or on white paper; EPS always
                does. True lets an opaque picture's PDF use them too: with light over a field, highlights or
                coloured lamps it is then smaller and quicker to show, and its edges a little softer.
        """
        check_choice("buffer", buffer, BUFFERS)
        suffix = format_of(path, FORMATS) if buffer == "rgba" else None
        if self.scale is not None and (width is not None or height is not None):
            raise InputError("give either a scale or a size on paper, not both")
        picture = self if suffix in VECTOR_FORMATS and self.is_edited else self.on_paper(width, height)
        if self.scale is not None:
            across = self.drawing.size[0] if suffix in VECTOR_FORMATS else self.size[0]
            width = f"{across * millimetres_per_pixel(self.scene, self.camera, self.scale):.9f}mm"
        if suffix in VECTOR_FORMATS:
            drawing = picture._for_cad() if suffix == "dxf" else picture.drawing
            drawing.save(
                path, width=width, height=height, transparency=transparency, threads=self.settings["threads"]
            )
        else:
            check_transparency(transparency, format_of(path, PIXEL_FORMATS))
            picture.image.save(path, buffer=buffer, width=width, height=height)

    @property
    def is_edited(self) -> bool:
        """Whether a program has changed `drawing`, which drawing again for the paper would undo."""
        if "drawing" not in vars(self):
            return False
        now = identities_of(self.drawing)
        return len(now) != len(self._as_drawn) or any(map(operator.is_not, now, self._as_drawn))

    def _for_cad(self) -> "Drawing":
        """A named view is orthographic there, and in the model's coordinates unless it has a size."""
        scene, viewpoint, picture = self.scene, self.viewpoint, self
        if viewpoint is None or not viewpoint.names_view(scene):
            return self.drawing
        has_furniture = any(map(self.settings.get, ("colorbar", *FURNITURE)))
        is_in_model_space = viewpoint.size is None and not has_furniture
        if not self.camera.is_orthographic or (is_in_model_space and self._figure):
            picture = copy.copy(self)
            if not self.camera.is_orthographic:
                picture.camera = flat(viewpoint).camera(scene, **framing_of(self.settings))
            if is_in_model_space:  # A colour bar would move the model.
                picture.settings = {**self.settings, "colorbar": False}
        drawing = copy.copy(picture.drawing)
        if is_in_model_space:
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
        return {name: getattr(self, name) for name in self._KEPT}

    def __repr__(self) -> str:
        return f"<Picture: {self._frame[0]} x {self._frame[1]}, {self.settings['style']}>"


def identities_of(drawing: "Drawing") -> list[object]:
    return [drawing.size, drawing.background, *drawing.items]


def picture_of(
    scene: Scene, view: Camera | Viewpoint, settings: Settings, scale: str | float | None
) -> Picture:
    pixel_method(settings)  # What no method can draw as pixels, none can draw as vectors.
    if settings["colorbar"] and not scene.color_scales:
        raise InputError("a colour bar needs a scalar field: give an object scalars, or use colored_by")
    ratio = None if scale is None else parse_scale(scale)
    if isinstance(view, Camera):
        camera = view
    elif ratio is None:
        camera = view.camera(scene, **framing_of(settings))
    else:
        camera = camera_at_scale(scene, view, ratio, **framing_of(settings))
    pixel = None if ratio is None else millimetres_per_pixel(scene, camera, ratio)
    check_reach(scene, planes_of(settings["section"], scene, camera))
    picture = Picture(scene, camera, settings)
    picture.scale, picture.viewpoint = ratio, None if isinstance(view, Camera) else view
    if pixel is not None:
        picture._paper = PaperScale(MILLIMETRES.pixel / pixel, is_printed=True)
    return picture


def framing_of(settings: Settings) -> dict[str, Any]:
    return {"section": settings["section"], "floor": bool(settings["floor"])}
