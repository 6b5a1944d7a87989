"""The picture of a whole figure: a page of viewports."""

import copy
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from planecut.base.arrays import Ints
from planecut.base.once import once
from planecut.display_list.items import placed
from planecut.display_list.page import check_size
from planecut.errors import InputError
from planecut.importers import page_of
from planecut.options.settings import (
    FILLED_STYLES,
    settings_of,
)
from planecut.options.viewpoint import viewpoint_for
from planecut.picture.view import Picture, framing_of, identities_of, picture_of
from planecut.scene.camera import Camera, as_size
from planecut.scene.scene import Scene

if TYPE_CHECKING:
    from planecut.drawing import Drawing
    from planecut.figure.page import Aim, Page, PageLayout, Viewport
    from planecut.image import Image


class PagePicture(Picture):
    """A page of viewports. Its `scene`, `camera` and `project` are those of the main one.

    Args:
        camera, options: as `render` takes them. They hold for every viewport, in place of its own.
    """

    _KEPT = (*Picture._KEPT, "_page", "_pictures")

    def __init__(self, page: "Page", camera: Camera | str | None, options: Mapping[str, Any]) -> None:
        aim = _aim_for(camera, options)
        if aim is not None and page.aimed is not None:
            page, aim = page.aimed(aim), None
        self._page = page = page.overridden(options)
        self._pictures = [self._picture_of(viewport, aim, options) for viewport in page.viewports]
        first = self._pictures[page.main]
        super().__init__(first.scene, first.camera, {**first.settings, "background": page.background})

    def _picture_of(self, viewport: "Viewport", aim: "Aim | None", options: Mapping[str, Any]) -> Picture:
        if not viewport.is_model:
            options = {name: options[name] for name in ("threads", "font", "crop") if name in options}
        own = viewport.options if options.get("style", "shaded") in FILLED_STYLES else {}
        scene, settings = viewport.scene, settings_of({**own, **options, "background": None})
        if settings["colorbar"] is None or not scene.color_scales:
            settings["colorbar"] = False
        if settings["font_size"] is not None and scene.annotations:
            scene = Scene(
                [*scene.objects, *(item.resized(None) for item in scene.annotations)],
                up=scene.up,
                lights=scene.lights,
            )
        chosen = viewport.camera if aim is None else aim(scene, viewport.camera)
        picture = picture_of(scene, chosen, settings, None)
        picture._behind = self._page.color_behind(viewport)
        return picture

    @once
    def viewports(self) -> list[Picture]:
        """The scene of each, as a picture of its own."""
        pictures = [copy.copy(picture) for picture in self._pictures]
        for picture in pictures:
            picture._paper = self._paper
        return pictures

    @once
    def _layers(self) -> "PageLayout":
        from planecut.figure.layout import theme_of
        from planecut.figure.page import PageLayout

        return PageLayout(
            self._page,
            self.viewports,
            lambda color: theme_of({**self.settings, "background": color}, self._frame, self._paper),
            self.settings["font_size"] is not None,
            self.settings["crop"],
        )

    @property
    def _frame(self) -> tuple[int, int]:
        return self._page.size

    @property
    def size(self) -> tuple[int, int]:
        return self._layers.size

    @property
    def framing(self) -> tuple[Camera, Ints]:
        camera, offset = self.viewports[self._page.main].framing
        return camera, offset + self._layers.corners[self._page.main]

    def without_own_colorbar(self) -> Picture:
        return self

    @once
    def drawing(self) -> "Drawing":
        from planecut.drawing import Drawing

        layers = self._layers.layers
        drawing = Drawing(self.size, layers[0], background=self._page.background)
        for picture, corner, over in zip(self.viewports, self._layers.corners, layers[1:], strict=True):
            items = picture.drawing.items
            drawing.items += [
                *([placed(item, 1, corner) for item in items] if corner.any() else items),
                *over,
            ]
            drawing.made_from(picture.scene.sources)
        self._as_drawn = identities_of(drawing)
        return drawing

    @once
    def image(self) -> "Image":
        from planecut.figure.pixels import on_page

        check_size(self.size)
        images = [picture.image for picture in self.viewports]
        layers = self._layers
        image = on_page(images, layers.corners, self.size, lambda: layers.layers, self.settings)
        image.scene, image.camera = self.scene, self.camera
        return image


def _aim_for(camera: Camera | str | None, options: Mapping[str, Any]) -> "Aim | None":
    """None if each viewport keeps its own camera."""
    view = viewpoint_for(camera, {**options, "size": None})
    if view is not None and view.view is None and view.ortho is None and view.camera_name is None:
        return None

    def aim(scene: Scene, own: Camera) -> Camera:
        seen = copy.copy(scene)
        seen.camera = own
        chosen = copy.copy(
            cast(Camera, camera) if view is None else view.camera(seen, **framing_of(settings_of(options)))
        )
        chosen.size = own.size
        return chosen

    return aim


def picture_of_figure(
    figure: object, camera: Camera | str | None, options: Mapping[str, Any], scale: str | float | None
) -> Picture:
    if scale is not None:
        raise InputError("a whole figure has no scale: render the picture's scene instead")
    viewpoint_for(camera, options)
    size = camera.size if isinstance(camera, Camera) else options.get("size")
    return PagePicture(page_of(figure, None if size is None else as_size(size)), camera, options)
