"""A `vtkActor` with its mapper, as objects of a scene."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkRenderingCore import vtkProperty

from planecut.base.arrays import Floats
from planecut.importers.trimming import trimmed
from planecut.importers.vtk.arrays import (
    PolyData,
    Vtk,
    copy_of,
    copy_settings,
    floats_of,
    input_of,
    matrix_of,
    surface_of,
)
from planecut.importers.vtk.colors import Coloring, ColorScales, beyond
from planecut.importers.vtk.glyphs import glyphs_of
from planecut.importers.vtk.materials import color_of, texture_of
from planecut.importers.vtk.primitives import SURFACE, WIREFRAME, Primitives, facing_shapes
from planecut.importers.vtk.renderer_view import RendererView
from planecut.scene.exact_shapes import spheres
from planecut.scene.lines import Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane
from planecut.scene.textures import Texture
from planecut.scene.transforms import transformed_points

_ON_TOP = -1000  # A depth offset past this does more than settle ties.
_CIRCLE = np.column_stack([np.cos(turns := np.linspace(0, -2 * np.pi, 24, endpoint=False)), np.sin(turns)])


class _DataBlock(NamedTuple):
    """A data set, with what it has inherited if it is a block of another."""

    data: Vtk
    color: tuple[float, ...] | None = None
    opacity: float | None = None


class Actors:
    """Translates the actors of one renderer.

    Args:
        blank: with hidden-line removal, the colour that hides what is behind a wireframe.
    """

    def __init__(self, view: RendererView, scales: ColorScales, blank: Floats | None) -> None:
        self._view, self._scales, self._blank = view, scales, blank

    def objects(self, actor: Vtk, matrix: Floats) -> list[Geometry]:
        mapper = actor.GetMapper()
        if mapper is None or (data := self._input_of(mapper)) is None:
            return []
        shaders = actor.GetShaderProperty()
        if shaders.HasFragmentShaderCode() or getattr(shaders, "GetNumberOfShaderReplacements", int)():
            self._view.omissions.note("an actor's own shader code is not run")
        mapper.GetRelativeCoincidentTopologyPolygonOffsetParameters(reference(0.0), offset := reference(0.0))
        if offset < _ON_TOP:
            self._view.omissions.note("an actor that VTK draws over all others is drawn at its true depth")
        attributes = getattr(mapper, "GetCompositeDataDisplayAttributes", lambda: None)()
        found = [
            item
            for leaf in _leaves(_DataBlock(data), attributes)
            for item in self._of_leaf(actor, leaf, matrix, data.IsA("vtkCompositeDataSet"))
        ]
        planes = mapper.GetClippingPlanes() or ()
        return trimmed(found, [Plane(each.GetOrigin(), np.negative(each.GetNormal())) for each in planes])

    def _input_of(self, mapper: Vtk) -> Vtk:
        source = mapper.GetInputAlgorithm() if mapper.GetNumberOfInputConnections(0) else None
        if source is None or not source.IsA("vtkPolyDataSilhouette"):
            return input_of(mapper)
        own = source.NewInstance()  # The camera of the given one may not be in its place yet.
        copy_settings(source, own, "Direction", "Vector", "Origin", "BorderEdges", "Prop3D")
        copy_settings(source, own, "FeatureAngle", "EnableFeatureAngle")
        own.SetCamera(self._view.vtk_camera)
        own.SetInputData(input_of(source))
        own.Update()
        return own.GetOutput()

    def _of_leaf(self, actor: Vtk, leaf: _DataBlock, matrix: Floats, is_block: bool) -> Iterator[Geometry]:
        mapper, front, back = actor.GetMapper(), actor.GetProperty(), actor.GetBackfaceProperty()
        is_instanced = mapper.IsA("vtkGlyph3DMapper") or mapper.IsA("vtkPointGaussianMapper")
        if not leaf.data.IsA("vtkDataSet"):
            self._view.omissions.leave_out(f"a {leaf.data.GetClassName()}")
            return
        data = leaf.data if is_instanced else surface_of(leaf.data)

        def coloring_of(style: Vtk) -> Coloring:
            opacity = style.GetOpacity() if leaf.opacity is None else leaf.opacity
            color = leaf.color
            if color is None and (scalars := self._scales.coloring(mapper, data, opacity)):
                return scalars
            if (
                color is None
                and is_block
                and mapper.GetScalarVisibility()
                and getattr(mapper, "GetColorMissingArraysWithNanColor", bool)()
            ):
                color = beyond(mapper.GetLookupTable()).get("nan_color")
            return Coloring(np.array([*(color_of(style) if color is None else color[:3]), opacity]))

        if mapper.IsA("vtkPointGaussianMapper"):
            yield from self._splats(mapper, data, matrix, coloring_of(front))
            return
        sides = "front" if front.GetBackfaceCulling() else "back" if front.GetFrontfaceCulling() else "both"
        texture, transform = self._texture_of(actor)
        shapes = glyphs_of(mapper, data) if is_instanced else [PolyData.of(data)]
        for own in shapes:
            shape = own.transformed(matrix)
            if shape.uv is not None and transform is not None:
                shape = shape._replace(uv=shape.uv @ transform[:2, :2].T + transform[:2, 3])
            styles = [(front, sides)]
            if back is not None and sides != "front" and front.GetRepresentation() == SURFACE:
                styles = [
                    (front, "front" if sides == "both" else "neither"),
                    (_for_backs(front, back), "back"),
                ]
            for number, (style, side) in enumerate(styles):
                coloring = coloring_of(style)
                if is_instanced:  # The cells of a glyph are numbered as the point that it stands at.
                    coloring = coloring._replace(is_at_points=False)
                objects = Primitives(shape, coloring, style, self._view, texture).objects(side)
                yield from (item for item in objects if not number or isinstance(item, Mesh))
            if self._blank is not None and front.GetRepresentation() == WIREFRAME:
                blank = vtkProperty()
                blank.LightingOff()
                objects = Primitives(shape, Coloring(self._blank), blank, self._view).objects()
                yield from (item for item in objects if isinstance(item, Mesh))

    def _texture_of(self, actor: Vtk) -> tuple[Texture | None, Floats | None]:
        style, texture = actor.GetProperty(), actor.GetTexture()
        count = style.GetNumberOfTextures()
        if texture is None and count and (texture := style.GetTexture("albedoTex")) is not None:
            count -= 1
        if count or (texture is not None and texture.GetCubeMap()):
            self._view.omissions.note("of an actor's textures, only a flat one for its colour is drawn")
        if texture is None or texture.GetCubeMap():
            return None, None
        self._view.interpolations.append(bool(texture.GetInterpolate()))
        transform = texture.GetTransform()
        return texture_of(texture), None if transform is None else matrix_of(transform.GetMatrix())

    def _splats(self, mapper: Vtk, data: Vtk, matrix: Floats, coloring: Coloring) -> Iterator[Geometry]:
        if not (count := data.GetNumberOfPoints()):
            return
        centres = transformed_points(floats_of(data.GetPoints().GetData()), matrix)
        radii = np.full(count, mapper.GetScaleFactor())
        if mapper.GetScaleArray() and (sizes := data.GetPointData().GetArray(mapper.GetScaleArray())):
            radii = radii * floats_of(sizes).reshape(count, -1)[:, 0]
        kept = np.flatnonzero(
            np.isfinite(centres).all(axis=1) & ((radii > 0) | (mapper.GetScaleFactor() == 0))
        )
        centres, radii, rgba = centres[kept], radii[kept], coloring.rgba(kept, kept)
        if not mapper.GetScaleFactor():
            yield Points(centres, rgba, size=1)
        elif mapper.GetSplatShaderCode():  # PyVista's makes balls.
            self._view.omissions.note("splats with their own shader code are drawn as balls")
            yield spheres(centres, radii, rgba, material=Material(ambient=0.15, diffuse=0.85))
        elif len(kept):
            self._view.omissions.note("Gaussian splats are drawn as plain discs")
            yield facing_shapes(centres, radii * 1.5, _CIRCLE, rgba * (1, 1, 1, 0.8), self._view)


def placement(prop: Vtk, view: RendererView) -> Floats:
    """The matrix of a `vtkProp3D`. One that turns to the camera is turned to the view's."""
    if prop.IsA("vtkFollower") and prop.GetCamera() is not None:
        prop = copy_of(prop)
        prop.SetCamera(view.vtk_camera)
    return matrix_of(prop.GetMatrix())


def _leaves(leaf: _DataBlock, attributes: Vtk, is_visible: bool = True) -> Iterator[_DataBlock]:
    data = leaf.data
    if attributes is not None:
        if attributes.HasBlockVisibility(data):
            is_visible = attributes.GetBlockVisibility(data)
        if attributes.HasBlockOpacity(data):
            leaf = leaf._replace(opacity=attributes.GetBlockOpacity(data))
        if attributes.HasBlockColor(data):
            attributes.GetBlockColor(data, color := [0.0, 0.0, 0.0])
            leaf = leaf._replace(color=tuple(color))
    if not data.IsA("vtkCompositeDataSet"):
        yield from [leaf] if is_visible else []
        return
    blocks = data.NewIterator()
    if data.IsA("vtkDataObjectTree"):
        blocks.VisitOnlyLeavesOff()
        blocks.TraverseSubTreeOff()
    blocks.InitTraversal()
    while not blocks.IsDoneWithTraversal():
        yield from _leaves(leaf._replace(data=blocks.GetCurrentDataObject()), attributes, is_visible)
        blocks.GoToNextItem()


def _for_backs(front: Vtk, back: Vtk) -> Vtk:
    """Of a back face's own property, VTK takes only the colours and the opacity."""
    style = vtkProperty()
    style.DeepCopy(front)
    for term in "Ambient", "Diffuse", "Specular":
        copy_settings(back, style, term, f"{term}Color")
    copy_settings(back, style, "SpecularPower", "Opacity")
    return style
