"""A `vtkActor` with its mapper, or an image, as objects of a scene."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from vtkmodules.vtkCommonCore import reference
from vtkmodules.vtkRenderingCore import vtkProperty

from planecut.base.arrays import Floats
from planecut.base.colors import to_bytes
from planecut.importers.vtk.arrays import (
    PolyData,
    Vtk,
    copy_of,
    floats_of,
    input_of,
    matrix_of,
    numbers_of,
    surface_of,
)
from planecut.importers.vtk.colors import Coloring, Palettes, beyond, built, mapped
from planecut.importers.vtk.glyphs import glyphs_of
from planecut.importers.vtk.materials import as_rgba, color_of, texture_of
from planecut.importers.vtk.primitives import SURFACE, WIREFRAME, Primitives, facing_shapes
from planecut.importers.vtk.stage import Stage
from planecut.scene.exact_shapes import spheres
from planecut.scene.lines import Points
from planecut.scene.materials import Material
from planecut.scene.mesh import Mesh
from planecut.scene.objects import Geometry
from planecut.scene.plane import Plane
from planecut.scene.scene import Scene
from planecut.scene.section import cut
from planecut.scene.textures import Texture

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

    Attributes:
        filters: for each texture so far, whether it is interpolated.
    """

    def __init__(self, stage: Stage, palettes: Palettes, blank: Floats | None) -> None:
        self._stage, self._palettes, self._blank = stage, palettes, blank
        self.filters: list[bool] = []

    def objects(self, actor: Vtk, matrix: Floats) -> list[Geometry]:
        mapper = actor.GetMapper()
        if mapper is None or (data := self._input_of(mapper)) is None:
            return []
        shaders = actor.GetShaderProperty()
        if shaders.HasFragmentShaderCode() or getattr(shaders, "GetNumberOfShaderReplacements", int)():
            self._stage.omissions.note("an actor's own shader code is not run")
        mapper.GetRelativeCoincidentTopologyPolygonOffsetParameters(reference(0.0), offset := reference(0.0))
        if offset < _ON_TOP:
            self._stage.omissions.note("an actor that VTK draws over all others is drawn at its true depth")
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
        for name in (
            "Direction",
            "Vector",
            "Origin",
            "FeatureAngle",
            "EnableFeatureAngle",
            "BorderEdges",
            "Prop3D",
        ):
            getattr(own, f"Set{name}")(getattr(source, f"Get{name}")())
        own.SetCamera(self._stage.lens)
        own.SetInputData(input_of(source))
        own.Update()
        return own.GetOutput()

    def _of_leaf(self, actor: Vtk, leaf: _DataBlock, matrix: Floats, is_block: bool) -> Iterator[Geometry]:
        mapper, front, back = actor.GetMapper(), actor.GetProperty(), actor.GetBackfaceProperty()
        is_instanced = mapper.IsA("vtkGlyph3DMapper") or mapper.IsA("vtkPointGaussianMapper")
        if not leaf.data.IsA("vtkDataSet"):
            self._stage.omissions.leave_out(f"a {leaf.data.GetClassName()}")
            return
        data = leaf.data if is_instanced else surface_of(leaf.data)

        def coloring_of(style: Vtk) -> Coloring:
            opacity = style.GetOpacity() if leaf.opacity is None else leaf.opacity
            color = leaf.color
            if color is None and (scalars := self._palettes.coloring(mapper, data, opacity)):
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
        shows = not front.GetFrontfaceCulling(), not front.GetBackfaceCulling() or front.GetFrontfaceCulling()
        sides = {(True, True): "both", (True, False): "front", (False, True): "back"}[
            shows[0], bool(shows[1])
        ]
        if front.GetBackfaceCulling():
            sides = "front"
        texture, transform = self._texture_of(actor)
        shapes = (shape for shape, _ in glyphs_of(mapper, data)) if is_instanced else [PolyData.of(data)]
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
                objects = Primitives(shape, coloring, style, self._stage, texture).objects(side)
                yield from (item for item in objects if not number or isinstance(item, Mesh))
            if self._blank is not None and front.GetRepresentation() == WIREFRAME:
                blank = vtkProperty()
                blank.LightingOff()
                objects = Primitives(shape, Coloring(self._blank), blank, self._stage).objects()
                yield from (item for item in objects if isinstance(item, Mesh))

    def _texture_of(self, actor: Vtk) -> tuple[Texture | None, Floats | None]:
        style, texture = actor.GetProperty(), actor.GetTexture()
        count = style.GetNumberOfTextures()
        if texture is None and count and (texture := style.GetTexture("albedoTex")) is not None:
            count -= 1
        if count or (texture is not None and texture.GetCubeMap()):
            self._stage.omissions.note("of an actor's textures, only a flat one for its colour is drawn")
        if texture is None or texture.GetCubeMap():
            return None, None
        self.filters.append(bool(texture.GetInterpolate()))
        transform = texture.GetTransform()
        return texture_of(texture), None if transform is None else matrix_of(transform.GetMatrix())

    def _splats(self, mapper: Vtk, data: Vtk, matrix: Floats, coloring: Coloring) -> Iterator[Geometry]:
        if not (count := data.GetNumberOfPoints()):
            return
        centres = floats_of(data.GetPoints().GetData()) @ matrix[:3, :3].T + matrix[:3, 3]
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
            self._stage.omissions.note("splats with their own shader code are drawn as balls")
            yield spheres(centres, radii, rgba, material=Material(ambient=0.15, diffuse=0.85))
        elif len(kept):
            self._stage.omissions.note("Gaussian splats are drawn as plain discs")
            yield facing_shapes(centres, radii * 1.5, _CIRCLE, rgba * (1, 1, 1, 0.8), self._stage)

    def image(self, actor: Vtk, matrix: Floats) -> list[Geometry]:
        """A `vtkImageSlice`."""
        mapper, style = actor.GetMapper(), actor.GetProperty()
        if mapper is None or (image := input_of(mapper)) is None:
            return []
        if not mapper.IsA("vtkImageSliceMapper"):
            self._stage.omissions.leave_out(f"a {mapper.GetClassName()}")
            return []
        first, last = np.reshape(image.GetExtent(), (3, 2)).T
        low, high = (
            np.reshape(mapper.GetCroppingRegion(), (3, 2)).T if mapper.GetCropping() else (first, last)
        )
        low, high, normal = np.maximum(low, first), np.minimum(high, last), mapper.GetOrientation()
        low[normal] = high[normal] = np.clip(mapper.GetSliceNumber(), first[normal], last[normal])
        array = image.GetPointData().GetScalars()
        least, window = style.GetColorLevel() - style.GetColorWindow() / 2, style.GetColorWindow()
        if style.GetLookupTable() is None:
            texels = as_rgba(to_bytes(((numbers_of(array) - least) / (window or 1)).clip(0, 1)))
        else:
            table = built(style.GetLookupTable())
            if not style.GetUseLookupTableScalarRange():
                table.SetRange(least, least + window)
            texels = to_bytes(mapped(table, array, 1, -1))
        region = tuple(slice(a, b + 1) for a, b in zip(low - first, high - first, strict=True))
        texels = texels.reshape(*(last - first + 1)[::-1], 4)[region[::-1]].squeeze(2 - normal)
        border, across = mapper.GetBorder() / 2, np.delete(np.arange(3), normal)
        square, places = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]), np.tile(low, (4, 1)).astype(float)
        places[:, across] += square * (high - low + 2 * border)[across] - border
        whole = matrix @ matrix_of(image.GetIndexToPhysicalMatrix())
        self.filters.append(style.GetInterpolationType() > 0)
        material = Material(Texture(texels[::-1].copy(), "clamp"), emission=1)
        uv = (places - low + 0.5)[:, across] / (high - low + 1)[across]
        corners = places @ whole[:3, :3].T + whole[:3, 3]
        return [Mesh(corners, [[0, 1, 2, 3]], (1, 1, 1, style.GetOpacity()), uv=uv, material=material)]


def trimmed(objects: list[Geometry], planes: Iterable[Plane]) -> list[Geometry]:
    """Without what lies beyond any of the planes. The cuts stay open."""
    for plane in planes:
        kept: list[Geometry] = []
        for item in objects:
            if ((item.vertices - plane.point) @ plane.normal).max(initial=0) <= 0:
                kept.append(item)
                continue
            heights = (Scene(item).used_vertices - plane.point) @ plane.normal
            if heights.min(initial=0) < 0:
                kept += cut(Scene(item), plane).body.objects if heights.max() > 0 else [item]
        objects = kept
    return objects


def placement(prop: Vtk, stage: Stage) -> Floats:
    """The matrix of a `vtkProp3D`. One that turns to the camera is turned to the stage's."""
    if prop.IsA("vtkFollower") and prop.GetCamera() is not None:
        prop = copy_of(prop)
        prop.SetCamera(stage.lens)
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
    for name in (
        "Ambient",
        "AmbientColor",
        "Diffuse",
        "DiffuseColor",
        "Specular",
        "SpecularColor",
        "SpecularPower",
        "Opacity",
    ):
        getattr(style, f"Set{name}")(getattr(back, f"Get{name}")())
    return style
