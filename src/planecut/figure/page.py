"""A page of viewports and fixtures, each at a given place.

    page.under, then for each viewport: under, its scene, over; then page.over

Unlike the furniture of `layout`, fixtures never move a model: whoever makes the page has left room for them.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np

from planecut.base.arrays import Floats, Ints
from planecut.base.colors import Color
from planecut.display_list.items import Item
from planecut.figure.blocks import Block, Theme, box_of
from planecut.figure.colorbars import ColorBar
from planecut.figure.fixtures import Backdrop, DrawingContext, Fixture
from planecut.figure.legends import Legend
from planecut.scene.camera import Camera
from planecut.scene.scene import Scene

Aim = Callable[[Scene, Camera], Camera]
"""From a viewport's scene and its own camera, the camera that the user asks for."""


class Viewport(NamedTuple):
    scene: Scene
    camera: Camera
    corner: tuple[int, int] = (0, 0)
    """Its top left one, on the page."""
    options: Mapping[str, Any] = {}
    """Of `render`. The user's own take their place."""
    under: Sequence[Fixture] = ()
    over: Sequence[Fixture] = ()
    window: tuple[int, int, int, int] | None = None
    """Left, top, width and height of the part of the camera's frame that it shows, if not all."""
    is_model: bool = True
    """False for an ornament, such as a triad or a logo, which options for the model leave alone."""

    @property
    def size(self) -> tuple[int, int]:
        return self.camera.size if self.window is None else self.window[2:]

    @property
    def offset(self) -> Ints:
        """Where the camera's top left corner is in it."""
        return -np.array((0, 0) if self.window is None else self.window[:2], np.int64)


class Page(NamedTuple):
    size: tuple[int, int]
    viewports: Sequence[Viewport]
    """At least one."""
    background: Color | None = None
    under: Sequence[Fixture] = ()
    over: Sequence[Fixture] = ()
    main: int = 0
    """The viewport whose scene and camera stand for the page's."""
    aimed: "Callable[[Aim], Page] | None" = None
    """Makes the page anew for other cameras, if its scenes depend on theirs."""

    def overridden(self, options: Mapping[str, Any]) -> "Page":
        """Without the fixtures that these options of `render` turn off, or take the place of."""
        has_background = "background" in options
        dropped = (
            *([Backdrop] if has_background else []),
            *([ColorBar] if options.get("colorbar") is not None else []),
            *([Legend] if options.get("legend") is not None else []),
        )

        def kept(holder: Page | Viewport) -> dict[str, Any]:
            return {
                side: [each for each in getattr(holder, side) if not isinstance(each, dropped)]
                for side in ("under", "over")
            }

        return self._replace(
            viewports=[viewport._replace(**kept(viewport)) for viewport in self.viewports],
            background=options["background"] if has_background else self.background,
            aimed=None,
            **kept(self),
        )

    def color_behind(self, viewport: Viewport) -> Color | None:
        backdrops = [each for each in (*self.under, *viewport.under) if isinstance(each, Backdrop)]
        return backdrops[-1].color if backdrops else self.background


class Model(Protocol):
    """A viewport's scene, laid out with any furniture of its own."""

    @property
    def size(self) -> tuple[int, int]: ...

    @property
    def framing(self) -> tuple[Camera, Ints]:
        """The camera that draws it, and where that one's top left corner is."""


class PageLayout:
    """The layers of a page, from the lowest.

    Args:
        models: one for each viewport.
        theme_on: the theme for a colour of background.
        is_cropped: whether the models are, so that the page is trimmed to them and the fixtures.
    """

    def __init__(
        self,
        page: Page,
        models: Sequence[Model],
        theme_on: Callable[[Color | None], Theme],
        is_sized: bool,
        is_cropped: bool,
    ) -> None:
        self.corners = [viewport.offset + viewport.corner for viewport in page.viewports]
        """Of each model on the page."""
        if is_cropped:
            self.corners = [
                corner - model.framing[1] for corner, model in zip(self.corners, models, strict=True)
            ]
        themes = [theme_on(page.color_behind(viewport)) for viewport in page.viewports]
        camera, offset = models[page.main].framing
        whole = DrawingContext(
            page.size, camera, self.corners[page.main] + offset, theme_on(page.background), is_sized
        )
        runs: list[list[tuple[Fixture, Block]]] = [list(_drawn(page.under, whole, (0, 0)))]
        for viewport, model, corner, theme in zip(page.viewports, models, self.corners, themes, strict=True):
            camera, offset = model.framing
            context = DrawingContext(
                viewport.size, camera, corner + offset - viewport.corner, theme, is_sized
            )
            runs[-1] += _drawn(viewport.under, context, viewport.corner)
            runs.append(list(_drawn(viewport.over, context, viewport.corner)))
        runs[-1] += _drawn(page.over, whole, (0, 0))
        box: Floats = np.array([(0, 0), page.size], np.float64)
        if is_cropped:
            boxes = [np.array([at, at + model.size]) for at, model in zip(self.corners, models, strict=True)]
            grown = [each for each, model in zip(boxes, models, strict=True) if _outgrows_its_camera(model)]
            boxes += [block.box for run in runs for each, block in run if not isinstance(each, Backdrop)]
            box = Block.of(Block([], each) for each in boxes).box.clip(*box)
            box = box_of([box, *grown])
        # Text of the user's size may have outgrown its room. A cropped page grows, unless a backdrop ends.
        can_grow = is_cropped and not any(isinstance(each, Backdrop) for run in runs for each, _ in run)
        for run in runs if is_sized else ():
            for index, (each, block) in enumerate(run):
                if isinstance(each, ColorBar | Legend) and can_grow:
                    box = Block.of([Block([], box), block]).box
                elif isinstance(each, ColorBar | Legend):
                    run[index] = each, block.within(box_of([(0, 0), page.size]))
        low, high = np.floor(box[0]).astype(np.int64), np.ceil(box[1]).astype(np.int64)
        width, height = np.maximum(high - low, 1).tolist()
        self.size = width, height
        self.corners = [corner - low for corner in self.corners]
        self.layers: list[list[Item]] = [Block.of(b for _, b in run).moved(-low).items for run in runs]
        """What lies under the first model, between each two, and over the last."""


def _drawn(
    fixtures: Sequence[Fixture], context: DrawingContext, corner: tuple[int, int]
) -> Iterator[tuple[Fixture, Block]]:
    return ((fixture, fixture.drawn(context).moved(corner)) for fixture in fixtures)


def _outgrows_its_camera(model: Model) -> bool:
    """As a cropped one does whose own furniture needs room."""
    camera, offset = model.framing
    return bool((offset > 0).any() or (model.size - offset > camera.size).any())
