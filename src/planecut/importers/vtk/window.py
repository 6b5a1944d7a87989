"""The renderers of a window, as the viewports of a page."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from planecut.base.arrays import Floats
from planecut.base.colors import Color
from planecut.closed_plotters import Contents
from planecut.figure.blocks import corners_of
from planecut.figure.fixtures import Backdrop, Fixture
from planecut.figure.page import Aim, Page, Viewport
from planecut.importers.trimming import trimmed
from planecut.importers.vtk.actors import Actors
from planecut.importers.vtk.arrays import Vtk, copy_settings, matrix_of
from planecut.importers.vtk.cameras import aim, copy_of_camera, reset
from planecut.importers.vtk.clipped_text import clipped
from planecut.importers.vtk.colors import ColorScales
from planecut.importers.vtk.omissions import Omissions
from planecut.importers.vtk.props import Props
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane
from planecut.scene.scene import Scene

_EFFECTS = {
    "vtkEDLShading": "eye-dome lighting",
    "vtkSSAOPass": "screen-space ambient occlusion (try ambient_occlusion=True)",
    "vtkDepthOfFieldPass": "depth of field",
    "vtkGaussianBlurPass": "blur",
    "vtkSobelGradientMagnitudePass": "edge detection",
    "vtkToneMappingPass": "tone mapping",
    "vtkOutlineGlowPass": "glow",
    "vtkPointFillPass": "point filling",
    "vtkPanoramicProjectionPass": "panoramic projection",
}
_SUPERSAMPLED = 5**-0.5  # That pass draws at a larger size, with the same widths, and shrinks the picture.
_UPWARD, _RIGHTWARD, _TO_SIDES = range(3)  # Gradient modes. The fourth runs out to the corners.
_MARKERS = "vtkAxesActor", "vtkAnnotatedCubeActor", "vtkPropAssembly"


class _RendererContents(NamedTuple):
    renderer: Vtk
    props: list[Vtk]
    lights: list[Vtk]
    passes: list[str]
    viewport: tuple[float, float, float, float]

    @property
    def bounds(self) -> Floats:
        """As `vtkRenderer::ComputeVisiblePropBounds`."""
        found = (prop.GetBounds() for prop in self.props if prop.GetUseBounds())
        boxes = [np.reshape(box, (3, 2)).T for box in found if isinstance(box, tuple) and box[0] <= box[1]]
        boxes = [box for box in boxes if np.isfinite(box).all()] or [np.array([[1.0] * 3, [-1.0] * 3])]
        return np.array([np.min(boxes, axis=0)[0], np.max(boxes, axis=0)[1]])


class RenderWindow:
    """What a render window holds, at a size.

    Args:
        plotter: PyVista's, if the window is its.
        is_alone: whether its one renderer is to fill the page.
    """

    def __init__(
        self, contents: Contents, size: tuple[int, int], plotter: Any = None, is_alone: bool = False
    ) -> None:
        layers = sorted(
            map(_RendererContents._make, contents.renderers), key=lambda layer: layer.renderer.GetLayer()
        )
        self._layers = [layer for layer in layers if layer.renderer.GetDraw()]
        self._contents, self._size, self._plotter, self._is_alone = contents, size, plotter, is_alone
        self._subplots = [] if plotter is None else list(plotter.renderers)
        self._scales, self.omissions = ColorScales(), Omissions()
        self.has_model = False
        """Whether a subplot has a surface, or lacks nothing. Known after `page`."""
        if contents.is_stereo:
            self.omissions.note("stereo is a screen-space effect, which is not drawn")

    def page(self, chosen: Aim | None = None) -> Page:
        """`chosen` gives the cameras that stand in for those of the subplots."""
        viewports, cameras, main = list[Viewport](), dict[Vtk, Vtk](), None
        background: Color | None = None
        for layer in self._layers:
            renderer, box = layer.renderer, self._box_of(layer)
            backdrop = self._backdrop_of(renderer, box[2:])
            if min(box[2:]) < 1 or not (layer.props or backdrop or renderer in self._subplots):
                continue
            leader = self._leader_of(layer)
            is_subplot = renderer in self._subplots if self._subplots else leader is None
            vtk_camera = self._camera_of(layer, box[2:], cameras.get(leader))
            lacking = self.omissions.count
            found = list(self._viewports(layer, box, vtk_camera))
            scene = found[0].scene
            is_whole = lacking == self.omissions.count and bool(scene.objects)
            self.has_model |= is_subplot and (is_whole or scene.face_count > 0)
            if chosen is not None and is_subplot:
                aim(vtk_camera, chosen(found[0].scene, found[0].camera), layer.bounds)
                found = list(self._viewports(layer, box, vtk_camera))
            cameras[renderer] = vtk_camera
            if backdrop and not viewports and backdrop.far_color is None:
                background = backdrop.color
            if backdrop and (backdrop.far_color is not None or backdrop.color != background):
                found[0] = found[0]._replace(under=[backdrop])
            main = len(viewports) if main is None and is_subplot else main
            viewports += [each._replace(is_model=is_subplot and each is found[0]) for each in found]
        return Page(
            self._size, viewports, background, main=main or 0, aimed=self.page if chosen is None else None
        )

    def _box_of(self, layer: _RendererContents) -> tuple[int, int, int, int]:
        fractions = (0, 0, 1, 1) if self._is_alone else layer.viewport
        left, bottom, right, top = (np.multiply(fractions, self._size * 2) + 0.5).astype(int).tolist()
        return left, self._size[1] - top, right - left, top - bottom

    def _backdrop_of(self, renderer: Vtk, size: tuple[int, int]) -> Backdrop | None:
        is_clear = getattr(self._plotter, "image_transparent_background", False)
        if is_clear or (
            not self._is_alone and (renderer.GetPreserveColorBuffer() or not renderer.GetErase())
        ):
            return None
        if renderer.GetTexturedBackground():
            self.omissions.note("the texture of the background is not drawn")
        if not renderer.GetGradientBackground():
            return Backdrop(renderer.GetBackground())
        backdrop = Backdrop(renderer.GetBackground(), renderer.GetBackground2())
        mode = int(getattr(renderer, "GetGradientMode", int)())
        if mode in (_UPWARD, _RIGHTWARD):
            return backdrop._replace(run=((0, 0), (1, 0))) if mode == _RIGHTWARD else backdrop
        x, y = np.divide(size, 2 if mode == _TO_SIDES else np.sqrt(2))
        return backdrop._replace(run=((0.5, 0.5), (1, 1)), radii=(x, y))

    def _leader_of(self, layer: _RendererContents) -> Vtk:
        """The renderer whose camera an orientation marker turns with."""
        renderer, props = layer.renderer, layer.props
        if renderer in self._contents.followers:
            return self._contents.followers[renderer]
        is_marker = renderer.GetLayer() > 0 and len(props) == 1 and any(map(props[0].IsA, _MARKERS))
        if not is_marker or renderer in self._subplots:
            return None
        middle = np.reshape(layer.viewport, (2, 2)).mean(axis=0)
        under = (other.renderer for other in self._layers if other.renderer.GetLayer() < renderer.GetLayer())
        return next(
            (
                r
                for r in under
                if (middle >= r.GetViewport()[:2]).all() and (middle <= r.GetViewport()[2:]).all()
            ),
            None,
        )

    def _camera_of(self, layer: _RendererContents, size: tuple[int, int], leader: Vtk) -> Vtk:
        """A copy of its camera, after what the next render would do to that."""
        renderer = layer.renderer
        given = renderer.GetActiveCamera() if renderer.IsActiveCameraCreated() else None
        vtk_camera, is_set = copy_of_camera(given), given is not None
        if leader is not None:
            copy_settings(leader, vtk_camera, "Position", "FocalPoint", "ViewUp")
            is_set = False
        elif renderer in self._subplots and self._plotter._first_time:
            # Linked views share a camera, which the first of them places.
            first = next(
                each
                for each in self._layers
                if each.renderer in self._subplots and each.renderer.GetActiveCamera() is given
            )
            if not renderer.camera_set:
                theme, layer, size = self._plotter.theme.camera, first, self._box_of(first)[2:]
                vtk_camera.SetFocalPoint(centre := layer.bounds.mean(axis=0))
                vtk_camera.SetPosition(centre + np.divide(theme.position, first.renderer.scale))
                vtk_camera.SetViewUp(theme.viewup)
                is_set = False
        if not is_set:
            reset(vtk_camera, layer.bounds, size)
        return vtk_camera

    def _viewports(
        self, layer: _RendererContents, box: tuple[int, int, int, int], vtk_camera: Vtk
    ) -> Iterator[Viewport]:
        """Its own, and then one for each image that lies flat on it."""
        renderer = layer.renderer
        line_scale = _SUPERSAMPLED if "vtkSSAAPass" in layer.passes else 1
        view = RendererView(
            box,
            self._size,
            self._contents.dpi,
            copy_of_camera(vtk_camera),
            layer.lights,
            self.omissions,
            line_scale,
        )
        view.is_lit |= bool(renderer.GetAutomaticLightCreation())
        for effect in filter(
            None, map(_EFFECTS.get, [*layer.passes, *["vtkSSAOPass"] * renderer.GetUseSSAO()])
        ):
            self.omissions.note(f"{effect} is a screen-space effect, which is not drawn")
        if renderer.GetUseImageBasedLighting():
            self.omissions.note("the light of an environment texture is not drawn")
        blank = np.array([*renderer.GetBackground(), 1]) if renderer.GetUseHiddenLineRemoval() else None
        actors = Actors(view, self._scales, blank)
        props, model = Props(view, actors), matrix_of(vtk_camera.GetModelTransformMatrix())
        parts = [part for prop in layer.props for part in props.parts(prop, model)]
        objects = trimmed([part for part in parts if isinstance(part, Geometry)], self._walls(view))
        scene = Scene(objects, lights=view.lights, camera=view.camera)
        over: list[Fixture] = []
        for part in parts:
            if not isinstance(part, Geometry | Viewport):
                over += part(scene) if callable(part) else [part]
        # A triad's letters may leave its small box.
        if renderer in self._subplots or not renderer.GetLayer():
            over = [clipped(fixture, view) for fixture in over]
        options: dict[str, Any] = {}
        if "vtkShadowMapPass" in layer.passes or renderer.GetUseShadows():
            options["shadows"] = True
        if view.interpolations and not any(view.interpolations):
            options["texture_filter"] = "nearest"
        yield Viewport(scene, view.camera, view.corner, options, (), over, view.window)
        yield from (part for part in parts if isinstance(part, Viewport))

    def _walls(self, view: RendererView) -> Iterator[Plane]:
        """The near and far plane, and the sides of the box if the frame is larger."""
        camera, (near, far) = view.camera, view.vtk_camera.GetClippingRange()
        yield Plane(camera.eye + near * camera.axes[2], -camera.axes[2])
        yield Plane(camera.eye + far * camera.axes[2], camera.axes[2])
        if camera.size != view.size:
            _, rays = camera.rays(corners_of(np.add(view.window[:2], [(0, 0), view.size])))
            yield from (Plane(camera.eye, normal) for normal in np.cross(np.roll(rays, -1, axis=0), rays))
